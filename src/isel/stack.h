// What every target's rules for the stack share: alloca, and the stack protector.
#ifndef VITRO_ISEL_STACK_H
#define VITRO_ISEL_STACK_H

#include "isel/selector.h"

typedef struct {
  // A conditional branch that is taken if less than a page is left in `size`.
  void (*branch_below_page)(Selector *selector, McRegister size, McBlockId target);
  void (*take_page_from)(Selector *selector, McRegister reg);
  void (*touch_stack)(Selector *selector);
} DescentRules;

// Moves down by whole pages, touching each, until less than one is left in `size`. No step can
// then leap over the guard page.
void descend_at_run_time(Selector *selector, const DescentRules *rules, McRegister size);

// Where alloca's memory starts, from the stack pointer: above the outgoing arguments, which stay at
// the bottom of the stack.
McSlotId dynamic_slot(Selector *selector);

// Whether the function needs a guard, which the rules must then store in `guard_slot`.
bool make_guard_slot(Selector *selector);
void check_guard(Selector *selector);
// Starts the block that a failed check goes to, and returns the function that it is to call. NULL
// if nothing was checked.
const IrInst *begin_guard_failure(Selector *selector);

#endif

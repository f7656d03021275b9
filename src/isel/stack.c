#include "isel/stack.h"

#include "ir/build.h"

enum { SMALLEST_PROTECTED_BUFFER = 8 };

void descend_at_run_time(Selector *selector, const DescentRules *rules, McRegister size) {
  McBlockId done = new_block(selector, 1);
  McBlockId step = new_block(selector, 1);
  McBlockId test = new_block(selector, 1);
  emit_jump(selector, test);
  start_block(selector, test);
  rules->branch_below_page(selector, size, done);
  emit_jump(selector, step);
  start_block(selector, step);
  rules->take_page_from(selector, selector->function->machine->stack_pointer);
  rules->touch_stack(selector);
  rules->take_page_from(selector, size);
  emit_jump(selector, test);
  start_block(selector, done);
}

McSlotId dynamic_slot(Selector *selector) {
  if (!selector->dynamic_slot)
    selector->dynamic_slot = mc_new_slot(selector->function, MC_SLOT_DYNAMIC, 0, 1);
  return selector->dynamic_slot;
}

static bool wants_guard(const Selector *selector) {
  const IrFunction *function = selector->ir;
  StackProtection protection = function->options->stack_protection;
  if (protection == PROTECT_NONE || function->signature.attributes & IR_NO_STACK_PROTECTOR)
    return false;
  if (protection == PROTECT_ALL || selector->function->moves_stack_pointer) return true;
  for (uint32_t i = 0; i < function->slots.count; i++) {
    const IrSlot *slot = &function->slots.items[i];
    if (slot->is_character_array && slot->size >= SMALLEST_PROTECTED_BUFFER) return true;
    if (protection == PROTECT_STRONG && slot->size && (slot->is_array || slot->is_address_taken))
      return true;
  }
  return false;
}

bool make_guard_slot(Selector *selector) {
  unsigned size = selector->ir->options->target->pointer_size;
  selector->has_guard = wants_guard(selector);
  if (selector->has_guard)
    selector->guard_slot = mc_new_slot(selector->function, MC_SLOT_GUARD, size, size);
  return selector->has_guard;
}

void check_guard(Selector *selector) {
  if (!selector->guard_failure) selector->guard_failure = new_block(selector, 0);
  selector->rules->test_guard(selector, selector->guard_failure);
  go_on_in_new_block(selector);
}

const IrInst *begin_guard_failure(Selector *selector) {
  if (!selector->guard_failure) return NULL;
  start_block(selector, selector->guard_failure);
  selector->function->makes_calls = true;
  return inst_of(selector, ir_support_function(selector->ir, "__stack_chk_fail"));
}

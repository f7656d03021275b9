// The verifier: checks that a function is well formed, well typed and in SSA form.
#ifndef VITRO_IR_VERIFY_H
#define VITRO_IR_VERIFY_H

#include "ir/ir.h"

// Returns what is wrong, in the arena, or NULL. Replacements must have been applied.
const char *ir_find_fault(const IrFunction *function, Arena *arena);

// On a fault, prints the function and ends the process, naming the step that was just run.
void ir_verify(const IrFunction *function, const char *step);

#endif

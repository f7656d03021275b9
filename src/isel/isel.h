// Instruction selection: turns a function's IR into machine instructions on virtual registers.
#ifndef VITRO_ISEL_ISEL_H
#define VITRO_ISEL_ISEL_H

#include "base/diag.h"
#include "mc/machine.h"

typedef struct SelectionRules SelectionRules;

// The IR must be legal for the rules. Problems, such as an impossible asm, go to `diag`.
McFunction *select_instructions(IrFunction *function, const SelectionRules *rules,
                                const McMachine *machine, Diagnostics *diag);

#endif

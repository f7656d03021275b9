// Putting a variable into SSA form: given its value at the end of each block that assigns it, this
// finds its value at the start of any block, and makes just the phis that the answers need.
//
// The graph must not change meanwhile.
#ifndef VITRO_OPT_ANALYSIS_SSA_H
#define VITRO_OPT_ANALYSIS_SSA_H

#include "opt/pass.h"

typedef struct Ssa Ssa;

Ssa *ssa_new(Pass *pass);

// Forgets the last variable.
void ssa_begin_variable(Ssa *ssa, MachineType type);

// A later value for the same block wins. All of these come before the first question.
void ssa_assign(Ssa *ssa, IrBlockId block, IrValue value);

IrValue ssa_value_at_start(Ssa *ssa, IrBlockId block);
IrValue ssa_value_at_end(Ssa *ssa, IrBlockId block);

#endif

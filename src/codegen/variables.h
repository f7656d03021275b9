// Where the variables of an optimised function are at each instruction.
#ifndef VITRO_CODEGEN_VARIABLES_H
#define VITRO_CODEGEN_VARIABLES_H

#include "codegen/debug.h"
#include "mc/flow.h"

typedef VECTOR(VariableRange) RangeVector;

// Gives each instruction its `debug_state`, which then stays right wherever the instruction is
// moved or copied. Registers must be final, and every jump still there.
void locate_variables(McFunction *function, const McFlow *flow);

// Remarks on each variable that is in a spill slot anywhere.
void report_spills(const McFunction *function, Diagnostics *diag);

// `states` has one for each point from `first` on. In the result, registers are still the machine's
// own numbers, and symbols count the function's globals.
RangeVector list_variable_ranges(const McFunction *function, const IndexVector *states,
                                 CodePoint first);

#endif

// Evaluating operations whose operands are all constants, exactly as the target would.
#ifndef VITRO_IR_FOLD_H
#define VITRO_IR_FOLD_H

#include "base/real.h"
#include "ir/ir.h"

// Returns the constant that `inst` gives, or 0. What would trap, or raise a floating exception
// other than underflow or inexactness, is left for run time.
IrValue ir_fold(IrFunction *function, IrInst inst);

// Between a scalar floating CONST and its value.
RealFormat ir_real_format(MachineType type);
Real ir_real_of(const IrFunction *function, IrValue constant);
IrValue ir_const_real(IrFunction *function, MachineType type, Real value);

// The successor that a switch takes for `value`.
uint32_t ir_switch_successor(const IrCaseVector *cases, int64_t value);

// Whether the upper half of each 64-bit lane is plainly zero.
bool ir_lanes_fit_32_bits(const IrFunction *function, IrValue value);

#endif

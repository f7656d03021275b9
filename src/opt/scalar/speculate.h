// Running an instruction where the source would not have run it.
#ifndef VITRO_OPT_SCALAR_SPECULATE_H
#define VITRO_OPT_SCALAR_SPECULATE_H

#include "opt/pass.h"

// Whether an instruction is a function of its operands alone, and cannot trap.
static inline bool can_speculate(const IrFunction *function, const IrInst *inst) {
  if (inst->op >= IR_SDIV && inst->op <= IR_UREM) {
    const IrInst *divisor = ir_inst(function, inst->b);
    return ir_is_integer(divisor) && divisor->bits != 0 && divisor->bits != -1;
  }
  return !ir_op_is(inst->op, IR_MAY_TRAP | IR_READS | IR_EFFECT | IR_PINNED);
}

// What an instruction's flags promise was promised only for the paths that ran it, and a breakpoint
// on its line must not stop the others.
static inline void speculate_before(IrFunction *function, IrValue value, IrValue before) {
  ir_move_before(function, value, before);
  ir_inst(function, value)->flags &= ~(IR_NO_SIGNED_WRAP | IR_EXACT | IR_NON_NEGATIVE);
  ir_inst(function, value)->loc = ir_inst(function, before)->loc;
}

#endif

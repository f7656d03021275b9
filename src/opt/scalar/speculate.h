// Running an instruction where the source would not have run it.
#ifndef VITRO_OPT_SCALAR_SPECULATE_H
#define VITRO_OPT_SCALAR_SPECULATE_H

#include "opt/pass.h"

// Adding it to a finite number cannot overflow. It is below 2^31, by the bits of its exponent.
static inline bool is_modest_constant(const IrInst *inst) {
  if (inst->op != IR_CONST || (inst->type != MT_F32 && inst->type != MT_F64)) return false;
  return inst->type == MT_F32 ? (inst->bits & INT32_MAX) < 0x4f000000
                              : (inst->bits & INT64_MAX) < 0x41e0000000000000;
}

// A program can test for these, or turn them into signals. "Inexact" does not count.
static inline bool may_raise_floating_exception(const IrFunction *function, const IrInst *inst) {
  if (inst->op == IR_FADD || inst->op == IR_FSUB)
    return !is_modest_constant(ir_inst(function, inst->a)) &&
           !is_modest_constant(ir_inst(function, inst->b));
  if (inst->op == IR_FCONVERT) return inst->type < ir_type(function, inst->a);
  return inst->op == IR_FMUL || inst->op == IR_FDIV || inst->op == IR_FSQRT ||
         inst->op == IR_FLOAT_TO_SINT || inst->op == IR_FLOAT_TO_UINT;
}

// Whether an instruction is a function of its operands alone, and cannot trap.
static inline bool can_speculate(const IrFunction *function, const IrInst *inst) {
  if (inst->op >= IR_SDIV && inst->op <= IR_UREM) {
    const IrInst *divisor = ir_inst(function, inst->b);
    return ir_is_integer(divisor) && divisor->bits != 0 && divisor->bits != -1;
  }
  if (may_raise_floating_exception(function, inst)) return function->options->fast_math;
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

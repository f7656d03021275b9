// Rules for floating arithmetic. Without -ffast-math, none of them changes any result.
#include "ir/fold.h"
#include "opt/simplify/simplifier.h"

IrValue exactly_as(Simplifier *simplifier, IrValue value, MachineType type) {
  IrInst inst = inst_of(simplifier, value);
  if (inst.op == IR_FCONVERT) return type_of(simplifier, inst.a) == type ? inst.a : 0;
  if (inst.op != IR_CONST) return 0;
  unsigned flags = 0;
  Real narrow = real_convert(ir_real_format(type), ir_real_of(simplifier->function, value), &flags);
  return flags || real_is_nan(narrow) ? 0 : ir_const_real(simplifier->function, type, narrow);
}

// A double has more than twice a float's digits, so for these operations on floats, rounding to
// double first changes nothing.
static IrValue narrow_float_arithmetic(Simplifier *simplifier, IrInst inst) {
  IrInst wide = inst_of(simplifier, inst.a);
  if (wide.op == IR_FCONVERT && type_of(simplifier, wide.a) < wide.type)
    return make_conversion(simplifier, IR_FCONVERT, inst.type, wide.a);
  if (wide.op < IR_FADD || wide.op > IR_FSQRT || inst.type != MT_F32 || wide.type != MT_F64 ||
      !has_one_use(simplifier, inst.a))
    return 0;
  IrValue a = exactly_as(simplifier, wide.a, MT_F32);
  IrValue b = wide.b ? exactly_as(simplifier, wide.b, MT_F32) : 0;
  return a && (b || !wide.b) ? make_binary(simplifier, wide.op, a, b) : 0;
}

static Real small_integer(RealFormat format, int value) {
  return real_from_integer(format, (unsigned __int128)value, true, NULL);
}

static IrValue with_float_constant(Simplifier *simplifier, IrInst inst) {
  bool is_fast = simplifier->pass->options->fast_math;
  Real right = ir_real_of(simplifier->function, inst.b);
  Real one = small_integer(right.format, 1);
  IrInst left = inst_of(simplifier, inst.a);
  if (inst.op == IR_FADD || inst.op == IR_FSUB) {
    // When rounding downwards, 0.0 - 0.0 is -0.0.
    bool is_neutral =
        real_sign(right) == (inst.op == IR_FADD) && !simplifier->pass->options->rounding_varies;
    if (real_is_zero(right) && (is_fast || is_neutral)) return inst.a;
    if (inst.op == IR_FSUB && !real_is_nan(right))
      return make_binary(simplifier, IR_FADD, inst.a, make_unary(simplifier, IR_FNEG, inst.b));
  } else if (real_identical(right, one)) {
    return inst.a;
  } else if (inst.op == IR_FMUL) {
    if (real_identical(right, small_integer(right.format, 2)))
      return make_binary(simplifier, IR_FADD, inst.a, inst.a);
    if (is_fast && real_is_zero(right)) return inst.b;
  } else if (real_classify(right) == REAL_NORMAL) {
    unsigned flags = 0;
    Real reciprocal = real_divide(one, right, &flags);
    if (real_classify(reciprocal) == REAL_NORMAL && (is_fast || !flags))
      return make_binary(simplifier, IR_FMUL, inst.a,
                         ir_const_real(simplifier->function, inst.type, reciprocal));
  }
  if (!is_fast || !ir_op_is(inst.op, IR_COMMUTES) || left.op != inst.op ||
      op_of(simplifier, left.b) != IR_CONST)
    return 0;
  return make_binary(simplifier, inst.op, left.a, make_binary(simplifier, inst.op, left.b, inst.b));
}

IrValue simplify_float(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  if (mt_is_vector(inst.type)) return 0;
  if (right.op == IR_CONST) return with_float_constant(simplifier, inst);
  switch (inst.op) {
  case IR_FCONVERT:
    return narrow_float_arithmetic(simplifier, inst);
  case IR_FNEG:
    return left.op == IR_FNEG ? left.a : 0;
  case IR_FABS:
    return left.op == IR_FNEG || left.op == IR_FABS ? make_unary(simplifier, IR_FABS, left.a) : 0;
  case IR_FADD:
  case IR_FSUB:
    if (right.op != IR_FNEG) return 0;
    return make_binary(simplifier, inst.op == IR_FADD ? IR_FSUB : IR_FADD, inst.a, right.a);
  case IR_FMUL:
  case IR_FDIV:
    if (left.op != IR_FNEG || right.op != IR_FNEG) return 0;
    return make_binary(simplifier, inst.op, left.a, right.a);
  default:
    return 0;
  }
}

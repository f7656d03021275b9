// __builtin_add_overflow and its kin: exact arithmetic on any two integers, checked against a third
// type.
#include "lower/lowering.h"

// Any integer of any type, as a sign and an unsigned size.
typedef struct {
  IrValue is_negative;
  IrValue magnitude;
} Exact;

static IrOp operation_of(Builtin builtin) {
  return builtin == BUILTIN_ADD_OVERFLOW   ? IR_ADD
         : builtin == BUILTIN_SUB_OVERFLOW ? IR_SUB
                                           : IR_MUL;
}

static IrValue overflows(Lowering *lower, IrOp op, bool is_unsigned, IrValue a, IrValue b) {
  IrOverflow signed_form = op == IR_ADD ? IR_SADD : op == IR_SUB ? IR_SSUB : IR_SMUL;
  IrInst inst = {.op = IR_OVERFLOWS, .type = MT_I32, .a = a, .b = b};
  inst.detail = signed_form + is_unsigned;
  return ir_build(&lower->builder, inst);
}

static bool always_fits(const Lowering *lower, Operand operand, const Type *type) {
  unsigned room = type->width - !type->is_unsigned;
  const IrInst *known = ir_inst(lower->function, operand.value);
  if (ir_is_integer(known) && known->bits >= 0) return room >= 63 || !(known->bits >> room);
  if (!operand.type->is_unsigned && type->is_unsigned) return false;
  return (unsigned)(operand.type->width - !operand.type->is_unsigned) <= room;
}

static IrValue widen(Lowering *lower, Operand operand, MachineType type) {
  return ir_resize(&lower->builder, type, operand.value, !operand.type->is_unsigned);
}

static Exact exact_of(Lowering *lower, Operand operand, MachineType type) {
  IrBuilder *builder = &lower->builder;
  IrValue value = widen(lower, operand, type);
  if (operand.type->is_unsigned) return (Exact){constant(lower, MT_I32, 0), value};
  IrValue is_negative = compare_with(lower, IR_SLT, value, 0);
  IrValue negated = ir_unary(builder, IR_NEG, value);
  return (Exact){is_negative, ir_select(builder, is_negative, negated, value)};
}

// Sets `*is_huge` to whether the magnitude overflowed.
static Exact add_exact(Lowering *lower, Exact a, Exact b, IrValue *is_huge) {
  IrBuilder *builder = &lower->builder;
  IrValue same_sign = ir_compare(builder, IR_EQ, a.is_negative, b.is_negative);
  IrValue a_is_larger = ir_compare(builder, IR_UGE, a.magnitude, b.magnitude);
  IrValue sum = ir_binary(builder, IR_ADD, a.magnitude, b.magnitude);
  IrValue carries = overflows(lower, IR_ADD, true, a.magnitude, b.magnitude);
  *is_huge = ir_binary(builder, IR_AND, same_sign, carries);
  IrValue difference = ir_binary(builder, IR_SUB, a.magnitude, b.magnitude);
  IrValue gap = ir_select(builder, a_is_larger, difference, ir_unary(builder, IR_NEG, difference));
  IrValue is_negative = ir_select(builder, a_is_larger, a.is_negative, b.is_negative);
  return (Exact){is_negative, ir_select(builder, same_sign, sum, gap)};
}

static Exact multiply_exact(Lowering *lower, Exact a, Exact b, IrValue *is_huge) {
  IrValue is_negative = ir_binary(&lower->builder, IR_XOR, a.is_negative, b.is_negative);
  IrValue product = ir_binary(&lower->builder, IR_MUL, a.magnitude, b.magnitude);
  *is_huge = overflows(lower, IR_MUL, true, a.magnitude, b.magnitude);
  return (Exact){is_negative, product};
}

static IrValue is_outside(Lowering *lower, Exact exact, const Type *type) {
  IrBuilder *builder = &lower->builder;
  MachineType wide = type_of_value(lower, exact.magnitude);
  unsigned room = type->width - !type->is_unsigned;
  IrValue highest =
      ir_binary_const(builder, IR_LSHR, constant(lower, wide, -1), mt_bits(wide) - room);
  if (!room) highest = constant(lower, wide, 0);
  IrValue deepest =
      type->is_unsigned ? constant(lower, wide, 0) : ir_binary_const(builder, IR_ADD, highest, 1);
  IrValue limit = ir_select(builder, exact.is_negative, deepest, highest);
  return ir_compare(builder, IR_UGT, exact.magnitude, limit);
}

// For when the machine's flags cannot tell: an operand may itself be outside the result's type.
static IrValue overflows_exactly(Lowering *lower, IrOp op, Operand left, Operand right,
                                 const Type *type) {
  MachineType wide =
      MAX(MAX(left.type->machine_type, right.type->machine_type), MAX(type->machine_type, MT_I32));
  Exact a = exact_of(lower, left, wide);
  Exact b = exact_of(lower, right, wide);
  if (op == IR_SUB) b.is_negative = compare_with(lower, IR_EQ, b.is_negative, 0);
  IrValue is_huge = 0;
  Exact result =
      op == IR_MUL ? multiply_exact(lower, a, b, &is_huge) : add_exact(lower, a, b, &is_huge);
  return ir_binary(&lower->builder, IR_OR, is_huge, is_outside(lower, result, type));
}

IrValue lower_overflow_builtin(Lowering *lower, const Expr *expr) {
  const Expr *const *arguments = expr->arguments;
  const Type *type = arguments[2]->type->base;
  IrOp op = operation_of(expr->builtin);
  Operand left = {lower_value(lower, arguments[0]), arguments[0]->type};
  Operand right = {lower_value(lower, arguments[1]), arguments[1]->type};
  Place place = whole_place(lower, lower_value(lower, arguments[2]), type);
  set_loc(lower, expr->loc);

  IrValue a = widen(lower, left, type->machine_type);
  IrValue b = widen(lower, right, type->machine_type);
  IrValue result = wrap_to_width(lower, ir_binary(&lower->builder, op, a, b), type);
  bool flags_tell = type->width == type->size * 8 && always_fits(lower, left, type) &&
                    always_fits(lower, right, type);
  IrValue failed = flags_tell ? overflows(lower, op, type->is_unsigned, a, b)
                              : overflows_exactly(lower, op, left, right, type);
  store_place(lower, &place, result);
  return ir_resize(&lower->builder, expr->type->machine_type, failed, false);
}

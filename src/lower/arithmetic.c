// C's conversions and operators, on values that are already computed.
#include "lower/lowering.h"

#define UNSIGNED_TYPE(type_kind, machine, log2)                                                    \
  [machine] = {.kind = type_kind,                                                                  \
               .machine_type = machine,                                                            \
               .alignment_log2 = log2,                                                             \
               .width = 8 << log2,                                                                 \
               .is_unsigned = true,                                                                \
               .size = 1 << log2}

const Type *unsigned_type_of(MachineType type) {
  static const Type types[] = {
      UNSIGNED_TYPE(TYPE_UNSIGNED_CHAR, MT_I8, 0),
      UNSIGNED_TYPE(TYPE_UNSIGNED_SHORT, MT_I16, 1),
      UNSIGNED_TYPE(TYPE_UNSIGNED_INT, MT_I32, 2),
      UNSIGNED_TYPE(TYPE_UNSIGNED_LONG_LONG, MT_I64, 3),
      UNSIGNED_TYPE(TYPE_UNSIGNED_INT128, MT_I128, 4),
  };
  return &types[type];
}

IrValue truth_value(Lowering *lower, IrValue value, const Type *type) {
  if (type->kind == TYPE_COMPLEX) return complex_truth(lower, value, type);
  return compare_with(lower, type_is_real(type) ? IR_FNE : IR_NE, value, 0);
}

IrValue convert_lanes(Lowering *lower, IrValue value, const Type *from, const Type *to,
                      MachineType result) {
  IrBuilder *builder = &lower->builder;
  if (!type_is_real(from) && !type_is_real(to))
    return ir_resize(builder, result, value, !from->is_unsigned);
  if (type_is_real(from) && type_is_real(to))
    return ir_convert(builder, IR_FCONVERT, result, value);

  // An integer narrower than i32 goes by way of a signed i32, which holds all of its values.
  const Type *integer = type_is_real(from) ? to : from;
  bool is_narrow = integer->machine_type < MT_I32;
  bool is_unsigned = integer->is_unsigned && !is_narrow;
  if (integer == from) {
    if (is_narrow) value = ir_resize(builder, MT_I32, value, !from->is_unsigned);
    return ir_convert(builder, is_unsigned ? IR_UINT_TO_FLOAT : IR_SINT_TO_FLOAT, result, value);
  }
  value = ir_convert(builder, is_unsigned ? IR_FLOAT_TO_UINT : IR_FLOAT_TO_SINT,
                     is_narrow ? MT_I32 : result, value);
  return ir_resize(builder, result, value, true);
}

IrValue convert_value(Lowering *lower, IrValue value, const Type *from, const Type *to) {
  if (from->kind == to->kind && to->kind != TYPE_BIT_INT && to->kind != TYPE_COMPLEX) return value;
  if (to->kind == TYPE_BOOL)
    return ir_resize(&lower->builder, MT_I8, truth_value(lower, value, from), false);
  if (from->kind == TYPE_COMPLEX || to->kind == TYPE_COMPLEX)
    return complex_convert(lower, value, from, to);
  return wrap_to_width(lower, convert_lanes(lower, value, from, to, to->machine_type), to);
}

// Overflow is undefined only for whole signed scalars. Narrower ones come from vector lanes and
// complex parts, where gcc wraps.
static unsigned overflow_flags(const Lowering *lower, const Type *type, IrValue value) {
  bool is_whole = type->kind >= TYPE_INT && type->kind != TYPE_BIT_INT &&
                  type_of_value(lower, value) == type->machine_type;
  return is_whole && !type->is_unsigned ? lower->signed_flags : 0;
}

IrValue machine_unary(Lowering *lower, ExprKind operation, const Type *type, IrValue value) {
  if (type_is_real(type)) return ir_unary(&lower->builder, IR_FNEG, value);
  IrInst inst = {.op = IR_NOT, .type = type_of_value(lower, value), .a = value};
  if (operation == EXPR_NEGATE) {
    inst.op = IR_NEG;
    inst.flags = overflow_flags(lower, type, value);
  }
  return wrap_to_width(lower, ir_build(&lower->builder, inst), type);
}

typedef enum { FOR_SIGNED, FOR_UNSIGNED, FOR_REAL, COLUMN_COUNT } Column;

static const IrOp operations[EXPR_SHIFT_RIGHT + 1][COLUMN_COUNT] = {
    [EXPR_ADD] = {IR_ADD, IR_ADD, IR_FADD},
    [EXPR_SUB] = {IR_SUB, IR_SUB, IR_FSUB},
    [EXPR_MUL] = {IR_MUL, IR_MUL, IR_FMUL},
    [EXPR_DIV] = {IR_SDIV, IR_UDIV, IR_FDIV},
    [EXPR_REM] = {IR_SREM, IR_UREM},
    [EXPR_AND] = {IR_AND, IR_AND},
    [EXPR_OR] = {IR_OR, IR_OR},
    [EXPR_XOR] = {IR_XOR, IR_XOR},
    [EXPR_SHIFT_LEFT] = {IR_SHL, IR_SHL},
    [EXPR_SHIFT_RIGHT] = {IR_ASHR, IR_LSHR},
};

static const IrCondition conditions[EXPR_LESS_EQUAL + 1][COLUMN_COUNT] = {
    [EXPR_EQUAL] = {IR_EQ, IR_EQ, IR_FEQ},     [EXPR_NOT_EQUAL] = {IR_NE, IR_NE, IR_FNE},
    [EXPR_LESS] = {IR_SLT, IR_ULT, IR_FLT},    [EXPR_GREATER_EQUAL] = {IR_SGE, IR_UGE, IR_FGE},
    [EXPR_GREATER] = {IR_SGT, IR_UGT, IR_FGT}, [EXPR_LESS_EQUAL] = {IR_SLE, IR_ULE, IR_FLE},
};

IrValue machine_binary(Lowering *lower, ExprKind operation, const Type *type, IrValue a,
                       IrValue b) {
  IrBuilder *builder = &lower->builder;
  Column column = type_is_real(type) ? FOR_REAL : type->is_unsigned ? FOR_UNSIGNED : FOR_SIGNED;
  if (operation >= EXPR_EQUAL) return ir_compare(builder, conditions[operation][column], a, b);
  if (operation >= EXPR_SHIFT_LEFT && type_of_value(lower, b) == MT_I128)
    b = ir_resize(builder, MT_I32, b, false);
  unsigned flags =
      operation <= EXPR_MUL && column == FOR_SIGNED ? overflow_flags(lower, type, a) : 0;
  IrValue result = ir_binary_flagged(builder, operations[operation][column], a, b, flags);
  return wrap_to_width(lower, result, type);
}

IrValue index_pointer(Lowering *lower, IrValue pointer, IrValue index, int64_t stride) {
  IrBuilder *builder = &lower->builder;
  const IrInst *known = ir_inst(lower->function, index);
  if (known->op == IR_CONST)
    return ir_offset(builder, pointer, (int64_t)((uint64_t)known->bits * (uint64_t)stride));
  if (stride != 1)
    index = ir_binary_flagged(builder, IR_MUL, index, constant(lower, lower->pointer_type, stride),
                              lower->signed_flags);
  return ir_binary(builder, IR_OFFSET, pointer, index);
}

static IrValue pointer_binary(Lowering *lower, ExprKind operation, Operand left, IrValue right) {
  IrBuilder *builder = &lower->builder;
  int64_t size = (int64_t)left.type->base->size;
  if (operation != EXPR_POINTER_DIFFERENCE)
    return index_pointer(lower, left.value, right, operation == EXPR_POINTER_ADD ? size : -size);
  IrValue bytes = ir_binary(builder, IR_SUB, left.value, right);
  if (size <= 1) return bytes;
  return ir_binary_flagged(builder, IR_SDIV, bytes, constant(lower, lower->pointer_type, size),
                           IR_EXACT);
}

IrValue compute_binary(Lowering *lower, ExprKind operation, Operand left, Operand right) {
  if (operation >= EXPR_POINTER_ADD) return pointer_binary(lower, operation, left, right.value);
  if (LIKELY(left.type->machine_type && right.type->machine_type))
    return machine_binary(lower, operation, left.type, left.value, right.value);
  if (left.type->kind == TYPE_VECTOR) return vector_binary(lower, operation, left, right);
  return complex_binary(lower, operation, left, right);
}

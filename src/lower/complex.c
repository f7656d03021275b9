// Complex numbers: their parts are loaded, worked on as scalars, and stored in a temporary.
#include "lower/lowering.h"

// A real operand has no imaginary part at all, which is not the same as a zero one: it cannot turn
// an infinity into a NaN or change the sign of a zero.
typedef struct {
  IrValue real;
  IrValue imaginary;
} Parts;

static Parts parts_of(Lowering *lower, Operand operand) {
  if (operand.type->kind != TYPE_COMPLEX) return (Parts){operand.value, 0};
  const Type *part = operand.type->base;
  IrValue real = load_at(lower, part->machine_type, operand.value, 0);
  return (Parts){real, load_at(lower, part->machine_type, operand.value, (int64_t)part->size)};
}

IrValue make_complex(Lowering *lower, const Type *type, IrValue real, IrValue imaginary) {
  IrValue address = new_temporary(lower, type);
  store_at(lower, address, 0, real);
  store_at(lower, address, (int64_t)type->base->size, imaginary);
  return address;
}

IrValue complex_convert(Lowering *lower, IrValue value, const Type *from, const Type *to) {
  const Type *from_part = from->kind == TYPE_COMPLEX ? from->base : from;
  if (from->kind == to->kind && from_part->kind == to->base->kind) return value;
  Parts parts = parts_of(lower, (Operand){value, from});
  if (to->kind != TYPE_COMPLEX) return convert_value(lower, parts.real, from_part, to);
  IrValue real = convert_value(lower, parts.real, from_part, to->base);
  IrValue imaginary = parts.imaginary ? convert_value(lower, parts.imaginary, from_part, to->base)
                                      : constant(lower, to->base->machine_type, 0);
  return make_complex(lower, to, real, imaginary);
}

IrValue complex_truth(Lowering *lower, IrValue value, const Type *type) {
  Parts parts = parts_of(lower, (Operand){value, type});
  IrValue real = truth_value(lower, parts.real, type->base);
  return ir_binary(&lower->builder, IR_OR, real, truth_value(lower, parts.imaginary, type->base));
}

IrValue complex_unary(Lowering *lower, ExprKind operation, Operand operand) {
  const Type *part = operand.type->base;
  Parts parts = parts_of(lower, operand);
  if (operation == EXPR_NEGATE) parts.real = machine_unary(lower, EXPR_NEGATE, part, parts.real);
  parts.imaginary = machine_unary(lower, EXPR_NEGATE, part, parts.imaginary);
  return make_complex(lower, operand.type, parts.real, parts.imaginary);
}

// a * b, plus or minus c * d
static IrValue combine_products(Lowering *lower, const Type *part, const IrValue factors[4],
                                ExprKind operation) {
  IrValue first = machine_binary(lower, EXPR_MUL, part, factors[0], factors[1]);
  IrValue second = machine_binary(lower, EXPR_MUL, part, factors[2], factors[3]);
  return machine_binary(lower, operation, part, first, second);
}

static IrValue call_runtime(Lowering *lower, ExprKind operation, const Type *type, Parts a,
                            Parts b) {
  static const char names[][2][9] = {{"__mulsc3", "__divsc3"},
                                     {"__muldc3", "__divdc3"},
                                     {"__mulxc3", "__divxc3"},
                                     {"__multc3", "__divtc3"}};
  const Type *part = type->base;
  Operand arguments[] = {{a.real, part}, {a.imaginary, part}, {b.real, part}, {b.imaginary, part}};
  return call_support_function(lower, names[part->machine_type - MT_F32][operation == EXPR_DIV],
                               type, arguments, COUNT_OF(arguments));
}

// The schoolbook product is right unless it has a NaN, where an infinity may have been lost.
static IrValue multiply(Lowering *lower, const Type *type, Parts a, Parts b) {
  IrBuilder *builder = &lower->builder;
  const Type *part = type->base;
  IrValue real = combine_products(lower, part,
                                  (IrValue[]){a.real, b.real, a.imaginary, b.imaginary}, EXPR_SUB);
  IrValue imaginary = combine_products(
      lower, part, (IrValue[]){a.real, b.imaginary, a.imaginary, b.real}, EXPR_ADD);
  IrValue result = make_complex(lower, type, real, imaginary);
  if (!type_is_real(part) || lower->options->fast_math) return result;
  IrBlockId repair = ir_new_block(lower->function);
  IrBlockId end = ir_new_block(lower->function);
  ir_branch(builder, ir_compare(builder, IR_FUNORDERED, real, imaginary), repair, end, IR_UNLIKELY);
  ir_join_block(builder, repair);
  put_value(lower, result, call_runtime(lower, EXPR_MUL, type, a, b), type);
  ir_join_block(builder, end);
  return result;
}

static IrValue divide(Lowering *lower, const Type *type, Parts a, Parts b) {
  const Type *part = type->base;
  if (type_is_real(part)) return call_runtime(lower, EXPR_DIV, type, a, b);
  IrValue norm = combine_products(lower, part,
                                  (IrValue[]){b.real, b.real, b.imaginary, b.imaginary}, EXPR_ADD);
  IrValue real = combine_products(lower, part,
                                  (IrValue[]){a.real, b.real, a.imaginary, b.imaginary}, EXPR_ADD);
  IrValue imaginary = combine_products(
      lower, part, (IrValue[]){a.imaginary, b.real, a.real, b.imaginary}, EXPR_SUB);
  real = machine_binary(lower, EXPR_DIV, part, real, norm);
  return make_complex(lower, type, real, machine_binary(lower, EXPR_DIV, part, imaginary, norm));
}

// For the operations that work on each part alone.
static IrValue imaginary_result(Lowering *lower, ExprKind operation, const Type *part, Parts a,
                                Parts b) {
  if (operation == EXPR_MUL || operation == EXPR_DIV)
    return machine_binary(lower, operation, part, a.imaginary ? a.imaginary : a.real,
                          b.imaginary ? b.imaginary : b.real);
  if (!b.imaginary) return a.imaginary;
  if (a.imaginary) return machine_binary(lower, operation, part, a.imaginary, b.imaginary);
  return operation == EXPR_SUB ? machine_unary(lower, EXPR_NEGATE, part, b.imaginary) : b.imaginary;
}

IrValue complex_binary(Lowering *lower, ExprKind operation, Operand left, Operand right) {
  const Type *type = left.type->kind == TYPE_COMPLEX ? left.type : right.type;
  Parts a = parts_of(lower, left);
  Parts b = parts_of(lower, right);
  if (operation == EXPR_MUL && a.imaginary && b.imaginary) return multiply(lower, type, a, b);
  if (operation == EXPR_DIV && b.imaginary) return divide(lower, type, a, b);
  IrValue real = machine_binary(lower, operation, type->base, a.real, b.real);
  IrValue imaginary = imaginary_result(lower, operation, type->base, a, b);
  if (operation < EXPR_EQUAL) return make_complex(lower, type, real, imaginary);
  return ir_binary(&lower->builder, operation == EXPR_EQUAL ? IR_AND : IR_OR, real, imaginary);
}

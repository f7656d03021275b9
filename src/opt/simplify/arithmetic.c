// Rules for sums, products, quotients, extremes and addresses.
#include "opt/analysis/alias.h"
#include "opt/simplify/simplifier.h"

enum { DEEPEST_INDEX = 4 };

// The flag for a result that combines two constants: it holds if both steps had it, and the
// combined constant did not wrap.
static unsigned combined_wrap_flag(IrInst outer, IrInst inner, uint64_t a, uint64_t b) {
  bool fits = bounds_rule_out_wrap(outer.op, outer.type, bounds_exactly((int64_t)a),
                                   bounds_exactly((int64_t)b));
  return fits ? outer.flags & inner.flags & IR_NO_SIGNED_WRAP : 0;
}

static IrValue add_constant(Simplifier *simplifier, IrInst inst, uint64_t addend) {
  IrInst left = inst_of(simplifier, inst.a);
  uint64_t inner = 0;
  if (!addend) return inst.a;
  if (has_constant(simplifier, left, IR_ADD, &inner))
    return make_flagged(simplifier, IR_ADD, left.a, constant(simplifier, inst.type, inner + addend),
                        combined_wrap_flag(inst, left, inner, addend));
  if (left.op == IR_SUB && is_constant(simplifier, left.a, &inner))
    return make_binary(simplifier, IR_SUB, constant(simplifier, inst.type, inner + addend), left.b);
  if (left.op == IR_NOT)
    return make_binary(simplifier, IR_SUB, constant(simplifier, inst.type, addend - 1), left.a);
  return 0;
}

// Splits a value into something times a constant, which may be 1.
static IrValue split_factor(const Simplifier *simplifier, IrValue value, uint64_t *factor) {
  IrInst inst = inst_of(simplifier, value);
  if (has_constant(simplifier, inst, IR_MUL, factor)) return inst.a;
  bool is_shift = has_constant(simplifier, inst, IR_SHL, factor) && *factor < 64;
  *factor = is_shift ? 1ULL << *factor : 1;
  return is_shift ? inst.a : value;
}

// x * a + x * b, and the same with a minus.
static IrValue collect_factors(Simplifier *simplifier, IrInst inst) {
  uint64_t left = 0;
  uint64_t right = 0;
  IrValue x = split_factor(simplifier, inst.a, &left);
  if (x != split_factor(simplifier, inst.b, &right) || !has_bounds(inst.type)) return 0;
  if ((left != 1 && !has_one_use(simplifier, inst.a)) ||
      (right != 1 && !has_one_use(simplifier, inst.b)))
    return 0;
  unsigned flags = inst.flags;
  if (left != 1) flags &= inst_of(simplifier, inst.a).flags;
  if (right != 1) flags &= inst_of(simplifier, inst.b).flags;
  uint64_t factor = inst.op == IR_ADD ? left + right : left - right;
  if ((left | right) > INT8_MAX / 2) flags = 0;
  return make_flagged(simplifier, IR_MUL, x, constant(simplifier, inst.type, factor), flags);
}

static IrValue add_one_way(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  uint64_t addend = 0;
  if (left.op == IR_NEG)
    return make_flagged(simplifier, IR_SUB, inst.b, left.a, inst.flags & left.flags);
  if (left.op == IR_SUB && left.b == inst.b) return left.a;
  // Moving the constant out would lose the promise not to wrap, which indices need more.
  if (has_constant(simplifier, left, IR_ADD, &addend) && has_one_use(simplifier, inst.a) &&
      !(inst.flags & left.flags & IR_NO_SIGNED_WRAP && inst.type == MT_I32))
    return make_binary(simplifier, IR_ADD, make_binary(simplifier, IR_ADD, left.a, inst.b), left.b);
  return 0;
}

static IrValue simplify_add(Simplifier *simplifier, IrInst inst) {
  uint64_t addend = 0;
  if (is_constant(simplifier, inst.b, &addend)) return add_constant(simplifier, inst, addend);
  IrValue result = in_either_order(simplifier, inst, add_one_way);
  if (result) return result;
  // Halves that share no bit may make a rotation.
  if (op_of(simplifier, inst.a) >= IR_SHL && op_of(simplifier, inst.a) <= IR_LSHR &&
      op_of(simplifier, inst.b) == (IR_SHL + IR_LSHR) - op_of(simplifier, inst.a) &&
      inst_of(simplifier, inst.a).a == inst_of(simplifier, inst.b).a &&
      !(bounds_of(simplifier, inst.a).bits & bounds_of(simplifier, inst.b).bits))
    return make_binary(simplifier, IR_OR, inst.a, inst.b);
  return collect_factors(simplifier, inst);
}

static bool is_sum(IrOp op) { return op == IR_ADD || op == IR_OFFSET; }

// The difference of two sums or addresses that share a term.
static IrValue cancel_terms(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  if (is_sum(left.op) && (left.a == inst.b || left.b == inst.b))
    return left.a == inst.b ? left.b : left.a;
  if (is_sum(right.op) && (right.a == inst.a || right.b == inst.a))
    return make_unary(simplifier, IR_NEG, right.a == inst.a ? right.b : right.a);
  if (is_sum(left.op) && is_sum(right.op) && (left.a == right.a || left.b == right.b))
    return left.a == right.a ? make_binary(simplifier, IR_SUB, left.b, right.b)
                             : make_binary(simplifier, IR_SUB, left.a, right.a);
  if (right.op == IR_SUB && right.a == inst.a) return right.b;
  if (left.op == IR_SUB && left.a == inst.b) return make_unary(simplifier, IR_NEG, left.b);
  if ((left.op == IR_SLOT || left.op == IR_GLOBAL) && left.op == right.op && left.a == right.a)
    return constant(simplifier, inst.type, (uint64_t)left.bits - (uint64_t)right.bits);
  return 0;
}

static IrValue simplify_subtract(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  uint64_t bits = 0;
  if (inst.a == inst.b) return constant(simplifier, inst.type, 0);
  if (is_constant(simplifier, inst.b, &bits))
    return make_flagged(simplifier, IR_ADD, inst.a, constant(simplifier, inst.type, -bits),
                        (int64_t)bits == signed_min(inst.type) ? 0 : inst.flags);
  if (is_exactly(simplifier, inst.a, 0))
    return make_flagged(simplifier, IR_NEG, inst.b, 0, inst.flags);
  if (is_exactly(simplifier, inst.a, -1)) return make_unary(simplifier, IR_NOT, inst.b);
  if (right.op == IR_NEG)
    return make_flagged(simplifier, IR_ADD, inst.a, right.a, inst.flags & right.flags);
  IrValue result = cancel_terms(simplifier, inst);
  if (result) return result;
  if (left.op == IR_CONST && right.op == IR_SUB && op_of(simplifier, right.a) == IR_CONST)
    return make_binary(simplifier, IR_ADD, right.b,
                       make_binary(simplifier, IR_SUB, inst.a, right.a));
  if (has_constant(simplifier, right, IR_ADD, &bits) && left.op == IR_CONST)
    return make_binary(simplifier, IR_SUB, make_binary(simplifier, IR_SUB, inst.a, right.b),
                       right.a);
  if (inst.flags & IR_NO_SIGNED_WRAP && inst.type == MT_I32)
    return collect_factors(simplifier, inst);
  if (is_sum(left.op) && is_constant(simplifier, left.b, &bits) && has_one_use(simplifier, inst.a))
    return make_binary(simplifier, IR_ADD, make_binary(simplifier, IR_SUB, left.a, inst.b), left.b);
  if (is_sum(right.op) && is_constant(simplifier, right.b, &bits) &&
      has_one_use(simplifier, inst.b))
    return make_binary(simplifier, IR_SUB, make_binary(simplifier, IR_SUB, inst.a, right.a),
                       right.b);
  return collect_factors(simplifier, inst);
}

// A double word that is one word extended gives that word, and otherwise 0.
static IrValue single_word(Simplifier *simplifier, IrValue value, IrOp extension) {
  IrInst inst = inst_of(simplifier, value);
  if (inst.op == extension) return make_resized(simplifier, extension, MT_I64, inst.a);
  if (inst.op != IR_CONST) return 0;
  IrValue low = make_conversion(simplifier, IR_TRUNC, MT_I64, value);
  return make_conversion(simplifier, extension, MT_I128, low) == value ? low : 0;
}

static IrValue widening_product(Simplifier *simplifier, IrInst inst) {
  IrOp extension = op_of(simplifier, inst.a);
  IrValue b = is_extension(extension) ? single_word(simplifier, inst.b, extension) : 0;
  if (!b) return 0;
  IrValue a = single_word(simplifier, inst.a, extension);
  IrValue low = make_binary(simplifier, IR_MUL, a, b);
  IrValue high = make_binary(simplifier, extension == IR_SEXT ? IR_SMUL_HIGH : IR_UMUL_HIGH, a, b);
  return make(simplifier, (IrInst){.op = IR_PAIR, .type = MT_I128, .a = low, .b = high});
}

static IrValue simplify_multiply(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  uint64_t factor = 0;
  uint64_t inner = 0;
  if (inst.type == MT_I128) return widening_product(simplifier, inst);
  if (!is_constant(simplifier, inst.b, &factor)) return 0;
  if (factor <= 1) return factor ? inst.a : inst.b;
  if (factor == UINT64_MAX) return make_flagged(simplifier, IR_NEG, inst.a, 0, inst.flags);
  if (left.op == IR_SDIV && left.flags & IR_EXACT && left.b == inst.b) return left.a;
  IrValue x = split_factor(simplifier, inst.a, &inner);
  if (x != inst.a)
    return make_flagged(simplifier, IR_MUL, x, constant(simplifier, inst.type, inner * factor),
                        inner <= INT8_MAX ? combined_wrap_flag(inst, left, inner, factor) : 0);
  if (is_power_of_two(factor))
    return make_flagged(simplifier, IR_SHL, inst.a,
                        constant(simplifier, inst.type, floor_log2(factor)),
                        (int64_t)factor > 0 ? inst.flags : 0);
  if (is_power_of_two(-factor) && inst.type == MT_I64)
    return make_unary(simplifier, IR_NEG,
                      make_with_constant(simplifier, IR_SHL, inst.a, floor_log2(-factor)));
  if (has_constant(simplifier, left, IR_ADD, &inner) && has_one_use(simplifier, inst.a) &&
      !(inst.flags & IR_NO_SIGNED_WRAP && inst.type == MT_I32))
    return make_with_constant(simplifier, IR_ADD, make_binary(simplifier, IR_MUL, left.a, inst.b),
                              inner * factor);
  return 0;
}

static IrValue simplify_unsigned_division(Simplifier *simplifier, IrInst inst) {
  bool is_remainder = inst.op == IR_UREM;
  IrInst right = inst_of(simplifier, inst.b);
  uint64_t divisor = 0;
  if (is_constant(simplifier, inst.b, &divisor)) {
    divisor &= unsigned_max(inst.type);
    if (is_power_of_two(divisor))
      return is_remainder ? make_with_constant(simplifier, IR_AND, inst.a, divisor - 1)
                          : make_with_constant(simplifier, IR_LSHR, inst.a, floor_log2(divisor));
  }
  if (right.op == IR_SHL && is_exactly(simplifier, right.a, 1))
    return is_remainder ? make_binary(simplifier, IR_AND, inst.a,
                                      make_with_constant(simplifier, IR_ADD, inst.b, UINT64_MAX))
                        : make_binary(simplifier, IR_LSHR, inst.a, right.b);
  if (facts_decide(&simplifier->facts, IR_ULT, inst.a, inst.b) == ANSWER_YES)
    return is_remainder ? inst.a : constant(simplifier, inst.type, 0);
  if (inst.type != MT_I64 || !bounds_within(bounds_of(simplifier, inst.a), 0, UINT32_MAX) ||
      !bounds_within(bounds_of(simplifier, inst.b), 0, UINT32_MAX))
    return 0;
  IrValue a = make_conversion(simplifier, IR_TRUNC, MT_I32, inst.a);
  IrValue b = make_conversion(simplifier, IR_TRUNC, MT_I32, inst.b);
  return make_conversion(simplifier, IR_ZEXT, MT_I64, make_binary(simplifier, inst.op, a, b));
}

static IrValue simplify_signed_division(Simplifier *simplifier, IrInst inst) {
  bool is_remainder = inst.op == IR_SREM;
  IrInst left = inst_of(simplifier, inst.a);
  uint64_t divisor = 0;
  if (is_non_negative(simplifier, inst.a) && is_non_negative(simplifier, inst.b))
    return make_binary(simplifier, is_remainder ? IR_UREM : IR_UDIV, inst.a, inst.b);
  if (!is_constant(simplifier, inst.b, &divisor)) return 0;
  if (divisor == 1 || divisor == UINT64_MAX)
    return is_remainder ? constant(simplifier, inst.type, 0)
                        : make_binary(simplifier, IR_MUL, inst.a, inst.b);
  if (is_remainder || !divisor) return 0;
  if (left.op == IR_MUL && left.b == inst.b && (left.flags & IR_NO_SIGNED_WRAP)) return left.a;
  bool is_exact = inst.flags & IR_EXACT || !(bounds_of(simplifier, inst.a).bits & (divisor - 1));
  if (is_exact && (int64_t)divisor > 0 && is_power_of_two(divisor))
    return make_flagged(simplifier, IR_ASHR, inst.a,
                        constant(simplifier, inst.type, floor_log2(divisor)), IR_EXACT);
  return 0;
}

static IrValue simplify_extreme(Simplifier *simplifier, IrInst inst) {
  static const IrCondition picks_left[] = {IR_SLE, IR_SGE, IR_ULE, IR_UGE};
  IrCondition condition = picks_left[inst.op - IR_SMIN];
  if (facts_decide(&simplifier->facts, condition, inst.a, inst.b) == ANSWER_YES) return inst.a;
  if (facts_decide(&simplifier->facts, condition, inst.b, inst.a) == ANSWER_YES) return inst.b;
  if (inst.op == IR_UMAX && is_exactly(simplifier, inst.b, 1) &&
      facts_decide(&simplifier->facts, IR_NE, inst.a, constant(simplifier, inst.type, 0)) ==
          ANSWER_YES)
    return inst.a;
  return 0;
}

static IrValue simplify_sign(Simplifier *simplifier, IrInst inst) {
  IrInst operand = inst_of(simplifier, inst.a);
  if (inst.op == IR_ABS) return is_non_negative(simplifier, inst.a) ? inst.a : 0;
  if (operand.op == IR_NEG) return operand.a;
  if (operand.op == IR_SUB && has_one_use(simplifier, inst.a))
    return make_flagged(simplifier, IR_SUB, operand.b, operand.a, inst.flags & operand.flags);
  return 0;
}

IrValue simplify_arithmetic(Simplifier *simplifier, IrInst inst) {
  switch (inst.op) {
  case IR_ADD:
    return simplify_add(simplifier, inst);
  case IR_SUB:
    return simplify_subtract(simplifier, inst);
  case IR_MUL:
    return simplify_multiply(simplifier, inst);
  case IR_UDIV:
  case IR_UREM:
    return simplify_unsigned_division(simplifier, inst);
  case IR_SDIV:
  case IR_SREM:
    return simplify_signed_division(simplifier, inst);
  case IR_SMIN ... IR_UMAX:
    return simplify_extreme(simplifier, inst);
  case IR_NEG:
  case IR_ABS:
    return simplify_sign(simplifier, inst);
  default:
    return 0;
  }
}

// The constant term of an index, through scaling and extension. With `rest`, also builds the index
// without it.
static uint64_t constant_term(Simplifier *simplifier, IrValue index, IrValue *rest,
                              unsigned depth) {
  IrInst inst = inst_of(simplifier, index);
  uint64_t bits = 0;
  if (has_constant(simplifier, inst, IR_ADD, &bits)) {
    if (rest) *rest = inst.a;
    return bits;
  }
  if (is_extension(inst.op)) {
    IrInst sum = inst_of(simplifier, inst.a);
    if (!has_constant(simplifier, sum, IR_ADD, &bits)) return 0;
    bool is_signed =
        inst.op == IR_SEXT || inst.flags & IR_NON_NEGATIVE || is_non_negative(simplifier, inst.a);
    bool is_exact = sum.flags & IR_NO_SIGNED_WRAP ||
                    bounds_rule_out_wrap(IR_ADD, sum.type, bounds_of(simplifier, sum.a),
                                         bounds_exactly((int64_t)bits));
    if (!is_signed || !is_exact) return 0;
    if (rest) *rest = make_conversion(simplifier, IR_SEXT, inst.type, sum.a);
    return bits;
  }
  IrValue scaled = split_factor(simplifier, index, &bits);
  if (scaled == index || depth == DEEPEST_INDEX) return 0;
  uint64_t term = constant_term(simplifier, scaled, rest, depth + 1);
  if (rest) *rest = make_binary(simplifier, inst.op, *rest, inst.b);
  return term * bits;
}

// The normal form of an address has its constant outermost. Then p[i] and p[i + 1] share a base,
// and the constant costs nothing in an instruction.
IrValue simplify_address(Simplifier *simplifier, IrInst inst) {
  IrFunction *function = simplifier->function;
  int64_t offset = 0;
  IrValue base = split_address(function, inst.a, &offset);
  uint64_t bits = 0;
  if (is_constant(simplifier, inst.b, &bits)) {
    IrOp op = op_of(simplifier, inst.a);
    if (!bits) return inst.a;
    if (op == IR_SLOT || op == IR_GLOBAL) return ir_displaced(function, inst.a, (int64_t)bits);
    return offset ? make_with_constant(simplifier, IR_OFFSET, base, bits + (uint64_t)offset) : 0;
  }
  IrValue index = inst.b;
  uint64_t term = constant_term(simplifier, inst.b, NULL, 0);
  if (!term && !offset) return 0;
  if (term) constant_term(simplifier, inst.b, &index, 0);
  return make_with_constant(simplifier, IR_OFFSET, make_binary(simplifier, IR_OFFSET, base, index),
                            term + (uint64_t)offset);
}

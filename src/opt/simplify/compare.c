// Rules for comparisons, and for pairs of them that make one.
#include "ir/fold.h"
#include "opt/analysis/span.h"
#include "opt/simplify/simplifier.h"

static bool is_equality(IrCondition condition) { return condition <= IR_NE; }
static bool is_signed(IrCondition condition) { return condition >= IR_SLT && condition <= IR_SLE; }

static IrCondition as_unsigned(IrCondition condition) {
  return is_signed(condition) ? condition + (IR_ULT - IR_SLT) : condition;
}

// The bounds have already settled every comparison with the type's limits.
static IrValue make_strict(Simplifier *simplifier, IrInst inst, uint64_t bits) {
  switch (inst.condition) {
  case IR_SLE:
  case IR_ULE:
    return make_test(simplifier, inst.condition == IR_SLE ? IR_SLT : IR_ULT, inst.a, bits + 1);
  case IR_SGE:
  case IR_UGE:
    return make_test(simplifier, inst.condition == IR_SGE ? IR_SGT : IR_UGT, inst.a, bits - 1);
  case IR_ULT:
    return bits == 1 ? make_test(simplifier, IR_EQ, inst.a, 0) : 0;
  case IR_UGT:
    return bits == 0 ? make_test(simplifier, IR_NE, inst.a, 0) : 0;
  default:
    return 0;
  }
}

static IrValue test_bits(Simplifier *simplifier, IrInst inst, IrInst left, uint64_t bits) {
  uint64_t mask = 0;
  uint64_t count = 0;
  if (!is_constant(simplifier, left.b, &mask)) return 0;
  if (bits == mask && is_power_of_two(mask & unsigned_max(left.type)))
    return make_test(simplifier, ir_inverted(inst.condition), inst.a, 0);
  if (bits) return 0;
  if ((int64_t)mask == signed_min(left.type))
    return make_test(simplifier, inst.condition == IR_NE ? IR_SLT : IR_SGE, left.a, 0);
  IrInst shifted = inst_of(simplifier, left.a);
  if (!has_one_use(simplifier, inst.a) || !has_constant(simplifier, shifted, IR_LSHR, &count) ||
      count >= 31 || mask >> (31 - count))
    return 0;
  return make_test(simplifier, inst.condition,
                   make_with_constant(simplifier, IR_AND, shifted.a, mask << count), 0);
}

// Multiplying by the inverse of an odd divisor maps its multiples, and only those, onto their
// quotients. For an even one the low bits must be clear too, which a rotation brings to the top.
static IrValue test_divisibility(Simplifier *simplifier, IrInst inst, IrInst remainder,
                                 uint64_t divisor) {
  if (is_power_of_two(divisor))
    return make_test(simplifier, inst.condition,
                     make_with_constant(simplifier, IR_AND, remainder.a, divisor - 1), 0);
  const Pass *pass = simplifier->pass;
  if ((int64_t)divisor <= 0 || !has_one_use(simplifier, inst.a) || pass->stage != STAGE_LATE ||
      pass_favours_size(pass) || remainder.type > pass->options->target->pointer_type)
    return 0;
  unsigned zeros = lowest_bit(divisor);
  uint64_t below_zero =
      remainder.op == IR_SREM ? (uint64_t)signed_max(remainder.type) / divisor : 0;
  uint64_t last = remainder.op == IR_SREM ? 2 * below_zero : unsigned_max(remainder.type) / divisor;
  IrValue scaled =
      make_with_constant(simplifier, IR_MUL, remainder.a, inverse_of_odd(divisor >> zeros));
  scaled = make_with_constant(simplifier, IR_ADD, scaled, below_zero << zeros);
  return make_test(simplifier, inst.condition == IR_EQ ? IR_ULE : IR_UGT,
                   make_with_constant(simplifier, IR_ROTR, scaled, zeros), last);
}

static IrValue equality_with_constant(Simplifier *simplifier, IrInst inst, uint64_t bits) {
  IrInst left = inst_of(simplifier, inst.a);
  IrCondition condition = inst.condition;
  uint64_t inner = 0;
  if (left.type == MT_I32 && is_bool(simplifier, inst.a)) {
    if ((condition == IR_NE) == (bits == 0) && left.op != IR_AND) return inst.a;
    if (left.op == IR_COMPARE) return make_with_constant(simplifier, IR_XOR, inst.a, 1);
  }
  if (bits == 1 && is_bool(simplifier, inst.a))
    return make_test(simplifier, ir_inverted(condition), inst.a, 0);
  switch (left.op) {
  case IR_ADD:
  case IR_XOR:
    if (!has_one_use(simplifier, inst.a)) return 0;
    if (is_constant(simplifier, left.b, &inner))
      return make_test(simplifier, condition, left.a,
                       left.op == IR_ADD ? bits - inner : bits ^ inner);
    return left.op == IR_XOR && !bits ? make_comparison(simplifier, condition, left.a, left.b) : 0;
  case IR_SUB:
    if (is_constant(simplifier, left.a, &inner))
      return make_test(simplifier, condition, left.b, inner - bits);
    return bits ? 0 : make_comparison(simplifier, condition, left.a, left.b);
  case IR_NEG:
  case IR_NOT:
    return make_test(simplifier, condition, left.a, left.op == IR_NEG ? -bits : ~bits);
  case IR_LSHR:
    if (bits || !has_one_use(simplifier, inst.a) || !is_constant(simplifier, left.b, &inner) ||
        inner >= 31 || inner >= mt_bits(left.type))
      return 0;
    return make_test(simplifier, condition == IR_EQ ? IR_ULT : IR_UGE, left.a, 1U << inner);
  case IR_ASHR:
  case IR_SDIV:
    return left.flags & IR_EXACT && !bits ? make_test(simplifier, condition, left.a, 0) : 0;
  case IR_SREM:
  case IR_UREM:
    return !bits && is_constant(simplifier, left.b, &inner)
               ? test_divisibility(simplifier, inst, left, inner)
               : 0;
  case IR_AND:
    return test_bits(simplifier, inst, left, bits);
  case IR_RESULT: {
    IrValue difference = bits ? 0 : memory_difference(simplifier, left.a);
    return difference ? make_test(simplifier, condition, difference, 0) : 0;
  }
  default:
    return 0;
  }
}

// A comparison of a choice between constants is a test of the choice's own condition.
static IrValue compare_choice(Simplifier *simplifier, IrInst inst, IrInst choice) {
  const Facts *facts = &simplifier->facts;
  Answer if_true = facts_decide(facts, inst.condition, choice.b, inst.b);
  Answer if_false = facts_decide(facts, inst.condition, choice.c, inst.b);
  if (if_true == ANSWER_UNKNOWN || if_false == ANSWER_UNKNOWN) return 0;
  if (if_true == if_false) return constant(simplifier, MT_I32, if_true);
  return make_test(simplifier, if_true == ANSWER_YES ? IR_NE : IR_EQ, choice.a, 0);
}

// An extension that something else needs is as good an operand as the narrow value.
static bool is_worth_narrowing(const Simplifier *simplifier, IrValue extension) {
  return has_one_use(simplifier, extension) ||
         type_of(simplifier, inst_of(simplifier, extension).a) >= MT_I32;
}

static IrValue compare_with_constant(Simplifier *simplifier, IrInst inst, uint64_t bits) {
  IrInst left = inst_of(simplifier, inst.a);
  uint64_t inner = 0;
  IrValue result = make_strict(simplifier, inst, bits);
  if (result) return result;
  if (left.op == IR_SELECT) return compare_choice(simplifier, inst, left);
  if (is_extension(left.op) && is_worth_narrowing(simplifier, inst.a)) {
    MachineType narrow = type_of(simplifier, left.a);
    if (left.op == IR_ZEXT && bits <= unsigned_max(narrow))
      return make_test(simplifier, as_unsigned(inst.condition), left.a, bits);
    if (left.op == IR_SEXT && (int64_t)bits == sign_extend(bits, mt_bits(narrow)))
      return make_test(simplifier, inst.condition, left.a, bits);
  }
  if (left.op == IR_TRUNC && has_bounds(type_of(simplifier, left.a)) &&
      bounds_within(bounds_of(simplifier, left.a), signed_min(left.type), signed_max(left.type)) &&
      type_of(simplifier, left.a) <= MT_I32)
    return make_test(simplifier, inst.condition, left.a, bits);
  if (is_equality(inst.condition)) return equality_with_constant(simplifier, inst, bits);
  if (!is_signed(inst.condition) || !(left.flags & IR_NO_SIGNED_WRAP) ||
      !has_one_use(simplifier, inst.a))
    return 0;
  if (left.op == IR_SUB && !bits)
    return make_comparison(simplifier, inst.condition, left.a, left.b);
  if (has_constant(simplifier, left, IR_ADD, &inner) &&
      bounds_rule_out_wrap(IR_SUB, left.type, bounds_exactly((int64_t)bits),
                           bounds_exactly((int64_t)inner)))
    return make_test(simplifier, inst.condition, left.a, bits - inner);
  return 0;
}

// Whether an address is inside an object that no other name can share.
static bool is_inside_own_object(const Simplifier *simplifier, IrInst address) {
  const IrFunction *function = simplifier->function;
  if (address.op == IR_SLOT) return (uint64_t)address.bits < function->slots.items[address.a].size;
  const Global *global = function->globals.items[address.a].ref.global;
  if (!global || global->definition != DEFINITION_HERE || global->is_weak) return false;
  if (global->kind == GLOBAL_FUNCTION) return !address.bits;
  return global->kind == GLOBAL_VARIABLE && (uint64_t)address.bits < global->size;
}

static bool is_address(IrOp op) { return op == IR_SLOT || op == IR_GLOBAL; }

static IrValue compare_addresses(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  if (left.op == right.op && left.a == right.a && (left.bits | right.bits) >= 0)
    return make_test(simplifier, inst.condition,
                     constant(simplifier, left.type, (uint64_t)left.bits), (uint64_t)right.bits);
  bool differ = is_address(right.op) && (left.op != right.op || left.a != right.a) &&
                is_inside_own_object(simplifier, left) && is_inside_own_object(simplifier, right);
  return differ && is_equality(inst.condition)
             ? constant(simplifier, MT_I32, inst.condition == IR_NE)
             : 0;
}

// x + a against x + b, or against x.
static IrValue cancel_common_term(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  if (left.op != IR_ADD && left.op != IR_OFFSET) return 0;
  bool is_equal_test = is_equality(inst.condition);
  if (!is_equal_test && !(is_signed(inst.condition) && left.flags & IR_NO_SIGNED_WRAP)) return 0;
  if (left.a == inst.b) return make_test(simplifier, inst.condition, left.b, 0);
  if (right.op != left.op || (!is_equal_test && !(right.flags & IR_NO_SIGNED_WRAP))) return 0;
  if (left.a != right.a) return 0;
  return make_comparison(simplifier, inst.condition, left.b, right.b);
}

static IrValue compare_values(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  if (is_extension(left.op) && left.op == right.op &&
      type_of(simplifier, left.a) == type_of(simplifier, right.a) &&
      is_worth_narrowing(simplifier, inst.a) && is_worth_narrowing(simplifier, inst.b))
    return make_comparison(simplifier,
                           left.op == IR_ZEXT ? as_unsigned(inst.condition) : inst.condition,
                           left.a, right.a);
  IrValue result = cancel_common_term(simplifier, inst);
  if (result) return result;
  inst.condition = ir_swapped(inst.condition);
  return cancel_common_term(simplifier, commuted(inst));
}

static IrValue compare_floats(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  if (op_of(simplifier, inst.b) == IR_CONST) {
    Real right = ir_real_of(simplifier->function, inst.b);
    bool is_below_zero =
        left.op == IR_FABS && real_is_zero(right) && (inst.condition & ~1) == IR_FLT;
    if (real_is_nan(right) || is_below_zero)
      return constant(simplifier, MT_I32, inst.condition & 1);
  }
  if (left.op != IR_FCONVERT || type_of(simplifier, left.a) > left.type) return 0;
  IrValue right = exactly_as(simplifier, inst.b, type_of(simplifier, left.a));
  return right ? make_comparison(simplifier, inst.condition, left.a, right) : 0;
}

static IrValue simplify_overflow(Simplifier *simplifier, IrInst inst) {
  static const IrOp operations[] = {IR_ADD, IR_ADD, IR_SUB, IR_SUB, IR_MUL, IR_MUL};
  MachineType type = type_of(simplifier, inst.a);
  if (inst.detail == IR_USUB) return make_comparison(simplifier, IR_ULT, inst.a, inst.b);
  Bounds a = bounds_of(simplifier, inst.a);
  Bounds b = bounds_of(simplifier, inst.b);
  bool is_unsigned = inst.detail == IR_UADD || inst.detail == IR_UMUL;
  if (!has_bounds(type) || (is_unsigned && (a.low < 0 || b.low < 0))) return 0;
  return bounds_rule_out_wrap(operations[inst.detail], type, a, b) ? constant(simplifier, MT_I32, 0)
                                                                   : 0;
}

IrValue simplify_comparison(Simplifier *simplifier, IrInst inst) {
  uint64_t bits = 0;
  if (inst.op == IR_OVERFLOWS) return simplify_overflow(simplifier, inst);
  if (inst.condition >= IR_FEQ) return compare_floats(simplifier, inst);
  if (is_address(op_of(simplifier, inst.a))) return compare_addresses(simplifier, inst);
  if (is_constant(simplifier, inst.b, &bits)) return compare_with_constant(simplifier, inst, bits);
  return compare_values(simplifier, inst);
}

static IrValue test_span(Simplifier *simplifier, Span span, bool is_inverted) {
  is_inverted ^= prefer_short_span(&span, unsigned_max(type_of(simplifier, span.value)));
  IrValue distance = make_with_constant(simplifier, IR_ADD, span.value, -span.first);
  return make_test(simplifier, is_inverted ? IR_UGT : IR_ULE, distance, span.extent);
}

// Both are spans of one value. Returns 0 unless what they share is one span.
static IrValue test_both_spans(Simplifier *simplifier, Span one, Span other, bool is_inverted) {
  uint64_t most = unsigned_max(type_of(simplifier, one.value));
  uint64_t other_start = (other.first - one.first) & most;
  uint64_t one_start = (one.first - other.first) & most;
  bool other_starts_inside = other_start <= one.extent;
  bool one_starts_inside = one_start <= other.extent;
  if (other_starts_inside && (!one_starts_inside || !other_start)) {
    other.extent = MIN(other.extent, one.extent - other_start);
    return test_span(simplifier, other, is_inverted);
  }
  if (!one_starts_inside) return constant(simplifier, MT_I32, is_inverted);
  return other_starts_inside ? 0 : test_both_spans(simplifier, other, one, is_inverted);
}

IrValue merge_comparisons(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  if (left.op != IR_COMPARE || right.op != IR_COMPARE) return 0;
  // An OR is the opposite of the AND of the opposites.
  bool is_or = inst.op == IR_OR;
  Span one;
  Span other;
  if (!span_of_test(simplifier->function, &left, !is_or, &one) ||
      !span_of_test(simplifier->function, &right, !is_or, &other))
    return 0;
  if (one.value == other.value) return test_both_spans(simplifier, one, other, is_or);
  bool both_test_zero = !one.first && !one.extent && !other.first && !other.extent;
  if (!both_test_zero || type_of(simplifier, one.value) != type_of(simplifier, other.value))
    return 0;
  return make_test(simplifier, is_or ? IR_NE : IR_EQ,
                   make_binary(simplifier, IR_OR, one.value, other.value), 0);
}

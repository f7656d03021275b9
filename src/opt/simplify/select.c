// Rules for choices: those that are really extremes, absolute values or arithmetic on a bool.
#include "opt/simplify/simplifier.h"

// Whether `value` is `bound`, or the constant next to it that a strict comparison stands for.
static bool is_same_bound(const Simplifier *simplifier, IrInst test, IrValue value) {
  uint64_t bound = 0;
  uint64_t bits = 0;
  if (value == test.b) return true;
  if (!is_constant(simplifier, test.b, &bound) || !is_constant(simplifier, value, &bits))
    return false;
  if (test.condition == IR_SLT || test.condition == IR_ULT) return bits == bound - 1;
  return (test.condition == IR_SGT || test.condition == IR_UGT) && bits == bound + 1;
}

static IrValue find_extreme(Simplifier *simplifier, IrInst inst, IrInst test) {
  static const IrOp picked_when_true[IR_FEQ] = {
      [IR_SLT] = IR_SMIN, [IR_SLE] = IR_SMIN, [IR_SGT] = IR_SMAX, [IR_SGE] = IR_SMAX,
      [IR_ULT] = IR_UMIN, [IR_ULE] = IR_UMIN, [IR_UGT] = IR_UMAX, [IR_UGE] = IR_UMAX};
  if (test.a == inst.b && is_same_bound(simplifier, test, inst.c))
    return make_binary(simplifier, picked_when_true[test.condition], inst.b, inst.c);
  if (test.a == inst.c && is_same_bound(simplifier, test, inst.b))
    return make_binary(simplifier, picked_when_true[ir_inverted(test.condition)], inst.c, inst.b);
  return 0;
}

static bool is_negation(const Simplifier *simplifier, IrValue value, IrValue of) {
  IrInst inst = inst_of(simplifier, value);
  IrInst other = inst_of(simplifier, of);
  if (inst.op == IR_NEG) return inst.a == of;
  return inst.op == IR_SUB && other.op == IR_SUB && inst.a == other.b && inst.b == other.a;
}

static IrValue find_absolute(Simplifier *simplifier, IrInst inst, IrInst test) {
  if (test.condition != IR_SLT && test.condition != IR_SGT) return 0;
  bool tests_negative = test.condition == IR_SLT;
  IrValue kept = tests_negative ? inst.c : inst.b;
  if (!is_negation(simplifier, tests_negative ? inst.b : inst.c, kept)) return 0;
  IrInst difference = inst_of(simplifier, kept);
  bool tests_sign = kept == test.a && (is_exactly(simplifier, test.b, 0) ||
                                       is_exactly(simplifier, test.b, tests_negative ? 1 : -1));
  bool tests_order = difference.op == IR_SUB && difference.flags & IR_NO_SIGNED_WRAP &&
                     difference.a == test.a && difference.b == test.b;
  return tests_sign || tests_order ? make_unary(simplifier, IR_ABS, kept) : 0;
}

// x < 0 ? -x : x is not FABS, which would change -0. But it is the greater of the two.
static IrValue find_float_magnitude(Simplifier *simplifier, IrInst inst, IrInst test) {
  IrInst negation = inst_of(simplifier, inst.b);
  if (test.condition != IR_FLT || negation.op != IR_FNEG || negation.a != inst.c ||
      test.a != inst.c || test.b != constant(simplifier, inst.type, 0))
    return 0;
  return make_select(simplifier, make_comparison(simplifier, IR_FGT, inst.b, inst.c), inst.b,
                     inst.c);
}

static IrValue select_by_comparison(Simplifier *simplifier, IrInst inst, IrInst test) {
  if (test.condition >= IR_FEQ) return find_float_magnitude(simplifier, inst, test);
  if (!has_bounds(inst.type)) return 0;
  if (test.condition > IR_NE) {
    IrValue result = find_extreme(simplifier, inst, test);
    return result ? result : find_absolute(simplifier, inst, test);
  }
  // Equal pointers need not have the same root, so only a constant can stand for the other.
  bool picks_operands =
      (test.a == inst.b && test.b == inst.c) || (test.a == inst.c && test.b == inst.b);
  IrValue if_unequal = test.condition == IR_EQ ? inst.c : inst.b;
  return picks_operands && op_of(simplifier, test.b) == IR_CONST ? if_unequal : 0;
}

static IrValue inverse(Simplifier *simplifier, IrValue test) {
  return make_with_constant(simplifier, IR_XOR, test, 1);
}

// `if_true` is `if_false` plus or minus one.
static IrValue count_by_test(Simplifier *simplifier, IrValue test, bool is_inverted,
                             IrValue if_true, IrValue if_false) {
  IrInst stepped = inst_of(simplifier, if_true);
  uint64_t step = 0;
  uint64_t base = 0;
  if (is_constant(simplifier, if_true, &step) && is_constant(simplifier, if_false, &base)) {
    step -= base;
    if (step == UINT64_MAX && base) return 0;
  } else if ((stepped.op != IR_ADD && stepped.op != IR_OFFSET) || stepped.a != if_false ||
             !is_constant(simplifier, stepped.b, &step) || !has_one_use(simplifier, if_true)) {
    return 0;
  }
  bool is_scaled =
      is_power_of_two(step) && (stepped.op == IR_OFFSET || is_exactly(simplifier, if_false, 0));
  if (step != 1 && step != UINT64_MAX && !is_scaled) return 0;
  IrValue bit = make_resized(simplifier, IR_ZEXT, stepped.type,
                             is_inverted ? inverse(simplifier, test) : test);
  return make_binary(simplifier, stepped.op == IR_OFFSET ? IR_OFFSET : IR_ADD, if_false,
                     make_with_constant(simplifier, IR_MUL, bit, step));
}

static IrValue select_integers(Simplifier *simplifier, IrInst inst) {
  IrValue result = count_by_test(simplifier, inst.a, false, inst.b, inst.c);
  if (!result) result = count_by_test(simplifier, inst.a, true, inst.c, inst.b);
  if (result || !is_bool(simplifier, inst.b) || !is_bool(simplifier, inst.c)) return result;
  bool is_first_constant = op_of(simplifier, inst.b) == IR_CONST;
  uint64_t bit = 0;
  if (!is_constant(simplifier, is_first_constant ? inst.b : inst.c, &bit)) return 0;
  IrValue test = is_first_constant == (bit == 1) ? inst.a : inverse(simplifier, inst.a);
  return make_binary(simplifier, bit ? IR_OR : IR_AND,
                     make_resized(simplifier, IR_ZEXT, inst.type, test),
                     is_first_constant ? inst.c : inst.b);
}

// A choice between x + y and x - y adds a choice of sign, which may be an absolute value.
static IrValue choose_sign(Simplifier *simplifier, IrInst inst) {
  bool adds_if_true = op_of(simplifier, inst.b) == IR_ADD;
  IrInst sum = inst_of(simplifier, adds_if_true ? inst.b : inst.c);
  IrInst difference = inst_of(simplifier, adds_if_true ? inst.c : inst.b);
  if (sum.op != IR_ADD || difference.op != IR_SUB || !has_one_use(simplifier, inst.b) ||
      !has_one_use(simplifier, inst.c))
    return 0;
  if (sum.a != difference.a) sum = commuted(sum);
  if (sum.a != difference.a || sum.b != difference.b) return 0;
  IrValue negated = make_unary(simplifier, IR_NEG, sum.b);
  return make_binary(simplifier, IR_ADD, sum.a,
                     make_select(simplifier, inst.a, adds_if_true ? sum.b : negated,
                                 adds_if_true ? negated : sum.b));
}

// A choice between two like operations that share an operand is one operation on a choice.
static IrValue choose_operand(Simplifier *simplifier, IrInst inst) {
  IrInst one = inst_of(simplifier, inst.b);
  IrInst other = inst_of(simplifier, inst.c);
  bool is_binary = (one.op >= IR_ADD && one.op <= IR_MUL) ||
                   (one.op >= IR_AND && one.op <= IR_XOR) ||
                   (one.op >= IR_FADD && one.op <= IR_FDIV);
  if (!is_binary || one.op != other.op || one.a != other.a || !has_one_use(simplifier, inst.b) ||
      !has_one_use(simplifier, inst.c))
    return 0;
  return make_binary(simplifier, one.op, one.a, make_select(simplifier, inst.a, one.b, other.b));
}

IrValue simplify_select(Simplifier *simplifier, IrInst inst) {
  IrInst test = inst_of(simplifier, inst.a);
  IrInst if_true = inst_of(simplifier, inst.b);
  IrInst if_false = inst_of(simplifier, inst.c);
  if (inst.b == inst.c || if_false.op == IR_UNDEF || test.op == IR_UNDEF) return inst.b;
  if (if_true.op == IR_UNDEF) return inst.c;
  if (mt_is_vector(test.type)) return 0;
  if (ir_is_integer(&test)) return test.bits ? inst.b : inst.c;
  if (test.type != MT_I32 || !is_bool(simplifier, inst.a))
    return make_select(simplifier, make_test(simplifier, IR_NE, inst.a, 0), inst.b, inst.c);
  if (test.op == IR_XOR && is_exactly(simplifier, test.b, 1))
    return make_select(simplifier, test.a, inst.c, inst.b);
  if (if_true.op == IR_SELECT && if_true.a == inst.a)
    return make_select(simplifier, inst.a, if_true.b, inst.c);
  if (if_false.op == IR_SELECT && if_false.a == inst.a)
    return make_select(simplifier, inst.a, inst.b, if_false.c);
  IrValue result = test.op == IR_COMPARE ? select_by_comparison(simplifier, inst, test) : 0;
  if (!result) result = choose_operand(simplifier, inst);
  if (result || !has_bounds(inst.type)) return result;
  result = choose_sign(simplifier, inst);
  return result ? result : select_integers(simplifier, inst);
}

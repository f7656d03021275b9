// Rules that set the flags, and those that read them: branches, bools and conditional selects.
#include "isel/aarch64/rules.h"

enum { LARGEST_CHAINED_NUMBER = 31 };

// A NaN sets the carry and overflow flags alone.
static A64Condition code_of(IrCondition condition) {
  static const uint8_t codes[] = {A64_CC_EQ, A64_CC_LT, A64_CC_GT, A64_CC_LO, A64_CC_HI, A64_CC_EQ,
                                  A64_CC_MI, A64_CC_LS, A64_CC_GT, A64_CC_GE, A64_CC_VC};
  return codes[condition / 2] ^ (condition & 1);
}

// A value of the flags N, Z, C and V for which the condition holds.
static unsigned flags_that_give(A64Condition condition) {
  enum { V = 1, C = 2, Z = 4, N = 8 };
  static const uint8_t flags[A64_CC_COUNT] = {
      [A64_CC_EQ] = Z, [A64_CC_HS] = C, [A64_CC_MI] = N, [A64_CC_VS] = V,
      [A64_CC_HI] = C, [A64_CC_LT] = N, [A64_CC_LE] = Z};
  return flags[condition];
}

static bool is_signed_order(IrCondition condition) {
  return condition >= IR_SLT && condition <= IR_SLE;
}

static bool is_zero(const Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  return inst->op == IR_CONST && mt_size(inst->type) <= A64_WORD && !inst->bits;
}

// A narrow integer is compared in 32 bits.
static McOperand compared(Selector *selector, IrValue value, IrCondition condition) {
  MachineType type = MAX(inst_of(selector, value)->type, MT_I32);
  return reads(a64_extended(selector, value, type, is_signed_order(condition)), shape_of(type));
}

static int64_t compared_number(const IrInst *constant, IrCondition condition) {
  bool extends_zeros = constant->type < MT_I32 && !is_signed_order(condition);
  return extends_zeros ? (int64_t)unsigned_bits(constant) : constant->bits;
}

// `x < n` is also `x <= n - 1`, and `x > n` also `x >= n + 1`, which may fit where n does not.
static bool fit_number(IrCondition *condition, int64_t *number) {
  if (a64_is_arithmetic_immediate(*number)) return true;
  if (*condition <= IR_NE || !fits_int32(*number)) return false;
  bool is_below = (*condition - IR_SLT) % 4 < 2;
  if (!a64_is_arithmetic_immediate(*number + (is_below ? -1 : 1))) return false;
  *number += is_below ? -1 : 1;
  *condition = ir_inverted(ir_swapped(*condition));
  return true;
}

static A64Condition compare_with_number(Selector *selector, const IrInst *inst) {
  IrCondition condition = inst->condition;
  McOperand first = compared(selector, inst->a, condition);
  int64_t number = compared_number(inst_of(selector, inst->b), condition);
  if (fit_number(&condition, &number)) {
    EMIT(selector, number < 0 ? A64_CMN : A64_CMP, first, IMMEDIATE)->immediate.addend =
        number < 0 ? -number : number;
  } else {
    McOperand second = compared(selector, inst->b, condition);
    EMIT(selector, A64_CMP, first, second);
  }
  return code_of(condition);
}

static bool is_plain_work(unsigned opcode) {
  static const uint16_t opcodes[] = {A64_ADD,   A64_SUB, A64_MUL, A64_MADD, A64_UMULH,
                                     A64_SMULH, A64_MOV, A64_LSR, A64_ASR,  A64_LDR,
                                     A64_LDP,   A64_STR, A64_STP};
  for (size_t i = 0; i < COUNT_OF(opcodes); i++)
    if (opcode == opcodes[i]) return true;
  return false;
}

// Makes the addition that has just given a value set the flags too, if nothing since needs them.
static bool take_flags_from(Selector *selector, IrValue sum) {
  enum { REACH = 8 };
  const IrInst *inst = inst_of(selector, sum);
  if (!selector->optimises || inst->op != IR_ADD || inst->type < MT_I32) return false;
  McInst *made = selector->block->last;
  for (unsigned step = 0; step < REACH && made && is_plain_work(made->opcode); step++) {
    if (made->operands[0].reg == selector->values[sum].reg && made->operands[0].role == MC_DEF) {
      bool is_plain = made->opcode == A64_ADD && made->operand_count == 3 &&
                      made->operands[1].reg == selector->values[inst->a].reg &&
                      made->operands[2].reg == selector->values[inst->b].reg;
      if (is_plain) made->opcode = A64_ADDS;
      return is_plain;
    }
    made = made->previous;
  }
  return false;
}

// Whether the comparison asks if a sum is below one of its terms, and the carry flag now tells.
static bool is_carry(Selector *selector, const IrInst *compare) {
  if (compare->condition < IR_ULT) return false;
  bool is_swapped = compare->condition >= IR_UGT;
  const IrInst *sum = inst_of(selector, compare->values[is_swapped]);
  IrValue term = compare->values[!is_swapped];
  return sum->op == IR_ADD && (sum->a == term || sum->b == term) &&
         take_flags_from(selector, compare->values[is_swapped]);
}

static A64Condition compare_integers(Selector *selector, const IrInst *inst) {
  if (inst->condition <= IR_NE && is_zero(selector, inst->b))
    return a64_select_condition(selector, inst->a) ^ (inst->condition == IR_EQ);
  if (ir_is_integer(inst_of(selector, inst->b))) return compare_with_number(selector, inst);
  if (is_carry(selector, inst)) return A64_CC_HS ^ (inst->condition & 1);
  bool is_narrow = inst_of(selector, inst->a)->type < MT_I32;
  bool swaps = !is_narrow && !a64_folds_into_arithmetic(selector, inst->b) &&
               a64_folds_into_arithmetic(selector, inst->a);
  McOperand first = compared(selector, inst->values[swaps], inst->condition);
  Flexible second = is_narrow ? (Flexible){{compared(selector, inst->b, inst->condition)}, 1, 0}
                              : a64_arithmetic_operand(selector, inst->values[!swaps]);
  a64_emit_flexible(selector, A64_CMP, &first, 1, second);
  return code_of(swaps ? ir_swapped(inst->condition) : inst->condition);
}

static A64Condition compare_floats(Selector *selector, const IrInst *inst) {
  McOperand first = source(selector, inst->a);
  McOperand second = is_zero(selector, inst->b) ? a64_small(0) : source(selector, inst->b);
  EMIT(selector, float_signals(inst->condition) ? A64_FCMPE : A64_FCMP, first, second);
  return code_of(inst->condition);
}

// A result that fits is the same as its own low part, extended.
static A64Condition test_narrow_overflow(Selector *selector, const IrInst *inst, bool is_signed) {
  static const uint16_t opcodes[] = {A64_ADD, A64_SUB, A64_MUL};
  MachineType type = inst_of(selector, inst->a)->type;
  McOperand a = reads(a64_extended(selector, inst->a, MT_I32, is_signed), 4);
  McOperand b = reads(a64_extended(selector, inst->b, MT_I32, is_signed), 4);
  McRegister exact = type == MT_I32
                         ? COMPUTE(selector, is_signed ? A64_SMULL : A64_UMULL, MT_I64, a, b)
                         : COMPUTE(selector, opcodes[inst->detail / 2], MT_I32, a, b);
  A64Detail extension = (is_signed ? A64_EXTEND_SXTB : A64_EXTEND_UXTB) + lowest_bit(mt_size(type));
  EMIT(selector, A64_CMP, reads(exact, type == MT_I32 ? 8 : 4), reads(exact, 4),
       a64_detail(extension, 0));
  return A64_CC_NE;
}

static A64Condition test_overflow(Selector *selector, const IrInst *inst) {
  MachineType type = inst_of(selector, inst->a)->type;
  bool is_signed = inst->detail == IR_SADD || inst->detail == IR_SSUB || inst->detail == IR_SMUL;
  bool multiplies = inst->detail >= IR_SMUL;
  if (type < MT_I32 || (type == MT_I32 && multiplies))
    return test_narrow_overflow(selector, inst, is_signed);
  McOperand a = source(selector, inst->a);
  McOperand b = source(selector, inst->b);
  if (!multiplies) {
    EMIT(selector, inst->detail <= IR_UADD ? A64_CMN : A64_CMP, a, b);
    return is_signed ? A64_CC_VS : inst->detail == IR_UADD ? A64_CC_HS : A64_CC_LO;
  }
  McOperand high = reads(COMPUTE(selector, is_signed ? A64_SMULH : A64_UMULH, type, a, b), 8);
  if (is_signed) {
    McOperand low = reads(COMPUTE(selector, A64_MUL, type, a, b), 8);
    EMIT(selector, A64_CMP, high, low, a64_detail(A64_SHIFT_ASR, 63));
  } else {
    EMIT(selector, A64_CMP, high, IMMEDIATE);
  }
  return A64_CC_NE;
}

// ---- Chains: a conditional comparison does its work only if the flags so far leave the answer
// open

static bool is_comparison(const Selector *selector, IrValue value) {
  return open_as(selector, value, IR_COMPARE) && inst_of(selector, value)->type == MT_I32;
}

bool a64_is_chain(const Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if ((inst->op != IR_AND && inst->op != IR_OR) || !is_open(selector, value)) return false;
  bool is_last_second = is_comparison(selector, inst->b);
  IrValue rest = inst->values[!is_last_second];
  return is_comparison(selector, inst->values[is_last_second]) &&
         (is_comparison(selector, rest) || a64_is_chain(selector, rest));
}

static A64Condition select_chain(Selector *selector, const IrInst *inst) {
  bool is_last_second = is_comparison(selector, inst->b);
  const IrInst *last = inst_of(selector, inst->values[is_last_second]);
  const IrInst *constant = inst_of(selector, last->b);
  int64_t number = ir_is_integer(constant) ? compared_number(constant, last->condition) : INT64_MAX;
  unsigned opcode = A64_CCMP;
  if (last->condition >= IR_FEQ) opcode = float_signals(last->condition) ? A64_FCCMPE : A64_FCCMP;
  McOperand first = compared(selector, last->a, last->condition);
  McOperand second;
  if (number >= -LARGEST_CHAINED_NUMBER && number <= LARGEST_CHAINED_NUMBER) {
    second = a64_small((unsigned)(number < 0 ? -number : number));
    if (number < 0) opcode = A64_CCMN;
  } else {
    second = compared(selector, last->b, last->condition);
  }
  A64Condition so_far = a64_select_condition(selector, inst->values[!is_last_second]);
  A64Condition code = code_of(last->condition);
  bool is_and = inst->op == IR_AND;
  EMIT(selector, opcode, first, second, a64_small(flags_that_give(code ^ is_and)),
       a64_condition(so_far ^ !is_and));
  return code;
}

// Skips what cannot change whether a value is zero.
static IrValue bare_test(const Selector *selector, IrValue value) {
  while (
      open_as(selector, value, IR_ZEXT) || open_as(selector, value, IR_SEXT) ||
      (open_as(selector, value, IR_TRUNC) && is_comparison(selector, inst_of(selector, value)->a)))
    value = inst_of(selector, value)->a;
  return value;
}

IrValue a64_as_bool(const Selector *selector, IrValue value) {
  if (open_as(selector, value, IR_ZEXT)) value = inst_of(selector, value)->a;
  return is_comparison(selector, value) || a64_is_chain(selector, value) ? value : 0;
}

static bool is_mask_test(const Selector *selector, IrValue value) {
  const IrInst *both = open_as(selector, value, IR_AND);
  return both && (both->type >= MT_I32 || ir_is_integer(inst_of(selector, both->b)));
}

A64Condition a64_select_condition(Selector *selector, IrValue value) {
  value = bare_test(selector, value);
  const IrInst *inst = inst_of(selector, value);
  if (open_as(selector, value, IR_OVERFLOWS)) return test_overflow(selector, inst);
  if (open_as(selector, value, IR_COMPARE))
    return (inst->condition >= IR_FEQ ? compare_floats : compare_integers)(selector, inst);
  if (a64_is_chain(selector, value)) return select_chain(selector, inst);
  if (is_mask_test(selector, value)) {
    McOperand first = source(selector, inst->a);
    a64_emit_flexible(selector, A64_TST, &first, 1, a64_logical_operand(selector, inst->b));
  } else if (inst->type < MT_I32) {
    EMIT(selector, A64_TST, source(selector, value), IMMEDIATE)->immediate.addend =
        (int64_t)zero_extend(UINT64_MAX, mt_bits(inst->type));
  } else {
    EMIT(selector, A64_CMP, source(selector, value), IMMEDIATE);
  }
  return A64_CC_NE;
}

// ---- Branches

// A conditional branch without its target.
typedef struct {
  unsigned opcode;
  McOperand operands[3];
  unsigned count;
} Test;

static Test test_bit(Selector *selector, IrValue value, unsigned bit, bool if_set) {
  const IrInst *shift = open_with_number(selector, value, IR_LSHR);
  if (shift && bit + shift_count(selector, shift) < mt_bits(shift->type))
    return test_bit(selector, shift->a, bit + shift_count(selector, shift), if_set);
  const IrInst *inst = inst_of(selector, value);
  if ((open_as(selector, value, IR_ZEXT) || open_as(selector, value, IR_SEXT)) &&
      bit < mt_bits(inst_of(selector, inst->a)->type))
    value = inst->a;
  McOperand word = reads(value_register(selector, value), bit < 32 ? 4 : 8);
  return (Test){if_set ? A64_TBNZ : A64_TBZ, {word, a64_small(bit)}, 2};
}

// The branch that is taken if the value is other than zero, or with `inverts` if it is zero.
static Test choose_test(Selector *selector, IrValue value, bool inverts) {
  value = bare_test(selector, value);
  const IrInst *inst = inst_of(selector, value);
  if (is_comparison(selector, value) && ir_is_integer(inst_of(selector, inst->b))) {
    int64_t number = inst_of(selector, inst->b)->bits;
    IrCondition positive = inst->condition & ~1;
    bool is_opposite = inverts ^ (inst->condition != positive);
    if (positive == IR_EQ && !number) return choose_test(selector, inst->a, !is_opposite);
    if ((positive == IR_SLT && !number) || (positive == IR_SGT && number == -1))
      return test_bit(selector, inst->a, mt_bits(inst_of(selector, inst->a)->type) - 1,
                      is_opposite == (positive == IR_SGT));
  }
  if (open_with_number(selector, value, IR_AND) &&
      is_power_of_two(unsigned_bits(inst_of(selector, inst->b))))
    return test_bit(selector, inst->a, lowest_bit(unsigned_bits(inst_of(selector, inst->b))),
                    !inverts);
  if (is_comparison(selector, value) || open_as(selector, value, IR_OVERFLOWS) ||
      is_mask_test(selector, value) || a64_is_chain(selector, value))
    return (Test){.opcode = A64_BEQ + (a64_select_condition(selector, value) ^ inverts)};
  return (Test){inverts ? A64_CBZ : A64_CBNZ, {compared(selector, value, IR_NE)}, 1};
}

void a64_select_branch(Selector *selector, const IrInst *inst) {
  Test test = choose_test(selector, inst->a, false);
  McBlockId if_false = edge_target(selector, 1);
  McBlockId if_true = edge_target(selector, 0);
  test.operands[test.count] = TARGET;
  a64_emit(selector, test.opcode, test.operands, test.count + 1, 0);
  a64_aim(selector, if_true);
  emit_jump(selector, if_false);
}

// ---- Selects

// The second choice of a select, which the instruction may also step, invert or negate.
typedef struct {
  unsigned opcode;
  IrValue value; // 0 for the zero register
} Otherwise;

static Otherwise otherwise_of(const Selector *selector, IrValue value, IrValue other) {
  const IrInst *inst = inst_of(selector, value);
  if (ir_is_integer(inst) && inst->type >= MT_I32) {
    const IrInst *first = inst_of(selector, other);
    if (inst->bits == 1 || inst->bits == -1)
      return (Otherwise){inst->bits == 1 ? A64_CSINC : A64_CSINV, 0};
    if (inst->bits && ir_is_integer(first) && (uint64_t)first->bits + 1 == (uint64_t)inst->bits)
      return (Otherwise){A64_CSINC, other};
  }
  if (open_with_number(selector, value, IR_ADD) && inst_of(selector, inst->b)->bits == 1)
    return (Otherwise){A64_CSINC, inst->a};
  if (open_as(selector, value, IR_NOT)) return (Otherwise){A64_CSINV, inst->a};
  if (open_as(selector, value, IR_NEG)) return (Otherwise){A64_CSNEG, inst->a};
  return (Otherwise){A64_CSEL, value};
}

static McRegister choose_integer(Selector *selector, const IrInst *inst) {
  bool swaps = otherwise_of(selector, inst->c, inst->b).opcode == A64_CSEL &&
               otherwise_of(selector, inst->b, inst->c).opcode != A64_CSEL;
  IrValue chosen = swaps ? inst->c : inst->b;
  Otherwise otherwise = otherwise_of(selector, swaps ? inst->b : inst->c, chosen);
  McOperand first = source_or_zero(selector, chosen);
  McOperand second = otherwise.value == chosen ? first : reads(A64_ZR, first.size);
  if (otherwise.value && otherwise.value != chosen)
    second = source_or_zero(selector, otherwise.value);
  A64Condition condition = a64_select_condition(selector, inst->a) ^ swaps;
  return COMPUTE(selector, otherwise.opcode, inst->type, first, second, a64_condition(condition));
}

// A whole vector register has no conditional select, so the condition becomes a mask.
static McRegister choose_by_mask(Selector *selector, const IrInst *inst) {
  McRegister if_set = value_register(selector, inst->b);
  McRegister if_clear = value_register(selector, inst->c);
  McRegister mask;
  if (mt_is_vector(inst_of(selector, inst->a)->type)) {
    mask = scratch_register(selector, inst->a);
  } else {
    A64Condition condition = a64_select_condition(selector, inst->a);
    McRegister word = COMPUTE(selector, A64_CSETM, MT_I32, a64_condition(condition));
    mask = COMPUTE(selector, A64_DUP, MT_I32X4, reads(word, 4));
  }
  EMIT(selector, A64_BSL, changes(mask, A64_16B), reads(if_set, A64_16B), reads(if_clear, A64_16B));
  return mask;
}

McRegister a64_select_choice(Selector *selector, const IrInst *inst) {
  if (mt_is_integer(inst->type)) return choose_integer(selector, inst);
  if (mt_size(inst->type) == A64_VECTOR) return choose_by_mask(selector, inst);
  McOperand first = source(selector, inst->b);
  McOperand second = source(selector, inst->c);
  A64Condition condition = a64_select_condition(selector, inst->a);
  return COMPUTE(selector, A64_FCSEL, inst->type, first, second, a64_condition(condition));
}

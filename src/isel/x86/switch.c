// The tests and tables that a switch is made of.
#include "isel/x86/rules.h"

// Zero-extended, it can index a table as it is.
McRegister select_switch_operand(Selector *selector, IrValue value) {
  if (is_pair(selector, inst_of(selector, value)->type)) {
    Pair pair = pair_registers(selector, value, false);
    x86_of(selector)->switch_high = pair.high;
    return pair.low;
  }
  return selector->optimises ? extended_register(selector, value, word_type(selector), false)
                             : value_register(selector, value);
}

static Operand wide_number(Selector *selector, MachineType type, int64_t value) {
  if (type == MT_I32) return number((int32_t)value);
  return fits_int32(value) ? number(value) : reads(emit_number(selector, type, value), 8);
}

// Returns the operand's distance from the start of the range, zero-extended.
static McRegister distance_in(Selector *selector, McRegister reg, MachineType type,
                              CaseRange range) {
  if (!range.low && selector->optimises) return reg;
  unsigned size = mt_size(type);
  McRegister distance = new_register(selector, word_type(selector));
  emit2(selector, X86_MOV, writes(distance, size), reads(reg, size))->traits =
      size == word_size(selector) || range.low ? MC_COPY : 0;
  if (range.low)
    emit2(selector, X86_SUB, changes(distance, size), wide_number(selector, type, range.low));
  return distance;
}

static Operand half_number(uint64_t bits, unsigned half) {
  return number((int32_t)(bits >> half * 32));
}

static Pair distance_of_pair(Selector *selector, McRegister reg, CaseRange range) {
  Pair distance;
  distance.low = new_register(selector, MT_I32);
  distance.high = new_register(selector, MT_I32);
  emit_copy(selector, distance.low, reg);
  emit_copy(selector, distance.high, x86_of(selector)->switch_high);
  emit2(selector, X86_SUB, changes(distance.low, 4), half_number((uint64_t)range.low, 0));
  emit2(selector, X86_SBB, changes(distance.high, 4), half_number((uint64_t)range.low, 1));
  return distance;
}

// Sets the flags, and returns the condition for "outside the range".
static X86Condition test_range(Selector *selector, McRegister reg, MachineType type,
                               CaseRange range, McRegister *distance) {
  if (!is_pair(selector, type)) {
    *distance = distance_in(selector, reg, type, range);
    emit2(selector, X86_CMP, reads(*distance, mt_size(type)),
          wide_number(selector, type, (int64_t)range.span));
    return X86_CC_A;
  }
  Pair pair = distance_of_pair(selector, reg, range);
  *distance = pair.low;
  compare_halves(selector, (Operand[]){half_number(range.span, 0), half_number(range.span, 1)},
                 (Operand[]){reads(pair.low, 4), reads(pair.high, 4)});
  return X86_CC_B;
}

// Goes on in a new block if the operand is in the range, and returns its distance.
static McRegister enter_range(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                              McBlockId otherwise) {
  if (!otherwise) return distance_in(selector, reg, MIN(type, word_type(selector)), range);
  McRegister distance;
  X86Condition outside = test_range(selector, reg, type, range, &distance);
  emit_branch(selector, outside, otherwise);
  go_on_in_new_block(selector);
  return distance;
}

void select_bit_test(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                     uint64_t mask, McBlockId target, McBlockId otherwise) {
  McRegister distance = enter_range(selector, reg, type, range, otherwise);
  unsigned size = word_size(selector);
  McRegister bits = emit_number(selector, word_type(selector), sign_extend(mask, 8 * size));
  if (range.span >= 8UL * size) {
    McRegister upper = emit_number(selector, MT_I32, half_number(mask, 1).number);
    emit2(selector, X86_CMP, reads(distance, size), number(8L * size));
    emit2(selector, X86_CMOVO + X86_CC_AE, changes(bits, size), reads(upper, size));
  }
  emit2(selector, X86_BT, reads(bits, size), reads(distance, size));
  emit_branch(selector, X86_CC_B, target);
  emit_jump(selector, otherwise);
}

void select_case_test(Selector *selector, McRegister reg, MachineType type, CaseTest test,
                      CaseRange range, McBlockId target) {
  if (test == CASE_WITHIN && (range.span || is_pair(selector, type))) {
    McRegister distance;
    emit_branch(selector, test_range(selector, reg, type, range, &distance) ^ 1, target);
    return;
  }
  if (is_pair(selector, type))
    compare_halves(
        selector, (Operand[]){reads(reg, 4), reads(x86_of(selector)->switch_high, 4)},
        (Operand[]){half_number((uint64_t)range.low, 0), half_number((uint64_t)range.low, 1)});
  else
    emit2(selector, X86_CMP, reads(reg, mt_size(type)), wide_number(selector, type, range.low));
  emit_branch(selector, test == CASE_BELOW ? X86_CC_L : X86_CC_E, target);
}

void select_jump_table(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                       IndexVector targets, McBlockId otherwise) {
  McRegister distance = enter_range(selector, reg, type, range, otherwise);
  const Address *table = nearby_address(selector, add_jump_table(selector, targets));

  Address entry = {.base = address_register(selector, table, word_type(selector)),
                   .index = distance,
                   .scale = 4};
  McRegister target = entry.base;
  if (is_32_bit(selector)) {
    emit2(selector, X86_ADD, changes(target, 4), memory(&entry, 4));
  } else {
    target = emit_to_new(selector, X86_MOVSX, MT_I64, memory(&entry, 4));
    emit2(selector, X86_ADD, changes(target, 8), reads(entry.base, 8));
  }
  McInst *jump = emit1(selector, X86_JMP, reads(target, word_size(selector)));
  jump->traits = MC_BRANCH;
  if (selector->ir->options->marks_branch_targets) jump->prefixes = X86_PREFIX_NOTRACK;
}

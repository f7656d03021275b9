// The tests and tables that a switch is made of.
#include "isel/aarch64/rules.h"

static void compare_with(Selector *selector, McRegister reg, MachineType type, int64_t number) {
  number = sign_extend((uint64_t)number, mt_bits(type));
  McOperand word = reads(reg, shape_of(type));
  if (a64_is_arithmetic_immediate(number))
    EMIT(selector, A64_CMP, word, IMMEDIATE)->immediate.addend = number;
  else
    EMIT(selector, A64_CMP, word, reads(a64_number(selector, type, number), word.size));
}

static McRegister distance_in(Selector *selector, McRegister reg, MachineType type,
                              CaseRange range) {
  return range.low ? a64_add_number(selector, type, reg, (int64_t)(0 - (uint64_t)range.low)) : reg;
}

// Goes on in a new block if the operand is in the range, and returns its distance from the start.
static McRegister enter_range(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                              McBlockId otherwise) {
  McRegister distance = distance_in(selector, reg, type, range);
  if (!otherwise) return distance;
  compare_with(selector, distance, type, (int64_t)range.span);
  a64_branch(selector, A64_CC_HI, otherwise);
  go_on_in_new_block(selector);
  return distance;
}

void a64_test_bits(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                   uint64_t mask, McBlockId target, McBlockId otherwise) {
  McRegister distance = enter_range(selector, reg, type, range, otherwise);
  McRegister bits = a64_number(selector, MT_I64, (int64_t)mask);
  hoist_last(selector);
  bits = COMPUTE(selector, A64_LSR, MT_I64, reads(bits, A64_WORD), reads(distance, A64_WORD));
  EMIT(selector, A64_TBNZ, reads(bits, 4), a64_small(0), TARGET);
  a64_aim(selector, target);
  emit_jump(selector, otherwise);
}

void a64_test_case(Selector *selector, McRegister reg, MachineType type, CaseTest test,
                   CaseRange range, McBlockId target) {
  if (test == CASE_WITHIN && range.span) {
    compare_with(selector, distance_in(selector, reg, type, range), type, (int64_t)range.span);
    a64_branch(selector, A64_CC_LS, target);
  } else if (test == CASE_WITHIN && !range.low) {
    EMIT(selector, A64_CBZ, reads(reg, shape_of(type)), TARGET);
    a64_aim(selector, target);
  } else {
    compare_with(selector, reg, type, range.low);
    a64_branch(selector, test == CASE_BELOW ? A64_CC_LT : A64_CC_EQ, target);
  }
}

void a64_jump_table(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                    IndexVector targets, McBlockId otherwise) {
  McRegister distance = enter_range(selector, reg, type, range, otherwise);
  McRegister table = a64_set(selector, A64_SET_ADDRESS, MT_I64, add_jump_table(selector, targets));
  hoist_last(selector);
  Address entry = {{0}, table, distance, 4, type == MT_I32 ? A64_INDEX_UXTW : 0};
  McOperand offset = reads(a64_load(selector, MT_I32, entry, true), A64_WORD);
  McRegister target = COMPUTE(selector, A64_ADD, MT_I64, reads(table, A64_WORD), offset);
  EMIT(selector, A64_BR, reads(target, A64_WORD))->traits = MC_BRANCH;
}

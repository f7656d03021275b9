// The tests and tables that a switch is made of.
#include "isel/x86/rules.h"

// Zero-extended, it can index a table as it is.
McRegister select_switch_operand(Selector *selector, IrValue value) {
  return selector->optimises ? extended_register(selector, value, MT_I64, false)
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
  McRegister distance = new_register(selector, MT_I64);
  emit2(selector, X86_MOV, writes(distance, size), reads(reg, size))->traits =
      size == 8 || range.low ? MC_COPY : 0;
  if (range.low)
    emit2(selector, X86_SUB, changes(distance, size), wide_number(selector, type, range.low));
  return distance;
}

static void compare_with_span(Selector *selector, McRegister distance, MachineType type,
                              CaseRange range) {
  emit2(selector, X86_CMP, reads(distance, mt_size(type)),
        wide_number(selector, type, (int64_t)range.span));
}

// Goes on in a new block if the operand is in the range, and returns its distance.
static McRegister enter_range(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                              McBlockId otherwise) {
  McRegister distance = distance_in(selector, reg, type, range);
  if (!otherwise) return distance;
  compare_with_span(selector, distance, type, range);
  McBlockId within = new_block(selector, 1);
  emit_branch(selector, X86_CC_A, otherwise);
  emit_jump(selector, within);
  start_block(selector, within);
  return distance;
}

void select_bit_test(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                     uint64_t mask, McBlockId target, McBlockId otherwise) {
  McRegister distance = enter_range(selector, reg, type, range, otherwise);
  emit2(selector, X86_BT, reads(emit_number(selector, MT_I64, (int64_t)mask), 8),
        reads(distance, 8));
  emit_branch(selector, X86_CC_B, target);
  emit_jump(selector, otherwise);
}

void select_case_test(Selector *selector, McRegister reg, MachineType type, CaseTest test,
                      CaseRange range, McBlockId target) {
  if (test == CASE_WITHIN && range.span) {
    compare_with_span(selector, distance_in(selector, reg, type, range), type, range);
    emit_branch(selector, X86_CC_BE, target);
    return;
  }
  emit2(selector, X86_CMP, reads(reg, mt_size(type)), wide_number(selector, type, range.low));
  emit_branch(selector, test == CASE_BELOW ? X86_CC_L : X86_CC_E, target);
}

// A table holds each target's distance from the table, so it needs no relocation when loaded.
void select_jump_table(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                       IndexVector targets, McBlockId otherwise) {
  McFunction *function = selector->function;
  McRegister distance = enter_range(selector, reg, type, range, otherwise);
  selector->block->targets = targets;
  Address *table = new_address(selector, X86_RIP, 0);
  table->displacement = (McValue){.id = function->pool.count, .referent = MC_POOL};
  VECTOR_PUSH_IN(function->arena, &function->pool, (McPoolEntry){.table_of = selector->block_id});

  Address entry = {
      .base = address_register(selector, table, MT_I64), .index = distance, .scale = 4};
  McRegister target = emit_to_new(selector, X86_MOVSX, MT_I64, memory(&entry, 4));
  emit2(selector, X86_ADD, changes(target, 8), reads(entry.base, 8));
  McInst *jump = emit1(selector, X86_JMP, reads(target, 8));
  jump->traits = MC_BRANCH;
  if (selector->ir->options->marks_branch_targets) jump->prefixes = X86_PREFIX_NOTRACK;
}

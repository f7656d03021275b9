// The jump at the head of a switch statement.
#include "lower/lowering.h"

typedef struct {
  IrCaseVector cases;
  IndexVector targets;
} Table;

static uint32_t successor_of(Lowering *lower, Table *table, const Label *label) {
  IrBlockId block = label_block(lower, label);
  LabelState *state = &lower->body.labels[label->index];
  if (!state->successor && block != table->targets.items[0]) {
    state->successor = table->targets.count;
    VECTOR_PUSH_IN(lower->arena, &table->targets, block);
  }
  return state->successor;
}

// Adds the cases, or the parts of them, whose values read as signed have the given sign. The top
// half of an unsigned type reads as negative, so a range may have a part of each sign.
static void add_cases(Lowering *lower, Table *table, const Stmt *stmt, unsigned bits,
                      bool is_negative) {
  int64_t most = (int64_t)zero_extend(UINT64_MAX, bits - 1);
  for (uint32_t i = 0; i < stmt->case_count; i++) {
    const Case *entry = &stmt->cases[i];
    int64_t low = sign_extend((uint64_t)entry->low->value, bits);
    int64_t high = sign_extend((uint64_t)entry->high->value, bits);
    if (low > high && is_negative)
      low = -most - 1;
    else if (low > high)
      high = most;
    else if ((low < 0) != is_negative)
      continue;
    uint32_t successor = successor_of(lower, table, entry->label);
    if (successor) VECTOR_PUSH_IN(lower->arena, &table->cases, (IrCase){low, high, successor});
  }
}

// The IR's switch stops at 64 bits.
static void test_each_case(Lowering *lower, const Stmt *stmt, IrValue value, IrBlockId otherwise) {
  IrBuilder *builder = &lower->builder;
  for (uint32_t i = 0; i < stmt->case_count; i++) {
    const Case *entry = &stmt->cases[i];
    IrValue low = lower_value(lower, entry->low);
    IrValue span = ir_binary(builder, IR_SUB, lower_value(lower, entry->high), low);
    IrValue matches = ir_compare(builder, IR_ULE, ir_binary(builder, IR_SUB, value, low), span);
    IrBlockId next = ir_new_block(lower->function);
    ir_branch(builder, matches, label_block(lower, entry->label), next, 0);
    ir_join_block(builder, next);
  }
  ir_jump(builder, otherwise);
}

void lower_switch_dispatch(Lowering *lower, const Stmt *stmt, IrBlockId exit) {
  const Type *type = stmt->condition->type;
  IrValue value = lower_value(lower, stmt->condition);
  IrBlockId otherwise = stmt->default_label ? label_block(lower, stmt->default_label) : exit;
  set_loc(lower, stmt->loc);
  if (type->machine_type == MT_I128) {
    test_each_case(lower, stmt, value, otherwise);
    return;
  }
  MachineType promoted = MAX(type->machine_type, MT_I32);
  value = ir_resize(&lower->builder, promoted, value, !type->is_unsigned);
  Table table = {0};
  VECTOR_RESERVE_IN(lower->arena, &table.cases, (size_t)stmt->case_count + 1);
  VECTOR_PUSH_IN(lower->arena, &table.targets, otherwise);
  add_cases(lower, &table, stmt, mt_bits(promoted), true);
  add_cases(lower, &table, stmt, mt_bits(promoted), false);
  ir_switch(&lower->builder, value, table.cases, table.targets.items, table.targets.count);
}

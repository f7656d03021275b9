#include "isel/patterns.h"

IrValue find_twin(const Selector *selector, const IrInst *inst, IrOp op) {
  enum { REACH = 6 };
  if (selector->values[inst->a].uses < 2) return 0;
  IrValue neighbours[] = {inst->previous, inst->next};
  for (unsigned step = 0; step < 2 * REACH; step++) {
    IrValue *neighbour = &neighbours[step & 1];
    if (!*neighbour) continue;
    const IrInst *other = inst_of(selector, *neighbour);
    if (other->op == op && other->a == inst->a && other->b == inst->b) return *neighbour;
    *neighbour = step & 1 ? other->next : other->previous;
  }
  return 0;
}

IrValue bare_count(const Selector *selector, IrValue count, unsigned mask) {
  for (;;) {
    const IrInst *inst = inst_of(selector, count);
    if (!is_open(selector, count)) return count;
    bool masks = inst->op == IR_AND && ir_is_integer(inst_of(selector, inst->b)) &&
                 (inst_of(selector, inst->b)->bits & mask) == mask;
    if (!masks && inst->op != IR_ZEXT && inst->op != IR_SEXT) return count;
    count = inst->a;
  }
}

// Comparing again at each use is cheaper than making a bool and testing it.
bool share_comparison(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op != IR_COMPARE || inst->type != MT_I32) return false;
  bool keeps_two_registers = inst_of(selector, inst->b)->op != IR_CONST;
  if (keeps_two_registers && selector->values[value].marks & USED_IN_HOTTER_BLOCK) return false;
  close_value(selector, inst->a);
  close_value(selector, inst->b);
  return true;
}

bool is_short_block_move(const IrFunction *function, const IrInst *inst, uint64_t longest) {
  const IrInst *size = ir_inst(function, inst->c);
  return ir_is_integer(size) && (uint64_t)size->bits <= longest &&
         (inst->op == IR_COPY || ir_op(function, inst->b) == IR_CONST);
}

uint32_t next_piece(uint32_t size, uint32_t widest, uint32_t *offset) {
  uint32_t left = size - *offset;
  uint32_t piece = 1U << floor_log2(MIN(left, widest));
  if (left < widest && piece != left && piece * 2 <= size) {
    piece *= 2;
    *offset = size - piece;
  }
  return piece;
}

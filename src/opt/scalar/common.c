// Common work: what both ways out of a branch compute is computed once, before it. The code
// shrinks, and what is left of the two ways may be little enough for conditional moves.
#include "opt/analysis/alias.h"

enum { REACH = 16 };

// The instructions near the start of a block that could run at the end of its one predecessor, if
// their operands were there.
typedef struct {
  IrValue values[REACH];
  uint32_t count;
} Candidates;

static Candidates find_candidates(const IrFunction *function, IrBlockId block) {
  Candidates candidates = {.count = 0};
  uint32_t seen = 0;
  bool has_effect = false;
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    // A value that was kept across a call would need a register that the call saves.
    if (seen++ == REACH || inst->op == IR_CALL) break;
    has_effect |= ir_op_is(inst->op, IR_EFFECT) || inst->flags & IR_VOLATILE;
    if (!ir_op_is(inst->op, IR_PINNED | IR_EFFECT) && inst->op != IR_COMPARE &&
        !(has_effect && (ir_op_is(inst->op, IR_MAY_TRAP) || mt_is_float(inst->type))))
      candidates.values[candidates.count++] = value;
  }
  return candidates;
}

// Equal operands of instructions in two sibling blocks are made above both.
static bool are_twins(const IrFunction *function, IrInst *one, IrInst *other) {
  if (one->op != other->op || one->type != other->type || one->detail != other->detail)
    return false;
  ir_resolve_operands(function, one);
  ir_resolve_operands(function, other);
  return memcmp(one->values, other->values, sizeof one->values) == 0;
}

static bool hoist_twins(IrFunction *function, IrBlockId head) {
  Candidates sides[2];
  for (uint32_t way = 0; way < COUNT_OF(sides); way++) {
    IrBlockId block = ir_successor(function, head, way);
    if (ir_block(function, block)->predecessors.count > 1) return false;
    sides[way] = find_candidates(function, block);
  }
  IrValue branch = ir_block(function, head)->last;
  bool changed = false;
  FOR_EACH_IN(one, sides[0].values, sides[0].count) {
    FOR_EACH_IN(other, sides[1].values, sides[1].count) {
      if (!are_twins(function, ir_inst(function, one), ir_inst(function, other))) continue;
      ir_move_before(function, one, branch);
      ir_inst(function, one)->flags &= ir_inst(function, other)->flags;
      ir_inst(function, one)->loc = ir_inst(function, branch)->loc;
      ir_replace(function, other, one);
      changed = true;
      break;
    }
  }
  return changed;
}

// Backwards, so that what rises from an inner branch can rise again.
bool hoist_common_work(Pass *pass) {
  const IrOrder *order = pass_order(pass);
  bool changed = false;
  for (uint32_t i = order->count; i-- > 0;)
    if (ir_terminator(pass->function, order->blocks[i])->op == IR_BRANCH)
      changed |= hoist_twins(pass->function, order->blocks[i]);
  return changed;
}

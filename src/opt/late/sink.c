// Sinking: a value that only some paths need is computed on those paths.
#include "opt/analysis/frequency.h"

#define WORTHWHILE_SHARE 0.95F

enum { MOST_CLIMBS = 32 };

typedef struct {
  IrFunction *function;
  const IrDominators *tree;
  const IrLoopForest *forest;
  IrBlockId *needed_in; // by value: a block that dominates all its uses so far
  IrValue *starts; // by block: its first instruction after the phis, once something has sunk there
} Sinker;

static void note_use(const Sinker *sinker, IrValue value, IrBlockId block) {
  IrBlockId home = ir_inst(sinker->function, value)->block;
  IrBlockId common = sinker->needed_in[value] ? sinker->needed_in[value] : block;
  if (!home || common == home) {
    sinker->needed_in[value] = home;
    return;
  }
  for (unsigned climbs = 0; !ir_dominates(sinker->tree, common, block); climbs++)
    common = climbs < MOST_CLIMBS ? sinker->tree->nodes[common].parent : home;
  sinker->needed_in[value] = common;
}

static void note_phi_uses(const Sinker *sinker, IrBlockId block) {
  const IrFunction *function = sinker->function;
  IR_FOR_EACH_PHI (phi, function, block) {
    for (uint32_t i = 0; i < ir_inst(function, phi)->c; i++)
      note_use(sinker, ir_phi_operands(function, phi)[i], ir_predecessor(function, block, i));
  }
}

// The block to move a value of `home` to, or 0. It is in no loop that `home` is not in.
static IrBlockId better_block(const Sinker *sinker, IrBlockId home, IrBlockId block) {
  const IrLoopForest *forest = sinker->forest;
  for (unsigned climbs = 0; block != home && climbs < MOST_CLIMBS; climbs++) {
    const IrLoop *loop = &forest->loops[forest->loop_of[block]];
    if (!ir_loop_contains(forest, loop, home)) {
      block = sinker->tree->nodes[loop->header].parent;
      continue;
    }
    float share =
        ir_block(sinker->function, block)->frequency / ir_block(sinker->function, home)->frequency;
    return share < WORTHWHILE_SHARE ? block : 0;
  }
  return 0;
}

static bool is_only_way_in(const IrFunction *function, IrBlockId from, IrBlockId to) {
  return ir_block(function, to)->predecessors.count == 1 && ir_predecessor(function, to, 0) == from;
}

static bool sink_from(const Sinker *sinker, IrBlockId home) {
  IrFunction *function = sinker->function;
  bool changed = false;
  bool is_memory_final = true;
  for (IrValue value = ir_block(function, home)->last, previous = 0; value; value = previous) {
    IrInst *inst = ir_inst(function, value);
    previous = inst->previous;
    if (inst->op == IR_PHI) break;
    bool stays = ir_op_is(inst->op, IR_EFFECT | IR_PINNED) || inst->flags & IR_VOLATILE;
    if (stays && inst->op != IR_BRANCH && inst->op != IR_SWITCH) is_memory_final = false;
    IrBlockId block = stays || !sinker->needed_in[value]
                          ? 0
                          : better_block(sinker, home, sinker->needed_in[value]);
    if (block &&
        (inst->op != IR_LOAD || (is_memory_final && is_only_way_in(function, home, block)))) {
      ir_move_before(function, value,
                     sinker->starts[block] ? sinker->starts[block]
                                           : ir_first_movable(function, block));
      sinker->starts[block] = value;
      changed = true;
    }
    IrOperands operands = ir_operands(function, inst);
    FOR_EACH_IN(operand, operands.items, operands.count) { note_use(sinker, operand, inst->block); }
  }
  return changed;
}

// Backwards, so that a value's users have moved before it does.
bool sink_code(Pass *pass) {
  const IrOrder *order = pass_order(pass);
  if (order->count == 1) return false;
  estimate_frequencies(pass);
  Sinker sinker = {pass->function, pass_dominators(pass), pass_loops(pass),
                   NEW_BY_VALUE(pass, IrBlockId), NEW_BY_BLOCK(pass, IrValue)};
  FOR_EACH_BLOCK(block, order) { note_phi_uses(&sinker, block); }
  bool changed = false;
  for (uint32_t i = order->count; i-- > 0;) changed |= sink_from(&sinker, order->blocks[i]);
  return changed;
}

// Rotation: a loop that tests at its top gets a copy of the test in front, and then tests at its
// bottom. Each round takes one branch less, and what the body computes first is sure to run.
#include "opt/analysis/clone.h"
#include "opt/loop/loop.h"
#include "opt/unit.h"

enum { LARGEST_COPIED_TEST = 20, LARGEST_COPIED_FOR_SIZE = 2 };

static bool should_rotate(const Pass *pass, const Loop *loop) {
  uint32_t limit = pass_favours_size(pass) ? LARGEST_COPIED_FOR_SIZE : LARGEST_COPIED_TEST;
  if (exit_successor(loop, loop->header) < 0 || (loop->latch && leaves_loop(loop, loop->latch)))
    return false;
  return block_size(loop->function, loop->header) <= limit &&
         block_can_be_cloned(loop->function, loop->header);
}

static bool is_address_arithmetic(IrOp op) {
  return (op >= IR_ADD && op <= IR_MUL) || op == IR_SHL || op == IR_SEXT || op == IR_ZEXT;
}

// `stand_ins` is by value, for the old ones.
static IrValue stand_in_for(const Loop *loop, const IrValue *stand_ins, IrValue value) {
  const IrInst *inst = ir_inst(loop->function, value);
  return inst->block == loop->header && inst->op != IR_PHI ? stand_ins[value] : value;
}

static bool copy_arithmetic(const Loop *loop, IrValue *stand_ins, IrBlockId body) {
  IrFunction *function = loop->function;
  IrBuilder builder = ir_builder_before(function, ir_first_movable(function, body));
  bool has_copies = false;
  IR_FOR_EACH_INST (value, function, loop->header) {
    IrInst copy = *ir_inst(function, value);
    bool can_copy =
        is_address_arithmetic(copy.op) && copy.type <= function->options->target->pointer_type;
    for (unsigned i = 0; can_copy && i < ir_op_infos[copy.op].value_count; i++) {
      copy.values[i] = stand_in_for(loop, stand_ins, copy.values[i]);
      can_copy = copy.values[i] != 0;
    }
    if (can_copy) stand_ins[value] = ir_append(&builder, copy);
    has_copies |= can_copy;
  }
  return has_copies;
}

// What the body takes from the header will come through phis, which would hide how a step or an
// address follows from a counter. So the body works those out again.
static void repeat_arithmetic(const Loop *loop, IrValue *stand_ins) {
  IrFunction *function = loop->function;
  IrBlockId body = ir_successor(function, loop->header, !exit_successor(loop, loop->header));
  if (!loop->latch || ir_block(function, body)->predecessors.count > 1 ||
      !copy_arithmetic(loop, stand_ins, body))
    return;
  FOR_EACH_BLOCK(block, loop) {
    IR_FOR_EACH_INST (user, function, block) {
      if (block == loop->header && ir_op(function, user) != IR_PHI) break;
      IrOperands operands = ir_operands(function, ir_inst(function, user));
      for (IrValue *operand = operands.items; operand < operands.items + operands.count;
           operand++) {
        IrValue stand_in = stand_in_for(loop, stand_ins, *operand);
        if (stand_in && !(block == body && ir_op(function, user) == IR_PHI)) *operand = stand_in;
      }
    }
  }
}

// Outer loops first: rotating one adds no block to a loop inside it.
bool rotate_loops(Pass *pass) {
  Loops loops = find_loops(pass);
  Cloner cloner = {.pass = pass};
  IrValue *stand_ins = loops.count ? NEW_BY_VALUE(pass, IrValue) : NULL;
  for (uint32_t i = loops.count; i-- > 0;) {
    const Loop *loop = &loops.items[i];
    if (!should_rotate(pass, loop)) continue;
    if (!loop->height) repeat_arithmetic(loop, stand_ins);
    clone_blocks(&cloner, &loop->header, 1);
    redirect_to_twin(pass->function, loop->preheader, 0, cloned_block(&cloner, loop->header));
  }
  return clone_finish(&cloner);
}

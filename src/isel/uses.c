// The pass before selection: finds how each value is used.
#include "isel/selector.h"

// Rules recurse through open values, so a long chain is cut into trees of this height.
enum { DEEPEST_TREE = 24 };

// The operands, as a bit each, that a rule takes as an address or a condition.
static const uint8_t folding_operands[IR_OP_COUNT] = {
    [IR_LOAD] = 1, [IR_STORE] = 1, [IR_OFFSET] = 3, [IR_BRANCH] = 1, [IR_SELECT] = 1};

static void note_frame_needs(Selector *selector, const IrInst *inst) {
  McFunction *function = selector->function;
  if (inst->op == IR_CALL) {
    const AbiSignature *abi = &selector->ir->signatures.items[inst->a]->abi;
    function->outgoing_alignment = MAX(function->outgoing_alignment, abi->stack_alignment);
  } else if (inst->op == IR_FRAME_ADDRESS ||
             (inst->op == IR_RETURN_ADDRESS && function->machine->link_register)) {
    selector->needs_frame_pointer = true;
  } else if (inst->op <= IR_STACK_RESTORE) {
    function->moves_stack_pointer = true;
  }
}

// Returns the depth of the tree that the use may fold. Which way each test here goes is anyone's
// guess, so none is a branch.
static inline unsigned count_use(ValueState *operand, uint32_t epoch, bool is_folding) {
  unsigned is_near = operand->epoch == epoch;
  operand->uses++;
  operand->marks |= !is_folding * USED_PLAINLY | !is_near * USED_AFTER_EFFECT;
  return operand->depth & -is_near;
}

// Nearly every instruction has one operand or two. One that it lacks counts as value 0.
static inline unsigned count_operands(const Selector *selector, IrInst *inst, uint32_t epoch) {
  ValueState *values = selector->values;
  IrOpInfo info = ir_op_infos[inst->op];
  unsigned folding = folding_operands[inst->op];
  if (LIKELY(!(info.traits & IR_LIST) && info.value_count <= 2)) {
    unsigned first = count_use(&values[inst->a & -(info.value_count > 0)], epoch, folding & 1);
    unsigned second = count_use(&values[inst->b & -(info.value_count > 1)], epoch, folding & 2);
    return MAX(first, second);
  }
  if (inst->op == IR_PHI) epoch = UINT32_MAX;
  IrOperands operands = ir_operands(selector->ir, inst);
  unsigned deepest = 0;
  for (uint32_t i = 0; i < operands.count; i++, folding >>= 1) {
    unsigned depth = count_use(&values[operands.items[i]], epoch, folding & 1);
    deepest = MAX(deepest, depth);
  }
  return deepest;
}

static inline void set_depth(ValueState *state, unsigned depth_below) {
  if (depth_below < DEEPEST_TREE)
    state->depth = (uint8_t)(depth_below + 1);
  else
    state->marks |= USED_AFTER_EFFECT | USED_PLAINLY;
}

// A second look, for optimised code: marks the operands that come from colder blocks, and measures
// each tree down to its roots, which are known once all uses are. Without it, a tree may be cut
// that is not really so deep.
static void refine_block(Selector *selector, IrBlockId block) {
  float frequency = ir_block(selector->ir, block)->frequency;
  IR_FOR_EACH_INST (value, selector->ir, block) {
    IrOperands operands = ir_operands(selector->ir, ir_inst(selector->ir, value));
    unsigned depth = 0;
    for (uint32_t i = 0; i < operands.count; i++) {
      ValueState *operand = &selector->values[operands.items[i]];
      IrBlockId home = inst_of(selector, operands.items[i])->block;
      if (frequency > ir_block(selector->ir, home)->frequency)
        operand->marks |= USED_IN_HOTTER_BLOCK;
      if (operand->uses == 1 && !(operand->marks & USED_AFTER_EFFECT))
        depth = MAX(depth, operand->depth);
    }
    set_depth(&selector->values[value], depth);
  }
}

// Returns the epoch that follows the block.
static uint32_t count_block(Selector *selector, IrBlockId block, uint32_t epoch) {
  ValueState *values = selector->values;
  IrInst *inst;
  for (IrValue value = ir_block(selector->ir, block)->first; value; value = inst->next) {
    inst = ir_inst(selector->ir, value);
    unsigned depth = count_operands(selector, inst, epoch);
    values[value].epoch = epoch;
    if (!selector->optimises) set_depth(&values[value], depth);
    epoch += ((ir_op_infos[inst->op].traits & IR_EFFECT) | (inst->flags & IR_VOLATILE)) != 0;
    if (inst->op >= IR_ALLOCA) note_frame_needs(selector, inst);
  }
  return epoch;
}

void count_uses(Selector *selector) {
  selector->values = ARENA_ARRAY(selector->ir->arena, ValueState, selector->ir->insts.count);
  uint32_t epoch = 1;
  for (uint32_t i = 0; i < selector->order.count; i++)
    epoch = count_block(selector, selector->order.blocks[i], epoch);
  for (uint32_t i = 0; selector->optimises && i < selector->order.count; i++)
    refine_block(selector, selector->order.blocks[i]);
}

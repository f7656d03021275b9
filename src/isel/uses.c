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

static inline unsigned distant_use(const Selector *selector, IrValue value, float frequency) {
  bool is_hotter = selector->optimises &&
                   frequency > ir_block(selector->ir, inst_of(selector, value)->block)->frequency;
  return USED_AFTER_EFFECT | (is_hotter ? USED_IN_HOTTER_BLOCK : 0);
}

// Returns the epoch that follows the block.
static uint32_t count_block(Selector *selector, IrBlockId block, uint32_t epoch) {
  ValueState *values = selector->values;
  float frequency = ir_block(selector->ir, block)->frequency;
  IrInst *inst;
  for (IrValue value = ir_block(selector->ir, block)->first; value; value = inst->next) {
    inst = ir_inst(selector->ir, value);
    IrOperands operands = ir_operands(selector->ir, inst);
    uint32_t use_epoch = inst->op == IR_PHI ? UINT32_MAX : epoch;
    unsigned folding = folding_operands[inst->op];
    unsigned depth = 0;
    for (uint32_t i = 0; i < operands.count; i++, folding >>= 1) {
      ValueState *operand = &values[operands.items[i]];
      operand->uses++;
      operand->marks |= folding & 1 ? 0 : USED_PLAINLY;
      if (operand->epoch == use_epoch)
        depth = MAX(depth, operand->depth);
      else
        operand->marks |= distant_use(selector, operands.items[i], frequency);
    }
    values[value].epoch = epoch;
    if (depth < DEEPEST_TREE)
      values[value].depth = (uint8_t)(depth + 1);
    else
      values[value].marks |= USED_AFTER_EFFECT | USED_PLAINLY;
    if (ir_op_is(inst->op, IR_EFFECT) || inst->flags & IR_VOLATILE) epoch++;
    if (inst->op >= IR_ALLOCA) note_frame_needs(selector, inst);
  }
  return epoch;
}

void count_uses(Selector *selector) {
  selector->values = ARENA_ARRAY(selector->ir->arena, ValueState, selector->ir->insts.count);
  uint32_t epoch = 1;
  for (uint32_t i = 0; i < selector->order.count; i++)
    epoch = count_block(selector, selector->order.blocks[i], epoch);
}

// Constants in loops.
//
// The IR's constants are in no block, and are normally made afresh at each use. In a loop without
// calls, one that takes an instruction is made once before the loop instead. If registers then run
// short, the allocator goes back to repeating that instruction.
#include "isel/selector.h"

typedef struct {
  McRegister reg;
  IrBlockId block;
} Hoisted;

struct ConstantHoisting {
  IrBlockId *place; // by block: where its constants go, or 0
  Hoisted *hoisted; // by value: the latest copy
};

// Calls in rare blocks, such as those that report errors, do not count.
static bool has_frequent_call(const IrFunction *function, IrBlockId block, float loop_frequency) {
  if (ir_block(function, block)->frequency * 8 < loop_frequency) return false;
  IR_FOR_EACH_INST (value, function, block) {
    if (ir_op(function, value) == IR_CALL) return true;
  }
  return false;
}

void plan_hoisting(Selector *selector) {
  const IrFunction *function = selector->ir;
  if (function->options->level == LEVEL_OG) return;
  Arena *arena = function->arena;
  IrDominators dominators = ir_find_dominators(function, &selector->order, arena);
  IrLoopForest forest = ir_find_loops(function, &selector->order, &dominators, arena);
  if (forest.count == 1) return;

  ConstantHoisting *hoisting = ARENA_NEW(arena, ConstantHoisting);
  *hoisting = (ConstantHoisting){ARENA_ARRAY(arena, IrBlockId, function->blocks.count),
                                 ARENA_ARRAY(arena, Hoisted, function->insts.count)};
  bool *calls = ARENA_ARRAY(arena, bool, forest.count);
  for (uint32_t i = 0; i < selector->order.count; i++) {
    IrBlockId block = selector->order.blocks[i];
    uint32_t loop = forest.loop_of[block];
    float frequency = ir_block(function, forest.loops[loop].header)->frequency;
    if (loop && !calls[loop]) calls[loop] = has_frequent_call(function, block, frequency);
  }
  for (uint32_t loop = 1; loop < forest.count; loop++)
    calls[forest.loops[loop].parent] |= calls[loop];
  for (uint32_t i = 0; i < selector->order.count; i++) {
    IrBlockId block = selector->order.blocks[i];
    uint32_t loop = forest.loop_of[block];
    if (!loop || calls[loop]) continue;
    IrBlockId before = dominators.nodes[forest.loops[loop].header].parent;
    if (ir_block(function, block)->frequency > ir_block(function, before)->frequency * 1.5F)
      hoisting->place[block] = before;
  }
  selector->hoisting = hoisting;
}

bool hoists_constants(const Selector *selector) {
  return selector->hoisting && selector->hoisting->place[selector->ir_block];
}

// A conditional branch stays right behind what sets its flags.
static McInst *end_of(const McBlock *block) {
  McInst *place = mc_first_branch(block);
  bool is_conditional = place != block->last;
  if (is_conditional && place->previous && place->previous->opcode != MC_MARK)
    return place->previous;
  return place;
}

McRegister select_hoisted(Selector *selector, IrValue constant) {
  if (!hoists_constants(selector)) return selector->rules->value(selector, constant);
  ConstantHoisting *hoisting = selector->hoisting;
  IrBlockId place = hoisting->place[selector->ir_block];
  Hoisted *hoisted = &hoisting->hoisted[constant];
  if (hoisted->block == place) return hoisted->reg;

  const McInst *previous = selector->block->last;
  McRegister reg = selector->rules->value(selector, constant);
  McInst *inst = selector->block->last;
  if (inst == previous || inst->previous != previous || !(inst->traits & MC_REPEATABLE)) return reg;
  mc_remove(selector->block, inst);
  McBlock *block = mc_block(selector->function, place);
  mc_insert_before(block, end_of(block), inst);
  mc_virtual(selector->function, reg)->is_shared = true;
  *hoisted = (Hoisted){reg, place};
  return reg;
}

// Sharing constants between their uses.
//
// The IR's constants are in no block, and are normally made afresh at each use. In a loop without
// calls, one that takes an instruction is made once before the loop instead. If registers then run
// short, the allocator goes back to repeating that instruction.
//
// An address or a wide number also serves later uses in the same *stretch*: code that no call and
// no loop's header divides. Where the rules ask for it, so does any constant, and calls in a loop
// do not count.
#include "isel/selector.h"

typedef struct {
  McRegister reg;
  IrBlockId block;
  uint32_t stretch; // 0 for one that was made before a loop
} Hoisted;

// The latest copies of one constant.
typedef struct {
  Hoisted forms[CONSTANT_FORM_COUNT];
} Copies;

struct ConstantHoisting {
  IrBlockId *place;    // by block: where its constants go, or 0
  uint32_t *copies_of; // by value: indexes `copies`, whose first entry stays empty
  VECTOR(Copies) copies;
  IrDominators dominators;
  uint32_t *last_stretch; // by block; 0 until it is selected
  uint32_t stretch;
  uint32_t stretch_count;
  uint32_t call_count; // when the stretch began
};

// Calls in rare blocks, such as those that report errors, do not count.
static bool has_frequent_call(const IrFunction *function, IrBlockId block, float loop_frequency) {
  if (ir_block(function, block)->frequency * 8 < loop_frequency) return false;
  IR_FOR_EACH_INST (value, function, block) {
    if (ir_op(function, value) == IR_CALL) return true;
  }
  return false;
}

static bool shares_outside_loops(const Selector *selector) {
  return selector->rules->shares_constants || selector->ir->options->target->pointer_type == MT_I64;
}

void plan_hoisting(Selector *selector) {
  const IrFunction *function = selector->ir;
  if (function->options->level == LEVEL_OG) return;
  Arena *arena = function->arena;
  IrDominators dominators = ir_find_dominators(function, &selector->order, arena);
  IrLoopForest forest = ir_find_loops(function, &selector->order, &dominators, arena);
  if (forest.count == 1 && !shares_outside_loops(selector)) return;

  ConstantHoisting *hoisting = ARENA_NEW(arena, ConstantHoisting);
  hoisting->place = ARENA_ARRAY(arena, IrBlockId, function->blocks.count);
  hoisting->copies_of = ARENA_ARRAY(arena, uint32_t, function->insts.count);
  VECTOR_PUSH_IN(arena, &hoisting->copies, (Copies){0});
  hoisting->dominators = dominators;
  hoisting->last_stretch = ARENA_ARRAY(arena, uint32_t, function->blocks.count);
  bool *calls = ARENA_ARRAY(arena, bool, forest.count);
  for (uint32_t i = 0; i < selector->order.count; i++) {
    IrBlockId block = selector->order.blocks[i];
    uint32_t loop = forest.loop_of[block];
    float frequency = ir_block(function, forest.loops[loop].header)->frequency;
    if (loop && !calls[loop] && !selector->rules->shares_constants)
      calls[loop] = has_frequent_call(function, block, frequency);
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

void hoist_last(Selector *selector) {
  if (!hoists_constants(selector)) return;
  McInst *inst = selector->block->last;
  mc_remove(selector->block, inst);
  McBlock *block = mc_block(selector->function, selector->hoisting->place[selector->ir_block]);
  mc_insert_before(block, end_of(block), inst);
  mc_virtual(selector->function, inst->operands[0].reg)->is_shared = true;
}

static uint32_t current_stretch(Selector *selector) {
  ConstantHoisting *hoisting = selector->hoisting;
  if (!hoisting->stretch || hoisting->call_count != selector->call_count)
    hoisting->stretch = ++hoisting->stretch_count;
  hoisting->call_count = selector->call_count;
  return hoisting->stretch;
}

void enter_stretch(Selector *selector) {
  ConstantHoisting *hoisting = selector->hoisting;
  const IrEdgeVector *edges = &ir_block(selector->ir, selector->ir_block)->predecessors;
  hoisting->stretch = edges->count ? hoisting->last_stretch[edges->items[0].block] : 0;
  for (uint32_t i = 1; i < edges->count && hoisting->stretch; i++)
    if (hoisting->last_stretch[edges->items[i].block] != hoisting->stretch) hoisting->stretch = 0;
}

void leave_stretch(Selector *selector) {
  selector->hoisting->last_stretch[selector->ir_block] = current_stretch(selector);
}

static bool is_at_hand(Selector *selector, const Hoisted *hoisted) {
  const ConstantHoisting *hoisting = selector->hoisting;
  if (!hoisted->stretch)
    return hoisted->block && hoisted->block == hoisting->place[selector->ir_block];
  return hoisted->stretch == current_stretch(selector) &&
         ir_dominates(&hoisting->dominators, hoisted->block, selector->ir_block);
}

static bool is_worth_sharing(const Selector *selector, IrValue constant) {
  const IrInst *inst = inst_of(selector, constant);
  if (selector->rules->shares_constants) return true;
  return shares_outside_loops(selector) &&
         (inst->op == IR_GLOBAL ||
          (ir_is_integer(inst) && !fits_uint32(inst->bits) && !fits_int32(inst->bits)));
}

static void note_copy(const Selector *selector, IrValue constant, ConstantForm form, Hoisted copy) {
  ConstantHoisting *hoisting = selector->hoisting;
  if (!hoisting->copies_of[constant]) {
    hoisting->copies_of[constant] = hoisting->copies.count;
    VECTOR_PUSH_IN(selector->ir->arena, &hoisting->copies, (Copies){0});
  }
  hoisting->copies.items[hoisting->copies_of[constant]].forms[form] = copy;
}

McRegister shared_constant(Selector *selector, IrValue constant, ConstantForm form,
                           McRegister (*make)(Selector *selector, IrValue constant)) {
  if (!selector->hoisting) return make(selector, constant);
  ConstantHoisting *hoisting = selector->hoisting;
  const Hoisted *hoisted = &hoisting->copies.items[hoisting->copies_of[constant]].forms[form];
  if (is_at_hand(selector, hoisted)) return hoisted->reg;

  const McInst *previous = selector->block->last;
  McRegister reg = make(selector, constant);
  const McInst *inst = selector->block->last;
  if (inst == previous || inst->previous != previous || !(inst->traits & MC_REPEATABLE)) return reg;
  if (hoists_constants(selector)) {
    hoist_last(selector);
    note_copy(selector, constant, form, (Hoisted){reg, hoisting->place[selector->ir_block], 0});
  } else if (is_worth_sharing(selector, constant) && selector->block_id == selector->ir_block) {
    mc_virtual(selector->function, reg)->is_shared = true;
    note_copy(selector, constant, form,
              (Hoisted){reg, selector->ir_block, current_stretch(selector)});
  }
  return reg;
}

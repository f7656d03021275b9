// Tidying branches once the allocator has decided which edges need moves.
#include "codegen/backend.h"
#include "mc/machine.h"

enum {
  LONGEST_CHAIN = 8,
  LONGEST_COPIED_TAIL = 4,
  LONGEST_COPIED_DISPATCH = 16,
  MOST_COPIED_TARGETS = 1024 // each copy has an edge to every one
};

McBlockId jump_target(const McFunction *function, const McInst *inst) {
  return inst && inst->opcode == function->machine->jump_opcode ? mc_branch_target(inst) : 0;
}

// The bound keeps an empty endless loop from being followed for ever.
McBlockId final_target(const McFunction *function, McBlockId id) {
  for (unsigned step = 0; step < LONGEST_CHAIN; step++) {
    McBlockId next = jump_target(function, mc_block(function, id)->first);
    if (!next || mc_block(function, id)->frame == MC_OPENS_FRAME) break;
    id = next;
  }
  return id;
}

static void thread_block(McFunction *function, McBlock *block) {
  for (McInst *inst = block->last; inst && inst->traits & MC_BRANCH; inst = inst->previous) {
    if (!mc_branch_target(inst)) continue;
    inst->immediate.id = final_target(function, inst->immediate.id);
    mc_block(function, inst->immediate.id)->is_target = true;
  }
  for (uint32_t i = 0; i < block->targets.count && !block->is_dispatch; i++) {
    block->targets.items[i] = final_target(function, block->targets.items[i]);
    mc_block(function, block->targets.items[i])->is_target = true;
  }
}

// How often control would fall from a block into `target`, if that came next.
static float falling_frequency(const McFunction *function, McBlockId from, McBlockId target) {
  const McBlock *block = mc_block(function, from);
  for (const McInst *inst = block->last; inst && inst->traits & MC_BRANCH; inst = inst->previous)
    if (mc_branch_target(inst) == target)
      return inst == block->last && inst == mc_first_branch(block) ? block->frequency
                                                                   : block->frequency / 2;
  return -1;
}

// An edge of the computed goto that has no moves. Control can fall through it for nothing.
static bool is_bare_label(const McFunction *function, McBlockId id) {
  const McBlock *block = mc_block(function, id);
  return block->is_edge && block->label && block->frame != MC_OPENS_FRAME &&
         jump_target(function, block->first);
}

// An edge goes right in front of its target, unless a commoner way in falls through there. Then it
// stays behind its source if that costs no jump, and otherwise goes to the end.
static void place_edges(McFunction *function) {
  McBlockId *before = ARENA_ARRAY(function->arena, McBlockId, function->blocks.count);
  IndexVector edges = {0};
  McBlockId last = 0;
  McBlockId following = IR_ENTRY_BLOCK; // the next block that is no edge
  MC_FOR_EACH_BLOCK (id, function) {
    const McBlock *block = mc_block(function, id);
    if (following == id) following = block->next;
    while (following && mc_block(function, following)->is_edge)
      following = mc_block(function, following)->next;
    if (block->is_edge && mc_branch_target(block->last) &&
        (block->label || falling_frequency(function, last, following) >= 0)) {
      VECTOR_PUSH_IN(function->arena, &edges, id);
      mc_block(function, last)->next = block->next;
    } else {
      before[id] = last;
      last = id;
    }
  }
  for (uint32_t i = 0; i < edges.count; i++) {
    McBlockId id = edges.items[i];
    McBlock *edge = mc_block(function, id);
    McBlockId target = mc_branch_target(edge->last);
    bool fronts_target =
        before[target] && (ir_favours_size(function->source) || is_bare_label(function, id) ||
                           falling_frequency(function, before[target], target) < edge->frequency);
    McBlockId after = fronts_target ? before[target] : last;
    edge->next = mc_block(function, after)->next;
    mc_block(function, after)->next = id;
    if (fronts_target && edge->frequency * 2 > mc_block(function, target)->frequency) {
      edge->alignment_log2 = mc_block(function, target)->alignment_log2;
      mc_block(function, target)->alignment_log2 = 0;
    }
    before[fronts_target ? target : id] = fronts_target ? id : last;
    if (!fronts_target) last = id;
  }
}

// Threads branches, and takes out the blocks that none then names.
static void drop_unnamed_blocks(McFunction *function) {
  MC_FOR_EACH_BLOCK (id, function) {
    mc_fetch_later_branches(function, id);
    thread_block(function, mc_block(function, id));
  }
  McBlockId last = IR_ENTRY_BLOCK;
  for (McBlockId id = mc_block(function, last)->next; id; id = mc_block(function, id)->next) {
    McBlock *block = mc_block(function, id);
    if (block->is_target || block->label)
      last = id;
    else
      mc_block(function, last)->next = block->next;
    block->is_target = false;
  }
}

void thread_edges(McFunction *function) {
  drop_unnamed_blocks(function);
  place_edges(function);
}

// A copy of an interpreter's indirect jump in each of its sources lets the processor predict each
// one apart.
static bool is_worth_copying(const McFunction *function, const McBlock *from,
                             const McBlock *target) {
  if (target == from || target->frame == MC_OPENS_FRAME ||
      target->targets.count > MOST_COPIED_TARGETS)
    return false;
  if (target->is_dispatch) return mc_is_short(target, LONGEST_COPIED_DISPATCH);
  if (target->targets.count)
    return from->frequency > 1 && mc_is_short(target, LONGEST_COPIED_DISPATCH);
  bool is_frequent = from->frequency * 4 >= mc_block(function, IR_ENTRY_BLOCK)->frequency &&
                     from->frequency * 8 >= target->frequency;
  return is_frequent && mc_first_branch(target) && mc_is_short(target, LONGEST_COPIED_TAIL);
}

// A jump to the dispatch that would have to follow a conditional branch gets a block of its own,
// and so a copy.
static void part_jump_to_dispatch(McFunction *function, McBlockId id) {
  const McBlock *block = mc_block(function, id);
  McInst *jump = block->last;
  McBlockId target = jump_target(function, jump);
  if (!target || !mc_block(function, target)->is_dispatch || target == block->next ||
      jump == mc_first_branch(block) || mc_branch_target(jump->previous) == block->next)
    return;
  McBlockId parted = mc_new_block(function, id, block->frequency / 2);
  if (mc_block(function, id)->frame == MC_OUTSIDE_FRAME)
    mc_block(function, parted)->frame = MC_OUTSIDE_FRAME;
  mc_insert_before(mc_block(function, parted), NULL, mc_clone(function, jump));
  jump->immediate.id = parted;
}

void copy_tails(McFunction *function) {
  if (function->source->options->level < LEVEL_O2) return;
  MC_FOR_EACH_BLOCK (id, function) {
    mc_fetch_later_branches(function, id);
    part_jump_to_dispatch(function, id);
    McBlock *block = mc_block(function, id);
    for (unsigned round = 0; round < 2; round++) {
      McBlockId target = jump_target(function, mc_first_branch(block));
      if (!target || (target == block->next && !mc_block(function, target)->is_dispatch)) break;
      if (!is_worth_copying(function, block, mc_block(function, target))) break;
      mc_inline_jump(function, block);
    }
  }
  drop_unnamed_blocks(function);
}

static bool falls_into(const McFunction *function, const McBlock *block, McBlockId target) {
  return block->next == target ||
         (is_bare_label(function, block->next) &&
          mc_branch_target(mc_block(function, block->next)->first) == target);
}

// Roughly how often a block goes to one of its targets.
static float frequency_towards(const McFunction *function, const McBlock *block, McBlockId target) {
  return MIN(block->frequency, mc_block(function, target)->frequency);
}

// Where neither way of a branch falls through, the commoner one gets the first jump.
static void drop_jump(McFunction *function, McBlock *block) {
  McInst *jump = block->last;
  McBlockId target = jump_target(function, jump);
  if (!target || jump->traits & MC_STATEMENT) return;
  McInst *branch = jump->previous;
  McBlockId other = branch && branch->traits & MC_BRANCH ? mc_branch_target(branch) : 0;
  if (other && !falls_into(function, block, target) &&
      (falls_into(function, block, other) ||
       frequency_towards(function, block, target) > frequency_towards(function, block, other))) {
    function->machine->invert_branch(branch);
    branch->immediate.id = target;
    jump->immediate.id = target = other;
  }
  if (falls_into(function, block, target)) mc_remove(block, jump);
}

void drop_fallthrough_jumps(McFunction *function) {
  MC_FOR_EACH_BLOCK (id, function) {
    McBlock *block = mc_block(function, id);
    drop_jump(function, block);
    for (const McInst *inst = block->last; inst && inst->traits & MC_BRANCH; inst = inst->previous)
      mc_block(function, mc_branch_target(inst))->is_target = true;
    for (uint32_t i = 0; i < block->targets.count && !block->is_dispatch; i++)
      mc_block(function, block->targets.items[i])->is_target = true;
  }
}

// Shrink-wrapping: paths that need no frame, such as an early return, run no prologue.
//
// The frame covers the blocks that need it and all that they reach, and is set up on each way into
// those. Two things make room for that first: the copies that put arguments in callee-saved
// registers sink to where they are needed, and a short exit that both kinds of path share is
// cloned.
#include "codegen/backend.h"
#include "mc/physical.h"

enum { LONGEST_CLONED_EXIT = 8, MOST_PROLOGUES = 3, MOST_SINKING_STEPS = 16 };

typedef struct {
  McFunction *function;
  const McFlow *flow;
  RegisterSet *live_on_entry;
  RegisterSet framed_registers;
  bool *is_framed; // by node
  unsigned steps;
} Wrapping;

static McBlock *block_of(const Wrapping *wrapping, uint32_t node) {
  return mc_block(wrapping->function, wrapping->flow->nodes[node].id);
}

static bool inst_needs_frame(const Wrapping *wrapping, const McInst *inst) {
  RegisterEffects effects = mc_effects(wrapping->function, inst);
  return inst->traits & MC_CALL || inst->opcode == MC_ASM ||
         (effects.read | effects.written) & wrapping->framed_registers;
}

static bool block_needs_frame(const Wrapping *wrapping, uint32_t node) {
  for (const McInst *inst = block_of(wrapping, node)->first; inst; inst = inst->next)
    if (inst_needs_frame(wrapping, inst)) return true;
  return false;
}

static bool can_sink(const Wrapping *wrapping, const McInst *copy) {
  RegisterSet both = register_bit(copy->operands[0].reg) | register_bit(copy->operands[1].reg);
  for (McInst *inst = copy->next; inst; inst = inst->next)
    if (mc_effects(wrapping->function, inst).written & both ||
        !mc_replace_reads(inst, copy->operands[0].reg, 0, true))
      return false;
  return true;
}

static void sink(const Wrapping *wrapping, uint32_t node, McInst *copy) {
  McRegister target = copy->operands[0].reg;
  for (McInst *inst = copy->next; inst; inst = inst->next)
    mc_replace_reads(inst, target, copy->operands[1].reg, false);
  mc_remove(block_of(wrapping, node), copy);
  const IndexVector *successors = &wrapping->flow->nodes[node].successors;
  for (uint32_t i = 0; i < successors->count; i++) {
    RegisterSet *live = &wrapping->live_on_entry[successors->items[i]];
    if (!(*live & register_bit(target))) continue;
    mc_insert_after(block_of(wrapping, successors->items[i]), NULL,
                    mc_clone(wrapping->function, copy));
    *live = live_before(mc_effects(wrapping->function, copy), *live);
  }
}

static bool is_saving_copy(const Wrapping *wrapping, const McInst *inst) {
  return inst->traits & MC_COPY && register_bit(inst->operands[0].reg) & wrapping->framed_registers;
}

// Only a short block with nothing else in the way is worth the trouble.
static bool may_shed_frame(const Wrapping *wrapping, uint32_t node) {
  enum { LONGEST_BLOCK = 64 };
  const IndexVector *successors = &wrapping->flow->nodes[node].successors;
  for (uint32_t i = 0; i < successors->count; i++)
    if (wrapping->flow->nodes[successors->items[i]].predecessors.count != 1) return false;
  RegisterSet copied = 0;
  unsigned length = 0;
  for (const McInst *inst = block_of(wrapping, node)->first; inst; inst = inst->next) {
    RegisterEffects effects = mc_effects(wrapping->function, inst);
    if (is_saving_copy(wrapping, inst))
      copied |= effects.written;
    else if (inst->traits & MC_CALL || inst->opcode == MC_ASM ||
             ((effects.read & ~copied) | effects.written) & wrapping->framed_registers)
      return false;
    length++;
  }
  return successors->count <= 2 && length <= LONGEST_BLOCK;
}

static void sink_copies(Wrapping *wrapping, uint32_t node) {
  if (++wrapping->steps > MOST_SINKING_STEPS || !may_shed_frame(wrapping, node)) return;
  for (McInst *inst = block_of(wrapping, node)->last; inst; inst = inst->previous)
    if (is_saving_copy(wrapping, inst) && can_sink(wrapping, inst)) sink(wrapping, node, inst);
  const IndexVector *successors = &wrapping->flow->nodes[node].successors;
  for (uint32_t i = 0; i < successors->count && !block_needs_frame(wrapping, node); i++)
    sink_copies(wrapping, successors->items[i]);
}

static void find_framed_blocks(const Wrapping *wrapping) {
  IndexVector stack = {0};
  for (uint32_t node = 0; node < wrapping->flow->count; node++) {
    if (!wrapping->is_framed[node] && block_needs_frame(wrapping, node))
      VECTOR_PUSH_IN(wrapping->function->arena, &stack, node);
    while (stack.count) {
      uint32_t next = VECTOR_POP(&stack);
      if (wrapping->is_framed[next]) continue;
      wrapping->is_framed[next] = true;
      const IndexVector *successors = &wrapping->flow->nodes[next].successors;
      for (uint32_t i = 0; i < successors->count; i++)
        VECTOR_PUSH_IN(wrapping->function->arena, &stack, successors->items[i]);
    }
  }
}

static bool is_short_exit(const Wrapping *wrapping, uint32_t node) {
  const McBlock *block = block_of(wrapping, node);
  return block->last && block->last->traits & MC_EXIT && mc_is_short(block, LONGEST_CLONED_EXIT) &&
         !block_needs_frame(wrapping, node);
}

static bool only_jumps_on(const Wrapping *wrapping, uint32_t node) {
  const McBlock *block = block_of(wrapping, node);
  return block->last && mc_first_branch(block) == block->last && mc_branch_target(block->last);
}

// With `commits`, marks the blocks. Either way, returns whether the result is possible and a gain.
static bool plan_prologues(const Wrapping *wrapping, bool commits) {
  unsigned prologues = 0;
  float frameless_exits = 0;
  for (uint32_t node = 0; node < wrapping->flow->count; node++) {
    if (wrapping->is_framed[node]) continue;
    McBlock *block = block_of(wrapping, node);
    if (commits) block->frame = MC_OUTSIDE_FRAME;
    if (block->last && block->last->traits & MC_EXIT) frameless_exits += block->frequency;
    const IndexVector *successors = &wrapping->flow->nodes[node].successors;
    for (uint32_t i = 0; i < successors->count; i++) {
      uint32_t next = successors->items[i];
      if (!wrapping->is_framed[next]) continue;
      bool is_only_way_in = wrapping->flow->nodes[next].predecessors.count == 1;
      if (!is_only_way_in && !only_jumps_on(wrapping, node)) return false;
      if (!is_only_way_in && is_short_exit(wrapping, next)) {
        frameless_exits += block->frequency;
        if (commits) mc_inline_jump(wrapping->function, block);
        continue;
      }
      prologues++;
      if (commits) (is_only_way_in ? block_of(wrapping, next) : block)->frame = MC_OPENS_FRAME;
    }
  }
  return prologues <= MOST_PROLOGUES && frameless_exits * 16 > block_of(wrapping, 0)->frequency;
}

// Returns false if the function is no candidate.
static bool start_wrapping(Wrapping *wrapping, McFunction *function, const McFlow *flow) {
  const McMachine *machine = function->machine;
  const CodeOptions *options = function->source->options;
  *wrapping = (Wrapping){.function = function,
                         .flow = flow,
                         .framed_registers = machine->callee_saved | machine->link_register |
                                             register_bit(machine->stack_pointer)};
  return options->level >= LEVEL_O2 && !options->probes_stack &&
         !(function->source->signature.abi.convention & CONVENTION_MICROSOFT) &&
         function->frame_register == machine->stack_pointer && flow->count > 1 &&
         may_shed_frame(wrapping, 0);
}

void sink_saving_copies(McFunction *function, const McFlow *flow) {
  Wrapping wrapping;
  if (!start_wrapping(&wrapping, function, flow) || !block_needs_frame(&wrapping, 0)) return;
  wrapping.live_on_entry = mc_find_live_registers(function, flow);
  sink_copies(&wrapping, 0);
}

void shrink_wrap(McFunction *function, const McFlow *flow) {
  Wrapping wrapping;
  if (!start_wrapping(&wrapping, function, flow)) return;
  wrapping.is_framed = ARENA_ARRAY(function->arena, bool, flow->count);
  find_framed_blocks(&wrapping);
  if (!wrapping.is_framed[0] && plan_prologues(&wrapping, false)) plan_prologues(&wrapping, true);
}

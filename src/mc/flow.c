#include "mc/flow.h"

static void add_edge(Arena *arena, const McFlow *flow, uint32_t from, uint32_t to) {
  IndexVector *predecessors = &flow->nodes[to].predecessors;
  if (predecessors->count && VECTOR_LAST(predecessors) == from) return;
  VECTOR_PUSH_IN(arena, predecessors, from);
  VECTOR_PUSH_IN(arena, &flow->nodes[from].successors, to);
}

McFlow mc_find_flow(const McFunction *function) {
  Arena *arena = function->arena;
  McFlow flow = {ARENA_ARRAY(arena, McFlowNode, function->blocks.count), 0};
  uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, function->blocks.count);
  for (McBlockId id = mc_block(function, 0)->next; id; id = mc_block(function, id)->next) {
    numbers[id] = flow.count;
    flow.nodes[flow.count++].id = id;
  }
  for (uint32_t from = 0; from < flow.count; from++) {
    const McBlock *block = mc_block(function, flow.nodes[from].id);
    for (const McInst *inst = block->last; inst && inst->traits & MC_BRANCH; inst = inst->previous)
      if (mc_branch_target(inst)) add_edge(arena, &flow, from, numbers[mc_branch_target(inst)]);
    for (uint32_t i = 0; i < block->targets.count; i++)
      add_edge(arena, &flow, from, numbers[block->targets.items[i]]);
  }
  return flow;
}

#include "mc/flow.h"

// All successor lists lie in one array, and all predecessor lists in another.
typedef struct {
  McFlow flow;
  const uint32_t *numbers; // by block
  uint32_t *last_source;   // by node: its latest predecessor, plus one
  IndexVector targets;
} Finder;

static void add_edge(Arena *arena, Finder *finder, uint32_t from, McBlockId target) {
  uint32_t to = finder->numbers[target];
  if (finder->last_source[to] == from + 1) return;
  finder->last_source[to] = from + 1;
  VECTOR_PUSH_IN(arena, &finder->targets, to);
  finder->flow.nodes[from].successors.count++;
  finder->flow.nodes[to].predecessors.capacity++;
}

static void link_lists(Arena *arena, const Finder *finder) {
  McFlowNode *nodes = finder->flow.nodes;
  uint32_t *successors = finder->targets.items;
  uint32_t *predecessors = arena_alloc(arena, finder->targets.count * sizeof(uint32_t));
  for (uint32_t node = 0; node < finder->flow.count; node++) {
    nodes[node].successors.items = successors;
    nodes[node].predecessors.items = predecessors;
    successors += nodes[node].successors.count;
    predecessors += nodes[node].predecessors.capacity;
  }
  for (uint32_t from = 0; from < finder->flow.count; from++) {
    for (uint32_t i = 0; i < nodes[from].successors.count; i++) {
      IndexVector *list = &nodes[nodes[from].successors.items[i]].predecessors;
      list->items[list->count++] = from;
    }
  }
}

McFlow mc_find_flow(const McFunction *function) {
  Arena *arena = function->arena;
  uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, function->blocks.count);
  Finder finder = {{ARENA_ARRAY(arena, McFlowNode, function->blocks.count), 0},
                   numbers,
                   ARENA_ARRAY(arena, uint32_t, function->blocks.count),
                   {0}};
  VECTOR_RESERVE_IN(arena, &finder.targets, 2 * (size_t)function->blocks.count);
  MC_FOR_EACH_BLOCK (id, function) {
    numbers[id] = finder.flow.count;
    finder.flow.nodes[finder.flow.count++].id = id;
  }
  for (uint32_t from = 0; from < finder.flow.count; from++) {
    const McBlock *block = mc_block(function, finder.flow.nodes[from].id);
    mc_fetch_later_branches(function, finder.flow.nodes[from].id);
    for (const McInst *inst = block->last; inst && inst->traits & MC_BRANCH; inst = inst->previous)
      if (mc_branch_target(inst)) add_edge(arena, &finder, from, mc_branch_target(inst));
    for (uint32_t i = 0; i < block->targets.count; i++)
      add_edge(arena, &finder, from, block->targets.items[i]);
  }
  link_lists(arena, &finder);
  return finder.flow;
}

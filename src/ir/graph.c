#include "ir/graph.h"

#define NEW_INDICES(arena, count) ((uint32_t *)arena_alloc(arena, (count) * sizeof(uint32_t)))

typedef struct {
  IrBlockId block;
  uint32_t number;
  uint32_t edges_left;
} SearchFrame;

// Successors are searched last to first, which puts successor 0 first in the order.
IrOrder ir_find_order(const IrFunction *function, Arena *arena) {
  uint32_t limit = function->blocks.count;
  IrOrder order = {.rank = ARENA_ARRAY(arena, uint32_t, limit),
                   .met = NEW_INDICES(arena, limit),
                   .met_from = NEW_INDICES(arena, limit)};
  order.blocks = NEW_INDICES(arena, limit) + limit;
  ArenaMark mark = arena_mark(arena);
  SearchFrame *stack = arena_alloc(arena, limit * sizeof *stack);
  SearchFrame *top = stack;
  *top = (SearchFrame){0};
  IrBlockId found = IR_ENTRY_BLOCK;
  do {
    if (!order.rank[found]) {
      order.rank[found] = ++order.count;
      order.met[order.count] = found;
      order.met_from[order.count] = top->number;
      *++top = (SearchFrame){found, order.count, ir_block(function, found)->successors.count};
    }
    for (; top > stack && !top->edges_left; top--) *--order.blocks = top->block;
    if (top > stack) found = ir_successor(function, top->block, --top->edges_left);
  } while (top > stack);
  arena_rewind(arena, mark);
  for (uint32_t i = 0; i < order.count; i++) order.rank[order.blocks[i]] = i + 1;
  return order;
}

// Dominators by the Semi-NCA method of Georgiadis and Tarjan. Blocks go by their search numbers.
//
// A block's semidominator is the earliest block with a path to it through later blocks only. Its
// immediate dominator is then the nearest dominator of its search parent that is no later than
// that. Finished blocks form a forest whose paths are shortened as they are walked.
typedef struct {
  uint32_t *ancestor;
  uint32_t *least; // the earliest semidominator from a block up to its `ancestor`
  uint32_t *path;
} SemiForest;

static uint32_t least_semidominator(const SemiForest *forest, uint32_t block, uint32_t current) {
  if (block <= current) return block;
  uint32_t length = 0;
  for (; forest->ancestor[block] > current; block = forest->ancestor[block])
    forest->path[length++] = block;
  while (length) {
    uint32_t below = forest->path[--length];
    forest->least[below] = MIN(forest->least[below], forest->least[block]);
    forest->ancestor[below] = forest->ancestor[block];
    block = below;
  }
  return forest->least[block];
}

// Turns semidominators into dominators. Each block also gets a leap up the tree, with lengths as in
// skew-binary counting, so that a climb takes logarithmic time.
static void climb_to_dominators(const IrOrder *order, uint32_t *dominator, Arena *arena) {
  uint32_t *depth = NEW_INDICES(arena, order->count + 1);
  uint32_t *leap = NEW_INDICES(arena, order->count + 1);
  depth[1] = 0;
  leap[1] = 1;
  for (uint32_t i = 2; i <= order->count; i++) {
    uint32_t semi = dominator[i];
    uint32_t above = order->met_from[i];
    while (above > semi) above = leap[above] > semi ? leap[above] : dominator[above];
    uint32_t landing = leap[above];
    dominator[i] = above;
    depth[i] = depth[above] + 1;
    bool are_equal = depth[above] - depth[landing] == depth[landing] - depth[leap[landing]];
    leap[i] = are_equal ? leap[landing] : above;
  }
}

static void find_parents(const IrFunction *function, const IrOrder *order, IrDominatorNode *nodes,
                         Arena *arena) {
  uint32_t limit = order->count + 1;
  uint32_t *number = ARENA_ARRAY(arena, uint32_t, function->blocks.count);
  uint32_t *dominator = NEW_INDICES(arena, limit);
  SemiForest forest = {NEW_INDICES(arena, limit), NEW_INDICES(arena, limit),
                       NEW_INDICES(arena, limit)};
  for (uint32_t i = 1; i < limit; i++) number[order->met[i]] = i;
  for (uint32_t i = order->count; i > 1; i--) {
    const IrEdgeVector *predecessors = &ir_block(function, order->met[i])->predecessors;
    uint32_t semi = order->met_from[i];
    for (uint32_t j = 0; j < predecessors->count; j++) {
      uint32_t from = number[predecessors->items[j].block];
      uint32_t least = from ? least_semidominator(&forest, from, i) : semi;
      semi = MIN(semi, least);
    }
    dominator[i] = forest.least[i] = semi;
    forest.ancestor[i] = order->met_from[i];
  }
  climb_to_dominators(order, dominator, arena);
  for (uint32_t i = 2; i < limit; i++) nodes[order->met[i]].parent = order->met[dominator[i]];
}

IrDominators ir_find_dominators(const IrFunction *function, const IrOrder *order, Arena *arena) {
  IrDominators tree = {ARENA_ARRAY(arena, IrDominatorNode, function->blocks.count),
                       NEW_INDICES(arena, order->count)};
  ArenaMark mark = arena_mark(arena);
  find_parents(function, order, tree.nodes, arena);
  uint32_t *size = ARENA_ARRAY(arena, uint32_t, function->blocks.count);
  for (uint32_t i = order->count; i-- > 0;) {
    IrBlockId block = order->blocks[i];
    size[tree.nodes[block].parent] += ++size[block];
  }
  // Each `end` grows as the children take their places.
  for (uint32_t i = 0; i < order->count; i++) {
    IrBlockId block = order->blocks[i];
    IrDominatorNode *node = &tree.nodes[block];
    node->start = tree.nodes[node->parent].end;
    node->end = node->start + 1;
    tree.nodes[node->parent].end += size[block];
    tree.preorder[node->start] = block;
  }
  arena_rewind(arena, mark);
  return tree;
}

typedef struct {
  const IrFunction *function;
  const IrOrder *order;
  IrLoopForest *forest;
  IrBlockId *merged_into; // by block: a header of a finished loop around it
  IrBlockId *members;
  uint32_t member_count;
} LoopSearch;

// The header of the outermost finished loop around `block`, or the block itself.
static IrBlockId representative(const LoopSearch *search, IrBlockId block) {
  IrBlockId top = block;
  while (search->merged_into[top]) top = search->merged_into[top];
  while (block != top) {
    IrBlockId next = search->merged_into[block];
    search->merged_into[block] = top;
    block = next;
  }
  return top;
}

static void add_member(LoopSearch *search, IrBlockId header, IrBlockId block) {
  block = representative(search, block);
  if (block == header) return;
  search->merged_into[block] = header;
  search->members[search->member_count++] = block;
}

// Walks back from the members so far, stepping over each inner loop at once. Leaves the loop's
// size in `end`.
static void gather_loop(LoopSearch *search, IrBlockId header) {
  IrLoopForest *forest = search->forest;
  uint32_t index = forest->count++;
  IrLoop *loop = &forest->loops[index];
  *loop = (IrLoop){.header = header, .end = 1};
  forest->loop_of[header] = index;
  while (search->member_count) {
    IrBlockId block = search->members[--search->member_count];
    if (forest->loop_of[block]) {
      IrLoop *inner = &forest->loops[forest->loop_of[block]];
      inner->parent = index;
      loop->end += inner->end;
      loop->height = MAX(loop->height, inner->height + 1);
    } else {
      forest->loop_of[block] = index;
      loop->end++;
    }
    const IrEdgeVector *predecessors = &ir_block(search->function, block)->predecessors;
    for (uint32_t i = 0; i < predecessors->count; i++)
      if (search->order->rank[predecessors->items[i].block])
        add_member(search, header, predecessors->items[i].block);
  }
}

// Each loop's `end` changes from its size to the place for its next block.
static void arrange_blocks(const IrOrder *order, IrLoopForest *forest) {
  for (uint32_t i = 0; i < order->count; i++) {
    IrBlockId block = order->blocks[i];
    IrLoop *loop = &forest->loops[forest->loop_of[block]];
    if (loop->header == block) {
      IrLoop *parent = &forest->loops[loop->parent];
      loop->depth = parent->depth + 1;
      loop->start = parent->end;
      parent->end += loop->end;
      loop->end = loop->start;
    }
    forest->position[block] = loop->end;
    forest->blocks[loop->end++] = block;
  }
}

IrLoopForest ir_find_loops(const IrFunction *function, const IrOrder *order,
                           const IrDominators *tree, Arena *arena) {
  uint32_t limit = function->blocks.count;
  IrLoopForest forest = {arena_alloc(arena, (order->count + 1) * sizeof(IrLoop)), 1,
                         NEW_INDICES(arena, order->count), NEW_INDICES(arena, limit),
                         ARENA_ARRAY(arena, uint32_t, limit)};
  memset(forest.position, UINT8_MAX, limit * sizeof *forest.position);
  forest.loops[0] = (IrLoop){0};
  ArenaMark mark = arena_mark(arena);
  LoopSearch search = {
      function, order, &forest, ARENA_ARRAY(arena, IrBlockId, limit), NEW_INDICES(arena, limit), 0};
  for (uint32_t i = order->count; i-- > 0;) {
    IrBlockId header = order->blocks[i];
    const IrEdgeVector *predecessors = &ir_block(function, header)->predecessors;
    bool is_header = false;
    for (uint32_t j = 0; j < predecessors->count; j++) {
      IrBlockId from = predecessors->items[j].block;
      if (order->rank[from] <= i || !ir_dominates(tree, header, from)) continue;
      is_header = true;
      add_member(&search, header, from);
    }
    if (is_header) gather_loop(&search, header);
  }
  arrange_blocks(order, &forest);
  arena_rewind(arena, mark);
  return forest;
}

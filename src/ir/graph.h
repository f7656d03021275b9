// Facts about a function's graph of blocks: an order, dominators and loops.
//
// Each takes near-linear time and no recursion. They cover the blocks that the entry reaches, and
// hold until an edge changes. Arrays "by block" cover the blocks that there were at the time.
#ifndef VITRO_IR_GRAPH_H
#define VITRO_IR_GRAPH_H

#include "ir/ir.h"

// Reverse post-order: a block comes before its successors, except along the edges that close loops.
typedef struct {
  IrBlockId *blocks;
  uint32_t count;
  uint32_t *rank; // by block: its index in `blocks` plus one, or 0 if nothing reaches it

  // The search that found it, numbered from 1 as it first met each block.
  IrBlockId *met;
  uint32_t *met_from;
} IrOrder;

IrOrder ir_find_order(const IrFunction *function, Arena *arena);

typedef struct {
  IrBlockId parent; // the immediate dominator
  uint32_t start;   // its subtree is `preorder` from `start` up to `end`
  uint32_t end;
} IrDominatorNode;

typedef struct {
  IrDominatorNode *nodes; // by block
  IrBlockId *preorder;    // siblings are in reverse post-order, so this is a forward order too
} IrDominators;

IrDominators ir_find_dominators(const IrFunction *function, const IrOrder *order, Arena *arena);

// A block dominates itself. Both must be reachable.
static inline bool ir_dominates(const IrDominators *tree, IrBlockId upper, IrBlockId lower) {
  const IrDominatorNode *node = &tree->nodes[upper];
  return tree->nodes[lower].start - node->start < node->end - node->start;
}

// A natural loop: a header that dominates it, and the blocks that lead back there.
typedef struct {
  IrBlockId header;
  uint32_t parent;
  uint32_t depth;
  uint32_t start; // its blocks, with those of inner loops, are `blocks` from `start` up to `end`
  uint32_t end;
  uint32_t height; // how deep the loops in it nest: 0 if there are none
} IrLoop;

// Loop 0 is the whole function, at depth 0. After it, inner loops come before outer ones.
// A cycle with several entries is no loop.
typedef struct {
  IrLoop *loops;
  uint32_t count;
  IrBlockId *blocks;  // a forward order that keeps each loop together, its header first
  uint32_t *position; // by block: its index in `blocks`
  uint32_t *loop_of;  // by block: the innermost loop that it is in
} IrLoopForest;

IrLoopForest ir_find_loops(const IrFunction *function, const IrOrder *order,
                           const IrDominators *tree, Arena *arena);

static inline bool ir_loop_contains(const IrLoopForest *forest, const IrLoop *loop,
                                    IrBlockId block) {
  return forest->position[block] - loop->start < loop->end - loop->start;
}

#endif

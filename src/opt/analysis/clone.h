// Duplicating blocks within a function.
//
// A value and its copies make a family. While a pass edits, a use of any member means "whichever
// member ran last", so the pass may rewire edges freely; clone_finish then restores SSA form.
#ifndef VITRO_OPT_ANALYSIS_CLONE_H
#define VITRO_OPT_ANALYSIS_CLONE_H

#include "opt/pass.h"

// The latest copy of a value or a block, and which call of clone_blocks made it.
typedef struct {
  uint32_t copy;
  uint32_t batch;
  uint32_t original; // of a value that has a family: its first member
  uint32_t next;     // and the next member
} CloneEntry;

typedef VECTOR(CloneEntry) CloneMap;

// Zero all but `pass`.
typedef struct {
  Pass *pass;
  uint32_t batch;
  CloneMap values;
  CloneMap blocks;
  IndexVector originals;
} Cloner;

bool block_can_be_cloned(const IrFunction *function, IrBlockId block);

// Copies blocks, with the edges among them and out of them. Nothing leads to the copies yet.
void clone_blocks(Cloner *cloner, const IrBlockId *blocks, uint32_t count);

// Copies blocks that follow each other, each with a jump for its terminator that goes the way of
// successor `exits[i]`. Returns the first copy.
IrBlockId clone_path(Cloner *cloner, const IrBlockId *blocks, const uint32_t *exits,
                     uint32_t count);

// Makes a new instruction a member of a value's family.
void clone_adopt(Cloner *cloner, IrValue value, IrValue member);

// The copy from the last batch, or the argument itself if that batch did not copy it.
IrBlockId cloned_block(const Cloner *cloner, IrBlockId block);

// Moves an edge to `twin`, a copy or the original of its target, with its phi operands.
void redirect_to_twin(IrFunction *function, IrBlockId from, uint32_t successor, IrBlockId twin);

// Adds an edge to the target of `like`, an outgoing edge, with the same phi operands.
void add_edge_like(IrFunction *function, IrBlockId from, IrEdge like);

// Returns whether anything was copied.
bool clone_finish(Cloner *cloner);

#endif

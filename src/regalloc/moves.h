// Moves that must seem to happen all at once, put in an order that keeps every source intact.
#ifndef VITRO_REGALLOC_MOVES_H
#define VITRO_REGALLOC_MOVES_H

#include "mc/machine.h"

typedef struct {
  McPlace to;
  McPlace from;
  McRegister value;     // the virtual register whose value moves
  const McInst *repeat; // if not NULL, an instruction that makes the value afresh
} Move;

// A register is written at most once, and read by at most one store and one other move.
typedef struct {
  Move items[2 * MC_MOST_REGISTERS];
  unsigned count;
} MoveSet;

static inline void add_move(MoveSet *moves, McPlace to, McPlace from, McRegister value) {
  if (to.is_slot == from.is_slot && to.id == from.id) return;
  moves->items[moves->count++] = (Move){to, from, value, NULL};
}

// Inserts the moves before `place`, which is NULL for the end of the block, and empties the set.
void insert_moves(McFunction *function, McBlock *block, McInst *place, MoveSet *moves,
                  SourceLoc loc);

#endif

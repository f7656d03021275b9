#include "regalloc/moves.h"

static McInst *instruction_for(McFunction *function, const Move *move) {
  if (!move->repeat)
    return function->machine->make_move(function, move->to, move->from,
                                        *mc_virtual(function, move->value));
  McInst *inst = mc_clone(function, move->repeat);
  for (unsigned i = 0; i < inst->operand_count; i++)
    if (inst->operands[i].role == MC_DEF) inst->operands[i].reg = move->to.id;
  return inst;
}

static RegisterSet registers_read(const MoveSet *moves) {
  RegisterSet read = 0;
  for (unsigned i = 0; i < moves->count; i++)
    if (!moves->items[i].from.is_slot) read |= register_bit(moves->items[i].from.id);
  return read;
}

// Takes out a move whose destination nothing still has to read. If there is none, the moves form
// a cycle, which a detour through a slot breaks.
static Move next_move(McFunction *function, MoveSet *moves) {
  RegisterSet read = registers_read(moves);
  for (unsigned i = 0; i < moves->count; i++) {
    Move move = moves->items[i];
    if (!move.to.is_slot && read & register_bit(move.to.id)) continue;
    moves->items[i] = moves->items[--moves->count];
    return move;
  }
  Move *blocked = moves->items;
  while (blocked->from.is_slot) blocked++;
  Move detour = *blocked;
  detour.to = in_slot(mc_new_spill_slot(function, blocked->value));
  blocked->from = detour.to;
  return detour;
}

void insert_moves(McFunction *function, McBlock *block, McInst *place, MoveSet *moves,
                  SourceLoc loc) {
  while (moves->count) {
    Move move = next_move(function, moves);
    McInst *inst = instruction_for(function, &move);
    inst->loc = loc;
    mc_insert_before(block, place, inst);
  }
}

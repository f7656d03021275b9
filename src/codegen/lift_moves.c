// Moves on a busy edge of a loop go in front of the branch, where they do the other way no harm.
// The edge then needs no block and no jump of its own.
#include "codegen/backend.h"
#include "mc/machine.h"
#include "mc/physical.h"

#define LEAST_FREQUENCY 1.5F
#define LEAST_SHARE 0.4F

enum { MOST_MOVES = 4 };

// Returns false unless the block has only a few copies and a jump.
static bool sum_up_moves(const McFunction *function, const McBlock *edge, RegisterEffects *moves) {
  unsigned count = 0;
  for (const McInst *inst = edge->first; inst != edge->last; inst = inst->next) {
    if (!(inst->traits & MC_COPY) || ++count > MOST_MOVES) return false;
    RegisterEffects effects = mc_effects(function, inst);
    moves->read |= effects.read;
    moves->written |= effects.written;
  }
  return count && jump_target(function, edge->last);
}

static bool can_pass(const McFunction *function, RegisterEffects moves, const McInst *inst) {
  RegisterEffects effects = mc_effects(function, inst);
  return inst->opcode < MC_FIRST_PSEUDO && !(inst->traits & (MC_CALL | MC_CONSTRAINED)) &&
         !(effects.read & moves.written) && !(effects.written & (moves.read | moves.written));
}

static bool lift(const McFunction *function, McBlock *source, McBlock *edge, RegisterSet needed) {
  RegisterEffects moves = {0};
  McInst *place = mc_first_branch(source);
  if (!edge->is_edge || edge->label || edge->frequency < source->frequency * LEAST_SHARE ||
      !sum_up_moves(function, edge, &moves) || moves.written & needed)
    return false;
  for (const McInst *branch = place; branch; branch = branch->next)
    if (!can_pass(function, moves, branch)) return false;
  // A processor runs a comparison and the branch right behind it as one.
  if (place->previous && can_pass(function, moves, place->previous)) place = place->previous;
  while (edge->first != edge->last) {
    McInst *move = edge->first;
    mc_remove(edge, move);
    mc_insert_before(source, place, move);
  }
  return true;
}

void lift_edge_moves(McFunction *function, const McFlow *flow) {
  const RegisterSet *live = NULL;
  for (const McFlowNode *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    McBlock *source = mc_block(function, node->id);
    if (node->successors.count != 2 || source->targets.count || source->frequency < LEAST_FREQUENCY)
      continue;
    if (!live) live = mc_find_live_registers(function, flow);
    const uint32_t *ways = node->successors.items;
    for (unsigned i = 0; i < 2; i++) {
      const McFlowNode *edge = &flow->nodes[ways[i]];
      if (edge->predecessors.count == 1 &&
          lift(function, source, mc_block(function, edge->id), live[ways[!i]]))
        break;
    }
  }
}

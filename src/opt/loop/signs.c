// Signs in loops: finds the phis that are never negative, by induction. Dividing them needs no care
// for rounding, and widening them is free.
//
// Each phi at the head of a loop that is not negative on entry is taken never to be. A walk then
// works out the bounds of what comes round to it. If that may be negative the hope is dropped, and
// the walk is made again, as other hopes may have rested on it.
#include "opt/analysis/facts.h"

enum { MOST_WALKS = 3 };

typedef struct {
  Pass *pass;
  IrFunction *function;
  Facts facts;
  bool *is_doubted; // by value
  IndexVector hoped;
  bool has_new_doubt;
} Prover;

static bool is_back_edge(const Prover *prover, IrBlockId from, IrBlockId to) {
  return ir_dominates(prover->facts.tree, to, from);
}

static bool may_hope(Prover *prover, IrValue phi) {
  const IrInst *inst = ir_inst(prover->function, phi);
  const IrEdge *edges = ir_block(prover->function, inst->block)->predecessors.items;
  bool heads_loop = false;
  for (uint32_t i = 0; i < inst->c; i++) {
    if (is_back_edge(prover, edges[i].block, inst->block))
      heads_loop = true;
    else if (facts_bounds_on_edge(&prover->facts, ir_phi_operands(prover->function, phi)[i],
                                  edges[i])
                 .low < 0)
      return false;
  }
  return heads_loop;
}

static void hope(Prover *prover, IrValue phi) {
  if (!has_bounds(ir_type(prover->function, phi)) || prover->is_doubted[phi] ||
      facts_derive_phi(&prover->facts, phi).low >= 0 || !may_hope(prover, phi))
    return;
  VECTOR_PUSH_IN(prover->pass->scratch, &prover->hoped, phi);
  ir_inst(prover->function, phi)->flags |= IR_NON_NEGATIVE;
}

static void check_back_edges(Prover *prover, IrBlockId block) {
  const IrFunction *function = prover->function;
  const IrEdgeVector *edges = &ir_block(function, block)->successors;
  for (uint32_t i = 0; i < edges->count; i++) {
    IrEdge edge = edges->items[i];
    if (!is_back_edge(prover, block, edge.block)) continue;
    IR_FOR_EACH_PHI (phi, function, edge.block) {
      IrValue operand = ir_phi_operands(function, phi)[edge.index];
      if (!(ir_inst(function, phi)->flags & IR_NON_NEGATIVE) ||
          facts_bounds_on_edge(&prover->facts, operand, (IrEdge){block, .index = i}).low >= 0)
        continue;
      prover->is_doubted[phi] = prover->has_new_doubt = true;
    }
  }
}

// Returns whether every hope came true.
static bool walk(Prover *prover) {
  IrFunction *function = prover->function;
  Facts *facts = &prover->facts;
  *facts = facts_new(prover->pass);
  prover->has_new_doubt = false;
  FOR_EACH_IN(block, facts->tree->preorder, pass_order(prover->pass)->count) {
    facts_enter_block(facts, block);
    IR_FOR_EACH_INST (value, function, block) {
      if (ir_op(function, value) == IR_PHI) hope(prover, value);
      facts_learn(facts, value);
    }
    check_back_edges(prover, block);
  }
  return !prover->has_new_doubt;
}

// Only a division gains enough to pay for the walks.
static bool divides_in_loop(Pass *pass) {
  for (IrValue value = 1; value < pass->function->insts.count; value++) {
    const IrInst *inst = ir_inst(pass->function, value);
    if ((inst->op == IR_SDIV || inst->op == IR_SREM) && !(inst->flags & IR_EXACT) &&
        pass_loops(pass)->loop_of[inst->block])
      return true;
  }
  return false;
}

bool prove_signs(Pass *pass) {
  if (!divides_in_loop(pass)) return false;
  Prover prover = {pass, pass->function, .is_doubted = NEW_BY_VALUE(pass, bool)};
  for (unsigned i = 0; i < MOST_WALKS; i++) {
    if (walk(&prover)) return prover.hoped.count;
    while (prover.hoped.count)
      ir_inst(pass->function, VECTOR_POP(&prover.hoped))->flags &= ~IR_NON_NEGATIVE;
  }
  return false;
}

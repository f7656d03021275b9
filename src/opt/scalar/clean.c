// Cleaning the graph: joins blocks that always run together, lets edges skip blocks that only jump,
// and turns a choice between equal ways into a jump.
#include "opt/scalar/clean.h"

#include "opt/analysis/uses.h"

enum { MOST_ROUNDS = 4 };

typedef struct {
  Pass *pass;
  IrFunction *function;
  const uint32_t *rank; // by block
  bool *heads_loop;
  uint32_t *use_counts;
  bool keeps_loop_entries;
} Cleaner;

bool edges_are_alike(const IrFunction *function, IrEdge a, IrEdge b) {
  if (a.block != b.block) return false;
  IR_FOR_EACH_PHI (phi, function, a.block) {
    const IrValue *operands = ir_phi_operands(function, phi);
    if (ir_resolved(function, operands[a.index]) != ir_resolved(function, operands[b.index]))
      return false;
  }
  return true;
}

static bool is_unreachable_end(const IrFunction *function, IrBlockId block) {
  return ir_op(function, ir_first_movable(function, block)) == IR_UNREACHABLE;
}

// A way to an UNREACHABLE tells the other passes what cannot happen, so it goes only at the end.
static bool settle_choice(const Cleaner *cleaner, IrBlockId block) {
  IrFunction *function = cleaner->function;
  IrOp op = ir_terminator(function, block)->op;
  if (op != IR_BRANCH && op != IR_SWITCH) return false;
  const IrEdgeVector *edges = &ir_block(function, block)->successors;
  uint32_t kept = edges->count;
  for (uint32_t i = 0; i < edges->count; i++) {
    if (cleaner->pass->stage == STAGE_LATE && is_unreachable_end(function, edges->items[i].block))
      continue;
    if (kept == edges->count) kept = i;
    if (!edges_are_alike(function, edges->items[kept], edges->items[i])) return false;
  }
  ir_keep_successor(function, block, kept % edges->count);
  return true;
}

static bool absorb_successor(const Cleaner *cleaner, IrBlockId block) {
  IrFunction *function = cleaner->function;
  if (ir_terminator(function, block)->op != IR_JUMP) return false;
  IrBlockId next = ir_successor(function, block, 0);
  const IrBlock *absorbed = ir_block(function, next);
  if (next == block || absorbed->predecessors.count != 1 || absorbed->label) return false;
  IR_FOR_EACH_PHI (phi, function, next) {
    IrValue operand = ir_resolved(function, ir_phi_operands(function, phi)[0]);
    ir_replace(function, phi,
               operand == phi ? ir_undef(function, ir_type(function, phi)) : operand);
  }
  ir_reopen_block(function, block);
  ir_absorb_block(function, block, next);
  return true;
}

// Whether the phis of a block serve only the phis that it jumps to.
static bool phis_only_pass_on(Cleaner *cleaner, IrBlockId block, IrEdge onward) {
  IrFunction *function = cleaner->function;
  if (!cleaner->use_counts) {
    ir_apply_replacements(function);
    cleaner->use_counts = count_uses(cleaner->pass);
  }
  uint32_t other_uses = 0;
  IR_FOR_EACH_PHI (phi, function, block) {
    other_uses += cleaner->use_counts[phi];
  }
  IR_FOR_EACH_PHI (phi, function, onward.block) {
    IrValue operand = ir_resolved(function, ir_phi_operands(function, phi)[onward.index]);
    other_uses -= ir_op(function, operand) == IR_PHI && ir_inst(function, operand)->block == block;
  }
  return other_uses == 0;
}

static void skip_from(const Cleaner *cleaner, IrBlockId block, uint32_t predecessor) {
  IrFunction *function = cleaner->function;
  IrEdge inward = ir_block(function, block)->predecessors.items[predecessor];
  IrEdge onward = ir_block(function, block)->successors.items[0];
  IR_FOR_EACH_PHI (phi, function, onward.block) {
    IrValue operand = ir_resolved(function, ir_phi_operands(function, phi)[onward.index]);
    if (ir_inst(function, operand)->block == block)
      operand = ir_resolved(function, ir_phi_operands(function, operand)[predecessor]);
    else if (cleaner->use_counts)
      cleaner->use_counts[operand]++;
    ir_push_phi_operand(function, phi, operand);
  }
  ir_redirect_edge(function, inward.block, inward.index, onward.block);
}

static bool can_be_skipped(Cleaner *cleaner, IrBlockId id) {
  IrFunction *function = cleaner->function;
  const IrBlock *block = ir_block(function, id);
  const IrInst *last = ir_inst(function, block->last);
  if (last->op != IR_JUMP || block->label || id == IR_ENTRY_BLOCK || cleaner->heads_loop[id])
    return false;
  if (last->previous && ir_op(function, last->previous) != IR_PHI) return false;
  IrEdge onward = block->successors.items[0];
  if (onward.block == id) return false;
  if (cleaner->keeps_loop_entries && cleaner->heads_loop[onward.block] &&
      (cleaner->rank[id] < cleaner->rank[onward.block] || block->predecessors.count > 1))
    return false;
  for (uint32_t i = 0; i < block->predecessors.count; i++)
    if (ir_has_fixed_edges(function, block->predecessors.items[i].block)) return false;
  return !last->previous || phis_only_pass_on(cleaner, id, onward);
}

static bool skip_block(Cleaner *cleaner, IrBlockId block) {
  if (!can_be_skipped(cleaner, block)) return false;
  IrFunction *function = cleaner->function;
  for (uint32_t i = ir_block(function, block)->predecessors.count; i-- > 0;)
    skip_from(cleaner, block, i);
  IrEdge onward = ir_block(function, block)->successors.items[0];
  IR_FOR_EACH_PHI (phi, function, onward.block) {
    IrValue operand = ir_resolved(function, ir_phi_operands(function, phi)[onward.index]);
    if (cleaner->use_counts) cleaner->use_counts[operand]--;
  }
  ir_void_notes_at_start(function, block, onward.block);
  ir_clear_block(function, block);
  return true;
}

// Skipping goes backwards, so that an edge moves once however long the chain of empty blocks is.
// Absorbing goes forwards, so that an instruction does.
static bool clean_once(Cleaner *cleaner) {
  IrFunction *function = cleaner->function;
  const IrOrder *order = pass_order(cleaner->pass);
  cleaner->heads_loop = NEW_BY_BLOCK(cleaner->pass, bool);
  cleaner->rank = order->rank;
  cleaner->use_counts = NULL;
  FOR_EACH_BLOCK(block, order) {
    const IrEdgeVector *edges = &ir_block(function, block)->successors;
    for (uint32_t i = 0; i < edges->count; i++)
      if (order->rank[edges->items[i].block] <= order->rank[block])
        cleaner->heads_loop[edges->items[i].block] = true;
  }
  bool settled = false;
  for (uint32_t i = order->count; i-- > 0;) {
    settled |= settle_choice(cleaner, order->blocks[i]);
    skip_block(cleaner, order->blocks[i]);
  }
  if (settled) order = pass_order(cleaner->pass);
  FOR_EACH_BLOCK(block, order) {
    while (absorb_successor(cleaner, block)) continue;
  }
  return settled;
}

static bool clean(Pass *pass, bool keeps_loop_entries) {
  Cleaner cleaner = {pass, pass->function, .keeps_loop_entries = keeps_loop_entries};
  pass_order(pass);
  uint32_t version = pass->function->graph_version;
  for (uint32_t round = 0; round < MOST_ROUNDS && clean_once(&cleaner); round++) continue;
  return pass->function->graph_version != version;
}

bool clean_graph(Pass *pass) { return clean(pass, true); }

void clean_graph_for_layout(Pass *pass) {
  clean(pass, false);
  ir_apply_replacements(pass->function);
}

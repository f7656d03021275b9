// The legaliser's walk: it offers each instruction to the target, and rewrites those it declines.
// A rewrite is offered in its turn, so each step only has to get closer.
#include "codegen/expand.h"

#include "codegen/backend.h"

static bool is_legal(const IrFunction *function, const Backend *backend, const IrInst *inst) {
  if (needs_support_call(function, inst)) return false;
  static const bool is_idiom[IR_OP_COUNT] = {
      [IR_SMUL_HIGH] = true, [IR_UMUL_HIGH] = true, [IR_ROTL] = true,
      [IR_ROTR] = true,      [IR_ABS] = true,       [IR_CLZ] = true,
      [IR_CTZ] = true,       [IR_POPCOUNT] = true,  [IR_OVERFLOWS] = true};
  if (is_idiom[inst->op] && ir_type(function, inst->a) == double_word(function)) return false;
  return backend->selects(function, inst);
}

// Most functions have only the common types, and none of the few operations that can be illegal
// for them. Finding that out must be quick.
static bool may_need_expanding(const IrFunction *function, const Backend *backend) {
  static const bool is_doubtful[IR_OP_COUNT] = {
      [IR_SMUL_HIGH] = true, [IR_UMUL_HIGH] = true,     [IR_SMIN] = true,
      [IR_SMAX] = true,      [IR_UMIN] = true,          [IR_UMAX] = true,
      [IR_POPCOUNT] = true,  [IR_UINT_TO_FLOAT] = true, [IR_FLOAT_TO_UINT] = true,
      [IR_ROTL] = true,      [IR_ROTR] = true,          [IR_COPY] = true,
      [IR_FILL] = true};
  uint32_t common = ((1U << double_word(function)) - 1) | 1U << MT_F32 | 1U << MT_F64;
  if (function->types_used & ~common) return true;
  for (const IrInst *inst = function->insts.items, *end = inst + function->insts.count; inst < end;
       inst++)
    if (is_doubtful[inst->op] && !is_legal(function, backend, inst)) return true;
  return false;
}

// For a type that no register holds: the predecessors store, and the block loads.
static void demote_phi(IrFunction *function, IrValue phi) {
  IrInst inst = *ir_inst(function, phi);
  IrValue slot = temporary_slot(function, inst.type);
  for (uint32_t i = 0; i < inst.c; i++) {
    IrEdge edge = ir_block(function, inst.block)->predecessors.items[i];
    IrOp end = ir_terminator(function, edge.block)->op;
    bool may_be_one_of_several = end == IR_BRANCH || end == IR_SWITCH;
    IrBlockId from =
        may_be_one_of_several ? ir_split_edge(function, edge.block, edge.index) : edge.block;
    IrBuilder builder = ir_builder_at_end(function, from);
    ir_store(&builder, slot, ir_phi_operands(function, phi)[i], (IrAccess){0});
  }
  IrBuilder builder = ir_builder_after(function, phi);
  ir_replace(function, phi, ir_load(&builder, inst.type, slot, (IrAccess){0}));
}

static void expand(IrFunction *function, IrValue value) {
  IrInst inst = *ir_inst(function, value);
  if (inst.op == IR_PHI) {
    demote_phi(function, value);
    return;
  }
  IrBuilder builder = ir_builder_before(function, value);
  IrValue replacement = mt_is_vector(inst.type) ? expand_vector(&builder, inst) : 0;
  if (!replacement && !needs_support_call(function, &inst))
    replacement = expand_scalar(&builder, inst);
  if (!replacement)
    replacement = (mt_is_vector(inst.type) ? expand_by_lanes : expand_to_call)(&builder, inst);
  ir_replace(function, value, replacement);
}

void expand_illegal(IrFunction *function, const Backend *backend) {
  if (!may_need_expanding(function, backend)) return;
  for (IrBlockId block = IR_ENTRY_BLOCK; block < function->blocks.count; block++) {
    for (IrValue value = ir_block(function, block)->first; value;) {
      IrInst *inst = ir_inst(function, value);
      ir_resolve_operands(function, inst);
      if (is_legal(function, backend, inst)) {
        value = inst->next;
        continue;
      }
      IrValue previous = inst->previous;
      expand(function, value);
      value = previous ? ir_inst(function, previous)->next : ir_block(function, block)->first;
    }
  }
  ir_apply_replacements(function);
  ir_settle_order(function);
}

// Widening narrow phis. C computes in `int`, so a `char` or `short` variable is extended at each
// use. With a wide phi the extension moves to the values that go in, where it mostly folds away.
#include "opt/pass.h"

// A narrow counter or sum would only get an extension into its loop's critical path.
static bool is_accumulated(const IrFunction *function, const IrOrder *order, IrValue phi) {
  const IrInst *inst = ir_inst(function, phi);
  for (uint32_t i = 0; i < inst->c; i++) {
    const IrInst *operand = ir_inst(function, ir_phi_operands(function, phi)[i]);
    if (operand->op == IR_TRUNC) operand = ir_inst(function, operand->a);
    bool comes_round =
        order->rank[ir_predecessor(function, inst->block, i)] >= order->rank[inst->block];
    if (comes_round && (operand->op == IR_ADD || operand->op == IR_SUB || operand->op == IR_XOR ||
                        operand->op == IR_OR))
      return true;
  }
  return false;
}

// `starts` remembers each block's first instruction after its phis, which may be many.
static IrBuilder builder_behind(IrFunction *function, IrValue value, IrValue *starts) {
  const IrInst *inst = ir_inst(function, value);
  if (!inst->block) return (IrBuilder){.function = function};
  if (inst->op != IR_PHI) return ir_builder_after(function, value);
  if (!starts[inst->block]) starts[inst->block] = ir_first_movable(function, inst->block);
  return ir_builder_before(function, starts[inst->block]);
}

static void widen(IrFunction *function, IrValue phi, IrOp extension, IrValue *starts) {
  IrInst narrow = *ir_inst(function, phi);
  IrValue wide = ir_new_phi(function, narrow.block, MT_I32);
  for (uint32_t i = 0; i < narrow.c; i++) {
    IrValue operand = ir_resolved(function, ir_phi_operands(function, phi)[i]);
    IrBuilder builder = builder_behind(function, operand, starts);
    IrValue extended = ir_convert(&builder, extension, MT_I32, operand);
    if (ir_op(function, operand) == IR_PHI) starts[builder.block] = extended;
    ir_phi_operands(function, wide)[i] = extended;
  }
  IrBuilder builder = builder_behind(function, phi, starts);
  starts[narrow.block] = ir_convert(&builder, IR_TRUNC, narrow.type, wide);
  ir_replace(function, phi, starts[narrow.block]);
}

static bool is_narrow_phi(const IrInst *inst) { return inst->op == IR_PHI && inst->type < MT_I32; }

// Widening one phi extends the phis that it takes, so those follow.
bool widen_phis(Pass *pass) {
  IrFunction *function = pass->function;
  const IrOrder *order = pass_order(pass);
  uint32_t count = function->insts.count;
  IrOp *extensions = NEW_BY_VALUE(pass, IrOp);
  IrValue *starts = NEW_BY_BLOCK(pass, IrValue);
  IndexVector pending = {0};
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if ((inst->op != IR_SEXT && inst->op != IR_ZEXT) ||
        !is_narrow_phi(ir_inst(function, inst->a)) || extensions[inst->a])
      continue;
    extensions[inst->a] = inst->op;
    VECTOR_PUSH_IN(pass->scratch, &pending, inst->a);
  }
  bool changed = false;
  while (pending.count) {
    IrValue phi = VECTOR_POP(&pending);
    if (is_accumulated(function, order, phi)) continue;
    FOR_EACH_IN(operand, ir_phi_operands(function, phi), ir_inst(function, phi)->c) {
      if (!is_narrow_phi(ir_inst(function, operand)) || extensions[operand]) continue;
      extensions[operand] = extensions[phi];
      VECTOR_PUSH_IN(pass->scratch, &pending, operand);
    }
    widen(function, phi, extensions[phi], starts);
    changed = true;
  }
  return changed;
}

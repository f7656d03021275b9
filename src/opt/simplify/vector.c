// Rules for integer vectors and their lanes.
#include "opt/simplify/simplifier.h"

static IrValue simplify_extract(Simplifier *simplifier, IrInst inst) {
  IrInst vector = inst_of(simplifier, inst.a);
  switch (vector.op) {
  case IR_UNDEF:
    return ir_undef(simplifier->function, inst.type);
  case IR_SPLAT:
    return vector.a;
  case IR_INSERT:
    if (vector.detail == inst.detail) return vector.b;
    inst.a = vector.a;
    return make(simplifier, inst);
  default:
    return load_part(simplifier, inst.a, inst.detail * mt_size(inst.type), inst.type);
  }
}

// Inserting one value in every lane, first to last, is a splat.
static IrValue simplify_insert(Simplifier *simplifier, IrInst inst) {
  IrInst step = inst;
  for (unsigned lane = mt_lanes(inst.type); lane-- > 0; step = inst_of(simplifier, step.a))
    if (step.op != IR_INSERT || step.detail != lane || step.b != inst.b) return 0;
  return make(simplifier, (IrInst){.op = IR_SPLAT, .type = inst.type, .a = inst.b});
}

IrValue simplify_vector(Simplifier *simplifier, IrInst inst) {
  if (inst.op == IR_EXTRACT) return simplify_extract(simplifier, inst);
  if (inst.op == IR_INSERT) return simplify_insert(simplifier, inst);
  IrInst right = inst_of(simplifier, inst.b);
  bool is_shift = inst.op >= IR_SHL && inst.op <= IR_ASHR;
  if (is_shift && right.op == IR_SPLAT) return make_binary(simplifier, inst.op, inst.a, right.a);
  if (right.op != IR_CONST || inst.b != constant(simplifier, right.type, 0)) return 0;
  if (inst.op == IR_AND || inst.op == IR_MUL) return inst.b;
  bool ignores_zero =
      inst.op == IR_ADD || inst.op == IR_SUB || inst.op == IR_OR || inst.op == IR_XOR;
  return ignores_zero || is_shift ? inst.a : 0;
}

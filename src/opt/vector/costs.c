// What vector operations cost on the target, in instructions.
#include "ir/fold.h"
#include "opt/vector/lanes.h"
#include "target/x86_features.h"

enum { NARROW_VECTOR = 16, WIDE_VECTOR = 32, BY_LANES = 40 };

uint32_t vector_size_for(const IrFunction *function) {
  return target_is_x86(function->options->target) && function->features & FEATURE_AVX2
             ? WIDE_VECTOR
             : NARROW_VECTOR;
}

static uint32_t cost_of_order(Features features, const IrInst *inst, MachineType lane) {
  if (lane == MT_I64) return features & FEATURE_SSE4_2 ? 3 : BY_LANES;
  if (inst->op == IR_COMPARE) return 1 + (inst->condition & 1) + 2 * (inst->condition >= IR_ULT);
  bool is_native = features & FEATURE_SSE4_1 || lane == (inst->op >= IR_UMIN ? MT_I8 : MT_I16);
  return is_native ? 1 : 4;
}

static uint32_t cost_with_sse(const IrFunction *function, const IrInst *inst) {
  Features features = function->features;
  MachineType lane = mt_lane(ir_type(function, inst->a));
  switch (inst->op) {
  case IR_BITCAST:
  case IR_OFFSET:
    return 0;
  case IR_MUL:
    return lane == MT_I16 ? 1 : lane == MT_I32 && features & FEATURE_SSE4_1 ? 2 : 6;
  case IR_SHL ... IR_ASHR:
    if (mt_is_vector(ir_type(function, inst->b)))
      return features & FEATURE_AVX2 && lane >= MT_I32 && (lane == MT_I32 || inst->op != IR_ASHR)
                 ? 1
                 : BY_LANES;
    return lane == MT_I8 || (lane == MT_I64 && inst->op == IR_ASHR) ? 3 : 1;
  case IR_COMPARE:
    if (inst->condition >= IR_FEQ || inst->condition <= IR_NE) return lane == MT_I64 ? 3 : 1;
    FALLTHROUGH;
  case IR_SMIN ... IR_UMAX:
  case IR_ABS:
    return cost_of_order(features, inst, lane);
  case IR_SELECT:
    return features & FEATURE_SSE4_1 ? 1 : 3;
  case IR_NARROW:
    return inst->detail == IR_TRUNCATING && lane != MT_I64 ? 4 : 1;
  case IR_SHUFFLE:
  case IR_SPLAT:
    return 2;
  default:
    return 1;
  }
}

static uint32_t cost_with_neon(const IrFunction *function, const IrInst *inst) {
  bool is_wide = mt_lane(ir_type(function, inst->a)) == MT_I64;
  switch (inst->op) {
  case IR_BITCAST:
  case IR_OFFSET:
    return 0;
  case IR_MUL:
    return is_wide ? 7 : 1;
  case IR_SMUL_HIGH:
  case IR_UMUL_HIGH:
  case IR_SUM_PRODUCTS:
    return 3;
  case IR_SMIN ... IR_UMAX:
    return is_wide ? 2 : 1;
  case IR_NARROW:
    return inst->detail == IR_TRUNCATING ? 1 : 2;
  case IR_SUM_DISTANCES:
    return 4;
  default:
    return 1;
  }
}

static uint32_t cost_of(const IrFunction *function, const IrInst *inst) {
  if (inst->op == IR_MUL && mt_lane(inst->type) == MT_I64 &&
      ir_lanes_fit_32_bits(function, inst->a) && ir_lanes_fit_32_bits(function, inst->b))
    return 1;
  return (target_is_x86(function->options->target) ? cost_with_sse : cost_with_neon)(function,
                                                                                     inst);
}

uint32_t vector_cost(IrFunction *function, IrOp op, MachineType type) {
  IrValue operand = ir_undef(function, type);
  return cost_of(function, &(IrInst){.op = op, .type = type, .a = operand, .b = operand});
}

IrValue emit(Widener *widener, IrInst inst) {
  if (widener->has_failed) return ir_undef(widener->function, inst.type);
  widener->cost += cost_of(widener->function, &inst);
  return ir_append(&widener->body, inst);
}

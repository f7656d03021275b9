// Vector operations that a target lacks, in terms of others or, failing that, lane by lane.
//
// These append without folding, which could turn a rewrite back into what it replaces.
#include "codegen/expand.h"

static IrValue apply(IrBuilder *builder, IrOp op, IrValue a, IrValue b) {
  return ir_append(builder,
                   (IrInst){.op = op, .type = ir_type(builder->function, a), .a = a, .b = b});
}

static IrValue apply_number(IrBuilder *builder, IrOp op, IrValue a, int64_t number) {
  IrFunction *function = builder->function;
  bool shifts = op >= IR_SHL && op <= IR_ASHR;
  return apply(builder, op, a, ir_const(function, shifts ? MT_I32 : ir_type(function, a), number));
}

static IrValue as_lanes(IrBuilder *builder, MachineType lane, IrValue value) {
  return ir_convert(builder, IR_BITCAST,
                    mt_vector(lane, mt_size(ir_type(builder->function, value))), value);
}

// Reduces every integer condition to "equal" or "signed greater". Returns 0 for those two.
static IrValue compare(IrBuilder *builder, IrInst inst) {
  IrCondition condition = inst.condition;
  if (condition == IR_EQ || condition == IR_SGT) return 0;
  if (condition & 1) {
    inst.condition = ir_inverted(condition);
    return apply_number(builder, IR_XOR, ir_append(builder, inst), -1);
  }
  if (condition >= IR_ULT) {
    int64_t sign_bit = (int64_t)((uint64_t)1 << (mt_bits(mt_lane(inst.type)) - 1));
    inst.a = ir_binary_const(builder, IR_XOR, inst.a, sign_bit);
    inst.b = ir_binary_const(builder, IR_XOR, inst.b, sign_bit);
  }
  bool swaps = condition == IR_SLT || condition == IR_ULT;
  return ir_append(builder, (IrInst){.op = IR_COMPARE,
                                     .type = inst.type,
                                     .condition = IR_SGT,
                                     .a = inst.values[swaps],
                                     .b = inst.values[!swaps]});
}

// Returns the scalar that is in every lane, or 0.
static IrValue uniform_lane(IrFunction *function, IrValue vector) {
  const IrInst *inst = ir_inst(function, vector);
  if (inst->op == IR_SPLAT) return ir_resolved(function, inst->a);
  if (inst->op != IR_CONST) return 0;
  const uint8_t *bytes = ir_constant_bytes(function, inst);
  unsigned lane_size = mt_size(mt_lane(inst->type));
  if (memcmp(bytes, bytes + lane_size, mt_size(inst->type) - lane_size) != 0) return 0;
  return ir_const(function, mt_lane(inst->type), (int64_t)load64(bytes));
}

// Bytes shift as pairs, and lose the bits that cross over. A logical shift becomes an arithmetic
// one by spreading the sign from where it lands.
static IrValue shift(IrBuilder *builder, IrInst inst) {
  IrFunction *function = builder->function;
  if (mt_is_vector(ir_type(function, inst.b))) {
    IrValue count = uniform_lane(function, inst.b);
    return count ? apply(builder, inst.op, inst.a, count) : 0;
  }
  const IrInst *count = ir_inst(function, inst.b);
  unsigned width = mt_bits(mt_lane(inst.type));
  if (!ir_is_integer(count)) return 0;
  unsigned bits = (unsigned)count->bits & (width - 1);
  if (inst.op == IR_ASHR) {
    int64_t sign = (int64_t)((uint64_t)1 << (width - 1 - bits));
    IrValue logical = apply(builder, IR_LSHR, inst.a, inst.b);
    return apply_number(builder, IR_SUB, apply_number(builder, IR_XOR, logical, sign), sign);
  }
  if (width != 8) return 0;
  IrValue pairs = apply_number(builder, inst.op, as_lanes(builder, MT_I16, inst.a), bits);
  return apply_number(builder, IR_AND, as_lanes(builder, MT_I8, pairs),
                      inst.op == IR_SHL ? 0xff << bits : 0xff >> bits);
}

// The even bytes are the low halves of 16-bit products; the odd ones take a second product.
static IrValue multiply_bytes(IrBuilder *builder, IrInst inst) {
  IrValue a = as_lanes(builder, MT_I16, inst.a);
  IrValue b = as_lanes(builder, MT_I16, inst.b);
  IrValue even = apply_number(builder, IR_AND, apply(builder, IR_MUL, a, b), 0xff);
  IrValue odd_a = apply_number(builder, IR_LSHR, a, 8);
  IrValue odd = apply(builder, IR_MUL, odd_a, apply_number(builder, IR_AND, b, 0xff00));
  return as_lanes(builder, MT_I8, apply(builder, IR_OR, even, odd));
}

IrValue expand_vector(IrBuilder *builder, IrInst inst) {
  switch (inst.op) {
  case IR_NEG:
    return apply(builder, IR_SUB, ir_const(builder->function, inst.type, 0), inst.a);
  case IR_NOT:
    return apply_number(builder, IR_XOR, inst.a, -1);
  case IR_COMPARE:
    return compare(builder, inst);
  case IR_SHL ... IR_ASHR:
    return shift(builder, inst);
  case IR_MUL:
    return mt_lane(inst.type) == MT_I8 ? multiply_bytes(builder, inst) : 0;
  default:
    return 0;
  }
}

static IrValue lane_of(IrBuilder *builder, IrValue value, unsigned lane) {
  MachineType type = ir_type(builder->function, value);
  if (!mt_is_vector(type)) return value;
  return ir_build(
      builder,
      (IrInst){.op = IR_EXTRACT, .type = mt_lane(type), .detail = (uint8_t)lane, .a = value});
}

IrValue expand_by_lanes(IrBuilder *builder, IrInst inst) {
  IrValue lanes[IR_WIDEST_VALUE];
  MachineType lane_type = mt_lane(inst.type);
  for (unsigned lane = 0; lane < mt_lanes(inst.type); lane++) {
    IrInst scalar = inst;
    scalar.type = inst.op == IR_COMPARE ? MT_I32 : lane_type;
    for (unsigned i = 0; i < ir_op_infos[inst.op].value_count; i++)
      scalar.values[i] = lane_of(builder, inst.values[i], lane);
    lanes[lane] = ir_build(builder, scalar);
    if (inst.op == IR_COMPARE)
      lanes[lane] = ir_unary(builder, IR_NEG, ir_resize(builder, lane_type, lanes[lane], false));
  }
  IrValue vector = ir_undef(builder->function, inst.type);
  for (unsigned lane = 0; lane < mt_lanes(inst.type); lane++)
    vector = ir_append(builder, (IrInst){.op = IR_INSERT,
                                         .type = inst.type,
                                         .detail = (uint8_t)lane,
                                         .a = vector,
                                         .b = lanes[lane]});
  return vector;
}

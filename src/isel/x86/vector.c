// Rules for integer vectors, and the answer to which vector operations have rules at all.
#include "ir/fold.h"
#include "isel/x86/rules.h"

typedef struct {
  uint16_t opcode; // 0 where there is no such instruction
  uint32_t feature;
} LaneRule;

// clang-format off
#define SSE2(name) {X86_##name, FEATURE_SSE2}
#define SSSE3(name) {X86_##name, FEATURE_SSSE3}
#define SSE4(name) {X86_##name, FEATURE_SSE4_1}

// By operation, for lanes of 8, 16, 32 and 64 bits.
static const LaneRule lane_rules[IR_ABS + 1][4] = {
    [IR_ADD] =       {SSE2(PADDB),  SSE2(PADDW),  SSE2(PADDD),  SSE2(PADDQ)},
    [IR_SUB] =       {SSE2(PSUBB),  SSE2(PSUBW),  SSE2(PSUBD),  SSE2(PSUBQ)},
    [IR_MUL] =       {{0},          SSE2(PMULLW), SSE4(PMULLD)},
    [IR_SMUL_HIGH] = {{0},          SSE2(PMULHW)},
    [IR_UMUL_HIGH] = {{0},          SSE2(PMULHUW)},
    [IR_SHL] =       {{0},          SSE2(PSLLW),  SSE2(PSLLD),  SSE2(PSLLQ)},
    [IR_LSHR] =      {{0},          SSE2(PSRLW),  SSE2(PSRLD),  SSE2(PSRLQ)},
    [IR_ASHR] =      {{0},          SSE2(PSRAW),  SSE2(PSRAD)},
    [IR_SMIN] =      {SSE4(PMINSB), SSE2(PMINSW), SSE4(PMINSD)},
    [IR_SMAX] =      {SSE4(PMAXSB), SSE2(PMAXSW), SSE4(PMAXSD)},
    [IR_UMIN] =      {SSE2(PMINUB), SSE4(PMINUW), SSE4(PMINUD)},
    [IR_UMAX] =      {SSE2(PMAXUB), SSE4(PMAXUW), SSE4(PMAXUD)},
    [IR_ABS] =       {SSSE3(PABSB), SSSE3(PABSW), SSSE3(PABSD)},
};

// Shifts of each lane by its own count, from IR_SHL on.
static const uint16_t lane_shifts[3][4] = {{0, 0, X86_VPSLLVD, X86_VPSLLVQ},
                                           {0, 0, X86_VPSRLVD, X86_VPSRLVQ},
                                           {0, 0, X86_VPSRAVD}};
// clang-format on

static unsigned lane_index(MachineType type) { return lowest_bit(mt_size(mt_lane(type))); }

static X86Mnemonic lane_opcode(Features features, IrOp op, MachineType type) {
  LaneRule rule = lane_rules[op][lane_index(type)];
  return features & rule.feature ? rule.opcode : 0;
}

static bool selects_conversion(const IrInst *inst, MachineType from) {
  if (inst->op == IR_SINT_TO_FLOAT) return mt_lane(from) == MT_I32;
  return inst->op == IR_FCONVERT || mt_lane(inst->type) == MT_I32;
}

bool selects_vector(const IrFunction *function, const IrInst *inst) {
  Features features = function->features;
  MachineType from = ir_type(function, inst->a);
  bool has_width = mt_size(inst->type) == 16 || features & FEATURE_AVX2;
  switch (inst->op) {
  case IR_AND ... IR_XOR:
  case IR_FADD ... IR_FSQRT:
    return true;
  case IR_MUL:
    return has_width && mt_lane(from) != MT_I8;
  case IR_SHL ... IR_ASHR:
    if (!mt_is_vector(ir_type(function, inst->b)))
      return has_width && lane_opcode(features, inst->op, from);
    return features & FEATURE_AVX2 && lane_shifts[inst->op - IR_SHL][lane_index(from)];
  case IR_COMPARE:
    if (mt_is_float(mt_lane(from))) return true;
    if (inst->condition == IR_EQ) return has_width;
    return has_width && inst->condition == IR_SGT &&
           (mt_lane(from) != MT_I64 || features & FEATURE_SSE4_2);
  case IR_SEXT:
  case IR_ZEXT:
    return has_width;
  case IR_FCONVERT:
  case IR_SINT_TO_FLOAT:
  case IR_FLOAT_TO_SINT:
    return selects_conversion(inst, from);
  default:
    return inst->op <= IR_ABS && has_width && lane_opcode(features, inst->op, from);
  }
}

static McRegister permute(Selector *selector, MachineType type, McRegister reg, int order) {
  return sse_unary(selector, X86_PSHUFD, type, reads(reg, mt_size(type)), order);
}

// Orders for pshufd: two bits a lane, the lowest first.
enum { ODD_LANES_DOWN = 0xf5, EVEN_LANES_FIRST = 0x08, PAIRS_SWAPPED = 0xb1 };

// pmuludq multiplies the even lanes into 64 bits, so the odd ones take a second round.
static McRegister multiply_32(Selector *selector, const IrInst *inst) {
  MachineType type = inst->type;
  McRegister a = value_register(selector, inst->a);
  McRegister b = value_register(selector, inst->b);
  McRegister odd_a = permute(selector, type, a, ODD_LANES_DOWN);
  McRegister odd =
      sse_apply(selector, X86_PMULUDQ, type, odd_a, permute(selector, type, b, ODD_LANES_DOWN));
  McRegister even = sse_apply(selector, X86_PMULUDQ, type, sse_keep(selector, a), b);
  even = permute(selector, type, even, EVEN_LANES_FIRST);
  return sse_apply(selector, X86_PUNPCKLDQ, type, even,
                   permute(selector, type, odd, EVEN_LANES_FIRST));
}

static McRegister multiply_64(Selector *selector, const IrInst *inst) {
  MachineType type = inst->type;
  McRegister factors[] = {value_register(selector, inst->a), value_register(selector, inst->b)};
  McRegister product =
      sse_apply(selector, X86_PMULUDQ, type, sse_keep(selector, factors[0]), factors[1]);
  for (unsigned i = 0; i < 2; i++) {
    if (ir_lanes_fit_32_bits(selector->ir, inst->values[i])) continue;
    McRegister upper = permute(selector, type, factors[i], ODD_LANES_DOWN);
    McRegister cross = sse_apply(selector, X86_PMULUDQ, type, upper, factors[!i]);
    product = sse_apply(selector, X86_PADDQ, type, product,
                        sse_apply_number(selector, X86_PSLLQ, type, cross, 32));
  }
  return product;
}

static McRegister select_shift(Selector *selector, const IrInst *inst) {
  const IrInst *count = inst_of(selector, inst->b);
  unsigned size = mt_size(inst->type);
  if (mt_is_vector(count->type)) {
    Operand shifted = reads(value_register(selector, inst->a), size);
    Operand counts = vector_source(selector, inst->b, size);
    McRegister reg = new_register(selector, inst->type);
    emit3(selector, lane_shifts[inst->op - IR_SHL][lane_index(inst->type)], writes(reg, size),
          shifted, counts);
    return reg;
  }
  Operand amount = number(count->bits & UINT8_MAX);
  if (!ir_is_integer(count)) {
    McRegister reg = extended_register(selector, inst->b, MAX(count->type, MT_I32), false);
    amount = reads(sse_unary(selector, X86_MOVD, MT_I64X2, reads(reg, 4), NO_IMMEDIATE), 16);
  }
  return sse_binary(selector, lane_opcode(selector->ir->features, inst->op, inst->type), inst->type,
                    sse_first(selector, inst->a), amount, NO_IMMEDIATE);
}

static McRegister select_bitwise(Selector *selector, const IrInst *inst) {
  static const X86Mnemonic opcodes[][4] = {{X86_PAND, X86_POR, X86_PXOR, X86_PANDN},
                                           {X86_ANDPS, X86_ORPS, X86_XORPS, X86_ANDNPS}};
  unsigned size = mt_size(inst->type);
  const X86Mnemonic *opcode = opcodes[size > 16 && !has_feature(selector, FEATURE_AVX2)];
  for (unsigned i = 0; i < 2 && inst->op == IR_AND; i++) {
    const IrInst *flipped = open_as(selector, inst->values[i], IR_XOR);
    if (!flipped || !is_all(selector, inst_of(selector, flipped->b), UINT8_MAX)) continue;
    Operand other = vector_source(selector, inst->values[!i], size);
    return sse_binary(selector, opcode[3], inst->type, sse_first(selector, flipped->a), other,
                      NO_IMMEDIATE);
  }
  return sse_on_values(selector, opcode[inst->op - IR_AND], inst);
}

static McRegister select_mask(Selector *selector, const IrInst *inst) {
  static const X86Mnemonic opcodes[][4] = {{X86_PCMPEQB, X86_PCMPEQW, X86_PCMPEQD, X86_PCMPEQQ},
                                           {X86_PCMPGTB, X86_PCMPGTW, X86_PCMPGTD, X86_PCMPGTQ}};
  if (inst->condition >= IR_FEQ) return select_float_mask(selector, inst);
  if (mt_lane(inst->type) != MT_I64 || has_feature(selector, FEATURE_SSE4_1))
    return sse_on_values(selector, opcodes[inst->condition == IR_SGT][lane_index(inst->type)],
                         inst);
  McRegister halves = sse_on_values(selector, X86_PCMPEQD, inst);
  return sse_apply(selector, X86_PAND, inst->type,
                   permute(selector, inst->type, halves, PAIRS_SWAPPED), halves);
}

McRegister select_vector(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  MachineType from = inst_of(selector, inst->a)->type;
  switch (inst->op) {
  case IR_AND ... IR_XOR:
    return select_bitwise(selector, inst);
  case IR_SHL ... IR_ASHR:
    return select_shift(selector, inst);
  case IR_COMPARE:
    return select_mask(selector, inst);
  case IR_SEXT:
  case IR_ZEXT:
    return extend_lanes(selector, inst->type, vector_source(selector, inst->a, mt_size(from)),
                        inst->op == IR_SEXT);
  default:
    break;
  }
  X86Mnemonic opcode = lane_opcode(selector->ir->features, inst->op, inst->type);
  if (inst->op == IR_ABS)
    return sse_unary(selector, opcode, from, vector_source(selector, inst->a, mt_size(from)),
                     NO_IMMEDIATE);
  if (opcode) return sse_on_values(selector, opcode, inst);
  REQUIRE(inst->op == IR_MUL);
  return (mt_lane(from) == MT_I32 ? multiply_32 : multiply_64)(selector, inst);
}

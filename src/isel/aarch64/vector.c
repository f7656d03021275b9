// Rules for integer vectors, and the answer to which vector operations have rules at all.
#include "ir/fold.h"
#include "isel/aarch64/rules.h"

// The operations that are one instruction.
static const uint16_t lane_opcodes[IR_ABS + 1] = {
    [IR_ADD] = A64_ADD,   [IR_SUB] = A64_SUB,   [IR_MUL] = A64_MUL,
    [IR_SMIN] = A64_SMIN, [IR_SMAX] = A64_SMAX, [IR_UMIN] = A64_UMIN,
    [IR_UMAX] = A64_UMAX, [IR_NEG] = A64_NEG,   [IR_ABS] = A64_ABS};

// The WIDEN of integer lanes that a value is, or NULL.
static const IrInst *as_widening(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_WIDEN && mt_is_integer(mt_lane(inst->type)) ? inst : NULL;
}

static bool widen_alike(const IrFunction *function, const IrInst *inst) {
  const IrInst *a = as_widening(function, inst->a);
  const IrInst *b = as_widening(function, inst->b);
  return a && b && a->detail == b->detail;
}

bool a64_selects_vector(const IrFunction *function, const IrInst *inst) {
  switch (inst->op) {
  case IR_MUL:
    return true;
  case IR_SMUL_HIGH:
  case IR_UMUL_HIGH:
  case IR_SMIN ... IR_UMAX:
    return mt_lane(inst->type) != MT_I64;
  case IR_SDIV ... IR_UREM:
  case IR_ROTL:
  case IR_ROTR:
  case IR_CLZ ... IR_BSWAP:
    return false;
  default:
    return inst->op < IR_TRUNC || mt_size(ir_type(function, inst->a)) == mt_size(inst->type);
  }
}

McRegister a64_bitwise(Selector *selector, unsigned opcode, MachineType type, McRegister first,
                       McRegister second) {
  McOperand operands[] = {writes(new_register(selector, type), A64_16B), reads(first, A64_16B),
                          reads(second, A64_16B)};
  a64_emit(selector, opcode, operands, second ? 3 : 2, 0);
  return operands[0].reg;
}

static McRegister select_bitwise(Selector *selector, const IrInst *inst) {
  static const uint16_t opcodes[][2] = {{A64_AND, A64_BIC}, {A64_ORR, A64_ORN}, {A64_EOR}};
  bool swaps = inst->op != IR_XOR && open_as(selector, inst->a, IR_NOT);
  IrValue last = inst->values[!swaps];
  const IrInst *inverse = inst->op == IR_XOR ? NULL : open_as(selector, last, IR_NOT);
  McRegister first = value_register(selector, inst->values[swaps]);
  return a64_bitwise(selector, opcodes[inst->op - IR_AND][inverse != NULL], inst->type, first,
                     value_register(selector, inverse ? inverse->a : last));
}

// A shift by a register goes left, or right for a negative count.
static McRegister select_shift(Selector *selector, const IrInst *inst) {
  static const uint16_t by_number[] = {A64_SHL, A64_USHR, A64_SSHR};
  const IrInst *count = inst_of(selector, inst->b);
  McOperand shifted = source(selector, inst->a);
  if (ir_is_integer(count)) {
    unsigned bits = shift_count(selector, inst);
    return COMPUTE(selector, by_number[bits ? inst->op - IR_SHL : 0], inst->type, shifted,
                   a64_small(bits));
  }
  McRegister counts = value_register(selector, inst->b);
  if (!mt_is_vector(count->type)) counts = COMPUTE(selector, A64_DUP, MT_I8X16, reads(counts, 4));
  if (inst->op != IR_SHL) counts = COMPUTE(selector, A64_NEG, MT_I8X16, reads(counts, A64_16B));
  return COMPUTE(selector, inst->op == IR_ASHR ? A64_SSHL : A64_USHL, inst->type, shifted,
                 reads(counts, shifted.size));
}

static McRegister select_mask(Selector *selector, const IrInst *inst) {
  static const struct {
    uint16_t opcode;
    bool swaps;
  } ways[] = {
      [IR_EQ] = {A64_CMEQ, false},  [IR_NE] = {A64_CMEQ, false},  [IR_SLT] = {A64_CMGT, true},
      [IR_SGE] = {A64_CMGE, false}, [IR_SGT] = {A64_CMGT, false}, [IR_SLE] = {A64_CMGE, true},
      [IR_ULT] = {A64_CMHI, true},  [IR_UGE] = {A64_CMHS, false}, [IR_UGT] = {A64_CMHI, false},
      [IR_ULE] = {A64_CMHS, true}};
  if (inst->condition >= IR_FEQ) return a64_select_float_mask(selector, inst);
  bool swaps = ways[inst->condition].swaps;
  McOperand first = source(selector, inst->values[swaps]);
  McOperand second = source(selector, inst->values[!swaps]);
  McRegister mask = COMPUTE(selector, ways[inst->condition].opcode, inst->type, first, second);
  return inst->condition == IR_NE ? a64_bitwise(selector, A64_MVN, inst->type, mask, 0) : mask;
}

// ---- Instructions that widen half of their sources' lanes. Each has four forms, which the bits of
// an IrWidening choose from.

#define FOUR_FORMS(name)                                                                           \
  { A64_U##name, A64_U##name##2, A64_S##name, A64_S##name##2 }

static const uint16_t long_products[] = FOUR_FORMS(MULL);

static MachineType widened_type(MachineType type) {
  return mt_vector(mt_lane(type) + 1, A64_VECTOR);
}

static McOperand half_of(McRegister reg, MachineType type, unsigned widening) {
  return reads(reg, a64_arrangement(lane_size_of(type), widening & IR_UPPER_HALF ? 16 : 8));
}

static McOperand widened_source(Selector *selector, IrValue value) {
  const IrInst *widening = inst_of(selector, value);
  return half_of(value_register(selector, widening->a), inst_of(selector, widening->a)->type,
                 widening->detail);
}

static bool is_open_widening(const Selector *selector, IrValue value) {
  return is_open(selector, value) && as_widening(selector->ir, value);
}

static bool folds_both_widenings(const Selector *selector, const IrInst *inst) {
  return widen_alike(selector->ir, inst) && is_open(selector, inst->a) &&
         is_open(selector, inst->b);
}

// The products of the lower and of the upper lanes, twice as wide.
static void multiply_long(Selector *selector, const IrInst *inst, MachineType from, bool is_signed,
                          McRegister products[2]) {
  McRegister a = value_register(selector, inst->a);
  McRegister b = value_register(selector, inst->b);
  for (unsigned half = 0; half < 2; half++)
    products[half] = COMPUTE(selector, long_products[half + IR_SIGNED_LANES * is_signed],
                             widened_type(from), half_of(a, from, half), half_of(b, from, half));
}

static McRegister combine(Selector *selector, unsigned opcode, MachineType type,
                          const McRegister parts[2]) {
  return COMPUTE(selector, opcode, type, reads(parts[0], shape_of(type)),
                 reads(parts[1], shape_of(type)));
}

static McOperand low_halves(Selector *selector, McOperand lanes) {
  McRegister reg = new_register(selector, MT_F64);
  EMIT(selector, A64_XTN, writes(reg, A64_2S), lanes);
  return reads(reg, A64_2S);
}

// There is no product of 64-bit lanes. It is that of the low halves, and above it the two
// crosswise.
static McRegister multiply_64(Selector *selector, const IrInst *inst) {
  McOperand a = source(selector, inst->a);
  McOperand b = source(selector, inst->b);
  McOperand low_a = low_halves(selector, a);
  McOperand low_b = low_halves(selector, b);
  if (ir_lanes_fit_32_bits(selector->ir, inst->a) && ir_lanes_fit_32_bits(selector->ir, inst->b))
    return COMPUTE(selector, A64_UMULL, inst->type, low_a, low_b);
  McRegister reg = COMPUTE(selector, A64_REV64, MT_I32X4, reads(b.reg, A64_4S));
  reg = COMPUTE(selector, A64_MUL, MT_I32X4, reads(reg, A64_4S), reads(a.reg, A64_4S));
  reg = COMPUTE(selector, A64_UADDLP, inst->type, reads(reg, A64_4S));
  reg = COMPUTE(selector, A64_SHL, inst->type, reads(reg, A64_2D), a64_small(32));
  EMIT(selector, A64_UMLAL, changes(reg, A64_2D), low_a, low_b);
  return reg;
}

// Returns 0 unless a term is a product or a widening that the instruction can make itself.
static McRegister accumulate(Selector *selector, const IrInst *inst, IrValue total, IrValue term) {
  static const uint16_t long_forms[][4] = {FOUR_FORMS(MLAL), FOUR_FORMS(MLSL)};
  static const uint16_t wide_forms[][4] = {FOUR_FORMS(ADDW), FOUR_FORMS(SUBW)};
  bool subtracts = inst->op == IR_SUB;
  if (is_open_widening(selector, term)) {
    McOperand first = source(selector, total);
    return COMPUTE(selector, wide_forms[subtracts][inst_of(selector, term)->detail], inst->type,
                   first, widened_source(selector, term));
  }
  const IrInst *product = open_as(selector, term, IR_MUL);
  bool is_long = product && folds_both_widenings(selector, product);
  if (!is_long && (!product || mt_lane(inst->type) == MT_I64)) return 0;
  McOperand a = (is_long ? widened_source : source)(selector, product->a);
  McOperand b = (is_long ? widened_source : source)(selector, product->b);
  McRegister reg = scratch_register(selector, total);
  unsigned opcode = subtracts ? A64_MLS : A64_MLA;
  if (is_long) opcode = long_forms[subtracts][inst_of(selector, product->a)->detail];
  EMIT(selector, opcode, changes(reg, shape_of(inst->type)), a, b);
  return reg;
}

static McRegister select_arithmetic(Selector *selector, const IrInst *inst) {
  static const uint16_t long_forms[][4] = {
      [IR_ADD] = FOUR_FORMS(ADDL), [IR_SUB] = FOUR_FORMS(SUBL), [IR_MUL] = FOUR_FORMS(MULL)};
  if (folds_both_widenings(selector, inst)) {
    McOperand first = widened_source(selector, inst->a);
    return COMPUTE(selector, long_forms[inst->op][inst_of(selector, inst->a)->detail], inst->type,
                   first, widened_source(selector, inst->b));
  }
  if (inst->op == IR_MUL && mt_lane(inst->type) == MT_I64) return multiply_64(selector, inst);
  McRegister reg = inst->op == IR_MUL ? 0 : accumulate(selector, inst, inst->a, inst->b);
  if (!reg && inst->op == IR_ADD) reg = accumulate(selector, inst, inst->b, inst->a);
  return reg ? reg : a64_apply(selector, lane_opcodes[inst->op], inst);
}

McRegister a64_select_vector(Selector *selector, const IrInst *inst) {
  McRegister products[2];
  switch (inst->op) {
  case IR_ADD ... IR_MUL:
    return select_arithmetic(selector, inst);
  case IR_SMUL_HIGH:
  case IR_UMUL_HIGH:
    multiply_long(selector, inst, inst->type, inst->op == IR_SMUL_HIGH, products);
    return combine(selector, A64_UZP2, inst->type, products);
  case IR_AND ... IR_XOR:
    return select_bitwise(selector, inst);
  case IR_NOT:
    return a64_bitwise(selector, A64_MVN, inst->type, value_register(selector, inst->a), 0);
  case IR_SHL ... IR_ASHR:
    return select_shift(selector, inst);
  case IR_COMPARE:
    return select_mask(selector, inst);
  default:
    return a64_apply(selector, lane_opcodes[inst->op], inst);
  }
}

static McRegister widen(Selector *selector, const IrInst *inst) {
  static const uint16_t extensions[] = FOUR_FORMS(XTL);
  MachineType from = inst_of(selector, inst->a)->type;
  McOperand half = half_of(value_register(selector, inst->a), from, inst->detail);
  if (from == MT_F32X4)
    return COMPUTE(selector, inst->detail & IR_UPPER_HALF ? A64_FCVTL2 : A64_FCVTL, inst->type,
                   half);
  if (inst->type != MT_F64X2) return COMPUTE(selector, extensions[inst->detail], inst->type, half);
  McRegister wide = COMPUTE(selector, extensions[inst->detail | IR_SIGNED_LANES], MT_I64X2, half);
  return COMPUTE(selector, A64_SCVTF, inst->type, reads(wide, A64_2D));
}

static McRegister narrow(Selector *selector, const IrInst *inst) {
  static const uint16_t opcodes[][2] = {[IR_TRUNCATING] = {A64_FCVTN, A64_FCVTN2},
                                        [IR_SATURATING_SIGNED] = {A64_SQXTN, A64_SQXTN2},
                                        [IR_SATURATING_UNSIGNED] = {A64_SQXTUN, A64_SQXTUN2}};
  MachineType from = inst_of(selector, inst->a)->type;
  McRegister parts[2];
  for (unsigned i = 0; i < 2; i++) {
    parts[i] = value_register(selector, inst->values[i]);
    if (from == MT_F64X2 && inst->type == MT_I32X4)
      parts[i] = COMPUTE(selector, A64_FCVTZS, MT_I64X2, reads(parts[i], A64_2D));
  }
  if (inst->detail == IR_TRUNCATING && inst->type != MT_F32X4)
    return combine(selector, A64_UZP1, inst->type, parts);
  McRegister reg = new_register(selector, inst->type);
  EMIT(selector, opcodes[inst->detail][0],
       writes(reg, a64_arrangement(lane_size_of(inst->type), 8)), reads(parts[0], shape_of(from)));
  EMIT(selector, opcodes[inst->detail][1], changes(reg, shape_of(inst->type)),
       reads(parts[1], shape_of(from)));
  return reg;
}

// Neighbouring lanes are added until each is 64 bits wide.
static McRegister sum_distances(Selector *selector, const IrInst *inst) {
  McOperand a = source(selector, inst->a);
  McRegister reg = COMPUTE(selector, A64_UABD, MT_I8X16, a, source(selector, inst->b));
  for (MachineType type = MT_I8X16; type != MT_I64X2; type = widened_type(type))
    reg = COMPUTE(selector, A64_UADDLP, widened_type(type), reads(reg, shape_of(type)));
  return reg;
}

McRegister a64_select_widths(Selector *selector, const IrInst *inst) {
  McRegister products[2];
  switch (inst->op) {
  case IR_WIDEN:
    return widen(selector, inst);
  case IR_NARROW:
    return narrow(selector, inst);
  case IR_SUM_DISTANCES:
    return sum_distances(selector, inst);
  case IR_SUM_PRODUCTS:
    multiply_long(selector, inst, MT_I16X8, true, products);
    return combine(selector, A64_ADDP, inst->type, products);
  default:
    return a64_apply(selector, A64_URHADD, inst);
  }
}

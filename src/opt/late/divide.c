// Division by a constant as multiplication by its reciprocal, after Granlund and Montgomery.
//
// With m = ceil(2^k / d), x / d equals (x * m) >> k for every x below 2^n as long as the error of
// rounding up, m * d - 2^k, is at most 2^(k - n). The least such k gives the smallest multiplier.
#include "opt/analysis/facts.h"

typedef unsigned __int128 Wide;

typedef struct {
  Wide multiplier;
  unsigned shift;
} Reciprocal;

// The divisor is below 2^63 and no power of two, and the shift is at least `least_shift`.
static Reciprocal reciprocal_of(uint64_t divisor, unsigned dividend_bits, unsigned least_shift) {
  for (unsigned shift = MAX(dividend_bits, least_shift);; shift++) {
    Wide power = (Wide)1 << shift;
    Wide multiplier = power / divisor + 1;
    if (multiplier * divisor - power <= (Wide)1 << (shift - dividend_bits))
      return (Reciprocal){multiplier, shift};
  }
}

static IrValue with(IrBuilder *builder, IrOp op, IrValue value, uint64_t bits) {
  return ir_binary_const(builder, op, value, (int64_t)bits);
}

// `x` is below 2^bits.
static IrValue divide_unsigned(IrBuilder *builder, IrValue x, uint64_t divisor, unsigned bits) {
  IrFunction *function = builder->function;
  MachineType type = ir_type(function, x);
  MachineType word = function->options->target->pointer_type;
  if (divisor >> (mt_bits(type) - 1))
    return ir_resize(builder, type,
                     ir_compare(builder, IR_UGE, x, ir_const(function, type, (int64_t)divisor)),
                     false);
  Reciprocal reciprocal = reciprocal_of(divisor, bits, 0);
  for (MachineType wide = MAX(type, MT_I32); wide <= word; wide++) {
    if (bits >= mt_bits(wide) || reciprocal.multiplier >> (mt_bits(wide) - bits) ||
        reciprocal.shift >= mt_bits(wide))
      continue;
    IrValue product =
        with(builder, IR_MUL, ir_resize(builder, wide, x, false), (uint64_t)reciprocal.multiplier);
    return ir_resize(builder, type, with(builder, IR_LSHR, product, reciprocal.shift), false);
  }
  word = MAX(word, type);
  unsigned width = mt_bits(word);
  reciprocal = reciprocal_of(divisor, bits, width);
  if (reciprocal.multiplier >> width && divisor % 2 == 0) {
    unsigned zeros = lowest_bit(divisor);
    return divide_unsigned(builder, with(builder, IR_LSHR, x, zeros), divisor >> zeros,
                           bits - zeros);
  }
  IrValue high = with(builder, IR_UMUL_HIGH, ir_resize(builder, word, x, false),
                      (uint64_t)reciprocal.multiplier);
  if (reciprocal.multiplier >> width) {
    // The multiplier's top bit stands for adding `x`, which is done in halves so as not to
    // overflow.
    high = ir_binary(builder, IR_ADD,
                     with(builder, IR_LSHR, ir_binary(builder, IR_SUB, x, high), 1), high);
    reciprocal.shift--;
  }
  return ir_resize(builder, type, with(builder, IR_LSHR, high, reciprocal.shift - width), false);
}

// Shifting rounds down, so a negative quotient needs one more.
static IrValue divide_signed(IrBuilder *builder, IrValue x, uint64_t divisor) {
  MachineType type = ir_type(builder->function, x);
  unsigned width = mt_bits(type);
  IrValue sign = with(builder, IR_ASHR, x, width - 1);
  if (is_power_of_two(divisor)) {
    unsigned count = floor_log2(divisor);
    IrValue bias = with(builder, IR_LSHR, count == 1 ? x : sign, width - count);
    return with(builder, IR_ASHR, ir_binary(builder, IR_ADD, x, bias), count);
  }
  MachineType word = builder->function->options->target->pointer_type;
  Reciprocal reciprocal = reciprocal_of(divisor, width - 1, width);
  IrValue quotient = 0;
  if (type < word) {
    IrValue product =
        with(builder, IR_MUL, ir_resize(builder, word, x, true), (uint64_t)reciprocal.multiplier);
    quotient = ir_resize(builder, type, with(builder, IR_ASHR, product, reciprocal.shift), true);
  } else {
    IrValue high = with(builder, IR_SMUL_HIGH, x, (uint64_t)reciprocal.multiplier);
    if (reciprocal.multiplier >> (width - 1)) high = ir_binary(builder, IR_ADD, high, x);
    quotient = with(builder, IR_ASHR, high, reciprocal.shift - width);
  }
  return ir_binary(builder, IR_SUB, quotient, sign);
}

static IrValue divide_exactly(IrBuilder *builder, IrValue x, uint64_t divisor) {
  unsigned zeros = lowest_bit(divisor);
  return with(builder, IR_MUL, with(builder, IR_ASHR, x, zeros), inverse_of_odd(divisor >> zeros));
}

static IrValue quotient_of(IrBuilder *builder, const IrInst *inst, int64_t divisor,
                           Bounds dividend) {
  if (inst->op == IR_UDIV || inst->op == IR_UREM) {
    uint64_t magnitude = (uint64_t)divisor & unsigned_max(inst->type);
    if (is_power_of_two(magnitude)) return with(builder, IR_LSHR, inst->a, floor_log2(magnitude));
    unsigned bits =
        dividend.low < 0 ? mt_bits(inst->type) : floor_log2((uint64_t)dividend.high | 1) + 1;
    return divide_unsigned(builder, inst->a, magnitude, bits);
  }
  uint64_t magnitude = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
  IrValue quotient = inst->flags & IR_EXACT ? divide_exactly(builder, inst->a, magnitude)
                                            : divide_signed(builder, inst->a, magnitude);
  return divisor < 0 ? ir_unary(builder, IR_NEG, quotient) : quotient;
}

static bool should_expand(const Pass *pass, const IrInst *inst) {
  if (inst->op < IR_SDIV || inst->op > IR_UREM) return false;
  const IrInst *divisor = ir_inst(pass->function, inst->b);
  if (!ir_is_integer(divisor) || (divisor->bits >= -1 && divisor->bits <= 1)) return false;
  return !pass_favours_size(pass) || inst->flags & IR_EXACT ||
         is_power_of_two((uint64_t)divisor->bits);
}

static void expand(IrFunction *function, IrValue value, Bounds dividend) {
  IrInst inst = *ir_inst(function, value);
  inst.a = ir_resolved(function, inst.a);
  IrBuilder builder = ir_builder_before(function, value);
  IrValue result = quotient_of(&builder, &inst, ir_inst(function, inst.b)->bits, dividend);
  if (inst.op == IR_SREM || inst.op == IR_UREM)
    result = ir_binary(&builder, IR_SUB, inst.a, ir_binary(&builder, IR_MUL, result, inst.b));
  ir_replace(function, value, result);
}

typedef struct {
  IrValue value;
  Bounds dividend;
} Division;

// The smaller a dividend is known to be, the narrower the product.
bool expand_divisions(Pass *pass) {
  IrFunction *function = pass->function;
  IrValue first = 1;
  while (first < function->insts.count && !should_expand(pass, ir_inst(function, first))) first++;
  if (first == function->insts.count) return false;
  VECTOR(Division) divisions = {0};
  Facts facts = facts_new(pass);
  FOR_EACH_IN(block, facts.tree->preorder, pass_order(pass)->count) {
    facts_enter_block(&facts, block);
    IR_FOR_EACH_INST (value, function, block) {
      facts_learn(&facts, value);
      const IrInst *inst = ir_inst(function, value);
      if (should_expand(pass, inst))
        VECTOR_PUSH_IN(pass->scratch, &divisions, (Division){value, facts_bounds(&facts, inst->a)});
    }
  }
  for (uint32_t i = 0; i < divisions.count; i++)
    expand(function, divisions.items[i].value, divisions.items[i].dividend);
  return true;
}

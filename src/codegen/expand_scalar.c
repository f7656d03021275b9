// Operations spelt out in simpler ones, without a branch. Those that need no more than arithmetic
// and selection serve for vectors too.
#include "codegen/expand.h"

static IrValue choose_extreme(IrBuilder *builder, IrInst inst) {
  static const IrCondition conditions[] = {IR_SLT, IR_SGT, IR_ULT, IR_UGT};
  return ir_select(builder, ir_compare(builder, conditions[inst.op - IR_SMIN], inst.a, inst.b),
                   inst.a, inst.b);
}

// All ones where the value is negative.
static IrValue sign_of(IrBuilder *builder, IrValue value) {
  MachineType type = ir_type(builder->function, value);
  if (mt_is_vector(type)) return compare_with(builder, IR_SLT, value, 0);
  return ir_binary(builder, IR_ASHR, value, ir_const(builder->function, MT_I32, mt_bits(type) - 1));
}

static IrValue absolute(IrBuilder *builder, IrValue value) {
  IrValue sign = sign_of(builder, value);
  return ir_binary(builder, IR_SUB, ir_binary(builder, IR_XOR, value, sign), sign);
}

static IrValue rotate(IrBuilder *builder, IrInst inst) {
  int64_t mask = mt_bits(mt_lane(inst.type)) - 1;
  IrValue count = ir_binary_const(builder, IR_AND, inst.b, mask);
  IrValue rest = ir_binary_const(builder, IR_AND, ir_unary(builder, IR_NEG, inst.b), mask);
  IrValue up = ir_binary(builder, IR_SHL, inst.a, inst.op == IR_ROTL ? count : rest);
  return ir_binary(builder, IR_OR, up,
                   ir_binary(builder, IR_LSHR, inst.a, inst.op == IR_ROTL ? rest : count));
}

// Adds up neighbouring bits, then pairs, then nibbles, and at last all bytes with one product.
static IrValue count_bits(IrBuilder *builder, IrInst inst) {
  IrValue odd = ir_binary_const(builder, IR_AND, ir_binary_const(builder, IR_LSHR, inst.a, 1),
                                0x5555555555555555);
  IrValue pairs = ir_binary(builder, IR_SUB, inst.a, odd);
  IrValue upper = ir_binary_const(builder, IR_AND, ir_binary_const(builder, IR_LSHR, pairs, 2),
                                  0x3333333333333333);
  IrValue nibbles = ir_binary(builder, IR_ADD,
                              ir_binary_const(builder, IR_AND, pairs, 0x3333333333333333), upper);
  IrValue sums = ir_binary(builder, IR_ADD, nibbles, ir_binary_const(builder, IR_LSHR, nibbles, 4));
  IrValue bytes = ir_binary_const(builder, IR_AND, sums, 0x0f0f0f0f0f0f0f0f);
  IrValue total = ir_binary_const(builder, IR_MUL, bytes, 0x0101010101010101);
  return ir_binary_const(builder, IR_LSHR, total, mt_bits(inst.type) - 8);
}

// A count in a double word, from those in its halves.
static IrValue count_in_halves(IrBuilder *builder, IrInst inst) {
  IrValue low = low_word(builder, inst.a);
  IrValue high = high_word(builder, inst.a);
  IrValue first = inst.op == IR_CLZ ? high : low;
  IrValue near = ir_unary(builder, inst.op, first);
  IrValue far = ir_unary(builder, inst.op, inst.op == IR_CLZ ? low : high);
  IrValue count = inst.op == IR_POPCOUNT
                      ? ir_binary(builder, IR_ADD, near, far)
                      : ir_select(builder, compare_with(builder, IR_NE, first, 0), near,
                                  ir_binary_const(builder, IR_ADD, far, mt_bits(inst.type) / 2));
  return ir_resize(builder, inst.type, count, false);
}

// Long multiplication with a word for a digit, in which no sum can overflow. A negative factor
// counts as too large by the whole range, which adds the other factor to the upper half.
static IrValue wide_high_product(IrBuilder *builder, IrInst inst) {
  int64_t word_bits = mt_bits(inst.type) / 2;
  IrValue digits[2][2];
  for (unsigned i = 0; i < 2; i++) {
    digits[i][0] = ir_resize(builder, inst.type, low_word(builder, inst.values[i]), false);
    digits[i][1] = ir_binary_const(builder, IR_LSHR, inst.values[i], word_bits);
  }
  IrValue lowest = ir_binary(builder, IR_MUL, digits[0][0], digits[1][0]);
  IrValue first = ir_binary(builder, IR_MUL, digits[0][1], digits[1][0]);
  first = ir_binary(builder, IR_ADD, first, ir_binary_const(builder, IR_LSHR, lowest, word_bits));
  IrValue second = ir_binary(builder, IR_MUL, digits[0][0], digits[1][1]);
  second = ir_binary(builder, IR_ADD, second,
                     ir_resize(builder, inst.type, low_word(builder, first), false));
  IrValue high = ir_binary(builder, IR_MUL, digits[0][1], digits[1][1]);
  high = ir_binary(builder, IR_ADD, high, ir_binary_const(builder, IR_LSHR, first, word_bits));
  high = ir_binary(builder, IR_ADD, high, ir_binary_const(builder, IR_LSHR, second, word_bits));
  for (unsigned i = 0; i < 2 && inst.op == IR_SMUL_HIGH; i++) {
    IrValue excess = ir_binary(builder, IR_AND, sign_of(builder, inst.values[i]), inst.values[!i]);
    high = ir_binary(builder, IR_SUB, high, excess);
  }
  return high;
}

static IrValue narrow_high_product(IrBuilder *builder, IrInst inst) {
  bool is_signed = inst.op == IR_SMUL_HIGH;
  IrValue a = ir_resize(builder, MT_I32, inst.a, is_signed);
  IrValue product = ir_binary(builder, IR_MUL, a, ir_resize(builder, MT_I32, inst.b, is_signed));
  return ir_resize(builder, inst.type,
                   ir_binary_const(builder, IR_LSHR, product, mt_bits(inst.type)), false);
}

// Whether a 32-bit conversion had better not go through a 64-bit one, which would take two words.
static bool avoids_wide_conversion(const IrBuilder *builder, MachineType floating) {
  return double_word(builder->function) == MT_I64 && floating != MT_F80;
}

// The value moves down into the signed range and back up, which is exact in a double. The sum is
// a negative zero when rounding downwards, hence its absolute value.
static IrValue word_to_float(IrBuilder *builder, IrInst inst) {
  IrValue middle = ir_const(builder->function, MT_I32, INT32_MIN);
  IrValue lowered =
      ir_convert(builder, IR_SINT_TO_FLOAT, MT_F64, ir_binary(builder, IR_XOR, inst.a, middle));
  IrValue sum =
      ir_binary(builder, IR_FADD, lowered, ir_convert(builder, IR_UINT_TO_FLOAT, MT_F64, middle));
  IrValue exact = ir_unary(builder, IR_FABS, sum);
  return inst.type == MT_F64 ? exact : ir_convert(builder, IR_FCONVERT, inst.type, exact);
}

// A value with its top bit set is halved and then doubled. The bit that falls off is kept in the
// lowest place, where it still decides the rounding; an f80 has room to add it back instead.
static IrValue unsigned_to_float(IrBuilder *builder, IrInst inst) {
  bool is_narrow = ir_type(builder->function, inst.a) == MT_I32;
  if (is_narrow && avoids_wide_conversion(builder, inst.type)) return word_to_float(builder, inst);
  if (is_narrow)
    return ir_convert(builder, IR_SINT_TO_FLOAT, inst.type,
                      ir_resize(builder, MT_I64, inst.a, false));
  IrValue half = ir_binary_const(builder, IR_LSHR, inst.a, 1);
  IrValue odd = ir_binary_const(builder, IR_AND, inst.a, 1);
  if (inst.type == MT_F80) {
    IrValue exact = ir_convert(builder, IR_SINT_TO_FLOAT, inst.type, half);
    IrValue doubled = ir_binary(builder, IR_FADD, exact, exact);
    return ir_binary(builder, IR_FADD, doubled,
                     ir_convert(builder, IR_SINT_TO_FLOAT, inst.type, odd));
  }
  IrValue is_large = compare_with(builder, IR_SLT, inst.a, 0);
  IrValue fitting = ir_select(builder, is_large, ir_binary(builder, IR_OR, half, odd), inst.a);
  IrValue converted = ir_convert(builder, IR_SINT_TO_FLOAT, inst.type, fitting);
  return ir_select(builder, is_large, ir_binary(builder, IR_FADD, converted, converted), converted);
}

// A value beyond the signed range loses the top bit's worth before the signed conversion, and gets
// that bit back after.
static IrValue float_to_unsigned(IrBuilder *builder, IrInst inst) {
  IrFunction *function = builder->function;
  MachineType from = ir_type(function, inst.a);
  if (inst.type == MT_I32 && !avoids_wide_conversion(builder, from))
    return ir_resize(builder, MT_I32, ir_convert(builder, IR_FLOAT_TO_SINT, MT_I64, inst.a), false);
  unsigned top = mt_bits(inst.type) - 1;
  IrValue limit = ir_convert(builder, IR_UINT_TO_FLOAT, from,
                             ir_const(function, inst.type, (int64_t)((uint64_t)1 << top)));
  IrValue is_large = ir_compare(builder, IR_FGE, inst.a, limit);
  IrValue excess = ir_select(builder, is_large, limit, ir_const(function, from, 0));
  IrValue converted =
      ir_convert(builder, IR_FLOAT_TO_SINT, inst.type, ir_binary(builder, IR_FSUB, inst.a, excess));
  IrValue top_bit =
      ir_binary_const(builder, IR_SHL, ir_resize(builder, inst.type, is_large, false), top);
  return ir_binary(builder, IR_XOR, converted, top_bit);
}

// For a type that no register holds: chooses between addresses.
static IrValue select_in_memory(IrBuilder *builder, IrInst inst) {
  IrValue slots[2];
  for (unsigned i = 0; i < 2; i++) {
    slots[i] = temporary_slot(builder->function, inst.type);
    ir_store(builder, slots[i], inst.values[1 + i], (IrAccess){0});
  }
  return ir_load(builder, inst.type, ir_select(builder, inst.a, slots[0], slots[1]), (IrAccess){0});
}

static IrValue overflows_word(IrBuilder *builder, IrOverflow operation, IrValue a, IrValue b) {
  return ir_build(
      builder,
      (IrInst){.op = IR_OVERFLOWS, .type = MT_I32, .detail = (uint8_t)operation, .a = a, .b = b});
}

// Unless both high words are in use, only one cross product is not zero.
static IrValue product_overflows(IrBuilder *builder, IrValue a, IrValue b) {
  IrValue lows[] = {low_word(builder, a), low_word(builder, b)};
  IrValue highs[] = {high_word(builder, a), high_word(builder, b)};
  IrValue a_is_wide = compare_with(builder, IR_NE, highs[0], 0);
  IrValue result = ir_binary(builder, IR_AND, a_is_wide, compare_with(builder, IR_NE, highs[1], 0));
  IrValue high = ir_binary(builder, IR_OR, highs[0], highs[1]);
  IrValue low = ir_select(builder, a_is_wide, lows[1], lows[0]);
  result = ir_binary(builder, IR_OR, result, overflows_word(builder, IR_UMUL, high, low));
  IrValue cross = ir_binary(builder, IR_MUL, high, low);
  IrValue carry = ir_binary(builder, IR_UMUL_HIGH, lows[0], lows[1]);
  return ir_binary(builder, IR_OR, result, overflows_word(builder, IR_UADD, cross, carry));
}

// The magnitudes' product may reach the sign bit only as the most negative value.
static IrValue signed_product_overflows(IrBuilder *builder, IrValue a, IrValue b) {
  IrValue sizes[] = {absolute(builder, a), absolute(builder, b)};
  IrValue product = ir_binary(builder, IR_MUL, sizes[0], sizes[1]);
  IrValue allowance = sign_of(builder, ir_binary(builder, IR_XOR, a, b));
  IrValue both =
      ir_binary(builder, IR_AND, product, ir_binary(builder, IR_ADD, product, allowance));
  IrValue is_too_large = compare_with(builder, IR_SLT, both, 0);
  return ir_binary(builder, IR_OR, is_too_large, product_overflows(builder, sizes[0], sizes[1]));
}

static IrValue double_word_overflows(IrBuilder *builder, IrInst inst) {
  if (inst.detail == IR_UMUL) return product_overflows(builder, inst.a, inst.b);
  if (inst.detail == IR_SMUL) return signed_product_overflows(builder, inst.a, inst.b);
  if (inst.detail == IR_USUB) return ir_compare(builder, IR_ULT, inst.a, inst.b);
  IrValue result = ir_binary(builder, inst.detail == IR_SSUB ? IR_SUB : IR_ADD, inst.a, inst.b);
  if (inst.detail == IR_UADD) return ir_compare(builder, IR_ULT, result, inst.a);
  IrValue changed = ir_binary(builder, IR_XOR, result, inst.a);
  IrValue unlike = ir_binary(builder, IR_XOR, inst.b, inst.detail == IR_SSUB ? inst.a : result);
  return compare_with(builder, IR_SLT, ir_binary(builder, IR_AND, changed, unlike), 0);
}

IrValue expand_scalar(IrBuilder *builder, IrInst inst) {
  if (inst.op >= IR_SMIN && inst.op <= IR_UMAX) return choose_extreme(builder, inst);
  if (inst.op == IR_ABS) return absolute(builder, inst.a);
  if (inst.op == IR_ROTL || inst.op == IR_ROTR) return rotate(builder, inst);
  if (mt_is_vector(inst.type) || inst.type == MT_F128 ||
      ir_type(builder->function, inst.a) == MT_F128)
    return 0;
  bool is_wide = inst.type == double_word(builder->function);
  switch (inst.op) {
  case IR_CLZ ... IR_POPCOUNT:
    return (is_wide ? count_in_halves : count_bits)(builder, inst);
  case IR_SMUL_HIGH:
  case IR_UMUL_HIGH:
    return (is_wide ? wide_high_product : narrow_high_product)(builder, inst);
  case IR_UINT_TO_FLOAT:
    return unsigned_to_float(builder, inst);
  case IR_FLOAT_TO_UINT:
    return float_to_unsigned(builder, inst);
  case IR_SELECT:
    return select_in_memory(builder, inst);
  case IR_OVERFLOWS:
    return double_word_overflows(builder, inst);
  default:
    return 0;
  }
}

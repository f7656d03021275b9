// Rules for bitwise operations and shifts.
#include "opt/simplify/simplifier.h"

enum { DEEPEST_STRIP = 3, LARGEST_SCALE_LOG2 = 3 };

static IrValue strip(Simplifier *simplifier, IrValue value, uint64_t wanted, unsigned depth) {
  IrInst inst = inst_of(simplifier, value);
  if (!has_bounds(inst.type) || depth == DEEPEST_STRIP) return value;
  wanted &= unsigned_max(inst.type);
  uint64_t mask = 0;
  switch (inst.op) {
  case IR_AND:
    if (!is_constant(simplifier, inst.b, &mask) || wanted & ~mask) return value;
    return strip(simplifier, inst.a, wanted, depth + 1);
  case IR_ADD:
  case IR_OR:
  case IR_XOR:
    mask = inst.op == IR_ADD ? bits_up_to(wanted) : wanted;
    if (!(bounds_of(simplifier, inst.b).bits & mask))
      return strip(simplifier, inst.a, wanted, depth + 1);
    if (!(bounds_of(simplifier, inst.a).bits & mask))
      return strip(simplifier, inst.b, wanted, depth + 1);
    if (!has_one_use(simplifier, value)) return value;
    IrValue a = strip(simplifier, inst.a, mask, depth + 1);
    IrValue b = strip(simplifier, inst.b, mask, depth + 1);
    return a == inst.a && b == inst.b ? value : make_binary(simplifier, inst.op, a, b);
  case IR_SEXT:
  case IR_ZEXT: {
    IrInst narrow = inst_of(simplifier, inst.a);
    if (wanted > unsigned_max(narrow.type)) return value;
    if (narrow.op == IR_TRUNC && type_of(simplifier, narrow.a) == inst.type) return narrow.a;
    if (inst.op == IR_ZEXT || !has_one_use(simplifier, value)) return value;
    return make_conversion(simplifier, IR_ZEXT, inst.type, inst.a);
  }
  case IR_ASHR:
    // Under a sum it would only lose the sum its bounds.
    if (depth || !is_constant(simplifier, inst.b, &mask) || !has_one_use(simplifier, value))
      return value;
    if (mask >= mt_bits(inst.type) || wanted > unsigned_max(inst.type) >> mask) return value;
    return make_binary(simplifier, IR_LSHR, inst.a, inst.b);
  default:
    return value;
  }
}

IrValue keeping_bits(Simplifier *simplifier, IrValue value, uint64_t wanted) {
  return strip(simplifier, value, wanted, 0);
}

static IrValue logic_with_constant(Simplifier *simplifier, IrInst inst, uint64_t bits) {
  IrInst left = inst_of(simplifier, inst.a);
  uint64_t possible = bounds_of(simplifier, inst.a).bits;
  uint64_t inner = 0;
  if (inst.op == IR_AND ? !(possible & ~bits) : !bits) return inst.a;
  if (inst.op == IR_OR && !(possible & ~bits)) return inst.b;
  if (has_constant(simplifier, left, inst.op, &inner))
    return make_binary(simplifier, inst.op, left.a,
                       make_binary(simplifier, inst.op, left.b, inst.b));
  if (inst.op == IR_OR && has_constant(simplifier, left, IR_XOR, &inner) && !(possible & bits))
    return make_with_constant(simplifier, IR_XOR, left.a, inner | bits);
  if (inst.op == IR_XOR) {
    if (bits == UINT64_MAX) return make_unary(simplifier, IR_NOT, inst.a);
    if (left.op == IR_NOT) return make_with_constant(simplifier, IR_XOR, left.a, ~bits);
    if (bits == 1 && left.op == IR_COMPARE)
      return make_comparison(simplifier, ir_inverted(left.condition), left.a, left.b);
    return 0;
  }
  if (inst.op == IR_AND && has_constant(simplifier, left, IR_OR, &inner) && !(bits & ~inner))
    return inst.b;
  IrValue stripped = keeping_bits(simplifier, inst.a, inst.op == IR_AND ? bits : ~bits);
  return stripped == inst.a ? 0 : make_binary(simplifier, inst.op, stripped, inst.b);
}

// A shift count without the extension, or the mask, that does not change it modulo the width.
static IrValue bare_count(const Simplifier *simplifier, IrValue count, unsigned width) {
  for (;;) {
    IrInst inst = inst_of(simplifier, count);
    uint64_t mask = 0;
    bool is_resize =
        inst.op >= IR_TRUNC && inst.op <= IR_ZEXT && type_of(simplifier, inst.a) <= MT_I64;
    if (!is_resize && !(has_constant(simplifier, inst, IR_AND, &mask) && mask == width - 1))
      return count;
    count = inst.a;
  }
}

// Whether two counts add up to a multiple of the width.
static bool are_complements(const Simplifier *simplifier, IrValue count, IrValue other,
                            unsigned width) {
  uint64_t bits = 0;
  uint64_t other_bits = 0;
  if (is_constant(simplifier, count, &bits))
    return is_constant(simplifier, other, &other_bits) && bits + other_bits == width;
  IrInst inst = inst_of(simplifier, bare_count(simplifier, other, width));
  count = bare_count(simplifier, count, width);
  if (inst.op == IR_NEG) return bare_count(simplifier, inst.a, width) == count;
  return inst.op == IR_SUB && is_exactly(simplifier, inst.a, width) &&
         bare_count(simplifier, inst.b, width) == count;
}

static IrValue find_rotation(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  unsigned width = mt_bits(inst.type);
  if (left.op != IR_SHL || right.op != IR_LSHR || left.a != right.a || !has_bounds(inst.type))
    return 0;
  // With a count of 0, only OR gives the value back.
  if (inst.op != IR_OR && op_of(simplifier, left.b) != IR_CONST) return 0;
  if (are_complements(simplifier, left.b, right.b, width))
    return make_binary(simplifier, IR_ROTL, left.a, bare_count(simplifier, left.b, width));
  if (are_complements(simplifier, right.b, left.b, width))
    return make_binary(simplifier, IR_ROTR, left.a, bare_count(simplifier, right.b, width));
  return 0;
}

// (x & y) ^ (~x & z), as hash functions have it, is z ^ (x & (y ^ z)).
static IrValue find_bit_choice(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  if (left.op != IR_AND || right.op != IR_AND || !has_one_use(simplifier, inst.a) ||
      !has_one_use(simplifier, inst.b))
    return 0;
  if (op_of(simplifier, right.a) != IR_NOT) right = commuted(right);
  IrInst inverse = inst_of(simplifier, right.a);
  if (left.a != inverse.a) left = commuted(left);
  if (inverse.op != IR_NOT || left.a != inverse.a) return 0;
  IrValue difference = make_binary(simplifier, IR_XOR, left.b, right.b);
  return make_binary(simplifier, IR_XOR, make_binary(simplifier, IR_AND, difference, left.a),
                     right.b);
}

// (x & y) | (x & z) is x & (y | z), and likewise for the other pairs that distribute.
static IrValue factor_out(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  IrInst right = inst_of(simplifier, inst.b);
  if (left.op != right.op || !has_one_use(simplifier, inst.a) || !has_one_use(simplifier, inst.b))
    return 0;
  if (is_extension(left.op) && type_of(simplifier, left.a) == type_of(simplifier, right.a) &&
      type_of(simplifier, left.a) >= MT_I32)
    return make_conversion(simplifier, left.op, inst.type,
                           make_binary(simplifier, inst.op, left.a, right.a));
  if (left.op != (inst.op == IR_AND ? IR_OR : IR_AND)) return 0;
  if (left.a != right.a && left.a != right.b) left = commuted(left);
  if (left.a != right.a) right = commuted(right);
  if (left.a != right.a) return 0;
  return make_binary(simplifier, left.op, left.a,
                     make_binary(simplifier, inst.op, left.b, right.b));
}

static IrValue logic_one_way(Simplifier *simplifier, IrInst inst) {
  IrInst left = inst_of(simplifier, inst.a);
  uint64_t bits = 0;
  if (left.op == IR_NOT && left.a == inst.b)
    return constant(simplifier, inst.type, inst.op == IR_AND ? 0 : UINT64_MAX);
  if (left.op >= IR_AND && left.op <= IR_XOR && (left.a == inst.b || left.b == inst.b)) {
    if (inst.op == IR_XOR && left.op == IR_XOR) return left.a == inst.b ? left.b : left.a;
    if (inst.op != IR_XOR && left.op != IR_XOR) return inst.op == left.op ? inst.a : inst.b;
  }
  if (inst.op != IR_AND && has_constant(simplifier, left, inst.op, &bits) &&
      has_one_use(simplifier, inst.a))
    return make_binary(simplifier, inst.op, make_binary(simplifier, inst.op, left.a, inst.b),
                       left.b);
  if (inst.op == IR_AND) return 0;
  IrValue result = find_rotation(simplifier, inst);
  return result ? result : find_bit_choice(simplifier, inst);
}

// A double word that is built from its halves.
static IrValue find_pair(Simplifier *simplifier, IrInst inst) {
  IrInst low = inst_of(simplifier, inst.a);
  IrInst high = inst_of(simplifier, inst.b);
  if (low.op != IR_ZEXT || high.op != IR_PAIR || !is_exactly(simplifier, high.a, 0)) return 0;
  high.a = make_conversion(simplifier, IR_ZEXT, MT_I64, low.a);
  return make(simplifier, high);
}

static IrValue simplify_not(Simplifier *simplifier, IrInst inst) {
  IrInst operand = inst_of(simplifier, inst.a);
  uint64_t bits = 0;
  if (operand.op == inst.op) return operand.a;
  if (inst.op == IR_BSWAP || !has_one_use(simplifier, inst.a)) return 0;
  if (operand.op == IR_NEG) return make_with_constant(simplifier, IR_ADD, operand.a, UINT64_MAX);
  if (has_constant(simplifier, operand, IR_ADD, &bits))
    return make_binary(simplifier, IR_SUB, constant(simplifier, inst.type, ~bits), operand.a);
  if (has_constant(simplifier, operand, IR_XOR, &bits))
    return make_with_constant(simplifier, IR_XOR, operand.a, ~bits);
  return 0;
}

IrValue simplify_logic(Simplifier *simplifier, IrInst inst) {
  uint64_t bits = 0;
  if (inst.op == IR_NOT || inst.op == IR_BSWAP) return simplify_not(simplifier, inst);
  if (inst.a == inst.b) return inst.op == IR_XOR ? constant(simplifier, inst.type, 0) : inst.a;
  if (is_constant(simplifier, inst.b, &bits)) return logic_with_constant(simplifier, inst, bits);
  if (inst.type == MT_I128 && inst.b == constant(simplifier, inst.type, 0))
    return inst.op == IR_AND ? inst.b : inst.a;
  IrValue result = in_either_order(simplifier, inst, logic_one_way);
  if (!result) result = factor_out(simplifier, inst);
  if (!result && inst.op != IR_XOR) result = merge_comparisons(simplifier, inst);
  if (!result && inst.op != IR_AND && inst.type == MT_I128)
    result = in_either_order(simplifier, inst, find_pair);
  return result;
}

static IrValue shift_double_word(Simplifier *simplifier, IrInst inst, uint64_t count) {
  IrInst left = inst_of(simplifier, inst.a);
  if (count < 64) return 0;
  if (inst.op == IR_SHL) {
    IrValue low = make_conversion(simplifier, IR_TRUNC, MT_I64, inst.a);
    IrValue high = make_with_constant(simplifier, IR_SHL, low, count - 64);
    IrValue zero = constant(simplifier, MT_I64, 0);
    return make(simplifier, (IrInst){.op = IR_PAIR, .type = MT_I128, .a = zero, .b = high});
  }
  if (left.op == IR_ZEXT) return constant(simplifier, MT_I128, 0);
  if (left.op != IR_PAIR) return 0;
  return make_conversion(simplifier, inst.op == IR_ASHR ? IR_SEXT : IR_ZEXT, MT_I128,
                         make_with_constant(simplifier, inst.op, left.b, count - 64));
}

// A shift one way of a shift the other way, which is `left`.
static IrValue undo_shift(Simplifier *simplifier, IrInst inst, uint64_t count, IrInst left,
                          uint64_t inner) {
  unsigned width = mt_bits(inst.type);
  bool lost_nothing =
      left.op == IR_SHL
          ? inst.op == IR_ASHR && left.flags & IR_NO_SIGNED_WRAP
          : left.flags & IR_EXACT || !(bounds_of(simplifier, left.a).bits & ((1ULL << inner) - 1));
  if (inst.op == IR_ASHR && !lost_nothing) {
    unsigned kept = width - (unsigned)count;
    if (count != inner || kept < 8 || !is_power_of_two(kept)) return 0;
    IrValue narrow = make_conversion(simplifier, IR_TRUNC, mt_integer(kept / 8), left.a);
    return make_conversion(simplifier, IR_SEXT, inst.type, narrow);
  }
  bool is_field = left.op == IR_LSHR && count > LARGEST_SCALE_LOG2;
  if (!lost_nothing && ((count != inner && !is_field) || !has_one_use(simplifier, inst.a)))
    return 0;
  IrValue shifted = count > inner ? make_with_constant(simplifier, inst.op, left.a, count - inner)
                                  : make_with_constant(simplifier, left.op, left.a, inner - count);
  if (lost_nothing) return shifted;
  uint64_t mask = inst.op == IR_SHL ? UINT64_MAX << count : unsigned_max(inst.type) >> count;
  return make_with_constant(simplifier, IR_AND, shifted, mask);
}

// Whether to move a constant's AND, OR or XOR from before a shift to after it. A left shift does so
// only to meet a right shift, and not if an address could do it for nothing.
static bool should_shift_first(const Simplifier *simplifier, IrInst inst, uint64_t count) {
  IrInst left = inst_of(simplifier, inst.a);
  uint64_t bits = 0;
  if (left.op < IR_AND || left.op > IR_XOR || !is_constant(simplifier, left.b, &bits) ||
      !has_one_use(simplifier, inst.a))
    return false;
  if (inst.op != IR_SHL)
    return left.op != IR_AND || bits != zero_extend(UINT64_MAX, mt_bits(inst.type) / 2);
  return count > LARGEST_SCALE_LOG2 && left.op == IR_AND && has_one_use(simplifier, left.a) &&
         has_constant(simplifier, inst_of(simplifier, left.a), IR_LSHR, &bits);
}

// A bit field that is widened and then shifted left can be shifted first, if it has the room.
static IrValue shift_narrow_field(Simplifier *simplifier, IrInst inst, uint64_t count) {
  IrInst wide = inst_of(simplifier, inst.a);
  if (wide.op != IR_ZEXT || !has_one_use(simplifier, inst.a) ||
      type_of(simplifier, wide.a) != MT_I32 || count >= 31)
    return 0;
  IrInst shift = {.op = IR_SHL, .type = MT_I32, .a = wide.a};
  if (!should_shift_first(simplifier, shift, count) ||
      !bounds_within(bounds_of(simplifier, wide.a), 0, INT32_MAX >> count))
    return 0;
  return make_conversion(simplifier, IR_ZEXT, inst.type,
                         make_with_constant(simplifier, IR_SHL, wide.a, count));
}

static IrValue shift_by_constant(Simplifier *simplifier, IrInst inst, uint64_t count) {
  IrInst left = inst_of(simplifier, inst.a);
  unsigned width = mt_bits(inst.type);
  uint64_t inner = 0;
  if (left.op >= IR_SHL && left.op <= IR_ASHR && is_constant(simplifier, left.b, &inner) &&
      inner < width) {
    if (left.op == inst.op && count + inner >= width && inst.op != IR_ASHR)
      return constant(simplifier, inst.type, 0);
    if (left.op == inst.op)
      return make_flagged(simplifier, inst.op, left.a,
                          constant(simplifier, inst.type, MIN(count + inner, width - 1)),
                          inst.flags & left.flags);
    IrValue result = (left.op == IR_SHL) != (inst.op == IR_SHL)
                         ? undo_shift(simplifier, inst, count, left, inner)
                         : 0;
    if (result) return result;
  }
  if (inst.op == IR_SHL && has_constant(simplifier, left, IR_MUL, &inner) &&
      has_one_use(simplifier, inst.a) && count < width - 1)
    return make_flagged(simplifier, IR_MUL, inst.a, constant(simplifier, inst.type, 1ULL << count),
                        inst.flags);
  if (should_shift_first(simplifier, inst, count))
    return make_binary(simplifier, left.op, make_binary(simplifier, inst.op, left.a, inst.b),
                       make_binary(simplifier, inst.op, left.b, inst.b));
  IrValue narrow_field = inst.op == IR_SHL ? shift_narrow_field(simplifier, inst, count) : 0;
  if (narrow_field) return narrow_field;
  uint64_t wanted = inst.op == IR_SHL ? unsigned_max(inst.type) >> count : UINT64_MAX << count;
  IrValue stripped = keeping_bits(simplifier, inst.a, wanted);
  return stripped == inst.a ? 0 : make_binary(simplifier, inst.op, stripped, inst.b);
}

IrValue simplify_shift(Simplifier *simplifier, IrInst inst) {
  IrInst right = inst_of(simplifier, inst.b);
  bool is_rotation = inst.op >= IR_ROTL;
  uint64_t count = 0;
  if (inst.op == IR_ASHR && is_non_negative(simplifier, inst.a))
    return make_flagged(simplifier, IR_LSHR, inst.a, inst.b, inst.flags);
  if (!is_constant(simplifier, inst.b, &count)) {
    IrValue bare =
        is_extension(right.op) && type_of(simplifier, right.a) >= MT_I32 ? right.a : inst.b;
    if (is_rotation) bare = bare_count(simplifier, inst.b, mt_bits(inst.type));
    return bare == inst.b ? 0 : make_flagged(simplifier, inst.op, inst.a, bare, inst.flags);
  }
  if (!count) return inst.a;
  if (is_rotation || count >= mt_bits(inst.type)) return 0;
  if (inst.type == MT_I128) return shift_double_word(simplifier, inst, count);
  if (right.type != inst.type)
    return make_flagged(simplifier, inst.op, inst.a, constant(simplifier, inst.type, count),
                        inst.flags);
  return shift_by_constant(simplifier, inst, count);
}

#include "opt/analysis/bounds.h"

typedef __int128 Wide;

// A range before it is cut to a type.
typedef struct {
  Wide low;
  Wide high;
} WideRange;

// Lets the range and the bits narrow each other.
static Bounds tightened(Bounds bounds) {
  if ((int64_t)bounds.bits >= 0) bounds.low = MAX(bounds.low, 0);
  if (bounds.low >= 0 && bounds.high >= 0) {
    bounds.bits &= bits_up_to((uint64_t)bounds.high);
    bounds.high = MIN(bounds.high, (int64_t)bounds.bits);
  }
  return bounds;
}

static Bounds with_bits(MachineType type, uint64_t bits) {
  Bounds bounds = bounds_of_type(type);
  bounds.bits = (uint64_t)sign_extend(bits, mt_bits(type));
  return bounds;
}

static bool range_fits(WideRange range, MachineType type) {
  return range.low >= signed_min(type) && range.high <= signed_max(type);
}

static Bounds from_range(const IrInst *inst, WideRange range, uint64_t bits) {
  Bounds bounds = with_bits(inst->type, bits);
  bool overlaps = range.low <= bounds.high && range.high >= bounds.low;
  if (range_fits(range, inst->type) || (inst->flags & IR_NO_SIGNED_WRAP && overlaps)) {
    bounds.low = (int64_t)MAX(range.low, bounds.low);
    bounds.high = (int64_t)MIN(range.high, bounds.high);
  }
  return bounds;
}

static WideRange arithmetic_range(IrOp op, Bounds a, Bounds b) {
  if (op == IR_ADD) return (WideRange){(Wide)a.low + b.low, (Wide)a.high + b.high};
  if (op == IR_SUB) return (WideRange){(Wide)a.low - b.high, (Wide)a.high - b.low};
  Wide corners[] = {(Wide)a.low * b.high, (Wide)a.high * b.low, (Wide)a.high * b.high};
  WideRange range = {(Wide)a.low * b.low, (Wide)a.low * b.low};
  for (size_t i = 0; i < COUNT_OF(corners); i++) {
    range.low = MIN(range.low, corners[i]);
    range.high = MAX(range.high, corners[i]);
  }
  return range;
}

bool bounds_rule_out_wrap(IrOp op, MachineType type, Bounds a, Bounds b) {
  return range_fits(arithmetic_range(op, a, b), type);
}

// Every bit from the lowest that is set.
static uint64_t bits_from(uint64_t bits) { return bits | -bits; }

static Bounds of_arithmetic(const IrInst *inst, IrOp op, Bounds a, Bounds b) {
  uint64_t bits = bits_from(a.bits | b.bits);
  if (op == IR_MUL) bits = bits_from((a.bits & -a.bits) * (b.bits & -b.bits));
  if (op == IR_ADD && !(a.bits & b.bits)) bits = a.bits | b.bits;
  return from_range(inst, arithmetic_range(op, a, b), bits);
}

static Bounds between(int64_t low, int64_t high) { return (Bounds){low, high, UINT64_MAX}; }

static Bounds of_shift(const IrInst *inst, Bounds a, Bounds count) {
  int64_t width = mt_bits(inst->type);
  bool is_known = bounds_within(count, 0, width - 1);
  int least = is_known ? (int)count.low : 0;
  int most = is_known ? (int)count.high : (int)width - 1;
  if (inst->op == IR_SHL) {
    Wide low = a.low * ((Wide)1 << (a.low < 0 ? most : least));
    Wide high = a.high * ((Wide)1 << (a.high < 0 ? least : most));
    return from_range(inst, (WideRange){low, high},
                      least == most ? a.bits << least : bits_from(a.bits << least));
  }
  if (inst->op == IR_LSHR && a.low < 0) {
    uint64_t bits = (a.bits & unsigned_max(inst->type)) >> least;
    return with_bits(inst->type, least == most ? bits : bits_up_to(bits));
  }
  return (Bounds){a.low >> (a.low < 0 ? least : most), a.high >> (a.high < 0 ? most : least),
                  least == most ? (uint64_t)((int64_t)a.bits >> least) : UINT64_MAX};
}

static Bounds of_division(const IrInst *inst, Bounds a, Bounds b) {
  Bounds any = bounds_of_type(inst->type);
  if (b.low < 0 || b.high <= 0) {
    bool shrinks = inst->op != IR_SDIV && a.low >= 0 && b.low < 0;
    return shrinks ? between(0, a.high) : any;
  }
  int64_t least = MAX(b.low, 1);
  switch (inst->op) {
  case IR_UDIV:
    if (a.low < 0)
      return least > 1 ? between(0, (int64_t)(unsigned_max(inst->type) / (uint64_t)least)) : any;
    FALLTHROUGH;
  case IR_SDIV:
    return between(a.low / (a.low < 0 ? least : b.high), a.high / (a.high < 0 ? b.high : least));
  case IR_UREM:
    return between(0, a.low < 0 ? b.high - 1 : MIN(a.high, b.high - 1));
  default:
    return between(a.low < 0 ? 1 - b.high : 0, MAX(0, MIN(a.high, b.high - 1)));
  }
}

// The least value with only as many significant bits as the operands have.
static int64_t least_alike(Bounds a, Bounds b) {
  int64_t low = MIN(MIN(a.low, b.low), -1);
  int64_t high = MAX(MAX(a.high, b.high), 0);
  return (int64_t)~bits_up_to((uint64_t)(~low | high));
}

static Bounds of_bitwise(IrOp op, Bounds a, Bounds b) {
  int64_t least = least_alike(a, b);
  Bounds bounds = {least, ~least, op == IR_AND ? a.bits & b.bits : a.bits | b.bits};
  if (op == IR_AND) {
    if (a.low >= 0) bounds.high = MIN(bounds.high, a.high);
    if (b.low >= 0) bounds.high = MIN(bounds.high, b.high);
  } else if (op == IR_OR) {
    if (a.low >= 0 && b.low >= 0) bounds.low = MAX(a.low, b.low);
    if (a.high < 0 || b.high < 0) bounds.high = -1;
  }
  return bounds;
}

static Bounds of_extreme(const IrInst *inst, Bounds a, Bounds b) {
  Bounds bounds = bounds_union(a, b);
  if (inst->op == IR_UMIN && bounds.low < 0 && (a.low >= 0 || b.low >= 0))
    return (Bounds){0, a.low >= 0 ? a.high : b.high, bounds.bits};
  if (inst->op >= IR_UMIN && bounds.low < 0) return bounds;
  if (inst->op == IR_SMIN || inst->op == IR_UMIN)
    bounds.high = MIN(a.high, b.high);
  else
    bounds.low = MAX(a.low, b.low);
  return bounds;
}

static Bounds of_unary(const IrInst *inst, MachineType from, Bounds a) {
  switch (inst->op) {
  case IR_NEG:
    return of_arithmetic(inst, IR_SUB, bounds_exactly(0), a);
  case IR_NOT:
    return between(~a.high, ~a.low);
  case IR_ABS:
    return from_range(inst, (WideRange){0, MAX(-(Wide)a.low, a.high)}, bits_from(a.bits));
  case IR_CLZ ... IR_POPCOUNT:
    return between(0, mt_bits(inst->type));
  case IR_TRUNC:
    return from_range(inst, (WideRange){a.low, a.high}, a.bits);
  case IR_ZEXT:
    return a.low >= 0 ? a
                      : with_bits(inst->type,
                                  a.bits & unsigned_max(from) >> !!(inst->flags & IR_NON_NEGATIVE));
  case IR_SEXT:
    return a;
  default:
    return bounds_of_type(inst->type);
  }
}

Bounds bounds_of_operation(const IrInst *inst, MachineType operand_type, Bounds a, Bounds b) {
  switch (inst->op) {
  case IR_ADD:
  case IR_SUB:
  case IR_MUL:
    return tightened(of_arithmetic(inst, inst->op, a, b));
  case IR_SDIV ... IR_UREM:
    return tightened(of_division(inst, a, b));
  case IR_AND ... IR_XOR:
    return tightened(of_bitwise(inst->op, a, b));
  case IR_SHL ... IR_ASHR:
    return tightened(of_shift(inst, a, b));
  case IR_SMIN ... IR_UMAX:
    return tightened(of_extreme(inst, a, b));
  default:
    return tightened(of_unary(inst, operand_type, a));
  }
}

// Named by the signed order, then the unsigned.
enum { EQUAL = 1, LESS_BELOW = 2, LESS_ABOVE = 4, GREATER_BELOW = 8, GREATER_ABOVE = 16 };

Orderings orderings_accepted(IrCondition condition) {
  static const Orderings accepted[IR_FEQ] = {[IR_EQ] = EQUAL,
                                             [IR_SLT] = LESS_BELOW | LESS_ABOVE,
                                             [IR_SGT] = GREATER_BELOW | GREATER_ABOVE,
                                             [IR_ULT] = LESS_BELOW | GREATER_BELOW,
                                             [IR_UGT] = LESS_ABOVE | GREATER_ABOVE};
  return accepted[condition & ~1] ^ (condition & 1 ? ALL_ORDERINGS : 0);
}

static Orderings orderings_of_one_sign(int64_t a_low, int64_t a_high, int64_t b_low,
                                       int64_t b_high) {
  if (a_low > a_high || b_low > b_high) return 0;
  return (a_low < b_high ? LESS_BELOW : 0) | (a_high > b_low ? GREATER_ABOVE : 0) |
         (a_low <= b_high && b_low <= a_high ? EQUAL : 0);
}

Orderings orderings_possible(Bounds a, Bounds b) {
  Orderings possible = orderings_of_one_sign(MAX(a.low, 0), a.high, MAX(b.low, 0), b.high) |
                       orderings_of_one_sign(a.low, MIN(a.high, -1), b.low, MIN(b.high, -1));
  if (a.low < 0 && b.high >= 0) possible |= LESS_ABOVE;
  if (a.high >= 0 && b.low < 0) possible |= GREATER_BELOW;
  if (b.low == b.high && (uint64_t)b.low & ~a.bits) possible &= ~EQUAL;
  return possible;
}

static Bounds narrowed(Bounds a, IrCondition condition, Bounds b) {
  bool is_strict =
      condition == IR_SLT || condition == IR_SGT || condition == IR_ULT || condition == IR_UGT;
  switch (condition) {
  case IR_EQ:
    return (Bounds){MAX(a.low, b.low), MIN(a.high, b.high), a.bits & b.bits};
  case IR_NE:
    if (b.low != b.high || a.low == a.high) return a;
    return (Bounds){a.low + (a.low == b.low), a.high - (a.high == b.low), a.bits};
  case IR_ULT:
  case IR_ULE:
    if (b.low < 0) return a;
    a.low = MAX(a.low, 0);
    FALLTHROUGH;
  case IR_SLT:
  case IR_SLE:
    if (b.high > INT64_MIN) a.high = MIN(a.high, b.high - is_strict);
    return a;
  case IR_UGT:
  case IR_UGE:
    if (a.low < 0 || b.low < 0) return a;
    FALLTHROUGH;
  default:
    if (b.low < INT64_MAX) a.low = MAX(a.low, b.low + is_strict);
    return a;
  }
}

// An impossible assumption is on a path that never runs, and changes nothing.
Bounds bounds_assuming(Bounds a, IrCondition condition, Bounds b) {
  Bounds result = tightened(narrowed(a, condition, b));
  return result.low <= result.high ? result : a;
}

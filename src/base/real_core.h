// Floating arithmetic done with integers. The compiler folds constants with it, and the runtime
// library computes binary128 with it, so it needs nothing from libc and defines no symbol.
//
// An operation unpacks its operands, computes a result with a few spare bits, and rounds that once
// while packing it. Whatever falls off the end of a significand is ORed into its lowest bit (the
// "sticky" bit): rounding needs to know only whether anything was there.
#ifndef VITRO_BASE_REAL_CORE_H
#define VITRO_BASE_REAL_CORE_H

#include "base/real_format.h"
#include "base/wide.h"

enum { MAX_PRECISION = 113, QUIET_POSITION = WIDE_TOP - 1 };

// A finite value other than zero is REAL_NORMAL here, however small. It is significand / 2^127 *
// 2^exponent, with the significand's top bit set. A NaN has that bit, its quiet bit, then its
// payload. The operands of arithmetic have at most MAX_PRECISION bits.
typedef struct {
  Wide significand;
  int32_t exponent;
  RealClass kind;
  bool is_negative;
} Unpacked;

typedef struct {
  RealRounding rounding;
  unsigned flags;
  bool default_nan_is_negative;
  bool is_tiny_before_rounding; // as on AArch64; x86 looks at the rounded result
} RealEnvironment;

typedef struct {
  uint8_t precision; // counts the leading one
  uint8_t stored_bits;
  uint8_t exponent_bits;
} RealLayout;

static inline RealLayout layout_of(RealFormat format) {
  static const RealLayout layouts[] = {
      [REAL_BINARY16] = {11, 10, 5},     [REAL_BINARY32] = {24, 23, 8},
      [REAL_BINARY64] = {53, 52, 11},    [REAL_X87] = {64, 64, 15}, // stores its leading one
      [REAL_BINARY128] = {113, 112, 15},
  };
  return layouts[format];
}

static inline int32_t exponent_bias(RealLayout layout) {
  return (1 << (layout.exponent_bits - 1)) - 1;
}

static inline unsigned sign_position(RealLayout layout) {
  return layout.stored_bits + layout.exponent_bits;
}

static inline Wide with_sticky(Wide value, bool has_lost_bits) {
  return wide_or(value, wide_of(has_lost_bits));
}

static inline Wide shift_right_sticky(Wide value, int32_t count) {
  if (count >= WIDE_BITS) return wide_of(!wide_is_zero(value));
  return with_sticky(wide_right(value, count), !wide_is_zero(wide_low_bits(value, count)));
}

static inline Unpacked special_value(RealClass kind, bool is_negative) {
  return (Unpacked){kind == REAL_ZERO ? wide_of(0) : wide_bit(WIDE_TOP), 0, kind, is_negative};
}

// The value integer * 2^scale.
static inline Unpacked scaled_integer(bool is_negative, Wide integer, int32_t scale) {
  if (wide_is_zero(integer)) return special_value(REAL_ZERO, is_negative);
  int shift = wide_leading_zeros(integer);
  return (Unpacked){wide_left(integer, shift), scale + WIDE_TOP - shift, REAL_NORMAL, is_negative};
}

static inline Unpacked unpack_integer(Wide integer, bool is_signed) {
  bool is_negative = is_signed && wide_has_bit(integer, WIDE_TOP);
  return scaled_integer(is_negative, is_negative ? wide_negate(integer) : integer, 0);
}

// Bits above the sign are ignored.
static inline Unpacked unpack(RealFormat format, Wide bits) {
  RealLayout layout = layout_of(format);
  int32_t all_ones = (1 << layout.exponent_bits) - 1;
  int32_t biased = (int32_t)wide_low(wide_right(bits, layout.stored_bits)) & all_ones;
  bool is_negative = wide_has_bit(bits, sign_position(layout));
  Wide stored = wide_low_bits(bits, layout.stored_bits);
  if (!biased) {
    return scaled_integer(is_negative, stored, 2 - exponent_bias(layout) - layout.precision);
  }
  Wide significand = wide_or(wide_left(stored, WIDE_BITS - layout.precision), wide_bit(WIDE_TOP));
  RealClass kind = REAL_NORMAL;
  if (biased == all_ones) kind = wide_is_zero(wide_left(significand, 1)) ? REAL_INFINITE : REAL_NAN;
  return (Unpacked){significand, biased - exponent_bias(layout), kind, is_negative};
}

// Drops the lowest `count` bits of the significand, at least one, and rounds what is left.
static inline Wide round_off(Unpacked value, int32_t count, RealRounding rounding, bool *is_exact) {
  enum { HALF = 2, FRACTION = 3 };
  Wide kept = count < WIDE_BITS ? wide_right(value.significand, count) : wide_of(0);
  Wide aligned = count == 1 ? wide_left(value.significand, 1)
                            : shift_right_sticky(value.significand, count - 2);
  unsigned dropped = wide_low(aligned) & FRACTION;
  *is_exact = !dropped;
  switch (rounding) {
  case REAL_TO_NEAREST:
    return wide_add(kept, wide_of(dropped + (wide_low(kept) & 1) > HALF));
  case REAL_TO_NEAREST_AWAY:
    return wide_add(kept, wide_of(dropped >= HALF));
  case REAL_DOWNWARD:
    return wide_add(kept, wide_of(dropped && value.is_negative));
  case REAL_UPWARD:
    return wide_add(kept, wide_of(dropped && !value.is_negative));
  default:
    return kept;
  }
}

// `significand` has the format's precision.
static inline Wide join_fields(RealLayout layout, bool is_negative, int32_t biased,
                               Wide significand) {
  Wide head = wide_of((uint32_t)is_negative << layout.exponent_bits | (uint32_t)biased);
  return wide_or(wide_left(head, layout.stored_bits),
                 wide_low_bits(significand, layout.stored_bits));
}

// Infinity, or the greatest finite value if the rounding points back toward zero.
static inline Wide pack_overflow(RealLayout layout, bool is_negative,
                                 RealEnvironment *environment) {
  RealRounding inward = is_negative ? REAL_UPWARD : REAL_DOWNWARD;
  int32_t greatest = 2 * exponent_bias(layout);
  environment->flags |= REAL_OVERFLOW | REAL_INEXACT;
  if (environment->rounding == REAL_TOWARD_ZERO || environment->rounding == inward) {
    return join_fields(layout, is_negative, greatest, wide_ones());
  }
  return join_fields(layout, is_negative, greatest + 1, wide_bit(layout.precision - 1));
}

static inline Wide pack_finite(RealLayout layout, Unpacked value, RealEnvironment *environment) {
  int32_t spare_bits = WIDE_BITS - layout.precision;
  int32_t biased = value.exponent + exponent_bias(layout);
  bool is_exact = false;
  Wide rounded = round_off(value, spare_bits, environment->rounding, &is_exact);
  int32_t carry = wide_has_bit(rounded, layout.precision);
  if (biased + carry > 2 * exponent_bias(layout)) {
    return pack_overflow(layout, value.is_negative, environment);
  }
  if (biased + (environment->is_tiny_before_rounding ? 0 : carry) > 0) {
    rounded = wide_right(rounded, carry);
    biased += carry;
  } else {
    rounded = round_off(value, spare_bits + 1 - biased, environment->rounding, &is_exact);
    biased = wide_has_bit(rounded, layout.precision - 1);
    if (!is_exact) environment->flags |= REAL_UNDERFLOW;
  }
  if (!is_exact) environment->flags |= REAL_INEXACT;
  return join_fields(layout, value.is_negative, biased, rounded);
}

static inline Wide pack(RealFormat format, Unpacked value, RealEnvironment *environment) {
  RealLayout layout = layout_of(format);
  if (value.kind == REAL_NORMAL) return pack_finite(layout, value, environment);
  int32_t biased = value.kind == REAL_ZERO ? 0 : 2 * exponent_bias(layout) + 1;
  Wide significand = wide_right(value.significand, WIDE_BITS - layout.precision);
  return join_fields(layout, value.is_negative, biased, significand);
}

static inline bool is_signalling_nan(Unpacked value) {
  return value.kind == REAL_NAN && !wide_has_bit(value.significand, QUIET_POSITION);
}

// Leaves all but a signalling NaN as it is.
static inline Unpacked quieten(Unpacked value, RealEnvironment *environment) {
  if (is_signalling_nan(value)) {
    environment->flags |= REAL_INVALID;
    value.significand = wide_or(value.significand, wide_bit(QUIET_POSITION));
  }
  return value;
}

static inline bool either_is_nan(Unpacked a, Unpacked b) {
  return a.kind == REAL_NAN || b.kind == REAL_NAN;
}

static inline Unpacked first_nan(Unpacked a, Unpacked b, RealEnvironment *environment) {
  a = quieten(a, environment);
  b = quieten(b, environment);
  return a.kind == REAL_NAN ? a : b;
}

static inline Unpacked invalid_operation(RealEnvironment *environment) {
  return quieten(special_value(REAL_NAN, environment->default_nan_is_negative), environment);
}

// Neither is a NaN.
static inline RealOrder compare_magnitudes(Unpacked a, Unpacked b) {
  if (a.kind != b.kind) return a.kind < b.kind ? REAL_LESS : REAL_GREATER;
  if (a.kind != REAL_NORMAL) return REAL_EQUAL;
  if (a.exponent != b.exponent) return a.exponent < b.exponent ? REAL_LESS : REAL_GREATER;
  if (wide_less(a.significand, b.significand)) return REAL_LESS;
  return wide_less(b.significand, a.significand) ? REAL_GREATER : REAL_EQUAL;
}

static inline RealOrder unpacked_compare(Unpacked a, Unpacked b) {
  if (either_is_nan(a, b)) return REAL_UNORDERED;
  if (a.kind == REAL_ZERO && b.kind == REAL_ZERO) return REAL_EQUAL;
  if (a.is_negative != b.is_negative) return a.is_negative ? REAL_LESS : REAL_GREATER;
  return a.is_negative ? compare_magnitudes(b, a) : compare_magnitudes(a, b);
}

static inline Unpacked unpacked_add(Unpacked a, Unpacked b, RealEnvironment *environment) {
  if (either_is_nan(a, b)) return first_nan(a, b, environment);
  RealOrder order = compare_magnitudes(a, b);
  bool subtracts = a.is_negative != b.is_negative;
  if (subtracts && order == REAL_EQUAL) {
    if (a.kind == REAL_INFINITE) return invalid_operation(environment);
    return special_value(REAL_ZERO, environment->rounding == REAL_DOWNWARD);
  }
  Unpacked large = order == REAL_LESS ? b : a;
  Unpacked small = order == REAL_LESS ? a : b;
  if (large.kind == REAL_INFINITE || small.kind == REAL_ZERO) return large;
  // Both move down a bit, to leave room for a carry.
  Wide sum = wide_right(large.significand, 1);
  Wide addend = shift_right_sticky(small.significand, large.exponent - small.exponent + 1);
  sum = subtracts ? wide_subtract(sum, addend) : wide_add(sum, addend);
  return scaled_integer(large.is_negative, sum, large.exponent + 1 - WIDE_TOP);
}

static inline Unpacked unpacked_subtract(Unpacked a, Unpacked b, RealEnvironment *environment) {
  if (b.kind != REAL_NAN) b.is_negative = !b.is_negative;
  return unpacked_add(a, b, environment);
}

// The upper half of the 256-bit product, with a sticky bit for the lower.
static inline Wide multiply_high_sticky(Wide a, Wide b) {
  Wide low = wide_product(wide_low(a), wide_low(b));
  Wide first = wide_add(wide_product(wide_high(a), wide_low(b)), wide_of(wide_high(low)));
  Wide second = wide_add(wide_product(wide_high(b), wide_low(a)), wide_of(wide_low(first)));
  Wide carries = wide_add(wide_of(wide_high(first)), wide_of(wide_high(second)));
  return with_sticky(wide_add(wide_product(wide_high(a), wide_high(b)), carries),
                     wide_low(low) | wide_low(second));
}

static inline Unpacked unpacked_multiply(Unpacked a, Unpacked b, RealEnvironment *environment) {
  if (either_is_nan(a, b)) return first_nan(a, b, environment);
  bool is_negative = a.is_negative != b.is_negative;
  if (a.kind == REAL_INFINITE || b.kind == REAL_INFINITE) {
    if (a.kind == REAL_ZERO || b.kind == REAL_ZERO) return invalid_operation(environment);
    return special_value(REAL_INFINITE, is_negative);
  }
  Wide product = multiply_high_sticky(a.significand, b.significand);
  return scaled_integer(is_negative, product, a.exponent + b.exponent + 1 - WIDE_TOP);
}

enum { QUOTIENT_DIGIT_BITS = 30, QUOTIENT_DIGITS = 4 };

// Long division of two integers of exactly MAX_PRECISION bits; the quotient has QUOTIENT_DIGITS
// digits after the point. Each digit is guessed from the leading bits, and may be one too small.
// That leaves the remainder below twice the divisor, so the next digit makes up for it, and the
// remainder is right although the terms that give it wrap around.
static inline Wide divide_sticky(Wide remainder, Wide divisor) {
  enum { REMAINDER_SHIFT = MAX_PRECISION + 1 - 64 };
  uint64_t divisor_head = wide_low(wide_right(divisor, REMAINDER_SHIFT + QUOTIENT_DIGIT_BITS)) + 1;
  Wide quotient = wide_of(0);
  for (int i = 0; i < QUOTIENT_DIGITS; i++) {
    uint64_t digit = wide_low(wide_right(remainder, REMAINDER_SHIFT)) / divisor_head;
    Wide taken =
        wide_add(wide_product(digit, wide_low(divisor)), wide_join(digit * wide_high(divisor), 0));
    remainder = wide_subtract(wide_left(remainder, QUOTIENT_DIGIT_BITS), taken);
    quotient = wide_add(wide_left(quotient, QUOTIENT_DIGIT_BITS), wide_of(digit));
  }
  if (!wide_less(remainder, divisor)) {
    remainder = wide_subtract(remainder, divisor);
    quotient = wide_add(quotient, wide_of(1));
  }
  return with_sticky(quotient, !wide_is_zero(remainder));
}

static inline Unpacked unpacked_divide(Unpacked a, Unpacked b, RealEnvironment *environment) {
  enum { SPARE_BITS = WIDE_BITS - MAX_PRECISION };
  if (either_is_nan(a, b)) return first_nan(a, b, environment);
  bool is_negative = a.is_negative != b.is_negative;
  if (a.kind == b.kind && a.kind != REAL_NORMAL) return invalid_operation(environment);
  if (a.kind == REAL_ZERO || b.kind == REAL_INFINITE) return special_value(REAL_ZERO, is_negative);
  if (a.kind == REAL_INFINITE || b.kind == REAL_ZERO) {
    if (a.kind == REAL_NORMAL) environment->flags |= REAL_DIVIDED_BY_ZERO;
    return special_value(REAL_INFINITE, is_negative);
  }
  Wide quotient =
      divide_sticky(wide_right(a.significand, SPARE_BITS), wide_right(b.significand, SPARE_BITS));
  int32_t scale = a.exponent - b.exponent - QUOTIENT_DIGITS * QUOTIENT_DIGIT_BITS;
  return scaled_integer(is_negative, quotient, scale);
}

// Cuts off the fraction. What does not fit `bits` gives the nearest limit; a NaN goes by its sign.
static inline Wide unpacked_to_integer(Unpacked value, unsigned bits, bool is_signed,
                                       RealEnvironment *environment) {
  if (value.kind == REAL_ZERO) return wide_of(0);
  Wide limit = wide_low_bits(wide_ones(), bits - 1);
  if (!is_signed) limit = wide_or(limit, wide_bit(bits - 1));
  if (value.is_negative) limit = is_signed ? wide_bit(bits - 1) : wide_of(0);
  bool is_exact = true;
  Wide magnitude = value.significand;
  if (value.exponent < WIDE_TOP) {
    magnitude = round_off(value, WIDE_TOP - value.exponent, REAL_TOWARD_ZERO, &is_exact);
  }
  if (value.kind != REAL_NORMAL || value.exponent > WIDE_TOP || wide_less(limit, magnitude)) {
    environment->flags |= REAL_INVALID;
    magnitude = limit;
  } else if (!is_exact) {
    environment->flags |= REAL_INEXACT;
  }
  return value.is_negative ? wide_negate(magnitude) : magnitude;
}

#endif

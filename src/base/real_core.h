// Floating arithmetic done with integers. The compiler folds constants with it, and the runtime
// library computes binary128 with it, so it needs nothing from libc and defines no symbol.
//
// An operation unpacks its operands, computes a result with a few spare bits, and rounds that once
// while packing it. Whatever falls off the end of a significand is ORed into its lowest bit (the
// "sticky" bit): rounding needs to know only whether anything was there.
#ifndef VITRO_BASE_REAL_CORE_H
#define VITRO_BASE_REAL_CORE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/real_format.h"

typedef unsigned __int128 Wide;

enum { WIDE_BITS = 128, WIDE_TOP = WIDE_BITS - 1, MAX_PRECISION = 113 };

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

static inline Wide wide_bit(unsigned position) { return (Wide)1 << position; }
static inline Wide quiet_bit(void) { return wide_bit(WIDE_TOP - 1); }

static inline int wide_leading_zeros(Wide value) {
  uint64_t high = (uint64_t)(value >> 64);
  return high ? __builtin_clzll(high) : 64 + __builtin_clzll((uint64_t)value);
}

static inline Wide shift_right_sticky(Wide value, int32_t count) {
  if (count >= WIDE_BITS) return value != 0;
  return value >> count | ((value & (wide_bit(count) - 1)) != 0);
}

static inline Unpacked special_value(RealClass kind, bool is_negative) {
  return (Unpacked){kind == REAL_ZERO ? 0 : wide_bit(WIDE_TOP), 0, kind, is_negative};
}

// The value integer * 2^scale.
static inline Unpacked scaled_integer(bool is_negative, Wide integer, int32_t scale) {
  if (!integer) return special_value(REAL_ZERO, is_negative);
  int shift = wide_leading_zeros(integer);
  return (Unpacked){integer << shift, scale + WIDE_TOP - shift, REAL_NORMAL, is_negative};
}

static inline Unpacked unpack_integer(Wide integer, bool is_signed) {
  bool is_negative = is_signed && integer >> WIDE_TOP;
  return scaled_integer(is_negative, is_negative ? -integer : integer, 0);
}

// Bits above the sign are ignored.
static inline Unpacked unpack(RealFormat format, Wide bits) {
  RealLayout layout = layout_of(format);
  int32_t all_ones = (1 << layout.exponent_bits) - 1;
  int32_t biased = (int32_t)(bits >> layout.stored_bits) & all_ones;
  bool is_negative = bits >> sign_position(layout) & 1;
  Wide leading_one = wide_bit(layout.precision - 1);
  Wide stored = bits & (wide_bit(layout.stored_bits) - 1);
  if (!biased) {
    return scaled_integer(is_negative, stored, 2 - exponent_bias(layout) - layout.precision);
  }
  Wide significand = (stored | leading_one) << (WIDE_BITS - layout.precision);
  RealClass kind = REAL_NORMAL;
  if (biased == all_ones) kind = significand << 1 ? REAL_NAN : REAL_INFINITE;
  return (Unpacked){significand, biased - exponent_bias(layout), kind, is_negative};
}

// Drops the lowest `count` bits of the significand, at least one, and rounds what is left.
static inline Wide round_off(Unpacked value, int32_t count, RealRounding rounding, bool *is_exact) {
  enum { HALF = 2, FRACTION = 3 };
  Wide kept = count < WIDE_BITS ? value.significand >> count : 0;
  Wide aligned =
      count == 1 ? value.significand << 1 : shift_right_sticky(value.significand, count - 2);
  unsigned dropped = (unsigned)aligned & FRACTION;
  *is_exact = !dropped;
  switch (rounding) {
  case REAL_TO_NEAREST:
    return kept + (dropped + ((unsigned)kept & 1) > HALF);
  case REAL_TO_NEAREST_AWAY:
    return kept + (dropped >= HALF);
  case REAL_DOWNWARD:
    return kept + (dropped && value.is_negative);
  case REAL_UPWARD:
    return kept + (dropped && !value.is_negative);
  default:
    return kept;
  }
}

// `significand` has the format's precision.
static inline Wide join_fields(RealLayout layout, bool is_negative, int32_t biased,
                               Wide significand) {
  Wide head = (uint32_t)is_negative << layout.exponent_bits | (uint32_t)biased;
  return head << layout.stored_bits | (significand & (wide_bit(layout.stored_bits) - 1));
}

// Infinity, or the greatest finite value if the rounding points back toward zero.
static inline Wide pack_overflow(RealLayout layout, bool is_negative,
                                 RealEnvironment *environment) {
  RealRounding inward = is_negative ? REAL_UPWARD : REAL_DOWNWARD;
  int32_t greatest = 2 * exponent_bias(layout);
  environment->flags |= REAL_OVERFLOW | REAL_INEXACT;
  if (environment->rounding == REAL_TOWARD_ZERO || environment->rounding == inward) {
    return join_fields(layout, is_negative, greatest, ~(Wide)0);
  }
  return join_fields(layout, is_negative, greatest + 1, wide_bit(layout.precision - 1));
}

static inline Wide pack_finite(RealLayout layout, Unpacked value, RealEnvironment *environment) {
  int32_t spare_bits = WIDE_BITS - layout.precision;
  int32_t biased = value.exponent + exponent_bias(layout);
  bool is_exact = false;
  Wide rounded = round_off(value, spare_bits, environment->rounding, &is_exact);
  int32_t carry = (int32_t)(rounded >> layout.precision);
  if (biased + carry > 2 * exponent_bias(layout)) {
    return pack_overflow(layout, value.is_negative, environment);
  }
  if (biased + carry > 0) {
    rounded >>= carry;
    biased += carry;
  } else {
    // As on x86, a result is tiny only if it is still below the least normal value once rounded.
    rounded = round_off(value, spare_bits + 1 - biased, environment->rounding, &is_exact);
    biased = (int32_t)(rounded >> (layout.precision - 1));
    if (!is_exact) environment->flags |= REAL_UNDERFLOW;
  }
  if (!is_exact) environment->flags |= REAL_INEXACT;
  return join_fields(layout, value.is_negative, biased, rounded);
}

static inline Wide pack(RealFormat format, Unpacked value, RealEnvironment *environment) {
  RealLayout layout = layout_of(format);
  if (value.kind == REAL_NORMAL) return pack_finite(layout, value, environment);
  int32_t biased = value.kind == REAL_ZERO ? 0 : 2 * exponent_bias(layout) + 1;
  Wide significand = value.significand >> (WIDE_BITS - layout.precision);
  return join_fields(layout, value.is_negative, biased, significand);
}

static inline bool is_signalling_nan(Unpacked value) {
  return value.kind == REAL_NAN && !(value.significand & quiet_bit());
}

// Leaves all but a signalling NaN as it is.
static inline Unpacked quieten(Unpacked value, RealEnvironment *environment) {
  if (is_signalling_nan(value)) {
    environment->flags |= REAL_INVALID;
    value.significand |= quiet_bit();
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
  if (a.significand == b.significand) return REAL_EQUAL;
  return a.significand < b.significand ? REAL_LESS : REAL_GREATER;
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
  Wide sum = large.significand >> 1;
  Wide addend = shift_right_sticky(small.significand, large.exponent - small.exponent + 1);
  sum = subtracts ? sum - addend : sum + addend;
  return scaled_integer(large.is_negative, sum, large.exponent + 1 - WIDE_TOP);
}

static inline Unpacked unpacked_subtract(Unpacked a, Unpacked b, RealEnvironment *environment) {
  if (b.kind != REAL_NAN) b.is_negative = !b.is_negative;
  return unpacked_add(a, b, environment);
}

// The upper half of the 256-bit product, with a sticky bit for the lower.
static inline Wide multiply_high_sticky(Wide a, Wide b) {
  uint64_t a_high = (uint64_t)(a >> 64);
  uint64_t b_high = (uint64_t)(b >> 64);
  Wide low = (Wide)(uint64_t)a * (uint64_t)b;
  Wide first_middle = (Wide)a_high * (uint64_t)b + (low >> 64);
  Wide second_middle = (Wide)b_high * (uint64_t)a + (uint64_t)first_middle;
  Wide high = (Wide)a_high * b_high + (first_middle >> 64) + (second_middle >> 64);
  return high | ((uint64_t)(low | second_middle) != 0);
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
  uint64_t divisor_head = (uint64_t)(divisor >> (REMAINDER_SHIFT + QUOTIENT_DIGIT_BITS)) + 1;
  Wide quotient = 0;
  for (int i = 0; i < QUOTIENT_DIGITS; i++) {
    uint64_t digit = (uint64_t)(remainder >> REMAINDER_SHIFT) / divisor_head;
    remainder = (remainder << QUOTIENT_DIGIT_BITS) - digit * divisor;
    quotient = (quotient << QUOTIENT_DIGIT_BITS) + digit;
  }
  if (remainder >= divisor) {
    remainder -= divisor;
    quotient++;
  }
  return quotient | (remainder != 0);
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
  Wide quotient = divide_sticky(a.significand >> SPARE_BITS, b.significand >> SPARE_BITS);
  int32_t scale = a.exponent - b.exponent - QUOTIENT_DIGITS * QUOTIENT_DIGIT_BITS;
  return scaled_integer(is_negative, quotient, scale);
}

// Cuts off the fraction. What does not fit `bits` gives the nearest limit; a NaN goes by its sign.
static inline Wide unpacked_to_integer(Unpacked value, unsigned bits, bool is_signed,
                                       RealEnvironment *environment) {
  if (value.kind == REAL_ZERO) return 0;
  Wide limit = is_signed ? wide_bit(bits - 1) - 1 : ~(Wide)0 >> (WIDE_BITS - bits);
  if (value.is_negative) limit = is_signed ? limit + 1 : 0;
  bool is_exact = true;
  Wide magnitude = value.significand;
  if (value.exponent < WIDE_TOP) {
    magnitude = round_off(value, WIDE_TOP - value.exponent, REAL_TOWARD_ZERO, &is_exact);
  }
  if (value.kind != REAL_NORMAL || value.exponent > WIDE_TOP || magnitude > limit) {
    environment->flags |= REAL_INVALID;
    magnitude = limit;
  } else if (!is_exact) {
    environment->flags |= REAL_INEXACT;
  }
  return value.is_negative ? -magnitude : magnitude;
}

#endif

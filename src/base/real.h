// Exact floating constants in the target's formats, whatever the host's long double may be.
//
// Every result is correctly rounded to nearest, ties to even, as the target's hardware rounds it.
// A function that takes `flags` adds the REAL_* exceptions that it met to *flags, unless `flags`
// is NULL. The operands of one operation have the same format.
#ifndef VITRO_BASE_REAL_H
#define VITRO_BASE_REAL_H

#include "base/buffer.h"
#include "base/real_format.h"

// A value is its encoding in the target's memory; the bits past the format's size are zero.
// So a binary32 or binary64 with the encoding `bits` is (Real){.low = bits, .format = ...}.
typedef struct {
  uint64_t low;
  uint64_t high;
  RealFormat format;
} Real;

// Writes the 2, 4, 8, 10 or 16 bytes of the value, and returns their count.
size_t real_encode(Real value, void *bytes);
Real real_decode(RealFormat format, const void *bytes);

Real real_infinity(RealFormat format);

// The payload is cut to fit. A signalling NaN with no payload gets one, as with gcc.
Real real_nan(RealFormat format, bool is_signalling, unsigned __int128 payload);

// Reads a decimal or hexadecimal number with no sign, such as "1.5e-3", "7" or "0x1.8p1", from the
// start of `text`. Digit separators (') are skipped. Returns how many bytes it took, so that what
// is left is the suffix, or zero if there is no digit or an exponent has none. A hexadecimal number
// need not have an exponent here, though C wants one.
size_t real_parse(RealFormat format, Text text, Real *value, unsigned *flags);

// Appends the value rounded to the fewest digits that read back: "-1.5", "2.0", "1e-40". The rest
// are "inf", "nan", and "nan(0x12)" or "snan(0x12)" with a payload, each perhaps after "-".
void real_print(Buffer *buffer, Real value);

// Like real_parse, but takes all that real_print writes, a leading "+", and "infinity".
size_t real_read(RealFormat format, Text text, Real *value);

RealClass real_classify(Real value);
bool real_sign(Real value); // the sign bit, also of a zero or a NaN
static inline bool real_is_nan(Real value) { return real_classify(value) == REAL_NAN; }
static inline bool real_is_zero(Real value) { return real_classify(value) == REAL_ZERO; }
static inline bool real_is_finite(Real value) { return real_classify(value) < REAL_INFINITE; }

// The same bits: unlike real_compare, this tells -0 from 0 and finds a NaN equal to itself.
static inline bool real_identical(Real a, Real b) {
  return a.low == b.low && a.high == b.high && a.format == b.format;
}

RealOrder real_compare(Real a, Real b);

// For fabs and copysign.
Real real_with_sign(Real value, bool is_negative);
static inline Real real_negate(Real value) { return real_with_sign(value, !real_sign(value)); }

// An invalid operation, such as 0/0, gives the positive quiet NaN, as when gcc folds it.
Real real_add(Real a, Real b, unsigned *flags);
Real real_subtract(Real a, Real b, unsigned *flags);
Real real_multiply(Real a, Real b, unsigned *flags);
Real real_divide(Real a, Real b, unsigned *flags);
Real real_sqrt(Real value, unsigned *flags);

// Whether another direction of rounding could have given another result, to an operation that
// met `flags`. A sum that cancels is exact, but its zero is negative when rounding downwards.
static inline bool real_depends_on_rounding(Real result, bool is_sum, unsigned flags) {
  return (flags & REAL_INEXACT) || (is_sum && real_is_zero(result));
}

// Multiplies by two to the power `exponent`, as ldexp does.
Real real_scale(Real value, int exponent, unsigned *flags);

// Rounds to a whole number in the same format: rint, floor, ceil, trunc or round.
Real real_round_to_whole(Real value, RealRounding rounding);

// A conversion to the same format changes nothing; any other makes a signalling NaN quiet.
Real real_convert(RealFormat format, Real value, unsigned *flags);

// A signed `integer` is sign-extended to 128 bits.
Real real_from_integer(RealFormat format, unsigned __int128 integer, bool is_signed,
                       unsigned *flags);

// Cuts off the fraction and returns an integer of 1 to 128 bits, extended to 128. A value that is
// out of range gives the nearest limit, a NaN gives zero, and both report REAL_INVALID.
unsigned __int128 real_to_integer(Real value, unsigned bits, bool is_signed, unsigned *flags);

#endif

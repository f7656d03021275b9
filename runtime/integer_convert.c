// Conversions between the processor's floating types and the integers that it cannot convert.
#include "soft_float.h"

#define DEFINE_TO_INTEGERS(mode)                                                                   \
  DEFINE_TO_INTEGER(NAME(fix, mode, DOUBLE), mode, SignedDouble)                                   \
  DEFINE_TO_INTEGER(NAME(fixuns, mode, DOUBLE), mode, Double)                                      \
  DEFINE_TO_INTEGER(NAME(fixuns, mode, WORD), mode, Word)

DEFINE_TO_INTEGERS(sf)
DEFINE_TO_INTEGERS(df)

#ifdef HAS_X87
DEFINE_TO_INTEGERS(xf)

// Each half fits x87's significand, so only the sum is rounded.
#define WORD_RANGE ((long double)(Word)-1 + 1)

HELPER long double NAME(float, DOUBLE, xf)(SignedDouble integer) {
  return (long)high_half(integer) * WORD_RANGE + low_half(integer);
}

HELPER long double NAME(floatun, DOUBLE, xf)(Double integer) {
  return high_half(integer) * WORD_RANGE + low_half(integer);
}
#endif

#ifdef __SIZEOF_INT128__
// The processor rounds the leading bits, with a sticky bit for the rest. Scaling back is exact.
#define DEFINE_FROM_LEADING_BITS(name, Result, Integer)                                            \
  HELPER Result name(Integer integer) {                                                            \
    Double significant = IS_SIGNED(Integer) && high_half(integer) >> 63 ? ~integer : integer;      \
    if (!(significant >> 63)) return (Result)(int64_t)integer;                                     \
    int dropped = WIDE_BITS - 63 - wide_leading_zeros(significant);                                \
    int64_t leading =                                                                              \
        (int64_t)(integer >> dropped) | ((Double)integer << (WIDE_BITS - dropped) != 0);           \
    return (Result)leading * (Result)(1LL << dropped / 2) * (Result)(1LL << (dropped + 1) / 2);    \
  }

DEFINE_FROM_LEADING_BITS(__floattisf, float, SignedDouble)
DEFINE_FROM_LEADING_BITS(__floatuntisf, float, Double)
DEFINE_FROM_LEADING_BITS(__floattidf, double, SignedDouble)
DEFINE_FROM_LEADING_BITS(__floatuntidf, double, Double)
#else
HELPER float __floatdisf(int64_t integer) { return (float)__floatdixf(integer); }
HELPER float __floatundisf(uint64_t integer) { return (float)__floatundixf(integer); }
HELPER double __floatdidf(int64_t integer) { return (double)__floatdixf(integer); }
HELPER double __floatundidf(uint64_t integer) { return (double)__floatundixf(integer); }
#endif

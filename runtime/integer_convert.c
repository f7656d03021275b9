// Conversions between the processor's floating types and the integers that it cannot convert.
#include "soft_float.h"

#define DEFINE_TO_INTEGERS(mode)                                                                   \
  DEFINE_TO_INTEGER(__fix##mode##ti, mode, Int128)                                                 \
  DEFINE_TO_INTEGER(__fixuns##mode##ti, mode, Uint128)                                             \
  DEFINE_TO_INTEGER(__fixuns##mode##di, mode, uint64_t)

DEFINE_TO_INTEGERS(sf)
DEFINE_TO_INTEGERS(df)
DEFINE_TO_INTEGERS(xf)

// The processor rounds the leading bits, with a sticky bit for the rest. Scaling back is exact.
#define DEFINE_FROM_LEADING_BITS(name, Result, Integer)                                            \
  HELPER Result name(Integer integer) {                                                            \
    Uint128 significant = IS_SIGNED(Integer) && high_half(integer) >> 63 ? ~integer : integer;     \
    if (!(significant >> 63)) return (Result)(int64_t)integer;                                     \
    int dropped = WIDE_BITS - 63 - wide_leading_zeros(significant);                                \
    int64_t leading =                                                                              \
        (int64_t)(integer >> dropped) | ((Uint128)integer << (WIDE_BITS - dropped) != 0);          \
    return (Result)leading * (Result)(1LL << dropped / 2) * (Result)(1LL << (dropped + 1) / 2);    \
  }

DEFINE_FROM_LEADING_BITS(__floattisf, float, Int128)
DEFINE_FROM_LEADING_BITS(__floatuntisf, float, Uint128)
DEFINE_FROM_LEADING_BITS(__floattidf, double, Int128)
DEFINE_FROM_LEADING_BITS(__floatuntidf, double, Uint128)

// Each half fits x87's significand, so only the sum is rounded.
HELPER long double __floattixf(Int128 integer) {
  return (int64_t)high_half(integer) * 0x1p64L + low_half(integer);
}

HELPER long double __floatuntixf(Uint128 integer) {
  return high_half(integer) * 0x1p64L + low_half(integer);
}

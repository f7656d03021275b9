// Conversions to and from binary128.
#include "soft_float.h"

DEFINE_CONVERSIONS(sf, tf)
DEFINE_CONVERSIONS(df, tf)
DEFINE_INTEGER_CONVERSIONS(tf, si, int32_t, uint32_t)
DEFINE_INTEGER_CONVERSIONS(tf, di, int64_t, uint64_t)

#ifdef HAS_X87
DEFINE_CONVERSIONS(xf, tf)
#endif

#ifdef __SIZEOF_INT128__
DEFINE_INTEGER_CONVERSIONS(tf, ti, SignedDouble, Double)
#endif

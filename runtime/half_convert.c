// Conversions to and from binary16. Its arithmetic is done in float.
#include "soft_float.h"

DEFINE_CONVERSIONS(hf, sf)
DEFINE_CONVERSIONS(hf, df)
DEFINE_CONVERSIONS(hf, tf)

#ifdef HAS_X87
DEFINE_CONVERSIONS(hf, xf)
#endif

#ifdef __SIZEOF_INT128__
DEFINE_INTEGER_CONVERSIONS(hf, ti, SignedDouble, Double)
#endif

// Conversions to and from binary16. Its arithmetic is done in float.
#include "soft_float.h"

DEFINE_CONVERSIONS(hf, sf)
DEFINE_CONVERSIONS(hf, df)
DEFINE_CONVERSIONS(hf, xf)
DEFINE_CONVERSIONS(hf, tf)
DEFINE_INTEGER_CONVERSIONS(hf, ti, Int128, Uint128)

// Conversions between the processor's floating types and the integers that it cannot convert.
#include "soft_float.h"

DEFINE_INTEGER_CONVERSIONS(sf, ti, Int128, Uint128)
DEFINE_INTEGER_CONVERSIONS(df, ti, Int128, Uint128)
DEFINE_INTEGER_CONVERSIONS(xf, ti, Int128, Uint128)
DEFINE_TO_INTEGER(__fixunssfdi, sf, uint64_t)
DEFINE_TO_INTEGER(__fixunsdfdi, df, uint64_t)
DEFINE_TO_INTEGER(__fixunsxfdi, xf, uint64_t)

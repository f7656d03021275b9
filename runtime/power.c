// Raising to a whole power by repeated squaring, for __builtin_powi.
#include "runtime.h"

#define DEFINE_POWER(name, Type)                                                                   \
  HELPER Type name(Type base, int exponent) {                                                      \
    unsigned bits = exponent < 0 ? -(unsigned)exponent : (unsigned)exponent;                       \
    Type power = bits & 1 ? base : 1;                                                              \
    while (bits >>= 1) {                                                                           \
      base *= base;                                                                                \
      if (bits & 1) power *= base;                                                                 \
    }                                                                                              \
    return exponent < 0 ? 1 / power : power;                                                       \
  }

DEFINE_POWER(__powisf2, float)
DEFINE_POWER(__powidf2, double)
DEFINE_POWER(__powitf2, Quad)

#ifdef HAS_X87
DEFINE_POWER(__powixf2, long double)
#endif

// Signed arithmetic that aborts when it overflows, for -ftrapv.
#include "runtime.h"

#define DEFINE_TRAPPING(operation, mode, Type)                                                     \
  HELPER Type __##operation##v##mode##3(Type a, Type b) {                                          \
    Type result;                                                                                   \
    if (__builtin_##operation##_overflow(a, b, &result)) __builtin_abort();                        \
    return result;                                                                                 \
  }

#define DEFINE_ALL_TRAPPING(mode, Type)                                                            \
  DEFINE_TRAPPING(add, mode, Type)                                                                 \
  DEFINE_TRAPPING(sub, mode, Type)                                                                 \
  DEFINE_TRAPPING(mul, mode, Type)                                                                 \
  HELPER Type __negv##mode##2(Type value) { return __subv##mode##3(0, value); }                    \
  HELPER Type __absv##mode##2(Type value) { return value < 0 ? __negv##mode##2(value) : value; }

DEFINE_ALL_TRAPPING(si, int32_t)
DEFINE_ALL_TRAPPING(di, int64_t)

#ifdef __SIZEOF_INT128__
DEFINE_ALL_TRAPPING(ti, SignedDouble)
#endif

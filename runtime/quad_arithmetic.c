// The arithmetic of binary128, for which the processor has no instructions.
#include "soft_float.h"

#define DEFINE_OPERATION(name, operation)                                                          \
  HELPER Quad name(Quad a, Quad b) {                                                               \
    RealEnvironment environment = current_environment();                                           \
    return pack_tf(operation(unpack_tf(a), unpack_tf(b), &environment), &environment);             \
  }

DEFINE_OPERATION(__addtf3, unpacked_add)
DEFINE_OPERATION(__subtf3, unpacked_subtract)
DEFINE_OPERATION(__multf3, unpacked_multiply)
DEFINE_OPERATION(__divtf3, unpacked_divide)

HELPER Quad __negtf2(Quad value) {
  union {
    Quad value;
    Wide bits;
  } number = {value};
  number.bits = wide_add(number.bits, wide_bit(WIDE_TOP));
  return number.value;
}

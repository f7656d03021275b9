// Tests of divisibility, and divisions of values with known bounds, against the processor's division.
#include <stdint.h>

#include "check.h"

#define DIVISORS(X, Type)                                                                          \
  X(Type, 3) X(Type, 6) X(Type, 7) X(Type, -10) X(Type, 64) X(Type, 100) X(Type, 0x7fffffff)

#define COMPARE(Type, constant)                                                                    \
  divisor = (Type)constant;                                                                        \
  CHECK_EQUAL(x % (Type)constant == 0, x % divisor == 0);                                          \
  if (x > 0 && x < 120) CHECK_EQUAL(x / (Type)constant, x / divisor);                              \
  if (!(x & 63)) CHECK_EQUAL(x / (Type)constant, x / divisor);

#define DEFINE(Type)                                                                               \
  static __attribute__((noipa)) void check_##Type(Type x) {                                        \
    volatile Type divisor;                                                                         \
    DIVISORS(COMPARE, Type)                                                                        \
  }

#define TYPES(X) X(int8_t) X(uint8_t) X(uint16_t) X(int32_t) X(uint32_t) X(int64_t) X(uint64_t)
TYPES(DEFINE)

int main(void) {
  static const uint64_t edges[] = {0, 1U << 31, 0xfffffffe, 1ULL << 63};
  for (int i = 0; i < 4; i++) {
    for (int near = -300; near <= 300; near++) {
#define CALL(Type) check_##Type((Type)(edges[i] + near));
      TYPES(CALL)
    }
  }
  return 0;
}

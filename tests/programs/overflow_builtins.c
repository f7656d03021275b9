// The overflow builtins give the exact answer for any mix of three integer types.
#include "check.h"

static const long long samples[] = {0, 1, -1, 2, 127, -128, 255, 46341, 0x7fffffff, -0x80000000LL,
                                    0xffffffff, 0x100000000, 3037000500, __LONG_MAX__,
                                    -__LONG_MAX__ - 1};
enum { COUNT = sizeof samples / sizeof samples[0] };

// No mix below can overflow two words.
#define OPERATION(name, op, Result)                                                                \
  {                                                                                                \
    Result result;                                                                                 \
    Widest exact = (Widest)a op b;                                                             \
    CHECK_EQUAL(__builtin_##name##_overflow(a, b, &result), exact != (Result)exact);               \
    CHECK(result == (Result)exact);                                                                \
  }

#define MIX(Left, Right, Result)                                                                   \
  for (int i = 0; i < COUNT * COUNT; i++) {                                                        \
    Left a = (Left)samples[i / COUNT];                                                             \
    Right b = (Right)samples[i % COUNT];                                                           \
    OPERATION(add, +, Result) OPERATION(sub, -, Result) OPERATION(mul, *, Result)                  \
  }

static void wide(void) {
  volatile Widest lowest = (Widest)((UnsignedWidest)1 << (2 * WORD_BITS - 1));
  volatile UnsignedWidest highest = ~(UnsignedWidest)0;
  Widest with_sign;
  UnsignedWidest without;
  CHECK(__builtin_mul_overflow(lowest, -1, &with_sign));
  CHECK(!__builtin_mul_overflow(lowest, -1, &without));
  CHECK(without == (UnsignedWidest)lowest);
  CHECK(!__builtin_add_overflow(highest, lowest, &with_sign));
  CHECK(with_sign == ~lowest);
  CHECK(__builtin_sub_overflow(highest, -1, &without));
  CHECK(__builtin_add_overflow(highest, 1, &without));
  CHECK(!__builtin_mul_overflow(-1UL, (unsigned long)highest, &without));
  CHECK(__builtin_mul_overflow(-1UL, (unsigned long)highest, &with_sign));
}

int main(void) {
  MIX(int, int, int)
  MIX(unsigned, unsigned short, unsigned)
  MIX(long, long, long)
  MIX(signed char, signed char, signed char)
  MIX(unsigned short, unsigned char, unsigned short)
  MIX(int, unsigned, int)
  MIX(int, int, unsigned)
  MIX(unsigned long, int, unsigned long)
  MIX(long, unsigned long, long)
  MIX(long, long, unsigned char)
  MIX(unsigned, int, long)
  MIX(long, long, Widest)
  wide();
}

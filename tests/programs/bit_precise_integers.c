// Arithmetic on _BitInt wraps at its width.
#include "check.h"

typedef unsigned _BitInt(5) U5;
typedef _BitInt(37) S37;
typedef unsigned _BitInt(WORD_BITS + 26) Long;

static Long next(Long value) { return value + (Long)1; }

int main(void) {
  volatile U5 small = 30;
  CHECK_EQUAL(small + (U5)3, 1);
  CHECK_EQUAL(small + 3, 33);
  CHECK_EQUAL(~small, 1);
  CHECK_EQUAL(-small, 2);
  CHECK_EQUAL(small << 2, 24);
  CHECK_EQUAL(small / (U5)7, 4);
  small += 5;
  CHECK_EQUAL(small, 3);
  volatile long long big = 1LL << 36;
  S37 middle = big;
  CHECK_EQUAL(middle, -big);
  CHECK_EQUAL(middle >> 35, -2);
  CHECK((double)middle == -68719476736.0);
  CHECK(next(-1) == 0);
  CHECK_EQUAL(next(-2) >> (WORD_BITS + 16), 1023);
  switch (small) {
  case 3:
    return 0;
  }
  return 1;
}

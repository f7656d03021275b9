// Under -frounding-math, constants are rounded in the direction that the program has chosen.
// flags: -frounding-math
#include <fenv.h>
#include <math.h>

#include "check.h"

#ifndef __ROUNDING_MATH__
#error the option has a macro
#endif

#define APART __attribute__((noipa))

static const double initialised = 1.0 / 3;

static double plus(double a, double b) { return a + b; }

APART static double third(void) { return 1.0 / 3; }
APART static double inlined_sum(void) { return plus(1, 0x1p-60); }
APART static double cancelled(void) { return 1.0 - 1.0; }
APART static double less_zero(double x) { return x - 0.0; }
APART static float narrowed(void) { return (float)(1 + 0x1p-40); }
APART static float from_integer(void) { return 0x1000001; }
APART static double root(void) { return sqrt(3.0); }
APART static int compared(void) { return 1.0 + 0x1p-60 > 1.0 ? 1 : 2; }

APART static int branched(void) {
  if (1.0 + 0x1p-60 > 1.0 && 1) return 1;
  return 2;
}

APART static double in_array(int index) {
  double numbers[] = {1.0 / 3, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19};
  return numbers[index];
}

int main(void) {
  fesetround(FE_UPWARD);
  CHECK(initialised == 0x1.5555555555555p-2);
  CHECK(third() == 0x1.5555555555556p-2);
  CHECK(in_array(0) == 0x1.5555555555556p-2);
  CHECK(inlined_sum() == 1 + 0x1p-52);
  CHECK(narrowed() == 1 + 0x1p-23);
  CHECK(from_integer() == 0x1000002);
  CHECK(root() == 0x1.bb67ae8584cabp0);
  CHECK(compared() == 1);
  CHECK(branched() == 1);
  fesetround(FE_DOWNWARD);
  CHECK(signbit(cancelled()));
  CHECK(signbit(less_zero(0)));
  CHECK(compared() == 2);
  return 0;
}

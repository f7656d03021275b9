// Floating arithmetic that a branch skips raises no exception.
#include <fenv.h>

#include "check.h"

__attribute__((noipa)) static double ratio(double n, double d) { return d != 0 ? n / d : 0; }
__attribute__((noipa)) static int whole(double x) { return x < 1e9 ? (int)x : -1; }

__attribute__((noipa)) static void scale(float *values, int count, float factor, float divisor) {
  for (int i = 0; i < count; i++)
    if (values[i] < 0) values[i] = factor / divisor;
  for (int i = 0; i < count; i++) values[i] = values[i] < 1e20f ? values[i] * values[i] : 1;
}

int main(void) {
  float values[16] = {3, 1e30f};
  feclearexcept(FE_ALL_EXCEPT);
  CHECK(ratio(1, 0) == 0);
  CHECK_EQUAL(whole(1e300), -1);
  scale(values, 16, 1, 0);
  CHECK(values[0] == 9 && values[1] == 1);
  CHECK_EQUAL(fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW), 0);
  return 0;
}

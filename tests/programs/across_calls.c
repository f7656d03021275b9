// What the optimiser learns of a function from its calls, and of a call from its function.
#include "check.h"

#define APART static __attribute__((noinline))

static struct {
  int scale, bias;
} settings = {3, 4}, changing = {1, 1};

APART int scaled(const int *scale, int x) { return *scale * x; }
APART int passed_on(const int *scale, int x) { return scaled(scale, x) + 1; }
APART void bump(int *counter, int by) { *counter += by; }
APART int descend(int step, int n) { return n > 0 ? step + descend(step, n - 1) : 0; }
APART int alternate(int step, int n) { return n > 0 ? step + alternate(-step, n - 1) : 0; }
APART int many(int a, int b, int c, int d, int e, int f, int g, int h) {
  return a + b + c + d + e + f + g * h;
}

APART int sign_of(int x) { return x < 0 ? -1 : x > 0; }
APART unsigned char low_byte(int x) { return (unsigned char)x; }
APART signed char signed_byte(int x) { return (signed char)x; }
APART int always_seven(int *counter) { return ++*counter, 7; }

static __attribute__((noipa)) int knows_argument(int x) { return __builtin_constant_p(x); }

static volatile int unknown = -200;

int main(void) {
  CHECK_EQUAL(passed_on(&settings.scale, 5), 16);
  CHECK_EQUAL(passed_on(&settings.scale, unknown), -599);
  bump(&changing.scale, 2);
  bump(&changing.scale, 2);
  CHECK_EQUAL(changing.scale, 5);
  CHECK_EQUAL(descend(2, 4), 8);
  CHECK_EQUAL(alternate(2, 3), 2);
  CHECK_EQUAL(many(1, 2, 3, 4, 5, unknown, 7, unknown), -1585);

  CHECK_EQUAL(sign_of(unknown) / 2, 0);
  CHECK(sign_of(unknown) < 0);
  CHECK_EQUAL(low_byte(unknown), 56);
  CHECK_EQUAL(signed_byte(-unknown), -56);
  CHECK_EQUAL(always_seven(&changing.bias), 7);
  CHECK_EQUAL(changing.bias, 2);
  CHECK_EQUAL(knows_argument(1), 0);
  return 0;
}

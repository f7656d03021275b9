// Operations on awkward values, for the lockstep test.
#include <math.h>
#include <stdint.h>

static volatile long double reals[] = {0.0, -0.0, 1.5, -3e18, 1e-320, 1e300, INFINITY, NAN};
static volatile uint64_t integers[] = {0, 1, 63, 0x80000000, -1ULL, 1ULL << 63};
static volatile long double real_sink;
static volatile uint64_t integer_sink;

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define TRY(Type, a, b)                                                                            \
  do {                                                                                             \
    volatile Type x = (Type)(a), y = (Type)(b);                                                    \
    real_sink = x + y, real_sink = x * y, real_sink = x / y, real_sink = x < y ? x : y;            \
    integer_sink = (x == y) + (x >= y) + (int)x + (long)y;                                         \
  } while (0)

static void try_integers(uint64_t a, uint64_t b) {
  integer_sink = a * b + (a << b % 64) + ((int64_t)a >> b % 64) + (a > b) + (unsigned char)(a - b);
  integer_sink = b ? a / b + a % b : 0;
  integer_sink = a ? __builtin_ctzll(a) + __builtin_clzll(a) + __builtin_bswap64(b) : 0;
  real_sink = (double)a + (float)(int64_t)b;
  __atomic_fetch_add(&integer_sink, a, __ATOMIC_SEQ_CST);
}

int main(void) {
  for (int i = 0; i < COUNT(reals); i++) {
    for (int j = 0; j < COUNT(reals); j++) {
      TRY(float, reals[i], reals[j]);
      TRY(double, reals[i], reals[j]);
      TRY(long double, reals[i], reals[j]);
    }
    real_sink = sqrt(reals[i]) + sqrtl(reals[i]) + atan2l(reals[i], 2) + fmodl(reals[i], 7);
  }
  for (int i = 0; i < COUNT(integers); i++) {
    for (int j = 0; j < COUNT(integers); j++) try_integers(integers[i], integers[j]);
  }
  return 0;
}

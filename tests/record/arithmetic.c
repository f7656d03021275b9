// Operations on awkward values, and the repeated string instructions, for the lockstep test.
#include <math.h>

static volatile long double reals[] = {0.0, -0.0, 1.5, -3e18, 1e-320, 1e300, INFINITY, NAN};
static volatile unsigned long integers[] = {0, 1, 63, 0x80000000, -1UL, 1UL << 63};
static volatile long double real_sink;
static volatile unsigned long integer_sink;

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define TRY(Type, a, b)                                                                            \
  do {                                                                                             \
    volatile Type x = (Type)(a), y = (Type)(b);                                                    \
    real_sink = x + y, real_sink = x * y, real_sink = x / y, real_sink = x < y ? x : y;            \
    integer_sink = (x == y) + (x >= y) + (int)x + (long)y;                                         \
  } while (0)

static void try_integers(unsigned long a, unsigned long b) {
  integer_sink = a * b + (a << b % 64) + ((long)a >> b % 64) + (a > b) + (unsigned char)(a - b);
  integer_sink = (unsigned long)((unsigned __int128)a * b >> 37) + (b ? a / b + a % b : 0);
  integer_sink = a ? __builtin_ctzl(a) + __builtin_clzl(a) + __builtin_bswap64(b) : 0;
  __asm__ volatile("shrq %%cl, %0; sarb %%cl, %0; shll %%cl, %0" : "+m"(a) : "c"(b % 8) : "cc");
  real_sink = (double)a + (float)(long)b;
}

static void repeat(unsigned long count) {
  char first[8] = "abcdefg", second[8] = "abcxefg";
  char *from = first, *to = second;
  unsigned long left = count;
  __asm__ volatile("repe cmpsb" : "+S"(from), "+D"(to), "+c"(left) : : "memory", "cc");
  from = first, to = second, left = count;
  __asm__ volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(left) : : "memory");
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
    repeat(i);
  }
  return 0;
}

// Every operation on long long, over the values at which its halves meet. Prints a digest of each.
#include <fenv.h>
#include <stdio.h>
#include <string.h>

typedef long long Signed;
typedef unsigned long long Unsigned;
typedef Signed Two __attribute__((vector_size(16)));

static volatile Unsigned values[] = {0,
                                     1,
                                     2,
                                     31,
                                     32,
                                     33,
                                     63,
                                     100,
                                     0x7fffffff,
                                     0x80000000,
                                     0xffffffff,
                                     0x100000000,
                                     0x100000001,
                                     0x1ffffffff,
                                     0x123456789abcdef0,
                                     0x20000000000001,
                                     0x7fffffffffffffff,
                                     0x8000000000000000,
                                     0x8000008000000001,
                                     0xfffffffe00000000,
                                     0xffffffff00000000,
                                     0xffffffff7fffffff,
                                     0xffffffff80000000,
                                     0xfffffffffffffff9,
                                     0xffffffffffffffff};
enum { COUNT = sizeof values / sizeof *values };

static Unsigned bits_of(double real) {
  Unsigned bits;
  memcpy(&bits, &real, sizeof bits);
  return bits;
}

static double real_of(Unsigned bits) {
  double real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

// A conversion to an integer goes towards zero in any rounding mode.
static Signed rounding(int mode, Signed value) {
  volatile double real = value / 8.0;
  fesetround(mode);
  volatile Signed whole = (Signed)real;
  fesetround(FE_TONEAREST);
  return whole;
}

static int choose(Signed value) {
  switch (value) {
  case -0x7fffffffffffffff - 1:
    return 1;
  case -0x200000000 ... - 0x100000000:
    return 2;
  case -7:
    return 3;
  case 0:
  case 2:
  case 32:
  case 33:
  case 63:
    return 4;
  case 0xfffffffe:
    return 5;
  case 0xffffffff:
    return 6;
  case 0x100000000:
    return 7;
  case 0x100000001:
    return 8;
  case 0x100000003:
    return 9;
  case 0x123456789abcdef0:
    return 10;
  default:
    return 0;
  }
}

static Unsigned atomically(Unsigned a, Unsigned b) {
  static _Atomic Unsigned shared;
  shared = a;
  Unsigned seen = __atomic_fetch_add(&shared, b, __ATOMIC_SEQ_CST);
  seen += 3 * __atomic_exchange_n(&shared, b, __ATOMIC_SEQ_CST);
  seen += 5 * __atomic_compare_exchange_n(&shared, &a, seen, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  shared |= 0x100000010;
  return seen + 7 * a + 11 * shared;
}

static Unsigned in_lanes(Signed a, Signed b) {
  Two two = {a, b};
  two = two * b + (two << (a & 63));
  two[1] = two[0] ^ a;
  return (two + (two >> 3))[1] - two[0];
}

#define OVERFLOW(operation, type)                                                                  \
  ({                                                                                               \
    type result;                                                                                   \
    __builtin_##operation##_overflow((type)a, (type)b, &result) ? ~result : result;                \
  })
#define ORDERS(x, y) ((x < y) + 2 * (x <= y) + 4 * (x > y) + 8 * (x >= y) + 16 * (x == y))

#define EACH(X)                                                                                    \
  X((Signed)(s / -4.0)) X((Signed)(s / 7.0F))                                                      \
  X(rounding(FE_UPWARD, s)) X(rounding(FE_DOWNWARD, s))                                            \
  X(a + b) X(a - b) X(-a) X(5 - a) X(a + 0x100000000) X(a * b) X(a * 10) X(a * 0x100000003)        \
  X((Signed)(int)a * (int)b) X((Unsigned)(unsigned)a * (unsigned)b) X(b ? a / b : 0)               \
  X(b ? a % b : 0) X(t && t != -1 ? s / t : 0) X(t && t != -1 ? s % t : 0)                         \
  X(a / ((unsigned)b | 1)) X(a % ((unsigned)b | 1)) X(a / 10) X(a % 7) X(a / 0x123456789)          \
  X(a % 0xfffffffb) X(s / 10) X(s % -7) X(s / 8) X(s / 0x123456789) X(a << (b & 63))               \
  X(a >> (b & 63)) X(s >> (b & 63)) X((unsigned)a << (b & 31)) X(a << 1) X(a << 31) X(a << 32)     \
  X(a << 45) X(a >> 7) X(a >> 32) X(s >> 7) X(s >> 32) X(s >> 63) X(a << 13 | a >> 51)             \
  X(a << 32 | a >> 32) X(a << 45 | a >> 19) X(a << (b & 63) | a >> (-b & 63)) X(ORDERS(a, b))      \
  X(ORDERS(s, t)) X(ORDERS(s, 0)) X(ORDERS(s, -1)) X(ORDERS(a, 0xffffffff))                        \
  X(ORDERS(s, 0x100000000)) X(ORDERS(s, 100)) X(ORDERS((Signed)(unsigned)a, (Signed)(unsigned)b))  \
  X(s < t ? s : t) X(s < 0 ? -a : a) X(a + (a < b)) X(a ? __builtin_clzll(a) : 0)                  \
  X(a ? __builtin_ctzll(a) : 0) X(__builtin_popcountll(a)) X(__builtin_bswap64(a))                 \
  X(__builtin_ffsll(s)) X(__builtin_parityll(a)) X(OVERFLOW(add, Signed))                          \
  X(OVERFLOW(sub, Unsigned)) X(OVERFLOW(mul, Signed)) X(OVERFLOW(mul, Unsigned)) X(bits_of(s))     \
  X(bits_of(a)) X(bits_of((float)s)) X(bits_of((float)a)) X(bits_of((unsigned)a))                  \
  X(bits_of((float)(unsigned)a)) X((Unsigned)(long double)a) X((Signed)(long double)s)             \
  X((Signed)(s / 3.0)) X((Unsigned)(a * 0.75)) X((Unsigned)(a * 0.75F))                            \
  X((unsigned)((unsigned)a * 0.75)) X((unsigned)((unsigned)a * 0.75F))                             \
  X((unsigned)((unsigned)a * 0.75L)) X((Signed)((_Float128)s / 3)) X((Unsigned)(_Float128)a)       \
  X(bits_of(real_of(a >> 2) * 3)) X(choose(s)) X(atomically(a, b)) X(in_lanes(s, t))

#define TRY(expression)                                                                            \
  digest = 0;                                                                                      \
  for (int i = 0; i < COUNT * COUNT; i++) {                                                        \
    Unsigned a = values[i / COUNT], b = values[i % COUNT];                                         \
    Signed s = a, t = b;                                                                           \
    digest = (digest ^ digest >> 29) * 31 + (expression);                                          \
  }                                                                                                \
  printf("%016llx %s\n", digest, #expression);

int main(void) {
  Unsigned digest;
  EACH(TRY)
}

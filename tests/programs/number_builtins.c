// Builtins on integers and reals, with operands that are not known until run time.
#include "check.h"

#define REAL_CLASSES(Real, smallest, suffix)                                                       \
  {                                                                                                \
    volatile Real zero = 0, one = 1, tiny = smallest, huge = one / zero, nan = huge - huge;        \
    CHECK(__builtin_isnan(nan) && !__builtin_isnan(huge));                                         \
    CHECK(__builtin_isinf_sign(-huge) == -1 && __builtin_isinf_sign(nan) == 0);                    \
    CHECK(__builtin_isfinite(one) && !__builtin_isfinite(-huge) && !__builtin_isfinite(nan));      \
    CHECK(__builtin_isnormal(-tiny) && !__builtin_isnormal(tiny / 2) && !__builtin_isnormal(nan)); \
    CHECK(__builtin_signbit(-zero) && !__builtin_signbit(zero));                                   \
    CHECK(__builtin_copysign##suffix(one, -zero) == -1);                                           \
    CHECK(__builtin_copysign##suffix(-one, huge) == 1 && __builtin_fabs##suffix(-one) == 1);       \
    CHECK(__builtin_isunordered(one, nan) && !__builtin_islessgreater(one, nan));                  \
    CHECK(__builtin_islessgreater(one, zero) && nan && !zero && (_Bool)tiny);                      \
    CHECK((unsigned char)(one * 200) == 200 && (Real)(signed char)(one * -3) == -3);               \
  }

int main(void) {
  volatile int zero = 0, minus_one = -1, bits = 0x00f0;
  volatile long long wide = 1LL << 40;
  CHECK_EQUAL(__builtin_clz(bits), 24);
  CHECK_EQUAL(__builtin_ctzll(wide), 40);
  CHECK_EQUAL(__builtin_clrsb(zero), 31);
  CHECK_EQUAL(__builtin_clrsb(minus_one), 31);
  CHECK_EQUAL(__builtin_clrsbll(-wide), 23);
  CHECK_EQUAL(__builtin_ffs(zero), 0);
  CHECK_EQUAL(__builtin_ffsll(wide), 41);
  CHECK_EQUAL(__builtin_popcountll(minus_one), 64);
  CHECK_EQUAL(__builtin_parityll(wide), 1);
  CHECK_EQUAL(__builtin_bswap16(bits), 0xf000);
#ifdef __SIZEOF_INT128__
  CHECK_EQUAL(__builtin_bswap128(wide) >> 80, 1);
#endif
  CHECK_EQUAL(__builtin_llabs(-wide), wide);
  REAL_CLASSES(float, __FLT_MIN__, f)
  REAL_CLASSES(double, __DBL_MIN__, )
  REAL_CLASSES(long double, __LDBL_MIN__, l)
  REAL_CLASSES(_Float128, __FLT128_MIN__, f128)
}

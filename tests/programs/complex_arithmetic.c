// Complex operators and conversions, for each type of part.
#include "check.h"

#define OPERATORS(Part)                                                                            \
  {                                                                                                \
    volatile _Complex Part a = 4 + 2i, b = 1 - 1i;                                                 \
    _Complex Part c = a;                                                                           \
    Part real = 2;                                                                                 \
    CHECK(a + b == 5 + 1i && a - b == 3 + 3i && a * b == 6 - 2i && a != b);                        \
    CHECK(-a == -4 - 2i && ~a == 4 - 2i);                                                          \
    CHECK(a + real == 6 + 2i && real - a == -2 - 2i && real * a == 8 + 4i && a / real == 2 + 1i);  \
    CHECK(c++ == 4 + 2i && c == 5 + 2i);                                                           \
    c *= c;                                                                                        \
    CHECK(__real__ c == 21 && __imag__ c == 20);                                                   \
    __real__ c = 0;                                                                                \
    CHECK(c && (_Bool)c && !(int)c && !(c - c));                                                   \
    CHECK((real ? a : b) == a && (c ?: b) == c);                                                   \
    CHECK(a / (_Complex Part)real == 2 + 1i);                                                      \
  }

int main(void) {
  OPERATORS(float)
  OPERATORS(double)
  OPERATORS(long double)
  OPERATORS(_Float128)
  OPERATORS(int)
  OPERATORS(long)
  volatile double infinity = __builtin_inf(), nan = __builtin_nan("");
  _Complex double lost = __builtin_complex(infinity, nan);
  CHECK(__builtin_isinf(__real__(lost * (1.0 + 1.0i))));
  CHECK(__imag__(__builtin_complex(infinity, 1.0) * 2.0) == 2);
  _Complex float narrow = 1.5 + 2.5i;
  _Complex int whole = narrow;
  CHECK(whole == 1 + 2i);
  CHECK(narrow / (0.0f + 1.0if) == 2.5 - 1.5i);
}

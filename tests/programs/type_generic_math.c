// <tgmath.h> picks the function that suits the types of the arguments.
#define _GNU_SOURCE
#include <tgmath.h>

#include "check.h"

#define HAS_TYPE(expression, type) CHECK(_Generic(expression, type : 1, default : 0))

int main(void) {
  volatile float f = 4;
  volatile long double l = 9;
  volatile float complex z = -4;
  HAS_TYPE(sqrt(f), float);
  HAS_TYPE(sqrt(4), double);
  HAS_TYPE(pow(f, l), long double);
  HAS_TYPE(pow(f, 2), double);
  HAS_TYPE(pow(z, 2.0), double complex);
  HAS_TYPE(fabs(z), float);
  HAS_TYPE(creal(f), float);
  HAS_TYPE(ldexp(f, 2), float);
  HAS_TYPE(lround(l), long);
  HAS_TYPE(sin((_Float128)1), _Float128);
  CHECK(sqrt(f) == 2 && sqrt(l) == 3);
  CHECK(cimag(sqrt(z)) == 2);
  CHECK(fma(f, f, 1) == 17);
  return 0;
}

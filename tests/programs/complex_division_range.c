// Complex division neither overflows nor underflows on the way to a quotient that is in range.
#include <complex.h>

#include "check.h"

static int gives(double a, double b, double c, double d, double real, double imaginary) {
  volatile double complex dividend = CMPLX(a, b);
  volatile double complex divisor = CMPLX(c, d);
  return dividend / divisor == CMPLX(real, imaginary);
}

int main(void) {
  CHECK(gives(1, 1, 1, 0x1p1023, 0x1p-1023, -0x1p-1023));
  CHECK(gives(1, 1, 0x1p-1023, 0x1p-1023, 0x1p1023, 0));
  CHECK(gives(0x1p1023, 0x1p-1023, 0x1p677, 0x1p-677, 0x1p346, -0x1p-1008));
  CHECK(gives(0x1p1023, 0x1p1023, 0x1p1023, 0x1p1023, 1, 0));
  CHECK(gives(0x1p1020, 0x1p-844, 0x1p656, 0x1p-780, 0x1p364, -0x1p-1072));
  CHECK(gives(0x1p-1074, 0x1p-1074, 0x1p-1073, 0x1p-1074, 0.6, 0.2));
}

// After a compound assignment to an atomic floating object, gcc's code raises here the exceptions
// of the attempt that succeeded. They are numbered as in <fenv.h>.
#include <fenv.h>

#include "soft_float.h"

HELPER void __atomic_feraiseexcept(int exceptions) {
  if (exceptions & FE_INVALID) raise_exceptions(REAL_INVALID);
  if (exceptions & FE_DIVBYZERO) raise_exceptions(REAL_DIVIDED_BY_ZERO);
  if (exceptions & FE_OVERFLOW) raise_exceptions(REAL_OVERFLOW);
  if (exceptions & FE_UNDERFLOW) raise_exceptions(REAL_UNDERFLOW);
  if (exceptions & FE_INEXACT) raise_exceptions(REAL_INEXACT);
}

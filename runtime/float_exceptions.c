// After a compound assignment to an atomic floating object, gcc's code raises here the exceptions
// of the attempt that succeeded. They are numbered as in <fenv.h>.
#include "soft_float.h"

// AArch64's numbers are the core's own. x86 has one more after the first, for subnormal operands.
HELPER void __atomic_feraiseexcept(int exceptions) {
#ifndef __aarch64__
  exceptions = (exceptions & REAL_INVALID) | (exceptions >> 1 & ~REAL_INVALID);
#endif
  for (int flag = REAL_INVALID; flag <= REAL_INEXACT; flag *= 2)
    raise_exceptions(exceptions & flag);
}

// The binary128 code inside a static libm does the same.
HELPER void __sfp_handle_exceptions(int exceptions) { __atomic_feraiseexcept(exceptions); }

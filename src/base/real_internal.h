// How a Real passes into and out of the arithmetic core.
#ifndef VITRO_BASE_REAL_INTERNAL_H
#define VITRO_BASE_REAL_INTERNAL_H

#include "base/real.h"
#include "base/real_core.h"

// Past this power of two, every format overflows or underflows.
enum { EXPONENT_LIMIT = 1 << 16 };

Unpacked real_unpack(Real value);

// Rounds to nearest, and adds the exceptions of `environment` to *flags along with its own.
Real real_pack(RealFormat format, Unpacked value, RealEnvironment environment, unsigned *flags);

#endif

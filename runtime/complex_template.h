// Complex multiplication and division for one type, with the infinities of the C standard's
// Annex G: a number with an infinite part is infinite, even if its other part is a NaN.
//
// The including file defines PART (the real type), MULTIPLY and DIVIDE (the helpers' names), and
// either WIDER, a type in which the square of any PART is exact, or LIMIT(name), which names
// PART's MAX, MIN and EPSILON.
#include "runtime.h"

#define COMPLEX __typeof__(__builtin_complex((PART)0, (PART)0))
#define WITH_SIGN_OF(value, magnitude) (__builtin_signbit(value) ? -(PART)(magnitude) : (magnitude))
#define MAGNITUDE(value) ((value) < 0 ? -(value) : (value))
#define IS_INFINITE(real, imaginary) (__builtin_isinf(real) || __builtin_isinf(imaginary))
#define IS_FINITE(real, imaginary) (__builtin_isfinite(real) && __builtin_isfinite(imaginary))
#define IS_LOST(real, imaginary) (__builtin_isnan(real) && __builtin_isnan(imaginary))

// Keeps only the direction of an infinite number: its parts become 1 or 0, with their signs.
#define TO_DIRECTION(real, imaginary)                                                              \
  ((real) = WITH_SIGN_OF(real, __builtin_isinf(real) != 0),                                        \
   (imaginary) = WITH_SIGN_OF(imaginary, __builtin_isinf(imaginary) != 0))
#define CLEAR_NAN(part) ((part) = __builtin_isnan(part) ? WITH_SIGN_OF(part, 0) : (part))

// (a + bi) (c + di)
HELPER COMPLEX MULTIPLY(PART a, PART b, PART c, PART d) {
  PART real = a * c - b * d;
  PART imaginary = a * d + b * c;
  if (!IS_LOST(real, imaginary)) return __builtin_complex(real, imaginary);
  if (IS_INFINITE(a, b) || IS_INFINITE(c, d) || IS_INFINITE(a * c, b * d) ||
      IS_INFINITE(a * d, b * c)) {
    if (IS_INFINITE(a, b)) TO_DIRECTION(a, b);
    if (IS_INFINITE(c, d)) TO_DIRECTION(c, d);
    CLEAR_NAN(a);
    CLEAR_NAN(b);
    CLEAR_NAN(c);
    CLEAR_NAN(d);
    real = __builtin_inff() * (a * c - b * d);
    imaginary = __builtin_inff() * (a * d + b * c);
  }
  return __builtin_complex(real, imaginary);
}

// (a + bi) / (c + di)
HELPER COMPLEX DIVIDE(PART a, PART b, PART c, PART d) {
#ifdef WIDER
  WIDER norm = (WIDER)c * c + (WIDER)d * d;
  PART real = (PART)(((WIDER)a * c + (WIDER)b * d) / norm);
  PART imaginary = (PART)(((WIDER)b * c - (WIDER)a * d) / norm);
#else
  // Smith's method divides through by the divisor's larger part, so that nothing is squared.
  // Scaling by a power of two first keeps its sums clear of both ends of the range.
  bool is_steep = MAGNITUDE(c) < MAGNITUDE(d);
  PART large = is_steep ? d : c;
  PART small = is_steep ? c : d;
  PART along = is_steep ? b : a;
  PART across = is_steep ? a : b;
  PART top = MAGNITUDE(a) < MAGNITUDE(b) ? MAGNITUDE(b) : MAGNITUDE(a);
  PART most = top < MAGNITUDE(large) ? MAGNITUDE(large) : top;
  PART scale = 1;
  if (most < LIMIT(MAX) * LIMIT(EPSILON) / 2) scale = 1 / LIMIT(EPSILON);
  if (most > LIMIT(MAX) / 2 && MAGNITUDE(large) > 1) scale = 0.5F;
  large *= scale;
  small *= scale;
  along *= scale;
  across *= scale;
  PART ratio = small / large;
  bool is_precise = MAGNITUDE(ratio) > LIMIT(MIN);
  PART along_share = is_precise ? along * ratio : small * (along / large);
  PART across_share = is_precise ? across * ratio : small * (across / large);
  PART divisor = small * ratio + large;
  PART real = (across_share + along) / divisor;
  PART imaginary = (is_steep ? along_share - across : across - along_share) / divisor;
#endif
  if (!IS_LOST(real, imaginary)) return __builtin_complex(real, imaginary);
  if (c == 0 && d == 0) {
    real = WITH_SIGN_OF(c, __builtin_inff()) * a;
    imaginary = WITH_SIGN_OF(c, __builtin_inff()) * b;
  } else if (IS_INFINITE(a, b) && IS_FINITE(c, d)) {
    TO_DIRECTION(a, b);
    real = __builtin_inff() * (a * c + b * d);
    imaginary = __builtin_inff() * (b * c - a * d);
  } else if (IS_FINITE(a, b) && IS_INFINITE(c, d)) {
    TO_DIRECTION(c, d);
    real = WITH_SIGN_OF(a * c + b * d, 0);
    imaginary = WITH_SIGN_OF(b * c - a * d, 0);
  }
  return __builtin_complex(real, imaginary);
}

// Shifts, multiplication and comparison of double words, from their halves.
#include "runtime.h"

// Shifting in two steps avoids a shift by a whole word when the count is zero.
HELPER Double NAME(ashl, DOUBLE, 3)(Double value, int count) {
  Word low = low_half(value);
  if (count >= WORD_BITS) return join_halves(low << (count - WORD_BITS), 0);
  return join_halves(high_half(value) << count | low >> 1 >> (WORD_TOP - count), low << count);
}

HELPER Double NAME(lshr, DOUBLE, 3)(Double value, int count) {
  Word high = high_half(value);
  if (count >= WORD_BITS) return high >> (count - WORD_BITS);
  return join_halves(high >> count, low_half(value) >> count | high << 1 << (WORD_TOP - count));
}

HELPER Double NAME(ashr, DOUBLE, 3)(SignedDouble value, int count) {
  return value < 0 ? ~NAME(lshr, DOUBLE, 3)(~value, count) : NAME(lshr, DOUBLE, 3)(value, count);
}

// Vitro expands these operations in place; other compilers may call for them.
HELPER Double NAME(mul, DOUBLE, 3)(Double a, Double b) { return a * b; }
HELPER Double NAME(neg, DOUBLE, 2)(Double value) { return -value; }

// 0 for less, 1 for equal, 2 for greater.
HELPER long NAME(cmp, DOUBLE, 2)(SignedDouble a, SignedDouble b) { return (a >= b) + (a > b); }
HELPER long NAME(ucmp, DOUBLE, 2)(Double a, Double b) { return (a >= b) + (a > b); }

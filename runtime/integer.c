// Shifts, multiplication and comparison of 128-bit integers, from their halves.
#include "runtime.h"

// A count is below 128. Shifting in two steps avoids a shift by 64 when the count is zero.
HELPER Uint128 __ashlti3(Uint128 value, int count) {
  uint64_t low = low_half(value);
  if (count >= 64) return join_halves(low << (count - 64), 0);
  return join_halves(high_half(value) << count | low >> 1 >> (63 - count), low << count);
}

HELPER Uint128 __lshrti3(Uint128 value, int count) {
  uint64_t high = high_half(value);
  if (count >= 64) return high >> (count - 64);
  return join_halves(high >> count, low_half(value) >> count | high << 1 << (63 - count));
}

HELPER Uint128 __ashrti3(Int128 value, int count) {
  return value < 0 ? ~__lshrti3(~value, count) : __lshrti3(value, count);
}

// Vitro expands these operations in place; other compilers may call for them.
HELPER Uint128 __multi3(Uint128 a, Uint128 b) { return a * b; }
HELPER Uint128 __negti2(Uint128 value) { return -value; }

// 0 for less, 1 for equal, 2 for greater.
HELPER long __cmpti2(Int128 a, Int128 b) { return (a >= b) + (a > b); }
HELPER long __ucmpti2(Uint128 a, Uint128 b) { return (a >= b) + (a > b); }

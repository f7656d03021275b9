// Comparison of binary128 values. The caller applies its operator to the result and zero, so each
// helper answers a NaN with whatever makes that false (or true, for "not equal").
//
// A static printf needs these, and none of the rest of binary128.
#include "soft_float.h"

// Asking for an order raises "invalid" on any NaN; asking for equality, only on a signalling one.
static long compare(Quad left, Quad right, bool asks_order, long if_unordered) {
  Unpacked a = unpack_tf(left);
  Unpacked b = unpack_tf(right);
  RealOrder order = unpacked_compare(a, b);
  if (order != REAL_UNORDERED) return order;
  if (asks_order || is_signalling_nan(a) || is_signalling_nan(b)) raise_exceptions(REAL_INVALID);
  return if_unordered;
}

HELPER long __eqtf2(Quad a, Quad b) { return compare(a, b, false, 1); }
HELPER long __netf2(Quad a, Quad b) { return compare(a, b, false, 1); }
HELPER long __lttf2(Quad a, Quad b) { return compare(a, b, true, 1); }
HELPER long __letf2(Quad a, Quad b) { return compare(a, b, true, 1); }
HELPER long __gttf2(Quad a, Quad b) { return compare(a, b, true, -1); }
HELPER long __getf2(Quad a, Quad b) { return compare(a, b, true, -1); }

HELPER long __unordtf2(Quad a, Quad b) {
  return compare(a, b, false, REAL_UNORDERED) == REAL_UNORDERED;
}

// Division of 128-bit integers, on the processor's division of two words by one.
#include "runtime.h"

// The quotient must fit a word. A zero divisor traps, as it does for narrower types.
static uint64_t divide_by_word(Uint128 dividend, uint64_t divisor) {
  uint64_t quotient = low_half(dividend);
  uint64_t remainder = high_half(dividend);
  __asm__("divq %2" : "+a"(quotient), "+d"(remainder) : "r"(divisor));
  return quotient;
}

static inline Uint128 unsigned_quotient(Uint128 dividend, Uint128 divisor) {
  if (!high_half(divisor)) {
    uint64_t word = low_half(divisor);
    if (high_half(dividend) < word) return divide_by_word(dividend, word);
    Uint128 rest = join_halves(high_half(dividend) % word, low_half(dividend));
    return join_halves(high_half(dividend) / word, divide_by_word(rest, word));
  }
  // Dividing by the divisor's leading 64 bits gives the quotient or one more. Halving the dividend
  // first keeps that division from overflowing.
  int shift = __builtin_clzll(high_half(divisor));
  uint64_t leading = high_half(divisor) << shift | low_half(divisor) >> 1 >> (63 - shift);
  uint64_t quotient = divide_by_word(dividend >> 1, leading) >> (63 - shift);
  if (quotient) quotient--;
  return quotient + (dividend - quotient * divisor >= divisor);
}

static inline Int128 signed_quotient(Int128 dividend, Int128 divisor) {
  Uint128 magnitude = unsigned_quotient(dividend < 0 ? -(Uint128)dividend : (Uint128)dividend,
                                        divisor < 0 ? -(Uint128)divisor : (Uint128)divisor);
  return (Int128)((dividend < 0) != (divisor < 0) ? -magnitude : magnitude);
}

#define DEFINE_DIVISION(Type, quotient_of, divide, modulo, both)                                   \
  HELPER Type divide(Type a, Type b) { return quotient_of(a, b); }                                 \
  HELPER Type modulo(Type a, Type b) { return (Type)(a - (Uint128)quotient_of(a, b) * b); }        \
  HELPER Type both(Type a, Type b, Type *remainder) {                                              \
    Type quotient = quotient_of(a, b);                                                             \
    if (remainder) *remainder = (Type)(a - (Uint128)quotient * b);                                 \
    return quotient;                                                                               \
  }

DEFINE_DIVISION(Uint128, unsigned_quotient, __udivti3, __umodti3, __udivmodti4)
DEFINE_DIVISION(Int128, signed_quotient, __divti3, __modti3, __divmodti4)

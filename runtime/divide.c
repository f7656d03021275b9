// Division of double words, built on the division of two words by one.
#include "runtime.h"

#ifdef __aarch64__

enum { DIGIT_BITS = WORD_BITS / 2 };

// One step of long division in digits of half a word, by a divisor whose top bit is set. A guess
// from the divisor's first digit is at most two too large.
static Word next_digit(Word *remainder, uint32_t brought_down, Word divisor) {
  Word head = divisor >> DIGIT_BITS;
  Word digit = *remainder / head;
  Word rest = *remainder - digit * head;
  while (digit >> DIGIT_BITS || digit * (uint32_t)divisor > (rest << DIGIT_BITS | brought_down)) {
    digit--;
    rest += head;
    if (rest >> DIGIT_BITS) break;
  }
  *remainder = (*remainder << DIGIT_BITS | brought_down) - digit * divisor;
  return digit;
}

// The quotient must fit a word. A zero divisor gives zero, as it does for narrower types.
static Word divide_by_word(Double dividend, Word divisor) {
  if (!high_half(dividend) || !divisor) return low_half(dividend) / divisor;
  int shift = __builtin_clzl(divisor);
  dividend <<= shift;
  Word remainder = high_half(dividend);
  Word first = next_digit(&remainder, low_half(dividend) >> DIGIT_BITS, divisor << shift);
  return first << DIGIT_BITS | next_digit(&remainder, (uint32_t)dividend, divisor << shift);
}

#else

// The quotient must fit a word. A zero divisor traps, as it does for narrower types.
static Word divide_by_word(Double dividend, Word divisor) {
  Word quotient = low_half(dividend);
  Word remainder = high_half(dividend);
  __asm__("div %2" : "+a"(quotient), "+d"(remainder) : "r"(divisor));
  return quotient;
}

#endif

static inline Double unsigned_quotient(Double dividend, Double divisor) {
  if (!high_half(divisor)) {
    Word word = low_half(divisor);
    if (high_half(dividend) < word) return divide_by_word(dividend, word);
    Double rest = join_halves(high_half(dividend) % word, low_half(dividend));
    return join_halves(high_half(dividend) / word, divide_by_word(rest, word));
  }
  // Dividing by the divisor's leading word of bits gives the quotient or one more. Halving the
  // dividend first keeps that division from overflowing.
  int shift = __builtin_clzl(high_half(divisor));
  Word leading = high_half(divisor) << shift | low_half(divisor) >> 1 >> (WORD_TOP - shift);
  Word quotient = divide_by_word(dividend >> 1, leading) >> (WORD_TOP - shift);
  if (quotient) quotient--;
  return quotient + (dividend - quotient * divisor >= divisor);
}

static inline SignedDouble signed_quotient(SignedDouble dividend, SignedDouble divisor) {
  Double magnitude = unsigned_quotient(dividend < 0 ? -(Double)dividend : (Double)dividend,
                                       divisor < 0 ? -(Double)divisor : (Double)divisor);
  return (SignedDouble)((dividend < 0) != (divisor < 0) ? -magnitude : magnitude);
}

#define DEFINE_DIVISION(Type, quotient_of, divide, modulo, both)                                   \
  HELPER Type divide(Type a, Type b) { return quotient_of(a, b); }                                 \
  HELPER Type modulo(Type a, Type b) { return (Type)(a - (Double)quotient_of(a, b) * b); }         \
  HELPER Type both(Type a, Type b, Type *remainder) {                                              \
    Type quotient = quotient_of(a, b);                                                             \
    if (remainder) *remainder = (Type)(a - (Double)quotient * b);                                  \
    return quotient;                                                                               \
  }

DEFINE_DIVISION(Double, unsigned_quotient, NAME(udiv, DOUBLE, 3), NAME(umod, DOUBLE, 3),
                NAME(udivmod, DOUBLE, 4))
DEFINE_DIVISION(SignedDouble, signed_quotient, NAME(div, DOUBLE, 3), NAME(mod, DOUBLE, 3),
                NAME(divmod, DOUBLE, 4))

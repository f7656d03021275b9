// Counting and reversing bits. Only population count lacks an instruction on some processors;
// the builtins used here are always expanded in place.
#include "runtime.h"

// Adds neighbouring counts, in fields of 2, 4 and 8 bits; the multiplication sums the bytes.
HELPER int NAME(popcount, WORD, 2)(Word value) {
  value -= value >> 1 & (Word)0x5555555555555555U;
  value = (value & (Word)0x3333333333333333U) + (value >> 2 & (Word)0x3333333333333333U);
  value = (value + (value >> 4)) & (Word)0x0f0f0f0f0f0f0f0fU;
  return (int)(value * (Word)0x0101010101010101U >> (WORD_BITS - 8));
}

HELPER int NAME(popcount, DOUBLE, 2)(Double value) {
  return NAME(popcount, WORD, 2)(low_half(value)) + NAME(popcount, WORD, 2)(high_half(value));
}

HELPER int NAME(parity, WORD, 2)(Word value) { return NAME(popcount, WORD, 2)(value) & 1; }
HELPER int NAME(parity, DOUBLE, 2)(Double value) {
  return NAME(parity, WORD, 2)(low_half(value) ^ high_half(value));
}

HELPER int NAME(clz, WORD, 2)(Word value) { return value ? __builtin_clzl(value) : WORD_BITS; }
HELPER int NAME(ctz, WORD, 2)(Word value) { return value ? __builtin_ctzl(value) : WORD_BITS; }

HELPER int NAME(clz, DOUBLE, 2)(Double value) {
  return high_half(value) ? NAME(clz, WORD, 2)(high_half(value))
                          : WORD_BITS + NAME(clz, WORD, 2)(low_half(value));
}

HELPER int NAME(ctz, DOUBLE, 2)(Double value) {
  return low_half(value) ? NAME(ctz, WORD, 2)(low_half(value))
                         : WORD_BITS + NAME(ctz, WORD, 2)(high_half(value));
}

HELPER int NAME(ffs, WORD, 2)(Word value) { return value ? NAME(ctz, WORD, 2)(value) + 1 : 0; }
HELPER int NAME(ffs, DOUBLE, 2)(Double value) {
  return value ? NAME(ctz, DOUBLE, 2)(value) + 1 : 0;
}

// How many bits after the sign are copies of it.
HELPER int NAME(clrsb, WORD, 2)(long value) {
  return NAME(clz, WORD, 2)(value < 0 ? ~value : value) - 1;
}
HELPER int NAME(clrsb, DOUBLE, 2)(SignedDouble value) {
  return NAME(clz, DOUBLE, 2)(value < 0 ? ~value : value) - 1;
}

HELPER uint32_t __bswapsi2(uint32_t value) { return __builtin_bswap32(value); }
HELPER uint64_t __bswapdi2(uint64_t value) { return __builtin_bswap64(value); }

// Counting and reversing bits. Only population count lacks an instruction on some processors;
// the builtins used here are always expanded in place.
#include "runtime.h"

// Adds neighbouring counts, in fields of 2, 4 and 8 bits; the multiplication sums the bytes.
HELPER int __popcountdi2(uint64_t value) {
  value -= value >> 1 & 0x5555555555555555U;
  value = (value & 0x3333333333333333U) + (value >> 2 & 0x3333333333333333U);
  value = (value + (value >> 4)) & 0x0f0f0f0f0f0f0f0fU;
  return (int)(value * 0x0101010101010101U >> 56);
}

HELPER int __popcountti2(Uint128 value) {
  return __popcountdi2(low_half(value)) + __popcountdi2(high_half(value));
}

HELPER int __paritydi2(uint64_t value) { return __popcountdi2(value) & 1; }
HELPER int __parityti2(Uint128 value) { return __paritydi2(low_half(value) ^ high_half(value)); }

HELPER int __clzdi2(uint64_t value) { return value ? __builtin_clzll(value) : 64; }
HELPER int __ctzdi2(uint64_t value) { return value ? __builtin_ctzll(value) : 64; }

HELPER int __clzti2(Uint128 value) {
  return high_half(value) ? __clzdi2(high_half(value)) : 64 + __clzdi2(low_half(value));
}

HELPER int __ctzti2(Uint128 value) {
  return low_half(value) ? __ctzdi2(low_half(value)) : 64 + __ctzdi2(high_half(value));
}

HELPER int __ffsdi2(uint64_t value) { return value ? __ctzdi2(value) + 1 : 0; }
HELPER int __ffsti2(Uint128 value) { return value ? __ctzti2(value) + 1 : 0; }

// How many bits after the sign are copies of it.
HELPER int __clrsbdi2(int64_t value) { return __clzdi2(value < 0 ? ~value : value) - 1; }
HELPER int __clrsbti2(Int128 value) { return __clzti2(value < 0 ? ~value : value) - 1; }

HELPER uint32_t __bswapsi2(uint32_t value) { return __builtin_bswap32(value); }
HELPER uint64_t __bswapdi2(uint64_t value) { return __builtin_bswap64(value); }

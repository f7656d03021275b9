// Seeded values for property tests, weighted toward the bit patterns at which arithmetic breaks.
#ifndef TESTS_RUNTIME_RANDOM_H
#define TESTS_RUNTIME_RANDOM_H

#include "../../src/base/wide.h"

static uint64_t random_state = 1;

static inline uint64_t random_word(void) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  uint64_t word = (random_state ^ random_state >> 32) * 0x9e3779b97f4a7c15U;
  return word ^ word >> 29;
}

static inline unsigned random_below(unsigned limit) { return (unsigned)(random_word() % limit); }

// Noise, or runs of ones and zeros, which make ties and long carries.
static inline Wide random_pattern(void) {
  Wide bits = wide_of(0);
  if (random_below(2)) {
    uint64_t high = random_word();
    bits = wide_join(high, random_word());
    bits = wide_left(bits, random_below(2) ? random_below(128) : 0);
  }
  for (unsigned runs = random_below(4); runs; runs--) {
    Wide run = wide_right(wide_ones(), random_below(128));
    bits = wide_join(wide_high(bits) ^ wide_high(run), wide_low(bits) ^ wide_low(run));
  }
  return random_below(4) ? bits : wide_subtract(wide_ones(), bits);
}

static inline Wide random_integer(void) {
  Wide bits = random_pattern();
  bits = wide_right(bits, random_below(128));
  return random_below(4) ? bits : wide_negate(bits);
}

// The encoding of a floating value. Only x87's format, with 64 stored bits, has its leading one.
static inline Wide random_encoding(unsigned exponent_bits, unsigned stored_bits) {
  unsigned top = (1U << exponent_bits) - 1;
  unsigned centres[] = {0, top / 4, top / 2, top / 2, top / 2 + 64, top - top / 4, top};
  unsigned spreads[] = {0, 1, 3, 70, 140, 1100, top};
  unsigned spread = spreads[random_below(7)];
  unsigned exponent = centres[random_below(7)] - spread;
  exponent = (exponent + random_below(2 * spread + 1)) & top;
  Wide stored = wide_right(random_pattern(), 128 - stored_bits);
  if (stored_bits == 64) stored = wide_of(wide_low(stored) >> 1 | (uint64_t)(exponent != 0) << 63);
  Wide head = wide_of(random_below(2) << exponent_bits | exponent);
  return wide_or(wide_left(head, stored_bits), stored);
}

#endif

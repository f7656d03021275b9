// Seeded values for property tests, weighted toward the bit patterns at which arithmetic breaks.
#ifndef TESTS_RUNTIME_RANDOM_H
#define TESTS_RUNTIME_RANDOM_H

#include <stdint.h>

static uint64_t random_state = 1;

static inline uint64_t random_word(void) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  uint64_t word = (random_state ^ random_state >> 32) * 0x9e3779b97f4a7c15U;
  return word ^ word >> 29;
}

static inline unsigned random_below(unsigned limit) { return (unsigned)(random_word() % limit); }

// Noise, or runs of ones and zeros, which make ties and long carries.
static inline unsigned __int128 random_pattern(void) {
  unsigned __int128 bits = 0;
  if (random_below(2)) {
    bits = random_word();
    bits = (bits << 64 | random_word()) << (random_below(2) ? random_below(128) : 0);
  }
  for (unsigned runs = random_below(4); runs; runs--) {
    bits ^= ~(unsigned __int128)0 >> random_below(128);
  }
  return random_below(4) ? bits : ~bits;
}

static inline unsigned __int128 random_integer(void) {
  unsigned __int128 bits = random_pattern();
  bits >>= random_below(128);
  return random_below(4) ? bits : -bits;
}

// The encoding of a floating value. Only x87's format, with 64 stored bits, has its leading one.
static inline unsigned __int128 random_encoding(unsigned exponent_bits, unsigned stored_bits) {
  unsigned top = (1U << exponent_bits) - 1;
  unsigned centres[] = {0, top / 4, top / 2, top / 2, top / 2 + 64, top - top / 4, top};
  unsigned spreads[] = {0, 1, 3, 70, 140, 1100, top};
  unsigned spread = spreads[random_below(7)];
  unsigned exponent = centres[random_below(7)] - spread;
  exponent = (exponent + random_below(2 * spread + 1)) & top;
  unsigned __int128 stored = random_pattern() >> (128 - stored_bits);
  if (stored_bits == 64) stored = (uint64_t)stored >> 1 | (uint64_t)(exponent != 0) << 63;
  return (unsigned __int128)(random_below(2) << exponent_bits | exponent) << stored_bits | stored;
}

#endif

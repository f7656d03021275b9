// Unsigned integers of 128 bits, for code that must also build where the compiler has none: the
// runtime library on i386. There a Wide is two halves. Shift counts are below 128.
#ifndef VITRO_BASE_WIDE_H
#define VITRO_BASE_WIDE_H

#include <stdbool.h>
#include <stdint.h>

enum { WIDE_BITS = 128, WIDE_TOP = WIDE_BITS - 1 };

#ifdef __SIZEOF_INT128__

typedef unsigned __int128 Wide;

static inline Wide wide_join(uint64_t high, uint64_t low) { return (Wide)high << 64 | low; }
static inline uint64_t wide_low(Wide value) { return (uint64_t)value; }
static inline uint64_t wide_high(Wide value) { return (uint64_t)(value >> 64); }
static inline Wide wide_left(Wide value, unsigned count) { return value << count; }
static inline Wide wide_right(Wide value, unsigned count) { return value >> count; }
static inline Wide wide_add(Wide a, Wide b) { return a + b; }
static inline Wide wide_subtract(Wide a, Wide b) { return a - b; }
static inline Wide wide_product(uint64_t a, uint64_t b) { return (Wide)a * b; }
static inline bool wide_less(Wide a, Wide b) { return a < b; }

#else

typedef struct {
  uint64_t low;
  uint64_t high;
} Wide;

static inline Wide wide_join(uint64_t high, uint64_t low) { return (Wide){low, high}; }
static inline uint64_t wide_low(Wide value) { return value.low; }
static inline uint64_t wide_high(Wide value) { return value.high; }

// Shifting in two steps avoids a shift by 64 when the count is zero.
static inline Wide wide_left(Wide value, unsigned count) {
  if (count >= 64) return wide_join(value.low << (count - 64), 0);
  return wide_join(value.high << count | value.low >> 1 >> (63 - count), value.low << count);
}

static inline Wide wide_right(Wide value, unsigned count) {
  if (count >= 64) return wide_join(0, value.high >> (count - 64));
  return wide_join(value.high >> count, value.low >> count | value.high << 1 << (63 - count));
}

static inline Wide wide_add(Wide a, Wide b) {
  return wide_join(a.high + b.high + (a.low + b.low < a.low), a.low + b.low);
}

static inline Wide wide_subtract(Wide a, Wide b) {
  return wide_join(a.high - b.high - (a.low < b.low), a.low - b.low);
}

static inline Wide wide_product(uint64_t a, uint64_t b) {
  uint64_t first_middle = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
  uint64_t second_middle = (b >> 32) * (uint32_t)a + (uint32_t)first_middle;
  return wide_join((a >> 32) * (b >> 32) + (first_middle >> 32) + (second_middle >> 32), a * b);
}

static inline bool wide_less(Wide a, Wide b) {
  return a.high < b.high || (a.high == b.high && a.low < b.low);
}

#endif

static inline Wide wide_of(uint64_t value) { return wide_join(0, value); }
static inline Wide wide_bit(unsigned position) { return wide_left(wide_of(1), position); }
static inline Wide wide_ones(void) { return wide_join(UINT64_MAX, UINT64_MAX); }
static inline Wide wide_negate(Wide value) { return wide_subtract(wide_of(0), value); }
static inline bool wide_is_zero(Wide value) { return !(wide_high(value) | wide_low(value)); }

static inline Wide wide_or(Wide a, Wide b) {
  return wide_join(wide_high(a) | wide_high(b), wide_low(a) | wide_low(b));
}

static inline Wide wide_low_bits(Wide value, unsigned count) {
  Wide mask = wide_subtract(wide_bit(count), wide_of(1));
  return wide_join(wide_high(value) & wide_high(mask), wide_low(value) & wide_low(mask));
}

static inline bool wide_has_bit(Wide value, unsigned position) {
  return wide_low(wide_right(value, position)) & 1;
}

// The value is not zero.
static inline int wide_leading_zeros(Wide value) {
  uint64_t high = wide_high(value);
  return high ? __builtin_clzll(high) : 64 + __builtin_clzll(wide_low(value));
}

#endif

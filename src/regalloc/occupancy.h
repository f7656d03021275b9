// Which positions of one physical register are taken, and by what: a bit for each position, so that
// a question about a span takes a step for every 64 of them.
#ifndef VITRO_REGALLOC_OCCUPANCY_H
#define VITRO_REGALLOC_OCCUPANCY_H

#include "regalloc/liveness.h"

#define NOWHERE UINT32_MAX

typedef struct {
  uint64_t *taken;
  uint64_t *fixed;  // by an instruction that names the register, for good
  uint64_t *starts; // where an owner's span starts, or enters a new word
  uint32_t *owners; // by position, valid at the starts; NULL until someone asks
} Occupancy;

// The bits of word number `word` that are in the span.
static inline uint64_t span_bits(Span span, uint32_t word) {
  uint64_t bits = UINT64_MAX;
  if (word == span.from / 64) bits <<= span.from % 64;
  if (word == (span.to - 1) / 64) bits &= UINT64_MAX >> (63 - (span.to - 1) % 64);
  return bits;
}

static inline Position first_set(const uint64_t *words, Span span) {
  for (uint32_t word = span.from / 64; span.from < span.to && word <= (span.to - 1) / 64; word++) {
    uint64_t bits = words[word] ? words[word] & span_bits(span, word) : 0;
    if (bits) return word * 64 + lowest_bit(bits);
  }
  return NOWHERE;
}

static inline Position last_set(const uint64_t *words, Span span) {
  for (uint32_t word = (span.to + 63) / 64; span.from < span.to && word-- > span.from / 64;) {
    uint64_t bits = words[word] & span_bits(span, word);
    if (bits) return word * 64 + floor_log2(bits);
  }
  return NOWHERE;
}

static inline bool any_set(const uint64_t *words, const SpanVector *spans) {
  for (uint32_t i = 0; i < spans->count; i++)
    if (first_set(words, spans->items[i]) != NOWHERE) return true;
  return false;
}

static inline void reserve(Occupancy *occupancy, Span span) {
  for (uint32_t word = span.from / 64; word <= (span.to - 1) / 64; word++) {
    occupancy->taken[word] |= span_bits(span, word);
    occupancy->fixed[word] |= span_bits(span, word);
  }
}

static inline void occupy(Occupancy *occupancy, const SpanVector *spans, uint32_t owner) {
  for (uint32_t i = 0; i < spans->count; i++) {
    Span span = spans->items[i];
    for (uint32_t word = span.from / 64; word <= (span.to - 1) / 64; word++) {
      uint64_t bits = span_bits(span, word);
      occupancy->taken[word] |= bits;
      if (!occupancy->owners) continue;
      occupancy->starts[word] |= bits & -bits;
      occupancy->owners[word * 64 + lowest_bit(bits)] = owner;
    }
  }
}

static inline void vacate(Occupancy *occupancy, const SpanVector *spans) {
  for (uint32_t i = 0; i < spans->count; i++) {
    Span span = spans->items[i];
    for (uint32_t word = span.from / 64; word <= (span.to - 1) / 64; word++) {
      occupancy->taken[word] &= ~span_bits(span, word);
      occupancy->starts[word] &= ~span_bits(span, word);
    }
  }
}

static inline bool is_fixed(const Occupancy *occupancy, Position position) {
  return occupancy->fixed[position / 64] >> position % 64 & 1;
}

// The position is taken, and not fixed.
static inline uint32_t owner_at(const Occupancy *occupancy, Position position) {
  return occupancy->owners[last_set(occupancy->starts, (Span){position & ~63U, position + 1})];
}

#endif

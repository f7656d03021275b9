// Looking a name up sixteen bytes at a time: the part of interning that the lexer inlines.
//
// A stored name is padded with NULs to a whole number of chunks, so that comparing needs no loop
// over bytes.
#ifndef VITRO_PP_NAME_HASH_H
#define VITRO_PP_NAME_HASH_H

#include "base/simd.h"
#include "pp/identifier.h"

// Loads sixteen bytes and clears all but the first `count`, which is under sixteen.
static inline Words2 load_partial_chunk(const char *bytes, size_t count) {
  static const signed char masks[2 * SIMD_WIDTH] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                    -1, -1, -1, -1, -1, -1, -1, -1};
  return (Words2)(simd_load(bytes) & simd_load(masks + SIMD_WIDTH - count));
}

// The top bits are the good ones.
static inline uint64_t hash_chunk(uint64_t hash, Words2 chunk) {
  return hash_mix(hash_mix(hash, chunk[0]), chunk[1]);
}

static inline uint32_t *bucket_for(const IdentifierTable *table, uint64_t hash) {
  return &table->buckets[hash >> table->hash_shift];
}

// Both return the name's index, and may read up to sixteen bytes past the name.
uint32_t identifier_intern_padded(IdentifierTable *table, Text name);

// The name is under sixteen bytes long and has no NUL in it.
static inline uint32_t identifier_intern_short(IdentifierTable *table, Text name) {
  Words2 chunk = load_partial_chunk(name.bytes, name.length);
  uint32_t index = *bucket_for(table, hash_chunk(0, chunk));
  const char *first = table->all.items[index]->name;
  if (LIKELY(load64(first) == chunk[0] && load64(first + 8) == chunk[1])) return index;
  return identifier_intern_padded(table, name);
}

#endif

#include "pp/name_hash.h"

// The first size holds the names of the usual standard headers.
enum { FIRST_BUCKET_BITS = 12, GROWTH_BITS = 2, LONGEST_STACK_COPY = 112 };

static size_t bucket_count(const IdentifierTable *table) {
  return (size_t)1 << (64 - table->hash_shift);
}

static size_t whole_chunks_size(Text name) { return name.length & -(size_t)SIMD_WIDTH; }

static Words2 last_chunk(Text name) {
  return load_partial_chunk(name.bytes + whole_chunks_size(name), name.length % SIMD_WIDTH);
}

static inline uint64_t hash_name(Text name) {
  uint64_t hash = 0;
  for (size_t at = 0; at < whole_chunks_size(name); at += SIMD_WIDTH)
    hash = hash_chunk(hash, (Words2)simd_load(name.bytes + at));
  return hash_chunk(hash, last_chunk(name));
}

// The oldest names, such as keywords, are the commonest, so they stay in front.
static void add_to_bucket(IdentifierTable *table, Identifier *identifier, uint64_t hash) {
  Identifier **link = &table->buckets[hash >> table->hash_shift];
  while (*link) link = &(*link)->next_in_bucket;
  *link = identifier;
  identifier->next_in_bucket = NULL;
}

static NOINLINE void rebuild_buckets(IdentifierTable *table, unsigned hash_shift) {
  heap_free(table->buckets);
  table->hash_shift = hash_shift;
  table->buckets = heap_zeroed(bucket_count(table), sizeof(Identifier *));
  VECTOR_RESERVE(&table->all, bucket_count(table));
  for (uint32_t i = 0; i < table->all.count; i++) {
    Identifier *identifier = table->all.items[i];
    add_to_bucket(table, identifier, hash_name(identifier_text(identifier)));
  }
}

void identifier_table_init(IdentifierTable *table) {
  *table = (IdentifierTable){0};
  rebuild_buckets(table, 64 - FIRST_BUCKET_BITS);
  identifier_intern(table, TEXT(""));
}

void identifier_table_free(IdentifierTable *table) {
  heap_free(table->buckets);
  VECTOR_FREE(&table->all);
  arena_free(&table->arena);
}

Identifier *identifier_add(IdentifierTable *table, Text name, uint64_t hash) {
  if (UNLIKELY(table->all.count == table->all.capacity))
    rebuild_buckets(table, table->hash_shift - GROWTH_BITS);
  size_t whole_size = whole_chunks_size(name);
  Identifier *identifier = arena_alloc(&table->arena, sizeof *identifier + whole_size + SIMD_WIDTH);
  *identifier = (Identifier){.length = (uint32_t)name.length,
                             .token = {.kind = TOKEN_IDENTIFIER, .value = table->all.count}};
  for (size_t at = 0; at < whole_size; at += SIMD_WIDTH)
    memcpy(identifier->name + at, name.bytes + at, SIMD_WIDTH);
  Words2 last = last_chunk(name);
  memcpy(identifier->name + whole_size, &last, SIMD_WIDTH);
  table->all.items[table->all.count++] = identifier;
  add_to_bucket(table, identifier, hash);
  return identifier;
}

static inline bool is_named(const Identifier *identifier, Text name) {
  if (identifier->length != name.length) return false;
  size_t at = 0;
  for (; at < whole_chunks_size(name); at += SIMD_WIDTH) {
    if (simd_mask(simd_load(identifier->name + at) == simd_load(name.bytes + at)) != SIMD_ALL_LANES)
      return false;
  }
  return simd_mask(simd_load(identifier->name + at) == (Bytes16)last_chunk(name)) == SIMD_ALL_LANES;
}

Identifier *identifier_intern_padded(IdentifierTable *table, Text name) {
  uint64_t hash = hash_name(name);
  for (Identifier *found = table->buckets[hash >> table->hash_shift]; found;
       found = found->next_in_bucket) {
    if (is_named(found, name)) return found;
  }
  return identifier_add(table, name, hash);
}

Identifier *identifier_intern(IdentifierTable *table, Text name) {
  char small[LONGEST_STACK_COPY + SIMD_WIDTH];
  char *copy = name.length <= LONGEST_STACK_COPY ? small : heap_alloc(name.length + SIMD_WIDTH);
  if (name.length) memcpy(copy, name.bytes, name.length);
  memset(copy + name.length, 0, SIMD_WIDTH);
  Identifier *identifier = identifier_intern_padded(table, (Text){copy, name.length});
  if (copy != small) heap_free(copy);
  return identifier;
}

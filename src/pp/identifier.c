#include "pp/name_hash.h"

enum { BUCKETS_A_NAME = 2, GROWTH = 2, LONGEST_STACK_COPY = 112 };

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

static void put_first(uint32_t *bucket, Identifier *identifier, uint32_t index) {
  identifier->next_in_bucket = *bucket;
  *bucket = index;
}

static void describe_pages(NamePage *pages) {
  for (unsigned kind = TOKEN_PAINTED; kind < TOKEN_KIND_LIMIT; kind++)
    pages[kind].value_mask = TOKEN_VALUE_LIMIT - 1;
  for (unsigned page = 0; page < NAME_PAGES; page++) {
    pages[TOKEN_IDENTIFIER + page].start = page * TOKEN_VALUE_LIMIT;
    pages[TOKEN_PAINTED + page].start = page * TOKEN_VALUE_LIMIT;
  }
}

static NOINLINE void set_capacity(IdentifierTable *table, size_t capacity) {
  heap_free(table->buckets);
  table->hash_shift = 64 - floor_log2(capacity * BUCKETS_A_NAME);
  table->buckets = heap_zeroed(capacity * BUCKETS_A_NAME, sizeof(uint32_t));
  VECTOR_RESERVE(&table->all, capacity);
  table->flags = heap_resize(table->flags, capacity);
  for (uint32_t i = 0; i < table->all.count; i++) {
    Identifier *identifier = table->all.items[i];
    put_first(bucket_for(table, hash_name(identifier_text(identifier))), identifier, i);
  }
}

static inline uint32_t add_name(IdentifierTable *table, Text name, uint64_t hash) {
  uint32_t index = table->all.count;
  if (UNLIKELY(index == table->all.capacity)) set_capacity(table, (size_t)index * GROWTH);
  size_t whole_size = whole_chunks_size(name);
  Identifier *identifier = arena_alloc(&table->arena, sizeof *identifier + whole_size + SIMD_WIDTH);
  *identifier =
      (Identifier){.length = (uint32_t)name.length,
                   .token = {.kind = TOKEN_IDENTIFIER + index / TOKEN_VALUE_LIMIT % NAME_PAGES,
                             .value = index % TOKEN_VALUE_LIMIT}};
  for (size_t at = 0; at < whole_size; at += SIMD_WIDTH)
    memcpy(identifier->name + at, name.bytes + at, SIMD_WIDTH);
  Words2 last = last_chunk(name);
  memcpy(identifier->name + whole_size, &last, SIMD_WIDTH);
  table->all.items[table->all.count++] = identifier;
  put_first(bucket_for(table, hash), identifier, index);
  table->flags[index] = 0;
  return index;
}

void identifier_table_init(IdentifierTable *table, uint32_t capacity) {
  *table = (IdentifierTable){0};
  describe_pages(table->pages);
  set_capacity(table, capacity);
  static const char padding[SIMD_WIDTH];
  add_name(table, (Text){padding, 0}, 0);
}

void identifier_table_free(IdentifierTable *table) {
  heap_free(table->buckets);
  heap_free(table->flags);
  VECTOR_FREE(&table->all);
  arena_free(&table->arena);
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

// A name that has been used is likely to be used again, so it moves to the front of its bucket.
uint32_t identifier_intern_padded(IdentifierTable *table, Text name) {
  uint64_t hash = hash_name(name);
  uint32_t *bucket = bucket_for(table, hash);
  for (uint32_t *link = bucket, index; (index = *link);) {
    Identifier *found = table->all.items[index];
    if (is_named(found, name)) {
      *link = found->next_in_bucket;
      put_first(bucket, found, index);
      return index;
    }
    link = &found->next_in_bucket;
  }
  return name.length ? add_name(table, name, hash) : 0;
}

Identifier *identifier_intern(IdentifierTable *table, Text name) {
  char small[LONGEST_STACK_COPY + SIMD_WIDTH];
  char *copy = name.length <= LONGEST_STACK_COPY ? small : heap_alloc(name.length + SIMD_WIDTH);
  if (name.length) memcpy(copy, name.bytes, name.length);
  memset(copy + name.length, 0, SIMD_WIDTH);
  uint32_t index = identifier_intern_padded(table, (Text){copy, name.length});
  if (copy != small) heap_free(copy);
  return table->all.items[index];
}

#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

// In a huge page the unused end of a chunk takes memory too, so chunks stay small.
enum {
  FIRST_CHUNK_SIZE = 16 << 10,
  LARGEST_CHUNK_SIZE = 64 << 10,
  MOST_SWEPT = 128 << 10,
  TRIMMED_SIZE = 512 << 10
};

struct ArenaChunk {
  ArenaChunk *next;
  size_t size;
  char bytes[];
};

static ArenaChunk *new_chunk(const ArenaChunk *previous, size_t needed) {
  size_t size = previous ? MIN(previous->size * 2, LARGEST_CHUNK_SIZE) : FIRST_CHUNK_SIZE;
  size = MAX(size, needed);
  ArenaChunk *chunk = heap_alloc(sizeof *chunk + size);
  chunk->size = size;
  ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
  return chunk;
}

void *arena_alloc_from_next_chunk(Arena *arena, size_t size) {
  ArenaChunk **link = arena->current ? &arena->current->next : &arena->first;
  ArenaChunk *chunk = *link;
  if (!chunk || chunk->size < size) {
    // A spare chunk that is too small is replaced, so that reuse cannot pile chunks up.
    ArenaChunk *rest = chunk ? chunk->next : NULL;
    heap_free(chunk);
    chunk = new_chunk(arena->current, size);
    chunk->next = rest;
    *link = chunk;
  }
  arena->current = chunk;
  arena->next = chunk->bytes + size;
  arena->room = chunk->size - size;
  return chunk->bytes;
}

void arena_poison_after(const Arena *arena, ArenaMark mark) {
  if (!arena->current) return;
  for (ArenaChunk *chunk = mark.current ? mark.current : arena->first;; chunk = chunk->next) {
    bool is_last = chunk == arena->current;
    char *start = chunk == mark.current ? mark.next : chunk->bytes;
    char *end = is_last ? arena->next : chunk->bytes + chunk->size;
    if (start < end) ASAN_POISON_MEMORY_REGION(start, (size_t)(end - start));
    if (is_last) return;
  }
}

static void free_chunks(ArenaChunk *chunk) {
  for (ArenaChunk *next; chunk; chunk = next) {
    next = chunk->next;
    heap_free(chunk);
  }
}

void arena_trim(Arena *arena) {
  arena_reset(arena);
  ArenaChunk **link = &arena->first;
  for (size_t size = 0; *link && (size += (*link)->size) <= TRIMMED_SIZE;) link = &(*link)->next;
  free_chunks(*link);
  *link = NULL;
}

// Calls `sweep` on the bytes in use, or on as many of the first as the cache would hold.
static ALWAYS_INLINE void sweep_start(const Arena *arena, void (*sweep)(char *bytes, size_t size)) {
  size_t left = arena->current ? MOST_SWEPT : 0;
  for (ArenaChunk *chunk = arena->first; left; chunk = chunk->next) {
    bool is_last = chunk == arena->current;
    size_t size = MIN(chunk->size - (is_last ? arena->room : 0), left);
    sweep(chunk->bytes, size);
    left = is_last ? 0 : left - size;
  }
}

static void prefetch(char *bytes, size_t size) {
  for (size_t i = 0; i < size; i += CACHE_LINE_SIZE) __builtin_prefetch(bytes + i);
}

static void clear(char *bytes, size_t size) { memset(bytes, 0, size); }

void arena_prefetch(const Arena *arena) { sweep_start(arena, prefetch); }

void arena_reclaim(Arena *arena) {
  if (!CHECKS_ADDRESSES) sweep_start(arena, clear);
  arena_trim(arena);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
  void *copy = arena_alloc(arena, size);
  return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *bytes, size_t length) {
  char *copy = arena_alloc(arena, length + 1);
  if (length) memcpy(copy, bytes, length);
  copy[length] = '\0';
  return copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = arena_alloc(arena, size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

size_t arena_used_since(const Arena *arena, ArenaMark mark) {
  if (!arena->current) return 0;
  const ArenaChunk *chunk = mark.current ? mark.current : arena->first;
  size_t used = mark.current ? mark.room : chunk->size;
  while (chunk != arena->current) {
    chunk = chunk->next;
    used += chunk->size;
  }
  return used - arena->room;
}

void arena_free(Arena *arena) {
  free_chunks(arena->first);
  *arena = (Arena){0};
}

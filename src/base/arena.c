#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_CHUNK_SIZE = 16 << 10, LARGEST_CHUNK_SIZE = 1 << 20, MOST_PREFETCHED = 128 << 10 };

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

// The arena is not empty. The chunks in use run from the first to the current one.
static ArenaChunk *next_in_use(const Arena *arena, const ArenaChunk *chunk) {
  return chunk == arena->current ? NULL : chunk->next;
}

static size_t used_of(const Arena *arena, const ArenaChunk *chunk) {
  return chunk->size - (chunk == arena->current ? arena->room : 0);
}

void arena_prefetch(const Arena *arena) {
  if (!arena->current) return;
  for (const ArenaChunk *chunk = arena->first; chunk; chunk = next_in_use(arena, chunk)) {
    size_t size = MIN(used_of(arena, chunk), MOST_PREFETCHED);
    for (size_t i = 0; i < size; i += CACHE_LINE_SIZE) __builtin_prefetch(chunk->bytes + i);
  }
}

void arena_reclaim(Arena *arena) {
  if (!arena->current) return;
  for (ArenaChunk *chunk = arena->first; chunk; chunk = next_in_use(arena, chunk)) {
    memset(chunk->bytes, 0, MIN(used_of(arena, chunk), MOST_PREFETCHED));
  }
  arena_reset(arena);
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

size_t arena_used(const Arena *arena) {
  if (!arena->current) return 0;
  size_t used = arena->current->size - arena->room;
  for (const ArenaChunk *chunk = arena->first; chunk != arena->current; chunk = chunk->next)
    used += chunk->size;
  return used;
}

void arena_free(Arena *arena) {
  for (ArenaChunk *chunk = arena->first, *next; chunk; chunk = next) {
    next = chunk->next;
    heap_free(chunk);
  }
  *arena = (Arena){0};
}

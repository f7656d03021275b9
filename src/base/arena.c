#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_CHUNK_SIZE = 16 << 10, LARGEST_CHUNK_SIZE = 1 << 20 };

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

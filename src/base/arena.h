// Arenas: memory that is handed out piece by piece and given back all at once.
//
// Memory that is in the cache costs far less than fresh memory, so a reset arena keeps its chunks.
// A zeroed Arena is empty and ready. One thread uses an arena at a time.
//
// Under AddressSanitizer only the blocks in use can be touched, and a gap follows each.
#ifndef VITRO_BASE_ARENA_H
#define VITRO_BASE_ARENA_H

#include "base/base.h"

#if CHECKS_ADDRESSES
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(bytes, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(bytes, size) ((void)0)
#endif

enum { ARENA_ALIGNMENT = 8, ARENA_GAP = CHECKS_ADDRESSES ? 16 : 0, CACHE_LINE_SIZE = 64 };

typedef struct ArenaChunk ArenaChunk;

typedef struct {
  char *next;
  size_t room;
  ArenaChunk *first;
  ArenaChunk *current;
} Arena;

// A point that an arena can be rolled back to.
typedef struct {
  char *next;
  size_t room;
  ArenaChunk *current;
} ArenaMark;

void *arena_alloc_from_next_chunk(Arena *arena, size_t size);
void arena_poison_after(const Arena *arena, ArenaMark mark);

// The bytes are not cleared, and the result is never NULL.
static inline void *arena_alloc(Arena *arena, size_t size) {
  size_t taken = align_up(size + ARENA_GAP, ARENA_ALIGNMENT);
  char *block = arena->next;
  if (UNLIKELY(taken >= arena->room)) {
    block = arena_alloc_from_next_chunk(arena, taken);
  } else {
    arena->next += taken;
    arena->room -= taken;
  }
  ASAN_UNPOISON_MEMORY_REGION(block, size);
  return block;
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
  return memset(arena_alloc(arena, size), 0, size);
}

// Both give zeroed memory.
#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, sizeof(Type) * (count)))

void *arena_copy(Arena *arena, const void *bytes, size_t size);

// Both give a NUL-terminated string.
char *arena_string(Arena *arena, const char *bytes, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

// NULL stays NULL.
static inline char *arena_copy_string(Arena *arena, const char *string) {
  return string ? arena_string(arena, string, strlen(string)) : NULL;
}

static inline ArenaMark arena_mark(const Arena *arena) {
  return (ArenaMark){arena->next, arena->room, arena->current};
}

static inline void arena_rewind(Arena *arena, ArenaMark mark) {
  if (CHECKS_ADDRESSES) arena_poison_after(arena, mark);
  arena->next = mark.next;
  arena->room = mark.room;
  arena->current = mark.current;
}

static inline void arena_reset(Arena *arena) { arena_rewind(arena, (ArenaMark){0}); }

// Resets it, and gives back what an unusually large use has added, for others to fill.
void arena_trim(Arena *arena);

// The bytes in use, counting the unused ends of earlier chunks.
size_t arena_used_since(const Arena *arena, ArenaMark mark);

static inline size_t arena_used(const Arena *arena) {
  return arena_used_since(arena, (ArenaMark){0});
}

// For an arena that changes threads. Its bytes are then in another processor's cache, from where
// one sweep fetches them far sooner than a miss for each line. The first is for a thread that is
// about to read them, and the second trims the arena for one that is about to fill it again.
void arena_prefetch(const Arena *arena);
void arena_reclaim(Arena *arena);

void arena_free(Arena *arena);

#endif

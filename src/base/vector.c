#include "base/vector.h"

enum { SMALLEST_CAPACITY = 4 };

void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
  if (needed > UINT32_MAX) out_of_memory();
  size_t old_capacity = *capacity;
  size_t doubled = MIN(MAX(old_capacity * 2, SMALLEST_CAPACITY), UINT32_MAX);
  *capacity = (uint32_t)MAX(needed, doubled);
  if (!arena) return heap_resize(items, *capacity * item_size);
  void *moved = arena_alloc(arena, *capacity * item_size);
  return old_capacity ? memcpy(moved, items, old_capacity * item_size) : moved;
}

#include "base/vector.h"

// An arena never reuses what a vector leaves behind, while room that is not touched costs nothing.
// So a large vector there grows in longer steps.
enum { SMALLEST_CAPACITY = 4, LARGE_SIZE = 256 << 10, LARGEST_QUADRUPLED = 32 << 20 };

void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
  if (needed > UINT32_MAX) out_of_memory();
  size_t old_capacity = *capacity;
  size_t old_size = old_capacity * item_size;
  size_t factor = arena && old_size >= LARGE_SIZE && old_size <= LARGEST_QUADRUPLED ? 4 : 2;
  size_t grown = MIN(MAX(old_capacity * factor, SMALLEST_CAPACITY), UINT32_MAX);
  *capacity = (uint32_t)MAX(needed, grown);
  if (!arena) return heap_resize(items, *capacity * item_size);
  void *moved = arena_alloc(arena, *capacity * item_size);
  return old_capacity ? memcpy(moved, items, old_size) : moved;
}

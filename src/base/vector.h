// Growable arrays. A zeroed vector is empty and ready.
//
// A vector lives either on the heap (VECTOR_PUSH, VECTOR_FREE) or in one arena (VECTOR_PUSH_IN).
// Growing moves the items. The macros evaluate `vector` more than once.
#ifndef VITRO_BASE_VECTOR_H
#define VITRO_BASE_VECTOR_H

#include "base/arena.h"

#define VECTOR(Type)                                                                               \
  struct {                                                                                         \
    Type *items;                                                                                   \
    uint32_t count;                                                                                \
    uint32_t capacity;                                                                             \
  }

typedef VECTOR(uint32_t) IndexVector;
typedef VECTOR(const char *) StringVector;

// Returns the moved items, with room for `needed` of them. A NULL arena means the heap.
void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define VECTOR_RESERVE_IN(arena, vector, needed)                                                   \
  (UNLIKELY((needed) > (vector)->capacity)                                                         \
       ? (void)((vector)->items = vector_grow(arena, (vector)->items, &(vector)->capacity, needed, \
                                              sizeof(__typeof__(*(vector)->items))))               \
       : (void)0)

// Adds an item that is not cleared, and yields its address.
#define VECTOR_ADD_IN(arena, vector)                                                               \
  (VECTOR_RESERVE_IN(arena, vector, (size_t)(vector)->count + 1),                                  \
   &(vector)->items[(vector)->count++])

// The item is evaluated first, so it may read or grow the same vector.
#define VECTOR_PUSH_IN(arena, vector, ...)                                                         \
  do {                                                                                             \
    __typeof__(*(vector)->items) pushed_item = (__VA_ARGS__);                                      \
    *VECTOR_ADD_IN(arena, vector) = pushed_item;                                                   \
  } while (0)

#define VECTOR_RESERVE(vector, needed) VECTOR_RESERVE_IN(NULL, vector, needed)
#define VECTOR_ADD(vector) VECTOR_ADD_IN(NULL, vector)
#define VECTOR_PUSH(vector, ...) VECTOR_PUSH_IN(NULL, vector, __VA_ARGS__)
#define VECTOR_POP(vector) ((vector)->items[--(vector)->count])
#define VECTOR_LAST(vector) ((vector)->items[(vector)->count - 1])
#define VECTOR_FREE(vector) (heap_free((vector)->items), (void)memset(vector, 0, sizeof *(vector)))

#endif

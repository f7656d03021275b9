#include "base/search.h"

#include <stdlib.h>

typedef struct {
  uint64_t key;
  uint32_t index;
} Rank;

static int compare_ranks(const void *left, const void *right) {
  const Rank *a = left;
  const Rank *b = right;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

void sort_by_key(void *items, uint32_t count, size_t item_size, ItemKey key) {
  if (count < 2) return;
  char *unsorted = memcpy(heap_alloc(count * item_size), items, count * item_size);
  Rank *ranks = heap_alloc(count * sizeof(Rank));
  for (uint32_t i = 0; i < count; i++) ranks[i] = (Rank){key(unsorted + i * item_size), i};
  qsort(ranks, count, sizeof(Rank), compare_ranks);
  for (uint32_t i = 0; i < count; i++) {
    memcpy((char *)items + i * item_size, unsorted + ranks[i].index * item_size, item_size);
  }
  heap_free(ranks);
  heap_free(unsorted);
}

uint32_t count_below_key(const void *items, uint32_t count, size_t item_size, ItemKey key,
                         uint64_t bound) {
  uint32_t index;
  FIND_FIRST(index, count, key((const char *)items + index * item_size) >= bound);
  return index;
}

// Sorting and searching vectors by a number that each item has, such as its address.
#ifndef VITRO_INSPECT_SEARCH_H
#define VITRO_INSPECT_SEARCH_H

#include "base/base.h"

typedef uint64_t (*ItemKey)(const void *item);

void sort_by_key(void *items, uint32_t count, size_t item_size, ItemKey key);
uint32_t count_below_key(const void *items, uint32_t count, size_t item_size, ItemKey key,
                         uint64_t bound);

// Items with equal keys keep their order.
#define SORT_BY(vector, key)                                                                       \
  sort_by_key((vector)->items, (vector)->count, sizeof *(vector)->items, key)

// How many items of a sorted vector have a key less than `bound`.
#define COUNT_BELOW(vector, key, bound)                                                            \
  count_below_key((vector)->items, (vector)->count, sizeof *(vector)->items, key, bound)

// A key that orders signed numbers.
static inline uint64_t signed_key(int64_t number) { return (uint64_t)number ^ (uint64_t)INT64_MIN; }

#endif

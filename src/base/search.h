// Searching sorted arrays, and sorting vectors by a number that each item has, such as its address.
#ifndef VITRO_BASE_SEARCH_H
#define VITRO_BASE_SEARCH_H

#include "base/base.h"

// A binary search. Sets `index` to the first one below `count` for which the condition holds, or to
// `count`. The condition, an expression of `index`, must hold for all after that too.
#define FIND_FIRST(index, count, condition)                                                        \
  for (uint32_t search_low = 0, search_high = (count);                                             \
       ((index) = search_low + (search_high - search_low) / 2) < search_high;)                     \
  (condition) ? (search_high = (index)) : (search_low = (index) + 1)

// A key in the upper half and anything in the lower.
static inline uint64_t sort_pair(uint32_t key, uint32_t payload) {
  return (uint64_t)key << 32 | payload;
}

// Sorts by key, keeping the order of pairs with equal keys.
void sort_pairs(uint64_t *pairs, size_t count);

typedef uint64_t (*ItemKey)(const void *item);

void sort_by_key(void *items, uint32_t count, size_t item_size, ItemKey key);
uint32_t count_below_key(const void *items, uint32_t count, size_t item_size, ItemKey key,
                         uint64_t bound);

// Items with equal keys keep their order.
#define SORT_BY(vector, key)                                                                       \
  sort_by_key((vector)->items, (vector)->count, sizeof *(vector)->items, key)

// The same for an array of pointers, by a narrower key of what each points to.
void sort_pointers(void *pointers, size_t count, uint32_t (*key)(const void *item));

// How many items of a sorted vector have a key less than `bound`.
#define COUNT_BELOW(vector, key, bound)                                                            \
  count_below_key((vector)->items, (vector)->count, sizeof *(vector)->items, key, bound)

// A key that orders signed numbers.
static inline uint64_t signed_key(int64_t number) { return (uint64_t)number ^ (uint64_t)INT64_MIN; }

#endif

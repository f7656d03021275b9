#include "base/search.h"

enum { MOST_INSERTION_SORTED = 48, RADIX_BITS = 8, RADIX = 1 << RADIX_BITS };

static uint32_t key_of(uint64_t pair) { return (uint32_t)(pair >> 32); }

static void insertion_sort(uint64_t *pairs, size_t count) {
  for (size_t i = 1; i < count; i++) {
    uint64_t pair = pairs[i];
    size_t j = i;
    for (; j && key_of(pairs[j - 1]) > key_of(pair); j--) pairs[j] = pairs[j - 1];
    pairs[j] = pair;
  }
}

// Orders by one digit of the key.
static void distribute(const uint64_t *from, uint64_t *to, size_t count, unsigned shift) {
  size_t starts[RADIX] = {0};
  for (size_t i = 0; i < count; i++) starts[(key_of(from[i]) >> shift) % RADIX]++;
  size_t total = 0;
  for (size_t digit = 0; digit < RADIX; digit++) {
    size_t size = starts[digit];
    starts[digit] = total;
    total += size;
  }
  for (size_t i = 0; i < count; i++) to[starts[(key_of(from[i]) >> shift) % RADIX]++] = from[i];
}

void sort_pairs(uint64_t *pairs, size_t count) {
  if (count <= MOST_INSERTION_SORTED) {
    insertion_sort(pairs, count);
    return;
  }
  uint32_t varying_bits = 0;
  bool is_sorted = true;
  for (size_t i = 1; i < count; i++) {
    varying_bits |= key_of(pairs[i] ^ pairs[i - 1]);
    is_sorted &= key_of(pairs[i - 1]) <= key_of(pairs[i]);
  }
  if (is_sorted) return;
  uint64_t *spare = heap_alloc(count * sizeof *pairs);
  uint64_t *from = pairs;
  for (unsigned shift = 0; shift < 32; shift += RADIX_BITS) {
    if ((varying_bits >> shift) % RADIX == 0) continue;
    uint64_t *to = from == pairs ? spare : pairs;
    distribute(from, to, count, shift);
    from = to;
  }
  if (from != pairs) memcpy(pairs, from, count * sizeof *pairs);
  heap_free(spare);
}

// Puts the items in the order in which the pairs have their indices, and frees the pairs.
static ALWAYS_INLINE void rearrange(char *items, size_t count, size_t item_size, uint64_t *pairs) {
  char *unsorted = memcpy(heap_alloc(count * item_size), items, count * item_size);
  for (size_t i = 0; i < count; i++)
    memcpy(items + i * item_size, unsorted + (uint32_t)pairs[i] * item_size, item_size);
  heap_free(unsorted);
  heap_free(pairs);
}

// Sorts by the low halves of the keys, and then by the high ones.
void sort_by_key(void *items, uint32_t count, size_t item_size, ItemKey key) {
  if (count < 2) return;
  uint64_t *pairs = heap_alloc(count * sizeof *pairs);
  for (uint32_t i = 0; i < count; i++) pairs[i] = i;
  for (unsigned shift = 0; shift < 64; shift += 32) {
    for (uint32_t i = 0; i < count; i++) {
      uint32_t index = (uint32_t)pairs[i];
      pairs[i] = sort_pair((uint32_t)(key((char *)items + index * item_size) >> shift), index);
    }
    sort_pairs(pairs, count);
  }
  rearrange(items, count, item_size, pairs);
}

void sort_pointers(void *pointers, size_t count, uint32_t (*key)(const void *item)) {
  if (count < 2) return;
  uint64_t *pairs = heap_alloc(count * sizeof *pairs);
  for (size_t i = 0; i < count; i++) {
    const void *item;
    memcpy(&item, (char *)pointers + i * sizeof item, sizeof item);
    pairs[i] = sort_pair(key(item), (uint32_t)i);
  }
  sort_pairs(pairs, count);
  rearrange(pointers, count, sizeof(void *), pairs);
}

uint32_t count_below_key(const void *items, uint32_t count, size_t item_size, ItemKey key,
                         uint64_t bound) {
  uint32_t index;
  FIND_FIRST(index, count, key((const char *)items + index * item_size) >= bound);
  return index;
}

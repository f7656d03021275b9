// The slots of a hash table with open addressing, whose items live in an array of the user's.
//
// Each slot has its item's hash, so neither a miss nor growth touches an item. The user probes:
// from slot `hash & mask` onwards, until one is empty.
#ifndef VITRO_LINK_HASH_SLOTS_H
#define VITRO_LINK_HASH_SLOTS_H

#include "base/base.h"

typedef struct {
  uint32_t hash;
  uint32_t number; // of the item, from 1; zero in an empty slot
} HashSlot;

typedef struct {
  HashSlot *slots; // on the heap
  uint32_t mask;
} HashSlots;

void hash_slots_grow(HashSlots *table, size_t count);

// Keeps at least half of the slots empty when there are so many items. `count` is not zero.
static inline void hash_slots_reserve(HashSlots *table, size_t count) {
  if (UNLIKELY(count > table->mask / 2)) hash_slots_grow(table, count);
}

#endif

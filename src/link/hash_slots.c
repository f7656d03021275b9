#include "link/hash_slots.h"

enum { FEWEST_SLOTS = 128 };

void hash_slots_grow(HashSlots *table, size_t count) {
  HashSlot *old_slots = table->slots;
  size_t old_size = old_slots ? (size_t)table->mask + 1 : 0;
  size_t size = MAX((size_t)4 << floor_log2(count), FEWEST_SLOTS);
  // Writing a fresh page takes one fault, where reading its zeros first would take two.
  table->slots = heap_alloc(size * sizeof(HashSlot));
  explicit_bzero(table->slots, size * sizeof(HashSlot));
  table->mask = (uint32_t)(size - 1);
  for (size_t i = 0; i < old_size; i++) {
    if (!old_slots[i].number) continue;
    uint32_t index = old_slots[i].hash & table->mask;
    while (table->slots[index].number) index = (index + 1) & table->mask;
    table->slots[index] = old_slots[i];
  }
  heap_free(old_slots);
}

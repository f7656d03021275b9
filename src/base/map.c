#include "base/map.h"

enum { SMALLEST_CAPACITY = 16 };

// Returns the key's entry, or the empty one where it belongs.
static MapEntry *probe(const Map *map, Text key, uint32_t hash) {
  for (uint32_t i = hash;; i++) {
    MapEntry *entry = &map->entries[i & (map->capacity - 1)];
    if (!entry->key) return entry;
    if (entry->hash == hash && text_equal((Text){entry->key, entry->length}, key)) return entry;
  }
}

static void grow(Map *map) {
  Map old = *map;
  map->capacity = MAX(old.capacity * 2, SMALLEST_CAPACITY);
  map->entries = heap_zeroed(map->capacity, sizeof(MapEntry));
  for (uint32_t i = 0; i < old.capacity; i++) {
    const MapEntry *entry = &old.entries[i];
    if (entry->key) *probe(map, (Text){entry->key, entry->length}, entry->hash) = *entry;
  }
  heap_free(old.entries);
}

void *map_get(const Map *map, Text key) {
  return map->count ? probe(map, key, text_hash(key))->value : NULL;
}

void **map_slot(Map *map, Text key) {
  if (map->count >= map->capacity / 2) grow(map);
  uint32_t hash = text_hash(key);
  MapEntry *entry = probe(map, key, hash);
  if (!entry->key) {
    *entry = (MapEntry){key.bytes ? key.bytes : "", (uint32_t)key.length, hash, NULL};
    map->count++;
  }
  return &entry->value;
}

void map_free(Map *map) {
  heap_free(map->entries);
  *map = (Map){0};
}

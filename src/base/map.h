// Hash maps from text to pointers, on the heap. A zeroed Map is empty and ready.
//
// Keys are not copied. Nothing is ever removed: store NULL instead.
#ifndef VITRO_BASE_MAP_H
#define VITRO_BASE_MAP_H

#include "base/text.h"

typedef struct {
  const char *key;
  uint32_t length;
  uint32_t hash;
  void *value;
} MapEntry;

typedef struct {
  MapEntry *entries;
  uint32_t count;
  uint32_t capacity; // zero or a power of two
} Map;

// The bytes of a variable, which must have no padding.
#define KEY_OF(variable) ((Text){(const char *)&(variable), sizeof(variable)})

// Returns NULL for a key that is not there.
void *map_get(const Map *map, Text key);

// Returns where the key's value is kept, adding the key with a NULL value if it is new.
// The address holds until the next key is added.
void **map_slot(Map *map, Text key);

static inline void map_put(Map *map, Text key, void *value) { *map_slot(map, key) = value; }

void map_free(Map *map);

#endif

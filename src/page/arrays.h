// Notices each variable-length array as it comes into being, since no listing can say where it is.
#ifndef VITRO_PAGE_ARRAYS_H
#define VITRO_PAGE_ARRAYS_H

#include "debugger/value.h"

typedef struct {
  const char *name;
  AddressRange range;
  uint64_t element_size;
} RunTimeArray;

typedef VECTOR(RunTimeArray) RunTimeArrays;

// A zeroed ArrayFinder is ready.
typedef struct {
  Arena arena;
  Map names; // by function: a StringVector of its arrays
  VECTOR(struct KnownArray) known;
} ArrayFinder;

// Returns those that are new in the innermost frame. It is to be called after every step.
RunTimeArrays arrays_follow(ArrayFinder *finder, Debuggee *debuggee, Cursor *cursor, Arena *arena);
void arrays_free(ArrayFinder *finder);

#endif

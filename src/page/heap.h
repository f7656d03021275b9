// The blocks that the user's own code has asked the C library for, found by watching its calls.
#ifndef VITRO_PAGE_HEAP_H
#define VITRO_PAGE_HEAP_H

#include "record/run.h"

typedef VECTOR(AddressRange) Heap; // the live blocks, by address; on the C heap

typedef struct {
  uint64_t freed;     // or zero
  AddressRange block; // that was allocated; it starts at zero if none was
  bool is_filled;     // its contents are defined from the start
} HeapChange;

// Takes note of the step that the cursor has just taken.
HeapChange heap_follow(Heap *heap, Run *run, const Cursor *cursor, const Effects *effects,
                       Arena *scratch);

bool heap_overlaps(const Heap *heap, AddressRange range);

#endif

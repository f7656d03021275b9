// Arrows in the margin, from each jump to its target within the same function.
#ifndef VITRO_OBJDUMP_ARROWS_H
#define VITRO_OBJDUMP_ARROWS_H

#include "base/buffer.h"
#include "base/vector.h"

// Lanes are bits. The lowest is the one nearest to the instructions.
typedef struct {
  uint64_t address;
  uint64_t target;
  bool jumps;
  uint8_t leaving; // the lane of its own jump
  uint8_t arriving;
  uint8_t upward; // the lanes that go on above this row
  uint8_t downward;
} ArrowRow;

// A zeroed one is ready. The rows are added in order of address.
typedef struct {
  VECTOR(ArrowRow) rows;
  unsigned lane_count;
} Arrows;

// Chooses a lane for each arrow. One that is very long, or that finds none free, is left out.
void arrows_route(Arrows *arrows);

// The margin beside a row, and beside any further lines that belong to it.
void arrows_draw(Buffer *out, const Arrows *arrows, uint32_t index);
void arrows_draw_below(Buffer *out, const Arrows *arrows, uint32_t row);

#endif

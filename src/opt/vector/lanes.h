// Building the vector form of a loop's values.
//
// A scalar becomes one lane for each of the rounds that are done at once. Wide lanes take several
// vectors, and narrow ones may fill only the start of one. An integer is computed in the narrowest
// lanes that give the bits that are needed, whatever C promoted it to.
#ifndef VITRO_OPT_VECTOR_LANES_H
#define VITRO_OPT_VECTOR_LANES_H

#include "opt/analysis/facts.h"
#include "opt/loop/evolution.h"

enum { MOST_PARTS = 12, INTEGER_WIDTHS = 4 };

typedef struct {
  MachineType lane;
  uint32_t count; // 0 if it could not be built
  IrValue parts[MOST_PARTS];
} Lanes;

// The forms of one scalar that have been built.
typedef struct {
  Lanes values[INTEGER_WIDTHS]; // by the log of the lane's size
  Lanes masks[INTEGER_WIDTHS];
} Forms;

typedef struct {
  const Loop *loop;
  IrFunction *function;
  Arena *arena;
  Facts *facts;
  Forms **forms;   // by value of the loop
  IrBuilder setup; // for what is the same in every round
  IrBuilder body;
  IrValue round;    // the first of the rounds being done
  uint32_t width;   // how many those are, times the plan's flat fields
  bool is_reversed; // the first lane is for the last of them, which suits a walk backwards
  uint32_t vector_size;
  uint32_t cost; // of the body, in instructions
  bool has_failed;
} Widener;

// The widest vectors that the function may use, in bytes.
uint32_t vector_size_for(const IrFunction *function);

// Of an operation whose operands have its own type.
uint32_t vector_cost(IrFunction *function, IrOp op, MachineType type);

// Appends to the body and counts the cost.
IrValue emit(Widener *widener, IrInst inst);
IrValue emit_binary(Widener *widener, IrOp op, IrValue a, IrValue b);
IrValue emit_as(Widener *widener, MachineType lane, IrValue vector);

static inline MachineType vector_of(const Widener *widener, MachineType lane) {
  return mt_vector(lane, widener->vector_size);
}

// How much of a vector the lanes fill.
static inline uint32_t bytes_in(const Widener *widener, MachineType lane) {
  return MIN(widener->width * mt_size(lane), widener->vector_size);
}

// Lane i of the result is lane `first + i / 2 * step + i % 2 * hop` of `a` then `b`.
IrValue emit_shuffle(Widener *widener, IrValue a, IrValue b, uint32_t first, uint32_t step,
                     uint32_t hop);

// With the right count of parts, which are still to be set.
Lanes new_lanes(Widener *widener, MachineType lane);
Lanes splat_lanes(Widener *widener, IrValue invariant);

// Lanes of all ones where an integer is not zero.
Lanes mask_of(Widener *widener, IrValue value, MachineType lane);
Lanes select_lanes_by(Widener *widener, IrValue condition, Lanes if_true, Lanes if_false);

// Records what a load gave.
void set_lanes(Widener *widener, IrValue value, Lanes lanes);

// `lane` is the value's own type, or a narrower integer for just its low bits.
Lanes lanes_of(Widener *widener, IrValue value, MachineType lane);

Bounds lane_bounds(const Widener *widener, IrValue value);

// Whether a value is the distance between two unsigned bytes, which `sides` then are.
bool is_byte_distance(const Widener *widener, IrValue value, IrValue sides[2]);

#endif

// The state of the optimising allocator, for the files that make it up. global.c tells its story.
#ifndef VITRO_REGALLOC_GLOBAL_H
#define VITRO_REGALLOC_GLOBAL_H

#include "mc/machine.h"
#include "regalloc/occupancy.h"

// What is tried next for an interval that finds no register.
typedef enum __attribute__((packed)) {
  STAGE_WAIT,  // until the others have theirs, so that it knows what to avoid
  STAGE_SPLIT, // keep it in a register over a region of blocks, or else between nearby uses
  STAGE_SPILL, // keep it in a register only at each use
  STAGE_CANNOT_SHRINK
} Stage;

// All or part of a virtual register's lifetime, which is in one place throughout. Wherever a live
// register has no interval in a physical one, it is in its slot.
typedef struct {
  Lifetime life;
  McRegister virtual;
  float weight; // what spilling it would cost, for each position that it holds
  uint8_t reg;  // or MC_NO_REGISTER
  Stage stage;
  uint8_t region_splits;
  bool needs_byte_register;
} Interval;

typedef struct {
  const McInst *repeat; // its one definition, if that can be repeated in place of a reload
  uint8_t last_reg;     // of its latest interval: a good guess for the next
  bool is_split;
} VirtualState;

typedef struct {
  uint8_t assigned[2]; // a copy's operands, so far
  bool uses_slot;      // in place of a register
} InstState;

typedef uint64_t Waiting; // a priority in the high bits, and which interval in the rest

typedef struct Regions Regions;

typedef struct {
  McFunction *function;
  Arena *arena;
  Liveness liveness;
  Occupancy occupancy[MC_MOST_REGISTERS];
  VECTOR(Interval *) intervals;
  VECTOR(Waiting) queue;
  VirtualState *virtuals;
  InstState *insts;
  RegisterSet saved;       // the callee-saved registers that the prologue must save by now
  RegisterSet with_owners; // whose occupancies note them
  uint64_t length_tried;   // of all intervals, each time one was taken from the queue
  Regions *regions;        // made for the first region split
} GlobalAllocator;

static inline VirtualState *virtual_state(const GlobalAllocator *allocator, McRegister virtual) {
  return &allocator->virtuals[virtual - MC_FIRST_VIRTUAL];
}

// Whether the value is repeated by a load of a whole slot, which its users can then read
// themselves.
static inline bool repeats_from_slot(const GlobalAllocator *allocator, McRegister virtual) {
  const McFunction *function = allocator->function;
  const McInst *repeat = virtual_state(allocator, virtual)->repeat;
  return repeat && repeat->traits & MC_SPILL_MOVE &&
         function->slots.items[repeat->displacement.id].size == mc_virtual(function, virtual)->size;
}

static inline RegisterSet candidates_for(const GlobalAllocator *allocator,
                                         const Interval *interval) {
  const McFunction *function = allocator->function;
  if (UNLIKELY(interval->needs_byte_register)) return function->machine->byte_registers;
  return mc_registers_for(function, interval->virtual);
}

static inline RegisterSet unsaved_registers(const GlobalAllocator *allocator) {
  return allocator->function->machine->callee_saved & ~allocator->saved;
}

static inline bool crosses_blocks(const GlobalAllocator *allocator, const Interval *interval) {
  const BlockExtent *first = block_at(&allocator->liveness, interval->life.spans.items[0].from);
  return interval->life.spans.items[0].from == first->start ||
         VECTOR_LAST(&interval->life.spans).to >= first->end;
}

// The registers that would make an interval's copies vanish, and how many moves each would save.
typedef struct {
  RegisterSet registers;
  float gains[MC_MOST_REGISTERS];
} Wishes;

static inline float wish_gain(const Wishes *wishes, unsigned reg) {
  return wishes->registers & register_bit(reg) ? wishes->gains[reg] : 0;
}

Wishes wishes_of(const GlobalAllocator *allocator, const Interval *interval);

// The first queues the new interval; the second gives it a register that is free for it.
Interval *add_interval(GlobalAllocator *allocator, McRegister virtual, Lifetime life, Stage stage);
Interval *add_assigned_interval(GlobalAllocator *allocator, McRegister virtual, Lifetime life,
                                Stage stage, unsigned reg);
void assign_intervals(GlobalAllocator *allocator);

// Edges that share an end form a *bundle*. The result has each one's number, by twice the block at
// either end, plus one for its exit.
const uint32_t *bundles_by_end(GlobalAllocator *allocator);

static inline uint32_t find_root(uint32_t *parents, uint32_t member) {
  for (; parents[member] != member; member = parents[member])
    parents[member] = parents[parents[member]];
  return member;
}

// Returns false if no split with one of the registers costs fewer moves than `budget`.
bool split_by_region(GlobalAllocator *allocator, Interval *interval, RegisterSet choices,
                     float budget);
void split_around_uses(GlobalAllocator *allocator, const Interval *interval);

void rewrite_code(GlobalAllocator *allocator);

#endif

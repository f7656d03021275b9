// The plan for vectorising a loop: how it walks memory, and what it accumulates. The loop is one
// block, but for a branch at the end of its header that may guard one store.
#ifndef VITRO_OPT_VECTOR_PLAN_H
#define VITRO_OPT_VECTOR_PLAN_H

#include "opt/analysis/alias.h"
#include "opt/loop/evolution.h"

enum { MOST_STREAMS = 12, MOST_REDUCTIONS = 6, MOST_TERMS = 8, MOST_FIELDS = 4 };

// The accesses at constant offsets from one base. Each round moves the base on by a record of
// `fields` elements, or back by one element, or not at all. The elements of a long or odd record
// are loaded one by one.
typedef struct {
  IrValue base;
  MachineType type;
  uint32_t fields;
  bool is_backward;
  int64_t low;  // the least offset
  int64_t high; // and the greatest
  IndexVector accesses;
  uint32_t first_turn; // of its first and last access, among all of the loop's
  uint32_t last_turn;
  IrValue last_store;
} Stream;

// How far it moves, whichever way.
static inline int64_t stream_stride(const Stream *stream) {
  return (int64_t)stream->fields * mt_size(stream->type);
}

static inline bool is_gathered(const Stream *stream) {
  return stream->fields > MOST_FIELDS || (stream->fields && !is_power_of_two(stream->fields));
}

// With a condition, it counts only in the rounds where that is `when`.
typedef struct {
  IrValue value;
  IrValue condition;
  bool when;
  bool is_subtracted;
} Term;

// A phi into which each round combines some terms, in an order that does not matter.
typedef struct {
  IrValue phi;
  IrValue result;
  IrOp op;
  Term terms[MOST_TERMS];
  uint32_t term_count;
} Reduction;

// Two streams that only a test at run time can tell apart.
typedef struct {
  const Stream *earlier;
  const Stream *later;
} OverlapCheck;

typedef struct {
  Pass *pass;
  const Loop *loop;
  ExitTest test;
  IndexVector body; // its instructions, in order
  IrValue guarded_store;
  Stream streams[MOST_STREAMS];
  uint32_t stream_count;
  Reduction reductions[MOST_REDUCTIONS];
  uint32_t reduction_count;
  uint32_t flat_fields; // how many fields each record has, if all get the same treatment; or else 1
  VECTOR(OverlapCheck) checks;
  uint32_t most_rounds_at_once; // because a round depends on one this far back
  bool keeps_last_round; // for the scalar loop: vectors would read past it, or lose its values
} VectorPlan;

static inline int64_t offset_of(const IrFunction *function, IrValue access) {
  int64_t offset = 0;
  split_address(function, ir_inst(function, access)->a, &offset);
  return offset;
}

// The stream of a load or a store, or else the end of the streams.
const Stream *stream_of(const VectorPlan *plan, IrValue access);

uint32_t count_flat_fields(const VectorPlan *plan);

// `plan` has its pass and loop. Returns why the loop cannot be vectorised, or NULL.
const char *plan_vector_loop(VectorPlan *plan, const Aliases *aliases, const bool *escapes);

// A bool: whether doing `width` rounds at once, out of `repeats` plus one, might change anything.
IrValue build_overlap_test(const VectorPlan *plan, IrBuilder *builder, IrValue repeats,
                           uint32_t width);

#endif

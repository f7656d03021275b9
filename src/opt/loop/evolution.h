// How integers and addresses change from one round of a loop to the next, and how many rounds there
// are. The loop must have a latch.
#ifndef VITRO_OPT_LOOP_EVOLUTION_H
#define VITRO_OPT_LOOP_EVOLUTION_H

#include "opt/loop/loop.h"

// Each round adds `factor`, times `scale` if there is one: an invariant, taken as signed.
typedef struct {
  int64_t factor;
  IrValue scale;
  bool never_wraps; // as a signed integer
} Stride;

// For a phi of the header that adds an invariant to itself: a counter.
bool counter_stride(const Loop *loop, IrValue phi, Stride *stride);

// For a sum of multiples of counters and invariants.
bool find_stride(const Loop *loop, IrValue value, Stride *stride);

// Whether a counter, or the next value of one, stays between 0 and its type's unsigned limit.
bool counter_never_carries(const Loop *loop, IrValue phi);

// These take a value that has a stride, and build in terms of invariants. `type` may be wider than
// the value's own if that never wraps.
IrValue first_value(const Loop *loop, IrBuilder *builder, IrValue value, MachineType type);
IrValue stride_value(IrBuilder *builder, Stride stride, MachineType type);
IrValue value_after(const Loop *loop, IrBuilder *builder, IrValue value, IrValue rounds);

// A bool: whether any of the loop's doubtful extensions does wrap within `repeats` more rounds.
IrValue build_wrap_test(const Loop *loop, IrBuilder *builder, IrValue repeats);

// The latch goes back while `tested condition limit`.
typedef struct {
  IrValue tested;
  IrValue limit;
  IrCondition condition;
  int64_t step;
  bool needs_progress; // the count is right only if the loop ends, as C lets one assume if it has
                       // no effect but on memory
} ExitTest;

bool find_exit_test(const Loop *loop, ExitTest *test);

// How many times the latch goes back unless another exit is taken: an unsigned integer as wide as
// a pointer, or as the tested value if that is wider.
IrValue build_repeat_count(const Loop *loop, IrBuilder *builder, const ExitTest *test);

// The same if it is a constant. Otherwise returns false.
bool constant_repeat_count(const Loop *loop, const ExitTest *test, uint64_t *count);

#endif

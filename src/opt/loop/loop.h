// Loops, in the shape that the loop passes work on.
#ifndef VITRO_OPT_LOOP_LOOP_H
#define VITRO_OPT_LOOP_LOOP_H

#include "opt/pass.h"

// It describes the graph as it was: a block made since is in no loop.
typedef struct {
  IrFunction *function;
  const IrLoopForest *forest;
  uint32_t old_block_count;
  uint32_t index;
  uint32_t height;
  const IrBlockId *blocks; // in a forward order, the header first
  uint32_t count;
  IrBlockId header;
  IrBlockId preheader; // the one way in, which only jumps to the header
  IrBlockId latch;     // the one way back, or 0 if there are several

  // If not NULL, an extension whose operand might wrap is taken not to, and is listed here for a
  // test at run time.
  IndexVector *doubtful_extensions;
} Loop;

typedef struct {
  Loop *items; // inner loops first
  uint32_t count;
} Loops;

// Gives loops their preheaders. Leaves out those that cannot have one, and those around so deep a
// nest that walking each one's blocks would take quadratic time.
Loops find_loops(Pass *pass);

static inline bool loop_has_block(const Loop *loop, IrBlockId block) {
  return block < loop->old_block_count &&
         ir_loop_contains(loop->forest, &loop->forest->loops[loop->index], block);
}

static inline bool is_invariant(const Loop *loop, IrValue value) {
  return !loop_has_block(loop, ir_inst(loop->function, ir_resolved(loop->function, value))->block);
}

// A builder at the end of the preheader.
static inline IrBuilder before_loop(const Loop *loop) {
  return ir_builder_at_end(loop->function, loop->preheader);
}

static inline SourceLoc loop_loc(const Loop *loop) {
  return ir_terminator(loop->function, loop->latch ? loop->latch : loop->header)->loc;
}

// The operands of a header's phi. The second needs a latch.
IrValue *entry_operand(const Loop *loop, IrValue phi);
IrValue *latch_operand(const Loop *loop, IrValue phi);

// The successor by which a block leaves the loop, if it ends in a branch that may stay; or else -1.
int exit_successor(const Loop *loop, IrBlockId block);
bool leaves_loop(const Loop *loop, IrBlockId block);
bool leaves_only_from_latch(const Loop *loop);

uint32_t loop_size(const Loop *loop);
bool loop_can_be_cloned(const Loop *loop);

// By value: whether it is used outside the innermost loop that makes it.
bool *find_escaping_values(Pass *pass);

#endif

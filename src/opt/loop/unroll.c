// Unrolling. A short loop with a constant number of rounds becomes straight code, in which its
// counters are constants and its local arrays can become variables.
#include "opt/analysis/clone.h"
#include "opt/loop/evolution.h"

enum {
  LOOP_OVERHEAD = 3, // a step, a comparison and a branch
  FEWEST_WORTH_VECTORISING = 8,
  MOST_ROUNDS = 16,
  MOST_ROUNDS_AT_O3 = 32,
  LARGEST_UNROLLED = 160,
  LARGEST_UNROLLED_AT_O3 = 500,
  LARGEST_BRANCHY_UNROLLED = 60,
  MOST_GROWTH = 4000
};

static bool has_call(const Loop *loop) {
  FOR_EACH_BLOCK(block, loop) {
    IR_FOR_EACH_INST (value, loop->function, block) {
      if (ir_op(loop->function, value) == IR_CALL) return true;
    }
  }
  return false;
}

static uint32_t largest_unrolled(const Pass *pass, const Loop *loop) {
  if (pass->options->level < LEVEL_O2 || has_call(loop)) return loop_size(loop) + LOOP_OVERHEAD;
  if (pass->options->level == LEVEL_O3) return LARGEST_UNROLLED_AT_O3;
  return loop->count > 1 ? LARGEST_BRANCHY_UNROLLED : LARGEST_UNROLLED;
}

// Each copy goes in front of the loop, and the loop itself is left as the last round.
static void unroll_fully(Cloner *cloner, const Loop *loop, uint64_t repeats) {
  IrFunction *function = loop->function;
  uint32_t back = !exit_successor(loop, loop->latch);
  IrEdge entry = {loop->preheader, .index = 0};
  for (uint64_t i = 0; i < repeats; i++) {
    clone_blocks(cloner, loop->blocks, loop->count);
    redirect_to_twin(function, entry.block, entry.index, cloned_block(cloner, loop->header));
    entry = (IrEdge){cloned_block(cloner, loop->latch), .index = 0};
    ir_keep_successor(function, entry.block, back);
    redirect_to_twin(function, entry.block, entry.index, loop->header);
  }
  ir_keep_successor(function, loop->latch, !back);
}

static bool unroll_loops_up_to(Pass *pass, uint64_t most_rounds) {
  Loops loops = find_loops(pass);
  Cloner cloner = {.pass = pass};
  uint64_t growth = 0;
  bool changed = false;
  for (const Loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
    ExitTest test;
    uint64_t repeats = 0;
    if (loop->height || !find_exit_test(loop, &test) || test.needs_progress ||
        !constant_repeat_count(loop, &test, &repeats) || repeats >= most_rounds)
      continue;
    uint64_t size = (repeats + 1) * (MAX(loop_size(loop), LOOP_OVERHEAD) - LOOP_OVERHEAD);
    if (repeats &&
        (size > largest_unrolled(pass, loop) || growth > MOST_GROWTH || !loop_can_be_cloned(loop)))
      continue;
    REMARK_DONE(pass, loop_loc(loop), "loop of %u rounds unrolled completely",
                (unsigned)repeats + 1);
    unroll_fully(&cloner, loop, repeats);
    growth += size;
    changed = true;
  }
  clone_finish(&cloner);
  return changed;
}

bool unroll_short_loops(Pass *pass) {
  return unroll_loops_up_to(pass, FEWEST_WORTH_VECTORISING - 1);
}

bool unroll_loops(Pass *pass) {
  return unroll_loops_up_to(pass,
                            pass->options->level == LEVEL_O3 ? MOST_ROUNDS_AT_O3 : MOST_ROUNDS);
}

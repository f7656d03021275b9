// Unrolling. A short loop with a constant number of rounds becomes straight code, in which its
// counters are constants and its local arrays can become variables. A longer one with
// a small body does a few rounds for each test, if that divides them evenly.
#include "opt/analysis/clone.h"
#include "opt/loop/evolution.h"

enum {
  LOOP_OVERHEAD = 3, // a step, a comparison and a branch
  FEWEST_WORTH_VECTORISING = 8,
  MOST_ROUNDS = 16,
  MOST_ROUNDS_AT_O3 = 32,
  LARGEST_UNROLLED = 160,
  LARGEST_UNROLLED_AT_O3 = 500,
  LARGEST_BRANCHY_UNROLLED = 120,
  MOST_ROUNDS_PER_TEST = 4,
  LARGEST_PARTLY_UNROLLED = 48,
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

// Puts copies that test nothing in front of the loop. Returns the header of the first.
static IrBlockId copy_rounds(Cloner *cloner, const Loop *loop, uint64_t count) {
  IrFunction *function = loop->function;
  uint32_t back = !exit_successor(loop, loop->latch);
  IrEdge entry = {loop->preheader, .index = 0};
  for (uint64_t i = 0; i < count; i++) {
    clone_blocks(cloner, loop->blocks, loop->count);
    redirect_to_twin(function, entry.block, entry.index, cloned_block(cloner, loop->header));
    entry = (IrEdge){cloned_block(cloner, loop->latch), .index = 0};
    ir_keep_successor(function, entry.block, back);
    redirect_to_twin(function, entry.block, entry.index, loop->header);
  }
  return ir_successor(function, loop->preheader, 0);
}

// The loop itself is left as the last round.
static void unroll_fully(Cloner *cloner, const Loop *loop, uint64_t repeats) {
  uint32_t exit = (uint32_t)exit_successor(loop, loop->latch);
  copy_rounds(cloner, loop, repeats);
  ir_keep_successor(loop->function, loop->latch, exit);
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

// The most rounds to do for each test, or 1.
static uint32_t rounds_per_test(const Loop *loop) {
  ExitTest test;
  uint64_t repeats = 0;
  if (loop->height || !find_exit_test(loop, &test) || test.needs_progress ||
      !constant_repeat_count(loop, &test, &repeats) || has_call(loop) || !loop_can_be_cloned(loop))
    return 1;
  uint32_t factor = MIN(MOST_ROUNDS_PER_TEST, LARGEST_PARTLY_UNROLLED / MAX(loop_size(loop), 1));
  while (factor > 1 && (repeats + 1) % factor) factor--;
  return MAX(factor, 1);
}

bool unroll_loops_in_part(Pass *pass) {
  Loops loops = find_loops(pass);
  Cloner cloner = {.pass = pass};
  uint32_t growth = 0;
  for (const Loop *loop = loops.items; loop < loops.items + loops.count && growth < MOST_GROWTH;
       loop++) {
    uint32_t factor = rounds_per_test(loop);
    if (factor == 1) continue;
    REMARK_DONE(pass, loop_loc(loop), "loop unrolled, %u rounds for each test", factor);
    growth += factor * loop_size(loop);
    uint32_t back = !exit_successor(loop, loop->latch);
    redirect_to_twin(pass->function, loop->latch, back, copy_rounds(&cloner, loop, factor - 1));
  }
  return clone_finish(&cloner);
}

// Rotation: a loop that tests at its top gets a copy of the test in front, and then tests at its
// bottom. Each round takes one branch less, and what the body computes first is sure to run.
#include "opt/analysis/clone.h"
#include "opt/loop/loop.h"
#include "opt/unit.h"

enum { LARGEST_COPIED_TEST = 20, LARGEST_COPIED_FOR_SIZE = 2 };

static bool should_rotate(const Pass *pass, const Loop *loop) {
  uint32_t limit = pass_favours_size(pass) ? LARGEST_COPIED_FOR_SIZE : LARGEST_COPIED_TEST;
  if (exit_successor(loop, loop->header) < 0 || (loop->latch && leaves_loop(loop, loop->latch)))
    return false;
  return block_size(loop->function, loop->header) <= limit &&
         block_can_be_cloned(loop->function, loop->header);
}

// Outer loops first: rotating one adds no block to a loop inside it.
bool rotate_loops(Pass *pass) {
  Loops loops = find_loops(pass);
  Cloner cloner = {.pass = pass};
  for (uint32_t i = loops.count; i-- > 0;) {
    const Loop *loop = &loops.items[i];
    if (!should_rotate(pass, loop)) continue;
    clone_blocks(&cloner, &loop->header, 1);
    redirect_to_twin(pass->function, loop->preheader, 0, cloned_block(&cloner, loop->header));
  }
  return clone_finish(&cloner);
}

// Unswitching: a loop with a branch that goes the same way in every round becomes two loops, and
// the branch picks between them.
#include "opt/analysis/clone.h"
#include "opt/loop/loop.h"

enum { LARGEST_UNSWITCHED = 40, LARGEST_UNSWITCHED_AT_O3 = 120, MOST_GROWTH = 1000 };

// Returns 0 also if the loop makes a call, next to which a branch costs nothing.
static IrBlockId find_invariant_branch(const Loop *loop) {
  const IrFunction *function = loop->function;
  IrBlockId found = 0;
  FOR_EACH_BLOCK(block, loop) {
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (inst->op == IR_CALL) return 0;
      if (inst->op == IR_BRANCH && !found && is_invariant(loop, inst->a)) found = block;
    }
  }
  return found;
}

static void unswitch(Cloner *cloner, const Loop *loop, IrBlockId block) {
  IrFunction *function = loop->function;
  IrInst branch = *ir_terminator(function, block);
  clone_blocks(cloner, loop->blocks, loop->count);
  add_edge_like(function, loop->preheader,
                ir_block(function, loop->preheader)->successors.items[0]);
  redirect_to_twin(function, loop->preheader, 1, cloned_block(cloner, loop->header));
  IrInst *choice = ir_terminator(function, loop->preheader);
  choice->op = IR_BRANCH;
  choice->a = branch.a;
  choice->flags = branch.flags;
  ir_keep_successor(function, block, 0);
  ir_keep_successor(function, cloned_block(cloner, block), 1);
}

bool unswitch_loops(Pass *pass) {
  Loops loops = find_loops(pass);
  uint32_t limit = pass->options->level == LEVEL_O3 ? LARGEST_UNSWITCHED_AT_O3 : LARGEST_UNSWITCHED;
  Cloner cloner = {.pass = pass};
  uint32_t growth = 0;
  for (const Loop *loop = loops.items; loop < loops.items + loops.count && growth < MOST_GROWTH;
       loop++) {
    IrBlockId block = loop->height ? 0 : find_invariant_branch(loop);
    if (!block || loop_size(loop) > limit || !loop_can_be_cloned(loop)) continue;
    REMARK_DONE(pass, ir_terminator(pass->function, block)->loc, "branch moved out of the loop");
    growth += loop_size(loop);
    unswitch(&cloner, loop, block);
  }
  return clone_finish(&cloner);
}

// Block layout: the likeliest way falls through, each loop stays together, and cold blocks go last.
// For small code nothing is moved out of the way, since near jumps are shorter.
#include "opt/analysis/frequency.h"
#include "opt/scalar/clean.h"

// An edge may lead past a join's other predecessors if it brings this much of the join's runs.
#define DOMINANT_SHARE 0.7F
#define LEAST_ALIGNED_FREQUENCY 1.5F

enum { LOOP_ALIGNMENT_LOG2 = 4 };

typedef struct {
  IrFunction *function;
  const IrLoopForest *forest;
  Frequencies frequencies;
  bool *is_placed;   // by block
  uint32_t *waiting; // by block: the warm forward edges to it whose sources are not yet placed
  uint32_t *cursors; // by loop: no warm block of it before this position is still to be placed
} Layout;

static bool is_pending(const Layout *layout, IrBlockId block) {
  return !layout->is_placed[block] && !layout->frequencies.is_cold[block];
}

static bool is_forward(const Layout *layout, IrBlockId from, IrBlockId to) {
  return layout->forest->position[from] < layout->forest->position[to];
}

// Returns 0 if the loop's warm blocks are all placed. A loop that was begun is finished first, so
// an inner one can be stepped over.
static IrBlockId first_pending(const Layout *layout, uint32_t index) {
  const IrLoopForest *forest = layout->forest;
  uint32_t *cursor = &layout->cursors[index];
  while (*cursor < forest->loops[index].end) {
    IrBlockId block = forest->blocks[*cursor];
    if (is_pending(layout, block)) return block;
    *cursor =
        forest->loop_of[block] == index ? *cursor + 1 : forest->loops[forest->loop_of[block]].end;
  }
  return 0;
}

static IrBlockId best_successor(const Layout *layout, IrBlockId block, const IrLoop *loop) {
  const IrEdgeVector *successors = &ir_block(layout->function, block)->successors;
  IrBlockId best = 0;
  float best_frequency = 0;
  for (uint32_t i = 0; i < successors->count; i++) {
    IrBlockId target = successors->items[i].block;
    float frequency = edge_frequency(&layout->frequencies, block, i);
    if (!is_pending(layout, target) || !ir_loop_contains(layout->forest, loop, target)) continue;
    bool dominates = !ir_favours_size(layout->function) &&
                     frequency >= DOMINANT_SHARE * ir_block(layout->function, target)->frequency;
    if (layout->waiting[target] && !dominates) continue;
    if (frequency <= best_frequency) continue;
    best = target;
    best_frequency = frequency;
  }
  return best;
}

static void count_edges(const Layout *layout, IrBlockId block, int change) {
  const IrEdgeVector *successors = &ir_block(layout->function, block)->successors;
  for (uint32_t i = 0; i < successors->count; i++)
    if (is_forward(layout, block, successors->items[i].block))
      layout->waiting[successors->items[i].block] += (uint32_t)change;
}

static void place(const Layout *layout, IrBlockId block) {
  layout->is_placed[block] = true;
  VECTOR_PUSH_IN(layout->function->arena, &layout->function->order, block);
}

static void place_warm_blocks(const Layout *layout) {
  const IrLoopForest *forest = layout->forest;
  for (IrBlockId block = IR_ENTRY_BLOCK; block;) {
    place(layout, block);
    count_edges(layout, block, -1);
    uint32_t loop = forest->loop_of[block];
    while (loop && !first_pending(layout, loop)) loop = forest->loops[loop].parent;
    block = best_successor(layout, block, &forest->loops[loop]);
    if (!block) block = first_pending(layout, loop);
  }
}

static void align_loops(const Layout *layout) {
  for (uint32_t i = 1; i < layout->forest->count; i++) {
    const IrLoop *loop = &layout->forest->loops[i];
    IrBlock *header = ir_block(layout->function, loop->header);
    if (loop->height <= 1 && header->frequency >= LEAST_ALIGNED_FREQUENCY)
      header->alignment_log2 = LOOP_ALIGNMENT_LOG2;
  }
}

// A note's value may have sunk below it, or be the address of a slot that is gone.
static void settle_notes(Pass *pass) {
  const IrFunction *function = pass->function;
  const IrDominators *tree = pass_dominators(pass);
  bool *is_made = NEW_BY_VALUE(pass, bool);
  FOR_EACH_BLOCK(block, pass_order(pass)) {
    IR_FOR_EACH_PHI (phi, function, block) {
      is_made[phi] = true;
    }
    IR_FOR_EACH_INST (value, function, block) {
      IR_FOR_EACH_NOTE (index, function, value) {
        IrNote *note = ir_note(function, index);
        note->value = ir_resolved(function, note->value);
        const IrInst *inst = ir_inst(function, note->value);
        bool is_there = inst->block ? is_made[note->value] && ir_dominates(tree, inst->block, block)
                                    : inst->op != IR_UNDEF && (inst->op != IR_SLOT ||
                                                               function->slots.items[inst->a].size);
        if (!is_there) note->value = 0;
      }
      is_made[value] = true;
    }
  }
}

bool lay_out_blocks(Pass *pass) {
  IrFunction *function = pass->function;
  clean_graph_for_layout(pass);
  Layout layout = {function,
                   pass_loops(pass),
                   estimate_frequencies(pass),
                   NEW_BY_BLOCK(pass, bool),
                   NEW_BY_BLOCK(pass, uint32_t),
                   NULL};
  const IrLoopForest *forest = layout.forest;
  if (pass_favours_size(pass)) layout.frequencies.is_cold = NEW_BY_BLOCK(pass, bool);
  layout.cursors = ARENA_ARRAY(pass->scratch, uint32_t, forest->count);
  for (uint32_t i = 0; i < forest->count; i++) layout.cursors[i] = forest->loops[i].start;
  FOR_EACH_IN(block, forest->blocks, forest->loops[0].end) {
    if (is_pending(&layout, block)) count_edges(&layout, block, 1);
  }
  function->order.count = function->placements.count = 0;
  place_warm_blocks(&layout);
  FOR_EACH_IN(block, forest->blocks, forest->loops[0].end) {
    if (!layout.is_placed[block]) place(&layout, block);
  }
  // What is left has a label, and nothing that reaches it.
  for (IrBlockId block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
    if (!layout.is_placed[block] && ir_block(function, block)->first) place(&layout, block);
  if (function->notes.count) settle_notes(pass);
  if (pass->options->level >= LEVEL_O2 && !pass_favours_size(pass)) align_loops(&layout);
  return true;
}

#include "opt/loop/loop.h"

#include "opt/analysis/clone.h"
#include "opt/unit.h"

enum { TALLEST_LOOP = 6 };

static bool has_back_edge(Pass *pass) {
  const IrOrder *order = pass_order(pass);
  FOR_EACH_BLOCK(block, order) {
    const IrEdgeVector *edges = &ir_block(pass->function, block)->successors;
    for (uint32_t i = 0; i < edges->count; i++)
      if (order->rank[edges->items[i].block] <= order->rank[block]) return true;
  }
  return false;
}

static Loop describe(IrFunction *function, const IrLoopForest *forest, uint32_t index,
                     uint32_t block_count) {
  const IrLoop *found = &forest->loops[index];
  Loop loop = {function,
               forest,
               block_count,
               index,
               found->height,
               forest->blocks + found->start,
               found->end - found->start,
               .header = found->header};
  const IrEdgeVector *predecessors = &ir_block(function, loop.header)->predecessors;
  uint32_t entry_count = 0;
  for (uint32_t i = 0; i < predecessors->count; i++) {
    IrBlockId from = predecessors->items[i].block;
    entry_count += !loop_has_block(&loop, from);
    *(loop_has_block(&loop, from) ? &loop.latch : &loop.preheader) = from;
  }
  if (predecessors->count - entry_count != 1) loop.latch = 0;
  if (entry_count != 1 || ir_terminator(function, loop.preheader)->op != IR_JUMP)
    loop.preheader = 0;
  return loop;
}

static void make_preheader(const Loop *loop) {
  IrFunction *function = loop->function;
  uint32_t count = ir_block(function, loop->header)->predecessors.count;
  for (uint32_t i = 0; i < count; i++) {
    IrBlockId from = ir_predecessor(function, loop->header, i);
    if (!loop_has_block(loop, from) && ir_has_fixed_edges(function, from)) return;
  }
  IrBuilder builder = {function, ir_new_block(function), 0, loop_loc(loop)};
  IrBlockId preheader = builder.block;
  IR_FOR_EACH_PHI (phi, function, loop->header) {
    IrValue twin =
        ir_append_list(&builder, (IrInst){.op = IR_PHI, .type = ir_type(function, phi)}, NULL, 0);
    ir_push_phi_operand(function, phi, twin);
  }
  ir_jump(&builder, loop->header);
  while (count-- > 0) {
    IrEdge edge = ir_block(function, loop->header)->predecessors.items[count];
    if (!loop_has_block(loop, edge.block))
      redirect_to_twin(function, edge.block, edge.index, preheader);
  }
}

Loops find_loops(Pass *pass) {
  IrFunction *function = pass->function;
  if (!has_back_edge(pass)) return (Loops){0};
  const IrLoopForest *forest = pass_loops(pass);
  uint32_t block_count = function->blocks.count;
  for (uint32_t i = 1; i < forest->count; i++) {
    Loop loop = describe(function, forest, i, block_count);
    if (!loop.preheader && loop.height <= TALLEST_LOOP) make_preheader(&loop);
  }
  forest = pass_loops(pass);
  Loops loops = {ARENA_ARRAY(pass->scratch, Loop, forest->count), 0};
  for (uint32_t i = 1; i < forest->count; i++) {
    Loop loop = describe(function, forest, i, function->blocks.count);
    if (loop.preheader && loop.height <= TALLEST_LOOP) loops.items[loops.count++] = loop;
  }
  return loops;
}

static IrValue *operand_from(const Loop *loop, IrValue phi, bool is_entry) {
  uint32_t entry = ir_block(loop->function, loop->preheader)->successors.items[0].index;
  IrValue *operand = &ir_phi_operands(loop->function, phi)[is_entry ? entry : !entry];
  *operand = ir_resolved(loop->function, *operand);
  return operand;
}

IrValue *entry_operand(const Loop *loop, IrValue phi) { return operand_from(loop, phi, true); }
IrValue *latch_operand(const Loop *loop, IrValue phi) { return operand_from(loop, phi, false); }

int exit_successor(const Loop *loop, IrBlockId block) {
  if (ir_terminator(loop->function, block)->op != IR_BRANCH) return -1;
  bool first_stays = loop_has_block(loop, ir_successor(loop->function, block, 0));
  bool second_stays = loop_has_block(loop, ir_successor(loop->function, block, 1));
  return first_stays == second_stays ? -1 : first_stays;
}

bool leaves_loop(const Loop *loop, IrBlockId block) {
  const IrEdgeVector *successors = &ir_block(loop->function, block)->successors;
  for (uint32_t i = 0; i < successors->count; i++)
    if (!loop_has_block(loop, successors->items[i].block)) return true;
  return false;
}

bool leaves_only_from_latch(const Loop *loop) {
  FOR_EACH_BLOCK(block, loop) {
    if (block != loop->latch && leaves_loop(loop, block)) return false;
  }
  return loop->latch && exit_successor(loop, loop->latch) >= 0;
}

uint32_t loop_size(const Loop *loop) {
  uint32_t size = 0;
  FOR_EACH_BLOCK(block, loop) { size += block_size(loop->function, block); }
  return size;
}

bool loop_can_be_cloned(const Loop *loop) {
  FOR_EACH_BLOCK(block, loop) {
    if (!block_can_be_cloned(loop->function, block)) return false;
  }
  return true;
}

// The builder looks through offsets and extensions, so new code may come to use what is under them.
static void mark_escaping(const IrFunction *function, bool *escapes, IrValue value) {
  for (; !escapes[value]; value = ir_inst(function, value)->a) {
    const IrInst *inst = ir_inst(function, value);
    escapes[value] = true;
    if (inst->op != IR_OFFSET && inst->op != IR_SEXT && inst->op != IR_ZEXT) return;
  }
}

bool *find_escaping_values(Pass *pass) {
  const IrFunction *function = pass->function;
  const uint32_t *loop_of = pass_loops(pass)->loop_of;
  bool *escapes = NEW_BY_VALUE(pass, bool);
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrInst *inst = ir_inst(function, value);
    if (!inst->block) continue;
    IrOperands operands = ir_operands(function, inst);
    FOR_EACH_IN(operand, operands.items, operands.count) {
      if (loop_of[ir_inst(function, operand)->block] != loop_of[inst->block])
        mark_escaping(function, escapes, operand);
    }
  }
  return escapes;
}

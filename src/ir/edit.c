#include "ir/edit.h"

#include "ir/notes.h"

static IrValue skip_pinned(const IrFunction *function, IrValue value) {
  while (ir_op_is(ir_op(function, value), IR_PINNED)) value = ir_inst(function, value)->next;
  return value;
}

IrBuilder ir_builder_after(IrFunction *function, IrValue value) {
  IrBuilder builder = ir_builder_before(function, value);
  builder.before = skip_pinned(function, ir_inst(function, value)->next);
  return builder;
}

IrValue ir_first_movable(const IrFunction *function, IrBlockId block) {
  return skip_pinned(function, ir_block(function, block)->first);
}

// Shortens the chain on the way, so that long ones are walked once.
IrValue ir_resolve_chain(const IrFunction *function, IrValue value) {
  IrValue end = value;
  while (end && ir_op(function, end) == IR_NONE) end = ir_inst(function, end)->a;
  while (value != end) {
    IrInst *link = ir_inst(function, value);
    value = link->a;
    link->a = end;
  }
  return end;
}

void ir_apply_replacements(IrFunction *function) {
  if (!function->has_replacements) return;
  function->has_replacements = false;
  IrInst *end = function->insts.items + function->insts.count;
  for (IrInst *inst = function->insts.items; inst < end; inst++)
    if (inst->block) ir_resolve_operands(function, inst);
}

void ir_move_before(IrFunction *function, IrValue value, IrValue before) {
  IrInst *inst = ir_inst(function, value);
  IrInst moved = *inst;
  ir_remove(function, value);
  IrInst *next = ir_inst(function, before);
  moved.block = next->block;
  moved.previous = next->previous;
  moved.next = before;
  *inst = moved;
  next->previous = value;
  *(moved.previous ? &ir_inst(function, moved.previous)->next
                   : &ir_block(function, moved.block)->first) = value;
}

// Returns where `count` new entries of the pool start. They are "none".
static uint32_t new_list(IrFunction *function, uint32_t count) {
  uint32_t start = function->lists.count;
  VECTOR_RESERVE_IN(function->arena, &function->lists, (size_t)start + count + 1);
  memset(function->lists.items + start, 0, count * sizeof(IrValue));
  function->lists.count += count;
  return start;
}

IrValue ir_new_phi(IrFunction *function, IrBlockId block, MachineType type) {
  IrValue first = ir_block(function, block)->first;
  uint32_t count = ir_block(function, block)->predecessors.count;
  IrBuilder builder = {function, block, first, ir_inst(function, first)->loc};
  return ir_append(
      &builder, (IrInst){.op = IR_PHI, .type = type, .b = new_list(function, count), .c = count});
}

void ir_push_phi_operand(IrFunction *function, IrValue phi, IrValue operand) {
  IrInst *inst = ir_inst(function, phi);
  if (inst->c >= inst->a) {
    inst->a = 2 * inst->c + 1;
    uint32_t start = new_list(function, inst->a);
    memcpy(function->lists.items + start, ir_phi_operands(function, phi), inst->c * sizeof operand);
    inst->b = start;
  }
  function->lists.items[inst->b + inst->c++] = operand;
}

IrBlockId ir_new_block_after(IrFunction *function, IrBlockId after) {
  IrBlockId block = ir_new_block(function);
  ir_block(function, block)->frequency = ir_block(function, after)->frequency;
  VECTOR_PUSH_IN(function->arena, &function->placements, (IrPlacement){block, after});
  return block;
}

void ir_settle_order(IrFunction *function) {
  if (!function->placements.count) return;
  IndexVector *order = &function->order;
  IrBlockId *following = ARENA_ARRAY(function->arena, IrBlockId, function->blocks.count);
  for (uint32_t i = 1; i < order->count; i++) following[order->items[i - 1]] = order->items[i];
  for (uint32_t i = 0; i < function->placements.count; i++) {
    IrPlacement placement = function->placements.items[i];
    following[placement.block] = following[placement.after];
    following[placement.after] = placement.block;
  }
  function->placements.count = 0;
  order->count = 0;
  for (IrBlockId block = IR_ENTRY_BLOCK; block; block = following[block])
    VECTOR_PUSH_IN(function->arena, order, block);
}

// Moves the instructions from `first` on, and the outgoing edges, to the end of `to`.
static void move_tail(IrFunction *function, IrValue first, IrBlockId to) {
  IrInst *head = ir_inst(function, first);
  IrBlock *source = ir_block(function, head->block);
  IrBlock *target = ir_block(function, to);
  IrValue last = source->last;
  source->last = head->previous;
  *(head->previous ? &ir_inst(function, head->previous)->next : &source->first) = 0;
  head->previous = target->last;
  *(target->last ? &ir_inst(function, target->last)->next : &target->first) = first;
  target->last = last;
  for (IrValue value = first; value; value = ir_inst(function, value)->next)
    ir_inst(function, value)->block = to;

  IrEdgeVector spare = target->successors;
  target->successors = source->successors;
  source->successors = spare;
  for (uint32_t i = 0; i < target->successors.count; i++) {
    IrEdge edge = target->successors.items[i];
    ir_block(function, edge.block)->predecessors.items[edge.index].block = to;
  }
  function->graph_version++;
}

IrBlockId ir_split_block(IrFunction *function, IrValue value) {
  IrBlockId tail = ir_new_block_after(function, ir_inst(function, value)->block);
  const IrInst *inst = ir_inst(function, value);
  // The notes in front of it must stay behind whatever is then put between the two halves.
  if (function->notes.count) ir_move_notes(function, inst->block, inst->previous, tail, 0);
  move_tail(function, value, tail);
  return tail;
}

void ir_absorb_block(IrFunction *function, IrBlockId block, IrBlockId from) {
  if (function->notes.count)
    ir_move_notes(function, from, 0, block, ir_block(function, block)->last);
  move_tail(function, ir_block(function, from)->first, block);
}

IrBlockId ir_split_edge(IrFunction *function, IrBlockId from, uint32_t successor) {
  IrBlockId middle = ir_new_block_after(function, from);
  IrBlock *source = ir_block(function, from);
  IrEdge edge = source->successors.items[successor];
  IrBlock *target = ir_block(function, edge.block);
  IrBlock *block = ir_block(function, middle);
  block->frequency = MIN(source->frequency, target->frequency);
  VECTOR_PUSH_IN(function->arena, &block->predecessors, (IrEdge){from, .index = successor});
  VECTOR_PUSH_IN(function->arena, &block->successors, edge);
  source->successors.items[successor] = (IrEdge){middle, 0, edge.weight};
  target->predecessors.items[edge.index] = (IrEdge){middle, .index = 0};
  function->graph_version++;
  IrBuilder builder = {function, middle, 0, ir_inst(function, source->last)->loc};
  ir_append(&builder, (IrInst){.op = IR_JUMP});
  return middle;
}

// Takes an edge out of its target, with its phi operands.
static void detach_edge(IrFunction *function, IrEdge edge) {
  IrEdgeVector *predecessors = &ir_block(function, edge.block)->predecessors;
  IrEdge moved = VECTOR_POP(predecessors);
  uint32_t last = predecessors->count;
  if (edge.index != last) {
    predecessors->items[edge.index] = moved;
    ir_block(function, moved.block)->successors.items[moved.index].index = edge.index;
  }
  IR_FOR_EACH_PHI (phi, function, edge.block) {
    IrInst *inst = ir_inst(function, phi);
    IrValue *operands = ir_phi_operands(function, phi);
    operands[edge.index] = operands[last];
    inst->a = MAX(inst->a, inst->c);
    inst->c = last;
  }
  function->graph_version++;
}

void ir_redirect_edge(IrFunction *function, IrBlockId from, uint32_t successor, IrBlockId to) {
  IrEdge *edge = &ir_block(function, from)->successors.items[successor];
  detach_edge(function, *edge);
  IrEdgeVector *predecessors = &ir_block(function, to)->predecessors;
  *edge = (IrEdge){to, predecessors->count, edge->weight};
  VECTOR_PUSH_IN(function->arena, predecessors, (IrEdge){from, .index = successor});
}

void ir_swap_successors(IrFunction *function, IrBlockId block, uint32_t first, uint32_t second) {
  IrEdge *edges = ir_block(function, block)->successors.items;
  IrEdge one = edges[first];
  IrEdge other = edges[second];
  edges[first] = other;
  edges[second] = one;
  ir_block(function, one.block)->predecessors.items[one.index].index = second;
  ir_block(function, other.block)->predecessors.items[other.index].index = first;
  function->graph_version++;
}

void ir_remove_edge(IrFunction *function, IrBlockId from, uint32_t successor) {
  IrEdgeVector *successors = &ir_block(function, from)->successors;
  ir_swap_successors(function, from, successor, successors->count - 1);
  detach_edge(function, VECTOR_LAST(successors));
  successors->count--;
}

static void remove_edges_from(IrFunction *function, IrBlockId block, uint32_t first) {
  const IrEdgeVector *successors = &ir_block(function, block)->successors;
  while (successors->count > first) ir_remove_edge(function, block, successors->count - 1);
}

IrBuilder ir_reopen_block(IrFunction *function, IrBlockId block) {
  IrValue terminator = ir_block(function, block)->last;
  remove_edges_from(function, block, 0);
  ir_remove(function, terminator);
  return (IrBuilder){function, block, 0, ir_inst(function, terminator)->loc};
}

void ir_keep_successor(IrFunction *function, IrBlockId block, uint32_t successor) {
  ir_swap_successors(function, block, 0, successor);
  remove_edges_from(function, block, 1);
  IrInst *terminator = ir_terminator(function, block);
  terminator->op = IR_JUMP;
  terminator->flags = 0;
}

void ir_clear_block(IrFunction *function, IrBlockId block) {
  const IrBlock *cleared = ir_block(function, block);
  if (cleared->label && ir_op(function, cleared->first) == IR_UNREACHABLE) return;
  remove_edges_from(function, block, 0);
  while (cleared->last) ir_remove(function, cleared->last);
  if (!cleared->label) return;
  IrBuilder builder = {function, block, 0, function->loc};
  ir_append(&builder, (IrInst){.op = IR_UNREACHABLE});
}

IrOrder ir_drop_unreachable_blocks(IrFunction *function, Arena *arena) {
  ir_settle_order(function);
  IrOrder reached = ir_find_order(function, arena);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < function->order.count; i++) {
    IrBlockId block = function->order.items[i];
    if (!reached.rank[block]) ir_clear_block(function, block);
    if (ir_block(function, block)->first) function->order.items[kept++] = block;
  }
  function->order.count = kept;
  return reached;
}

#include "codegen/frame.h"

enum { MOST_UNROLLED_PROBES = 4 };

McInst *add_at(const Cursor *cursor, unsigned opcode, unsigned operand_count) {
  McInst *inst = mc_new_inst(cursor->function, opcode, operand_count, 0, cursor->loc);
  if (cursor->before) inst->debug_state = cursor->before->debug_state;
  mc_insert_before(mc_block(cursor->function, cursor->block), cursor->before, inst);
  return inst;
}

void note_at(const Cursor *cursor, McUnwindStep step, unsigned reg, int64_t distance) {
  if (!notes_unwinding(cursor->function->source->options)) return;
  McInst *inst = add_at(cursor, MC_UNWIND, 0);
  inst->immediate = (McValue){.addend = distance, .id = step};
  inst->index = reg;
}

static void note_unless_anchored(const Cursor *cursor, McUnwindStep step, unsigned reg,
                                 int64_t depth) {
  const McFunction *function = cursor->function;
  if (function->frame_register == function->machine->stack_pointer)
    note_at(cursor, step, reg, depth);
}

void note_depth(const Cursor *cursor, int64_t depth) {
  note_unless_anchored(cursor, UNWIND_FRAME_MOVED, cursor->function->machine->stack_pointer, depth);
}

McInst *branch_at(const Cursor *cursor, unsigned opcode, unsigned operand_count, McBlockId target) {
  McInst *branch = add_at(cursor, opcode, operand_count);
  branch->operands[operand_count - 1] = (McOperand){.kind = MC_TARGET};
  branch->immediate = (McValue){.id = target, .referent = MC_BLOCK};
  branch->traits = MC_BRANCH;
  return branch;
}

void move_to_block(Cursor *cursor, McBlockId block) {
  cursor->block = block;
  cursor->before = mc_block(cursor->function, block)->first;
  while (cursor->before && cursor->before->opcode == MC_UNWIND)
    cursor->before = cursor->before->next;
  cursor->loc = cursor->before ? cursor->before->loc : 0;
  if (block == IR_ENTRY_BLOCK) cursor->loc = cursor->function->source->loc;
}

void split_at(Cursor *cursor) {
  McFunction *function = cursor->function;
  McBlockId id = mc_new_block(function, cursor->block, 0);
  McBlock *old = mc_block(function, cursor->block);
  McBlock *rest = mc_block(function, id);
  rest->targets = old->targets;
  rest->is_dispatch = old->is_dispatch;
  old->targets = (IndexVector){0};
  for (uint32_t i = 0; rest->targets.count && i < function->pool.count; i++)
    if (function->pool.items[i].table_of == cursor->block) function->pool.items[i].table_of = id;
  cursor->block = id;
  if (!cursor->before) return;
  rest->first = cursor->before;
  rest->last = old->last;
  old->last = rest->first->previous;
  *(old->last ? &old->last->next : &old->first) = NULL;
  rest->first->previous = NULL;
}

int64_t descend_by_pages(Cursor *cursor, const ProbeRules *rules, int64_t depth) {
  int64_t pages = (cursor->function->frame_depth - depth) / rules->page_size;
  if (pages <= MOST_UNROLLED_PROBES) {
    for (; pages; pages--) {
      rules->take_page(cursor);
      note_depth(cursor, depth += rules->page_size);
      rules->touch_stack(cursor);
    }
    return depth;
  }
  depth += pages * rules->page_size;
  unsigned limit = rules->set_limit(cursor, pages * rules->page_size);
  note_unless_anchored(cursor, UNWIND_FRAME_AT, limit, depth);
  split_at(cursor);
  rules->take_page(cursor);
  rules->touch_stack(cursor);
  rules->repeat_until(cursor, limit);
  split_at(cursor);
  note_unless_anchored(cursor, UNWIND_FRAME_AT, cursor->function->machine->stack_pointer, depth);
  return depth;
}

void wrap_blocks(Cursor *cursor, const FrameRules *rules) {
  McFunction *function = cursor->function;
  Belief belief = BELIEVES_NO_FRAME;
  MC_FOR_EACH_BLOCK (id, function) {
    McFrameState state = mc_block(function, id)->frame;
    bool starts_framed = state == MC_INSIDE_FRAME;
    if (belief != (starts_framed ? BELIEVES_FRAME : BELIEVES_NO_FRAME)) {
      move_to_block(cursor, id);
      rules->correct_belief(cursor, belief, starts_framed);
    } else if (state == MC_OPENS_FRAME) {
      move_to_block(cursor, id);
    }
    if (state == MC_OPENS_FRAME) {
      rules->add_prologue(cursor);
      id = cursor->block;
    }
    belief = state == MC_OUTSIDE_FRAME ? BELIEVES_NO_FRAME : BELIEVES_FRAME;
    McInst *last = mc_block(function, id)->last;
    if (state == MC_OUTSIDE_FRAME || !last || !(last->traits & MC_EXIT)) continue;
    *cursor = (Cursor){function, id, last, last->loc};
    last->debug_state = 0; // the variables' places are being taken apart
    rules->add_epilogue(cursor);
    belief = rules->after_epilogue;
  }
}

void settle_slots(McFunction *function, int64_t frame_register_depth, int64_t frame_depth) {
  function->frame_register_depth = frame_register_depth;
  function->frame_depth = frame_depth;
  for (uint32_t i = 0; i < function->slots.count; i++) {
    McSlot *slot = &function->slots.items[i];
    slot->offset += (int32_t)frame_register_depth;
    if (slot->kind == MC_SLOT_DYNAMIC)
      slot->offset = (int32_t)align_up(function->outgoing_size, function->outgoing_alignment);
  }
}

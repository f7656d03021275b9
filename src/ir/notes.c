#include "ir/notes.h"

static IrNoteList *list_at(IrFunction *function, IrBlockId block, IrValue after) {
  IrNoteLists *lists = after ? &function->notes_after : &function->notes_at_start;
  uint32_t index = after ? after : block;
  while (lists->count <= index) VECTOR_PUSH_IN(function->arena, lists, (IrNoteList){0});
  return &lists->items[index];
}

static IrNoteList joined(const IrFunction *function, IrNoteList earlier, IrNoteList later) {
  if (!earlier.first || !later.first) return earlier.first ? earlier : later;
  ir_note(function, earlier.last)->next = later.first;
  return (IrNoteList){earlier.first, later.last};
}

static IrNoteList new_note(IrFunction *function, IrNote note) {
  if (!function->notes.count) VECTOR_PUSH_IN(function->arena, &function->notes, (IrNote){0});
  note.next = 0;
  VECTOR_PUSH_IN(function->arena, &function->notes, note);
  return (IrNoteList){function->notes.count - 1, function->notes.count - 1};
}

void ir_add_note(IrFunction *function, IrBlockId block, IrValue after, IrNote note) {
  IrNoteList *list = list_at(function, block, after);
  *list = joined(function, *list, new_note(function, note));
}

void ir_add_first_note(IrFunction *function, IrBlockId block, IrNote note) {
  IrNoteList *list = list_at(function, block, 0);
  *list = joined(function, new_note(function, note), *list);
}

void ir_move_notes(IrFunction *function, IrBlockId from, IrValue after, IrBlockId to,
                   IrValue to_after) {
  IrNoteList *source = list_at(function, from, after);
  IrNoteList moved = *source;
  if (!moved.first) return;
  *source = (IrNoteList){0};
  IrNoteList *target = list_at(function, to, to_after);
  *target = joined(function, *target, moved);
}

static IrNoteList voided_notes(IrFunction *function, IrBlockId passed) {
  IrNoteList voided = {0};
  IR_FOR_EACH_INST (value, function, passed) {
    IR_FOR_EACH_NOTE (note, function, value) {
      IrNote unknown = *ir_note(function, note);
      unknown.value = 0;
      voided = joined(function, voided, new_note(function, unknown));
    }
  }
  return voided;
}

void ir_void_notes_at_start(IrFunction *function, IrBlockId passed, IrBlockId block) {
  if (!function->notes.count) return;
  IrNoteList voided = voided_notes(function, passed);
  IrNoteList *list = list_at(function, block, 0);
  *list = joined(function, voided, *list);
}

void ir_void_notes_at_end(IrFunction *function, IrBlockId passed, IrBlockId block) {
  if (!function->notes.count) return;
  IrNoteList voided = voided_notes(function, passed);
  const IrInst *last = ir_terminator(function, block);
  IrNoteList *list =
      list_at(function, block,
              ir_op_is(last->op, IR_ENDS_BLOCK) ? last->previous : ir_block(function, block)->last);
  *list = joined(function, *list, voided);
}

void ir_distrust_slot(IrFunction *function, IrValue address, int64_t offset, uint32_t size) {
  const IrInst *inst = ir_inst(function, address);
  if (inst->op != IR_SLOT) return;
  IrSlot *slot = &function->slots.items[inst->a];
  uint64_t start = (uint64_t)offset + (uint64_t)inst->bits;
  if (slot->variable) {
    slot->stale_variable = slot->variable;
    slot->stale_start = UINT32_MAX;
    slot->variable = 0;
  }
  if (slot->is_piece || start > slot->size || size > slot->size - start) slot->stale_variable = 0;
  slot->stale_start = MIN(slot->stale_start, (uint32_t)start);
  slot->stale_end = MAX(slot->stale_end, (uint32_t)start + size);
}

// Notes for debug information: "from here on, this variable has this value".
//
// They are not instructions and not uses, so no pass can see them, and -g cannot change the code.
// They hang behind an instruction, or at the start of a block, and stay in that place when it goes.
// A note holds until the next one for the same bytes; where paths meet, only if all of them agree.
#ifndef VITRO_IR_NOTES_H
#define VITRO_IR_NOTES_H

#include "ir/ir.h"

// The first of the notes just in front of an instruction, or 0. Those among a block's phis come
// into force together, at its start. After the optimiser, each one's value dominates it; the back
// end's own edits may replace or remove that, so take it through ir_resolved.
static inline uint32_t ir_notes_before(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  const IrNoteLists *lists = inst->previous ? &function->notes_after : &function->notes_at_start;
  uint32_t index = inst->previous ? inst->previous : inst->block;
  return index < lists->count ? lists->items[index].first : 0;
}

static inline IrNote *ir_note(const IrFunction *function, uint32_t note) {
  return &function->notes.items[note];
}

#define IR_FOR_EACH_NOTE(note, function, value)                                                    \
  for (uint32_t note = ir_notes_before(function, value); note;                                     \
       (note) = ir_note(function, note)->next)

// Adds a note behind `after` and its notes so far, or at the start of `block` if that is 0.
void ir_add_note(IrFunction *function, IrBlockId block, IrValue after, IrNote note);

// Adds a note in front of all the others of a block.
void ir_add_first_note(IrFunction *function, IrBlockId block, IrNote note);

// The notes behind an instruction, or with 0 at the start of `from`, go behind those of another.
void ir_move_notes(IrFunction *function, IrBlockId from, IrValue after, IrBlockId to,
                   IrValue to_after);

// For when control can now get past a block without running it: every variable that it has a note
// for becomes unknown at the start of `block`, or at its end.
void ir_void_notes_at_start(IrFunction *function, IrBlockId passed, IrBlockId block);
void ir_void_notes_at_end(IrFunction *function, IrBlockId passed, IrBlockId block);

// For a slot that no longer always holds its variable's value in `size` bytes from `address` plus
// `offset`. `address` may be any value, and a size of UINT32_MAX stands for the whole slot.
void ir_distrust_slot(IrFunction *function, IrValue address, int64_t offset, uint32_t size);

#endif

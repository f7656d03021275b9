// What every target's prologues and epilogues share: adding instructions to finished code, and
// keeping an unwinder's picture right from block to block.
//
// Depths count down from the canonical frame address (CFA): the stack pointer before the call.
#ifndef VITRO_CODEGEN_FRAME_H
#define VITRO_CODEGEN_FRAME_H

#include "codegen/backend.h"

McInst *add_at(const Cursor *cursor, unsigned opcode, unsigned operand_count);
void note_at(const Cursor *cursor, McUnwindStep step, unsigned reg, int64_t distance);

// Tells that the stack pointer has moved, unless the unwinder goes by a frame pointer.
void note_depth(const Cursor *cursor, int64_t depth);

// Its last operand is the target.
McInst *branch_at(const Cursor *cursor, unsigned opcode, unsigned operand_count, McBlockId target);

// Goes behind any notes that lead the block.
void move_to_block(Cursor *cursor, McBlockId block);

// Turns the rest of the block into a new one, which becomes current. A loop may then branch to it.
void split_at(Cursor *cursor);

typedef struct {
  int64_t page_size;
  void (*take_page)(const Cursor *cursor);
  void (*touch_stack)(const Cursor *cursor);
  // Sets a spare register to the address so far below the stack pointer, and returns it.
  unsigned (*set_limit)(const Cursor *cursor, int64_t distance);
  // Branches to the start of the block unless the stack pointer has come to that register.
  void (*repeat_until)(const Cursor *cursor, unsigned limit);
} ProbeRules;

// Goes down from `depth` towards the frame's by whole pages, and touches each, so that no step can
// leap over the guard page. Returns the depth reached.
int64_t descend_by_pages(Cursor *cursor, const ProbeRules *rules, int64_t depth);

// What the unwinder believes at a point of the layout.
typedef enum { BELIEVES_NO_FRAME, BELIEVES_FRAME, BELIEVES_FRAME_LEFT } Belief;

// A target's own record of the frame starts with the cursor that these are given.
typedef struct {
  void (*add_prologue)(Cursor *cursor);
  void (*add_epilogue)(Cursor *cursor);

  // Notes follow the layout, not the flow of control, so a block must correct what came before it.
  void (*correct_belief)(Cursor *cursor, Belief belief, bool has_frame);
  Belief after_epilogue;
} FrameRules;

void wrap_blocks(Cursor *cursor, const FrameRules *rules);

// Makes the offsets of the slots, which lay_out_slots has set, count from the frame register.
void settle_slots(McFunction *function, int64_t frame_register_depth, int64_t frame_depth);

#endif

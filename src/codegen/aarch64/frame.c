// Prologues and epilogues, with the notes that let an unwinder undo them at any instruction.
//
//   stp x29, x30, [sp, -N]!   the frame record, in a function that calls
//   mov x29, sp
//   stp x19, x20, [sp, 16]    the callee-saved registers that the function writes
//   sub sp, sp, M
//
// The slots lie above the saved registers, as gcc has them, if the first instruction can make room
// for both. A stack protector needs the return address above its guard, so then they lie below.
#include "codegen/aarch64/backend.h"

enum { MOST_SAVED = 20, UNPROBED_SIZE = 1024 };

// The operands of bti.
enum { LANDS_CALLS = 1, LANDS_JUMPS = 2 };

typedef struct {
  Cursor cursor;
  uint8_t saved[MOST_SAVED]; // from the lowest address up
  unsigned saved_count;
  bool has_record;
  bool has_pointer; // x29 is the frame register
  bool is_signed;
  int64_t saved_depth; // of the first saved register
  int64_t full_depth;
} Frame;

static void note_registers(const Frame *frame, McUnwindStep step, unsigned first, unsigned end) {
  for (unsigned i = first; i < end; i++)
    note_at(&frame->cursor, step, frame->saved[i], (int64_t)A64_WORD * i - frame->saved_depth);
}

static void note_signature(const Frame *frame) {
  if (frame->is_signed) note_at(&frame->cursor, UNWIND_SIGNATURE_FLIPPED, A64_LR, 0);
}

// How many registers one instruction moves, from the one numbered `first` on.
static unsigned group_size(const Frame *frame, unsigned first) {
  return 1 + (first + 1 < frame->saved_count &&
              (frame->saved[first] < A64_V0) == (frame->saved[first + 1] < A64_V0));
}

// The first group also moves the stack pointer.
static void move_group(const Frame *frame, unsigned first, bool restores) {
  static const uint16_t opcodes[][2] = {{A64_STR, A64_LDR}, {A64_STP, A64_LDP}};
  unsigned size = group_size(frame, first);
  McInst *inst = add_at(&frame->cursor, opcodes[size - 1][restores], size + 1);
  for (unsigned i = 0; i < size; i++) inst->operands[i] = word(frame->saved[first + i]);
  inst->operands[size] = memory_at(A64_SP, A64_WORD * size);
  inst->displacement.addend = (int64_t)A64_WORD * first;
  if (first) return;
  inst->displacement.addend = restores ? frame->saved_depth : -frame->saved_depth;
  inst->prefixes = restores ? A64_POST_INDEX : A64_PRE_INDEX;
}

// Moves the stack pointer in steps of one instruction each, so that the notes are never behind.
static void move_stack_pointer(const Frame *frame, int64_t from_depth, int64_t to_depth) {
  int64_t distance = from_depth - to_depth;
  int64_t first = distance > -A64_TWO_STEPS && distance < A64_TWO_STEPS
                      ? distance / A64_PAGE_SIZE * A64_PAGE_SIZE
                      : distance;
  if (first) {
    a64_add_sum(&frame->cursor, A64_SP, A64_SP, first);
    note_depth(&frame->cursor, from_depth - first);
  }
  if (first == distance) return;
  a64_add_sum(&frame->cursor, A64_SP, A64_SP, distance - first);
  note_depth(&frame->cursor, to_depth);
}

static void take_page(const Cursor *cursor) { a64_add_sum(cursor, A64_SP, A64_SP, -A64_PAGE_SIZE); }

static void touch_stack(const Cursor *cursor) {
  ADD(cursor, A64_STR, word(A64_ZR), memory_at(A64_SP, A64_WORD));
}

static unsigned set_limit(const Cursor *cursor, int64_t distance) {
  unsigned limit = a64_spare_register(cursor->function);
  a64_add_sum(cursor, limit, A64_SP, -distance);
  return limit;
}

static void repeat_until(const Cursor *cursor, unsigned limit) {
  ADD(cursor, A64_CMP, word(A64_SP), word(limit));
  branch_at(cursor, A64_BEQ + A64_CC_NE, 1, cursor->block);
}

static const ProbeRules probe_rules = {A64_PAGE_SIZE, take_page, touch_stack, set_limit,
                                       repeat_until};

// With probes, a callee counts on a touch within 1 KB of the stack pointer.
static void add_prologue(Cursor *cursor) {
  Frame *frame = (Frame *)cursor;
  if (frame->is_signed) add_at(cursor, A64_PACIASP, 0);
  note_signature(frame);
  for (unsigned i = 0; i < frame->saved_count; i += group_size(frame, i)) {
    move_group(frame, i, false);
    if (!i) note_at(cursor, UNWIND_FRAME_MOVED, A64_SP, frame->saved_depth);
    note_registers(frame, UNWIND_SAVED, i, i + group_size(frame, i));
    if (!i && frame->has_record) ADD(cursor, A64_MOV, word(A64_FP), word(A64_SP));
    if (!i && frame->has_pointer) note_at(cursor, UNWIND_FRAME_AT, A64_FP, frame->saved_depth);
  }
  bool probes = cursor->function->source->options->probes_stack;
  int64_t depth =
      probes ? descend_by_pages(cursor, &probe_rules, frame->saved_depth) : frame->saved_depth;
  move_stack_pointer(frame, depth, frame->full_depth);
  if (probes && frame->full_depth - depth > UNPROBED_SIZE) touch_stack(cursor);
}

// A register's saved copy stays true until the last instruction gives up the frame.
static void add_epilogue(Cursor *cursor) {
  const Frame *frame = (Frame *)cursor;
  if (cursor->function->moves_stack_pointer)
    ADD(cursor, A64_MOV, word(A64_SP), word(A64_FP));
  else
    move_stack_pointer(frame, frame->full_depth, frame->saved_depth);
  if (!frame->saved_count) return;
  for (unsigned i = group_size(frame, 0); i < frame->saved_count; i += group_size(frame, i))
    move_group(frame, i, true);
  move_group(frame, 0, true);
  note_registers(frame, UNWIND_RESTORED, 0, frame->saved_count);
  note_at(cursor, frame->has_pointer ? UNWIND_FRAME_AT : UNWIND_FRAME_MOVED, A64_SP, 0);
  if (frame->is_signed) add_at(cursor, A64_AUTIASP, 0);
  note_signature(frame);
}

static void correct_belief(Cursor *cursor, Belief belief, bool has_frame) {
  const Frame *frame = (Frame *)cursor;
  (void)belief;
  const McFunction *function = cursor->function;
  if (has_frame)
    note_at(cursor, UNWIND_FRAME_AT, function->frame_register, function->frame_register_depth);
  else
    note_at(cursor, UNWIND_FRAME_AT, A64_SP, 0);
  note_registers(frame, has_frame ? UNWIND_SAVED : UNWIND_RESTORED, 0, frame->saved_count);
  note_signature(frame);
}

// Each place that an indirect branch may reach is marked. A jump may come back from setjmp.
static void mark_branch_targets(Cursor *cursor) {
  McFunction *function = cursor->function;
  bool *is_in_table = ARENA_ARRAY(function->arena, bool, function->blocks.count);
  MC_FOR_EACH_BLOCK (id, function) {
    const McBlock *block = mc_block(function, id);
    for (uint32_t i = 0; i < block->targets.count && !block->is_dispatch; i++)
      is_in_table[block->targets.items[i]] |= block->last->opcode == A64_BR;
  }
  MC_FOR_EACH_BLOCK (id, function) {
    move_to_block(cursor, id);
    bool signs_first = cursor->before && cursor->before->opcode == A64_PACIASP;
    if (id == IR_ENTRY_BLOCK && !signs_first) ADD(cursor, A64_BTI, a64_small(LANDS_CALLS));
    if (is_in_table[id] || mc_is_reached_by_address(mc_block(function, id)))
      ADD(cursor, A64_BTI, a64_small(LANDS_JUMPS));
    for (McInst *inst = cursor->before; inst; inst = inst->next) {
      cursor->before = inst->next;
      if (inst->traits & MC_CALL && function->source->calls_returns_twice)
        ADD(cursor, A64_BTI, a64_small(LANDS_JUMPS));
    }
  }
}

static void choose_saved_registers(Frame *frame) {
  const McFunction *function = frame->cursor.function;
  const CodeOptions *options = function->source->options;
  RegisterSet record = register_bit(A64_FP) | register_bit(A64_LR);
  RegisterSet changed = function->allocatable & record;
  for (uint32_t i = 0; i < function->asms.count; i++)
    changed |= function->asms.items[i].source->clobbers & record;
  if (function->makes_calls) changed |= register_bit(A64_LR);
  frame->has_pointer = function->frame_register == A64_FP;
  frame->has_record = frame->has_pointer || (changed && !options->omits_frame_pointer);
  if (frame->has_record) changed = record;
  frame->is_signed = options->signs_return_address && changed & register_bit(A64_LR);
  RegisterSet sets[] = {changed, function->written & function->allocatable &
                                     aarch64_mc_machine.callee_saved};
  for (size_t i = 0; i < COUNT_OF(sets); i++)
    for (RegisterSet rest = sets[i]; rest; rest &= rest - 1)
      frame->saved[frame->saved_count++] = (uint8_t)lowest_bit(rest);
}

static bool has_guard(const McFunction *function) {
  for (McSlotId id = function->source->slots.count; id < function->slots.count; id++)
    if (function->slots.items[id].kind == MC_SLOT_GUARD) return true;
  return false;
}

// Returns the depth of the whole frame.
static uint64_t lay_out_frame(Frame *frame) {
  McFunction *function = frame->cursor.function;
  uint64_t alignment = aarch64_mc_machine.stack_alignment;
  uint64_t saved_size = align_up((uint64_t)A64_WORD * frame->saved_count, alignment);
  uint64_t depth = align_up(lay_out_slots(function, 0), alignment) + saved_size;
  bool is_near = group_size(frame, 0) == 2 ? a64_is_pair_offset((int64_t)depth, A64_WORD)
                                           : a64_is_unscaled_offset((int64_t)depth);
  frame->saved_depth =
      (int64_t)(saved_size && is_near && !has_guard(function) ? depth : saved_size);
  if (saved_size && (uint64_t)frame->saved_depth < depth)
    lay_out_slots(function, (uint32_t)saved_size);
  return depth + align_up(function->outgoing_size, alignment);
}

bool a64_add_frame(McFunction *function) {
  static const FrameRules rules = {add_prologue, add_epilogue, correct_belief, BELIEVES_NO_FRAME};
  Frame frame = {.cursor.function = function};
  if (!(function->source->signature.attributes & IR_NAKED)) {
    choose_saved_registers(&frame);
    uint64_t depth = lay_out_frame(&frame);
    if (depth > INT32_MAX) return false;
    frame.full_depth = (int64_t)depth;
    settle_slots(function, frame.has_pointer ? frame.saved_depth : frame.full_depth,
                 frame.full_depth);
    if (depth) wrap_blocks(&frame.cursor, &rules);
    if (function->source->options->marks_branch_targets) mark_branch_targets(&frame.cursor);
  }
  if (a64_spell_out(function) * A64_INSTRUCTION_SIZE >= A64_TEST_BRANCH_REACH)
    a64_extend_branches(function);
  return true;
}

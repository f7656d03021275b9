// Prologues and epilogues, with the notes that let an unwinder undo them at any instruction.
//
//   push %rbp; mov %rsp, %rbp    if there is a frame pointer
//   push ...                     the callee-saved registers that the function writes
//   sub $N, %rsp                 unless a leaf's slots fit in the red zone, below the stack pointer
//
// An i386 has no red zone, and a callee may pop some of its arguments. A function with Microsoft's
// convention is allocated like any other, and always saves the further registers that it must keep.
#include "codegen/frame.h"

#include "codegen/x86/backend.h"

enum { RED_ZONE = 128, XMM_SIZE = 16, MICROSOFT_FIRST_KEPT_XMM = 6, MICROSOFT_KEPT_XMMS = 10 };

typedef struct {
  Cursor cursor;
  bool is_32_bit;
  bool has_pointer;
  int64_t word_size;
  RegisterSet pushed;    // besides the frame pointer
  unsigned kept_vectors; // how many lie just below the pushed registers
  int64_t saved_depth;   // after the pushes
  int64_t full_depth;
} Frame;

static McOperand word(const Frame *frame, unsigned reg) {
  return mc_register(reg, (unsigned)frame->word_size, 0);
}

static McOperand word_at(const Frame *frame, unsigned base) {
  return (McOperand){.kind = MC_MEMORY, .size = (uint8_t)frame->word_size, .reg = base};
}

static void add_on_register(const Frame *frame, unsigned opcode, unsigned reg) {
  add_at(&frame->cursor, opcode, 1)->operands[0] = word(frame, reg);
}

static McInst *add_binary(const Frame *frame, unsigned opcode, McOperand first, McOperand second) {
  McInst *inst = add_at(&frame->cursor, opcode, 2);
  inst->operands[0] = first;
  inst->operands[1] = second;
  return inst;
}

static void add_with_number(const Frame *frame, unsigned opcode, McOperand first, int64_t number) {
  add_binary(frame, opcode, first, (McOperand){.kind = MC_IMMEDIATE})->immediate.addend = number;
}

static void add_lea(const Frame *frame, unsigned reg, unsigned base, int64_t offset) {
  add_binary(frame, X86_LEA, word(frame, reg), (McOperand){.kind = MC_MEMORY, .reg = base})
      ->displacement.addend = offset;
}

// The frame must be whole. No unwinder restores these registers, so there are no notes.
static void move_kept_vectors(const Frame *frame, bool is_saving) {
  for (unsigned i = 0; i < frame->kept_vectors; i++) {
    McOperand vector = mc_register(X86_XMM0 + MICROSOFT_FIRST_KEPT_XMM + i, XMM_SIZE, 0);
    McOperand place = {
        .kind = MC_MEMORY, .size = XMM_SIZE, .reg = frame->cursor.function->frame_register};
    McInst *move =
        add_binary(frame, X86_MOVUPS, is_saving ? place : vector, is_saving ? vector : place);
    move->displacement.addend =
        frame->cursor.function->frame_register_depth - frame->saved_depth - (i + 1L) * XMM_SIZE;
  }
}

// A register that carries no argument. With regparm(3) that is esi, which the prologue must save.
static unsigned probing_register(const Frame *frame) {
  if (!frame->is_32_bit) return X86_R11;
  const AbiSignature *abi = &frame->cursor.function->source->signature.abi;
  RegisterSet free =
      register_bit(X86_RAX) | register_bit(X86_RCX) | register_bit(X86_RDX) | register_bit(X86_RSI);
  for (uint32_t i = 0; i < abi->parameter_count; i++)
    if (abi->parameters[i].place == ABI_REGISTER) free &= ~register_bit(abi->parameters[i].reg);
  return lowest_bit(free);
}

static void take_page(const Cursor *cursor) {
  const Frame *frame = (const Frame *)cursor;
  add_with_number(frame, X86_SUB, word(frame, X86_RSP), X86_PAGE_SIZE);
}

static void touch_stack(const Cursor *cursor) {
  const Frame *frame = (const Frame *)cursor;
  add_with_number(frame, X86_OR, word_at(frame, X86_RSP), 0);
}

static unsigned set_limit(const Cursor *cursor, int64_t distance) {
  const Frame *frame = (const Frame *)cursor;
  add_lea(frame, probing_register(frame), X86_RSP, -distance);
  return probing_register(frame);
}

static void repeat_until(const Cursor *cursor, unsigned limit) {
  const Frame *frame = (const Frame *)cursor;
  add_binary(frame, X86_CMP, word(frame, X86_RSP), word(frame, limit));
  branch_at(cursor, X86_JO + X86_CC_NE, 1, cursor->block);
}

static const ProbeRules probe_rules = {X86_PAGE_SIZE, take_page, touch_stack, set_limit,
                                       repeat_until};

static void add_prologue(Cursor *cursor) {
  Frame *frame = (Frame *)cursor;
  const McFunction *function = frame->cursor.function;
  int64_t depth = frame->word_size;
  if (frame->has_pointer) {
    add_on_register(frame, X86_PUSH, X86_RBP);
    note_at(&frame->cursor, UNWIND_FRAME_MOVED, X86_RSP, depth += frame->word_size);
    note_at(&frame->cursor, UNWIND_SAVED, X86_RBP, -depth);
    add_binary(frame, X86_MOV, word(frame, X86_RBP), word(frame, X86_RSP));
    note_at(&frame->cursor, UNWIND_FRAME_AT, X86_RBP, depth);
  }
  for (RegisterSet rest = frame->pushed; rest; rest ^= register_bit(floor_log2(rest))) {
    add_on_register(frame, X86_PUSH, floor_log2(rest));
    note_depth(&frame->cursor, depth += frame->word_size);
    note_at(&frame->cursor, UNWIND_SAVED, floor_log2(rest), -depth);
  }
  if (function->source->options->probes_stack)
    depth = descend_by_pages(cursor, &probe_rules, depth);
  if (frame->full_depth > depth) {
    add_with_number(frame, X86_SUB, word(frame, X86_RSP), frame->full_depth - depth);
    note_depth(&frame->cursor, frame->full_depth);
  }
  if (function->outgoing_alignment > function->machine->stack_alignment)
    add_with_number(frame, X86_AND, word(frame, X86_RSP), -(int64_t)function->outgoing_alignment);
  move_kept_vectors(frame, true);
}

// A popped register's old place is in the red zone, where the notes about it stay true. Without
// one, a signal's handler may overwrite it.
static void note_popped(const Frame *frame, unsigned reg) {
  if (frame->is_32_bit) note_at(&frame->cursor, UNWIND_RESTORED, reg, 0);
}

static void add_epilogue(Cursor *cursor) {
  const Frame *frame = (Frame *)cursor;
  const McFunction *function = frame->cursor.function;
  int64_t depth = frame->saved_depth;
  bool is_adrift = function->moves_stack_pointer ||
                   function->outgoing_alignment > function->machine->stack_alignment;
  bool is_below = is_adrift || frame->full_depth > depth;
  move_kept_vectors(frame, false);
  if (frame->has_pointer && !frame->pushed && is_below) {
    add_at(&frame->cursor, X86_LEAVE, 0);
  } else {
    if (is_adrift) {
      add_lea(frame, X86_RSP, X86_RBP, 2 * frame->word_size - depth);
    } else if (is_below) {
      add_with_number(frame, X86_ADD, word(frame, X86_RSP), frame->full_depth - depth);
      note_depth(&frame->cursor, depth);
    }
    for (RegisterSet rest = frame->pushed; rest; rest &= rest - 1) {
      add_on_register(frame, X86_POP, lowest_bit(rest));
      note_popped(frame, lowest_bit(rest));
      note_depth(&frame->cursor, depth -= frame->word_size);
    }
    if (frame->has_pointer) add_on_register(frame, X86_POP, X86_RBP);
  }
  if (!frame->has_pointer) return;
  note_popped(frame, X86_RBP);
  note_at(&frame->cursor, UNWIND_FRAME_AT, X86_RSP, frame->word_size);
}

static void note_registers(const Frame *frame, McUnwindStep step) {
  int64_t depth = frame->has_pointer ? 2 * frame->word_size : frame->word_size;
  if (frame->has_pointer) note_at(&frame->cursor, step, X86_RBP, -depth);
  for (RegisterSet rest = frame->pushed; rest; rest ^= register_bit(floor_log2(rest)))
    note_at(&frame->cursor, step, floor_log2(rest), -(depth += frame->word_size));
}

static void correct_belief(Cursor *cursor, Belief belief, bool has_frame) {
  const Frame *frame = (Frame *)cursor;
  if (has_frame) {
    if (belief != BELIEVES_FRAME && frame->has_pointer)
      note_at(&frame->cursor, UNWIND_FRAME_AT, X86_RBP, 2 * frame->word_size);
    if (belief != BELIEVES_FRAME) note_depth(&frame->cursor, frame->full_depth);
    if (belief == BELIEVES_NO_FRAME) note_registers(frame, UNWIND_SAVED);
  } else if (belief != BELIEVES_NO_FRAME) {
    if (belief == BELIEVES_FRAME)
      note_at(&frame->cursor, UNWIND_FRAME_AT, X86_RSP, frame->word_size);
    note_registers(frame, UNWIND_RESTORED);
  }
}

static bool has_popping_callee(const IrFunction *source) {
  for (uint32_t i = 0; i < source->signatures.count; i++)
    if (source->signatures.items[i]->abi.popped_size) return true;
  return false;
}

// This comes straight after the call, as even the moves that save its result count on the stack
// pointer.
static void reclaim_popped_bytes(Frame *frame) {
  McFunction *function = frame->cursor.function;
  MC_FOR_EACH_BLOCK (id, function) {
    MC_FOR_EACH_INST (inst, mc_block(function, id)) {
      int64_t popped = inst->opcode == X86_CALL ? *x86_popped_size(inst) : 0;
      if (!popped) continue;
      frame->cursor = (Cursor){function, id, inst->next, inst->loc};
      note_depth(&frame->cursor, frame->full_depth - popped);
      add_with_number(frame, X86_SUB, word(frame, X86_RSP), popped);
      note_depth(&frame->cursor, frame->full_depth);
    }
  }
}

// The code after the call takes the results off the x87's stack, which must not be empty then.
void x86_end_guarded_call(McInst *call, const Cursor *returned, const Cursor *pad) {
  McInst *clear = add_at(returned, X86_XOR, 2);
  clear->operands[0] = clear->operands[1] =
      mc_register(returned->function->machine->exception_register, 4, MC_DEF);
  for (uint32_t i = 0; i < *x86_x87_results(call); i++) add_at(pad, X86_FLDZ, 0);
}

static bool passes_wide_vector(const McInst *inst) {
  for (unsigned i = inst->operand_count; i < mc_all_operands(inst); i++)
    if (inst->operands[i].role & MC_USE && inst->operands[i].size > 16) return true;
  return false;
}

// Other code may use SSE, which is slow while the upper halves of the ymm registers are in use.
// And with branch tracking, each place that an indirect jump may reach must be marked.
static void add_markers(Frame *frame, bool clears_upper_halves) {
  McFunction *function = frame->cursor.function;
  X86Mnemonic landing = frame->is_32_bit ? X86_ENDBR32 : X86_ENDBR64;
  bool marks_targets = function->source->options->marks_branch_targets;
  MC_FOR_EACH_BLOCK (id, function) {
    move_to_block(&frame->cursor, id);
    if (marks_targets && (id == IR_ENTRY_BLOCK || mc_is_reached_by_address(mc_block(function, id))))
      add_at(&frame->cursor, landing, 0);
    for (McInst *inst = frame->cursor.before; inst; inst = inst->next) {
      frame->cursor.before = inst;
      if (clears_upper_halves && inst->traits & (MC_CALL | MC_EXIT) && !passes_wide_vector(inst))
        add_at(&frame->cursor, X86_VZEROUPPER, 0);
      frame->cursor.before = inst->next;
      if (marks_targets && inst->traits & MC_CALL && function->source->calls_returns_twice)
        add_at(&frame->cursor, landing, 0);
    }
  }
}

// The encoder's quick path serves both modes, so it would give a wrong register a REX prefix.
static void check_32_bit_registers(const McFunction *function) {
  MC_FOR_EACH_BLOCK (id, function) {
    for (const McInst *inst = mc_block(function, id)->first; inst; inst = inst->next) {
      for (unsigned i = 0; i < inst->operand_count; i++) {
        McOperand operand = inst->operands[i];
        if (operand.kind != MC_REGISTER || operand.reg >= X86_XMM0) continue;
        REQUIRE(operand.size <= sizeof(uint32_t) &&
                operand.reg < (operand.size == 1 ? X86_RSP : X86_R8));
      }
    }
  }
}

bool x86_add_frame(McFunction *function) {
  const IrFunction *source = function->source;
  if (source->signature.attributes & IR_NAKED) return true;
  Frame frame = {.cursor.function = function,
                 .is_32_bit = x86_mode_for(function) == X86_MODE_32,
                 .word_size = source->options->target->pointer_size,
                 .has_pointer = function->frame_register == X86_RBP,
                 .pushed =
                     function->written & function->allocatable & function->machine->callee_saved};
  if (source->options->probes_stack)
    frame.pushed |= register_bit(probing_register(&frame)) & function->machine->callee_saved;
  bool is_microsoft = source->signature.abi.convention & CONVENTION_MICROSOFT;
  if (is_microsoft) {
    frame.pushed |= register_bit(X86_RSI) | register_bit(X86_RDI);
    frame.kept_vectors = MICROSOFT_KEPT_XMMS;
  }
  frame.saved_depth = frame.word_size * (1L + frame.has_pointer + bit_count(frame.pushed));
  uint64_t depth =
      lay_out_slots(function, (uint32_t)frame.saved_depth + frame.kept_vectors * XMM_SIZE);
  bool is_leaf = !function->makes_calls && !function->moves_stack_pointer;
  uint64_t red_zone = source->options->avoids_red_zone || is_microsoft ? 0 : RED_ZONE;
  if (is_leaf && frame.is_32_bit)
    depth = align_up(depth, (uint64_t)frame.word_size);
  else if (is_leaf && depth <= (uint64_t)frame.saved_depth + red_zone)
    depth = (uint64_t)frame.saved_depth;
  else
    depth = align_up(depth + align_up(function->outgoing_size, function->outgoing_alignment),
                     function->machine->stack_alignment);
  if (depth > INT32_MAX) return false;
  frame.full_depth = (int64_t)depth;
  settle_slots(function, frame.has_pointer ? 2 * frame.word_size : frame.full_depth,
               frame.full_depth);
  FrameRules rules = {add_prologue, add_epilogue, correct_belief,
                      frame.is_32_bit ? BELIEVES_NO_FRAME : BELIEVES_FRAME_LEFT};
  if (frame.full_depth > frame.word_size) wrap_blocks(&frame.cursor, &rules);
  if (frame.is_32_bit && source->options->verifies) check_32_bit_registers(function);
  if (frame.is_32_bit && has_popping_callee(source)) reclaim_popped_bytes(&frame);

  bool uses_wide_vectors = source->types_used >> MT_I8X32 && source->features & FEATURE_AVX;
  if (uses_wide_vectors || source->options->marks_branch_targets)
    add_markers(&frame, uses_wide_vectors);
  return true;
}

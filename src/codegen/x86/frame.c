// Prologues and epilogues, with the notes that let an unwinder undo them at any instruction.
//
//   push %rbp; mov %rsp, %rbp    if there is a frame pointer
//   push ...                     the callee-saved registers that the function writes
//   sub $N, %rsp                 unless a leaf's slots fit in the red zone, below the stack pointer
//
// An i386 has no red zone, and a callee may pop some of its arguments.
//
// Depths count down from the canonical frame address (CFA): the stack pointer before the call.
#include "codegen/x86/backend.h"

enum { RED_ZONE = 128, MOST_UNROLLED_PROBES = 4 };

typedef struct {
  McFunction *function;
  bool is_32_bit;
  bool has_pointer;
  int64_t word_size;
  RegisterSet pushed;  // besides the frame pointer
  int64_t saved_depth; // after the pushes
  int64_t full_depth;

  // Where instructions go.
  McBlockId block;
  McInst *before;
  SourceLoc loc;
} Frame;

static McInst *add(const Frame *frame, unsigned opcode, unsigned operand_count) {
  McInst *inst = mc_new_inst(frame->function, opcode, operand_count, 0, frame->loc);
  if (frame->before) inst->debug_state = frame->before->debug_state;
  mc_insert_before(mc_block(frame->function, frame->block), frame->before, inst);
  return inst;
}

static McOperand word(const Frame *frame, unsigned reg) {
  return mc_register(reg, (unsigned)frame->word_size, 0);
}

static McOperand word_at(const Frame *frame, unsigned base) {
  return (McOperand){.kind = MC_MEMORY, .size = (uint8_t)frame->word_size, .reg = base};
}

static void add_on_register(const Frame *frame, unsigned opcode, unsigned reg) {
  add(frame, opcode, 1)->operands[0] = word(frame, reg);
}

static McInst *add_binary(const Frame *frame, unsigned opcode, McOperand first, McOperand second) {
  McInst *inst = add(frame, opcode, 2);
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

static void note(const Frame *frame, McUnwindStep step, unsigned reg, int64_t distance) {
  if (!notes_unwinding(frame->function->source->options)) return;
  McInst *inst = add(frame, MC_UNWIND, 0);
  inst->immediate = (McValue){.addend = distance, .id = step};
  inst->index = reg;
}

static void note_depth(const Frame *frame, int64_t depth) {
  if (!frame->has_pointer) note(frame, UNWIND_FRAME_MOVED, X86_RSP, depth);
}

// Turns the rest of the block into a new one, which becomes current. A loop may then branch to it.
static void start_new_block(Frame *frame) {
  McFunction *function = frame->function;
  McBlockId id = mc_new_block(function, frame->block, 0);
  McBlock *old = mc_block(function, frame->block);
  McBlock *rest = mc_block(function, id);
  rest->targets = old->targets;
  rest->is_dispatch = old->is_dispatch;
  old->targets = (IndexVector){0};
  for (uint32_t i = 0; i < function->pool.count; i++)
    if (function->pool.items[i].table_of == frame->block) function->pool.items[i].table_of = id;
  for (McInst *inst = frame->before, *next; inst; inst = next) {
    next = inst->next;
    mc_remove(old, inst);
    mc_insert_before(rest, NULL, inst);
  }
  frame->block = id;
}

static void probe_page(const Frame *frame) {
  add_with_number(frame, X86_SUB, word(frame, X86_RSP), X86_PAGE_SIZE);
  add_with_number(frame, X86_OR, word_at(frame, X86_RSP), 0);
}

// A register that carries no argument. With regparm(3) that is esi, which the prologue must save.
static unsigned probing_register(const Frame *frame) {
  if (!frame->is_32_bit) return X86_R11;
  const AbiSignature *abi = &frame->function->source->signature.abi;
  RegisterSet free =
      register_bit(X86_RAX) | register_bit(X86_RCX) | register_bit(X86_RDX) | register_bit(X86_RSI);
  for (uint32_t i = 0; i < abi->parameter_count; i++)
    if (abi->parameters[i].place == ABI_REGISTER) free &= ~register_bit(abi->parameters[i].reg);
  return lowest_bit(free);
}

// Touches each page on the way down, so that no step can leap over the guard page. Returns the
// depth reached.
static int64_t descend_by_pages(Frame *frame, int64_t depth) {
  int64_t pages = (frame->full_depth - depth) / X86_PAGE_SIZE;
  if (pages <= MOST_UNROLLED_PROBES) {
    for (; pages; pages--) {
      add_with_number(frame, X86_SUB, word(frame, X86_RSP), X86_PAGE_SIZE);
      note_depth(frame, depth += X86_PAGE_SIZE);
      add_with_number(frame, X86_OR, word_at(frame, X86_RSP), 0);
    }
    return depth;
  }
  depth += pages * X86_PAGE_SIZE;
  unsigned limit = probing_register(frame);
  add_lea(frame, limit, X86_RSP, -pages * X86_PAGE_SIZE);
  if (!frame->has_pointer) note(frame, UNWIND_FRAME_AT, limit, depth);
  start_new_block(frame);
  probe_page(frame);
  add_binary(frame, X86_CMP, word(frame, X86_RSP), word(frame, limit));
  McInst *repeat = mc_new_jump(frame->function, frame->block, frame->loc);
  repeat->opcode = X86_JO + X86_CC_NE;
  mc_insert_before(mc_block(frame->function, frame->block), frame->before, repeat);
  start_new_block(frame);
  if (!frame->has_pointer) note(frame, UNWIND_FRAME_AT, X86_RSP, depth);
  return depth;
}

static void add_prologue(Frame *frame) {
  const McFunction *function = frame->function;
  int64_t depth = frame->word_size;
  if (frame->has_pointer) {
    add_on_register(frame, X86_PUSH, X86_RBP);
    note(frame, UNWIND_FRAME_MOVED, X86_RSP, depth += frame->word_size);
    note(frame, UNWIND_SAVED, X86_RBP, -depth);
    add_binary(frame, X86_MOV, word(frame, X86_RBP), word(frame, X86_RSP));
    note(frame, UNWIND_FRAME_AT, X86_RBP, depth);
  }
  for (RegisterSet rest = frame->pushed; rest; rest ^= register_bit(floor_log2(rest))) {
    add_on_register(frame, X86_PUSH, floor_log2(rest));
    note_depth(frame, depth += frame->word_size);
    note(frame, UNWIND_SAVED, floor_log2(rest), -depth);
  }
  if (function->source->options->probes_stack) depth = descend_by_pages(frame, depth);
  if (frame->full_depth > depth) {
    add_with_number(frame, X86_SUB, word(frame, X86_RSP), frame->full_depth - depth);
    note_depth(frame, frame->full_depth);
  }
  if (function->outgoing_alignment > function->machine->stack_alignment)
    add_with_number(frame, X86_AND, word(frame, X86_RSP), -(int64_t)function->outgoing_alignment);
}

// A popped register's old place is in the red zone, where the notes about it stay true. Without
// one, a signal's handler may overwrite it.
static void note_popped(const Frame *frame, unsigned reg) {
  if (frame->is_32_bit) note(frame, UNWIND_RESTORED, reg, 0);
}

static void add_epilogue(const Frame *frame) {
  const McFunction *function = frame->function;
  int64_t depth = frame->saved_depth;
  bool is_adrift = function->moves_stack_pointer ||
                   function->outgoing_alignment > function->machine->stack_alignment;
  bool is_below = is_adrift || frame->full_depth > depth;
  if (frame->has_pointer && !frame->pushed && is_below) {
    add(frame, X86_LEAVE, 0);
  } else {
    if (is_adrift) {
      add_lea(frame, X86_RSP, X86_RBP, 2 * frame->word_size - depth);
    } else if (is_below) {
      add_with_number(frame, X86_ADD, word(frame, X86_RSP), frame->full_depth - depth);
      note_depth(frame, depth);
    }
    for (RegisterSet rest = frame->pushed; rest; rest &= rest - 1) {
      add_on_register(frame, X86_POP, lowest_bit(rest));
      note_popped(frame, lowest_bit(rest));
      note_depth(frame, depth -= frame->word_size);
    }
    if (frame->has_pointer) add_on_register(frame, X86_POP, X86_RBP);
  }
  if (!frame->has_pointer) return;
  note_popped(frame, X86_RBP);
  note(frame, UNWIND_FRAME_AT, X86_RSP, frame->word_size);
}

// What the unwinder believes at a point of the layout.
typedef enum { BELIEVES_NO_FRAME, BELIEVES_FRAME, BELIEVES_FRAME_LEFT } Belief;

static void note_registers(const Frame *frame, McUnwindStep step) {
  int64_t depth = frame->has_pointer ? 2 * frame->word_size : frame->word_size;
  if (frame->has_pointer) note(frame, step, X86_RBP, -depth);
  for (RegisterSet rest = frame->pushed; rest; rest ^= register_bit(floor_log2(rest)))
    note(frame, step, floor_log2(rest), -(depth += frame->word_size));
}

// Notes follow the layout, not the flow of control, so a block must correct what came before it.
static void correct_belief(const Frame *frame, Belief belief, bool has_frame) {
  if (has_frame) {
    if (belief != BELIEVES_FRAME && frame->has_pointer)
      note(frame, UNWIND_FRAME_AT, X86_RBP, 2 * frame->word_size);
    if (belief != BELIEVES_FRAME) note_depth(frame, frame->full_depth);
    if (belief == BELIEVES_NO_FRAME) note_registers(frame, UNWIND_SAVED);
  } else if (belief != BELIEVES_NO_FRAME) {
    if (belief == BELIEVES_FRAME) note(frame, UNWIND_FRAME_AT, X86_RSP, frame->word_size);
    note_registers(frame, UNWIND_RESTORED);
  }
}

static void move_to_start(Frame *frame, McBlockId id) {
  frame->block = id;
  frame->before = mc_block(frame->function, id)->first;
  frame->loc = frame->before ? frame->before->loc : 0;
  if (id == IR_ENTRY_BLOCK) frame->loc = frame->function->source->loc;
}

static void wrap_blocks(Frame *frame) {
  McFunction *function = frame->function;
  Belief belief = BELIEVES_NO_FRAME;
  for (McBlockId id = mc_block(function, 0)->next; id; id = mc_block(function, id)->next) {
    const McBlock *block = mc_block(function, id);
    bool has_frame = block->frame == MC_INSIDE_FRAME;
    if (belief != (has_frame ? BELIEVES_FRAME : BELIEVES_NO_FRAME) ||
        block->frame == MC_OPENS_FRAME) {
      move_to_start(frame, id);
      correct_belief(frame, belief, has_frame);
      if (block->frame == MC_OPENS_FRAME) {
        add_prologue(frame);
        id = frame->block;
        has_frame = true;
      }
    }
    belief = has_frame ? BELIEVES_FRAME : BELIEVES_NO_FRAME;
    McInst *last = mc_block(function, id)->last;
    if (!has_frame || !last || !(last->traits & MC_EXIT)) continue;
    frame->block = id;
    frame->before = last;
    frame->loc = last->loc;
    last->debug_state = 0; // the variables' places are being taken apart
    add_epilogue(frame);
    belief = frame->is_32_bit ? BELIEVES_NO_FRAME : BELIEVES_FRAME_LEFT;
  }
}

static bool has_popping_callee(const IrFunction *source) {
  for (uint32_t i = 0; i < source->signatures.count; i++)
    if (source->signatures.items[i]->abi.popped_size) return true;
  return false;
}

// The allocator may have put moves behind the call, and those count on the stack pointer too.
static void reclaim_popped_bytes(Frame *frame) {
  McFunction *function = frame->function;
  for (McBlockId id = mc_block(function, 0)->next; id; id = mc_block(function, id)->next) {
    McInst *call = NULL;
    for (McInst *inst = mc_block(function, id)->first; inst; inst = inst->next) {
      if (inst->traits & MC_CALL) call = inst;
      if (inst->opcode != X86_RECLAIM_STACK) continue;
      REQUIRE(call);
      frame->block = id;
      frame->before = call->next;
      frame->loc = call->loc;
      note_depth(frame, frame->full_depth - inst->immediate.addend);
      add_with_number(frame, X86_SUB, word(frame, X86_RSP), inst->immediate.addend);
      note_depth(frame, frame->full_depth);
      mc_remove(mc_block(function, id), inst);
    }
  }
}

static bool passes_wide_vector(const McInst *inst) {
  for (unsigned i = inst->operand_count; i < mc_all_operands(inst); i++)
    if (inst->operands[i].role & MC_USE && inst->operands[i].size > 16) return true;
  return false;
}

// Other code may use SSE, which is slow while the upper halves of the ymm registers are in use.
// And with branch tracking, each place that an indirect jump may reach must be marked.
static void add_markers(Frame *frame, bool clears_upper_halves) {
  McFunction *function = frame->function;
  X86Mnemonic landing = frame->is_32_bit ? X86_ENDBR32 : X86_ENDBR64;
  bool marks_targets = function->source->options->marks_branch_targets;
  for (McBlockId id = mc_block(function, 0)->next; id; id = mc_block(function, id)->next) {
    move_to_start(frame, id);
    if (marks_targets && (id == IR_ENTRY_BLOCK || mc_block(function, id)->label))
      add(frame, landing, 0);
    for (McInst *inst = frame->before; inst; inst = inst->next) {
      frame->before = inst;
      if (clears_upper_halves && inst->traits & (MC_CALL | MC_EXIT) && !passes_wide_vector(inst))
        add(frame, X86_VZEROUPPER, 0);
      frame->before = inst->next;
      if (marks_targets && inst->traits & MC_CALL && function->source->calls_returns_twice)
        add(frame, landing, 0);
    }
  }
}

static void settle_offsets(const Frame *frame) {
  McFunction *function = frame->function;
  int64_t base_depth = frame->has_pointer ? 2 * frame->word_size : frame->full_depth;
  function->frame_register_depth = base_depth;
  function->frame_depth = frame->full_depth;
  for (uint32_t i = 0; i < function->slots.count; i++) {
    McSlot *slot = &function->slots.items[i];
    slot->offset += (int32_t)base_depth;
    if (slot->kind == MC_SLOT_DYNAMIC)
      slot->offset = (int32_t)align_up(function->outgoing_size, function->outgoing_alignment);
  }
}

bool x86_add_frame(McFunction *function) {
  const IrFunction *source = function->source;
  if (source->signature.attributes & IR_NAKED) return true;
  Frame frame = {.function = function,
                 .is_32_bit = x86_mode_for(function) == X86_MODE_32,
                 .word_size = source->options->target->pointer_size,
                 .has_pointer = function->frame_register == X86_RBP,
                 .pushed =
                     function->written & function->allocatable & function->machine->callee_saved};
  if (source->options->probes_stack)
    frame.pushed |= register_bit(probing_register(&frame)) & function->machine->callee_saved;
  frame.saved_depth =
      frame.word_size * (1L + frame.has_pointer + __builtin_popcountll(frame.pushed));
  uint64_t depth = lay_out_slots(function, (uint32_t)frame.saved_depth);
  bool is_leaf = !function->makes_calls && !function->moves_stack_pointer;
  uint64_t red_zone = source->options->avoids_red_zone ? 0 : RED_ZONE;
  if (is_leaf && frame.is_32_bit)
    depth = align_up(depth, (uint64_t)frame.word_size);
  else if (is_leaf && depth <= (uint64_t)frame.saved_depth + red_zone)
    depth = (uint64_t)frame.saved_depth;
  else
    depth = align_up(depth + align_up(function->outgoing_size, function->outgoing_alignment),
                     function->machine->stack_alignment);
  if (depth > INT32_MAX) return false;
  frame.full_depth = (int64_t)depth;
  settle_offsets(&frame);
  if (frame.full_depth > frame.word_size) wrap_blocks(&frame);
  if (frame.is_32_bit && has_popping_callee(source)) reclaim_popped_bytes(&frame);

  bool uses_wide_vectors = source->types_used >> MT_I8X32 && source->features & FEATURE_AVX;
  if (uses_wide_vectors || source->options->marks_branch_targets)
    add_markers(&frame, uses_wide_vectors);
  return true;
}

// Spelling out what the allocator took for one instruction, now that registers and offsets are
// known: wide constants, addresses, exclusive loops, and accesses to slots that are out of reach.
#include "codegen/aarch64/backend.h"

enum { PIECE_BITS = 16 };

McInst *a64_add(const Cursor *cursor, unsigned opcode, const McOperand *operands, unsigned count) {
  McInst *inst = add_at(cursor, opcode, count);
  for (unsigned i = 0; i < count; i++) inst->operands[i] = operands[i];
  return inst;
}

static unsigned pieces_unlike(uint64_t a, uint64_t b, unsigned size) {
  unsigned count = 0;
  for (unsigned shift = 0; shift < size * 8; shift += PIECE_BITS)
    count += (uint16_t)((a ^ b) >> shift) != 0;
  return count;
}

// The number that one mov can give and that leaves the fewest pieces to correct. It has one piece
// of `bits` among zeros or among ones, or is a pattern that a piece or a half of `bits` repeats in.
static uint64_t best_start(uint64_t bits, unsigned size) {
  uint64_t best = (uint16_t)bits;
  for (unsigned shift = 0; shift < size * 8; shift += PIECE_BITS) {
    uint64_t piece = (uint64_t)UINT16_MAX << shift;
    uint64_t starts[] = {bits & piece, bits | ~piece,
                         (uint16_t)(bits >> shift) * 0x0001000100010001U,
                         (uint32_t)(bits >> (shift & 32)) * 0x100000001U};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
      if (pieces_unlike(starts[i], bits, size) < pieces_unlike(best, bits, size) &&
          a64_is_move_immediate(starts[i], size))
        best = starts[i];
  }
  return best;
}

static void add_set_number(const Cursor *cursor, McOperand target, uint64_t bits) {
  uint64_t start = best_start(bits, target.size);
  ADD(cursor, A64_MOV, target, IMMEDIATE)->immediate.addend = sign_extend(start, target.size * 8);
  for (unsigned shift = 0; shift < target.size * 8U; shift += PIECE_BITS)
    if ((uint16_t)((start ^ bits) >> shift))
      ADD(cursor, A64_MOVK, target, IMMEDIATE, a64_detail(A64_SHIFT_LSL, shift))->immediate.addend =
          (uint16_t)(bits >> shift);
}

void a64_add_sum(const Cursor *cursor, unsigned to, unsigned from, int64_t number) {
  unsigned opcode = number < 0 ? A64_SUB : A64_ADD;
  int64_t magnitude = number < 0 ? -number : number;
  if (magnitude >= A64_TWO_STEPS) {
    McOperand spare = word(a64_spare_register(cursor->function));
    add_set_number(cursor, spare, (uint64_t)magnitude);
    ADD(cursor, opcode, word(to), word(from), spare);
    return;
  }
  if (!a64_is_arithmetic_immediate(magnitude)) {
    ADD(cursor, opcode, word(to), word(from), IMMEDIATE)->immediate.addend =
        magnitude & -A64_PAGE_SIZE;
    from = to;
    magnitude %= A64_PAGE_SIZE;
  }
  if (magnitude)
    ADD(cursor, opcode, word(to), word(from), IMMEDIATE)->immediate.addend = magnitude;
  else
    ADD(cursor, A64_MOV, word(to), word(from));
}

static McValue modified(McValue value, A64Modifier modifier) {
  value.modifier = modifier;
  return value;
}

static void add_page(const Cursor *cursor, unsigned reg, McValue value) {
  ADD(cursor, A64_ADRP, word(reg), TARGET)->immediate = value;
}

static void add_load(const Cursor *cursor, McOperand target, unsigned base, McValue offset) {
  ADD(cursor, A64_LDR, target, memory_at(base, target.size))->displacement = offset;
}

// The linker knows these four instructions, and may replace them with quicker ones.
static void call_descriptor(const Cursor *cursor, McValue symbol) {
  McOperand resolver = word(a64_spare_register(cursor->function));
  add_page(cursor, A64_X0, modified(symbol, A64_TLSDESC));
  add_load(cursor, resolver, A64_X0, modified(symbol, A64_TLSDESC_LO12));
  ADD(cursor, A64_ADD, word(A64_X0), word(A64_X0), IMMEDIATE)->immediate =
      modified(symbol, A64_TLSDESC_LO12);
  ADD(cursor, A64_TLSDESCCALL, TARGET)->immediate = symbol;
  ADD(cursor, A64_BLR, resolver);
}

// The store fails, and leaves 1 in its first register, if anything came between it and the load.
static void add_exclusive_loop(Cursor *cursor, const McInst *inst) {
  static const uint16_t loads[][3] = {A64_SIZED(LDXR), A64_SIZED(LDAXR)};
  static const uint16_t stores[][3] = {A64_SIZED(STXR), A64_SIZED(STLXR)};
  IrMemoryOrder order = (IrMemoryOrder)inst->immediate.addend;
  McOperand old = inst->operands[0];
  McOperand place = inst->operands[1];
  McOperand stored = inst->operands[2];
  McOperand status = mc_register(a64_spare_register(cursor->function), 4, 0);
  split_at(cursor);
  McBlockId start = cursor->block;
  ADD(cursor, loads[a64_acquires(order)][a64_size_form(place.size)], old, place);
  McInst *give_up = NULL;
  if (inst->opcode == A64_ADD_LOOP) {
    ADD(cursor, A64_ADD, inst->operands[3], old, stored);
    stored = inst->operands[3];
  } else if (inst->opcode == A64_CAS_LOOP) {
    McOperand compared[] = {old, inst->operands[3],
                            a64_detail(A64_EXTEND_UXTB + lowest_bit(place.size), 0)};
    a64_add(cursor, A64_CMP, compared, place.size < 4 ? 3 : 2);
    give_up = branch_at(cursor, A64_BEQ + A64_CC_NE, 1, 0);
    split_at(cursor);
  }
  ADD(cursor, stores[a64_releases(order)][a64_size_form(place.size)], status, stored, place);
  branch_at(cursor, A64_CBNZ, 2, start)->operands[0] = status;
  split_at(cursor);
  if (give_up) give_up->immediate.id = cursor->block;
}

static void spell_pseudo(Cursor *cursor, const McInst *inst) {
  McOperand target = inst->operands[0];
  unsigned spare = a64_spare_register(cursor->function);
  switch (inst->opcode) {
  case A64_SET_NUMBER:
    add_set_number(cursor, target, (uint64_t)inst->immediate.addend);
    break;
  case A64_SET_ADDRESS:
    add_page(cursor, target.reg, inst->immediate);
    ADD(cursor, A64_ADD, target, target, IMMEDIATE)->immediate =
        modified(inst->immediate, A64_LO12);
    break;
  case A64_SET_FROM_GOT:
    add_page(cursor, target.reg, inst->immediate);
    add_load(cursor, target, target.reg,
             modified(inst->immediate,
                      inst->immediate.modifier == A64_GOT ? A64_GOT_LO12 : A64_GOTTPREL_LO12));
    break;
  case A64_SET_FROM_POOL:
    add_page(cursor, spare, inst->immediate);
    add_load(cursor, target, spare, modified(inst->immediate, A64_LO12));
    break;
  case A64_CALL_DESCRIPTOR:
    call_descriptor(cursor, inst->immediate);
    break;
  default:
    add_exclusive_loop(cursor, inst);
  }
}

static int64_t offset_of(const McFunction *function, McValue value) {
  return value.addend + (value.referent == MC_SLOT ? function->slots.items[value.id].offset : 0);
}

// The spare register takes whatever part of the offset the access cannot.
static void bring_within_reach(const Cursor *cursor, McInst *inst) {
  McOperand *memory = &inst->operands[inst->operand_count - 1];
  int64_t offset = offset_of(cursor->function, inst->displacement);
  bool is_pair = inst->operand_count == 3;
  if (is_pair ? a64_is_pair_offset(offset, memory->size / 2) : a64_is_offset(offset, memory->size))
    return;
  int64_t kept = is_pair || offset % memory->size ? 0 : offset & (A64_PAGE_SIZE - 1);
  unsigned spare = a64_spare_register(cursor->function);
  a64_add_sum(cursor, spare, memory->reg, offset - kept);
  memory->reg = spare;
  inst->displacement = (McValue){.addend = kept};
}

// Returns whether the instruction has been replaced.
static inline bool spell(Cursor *cursor, McInst *inst) {
  if (inst->displacement.referent == MC_SLOT ||
      (inst->displacement.addend && !inst->displacement.modifier)) {
    bring_within_reach(cursor, inst);
  } else if (inst->immediate.referent == MC_SLOT) {
    a64_add_sum(cursor, inst->operands[0].reg, inst->operands[1].reg,
                offset_of(cursor->function, inst->immediate));
    inst->previous->displacement = inst->immediate; // not encoded: it tells the views which slot
    return true;
  } else if (inst->opcode >= MC_FIRST_TARGET_PSEUDO) {
    spell_pseudo(cursor, inst);
    return true;
  }
  return false;
}

// No sequence is longer than this.
enum { LONGEST_SEQUENCE = 5 };

uint64_t a64_spell_out(McFunction *function) {
  uint64_t length = 0;
  MC_FOR_EACH_BLOCK (id, function) {
    length += (1U << mc_block(function, id)->alignment_log2) / A64_INSTRUCTION_SIZE;
    for (McInst *inst = mc_block(function, id)->first; inst; inst = inst->next) {
      length += inst->opcode == MC_ASM ? a64_length_of(function, inst) : LONGEST_SEQUENCE;
      Cursor cursor = {function, id, inst, inst->loc};
      if (!spell(&cursor, inst)) continue;
      id = cursor.block;
      mc_remove(mc_block(function, id), inst);
    }
  }
  return length;
}

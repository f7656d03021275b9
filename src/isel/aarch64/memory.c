// Rules for loads, stores and block moves. Two accesses to neighbouring places become one ldp or
// stp as the second is emitted, while registers are still virtual and so never in the way.
#include "isel/aarch64/rules.h"

enum { PAIRING_REACH = 12 };

static bool is_store(unsigned opcode) {
  return opcode == A64_STR || opcode == A64_STRB || opcode == A64_STRH || opcode == A64_STP;
}

// Its size is that of all the bytes touched.
static McOperand *memory_operand(const McInst *inst) {
  McOperand *last = inst->operand_count ? &inst->operands[inst->operand_count - 1] : NULL;
  return last && last->kind == MC_MEMORY ? last : NULL;
}

static bool has_same_origin(const McInst *a, const McInst *b) {
  return memory_operand(a)->reg == memory_operand(b)->reg && !a->scale && !b->scale &&
         !a->displacement.modifier && !b->displacement.modifier &&
         a->displacement.referent == b->displacement.referent &&
         a->displacement.id == b->displacement.id;
}

static bool may_overlap(const McInst *a, const McInst *b) {
  if (!has_same_origin(a, b)) return true;
  int64_t distance = b->displacement.addend - a->displacement.addend;
  return distance < memory_operand(a)->size && -distance < memory_operand(b)->size;
}

static bool can_pair(const Selector *selector, const McInst *earlier, const McInst *later) {
  McOperand first = earlier->operands[0];
  McOperand second = later->operands[0];
  if (earlier->opcode != later->opcode || earlier->traits || !has_same_origin(earlier, later) ||
      first.size != second.size)
    return false;
  McBank banks[2];
  for (unsigned i = 0; i < 2; i++) {
    McRegister reg = i ? second.reg : first.reg;
    banks[i] = reg == A64_ZR ? MC_GENERAL : mc_virtual(selector->function, reg)->bank;
  }
  unsigned size = memory_operand(later)->size;
  int64_t low = MIN(earlier->displacement.addend, later->displacement.addend);
  int64_t high = MAX(earlier->displacement.addend, later->displacement.addend);
  return banks[0] == banks[1] && high - low == size && a64_is_pair_offset(low, size);
}

// A load moves up to the earlier one, and a store waits for the later one. Whichever moves must not
// pass an access to its bytes, unless both only read.
static bool can_meet(const McInst *earlier, const McInst *later) {
  bool stores = is_store(later->opcode);
  for (const McInst *inst = earlier->next; inst != later; inst = inst->next)
    if (memory_operand(inst) && (stores || is_store(inst->opcode)) &&
        may_overlap(inst, stores ? earlier : later))
      return false;
  return true;
}

// Every single access has room for one more operand.
static void pair(Selector *selector, McInst *kept, McInst *absorbed) {
  bool is_lower = absorbed->displacement.addend < kept->displacement.addend;
  kept->operands[2] = kept->operands[1];
  kept->operands[2].size *= 2;
  kept->operands[1] = kept->operands[0];
  kept->operands[!is_lower] = absorbed->operands[0];
  kept->operand_count++;
  kept->opcode = kept->opcode == A64_STR ? A64_STP : kept->opcode == A64_LDR ? A64_LDP : A64_LDPSW;
  if (is_lower) kept->displacement = absorbed->displacement;
  if (is_lower && selector->tracker) track_second_operand(selector, kept);
  mc_remove(selector->block, absorbed);
}

static void seek_partner(Selector *selector, McInst *inst) {
  McInst *earlier = inst->previous;
  for (unsigned step = 0; step < PAIRING_REACH && earlier && earlier != a64_of(selector)->barrier;
       step++, earlier = earlier->previous) {
    if (!memory_operand(earlier) || !can_pair(selector, earlier, inst)) continue;
    if (!can_meet(earlier, inst)) return;
    if (inst->opcode == A64_STR)
      pair(selector, inst, earlier);
    else
      pair(selector, earlier, inst);
    return;
  }
}

static void emit_access(Selector *selector, unsigned opcode, McOperand data, Address address,
                        unsigned size) {
  McInst *inst = a64_emit(selector, opcode, OPERANDS(data, memory_at(address.base, size)), 1);
  inst->displacement = address.displacement;
  inst->index = address.index;
  inst->scale = address.scale;
  inst->prefixes = address.extension;
  if (selector->ir->options->level <= LEVEL_OG) return;
  if (inst_of(selector, selector->current)->flags & IR_VOLATILE)
    a64_of(selector)->barrier = inst;
  else if (size >= 4 && opcode != A64_PRFM && !address.scale)
    seek_partner(selector, inst);
}

McRegister a64_load(Selector *selector, MachineType type, Address address, bool is_signed) {
  static const uint16_t opcodes[][3] = {A64_SIZED(LDR), {A64_LDRSB, A64_LDRSH, A64_LDRSW}};
  unsigned size = mt_size(type);
  McRegister reg = new_register(selector, is_signed ? MT_I64 : type);
  emit_access(selector, opcodes[is_signed][a64_size_form(size)],
              writes(reg, is_signed ? A64_WORD : MAX(size, 4)), address, size);
  return reg;
}

McRegister a64_select_load(Selector *selector, const IrInst *load, MachineType type,
                           bool is_signed) {
  return a64_load(selector, type, a64_select_address(selector, load->a, mt_size(type)), is_signed);
}

void a64_store(Selector *selector, MachineType type, Address address, McRegister reg) {
  static const uint16_t opcodes[] = A64_SIZED(STR);
  unsigned size = mt_size(type);
  emit_access(selector, opcodes[a64_size_form(size)], reads(reg, MAX(size, 4)), address, size);
}

// A store takes its bits from either bank.
static McRegister stored_register(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (mt_size(inst->type) <= A64_WORD && inst->op == IR_CONST && !inst->bits) return A64_ZR;
  return value_register(selector, open_as(selector, value, IR_BITCAST) ? inst->a : value);
}

void a64_store_value(Selector *selector, Address address, IrValue value) {
  a64_store(selector, inst_of(selector, value)->type, address, stored_register(selector, value));
}

static MachineType piece_type(uint32_t size) {
  return size == A64_VECTOR ? MT_I8X16 : mt_integer(size);
}

// Both loads of a pair come before its stores, so that they can be joined.
void a64_copy_bytes(Selector *selector, Address to, Address from, uint32_t size) {
  for (uint32_t offset = 0; offset < size;) {
    MachineType type = piece_type(next_piece(size, A64_VECTOR, &offset));
    uint32_t step = mt_size(type);
    unsigned count = size - offset >= 2 * step ? 2 : 1;
    McRegister pieces[2];
    for (unsigned i = 0; i < count; i++)
      pieces[i] = a64_load(selector, type, displaced(from, offset + i * step), false);
    for (unsigned i = 0; i < count; i++, offset += step)
      a64_store(selector, type, displaced(to, offset), pieces[i]);
  }
}

// Pairs of the zero register clear 16 bytes too, and need no preparing.
static void select_fill(Selector *selector, const IrInst *inst) {
  enum { LONGEST_CLEARED_BY_WORDS = 48 };
  uint32_t size = (uint32_t)inst_of(selector, inst->c)->bits;
  uint8_t bytes[A64_VECTOR];
  memset(bytes, (uint8_t)inst_of(selector, inst->b)->bits, sizeof bytes);
  Address to = a64_block_address(selector, inst->a);
  bool uses_vector = bytes[0] ? size >= A64_VECTOR : size > LONGEST_CLEARED_BY_WORDS;
  McRegister vector = uses_vector ? a64_vector_constant(selector, MT_I8X16, bytes) : 0;
  McRegister word = bytes[0] ? 0 : A64_ZR;
  for (uint32_t offset = 0; offset < size;) {
    MachineType type = piece_type(next_piece(size, uses_vector ? A64_VECTOR : A64_WORD, &offset));
    if (type != MT_I8X16 && !word) word = a64_number(selector, type, (int64_t)load64(bytes));
    a64_store(selector, type, displaced(to, offset), type == MT_I8X16 ? vector : word);
    offset += mt_size(type);
  }
}

// The least locality asks for the nearest cache, but to be dropped soon.
static void select_prefetch(Selector *selector, const IrInst *inst) {
  static const uint8_t by_locality[] = {1, 4, 2, 0};
  unsigned operation = (inst->b ? A64_PREFETCH_STORE : 0) + by_locality[inst->c & 3];
  emit_access(selector, A64_PRFM, a64_small(operation),
              a64_select_address(selector, inst->a, A64_WORD), A64_WORD);
}

void a64_select_memory_effect(Selector *selector, const IrInst *inst) {
  if (inst->op == IR_STORE) {
    MachineType type = inst_of(selector, inst->b)->type;
    McRegister reg = stored_register(selector, inst->b);
    a64_store(selector, type, a64_select_address(selector, inst->a, mt_size(type)), reg);
  } else if (inst->op == IR_COPY) {
    Address from = a64_block_address(selector, inst->b);
    a64_copy_bytes(selector, a64_block_address(selector, inst->a), from,
                   (uint32_t)inst_of(selector, inst->c)->bits);
  } else if (inst->op == IR_FILL) {
    select_fill(selector, inst);
  } else {
    select_prefetch(selector, inst);
  }
}

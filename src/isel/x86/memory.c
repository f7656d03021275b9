// Rules for loads, stores, block moves and atomic operations.
#include "isel/x86/rules.h"

static unsigned vector_access(const Selector *selector, MachineType type) {
  unsigned size = mt_size(type);
  X86Mnemonic opcode = size == 4 ? X86_MOVSS : X86_MOVSD;
  if (size >= 16) opcode = mt_is_integer(mt_lane(type)) ? X86_MOVDQU : X86_MOVUPS;
  return x86_vector_opcode(selector->function, opcode);
}

McRegister emit_load(Selector *selector, MachineType type, const Address *address) {
  unsigned opcode = type < MT_I32 ? X86_MOVZX : X86_MOV;
  if (!mt_is_integer(type)) opcode = vector_access(selector, type);
  return emit_to_new(selector, opcode, type, memory(address, mt_size(type)));
}

static void store_operand(Selector *selector, const Address *address, Operand source,
                          MachineType type) {
  emit2(selector, mt_is_integer(type) ? X86_MOV : vector_access(selector, type),
        memory(address, mt_size(type)), source);
}

void emit_store_register(Selector *selector, const Address *address, McRegister reg,
                         MachineType type) {
  store_operand(selector, address, reads(reg, mt_size(type)), type);
}

// Returns the immediate or the register to store. A floating constant can go as an integer.
static Operand stored_operand(Selector *selector, IrValue value, MachineType *type) {
  const IrInst *inst = inst_of(selector, value);
  unsigned size = mt_size(inst->type);
  *type = inst->type;
  if (inst->op == IR_CONST && size <= word_size(selector) && (size < 8 || fits_int32(inst->bits))) {
    *type = mt_integer(size);
    return number(sign_extend((uint64_t)inst->bits, size * 8));
  }
  if (open_as(selector, value, IR_BITCAST) && !is_pair(selector, inst_of(selector, inst->a)->type))
    return stored_operand(selector, inst->a, type);
  if (open_as(selector, value, IR_EXTRACT) && !inst->detail && size >= sizeof(float)) {
    *type = size == sizeof(float) ? MT_F32 : MT_F64;
    return reads(value_register(selector, inst->a), size);
  }
  return reads(value_register(selector, value), size);
}

void emit_store(Selector *selector, const Address *address, IrValue value) {
  MachineType type = inst_of(selector, value)->type;
  if (type == MT_F80) {
    x87_push(selector, value);
    emit1(selector, X86_FSTP, memory(address, X87_SIZE));
    return;
  }
  Operand source = stored_operand(selector, value, &type);
  store_operand(selector, address, source, type);
}

// Whether the value is an open load of the stored bytes, perhaps widened.
static bool reloads(const Selector *selector, IrValue value, const IrInst *store) {
  const IrInst *inst = inst_of(selector, value);
  if ((inst->op == IR_ZEXT || inst->op == IR_SEXT) && is_open(selector, value)) value = inst->a;
  const IrInst *load = open_as(selector, value, IR_LOAD);
  return load && load->a == store->a && load->type == inst_of(selector, store->b)->type;
}

// Recognises `*p = *p op x`, which is one instruction.
static bool select_update(Selector *selector, const IrInst *store) {
  static const X86Mnemonic opcodes[IR_XOR + 1] = {
      [IR_ADD] = X86_ADD, [IR_OFFSET] = X86_ADD, [IR_SUB] = X86_SUB,
      [IR_AND] = X86_AND, [IR_OR] = X86_OR,      [IR_XOR] = X86_XOR};
  const IrInst *cut = open_as(selector, store->b, IR_TRUNC);
  IrValue value = cut ? cut->a : store->b;
  const IrInst *inst = inst_of(selector, value);
  if (inst->op > IR_XOR || !opcodes[inst->op] || !is_open(selector, value) ||
      !mt_is_integer(inst->type) || store->flags & IR_VOLATILE)
    return false;
  IrValue other = inst->b;
  if (!reloads(selector, inst->a, store)) {
    if (inst->op == IR_SUB || !reloads(selector, inst->b, store)) return false;
    other = inst->a;
  }
  unsigned size = mt_size(inst_of(selector, store->b)->type);
  const IrInst *constant = inst_of(selector, other);
  Operand source = is_small_constant(constant)
                       ? number(sign_extend((uint64_t)constant->bits, size * 8))
                       : reads(value_register(selector, other), size);
  emit2(selector, opcodes[inst->op], memory(select_address(selector, store->a), size), source);
  return true;
}

static void select_store(Selector *selector, const IrInst *store) {
  MachineType type = inst_of(selector, store->b)->type;
  if (type == MT_F80) {
    emit_store(selector, select_address(selector, store->a), store->b);
  } else if (!select_update(selector, store)) {
    Operand source = stored_operand(selector, store->b, &type);
    store_operand(selector, select_address(selector, store->a), source, type);
  }
}

static MachineType next_type(const Selector *selector, uint32_t size, uint32_t widest,
                             uint32_t *offset) {
  uint32_t piece = next_piece(size, widest, offset);
  if (piece <= word_size(selector)) return mt_integer(piece);
  return piece == 16 ? MT_F32X4 : MT_F64;
}

// A small struct in the frame has usually just been written member by member, and a load that spans
// two such stores must wait until both have reached the cache.
static uint32_t widest_copied(const Selector *selector, const Address *to, const Address *from,
                              uint32_t size) {
  enum { LARGEST_SMALL_STRUCT = 32 };
  bool is_in_frame = from->displacement.referent == MC_SLOT || to->base == X86_RSP;
  return is_in_frame && size <= LARGEST_SMALL_STRUCT && selector->ir->options->level != LEVEL_OS
             ? word_size(selector)
             : 16;
}

// An address that stays within reach when a piece's offset is added.
static const Address *block_address(Selector *selector, IrValue value) {
  const Address *address = select_address(selector, value);
  if (fits_int32(address->displacement.addend + X86_LONGEST_INLINE_COPY)) return address;
  return new_address(selector, address_register(selector, address, word_type(selector)), 0);
}

void emit_copy_bytes(Selector *selector, const Address *to, const Address *from, uint32_t size) {
  if (size > X86_LONGEST_INLINE_COPY) {
    McRegister source = linear_address(selector, from);
    McRegister destination = linear_address(selector, to);
    McRegister count = emit_number(selector, word_type(selector), size);
    McInst *copy = emit0(selector, X86_MOVSB, 3);
    copy->prefixes = X86_PREFIX_REP;
    mc_add_hidden(copy, mc_fixed(destination, word_size(selector), MC_USE | MC_DEF, X86_RDI));
    mc_add_hidden(copy, mc_fixed(source, word_size(selector), MC_USE | MC_DEF, X86_RSI));
    mc_add_hidden(copy, mc_fixed(count, word_size(selector), MC_USE | MC_DEF, X86_RCX));
    return;
  }
  for (uint32_t offset = 0; offset < size;) {
    MachineType type = next_type(selector, size, widest_copied(selector, to, from, size), &offset);
    McRegister piece = emit_load(selector, type, displaced(selector, from, offset));
    emit_store_register(selector, displaced(selector, to, offset), piece, type);
    offset += mt_size(type);
  }
}

static void select_fill(Selector *selector, const IrInst *inst) {
  uint32_t size = (uint32_t)inst_of(selector, inst->c)->bits;
  int64_t word = (int64_t)(0x0101010101010101U * (uint8_t)inst_of(selector, inst->b)->bits);
  const Address *to = block_address(selector, inst->a);
  McRegister vector = 0;
  if (size >= 16)
    vector = word ? emit_load(selector, MT_F32X4, sse_pattern(selector, MT_F32X4, 8, word).address)
                  : sse_zero(selector, MT_F32X4);
  for (uint32_t offset = 0; offset < size;) {
    MachineType type = next_type(selector, size, vector ? 16 : word_size(selector), &offset);
    Operand source = reads(vector, 16);
    if (mt_is_integer(type)) source = number(sign_extend((uint64_t)word, mt_bits(type)));
    if (type == MT_I64 && !fits_int32(word)) source = reads(emit_number(selector, type, word), 8);
    store_operand(selector, displaced(selector, to, offset), source, type);
    offset += mt_size(type);
  }
}

static void select_prefetch(Selector *selector, const IrInst *inst) {
  static const X86Mnemonic by_locality[] = {X86_PREFETCHNTA, X86_PREFETCHT2, X86_PREFETCHT1,
                                            X86_PREFETCHT0};
  bool for_writing = inst->b && has_feature(selector, FEATURE_PRFCHW);
  emit1(selector, for_writing ? X86_PREFETCHW : by_locality[inst->c & 3],
        memory(select_address(selector, inst->a), 0));
}

// An xchg with memory is always locked.
static void select_exchange(Selector *selector, IrValue value, X86Mnemonic opcode) {
  const IrInst *inst = inst_of(selector, value);
  unsigned size = mt_size(inst_of(selector, inst->b)->type);
  McRegister reg = scratch_register(selector, inst->b);
  McInst *exchange =
      emit2(selector, opcode, memory(select_address(selector, inst->a), size), changes(reg, size));
  if (opcode != X86_XCHG) exchange->prefixes |= X86_PREFIX_LOCK;
  bind_register(selector, value, reg);
}

static void select_compare_and_swap(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  unsigned size = mt_size(inst->type);
  Operand place = memory(select_address(selector, inst->a), size);
  Operand desired = reads(value_register(selector, inst->c), size);
  McRegister expected = value_register(selector, inst->b);
  McInst *swap = emit_n(selector, X86_CMPXCHG, (Operand[]){place, desired}, 2, 2);
  swap->prefixes |= X86_PREFIX_LOCK;
  mc_add_hidden(swap, mc_fixed(expected, size, MC_USE, X86_RAX));
  bind_register(selector, value, fixed_result(selector, swap, inst->type, X86_RAX));
}

// The x86 keeps every order but that of a store and a later load, so only the strictest memory
// order costs anything.
void select_memory_effect(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (UNLIKELY(inst->op >= IR_ATOMIC_LOAD) &&
      is_pair(selector,
              inst->op == IR_ATOMIC_STORE ? inst_of(selector, inst->b)->type : inst->type)) {
    select_atomic_pair(selector, value);
    return;
  }
  switch (inst->op) {
  case IR_STORE:
    select_store(selector, inst);
    break;
  case IR_ATOMIC_LOAD:
    bind_register(selector, value,
                  emit_load(selector, inst->type, select_address(selector, inst->a)));
    break;
  case IR_COPY: {
    const Address *from = block_address(selector, inst->b);
    emit_copy_bytes(selector, block_address(selector, inst->a), from,
                    (uint32_t)inst_of(selector, inst->c)->bits);
    break;
  }
  case IR_FILL:
    select_fill(selector, inst);
    break;
  case IR_PREFETCH:
    select_prefetch(selector, inst);
    break;
  case IR_ATOMIC_STORE:
    if (inst->detail == IR_SEQ_CST)
      select_exchange(selector, value, X86_XCHG);
    else
      emit_store(selector, select_address(selector, inst->a), inst->b);
    break;
  case IR_ATOMIC_SWAP:
  case IR_ATOMIC_ADD:
    select_exchange(selector, value, inst->op == IR_ATOMIC_ADD ? X86_XADD : X86_XCHG);
    break;
  case IR_ATOMIC_CAS:
    select_compare_and_swap(selector, value);
    break;
  default:
    REQUIRE(inst->op == IR_FENCE);
    if (inst->detail == IR_SEQ_CST) emit0(selector, X86_MFENCE, 0);
  }
}

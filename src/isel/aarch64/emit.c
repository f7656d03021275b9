// Making instructions from operands, and registers from constants.
#include "isel/aarch64/rules.h"

McInst *a64_emit(Selector *selector, unsigned opcode, const McOperand *operands, unsigned count,
                 unsigned hidden_room) {
  McInst *inst = append_new(selector, opcode, count, hidden_room);
  for (unsigned i = 0; i < count; i++) inst->operands[i] = operands[i];
  return inst;
}

McRegister a64_compute(Selector *selector, unsigned opcode, MachineType type,
                       const McOperand *operands, unsigned count) {
  McRegister reg = new_register(selector, type);
  McInst *inst = append_new(selector, opcode, 1 + count, 0);
  inst->operands[0] = writes(reg, shape_of(type));
  for (unsigned i = 0; i < count; i++) inst->operands[1 + i] = operands[i];
  return reg;
}

McRegister a64_apply(Selector *selector, unsigned opcode, const IrInst *inst) {
  McOperand operands[2];
  unsigned count = ir_op_infos[inst->op].value_count;
  for (unsigned i = 0; i < count; i++) operands[i] = source(selector, inst->values[i]);
  return a64_compute(selector, opcode, inst->type, operands, count);
}

McRegister a64_apply_number(Selector *selector, unsigned opcode, MachineType type, McRegister reg,
                            int64_t number) {
  McRegister result = COMPUTE(selector, opcode, type, reads(reg, shape_of(type)), IMMEDIATE);
  selector->block->last->immediate.addend = number;
  return result;
}

McRegister a64_set(Selector *selector, unsigned opcode, MachineType type, McValue value) {
  McRegister reg = COMPUTE(selector, opcode, type, opcode == A64_ADRP ? TARGET : IMMEDIATE);
  selector->block->last->immediate = value;
  selector->block->last->traits = MC_REPEATABLE;
  return reg;
}

// A number that fits 32 bits takes fewer steps there, and the upper half is cleared.
McRegister a64_number(Selector *selector, MachineType type, int64_t number) {
  uint64_t bits = zero_extend((uint64_t)number, mt_bits(type));
  unsigned size = bits <= UINT32_MAX ? 4 : 8;
  McValue value = {.addend = sign_extend(bits, size * 8)};
  McRegister reg =
      a64_set(selector, a64_is_move_immediate(bits, size) ? A64_MOV : A64_SET_NUMBER, type, value);
  selector->block->last->operands[0].size = (uint8_t)size;
  return reg;
}

McRegister a64_add_number(Selector *selector, MachineType type, McRegister reg, int64_t number) {
  if (number <= -A64_TWO_STEPS || number >= A64_TWO_STEPS) {
    McOperand addend = reads(a64_number(selector, type, number), shape_of(type));
    return COMPUTE(selector, A64_ADD, type, reads(reg, shape_of(type)), addend);
  }
  unsigned opcode = number < 0 ? A64_SUB : A64_ADD;
  int64_t magnitude = number < 0 ? -number : number;
  if (!a64_is_arithmetic_immediate(magnitude)) {
    reg = a64_apply_number(selector, opcode, type, reg, magnitude & -A64_PAGE_SIZE);
    magnitude %= A64_PAGE_SIZE;
  }
  return a64_apply_number(selector, opcode, type, reg, magnitude);
}

static McRegister set_vector(Selector *selector, unsigned opcode, MachineType type, unsigned shape,
                             const McOperand *operands, unsigned count) {
  McRegister reg = a64_compute(selector, opcode, type, operands, count);
  selector->block->last->operands[0].size = (uint8_t)shape;
  selector->block->last->traits = MC_REPEATABLE;
  return reg;
}

static bool repeats_every(const uint8_t *bytes, unsigned size) {
  return memcmp(bytes, bytes + size, A64_VECTOR - size) == 0;
}

// Lanes of 2 or 4 bytes of which all but one are 0, or all but one are 255. Returns 0 for others.
static McRegister set_one_byte_a_lane(Selector *selector, MachineType type, uint32_t lane,
                                      unsigned size) {
  for (unsigned inverts = 0; inverts < 2; inverts++) {
    uint64_t bits = zero_extend(inverts ? ~lane : lane, size * 8);
    unsigned shift = lowest_bit(bits) & ~7U;
    if (bits >> shift > UINT8_MAX) continue;
    McOperand operands[] = {a64_small((unsigned)(bits >> shift)), a64_detail(A64_SHIFT_LSL, shift)};
    return set_vector(selector, inverts ? A64_MVNI : A64_MOVI, type,
                      a64_arrangement(size, A64_VECTOR), operands, shift ? 2 : 1);
  }
  return 0;
}

static McRegister set_by_fmov(Selector *selector, MachineType type, uint64_t bits) {
  int byte =
      mt_is_float(mt_lane(type)) && type != MT_F128
          ? a64_float_immediate(zero_extend(bits, mt_bits(mt_lane(type))), lane_size_of(type))
          : -1;
  if (byte < 0) return 0;
  return set_vector(selector, A64_FMOV, type, shape_of(type),
                    OPERANDS(a64_detail(A64_FLOAT, (unsigned)byte)));
}

static McRegister set_from_pool(Selector *selector, MachineType type, const void *bytes) {
  McRegister reg = a64_set(selector, A64_SET_FROM_POOL, type,
                           mc_pool_constant(selector->function, bytes, mt_size(type)));
  selector->block->last->operands[0].size = (uint8_t)mt_size(type);
  return reg;
}

McRegister a64_vector_constant(Selector *selector, MachineType type, const uint8_t *bytes) {
  if (repeats_every(bytes, 1))
    return set_vector(selector, A64_MOVI, type, A64_16B, OPERANDS(a64_small(bytes[0])));
  McRegister reg = 0;
  for (unsigned size = 2; size <= 4 && !reg; size *= 2)
    if (repeats_every(bytes, size)) reg = set_one_byte_a_lane(selector, type, load32(bytes), size);
  if (!reg && repeats_every(bytes, lane_size_of(type)))
    reg = set_by_fmov(selector, type, load64(bytes));
  return reg ? reg : set_from_pool(selector, type, bytes);
}

McRegister a64_select_constant(Selector *selector, const IrInst *inst) {
  static const uint8_t zeros[A64_VECTOR];
  bool is_defined = inst->op == IR_CONST;
  if (mt_is_integer(inst->type))
    return a64_number(selector, inst->type, is_defined ? inst->bits : 0);
  const uint8_t *bytes = is_defined ? ir_constant_bytes(selector->ir, inst) : zeros;
  if (memcmp(bytes, zeros, mt_size(inst->type)) == 0)
    return a64_vector_constant(selector, inst->type, zeros);
  if (mt_size(inst->type) == A64_VECTOR) return a64_vector_constant(selector, inst->type, bytes);
  McRegister reg = set_by_fmov(selector, inst->type, (uint64_t)inst->bits);
  return reg ? reg : set_from_pool(selector, inst->type, bytes);
}

McRegister a64_change_bank(Selector *selector, McRegister reg, MachineType to) {
  return COMPUTE(selector, A64_FMOV, to, reads(reg, shape_of(to)));
}

void a64_aim(Selector *selector, McBlockId target) {
  selector->block->last->immediate = (McValue){.id = target, .referent = MC_BLOCK};
  selector->block->last->traits = MC_BRANCH;
}

void a64_branch(Selector *selector, A64Condition condition, McBlockId target) {
  EMIT(selector, A64_BEQ + condition, TARGET);
  a64_aim(selector, target);
}

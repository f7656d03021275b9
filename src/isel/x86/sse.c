// Emitting SSE instructions, in their three-operand VEX forms where the function may use AVX.
#include "isel/x86/rules.h"

static bool has_avx(const Selector *selector) { return has_feature(selector, FEATURE_AVX); }

static void emit_sse(Selector *selector, unsigned opcode, Operand *operands, unsigned count,
                     int immediate) {
  if (immediate != NO_IMMEDIATE) operands[count++] = number(immediate);
  emit_n(selector, opcode, operands, count, 0);
}

McRegister sse_binary(Selector *selector, X86Mnemonic opcode, MachineType type, McRegister first,
                      Operand second, int immediate) {
  unsigned size = mt_size(type);
  if (has_avx(selector)) {
    McRegister reg = new_register(selector, type);
    Operand operands[4] = {writes(reg, size), reads(first, size), second};
    emit_sse(selector, x86_vex_twin(opcode), operands, 3, immediate);
    return reg;
  }
  widen_register(selector, first, type);
  Operand operands[3] = {changes(first, size), second};
  emit_sse(selector, opcode, operands, 2, immediate);
  return first;
}

McRegister sse_unary(Selector *selector, X86Mnemonic opcode, MachineType type, Operand source,
                     int immediate) {
  McRegister reg = new_register(selector, type);
  Operand operands[3] = {writes(reg, working_size(type)), source};
  emit_sse(selector, x86_vector_opcode(selector->function, opcode), operands, 2, immediate);
  return reg;
}

McRegister sse_first(Selector *selector, IrValue value) {
  return (has_avx(selector) ? value_register : scratch_register)(selector, value);
}

McRegister sse_keep(Selector *selector, McRegister reg) {
  if (has_avx(selector)) return reg;
  McRegister copy = mc_new_virtual(selector->function, MC_VECTOR,
                                   mc_virtual(selector->function, reg)->size, selector->block_id);
  emit_copy(selector, copy, reg);
  return copy;
}

McRegister sse_on_values(Selector *selector, X86Mnemonic opcode, const IrInst *inst) {
  IrValue a = inst->a;
  IrValue b = inst->b;
  if (ir_op_is(inst->op, IR_COMMUTES)) order_operands(selector, &a, &b);
  MachineType type = inst_of(selector, a)->type;
  if (a == b) {
    McRegister both = sse_first(selector, a);
    return sse_binary(selector, opcode, type, both, reads(both, mt_size(type)), NO_IMMEDIATE);
  }
  bool b_first = selector->values[b].depth > selector->values[a].depth || !is_open(selector, a);
  McRegister first = b_first ? 0 : sse_first(selector, a);
  Operand second = vector_source(selector, b, mt_size(type));
  if (b_first) first = sse_first(selector, a);
  return sse_binary(selector, opcode, type, first, second, NO_IMMEDIATE);
}

// An instruction that gives the same result whatever its register held.
static McRegister emit_idiom(Selector *selector, X86Mnemonic opcode, MachineType type,
                             unsigned size) {
  McRegister reg = new_register(selector, type);
  Operand operands[] = {writes(reg, size), writes(reg, size), writes(reg, size)};
  emit_n(selector, x86_vector_opcode(selector->function, opcode), operands, 2 + has_avx(selector),
         0)
      ->traits = MC_REPEATABLE;
  return reg;
}

McRegister sse_zero(Selector *selector, MachineType type) {
  return emit_idiom(selector, X86_PXOR, type, 16);
}

Operand sse_pattern(Selector *selector, MachineType type, unsigned lane_size, uint64_t lane) {
  uint8_t bytes[IR_WIDEST_VALUE];
  unsigned size = whole_size(type);
  for (unsigned offset = 0; offset < size; offset += lane_size)
    memcpy(bytes + offset, &lane, lane_size);
  return memory(pool_address(selector, bytes, size), size);
}

McRegister sse_blend(Selector *selector, MachineType type, McRegister mask, McRegister if_set,
                     Operand if_clear) {
  unsigned size = whole_size(type);
  McRegister set = sse_binary(selector, X86_ANDPS, type, if_set, reads(mask, size), NO_IMMEDIATE);
  McRegister clear = sse_binary(selector, X86_ANDNPS, type, mask, if_clear, NO_IMMEDIATE);
  return sse_binary(selector, X86_ORPS, type, set, reads(clear, size), NO_IMMEDIATE);
}

bool is_all(const Selector *selector, const IrInst *inst, uint8_t byte) {
  if (inst->op != IR_CONST) return false;
  const uint8_t *bytes = ir_constant_bytes(selector->ir, inst);
  for (unsigned i = 0; i < mt_size(inst->type); i++)
    if (bytes[i] != byte) return false;
  return true;
}

McRegister select_vector_constant(Selector *selector, const IrInst *inst) {
  unsigned size = mt_size(inst->type);
  if (inst->op == IR_UNDEF || is_all(selector, inst, 0)) return sse_zero(selector, inst->type);
  if (is_all(selector, inst, UINT8_MAX) && (size <= 16 || has_feature(selector, FEATURE_AVX2)))
    return emit_idiom(selector, X86_PCMPEQD, inst->type, whole_size(inst->type));
  const Address *address = pool_address(selector, ir_constant_bytes(selector->ir, inst), size);
  McRegister reg = emit_load(selector, inst->type, address);
  if (!counts_from_got(selector)) selector->block->last->traits = MC_REPEATABLE;
  return reg;
}

McRegister move_between_banks(Selector *selector, McRegister reg, MachineType to) {
  unsigned size = MIN(working_size(to), 8);
  return sse_unary(selector, size == 8 ? X86_MOVQ : X86_MOVD, to, reads(reg, size), NO_IMMEDIATE);
}

X86Mnemonic interleaving(unsigned lane_size, bool is_upper) {
  static const X86Mnemonic opcodes[][2] = {{X86_PUNPCKLBW, X86_PUNPCKHBW},
                                           {X86_PUNPCKLWD, X86_PUNPCKHWD},
                                           {X86_PUNPCKLDQ, X86_PUNPCKHDQ},
                                           {X86_PUNPCKLQDQ, X86_PUNPCKHQDQ}};
  return opcodes[lowest_bit(lane_size)][is_upper];
}

McRegister upper_half(Selector *selector, McRegister reg) {
  McRegister half = new_register(selector, MT_I64X2);
  emit3(selector, X86_VEXTRACTF128, writes(half, 16), reads(reg, 32), number(1));
  return half;
}

McRegister join_halves(Selector *selector, MachineType type, McRegister low, McRegister high) {
  McRegister reg = new_register(selector, type);
  emit_n(selector, X86_VINSERTF128,
         (Operand[]){writes(reg, 32), reads(low, 32), reads(high, 16), number(1)}, 4, 0);
  return reg;
}

McRegister permute_quarters(Selector *selector, MachineType type, McRegister reg, int order) {
  McRegister result = new_register(selector, type);
  emit3(selector, X86_VPERMQ, writes(result, 32), reads(reg, 32), number(order));
  return result;
}

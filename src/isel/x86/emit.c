// Making instructions from operands, and operands from values.
#include "isel/x86/rules.h"

static inline void attach(McInst *inst, unsigned position, Operand operand) {
  inst->operands[position] = operand.operand;
  if (operand.operand.kind == MC_MEMORY) {
    inst->displacement = operand.address->displacement;
    inst->index = operand.address->index;
    inst->scale = operand.address->scale;
    inst->prefixes = operand.address->segment;
  } else if (operand.operand.kind == MC_IMMEDIATE) {
    inst->immediate.addend = operand.number;
  }
}

McInst *emit0(Selector *selector, unsigned opcode, unsigned hidden_room) {
  return append_new(selector, opcode, 0, hidden_room);
}

McInst *emit1(Selector *selector, unsigned opcode, Operand only) {
  return emit_n(selector, opcode, &only, 1, 0);
}

McInst *emit2(Selector *selector, unsigned opcode, Operand first, Operand second) {
  McInst *inst = append_new(selector, opcode, 2, 0);
  attach(inst, 0, first);
  attach(inst, 1, second);
  return inst;
}

McInst *emit3(Selector *selector, unsigned opcode, Operand first, Operand second, Operand third) {
  return emit_n(selector, opcode, (Operand[]){first, second, third}, 3, 0);
}

McInst *emit_n(Selector *selector, unsigned opcode, const Operand *operands, unsigned count,
               unsigned hidden_room) {
  McInst *inst = append_new(selector, opcode, count, hidden_room);
  for (unsigned i = 0; i < count; i++) attach(inst, i, operands[i]);
  return inst;
}

McRegister emit_to_new(Selector *selector, unsigned opcode, MachineType type, Operand source) {
  McRegister reg = new_register(selector, type);
  emit2(selector, opcode, writes(reg, working_size(type)), source);
  return reg;
}

// A 32-bit move is shorter, and clears the upper half.
McRegister emit_number(Selector *selector, MachineType type, int64_t value) {
  McRegister reg = new_register(selector, type);
  unsigned size = fits_uint32(value) ? 4 : working_size(type);
  unsigned opcode = size == 8 && !fits_int32(value) ? X86_MOVABS : X86_MOV;
  emit2(selector, opcode, writes(reg, size), number(value))->traits = MC_REPEATABLE;
  return reg;
}

void emit_branch(Selector *selector, X86Condition condition, McBlockId target) {
  emit_jump(selector, target);
  selector->block->last->opcode = (uint16_t)(X86_JO + condition);
}

static inline bool is_in_memory(const Selector *selector, IrValue value) {
  IrOp op = inst_of(selector, value)->op;
  return (op == IR_LOAD || op == IR_PARAM) && is_open(selector, value);
}

const Address *open_place(Selector *selector, IrValue value) {
  if (!is_in_memory(selector, value)) return NULL;
  const IrInst *inst = inst_of(selector, value);
  return inst->op == IR_LOAD ? select_address(selector, inst->a)
                             : parameter_address(selector, inst);
}

Operand integer_operand(Selector *selector, IrValue value, unsigned size) {
  if (is_in_memory(selector, value) && mt_size(inst_of(selector, value)->type) == size)
    return memory(open_place(selector, value), size);
  return reads(value_register(selector, value), size);
}

Operand integer_source(Selector *selector, IrValue value, unsigned size) {
  const IrInst *inst = inst_of(selector, value);
  return is_small_constant(inst) ? number(inst->bits) : integer_operand(selector, value, size);
}

Operand vector_source(Selector *selector, IrValue value, unsigned size) {
  const IrInst *inst = inst_of(selector, value);
  if (inst->op == IR_BITCAST && is_open(selector, value) &&
      bank_of(inst_of(selector, inst->a)->type) == MC_VECTOR)
    return vector_source(selector, inst->a, size);
  if (is_open(selector, value) && mt_size(inst->type) == size) {
    bool is_aligned = size < 16 || inst->detail >= 4 || has_feature(selector, FEATURE_AVX);
    if (is_in_memory(selector, value) && is_aligned)
      return memory(open_place(selector, value), size);
    if (inst->op == IR_CONST && (!hoists_constants(selector) || counts_from_got(selector)) &&
        !is_all(selector, inst, 0))
      return memory(pool_address(selector, ir_constant_bytes(selector->ir, inst), size), size);
  }
  return reads(value_register(selector, value), size);
}

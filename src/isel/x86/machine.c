// The x86-64 and the i386 as the register allocators see them.
#include "isel/x86/x86.h"

static bool has_aligned_spills(const McFunction *function) {
  return function->machine->stack_alignment >= 16;
}

static X86Mnemonic vector_move(const McFunction *function, unsigned size) {
  if (size < 16) return size == 4 ? X86_MOVSS : X86_MOVSD;
  return size == 16 && has_aligned_spills(function) ? X86_MOVAPS : X86_MOVUPS;
}

static McOperand slot_operand(const McFunction *function, McInst *inst, McSlotId slot,
                              unsigned size) {
  inst->displacement = (McValue){.id = slot, .referent = MC_SLOT};
  return (McOperand){MC_MEMORY, (uint8_t)size, MC_USE, MC_NO_REGISTER, function->frame_register};
}

static McOperand place_operand(const McFunction *function, McInst *inst, McPlace place,
                               unsigned size, unsigned role) {
  return place.is_slot ? slot_operand(function, inst, place.id, size)
                       : mc_register(place.id, size, role);
}

static McInst *make_move(McFunction *function, McPlace to, McPlace from, McVirtual value) {
  bool is_copy = !to.is_slot && !from.is_slot;
  unsigned opcode = X86_MOV;
  if (value.bank == MC_VECTOR)
    opcode = x86_vector_opcode(function, is_copy ? X86_MOVAPS : vector_move(function, value.size));
  McInst *inst = mc_new_inst(function, opcode, 2, 0, 0);
  inst->operands[0] = place_operand(function, inst, to, value.size, MC_DEF);
  inst->operands[1] = place_operand(function, inst, from, value.size, MC_USE);
  inst->traits = is_copy ? MC_COPY : MC_SPILL_MOVE;
  return inst;
}

// With memory, these address other bits than the register's, or lock the bus.
static bool changes_meaning_in_memory(unsigned opcode) {
  return opcode == X86_BT || opcode == X86_XCHG || opcode == X86_MOVSS || opcode == X86_MOVSD ||
         opcode == X86_VMOVSS || opcode == X86_VMOVSD || opcode == X86_INSERTPS ||
         opcode == X86_VINSERTPS;
}

// The table decides: is there a row for the instruction with memory in that place?
static bool use_slot(McFunction *function, McInst *inst, unsigned operand, McSlotId slot,
                     bool only_ask) {
  enum { MOST_OPERANDS = 4 };
  McOperand target = inst->operands[operand];
  unsigned slot_size = mc_virtual(function, target.reg)->size;
  if (inst->opcode >= MC_FIRST_PSEUDO || operand >= inst->operand_count ||
      target.kind != MC_REGISTER || changes_meaning_in_memory(inst->opcode))
    return false;
  if (target.role & MC_DEF ? target.size != slot_size : target.size > slot_size) return false;
  if (target.size >= 16 && !has_aligned_spills(function)) return false;

  McOperand operands[MOST_OPERANDS];
  McInst trial = *inst;
  trial.operands = operands;
  for (unsigned i = 0; i < inst->operand_count; i++) {
    operands[i] = inst->operands[i];
    if (operands[i].kind == MC_MEMORY) return false;
    if (operands[i].kind != MC_REGISTER || !mc_is_virtual(operands[i].reg)) continue;
    operands[i].reg = mc_virtual(function, operands[i].reg)->bank == MC_VECTOR ? X86_XMM0 : X86_RCX;
  }
  operands[operand] = slot_operand(function, &trial, slot, target.size);
  trial.displacement = (McValue){0};
  if (!x86_has_row(&trial, x86_mode_for(function))) return false;
  if (!only_ask) inst->operands[operand] = slot_operand(function, inst, slot, target.size);
  return true;
}

static void invert_branch(McInst *branch) {
  branch->opcode = (uint16_t)(X86_JO + ((branch->opcode - X86_JO) ^ 1));
}

#define IN_BOTH_MODES                                                                              \
  .stack_pointer = X86_RSP, .frame_pointer = X86_RBP, .exception_register = X86_RCX,               \
  .stack_alignment = 16, .jump_opcode = X86_JMP, .make_move = make_move, .use_slot = use_slot,     \
  .invert_branch = invert_branch

const McMachine x86_64_mc_machine = {
    .registers = {[MC_GENERAL] = 0xffff & ~(1 << X86_RSP), [MC_VECTOR] = 0xffffULL << X86_XMM0},
    .callee_saved = 1 << X86_RBX | 1 << X86_RBP | 0xf << X86_R12,
    IN_BOTH_MODES,
};

const McMachine i386_mc_machine = {
    .registers = {[MC_GENERAL] = 0xff & ~(1 << X86_RSP), [MC_VECTOR] = 0xffULL << X86_XMM0},
    .callee_saved = 1 << X86_RBX | 1 << X86_RBP | 1 << X86_RSI | 1 << X86_RDI,
    .byte_registers = 1 << X86_RAX | 1 << X86_RCX | 1 << X86_RDX | 1 << X86_RBX,
    IN_BOTH_MODES,
};

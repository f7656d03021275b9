// AArch64 as the register allocators see it.
#include "isel/aarch64/rules.h"

static McInst *make_copy(McFunction *function, McRegister to, McRegister from, McVirtual value) {
  bool is_scalar_float = value.bank == MC_VECTOR && value.size < A64_VECTOR;
  unsigned shape = value.size == A64_VECTOR ? A64_16B : value.size;
  McInst *inst = mc_new_inst(function, is_scalar_float ? A64_FMOV : A64_MOV, 2, 0, 0);
  inst->operands[0] = writes(to, shape);
  inst->operands[1] = reads(from, shape);
  inst->traits = MC_COPY;
  return inst;
}

static McInst *make_move(McFunction *function, McPlace to, McPlace from, McVirtual value) {
  if (!to.is_slot && !from.is_slot) return make_copy(function, to.id, from.id, value);
  McInst *inst = mc_new_inst(function, to.is_slot ? A64_STR : A64_LDR, 2, 0, 0);
  inst->operands[0] = to.is_slot ? reads(from.id, value.size) : writes(to.id, value.size);
  inst->operands[1] = memory_at(function->frame_register, value.size);
  inst->displacement = (McValue){.id = to.is_slot ? to.id : from.id, .referent = MC_SLOT};
  inst->traits = MC_SPILL_MOVE;
  return inst;
}

static void invert_branch(McInst *branch) {
  switch (branch->opcode) {
  case A64_CBZ:
  case A64_CBNZ:
    branch->opcode = branch->opcode == A64_CBZ ? A64_CBNZ : A64_CBZ;
    break;
  case A64_TBZ:
  case A64_TBNZ:
    branch->opcode = branch->opcode == A64_TBZ ? A64_TBNZ : A64_TBZ;
    break;
  default:
    branch->opcode = (uint16_t)(A64_BEQ + ((branch->opcode - A64_BEQ) ^ 1));
  }
}

const McMachine aarch64_mc_machine = {
    .registers = {[MC_GENERAL] = REGISTER_SERIES(A64_X0, A64_FP) | ONLY_REGISTER(A64_LR),
                  [MC_VECTOR] = REGISTER_SERIES(A64_V0, 32)},
    .callee_saved = REGISTER_SERIES(A64_X19, A64_LR - A64_X19) | REGISTER_SERIES(A64_V0 + 8, 8),
    .half_saved = REGISTER_SERIES(A64_V0 + 8, 8),
    .link_register = ONLY_REGISTER(A64_LR),
    .stub_registers = ONLY_REGISTER(A64_X16) | ONLY_REGISTER(A64_X17),
    .stack_pointer = A64_SP,
    .frame_pointer = A64_FP,
    .exception_register = A64_X0 + 9,
    .stack_alignment = 16,
    .saves_in_pairs = true,
    .jump_opcode = A64_B,
    .make_move = make_move,
    .invert_branch = invert_branch,
};

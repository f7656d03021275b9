// For small code: other spellings of an instruction that take fewer bytes, and a little more time.
#include "codegen/x86/polish.h"

static bool has_number(const McInst *inst, int64_t number) {
  return inst->operand_count == 2 && inst->operands[1].kind == MC_IMMEDIATE &&
         inst->immediate.referent == MC_NUMBER && inst->immediate.addend == number;
}

// These two leave the carry flag as it was.
static void step_by_one(McInst *inst) {
  bool is_up = (inst->opcode == X86_ADD) == (inst->immediate.addend == 1);
  inst->opcode = is_up ? X86_INC : X86_DEC;
  inst->operand_count = 1;
  inst->immediate.addend = 0;
}

static bool clears_register(const McInst *inst) {
  return inst && inst->opcode == X86_XOR && inst->operands[0].kind == MC_REGISTER &&
         inst->operands[1].kind == MC_REGISTER && inst->operands[0].reg == inst->operands[1].reg;
}

// A cleared register is shorter than four bytes of zeros, and a run of stores can share it.
static void store_cleared_register(const Walk *walk, McInst *store) {
  McInst *clear = store->next;
  RegisterSet unread = ~mc_effects(walk->function, store).read;
  if (clears_register(clear) && unread & register_bit(clear->operands[0].reg)) {
    mc_remove(walk->block, clear);
  } else {
    RegisterSet free = walk->function->allocatable &
                       walk->function->machine->registers[MC_GENERAL] &
                       ~walk->function->machine->callee_saved & ~walk->live & unread;
    if (!free) return;
    clear = mc_new_inst(walk->function, X86_XOR, 2, 0, store->loc);
    clear->operands[0] = clear->operands[1] = mc_register(lowest_bit(free), 4, MC_DEF);
  }
  mc_insert_before(walk->block, store, clear);
  store->operands[1] = mc_register(clear->operands[0].reg, store->operands[0].size, MC_USE);
}

void x86_shorten(const Walk *walk, McInst *inst) {
  bool is_step = (inst->opcode == X86_ADD || inst->opcode == X86_SUB) && !inst->hidden_count &&
                 (has_number(inst, 1) || has_number(inst, -1));
  if (is_step && walk->flags != FLAGS_ALL) step_by_one(inst);
  if (inst->opcode != X86_MOV || inst->operands[0].size < 4 || walk->flags != FLAGS_DEAD) return;
  if (inst->operands[0].kind == MC_MEMORY && has_number(inst, 0)) {
    store_cleared_register(walk, inst);
  } else if (inst->operands[0].kind == MC_REGISTER && has_number(inst, -1)) {
    inst->opcode = X86_OR;
    inst->traits = 0;
  }
}

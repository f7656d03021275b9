// What the target-neutral parts of the back end need to know of a machine.
#ifndef VITRO_MC_MACHINE_H
#define VITRO_MC_MACHINE_H

#include "mc/function.h"

enum { MC_MOST_REGISTERS = 64 };

// A physical register, or else a slot.
typedef struct {
  bool is_slot;
  uint32_t id;
} McPlace;

static inline McPlace in_register(unsigned reg) { return (McPlace){false, reg}; }
static inline McPlace in_slot(McSlotId slot) { return (McPlace){true, slot}; }

struct McMachine {
  RegisterSet registers[MC_BANK_COUNT]; // all but the stack pointer
  RegisterSet callee_saved;
  RegisterSet byte_registers; // all that an operand of one byte may be in; 0 if any will do
  RegisterSet half_saved;     // those of which a callee keeps only the low 8 bytes
  RegisterSet link_register;  // where a call leaves its return address, unless that is the stack
  RegisterSet stub_registers; // what the linker's code between a call and its callee may change
  uint8_t stack_pointer;
  uint8_t frame_pointer;
  uint8_t exception_register; // where a guarded call leaves its exception; no result is in it
  uint8_t stack_alignment;
  bool saves_in_pairs; // so that a callee-saved register costs half as much
  uint16_t jump_opcode;

  // Returns a new instruction that changes no flags. At most one place is a slot, and a register
  // may be virtual.
  McInst *(*make_move)(McFunction *function, McPlace to, McPlace from, McVirtual value);

  // Makes the instruction reach a slot in place of its register operand, if it can. May be NULL.
  bool (*use_slot)(McFunction *function, McInst *inst, unsigned operand, McSlotId slot,
                   bool only_ask);

  // Makes a conditional branch go when it did not, and stay when it went.
  void (*invert_branch)(McInst *branch);
};

// The registers that a virtual one may be given.
static inline RegisterSet mc_registers_for(const McFunction *function, McRegister reg) {
  const McMachine *machine = function->machine;
  const McVirtual *virtual = mc_virtual(function, reg);
  return machine->registers[virtual->bank] & function->allocatable &
         ~(virtual->size > sizeof(uint64_t) ? machine->half_saved : 0);
}

// The registers that a call may change.
static inline RegisterSet mc_destroyed_by(const McFunction *function, const McInst *call) {
  RegisterSet kept = function->machine->callee_saved;
  if (call->immediate.referent == MC_GLOBAL)
    kept |= function->source->globals.items[call->immediate.id].spared;
  return function->allocatable & ~kept;
}

static inline McInst *mc_new_jump(McFunction *function, McBlockId target, SourceLoc loc) {
  McInst *jump = mc_new_inst(function, function->machine->jump_opcode, 1, 0, loc);
  jump->operands[0] = (McOperand){.kind = MC_TARGET};
  jump->immediate = (McValue){.id = target, .referent = MC_BLOCK};
  jump->traits = MC_BRANCH;
  return jump;
}

#endif

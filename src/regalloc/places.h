// One numbering of where a value can be once registers are allocated, for those that follow values
// through the finished code: the physical registers, and then the slots.
#ifndef VITRO_REGALLOC_PLACES_H
#define VITRO_REGALLOC_PLACES_H

#include "mc/machine.h"

enum { FIRST_SLOT_PLACE = MC_MOST_REGISTERS };

// Returns 0 for memory that is no slot.
static inline uint32_t slot_place(const McInst *inst) {
  return inst->displacement.referent == MC_SLOT ? FIRST_SLOT_PLACE + inst->displacement.id : 0;
}

static inline uint32_t operand_place(const McInst *inst, unsigned operand) {
  return inst->operands[operand].kind == MC_MEMORY ? slot_place(inst) : inst->operands[operand].reg;
}

#endif

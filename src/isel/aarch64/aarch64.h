// Instruction selection for AArch64.
#ifndef VITRO_ISEL_AARCH64_AARCH64_H
#define VITRO_ISEL_AARCH64_AARCH64_H

#include "isa/aarch64/aarch64.h"
#include "isel/isel.h"

// Sequences that the allocator must take as one instruction, so that it can repeat one in place of
// a reload, or puts no spill inside it. They are spelt out once the frame is known.
enum {
  // These set their operand from `immediate`: to the number, to the address, to what the GOT holds
  // for the symbol, and to the constant at the address.
  A64_SET_NUMBER = MC_FIRST_TARGET_PSEUDO,
  A64_SET_ADDRESS,
  A64_SET_FROM_GOT,
  A64_SET_FROM_POOL,

  // Leaves the distance of the symbol in `immediate` from the thread pointer in x0.
  A64_CALL_DESCRIPTOR,

  // Loops of an exclusive load and store. The operands are the old value, the memory and the value
  // given, and then a register for the sum or the value expected. `immediate` is the memory order.
  A64_SWAP_LOOP,
  A64_ADD_LOOP,
  A64_CAS_LOOP
};

enum { A64_PAGE_SIZE = 4096, A64_WORD = 8, A64_VECTOR = 16 };

// Two additions of 12 bits, the second shifted, add any number below this.
enum { A64_TWO_STEPS = 1 << 24 };

extern const SelectionRules a64_rules;
extern const McMachine aarch64_mc_machine;

// Whether a rule selects the instruction as it is. The legaliser rewrites the rest.
bool a64_selects(const IrFunction *function, const IrInst *inst);

// The register that is never allocated, for sequences that need one more for a moment.
static inline unsigned a64_spare_register(const McFunction *function) {
  return function->allocatable & register_bit(A64_X16) ? A64_X18 : A64_X16;
}

static inline bool a64_acquires(IrMemoryOrder order) {
  return order != IR_RELAXED && order != IR_RELEASE && order != IR_SIGNAL_ORDER;
}

static inline bool a64_releases(IrMemoryOrder order) {
  return order >= IR_RELEASE && order <= IR_SEQ_CST;
}

static inline McOperand memory_at(McRegister base, unsigned size) {
  return (McOperand){MC_MEMORY, (uint8_t)size, MC_USE, MC_NO_REGISTER, base};
}

#define IMMEDIATE ((McOperand){.kind = MC_IMMEDIATE})
#define TARGET ((McOperand){.kind = MC_TARGET})

// An array of operands, and their count.
#define OPERANDS(...)                                                                              \
  (const McOperand[]){__VA_ARGS__}, sizeof((McOperand[]){__VA_ARGS__}) / sizeof(McOperand)

#define A64_SIZED(name)                                                                            \
  { A64_##name##B, A64_##name##H, A64_##name }

// Which of the forms for a byte, a halfword and a whole register an access takes.
static inline unsigned a64_size_form(unsigned size) { return MIN(lowest_bit(size), 2); }

#endif

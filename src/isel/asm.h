// The rule for inline assembly. To the allocator a statement is one instruction with hidden
// operands; its text is filled in when the function is emitted.
#ifndef VITRO_ISEL_ASM_H
#define VITRO_ISEL_ASM_H

#include "isel/selector.h"
#include "target/inline_asm.h"

struct AsmStatement {
  Selector *selector;
  IrValue value;
  const IrAsm *source;
  const IrValue *values;
  McAsmOperand *places;
  McOperand hidden[2 * ASM_MOST_OPERANDS];
  unsigned hidden_count;
  RegisterSet reserved; // clobbered, or the only choice of some operand
  bool is_goto;
};

// The first selects the operands. The second emits the statement and takes its outputs. Operands on
// the x87's stack are left to the caller.
void begin_asm(AsmStatement *statement, Selector *selector, IrValue value);
void finish_asm(AsmStatement *statement);

static inline bool is_on_x87(const Selector *selector, const IrAsmOperand *operand) {
  return operand->kind == ASM_REGISTER && operand->tied_to < 0 && operand->registers &&
         !(operand->registers & ~selector->ir->options->target->inline_asm->x87_registers);
}

// The input that an output starts from: its own, or one that is tied to it.
IrValue initial_asm_value(const AsmStatement *statement, unsigned output);

// The fixed register that an operand gets, or MC_NO_REGISTER for any, and its role.
unsigned choose_asm_register(AsmStatement *statement, const IrAsmOperand *operand,
                             MachineType type);

static inline unsigned asm_role(const IrAsmOperand *operand, bool has_input) {
  return (has_input ? MC_USE : 0) | (operand->is_output ? MC_DEF : 0) |
         (operand->is_early ? MC_EARLY : 0);
}

void refuse_asm(const AsmStatement *statement, const char *message);

// Takes the RESULTs that an asm goto left for the current block.
void land_asm_outputs(Selector *selector, IrValue first_result);

#endif

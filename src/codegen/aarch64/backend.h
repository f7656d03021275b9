// The parts of the AArch64 back end that follow selection.
#ifndef VITRO_CODEGEN_AARCH64_BACKEND_H
#define VITRO_CODEGEN_AARCH64_BACKEND_H

#include "codegen/frame.h"
#include "isel/aarch64/aarch64.h"

void a64_polish(McFunction *function, const McFlow *flow);
FlagEffect a64_flag_effect(const McInst *inst);
bool a64_add_frame(McFunction *function);
const char *a64_expand_asm(Buffer *text, const Output *output, const AsmInstance *instance);

// Spells out the pseudo-instructions, and the accesses that do not reach their slots. Returns the
// most instructions that the function can then have (sequences.c).
uint64_t a64_spell_out(McFunction *function);

// Gives each conditional branch that may not reach its target a jump to go by (reach.c).
void a64_extend_branches(McFunction *function);
uint64_t a64_length_of(const McFunction *function, const McInst *inst); // in instructions

// ---- Adding instructions to finished code (sequences.c)

McInst *a64_add(const Cursor *cursor, unsigned opcode, const McOperand *operands, unsigned count);
#define ADD(cursor, opcode, ...) a64_add(cursor, opcode, OPERANDS(__VA_ARGS__))

static inline McOperand word(unsigned reg) { return mc_register(reg, A64_WORD, 0); }

// `to` = `from` + `number`. Either may be sp, and a number past 24 bits takes the spare register.
void a64_add_sum(const Cursor *cursor, unsigned to, unsigned from, int64_t number);

#endif

// AArch64 instructions as people and compilers write them.
//
// Parsing builds the same McInst that the compiler does, and the table then picks the row. No sign
// marks a register, so a word is read as what the mnemonic's rows expect in its place: "eq" is a
// condition in "cset w0, eq", and "d1" is a symbol in "bl d1".
#ifndef VITRO_ASM_AARCH64_SYNTAX_H
#define VITRO_ASM_AARCH64_SYNTAX_H

#include "asm/assembler.h"
#include "isa/aarch64/table.h"

// What some row has in an operand's place.
enum {
  A64_EXPECTS_LABEL = 1,
  A64_EXPECTS_SHIFT = 2,
  A64_EXPECTS_CONDITION = 4,
  A64_EXPECTS_FLOAT = 8,
  A64_EXPECTS_NAME = 16
};

typedef struct {
  uint16_t mnemonic; // A64_MNEMONIC_COUNT for one of SVE's
  uint8_t expects[A64_MOST_OPERANDS];
} A64Name;

// An instruction while it is parsed.
typedef struct {
  McInst inst;
  McOperand operands[A64_MOST_OPERANDS];
  const char *starts[A64_MOST_OPERANDS]; // of the operands' text
  Text name;
  uint8_t lists; // a bit for each operand in braces
  uint8_t names; // a bit for each that is a name whose number is not known yet
} A64Statement;

void a64_read_operands(Assembler *as, A64Statement *statement, const A64Name *name);

// Reads a register if one is next. Returns an operand of size zero if not, and of size
// A64_BARE_VECTOR for "v0".
enum { A64_BARE_VECTOR = A64_8B - 1 };
McOperand a64_accept_register(Assembler *as);

// A register as the rest of the assembler holds it.
static inline uintptr_t a64_pack_register(McOperand reg) { return reg.size << 8 | reg.reg; }

// Returns -1 for anything else.
int a64_condition_named(Text word);

// Makes the number an operand: a small one of its own, or else the instruction's immediate.
McOperand a64_number_operand(McInst *inst, int64_t number);

// Says why no row fits.
_Noreturn void a64_explain_mismatch(Assembler *as, const A64Statement *statement);

#endif

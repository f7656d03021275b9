// x86 instructions as people and compilers write them, in AT&T's syntax and in Intel's.
//
// Parsing builds the same McInst that the compiler does, and the table then picks the row.
#ifndef VITRO_ASM_X86_SYNTAX_H
#define VITRO_ASM_X86_SYNTAX_H

#include "asm/assembler.h"
#include "isa/x86/table.h"

enum { X86_MOST_READINGS = 3 };

static inline X86Mode x86_mode(const Assembler *as) {
  return as->code_bits == 32 ? X86_MODE_32 : X86_MODE_64;
}

// One thing that a name may mean: "movq" is mov with a suffix, or else the vector instruction.
typedef struct {
  uint16_t mnemonic;
  uint8_t suffix;      // an X86Suffix that the row must have, if not zero
  uint8_t source_size; // of the second operand, as the b of "movzbl" gives it, if not zero
  uint8_t immediate;   // one more than a last operand that is part of the name, as in "cmpltsd"
  bool is_unsized;     // a string instruction, whose operands must say which of its family it is
} X86Reading;

// A prefix, or the readings to try in order.
typedef struct {
  uint16_t prefix;
  uint8_t count;
  X86Reading readings[X86_MOST_READINGS];
} X86Name;

const void *x86_find_name(Assembler *as, Text text);
void x86_offer_names(Assembler *as, Suggestion *suggestion);

// An instruction while it is parsed. The operands are in Intel's order.
typedef struct {
  McInst inst;
  McOperand operands[X86_MOST_OPERANDS];
  const char *starts[X86_MOST_OPERANDS]; // of the operands' text
  Text name;
  bool is_branch;
  bool is_string;
  bool is_port; // so "(%dx)" is the register
  uint8_t memory_count;
  uint8_t immediate_count;
} X86Statement;

// Reads all operands.
void x86_read_operands(Assembler *as, X86Statement *statement);

// Reads a register if one is next. Without "%" it may be one only if `may_be_bare`.
X86Register x86_accept_register(Assembler *as, bool may_be_bare);

// A register as the rest of the assembler holds it.
static inline uintptr_t x86_pack_register(X86Register reg) { return reg.size << 8 | reg.number; }

static inline X86Register x86_unpack_register(uintptr_t packed) {
  return (X86Register){(uint8_t)packed, (uint8_t)(packed >> 8)};
}

// Says why no row fits.
_Noreturn void x86_explain_mismatch(Assembler *as, X86Statement *statement, const X86Name *name);

// The instruction that a reading makes of the statement.
McInst x86_apply_reading(const Assembler *as, X86Statement *statement, X86Reading reading);

static inline bool x86_row_suits(const X86Row *row, X86Reading reading) {
  return (!reading.suffix || x86_row_suffix(row) == reading.suffix) &&
         (!reading.source_size || x86_class_sizes[row->operands[1]] == reading.source_size);
}

#endif

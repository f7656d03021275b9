// An x86 instruction on its way from Zydis's record to GNU objdump's text.
#ifndef VITRO_DISASSEMBLE_X86_H
#define VITRO_DISASSEMBLE_X86_H

#include <Zydis/Zydis.h>

#include "disassemble/decoder.h"

enum { X86_MOST_SHOWN = 6 };

// The operands that the text shows, in Intel's order, are not always those that Zydis calls
// visible.
typedef struct {
  ZydisDecodedInstruction inst;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  const ZydisDecodedOperand *shown[X86_MOST_SHOWN];
  unsigned shown_count;
  const ZydisDecodedOperand *memory; // the last of them that is in memory, or NULL
  ZydisRegister segment;             // an override that such an operand shows, or none
  bool is_att;
  bool is_64_bit;
  bool is_string;
  bool waits; // fwait came first, and counts as part of it
  Buffer *out;
} X86Text;

// Writes the prefixes that no operand shows, each with a space after it.
void x86_write_prefixes(const X86Text *text);

// Returns the word for a prefix byte, or NULL.
const char *x86_prefix_word(uint8_t byte, bool is_64_bit);

// In 64-bit code, a REX prefix that another prefix follows does nothing, and gets a line of its own
// with those before it. Returns their count, or zero.
size_t x86_stranded_prefixes(Text code);

// An immediate that becomes part of the name is taken off the shown operands.
void x86_write_name(X86Text *text);

static inline bool x86_is_x87(const ZydisDecodedInstruction *inst) {
  return inst->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && (inst->opcode & 0xf8) == 0xd8;
}

static inline bool x86_is_register(const ZydisDecodedOperand *operand, ZydisRegisterClass class) {
  return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
         ZydisRegisterGetClass(operand->reg.value) == class;
}

#endif

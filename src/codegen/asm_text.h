// Filling in the text of an asm statement: the percent signs, which all targets read alike.
#ifndef VITRO_CODEGEN_ASM_TEXT_H
#define VITRO_CODEGEN_ASM_TEXT_H

#include "codegen/backend.h"

typedef struct {
  Buffer *text;
  const Output *output;
  const AsmInstance *instance;
} AsmExpansion;

// Writes a register, a memory operand or an immediate, with `value` as its number or displacement.
// The modifier is a letter or 0. Returns NULL, or what is wrong.
typedef const char *AsmOperandPrinter(const AsmExpansion *expansion, McOperand operand,
                                      McValue value, MachineType type, char modifier);

// `*at` is just past a percent sign, and moves past what it starts. Returns NULL, or what is wrong.
const char *expand_percent(const AsmExpansion *expansion, AsmOperandPrinter *print, const char **at,
                           const char *end);

#endif

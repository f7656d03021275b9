// Facts of the System V i386 psABI that more than one stage needs. Its registers have the numbers
// of the x86-64 registers that they are the low halves of.
#ifndef VITRO_TARGET_I386_H
#define VITRO_TARGET_I386_H

#include "target/x86_features.h"
#include "target/x86_registers.h"

enum { I386_WORD_SIZE = 4, I386_LONG_DOUBLE_SIZE = 12, I386_VECTOR_ARGUMENTS = 3 };

extern const AsmRules i386_asm_rules;

#endif

// Facts of the System V x86-64 psABI that more than one stage needs.
#ifndef VITRO_TARGET_X86_64_H
#define VITRO_TARGET_X86_64_H

#include "target/x86_features.h"
#include "target/x86_registers.h"

enum { X86_64_INTEGER_ARGUMENTS = 6, X86_64_VECTOR_ARGUMENTS = 8 };

// va_start's register save area: the integer argument registers, then the vector ones.
enum {
  X86_64_SAVED_VECTORS_START = X86_64_INTEGER_ARGUMENTS * 8,
  X86_64_SAVE_AREA_SIZE = X86_64_SAVED_VECTORS_START + X86_64_VECTOR_ARGUMENTS * 16
};

extern const uint8_t x86_64_integer_arguments[X86_64_INTEGER_ARGUMENTS];
extern const AsmRules x86_64_asm_rules;

#endif

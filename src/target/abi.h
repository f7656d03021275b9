// The calling convention: where each piece of an argument or a result travels.
#ifndef VITRO_TARGET_ABI_H
#define VITRO_TARGET_ABI_H

#include "target/target.h"

typedef enum __attribute__((packed)) {
  ABI_REGISTER,
  ABI_STACK,     // a scalar in the argument area
  ABI_STACK_COPY // an aggregate in the argument area; its IR value is the address of its bytes
} AbiPlace;

// One machine value of a call. A struct in two registers, or an __int128, is two parts.
typedef struct {
  AbiPlace place;
  MachineType type;
  uint8_t reg;
  uint8_t alignment_log2; // of an ABI_STACK_COPY
  uint32_t stack_offset;  // from the start of the argument area
  uint32_t size;          // of an ABI_STACK_COPY
} AbiPart;

enum { ABI_MOST_RESULTS = 4 };

// A call or a function entry with every place decided. A hidden result pointer is a parameter
// like any other, and also a result where the convention returns it.
typedef struct {
  AbiPart *parameters;
  uint32_t parameter_count;
  uint32_t stack_size; // of the argument area, before rounding
  uint32_t stack_alignment;
  uint8_t integer_registers_used;
  uint8_t vector_registers_used;
  bool is_variadic; // also set for a call without a prototype
  uint8_t result_count;
  AbiPart results[ABI_MOST_RESULTS];
} AbiSignature;

#endif

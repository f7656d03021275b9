// The unwinding rules of a program, from .eh_frame or .debug_frame.
#ifndef VITRO_INSPECT_UNWIND_H
#define VITRO_INSPECT_UNWIND_H

#include "inspect/program.h"

typedef struct {
  int reg;
  Place place; // in memory
} SavedRegister;

typedef struct {
  AddressRange range; // of the code that it holds for
  int frame_register; // the canonical frame address is this plus the offset; or NO_REGISTER
  int64_t frame_offset;
  SavedRegister saved[FOLLOWED_REGISTERS];
  unsigned saved_count;
} UnwindRule;

// Returns false if no rule covers the address. The program has a processor.
bool unwind_rule_at(Program *program, uint64_t address, UnwindRule *rule);

void unwinder_free(struct Unwinder *unwinder);

#endif

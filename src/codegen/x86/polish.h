// A backward walk over a block whose registers are allocated.
#ifndef VITRO_CODEGEN_X86_POLISH_H
#define VITRO_CODEGEN_X86_POLISH_H

#include "codegen/x86/backend.h"
#include "mc/physical.h"

typedef enum { FLAGS_DEAD, FLAGS_ZERO_OR_SIGN, FLAGS_ALL } FlagNeed;

// What is still needed after the instruction at hand.
typedef struct {
  McFunction *function;
  McBlock *block;
  RegisterSet live;
  FlagNeed flags;
} Walk;

void x86_shorten(const Walk *walk, McInst *inst);

#endif

// Register allocation: replaces each virtual register with a physical one, and adds the moves,
// spills and reloads that this takes.
#ifndef VITRO_REGALLOC_REGALLOC_H
#define VITRO_REGALLOC_REGALLOC_H

#include "mc/function.h"

// One quick pass a block. A value that outlives its block waits in a slot.
void allocate_locally(McFunction *function);

#endif

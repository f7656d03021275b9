// Register allocation: replaces each virtual register with a physical one, and adds the moves,
// spills and reloads that this takes.
#ifndef VITRO_REGALLOC_REGALLOC_H
#define VITRO_REGALLOC_REGALLOC_H

#include "mc/flow.h"

// One quick pass a block. A value that outlives its block waits in a slot.
void allocate_locally(McFunction *function);

// Keeps values in registers across blocks, and spills where that is rarest.
void allocate_globally(McFunction *function, McFlow flow);

// The checker: record the code before allocation, and check it after. A fault ends the process.
// A NULL record checks nothing.
typedef struct AllocationRecord AllocationRecord;
AllocationRecord *record_before_allocation(McFunction *function);
void check_allocation(const AllocationRecord *record);

#endif

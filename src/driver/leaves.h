// The functions at the leaves of the call graph get their code first. Their callers then know which
// registers those leave alone, and keep values there across the calls.
#ifndef VITRO_DRIVER_LEAVES_H
#define VITRO_DRIVER_LEAVES_H

#include "codegen/codegen.h"
#include "opt/opt.h"

typedef struct Leaves Leaves;

// Comes after optimiser_run.
Leaves *leaves_compile(Optimiser *optimiser, Diagnostics *diag, Buffer *printed);
void leaves_free(Leaves *leaves);

// Finishes a wanted function and returns its code, or NULL after an error. Any thread may call
// this, once for each. `leaves` may be NULL.
McFunction *code_of_optimised(const Leaves *leaves, Optimiser *optimiser, uint32_t index,
                              Arena *arena, Diagnostics *diag, Buffer *printed);

#endif

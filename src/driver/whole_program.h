// -flto: keeping a unit in its object, and compiling all such units as one program at the link.
#ifndef VITRO_DRIVER_WHOLE_PROGRAM_H
#define VITRO_DRIVER_WHOLE_PROGRAM_H

#include "driver/options.h"
#include "link/link.h"

// Adds the unit to its finished object, and returns true, unless that has to stay as it is.
bool store_unit(Object *object, const Options *options, Input input, Text profile);

typedef struct Recompilation Recompilation;

// `options` are those of the link. The result must outlive the link.
Recompilation *recompilation_new(const Options *options, Diagnostics *diag);
LinkRecompiler recompilation_for_linker(Recompilation *whole);
void recompilation_free(Recompilation *whole);

#endif

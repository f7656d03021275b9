// Profiles: counting which way each branch goes in a real run, and weighing edges by the counts.
//
// Both are done to the IR as lowering leaves it, so a profile fits any level of optimisation.
#ifndef VITRO_OPT_PROFILE_PROFILE_H
#define VITRO_OPT_PROFILE_PROFILE_H

#include "opt/profile/format.h"
#include "opt/unit.h"

// A function's first counter is for its calls. Each edge of a block that has several follows.
ProfileEntry profile_entry_of(const IrFunction *function);

// Adds the counters' storage to `globals`, and to each function the code that counts.
void profile_instrument(Unit *unit, GlobalList *globals, const char *path, Arena *arena);

// Gives each function that the profile fits its heat and the weights of its edges.
void profile_apply(Unit *unit, Text profile, Diagnostics *diag);

#endif

// C++ names as the source has them, through the system's libstdc++, which is loaded on demand.
#ifndef VITRO_ELF_DEMANGLE_H
#define VITRO_ELF_DEMANGLE_H

#include "base/arena.h"

// Returns the name itself if it is not a mangled one, or if there is no libstdc++.
const char *demangle(Arena *arena, const char *name);

#endif

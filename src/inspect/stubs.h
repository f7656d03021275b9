// Naming the entries of the procedure linkage table (PLT), which no symbol of the file does.
#ifndef VITRO_INSPECT_STUBS_H
#define VITRO_INSPECT_STUBS_H

#include "inspect/binary.h"

// Fills in `stubs`, once all else has been read.
void binary_find_stubs(Binary *binary);

#endif

// -l and -S: the place in the source, and the source's own lines, before each instruction.
#ifndef VITRO_OBJDUMP_SOURCE_H
#define VITRO_OBJDUMP_SOURCE_H

#include "objdump/objdump.h"

typedef struct Annotator Annotator;

Annotator *annotator_new(Dump *dump);
void annotator_free(Annotator *annotator);

// Writes what has changed since the last call. `symbol` is the one that the code is under, or NULL.
void annotate(Annotator *annotator, const BinarySection *section, uint64_t address,
              const BinarySymbol *symbol);

#endif

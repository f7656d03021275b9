// What an object made with -flto holds beside its machine code: all that is needed to compile the
// unit again at the link. docs/whole-program.md lays the section out.
//
// The unit is kept as preprocessed C, and not as IR. Parsing is a small part of optimising, debug
// information needs the unit's types anyway, and C stays readable for every later Vitro.
#ifndef VITRO_LTO_SECTION_H
#define VITRO_LTO_SECTION_H

#include "base/vector.h"
#include "elf/reader.h"
#include "obj/obj.h"

typedef struct {
  Text directory; // that relative paths start from; empty without -g
  Text options;   // each ends in NUL
  Text profile;   // empty without -fprofile-use
  Text source;
} StoredUnit;

// Adds the section to a finished object.
void lto_store(Object *object, const StoredUnit *unit);

// Ties the section to the rest of the file, once that has been written out.
void lto_seal(Buffer *file);

typedef enum {
  STORED_USABLE,
  STORED_STALE, // a tool has changed the object since, so the unit no longer stands for it
  STORED_NEWER,
  STORED_DAMAGED
} StoredVerdict;

// The file has the section. The unit's texts lie in the file's bytes.
StoredVerdict lto_load(const ElfFile *file, StoredUnit *unit);

#endif

// The relocatable ELF file of a finished object.
#ifndef VITRO_ELF_WRITE_H
#define VITRO_ELF_WRITE_H

#include "obj/obj.h"

// The file is these parts, in order, as file_write takes them.
typedef struct {
  const Text *parts;
  size_t part_count;
  size_t size;
} ElfParts;

// Section contents are not copied: all parts live as long as the object does.
ElfParts elf_write_object(Object *object);

// The same in one piece.
void elf_append_object(Buffer *out, Object *object);

#endif

// The names of the types of relocation, such as "R_X86_64_PLT32". `machine` is an EM_ number.
#ifndef VITRO_ELF_RELOCATION_NAMES_H
#define VITRO_ELF_RELOCATION_NAMES_H

#include <elf.h>

#include "base/text.h"

// Older C libraries lack these.
#ifndef R_AARCH64_PLT32
#define R_AARCH64_PLT32 314
#endif
#ifndef R_AARCH64_GOTPCREL32
#define R_AARCH64_GOTPCREL32 315
#endif

// Returns NULL for an unknown type.
const char *elf_relocation_name(uint16_t machine, uint32_t type);

// The name may be in any case. Returns -1 for an unknown one.
int elf_relocation_named(uint16_t machine, Text name);

#endif

// A built ELF file of any target, read into plain arrays: an object, a library or an executable.
//
// Opening checks every extent and index, so users need no checks of their own. The file is not
// trusted: print its names with buffer_printable.
#ifndef VITRO_INSPECT_BINARY_H
#define VITRO_INSPECT_BINARY_H

#include <gelf.h>

#include "base/buffer.h"
#include "base/vector.h"

typedef struct BinarySection BinarySection;

typedef struct {
  const char *name;    // a section's symbol has the section's name
  const char *version; // of a dynamic symbol, or NULL
  uint64_t value;      // an address; for a thread-local symbol, an offset
  uint64_t size;
  const BinarySection *section; // NULL if it is undefined, absolute or common
  uint16_t special;             // then SHN_UNDEF, SHN_ABS or SHN_COMMON
  uint8_t type;                 // STT_*
  uint8_t binding;              // STB_*
  uint8_t other;                // the visibility, and the machine's own bits
  bool is_default_version;      // "@@", not "@"
} BinarySymbol;

typedef VECTOR(BinarySymbol) BinarySymbols; // by index, so the first is the null symbol

typedef struct {
  uint64_t offset;            // as in the file: from the section's start in an object
  int64_t addend;             // zero on i386, which keeps it in the bytes
  const BinarySymbol *symbol; // or NULL
  uint32_t type;
} BinaryRelocation;

typedef VECTOR(BinaryRelocation) BinaryRelocations; // in the file's order

struct BinarySection {
  const char *name;
  uint32_t index;
  GElf_Shdr header;
  Text bytes;                    // as in the file; empty for SHT_NOBITS
  BinaryRelocations relocations; // those for the linker that apply to this section
};

typedef struct {
  Elf *elf; // for libdw
  Arena arena;
  GElf_Ehdr header;
  unsigned address_size;
  VECTOR(BinarySection) sections; // by index
  VECTOR(GElf_Phdr) segments;
  BinarySymbols symbols;
  BinarySymbols dynamic_symbols;
  BinarySymbols stubs; // "printf@plt" and so on, which the file does not name; no null one
  BinaryRelocations dynamic_relocations;
} Binary;

// Returns what is wrong, in words, or NULL. `bytes` must outlive the Binary, which is to be closed
// in either case.
const char *binary_open(Binary *binary, Text bytes);
void binary_close(Binary *binary);

// These return NULL if there is none. The second is for linked files.
const BinarySection *binary_section_named(const Binary *binary, const char *name);
const BinarySection *binary_section_at(const Binary *binary, uint64_t address);

// "R_X86_64_PLT32", or NULL for an unknown type.
const char *binary_relocation_name(const Binary *binary, uint32_t type);

// Appends text from a file with each control character as "^A" and the like.
void buffer_printable(Buffer *out, Text text);

#endif

// A built ELF file of any target, read into plain arrays: an object, a library or an executable.
//
// Opening checks every extent and index, so users need no checks of their own. The file is not
// trusted: print its names with buffer_printable.
#ifndef VITRO_INSPECT_BINARY_H
#define VITRO_INSPECT_BINARY_H

#include <gelf.h>

#include "base/buffer.h"
#include "base/vector.h"
#include "elf/relocation_names.h"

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
  bool is_stub;
  bool has_base_version;   // the file has versions, but gives this symbol none
  bool is_default_version; // "@@", not "@"
} BinarySymbol;

// "printf", for "printf@plt" or "printf@GLIBC_2.2.5".
static inline Text name_stem(const char *name) { return (Text){name, strcspn(name, "@")}; }

typedef VECTOR(BinarySymbol) BinarySymbols; // by index, so the first is the null symbol

typedef struct {
  uint64_t offset;            // as in the file: from the section's start in an object
  int64_t addend;             // zero on i386, which keeps it in the bytes
  const BinarySymbol *symbol; // or NULL
  uint32_t type;
} BinaryRelocation;

typedef VECTOR(BinaryRelocation) BinaryRelocations; // in the file's order

// A symbol version that the file defines, or needs of a library.
typedef struct {
  const char *name;
  const char *library; // NULL for a definition
  StringVector parents;
  uint32_t hash;
  uint16_t number;
  uint16_t flags;
} BinaryVersion;

struct BinarySection {
  const char *name;
  uint32_t index;
  GElf_Shdr header;
  Text bytes;                    // as in the file; empty for SHT_NOBITS
  BinaryRelocations relocations; // those for the linker that apply to this section
};

typedef struct {
  Elf *elf; // for libdw
  Text bytes;
  Arena arena;
  GElf_Ehdr header;
  unsigned address_size;
  bool has_versions;
  bool has_link_relocations;
  VECTOR(BinarySection) sections; // by index
  VECTOR(GElf_Phdr) segments;
  BinarySymbols symbols;
  BinarySymbols dynamic_symbols;
  BinarySymbols stubs; // "printf@plt" and so on, which the file does not name; no null one
  BinaryRelocations dynamic_relocations;
  VECTOR(const BinaryRelocation *) slots; // the same, by address
  VECTOR(BinaryVersion) versions;
} Binary;

// Returns what is wrong, in words, or NULL. `bytes` must outlive the Binary, which is to be closed
// in either case.
const char *binary_open(Binary *binary, Text bytes);
void binary_close(Binary *binary);

// These return NULL if there is none. The last is for linked files.
const GElf_Phdr *binary_segment_of_type(const Binary *binary, uint32_t type);
const BinarySection *binary_section_of_type(const Binary *binary, uint32_t type);
const BinarySection *binary_section_named(const Binary *binary, const char *name);
const BinarySection *binary_section_at(const Binary *binary, uint64_t address);

// What libelf's gelf_get functions read a section's entries from, or NULL.
Elf_Data *binary_table(const Binary *binary, const BinarySection *section);

// The index in `slots` of the first dynamic relocation at the address or after it.
uint32_t binary_first_slot(const Binary *binary, uint64_t address);

// Returns "<corrupt>" for a string that is not there.
const char *binary_string(const Binary *binary, uint32_t table, uint64_t offset);

// "R_X86_64_PLT32", or NULL for an unknown type.
static inline const char *binary_relocation_name(const Binary *binary, uint32_t type) {
  return elf_relocation_name(binary->header.e_machine, type);
}

#endif

// Reading ELF files in place. The tables of a 32-bit file are widened into an arena instead.
//
// Opening a table checks it against the size of the file, so its users need no bounds checks of
// their own. Functions that can fail return what is wrong, in words, or NULL if all is well.
#ifndef VITRO_ELF_READER_H
#define VITRO_ELF_READER_H

#include "base/arena.h"
#include "base/text.h"
#include "elf/class.h"

// An archive aligns its members to two bytes only.
typedef Elf64_Ehdr ElfHeader __attribute__((aligned(1)));
typedef Elf64_Shdr ElfSectionHeader __attribute__((aligned(1)));
typedef Elf64_Sym ElfSymbol __attribute__((aligned(1)));
typedef Elf64_Rela ElfRelocation __attribute__((aligned(1)));
typedef Elf64_Dyn ElfDynamic __attribute__((aligned(1)));

typedef struct {
  Text bytes;
  bool is_narrow;
  const ElfHeader *header;
  const ElfSectionHeader *sections;
  uint32_t section_count;
  Text section_names;
} ElfFile;

typedef struct {
  const ElfSymbol *items;
  uint32_t count;
  uint32_t first_global;
  Text names;
  Text large_indexes; // SHT_SYMTAB_SHNDX, in a file with more sections than 16 bits can number
} ElfSymbols;

// In an object made with -flto.
#define ELF_LTO_SECTION ".vitro.lto"

static inline bool elf_has_magic(Text bytes) { return text_starts_with(bytes, ELFMAG); }

// The machine that a file of either class is for, or EM_NONE.
uint16_t elf_machine(Text bytes);
const char *elf_machine_name(uint16_t machine);

// Of a file whose machine is known.
static inline bool elf_is_narrow(Text bytes) { return bytes.bytes[EI_CLASS] == ELFCLASS32; }

// Checks the header, and the name and extent of every section.
const char *elf_open(ElfFile *file, Text bytes, Arena *arena);

// The 64-bit form of so many records, which lie inside the file.
const void *elf_records(const ElfFile *file, ElfRecord record, uint64_t offset, size_t count,
                        Arena *arena);

static inline Text elf_section_bytes(const ElfFile *file, const ElfSectionHeader *section) {
  if (section->sh_type == SHT_NOBITS || section->sh_type == SHT_NULL) return TEXT("");
  return (Text){file->bytes.bytes + section->sh_offset, section->sh_size};
}

static inline const char *elf_section_name(const ElfFile *file, const ElfSectionHeader *section) {
  return file->section_names.bytes + section->sh_name;
}

// Returns the first section of this type, or NULL.
const ElfSectionHeader *elf_find_section(const ElfFile *file, uint32_t type);

// Checks the table's extent and its strings, but no single symbol.
const char *elf_open_symbols(const ElfFile *file, const ElfSectionHeader *table,
                             ElfSymbols *symbols, Arena *arena);

// Returns "" for an offset outside the table.
static inline const char *elf_string(Text strings, uint64_t offset) {
  return offset < strings.length ? strings.bytes + offset : "";
}

// The index of the section that holds a symbol: zero if it is undefined, absolute or common.
static inline uint32_t elf_symbol_section(const ElfSymbols *symbols, uint32_t index) {
  uint16_t section = symbols->items[index].st_shndx;
  if (LIKELY(section < SHN_LORESERVE)) return section;
  if (section != SHN_XINDEX || index >= symbols->large_indexes.length / sizeof(uint32_t)) return 0;
  return load32(symbols->large_indexes.bytes + index * sizeof(uint32_t));
}

#endif

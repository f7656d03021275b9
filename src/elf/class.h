// The two classes of ELF file, and the records of each.
//
// Code works on the 64-bit records alone. Those of a 32-bit file are widened as they are read, and
// narrowed as they are written. On every target here a 64-bit file has its addends in its
// relocations (RELA), and a 32-bit file has them in the bytes to be filled (REL).
#ifndef VITRO_ELF_CLASS_H
#define VITRO_ELF_CLASS_H

#include <elf.h>

#include "base/base.h"

typedef enum {
  ELF_WORD, // an address
  ELF_FILE_HEADER,
  ELF_SEGMENT,
  ELF_SECTION,
  ELF_SYMBOL,
  ELF_RELOCATION,
  ELF_DYNAMIC,
  ELF_COMPRESSION_HEADER,
  ELF_RECORD_COUNT
} ElfRecord;

// `is_narrow` always stands for the 32-bit class.
static inline size_t elf_record_size(bool is_narrow, ElfRecord record) {
  static const uint8_t sizes[ELF_RECORD_COUNT][2] = {
      [ELF_WORD] = {sizeof(Elf64_Addr), sizeof(Elf32_Addr)},
      [ELF_FILE_HEADER] = {sizeof(Elf64_Ehdr), sizeof(Elf32_Ehdr)},
      [ELF_SEGMENT] = {sizeof(Elf64_Phdr), sizeof(Elf32_Phdr)},
      [ELF_SECTION] = {sizeof(Elf64_Shdr), sizeof(Elf32_Shdr)},
      [ELF_SYMBOL] = {sizeof(Elf64_Sym), sizeof(Elf32_Sym)},
      [ELF_RELOCATION] = {sizeof(Elf64_Rela), sizeof(Elf32_Rel)},
      [ELF_DYNAMIC] = {sizeof(Elf64_Dyn), sizeof(Elf32_Dyn)},
      [ELF_COMPRESSION_HEADER] = {sizeof(Elf64_Chdr), sizeof(Elf32_Chdr)}};
  return sizes[record][is_narrow];
}

// Both convert `count` records, which need no alignment. A widened relocation's addend is zero.
void elf_widen(ElfRecord record, void *wide, const void *narrow, size_t count);
void elf_narrow(ElfRecord record, void *narrow, const void *wide, size_t count);

// A file's header, but for its entry point and where its tables are.
Elf64_Ehdr elf_new_header(bool is_narrow, uint16_t type, uint16_t machine,
                          bool uses_gnu_extensions);

// A section's index in a field of 16 bits. One that does not fit is kept elsewhere.
static inline uint16_t elf_short_index(uint32_t index) {
  return index < SHN_LORESERVE ? (uint16_t)index : SHN_XINDEX;
}

// Sets the count of sections and the index of their names. What the file's header has no room for
// goes in the first section's.
void elf_count_sections(Elf64_Ehdr *file, Elf64_Shdr *first, uint32_t count, uint32_t names);

// Writes one record, given in its 64-bit form, and returns its end.
static inline uint8_t *elf_put(bool is_narrow, ElfRecord record, uint8_t *out, const void *wide) {
  if (!is_narrow) return mempcpy(out, wide, elf_record_size(false, record));
  elf_narrow(record, out, wide, 1);
  return out + elf_record_size(true, record);
}

static inline void elf_get(bool is_narrow, ElfRecord record, void *wide, const void *in) {
  if (is_narrow) {
    elf_widen(record, wide, in, 1);
  } else {
    memcpy(wide, in, elf_record_size(false, record));
  }
}

#endif

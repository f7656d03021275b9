// Reading what a shared library offers and needs.
//
// Names are looked up through the library's own hash table, as the loader does, so opening even
// the largest library touches only a few pages.
#ifndef VITRO_ELF_SHARED_H
#define VITRO_ELF_SHARED_H

#include "base/arena.h"
#include "elf/reader.h"

// A version number with this bit serves only those who ask for the version by name.
enum { ELF_VERSION_HIDDEN = 0x8000, ELF_VERSION_NUMBER = 0x7fff };

// The start of a .gnu.hash section. A Bloom filter, the buckets and the chains follow.
typedef struct {
  uint32_t bucket_count;
  uint32_t first_symbol;
  uint32_t filter_words;
  uint32_t filter_shift;
} ElfGnuHashHeader;

typedef struct {
  ElfFile file;
  ElfSymbols symbols;
  const ElfDynamic *dynamic;
  size_t dynamic_count;
  const char *soname;   // or NULL
  const char *run_path; // or NULL
  bool is_executable;

  const char *versions;       // 16 bits a symbol, or NULL
  const char **version_names; // of the versions that it defines, by number; NULL in the gaps
  uint32_t version_count;
  Text version_needs;

  ElfGnuHashHeader hash; // no buckets if it has only the older table
  const char *filter;
  const char *buckets;
  Text chains;
  Text old_hash;
} ElfShared;

uint32_t elf_hash_gnu(Text name);
uint32_t elf_hash_sysv(Text name);

const char *elf_shared_open(ElfShared *shared, Text bytes, Arena *arena);

// Returns the index of the symbol that defines `name`, or zero. `hash` is elf_hash_gnu(name).
// With a NULL `version` it finds the default one.
uint32_t elf_shared_find(const ElfShared *shared, Text name, uint32_t hash, const char *version);

// Returns a version that `shared` needs of the library `name` and that `supplier` lacks, or NULL.
const char *elf_shared_missing_version(const ElfShared *shared, const char *name,
                                       const ElfShared *supplier);

// No undefined symbol has this index or a higher one.
uint32_t elf_shared_undefined_end(const ElfShared *shared);

static inline uint16_t elf_shared_version(const ElfShared *shared, uint32_t index) {
  return shared->versions ? load16(shared->versions + index * sizeof(uint16_t)) : VER_NDX_GLOBAL;
}

// The name of a defined symbol's version, or NULL.
const char *elf_shared_version_name(const ElfShared *shared, uint32_t index);

static inline const char *elf_shared_symbol_name(const ElfShared *shared, uint32_t index) {
  return elf_string(shared->symbols.names, shared->symbols.items[index].st_name);
}

#endif

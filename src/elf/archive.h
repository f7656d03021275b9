// Reading `ar` archives in place: GNU's format, plain or thin.
//
// Functions that can fail return what is wrong, in words, or NULL if all is well.
#ifndef VITRO_ELF_ARCHIVE_H
#define VITRO_ELF_ARCHIVE_H

#include "base/text.h"

typedef struct {
  Text bytes;
  bool is_thin; // it holds the paths of its members, and not their bytes
  bool has_index;
  uint64_t first_member; // the offset of its header, past the archive's own tables
  Text long_names;

  // The index: the name of each symbol that a member defines, and where that member is.
  uint32_t symbol_count;
  uint32_t offset_size;
  const char *symbol_offsets;
  Text symbol_names; // one after another, each ending in NUL
} Archive;

typedef struct {
  Text name;
  Text bytes;    // empty in a thin archive
  uint64_t next; // the offset of the next header; at or past the end after the last member
} ArchiveMember;

bool archive_has_magic(Text bytes);
const char *archive_open(Archive *archive, Text bytes);
const char *archive_member_at(const Archive *archive, uint64_t offset, ArchiveMember *member);

// The offset of the header of the member that defines a symbol of the index.
static inline uint64_t archive_symbol_member(const Archive *archive, uint32_t symbol) {
  const char *offset = archive->symbol_offsets + (size_t)symbol * archive->offset_size;
  if (archive->offset_size == sizeof(uint32_t)) return __builtin_bswap32(load32(offset));
  return __builtin_bswap64(load64(offset));
}

#endif

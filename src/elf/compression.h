// The compression of debug sections, through the system's zlib and zstd.
//
// The libraries are loaded when first needed, so a program that meets no compressed section
// needs neither. `format` is an ELFCOMPRESS number. Each returns what is wrong, or NULL.
#ifndef VITRO_ELF_COMPRESSION_H
#define VITRO_ELF_COMPRESSION_H

#include "base/buffer.h"

enum { ELF_COMPRESS_ZLIB = 1, ELF_COMPRESS_ZSTD = 2 };

// The data must expand to exactly `size` bytes.
const char *elf_expand(uint32_t format, Text compressed, void *out, size_t size);

// A part of a section, of less than 2 GB, which can be compressed while the others are.
typedef struct {
  Text plain;
  bool is_last;
  Buffer packed;
  uint32_t checksum;
  const char *problem;
} ElfSlice;

void elf_shrink_slice(uint32_t format, ElfSlice *slice);

// Appends the data of the whole section, and frees that of its slices.
const char *elf_join_slices(uint32_t format, ElfSlice *slices, size_t count, Buffer *out);

#endif

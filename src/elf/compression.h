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
const char *elf_shrink(uint32_t format, Text plain, Buffer *out);

#endif

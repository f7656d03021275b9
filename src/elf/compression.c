#include "elf/compression.h"

#include <dlfcn.h>

enum {
  FASTEST_LEVEL = 1,
  ZLIB_OK = 0,
  // Data that does not compress grows by less than this, in both formats.
  WORST_GROWTH_DIVISOR = 128,
  WORST_GROWTH_BYTES = 1024
};

typedef int ZlibExpand(void *out, unsigned long *size, const void *in, unsigned long in_size);
typedef int ZlibShrink(void *out, unsigned long *size, const void *in, unsigned long in_size,
                       int level);
typedef size_t ZstdExpand(void *out, size_t room, const void *in, size_t in_size);
typedef size_t ZstdShrink(void *out, size_t room, const void *in, size_t in_size, int level);

// The library stays loaded.
static void *load_function(uint32_t format, const char *in_zlib, const char *in_zstd) {
  bool is_zlib = format == ELF_COMPRESS_ZLIB;
  void *library = dlopen(is_zlib ? "libz.so.1" : "libzstd.so.1", RTLD_LAZY);
  return library ? dlsym(library, is_zlib ? in_zlib : in_zstd) : NULL;
}

static const char *missing_library(uint32_t format) {
  return format == ELF_COMPRESS_ZLIB ? "libz.so.1 (Debian's zlib1g) cannot be loaded"
                                     : "libzstd.so.1 (Debian's libzstd1) cannot be loaded";
}

const char *elf_expand(uint32_t format, Text compressed, void *out, size_t size) {
  if (format != ELF_COMPRESS_ZLIB && format != ELF_COMPRESS_ZSTD) return "its format is unknown";
  void *function = load_function(format, "uncompress", "ZSTD_decompress");
  if (!function) return missing_library(format);
  unsigned long result = size;
  if (format == ELF_COMPRESS_ZSTD) {
    result = ((ZstdExpand *)function)(out, size, compressed.bytes, compressed.length);
  } else if (((ZlibExpand *)function)(out, &result, compressed.bytes, compressed.length) !=
             ZLIB_OK) {
    result = size + 1;
  }
  return result == size ? NULL : "its data is damaged";
}

const char *elf_shrink(uint32_t format, Text plain, Buffer *out) {
  void *function = load_function(format, "compress2", "ZSTD_compress");
  if (!function) return missing_library(format);
  size_t room = plain.length + plain.length / WORST_GROWTH_DIVISOR + WORST_GROWTH_BYTES;
  char *start = buffer_reserve(out, room);
  unsigned long size = room;
  if (format == ELF_COMPRESS_ZSTD) {
    // zstd reports an error as a huge size.
    size = ((ZstdShrink *)function)(start, room, plain.bytes, plain.length, FASTEST_LEVEL);
  } else if (((ZlibShrink *)function)(start, &size, plain.bytes, plain.length, FASTEST_LEVEL) !=
             ZLIB_OK) {
    size = room + 1;
  }
  if (size > room) return "the library reported a failure";
  out->length += size;
  return NULL;
}

#include "elf/compression.h"

#include <dlfcn.h>

enum {
  FASTEST_LEVEL = 1,
  ZLIB_OK = 0,
  ZLIB_STREAM_END = 1,
  ZLIB_SYNC_FLUSH = 2, // ends on a whole byte, and leaves the stream open
  ZLIB_FINISH = 4,
  ZLIB_DEFLATE = 8,
  ZLIB_BARE_WINDOW_BITS = -15, // negative for no header and no checksum
  ZLIB_MEMORY_LEVEL = 8,
  FIRST_CHECKSUM = 1,
  // Data that does not compress grows by less than this, in both formats.
  WORST_GROWTH_DIVISOR = 128,
  WORST_GROWTH_BYTES = 1024
};

#define ZLIB_HEADER "\x78\x01" // deflate, with a window of 32 KB, at the fastest level

// zlib's z_stream, whose size the library checks.
typedef struct {
  const void *in;
  unsigned in_left;
  unsigned long in_total;
  void *out;
  unsigned out_left;
  unsigned long out_total;
  void *state[5];
  int data_type;
  unsigned long rest[2];
} ZlibStream;

typedef int ZlibExpand(void *out, unsigned long *size, const void *in, unsigned long in_size);
typedef int ZlibStart(ZlibStream *stream, int level, int method, int window_bits, int memory_level,
                      int strategy, const char *version, int stream_size);
typedef int ZlibShrink(ZlibStream *stream, int flush);
typedef int ZlibEnd(ZlibStream *stream);
typedef unsigned long ZlibSum(unsigned long sum, const void *bytes, unsigned size);
typedef unsigned long ZlibJoinSums(unsigned long first, unsigned long second, long second_size);
typedef size_t ZstdExpand(void *out, size_t room, const void *in, size_t in_size);
typedef size_t ZstdShrink(void *out, size_t room, const void *in, size_t in_size, int level);

// The library stays loaded.
static void *load_function(uint32_t format, const char *in_zlib, const char *in_zstd) {
  bool is_zlib = format == ELF_COMPRESS_ZLIB;
  void *library = dlopen(is_zlib ? "libz.so.1" : "libzstd.so.1", RTLD_LAZY);
  return library ? dlsym(library, is_zlib ? in_zlib : in_zstd) : NULL;
}

static void *zlib_function(const char *name) {
  return load_function(ELF_COMPRESS_ZLIB, name, NULL);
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

// Returns the size, which is more than `room` after a failure.
static size_t deflate_slice(ZlibShrink *shrink, ElfSlice *slice, void *out, size_t room) {
  ZlibStream stream = {.in = slice->plain.bytes,
                       .in_left = (unsigned)slice->plain.length,
                       .out = out,
                       .out_left = (unsigned)room};
  ZlibStart *start = (ZlibStart *)zlib_function("deflateInit2_");
  if (start(&stream, FASTEST_LEVEL, ZLIB_DEFLATE, ZLIB_BARE_WINDOW_BITS, ZLIB_MEMORY_LEVEL, 0, "1",
            sizeof stream) != ZLIB_OK)
    return SIZE_MAX;
  ZlibSum *sum = (ZlibSum *)zlib_function("adler32");
  slice->checksum = (uint32_t)sum(FIRST_CHECKSUM, stream.in, stream.in_left);
  int result = shrink(&stream, slice->is_last ? ZLIB_FINISH : ZLIB_SYNC_FLUSH);
  bool is_whole = result == (slice->is_last ? ZLIB_STREAM_END : ZLIB_OK) && stream.out_left;
  size_t size = is_whole ? stream.out_total : SIZE_MAX;
  ((ZlibEnd *)zlib_function("deflateEnd"))(&stream);
  return size;
}

void elf_shrink_slice(uint32_t format, ElfSlice *slice) {
  void *function = load_function(format, "deflate", "ZSTD_compress");
  if (!function) {
    slice->problem = missing_library(format);
    return;
  }
  Text plain = slice->plain;
  size_t room = plain.length + plain.length / WORST_GROWTH_DIVISOR + WORST_GROWTH_BYTES;
  char *out = heap_alloc(room);
  // zstd reports an error as a huge size too.
  size_t size = format == ELF_COMPRESS_ZLIB
                    ? deflate_slice((ZlibShrink *)function, slice, out, room)
                    : ((ZstdShrink *)function)(out, room, plain.bytes, plain.length, FASTEST_LEVEL);
  if (size > room) {
    slice->problem = "the library reported a failure";
  } else {
    buffer_append(&slice->packed, out, size);
  }
  heap_free(out);
}

// zstd's data may be any number of frames. zlib's is one stream, with a header and a checksum.
const char *elf_join_slices(uint32_t format, ElfSlice *slices, size_t count, Buffer *out) {
  bool is_zlib = format == ELF_COMPRESS_ZLIB;
  const char *problem = NULL;
  if (is_zlib) buffer_text(out, TEXT(ZLIB_HEADER));
  for (size_t i = 0; i < count; i++) {
    if (slices[i].problem) problem = slices[i].problem;
    buffer_text(out, buffer_contents(&slices[i].packed));
    buffer_free(&slices[i].packed);
  }
  if (problem || !is_zlib) return problem;
  ZlibJoinSums *join = (ZlibJoinSums *)zlib_function("adler32_combine");
  unsigned long sum = FIRST_CHECKSUM;
  for (size_t i = 0; i < count; i++)
    sum = join(sum, slices[i].checksum, (long)slices[i].plain.length);
  store32(buffer_extend(out, sizeof(uint32_t)), __builtin_bswap32((uint32_t)sum));
  return NULL;
}

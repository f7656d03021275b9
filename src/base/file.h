// Whole files, in and out. Failures return false with the cause in errno.
#ifndef VITRO_BASE_FILE_H
#define VITRO_BASE_FILE_H

#include "base/text.h"

// So many NUL bytes follow a file's contents, for scanners that read a vector at a time.
enum { FILE_PADDING = 64 };

// Tells whether two paths name the same file.
typedef struct {
  uint64_t device;
  uint64_t inode;
} FileIdentity;

typedef struct {
  Text text; // read-only, aligned to 16 bytes
  FileIdentity identity;
  size_t mapped_size; // zero when the text is on the heap
} FileContents;

// Reads or maps `path`; "-" is standard input.
bool file_read(const char *path, FileContents *contents);
void file_release(FileContents *contents);

// Writes the parts, in order, as the whole of `path`; "-" is standard output.
// A regular file appears complete or not at all.
bool file_write(const char *path, const Text *parts, size_t part_count, bool is_executable);

#endif

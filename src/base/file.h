// Whole files, in and out. Failures return false with the cause in errno.
#ifndef VITRO_BASE_FILE_H
#define VITRO_BASE_FILE_H

#include "base/exit_task.h"
#include "base/text.h"
#include "base/vector.h"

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

// Fails unless `path` names a regular file, perhaps through links.
bool file_identify(const char *path, FileIdentity *identity);

static inline bool file_identity_equal(FileIdentity a, FileIdentity b) {
  return a.device == b.device && a.inode == b.inode;
}

// Writes the parts, in order, as the whole of `path`; "-" is standard output.
// A regular file appears complete or not at all.
bool file_write(const char *path, const Text *parts, size_t part_count, bool is_executable);

// Removes what an earlier run left at `path`, unless that is a device or the like.
void file_remove_output(const char *path);

// Rewrites the start of `path` by the last of the OLD=NEW maps that fits, if any does.
const char *path_mapped(Arena *arena, const StringVector *maps, const char *path);

// The same for the working directory, or "." if that has no path. As with gcc, it is spelt as $PWD
// has it, since that is what people put in their maps.
const char *working_directory(Arena *arena, const StringVector *maps);

// The path as it is if it is absolute, and otherwise within `folder`.
const char *path_from(Arena *arena, const char *folder, const char *path);

// Escapes what make would not read as part of a file's name.
const char *quoted_for_make(Arena *arena, const char *path);

// A file in the making, for those who write it piece by piece through `descriptor`.
typedef enum {
  OUTPUT_IN_PLACE, // a device or a pipe, which can be neither mapped nor written out of order
  OUTPUT_UNNAMED,
  OUTPUT_TEMPORARY_NAME
} OutputMethod;

typedef struct {
  int descriptor;
  OutputMethod method;
  const char *path;
  char *temporary_path;
  ExitTask at_exit;
} OutputFile;

// `output` does not move while it is in use.
bool output_open(OutputFile *output, const char *path, bool is_executable);
bool output_append(OutputFile *output, const Text *parts, size_t part_count);

// Each of these ends the use of `output`. Only the first makes the file appear.
bool output_commit(OutputFile *output);
void output_abandon(OutputFile *output);

#endif

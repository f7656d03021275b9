// Reading whole files: small ones are copied to the heap, and large ones are mapped.
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"

enum {
  // Below this size, making a mapping and faulting it in costs more than a copy.
  SMALLEST_MAPPED_SIZE = 128 << 10,
  STREAM_CHUNK_SIZE = 64 << 10
};

static FileIdentity identity_of(const struct stat *status) {
  return (FileIdentity){status->st_dev, status->st_ino};
}

// The kernel fills the rest of a file's last page with zeros. When that is too little padding, the
// file is laid over the start of a longer run of zero pages.
static bool map_contents(int descriptor, size_t size, FileContents *contents) {
  size_t page_size = (size_t)getpagesize();
  size_t mapped_size = align_up(size + FILE_PADDING, page_size);
  void *zeros = NULL;
  if (mapped_size > align_up(size, page_size)) {
    zeros = mmap(NULL, mapped_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (zeros == MAP_FAILED) return false;
  }
  void *bytes = mmap(zeros, size, PROT_READ, MAP_PRIVATE | (zeros ? MAP_FIXED : 0), descriptor, 0);
  if (bytes == MAP_FAILED) {
    if (zeros) munmap(zeros, mapped_size);
    return false;
  }
  contents->text = (Text){bytes, size};
  contents->mapped_size = mapped_size;
  return true;
}

// An `expected_size` of zero means "until the end", as for a pipe.
static bool copy_contents(int descriptor, size_t expected_size, FileContents *contents) {
  Buffer buffer = {0};
  do {
    size_t wanted = expected_size ? expected_size - buffer.length : STREAM_CHUNK_SIZE;
    ssize_t count = read(descriptor, buffer_reserve(&buffer, wanted + FILE_PADDING), wanted);
    if (count < 0) {
      buffer_free(&buffer);
      return false;
    }
    if (count == 0) break;
    buffer.length += (size_t)count;
  } while (buffer.length != expected_size);
  memset(buffer_reserve(&buffer, FILE_PADDING), 0, FILE_PADDING);
  contents->text = buffer_contents(&buffer);
  return true;
}

static bool read_descriptor(int descriptor, bool is_at_start, FileContents *contents) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) return false;
  contents->identity = identity_of(&status);
  size_t size = is_at_start && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
  if (size >= SMALLEST_MAPPED_SIZE && map_contents(descriptor, size, contents)) return true;
  return copy_contents(descriptor, size, contents);
}

bool file_read(const char *path, FileContents *contents) {
  *contents = (FileContents){0};
  if (strcmp(path, "-") == 0) return read_descriptor(STDIN_FILENO, false, contents);
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  bool is_read = read_descriptor(descriptor, true, contents);
  close(descriptor);
  return is_read;
}

void file_release(FileContents *contents) {
  void *bytes = (void *)contents->text.bytes;
  if (contents->mapped_size) {
    munmap(bytes, contents->mapped_size);
  } else {
    heap_free(bytes);
  }
  *contents = (FileContents){0};
}

bool file_identify(const char *path, FileIdentity *identity) {
  struct stat status;
  if (stat(path, &status) != 0) return false;
  *identity = identity_of(&status);
  errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
  return S_ISREG(status.st_mode);
}

const char *path_mapped(Arena *arena, const StringVector *maps, const char *path) {
  for (uint32_t i = maps->count; i--;) {
    const char *map = maps->items[i];
    const char *equals = strrchr(map, '=');
    if (equals && strncmp(path, map, (size_t)(equals - map)) == 0)
      return arena_format(arena, "%s%s", equals + 1, path + (equals - map));
  }
  return path;
}

const char *working_directory(Arena *arena, const StringVector *maps) {
  char *path = get_current_dir_name();
  const char *lasting = arena_format(arena, "%s", path ? path : ".");
  heap_free(path);
  return path_mapped(arena, maps, lasting);
}

const char *path_from(Arena *arena, const char *folder, const char *path) {
  return path[0] == '/' ? path : arena_format(arena, "%s/%s", folder, path);
}

const char *quoted_for_make(Arena *arena, const char *path) {
  static const char escaped[] = " \t\n#:";
  char *quoted = arena_alloc(arena, 2 * strlen(path) + 1);
  char *to = quoted;
  for (; *path; path++) {
    // Backslashes are plain text to make, except in a run that leads up to a special character.
    char next = path[strspn(path, "\\")];
    if (next && strchr(escaped, next)) *to++ = '\\';
    if (*path == '$') *to++ = '$';
    *to++ = *path;
  }
  *to = '\0';
  return quoted;
}

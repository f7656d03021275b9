// Writing files so that they appear whole or not at all.
//
// The bytes go into a file that has no name yet, so a full disk or a kill leaves nothing behind.
// It then takes the place of the old file, whose own bytes never change: a program that is running
// from it goes on undisturbed. A file system without unnamed files gets a temporary name instead.
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/buffer.h"

enum { DATA_MODE = 0666, EXECUTABLE_MODE = 0777, PARTS_PER_CALL = 256 };

static bool is_standard_output(const char *path) { return strcmp(path, "-") == 0; }

// Devices and pipes are written to, never replaced. So are links such as /dev/stdout, which stand
// for a file that is already open.
static bool is_written_in_place(const char *path) {
  struct stat status;
  if (is_standard_output(path)) return true;
  if (lstat(path, &status) != 0) return false;
  if (!S_ISLNK(status.st_mode)) return !S_ISREG(status.st_mode);
  Text name = text_of(path);
  if (text_starts_with(name, "/dev/") || text_starts_with(name, "/proc/")) return true;
  return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

// Appends the folder of `path`, with its final slash.
static void append_folder(Buffer *buffer, const char *path) {
  const char *slash = strrchr(path, '/');
  buffer_text(buffer, slash ? (Text){path, (size_t)(slash + 1 - path)} : TEXT("./"));
}

static int open_unnamed(const char *path, mode_t mode) {
  Buffer folder = {0};
  append_folder(&folder, path);
  int descriptor = open(buffer_terminated(&folder), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  buffer_free(&folder);
  return descriptor;
}

static void remove_temporary(void *path) { unlink(path); }

// Takes `path` over if it succeeds.
static int create_temporary(OutputFile *output, char *path, mode_t mode) {
  exit_tasks_lock();
  int descriptor = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  if (descriptor >= 0) {
    output->temporary_path = path;
    output->at_exit = (ExitTask){.run = remove_temporary, .context = path};
    exit_task_add(&output->at_exit);
  }
  exit_tasks_unlock();
  return descriptor;
}

static int open_temporary(OutputFile *output, mode_t mode) {
  exit_tasks_catch_interrupts();
  for (unsigned attempt = 0;; attempt++) {
    Buffer name = {0};
    append_folder(&name, output->path);
    buffer_format(&name, ".vitro-%d-%u.tmp", (int)getpid(), attempt);
    buffer_terminated(&name);
    int descriptor = create_temporary(output, name.bytes, mode);
    if (descriptor >= 0) return descriptor;
    buffer_free(&name);
    if (errno != EEXIST) return -1;
  }
}

// Once the name is gone another thread may take it, so one lock covers that and the exit task.
static bool give_up_temporary_name(OutputFile *output, bool is_whole) {
  int cause = errno;
  exit_tasks_lock();
  bool is_renamed = is_whole && rename(output->temporary_path, output->path) == 0;
  if (is_whole) cause = errno;
  if (!is_renamed) unlink(output->temporary_path);
  exit_task_remove(&output->at_exit);
  exit_tasks_unlock();
  heap_free(output->temporary_path);
  errno = cause;
  return is_renamed;
}

bool output_open(OutputFile *output, const char *path, bool is_executable) {
  mode_t mode = is_executable ? EXECUTABLE_MODE : DATA_MODE;
  *output = (OutputFile){.path = path, .method = OUTPUT_IN_PLACE};
  if (is_written_in_place(path)) {
    output->descriptor =
        is_standard_output(path) ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return output->descriptor >= 0;
  }
  output->method = OUTPUT_UNNAMED;
  output->descriptor = open_unnamed(path, mode);
  if (output->descriptor >= 0) return true;
  output->method = OUTPUT_TEMPORARY_NAME;
  output->descriptor = open_temporary(output, mode);
  return output->descriptor >= 0;
}

static bool write_all(int descriptor, struct iovec *pieces, size_t count) {
  while (count) {
    ssize_t result = writev(descriptor, pieces, (int)count);
    if (result < 0 && errno != EINTR) return false;
    size_t written = (size_t)MAX(result, 0);
    for (; count && written >= pieces->iov_len; count--) written -= pieces++->iov_len;
    if (count)
      *pieces = (struct iovec){(char *)pieces->iov_base + written, pieces->iov_len - written};
  }
  return true;
}

bool output_append(OutputFile *output, const Text *parts, size_t part_count) {
  for (size_t start = 0; start < part_count; start += PARTS_PER_CALL) {
    struct iovec pieces[PARTS_PER_CALL];
    size_t count = MIN(part_count - start, PARTS_PER_CALL);
    for (size_t i = 0; i < count; i++) {
      pieces[i] = (struct iovec){(void *)parts[start + i].bytes, parts[start + i].length};
    }
    if (!write_all(output->descriptor, pieces, count)) return false;
  }
  return true;
}

// Before Linux 6.10, only the way through /proc is open to ordinary users.
static bool link_descriptor(int descriptor, const char *path) {
  if (linkat(descriptor, "", AT_FDCWD, path, AT_EMPTY_PATH) == 0) return true;
  if (errno != ENOENT) return false;
  char source[sizeof "/proc/self/fd/2147483647"];
  snprintf(source, sizeof source, "/proc/self/fd/%d", descriptor);
  return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static bool give_name(const OutputFile *output) {
  while (!link_descriptor(output->descriptor, output->path)) {
    if (errno != EEXIST || (unlink(output->path) != 0 && errno != ENOENT)) return false;
  }
  return true;
}

// With no /proc, as in a chroot, the file may be beyond naming. Its bytes go to one that has a
// name.
static bool copy_to_temporary(OutputFile *output) {
  int unnamed = output->descriptor;
  struct stat status;
  if (errno != ENOENT || fstat(unnamed, &status) != 0) return false;
  output->method = OUTPUT_TEMPORARY_NAME;
  output->descriptor = open_temporary(output, status.st_mode & EXECUTABLE_MODE);
  off_t copied = 0;
  while (output->descriptor >= 0 && sendfile(output->descriptor, unnamed, &copied, INT_MAX) > 0)
    continue;
  close(unnamed);
  return output->descriptor >= 0 && copied == status.st_size;
}

bool output_commit(OutputFile *output) {
  if (output->method == OUTPUT_UNNAMED && !give_name(output) && !copy_to_temporary(output)) {
    output_abandon(output);
    return false;
  }
  // A network file system may report a failed write as late as this.
  bool is_whole = close(output->descriptor) == 0;
  if (!is_whole && output->method == OUTPUT_UNNAMED) unlink(output->path);
  return output->temporary_path ? give_up_temporary_name(output, is_whole) : is_whole;
}

void output_abandon(OutputFile *output) {
  int cause = errno;
  close(output->descriptor);
  errno = cause;
  if (output->temporary_path) give_up_temporary_name(output, false);
}

bool file_write(const char *path, const Text *parts, size_t part_count, bool is_executable) {
  OutputFile output;
  if (!output_open(&output, path, is_executable)) return false;
  if (output_append(&output, parts, part_count)) return output_commit(&output);
  output_abandon(&output);
  return false;
}

void file_remove_output(const char *path) {
  if (!is_written_in_place(path)) unlink(path);
}

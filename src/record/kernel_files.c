// System calls on files. The program has its own descriptors, each with one of the host's behind
// it.
//
// Standard output and standard error always look like a terminal. So the C library writes each line
// when it is printed, and takes the same steps wherever Vitro's own output goes.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "record/kernel.h"

enum { STREAM_COUNT = 3, NOT_A_STREAM = -1, MAX_TRANSFER = 0x7ffff000 };

static bool is_output_stream(const OpenFile *file) { return file->stream > STDIN_FILENO; }

// ---- Descriptors

void kernel_open_streams(Kernel *kernel, const int *streams) {
  for (int i = 0; i < STREAM_COUNT; i++) {
    VECTOR_PUSH(&kernel->files, (OpenFile){.host = streams[i], .stream = i});
    kernel->state.files[i] = kernel->files.count;
  }
}

int64_t kernel_find_file(Kernel *kernel, uint64_t descriptor, OpenFile **file) {
  uint64_t number = (int)descriptor == AT_FDCWD ? kernel->state.folder : 0;
  if ((uint32_t)descriptor < MAX_DESCRIPTORS) number = kernel->state.files[(uint32_t)descriptor];
  if (!number) return -EBADF;
  *file = &kernel->files.items[number - 1];
  if ((*file)->is_lost)
    return kernel_refuse(kernel, "a file that was used in the future that was dropped");
  (*file)->used_at = kernel->recording->time;
  return 0;
}

static void release(Kernel *kernel, OpenFile *file) {
  file->used_at = kernel->recording->time;
  if (file->stream != NOT_A_STREAM || file->host < 0) return;
  close(file->host);
  file->host = -1;
}

static void unread_input(Kernel *kernel, Time time) {
  Buffer unread = {0};
  for (uint32_t i = 0; i < recording_transfer_count(kernel->recording); i++) {
    Transfer transfer = recording_transfer(kernel->recording, i);
    if (transfer.time >= time && transfer.stream == STDIN_FILENO)
      buffer_text(&unread, transfer.bytes);
  }
  buffer_text(&unread, buffer_contents(&kernel->unread));
  buffer_free(&kernel->unread);
  kernel->unread = unread;
}

void kernel_rewind_files(Kernel *kernel, Time time) {
  unread_input(kernel, time);
  for (uint32_t i = STREAM_COUNT; i < kernel->files.count; i++) {
    OpenFile *file = &kernel->files.items[i];
    if (file->stream != NOT_A_STREAM || file->used_at < time) continue;
    release(kernel, file);
    file->is_lost = true;
  }
}

static void place_file(Kernel *kernel, uint64_t *slot, OpenFile file) {
  if (*slot) release(kernel, &kernel->files.items[*slot - 1]);
  file.used_at = kernel->recording->time;
  VECTOR_PUSH(&kernel->files, file);
  kernel_set(kernel, slot, kernel->files.count);
}

// Gives the file the lowest free descriptor from `lowest` on.
static int64_t add_file(Kernel *kernel, OpenFile file, uint32_t lowest) {
  if (file.host < 0 && file.stream == NOT_A_STREAM) return -errno;
  for (uint32_t descriptor = lowest; descriptor < MAX_DESCRIPTORS; descriptor++) {
    if (kernel->state.files[descriptor]) continue;
    place_file(kernel, &kernel->state.files[descriptor], file);
    return descriptor;
  }
  release(kernel, &file);
  return -EMFILE;
}

static OpenFile twin_of(const OpenFile *file, bool closes_on_exec) {
  OpenFile twin = *file;
  twin.closes_on_exec = closes_on_exec;
  if (file->stream == NOT_A_STREAM) twin.host = fcntl(file->host, F_DUPFD_CLOEXEC, 0);
  return twin;
}

static int translate_flags(int flags, OpenFlags from, OpenFlags to) {
  return (flags & ~(from.direct | from.large_file | from.directory | from.no_follow)) |
         (flags & from.direct ? to.direct : 0) | (flags & from.directory ? to.directory : 0) |
         (flags & from.no_follow ? to.no_follow : 0);
}

// The kernel reports a flag for large files that the C library has no name for. It is the one of
// the four bits that is left.
static const OpenFlags host_flags = {O_DIRECT, 0740000 & ~(O_DIRECT | O_DIRECTORY | O_NOFOLLOW),
                                     O_DIRECTORY, O_NOFOLLOW};

static int to_host_flags(const Kernel *kernel, uint64_t flags) {
  return translate_flags((int)flags, kernel->recording->platform->open_flags, host_flags);
}

static int64_t get_flags(const Kernel *kernel, const OpenFile *file) {
  int flags = file->stream == NOT_A_STREAM ? fcntl(file->host, F_GETFL) : O_RDWR;
  return flags < 0 ? -errno
                   : translate_flags(flags, host_flags, kernel->recording->platform->open_flags);
}

// The host would answer for Vitro, not for the program.
static bool describes_this_process(const char *path) {
  return text_starts_with(text_of(path), "/proc/self/") ||
         text_starts_with(text_of(path), "/dev/fd/");
}

static int64_t open_file(Kernel *kernel, const uint64_t *arguments) {
  static const char *const stream_paths[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  const char *path = (const char *)arguments[1];
  int flags = to_host_flags(kernel, arguments[2]);
  for (int i = 0; i < STREAM_COUNT; i++) {
    OpenFile *stream;
    if (strcmp(path, stream_paths[i]) != 0) continue;
    int64_t failure = kernel_find_file(kernel, (uint64_t)i, &stream);
    return failure ? failure : add_file(kernel, twin_of(stream, flags & O_CLOEXEC), 0);
  }
  if (describes_this_process(path)) return kernel_refuse(kernel, path);
  int host = openat((int)arguments[0], path, flags | O_CLOEXEC, (mode_t)arguments[3]);
  if (host < 0) return -errno;
  return add_file(kernel,
                  (OpenFile){.host = host,
                             .stream = NOT_A_STREAM,
                             .closes_on_exec = flags & O_CLOEXEC,
                             .path = arena_format(&kernel->recording->arena, "%s", path)},
                  0);
}

static int64_t create_file(Kernel *kernel, const uint64_t *arguments) {
  return open_file(
      kernel, (uint64_t[]){arguments[0], arguments[1], O_CREAT | O_WRONLY | O_TRUNC, arguments[2]});
}

static int64_t close_file(Kernel *kernel, const uint64_t *arguments) {
  uint32_t descriptor = (uint32_t)arguments[0];
  if (descriptor >= MAX_DESCRIPTORS || !kernel->state.files[descriptor]) return -EBADF;
  release(kernel, &kernel->files.items[kernel->state.files[descriptor] - 1]);
  kernel_set(kernel, &kernel->state.files[descriptor], 0);
  return 0;
}

static int64_t duplicate(Kernel *kernel, const uint64_t *arguments) {
  return add_file(kernel, twin_of(file_in(arguments[0]), false), 0);
}

static int64_t duplicate_to(Kernel *kernel, const uint64_t *arguments) {
  uint32_t descriptor = (uint32_t)arguments[1];
  if (descriptor >= MAX_DESCRIPTORS) return -EBADF;
  place_file(kernel, &kernel->state.files[descriptor],
             twin_of(file_in(arguments[0]), arguments[2] & O_CLOEXEC));
  return descriptor;
}

static int64_t make_pipe(Kernel *kernel, const uint64_t *arguments) {
  int ends[2];
  if (pipe2(ends, (int)arguments[1] | O_CLOEXEC) < 0) return -errno;
  for (size_t i = 0; i < COUNT_OF(ends); i++) {
    ends[i] = (int)add_file(kernel, (OpenFile){.host = ends[i], .stream = NOT_A_STREAM}, 0);
  }
  return ends[1] < 0 ? ends[1] : kernel_store(kernel, arguments[0], ends, sizeof ends);
}

static int64_t control_descriptor(Kernel *kernel, const uint64_t *arguments) {
  OpenFile *file = file_in(arguments[0]);
  int command = (int)arguments[1];
  switch (command) {
  case F_DUPFD:
  case F_DUPFD_CLOEXEC:
    return add_file(kernel, twin_of(file, command != F_DUPFD), (uint32_t)arguments[2]);
  case F_GETFD:
    return file->closes_on_exec;
  case F_SETFD:
    file->closes_on_exec = arguments[2] & FD_CLOEXEC;
    return 0;
  case F_GETFL:
    return get_flags(kernel, file);
  case F_SETFL:
    if (file->stream != NOT_A_STREAM) return kernel_refuse(kernel, "changing a standard stream");
    return result_or_errno(fcntl(file->host, F_SETFL, to_host_flags(kernel, arguments[2])));
  default:
    return kernel_refuse(kernel, "this command");
  }
}

// ---- Reading and writing

static void note_transfer(Kernel *kernel, int stream, const void *bytes, int64_t size) {
  Recording *recording = kernel->recording;
  if (stream == NOT_A_STREAM || size <= 0) return;
  VECTOR_PUSH(&recording->transfers, (SavedTransfer){recording->time, recording->transferred.length,
                                                     (uint32_t)size, (uint32_t)stream});
  buffer_append(&recording->transferred, bytes, (size_t)size);
}

// A Ctrl-C that comes just before a read would not end it. So the wait for input goes in short
// turns, between which the call is tried again as if it had been interrupted.
static bool would_wait_long(int descriptor) {
  enum { TURN_IN_MILLISECONDS = 200 };
  if (fcntl(descriptor, F_GETFL) & O_NONBLOCK) return false;
  return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, TURN_IN_MILLISECONDS) <= 0;
}

static int64_t read_file(Kernel *kernel, const uint64_t *arguments) {
  const OpenFile *file = file_in(arguments[0]);
  char *bytes = (char *)arguments[1];
  Buffer *unread = &kernel->unread;
  int64_t size = 0;
  if (is_output_stream(file)) return -EBADF;
  if (file->stream == STDIN_FILENO && unread->length) {
    size = (int64_t)MIN(arguments[2], unread->length);
    memcpy(bytes, unread->bytes, (size_t)size);
    unread->length -= (size_t)size;
    memmove(unread->bytes, unread->bytes + size, unread->length);
  } else if (file->host >= 0) {
    size = would_wait_long(file->host) ? -EINTR
                                       : result_or_errno(read(file->host, bytes, arguments[2]));
  }
  note_transfer(kernel, file->stream, bytes, size);
  return size;
}

static int64_t write_file(Kernel *kernel, const uint64_t *arguments) {
  const OpenFile *file = file_in(arguments[0]);
  const char *bytes = (const char *)arguments[1];
  int64_t size = (int64_t)MIN(arguments[2], MAX_TRANSFER);
  if (file->stream == STDIN_FILENO) return -EBADF;
  if (file->host >= 0) size = result_or_errno(write(file->host, bytes, (size_t)size));
  note_transfer(kernel, file->stream, bytes, size);
  return size;
}

static int64_t write_pieces(Kernel *kernel, const uint64_t *arguments) {
  if (arguments[2] > IOV_MAX) return -EINVAL;
  Buffer whole = {0};
  int64_t result = 0;
  for (uint64_t i = 0; i < arguments[2] && !result; i++) {
    unsigned word = kernel_word(kernel);
    int64_t piece[2] = {0}; // the address and the size
    result = kernel_load_longs(kernel, arguments[1] + i * COUNT_OF(piece) * word, piece,
                               COUNT_OF(piece));
    size_t size = (size_t)piece[1];
    if (!result && size > MAX_TRANSFER - whole.length) result = -EINVAL;
    if (!result)
      result = kernel_load(kernel, zero_extend((uint64_t)piece[0], word * 8),
                           buffer_extend(&whole, size), size);
  }
  if (!result)
    result = write_file(kernel, (uint64_t[]){arguments[0], (uintptr_t)whole.bytes, whole.length});
  buffer_free(&whole);
  return result;
}

static int64_t seek(Kernel *kernel, const uint64_t *arguments) {
  const OpenFile *file = file_in(arguments[0]);
  bool has_unread = file->stream == STDIN_FILENO && kernel->unread.length;
  if (is_output_stream(file) || file->host < 0 || has_unread) return -ESPIPE;
  return result_or_errno(lseek(file->host, (off_t)arguments[1], (int)arguments[2]));
}

static int64_t seek_by_halves(Kernel *kernel, const uint64_t *arguments) {
  int64_t place =
      seek(kernel, (uint64_t[]){arguments[0], arguments[1] << 32 | arguments[2], arguments[4]});
  return place < 0 ? place : kernel_store(kernel, arguments[3], &place, sizeof place);
}

// A 32-bit C library refuses an entry whose position does not fit, and the host may use 63 bits.
static int64_t read_folder(Kernel *kernel, const uint64_t *arguments) {
  char *bytes = (char *)arguments[1];
  int64_t size = result_or_errno(getdents64((int)arguments[0], bytes, arguments[2]));
  for (int64_t at = 0; at < size && kernel_word(kernel) < sizeof(uint64_t);
       at += load16(bytes + at + offsetof(struct dirent64, d_reclen))) {
    char *position = bytes + at + offsetof(struct dirent64, d_off);
    if (load64(position) > INT32_MAX) store64(position, load64(position) >> 32);
  }
  return size;
}

static int64_t control_device(Kernel *kernel, const uint64_t *arguments) {
  enum { TERMINAL_MODES_SIZE = 36, ROWS = 24, COLUMNS = 80 };
  const OpenFile *file = file_in(arguments[0]);
  uint32_t request = (uint32_t)arguments[1];
  if (request != TCGETS && request != TIOCGWINSZ)
    return kernel_refuse(kernel, "controlling a device");
  if (!is_output_stream(file) && !isatty(file->host)) return -ENOTTY;
  if (request == TIOCGWINSZ) {
    return kernel_store(kernel, arguments[2], &(struct winsize){ROWS, COLUMNS, 0, 0},
                        sizeof(struct winsize));
  }
  uint8_t modes[TERMINAL_MODES_SIZE] = {0};
  if (!is_output_stream(file)) ioctl(file->host, TCGETS, modes);
  return kernel_store(kernel, arguments[2], modes, sizeof modes);
}

// ---- Names and status

static int64_t status_of_file(const OpenFile *file, struct stat *status) {
  enum { TERMINAL_DEVICE = 136, TERMINAL_BLOCK = 1024 };
  *status = (struct stat){.st_mode = S_IFIFO | S_IRUSR, .st_nlink = 1, .st_blksize = GUEST_PAGE};
  if (is_output_stream(file)) {
    status->st_mode = S_IFCHR | S_IRUSR | S_IWUSR;
    status->st_rdev = makedev(TERMINAL_DEVICE, 0);
    status->st_blksize = TERMINAL_BLOCK;
  } else if (file->host >= 0 && fstat(file->host, status) < 0) {
    return -errno;
  }
  return 0;
}

// The folder is the program's descriptor, since with an empty path it may be a standard stream.
static int64_t find_status(Kernel *kernel, uint64_t folder, const char *path, int flags,
                           struct stat *status) {
  OpenFile *file = &(OpenFile){.host = AT_FDCWD};
  if ((int)folder != AT_FDCWD || kernel->state.folder) {
    int64_t failure = kernel_find_file(kernel, folder, &file);
    if (failure) return failure;
    if (!*path && flags & AT_EMPTY_PATH) return status_of_file(file, status);
  }
  return result_or_errno(fstatat(file->host, path, status, flags & ~AT_STATX_SYNC_TYPE));
}

static int64_t status_at(Kernel *kernel, const uint64_t *arguments) {
  struct stat status;
  int64_t result =
      find_status(kernel, arguments[0], (const char *)arguments[1], (int)arguments[3], &status);
  if (result) return result;
  Buffer bytes = {0};
  kernel->recording->platform->encode_status(&status, &bytes);
  result = kernel_store(kernel, arguments[2], bytes.bytes, bytes.length);
  buffer_free(&bytes);
  return result;
}

static int64_t status_of_descriptor(Kernel *kernel, const uint64_t *arguments) {
  return status_at(kernel, (uint64_t[]){arguments[0], (uintptr_t) "", arguments[1], AT_EMPTY_PATH});
}

static int64_t status_of_path(Kernel *kernel, const uint64_t *arguments) {
  uint64_t flags = text_starts_with(text_of(kernel->name), "lstat") ? AT_SYMLINK_NOFOLLOW : 0;
  return status_at(kernel, (uint64_t[]){(uint64_t)AT_FDCWD, arguments[0], arguments[1], flags});
}

static struct statx_timestamp stamp_of(struct timespec time) {
  return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec};
}

// It gives the basic facts only, as its mask says.
static int64_t extended_status(Kernel *kernel, const uint64_t *arguments) {
  struct stat status;
  int64_t failure =
      find_status(kernel, arguments[0], (const char *)arguments[1], (int)arguments[2], &status);
  if (failure) return failure;
  const struct statx extended = {.stx_mask = STATX_BASIC_STATS,
                                 .stx_blksize = (uint32_t)status.st_blksize,
                                 .stx_nlink = (uint32_t)status.st_nlink,
                                 .stx_uid = status.st_uid,
                                 .stx_gid = status.st_gid,
                                 .stx_mode = (uint16_t)status.st_mode,
                                 .stx_ino = status.st_ino,
                                 .stx_size = (uint64_t)status.st_size,
                                 .stx_blocks = (uint64_t)status.st_blocks,
                                 .stx_atime = stamp_of(status.st_atim),
                                 .stx_ctime = stamp_of(status.st_ctim),
                                 .stx_mtime = stamp_of(status.st_mtim),
                                 .stx_rdev_major = major(status.st_rdev),
                                 .stx_rdev_minor = minor(status.st_rdev),
                                 .stx_dev_major = major(status.st_dev),
                                 .stx_dev_minor = minor(status.st_dev)};
  return kernel_store(kernel, arguments[4], &extended, sizeof extended);
}

static int64_t read_link(Kernel *kernel, const uint64_t *arguments) {
  const char *path = (const char *)arguments[1];
  if (strcmp(path, "/proc/self/exe") == 0) {
    if (!kernel->program_path) return -ENOENT;
    size_t size = MIN(strlen(kernel->program_path), arguments[3]);
    memcpy((char *)arguments[2], kernel->program_path, size);
    return (int64_t)size;
  }
  if (describes_this_process(path)) return kernel_refuse(kernel, path);
  return result_or_errno(readlinkat((int)arguments[0], path, (char *)arguments[2], arguments[3]));
}

static int64_t remove_folder(Kernel *kernel, const uint64_t *arguments) {
  (void)kernel;
  return result_or_errno(unlinkat((int)arguments[0], (const char *)arguments[1], AT_REMOVEDIR));
}

// Vitro's own working folder stays as it is.
static int64_t change_folder(Kernel *kernel, const uint64_t *arguments) {
  const char *path = arguments[1] ? (const char *)arguments[1] : ".";
  int host = openat((int)arguments[0], path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (host < 0) return -errno;
  place_file(kernel, &kernel->state.folder, (OpenFile){.host = host, .stream = NOT_A_STREAM});
  return 0;
}

static int64_t name_folder(Kernel *kernel, const uint64_t *arguments) {
  int folder = (int)arguments[0];
  char *name = (char *)arguments[1];
  const char *link = folder == AT_FDCWD ? "/proc/self/cwd"
                                        : arena_format(&kernel->arena, "/proc/self/fd/%d", folder);
  int64_t length = result_or_errno(readlink(link, name, arguments[2]));
  if (length < 0) return length;
  if ((uint64_t)length == arguments[2]) return -ERANGE;
  name[length] = '\0';
  return length + 1;
}

enum { FILE_TIMES_SIZE = 32, FILE_SYSTEM_SIZE = 120 };

const CallRule file_calls[] = {ADAPTED(read, read_file, "fb."),
                               ADAPTED(write, write_file, "fw."),
                               ADAPTED(writev, write_pieces, "f.."),
                               ADAPTED(openat, open_file, "ds.."),
                               ADAPTED(open, open_file, "cs.."),
                               ADAPTED(creat, create_file, "cs."),
                               SERVED(close, close_file),
                               ADAPTED(lseek, seek, "f-."),
                               ADAPTED(_llseek, seek_by_halves, "f...."),
                               ADAPTED(newfstatat, status_at, ".s.."),
                               ADAPTED(fstatat64, status_at, ".s.."),
                               WIDE_ONLY(fstat, status_of_descriptor, NULL),
                               WIDE_ONLY(stat, status_of_path, "s."),
                               WIDE_ONLY(lstat, status_of_path, "s."),
                               SERVED(fstat64, status_of_descriptor),
                               ADAPTED(stat64, status_of_path, "s."),
                               ADAPTED(lstat64, status_of_path, "s."),
                               ADAPTED(statx, extended_status, ".s..."),
                               ADAPTED(getdents64, read_folder, "db."),
                               ADAPTED(ioctl, control_device, "f.."),
                               ADAPTED(fcntl, control_descriptor, "f.."),
                               ADAPTED(fcntl64, control_descriptor, "f.."),
                               ADAPTED(dup, duplicate, "f"),
                               ADAPTED(dup2, duplicate_to, "f.0"),
                               ADAPTED(dup3, duplicate_to, "f.."),
                               ADAPTED(pipe, make_pipe, ".0"),
                               ADAPTED(pipe2, make_pipe, ".."),
                               ADAPTED(readlink, read_link, "csb."),
                               ADAPTED(readlinkat, read_link, "dsb."),
                               ADAPTED(rmdir, remove_folder, "cs"),
                               ADAPTED(chdir, change_folder, "cs"),
                               ADAPTED(fchdir, change_folder, "d0"),
                               ADAPTED(getcwd, name_folder, "cb."),
                               PASSED(pread64, "db.q", 0),
                               PASSED(pwrite64, "dw.q", 0),
                               PASSED(ftruncate, "d-", 0),
                               PASSED_AS(ftruncate64, ftruncate, "dq", 0),
                               PASSED(fsync, "d", 0),
                               PASSED(fdatasync, "d", 0),
                               PASSED(fchmod, "d.", 0),
                               PASSED(fchmodat, "ds.", 0),
                               PASSED(faccessat, "ds.", 0),
                               PASSED(faccessat2, "ds..", 0),
                               PASSED(unlinkat, "ds.", 0),
                               PASSED(mkdirat, "ds.", 0),
                               PASSED(renameat, "dsds", 0),
                               PASSED(renameat2, "dsds.", 0),
                               PASSED(linkat, "dsds.", 0),
                               PASSED(symlinkat, "sds", 0),
                               PASSED(utimensat, "dSI.", FILE_TIMES_SIZE),
                               {"statfs", NULL, "so", SYS_statfs, FILE_SYSTEM_SIZE, .word = 8},
                               {"fstatfs", NULL, "do", SYS_fstatfs, FILE_SYSTEM_SIZE, .word = 8},
                               PASSED_AS(access, faccessat, "cs.", 0),
                               PASSED_AS(chmod, fchmodat, "cs.", 0),
                               PASSED_AS(unlink, unlinkat, "cs0", 0),
                               PASSED_AS(mkdir, mkdirat, "cs.", 0),
                               PASSED_AS(rename, renameat, "cscs", 0),
                               PASSED_AS(link, linkat, "cscs0", 0),
                               PASSED_AS(symlink, symlinkat, "scs", 0),
                               {0}};

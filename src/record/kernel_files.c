// System calls on open files. The program has its own descriptors, each with one of the host's
// behind it.
//
// Standard output and standard error always look like a terminal. So the C library writes each line
// when it is printed, and takes the same steps wherever Vitro's own output goes.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/kernel.h"

enum { STREAM_COUNT = 3, MAX_TRANSFER = 0x7ffff000 };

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

void kernel_place_file(Kernel *kernel, uint64_t *slot, OpenFile file) {
  if (*slot) release(kernel, &kernel->files.items[*slot - 1]);
  file.used_at = kernel->recording->time;
  VECTOR_PUSH(&kernel->files, file);
  kernel_set(kernel, slot, kernel->files.count);
}

static bool has_failed_to_open(OpenFile file) {
  return file.host < 0 && file.stream == NOT_A_STREAM;
}

// Gives the file the lowest free descriptor from `lowest` on.
static int64_t add_file(Kernel *kernel, OpenFile file, uint32_t lowest) {
  if (has_failed_to_open(file)) return -errno;
  for (uint32_t descriptor = lowest; descriptor < MAX_DESCRIPTORS; descriptor++) {
    if (kernel->state.files[descriptor]) continue;
    kernel_place_file(kernel, &kernel->state.files[descriptor], file);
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
  if (describes_this_process(kernel, path)) return kernel_refuse(kernel, path);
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

static bool is_open_as(const Kernel *kernel, const OpenFile *file, uint32_t descriptor) {
  return descriptor < MAX_DESCRIPTORS &&
         kernel->state.files[descriptor] == (uint64_t)(file - kernel->files.items) + 1;
}

static int64_t duplicate_to(Kernel *kernel, const uint64_t *arguments) {
  const OpenFile *file = file_in(arguments[0]);
  uint32_t descriptor = (uint32_t)arguments[1];
  if ((int)arguments[2] & ~O_CLOEXEC || is_open_as(kernel, file, descriptor)) return -EINVAL;
  if (descriptor >= MAX_DESCRIPTORS) return -EBADF;
  OpenFile twin = twin_of(file, arguments[2] & O_CLOEXEC);
  if (has_failed_to_open(twin)) return -errno;
  kernel_place_file(kernel, &kernel->state.files[descriptor], twin);
  return descriptor;
}

static int64_t duplicate_unless_same(Kernel *kernel, const uint64_t *arguments) {
  uint32_t descriptor = (uint32_t)arguments[1];
  if (is_open_as(kernel, file_in(arguments[0]), descriptor)) return descriptor;
  return duplicate_to(kernel, (uint64_t[]){arguments[0], descriptor, 0});
}

static int64_t make_pipe(Kernel *kernel, const uint64_t *arguments) {
  int ends[2];
  int flags = to_host_flags(kernel, arguments[1]);
  if (pipe2(ends, flags | O_CLOEXEC) < 0) return -errno;
  for (size_t i = 0; i < COUNT_OF(ends); i++) {
    OpenFile end = {ends[i], NOT_A_STREAM, .closes_on_exec = flags & O_CLOEXEC};
    ends[i] = (int)add_file(kernel, end, 0);
  }
  int64_t failure = ends[1] < 0 ? ends[1] : kernel_store(kernel, arguments[0], ends, sizeof ends);
  for (size_t i = 0; failure && i < COUNT_OF(ends); i++) close_file(kernel, &(uint64_t){ends[i]});
  return failure;
}

static int64_t control_descriptor(Kernel *kernel, const uint64_t *arguments) {
  OpenFile *file = file_in(arguments[0]);
  int command = (int)arguments[1];
  switch (command) {
  case F_DUPFD:
  case F_DUPFD_CLOEXEC:
    if ((uint32_t)arguments[2] >= MAX_DESCRIPTORS) return -EINVAL;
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

// The SIGPIPE that the host may send is meant for the program, so it must not reach Vitro.
static int64_t write_to_own_file(Kernel *kernel, int host, const char *bytes, size_t size) {
  sigset_t broken_pipe;
  sigset_t former;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &former);
  int64_t result = result_or_errno(write(host, bytes, size));
  if (result < (int64_t)size && sigtimedwait(&broken_pipe, NULL, &(struct timespec){0}) == SIGPIPE)
    kernel_raise(kernel, SIGPIPE, "a write to a pipe that nothing reads");
  pthread_sigmask(SIG_SETMASK, &former, NULL);
  return result;
}

static int64_t write_file(Kernel *kernel, const uint64_t *arguments) {
  const OpenFile *file = file_in(arguments[0]);
  const char *bytes = (const char *)arguments[1];
  int64_t size = (int64_t)MIN(arguments[2], MAX_TRANSFER);
  if (file->stream == STDIN_FILENO) return -EBADF;
  if (file->stream == NOT_A_STREAM)
    return write_to_own_file(kernel, file->host, bytes, (size_t)size);
  if (file->host >= 0) size = result_or_errno(write(file->host, bytes, (size_t)size));
  note_transfer(kernel, file->stream, bytes, size);
  return size;
}

// The list of readv or writev, and room for all its bytes.
typedef struct {
  AddressRange *ranges;
  uint64_t count;
  char *bytes;
  uint64_t size;
} Pieces;

static int64_t load_pieces(Kernel *kernel, const uint64_t *arguments, unsigned access,
                           Pieces *pieces) {
  if (arguments[2] > IOV_MAX) return -EINVAL;
  *pieces =
      (Pieces){ARENA_ARRAY(&kernel->arena, AddressRange, arguments[2]), .count = arguments[2]};
  unsigned word = kernel_word(kernel);
  for (uint64_t i = 0; i < pieces->count; i++) {
    int64_t longs[2]; // the address and the size
    if (kernel_load_longs(kernel, arguments[1] + i * COUNT_OF(longs) * word, longs,
                          COUNT_OF(longs)))
      return -EFAULT;
    uint64_t address = zero_extend((uint64_t)longs[0], word * 8);
    uint64_t size = (uint64_t)longs[1];
    if (size > MAX_TRANSFER - pieces->size) return -EINVAL;
    if (memory_extent(kernel_memory(kernel), address, size, access) < size) return -EFAULT;
    pieces->ranges[i] = (AddressRange){address, address + size};
    pieces->size += size;
  }
  pieces->bytes = arena_alloc(&kernel->arena, pieces->size);
  return 0;
}

static int64_t read_pieces(Kernel *kernel, const uint64_t *arguments) {
  Pieces pieces;
  int64_t failure = load_pieces(kernel, arguments, MAY_WRITE, &pieces);
  if (failure) return failure;
  int64_t result =
      read_file(kernel, (uint64_t[]){arguments[0], (uintptr_t)pieces.bytes, pieces.size});
  for (int64_t done = 0; done < result; pieces.ranges++) {
    uint64_t size = MIN(pieces.ranges->end - pieces.ranges->start, (uint64_t)(result - done));
    kernel_store(kernel, pieces.ranges->start, pieces.bytes + done, size);
    done += (int64_t)size;
  }
  return result;
}

static int64_t write_pieces(Kernel *kernel, const uint64_t *arguments) {
  Pieces pieces;
  int64_t failure = load_pieces(kernel, arguments, MAY_READ, &pieces);
  if (failure) return failure;
  for (uint64_t i = 0, done = 0; i < pieces.count; i++) {
    uint64_t size = pieces.ranges[i].end - pieces.ranges[i].start;
    kernel_load(kernel, pieces.ranges[i].start, pieces.bytes + done, size);
    done += size;
  }
  return write_file(kernel, (uint64_t[]){arguments[0], (uintptr_t)pieces.bytes, pieces.size});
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

const CallRule file_calls[] = {ADAPTED(read, read_file, "fb."),
                               ADAPTED(write, write_file, "fw."),
                               ADAPTED(readv, read_pieces, "f.."),
                               ADAPTED(writev, write_pieces, "f.."),
                               ADAPTED(openat, open_file, "ds.."),
                               ADAPTED(open, open_file, "cs.."),
                               ADAPTED(creat, create_file, "cs."),
                               SERVED(close, close_file),
                               ADAPTED(lseek, seek, "f-."),
                               ADAPTED(_llseek, seek_by_halves, "f...."),
                               ADAPTED(getdents64, read_folder, "db."),
                               ADAPTED(ioctl, control_device, "f.."),
                               ADAPTED(fcntl, control_descriptor, "f.."),
                               ADAPTED(fcntl64, control_descriptor, "f.."),
                               ADAPTED(dup, duplicate, "f"),
                               ADAPTED(dup2, duplicate_unless_same, "f."),
                               ADAPTED(dup3, duplicate_to, "f.."),
                               ADAPTED(pipe, make_pipe, ".0"),
                               ADAPTED(pipe2, make_pipe, ".."),
                               PASSED(pread64, "db.q", 0),
                               PASSED(pwrite64, "dw.q", 0),
                               PASSED(ftruncate, "d-", 0),
                               PASSED_AS(ftruncate64, ftruncate, "dq", 0),
                               PASSED(fsync, "d", 0),
                               PASSED(fdatasync, "d", 0),
                               {0}};

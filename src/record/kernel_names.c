// System calls on the names of files, and on their status.
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "record/kernel.h"

bool describes_this_process(Kernel *kernel, const char *path) {
  const char *const folders[] = {"/proc/self/", "/proc/thread-self/", "/dev/fd/",
                                 arena_format(&kernel->arena, "/proc/%d/", PROCESS_ID)};
  for (size_t i = 0; i < COUNT_OF(folders); i++) {
    if (text_starts_with(text_of(path), folders[i])) return true;
  }
  return false;
}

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
  if (describes_this_process(kernel, path)) return kernel_refuse(kernel, path);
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
  kernel_place_file(kernel, &kernel->state.folder,
                    (OpenFile){.host = host, .stream = NOT_A_STREAM});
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

const CallRule name_calls[] = {ADAPTED(newfstatat, status_at, ".s.."),
                               ADAPTED(fstatat64, status_at, ".s.."),
                               WIDE_ONLY(fstat, status_of_descriptor, NULL),
                               WIDE_ONLY(stat, status_of_path, "s."),
                               WIDE_ONLY(lstat, status_of_path, "s."),
                               SERVED(fstat64, status_of_descriptor),
                               ADAPTED(stat64, status_of_path, "s."),
                               ADAPTED(lstat64, status_of_path, "s."),
                               ADAPTED(statx, extended_status, ".s..."),
                               ADAPTED(readlink, read_link, "csb."),
                               ADAPTED(readlinkat, read_link, "dsb."),
                               ADAPTED(rmdir, remove_folder, "cs"),
                               ADAPTED(chdir, change_folder, "cs"),
                               ADAPTED(fchdir, change_folder, "d0"),
                               ADAPTED(getcwd, name_folder, "cb."),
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

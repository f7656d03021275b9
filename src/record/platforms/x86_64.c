// Recording on x86-64: its registers, and Linux's numbers and layouts there.
#include <elf.h>
#include <signal.h>

#include "record/platforms/x86.h"

// clang-format off
static const char *const system_call_names[] = {
    "read", "write", "open", "close", "stat", "fstat", "lstat", "poll", "lseek", "mmap", "mprotect",
    "munmap", "brk", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "ioctl", "pread64",
    "pwrite64", "readv", "writev", "access", "pipe", "select", "sched_yield", "mremap", "msync",
    "mincore", "madvise", "shmget", "shmat", "shmctl", "dup", "dup2", "pause", "nanosleep",
    "getitimer", "alarm", "setitimer", "getpid", "sendfile", "socket", "connect", "accept",
    "sendto", "recvfrom", "sendmsg", "recvmsg", "shutdown", "bind", "listen", "getsockname",
    "getpeername", "socketpair", "setsockopt", "getsockopt", "clone", "fork", "vfork", "execve",
    "exit", "wait4", "kill", "uname", "semget", "semop", "semctl", "shmdt", "msgget", "msgsnd",
    "msgrcv", "msgctl", "fcntl", "flock", "fsync", "fdatasync", "truncate", "ftruncate", "getdents",
    "getcwd", "chdir", "fchdir", "rename", "mkdir", "rmdir", "creat", "link", "unlink", "symlink",
    "readlink", "chmod", "fchmod", "chown", "fchown", "lchown", "umask", "gettimeofday",
    "getrlimit", "getrusage", "sysinfo", "times", "ptrace", "getuid", "syslog", "getgid", "setuid",
    "setgid", "geteuid", "getegid", "setpgid", "getppid", "getpgrp", "setsid", "setreuid",
    "setregid", "getgroups", "setgroups", "setresuid", "getresuid", "setresgid", "getresgid",
    "getpgid", "setfsuid", "setfsgid", "getsid", "capget", "capset", "rt_sigpending",
    "rt_sigtimedwait", "rt_sigqueueinfo", "rt_sigsuspend", "sigaltstack", "utime", "mknod",
    "uselib", "personality", "ustat", "statfs", "fstatfs", "sysfs", "getpriority", "setpriority",
    "sched_setparam", "sched_getparam", "sched_setscheduler", "sched_getscheduler",
    "sched_get_priority_max", "sched_get_priority_min", "sched_rr_get_interval", "mlock", "munlock",
    "mlockall", "munlockall", "vhangup", "modify_ldt", "pivot_root", "_sysctl", "prctl",
    "arch_prctl", "adjtimex", "setrlimit", "chroot", "sync", "acct", "settimeofday", "mount",
    "umount2", "swapon", "swapoff", "reboot", "sethostname", "setdomainname", "iopl", "ioperm",
    "create_module", "init_module", "delete_module", "get_kernel_syms", "query_module", "quotactl",
    "nfsservctl", "getpmsg", "putpmsg", "afs_syscall", "tuxcall", "security", "gettid", "readahead",
    "setxattr", "lsetxattr", "fsetxattr", "getxattr", "lgetxattr", "fgetxattr", "listxattr",
    "llistxattr", "flistxattr", "removexattr", "lremovexattr", "fremovexattr", "tkill", "time",
    "futex", "sched_setaffinity", "sched_getaffinity", "set_thread_area", "io_setup", "io_destroy",
    "io_getevents", "io_submit", "io_cancel", "get_thread_area", "lookup_dcookie", "epoll_create",
    "epoll_ctl_old", "epoll_wait_old", "remap_file_pages", "getdents64", "set_tid_address",
    "restart_syscall", "semtimedop", "fadvise64", "timer_create", "timer_settime", "timer_gettime",
    "timer_getoverrun", "timer_delete", "clock_settime", "clock_gettime", "clock_getres",
    "clock_nanosleep", "exit_group", "epoll_wait", "epoll_ctl", "tgkill", "utimes", "vserver",
    "mbind", "set_mempolicy", "get_mempolicy", "mq_open", "mq_unlink", "mq_timedsend",
    "mq_timedreceive", "mq_notify", "mq_getsetattr", "kexec_load", "waitid", "add_key",
    "request_key", "keyctl", "ioprio_set", "ioprio_get", "inotify_init", "inotify_add_watch",
    "inotify_rm_watch", "migrate_pages", "openat", "mkdirat", "mknodat", "fchownat", "futimesat",
    "newfstatat", "unlinkat", "renameat", "linkat", "symlinkat", "readlinkat", "fchmodat",
    "faccessat", "pselect6", "ppoll", "unshare", "set_robust_list", "get_robust_list", "splice",
    "tee", "sync_file_range", "vmsplice", "move_pages", "utimensat", "epoll_pwait", "signalfd",
    "timerfd_create", "eventfd", "fallocate", "timerfd_settime", "timerfd_gettime", "accept4",
    "signalfd4", "eventfd2", "epoll_create1", "dup3", "pipe2", "inotify_init1", "preadv", "pwritev",
    "rt_tgsigqueueinfo", "perf_event_open", "recvmmsg", "fanotify_init", "fanotify_mark",
    "prlimit64", "name_to_handle_at", "open_by_handle_at", "clock_adjtime", "syncfs", "sendmmsg",
    "setns", "getcpu", "process_vm_readv", "process_vm_writev", "kcmp", "finit_module",
    "sched_setattr", "sched_getattr", "renameat2", "seccomp", "getrandom", "memfd_create",
    "kexec_file_load", "bpf", "execveat", "userfaultfd", "membarrier", "mlock2", "copy_file_range",
    "preadv2", "pwritev2", "pkey_mprotect", "pkey_alloc", "pkey_free", "statx", "io_pgetevents",
    "rseq", [434] = "pidfd_open", "clone3", "close_range", "openat2", "pidfd_getfd", "faccessat2",
};
// clang-format on

#define REGISTER_LIST(X)                                                                           \
  X(RAX, "rax", GENERAL, 8, 0)                                                                     \
  X(RBX, "rbx", GENERAL, 8, 3)                                                                     \
  X(RCX, "rcx", GENERAL, 8, 2)                                                                     \
  X(RDX, "rdx", GENERAL, 8, 1)                                                                     \
  X(RSI, "rsi", GENERAL, 8, 4)                                                                     \
  X(RDI, "rdi", GENERAL, 8, 5)                                                                     \
  X(RBP, "rbp", GENERAL, 8, 6)                                                                     \
  X(RSP, "rsp", GENERAL, 8, 7)                                                                     \
  X(R8, "r8", GENERAL, 8, 8)                                                                       \
  X(R9, "r9", GENERAL, 8, 9)                                                                       \
  X(R10, "r10", GENERAL, 8, 10)                                                                    \
  X(R11, "r11", GENERAL, 8, 11)                                                                    \
  X(R12, "r12", GENERAL, 8, 12)                                                                    \
  X(R13, "r13", GENERAL, 8, 13)                                                                    \
  X(R14, "r14", GENERAL, 8, 14)                                                                    \
  X(R15, "r15", GENERAL, 8, 15)                                                                    \
  X(RIP, "rip", COUNTER, 8, 16)                                                                    \
  X(EFLAGS, "eflags", FLAGS, 4, 49)                                                                \
  X(FS_BASE, "fs_base", THREAD, 8, 58)                                                             \
  X(MXCSR, "mxcsr", CONTROL, 4, 64)                                                                \
  X(FPCW, "fctrl", CONTROL, 2, 65)                                                                 \
  X(FPSW, "fstat", CONTROL, 2, 66)                                                                 \
  X(FPTAG, "ftag", CONTROL, 2, NO_REGISTER)                                                        \
  X(FIP, "fioff", CONTROL, 8, NO_REGISTER)                                                         \
  X(FDP, "fooff", CONTROL, 8, NO_REGISTER)                                                         \
  X(ST0, "st0", X87, 10, 33)                                                                       \
  X(ST1, "st1", X87, 10, 34)                                                                       \
  X(ST2, "st2", X87, 10, 35)                                                                       \
  X(ST3, "st3", X87, 10, 36)                                                                       \
  X(ST4, "st4", X87, 10, 37)                                                                       \
  X(ST5, "st5", X87, 10, 38)                                                                       \
  X(ST6, "st6", X87, 10, 39)                                                                       \
  X(ST7, "st7", X87, 10, 40)                                                                       \
  X(XMM0, "xmm0", VECTOR, 16, 17)                                                                  \
  X(XMM1, "xmm1", VECTOR, 16, 18)                                                                  \
  X(XMM2, "xmm2", VECTOR, 16, 19)                                                                  \
  X(XMM3, "xmm3", VECTOR, 16, 20)                                                                  \
  X(XMM4, "xmm4", VECTOR, 16, 21)                                                                  \
  X(XMM5, "xmm5", VECTOR, 16, 22)                                                                  \
  X(XMM6, "xmm6", VECTOR, 16, 23)                                                                  \
  X(XMM7, "xmm7", VECTOR, 16, 24)                                                                  \
  X(XMM8, "xmm8", VECTOR, 16, 25)                                                                  \
  X(XMM9, "xmm9", VECTOR, 16, 26)                                                                  \
  X(XMM10, "xmm10", VECTOR, 16, 27)                                                                \
  X(XMM11, "xmm11", VECTOR, 16, 28)                                                                \
  X(XMM12, "xmm12", VECTOR, 16, 29)                                                                \
  X(XMM13, "xmm13", VECTOR, 16, 30)                                                                \
  X(XMM14, "xmm14", VECTOR, 16, 31)                                                                \
  X(XMM15, "xmm15", VECTOR, 16, 32)

enum { REGISTER_LIST(AS_INDEX) REGISTER_COUNT };

static const RegisterInfo register_infos[] = {REGISTER_LIST(AS_INFO)};
static const int engine_registers[] = {REGISTER_LIST(AS_ENGINE_NUMBER)};

static void classify(const uint8_t *code, Classified *instruction) {
  x86_classify(code, true, instruction);
}

static void encode_status(const struct stat *status, Buffer *out) {
  const uint64_t words[18] = {status->st_dev,
                              status->st_ino,
                              status->st_nlink,
                              status->st_mode | (uint64_t)status->st_uid << 32,
                              status->st_gid,
                              status->st_rdev,
                              (uint64_t)status->st_size,
                              (uint64_t)status->st_blksize,
                              (uint64_t)status->st_blocks,
                              (uint64_t)status->st_atim.tv_sec,
                              (uint64_t)status->st_atim.tv_nsec,
                              (uint64_t)status->st_mtim.tv_sec,
                              (uint64_t)status->st_mtim.tv_nsec,
                              (uint64_t)status->st_ctim.tv_sec,
                              (uint64_t)status->st_ctim.tv_nsec};
  buffer_append(out, words, sizeof words);
}

const Platform x86_64_platform = {
    .cpu = {.machine = EM_X86_64,
            .model = "baseline x86-64 (SSE2)",
            .address_size = 8,
            .registers = register_infos,
            .register_count = REGISTER_COUNT,
            .counter = RIP,
            .stack_pointer = RSP,
            .frame_pointer = RBP,
            .flags = EFLAGS,
            .result = RAX,
            .floating_result = XMM0,
            .integer_arguments = {RDI, RSI, RDX, RCX, R8, R9},
            .integer_argument_count = 6,
            .first_floating_argument = XMM0,
            .floating_argument_count = 8,
            .thread_vector_offset = 8,
            .pushed_by_call = 8,
            .flag_names = x86_flag_names},
    .name = "x86_64",
    .cross_root = "/usr/x86_64-linux-gnu",
    .architecture = UC_ARCH_X86,
    .mode = UC_MODE_64,
    .engine_registers = engine_registers,
    .common_register_count = EFLAGS + 1,
    .prepare_engine = x86_prepare_engine,
    .classify = classify,
    .has_finished_repeating = x86_has_finished_repeating,
    .foresee = x86_foresee,
    .misalignment_signal = SIGSEGV,
    .aligned_thing = "vector operand",
    .signal_for_interrupt = x86_signal_for_interrupt,
    .perform = x86_perform,
    .stack_top = 0x7ffffffff000,
    .mapping_top = 0x7ffff7fff000,
    .movable_base = 0x555555554000,
    .hardware_capabilities = X86_BASELINE_FEATURES,
    .system_call_names = system_call_names,
    .system_call_count = COUNT_OF(system_call_names),
    .system_call_number = RAX,
    .system_call_arguments = {RDI, RSI, RDX, R10, R8, R9},
    .thread_pointer = FS_BASE,
    .encode_status = encode_status,
    .open_flags = X86_OPEN_FLAGS,
};

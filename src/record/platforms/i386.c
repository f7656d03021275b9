// Recording on i386: its registers, and Linux's numbers and layouts there.
#include <elf.h>
#include <signal.h>

#include "record/platforms/x86.h"

// clang-format off
static const char *const system_call_names[] = {
    "restart_syscall", "exit", "fork", "read", "write", "open", "close", "waitpid", "creat", "link",
    "unlink", "execve", "chdir", "time", "mknod", "chmod", "lchown", "break", "oldstat", "lseek",
    "getpid", "mount", "umount", "setuid", "getuid", "stime", "ptrace", "alarm", "oldfstat",
    "pause", "utime", "stty", "gtty", "access", "nice", "ftime", "sync", "kill", "rename", "mkdir",
    "rmdir", "dup", "pipe", "times", "prof", "brk", "setgid", "getgid", "signal", "geteuid",
    "getegid", "acct", "umount2", "lock", "ioctl", "fcntl", "mpx", "setpgid", "ulimit",
    "oldolduname", "umask", "chroot", "ustat", "dup2", "getppid", "getpgrp", "setsid", "sigaction",
    "sgetmask", "ssetmask", "setreuid", "setregid", "sigsuspend", "sigpending", "sethostname",
    "setrlimit", "getrlimit", "getrusage", "gettimeofday", "settimeofday", "getgroups", "setgroups",
    "select", "symlink", "oldlstat", "readlink", "uselib", "swapon", "reboot", "readdir", "mmap",
    "munmap", "truncate", "ftruncate", "fchmod", "fchown", "getpriority", "setpriority", "profil",
    "statfs", "fstatfs", "ioperm", "socketcall", "syslog", "setitimer", "getitimer", "stat",
    "lstat", "fstat", "olduname", "iopl", "vhangup", "idle", "vm86old", "wait4", "swapoff",
    "sysinfo", "ipc", "fsync", "sigreturn", "clone", "setdomainname", "uname", "modify_ldt",
    "adjtimex", "mprotect", "sigprocmask", "create_module", "init_module", "delete_module",
    "get_kernel_syms", "quotactl", "getpgid", "fchdir", "bdflush", "sysfs", "personality",
    "afs_syscall", "setfsuid", "setfsgid", "_llseek", "getdents", "_newselect", "flock", "msync",
    "readv", "writev", "getsid", "fdatasync", "_sysctl", "mlock", "munlock", "mlockall",
    "munlockall", "sched_setparam", "sched_getparam", "sched_setscheduler", "sched_getscheduler",
    "sched_yield", "sched_get_priority_max", "sched_get_priority_min", "sched_rr_get_interval",
    "nanosleep", "mremap", "setresuid", "getresuid", "vm86", "query_module", "poll", "nfsservctl",
    "setresgid", "getresgid", "prctl", "rt_sigreturn", "rt_sigaction", "rt_sigprocmask",
    "rt_sigpending", "rt_sigtimedwait", "rt_sigqueueinfo", "rt_sigsuspend", "pread64", "pwrite64",
    "chown", "getcwd", "capget", "capset", "sigaltstack", "sendfile", "getpmsg", "putpmsg", "vfork",
    "ugetrlimit", "mmap2", "truncate64", "ftruncate64", "stat64", "lstat64", "fstat64", "lchown32",
    "getuid32", "getgid32", "geteuid32", "getegid32", "setreuid32", "setregid32", "getgroups32",
    "setgroups32", "fchown32", "setresuid32", "getresuid32", "setresgid32", "getresgid32",
    "chown32", "setuid32", "setgid32", "setfsuid32", "setfsgid32", "pivot_root", "mincore",
    "madvise", "getdents64", "fcntl64", [224] = "gettid", "readahead", "setxattr", "lsetxattr",
    "fsetxattr", "getxattr", "lgetxattr", "fgetxattr", "listxattr", "llistxattr", "flistxattr",
    "removexattr", "lremovexattr", "fremovexattr", "tkill", "sendfile64", "futex",
    "sched_setaffinity", "sched_getaffinity", "set_thread_area", "get_thread_area", "io_setup",
    "io_destroy", "io_getevents", "io_submit", "io_cancel", "fadvise64", [252] = "exit_group",
    "lookup_dcookie", "epoll_create", "epoll_ctl", "epoll_wait", "remap_file_pages",
    "set_tid_address", "timer_create", "timer_settime", "timer_gettime", "timer_getoverrun",
    "timer_delete", "clock_settime", "clock_gettime", "clock_getres", "clock_nanosleep", "statfs64",
    "fstatfs64", "tgkill", "utimes", "fadvise64_64", "vserver", "mbind", "get_mempolicy",
    "set_mempolicy", "mq_open", "mq_unlink", "mq_timedsend", "mq_timedreceive", "mq_notify",
    "mq_getsetattr", "kexec_load", "waitid", [286] = "add_key", "request_key", "keyctl",
    "ioprio_set", "ioprio_get", "inotify_init", "inotify_add_watch", "inotify_rm_watch",
    "migrate_pages", "openat", "mkdirat", "mknodat", "fchownat", "futimesat", "fstatat64",
    "unlinkat", "renameat", "linkat", "symlinkat", "readlinkat", "fchmodat", "faccessat",
    "pselect6", "ppoll", "unshare", "set_robust_list", "get_robust_list", "splice",
    "sync_file_range", "tee", "vmsplice", "move_pages", "getcpu", "epoll_pwait", "utimensat",
    "signalfd", "timerfd_create", "eventfd", "fallocate", "timerfd_settime", "timerfd_gettime",
    "signalfd4", "eventfd2", "epoll_create1", "dup3", "pipe2", "inotify_init1", "preadv", "pwritev",
    "rt_tgsigqueueinfo", "perf_event_open", "recvmmsg", "fanotify_init", "fanotify_mark",
    "prlimit64", "name_to_handle_at", "open_by_handle_at", "clock_adjtime", "syncfs", "sendmmsg",
    "setns", "process_vm_readv", "process_vm_writev", "kcmp", "finit_module", "sched_setattr",
    "sched_getattr", "renameat2", "seccomp", "getrandom", "memfd_create", "bpf", "execveat",
    "socket", "socketpair", "bind", "connect", "listen", "accept4", "getsockopt", "setsockopt",
    "getsockname", "getpeername", "sendto", "sendmsg", "recvfrom", "recvmsg", "shutdown",
    "userfaultfd", "membarrier", "mlock2", "copy_file_range", "preadv2", "pwritev2",
    "pkey_mprotect", "pkey_alloc", "pkey_free", "statx", "arch_prctl", "io_pgetevents", "rseq",
    [393] = "semget", "semctl", "shmget", "shmctl", "shmat", "shmdt", "msgget", "msgsnd", "msgrcv",
    "msgctl", "clock_gettime64", "clock_settime64", "clock_adjtime64", "clock_getres_time64",
    "clock_nanosleep_time64", "timer_gettime64", "timer_settime64", "timerfd_gettime64",
    "timerfd_settime64", "utimensat_time64", "pselect6_time64", "ppoll_time64",
    [416] = "io_pgetevents_time64", "recvmmsg_time64", "mq_timedsend_time64",
    "mq_timedreceive_time64", "semtimedop_time64", "rt_sigtimedwait_time64", "futex_time64",
    "sched_rr_get_interval_time64", "pidfd_send_signal", "io_uring_setup", "io_uring_enter",
    "io_uring_register", "open_tree", "move_mount", "fsopen", "fsconfig", "fsmount", "fspick",
    "pidfd_open", "clone3", "close_range", "openat2", "pidfd_getfd", "faccessat2",
};
// clang-format on

#define REGISTER_LIST(X)                                                                           \
  X(EAX, "eax", GENERAL, 4, 0)                                                                     \
  X(EBX, "ebx", GENERAL, 4, 3)                                                                     \
  X(ECX, "ecx", GENERAL, 4, 1)                                                                     \
  X(EDX, "edx", GENERAL, 4, 2)                                                                     \
  X(ESI, "esi", GENERAL, 4, 6)                                                                     \
  X(EDI, "edi", GENERAL, 4, 7)                                                                     \
  X(EBP, "ebp", GENERAL, 4, 5)                                                                     \
  X(ESP, "esp", GENERAL, 4, 4)                                                                     \
  X(EIP, "eip", COUNTER, 4, 8)                                                                     \
  X(EFLAGS, "eflags", FLAGS, 4, 9)                                                                 \
  X(INVALID, "gs_base", THREAD, 4, NO_REGISTER)                                                    \
  X(MXCSR, "mxcsr", CONTROL, 4, 39)                                                                \
  X(FPCW, "fctrl", CONTROL, 2, 37)                                                                 \
  X(FPSW, "fstat", CONTROL, 2, 38)                                                                 \
  X(FPTAG, "ftag", CONTROL, 2, NO_REGISTER)                                                        \
  X(FIP, "fioff", CONTROL, 8, NO_REGISTER)                                                         \
  X(FDP, "fooff", CONTROL, 8, NO_REGISTER)                                                         \
  X(ST0, "st0", X87, 10, 11)                                                                       \
  X(ST1, "st1", X87, 10, 12)                                                                       \
  X(ST2, "st2", X87, 10, 13)                                                                       \
  X(ST3, "st3", X87, 10, 14)                                                                       \
  X(ST4, "st4", X87, 10, 15)                                                                       \
  X(ST5, "st5", X87, 10, 16)                                                                       \
  X(ST6, "st6", X87, 10, 17)                                                                       \
  X(ST7, "st7", X87, 10, 18)                                                                       \
  X(XMM0, "xmm0", VECTOR, 16, 21)                                                                  \
  X(XMM1, "xmm1", VECTOR, 16, 22)                                                                  \
  X(XMM2, "xmm2", VECTOR, 16, 23)                                                                  \
  X(XMM3, "xmm3", VECTOR, 16, 24)                                                                  \
  X(XMM4, "xmm4", VECTOR, 16, 25)                                                                  \
  X(XMM5, "xmm5", VECTOR, 16, 26)                                                                  \
  X(XMM6, "xmm6", VECTOR, 16, 27)                                                                  \
  X(XMM7, "xmm7", VECTOR, 16, 28)

enum { REGISTER_LIST(AS_INDEX) REGISTER_COUNT };

static const RegisterInfo register_infos[] = {REGISTER_LIST(AS_INFO)};
static const int engine_registers[] = {REGISTER_LIST(AS_ENGINE_NUMBER)};

static void classify(const uint8_t *code, Classified *instruction) {
  x86_classify(code, false, instruction);
}

// The base of %gs is set directly, so that no table of segments need lie in the program's memory.
static void set_thread_pointer(uc_engine *engine, uint64_t address) {
  const uint32_t gs_base = 0xc0000101;
  uc_reg_write(engine, UC_X86_REG_MSR, &(uc_x86_msr){gs_base, address});
}

// As a struct stat64.
static void encode_status(const struct stat *status, Buffer *out) {
  const struct __attribute__((packed)) {
    uint64_t device;
    uint32_t padding, short_inode, mode, links, user, group;
    uint64_t special_device;
    uint32_t more_padding;
    int64_t size;
    uint32_t block_size;
    int64_t blocks;
    uint32_t times[6];
    uint64_t inode;
  } fields = {status->st_dev,
              0,
              (uint32_t)status->st_ino,
              status->st_mode,
              (uint32_t)status->st_nlink,
              status->st_uid,
              status->st_gid,
              status->st_rdev,
              0,
              status->st_size,
              (uint32_t)status->st_blksize,
              status->st_blocks,
              {(uint32_t)status->st_atim.tv_sec, (uint32_t)status->st_atim.tv_nsec,
               (uint32_t)status->st_mtim.tv_sec, (uint32_t)status->st_mtim.tv_nsec,
               (uint32_t)status->st_ctim.tv_sec, (uint32_t)status->st_ctim.tv_nsec},
              status->st_ino};
  buffer_append(out, &fields, sizeof fields);
}

const Platform i386_platform = {
    .cpu = {.machine = EM_386,
            .model = "i686 with SSE2",
            .address_size = 4,
            .registers = register_infos,
            .register_count = REGISTER_COUNT,
            .counter = EIP,
            .stack_pointer = ESP,
            .frame_pointer = EBP,
            .flags = EFLAGS,
            .result = EAX,
            .floating_result = ST0,
            .thread_vector_offset = 4,
            .pushed_by_call = 4,
            .flag_names = x86_flag_names},
    .name = "i686",
    .cross_root = "/usr/i686-linux-gnu",
    .architecture = UC_ARCH_X86,
    .mode = UC_MODE_32,
    .engine_registers = engine_registers,
    .common_register_count = EFLAGS + 1,
    .prepare_engine = x86_prepare_engine,
    .set_thread_pointer = set_thread_pointer,
    .classify = classify,
    .has_finished_repeating = x86_has_finished_repeating,
    .foresee = x86_foresee,
    .misalignment_signal = SIGSEGV,
    .aligned_thing = "vector operand",
    .signal_for_interrupt = x86_signal_for_interrupt,
    .perform = x86_perform,
    .stack_top = 0xffffe000,
    .mapping_top = 0xf7ffe000,
    .movable_base = 0x56555000,
    .hardware_capabilities = X86_BASELINE_FEATURES,
    .system_call_names = system_call_names,
    .system_call_count = COUNT_OF(system_call_names),
    .system_call_number = EAX,
    .system_call_arguments = {EBX, ECX, EDX, ESI, EDI, EBP},
    .thread_pointer = EIP + AFTER_THREAD,
    .encode_status = encode_status,
    .open_flags = X86_OPEN_FLAGS,
};

// Recording on AArch64: registers, the instructions that need care, and Linux's numbers and
// layouts.
//
// The processor is an Armv8.0 one. The emulator runs in the kernel's mode, so what only the kernel
// may do is refused here.
#include <elf.h>
#include <signal.h>

#include "record/machine.h"

// clang-format off
static const char *const system_call_names[] = {
    "io_setup", "io_destroy", "io_submit", "io_cancel", "io_getevents", "setxattr", "lsetxattr",
    "fsetxattr", "getxattr", "lgetxattr", "fgetxattr", "listxattr", "llistxattr", "flistxattr",
    "removexattr", "lremovexattr", "fremovexattr", "getcwd", "lookup_dcookie", "eventfd2",
    "epoll_create1", "epoll_ctl", "epoll_pwait", "dup", "dup3", "fcntl", "inotify_init1",
    "inotify_add_watch", "inotify_rm_watch", "ioctl", "ioprio_set", "ioprio_get", "flock",
    "mknodat", "mkdirat", "unlinkat", "symlinkat", "linkat", "renameat", "umount2", "mount",
    "pivot_root", "nfsservctl", "statfs", "fstatfs", "truncate", "ftruncate", "fallocate",
    "faccessat", "chdir", "fchdir", "chroot", "fchmod", "fchmodat", "fchownat", "fchown", "openat",
    "close", "vhangup", "pipe2", "quotactl", "getdents64", "lseek", "read", "write", "readv",
    "writev", "pread64", "pwrite64", "preadv", "pwritev", "sendfile", "pselect6", "ppoll",
    "signalfd4", "vmsplice", "splice", "tee", "readlinkat", "newfstatat", "fstat", "sync", "fsync",
    "fdatasync", "sync_file_range", "timerfd_create", "timerfd_settime", "timerfd_gettime",
    "utimensat", "acct", "capget", "capset", "personality", "exit", "exit_group", "waitid",
    "set_tid_address", "unshare", "futex", "set_robust_list", "get_robust_list", "nanosleep",
    "getitimer", "setitimer", "kexec_load", "init_module", "delete_module", "timer_create",
    "timer_gettime", "timer_getoverrun", "timer_settime", "timer_delete", "clock_settime",
    "clock_gettime", "clock_getres", "clock_nanosleep", "syslog", "ptrace", "sched_setparam",
    "sched_setscheduler", "sched_getscheduler", "sched_getparam", "sched_setaffinity",
    "sched_getaffinity", "sched_yield", "sched_get_priority_max", "sched_get_priority_min",
    "sched_rr_get_interval", "restart_syscall", "kill", "tkill", "tgkill", "sigaltstack",
    "rt_sigsuspend", "rt_sigaction", "rt_sigprocmask", "rt_sigpending", "rt_sigtimedwait",
    "rt_sigqueueinfo", "rt_sigreturn", "setpriority", "getpriority", "reboot", "setregid", "setgid",
    "setreuid", "setuid", "setresuid", "getresuid", "setresgid", "getresgid", "setfsuid",
    "setfsgid", "times", "setpgid", "getpgid", "getsid", "setsid", "getgroups", "setgroups",
    "uname", "sethostname", "setdomainname", "getrlimit", "setrlimit", "getrusage", "umask",
    "prctl", "getcpu", "gettimeofday", "settimeofday", "adjtimex", "getpid", "getppid", "getuid",
    "geteuid", "getgid", "getegid", "gettid", "sysinfo", "mq_open", "mq_unlink", "mq_timedsend",
    "mq_timedreceive", "mq_notify", "mq_getsetattr", "msgget", "msgctl", "msgrcv", "msgsnd",
    "semget", "semctl", "semtimedop", "semop", "shmget", "shmctl", "shmat", "shmdt", "socket",
    "socketpair", "bind", "listen", "accept", "connect", "getsockname", "getpeername", "sendto",
    "recvfrom", "setsockopt", "getsockopt", "shutdown", "sendmsg", "recvmsg", "readahead", "brk",
    "munmap", "mremap", "add_key", "request_key", "keyctl", "clone", "execve", "mmap", "fadvise64",
    "swapon", "swapoff", "mprotect", "msync", "mlock", "munlock", "mlockall", "munlockall",
    "mincore", "madvise", "remap_file_pages", "mbind", "get_mempolicy", "set_mempolicy",
    "migrate_pages", "move_pages", "rt_tgsigqueueinfo", "perf_event_open", "accept4", "recvmmsg",
    [260] = "wait4", "prlimit64", "fanotify_init", "fanotify_mark", "name_to_handle_at",
    "open_by_handle_at", "clock_adjtime", "syncfs", "setns", "sendmmsg", "process_vm_readv",
    "process_vm_writev", "kcmp", "finit_module", "sched_setattr", "sched_getattr", "renameat2",
    "seccomp", "getrandom", "memfd_create", "bpf", "execveat", "userfaultfd", "membarrier",
    "mlock2", "copy_file_range", "preadv2", "pwritev2", "pkey_mprotect", "pkey_alloc", "pkey_free",
    "statx", "io_pgetevents", "rseq", "kexec_file_load", [424] = "pidfd_send_signal",
    "io_uring_setup", "io_uring_enter", "io_uring_register", "open_tree", "move_mount", "fsopen",
    "fsconfig", "fsmount", "fspick", "pidfd_open", "clone3", "close_range", "openat2",
    "pidfd_getfd", "faccessat2",
};
// clang-format on

// ---- Registers

enum { X0, X8 = 8, X29 = 29, X30, SP, PC, CPSR, TPIDR, FPSR, FPCR, V0, REGISTER_COUNT = V0 + 32 };

// clang-format off
#define UP_TO_30(X) \
  X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) \
  X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29) X(30)

#define GENERAL_INFO(n) {"x" #n, REGISTER_GENERAL, 8, 8 * (n), n},
#define VECTOR_INFO(n) {"v" #n, REGISTER_VECTOR, 16, 8 * V0 + 16 * (n), 64 + (n)},
static const RegisterInfo register_infos[] = {
    UP_TO_30(GENERAL_INFO)
    {"sp", REGISTER_GENERAL, 8, 8 * SP, 31},
    {"pc", REGISTER_COUNTER, 8, 8 * PC, 32},
    {"cpsr", REGISTER_FLAGS, 4, 8 * CPSR, NO_REGISTER},
    {"tpidr", REGISTER_THREAD, 8, 8 * TPIDR, NO_REGISTER},
    {"fpsr", REGISTER_CONTROL, 4, 8 * FPSR, NO_REGISTER},
    {"fpcr", REGISTER_CONTROL, 4, 8 * FPCR, NO_REGISTER},
    UP_TO_30(VECTOR_INFO) VECTOR_INFO(31)};

#define GENERAL_NUMBER(n) UC_ARM64_REG_X##n,
#define VECTOR_NUMBER(n) UC_ARM64_REG_Q##n,
static const int engine_registers[] = {
    UP_TO_30(GENERAL_NUMBER)
    UC_ARM64_REG_SP, UC_ARM64_REG_PC, UC_ARM64_REG_NZCV, UC_ARM64_REG_TPIDR_EL0,
    UC_ARM64_REG_FPSR, UC_ARM64_REG_FPCR,
    UP_TO_30(VECTOR_NUMBER) VECTOR_NUMBER(31)};
// clang-format on

static const char *const flag_names[32] = {[28] = "V", [29] = "C", [30] = "Z", [31] = "N"};

static void prepare_engine(uc_engine *engine) {
  uint64_t allows_floating = 3 << 20;
  uc_reg_write(engine, UC_ARM64_REG_CPACR_EL1, &allows_floating);
}

// ---- Instructions

// The bits from 5 to 19 of mrs and msr.
enum {
  CACHE_TYPE = 0x5801,
  ZEROING_SIZE = 0x5807,
  CONDITION_FLAGS = 0x5a10,
  FLOATING_CONTROL = 0x5a20,
  FLOATING_STATUS = 0x5a21,
  THREAD_POINTER = 0x5e82,
  COUNTER_FREQUENCY = 0x5f00,
  COUNTER = 0x5f02
};

#define READ_OF(system_register) (0xd5300000 | (system_register) << 5)
#define WRITE_OF(system_register) (0xd5100000 | (system_register) << 5)

// The first row that matches counts.
static const struct {
  uint32_t mask;
  uint32_t bits;
  InstructionKind kind;
  Handling handling;
} patterns[] = {
    {0xfc000000, 0x94000000, .kind = INSTRUCTION_CALL},   // bl
    {0xfffffc1f, 0xd63f0000, .kind = INSTRUCTION_CALL},   // blr
    {0xfffffc1f, 0xd65f0000, .kind = INSTRUCTION_RETURN}, // ret
    {0xfffffc1f, 0xd61f0000, .kind = INSTRUCTION_INDIRECT_JUMP},
    {0xffe0001f, 0xd4000001, INSTRUCTION_SYSTEM_CALL, HANDLING_PERFORMED},
    {0xffe0001f, 0xd4200000, .handling = HANDLING_TRAP},      // brk
    {0xff000000, 0xd4000000, .handling = HANDLING_ILLEGAL},   // other exceptions
    {0xffdfffff, 0xd69f03e0, .handling = HANDLING_ILLEGAL},   // returns from them
    {0xffff0000, 0x00000000, .handling = HANDLING_ILLEGAL},   // udf
    {0xffffff9f, 0xd503201f, .handling = HANDLING_PERFORMED}, // waits, which would stop the engine
    {0xffffe01f, 0xd503201f, .handling = HANDLING_EMULATED},  // other hints, and barriers
    {0xffffffe0, READ_OF(ZEROING_SIZE), .handling = HANDLING_PERFORMED},
    {0xffffffe0, READ_OF(COUNTER), .handling = HANDLING_PERFORMED},
    {0xffffffe0, READ_OF(COUNTER_FREQUENCY), .handling = HANDLING_PERFORMED},
    {0xffffffe0, READ_OF(CACHE_TYPE), .handling = HANDLING_EMULATED},
    {0xffdfffe0, WRITE_OF(CONDITION_FLAGS), .handling = HANDLING_EMULATED}, // and reads
    {0xffdfffe0, WRITE_OF(FLOATING_CONTROL), .handling = HANDLING_EMULATED},
    {0xffdfffe0, WRITE_OF(FLOATING_STATUS), .handling = HANDLING_EMULATED},
    {0xffdfffe0, WRITE_OF(THREAD_POINTER), .handling = HANDLING_EMULATED},
    {0xfffffae0, 0xd50b7a20, .handling = HANDLING_EMULATED},    // cleaning the data cache
    {0xffffffe0, 0xd50b7520, .handling = HANDLING_EMULATED},    // ic ivau
    {0xffc00000, 0xd5000000, .handling = HANDLING_UNSUPPORTED}, // other system instructions
    {0x3b000000, 0x18000000, .handling = HANDLING_EMULATED},    // the load of a literal
    {0xfec00000, 0xf8800000, .handling = HANDLING_EMULATED},    // prfm
    {0x0a0003e0, 0x080003e0, .handling = HANDLING_ALIGNED},     // any other access through sp
};

static void classify(const uint8_t *code, Classified *instruction) {
  const uint32_t vector_bits = 0x0c000000;
  const uint32_t nop = 0xd503201f;
  uint32_t word = load32(code);
  instruction->uses_floating = (word & vector_bits) == vector_bits || word >> 24 == nop >> 24;
  for (size_t i = 0; word != nop && i < COUNT_OF(patterns); i++) {
    if ((word & patterns[i].mask) != patterns[i].bits) continue;
    instruction->kind = patterns[i].kind;
    instruction->handling = patterns[i].handling;
    return;
  }
}

static Verdict foresee(Machine *machine, const uint8_t *code, Outcome *outcome) {
  (void)code;
  outcome->address = machine_register(machine, SP);
  return outcome->address % STRICT_ALIGNMENT ? VERDICT_MISALIGNED : VERDICT_RUNS;
}

static int signal_for_interrupt(uint32_t number) {
  enum { UNDEFINED = 1 };
  return number == UNDEFINED ? 0 : SIGBUS;
}

// The emulator's `dc zva` writes without telling, so the program is told not to use it. The counter
// counts instructions, so that runs agree.
static void perform(const Cpu *cpu, const uint8_t *code, Registers *registers, Time time) {
  enum { ZEROING_PROHIBITED = 0x14, TICKS_A_SECOND = 1000 * 1000 * 1000 };
  uint32_t word = load32(code);
  int destination = (int)(word % 32);
  if (destination == SP) return; // which here means that the value is dropped
  word -= word % 32;
  if (word == READ_OF(ZEROING_SIZE)) register_set(cpu, registers, destination, ZEROING_PROHIBITED);
  if (word == READ_OF(COUNTER)) register_set(cpu, registers, destination, time);
  if (word == READ_OF(COUNTER_FREQUENCY)) register_set(cpu, registers, destination, TICKS_A_SECOND);
}

// ---- Linux

static void encode_status(const struct stat *status, Buffer *out) {
  const uint64_t words[16] = {status->st_dev,
                              status->st_ino,
                              status->st_mode | (uint64_t)status->st_nlink << 32,
                              status->st_uid | (uint64_t)status->st_gid << 32,
                              status->st_rdev,
                              0,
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

enum { HAS_FLOATING = 1, HAS_VECTORS = 2 };

const Platform aarch64_platform = {
    .cpu = {.machine = EM_AARCH64,
            .model = "baseline AArch64 (Armv8.0)",
            .address_size = 8,
            .registers = register_infos,
            .register_count = REGISTER_COUNT,
            .counter = PC,
            .stack_pointer = SP,
            .frame_pointer = X29,
            .flags = CPSR,
            .result = X0,
            .floating_result = V0,
            .integer_arguments = {0, 1, 2, 3, 4, 5, 6, 7},
            .integer_argument_count = 8,
            .first_floating_argument = V0,
            .floating_argument_count = 8,
            .flag_names = flag_names},
    .name = "aarch64",
    .cross_root = "/usr/aarch64-linux-gnu",
    .architecture = UC_ARCH_ARM64,
    .mode = UC_MODE_ARM,
    .engine_registers = engine_registers,
    .common_register_count = CPSR + 1,
    .prepare_engine = prepare_engine,
    .classify = classify,
    .foresee = foresee,
    .misalignment_signal = SIGBUS,
    .aligned_thing = "stack pointer",
    .signal_for_interrupt = signal_for_interrupt,
    .perform = perform,
    .stack_top = 0x8000000000, // as with 39-bit addresses, which every kernel can be built for
    .mapping_top = 0x7ff8000000,
    .movable_base = 0x5555550000,
    .hardware_capabilities = HAS_FLOATING | HAS_VECTORS,
    .system_call_names = system_call_names,
    .system_call_count = COUNT_OF(system_call_names),
    .system_call_number = X8,
    .system_call_arguments = {0, 1, 2, 3, 4, 5},
    .thread_pointer = TPIDR,
    .encode_status = encode_status,
    .open_flags = {.direct = 0200000,
                   .large_file = 0400000,
                   .directory = 040000,
                   .no_follow = 0100000},
};

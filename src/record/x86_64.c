// Recording on x86-64: registers, the instructions that need care, and Linux's numbering.
//
// The program is told of a baseline processor, so the C library picks its SSE2 routines. The
// emulator would run some later instructions wrongly without a word, so those are refused here.
#include <elf.h>
#include <fcntl.h>
#include <signal.h>

#include "record/platform.h"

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

// ---- Registers

// Each has a slot of its own in Registers, of 8 or 16 bytes. The x87 status comes before the x87
// stack, since it says where the top is.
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

#define AS_INDEX(id, name, kind, size, dwarf) id,
enum { REGISTER_LIST(AS_INDEX) REGISTER_COUNT };

#define SLOT(id) (8 * ((id) <= ST0 ? (id) : 2 * (id)-ST0))
#define AS_INFO(id, name, kind, size, dwarf) {name, REGISTER_##kind, size, SLOT(id), dwarf},
static const RegisterInfo register_infos[] = {REGISTER_LIST(AS_INFO)};

#define AS_ENGINE_NUMBER(id, name, kind, size, dwarf) UC_X86_REG_##id,
static const int engine_registers[] = {REGISTER_LIST(AS_ENGINE_NUMBER)};

static const char *const flag_names[32] = {[0] = "CF", [2] = "PF", [4] = "AF",  [6] = "ZF",
                                           [7] = "SF", [9] = "IF", [10] = "DF", [11] = "OF"};

enum { CARRY_FLAG = 0x01, ZERO_FLAG = 0x40, OVERFLOW_FLAG = 0x800 };

static uint64_t get(const Registers *registers, int index) {
  return register_value(&x86_64_platform.cpu, registers, index);
}

static void set(Registers *registers, int index, uint64_t value) {
  register_set(&x86_64_platform.cpu, registers, index, value);
}

static uint64_t engine_value(uc_engine *engine, int index) {
  uint64_t value = 0;
  uc_reg_read(engine, engine_registers[index], &value);
  return value;
}

// Without the first bit, fxsave leaves out the vector registers, and lazy binding destroys them.
static void prepare_engine(uc_engine *engine) {
  enum { CR4_OSFXSR = 1 << 9, CR4_OSXMMEXCPT = 1 << 10 };
  uint64_t control = CR4_OSFXSR | CR4_OSXMMEXCPT;
  uc_reg_write(engine, UC_X86_REG_CR4, &control);
}

static void prepare_registers(Registers *registers) {
  set(registers, EFLAGS, 0x202); // interrupts are on
  set(registers, MXCSR, 0x1f80); // no traps, round to nearest
  set(registers, FPCW, 0x37f);   // the same, at full precision
  set(registers, FPTAG, 0xffff); // the stack is empty
}

// ---- Instructions

enum {
  ESCAPE = 0x0f,
  X87_ARITHMETIC = 0xd9,
  X87_AND_POP = 0xdf,
  SYSCALL = 0x05,
  RDTSC = 0x31,
  CPUID = 0xa2
};

typedef struct {
  bool has_operand_size;
  bool has_repeat;
  bool has_other_address; // a segment or a 32-bit address
  uint8_t rex;
  const uint8_t *opcode;
} Prefixes;

static bool is_between(unsigned byte, unsigned low, unsigned high) {
  return byte >= low && byte <= high;
}

static bool is_among(unsigned byte, const char *bytes) { return byte && strchr(bytes, (int)byte); }

static Prefixes read_prefixes(const uint8_t *code) {
  enum { MAX_PREFIXES = MAX_INSTRUCTION_LENGTH - 4 };
  Prefixes prefixes = {.opcode = code};
  for (; prefixes.opcode < code + MAX_PREFIXES; prefixes.opcode++) {
    uint8_t byte = *prefixes.opcode;
    if (byte == 0x66) {
      prefixes.has_operand_size = true;
    } else if (byte == 0xf2 || byte == 0xf3) {
      prefixes.has_repeat = true;
    } else if (is_among(byte, "\x64\x65\x67")) {
      prefixes.has_other_address = true;
    } else if (is_between(byte, 0x40, 0x4f)) {
      prefixes.rex = byte;
    } else if (!is_among(byte, "\x26\x2e\x36\x3e\xf0")) {
      break;
    }
  }
  return prefixes;
}

static bool names_memory(uint8_t modrm) { return modrm >> 6 != 3; }
static unsigned opcode_extension(uint8_t modrm) { return modrm >> 3 & 7; }

static bool is_one_register(uint8_t modrm) {
  return !names_memory(modrm) && opcode_extension(modrm) == modrm % 8U;
}

static bool is_plain_memory(const Prefixes *prefixes, uint8_t modrm) {
  return names_memory(modrm) && !prefixes->has_other_address;
}

// Whether the operand of this two-byte opcode is a whole vector, and is not allowed to be anywhere.
static bool needs_alignment(const Prefixes *prefixes, uint8_t opcode) {
  if (prefixes->has_repeat) return false;
  if (is_among(opcode, "\x14\x15\x28\x29\x2b\x5b\xc2\xc6")) return true;
  if (is_between(opcode, 0x51, 0x5f) && opcode != 0x5a) return true;
  if (!prefixes->has_operand_size) return false;
  return is_between(opcode, 0x60, 0x6d) || is_among(opcode, "\x6f\x70\x74\x75\x76\x7f") ||
         (opcode > 0xd0 && opcode != 0xd6);
}

static void classify_escaped(const Prefixes *prefixes, Classified *instruction) {
  uint8_t opcode = prefixes->opcode[1];
  uint8_t modrm = prefixes->opcode[2];
  bool is_integer = is_between(opcode, 0x18, 0x1f) || is_between(opcode, 0x40, 0x4f) ||
                    (is_between(opcode, 0x80, 0xc1) && opcode != 0xae);
  instruction->uses_floating = !is_integer;
  if (opcode == SYSCALL) instruction->kind = INSTRUCTION_SYSTEM_CALL;
  if (opcode == SYSCALL || opcode == RDTSC || opcode == CPUID) {
    instruction->handling = HANDLING_PERFORMED;
  } else if (is_among(opcode, "\x0b\xb9\xff")) { // ud2, ud1, ud0
    instruction->handling = HANDLING_ILLEGAL;
  } else if (is_among(opcode, "\x06\x07\x08\x09\x20\x21\x22\x23\x30\x32\x33\x35")) {
    instruction->handling = HANDLING_PRIVILEGED; // control registers, caches and the like
  } else if (opcode <= 0x03 || opcode == 0x34 || (opcode == 0xc7 && !names_memory(modrm))) {
    instruction->handling = HANDLING_UNSUPPORTED; // descriptor tables, sysenter, rdrand
  } else if (opcode == 0x38 && is_between(modrm, 0x01, 0x07) && modrm != 0x04 &&
             is_one_register(prefixes->opcode[3])) {
    instruction->handling =
        HANDLING_UNSUPPORTED; // the emulator adds a vector across itself wrongly
  } else if (is_among(opcode, "\xa4\xa5\xac\xad") && is_plain_memory(prefixes, modrm)) {
    instruction->handling = HANDLING_CORRECTED; // shld and shrd
  } else if (needs_alignment(prefixes, opcode) && is_plain_memory(prefixes, modrm)) {
    instruction->handling = HANDLING_ALIGNED;
  }
}

// The emulator works these out in double precision only, so the host's own x87 does them.
#define INEXACT_X87_LIST(X)                                                                        \
  X(0xf0, "f2xm1")                                                                                 \
  X(0xf1, "fyl2x")                                                                                 \
  X(0xf2, "fptan")                                                                                 \
  X(0xf3, "fpatan")                                                                                \
  X(0xf4, "fxtract")                                                                               \
  X(0xf5, "fprem1")                                                                                \
  X(0xf8, "fprem")                                                                                 \
  X(0xf9, "fyl2xp1")                                                                               \
  X(0xfb, "fsincos")                                                                               \
  X(0xfd, "fscale")                                                                                \
  X(0xfe, "fsin")                                                                                  \
  X(0xff, "fcos")

#ifdef __x86_64__
#define INEXACT_X87_HANDLING HANDLING_PERFORMED
#define RUN_ON_HOST(name, image) __asm__ volatile("frstor %0\n" name "\nfnsave %0" : "+m"(image))
#else
#define INEXACT_X87_HANDLING HANDLING_UNSUPPORTED
#define RUN_ON_HOST(name, image) (void)(image)
#endif

static bool is_inexact_x87(uint8_t operation) {
#define AS_BYTE(byte, name) byte,
  static const uint8_t operations[] = {INEXACT_X87_LIST(AS_BYTE)};
  return memchr(operations, operation, sizeof operations);
}

// fcomi and its kin, which the emulator lets keep three flags that they should clear.
static bool is_x87_comparison(const uint8_t *opcode) {
  return (opcode[0] == 0xdb || opcode[0] == X87_AND_POP) && is_between(opcode[1], 0xe8, 0xf7);
}

static void classify(const uint8_t *code, Classified *instruction) {
  Prefixes prefixes = read_prefixes(code);
  uint8_t opcode = prefixes.opcode[0];
  unsigned extension = opcode_extension(prefixes.opcode[1]);
  instruction->uses_floating = is_between(opcode, 0xd8, 0xdf);
  if (opcode == ESCAPE) {
    classify_escaped(&prefixes, instruction);
  } else if (opcode == 0xe8 || (opcode == 0xff && extension == 2)) {
    instruction->kind = INSTRUCTION_CALL;
  } else if (opcode == 0xc2 || opcode == 0xc3) {
    instruction->kind = INSTRUCTION_RETURN;
  } else if (opcode == 0xff && extension == 4) {
    instruction->kind = INSTRUCTION_INDIRECT_JUMP;
  } else if (prefixes.has_repeat && is_among(opcode, "\xa4\xa5\xa6\xa7\xaa\xab\xac\xad\xae\xaf")) {
    instruction->handling = HANDLING_REPEATED;
  } else if (opcode == X87_ARITHMETIC && is_inexact_x87(prefixes.opcode[1])) {
    instruction->handling = INEXACT_X87_HANDLING;
  } else if (is_among(opcode, "\xd2\xd3") && extension >= 4 &&
             is_plain_memory(&prefixes, prefixes.opcode[1])) {
    instruction->handling = HANDLING_CORRECTED; // a shift by %cl
  } else if (is_x87_comparison(prefixes.opcode)) {
    instruction->handling = HANDLING_PERFORMED;
  } else if (is_among(opcode, "\x6c\x6d\x6e\x6f\xe4\xe5\xe6\xe7\xec\xed\xee\xef\xf4\xfa\xfb")) {
    instruction->handling = HANDLING_PRIVILEGED; // ports, hlt, cli, sti
  } else if (opcode == 0xcc) {
    instruction->handling = HANDLING_TRAP;
  } else if (is_among(opcode, "\x62\xc4\xc5\x8e\xca\xcb\xcd\xcf")) {
    instruction->handling = HANDLING_UNSUPPORTED; // AVX and BMI, segments, int
  }
}

static bool has_finished_repeating(uc_engine *engine) { return engine_value(engine, RCX) == 0; }

// `number` is as in an encoding, and `rex_bit` the bit of the prefix that extends it.
static uint64_t encoded_register(uc_engine *engine, unsigned number, unsigned rex_bit) {
  static const uint8_t first_eight[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI};
  return engine_value(engine, rex_bit ? R8 + (int)number : first_eight[number]);
}

static uint64_t operand_address(uc_engine *engine, const uint8_t *code, uint64_t next) {
  enum { REX_BASE = 1, REX_INDEX = 2, USES_SIB = 4, NO_INDEX = 4, NO_BASE = 5 };
  Prefixes prefixes = read_prefixes(code);
  const uint8_t *byte = prefixes.opcode + (*prefixes.opcode == ESCAPE ? 2 : 1);
  unsigned mode = *byte >> 6;
  unsigned base = *byte++ & 7;
  uint64_t address = mode == 0 && base == NO_BASE ? next : 0;
  if (base == USES_SIB) {
    unsigned index = *byte >> 3 & 7;
    if (index != NO_INDEX || prefixes.rex & REX_INDEX) {
      address = encoded_register(engine, index, prefixes.rex & REX_INDEX) << (*byte >> 6);
    }
    base = *byte++ & 7;
  }
  bool has_base = mode != 0 || base != NO_BASE;
  if (has_base) address += encoded_register(engine, base, prefixes.rex & REX_BASE);
  if (mode == 1) address += (uint64_t)(int8_t)*byte;
  if (mode == 2 || !has_base) address += (uint64_t)(int32_t)load32(byte);
  return address;
}

// The carry is the last bit that leaves the operand, and a count of zero changes no flag.
static Correction correction_for(uc_engine *engine, const uint8_t *code, uint8_t length,
                                 uint64_t operand) {
  enum { REX_WIDE = 8, LEFT_DOUBLE = 0xa5, LEFT = 4, RIGHT = 5, RIGHT_SIGNED = 7 };
  Prefixes prefixes = read_prefixes(code);
  bool is_double = *prefixes.opcode == ESCAPE;
  uint8_t opcode = prefixes.opcode[is_double];
  unsigned way = !is_double              ? opcode_extension(prefixes.opcode[1])
                 : opcode <= LEFT_DOUBLE ? LEFT
                                         : RIGHT;
  unsigned bits = opcode == 0xd2              ? 8
                  : prefixes.rex & REX_WIDE   ? 64
                  : prefixes.has_operand_size ? 16
                                              : 32;
  uint64_t count = is_double && opcode % 2 == 0 ? code[length - 1] : engine_value(engine, RCX);
  count %= MAX(bits, 32);
  if (count == 0) return (Correction){0};
  uint64_t top = operand >> (bits - 1) & 1;
  uint64_t extended =
      way == RIGHT_SIGNED ? (uint64_t)sign_extend(operand, bits) : zero_extend(operand, bits);
  bool is_right = way == RIGHT || way == RIGHT_SIGNED;
  uint64_t carry = (is_right ? extended >> (count - 1) : extended << (count - 1) >> (bits - 1)) & 1;
  uint64_t overflow = way == RIGHT ? top : is_right ? 0 : top ^ (operand >> (bits - 2) & 1);
  return (Correction){CARRY_FLAG | OVERFLOW_FLAG, carry * CARRY_FLAG | overflow * OVERFLOW_FLAG};
}

static int signal_for_interrupt(uint32_t number) {
  enum { DIVIDE_ERROR = 0, DEBUG = 1, X87_ERROR = 16 };
  if (number == DEBUG) return SIGTRAP;
  return number == DIVIDE_ERROR || number == X87_ERROR ? SIGFPE : SIGSEGV;
}

// x87, the time stamp counter, cmpxchg8b, cmov, MMX, fxsave, SSE and SSE2.
enum { BASELINE_FEATURES = 0x07808111 };

static void perform_cpuid(Registers *registers) {
  static const uint32_t leaves[][5] = {
      // leaf, eax, ebx, ecx, edx
      {0, 1, 0x68747541, 0x444d4163, 0x69746e65}, // "AuthenticAMD", the first maker of x86-64
      {1, 0xf48, 0x800, 0, BASELINE_FEATURES},    {0x80000000, 0x80000006, 0, 0, 0},
      {0x80000001, 0xf48, 0, 0, 0x20100800},      // syscall, no-execute, 64-bit mode
      {0x80000005, 0, 0, 0x40020140, 0x40020140}, // first-level caches of 64 KB
      {0x80000006, 0, 0, 0x04008140, 0},          // a second-level cache of 1 MB
  };
  uint32_t wanted = (uint32_t)get(registers, RAX);
  const uint32_t *answer = (const uint32_t[5]){0};
  for (size_t i = 0; i < COUNT_OF(leaves); i++) {
    if (leaves[i][0] == wanted) answer = leaves[i];
  }
  for (int i = RAX; i <= RDX; i++) set(registers, i, answer[1 + i - RAX]);
}

enum { X87_SIZE = 10 };

static void perform_x87(uint8_t operation, Registers *registers) {
  enum { MASK_ALL_TRAPS = 0x3f };
  struct {
    uint32_t control, status, tags, last_instruction[4];
    uint8_t stack[8][X87_SIZE];
  } image = {.control = (uint32_t)get(registers, FPCW) | MASK_ALL_TRAPS,
             .status = (uint32_t)get(registers, FPSW),
             .tags = (uint32_t)get(registers, FPTAG)};
  for (int i = 0; i < 8; i++) memcpy(image.stack[i], registers->bytes + SLOT(ST0 + i), X87_SIZE);
#define AS_TRIAL(byte, name)                                                                       \
  if (operation == (byte)) RUN_ON_HOST(name, image);
  INEXACT_X87_LIST(AS_TRIAL)
  for (int i = 0; i < 8; i++) memcpy(registers->bytes + SLOT(ST0 + i), image.stack[i], X87_SIZE);
  set(registers, FPSW, image.status);
  set(registers, FPTAG, image.tags);
}

// Makes an integer that is ordered as the x87 numbers are. Returns false for a NaN.
static bool x87_rank(const Registers *registers, int index, __int128 *rank) {
  enum { SIGN = 0x8000, EXPONENT = 0x7fff };
  uint64_t significand = load64(registers->bytes + SLOT(index));
  unsigned top = load16(registers->bytes + SLOT(index) + sizeof significand);
  *rank = (__int128)(top & EXPONENT) << 64 | significand;
  if (top & SIGN) *rank = -*rank;
  return (top & EXPONENT) != EXPONENT || significand << 1 == 0;
}

static void pop_x87(Registers *registers) {
  enum { TOP_SHIFT = 11, EMPTY_TAG = 3 };
  uint64_t status = get(registers, FPSW);
  uint64_t top = status >> TOP_SHIFT & 7;
  set(registers, FPTAG, get(registers, FPTAG) | (uint64_t)EMPTY_TAG << 2 * top);
  set(registers, FPSW, status ^ (top ^ (top + 1) % 8) << TOP_SHIFT);
  Registers old = *registers;
  for (int i = 0; i < 8; i++)
    memcpy(registers->bytes + SLOT(ST0 + i), old.bytes + SLOT(ST0 + (i + 1) % 8), X87_SIZE);
}

static void compare_x87(const uint8_t *opcode, Registers *registers) {
  enum { UNORDERED = 0x45, ALL_SIX = 0x8d5 };
  __int128 left;
  __int128 right;
  uint64_t flags = UNORDERED;
  if (x87_rank(registers, ST0, &left) && x87_rank(registers, ST0 + opcode[1] % 8, &right)) {
    flags = left < right ? CARRY_FLAG : left == right ? ZERO_FLAG : 0;
  }
  set(registers, EFLAGS, (get(registers, EFLAGS) & ~(uint64_t)ALL_SIX) | flags);
  if (opcode[0] == X87_AND_POP) pop_x87(registers);
}

static void perform(const uint8_t *code, Registers *registers, Time time) {
  const uint8_t *opcode = read_prefixes(code).opcode;
  if (opcode[0] == X87_ARITHMETIC) {
    perform_x87(opcode[1], registers);
  } else if (is_x87_comparison(opcode)) {
    compare_x87(opcode, registers);
  } else if (opcode[1] == CPUID) {
    perform_cpuid(registers);
  } else if (opcode[1] == RDTSC) { // a cycle an instruction, so that runs agree
    set(registers, RAX, (uint32_t)time);
    set(registers, RDX, time >> 32);
  } else {
    set(registers, RCX, get(registers, RIP));
    set(registers, R11, get(registers, EFLAGS));
  }
}

// ---- Linux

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

// Four flags have other values on other hosts.
static int host_open_flags(uint64_t flags) {
  enum { DIRECT = 040000, LARGE_FILE = 0100000, DIRECTORY = 0200000, NO_FOLLOW = 0400000 };
  return ((int)flags & ~(DIRECT | LARGE_FILE | DIRECTORY | NO_FOLLOW)) |
         (flags & DIRECT ? O_DIRECT : 0) | (flags & DIRECTORY ? O_DIRECTORY : 0) |
         (flags & NO_FOLLOW ? O_NOFOLLOW : 0);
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
            .first_floating_argument = XMM0,
            .floating_argument_count = 8,
            .pushed_by_call = 8,
            .flag_names = flag_names},
    .name = "x86_64",
    .architecture = UC_ARCH_X86,
    .mode = UC_MODE_64,
    .engine_registers = engine_registers,
    .common_register_count = EFLAGS + 1,
    .prepare_engine = prepare_engine,
    .prepare_registers = prepare_registers,
    .classify = classify,
    .has_finished_repeating = has_finished_repeating,
    .operand_address = operand_address,
    .correction_for = correction_for,
    .signal_for_interrupt = signal_for_interrupt,
    .perform = perform,
    .stack_top = 0x7ffffffff000,
    .mapping_top = 0x7ffff7fff000,
    .movable_base = 0x555555554000,
    .hardware_capabilities = BASELINE_FEATURES,
    .system_call_names = system_call_names,
    .system_call_count = COUNT_OF(system_call_names),
    .system_call_number = RAX,
    .system_call_arguments = {RDI, RSI, RDX, R10, R8, R9},
    .thread_pointer = FS_BASE,
    .encode_status = encode_status,
    .host_open_flags = host_open_flags,
};

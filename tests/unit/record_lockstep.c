// Usage: record_lockstep PROGRAM [ARGUMENT...]
//
// Single-steps the program on the real processor beside its recording, from the loader's first
// instruction to the last, and compares every register and every written byte after each one.
// What comes from outside the program (system calls, cpuid, rdtsc) is copied from the recording.
#include "record_start.h"

#ifdef __x86_64__
#include <Zydis/Zydis.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define GADGET_PAGE 0x100000000000 // holds a syscall instruction, where no program has anything

enum { PAGE = 4096, SYSCALL_INSTRUCTION = 0x050f, ARITHMETIC_FLAGS = 0xcd5 };

typedef struct {
  pid_t process;
  int memory;
  uint64_t gadget;
  struct user_regs_struct general;
  struct user_fpregs_struct floating;
  VECTOR(Mapping) mappings;
  Cursor *cursor;
  const Cpu *cpu;
  ZydisDecoder decoder;
  ZydisDecodedInstruction instruction;
  Effects effects;
} Twin;

// Returns the signal that stopped it.
static int single_step(Twin *twin) {
  int status;
  ptrace(PTRACE_SINGLESTEP, twin->process, 0, 0);
  waitpid(twin->process, &status, 0);
  if (!WIFSTOPPED(status)) FAIL("the real process has gone");
  ptrace(PTRACE_GETREGS, twin->process, 0, &twin->general);
  return WSTOPSIG(status);
}

static void put_bytes(const Twin *twin, uint64_t address, const void *bytes, size_t size) {
  if (pwrite(twin->memory, bytes, size, (off_t)address) != (ssize_t)size)
    FAIL("cannot write at %" PRIx64, address);
}

static void call_kernel(Twin *twin, uint64_t number, AddressRange range, uint64_t permissions) {
  struct user_regs_struct call = twin->general;
  call.rip = twin->gadget;
  call.rax = number;
  call.rdi = range.start;
  call.rsi = range.end - range.start;
  call.rdx = permissions;
  call.r10 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
  call.r8 = call.r9 = 0;
  ptrace(PTRACE_SETREGS, twin->process, 0, &call);
  single_step(twin);
  if ((int64_t)twin->general.rax < 0) FAIL("cannot map at %" PRIx64, range.start);
}

// The two processes take turns, which costs far less on one processor.
static void keep_to_one_processor(void) {
  cpu_set_t one = {0};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

static void start_process(Twin *twin, char **words) {
  keep_to_one_processor();
  twin->process = fork();
  if (twin->process == 0) {
    ptrace(PTRACE_TRACEME, 0, 0, 0);
    execv(words[0], words);
    _exit(1);
  }
  waitpid(twin->process, NULL, 0);
  if (ptrace(PTRACE_SETOPTIONS, twin->process, 0, PTRACE_O_EXITKILL) < 0) FAIL("cannot trace");
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/mem", twin->process);
  twin->memory = open(path, O_RDWR);
  ptrace(PTRACE_GETREGS, twin->process, 0, &twin->general);
  ptrace(PTRACE_GETFPREGS, twin->process, 0, &twin->floating);
  uint16_t instruction = SYSCALL_INSTRUCTION;
  put_bytes(twin, twin->gadget = twin->general.rip, &instruction, sizeof instruction);
  call_kernel(twin, SYS_mmap, (AddressRange){GADGET_PAGE, GADGET_PAGE + PAGE},
              PROT_READ | PROT_EXEC);
  put_bytes(twin, twin->gadget = GADGET_PAGE, &instruction, sizeof instruction);
}

// ---- Copying from the recording

static void copy_mapping(Twin *twin, const Mapping *mapping) {
  static const char zeros[PAGE];
  AddressRange range = {mapping->start, mapping->end};
  call_kernel(twin, SYS_mmap, range, PROT_READ | PROT_WRITE);
  for (uint64_t page = range.start; page < range.end; page += PAGE) {
    char bytes[PAGE];
    cursor_read(twin->cursor, page, bytes, PAGE);
    if (memcmp(bytes, zeros, PAGE) != 0) put_bytes(twin, page, bytes, PAGE);
  }
  call_kernel(twin, SYS_mprotect, range, mapping->permissions);
}

static bool is_among(const Mapping *mapping, const Mapping *others, uint32_t count) {
  for (const Mapping *other = others; other < others + count; other++) {
    if (other->start == mapping->start)
      return other->end == mapping->end && other->permissions == mapping->permissions;
  }
  return false;
}

// Only the stack is left alone when it stays: a file may have been mapped over any other.
static void copy_mappings(Twin *twin) {
  uint32_t count;
  const Mapping *now = cursor_mappings(twin->cursor, &count);
  bool has_changed = count != twin->mappings.count;
  for (uint32_t i = 0; i < twin->mappings.count; i++) {
    const Mapping *old = &twin->mappings.items[i];
    if (is_among(old, now, count)) continue;
    call_kernel(twin, SYS_munmap, (AddressRange){old->start, old->end}, 0);
    has_changed = true;
  }
  for (uint32_t i = 0; i < count && has_changed; i++) {
    if (now[i].kind != MAPPING_STACK ||
        !is_among(&now[i], twin->mappings.items, twin->mappings.count)) {
      copy_mapping(twin, &now[i]);
    }
  }
  twin->mappings.count = 0;
  for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(&twin->mappings, now[i]);
}

// Returns NULL for a register that is not compared.
static void *real_register(Twin *twin, const RegisterInfo *info) {
#define NAMED(field)                                                                               \
  { #field, offsetof(Twin, general.field) }
  static const struct {
    const char *name;
    size_t offset;
  } places[] = {NAMED(rax), NAMED(rbx),    NAMED(rcx),     NAMED(rdx),
                NAMED(rsi), NAMED(rdi),    NAMED(rbp),     NAMED(rsp),
                NAMED(r8),  NAMED(r9),     NAMED(r10),     NAMED(r11),
                NAMED(r12), NAMED(r13),    NAMED(r14),     NAMED(r15),
                NAMED(rip), NAMED(eflags), NAMED(fs_base), {"fctrl", offsetof(Twin, floating.cwd)}};
  size_t number = strtoul(info->name + strcspn(info->name, "0123456789"), NULL, 10);
  if (info->kind == REGISTER_VECTOR) return &twin->floating.xmm_space[4 * number];
  if (info->kind == REGISTER_X87) {
    unsigned top = twin->floating.swd >> 11;
    return twin->floating.ftw >> (top + number) % 8 & 1 ? &twin->floating.st_space[4 * number]
                                                        : NULL;
  }
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    if (strcmp(places[i].name, info->name) == 0) return (char *)twin + places[i].offset;
  }
  return NULL;
}

static void copy_general_registers(Twin *twin) {
  for (int i = 0; i < twin->cpu->register_count; i++) {
    const RegisterInfo *info = &twin->cpu->registers[i];
    if (info->kind <= REGISTER_THREAD)
      store64(real_register(twin, info), cursor_register(twin->cursor, i));
  }
  twin->general.orig_rax = (uint64_t)-1;
  ptrace(PTRACE_SETREGS, twin->process, 0, &twin->general);
}

static void copy_writes(const Twin *twin) {
  for (uint32_t i = 0; i < twin->effects.writes.count; i++) {
    const MemoryWrite *write = &twin->effects.writes.items[i];
    put_bytes(twin, write->address, write->after, write->size);
  }
}

// ---- Comparing

static void compare(const Twin *twin, const char *what, const uint8_t *recorded,
                    const uint8_t *real, size_t size) {
  if (memcmp(recorded, real, size) == 0) return;
  fprintf(stderr, "instruction %" PRIu64 ", %s at %" PRIx64 ": %s differs\n", twin->effects.start,
          ZydisMnemonicGetString(twin->instruction.mnemonic), twin->effects.address, what);
  for (size_t i = 0; i < size; i++) {
    if (recorded[i] != real[i])
      fprintf(stderr, "byte %zu: recorded %02x, real %02x\n", i, recorded[i], real[i]);
  }
  exit(1);
}

static void compare_memory(const Twin *twin, uint64_t address, size_t size) {
  uint8_t recorded[PAGE];
  uint8_t real[PAGE] = {0};
  cursor_read(twin->cursor, address, recorded, size);
  if (pread(twin->memory, real, size, (off_t)address) < 0) FAIL("cannot read at %" PRIx64, address);
  compare(twin, "memory", recorded, real, size);
}

static void compare_all_memory(const Twin *twin) {
  for (uint32_t i = 0; i < twin->mappings.count; i++) {
    const Mapping *mapping = &twin->mappings.items[i];
    if (!(mapping->permissions & MAY_WRITE)) continue;
    for (uint64_t page = mapping->start; page < mapping->end; page += PAGE)
      compare_memory(twin, page, PAGE);
  }
}

// Flags that the manual leaves undefined are taken from the recording, and so are those in the
// midst of a repeated comparison. tzcnt is bsf on older processors.
static void compare_registers(Twin *twin) {
  uint64_t recorded_flags = cursor_register(twin->cursor, twin->cpu->flags);
  uint64_t defined = ARITHMETIC_FLAGS & ~twin->instruction.cpu_flags->undefined;
  if (twin->general.rip == twin->effects.address) defined = 0;
  bool needs_flags = (twin->general.eflags ^ recorded_flags) & ARITHMETIC_FLAGS;
  twin->general.eflags = (twin->general.eflags & defined) | (recorded_flags & ~defined);
  if (needs_flags) ptrace(PTRACE_SETREGS, twin->process, 0, &twin->general);
  if (twin->instruction.meta.isa_ext != ZYDIS_ISA_EXT_BASE)
    ptrace(PTRACE_GETFPREGS, twin->process, 0, &twin->floating);
  for (int i = 0; i < twin->cpu->register_count; i++) {
    const RegisterInfo *info = &twin->cpu->registers[i];
    const uint8_t *real = real_register(twin, info);
    if (real) compare(twin, info->name, twin->effects.after.bytes + info->offset, real, info->size);
  }
}

static void decode_next(Twin *twin) {
  uint8_t code[ZYDIS_MAX_INSTRUCTION_LENGTH];
  size_t size = cursor_read(twin->cursor, cursor_pc(twin->cursor), code, sizeof code);
  ZydisDecoderDecodeInstruction(&twin->decoder, NULL, code, size, &twin->instruction);
}

// These store the sticky floating flags, or what differs between makes of processor.
static bool stores_floating_state(ZydisMnemonic mnemonic) {
  return mnemonic == ZYDIS_MNEMONIC_FXSAVE || mnemonic == ZYDIS_MNEMONIC_STMXCSR ||
         mnemonic == ZYDIS_MNEMONIC_FNSTENV;
}

static void follow(Twin *twin) {
  ZydisMnemonic mnemonic = twin->instruction.mnemonic;
  if (mnemonic == ZYDIS_MNEMONIC_SYSCALL || mnemonic == ZYDIS_MNEMONIC_CPUID ||
      mnemonic == ZYDIS_MNEMONIC_RDTSC) {
    copy_mappings(twin);
    copy_writes(twin);
    copy_general_registers(twin);
    return;
  }
  int signal = single_step(twin);
  if (signal != SIGTRAP)
    FAIL("signal %d at %" PRIx64 " is not in the recording", signal, twin->effects.address);
  if (stores_floating_state(mnemonic)) copy_writes(twin);
  if (mnemonic == ZYDIS_MNEMONIC_FXSAVE) { // a real one clears the padding in the x87 part too
    char x87_part[160];
    uint64_t address = twin->effects.writes.items[0].address & ~(uint64_t)15;
    put_bytes(twin, address, x87_part,
              cursor_read(twin->cursor, address, x87_part, sizeof x87_part));
  }
  if (mnemonic == ZYDIS_MNEMONIC_FNSTSW) { // the same flags, in the low byte, and C1
    if (twin->effects.writes.count) copy_writes(twin);
    twin->general.rax ^=
        (twin->general.rax ^ cursor_register(twin->cursor, twin->cpu->result)) & 0x2ff;
    ptrace(PTRACE_SETREGS, twin->process, 0, &twin->general);
  }
  compare_registers(twin);
  for (uint32_t i = 0; i < twin->effects.writes.count; i++) {
    compare_memory(twin, twin->effects.writes.items[i].address, twin->effects.writes.items[i].size);
  }
}

int main(int argc, char **argv) {
  (void)argc;
  static Twin twin;
  Recording *recording = start_recording(argv + 1);
  twin.cursor = cursor_new(recording);
  twin.cpu = recording_cpu(recording);
  ZydisDecoderInit(&twin.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  start_process(&twin, argv + 1);
  copy_mappings(&twin);
  copy_general_registers(&twin);
  for (decode_next(&twin); cursor_take_instruction(twin.cursor, &twin.effects); decode_next(&twin))
    follow(&twin);
  compare_all_memory(&twin);
  const Ending *ending = recording_ending(recording);
  bool is_fault = ending->kind == ENDING_SIGNAL && twin.effects.kind != INSTRUCTION_SYSTEM_CALL;
  if (is_fault && single_step(&twin) != ending->status)
    FAIL("the real process was not %s", ending->text);
  printf("%" PRIu64 " instructions agree; %s\n", recording_time(recording), ending->text);
  return 0;
}
#else
int main(int argc, char **argv) {
  (void)argc, (void)argv, (void)start_recording;
  FAIL("this needs an x86-64 host");
}
#endif

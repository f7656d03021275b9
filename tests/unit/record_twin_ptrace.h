// The twin of an x86-64 or i386 program: a real process under ptrace.
#ifndef VITRO_TESTS_RECORD_TWIN_PTRACE_H
#define VITRO_TESTS_RECORD_TWIN_PTRACE_H

#include <Zydis/Zydis.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "record_twin.h"

static struct {
  const Cpu *cpu;
  pid_t process;
  int memory;
  struct user_regs_struct general;
  struct user_fpregs_struct floating;
  ZydisDecoder decoder;
} traced;

static uint64_t traced_start(const Cpu *cpu, char **words) {
  traced.cpu = cpu;
  traced.process = fork();
  if (traced.process == 0) {
    ptrace(PTRACE_TRACEME, 0, 0, 0);
    execv(words[0], words);
    _exit(1);
  }
  waitpid(traced.process, NULL, 0);
  if (ptrace(PTRACE_SETOPTIONS, traced.process, 0, PTRACE_O_EXITKILL) < 0) FAIL("cannot trace");
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/mem", traced.process);
  traced.memory = open(path, O_RDWR);
  ptrace(PTRACE_GETREGS, traced.process, 0, &traced.general);
  bool is_wide = cpu->address_size == sizeof(uint64_t);
  ZydisDecoderInit(&traced.decoder,
                   is_wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
                   is_wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  return traced.general.rip;
}

// Flags that the manual leaves undefined are not compared, nor those in the midst of a repeated
// comparison. i386's segment for its thread must really be made.
static Advice traced_advise(const uint8_t *code, const Effects *effects) {
  enum { STATUS_FLAGS = 0xcd5, SET_THREAD_AREA = 243 };
  const Cpu *cpu = traced.cpu;
  ZydisDecodedInstruction instruction;
  ZydisDecoderDecodeInstruction(&traced.decoder, NULL, code, effects->length, &instruction);
  ZydisMnemonic name = instruction.mnemonic;
  bool repeats = register_value(cpu, &effects->after, cpu->counter) == effects->address;
  return (Advice){
      .is_copied = name == ZYDIS_MNEMONIC_SYSCALL || name == ZYDIS_MNEMONIC_CPUID ||
                   name == ZYDIS_MNEMONIC_RDTSC ||
                   (name == ZYDIS_MNEMONIC_INT &&
                    register_value(cpu, &effects->before, cpu->result) != SET_THREAD_AREA),
      .stores_own_make = name == ZYDIS_MNEMONIC_FXSAVE || name == ZYDIS_MNEMONIC_FNSTENV,
      .may_use_floating = instruction.meta.isa_ext != ZYDIS_ISA_EXT_BASE,
      .compared_flags = repeats ? 0 : STATUS_FLAGS & ~instruction.cpu_flags->undefined};
}

static int traced_step(void) {
  int status;
  ptrace(PTRACE_SINGLESTEP, traced.process, 0, 0);
  waitpid(traced.process, &status, 0);
  if (!WIFSTOPPED(status)) FAIL("the real process has gone");
  ptrace(PTRACE_GETREGS, traced.process, 0, &traced.general);
  return WSTOPSIG(status);
}

// Returns NULL for a register that is not compared.
static void *traced_register(int index) {
  struct user_regs_struct *all = &traced.general;
  struct user_fpregs_struct *floating = &traced.floating;
  unsigned long long *general[] = {&all->rax, &all->rbx, &all->rcx, &all->rdx, &all->rsi, &all->rdi,
                                   &all->rbp, &all->rsp, &all->r8,  &all->r9,  &all->r10, &all->r11,
                                   &all->r12, &all->r13, &all->r14, &all->r15};
  const RegisterInfo *info = &traced.cpu->registers[index];
  size_t number = strtoul(info->name + strcspn(info->name, "0123456789"), NULL, 10);
  switch (info->kind) {
  case REGISTER_GENERAL:
    return general[index];
  case REGISTER_COUNTER:
    return &all->rip;
  case REGISTER_FLAGS:
    return &all->eflags;
  case REGISTER_THREAD:
    return info->size == sizeof all->fs_base ? &all->fs_base : NULL;
  case REGISTER_VECTOR:
    return &floating->xmm_space[4 * number];
  case REGISTER_X87:
    return floating->ftw >> ((floating->swd >> 11) + number) % 8 & 1
               ? &floating->st_space[4 * number]
               : NULL;
  default:
    if (strcmp(info->name, "mxcsr") == 0) return &floating->mxcsr;
    return strcmp(info->name, "fctrl") == 0   ? &floating->cwd
           : strcmp(info->name, "fstat") == 0 ? &floating->swd
                                              : NULL;
  }
}

static void traced_get_registers(Registers *registers, bool wants_floating) {
  if (wants_floating) ptrace(PTRACE_GETFPREGS, traced.process, 0, &traced.floating);
  for (int i = 0; i < traced.cpu->register_count; i++) {
    const RegisterInfo *info = &traced.cpu->registers[i];
    const void *real = wants_floating || info->kind <= REGISTER_THREAD ? traced_register(i) : NULL;
    if (real) memcpy(registers->bytes + info->offset, real, info->size);
  }
}

static void traced_set_registers(const Registers *registers) {
  for (int i = 0; traced.cpu->registers[i].kind <= REGISTER_THREAD; i++) {
    if (traced_register(i)) store64(traced_register(i), register_value(traced.cpu, registers, i));
  }
  traced.general.orig_rax = (uint64_t)-1;
  ptrace(PTRACE_SETREGS, traced.process, 0, &traced.general);
}

static void traced_read(uint64_t address, void *bytes, size_t size) {
  if (pread(traced.memory, bytes, size, (off_t)address) < 0)
    FAIL("cannot read at %" PRIx64, address);
}

static void traced_write(uint64_t address, const void *bytes, size_t size) {
  if (pwrite(traced.memory, bytes, size, (off_t)address) != (ssize_t)size)
    FAIL("cannot write at %" PRIx64, address);
}

static const Twin traced_twin = {traced_start,         traced_advise,        traced_step,
                                 traced_get_registers, traced_set_registers, traced_read,
                                 traced_write};

#endif

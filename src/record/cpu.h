// What the users of a recording need to know of its processor: the registers and their roles.
#ifndef VITRO_RECORD_CPU_H
#define VITRO_RECORD_CPU_H

#include "inspect/program.h"

enum { MAX_REGISTER_SIZE = 16, MAX_REGISTER_BYTES = 808, MOST_REGISTER_ARGUMENTS = 8 };

typedef enum __attribute__((packed)) {
  REGISTER_GENERAL,
  REGISTER_COUNTER, // the address of the next instruction
  REGISTER_FLAGS,
  REGISTER_THREAD, // the base of thread-local storage
  REGISTER_VECTOR,
  REGISTER_X87,
  REGISTER_CONTROL // modes and status of floating arithmetic
} RegisterKind;

typedef struct {
  const char *name; // as gdb has it: "rax", "eflags", "st0", "xmm0", "fs_base"
  RegisterKind kind;
  uint8_t size;
  uint16_t offset;      // in Registers.bytes; a multiple of 8
  int16_t dwarf_number; // or NO_REGISTER
} RegisterInfo;

typedef struct {
  uint8_t bytes[MAX_REGISTER_BYTES];
} Registers;

// A register is known by its index in `registers`, which is not its DWARF number.
typedef struct {
  uint16_t machine;  // EM_X86_64, EM_386 or EM_AARCH64
  const char *model; // in words, for people
  unsigned address_size;
  const RegisterInfo *registers;
  int register_count;
  int counter;
  int stack_pointer;
  int frame_pointer;
  int flags;
  int result;
  int floating_result;
  int integer_arguments[MOST_REGISTER_ARGUMENTS];
  int integer_argument_count;  // the rest are on the stack
  int first_floating_argument; // the others follow it
  int floating_argument_count;
  unsigned thread_vector_offset; // from the thread pointer to the address of the TLS blocks' list
  unsigned pushed_by_call;       // bytes
  const char *const *flag_names; // by bit, for 32 bits; NULL for a bit of no interest
} Cpu;

// Returns NULL if programs for this ELF machine cannot be recorded.
const Cpu *cpu_for(uint16_t machine);

// Both return NO_REGISTER if there is none.
int cpu_register_named(const Cpu *cpu, Text name);
int cpu_register_for_dwarf(const Cpu *cpu, unsigned dwarf_number);

// The low 8 bytes at most.
static inline uint64_t register_value(const Cpu *cpu, const Registers *registers, int index) {
  const RegisterInfo *info = &cpu->registers[index];
  uint64_t word = load64(registers->bytes + info->offset);
  return info->size < sizeof word ? zero_extend(word, info->size * 8U) : word;
}

#endif

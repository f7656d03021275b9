// All that the recorder knows of one kind of processor and of how Linux is called on it.
#ifndef VITRO_RECORD_PLATFORM_H
#define VITRO_RECORD_PLATFORM_H

#include <sys/stat.h>
#include <unicorn/unicorn.h>

#include "record/cursor.h"

enum { MAX_INSTRUCTION_LENGTH = 15, VECTOR_ALIGNMENT = 16 };

typedef enum __attribute__((packed)) {
  HANDLING_EMULATED,
  HANDLING_REPEATED,  // it runs several times over, and each time counts
  HANDLING_ALIGNED,   // it faults on a misaligned operand, which the emulator does not check
  HANDLING_CORRECTED, // the emulator gets some of its flags wrong
  HANDLING_PERFORMED, // by the kernel or by Platform.perform; its effects are kept for replay
  HANDLING_ILLEGAL,
  HANDLING_PRIVILEGED,
  HANDLING_TRAP,
  HANDLING_UNSUPPORTED
} Handling;

typedef struct {
  uint64_t address;
  uint8_t length;
  InstructionKind kind;
  Handling handling;
  bool uses_floating; // it may change registers past Platform.common_register_count
  bool is_own;
} Classified;

// What some of the flags are to be after an instruction.
typedef struct {
  uint64_t mask;
  uint64_t flags;
} Correction;

typedef struct {
  Cpu cpu;
  const char *name; // as uname gives it

  uc_arch architecture;
  uc_mode mode;
  const int *engine_registers; // the emulator's number for each register
  int common_register_count;   // the first so many are read after every instruction

  // Puts a new engine, and zeroed registers, in the state that a process starts in.
  void (*prepare_engine)(uc_engine *engine);
  void (*prepare_registers)(Registers *registers);

  // `code` has MAX_INSTRUCTION_LENGTH bytes. Sets the kind, the handling and uses_floating.
  void (*classify)(const uint8_t *code, Classified *instruction);
  bool (*has_finished_repeating)(uc_engine *engine);
  uint64_t (*operand_address)(uc_engine *engine, const uint8_t *code, uint64_t next);
  Correction (*correction_for)(uc_engine *engine, const uint8_t *code, uint8_t length,
                               uint64_t operand);
  int (*signal_for_interrupt)(uint32_t number);

  // Does to the registers what the instruction does, but for the counter, which is already past it.
  void (*perform)(const uint8_t *code, Registers *registers, Time time);

  uint64_t stack_top;
  uint64_t mapping_top;
  uint64_t movable_base; // of a position-independent executable
  uint64_t hardware_capabilities;

  const char *const *system_call_names; // by number
  uint32_t system_call_count;
  int system_call_number;
  int system_call_arguments[SYSTEM_CALL_ARGUMENTS];
  int thread_pointer;
  void (*encode_status)(const struct stat *status, Buffer *out);
  int (*host_open_flags)(uint64_t flags);
} Platform;

extern const Platform x86_64_platform;

static inline const Platform *platform_of(const Cpu *cpu) { return (const Platform *)cpu; }

static inline void register_set(const Cpu *cpu, Registers *registers, int index, uint64_t value) {
  const RegisterInfo *info = &cpu->registers[index];
  memcpy(registers->bytes + info->offset, &value, MIN(sizeof value, info->size));
}

#endif

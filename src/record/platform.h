// All that the recorder knows of one kind of processor and of how Linux is called on it.
#ifndef VITRO_RECORD_PLATFORM_H
#define VITRO_RECORD_PLATFORM_H

#include <sys/stat.h>
#include <unicorn/unicorn.h>

#include "record/cursor.h"

// Decoders may read past an instruction's end, so its bytes are kept with room to spare.
enum { MAX_INSTRUCTION_LENGTH = 15, CODE_ROOM = 24, STRICT_ALIGNMENT = 16 };

typedef struct Machine Machine;

typedef enum __attribute__((packed)) {
  HANDLING_EMULATED,
  HANDLING_REPEATED,  // it runs several times over, and each time counts
  HANDLING_ALIGNED,   // it faults on a misaligned address, which the emulator does not check
  HANDLING_CHECKED,   // the emulator may get it wrong; any corrections are kept for replay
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

enum { MOST_FORESEEN = 11 };

// What a real processor leaves after an instruction, in the places where the emulator may not.
typedef struct {
  int indices[MOST_FORESEEN]; // of registers, in the order in which they are to be set
  int count;
  Registers registers;
  uint64_t flag_mask; // the flags that count, if their register is listed

  uint64_t address;
  size_t size;
  uint8_t bytes[MAX_REGISTER_SIZE];
} Outcome;

typedef enum {
  VERDICT_RUNS,
  VERDICT_MISALIGNED,
  VERDICT_FLOATING_TRAP,
  VERDICT_UNSUPPORTED_TRAP,
  VERDICT_NEEDS_HOST // only a processor of the program's own kind knows the result
} Verdict;

// The flags of `open` that have other values on other processors.
typedef struct {
  int direct;
  int large_file;
  int directory;
  int no_follow;
} OpenFlags;

typedef struct {
  Cpu cpu;
  const char *name;       // as uname gives it
  const char *cross_root; // where Debian keeps its C library on a host of another kind

  uc_arch architecture;
  uc_mode mode;
  const int *engine_registers; // the emulator's number for each register
  int common_register_count;   // the first so many are read after every instruction

  // Puts a new engine in the state that a process starts in.
  void (*prepare_engine)(uc_engine *engine);

  // Only where the emulator has no number for the thread pointer.
  void (*set_thread_pointer)(uc_engine *engine, uint64_t address);

  // `code` has CODE_ROOM bytes. Sets the kind, the handling and uses_floating.
  void (*classify)(const uint8_t *code, Classified *instruction);
  bool (*has_finished_repeating)(const Machine *machine);

  // Looks at an aligned or checked instruction before it runs. `outcome` starts empty; its address
  // is also that of a misaligned access.
  Verdict (*foresee)(Machine *machine, const uint8_t *code, Outcome *outcome);
  int misalignment_signal;
  const char *aligned_thing;

  // Zero for an instruction that the emulator does not know.
  int (*signal_for_interrupt)(uint32_t number);

  // Does to the registers what the instruction does, but for the counter, which is already past it.
  void (*perform)(const Cpu *cpu, const uint8_t *code, Registers *registers, Time time);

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
  OpenFlags open_flags;
} Platform;

extern const Platform x86_64_platform, i386_platform, aarch64_platform;

static inline const Platform *platform_of(const Cpu *cpu) { return (const Platform *)cpu; }

// Lists the register in the outcome, and returns the place for its value.
static inline uint8_t *outcome_register(const Cpu *cpu, Outcome *outcome, int index) {
  outcome->indices[outcome->count++] = index;
  return outcome->registers.bytes + cpu->registers[index].offset;
}

static inline void register_set(const Cpu *cpu, Registers *registers, int index, uint64_t value) {
  const RegisterInfo *info = &cpu->registers[index];
  memcpy(registers->bytes + info->offset, &value, MIN(sizeof value, info->size));
}

#endif

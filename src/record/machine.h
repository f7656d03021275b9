// An emulated processor with its memory. It counts instructions and steps, and follows calls.
//
// The recorder has one, and each cursor has another. Both run the same instructions in the same
// way, and differ only in what they note about them.
#ifndef VITRO_RECORD_MACHINE_H
#define VITRO_RECORD_MACHINE_H

#include "record/memory.h"

typedef VECTOR(AddressRange) RangeVector;
typedef VECTOR(Call) CallVector;

typedef struct {
  void (*completed)(void *context, uint64_t next); // Machine.current is what it was
  bool (*allows)(void *context); // an aligned or checked instruction to start; or NULL
  bool (*correct)(
      void *context); // a checked one that has run; returns whether it changed the flags
  uc_cb_hookmem_t writing;
  uc_cb_hookmem_t reading; // or NULL
  void *context;
} Observer;

typedef enum {
  STOP_NONE,
  STOP_AT_TIME_LIMIT,
  STOP_AT_STEP_LIMIT,
  STOP_NOT_EMULATED,  // see the handling of Machine.current
  STOP_FOR_NEW_FLAGS, // machine_run goes on by itself
  STOP_NOT_ALLOWED,
  STOP_BAD_ACCESS,
  STOP_INTERRUPT,
  STOP_UNKNOWN_INSTRUCTION,
  STOP_ENGINE_BROKEN // it must not run again; its registers and memory can still be read
} Stop;

enum { CLASSIFIED_COUNT = 4096, MAX_REGISTER_COUNT = 80, HOST_CODE_SLOTS = 4096 };

struct Machine {
  const Platform *platform;
  const RangeVector *own_code;
  Observer observer;
  uc_engine *engine;
  uc_context *fresh_state;
  uint64_t thread_pointer; // where the engine cannot give it back
  uint64_t *host_code;     // or NULL
  Memory memory;

  Time time;
  Time time_limit; // an observer may lower it to `time`
  uint64_t step;
  uint64_t step_limit;
  CallVector calls; // a call that has just ended is still there, past the count

  Classified current;
  bool is_in_flight; // `current` has begun

  Stop stop;
  uint64_t bad_address;
  unsigned bad_access; // MAY_READ, MAY_WRITE or MAY_EXECUTE
  uint32_t interrupt;

  Classified classified[CLASSIFIED_COUNT]; // by the low bits of the address
};

// `own_code` is sorted, and empty if all code is the user's own. It must outlive the machine.
Machine *machine_new(const Platform *platform, const RangeVector *own_code, Observer observer);
void machine_free(Machine *machine);

bool is_own_code(const RangeVector *own_code, uint64_t address);

uint64_t machine_register(const Machine *machine, int index); // one of 8 bytes at most
uint64_t machine_pc(const Machine *machine);
void machine_get_register(const Machine *machine, int index, void *bytes);
void machine_set_register(Machine *machine, int index, const void *bytes);

// The first `count` registers; the others are left as they are.
void machine_get_registers(const Machine *machine, Registers *registers, int count);

// Also drops the state that no register shows, such as AArch64's claim of an exclusive load.
void machine_set_registers(Machine *machine, const Registers *registers);

// Readies a new machine to run from `pc`.
void machine_aim(Machine *machine, uint64_t pc, uint64_t sp);

// The CODE_ROOM bytes at the address, with zeros for any that are not mapped.
void machine_get_code(Machine *machine, uint64_t address, uint8_t *code);

// HOST_CODE_SLOTS words that the host can both write and run.
uint64_t *machine_host_code(Machine *machine);

// To be called when mappings or code have changed.
void machine_forget_instructions(Machine *machine);

// Runs until `time_limit`, or up to an instruction that cannot be completed.
Stop machine_run(Machine *machine, Time time_limit);

// Counts `current`, which someone else has carried out.
void machine_complete(Machine *machine, uint64_t next);

#endif

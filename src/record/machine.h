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
  uc_cb_hookmem_t writing;
  uc_cb_hookmem_t reading; // or NULL
  void *context;
} Observer;

typedef enum {
  STOP_NONE,
  STOP_AT_TIME_LIMIT,
  STOP_AT_STEP_LIMIT,
  STOP_NOT_EMULATED, // see the handling of Machine.current
  STOP_TO_CORRECT,   // machine_run goes on by itself
  STOP_MISALIGNED,
  STOP_BAD_ACCESS,
  STOP_INTERRUPT,
  STOP_UNKNOWN_INSTRUCTION
} Stop;

enum { CLASSIFIED_COUNT = 4096, MAX_REGISTER_COUNT = 80 };

typedef struct {
  const Platform *platform;
  const RangeVector *own_code;
  Observer observer;
  uc_engine *engine;
  Memory memory;

  Time time;
  Time time_limit; // an observer may lower it to `time`
  uint64_t step;
  uint64_t step_limit;
  CallVector calls; // a call that has just ended is still there, past the count

  Classified current;
  bool is_in_flight; // `current` has begun

  Correction correction;

  Stop stop;
  uint64_t bad_address;
  unsigned bad_access; // MAY_READ, MAY_WRITE or MAY_EXECUTE
  uint32_t interrupt;

  Classified classified[CLASSIFIED_COUNT]; // by the low bits of the address
} Machine;

// `own_code` is sorted, and empty if all code is the user's own. It must outlive the machine.
Machine *machine_new(const Platform *platform, const RangeVector *own_code, Observer observer);
void machine_free(Machine *machine);

bool is_own_code(const RangeVector *own_code, uint64_t address);

// The first `count` registers; the others are left as they are.
void machine_get_registers(const Machine *machine, Registers *registers, int count);
void machine_set_registers(Machine *machine, const Registers *registers);
uint64_t machine_pc(const Machine *machine);

// The MAX_INSTRUCTION_LENGTH bytes at the address, with zeros for any that are not mapped.
void machine_get_code(Machine *machine, uint64_t address, uint8_t *code);

// To be called when mappings or code have changed.
void machine_forget_instructions(Machine *machine);

// Runs until `time_limit`, or up to an instruction that cannot be completed.
Stop machine_run(Machine *machine, Time time_limit);

// Counts `current`, which someone else has carried out.
void machine_complete(Machine *machine, uint64_t next);

#endif

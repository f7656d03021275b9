// A second run of a recorded program, by the real processor or by qemu, which a test can steer.
#ifndef VITRO_TESTS_RECORD_TWIN_H
#define VITRO_TESTS_RECORD_TWIN_H

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/platform.h"
#include "record_start.h"

enum { PAGE = 4096 };

// What an instruction means for the comparison.
typedef struct {
  bool is_copied;       // its effects come from outside the program, so the twin does not run it
  bool stores_own_make; // what it stores differs between makes of processor
  bool may_use_floating;
  uint64_t compared_flags;
} Advice;

typedef struct {
  // Stops before the first instruction, and returns its address.
  uint64_t (*start)(const Cpu *cpu, char **words);

  Advice (*advise)(const uint8_t *code, const Effects *effects);
  int (*step)(void); // returns the signal that stopped it

  // Registers that the twin cannot give are left as they are. Only the general ones, the counter,
  // the flags and the thread pointer are set.
  void (*get_registers)(Registers *registers, bool wants_floating);
  void (*set_registers)(const Registers *registers);

  void (*read)(uint64_t address, void *bytes, size_t size);
  void (*write)(uint64_t address, const void *bytes, size_t size);
} Twin;

#endif

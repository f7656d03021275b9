// A stack frame, and the step from it to its caller's.
#ifndef VITRO_RUNTIME_UNWIND_FRAME_H
#define VITRO_RUNTIME_UNWIND_FRAME_H

#include <unwind.h>

#include "reader.h"

#define INTERNAL __attribute__((visibility("hidden")))

// Registers go by DWARF's numbers. Of vector registers only AArch64's d8 to d15 are preserved
// across a call, and they follow the instruction pointer.
#if defined __x86_64__
enum { REGISTER_SP = 7, REGISTER_IP = 16, KEPT_VECTORS = 0 };
#elif defined __i386__
enum { REGISTER_SP = 4, REGISTER_IP = 8, KEPT_VECTORS = 0 };
#else
enum { REGISTER_SP = 31, REGISTER_IP = 32, KEPT_VECTORS = 8 };
#endif

enum { FIRST_KEPT_VECTOR = 72, REGISTER_COUNT = REGISTER_IP + 1 + KEPT_VECTORS };

// Returns REGISTER_COUNT for a register that is not followed.
static inline size_t register_index(uintptr_t number) {
  if (number <= REGISTER_IP) return number;
  bool is_kept = number >= FIRST_KEPT_VECTOR && number < FIRST_KEPT_VECTOR + KEPT_VECTORS;
  return is_kept ? number - FIRST_KEPT_VECTOR + REGISTER_IP + 1 : REGISTER_COUNT;
}

// A saved register is read only when it is needed. In the middle of an epilogue, gcc's rule for one
// that is already restored can give an address that is not mapped.
typedef struct {
  uintptr_t values[REGISTER_COUNT];
  uintptr_t in_memory; // one bit for each value that is really the address of the value
} Registers;

static inline bool is_in_memory(const Registers *registers, size_t number) {
  return registers->in_memory >> number & 1;
}

static inline uintptr_t get_register(const Registers *registers, size_t number) {
  if (number >= REGISTER_COUNT) __builtin_abort();
  uintptr_t value = registers->values[number];
  return is_in_memory(registers, number) ? word_at(value) : value;
}

static inline void set_register(Registers *registers, size_t number, uintptr_t value) {
  if (number >= REGISTER_COUNT) __builtin_abort();
  registers->values[number] = value;
  registers->in_memory &= ~((uintptr_t)1 << number);
}

// What .eh_frame says of one function: its own entry (the FDE) and the one it shares (the CIE).
typedef struct {
  uintptr_t start;
  uintptr_t end;
  Cursor shared_program;
  Cursor shared_program_end;
  Cursor program;
  Cursor program_end;
  uintptr_t code_unit;
  intptr_t data_unit;
  uintptr_t return_column;
  _Unwind_Personality_Fn personality;
  void *language_data;
  uint8_t pointer_encoding;
  bool is_signal_trampoline;
} FunctionEntry;

typedef struct _Unwind_Context {
  Registers registers;
  // The instruction pointer is not a return address: a signal came just before that instruction.
  bool was_interrupted;
  // The rest is filled in by describe_frame.
  FunctionEntry function;
  uintptr_t pushed_arguments; // bytes that a landing pad expects to be gone from the stack
  Registers caller;
} Frame;

// Returns false if no loaded file describes the code at `address`.
INTERNAL bool __vitro_find_function(uintptr_t address, FunctionEntry *function);

// Returns false past the end of the stack.
INTERNAL bool __vitro_describe_frame(Frame *frame);

// The same, for code that no table describes.
INTERNAL bool __vitro_describe_signal_return(Frame *frame);

// Runs a DWARF expression, which starts with its length. `initial` is on its stack at the start.
INTERNAL uintptr_t __vitro_evaluate(Cursor expression, const Registers *registers,
                                    uintptr_t initial);

// None of the registers is in memory.
INTERNAL _Noreturn void __vitro_jump_to(const Registers *registers);

#endif

// What the views need to know of a processor: its registers, and what an instruction does to the
// stack. Registers are numbered as DWARF numbers them.
#ifndef VITRO_INSPECT_PROCESSOR_H
#define VITRO_INSPECT_PROCESSOR_H

#include "base/arena.h"
#include "disassemble/disassemble.h"

enum {
  NO_REGISTER = -1,
  // The canonical frame address, which is what the stack pointer held before the call, is treated
  // as one more register.
  CFA_REGISTER = -2,
  MEMORY_OPERAND = -3,
  FILE_ADDRESS = -4,      // so is the place where the file is loaded
  FOLLOWED_REGISTERS = 64 // those that Effect.written has room for
};

// AArch64's vector registers are numbered from 64, and in a set they follow its 32 general ones.
// Returns a negative number for a register that is not followed.
static inline int followed_index(int reg) {
  enum { FIRST_VECTOR = 64, BANK = 32 };
  return reg < FIRST_VECTOR ? reg : reg < FIRST_VECTOR + BANK ? reg - BANK : NO_REGISTER;
}

// The set of just this register, or the empty set.
static inline uint64_t followed_bit(int reg) {
  return followed_index(reg) < 0 ? 0 : 1ULL << followed_index(reg);
}

typedef enum __attribute__((packed)) {
  STACK_SAME,
  STACK_GROWS,      // by `amount`, which is negative if it shrinks
  STACK_FROM_FRAME, // the stack pointer becomes the frame pointer plus `amount`
  STACK_ALIGNED,    // down, to `amount`
  STACK_COMPUTED
} StackChange;

// An operand in memory. That of a push is counted from the stack pointer before it.
typedef struct {
  int64_t displacement;
  uint16_t size; // zero if only its address is taken
  int8_t base;
  bool is_indexed;
} Access;

// `to` becomes `from` plus `addend`, or plus `addend` times `factor`. A term may be NO_REGISTER.
typedef struct {
  int64_t addend;
  int8_t to;
  int8_t from;
  int8_t factor;
} Sum;

typedef struct {
  uint8_t length;
  DecodedKind kind;
  StackChange stack;
  bool is_push : 1;
  bool is_pop : 1;
  bool is_filler : 1;     // does nothing, or marks where a jump may land
  bool is_sum : 1;        // adds two registers, as the way through a jump table does
  bool reads_canary : 1;  // the stack protector's secret
  bool has_address : 1;   // a direct branch, or an operand at a fixed or rip-relative address
  bool has_immediate : 1; // which, with no other address, is in `address` and may be one
  bool is_relative : 1;
  bool is_index_scaled : 1;
  int8_t copies_from; // of a plain move: a register or MEMORY_OPERAND; otherwise NO_REGISTER
  int8_t copies_to;
  int8_t paired; // the second register of ldp or stp, which has the upper half of the access
  int8_t index;
  Access access;
  Sum sum; // only where Processor.builds_addresses; otherwise `to` is NO_REGISTER
  int64_t amount;
  uint64_t address;
  uint64_t written;
  uint64_t read; // the registers whose values go into the result, not those that only address it
} Effect;

typedef struct {
  const char *name;
  uint8_t word;
  uint8_t red_zone;
  uint8_t pushed_by_call; // zero if the return address is left in its register
  bool has_sigil;         // AT&T syntax is its own, with "%" before each register
  bool builds_addresses;  // in registers, with several instructions
  int8_t stack_pointer;
  int8_t frame_pointer;
  int8_t return_address;
  int8_t integer_result;
  int8_t floating_result;
  int8_t long_double_result;
  uint64_t callee_saved;
  uint64_t argument_registers;

  // With no "%". `size` picks among eax, rax and the like; zero is the whole register.
  const char *(*register_name)(Arena *arena, int number, uint64_t size);
  Effect (*effect_of)(Text code, uint64_t address);
} Processor;

// Returns NULL for a machine whose code cannot be followed.
const Processor *processor_for(uint16_t elf_machine);

#endif

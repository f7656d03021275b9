// What an asm statement says about the machine: register names and operand constraints.
#ifndef VITRO_TARGET_INLINE_ASM_H
#define VITRO_TARGET_INLINE_ASM_H

#include "base/text.h"
#include "target/target.h"

// The places that a constraint allows. Of alternatives between commas, only the first counts.
typedef struct {
  RegisterSet registers;
  bool allows_memory;
  bool allows_number;  // from `lowest` to `highest`
  bool allows_address; // the constant address of a global
  bool is_output;
  bool is_input; // a "+" operand is both
  bool is_early;
  int8_t tied_to; // the output that "0" or the like names; otherwise -1
  Text tied_name; // the output that "[name]" names
  int8_t flag;    // the number of the condition that "=@ccz" or the like names; otherwise -1
  int64_t lowest;
  int64_t highest;
} AsmConstraint;

// One of a target's own constraint letters.
typedef struct {
  char spelling[3];      // a few have two characters
  RegisterSet registers; // none for a range of numbers
  int64_t lowest;
  int64_t highest;
} AsmLetter;

enum { ASM_UNKNOWN_REGISTER = -1, ASM_UNTRACKED_REGISTER = -2, ASM_MOST_OPERANDS = 30 };

struct AsmRules {
  const AsmLetter *letters;
  uint32_t letter_count;
  RegisterSet integer_registers; // those that "r" allows
  RegisterSet vector_registers;
  RegisterSet x87_registers;
  bool has_register_pairs; // for a value of two words
  uint8_t stack_pointer;
  uint8_t frame_pointer;
  const char *flag_conditions; // in the order of their encodings; a "/" is between synonyms
  const char
      *preserved_registers; // between spaces: those that a callee saves, but the frame pointer
  const char *read_thread_pointer; // an instruction that leaves it in %0
  const char *memory_letters;      // the target's own
  const char *address_letters;     // the same, for the constant address of a global

  // These allow only some numbers of their range, so a register is taken where one is allowed.
  const char *choosy_letters;

  // For clobbers and register variables. A register that holds no value of ours, such as "cc", is
  // ASM_UNTRACKED_REGISTER.
  int (*register_named)(Text name);
};

// Registers named by a prefix, a number from `lowest` to `highest`, and a suffix.
typedef struct {
  char prefix[4];
  char suffix[2];
  uint8_t lowest;
  uint8_t highest;
  int8_t zeroth;
} AsmNumberedName;

// Answers as `register_named` does.
int asm_numbered_register(Text name, const AsmNumberedName *names, size_t count);

// Returns false for a constraint that the target does not have, or that allows no place at all.
bool asm_parse_constraint(const Target *target, Text text, AsmConstraint *constraint);

#endif

// The instruction table as constant data. It has no pointers, so loading it costs nothing.
#include "isa/x86/table.h"

#include "isa/rows.h"

const uint8_t x86_class_sizes[X86_CLASS_COUNT] = {
#define CLASS(name, size, text) size,
    X86_EACH_CLASS(CLASS)
#undef CLASS
};

const char *x86_class_name(X86Class class) {
  static const char names[X86_CLASS_COUNT][sizeof "a 32-bit register or 16-bit memory"] = {
#define CLASS(name, size, text) text,
      X86_EACH_CLASS(CLASS)
#undef CLASS
  };
  return names[class];
}

const char x86_names[X86_MNEMONIC_COUNT][X86_LONGEST_NAME + 1] = {
#define INSTRUCTION(name, traits, rows) #name,
#include "isa/x86/instructions.def"
#undef INSTRUCTION
};

// The compiler numbers the rows: each mnemonic's first follows the last of the one before.
#define ROW(...) +1
enum {
#define INSTRUCTION(name, traits, rows) FIRST_OF_##name, LAST_OF_##name = FIRST_OF_##name - 1 rows,
#include "isa/x86/instructions.def"
#undef INSTRUCTION
};

enum {
  QUIET = X86_TRAIT_QUIET,
  LOCKS = X86_TRAIT_LOCKS,
  BRANCHES = X86_TRAIT_BRANCHES,
  STRING = X86_TRAIT_STRING,
  FORWARD = X86_TRAIT_FORWARD,
  REVERSED = X86_TRAIT_REVERSED
};

const X86Instruction x86_instructions[X86_MNEMONIC_COUNT] = {
#define INSTRUCTION(name, traits, rows) {FIRST_OF_##name, rows, traits},
#include "isa/x86/instructions.def"
#undef INSTRUCTION
};
#undef ROW

#define THEN(byte) ((byte) << X86_THEN_SHIFT)
#define DIGIT(digit) ((digit) << X86_DIGIT_SHIFT)
#define SUFFIX(letter) (X86_SUFFIX_##letter << X86_SUFFIX_SHIFT)
#define BYTE SUFFIX(B)
#define WORD (SUFFIX(W) | X86_O16)
#define LONG SUFFIX(L)
#define QUAD (SUFFIX(Q) | X86_REX_W)
#define REX_W X86_REX_W
#define O16 X86_O16
#define P66 X86_P66
#define PF3 X86_PF3
#define PF2 X86_PF2
#define P67 X86_P67
#define WAITS X86_WAITS
#define VEX X86_VEX
#define VEX256 (X86_VEX | X86_VEX_L)
#define TURNS X86_TURNS
#define RELAXES X86_RELAXES
#define USUAL X86_USUAL
#define ONLY_32 X86_ONLY_32
#define ONLY_64 X86_ONLY_64

enum {
#define CLASS(name, size, text)                                                                    \
  IMMEDIATE_##name = X86_CLASS_##name >= X86_CLASS_ONE ? (size) : 0,                               \
  EXTENDS_##name = X86_CLASS_##name == X86_CLASS_S32,                                              \
  QUAD_##name = X86_CLASS_##name == X86_CLASS_R64 || X86_CLASS_##name == X86_CLASS_RM64 ||         \
                X86_CLASS_##name == X86_CLASS_RAX,
  X86_EACH_CLASS(CLASS)
#undef CLASS
};

// A row with a 64-bit register or a REX prefix need not say that it is only for 64-bit mode.
#define IMPLIED_MODE(encoding, a, b, c)                                                            \
  (QUAD_##a || QUAD_##b || QUAD_##c || ((encoding) & (REX_W | VEX)) == REX_W ? ONLY_64 : 0)

#define ROW(...) (__VA_ARGS__, NONE, NONE, NONE, NONE)
#define OPEN(form, encoding, a, b, c, d, ...)                                                      \
  {(encoding) | IMPLIED_MODE(encoding, a, b, c),                                                   \
   {X86_CLASS_##a, X86_CLASS_##b, X86_CLASS_##c, X86_CLASS_##d},                                   \
   X86_FORM_##form,                                                                                \
   IMMEDIATE_##a + IMMEDIATE_##b + IMMEDIATE_##c + IMMEDIATE_##d,                                  \
   EXTENDS_##a || EXTENDS_##b || EXTENDS_##c},

const X86Row x86_rows[] = {
#define INSTRUCTION(name, traits, rows) OPEN_ROWS(rows)
#include "isa/x86/instructions.def"
#undef INSTRUCTION
};

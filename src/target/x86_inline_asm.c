// The register names and constraint letters of x86 asm statements.
#include "target/i386.h"
#include "target/inline_asm.h"
#include "target/x86_64.h"

#define INTEGER_REGISTERS(count) (REGISTER_SERIES(X86_RAX, count) & ~ONLY_REGISTER(X86_RSP))
#define X87_REGISTERS REGISTER_SERIES(X86_ST0, 8)

// `count` is the number of registers of each kind, and `bytes` those that have a low byte. "A" is a
// pair for a double word.
#define LETTERS(count, bytes, double_word)                                                         \
  {"a", ONLY_REGISTER(X86_RAX), 0, 0}, {"b", ONLY_REGISTER(X86_RBX), 0, 0},                        \
      {"c", ONLY_REGISTER(X86_RCX), 0, 0}, {"d", ONLY_REGISTER(X86_RDX), 0, 0},                    \
      {"S", ONLY_REGISTER(X86_RSI), 0, 0}, {"D", ONLY_REGISTER(X86_RDI), 0, 0},                    \
      {"A", double_word, 0, 0}, {"q", INTEGER_REGISTERS(bytes), 0, 0},                             \
      {"l", INTEGER_REGISTERS(count), 0, 0}, {"Q", INTEGER_REGISTERS(4), 0, 0},                    \
      {"R", INTEGER_REGISTERS(8), 0, 0},                                                           \
      {"U", REGISTER_SERIES(X86_RAX, 3) | ((count) > 8 ? REGISTER_SERIES(X86_RSI, 6) : 0), 0, 0},  \
      {"x", REGISTER_SERIES(X86_XMM0, count), 0, 0},                                               \
      {"v", REGISTER_SERIES(X86_XMM0, count), 0, 0}, {"Yz", ONLY_REGISTER(X86_XMM0), 0, 0},        \
      {"f", X87_REGISTERS, 0, 0}, {"t", ONLY_REGISTER(X86_ST0), 0, 0},                             \
      {"u", ONLY_REGISTER(X86_ST0 + 1), 0, 0}, {"I", 0, 0, 31}, {"J", 0, 0, 63},                   \
      {"K", 0, INT8_MIN, INT8_MAX}, {"M", 0, 0, 3}, {"N", 0, 0, UINT8_MAX}, {"O", 0, 0, INT8_MAX}, \
      {"e", 0, INT32_MIN, INT32_MAX}, {                                                            \
    "Z", 0, 0, UINT32_MAX                                                                          \
  }

static const AsmLetter x86_64_letters[] = {LETTERS(16, 16, ONLY_REGISTER(X86_RAX))};
static const AsmLetter i386_letters[] = {
    LETTERS(8, 4, ONLY_REGISTER(X86_RAX) | ONLY_REGISTER(X86_RDX))};

// The last of each is gcc's own number for the register.
static const char legacy_names[X86_R8][6][4] = {
    {"rax", "eax", "ax", "al", "ah", "0"},  {"rcx", "ecx", "cx", "cl", "ch", "2"},
    {"rdx", "edx", "dx", "dl", "dh", "1"},  {"rbx", "ebx", "bx", "bl", "bh", "3"},
    {"rsp", "esp", "sp", "spl", "sp", "7"}, {"rbp", "ebp", "bp", "bpl", "bp", "6"},
    {"rsi", "esi", "si", "sil", "si", "4"}, {"rdi", "edi", "di", "dil", "di", "5"},
};

static const char untracked_names[][8] = {"cc", "flags", "fpsr", "fpcr", "dirflag"};

static const AsmNumberedName numbered_names[] = {
    {"r", "", 8, 15, X86_RAX},    {"r", "d", 8, 15, X86_RAX},
    {"xmm", "", 0, 15, X86_XMM0}, {"ymm", "", 0, 15, X86_XMM0},
    {"st(", ")", 0, 7, X86_ST0},  {"mm", "", 0, 7, ASM_UNTRACKED_REGISTER},
};

static int register_named(Text name) {
  text_take_prefix(&name, "%");
  if (text_is(name, "st")) return X86_ST0;
  for (int reg = X86_RAX; reg < X86_R8; reg++)
    for (size_t i = 0; i < COUNT_OF(legacy_names[reg]); i++)
      if (text_is(name, legacy_names[reg][i])) return reg;
  for (size_t i = 0; i < COUNT_OF(untracked_names); i++)
    if (text_is(name, untracked_names[i])) return ASM_UNTRACKED_REGISTER;
  return asm_numbered_register(name, numbered_names, COUNT_OF(numbered_names));
}

static int i386_register_named(Text name) {
  int reg = register_named(name);
  bool is_upper = reg >= X86_RAX && reg < X86_ST0 && reg % 16 >= 8;
  return is_upper ? ASM_UNKNOWN_REGISTER : reg;
}

static const char flag_conditions[] =
    "o no b/c/nae ae/nb/nc e/z ne/nz be/na a/nbe s ns p np l/nge ge/nl le/ng g/nle";

const AsmRules x86_64_asm_rules = {
    .letters = x86_64_letters,
    .letter_count = COUNT_OF(x86_64_letters),
    .integer_registers = INTEGER_REGISTERS(16),
    .vector_registers = REGISTER_SERIES(X86_XMM0, 16),
    .x87_registers = X87_REGISTERS,
    .stack_pointer = X86_RSP,
    .frame_pointer = X86_RBP,
    .flag_conditions = flag_conditions,
    .preserved_registers = "rbx r12 r13 r14 r15",
    .read_thread_pointer = "mov {%%fs:0, %0|%0, fs:[0]}",
    .register_named = register_named,
};

const AsmRules i386_asm_rules = {
    .letters = i386_letters,
    .letter_count = COUNT_OF(i386_letters),
    .integer_registers = INTEGER_REGISTERS(8),
    .vector_registers = REGISTER_SERIES(X86_XMM0, 8),
    .x87_registers = X87_REGISTERS,
    .stack_pointer = X86_RSP,
    .frame_pointer = X86_RBP,
    .flag_conditions = flag_conditions,
    .has_register_pairs = true,
    .preserved_registers = "ebx esi edi",
    .read_thread_pointer = "mov {%%gs:0, %0|%0, gs:[0]}",
    .register_named = i386_register_named,
};

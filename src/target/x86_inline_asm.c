// The register names and constraint letters of x86 asm statements.
#include "target/inline_asm.h"
#include "target/x86_64.h"

#define ONLY(reg) ((RegisterSet)1 << (reg))
#define SERIES(first, count) ((ONLY(count) - 1) << (first))
#define INTEGER_REGISTERS (SERIES(X86_RAX, 16) & ~ONLY(X86_RSP))
#define VECTOR_REGISTERS SERIES(X86_XMM0, 16)
#define X87_REGISTERS SERIES(X86_ST0, 8)

static const AsmLetter letters[] = {
    {"a", ONLY(X86_RAX), 0, 0},
    {"b", ONLY(X86_RBX), 0, 0},
    {"c", ONLY(X86_RCX), 0, 0},
    {"d", ONLY(X86_RDX), 0, 0},
    {"S", ONLY(X86_RSI), 0, 0},
    {"D", ONLY(X86_RDI), 0, 0},
    {"A", ONLY(X86_RAX), 0, 0}, // a pair only for a double word
    {"q", INTEGER_REGISTERS, 0, 0},
    {"l", INTEGER_REGISTERS, 0, 0},
    {"Q", SERIES(X86_RAX, 4), 0, 0},
    {"R", SERIES(X86_RAX, 8) & INTEGER_REGISTERS, 0, 0},
    {"U", SERIES(X86_RAX, 3) | SERIES(X86_RSI, 6), 0, 0},
    {"x", VECTOR_REGISTERS, 0, 0},
    {"v", VECTOR_REGISTERS, 0, 0},
    {"Yz", ONLY(X86_XMM0), 0, 0},
    {"f", X87_REGISTERS, 0, 0},
    {"t", ONLY(X86_ST0), 0, 0},
    {"u", ONLY(X86_ST0 + 1), 0, 0},
    {"I", 0, 0, 31},
    {"J", 0, 0, 63},
    {"K", 0, INT8_MIN, INT8_MAX},
    {"M", 0, 0, 3},
    {"N", 0, 0, UINT8_MAX},
    {"O", 0, 0, INT8_MAX},
    {"e", 0, INT32_MIN, INT32_MAX},
    {"Z", 0, 0, UINT32_MAX},
};

static const char legacy_names[X86_R8][5][4] = {
    {"rax", "eax", "ax", "al", "ah"},  {"rcx", "ecx", "cx", "cl", "ch"},
    {"rdx", "edx", "dx", "dl", "dh"},  {"rbx", "ebx", "bx", "bl", "bh"},
    {"rsp", "esp", "sp", "spl", "sp"}, {"rbp", "ebp", "bp", "bpl", "bp"},
    {"rsi", "esi", "si", "sil", "si"}, {"rdi", "edi", "di", "dil", "di"},
};

static const char untracked_names[][8] = {"cc", "flags", "fpsr", "fpcr", "dirflag"};

// Registers named by a prefix, a number from `lowest` to `highest`, and a suffix.
static const struct {
  char prefix[4];
  char suffix[2];
  uint8_t lowest;
  uint8_t highest;
  int8_t zeroth;
} numbered_names[] = {
    {"r", "", 8, 15, X86_RAX},    {"r", "d", 8, 15, X86_RAX},
    {"xmm", "", 0, 15, X86_XMM0}, {"ymm", "", 0, 15, X86_XMM0},
    {"st(", ")", 0, 7, X86_ST0},  {"mm", "", 0, 7, ASM_UNTRACKED_REGISTER},
};

// Returns -1 unless `name` is a short number between the prefix and the suffix.
static int number_between(Text name, const char *prefix, const char *suffix) {
  if (!text_starts_with(name, prefix) || !text_ends_with(name, suffix)) return -1;
  size_t digits = name.length - strlen(prefix) - strlen(suffix);
  if (digits < 1 || digits > 2) return -1;
  int number = 0;
  for (const char *at = name.bytes + strlen(prefix); digits--; at++) {
    if (*at < '0' || *at > '9') return -1;
    number = number * 10 + (*at - '0');
  }
  return number;
}

static int register_named(Text name) {
  if (text_starts_with(name, "%")) name = (Text){name.bytes + 1, name.length - 1};
  if (text_is(name, "st")) return X86_ST0;
  for (int reg = X86_RAX; reg < X86_R8; reg++)
    for (size_t i = 0; i < COUNT_OF(legacy_names[reg]); i++)
      if (text_is(name, legacy_names[reg][i])) return reg;
  for (size_t i = 0; i < COUNT_OF(untracked_names); i++)
    if (text_is(name, untracked_names[i])) return ASM_UNTRACKED_REGISTER;
  for (size_t i = 0; i < COUNT_OF(numbered_names); i++) {
    int number = number_between(name, numbered_names[i].prefix, numbered_names[i].suffix);
    if (number < numbered_names[i].lowest || number > numbered_names[i].highest) continue;
    return numbered_names[i].zeroth < 0 ? ASM_UNTRACKED_REGISTER
                                        : numbered_names[i].zeroth + number;
  }
  return ASM_UNKNOWN_REGISTER;
}

const AsmRules x86_asm_rules = {
    .letters = letters,
    .letter_count = COUNT_OF(letters),
    .integer_registers = INTEGER_REGISTERS,
    .vector_registers = VECTOR_REGISTERS,
    .x87_registers = X87_REGISTERS,
    .stack_pointer = X86_RSP,
    .frame_pointer = X86_RBP,
    .flag_conditions = "a ae b be c e g ge l le o p s z na nae nb nbe nc ne ng nge nl nle no np ns "
                       "nz",
    .register_named = register_named,
};

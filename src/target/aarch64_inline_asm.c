// The register names and constraint letters of AArch64 asm statements.
#include "target/aarch64.h"
#include "target/inline_asm.h"

#define VECTOR_REGISTERS REGISTER_SERIES(A64_V0, 32)

static const AsmLetter letters[] = {
    {"w", VECTOR_REGISTERS, 0, 0},
    {"x", REGISTER_SERIES(A64_V0, 16), 0, 0},
    {"y", REGISTER_SERIES(A64_V0, 8), 0, 0},
    {"I", 0, 0, 4095},
    {"J", 0, -4095, 0},
    {"K", 0, INT32_MIN, UINT32_MAX},
    {"L", 0, INT64_MIN, INT64_MAX},
    {"M", 0, INT32_MIN, UINT32_MAX},
    {"N", 0, INT64_MIN, INT64_MAX},
    {"Z", 0, 0, 0},
};

static const struct {
  char name[5];
  int8_t reg;
} special_names[] = {{"sp", A64_SP},
                     {"wsp", A64_SP},
                     {"fp", A64_FP},
                     {"lr", A64_LR},
                     {"ip0", A64_X16},
                     {"ip1", A64_X17},
                     {"cc", ASM_UNTRACKED_REGISTER}};

static const AsmNumberedName numbered_names[] = {
    {"x", "", 0, 30, A64_X0}, {"w", "", 0, 30, A64_X0}, {"r", "", 0, 30, A64_X0},
    {"v", "", 0, 31, A64_V0}, {"q", "", 0, 31, A64_V0}, {"d", "", 0, 31, A64_V0},
    {"s", "", 0, 31, A64_V0}, {"h", "", 0, 31, A64_V0}, {"b", "", 0, 31, A64_V0},
    {"", "", 0, 30, A64_X0},
};

static int register_named(Text name) {
  for (size_t i = 0; i < COUNT_OF(special_names); i++)
    if (text_is(name, special_names[i].name)) return special_names[i].reg;
  return asm_numbered_register(name, numbered_names, COUNT_OF(numbered_names));
}

const AsmRules aarch64_asm_rules = {
    .letters = letters,
    .letter_count = COUNT_OF(letters),
    .integer_registers = REGISTER_SERIES(A64_X0, A64_SP),
    .vector_registers = VECTOR_REGISTERS,
    .stack_pointer = A64_SP,
    .frame_pointer = A64_FP,
    .flag_conditions = "eq ne cs/hs cc/lo mi pl vs vc hi ls ge lt gt le",
    .preserved_registers = "x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 d8 d9 d10 d11 d12 d13 d14 d15",
    .read_thread_pointer = "mrs %0, tpidr_el0",
    .memory_letters = "Q",
    .address_letters = "S",
    .choosy_letters = "KLMN",
    .register_named = register_named,
};

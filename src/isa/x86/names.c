// The words of x86 assembly, other than the table's mnemonics: for printing and for parsing alike.
#include "base/ascii.h"
#include "isa/x86/table.h"

enum { LONGEST_REGISTER_NAME = 5, X87_REVERSED_DISTANCE = X86_FSUBR - X86_FSUB };

// The first eight general registers, by size.
static const char old_names[][8][4] = {{"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
                                       {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
                                       {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
                                       {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}};

// What follows r8 to r15, by size.
static const char size_letters[][2] = {"b", "w", "d", ""};

static const struct {
  char name[4];
  X86Register reg;
} named_registers[] = {{"rip", {X86_RIP, 8}},   {"eip", {X86_RIP, 4}},   {"ah", {X86_AH, 1}},
                       {"ch", {X86_AH + 1, 1}}, {"dh", {X86_AH + 2, 1}}, {"bh", {X86_AH + 3, 1}},
                       {"es", {X86_ES, 2}},     {"cs", {X86_CS, 2}},     {"ss", {X86_SS, 2}},
                       {"ds", {X86_DS, 2}},     {"fs", {X86_FS, 2}},     {"gs", {X86_GS, 2}},
                       {"st", {X86_ST0, 10}}};

static const struct {
  char stem[4];
  X86Register first;
  uint8_t count;
} numbered_registers[] = {{"xmm", {X86_XMM0, 16}, 16}, {"ymm", {X86_XMM0, 32}, 16},
                          {"mm", {X86_MM0, 8}, 8},     {"cr", {X86_CR0, 8}, 16},
                          {"dr", {X86_DR0, 8}, 16},    {"db", {X86_DR0, 8}, 16}};

static void print_register_name(Buffer *out, McRegister reg, unsigned size) {
  if (reg < X86_XMM0) {
    unsigned width = size ? MIN(floor_log2(size), 3) : 3;
    if (reg < X86_R8) {
      buffer_string(out, old_names[width][reg]);
      return;
    }
    buffer_byte(out, 'r');
    buffer_unsigned(out, reg);
    buffer_string(out, size_letters[width]);
    return;
  }
  if (reg > X86_ST0 && reg < X86_RIP) {
    buffer_format(out, "st(%u)", reg - X86_ST0);
    return;
  }
  for (size_t i = 0; i < COUNT_OF(numbered_registers); i++) {
    X86Register first = numbered_registers[i].first;
    if (reg - first.number >= numbered_registers[i].count || (size == 32 && first.size < 32))
      continue;
    buffer_string(out, numbered_registers[i].stem);
    buffer_unsigned(out, reg - first.number);
    return;
  }
  for (size_t i = reg == X86_RIP && size == 4; i < COUNT_OF(named_registers); i++) {
    if (named_registers[i].reg.number != reg) continue;
    buffer_string(out, named_registers[i].name);
    return;
  }
  INTERNAL_ERROR("%u is not a register", reg);
}

void x86_print_register(Buffer *out, McRegister reg, unsigned size, AsmSyntax syntax) {
  if (syntax == SYNTAX_ATT) buffer_byte(out, '%');
  print_register_name(out, reg, size);
}

// Reads a number below `limit`, with no leading zero, and returns what follows it, or else NULL.
static const char *read_register_number(const char *at, unsigned limit, uint8_t *number) {
  if (!is_digit(*at)) return NULL;
  *number = (uint8_t)(*at++ - '0');
  if (*number && is_digit(*at)) *number = (uint8_t)(*number * 10 + (*at++ - '0'));
  return *number < limit ? at : NULL;
}

static X86Register find_numbered_register(const char *name) {
  uint8_t number;
  const char *rest = name[0] == 'r' ? read_register_number(name + 1, X86_XMM0, &number) : NULL;
  for (unsigned width = 0; rest && number >= X86_R8 && width < COUNT_OF(size_letters); width++) {
    if (!strcmp(rest, size_letters[width])) return (X86Register){number, 1 << width};
  }
  for (size_t i = 0; i < COUNT_OF(numbered_registers); i++) {
    X86Register first = numbered_registers[i].first;
    const char *stem = numbered_registers[i].stem;
    unsigned length = stem[2] ? 3 : 2;
    if (zero_extend(load32(name), 8 * length) != load32(stem)) continue;
    rest = read_register_number(name + length, numbered_registers[i].count, &number);
    if (rest && !*rest) return (X86Register){first.number + number, first.size};
  }
  return (X86Register){0};
}

X86Register x86_find_register(Text name) {
  char lower[LONGEST_REGISTER_NAME + 1] = {0};
  if (name.length < 2 || name.length > LONGEST_REGISTER_NAME) return (X86Register){0};
  for (size_t i = 0; i < name.length; i++) lower[i] = lower_case(name.bytes[i]);
  if (lower[1] <= '9' || lower[name.length - 1] <= '9') return find_numbered_register(lower);
  uint32_t word = load32(lower);
  for (unsigned width = COUNT_OF(old_names); width--;) {
    for (unsigned reg = 0; reg < X86_R8; reg++) {
      if (load32(old_names[width][reg]) == word) return (X86Register){reg, 1 << width};
    }
  }
  for (size_t i = 0; i < COUNT_OF(named_registers); i++) {
    if (load32(named_registers[i].name) == word) return named_registers[i].reg;
  }
  return (X86Register){0};
}

const char *x86_condition_name(X86Condition condition) {
  static const char names[X86_CC_COUNT][3] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                              "s", "ns", "p", "np", "l", "ge", "le", "g"};
  return names[condition];
}

const char x86_predicates[X86_VEX_PREDICATE_COUNT][sizeof "false_os"] = {
    "eq",    "lt",     "le",     "unord",    "neq",    "nlt",    "nle",    "ord",
    "eq_uq", "nge",    "ngt",    "false",    "neq_oq", "ge",     "gt",     "true",
    "eq_os", "lt_oq",  "le_oq",  "unord_s",  "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq",  "gt_oq",  "true_us"};

const X86OwnName x86_own_names[X86_OWN_NAME_COUNT] = {
    {"cbtw", X86_CBW, SYNTAX_ATT},         {"cwtl", X86_CWDE, SYNTAX_ATT},
    {"cltq", X86_CDQE, SYNTAX_ATT},        {"cwtd", X86_CWD, SYNTAX_ATT},
    {"cltd", X86_CDQ, SYNTAX_ATT},         {"cqto", X86_CQO, SYNTAX_ATT},
    {"lret", X86_RETF, SYNTAX_ATT},        {"lretq", X86_RETFQ, SYNTAX_ATT},
    {"movsd", X86_MOVSL, SYNTAX_INTEL},    {"cmpsd", X86_CMPSL, SYNTAX_INTEL},
    {"stosd", X86_STOSL, SYNTAX_INTEL},    {"lodsd", X86_LODSL, SYNTAX_INTEL},
    {"scasd", X86_SCASL, SYNTAX_INTEL},    {"insd", X86_INSL, SYNTAX_INTEL},
    {"outsd", X86_OUTSL, SYNTAX_INTEL},    {"iretd", X86_IRET, SYNTAX_INTEL},
    {"sysretd", X86_SYSRET, SYNTAX_INTEL}, {"sysexitd", X86_SYSEXIT, SYNTAX_INTEL}};

X86Mnemonic x86_across_syntaxes(const McInst *inst) {
  X86Mnemonic mnemonic = inst->opcode;
  unsigned traits = x86_instructions[mnemonic].traits;
  if (!(traits & (X86_TRAIT_FORWARD | X86_TRAIT_REVERSED))) return mnemonic;
  bool pops = x86_first_row(mnemonic)->operands[0] == X86_CLASS_ST;
  bool leaves_top =
      inst->operand_count == 1 || (inst->operand_count == 2 && inst->operands[0].reg == X86_ST0);
  if (leaves_top && !pops) return mnemonic;
  return traits & X86_TRAIT_FORWARD ? mnemonic + X87_REVERSED_DISTANCE
                                    : mnemonic - X87_REVERSED_DISTANCE;
}

static const struct {
  char name[8];
  uint8_t size;
} size_words[] = {{"QWORD", 8},    {"DWORD", 4},    {"BYTE", 1},   {"WORD", 2},
                  {"XMMWORD", 16}, {"YMMWORD", 32}, {"TBYTE", 10}, {"FWORD", 6},
                  {"MMWORD", 8},   {"OWORD", 16},   {"XWORD", 10}, {"ZMMWORD", 64}};

unsigned x86_size_named(Text word) {
  for (size_t i = 0; i < COUNT_OF(size_words); i++) {
    if (word.length && (word.bytes[0] & ~' ') == size_words[i].name[0] &&
        obj_is_word(word, size_words[i].name))
      return size_words[i].size;
  }
  return 0;
}

const char *x86_size_name(unsigned size) {
  for (size_t i = 0; i < COUNT_OF(size_words); i++) {
    if (size_words[i].size == size) return size_words[i].name;
  }
  return NULL;
}

bool x86_names_vector_register(Text word) {
  if (word.length < strlen("xmm0") || word.length > strlen("xmm31")) return false;
  char width = (char)(word.bytes[0] | ' ');
  char last = word.bytes[word.length - 1];
  return width >= 'x' && width <= 'z' && obj_is_word((Text){word.bytes + 1, 2}, "mm") &&
         is_digit(word.bytes[3]) && is_digit(last);
}

bool x86_is_intel_keyword(Text word) {
  static const char keywords[][8] = {"and", "eq",  "far",    "flat",  "ge",  "gt", "le",
                                     "lt",  "mod", "ne",     "near",  "not", "or", "ptr",
                                     "shl", "shr", "offset", "short", "xor"};
  for (size_t i = 0; i < COUNT_OF(keywords); i++) {
    if (obj_is_word(word, keywords[i])) return true;
  }
  return x86_size_named(word) || x86_find_register(word).size || x86_names_vector_register(word);
}

const X86PrefixName x86_prefix_names[X86_PREFIX_NAME_COUNT] = {
    {"{disp32}", X86_PREFIX_DISP32}, {"{disp8}", X86_PREFIX_DISP8}, {"{vex3}", X86_PREFIX_VEX3},
    {"lock", X86_PREFIX_LOCK},       {"rep", X86_PREFIX_REP},       {"repnz", X86_PREFIX_REPNE},
    {"notrack", X86_PREFIX_NOTRACK}, {"data16", X86_PREFIX_DATA16}, {"rex64", X86_PREFIX_REX64},
    {"addr32", X86_PREFIX_ADDRESS32}};

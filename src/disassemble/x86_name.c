// x86 mnemonics, where GNU's differ from Intel's, which Zydis has.
#include "disassemble/x86.h"
#include "isa/x86/table.h"

#define IS(name) ZYDIS_MNEMONIC_##name

enum { CONDITION_BITS = 15, X87_INTO_OTHER = 0xdc, X87_POPS = 0xde, X87_FIRST_REVERSIBLE = 4 };

static const char *own_name(const ZydisDecodedInstruction *inst, bool is_att) {
  bool is_wide = inst->operand_width == 64;
  switch (inst->mnemonic) {
  case IS(CBW):
    return is_att ? "cbtw" : NULL;
  case IS(CWDE):
    return is_att ? "cwtl" : NULL;
  case IS(CDQE):
    return is_att ? "cltq" : NULL;
  case IS(CWD):
    return is_att ? "cwtd" : NULL;
  case IS(CDQ):
    return is_att ? "cltd" : NULL;
  case IS(CQO):
    return is_att ? "cqto" : NULL;
  case IS(SYSRET):
    return is_wide ? "sysretq" : is_att ? "sysretl" : "sysretd";
  case IS(SYSEXIT):
    return is_wide ? "sysexitq" : is_att ? "sysexitl" : "sysexitd";
  case IS(PUSHF):
    return "pushfw";
  case IS(POPF):
    return "popfw";
  case IS(IRET):
    return "iretw";
  case IS(PUSHFD):
  case IS(PUSHFQ):
    return "pushf";
  case IS(POPFD):
  case IS(POPFQ):
    return "popf";
  case IS(PUSHAD):
    return "pusha";
  case IS(POPAD):
    return "popa";
  case IS(IRETD):
    return "iret";
  default:
    return NULL;
  }
}

static char size_letter(unsigned bits) {
  return X86_SUFFIX_LETTERS[X86_SUFFIX_B + MIN(floor_log2(bits / 8 | 1), 3)];
}

static bool write_conditional(const X86Text *text) {
  const ZydisDecodedInstruction *inst = &text->inst;
  bool is_escaped = inst->opcode_map == ZYDIS_OPCODE_MAP_0F;
  unsigned family = inst->opcode & ~CONDITION_BITS;
  const char *stem = NULL;
  if (inst->meta.category == ZYDIS_CATEGORY_COND_BR && family == (is_escaped ? 0x80 : 0x70))
    stem = "j";
  if (inst->meta.category == ZYDIS_CATEGORY_SETCC) stem = "set";
  if (inst->meta.category == ZYDIS_CATEGORY_CMOV) stem = "cmov";
  if (!stem) return false;
  buffer_string(text->out, stem);
  buffer_string(text->out, x86_condition_name(inst->opcode & CONDITION_BITS));
  if (inst->attributes & ZYDIS_ATTRIB_HAS_BRANCH_TAKEN) buffer_string(text->out, ",pt");
  if (inst->attributes & ZYDIS_ATTRIB_HAS_BRANCH_NOT_TAKEN) buffer_string(text->out, ",pn");
  return true;
}

// What the immediate of cmpps, vpcmpub or pclmulqdq is called within the name, or NULL.
static const char *immediate_word(const X86Text *text, Text name, size_t *stem_length) {
  static const char integer_predicates[][4] = {"eq", "lt", "le", "", "neq", "nlt", "nle"};
  static const char halves[][5] = {"lqlq", "hqlq", "lqhq", "hqhq"};
  const ZydisDecodedInstruction *inst = &text->inst;
  uint8_t value = (uint8_t)inst->raw.imm[0].value.u;
  bool is_vex = name.bytes[0] == 'v';
  if (inst->opcode == 0xc2 && inst->opcode_map == ZYDIS_OPCODE_MAP_0F) {
    *stem_length = name.length - strlen("ps");
    return value < (is_vex ? X86_VEX_PREDICATE_COUNT : X86_SSE_PREDICATE_COUNT)
               ? x86_predicates[value]
               : NULL;
  }
  if (inst->opcode_map != ZYDIS_OPCODE_MAP_0F3A) return NULL;
  if (text_ends_with(name, "pclmulqdq") && !(value & ~0x11)) {
    *stem_length = name.length - strlen("qdq");
    return halves[(value & 1) | value >> 3];
  }
  *stem_length = strlen("vpcmp");
  bool has_word = value < COUNT_OF(integer_predicates) && integer_predicates[value][0];
  return inst->attributes & ZYDIS_ATTRIB_HAS_EVEX && text_starts_with(name, "vpcmp") && has_word
             ? integer_predicates[value]
             : NULL;
}

static bool write_with_immediate(X86Text *text, Text name) {
  size_t stem_length;
  const char *word = text->inst.raw.imm[0].size ? immediate_word(text, name, &stem_length) : NULL;
  if (!word) return false;
  size_t replaced = text_ends_with(name, "qdq");
  buffer_append(text->out, name.bytes, stem_length);
  buffer_string(text->out, word);
  buffer_append(text->out, name.bytes + stem_length + replaced,
                name.length - stem_length - replaced);
  text->shown_count--;
  return true;
}

static void write_x87(const X86Text *text, Text name) {
  static const char swapped[][6] = {"fsub", "fsubr", "fdiv", "fdivr"};
  const ZydisDecodedInstruction *inst = &text->inst;
  Buffer *out = text->out;
  unsigned digit = inst->raw.modrm.reg;
  bool is_control = text_starts_with(name, "fn") && inst->mnemonic != IS(FNOP);
  if (text->is_att && !text->memory && digit >= X87_FIRST_REVERSIBLE &&
      (inst->opcode == X87_INTO_OTHER || inst->opcode == X87_POPS)) {
    buffer_string(out, swapped[digit - X87_FIRST_REVERSIBLE]);
    if (inst->opcode == X87_POPS) buffer_byte(out, 'p');
  } else if (text->waits && is_control) {
    buffer_format(out, "f%s", name.bytes + strlen("fn"));
  } else {
    buffer_text(out, name);
  }
  if (!text->is_att || !text->memory || is_control) return;
  unsigned bits = text->memory->size;
  if (text_starts_with(name, "fi")) {
    buffer_string(out, bits == 16 ? "s" : bits == 32 ? "l" : "ll");
  } else if (!text_starts_with(name, "fb")) {
    buffer_string(out, bits == 32 ? "s" : bits == 64 ? "l" : bits == 80 ? "t" : "");
  }
}

static bool write_extension(const X86Text *text) {
  ZydisMnemonic mnemonic = text->inst.mnemonic;
  bool extends = mnemonic == IS(MOVZX) || mnemonic == IS(MOVSX) ||
                 (mnemonic == IS(MOVSXD) && text->shown[0]->size == 64);
  if (!text->is_att || !extends) return false;
  char name[] = {'m',
                 'o',
                 'v',
                 mnemonic == IS(MOVZX) ? 'z' : 's',
                 size_letter(text->shown[1]->size),
                 size_letter(text->shown[0]->size)};
  buffer_append(text->out, name, sizeof name);
  return true;
}

static void write_far(const X86Text *text, Text name) {
  bool returns = text->inst.mnemonic == IS(RET);
  if (text->is_att) buffer_byte(text->out, 'l');
  buffer_text(text->out, name);
  if (returns && !text->is_att) buffer_byte(text->out, 'f');
  if (returns && text->inst.operand_width != 32)
    buffer_byte(text->out, size_letter(text->inst.operand_width));
}

// AT&T syntax needs a suffix where no register gives the size of memory. Returns zero for none.
static char memory_suffix(const X86Text *text) {
  const ZydisDecodedInstruction *inst = &text->inst;
  unsigned bits = text->memory->size;
  bool has_no_register =
      text->shown_count == 1 || text->shown[1]->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
  switch (inst->mnemonic) {
  case IS(MOV):
  case IS(ADD):
  case IS(OR):
  case IS(ADC):
  case IS(SBB):
  case IS(AND):
  case IS(SUB):
  case IS(XOR):
  case IS(CMP):
  case IS(TEST):
  case IS(INC):
  case IS(DEC):
  case IS(NOT):
  case IS(NEG):
  case IS(MUL):
  case IS(IMUL):
  case IS(DIV):
  case IS(IDIV):
  case IS(BT):
  case IS(BTS):
  case IS(BTR):
  case IS(BTC):
  case IS(NOP):
    return has_no_register ? size_letter(bits) : 0;
  case IS(ROL):
  case IS(ROR):
  case IS(RCL):
  case IS(RCR):
  case IS(SHL):
  case IS(SHR):
  case IS(SAR):
  case IS(CRC32):
  case IS(CVTSI2SS):
  case IS(CVTSI2SD):
  case IS(VCVTSI2SS):
  case IS(VCVTSI2SD):
  case IS(VCVTUSI2SS):
  case IS(VCVTUSI2SD):
    return size_letter(bits);
  case IS(PUSH):
  case IS(POP):
  case IS(CALL):
  case IS(JMP):
    return bits == 16 ? 'w' : 0;
  case IS(VCVTPD2PS):
  case IS(VCVTPD2DQ):
  case IS(VCVTTPD2DQ):
  case IS(VCVTPD2UDQ):
  case IS(VCVTTPD2UDQ):
  case IS(VCVTQQ2PS):
  case IS(VCVTUQQ2PS):
    return bits == 128 ? 'x' : bits == 256 ? 'y' : 0;
  default:
    return 0;
  }
}

static bool moves_64_bit_number(const X86Text *text) {
  const ZydisDecodedInstructionRaw *raw = &text->inst.raw;
  return text->inst.mnemonic == IS(MOV) && (raw->imm[0].size == 64 || raw->disp.size == 64);
}

void x86_write_name(X86Text *text) {
  const ZydisDecodedInstruction *inst = &text->inst;
  Buffer *out = text->out;
  const ZydisShortString *string = ZydisMnemonicGetStringWrapped(inst->mnemonic);
  Text name = {string->data, string->size};
  const char *own = moves_64_bit_number(text) ? "movabs" : own_name(inst, text->is_att);
  if (own) {
    buffer_string(out, own);
  } else if (text->is_string && inst->mnemonic != IS(XLAT)) {
    buffer_append(out, name.bytes, name.length - 1);
    bool has_accumulator = name.bytes[0] == 's' || name.bytes[0] == 'l';
    if (text->is_att && !has_accumulator) buffer_byte(out, size_letter(text->memory->size));
  } else if (x86_is_x87(inst)) {
    write_x87(text, name);
  } else if (inst->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) {
    write_far(text, name);
  } else if (!write_conditional(text) && !write_extension(text) &&
             !write_with_immediate(text, name)) {
    buffer_text(out, name);
    char suffix = (char)(text->is_att && text->memory ? memory_suffix(text) : 0);
    if (suffix) buffer_byte(out, suffix);
  }
}

// x86 prefixes. GNU objdump writes a word for each one that the rest of the text does not explain,
// so that the text tells all of the bytes: "data16 cs nopw 0x0(%rax,%rax,1)".
#include "disassemble/x86.h"

enum {
  PREFIX_ES = 0x26,
  PREFIX_CS = 0x2e,
  PREFIX_SS = 0x36,
  PREFIX_DS = 0x3e,
  PREFIX_REX = 0x40,
  PREFIX_FS = 0x64,
  PREFIX_GS = 0x65,
  PREFIX_DATA = 0x66,
  PREFIX_ADDRESS = 0x67,
  PREFIX_LOCK = 0xf0,
  PREFIX_REPNZ = 0xf2,
  PREFIX_REPZ = 0xf3
};

const char *x86_prefix_word(uint8_t byte, bool is_64_bit) {
  static const char rex_words[16][9] = {
      "rex",   "rex.B",  "rex.X",  "rex.XB",  "rex.R",  "rex.RB",  "rex.RX",  "rex.RXB",
      "rex.W", "rex.WB", "rex.WX", "rex.WXB", "rex.WR", "rex.WRB", "rex.WRX", "rex.WRXB"};
  static const struct {
    uint8_t byte;
    char word[7];
  } words[] = {{PREFIX_ES, "es"},       {PREFIX_CS, "cs"},     {PREFIX_SS, "ss"},
               {PREFIX_DS, "ds"},       {PREFIX_FS, "fs"},     {PREFIX_GS, "gs"},
               {PREFIX_DATA, "data16"}, {PREFIX_LOCK, "lock"}, {PREFIX_REPNZ, "repnz"},
               {PREFIX_REPZ, "repz"}};
  if (is_64_bit && (byte & ~15) == PREFIX_REX) return rex_words[byte & 15];
  if (byte == PREFIX_ADDRESS) return is_64_bit ? "addr32" : "addr16";
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    if (words[i].byte == byte) return words[i].word;
  }
  return NULL;
}

static bool shows_class(const X86Text *text, ZydisRegisterClass class) {
  for (unsigned i = 0; i < text->shown_count; i++) {
    if (x86_is_register(text->shown[i], class)) return true;
  }
  return false;
}

// Whether the instruction comes in several operand sizes, of which the prefixes chose `bits`.
static bool has_operand_size(const X86Text *text, unsigned bits) {
  const ZydisDecodedInstruction *inst = &text->inst;
  if (inst->operand_width != bits || x86_is_x87(inst)) return false;
  if (shows_class(text, bits == 16 ? ZYDIS_REGCLASS_GPR16 : ZYDIS_REGCLASS_GPR64)) return true;
  if (text->memory)
    return text->memory->size == bits || text->memory->size > 128 ||
           inst->mnemonic == ZYDIS_MNEMONIC_CMPXCHG16B;
  return !text->shown_count ? inst->meta.category != ZYDIS_CATEGORY_FLAGOP
                            : text->shown[0]->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static bool is_always_wide(const ZydisDecodedInstruction *inst) {
  ZydisInstructionCategory category = inst->meta.category;
  bool is_near_branch = inst->meta.branch_type && inst->meta.branch_type != ZYDIS_BRANCH_TYPE_FAR;
  return is_near_branch || category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_POP ||
         inst->mnemonic == ZYDIS_MNEMONIC_LEAVE || inst->mnemonic == ZYDIS_MNEMONIC_ENTER;
}

static bool uses_all_of_rex(const X86Text *text) {
  const ZydisDecodedInstruction *inst = &text->inst;
  const ZydisDecodedInstructionRawRex *rex = &inst->raw.rex;
  bool has_reg = false;
  bool has_rm = false;
  bool has_new_byte_register = false;
  for (unsigned i = 0; i < text->shown_count; i++) {
    const ZydisDecodedOperand *operand = text->shown[i];
    has_reg |= operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG;
    has_rm |= operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM ||
              operand->encoding == ZYDIS_OPERAND_ENCODING_OPCODE;
    has_new_byte_register |= operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                             operand->reg.value >= ZYDIS_REGISTER_SPL &&
                             operand->reg.value <= ZYDIS_REGISTER_DIL;
  }
  if (!rex->W && !rex->R && !rex->X && !rex->B) return has_new_byte_register;
  if (rex->W && (is_always_wide(inst) || !has_operand_size(text, 64))) return false;
  return (!rex->R || has_reg) && (!rex->B || has_rm) &&
         (!rex->X || inst->attributes & ZYDIS_ATTRIB_HAS_SIB);
}

static bool is_segment(uint8_t byte) {
  return (byte & ~(PREFIX_ES ^ PREFIX_DS)) == PREFIX_ES || byte == PREFIX_FS || byte == PREFIX_GS;
}

// Of several prefixes of one kind, only the last counts.
static bool is_repeated_later(const ZydisDecodedInstructionRaw *raw, unsigned index) {
  uint8_t byte = raw->prefixes[index].value;
  for (unsigned i = index + 1; i < raw->prefix_count; i++) {
    uint8_t later = raw->prefixes[i].value;
    if (later == byte || (is_segment(byte) && is_segment(later))) return true;
  }
  return false;
}

static const char *repeat_word(const X86Text *text, uint8_t byte, const char *usual) {
  const ZydisDecodedInstruction *inst = &text->inst;
  if (byte == PREFIX_REPZ) {
    if (inst->attributes & ZYDIS_ATTRIB_HAS_XRELEASE) return "xrelease";
    return text->is_string && inst->attributes & ZYDIS_ATTRIB_ACCEPTS_REP ? "rep" : usual;
  }
  if (inst->attributes & ZYDIS_ATTRIB_HAS_XACQUIRE) return "xacquire";
  return inst->attributes & ZYDIS_ATTRIB_ACCEPTS_BND ? "bnd" : usual;
}

static const char *segment_word(const X86Text *text, uint8_t byte, const char *usual) {
  const ZydisDecodedInstruction *inst = &text->inst;
  if (byte == PREFIX_DS && inst->attributes & ZYDIS_ATTRIB_ACCEPTS_NOTRACK) return "notrack";
  if (inst->attributes & (ZYDIS_ATTRIB_HAS_BRANCH_TAKEN | ZYDIS_ATTRIB_HAS_BRANCH_NOT_TAKEN))
    return NULL;
  return text->segment ? NULL : usual;
}

// Returns NULL if the rest of the text explains the prefix.
static const char *word_to_write(const X86Text *text, unsigned index) {
  const ZydisDecodedInstruction *inst = &text->inst;
  uint8_t byte = inst->raw.prefixes[index].value;
  bool is_mandatory = inst->raw.prefixes[index].type == ZYDIS_PREFIX_TYPE_MANDATORY;
  if (is_mandatory && !(text->is_string && byte >= PREFIX_REPNZ)) return NULL;
  if ((byte & ~15) == PREFIX_REX && uses_all_of_rex(text)) return NULL;
  const char *usual = x86_prefix_word(byte, text->is_64_bit);
  if (is_repeated_later(&inst->raw, index)) return usual;
  if (byte == PREFIX_DATA) return has_operand_size(text, 16) ? NULL : usual;
  if (byte == PREFIX_ADDRESS) {
    bool counts = inst->mnemonic == ZYDIS_MNEMONIC_JECXZ || inst->mnemonic == ZYDIS_MNEMONIC_JCXZ;
    bool addresses = text->memory && (text->is_string || inst->attributes & ZYDIS_ATTRIB_HAS_MODRM);
    return counts || addresses ? NULL : usual;
  }
  if (byte == PREFIX_REPZ || byte == PREFIX_REPNZ) return repeat_word(text, byte, usual);
  return is_segment(byte) ? segment_word(text, byte, usual) : usual;
}

size_t x86_stranded_prefixes(Text code) {
  for (size_t i = 0; i + 1 < MIN(code.length, ZYDIS_MAX_INSTRUCTION_LENGTH); i++) {
    uint8_t byte = (uint8_t)code.bytes[i];
    if (!x86_prefix_word(byte, true) || !x86_prefix_word((uint8_t)code.bytes[i + 1], true)) break;
    if ((byte & ~15) == PREFIX_REX) return i + 1;
  }
  return 0;
}

void x86_write_prefixes(const X86Text *text) {
  for (unsigned i = 0; i < text->inst.raw.prefix_count; i++) {
    const char *word = word_to_write(text, i);
    if (!word) continue;
    buffer_string(text->out, word);
    buffer_byte(text->out, ' ');
  }
}

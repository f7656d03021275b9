// Decoding AArch64 with Capstone. Its text has the right words in the right order, and is rewritten
// here in GNU's manner: the base of each number, the preferred aliases, and the comments.
#include <capstone/capstone.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/ascii.h"
#include "disassemble/decoder.h"

enum { WORD_SIZE = 4, ZERO_REGISTER = 31, PAGE_SIZE_OF_ADRP = 4096 };

// Most words of a program are repeats, and Capstone is slow, so recent ones are remembered once
// there have been enough to pay for the memory.
enum { REMEMBERED_BITS = 13, WORDS_BEFORE_REMEMBERING = 1000, LONGEST_REMEMBERED = 59 };

typedef struct {
  Decoded decoded;
  uint32_t word;
  uint8_t length; // zero while it is empty
  char text[LONGEST_REMEMBERED];
} Remembered;

struct Aarch64Decoder {
  csh handle;
  cs_insn *insn;
  uint64_t word_count;
  Remembered *remembered;
};

Aarch64Decoder *aarch64_decoder_new(void) {
  Aarch64Decoder *decoder = heap_zeroed(1, sizeof *decoder);
  cs_err error = cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &decoder->handle);
  if (error == CS_ERR_MEM) out_of_memory();
  if (error) INTERNAL_ERROR("Capstone cannot start: %s", cs_strerror(error));
  cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
  decoder->insn = cs_malloc(decoder->handle);
  if (!decoder->insn) out_of_memory();
  return decoder;
}

void aarch64_decoder_close(Aarch64Decoder *decoder) {
  heap_free(decoder->remembered);
  cs_free(decoder->insn, 1);
  cs_close(&decoder->handle);
}

// `words` has a space before and after each.
static bool is_among(const char *name, const char *words) {
  size_t length = strlen(name);
  for (const char *at = words + 1; (at = strstr(at, name)); at++) {
    if (at[-1] == ' ' && at[length] == ' ') return true;
  }
  return false;
}

static void write_general(Buffer *out, bool is_wide, unsigned number, const char *last_name) {
  if (number == ZERO_REGISTER) {
    buffer_string(out, last_name ? last_name : is_wide ? "xzr" : "wzr");
  } else {
    buffer_format(out, "%c%u", is_wide ? 'x' : 'w', number);
  }
}

// ---- What Capstone 4 does not know

enum { SIZE_WORD = 2, SIZE_DOUBLE_WORD = 3 };

// The pointer authentication and branch target hints.
static bool write_hint(Buffer *out, uint32_t word) {
  static const char names[][10] = {
      [7] = "xpaclri",    [8] = "pacia1716", [10] = "pacib1716", [12] = "autia1716",
      [14] = "autib1716", [20] = "csdb",     [24] = "paciaz",    [25] = "paciasp",
      [26] = "pacibz",    [27] = "pacibsp",  [28] = "autiaz",    [29] = "autiasp",
      [30] = "autibz",    [31] = "autibsp",  [32] = "bti",       [34] = "bti\tc",
      [36] = "bti\tj",    [38] = "bti\tjc"};
  unsigned number = bits_at(word, 5, 7);
  if ((word & 0xfffff01f) != 0xd503201f || number >= COUNT_OF(names) || !names[number][0])
    return false;
  buffer_string(out, names[number]);
  return true;
}

static void write_address(Buffer *out, uint32_t word) {
  buffer_byte(out, '[');
  write_general(out, true, bits_at(word, 5, 5), "sp");
  buffer_byte(out, ']');
}

static void write_registers(Buffer *out, bool is_wide, unsigned first, unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    write_general(out, is_wide, first + i, NULL);
    buffer_string(out, ", ");
  }
}

static void write_atomic_name(Buffer *out, const char *stem, bool acquires, bool releases,
                              unsigned size) {
  static const char suffixes[][2] = {"b", "h", "", ""};
  buffer_format(out, "%s%s%s%s\t", stem, acquires ? "a" : "", releases ? "l" : "", suffixes[size]);
}

// Armv8.1's cas, and casp, which takes two pairs of registers.
static bool write_compare_and_swap(Buffer *out, uint32_t word) {
  bool has_pairs = (word & 0xbfa17c01) == 0x08207c00;
  if (!has_pairs && (word & 0x3fa07c00) != 0x08a07c00) return false;
  unsigned size = bits_at(word, 30, 2) + (has_pairs ? SIZE_WORD : 0);
  unsigned count = has_pairs ? 2 : 1;
  write_atomic_name(out, has_pairs ? "casp" : "cas", bits_at(word, 22, 1), bits_at(word, 15, 1),
                    size);
  write_registers(out, size == SIZE_DOUBLE_WORD, bits_at(word, 16, 5), count);
  write_registers(out, size == SIZE_DOUBLE_WORD, bits_at(word, 0, 5), count);
  write_address(out, word);
  return true;
}

// Armv8.1's swp, ldadd and their kin. An ldadd whose result is dropped reads as stadd.
static bool write_atomic_update(Buffer *out, uint32_t word) {
  static const char stems[][2][7] = {
      {"ldadd", "stadd"},   {"ldclr", "stclr"},   {"ldeor", "steor"},
      {"ldset", "stset"},   {"ldsmax", "stsmax"}, {"ldsmin", "stsmin"},
      {"ldumax", "stumax"}, {"ldumin", "stumin"}, {"swp"}};
  unsigned operation = bits_at(word, 12, 4);
  if ((word & 0x3f200c00) != 0x38200000 || operation >= COUNT_OF(stems)) return false;
  unsigned size = bits_at(word, 30, 2);
  unsigned result = bits_at(word, 0, 5);
  bool acquires = bits_at(word, 23, 1);
  bool only_stores = result == ZERO_REGISTER && !acquires && stems[operation][true][0];
  write_atomic_name(out, stems[operation][only_stores], acquires, bits_at(word, 22, 1), size);
  write_registers(out, size == SIZE_DOUBLE_WORD, bits_at(word, 16, 5), 1);
  if (!only_stores) write_registers(out, size == SIZE_DOUBLE_WORD, result, 1);
  write_address(out, word);
  return true;
}

// ---- Rewriting

static const struct {
  char name[3];
  char aliases[12];
} conditions[] = {{"eq", "none"},  {"ne", "any"},   {"cs", "hs nlast"}, {"cc", "lo ul last"},
                  {"mi", "first"}, {"pl", "nfrst"}, {"vs", ""},         {"vc", ""},
                  {"hi", "pmore"}, {"ls", "plast"}, {"ge", "tcont"},    {"lt", "tstop"},
                  {"gt", ""},      {"le", ""},      {"al", ""},         {"nv", ""}};

static void write_aliases(Buffer *out, unsigned condition, bool is_branch) {
  const char *alias = conditions[condition].aliases;
  if (!*alias) return;
  buffer_string(out, is_branch ? "  // b." : "\t// ");
  if (!is_branch) buffer_format(out, "%s = ", conditions[condition].name);
  for (; *alias; alias++) {
    if (*alias == ' ') {
      buffer_string(out, is_branch ? ", b." : ", ");
    } else {
      buffer_byte(out, *alias);
    }
  }
}

// Whether movz or movn can make the value, and so orr is not the way to write it.
static bool is_one_halfword(uint64_t value, unsigned bits) {
  for (unsigned shift = 0; shift < bits; shift += 16) {
    uint64_t rest = zero_extend(~((uint64_t)UINT16_MAX << shift), bits);
    if (!(value & rest) || !(~value & rest)) return true;
  }
  return false;
}

// movz, movn and orr with the zero register all read as "mov".
static bool write_moved_number(Buffer *out, const cs_insn *insn, uint32_t word) {
  unsigned bits = bits_at(word, 31, 1) ? 64 : 32;
  unsigned half = bits_at(word, 5, 16);
  unsigned shift = 16 * bits_at(word, 21, 2);
  uint64_t value = (uint64_t)half << shift;
  bool is_wide_move = (word & 0x3f800000) == 0x12800000;
  if (is_wide_move) {
    bool inverts = !bits_at(word, 30, 1);
    if ((!half && shift) || (inverts && bits == 32 && half == UINT16_MAX)) return false;
    if (inverts) value = ~value;
  } else {
    if ((word & 0x7f8003e0) != 0x320003e0) return false;
    const cs_arm64 *detail = &insn->detail->arm64;
    value = (uint64_t)detail->operands[detail->op_count - 1].imm;
    if (is_one_halfword(value, bits)) return false;
  }
  buffer_string(out, "mov\t");
  write_general(out, bits == 64, bits_at(word, 0, 5),
                is_wide_move ? NULL
                : bits == 64 ? "sp"
                             : "wsp");
  buffer_format(out, ", #0x%-20" PRIx64 "\t// #%" PRId64, zero_extend(value, bits),
                sign_extend(value, bits));
  return true;
}

// Writes the number after a "#", and returns what follows it.
static const char *write_number(Buffer *out, const char *name, const char *at, bool is_decimal) {
  char *end;
  uint64_t value = strtoull(at, &end, 0);
  if (*end == '.') {
    double real = strtod(at, &end);
    buffer_format(out, strcmp(name, "fmov") == 0 ? "%.18e" : "%.1f", real);
  } else if (strcmp(name, "movi") == 0 && at[0] == '0' && at[1] != 'x') {
    buffer_format(out, "0x%llx", strtoull(at, &end, 16));
  } else {
    buffer_format(out, is_decimal ? "%" PRId64 : "0x%" PRIx64, value);
  }
  return end;
}

// Numbers that are values are in hexadecimal. Offsets, shifts and positions of bits are in decimal.
static void write_operands(Buffer *out, const char *name, const char *at, const char *end) {
  static const char takes_values[] =
      " add adds sub subs cmp cmn and ands orr eor bic tst mov movz movn movk movi mvni ccmp ccmn "
      "fccmp fccmpe svc hvc smc brk hlt hint msr dmb dsb isb clrex ";
  bool is_decimal = !is_among(name, takes_values);
  for (const char *start = at; at < end;) {
    char c = *at++;
    buffer_byte(out, c);
    if (c == '#') {
      bool follows_shift = at - start > 2 && at[-3] != ',';
      at = write_number(out, name, at, is_decimal || follows_shift);
    } else if (c == '[' && at[0] == '0' && at[1] == 'x') {
      at = write_number(out, "", at, true);
    }
  }
}

// GNU writes "{v0.16b, v1.16b, v2.16b}" as a range.
static void write_register_range(Buffer *out, const char **operands) {
  const char *close = strchr(*operands, '}');
  if (**operands != '{' || !close) return;
  const char *first_end = strchr(*operands, ',');
  const char *last = memrchr(*operands, ' ', (size_t)(close - *operands));
  if (!last || last == first_end + 1 || atoi(last + 2) < atoi(*operands + 2)) return;
  buffer_format(out, "%.*s-", (int)(first_end - *operands), *operands);
  *operands = last + 1;
}

static DecodedKind kind_of(const char *name) {
  if (is_among(name, " bl blr ")) return DECODED_CALL;
  if (is_among(name, " b br ")) return DECODED_JUMP;
  if (strcmp(name, "ret") == 0) return DECODED_RETURN;
  bool tests = is_among(name, " cbz cbnz tbz tbnz ");
  return tests || text_starts_with(text_of(name), "b.") ? DECODED_BRANCH : DECODED_OTHER;
}

bool aarch64_target(uint32_t word, uint64_t address, uint64_t *target) {
  int64_t distance;
  if ((word & 0x7c000000) == 0x14000000) {
    distance = sign_extend(bits_at(word, 0, 26), 26) * WORD_SIZE;
  } else if ((word & 0x7e000000) == 0x36000000) {
    distance = sign_extend(bits_at(word, 5, 14), 14) * WORD_SIZE;
  } else if ((word & 0x7e000000) == 0x34000000 || (word & 0xff000000) == 0x54000000 ||
             (word & 0x3b000000) == 0x18000000) {
    distance = sign_extend(bits_at(word, 5, 19), 19) * WORD_SIZE;
  } else if ((word & 0x1f000000) == 0x10000000) {
    distance = sign_extend(bits_at(word, 5, 19) << 2 | bits_at(word, 29, 2), 21);
    if (bits_at(word, 31, 1)) {
      distance *= PAGE_SIZE_OF_ADRP;
      address -= address % PAGE_SIZE_OF_ADRP;
    }
  } else {
    return false;
  }
  *target = address + (uint64_t)distance;
  return true;
}

static DecodedMemory memory_of(const Aarch64Decoder *decoder) {
  const cs_arm64 *detail = &decoder->insn->detail->arm64;
  for (unsigned i = 0; i < detail->op_count; i++) {
    const arm64_op_mem *memory = &detail->operands[i].mem;
    if (detail->operands[i].type != ARM64_OP_MEM) continue;
    return (DecodedMemory){.base = cs_reg_name(decoder->handle, memory->base),
                           .index =
                               memory->index ? cs_reg_name(decoder->handle, memory->index) : NULL,
                           .displacement = memory->disp,
                           .is_present = true};
  }
  return (DecodedMemory){0};
}

// Capstone begins each system register that has no name with "s3", though some are "s2".
static void mend_system_register(Buffer *out, size_t start, uint32_t word) {
  char *name = memmem(out->bytes + start, out->length - start, "s3_", strlen("s3_"));
  if (name && !is_word_byte(name[-1])) name[1] = (char)('0' + bits_at(word, 19, 2));
}

static void rewrite(const Aarch64Decoder *decoder, uint32_t word, Decoded *decoded, Buffer *out) {
  static const char selects[] =
      " csel csinc csinv csneg cset csetm cinc cinv cneg ccmp ccmn fcsel fccmp fccmpe ";
  const cs_insn *insn = decoder->insn;
  const char *name = insn->mnemonic;
  const char *operands = insn->op_str;
  const char *end = operands + strlen(operands);
  size_t start = out->length;
  bool is_conditional_branch = name[0] == 'b' && name[1] == '.';
  bool has_condition = is_among(name, selects);
  unsigned condition = (insn->detail->arm64.cc - ARM64_CC_EQ) % COUNT_OF(conditions);
  decoded->kind = kind_of(name);
  decoded->memory = memory_of(decoder);
  decoded->has_target =
      aarch64_target(word, insn->address, &decoded->address) && strrchr(operands, '#');
  if (decoded->has_target) end = strrchr(operands, '#');
  if (has_condition) end -= strlen("eq");

  if (strcmp(name, "ins") == 0) name = "mov";
  if (is_among(name, " ushll ushll2 sshll sshll2 ") && text_ends_with(text_of(operands), ", #0")) {
    buffer_format(out, "%cxtl%s", name[0], name + strlen("ushll"));
    end -= strlen(", #0");
  } else if (is_conditional_branch) {
    buffer_format(out, "b.%s", conditions[condition].name);
  } else {
    buffer_string(out, name);
  }
  if (*operands) buffer_byte(out, '\t');
  write_register_range(out, &operands);
  write_operands(out, name, operands, end);
  if (is_among(name, " mrs msr ")) mend_system_register(out, start, word);
  decoded->address_at = (uint16_t)(out->length - start);
  if (has_condition) buffer_string(out, conditions[condition].name);
  if (has_condition || is_conditional_branch) write_aliases(out, condition, is_conditional_branch);
}

static Decoded decode_anew(Aarch64Decoder *decoder, Text code, uint64_t address, Buffer *out) {
  size_t start = out->length;
  Decoded decoded = {.length = WORD_SIZE};
  const uint8_t *bytes = (const uint8_t *)code.bytes;
  uint32_t word = code.length < WORD_SIZE ? 0 : load32(bytes);
  if (code.length < WORD_SIZE) {
    buffer_format(out, ".byte\t0x%02x", bytes[0]);
    decoded = (Decoded){.length = 1, .kind = DECODED_INVALID};
  } else if (word <= UINT16_MAX) {
    buffer_format(out, "udf\t#%u", word);
  } else if (!write_hint(out, word) && !write_compare_and_swap(out, word) &&
             !write_atomic_update(out, word)) {
    if (!cs_disasm_iter(decoder->handle, &bytes, &code.length, &address, decoder->insn)) {
      buffer_format(out, ".inst\t0x%08x ; undefined", word);
      decoded.kind = DECODED_INVALID;
    } else if (!write_moved_number(out, decoder->insn, word)) {
      rewrite(decoder, word, &decoded, out);
    }
  }
  const char *tab = memchr(out->bytes + start, '\t', out->length - start);
  decoded.name_end = (uint16_t)((tab ? (size_t)(tab - out->bytes) : out->length) - start);
  return decoded;
}

// The text leaves out the target, which is all that depends on the address.
Decoded aarch64_decode(Aarch64Decoder *decoder, Text code, uint64_t address, Buffer *out) {
  const uint32_t golden_ratio = 0x9e3779b9;
  if (code.length < WORD_SIZE || ++decoder->word_count < WORDS_BEFORE_REMEMBERING)
    return decode_anew(decoder, code, address, out);
  if (!decoder->remembered)
    decoder->remembered = heap_zeroed(1 << REMEMBERED_BITS, sizeof(Remembered));
  uint32_t word = load32(code.bytes);
  Remembered *entry = &decoder->remembered[word * golden_ratio >> (32 - REMEMBERED_BITS)];
  if (entry->length && entry->word == word) {
    buffer_append(out, entry->text, entry->length);
    aarch64_target(word, address, &entry->decoded.address);
    return entry->decoded;
  }
  size_t start = out->length;
  Decoded decoded = decode_anew(decoder, code, address, out);
  if (out->length - start <= LONGEST_REMEMBERED) {
    *entry = (Remembered){decoded, word, .length = (uint8_t)(out->length - start)};
    memcpy(entry->text, out->bytes + start, entry->length);
  }
  return decoded;
}

// Decoding x86 with Zydis, and writing the operands as GNU objdump does.
#include "disassemble/x86.h"

#include "isa/x86/table.h"

enum {
  NAME_WIDTH = 6,
  ESCAPE = 0x0f,
  OPCODE_MOVE_TO_SEGMENT = 0x8e,
  FWAIT = 0x9b,
  OPCODE_SHIFT_BY_ONE = 0xd0,
  SIB_STACK_BASE = 4,
};

struct X86Decoder {
  ZydisDecoder zydis;
  bool is_64_bit;
  bool is_att;
};

X86Decoder *x86_decoder_new(bool is_64_bit, AsmSyntax syntax) {
  X86Decoder *decoder = heap_zeroed(1, sizeof *decoder);
  ZydisDecoderInit(&decoder->zydis,
                   is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  decoder->is_64_bit = is_64_bit;
  decoder->is_att = syntax == SYNTAX_ATT;
  return decoder;
}

// ---- Which operands the text shows

#define FIXED_REGISTER(name, bits)                                                                 \
  { .type = ZYDIS_OPERAND_TYPE_REGISTER, .size = bits, .reg.value = ZYDIS_REGISTER_##name }

static void show(X86Text *text, const ZydisDecodedOperand *operand) {
  if (text->shown_count < X86_MOST_SHOWN) text->shown[text->shown_count++] = operand;
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) text->memory = operand;
}

// Between registers, x87 arithmetic shows st beside st(i), and the rest show st(i) alone.
static void show_x87(X86Text *text) {
  static const ZydisDecodedOperand top = FIXED_REGISTER(ST0, 80);
  // By the opcode's low bits, the digits of the instructions that show st first, and second.
  static const uint8_t top_first[8] = {0xf3, 0, 0x0f, 0x6f, 0, 0, 0, 0x60};
  static const uint8_t top_second[8] = {0, 0, 0, 0, 0xf3, 0, 0xf3, 0};
  const ZydisDecodedInstruction *inst = &text->inst;
  for (unsigned i = 0; i < inst->operand_count_visible; i++) {
    const ZydisDecodedOperand *operand = &text->operands[i];
    bool is_register = x86_is_register(operand, ZYDIS_REGCLASS_X87);
    if (is_register && operand->encoding != ZYDIS_OPERAND_ENCODING_MODRM_RM) continue;
    if (is_register && top_first[inst->opcode & 7] >> inst->raw.modrm.reg & 1) show(text, &top);
    show(text, operand);
    if (is_register && top_second[inst->opcode & 7] >> inst->raw.modrm.reg & 1) show(text, &top);
  }
}

static bool implies_xmm0(ZydisMnemonic mnemonic) {
  return mnemonic == ZYDIS_MNEMONIC_PBLENDVB || mnemonic == ZYDIS_MNEMONIC_BLENDVPS ||
         mnemonic == ZYDIS_MNEMONIC_BLENDVPD || mnemonic == ZYDIS_MNEMONIC_SHA256RNDS2;
}

// Zydis names the part of a register that is read, where GNU names it by the operand size.
static void widen_register(const ZydisDecodedInstruction *inst, ZydisDecodedOperand *operand) {
  if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || inst->operand_width == 16) return;
  ZydisRegisterClass class =
      inst->operand_width == 64 ? ZYDIS_REGCLASS_GPR64 : ZYDIS_REGCLASS_GPR32;
  operand->reg.value = ZydisRegisterEncode(class, (uint8_t)ZydisRegisterGetId(operand->reg.value));
}

static void choose_operands(X86Text *text) {
  static const ZydisDecodedOperand ax = FIXED_REGISTER(AX, 16);
  static const ZydisDecodedOperand xmm0 = FIXED_REGISTER(XMM0, 128);
  ZydisDecodedInstruction *inst = &text->inst;
  bool is_unescaped = inst->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT;
  unsigned count = inst->operand_count_visible;
  if (x86_is_x87(inst)) {
    show_x87(text);
    return;
  }
  if ((is_unescaped && inst->opcode == OPCODE_MOVE_TO_SEGMENT) ||
      inst->mnemonic == ZYDIS_MNEMONIC_LSL)
    widen_register(inst, &text->operands[1]);
  if (text->is_string) count = inst->mnemonic == ZYDIS_MNEMONIC_XLAT ? 1 : 2;
  if (inst->mnemonic == ZYDIS_MNEMONIC_NOP) count = MIN(count, 1);
  if (text->is_att && is_unescaped && (inst->opcode & ~1) == OPCODE_SHIFT_BY_ONE) count = 1;
  if (inst->mnemonic == ZYDIS_MNEMONIC_NOP && is_unescaped && inst->operand_width == 16) {
    inst->mnemonic = ZYDIS_MNEMONIC_XCHG;
    show(text, &ax);
    show(text, &ax);
  }
  for (unsigned i = 0; i < count; i++) {
    if (text->operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK) show(text, &text->operands[i]);
  }
  if (implies_xmm0(inst->mnemonic) && count == 2) show(text, &xmm0);
}

static ZydisRegister segment_override(const ZydisDecodedInstruction *inst) {
  static const struct {
    ZydisInstructionAttributes attribute;
    ZydisRegister reg;
  } segments[] = {{ZYDIS_ATTRIB_HAS_SEGMENT_FS, ZYDIS_REGISTER_FS},
                  {ZYDIS_ATTRIB_HAS_SEGMENT_GS, ZYDIS_REGISTER_GS},
                  {ZYDIS_ATTRIB_HAS_SEGMENT_CS, ZYDIS_REGISTER_CS},
                  {ZYDIS_ATTRIB_HAS_SEGMENT_DS, ZYDIS_REGISTER_DS},
                  {ZYDIS_ATTRIB_HAS_SEGMENT_ES, ZYDIS_REGISTER_ES},
                  {ZYDIS_ATTRIB_HAS_SEGMENT_SS, ZYDIS_REGISTER_SS}};
  for (size_t i = 0; inst->attributes & ZYDIS_ATTRIB_HAS_SEGMENT && i < COUNT_OF(segments); i++) {
    if (inst->attributes & segments[i].attribute) return segments[i].reg;
  }
  return ZYDIS_REGISTER_NONE;
}

// ---- Writing them

static void write_number(Buffer *out, uint64_t value) {
  buffer_text(out, TEXT("0x"));
  buffer_hexadecimal(out, value, 0);
}

static void write_signed(Buffer *out, int64_t value, bool shows_plus) {
  if (value < 0 || shows_plus) buffer_byte(out, value < 0 ? '-' : '+');
  write_number(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static void write_register(const X86Text *text, ZydisRegister reg) {
  const ZydisShortString *name = ZydisRegisterGetStringWrapped(reg);
  if (text->is_att) buffer_byte(text->out, '%');
  buffer_append(text->out, name->data, name->size);
}

static void write_register_operand(const X86Text *text, const ZydisDecodedOperand *operand) {
  ZydisRegister reg = operand->reg.value;
  ZydisInstructionCategory category = text->inst.meta.category;
  const char *mark = text->is_att ? "%" : "";
  if (reg >= ZYDIS_REGISTER_ST0 && reg <= ZYDIS_REGISTER_ST7) {
    buffer_format(text->out, operand->encoding ? "%sst(%d)" : "%sst", mark,
                  reg - ZYDIS_REGISTER_ST0);
  } else if (reg == ZYDIS_REGISTER_DX && text->is_att &&
             (category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_IOSTRINGOP)) {
    buffer_string(text->out, "(%dx)");
  } else if (reg >= ZYDIS_REGISTER_DR0 && reg <= ZYDIS_REGISTER_DR15 && text->is_att) {
    buffer_format(text->out, "%%db%d", reg - ZYDIS_REGISTER_DR0);
  } else {
    write_register(text, reg);
  }
}

// A SIB byte that is not needed shows as an index that is always zero.
static bool has_zero_index(const X86Text *text, const ZydisDecodedOperandMem *memory) {
  const ZydisDecodedInstruction *inst = &text->inst;
  if (!(inst->attributes & ZYDIS_ATTRIB_HAS_SIB) || memory->index) return false;
  if (inst->raw.sib.scale) return true;
  return memory->base ? inst->raw.sib.base != SIB_STACK_BASE : inst->address_width == 32;
}

static void write_index(const X86Text *text, const ZydisDecodedOperandMem *memory) {
  const ZydisDecodedInstruction *inst = &text->inst;
  if (memory->index) {
    write_register(text, memory->index);
  } else {
    buffer_format(text->out, "%s%ciz", text->is_att ? "%" : "",
                  inst->address_width == 64 ? 'r' : 'e');
  }
  if (inst->address_width == 16) return;
  buffer_byte(text->out, text->is_att ? ',' : '*');
  buffer_byte(text->out, '0' + (1 << inst->raw.sib.scale));
}

static void write_memory_size(const X86Text *text, const ZydisDecodedOperand *operand) {
  const ZydisDecodedInstruction *inst = &text->inst;
  bool is_described = text->is_string || inst->attributes & ZYDIS_ATTRIB_HAS_MODRM;
  bool is_table = inst->meta.category == ZYDIS_CATEGORY_SYSTEM && operand->size > 32;
  const char *name =
      inst->mnemonic == ZYDIS_MNEMONIC_CMPXCHG16B ? "OWORD" : x86_size_name(operand->size / 8);
  if (inst->meta.category == ZYDIS_CATEGORY_PREFETCH || inst->mnemonic == ZYDIS_MNEMONIC_CLFLUSH ||
      inst->mnemonic == ZYDIS_MNEMONIC_CLFLUSHOPT || inst->mnemonic == ZYDIS_MNEMONIC_CLWB)
    name = "BYTE";
  if (!name || !is_described || is_table || operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) return;
  buffer_string(text->out, name);
  bool is_broadcast = inst->avx.broadcast.mode && !inst->avx.broadcast.is_static;
  buffer_text(text->out, is_broadcast ? TEXT(" BCST ") : TEXT(" PTR "));
}

static void write_att_address(const X86Text *text, const ZydisDecodedOperand *operand,
                              bool has_index) {
  const ZydisDecodedOperandMem *memory = &operand->mem;
  const ZydisDecodedInstructionAvx *avx = &text->inst.avx;
  Buffer *out = text->out;
  if (memory->disp.has_displacement) write_signed(out, memory->disp.value, false);
  buffer_byte(out, '(');
  if (memory->base) write_register(text, memory->base);
  if (has_index) {
    buffer_byte(out, ',');
    write_index(text, memory);
  }
  buffer_byte(out, ')');
  if (avx->broadcast.mode && !avx->broadcast.is_static)
    buffer_format(out, "{1to%d}", 2 << (avx->broadcast.mode - ZYDIS_BROADCAST_MODE_1_TO_2));
}

static void write_intel_address(const X86Text *text, const ZydisDecodedOperandMem *memory,
                                bool has_index) {
  Buffer *out = text->out;
  buffer_byte(out, '[');
  if (memory->base) write_register(text, memory->base);
  if (memory->base && has_index) buffer_byte(out, '+');
  if (has_index) write_index(text, memory);
  if (memory->base == ZYDIS_REGISTER_RIP) {
    buffer_byte(out, '+');
    write_number(out, (uint64_t)memory->disp.value);
  } else if (memory->disp.has_displacement) {
    write_signed(out, memory->disp.value, true);
  }
  buffer_byte(out, ']');
}

static void write_memory(const X86Text *text, const ZydisDecodedOperand *operand) {
  const ZydisDecodedOperandMem *memory = &operand->mem;
  bool has_index = (memory->index && !text->is_string) || has_zero_index(text, memory);
  bool is_absolute = !memory->base && !has_index;
  ZydisRegister segment = text->is_string ? memory->segment : text->segment;
  if (!text->is_att) write_memory_size(text, operand);
  if (!segment && is_absolute && !text->is_att) segment = ZYDIS_REGISTER_DS;
  if (segment) {
    write_register(text, segment);
    buffer_byte(text->out, ':');
  }
  if (is_absolute) {
    write_number(text->out, zero_extend((uint64_t)memory->disp.value, text->inst.address_width));
  } else if (text->is_att) {
    write_att_address(text, operand, has_index);
  } else {
    write_intel_address(text, memory, has_index);
  }
}

static void write_immediate(const X86Text *text, const ZydisDecodedOperand *operand) {
  if (!operand->encoding && !text->is_att) {
    buffer_unsigned(text->out, operand->imm.value.u); // the 1 of a shift
    return;
  }
  unsigned bits = operand->imm.is_signed ? text->inst.operand_width : 64;
  if (text->is_att) buffer_byte(text->out, '$');
  write_number(text->out, zero_extend(operand->imm.value.u, bits));
}

static void write_mask(const X86Text *text) {
  const ZydisDecodedInstruction *inst = &text->inst;
  if (inst->raw.evex.aaa) {
    buffer_byte(text->out, '{');
    write_register(text, inst->avx.mask.reg);
    buffer_byte(text->out, '}');
  }
  if (inst->raw.evex.z) buffer_string(text->out, "{z}");
}

static const char *rounding_word(const ZydisDecodedInstructionAvx *avx) {
  static const char words[][9] = {"{sae}", "{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"};
  return avx->has_sae || avx->rounding.mode ? words[avx->rounding.mode] : NULL;
}

static void write_operand(const X86Text *text, unsigned index) {
  const ZydisDecodedInstruction *inst = &text->inst;
  const ZydisDecodedOperand *operand = text->shown[index];
  Buffer *out = text->out;
  bool is_evex = inst->attributes & ZYDIS_ATTRIB_HAS_EVEX;
  const char *rounding = is_evex && operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM
                             ? rounding_word(&inst->avx)
                             : NULL;
  if (rounding && text->is_att) buffer_format(out, "%s,", rounding);
  if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    if (!operand->imm.is_relative) write_immediate(text, operand);
  } else if (operand->type == ZYDIS_OPERAND_TYPE_POINTER) {
    buffer_format(out, text->is_att ? "$0x%x,$0x%x" : "0x%x:0x%x", operand->ptr.segment,
                  operand->ptr.offset);
  } else {
    if (text->is_att && inst->meta.branch_type) buffer_byte(out, '*');
    (operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? write_memory : write_register_operand)(text,
                                                                                         operand);
  }
  if (is_evex && index == 0) write_mask(text);
  if (rounding && !text->is_att) buffer_string(out, rounding);
}

static void write_operands(const X86Text *text, size_t name_length) {
  if (!text->shown_count) return;
  buffer_fill(text->out, ' ', name_length < NAME_WIDTH ? NAME_WIDTH - name_length + 1 : 1);
  bool is_reversed = text->is_att && text->inst.mnemonic != ZYDIS_MNEMONIC_ENTER &&
                     text->inst.mnemonic != ZYDIS_MNEMONIC_BOUND;
  for (unsigned i = 0; i < text->shown_count; i++) {
    if (i) buffer_byte(text->out, ',');
    write_operand(text, is_reversed ? text->shown_count - 1 - i : i);
  }
}

// ---- The facts that callers get

static DecodedKind kind_of(const ZydisDecodedInstruction *inst) {
  switch (inst->meta.category) {
  case ZYDIS_CATEGORY_CALL:
    return DECODED_CALL;
  case ZYDIS_CATEGORY_UNCOND_BR:
    return inst->mnemonic == ZYDIS_MNEMONIC_JMP ? DECODED_JUMP : DECODED_OTHER;
  case ZYDIS_CATEGORY_COND_BR:
    return inst->raw.imm[0].is_relative ? DECODED_BRANCH : DECODED_OTHER;
  case ZYDIS_CATEGORY_RET:
    return DECODED_RETURN;
  default:
    return DECODED_OTHER;
  }
}

static void note_addresses(const X86Text *text, uint64_t next, Decoded *decoded) {
  const ZydisDecodedInstruction *inst = &text->inst;
  if (inst->raw.imm[0].is_relative) {
    decoded->has_target = true;
    decoded->address = zero_extend(next + inst->raw.imm[0].value.u, text->is_64_bit ? 64 : 32);
  }
  if (!text->memory) return;
  const ZydisDecodedOperandMem *memory = &text->memory->mem;
  decoded->memory =
      (DecodedMemory){.base = memory->base ? ZydisRegisterGetString(memory->base) : NULL,
                      .index = memory->index ? ZydisRegisterGetString(memory->index) : NULL,
                      .displacement = memory->disp.value,
                      .size = memory->type == ZYDIS_MEMOP_TYPE_AGEN ? 0 : text->memory->size / 8,
                      .is_present = true};
  if (memory->base != ZYDIS_REGISTER_RIP && memory->base != ZYDIS_REGISTER_EIP) return;
  decoded->has_reference = true;
  decoded->address = zero_extend(next + (uint64_t)memory->disp.value, inst->address_width);
}

static Decoded invalid(size_t length, size_t text_length) {
  return (Decoded){
      .length = (uint8_t)length, .kind = DECODED_INVALID, .name_end = (uint16_t)text_length};
}

static Decoded write_lone_prefixes(const X86Decoder *decoder, Text prefixes, Buffer *out) {
  size_t start = out->length;
  for (size_t i = 0; i < prefixes.length; i++) {
    if (i) buffer_byte(out, ' ');
    buffer_string(out, x86_prefix_word((uint8_t)prefixes.bytes[i], decoder->is_64_bit));
  }
  return invalid(prefixes.length, out->length - start);
}

// What follows a prefix may be an instruction that merely does not take it. Otherwise the opcode
// goes by, so that decoding can find its feet again.
static Decoded write_invalid(X86Decoder *decoder, Text code, uint64_t address, ZyanStatus status,
                             Buffer *out) {
  size_t start = out->length;
  bool is_cut_short = status == ZYDIS_STATUS_NO_MORE_DATA;
  if (x86_prefix_word((uint8_t)code.bytes[0], decoder->is_64_bit)) {
    Decoded prefix = write_lone_prefixes(decoder, (Text){code.bytes, 1}, out);
    if (is_cut_short || status == ZYDIS_STATUS_INSTRUCTION_TOO_LONG || code.length == 1)
      return prefix;
    buffer_byte(out, ' ');
    Decoded rest = x86_decode(decoder, text_after(code, 1), address + 1, out);
    rest.length++;
    rest.name_end += prefix.name_end + 1;
    rest.address_at += prefix.name_end + 1;
    return rest;
  }
  buffer_format(out, is_cut_short ? ".byte 0x%x" : "(bad)", (uint8_t)code.bytes[0]);
  return invalid(!is_cut_short && code.bytes[0] == ESCAPE ? 2 : 1, out->length - start);
}

static ZyanStatus read_instruction(const X86Decoder *decoder, Text code, X86Text *text) {
  ZydisDecodedInstruction *inst = &text->inst;
  ZydisDecoderContext context;
  ZyanStatus status =
      ZydisDecoderDecodeInstruction(&decoder->zydis, &context, code.bytes, code.length, inst);
  if (!ZYAN_SUCCESS(status)) return status;
  text->is_string = inst->meta.category == ZYDIS_CATEGORY_STRINGOP ||
                    inst->meta.category == ZYDIS_CATEGORY_IOSTRINGOP ||
                    inst->mnemonic == ZYDIS_MNEMONIC_XLAT;
  uint8_t count = text->is_string ? inst->operand_count : inst->operand_count_visible;
  return count ? ZydisDecoderDecodeOperands(&decoder->zydis, &context, inst, text->operands, count)
               : status;
}

Decoded x86_decode(X86Decoder *decoder, Text code, uint64_t address, Buffer *out) {
  X86Text text; // too large to clear for each instruction
  text.shown_count = 0;
  text.memory = NULL;
  text.is_att = decoder->is_att;
  text.is_64_bit = decoder->is_64_bit;
  text.out = out;
  text.waits = (uint8_t)code.bytes[0] == FWAIT &&
               ZYAN_SUCCESS(read_instruction(decoder, text_after(code, 1), &text)) &&
               x86_is_x87(&text.inst);
  ZyanStatus status = text.waits ? ZYAN_STATUS_SUCCESS : read_instruction(decoder, code, &text);
  bool may_strand = decoder->is_64_bit && (!ZYAN_SUCCESS(status) || text.inst.raw.prefix_count > 1);
  size_t stranded = may_strand ? x86_stranded_prefixes(code) : 0;
  if (stranded) return write_lone_prefixes(decoder, (Text){code.bytes, stranded}, out);
  if (!ZYAN_SUCCESS(status)) return write_invalid(decoder, code, address, status, out);
  choose_operands(&text);
  text.segment = text.memory ? segment_override(&text.inst) : ZYDIS_REGISTER_NONE;

  size_t start = out->length;
  Decoded decoded = {.length = text.inst.length + text.waits, .kind = kind_of(&text.inst)};
  x86_write_prefixes(&text);
  x86_write_name(&text);
  decoded.name_end = (uint16_t)(out->length - start);
  write_operands(&text, decoded.name_end);
  note_addresses(&text, address + decoded.length, &decoded);
  if (decoded.has_reference) buffer_text(out, TEXT("        # "));
  decoded.address_at = (uint16_t)(out->length - start);
  return decoded;
}

// i386 for the linker, after the System V psABI and "ELF Handling For Thread-Local Storage".
//
// No operand counts from the instruction pointer. Position-independent code keeps the address of
// the GOT in a register instead, and in %ebx when it calls through the PLT.
#include "link/x86.h"

#define TYPE(name, formula, minus, size, range)                                                    \
  [R_386_##name] = X86_TYPE(formula, minus, size, range, 0)
// Addresses wrap around, so any value fits a word.
#define WORD(name, formula, minus) TYPE(name, formula, minus, 4, ANY)
#define TLS_CALL(name, formula)                                                                    \
  [R_386_##name] = X86_TYPE(formula, GOT_BASE, 4, ANY, TRAIT_ENDS_IN_CALL)

// Those of Sun's sequences for thread-local storage are left out.
static const RelocationType types[] = {
    TYPE(NONE, NONE, NONE, 0, ANY),
    WORD(32, ABSOLUTE, NONE),
    TYPE(16, ABSOLUTE, NONE, 2, EITHER),
    TYPE(8, ABSOLUTE, NONE, 1, EITHER),
    WORD(PC32, RELATIVE_OR_CALL, PLACE),
    TYPE(PC16, RELATIVE, PLACE, 2, EITHER),
    TYPE(PC8, RELATIVE, PLACE, 1, SIGNED),
    WORD(PLT32, CALL, PLACE),
    WORD(GOT32, GOT_ENTRY, BASE_REGISTER),
    WORD(GOT32X, GOT_LOAD, BASE_REGISTER),
    WORD(GOTOFF, RELATIVE, GOT_BASE),
    WORD(GOTPC, GOT_BASE, PLACE),
    WORD(SIZE32, SIZE, NONE),
    TLS_CALL(TLS_GD, TLS_GENERAL),
    TLS_CALL(TLS_LDM, TLS_MODULE),
    WORD(TLS_GOTDESC, TLS_DESCRIPTOR, GOT_BASE),
    TYPE(TLS_DESC_CALL, TLS_DESCRIPTOR, NONE, 0, ANY),
    WORD(TLS_LDO_32, TLS_MODULE_OFFSET, TLS_BASE),
    WORD(TLS_IE, TLS_INITIAL, NONE),
    WORD(TLS_GOTIE, TLS_INITIAL, GOT_BASE),
    WORD(TLS_LE, TLS_LOCAL, THREAD_POINTER),
    WORD(TLS_LE_32, TLS_LOCAL_NEGATED, SYMBOL),
};

#define LEA_INDEXED_BY_EBX_TO_EAX "\x8d\x04\x1d"
#define LEA_EAX_TO_EAX "\x8d\x80"
#define THREAD_POINTER_TO_EAX "\x65\xa1\0\0\0\0"
#define LANDING_PAD "\xf3\x0f\x1e\xfb" // endbr32

enum {
  OPCODE_LOAD_EAX = 0xa1,
  OPCODE_IMMEDIATE_TO_EAX = 0xb8,
  MODRM_MODE_BITS = 0xc0,
  MODRM_BASE_BITS = 0x07,
  MODRM_BASE_AND_FIELD = 0x80,
  EAX = 0,
  EBX = 3,
  ESP = 4, // as a base, it stands for a SIB byte
  DWARF_ESP = 4,
  DWARF_EIP = 8,
  GENERAL_SEQUENCE_SIZE = 12
};

// ---- Recognising sequences

static bool has_base_register(Place place) {
  return !(place.section->flags & SHF_EXECINSTR) || !has_no_base(place);
}

static bool has_plain_base(Place place) {
  uint8_t modrm = byte_before(place, 1);
  return (modrm & MODRM_MODE_BITS) == MODRM_BASE_AND_FIELD && (modrm & MODRM_BASE_BITS) != ESP;
}

static bool is_lea_from_base(Place place) {
  return byte_before(place, 2) == OPCODE_LEA && has_plain_base(place);
}

// Of the call after the field, or zero.
static uint32_t call_size(Place place) {
  if (x86_has_bytes(place, FIELD_SIZE, TEXT(DIRECT_CALL), FIELD_SIZE)) return 1 + FIELD_SIZE;
  bool is_long =
      x86_has_bytes(place, FIELD_SIZE, TEXT(IDLE_ADDRESS_PREFIX DIRECT_CALL), FIELD_SIZE) ||
      x86_has_bytes(place, FIELD_SIZE, TEXT("\xff"), 1 + FIELD_SIZE);
  return is_long ? 2 + FIELD_SIZE : 0;
}

// "lea x@tlsgd(%ebx), %eax; call ___tls_get_addr". A longer "lea", a longer call or a "nop" makes
// the general sequence long enough for what replaces it.
static Extent tls_call_extent(Formula formula, Place place) {
  bool is_indexed = follows(place, TEXT(LEA_INDEXED_BY_EBX_TO_EAX));
  uint8_t modrm = byte_before(place, 1);
  bool is_based = is_lea_from_base(place) && (modrm & MODRM_REGISTER_BITS) == EAX &&
                  (formula == FORMULA_TLS_MODULE || (modrm & MODRM_BASE_BITS) != EAX);
  if ((!is_indexed && !is_based) || !call_size(place)) return (Extent){0};
  Extent extent = {2U + is_indexed, FIELD_SIZE + call_size(place)};
  if (formula == FORMULA_TLS_MODULE || extent.before + extent.after >= GENERAL_SEQUENCE_SIZE)
    return extent;
  return x86_has_bytes(place, (int)extent.after++, TEXT(NOP), 0) ? extent : (Extent){0};
}

static bool is_known_got_load(Place place) {
  return !place.relocation->r_addend && (has_no_base(place) || has_plain_base(place)) &&
         (byte_before(place, 2) == OPCODE_MOVE_FROM_MEMORY || is_call_or_jump(place));
}

static bool is_short_load(Place place) {
  return place_type(place) == R_386_TLS_IE && byte_before(place, 1) == OPCODE_LOAD_EAX;
}

static bool is_known_offset_load(Place place) {
  bool has_operand = place_type(place) == R_386_TLS_IE ? has_no_base(place) : has_plain_base(place);
  return is_short_load(place) || (has_operand && is_move_or_add(place));
}

static bool is_known_descriptor_use(Place place) {
  if (place_type(place) == R_386_TLS_GOTDESC) return is_lea_from_base(place);
  return x86_has_bytes(place, 0, TEXT(CALL_THROUGH_AX), 0);
}

static Sequence recognise(Formula formula, Place place) {
  switch (formula) {
  case FORMULA_GOT_LOAD:
    return is_known_got_load(place) ? SEQUENCE_KNOWN : SEQUENCE_KEPT;
  case FORMULA_TLS_INITIAL:
    return is_known_offset_load(place) ? SEQUENCE_KNOWN : SEQUENCE_KEPT;
  case FORMULA_TLS_DESCRIPTOR:
    return is_known_descriptor_use(place) ? SEQUENCE_KNOWN : SEQUENCE_BROKEN;
  default:
    return x86_check_tls_call(place, tls_call_extent(formula, place));
  }
}

// ---- Rewriting them

// "mov x@GOT(%ebx)" becomes "lea x@GOTOFF(%ebx)", "mov x@GOT" becomes "mov $x", and a call or jump
// through the GOT a direct one.
static Rewrite relax_got_load(Place place, uint8_t *field) {
  if (is_call_or_jump(place)) {
    x86_make_direct(field);
    return (Rewrite){R_386_PC32, FIELD_SIZE, 0, -FIELD_SIZE};
  }
  if (has_no_base(place)) {
    x86_make_immediate(field);
    return (Rewrite){.type = R_386_32, .size = FIELD_SIZE};
  }
  field[-2] = OPCODE_LEA;
  return (Rewrite){.type = R_386_GOTOFF, .size = FIELD_SIZE};
}

static uint32_t offset_type(Relaxation relaxation) {
  return relaxation == RELAX_TO_TLS_LOCAL ? R_386_TLS_LE : R_386_TLS_GOTIE;
}

// The call becomes "mov %gs:0, %eax" and, for a variable, an addition of its offset.
static Rewrite relax_tls_call(Formula formula, Relaxation relaxation, Place place, uint8_t *field) {
  Extent extent = tls_call_extent(formula, place);
  uint8_t base = is_lea_from_base(place) ? byte_before(place, 1) & MODRM_BASE_BITS : EBX;
  uint8_t *out = put(field - extent.before, TEXT(THREAD_POINTER_TO_EAX));
  Rewrite rewrite = {.size = extent.after};
  if (formula == FORMULA_TLS_GENERAL) {
    const char add[] = {OPCODE_ADD_FROM_MEMORY, (char)(MODRM_BASE_AND_FIELD | base)};
    out =
        put(out, relaxation == RELAX_TO_TLS_LOCAL ? TEXT(LEA_EAX_TO_EAX) : (Text){add, sizeof add});
    rewrite = (Rewrite){offset_type(relaxation), extent.after, (int32_t)(out - field), 0};
    out += FIELD_SIZE;
  }
  x86_pad_with_nops(out, field + extent.after);
  return rewrite;
}

static Rewrite relax(Formula formula, Relaxation relaxation, Place place, uint8_t *field) {
  if (formula == FORMULA_GOT_LOAD) return relax_got_load(place, field);
  if (formula == FORMULA_TLS_GENERAL || formula == FORMULA_TLS_MODULE)
    return relax_tls_call(formula, relaxation, place, field);
  if (place_type(place) == R_386_TLS_DESC_CALL) return x86_drop_descriptor_call(field);
  if (relaxation == RELAX_TO_TLS_INITIAL) {
    field[-2] = OPCODE_MOVE_FROM_MEMORY;
  } else if (is_short_load(place)) {
    field[-1] = OPCODE_IMMEDIATE_TO_EAX;
  } else {
    x86_make_immediate(field);
  }
  return (Rewrite){.type = offset_type(relaxation), .size = FIELD_SIZE};
}

// ---- The PLT

static uint8_t *put_use_of_slot(PltEntry entry, uint8_t *out, uint8_t operation, uint64_t word) {
  bool is_based = entry.is_position_independent;
  *out++ = OPCODE_INDIRECT;
  *out++ = operation | (is_based ? MODRM_BASE_AND_FIELD | EBX : MODRM_NO_BASE);
  return put_field(out,
                   entry.slot_address + word * sizeof(uint32_t) - (is_based ? entry.got_base : 0));
}

// Hands the loader's resolver the module, from the second word of .got.plt.
static void write_plt_header(PltEntry header) {
  uint8_t *out = put_use_of_slot(header, header.site.bytes, INDIRECT_PUSH, 1);
  out = put_use_of_slot(header, out, INDIRECT_JUMP, 2);
  x86_pad_with_nops(out, header.site.bytes + PLT_ENTRY_SIZE);
}

// The resolver takes the offset of the entry's relocation, and not its index.
static void write_plt_entry(PltEntry entry) {
  uint8_t *out = entry.has_landing_pads
                     ? put(entry.site.bytes, TEXT(LANDING_PAD))
                     : put_use_of_slot(entry, entry.site.bytes, INDIRECT_JUMP, 0);
  x86_write_lazy_path(entry, out, entry.index * sizeof(Elf32_Rel));
}

static void write_plt_jump(PltEntry entry) {
  uint8_t *out = put(entry.site.bytes, TEXT(LANDING_PAD));
  out = put_use_of_slot(entry, out, INDIRECT_JUMP, 0);
  x86_pad_with_nops(out, entry.site.bytes + PLT_ENTRY_SIZE);
}

static const uint8_t plt_cie[] = PLT_CIE(DWARF_ESP, DWARF_EIP, 4);
static const uint8_t plt_rules[] = PLT_RULES(DWARF_ESP, DWARF_EIP, 4, PUSH_END);
static const uint8_t padded_plt_rules[] = PLT_RULES(DWARF_ESP, DWARF_EIP, 4, PADDED_PUSH_END);

const Machine i386_link_machine = {
    .target = &target_i386,
    .is_narrow = true,
    .emulations = {"elf_i386"},
    .format = "elf32-i386",
    .architectures = {"i386", "i386:i386"},
    .page_size = 4096,
    .common_page_size = 4096,
    .image_base = 0x8048000,
    .code_fill = 0x90909090,
    .unwind_section_type = SHT_PROGBITS,
    .feature_property = GNU_PROPERTY_X86_FEATURE_1_AND,
    .landing_pad_feature = GNU_PROPERTY_X86_FEATURE_1_IBT,
    .plt_needs_got_register = true,
    .types = types,
    .type_count = COUNT_OF(types),
    .dynamic = {.absolute = R_386_32,
                .distance = R_386_PC32,
                .relative = R_386_RELATIVE,
                .indirect = R_386_IRELATIVE,
                .copy = R_386_COPY,
                .got_entry = R_386_GLOB_DAT,
                .jump_slot = R_386_JMP_SLOT,
                .tls_module = R_386_TLS_DTPMOD32,
                .tls_module_offset = R_386_TLS_DTPOFF32,
                .tls_offset = R_386_TLS_TPOFF,
                .tls_descriptor = R_386_TLS_DESC},
    .has_base_register = has_base_register,
    .recognise = recognise,
    .relax = relax,
    .thread_pointer = x86_thread_pointer,
    .plt_shapes = PLT_SHAPES(plt_rules, padded_plt_rules),
    .write_plt_header = write_plt_header,
    .write_plt_entry = write_plt_entry,
    .write_plt_jump = write_plt_jump,
    .plt_cie = BYTES_OF(plt_cie),
};

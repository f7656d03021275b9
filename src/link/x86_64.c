// x86-64 for the linker, after the System V psABI and "ELF Handling For Thread-Local Storage".
#include "link/x86.h"

#ifndef SHF_X86_64_LARGE
#define SHF_X86_64_LARGE 0x10000000
#endif

#define TYPE(name, formula, minus, size, range)                                                    \
  [R_X86_64_##name] = X86_TYPE(formula, minus, size, range, 0)
#define TLS_CALL(name, formula)                                                                    \
  [R_X86_64_##name] = X86_TYPE(formula, PLACE, 4, SIGNED, TRAIT_ENDS_IN_CALL)

static const RelocationType types[] = {
    TYPE(NONE, NONE, NONE, 0, ANY),
    TYPE(64, ABSOLUTE, NONE, 8, ANY),
    TYPE(32, ABSOLUTE, NONE, 4, UNSIGNED),
    TYPE(32S, ABSOLUTE, NONE, 4, SIGNED),
    TYPE(16, ABSOLUTE, NONE, 2, EITHER),
    TYPE(8, ABSOLUTE, NONE, 1, EITHER),
    TYPE(PC64, RELATIVE, PLACE, 8, ANY),
    TYPE(PC32, RELATIVE, PLACE, 4, SIGNED),
    TYPE(PC16, RELATIVE, PLACE, 2, EITHER),
    TYPE(PC8, RELATIVE, PLACE, 1, SIGNED),
    TYPE(PLT32, CALL, PLACE, 4, SIGNED),
    TYPE(GOTPCREL, GOT_ENTRY, PLACE, 4, SIGNED),
    TYPE(GOTPCREL64, GOT_ENTRY, PLACE, 8, ANY),
    TYPE(GOTPCRELX, GOT_LOAD, PLACE, 4, SIGNED),
    TYPE(REX_GOTPCRELX, GOT_LOAD, PLACE, 4, SIGNED),
    TYPE(GOT32, GOT_ENTRY, GOT_BASE, 4, SIGNED),
    TYPE(GOT64, GOT_ENTRY, GOT_BASE, 8, ANY),
    TYPE(GOTPLT64, GOT_ENTRY, GOT_BASE, 8, ANY),
    TYPE(GOTPC32, GOT_BASE, PLACE, 4, SIGNED),
    TYPE(GOTPC64, GOT_BASE, PLACE, 8, ANY),
    TYPE(GOTOFF64, RELATIVE, GOT_BASE, 8, ANY),
    TYPE(PLTOFF64, CALL, GOT_BASE, 8, ANY),
    TYPE(SIZE32, SIZE, NONE, 4, UNSIGNED),
    TYPE(SIZE64, SIZE, NONE, 8, ANY),
    TLS_CALL(TLSGD, TLS_GENERAL),
    TLS_CALL(TLSLD, TLS_MODULE),
    TYPE(GOTPC32_TLSDESC, TLS_DESCRIPTOR, PLACE, 4, SIGNED),
    TYPE(TLSDESC_CALL, TLS_DESCRIPTOR, NONE, 0, ANY),
    TYPE(DTPOFF32, TLS_MODULE_OFFSET, TLS_BASE, 4, SIGNED),
    TYPE(DTPOFF64, TLS_MODULE_OFFSET, TLS_BASE, 8, ANY),
    TYPE(GOTTPOFF, TLS_INITIAL, PLACE, 4, SIGNED),
    TYPE(TPOFF32, TLS_LOCAL, THREAD_POINTER, 4, SIGNED),
    TYPE(TPOFF64, TLS_LOCAL, THREAD_POINTER, 8, ANY),
};

#define CALL_THROUGH_RIP "\xff\x15"
#define JUMP_THROUGH_RIP "\xff\x25"
#define PUSH_THROUGH_RIP "\xff\x35"
#define LEA_RIP_TO_RDI "\x48\x8d\x3d"
#define LEA_RAX_TO_RAX "\x48\x8d\x80"
#define ADD_RIP_TO_RAX "\x48\x03\x05"
#define MOVABS_TO_RAX "\x48\xb8"
#define THREAD_POINTER_TO_RAX "\x64\x48\x8b\x04\x25\0\0\0\0"
#define LANDING_PAD "\xf3\x0f\x1e\xfa" // endbr64
#define IDLE_REX "\x48"

enum {
  REX_W = 0x48,
  REX_R = 0x04,
  REX_B = 0x01,
  LARGE_MODEL_CALL_SIZE = 15, // movabs, add and call
  LARGE_COMMON_INDEX = 0xff02,
  DWARF_RSP = 7,
  DWARF_RIP = 16
};

// ---- Recognising sequences

// The operand is the entry of the GOT, and no word near it.
static bool is_entry_itself(Place place) {
  return place.relocation->r_addend == -FIELD_SIZE && has_no_base(place);
}

static bool is_wide_with_rip_operand(Place place) {
  return (byte_before(place, 3) & ~REX_R) == REX_W && is_entry_itself(place);
}

// "lea x@tlsgd(%rip), %rdi; call __tls_get_addr"
static Extent tls_call_extent(Formula formula, Place place) {
  uint32_t lea_size = strlen(LEA_RIP_TO_RDI);
  if (!follows(place, TEXT(LEA_RIP_TO_RDI))) return (Extent){0};
  if (x86_has_bytes(place, FIELD_SIZE, TEXT(MOVABS_TO_RAX),
                    LARGE_MODEL_CALL_SIZE - strlen(MOVABS_TO_RAX))) {
    return (Extent){lea_size, FIELD_SIZE + LARGE_MODEL_CALL_SIZE};
  }
  // Prefixes make the general sequence long enough for what replaces it.
  bool is_padded = formula == FORMULA_TLS_GENERAL;
  if (is_padded && !follows(place, TEXT(IDLE_PREFIX LEA_RIP_TO_RDI))) return (Extent){0};
  Text calls[] = {is_padded ? TEXT(IDLE_PREFIX IDLE_PREFIX IDLE_REX DIRECT_CALL)
                            : TEXT(DIRECT_CALL),
                  is_padded ? TEXT(IDLE_PREFIX IDLE_REX CALL_THROUGH_RIP) : TEXT(CALL_THROUGH_RIP)};
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    if (!x86_has_bytes(place, FIELD_SIZE, calls[i], FIELD_SIZE)) continue;
    return (Extent){lea_size + is_padded, FIELD_SIZE + (uint32_t)calls[i].length + FIELD_SIZE};
  }
  return (Extent){0};
}

static bool is_known_got_load(Place place) {
  if (!is_entry_itself(place)) return false;
  return byte_before(place, 2) == OPCODE_MOVE_FROM_MEMORY ||
         (place_type(place) == R_X86_64_GOTPCRELX && is_call_or_jump(place));
}

static bool is_known_descriptor_use(Place place) {
  if (place_type(place) == R_X86_64_TLSDESC_CALL)
    return x86_has_bytes(place, 0, TEXT(CALL_THROUGH_AX), 0);
  return is_wide_with_rip_operand(place) && byte_before(place, 2) == OPCODE_LEA;
}

static Sequence recognise(Formula formula, Place place) {
  switch (formula) {
  case FORMULA_GOT_LOAD:
    return is_known_got_load(place) ? SEQUENCE_KNOWN : SEQUENCE_KEPT;
  case FORMULA_TLS_INITIAL:
    return is_wide_with_rip_operand(place) && is_move_or_add(place) ? SEQUENCE_KNOWN
                                                                    : SEQUENCE_KEPT;
  case FORMULA_TLS_DESCRIPTOR:
    return is_known_descriptor_use(place) ? SEQUENCE_KNOWN : SEQUENCE_BROKEN;
  default:
    return x86_check_tls_call(place, tls_call_extent(formula, place));
  }
}

// ---- Rewriting them

// "mov x@GOTPCREL(%rip)" becomes "lea x(%rip)", and a call or jump through the GOT a direct one.
static Rewrite relax_got_load(uint8_t *field) {
  if (field[-2] == OPCODE_MOVE_FROM_MEMORY) {
    field[-2] = OPCODE_LEA;
  } else {
    x86_make_direct(field);
  }
  return (Rewrite){R_X86_64_PC32, FIELD_SIZE, 0, -FIELD_SIZE};
}

static Rewrite offset_from_thread_pointer(Relaxation relaxation, uint32_t size, int32_t distance) {
  if (relaxation == RELAX_TO_TLS_LOCAL) return (Rewrite){R_X86_64_TPOFF32, size, distance, 0};
  return (Rewrite){R_X86_64_GOTTPOFF, size, distance, -FIELD_SIZE};
}

// The call becomes "mov %fs:0, %rax" and, for a variable, an addition of its offset.
static Rewrite relax_tls_call(Formula formula, Relaxation relaxation, Place place, uint8_t *field) {
  Extent extent = tls_call_extent(formula, place);
  uint8_t *out = put(field - extent.before, TEXT(THREAD_POINTER_TO_RAX));
  Rewrite rewrite = {.size = extent.after};
  if (formula == FORMULA_TLS_GENERAL) {
    out = put(out, relaxation == RELAX_TO_TLS_LOCAL ? TEXT(LEA_RAX_TO_RAX) : TEXT(ADD_RIP_TO_RAX));
    rewrite = offset_from_thread_pointer(relaxation, extent.after, (int32_t)(out - field));
    out += FIELD_SIZE;
  }
  x86_pad_with_nops(out, field + extent.after);
  return rewrite;
}

static Rewrite relax(Formula formula, Relaxation relaxation, Place place, uint8_t *field) {
  if (formula == FORMULA_GOT_LOAD) return relax_got_load(field);
  if (formula == FORMULA_TLS_GENERAL || formula == FORMULA_TLS_MODULE)
    return relax_tls_call(formula, relaxation, place, field);
  if (place_type(place) == R_X86_64_TLSDESC_CALL) return x86_drop_descriptor_call(field);
  if (relaxation == RELAX_TO_TLS_LOCAL) {
    field[-3] = REX_W | (field[-3] & REX_R ? REX_B : 0);
    x86_make_immediate(field);
  } else {
    field[-2] = OPCODE_MOVE_FROM_MEMORY;
  }
  return offset_from_thread_pointer(relaxation, FIELD_SIZE, 0);
}

// ---- The PLT

static uint8_t *put_use_of_slot(PltEntry entry, uint8_t *out, Text instruction, uint64_t word) {
  return put_displacement(entry.site, put(out, instruction),
                          entry.slot_address + word * sizeof(uint64_t));
}

// Hands the loader's resolver the module, from the second word of .got.plt.
static void write_plt_header(PltEntry header) {
  uint8_t *out = put_use_of_slot(header, header.site.bytes, TEXT(PUSH_THROUGH_RIP), 1);
  out = put_use_of_slot(header, out, TEXT(JUMP_THROUGH_RIP), 2);
  x86_pad_with_nops(out, header.site.bytes + PLT_ENTRY_SIZE);
}

static void write_plt_entry(PltEntry entry) {
  uint8_t *out = entry.has_landing_pads
                     ? put(entry.site.bytes, TEXT(LANDING_PAD))
                     : put_use_of_slot(entry, entry.site.bytes, TEXT(JUMP_THROUGH_RIP), 0);
  x86_write_lazy_path(entry, out, entry.index);
}

static void write_plt_jump(PltEntry entry) {
  uint8_t *out = put_use_of_slot(entry, entry.site.bytes, TEXT(LANDING_PAD JUMP_THROUGH_RIP), 0);
  x86_pad_with_nops(out, entry.site.bytes + PLT_ENTRY_SIZE);
}

static const uint8_t plt_cie[] = PLT_CIE(DWARF_RSP, DWARF_RIP, 8);
static const uint8_t plt_rules[] = PLT_RULES(DWARF_RSP, DWARF_RIP, 8, PUSH_END);
static const uint8_t padded_plt_rules[] = PLT_RULES(DWARF_RSP, DWARF_RIP, 8, PADDED_PUSH_END);

const Machine x86_64_link_machine = {
    .target = &target_x86_64,
    .emulations = {"elf_x86_64"},
    .format = "elf64-x86-64",
    .architectures = {"i386:x86-64"},
    .page_size = 4096,
    .common_page_size = 4096,
    .image_base = 0x400000,
    .code_fill = 0x90909090,
    .unwind_section_type = SHT_X86_64_UNWIND,
    .large_section_flag = SHF_X86_64_LARGE,
    .large_common_index = LARGE_COMMON_INDEX,
    .feature_property = GNU_PROPERTY_X86_FEATURE_1_AND,
    .landing_pad_feature = GNU_PROPERTY_X86_FEATURE_1_IBT,
    .types = types,
    .type_count = COUNT_OF(types),
    .dynamic = {.absolute = R_X86_64_64,
                .relative = R_X86_64_RELATIVE,
                .indirect = R_X86_64_IRELATIVE,
                .copy = R_X86_64_COPY,
                .got_entry = R_X86_64_GLOB_DAT,
                .jump_slot = R_X86_64_JUMP_SLOT,
                .tls_module = R_X86_64_DTPMOD64,
                .tls_module_offset = R_X86_64_DTPOFF64,
                .tls_offset = R_X86_64_TPOFF64,
                .tls_descriptor = R_X86_64_TLSDESC},
    .recognise = recognise,
    .relax = relax,
    .thread_pointer = x86_thread_pointer,
    .plt_shapes = PLT_SHAPES(plt_rules, padded_plt_rules),
    .write_plt_header = write_plt_header,
    .write_plt_entry = write_plt_entry,
    .write_plt_jump = write_plt_jump,
    .plt_cie = BYTES_OF(plt_cie),
};

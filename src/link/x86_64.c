// x86-64 for the linker, after the System V psABI and "ELF Handling For Thread-Local Storage".
#include "link/machine.h"

#ifndef SHF_X86_64_LARGE
#define SHF_X86_64_LARGE 0x10000000
#endif

#define TYPE(name, formula, size, range)                                                           \
  [R_X86_64_##name] = {FORMULA_##formula, size, RANGE_##range, "R_X86_64_" #name}

static const RelocationType types[] = {
    TYPE(NONE, NONE, 0, ANY),
    TYPE(64, ABSOLUTE, 8, ANY),
    TYPE(32, ABSOLUTE, 4, UNSIGNED),
    TYPE(32S, ABSOLUTE, 4, SIGNED),
    TYPE(16, ABSOLUTE, 2, EITHER),
    TYPE(8, ABSOLUTE, 1, EITHER),
    TYPE(PC64, RELATIVE, 8, ANY),
    TYPE(PC32, RELATIVE, 4, SIGNED),
    TYPE(PC16, RELATIVE, 2, EITHER),
    TYPE(PC8, RELATIVE, 1, SIGNED),
    TYPE(PLT32, CALL, 4, SIGNED),
    TYPE(GOTPCREL, GOT_ENTRY, 4, SIGNED),
    TYPE(GOTPCREL64, GOT_ENTRY, 8, ANY),
    TYPE(GOTPCRELX, GOT_LOAD, 4, SIGNED),
    TYPE(REX_GOTPCRELX, GOT_LOAD, 4, SIGNED),
    TYPE(GOT32, GOT_ENTRY_INDEX, 4, SIGNED),
    TYPE(GOT64, GOT_ENTRY_INDEX, 8, ANY),
    TYPE(GOTPLT64, GOT_ENTRY_INDEX, 8, ANY),
    TYPE(GOTPC32, GOT_BASE, 4, SIGNED),
    TYPE(GOTPC64, GOT_BASE, 8, ANY),
    TYPE(GOTOFF64, FROM_GOT_BASE, 8, ANY),
    TYPE(PLTOFF64, CALL_FROM_GOT_BASE, 8, ANY),
    TYPE(SIZE32, SIZE, 4, UNSIGNED),
    TYPE(SIZE64, SIZE, 8, ANY),
    TYPE(TLSGD, TLS_GENERAL, 4, SIGNED),
    TYPE(GOTPC32_TLSDESC, TLS_DESCRIPTOR, 4, SIGNED),
    TYPE(TLSDESC_CALL, TLS_DESCRIPTOR_CALL, 0, ANY),
    TYPE(TLSLD, TLS_MODULE, 4, SIGNED),
    TYPE(DTPOFF32, TLS_MODULE_OFFSET, 4, SIGNED),
    TYPE(DTPOFF64, TLS_MODULE_OFFSET, 8, ANY),
    TYPE(GOTTPOFF, TLS_INITIAL, 4, SIGNED),
    TYPE(TPOFF32, TLS_LOCAL, 4, SIGNED),
    TYPE(TPOFF64, TLS_LOCAL, 8, ANY),
    // These are the loader's.
    TYPE(COPY, UNSUPPORTED, 0, ANY),
    TYPE(GLOB_DAT, UNSUPPORTED, 0, ANY),
    TYPE(JUMP_SLOT, UNSUPPORTED, 0, ANY),
    TYPE(RELATIVE, UNSUPPORTED, 0, ANY),
    TYPE(IRELATIVE, UNSUPPORTED, 0, ANY),
    TYPE(DTPMOD64, UNSUPPORTED, 0, ANY),
    TYPE(TLSDESC, UNSUPPORTED, 0, ANY),
};

// Instructions, or the starts of those that end in a 32-bit field.
#define CALL "\xe8"
#define JUMP "\xe9"
#define PUSH_IMMEDIATE "\x68"
#define CALL_THROUGH_RIP "\xff\x15"
#define JUMP_THROUGH_RIP "\xff\x25"
#define PUSH_THROUGH_RIP "\xff\x35"
#define CALL_THROUGH_RAX "\xff\x10"
#define LEA_RIP_TO_RDI "\x48\x8d\x3d"
#define LEA_RAX_TO_RAX "\x48\x8d\x80"
#define ADD_RIP_TO_RAX "\x48\x03\x05"
#define MOVABS_TO_RAX "\x48\xb8"
#define THREAD_POINTER_TO_RAX "\x64\x48\x8b\x04\x25\0\0\0\0"
#define LANDING_PAD "\xf3\x0f\x1e\xfa" // endbr64
#define IDLE_PREFIX "\x66"
#define IDLE_ADDRESS_PREFIX "\x67"
#define IDLE_REX "\x48"
#define NOP "\x90"

enum {
  FIELD_SIZE = 4,
  REX_W = 0x48,
  REX_R = 0x04,
  REX_B = 0x01,
  OPCODE_ADD_FROM_MEMORY = 0x03,
  OPCODE_ADD_IMMEDIATE = 0x81,
  OPCODE_MOVE_FROM_MEMORY = 0x8b,
  OPCODE_LEA = 0x8d,
  OPCODE_MOVE_IMMEDIATE = 0xc7,
  MODRM_REGISTER_BITS = 0x38,
  MODRM_RIP_RELATIVE = 0x05,
  MODRM_DIRECT = 0xc0,
  LONGEST_NOP = 4,
  LARGE_MODEL_CALL_SIZE = 15, // movabs, add and call
  PLT_ENTRY_SIZE = 16,
  LARGE_COMMON_INDEX = 0xff02
};

// ---- Writing instructions

static void put(Site *site, Text bytes) {
  site->bytes = mempcpy(site->bytes, bytes.bytes, bytes.length);
  site->address += bytes.length;
}

static bool put_field(Site *site, uint64_t value) {
  store32(site->bytes, (uint32_t)value);
  *site = (Site){site->bytes + FIELD_SIZE, site->address + FIELD_SIZE};
  return fits_int32((int64_t)value);
}

static bool put_displacement(Site *site, uint64_t target) {
  return put_field(site, target - site->address - FIELD_SIZE);
}

static void pad_with_nops(Site site, const uint8_t *end) {
  static const char nops[LONGEST_NOP][LONGEST_NOP + 1] = {NOP, IDLE_PREFIX NOP, "\x0f\x1f\x00",
                                                          "\x0f\x1f\x40\x00"};
  while (site.bytes < end) {
    size_t size = MIN((size_t)(end - site.bytes), LONGEST_NOP);
    put(&site, (Text){nops[size - 1], size});
  }
}

static Site back_up(Site site, size_t count) {
  return (Site){site.bytes - count, site.address - count};
}

// ---- Recognising sequences

// Whether the input has these bytes so far from the place, and `more` after them.
static bool has_bytes(Place place, int distance, Text bytes, size_t more) {
  int64_t start = (int64_t)place.relocation->r_offset + distance;
  return start >= 0 && (uint64_t)start + bytes.length + more <= place.section->size &&
         memcmp(place.section->bytes + start, bytes.bytes, bytes.length) == 0;
}

static bool follows(Place place, Text bytes) {
  return has_bytes(place, -(int)bytes.length, bytes, 0);
}

static uint8_t byte_before(Place place, size_t distance) {
  uint64_t offset = place.relocation->r_offset;
  return offset >= distance ? place.section->bytes[offset - distance] : 0;
}

static bool has_rip_operand(Place place, uint8_t opcode) {
  return byte_before(place, 2) == opcode &&
         (byte_before(place, 1) & ~MODRM_REGISTER_BITS) == MODRM_RIP_RELATIVE;
}

static bool is_wide_with_rip_operand(Place place, uint8_t opcode) {
  return (byte_before(place, 3) & ~REX_R) == REX_W && has_rip_operand(place, opcode);
}

// The extent of "lea x@tlsgd(%rip), %rdi; call __tls_get_addr", around the lea's field.
typedef struct {
  size_t before;
  size_t after; // zero if it is no such sequence
} Extent;

static Extent tls_call_extent(Formula formula, Place place) {
  size_t lea_size = strlen(LEA_RIP_TO_RDI);
  if (!follows(place, TEXT(LEA_RIP_TO_RDI))) return (Extent){0};
  if (has_bytes(place, FIELD_SIZE, TEXT(MOVABS_TO_RAX),
                LARGE_MODEL_CALL_SIZE - strlen(MOVABS_TO_RAX))) {
    return (Extent){lea_size, FIELD_SIZE + LARGE_MODEL_CALL_SIZE};
  }
  // Prefixes make the general sequence long enough for what replaces it.
  bool is_padded = formula == FORMULA_TLS_GENERAL;
  if (is_padded && !follows(place, TEXT(IDLE_PREFIX LEA_RIP_TO_RDI))) return (Extent){0};
  Text calls[] = {is_padded ? TEXT(IDLE_PREFIX IDLE_PREFIX IDLE_REX CALL) : TEXT(CALL),
                  is_padded ? TEXT(IDLE_PREFIX IDLE_REX CALL_THROUGH_RIP) : TEXT(CALL_THROUGH_RIP)};
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    if (!has_bytes(place, FIELD_SIZE, calls[i], FIELD_SIZE)) continue;
    return (Extent){lea_size + is_padded, FIELD_SIZE + calls[i].length + FIELD_SIZE};
  }
  return (Extent){0};
}

static bool is_whole_tls_call(Formula formula, Place place) {
  const ElfRelocation *call = place.relocation + 1;
  return call < place.section->relocations + place.section->relocation_count &&
         call->r_offset - place.relocation->r_offset < tls_call_extent(formula, place).after;
}

static bool can_relax(Formula formula, Place place) {
  switch (formula) {
  case FORMULA_GOT_LOAD:
    if (place.relocation->r_addend != -FIELD_SIZE) return false;
    if (has_rip_operand(place, OPCODE_MOVE_FROM_MEMORY)) return true;
    return ELF64_R_TYPE(place.relocation->r_info) == R_X86_64_GOTPCRELX &&
           (follows(place, TEXT(CALL_THROUGH_RIP)) || follows(place, TEXT(JUMP_THROUGH_RIP)));
  case FORMULA_TLS_GENERAL:
  case FORMULA_TLS_MODULE:
    return is_whole_tls_call(formula, place);
  case FORMULA_TLS_DESCRIPTOR:
    return is_wide_with_rip_operand(place, OPCODE_LEA);
  case FORMULA_TLS_DESCRIPTOR_CALL:
    return has_bytes(place, 0, TEXT(CALL_THROUGH_RAX), 0);
  case FORMULA_TLS_INITIAL:
    return is_wide_with_rip_operand(place, OPCODE_MOVE_FROM_MEMORY) ||
           is_wide_with_rip_operand(place, OPCODE_ADD_FROM_MEMORY);
  default:
    return false;
  }
}

// ---- Rewriting them

// "mov x@GOTPCREL(%rip)" becomes "lea x(%rip)", and a call or jump through the GOT a direct one.
static bool relax_got_load(Place place, Site site, uint64_t target) {
  if (byte_before(place, 2) == OPCODE_MOVE_FROM_MEMORY) {
    site.bytes[-2] = OPCODE_LEA;
  } else {
    site = back_up(site, strlen(CALL_THROUGH_RIP));
    put(&site,
        follows(place, TEXT(CALL_THROUGH_RIP)) ? TEXT(IDLE_ADDRESS_PREFIX CALL) : TEXT(NOP JUMP));
  }
  return put_displacement(&site, target);
}

// The call becomes "mov %fs:0, %rax" and, for a variable, an addition of its offset.
static bool relax_tls_call(Formula formula, Relaxation relaxation, Place place, Site site,
                           uint64_t target) {
  Extent extent = tls_call_extent(formula, place);
  const uint8_t *end = site.bytes + extent.after;
  bool fits = true;
  site = back_up(site, extent.before);
  put(&site, TEXT(THREAD_POINTER_TO_RAX));
  if (formula == FORMULA_TLS_GENERAL && relaxation == RELAX_TO_TLS_LOCAL) {
    put(&site, TEXT(LEA_RAX_TO_RAX));
    fits = put_field(&site, target);
  } else if (formula == FORMULA_TLS_GENERAL) {
    put(&site, TEXT(ADD_RIP_TO_RAX));
    fits = put_displacement(&site, target);
  }
  pad_with_nops(site, end);
  return fits;
}

// An operand in memory becomes an immediate, and the register moves to the other field of ModRM.
static bool relax_to_immediate(Place place, Site site, uint64_t value) {
  bool is_addition = byte_before(place, 2) == OPCODE_ADD_FROM_MEMORY;
  site.bytes[-3] = REX_W | (byte_before(place, 3) & REX_R ? REX_B : 0);
  site.bytes[-2] = is_addition ? OPCODE_ADD_IMMEDIATE : OPCODE_MOVE_IMMEDIATE;
  site.bytes[-1] = MODRM_DIRECT | (byte_before(place, 1) & MODRM_REGISTER_BITS) >> 3;
  return put_field(&site, value);
}

static bool relax(Formula formula, Relaxation relaxation, Place place, Site site, uint64_t target) {
  if (formula == FORMULA_GOT_LOAD) return relax_got_load(place, site, target);
  if (formula == FORMULA_TLS_GENERAL || formula == FORMULA_TLS_MODULE) {
    return relax_tls_call(formula, relaxation, place, site, target);
  }
  if (formula == FORMULA_TLS_DESCRIPTOR_CALL) {
    pad_with_nops(site, site.bytes + strlen(CALL_THROUGH_RAX));
    return true;
  }
  if (relaxation == RELAX_TO_TLS_LOCAL) return relax_to_immediate(place, site, target);
  site.bytes[-2] = OPCODE_MOVE_FROM_MEMORY;
  return put_displacement(&site, target);
}

static uint32_t relaxed_size(Formula formula, Place place) {
  if (formula == FORMULA_TLS_GENERAL || formula == FORMULA_TLS_MODULE)
    return (uint32_t)tls_call_extent(formula, place).after;
  return formula == FORMULA_TLS_DESCRIPTOR_CALL ? strlen(CALL_THROUGH_RAX) : FIELD_SIZE;
}

// A thread's block ends where its thread pointer points.
static uint64_t thread_pointer(const Elf64_Phdr *tls) {
  return align_up(tls->p_vaddr + tls->p_memsz, tls->p_align);
}

// ---- The PLT

// Hands the loader's resolver the module, from the second word of .got.plt.
static void write_plt_header(PltEntry header) {
  Site site = {header.bytes, header.address};
  put(&site, TEXT(PUSH_THROUGH_RIP));
  put_displacement(&site, header.slot_address + sizeof(uint64_t));
  put(&site, TEXT(JUMP_THROUGH_RIP));
  put_displacement(&site, header.slot_address + 2 * sizeof(uint64_t));
  pad_with_nops(site, header.bytes + PLT_ENTRY_SIZE);
}

static void write_plt_entry(PltEntry entry) {
  Site site = {entry.bytes, entry.address};
  if (entry.has_landing_pads) {
    put(&site, TEXT(LANDING_PAD));
  } else {
    put(&site, TEXT(JUMP_THROUGH_RIP));
    put_displacement(&site, entry.slot_address);
  }
  put(&site, TEXT(PUSH_IMMEDIATE));
  put_field(&site, entry.index);
  put(&site, TEXT(JUMP));
  put_displacement(&site, entry.header_address);
  pad_with_nops(site, entry.bytes + PLT_ENTRY_SIZE);
}

static void write_plt_jump(PltEntry entry) {
  Site site = {entry.bytes, entry.address};
  put(&site, TEXT(LANDING_PAD JUMP_THROUGH_RIP));
  put_displacement(&site, entry.slot_address);
  pad_with_nops(site, entry.bytes + PLT_ENTRY_SIZE);
}

// DWARF's call frame instructions and operators, for the rules that unwind the PLT.
enum {
  DW_CFA_DEF_CFA = 0x0c,
  DW_CFA_DEF_CFA_OFFSET = 0x0e,
  DW_CFA_DEF_CFA_EXPRESSION = 0x0f,
  DW_CFA_ADVANCE_LOC = 0x40,
  DW_CFA_OFFSET = 0x80,
  DW_OP_AND = 0x1a,
  DW_OP_PLUS = 0x22,
  DW_OP_SHL = 0x24,
  DW_OP_GE = 0x2a,
  DW_OP_LIT = 0x30,
  DW_OP_BREG = 0x70,
  DWARF_RSP = 7,
  DWARF_RIP = 16,
  MINUS_EIGHT = 0x78, // as a LEB128
  RELATIVE_32_BITS = 0x1b
};

// clang-format off
static const uint8_t plt_cie[] = {
    1, 'z', 'R', 0,                  // version and augmentation
    1, MINUS_EIGHT, DWARF_RIP,       // code and data factors, and the return address's column
    1, RELATIVE_32_BITS,             // how FDEs give addresses
    DW_CFA_DEF_CFA, DWARF_RSP, 8,    // as at the entry of any function
    DW_CFA_OFFSET + DWARF_RIP, 1};

// The header starts with one word pushed, and pushes another. In each entry after it, the frame is
// at %rsp + 8 + ((%rip & 15) >= push_end) * 8.
#define PLT_RULES(push_end) {                                                                      \
    DW_CFA_DEF_CFA_OFFSET, 16, DW_CFA_ADVANCE_LOC + 6,                                             \
    DW_CFA_DEF_CFA_OFFSET, 24, DW_CFA_ADVANCE_LOC + 10,                                            \
    DW_CFA_DEF_CFA_EXPRESSION, 11, DW_OP_BREG + DWARF_RSP, 8,                                      \
    DW_OP_BREG + DWARF_RIP, 0, DW_OP_LIT + 15, DW_OP_AND, DW_OP_LIT + (push_end), DW_OP_GE,        \
    DW_OP_LIT + 3, DW_OP_SHL, DW_OP_PLUS}
// clang-format on

static const uint8_t plt_rules[] = PLT_RULES(11);
static const uint8_t padded_plt_rules[] = PLT_RULES(9);

#define BYTES_OF(array)                                                                            \
  { (const char *)(array), sizeof(array) }

const Machine x86_64_link_machine = {
    .number = EM_X86_64,
    .emulation = "elf_x86_64",
    .format = "elf64-x86-64",
    .architecture = "i386:x86-64",
    .triple = "x86_64-linux-gnu",
    .interpreter = "/lib64/ld-linux-x86-64.so.2",
    .page_size = 4096,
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
    .can_relax = can_relax,
    .relax = relax,
    .relaxed_size = relaxed_size,
    .thread_pointer = thread_pointer,
    .plt_entry_size = PLT_ENTRY_SIZE,
    .plt_lazy_offset = sizeof JUMP_THROUGH_RIP - 1 + FIELD_SIZE,
    .write_plt_header = write_plt_header,
    .write_plt_entry = write_plt_entry,
    .write_plt_jump = write_plt_jump,
    .plt_cie = BYTES_OF(plt_cie),
    .plt_rules = {BYTES_OF(plt_rules), BYTES_OF(padded_plt_rules)},
};

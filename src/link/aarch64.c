// AArch64 for the linker, after "ELF for the Arm 64-bit Architecture" and the System V ABI for it.
//
// An instruction holds only some bits of a value, so an address takes two or more relocations:
// mostly the distance to its page, and then its lowest twelve bits.
#include "link/aarch64.h"

// ---- Relocations

#define R_AARCH64_WITHDRAWN_NONE 256

// Where in an instruction the bits go.
typedef enum {
  IN_DATA,
  IN_ADR,
  IN_IMM12,
  IN_IMM14,
  IN_IMM19,
  IN_IMM26,
  IN_MOVE,
  IN_SIGNED_MOVE
} Encoding;

// clang-format off
#define ROW(name, formula, minus, size, range, first, end, encoding, traits)                       \
  [R_AARCH64_##name] = {FORMULA_##formula, TERM_##minus, size, RANGE_##range, first, end,          \
                        IN_##encoding, traits}

#define DATA(name, formula, minus, size, range)                                                    \
  ROW(name, formula, minus, size, range, 0, (size) * 8, DATA, 0)
#define MARK(name, formula) DATA(name, formula, NONE, 0, ANY)
#define PAGE(name, formula, range) ROW(name, formula, PLACE_PAGE, 4, range, 12, 33, ADR, 0)
#define NEAR(name, formula) ROW(name, formula, PLACE, 4, SIGNED, 0, 21, ADR, 0)
#define LITERAL(name, formula) ROW(name, formula, PLACE, 4, SIGNED, 2, 21, IMM19, TRAIT_ALIGNED)
#define BRANCH(name, bits, traits)                                                                 \
  ROW(name, CALL, PLACE, 4, SIGNED, 2, (bits) + 2, IMM##bits, TRAIT_ALIGNED | (traits))
#define LOW(name, formula, minus, scale, range)                                                    \
  ROW(name, formula, minus, 4, range, scale, 12, IMM12, TRAIT_ALIGNED)
#define LOW_PAIR(name, formula, minus, scale)                                                      \
  LOW(name, formula, minus, scale, UNSIGNED), LOW(name##_NC, formula, minus, scale, ANY)
#define MOVE(name, formula, minus, group, range)                                                   \
  ROW(name, formula, minus, 4, range, (group) * 16, (group) * 16 + 16, MOVE, 0)
#define SIGNED_MOVE(name, formula, minus, group)                                                   \
  ROW(name, formula, minus, 4, SIGNED, (group) * 16, (group) * 16 + 17, SIGNED_MOVE, 0)
#define MOVE_PAIR(name, formula, minus, group)                                                     \
  SIGNED_MOVE(name, formula, minus, group), MOVE(name##_NC, formula, minus, group, ANY)

// The offsets of local-dynamic and of local-exec come in the same forms.
#define TLS_OFFSETS(model, kind, formula, minus)                                                   \
  MOVE_PAIR(model##_MOVW_##kind##_G0, formula, minus, 0),                                          \
  MOVE_PAIR(model##_MOVW_##kind##_G1, formula, minus, 1),                                          \
  SIGNED_MOVE(model##_MOVW_##kind##_G2, formula, minus, 2),                                        \
  ROW(model##_ADD_##kind##_HI12, formula, minus, 4, UNSIGNED, 12, 24, IMM12, 0),                   \
  LOW_PAIR(model##_ADD_##kind##_LO12, formula, minus, 0),                                          \
  LOW_PAIR(model##_LDST8_##kind##_LO12, formula, minus, 0),                                        \
  LOW_PAIR(model##_LDST16_##kind##_LO12, formula, minus, 1),                                       \
  LOW_PAIR(model##_LDST32_##kind##_LO12, formula, minus, 2),                                       \
  LOW_PAIR(model##_LDST64_##kind##_LO12, formula, minus, 3),                                       \
  LOW_PAIR(model##_LDST128_##kind##_LO12, formula, minus, 4)
// clang-format on

static const RelocationType types[] = {
    MARK(NONE, NONE),
    MARK(WITHDRAWN_NONE, NONE),
    DATA(ABS64, ABSOLUTE, NONE, 8, ANY),
    DATA(ABS32, ABSOLUTE, NONE, 4, EITHER),
    DATA(ABS16, ABSOLUTE, NONE, 2, EITHER),
    DATA(PREL64, RELATIVE, PLACE, 8, ANY),
    DATA(PREL32, RELATIVE, PLACE, 4, SIGNED),
    DATA(PREL16, RELATIVE, PLACE, 2, SIGNED),
    DATA(PLT32, CALL, PLACE, 4, SIGNED),
    DATA(GOTPCREL32, GOT_ENTRY, PLACE, 4, SIGNED),
    DATA(GOTREL64, RELATIVE, GOT_BASE, 8, ANY),
    DATA(GOTREL32, RELATIVE, GOT_BASE, 4, SIGNED),

    BRANCH(CALL26, 26, TRAIT_MAY_USE_THUNK),
    BRANCH(JUMP26, 26, TRAIT_MAY_USE_THUNK),
    BRANCH(CONDBR19, 19, 0),
    BRANCH(TSTBR14, 14, 0),

    // The lowest twelve bits of an address are the same wherever the image is loaded.
    PAGE(ADR_PREL_PG_HI21, RELATIVE, SIGNED),
    PAGE(ADR_PREL_PG_HI21_NC, RELATIVE, ANY),
    LOW(ADD_ABS_LO12_NC, RELATIVE, NONE, 0, ANY),
    LOW(LDST8_ABS_LO12_NC, RELATIVE, NONE, 0, ANY),
    LOW(LDST16_ABS_LO12_NC, RELATIVE, NONE, 1, ANY),
    LOW(LDST32_ABS_LO12_NC, RELATIVE, NONE, 2, ANY),
    LOW(LDST64_ABS_LO12_NC, RELATIVE, NONE, 3, ANY),
    LOW(LDST128_ABS_LO12_NC, RELATIVE, NONE, 4, ANY),
    NEAR(ADR_PREL_LO21, RELATIVE),
    LITERAL(LD_PREL_LO19, RELATIVE),

    MOVE(MOVW_UABS_G0, ABSOLUTE, NONE, 0, UNSIGNED),
    MOVE(MOVW_UABS_G0_NC, ABSOLUTE, NONE, 0, ANY),
    MOVE(MOVW_UABS_G1, ABSOLUTE, NONE, 1, UNSIGNED),
    MOVE(MOVW_UABS_G1_NC, ABSOLUTE, NONE, 1, ANY),
    MOVE(MOVW_UABS_G2, ABSOLUTE, NONE, 2, UNSIGNED),
    MOVE(MOVW_UABS_G2_NC, ABSOLUTE, NONE, 2, ANY),
    MOVE(MOVW_UABS_G3, ABSOLUTE, NONE, 3, ANY),
    SIGNED_MOVE(MOVW_SABS_G0, ABSOLUTE, NONE, 0),
    SIGNED_MOVE(MOVW_SABS_G1, ABSOLUTE, NONE, 1),
    SIGNED_MOVE(MOVW_SABS_G2, ABSOLUTE, NONE, 2),
    MOVE_PAIR(MOVW_PREL_G0, RELATIVE, PLACE, 0),
    MOVE_PAIR(MOVW_PREL_G1, RELATIVE, PLACE, 1),
    MOVE_PAIR(MOVW_PREL_G2, RELATIVE, PLACE, 2),
    MOVE(MOVW_PREL_G3, RELATIVE, PLACE, 3, ANY),

    PAGE(ADR_GOT_PAGE, GOT_LOAD, SIGNED),
    LOW(LD64_GOT_LO12_NC, GOT_LOAD, NONE, 3, ANY),
    LITERAL(GOT_LD_PREL19, GOT_ENTRY),
    ROW(LD64_GOTPAGE_LO15, GOT_ENTRY, GOT_PAGE, 4, UNSIGNED, 3, 15, IMM12, TRAIT_ALIGNED),
    ROW(LD64_GOTOFF_LO15, GOT_ENTRY, GOT_BASE, 4, UNSIGNED, 3, 15, IMM12, TRAIT_ALIGNED),
    MOVE_PAIR(MOVW_GOTOFF_G0, GOT_ENTRY, GOT_BASE, 0),
    MOVE_PAIR(MOVW_GOTOFF_G1, GOT_ENTRY, GOT_BASE, 1),
    MOVE_PAIR(MOVW_GOTOFF_G2, GOT_ENTRY, GOT_BASE, 2),
    MOVE(MOVW_GOTOFF_G3, GOT_ENTRY, GOT_BASE, 3, ANY),

    PAGE(TLSGD_ADR_PAGE21, TLS_GENERAL, SIGNED),
    ROW(TLSGD_ADD_LO12_NC, TLS_GENERAL, NONE, 4, ANY, 0, 12, IMM12, TRAIT_ENDS_IN_CALL),
    NEAR(TLSGD_ADR_PREL21, TLS_GENERAL),
    SIGNED_MOVE(TLSGD_MOVW_G1, TLS_GENERAL, GOT_BASE, 1),
    MOVE(TLSGD_MOVW_G0_NC, TLS_GENERAL, GOT_BASE, 0, ANY),

    PAGE(TLSDESC_ADR_PAGE21, TLS_DESCRIPTOR, SIGNED),
    LOW(TLSDESC_LD64_LO12, TLS_DESCRIPTOR, NONE, 3, ANY),
    LOW(TLSDESC_ADD_LO12, TLS_DESCRIPTOR, NONE, 0, ANY),
    LITERAL(TLSDESC_LD_PREL19, TLS_DESCRIPTOR),
    NEAR(TLSDESC_ADR_PREL21, TLS_DESCRIPTOR),
    SIGNED_MOVE(TLSDESC_OFF_G1, TLS_DESCRIPTOR, GOT_BASE, 1),
    MOVE(TLSDESC_OFF_G0_NC, TLS_DESCRIPTOR, GOT_BASE, 0, ANY),
    MARK(TLSDESC_LDR, TLS_DESCRIPTOR),
    MARK(TLSDESC_ADD, TLS_DESCRIPTOR),
    MARK(TLSDESC_CALL, TLS_DESCRIPTOR),

    PAGE(TLSLD_ADR_PAGE21, TLS_MODULE, SIGNED),
    LOW(TLSLD_ADD_LO12_NC, TLS_MODULE, NONE, 0, ANY),
    NEAR(TLSLD_ADR_PREL21, TLS_MODULE),
    LITERAL(TLSLD_LD_PREL19, TLS_MODULE),
    SIGNED_MOVE(TLSLD_MOVW_G1, TLS_MODULE, GOT_BASE, 1),
    MOVE(TLSLD_MOVW_G0_NC, TLS_MODULE, GOT_BASE, 0, ANY),
    TLS_OFFSETS(TLSLD, DTPREL, TLS_MODULE_OFFSET, TLS_BASE),

    PAGE(TLSIE_ADR_GOTTPREL_PAGE21, TLS_INITIAL, SIGNED),
    LOW(TLSIE_LD64_GOTTPREL_LO12_NC, TLS_INITIAL, NONE, 3, ANY),
    LITERAL(TLSIE_LD_GOTTPREL_PREL19, TLS_INITIAL),
    SIGNED_MOVE(TLSIE_MOVW_GOTTPREL_G1, TLS_INITIAL, GOT_BASE, 1),
    MOVE(TLSIE_MOVW_GOTTPREL_G0_NC, TLS_INITIAL, GOT_BASE, 0, ANY),
    TLS_OFFSETS(TLSLE, TPREL, TLS_LOCAL, THREAD_POINTER),
};

static uint32_t with_bits(uint32_t instruction, unsigned position, unsigned count, uint64_t bits) {
  uint32_t mask = ((1U << count) - 1) << position;
  return (instruction & ~mask) | ((uint32_t)bits << position & mask);
}

static void encode(const RelocationType *type, uint8_t *bytes, uint64_t value) {
  enum { ADR_LOW_POSITION = 29, ADR_LOW_BITS = 2, MOVZ_POSITION = 30 };
  static const struct {
    uint8_t position;
    uint8_t count;
  } fields[] = {
      [IN_ADR] = {5, 19},   [IN_IMM12] = {10, 12}, [IN_IMM14] = {5, 14},      [IN_IMM19] = {5, 19},
      [IN_IMM26] = {0, 26}, [IN_MOVE] = {5, 16},   [IN_SIGNED_MOVE] = {5, 16}};
  uint32_t instruction = load32(bytes);
  uint64_t bits = zero_extend(value, type->end_bit) >> type->first_bit;
  if (type->encoding == IN_ADR) {
    instruction = with_bits(instruction, ADR_LOW_POSITION, ADR_LOW_BITS, bits);
    bits >>= ADR_LOW_BITS;
  } else if (type->encoding == IN_SIGNED_MOVE) {
    // "movz" clears the other bits of the register, and "movn" inverts them all.
    bool is_negative = (int64_t)value < 0;
    instruction = with_bits(instruction, MOVZ_POSITION, 1, !is_negative);
    if (is_negative) bits = ~bits;
  }
  store32(bytes, with_bits(instruction, fields[type->encoding].position,
                           fields[type->encoding].count, bits));
}

bool aarch64_put(Site *site, uint32_t instruction, uint32_t number, uint64_t target) {
  const RelocationType *type = &types[number];
  uint64_t value = distance_from_place(type, target, site->address);
  store32(site->bytes, instruction);
  if (type->encoding) encode(type, site->bytes, value);
  *site = site_at(*site, INSTRUCTION_SIZE);
  return is_in_range(type, value);
}

// ---- Relaxation
//
// A compiler may move the instructions of a sequence apart, or let several share one "adrp". So
// each is rewritten by itself, and only the symbol decides, which keeps them in agreement.

static bool has_instructions(Place place, uint64_t count) {
  return count * INSTRUCTION_SIZE <= place.section->size - place.relocation->r_offset;
}

static uint32_t instruction_at(Place place, uint64_t index) {
  return load32(place.section->bytes + place.relocation->r_offset + index * INSTRUCTION_SIZE);
}

static bool is_load(uint32_t instruction) { return (instruction & A64_LOAD_MASK) == A64_LOAD; }

// "add x0, x0, :tlsgd_lo12:x; bl __tls_get_addr; nop"
static bool is_whole_tls_call(Place place) {
  return has_instructions(place, 3) && next_relocation_distance(place) == INSTRUCTION_SIZE &&
         instruction_at(place, 1) == A64_CALL && instruction_at(place, 2) == A64_NOP;
}

static Sequence known_if(bool is_sound) { return is_sound ? SEQUENCE_KNOWN : SEQUENCE_BROKEN; }

static Sequence recognise(Formula formula, Place place) {
  if (!has_instructions(place, 1)) return SEQUENCE_BROKEN;
  uint32_t instruction = instruction_at(place, 0);
  switch (place_type(place)) {
  case R_AARCH64_ADR_GOT_PAGE:
  case R_AARCH64_TLSGD_ADR_PAGE21:
  case R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21:
    return SEQUENCE_KNOWN;
  case R_AARCH64_LD64_GOT_LO12_NC:
  case R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC:
    return known_if(is_load(instruction));
  case R_AARCH64_TLSGD_ADD_LO12_NC:
    return known_if(is_whole_tls_call(place));
  default:
    return formula == FORMULA_TLS_DESCRIPTOR ? SEQUENCE_KNOWN : SEQUENCE_KEPT;
  }
}

static Rewrite replace(uint8_t *bytes, uint32_t instruction, uint32_t type) {
  store32(bytes, instruction);
  return (Rewrite){.type = type, .size = INSTRUCTION_SIZE};
}

// Two instructions get a variable's offset from the thread pointer: "movz" and "movk", or "adrp"
// and "ldr".
static Rewrite start_offset(Relaxation relaxation, uint8_t *bytes) {
  uint32_t destination = destination_of(load32(bytes));
  if (relaxation == RELAX_TO_TLS_INITIAL)
    return replace(bytes, A64_ADRP | destination, R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21);
  return replace(bytes, A64_MOVZ | 1U << HALFWORD_SHIFT | destination,
                 R_AARCH64_TLSLE_MOVW_TPREL_G1);
}

static Rewrite finish_offset(Relaxation relaxation, uint8_t *bytes, uint32_t started) {
  if (relaxation == RELAX_TO_TLS_LOCAL)
    return replace(bytes, A64_MOVK | started, R_AARCH64_TLSLE_MOVW_TPREL_G0_NC);
  return replace(bytes, with_registers(A64_LOAD, started, started),
                 R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC);
}

// The call and the "nop" after it come to add the thread pointer.
static Rewrite relax_tls_call(Relaxation relaxation, uint8_t *bytes) {
  uint32_t started = base_of(load32(bytes));
  uint32_t spare = started == X1 ? X0 : X1;
  Rewrite rewrite = finish_offset(relaxation, bytes, started);
  store32(bytes + INSTRUCTION_SIZE, A64_READ_THREAD_POINTER | spare);
  store32(bytes + 2 * INSTRUCTION_SIZE,
          with_registers(A64_ADD_REGISTER, X0, spare) | started << SECOND_SOURCE_SHIFT);
  rewrite.size = 3 * INSTRUCTION_SIZE;
  return rewrite;
}

static Rewrite relax(Formula formula, Relaxation relaxation, Place place, uint8_t *bytes) {
  (void)formula;
  uint32_t instruction = load32(bytes);
  uint32_t addition =
      with_registers(A64_ADD_IMMEDIATE, destination_of(instruction), base_of(instruction));
  switch (place_type(place)) {
  case R_AARCH64_ADR_GOT_PAGE:
    return replace(bytes, instruction, R_AARCH64_ADR_PREL_PG_HI21);
  case R_AARCH64_LD64_GOT_LO12_NC:
    return replace(bytes, addition, R_AARCH64_ADD_ABS_LO12_NC);
  case R_AARCH64_TLSGD_ADR_PAGE21:
  case R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21:
  case R_AARCH64_TLSDESC_ADD_LO12: // these three give the call its argument
  case R_AARCH64_TLSDESC_ADR_PREL21:
  case R_AARCH64_TLSDESC_ADD:
    return start_offset(relaxation, bytes);
  case R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC:
    // A "movk" cannot change registers. An "add" can, but has room for less.
    if (destination_of(instruction) != base_of(instruction))
      return replace(bytes, addition, R_AARCH64_TLSLE_ADD_TPREL_LO12);
    return finish_offset(relaxation, bytes, base_of(instruction));
  case R_AARCH64_TLSDESC_CALL:
    return finish_offset(relaxation, bytes, X0);
  case R_AARCH64_TLSGD_ADD_LO12_NC:
    return relax_tls_call(relaxation, bytes);
  default:
    return replace(bytes, A64_NOP, R_AARCH64_NONE);
  }
}

// A thread's block comes after two words of the C library's, where its thread pointer points.
static uint64_t thread_pointer(const Elf64_Phdr *tls) {
  return (tls->p_vaddr - 2 * sizeof(uint64_t)) & -tls->p_align;
}

// ---- The PLT

#define SAVE_X16_AND_LINK 0xa9bf7bf0U // stp x16, x30, [sp, #-16]!

enum { PLT_HEADER_SIZE = 32, PLT_ENTRY_SIZE = 16, PADDED_PLT_ENTRY_SIZE = 24 };

// The slot's address stays in x16, from which the loader's resolver learns what to bind.
static void put_jump_through(Site *site, uint64_t slot, const uint8_t *end) {
  aarch64_put(site, A64_ADRP | X16, R_AARCH64_ADR_PREL_PG_HI21, slot);
  aarch64_put(site, with_registers(A64_LOAD, X17, X16), R_AARCH64_LDST64_ABS_LO12_NC, slot);
  aarch64_put(site, with_registers(A64_ADD_IMMEDIATE, X16, X16), R_AARCH64_ADD_ABS_LO12_NC, slot);
  put_plain(site, with_registers(A64_BRANCH_TO_REGISTER, 0, X17));
  while (site->bytes < end) put_plain(site, A64_NOP);
}

static void write_plt_header(PltEntry header) {
  Site site = header.site;
  if (header.has_landing_pads) put_plain(&site, A64_LANDING_PAD);
  put_plain(&site, SAVE_X16_AND_LINK);
  put_jump_through(&site, header.slot_address + 2 * sizeof(uint64_t),
                   header.site.bytes + PLT_HEADER_SIZE);
}

static void write_plt_entry(PltEntry entry) {
  Site site = entry.site;
  size_t size = entry.has_landing_pads ? PADDED_PLT_ENTRY_SIZE : PLT_ENTRY_SIZE;
  if (entry.has_landing_pads) put_plain(&site, A64_LANDING_PAD);
  put_jump_through(&site, entry.slot_address, entry.site.bytes + size);
}

const Machine aarch64_link_machine = {
    .target = &target_aarch64,
    .emulations = {"aarch64linux", "aarch64elf"},
    .format = "elf64-littleaarch64",
    .architectures = {"aarch64"},
    .page_size = 65536,
    .common_page_size = 4096,
    .image_base = 0x400000,
    .code_fill = 0x1f2003d5, // the bytes of a nop, in order
    .unwind_section_type = SHT_PROGBITS,
    .feature_property = GNU_PROPERTY_AARCH64_FEATURE_1_AND,
    .landing_pad_feature = GNU_PROPERTY_AARCH64_FEATURE_1_BTI,
    .has_base_in_got = true,
    .has_mapping_symbols = true,
    .variant_call_flag = STO_AARCH64_VARIANT_PCS,
    .variant_call_tag = DT_AARCH64_VARIANT_PCS,
    .types = types,
    .type_count = COUNT_OF(types),
    .dynamic = {.absolute = R_AARCH64_ABS64,
                .relative = R_AARCH64_RELATIVE,
                .indirect = R_AARCH64_IRELATIVE,
                .copy = R_AARCH64_COPY,
                .got_entry = R_AARCH64_GLOB_DAT,
                .jump_slot = R_AARCH64_JUMP_SLOT,
                .tls_module = R_AARCH64_TLS_DTPMOD,
                .tls_module_offset = R_AARCH64_TLS_DTPREL,
                .tls_offset = R_AARCH64_TLS_TPREL,
                .tls_descriptor = R_AARCH64_TLSDESC},
    .encode = encode,
    .recognise = recognise,
    .relax = relax,
    .thread_pointer = thread_pointer,
    .plt_shapes = {{PLT_HEADER_SIZE, PLT_ENTRY_SIZE, .binds_in_header = true},
                   {PLT_HEADER_SIZE, PADDED_PLT_ENTRY_SIZE, .binds_in_header = true,
                    .dynamic_tag = DT_AARCH64_BTI_PLT}},
    .write_plt_header = write_plt_header,
    .write_plt_entry = write_plt_entry,
    .thunking = &aarch64_thunking,
};

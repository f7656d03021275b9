// What x86-64 and i386 share in the linker: reading and writing instructions, and unwinding a PLT.
#ifndef VITRO_LINK_X86_H
#define VITRO_LINK_X86_H

#include "dwarf/constants.h"
#include "link/machine.h"

#define X86_TYPE(formula, minus, size, range, traits)                                              \
  { FORMULA_##formula, TERM_##minus, size, RANGE_##range, 0, (size)*8, 0, traits }

// Instructions, or the starts of those that end in a 32-bit field.
#define DIRECT_CALL "\xe8"
#define DIRECT_JUMP "\xe9"
#define PUSH_IMMEDIATE "\x68"
#define CALL_THROUGH_AX "\xff\x10"
#define IDLE_PREFIX "\x66"
#define IDLE_ADDRESS_PREFIX "\x67"
#define NOP "\x90"

enum {
  FIELD_SIZE = 4,
  OPCODE_ADD_FROM_MEMORY = 0x03,
  OPCODE_ADD_IMMEDIATE = 0x81,
  OPCODE_MOVE_FROM_MEMORY = 0x8b,
  OPCODE_LEA = 0x8d,
  OPCODE_MOVE_IMMEDIATE = 0xc7,
  OPCODE_INDIRECT = 0xff, // ModRM's register field says which of these three it is
  INDIRECT_CALL = 0x10,
  INDIRECT_JUMP = 0x20,
  INDIRECT_PUSH = 0x30,
  MODRM_REGISTER_BITS = 0x38,
  MODRM_NO_BASE = 0x05, // which on x86-64 counts from the next instruction
  MODRM_DIRECT = 0xc0,
  PLT_ENTRY_SIZE = 16,
  PLT_JUMP_SIZE = 2 + FIELD_SIZE
};

// ---- Writing instructions

static inline uint8_t *put(uint8_t *out, Text bytes) {
  return mempcpy(out, bytes.bytes, bytes.length);
}

static inline uint8_t *put_field(uint8_t *out, uint64_t value) {
  store32(out, (uint32_t)value);
  return out + FIELD_SIZE;
}

// `out` is somewhere after `start`.
static inline uint8_t *put_displacement(Site start, uint8_t *out, uint64_t target) {
  return put_field(out, target - start.address - (uint64_t)(out - start.bytes) - FIELD_SIZE);
}

void x86_pad_with_nops(uint8_t *out, const uint8_t *end);

// Finishes a PLT entry from `out` on: the way to the header, which its first call takes.
void x86_write_lazy_path(PltEntry entry, uint8_t *out, uint32_t argument);

// A call or a jump through the memory at the field becomes a direct one.
void x86_make_direct(uint8_t *field);

// The operand in memory at the field becomes an immediate.
void x86_make_immediate(uint8_t *field);

// The call through a TLS descriptor goes.
Rewrite x86_drop_descriptor_call(uint8_t *call);

// A thread's block ends where its thread pointer points.
uint64_t x86_thread_pointer(const Elf64_Phdr *tls);

// ---- Recognising them

// Whether the input has these bytes so far from the place, and `more` after them.
bool x86_has_bytes(Place place, int distance, Text bytes, size_t more);

static inline bool follows(Place place, Text bytes) {
  return x86_has_bytes(place, -(int)bytes.length, bytes, 0);
}

static inline uint8_t byte_before(Place place, size_t distance) {
  uint64_t offset = place.relocation->r_offset;
  return offset >= distance ? place.section->bytes[offset - distance] : 0;
}

static inline bool has_no_base(Place place) {
  return (byte_before(place, 1) & ~MODRM_REGISTER_BITS) == MODRM_NO_BASE;
}

static inline bool is_move_or_add(Place place) {
  return byte_before(place, 2) == OPCODE_MOVE_FROM_MEMORY ||
         byte_before(place, 2) == OPCODE_ADD_FROM_MEMORY;
}

static inline bool is_call_or_jump(Place place) {
  unsigned operation = byte_before(place, 1) & MODRM_REGISTER_BITS;
  return byte_before(place, 2) == OPCODE_INDIRECT &&
         (operation == INDIRECT_CALL || operation == INDIRECT_JUMP);
}

// The extent of a "lea" and its call of __tls_get_addr, around the field of the "lea".
typedef struct {
  uint32_t before;
  uint32_t after; // zero if it is no such sequence
} Extent;

// Known if the next relocation, which is the call's, lies inside the extent and names that.
Sequence x86_check_tls_call(Place place, Extent extent);

// ---- The rules that unwind the PLT

enum { LEB128_ZERO = 0x80 }; // a small negative number is this much more

// `sp` and `ip` are DWARF's numbers of those registers, and `word` is the size of a push.
// clang-format off
#define PLT_CIE(sp, ip, word) {                                                                    \
    1, 'z', 'R', 0,                      /* version and augmentation */                            \
    1, LEB128_ZERO - (word), ip,         /* code and data factors; the return address's column */  \
    1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, /* how FDEs give addresses */                             \
    DW_CFA_def_cfa, sp, word,            /* as at the entry of any function */                     \
    DW_CFA_offset + (ip), 1}

// The header starts with one word pushed, and pushes another. In each entry after it, the frame is
// at sp + word + ((ip & 15) >= push_end) * word.
#define PLT_RULES(sp, ip, word, push_end) {                                                        \
    DW_CFA_def_cfa_offset, 2 * (word), DW_CFA_advance_loc + 6,                                     \
    DW_CFA_def_cfa_offset, 3 * (word), DW_CFA_advance_loc + 10,                                    \
    DW_CFA_def_cfa_expression, 11, DW_OP_breg0 + (sp), word,                                       \
    DW_OP_breg0 + (ip), 0, DW_OP_lit0 + 15, DW_OP_and, DW_OP_lit0 + (push_end), DW_OP_ge,          \
    DW_OP_lit0 + (word), DW_OP_mul, DW_OP_plus}

#define BYTES_OF(array) {(const char *)(array), sizeof(array)}

#define PLT_SHAPES(rules, padded_rules) {                                                          \
    {PLT_ENTRY_SIZE, PLT_ENTRY_SIZE, .lazy_offset = PLT_JUMP_SIZE,                                 \
     .unwinding_rules = BYTES_OF(rules)},                                                          \
    {PLT_ENTRY_SIZE, PLT_ENTRY_SIZE, .has_second_table = true,                                     \
     .unwinding_rules = BYTES_OF(padded_rules)}}
// clang-format on

// Where in an entry its push ends, without a landing pad and with one.
enum { PUSH_END = 11, PADDED_PUSH_END = 9 };

#endif

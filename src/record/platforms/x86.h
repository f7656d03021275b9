// What x86-64 and i386 have in common, for the files that describe them.
#ifndef VITRO_RECORD_PLATFORMS_X86_H
#define VITRO_RECORD_PLATFORMS_X86_H

#include "record/machine.h"

// Both start with these registers. x86-64 goes on with r8 to r15.
enum { INDEX_AX, INDEX_BX, INDEX_CX, INDEX_DX, INDEX_SI, INDEX_DI, INDEX_BP, INDEX_SP, INDEX_R8 };

// The others follow the counter, by so many places. The x87 status comes before the x87 stack,
// since it says where the top is.
enum {
  AFTER_FLAGS = 1,
  AFTER_THREAD,
  AFTER_MXCSR,
  AFTER_X87_CONTROL,
  AFTER_X87_STATUS,
  AFTER_X87_TAGS,
  AFTER_X87_INSTRUCTION,
  AFTER_X87_OPERAND,
  AFTER_ST0,
  AFTER_XMM0 = AFTER_ST0 + 8
};

// Each register has a slot of its own in Registers, of 8 or 16 bytes.
#define X86_SLOT(id) (8 * ((id) <= ST0 ? (id) : 2 * (id)-ST0))
#define AS_INDEX(id, name, kind, size, dwarf) id,
#define AS_INFO(id, name, kind, size, dwarf) {name, REGISTER_##kind, size, X86_SLOT(id), dwarf},
#define AS_ENGINE_NUMBER(id, name, kind, size, dwarf) UC_X86_REG_##id,

#define X86_OPEN_FLAGS                                                                             \
  { .direct = 040000, .large_file = 0100000, .directory = 0200000, .no_follow = 0400000 }

// x87, the time stamp counter, cmpxchg8b, cmov, MMX, fxsave, SSE and SSE2.
enum { X86_BASELINE_FEATURES = 0x07808111 };

enum {
  CARRY_FLAG = 0x01,
  PARITY_FLAG = 0x04,
  ADJUST_FLAG = 0x10,
  ZERO_FLAG = 0x40,
  SIGN_FLAG = 0x80,
  OVERFLOW_FLAG = 0x800,
  ARITHMETIC_FLAGS = 0x8d5
};

enum { REX_BASE = 1, REX_INDEX = 2, REX_REGISTER = 4, REX_WIDE = 8 };

// An opcode is its last byte plus one of these, for the bytes that lead up to that.
enum { MAP_0F = 0x100, MAP_0F38 = 0x200, MAP_0F3A = 0x300 };

enum { X87_WAIT = 0x9b };

// An instruction taken apart as far as its ModRM byte, which it may not have.
typedef struct {
  unsigned opcode;
  const uint8_t *modrm;
  uint8_t rex;
  uint8_t repeat;  // the prefix, or zero
  uint8_t segment; // the same
  bool has_operand_size;
  bool has_address_size;
  bool has_lock;
} X86Code;

static inline bool is_between(unsigned number, unsigned low, unsigned high) {
  return number >= low && number <= high;
}

// Whether the opcode is in that map, and its last byte is one of these.
static inline bool is_among(unsigned opcode, unsigned map, const char *bytes) {
  return is_between(opcode, map + 1, map + UINT8_MAX) && strchr(bytes, (int)(opcode - map));
}

static inline bool names_memory(const X86Code *code) { return *code->modrm >> 6 != 3; }
static inline unsigned opcode_extension(const X86Code *code) { return *code->modrm >> 3 & 7; }

// The registers that the two fields of the ModRM byte name, as an encoding numbers them.
static inline unsigned reg_field(const X86Code *code) {
  return opcode_extension(code) + (code->rex & REX_REGISTER ? 8 : 0);
}

static inline unsigned rm_field(const X86Code *code) {
  return *code->modrm % 8U + (code->rex & REX_BASE ? 8 : 0);
}

// ---- x86_code.c

extern const char *const x86_flag_names[32];

X86Code x86_take_apart(const uint8_t *bytes, bool is_64_bit);
bool x86_needs_alignment(const X86Code *code);

// The index of a general register, from its number in an encoding.
int x86_general_index(unsigned number);

void x86_prepare_engine(uc_engine *engine);
void x86_classify(const uint8_t *bytes, bool is_64_bit, Classified *instruction);
bool x86_has_finished_repeating(const Machine *machine);
int x86_signal_for_interrupt(uint32_t number);
void x86_perform(const Cpu *cpu, const uint8_t *bytes, Registers *registers, Time time);

// ---- x86_checks.c

bool x86_has_wrong_integer_result(const X86Code *code);
Verdict x86_foresee(Machine *machine, const uint8_t *bytes, Outcome *outcome);

// ---- x86_floating.c

bool x86_may_have_wrong_floating_result(const X86Code *code);

// Any memory operand is in `outcome` already. `last_byte` is the instruction's.
Verdict x86_foresee_floating(Machine *machine, const X86Code *code, uint8_t last_byte,
                             Outcome *outcome);

#endif

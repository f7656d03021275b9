// AArch64 instructions: their names and registers, and how one becomes bytes or text.
//
// An McInst names a mnemonic and has the operands that assembly spells, in the same order. The
// first row of the mnemonic that they fit gives the encoding, whether a compiler or a parser made
// the instruction. So aliases (mov, cmp, lsl, ubfx, cset) are mnemonics like any other, and what
// assembly allows works here too: ldr takes ldur's offsets, and add takes -8 or 0x5000.
//
//   add  x0, x1, w2, sxtw 2     register, register, register, a64_detail(A64_EXTEND_SXTW, 2)
//   ubfx w0, w1, 3, 5           register, register, a64_small(3), a64_small(5)
//   tbz  w0, 3, .L1             register, a64_small(3), MC_TARGET
//   adrp x0, :got:name          register, MC_TARGET with the modifier A64_GOT
//   add  x0, x0, :lo12:name     register, register, MC_IMMEDIATE with the modifier A64_LO12
//   ldr  w0, [x1, x2, lsl 2]    register, MC_MEMORY with an index and a scale of 4
#ifndef VITRO_ISA_AARCH64_AARCH64_H
#define VITRO_ISA_AARCH64_AARCH64_H

#include "mc/inst.h"
#include "obj/obj.h"
#include "target/aarch64_registers.h"

// The low five bits of every register's number are its encoding. The zero register holds no
// value, so an operand that names it has no role.
enum { A64_ZR = 64 + 31 };

// A register operand's size. A general register of size 8 is "x", and of any less "w". A vector
// register of size 1, 2, 4, 8 or 16 is "b", "h", "s", "d" or "q", and otherwise one of these.
enum {
  A64_8B = 0x20,
  A64_16B,
  A64_4H,
  A64_8H,
  A64_2S,
  A64_4S,
  A64_1D,
  A64_2D,
  A64_1Q,
  A64_2H,
  A64_LANE_B = 0x80, // plus the index: A64_LANE_S + 2 is "v0.s[2]"
  A64_LANE_H = 0x90,
  A64_LANE_S = 0xa0,
  A64_LANE_D = 0xb0,
  A64_LANE_4B = 0xc0,
  A64_LANE_INDEX = 0xf
};

// `vector_size` is 8 or 16.
static inline uint8_t a64_arrangement(unsigned lane_size, unsigned vector_size) {
  return (uint8_t)(A64_8B + 2 * lowest_bit(lane_size) + (vector_size == 16));
}

static inline uint8_t a64_lane(unsigned lane_size, unsigned index) {
  return (uint8_t)(A64_LANE_B + (A64_LANE_H - A64_LANE_B) * lowest_bit(lane_size) + index);
}

// Added to A64_BEQ. Flipping the low bit gives the opposite condition.
typedef enum {
  A64_CC_EQ,
  A64_CC_NE,
  A64_CC_HS,
  A64_CC_LO,
  A64_CC_MI,
  A64_CC_PL,
  A64_CC_VS,
  A64_CC_VC,
  A64_CC_HI,
  A64_CC_LS,
  A64_CC_GE,
  A64_CC_LT,
  A64_CC_GT,
  A64_CC_LE,
  A64_CC_AL,
  A64_CC_NV,
  A64_CC_COUNT
} A64Condition;

// What an MC_DETAIL operand is. A shift or an extension follows the operand that it applies to.
typedef enum {
  A64_EXTEND_UXTB,
  A64_EXTEND_UXTH,
  A64_EXTEND_UXTW,
  A64_EXTEND_UXTX,
  A64_EXTEND_SXTB,
  A64_EXTEND_SXTH,
  A64_EXTEND_SXTW,
  A64_EXTEND_SXTX,
  A64_SHIFT_LSL,
  A64_SHIFT_LSR,
  A64_SHIFT_ASR,
  A64_SHIFT_ROR,
  A64_SHIFT_MSL,
  A64_CONDITION,
  A64_FLOAT, // what a64_float_immediate gives; the "#0.0" of a comparison is the number 0
  A64_SMALL  // a number up to 255, which may stand wherever MC_IMMEDIATE may
} A64Detail;

static inline McOperand a64_detail(A64Detail detail, unsigned number) {
  return (McOperand){MC_DETAIL, (uint8_t)detail, 0, MC_NO_REGISTER, number};
}

static inline McOperand a64_small(unsigned number) { return a64_detail(A64_SMALL, number); }

static inline McOperand a64_condition(A64Condition condition) {
  return a64_detail(A64_CONDITION, condition);
}

// McInst.prefixes. An address is a base with either a displacement or an index, whose scale is 1
// or the size of the access. The size of an MC_MEMORY operand does not count.
enum {
  A64_PRE_INDEX = 1,       // [x0, 8]!
  A64_POST_INDEX = 2,      // [x0], 8
  A64_INDEX_UXTW = 1 << 2, // the index is a 32-bit register, extended with zeros
  A64_INDEX_SXTW = 2 << 2, // or with its sign
  A64_INDEX_SXTX = 3 << 2, // the same as no extension, in another encoding
  A64_INDEX_EXTEND = 3 << 2,
  A64_INDEX_SHIFTED = 1 << 4, // a byte access spells "lsl 0"
  A64_LIST_SHIFT = 5 // a list in braces is its first register; two bits count those that follow
};

// McValue.modifier: how an address is reached, as ":lo12:" says in assembly. Zero is plainly.
typedef enum __attribute__((packed)) {
  A64_PLAIN,
#define MODIFIER(name, ...) A64_##name,
#include "isa/aarch64/modifiers.def"
#undef MODIFIER
  A64_MODIFIER_COUNT
} A64Modifier;

// The numbers of operands that assembly spells by name.
enum {
  A64_BARRIER_ISHLD = 9,
  A64_BARRIER_ISHST = 10,
  A64_BARRIER_ISH = 11,
  A64_PREFETCH_STORE = 16, // plus twice the cache level from 0 to 2, plus 1 for streaming
  A64_TPIDR_EL0 = 0xde82
};

// A64_ADD, A64_LDRSW, A64_FCVTZS and so on: Arm's names, but that "b.eq" is A64_BEQ.
// A64_TLSDESCCALL is the directive, with an MC_TARGET; it takes no room.
typedef enum {
#define INSTRUCTION(name, rows) A64_##name,
#include "isa/aarch64/instructions.def"
#undef INSTRUCTION
  A64_MNEMONIC_COUNT
} A64Mnemonic;

enum {
  A64_INSTRUCTION_SIZE = 4,
  // A branch goes back at most this many bytes, and forward less. As in GNU as, one that does not
  // reach is an error, so a compiler must write the longer sequence itself.
  A64_TEST_BRANCH_REACH = 1 << 15, // tbz and tbnz
  A64_CONDITIONAL_REACH = 1 << 20  // b.cond, cbz, cbnz, adr and the load of a literal
};

extern const ObjMachine aarch64_obj_machine;

// Adds an instruction, which must have a row, to the current section.
void a64_encode(Object *object, const McInst *inst);

// Writes an instruction, which must have a row, as gcc would: a tab, the text and a newline.
void a64_print(Buffer *out, const Object *object, const McInst *inst);

// These write parts of one, for inline assembly: "x0" and ":lo12:name+8".
void a64_print_register(Buffer *out, McRegister reg, unsigned size);
void a64_print_value(Buffer *out, const Object *object, McValue value);

// "eq", "ne" and so on.
const char *a64_condition_name(A64Condition condition);

int a64_dwarf_register(McRegister reg);

// Which numbers fit. `size` is that of the register, 4 or 8, and the bits above it do not count.

// For add, sub, cmp and cmn: twelve bits, perhaps shifted by twelve, of either sign.
static inline bool a64_is_arithmetic_immediate(int64_t value) {
  uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  return !(magnitude & ~(uint64_t)0xfff) || !(magnitude & ~(uint64_t)0xfff000);
}

// For and, orr, eor and tst. Returns the thirteen bits that stand for it, or -1.
int a64_logical_immediate(uint64_t value, unsigned size);

static inline bool a64_is_logical_immediate(uint64_t value, unsigned size) {
  return a64_logical_immediate(value, size) >= 0;
}

// For mov, which becomes movz, movn or orr.
bool a64_is_move_immediate(uint64_t value, unsigned size);

// For fmov. Returns the byte that stands for a float of 2, 4 or 8 bytes with those bits, or -1.
int a64_float_immediate(uint64_t bits, unsigned size);

// Which displacements fit an access of `size` bytes, from 1 to 16.

// For a pre-index or a post-index, and for ldur and stur.
static inline bool a64_is_unscaled_offset(int64_t offset) { return offset >= -256 && offset < 256; }

// For ldr and str.
static inline bool a64_is_offset(int64_t offset, unsigned size) {
  return !((uint64_t)offset & ~((uint64_t)0xfff * size)) || a64_is_unscaled_offset(offset);
}

// For ldp and stp, where `size` is that of one register.
static inline bool a64_is_pair_offset(int64_t offset, unsigned size) {
  return !(((uint64_t)offset + (uint64_t)64 * size) & ~((uint64_t)0x7f * size));
}

#endif

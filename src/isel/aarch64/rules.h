// What the AArch64 selection rules share: operands, the ways to emit, and each other's entry
// points.
//
// A rule first asks for its operands, which may emit code, and then emits its own. It asks in
// separate statements, as C leaves the order of arguments open. Whatever sets the flags comes last,
// just before the instruction that reads them.
#ifndef VITRO_ISEL_AARCH64_RULES_H
#define VITRO_ISEL_AARCH64_RULES_H

#include "isel/aarch64/aarch64.h"
#include "isel/patterns.h"

enum { A64_LONGEST_INLINE_COPY = 256 };

typedef struct {
  Selector selector;
  uint8_t *access_sizes;   // by value: the sizes of the accesses whose address it is part of, ORed
  uint8_t *offsets_in_use; // by global: how many of its addresses the function names
  const McInst *barrier;   // no access is paired with one from here back
  IrValue canary;          // the address of the stack protector's value
} A64Selector;

static inline A64Selector *a64_of(Selector *selector) { return (A64Selector *)selector; }

// ---- Operands

// How instructions name a register of the type. Narrow integers are computed in 32 bits.
static inline unsigned shape_of(MachineType type) {
  if (mt_is_vector(type)) return a64_arrangement(mt_size(mt_lane(type)), A64_VECTOR);
  return MAX(mt_size(type), 4);
}

static inline McOperand reads(McRegister reg, unsigned shape) {
  return mc_register(reg, shape, reg == A64_ZR ? 0 : MC_USE);
}

static inline McOperand writes(McRegister reg, unsigned shape) {
  return mc_register(reg, shape, MC_DEF);
}

static inline McOperand changes(McRegister reg, unsigned shape) {
  return mc_register(reg, shape, MC_USE | MC_DEF);
}

// The value in a register, as its type is named.
static inline McOperand source(Selector *selector, IrValue value) {
  return reads(value_register(selector, value), shape_of(inst_of(selector, value)->type));
}

// The same, where the zero register will do.
static inline McOperand source_or_zero(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (ir_is_integer(inst) && !inst->bits) return reads(A64_ZR, shape_of(inst->type));
  return source(selector, value);
}

// Returns the instruction if the value is open and made by `op` with a constant integer as `b`.
static inline const IrInst *open_with_number(const Selector *selector, IrValue value, IrOp op) {
  const IrInst *inst = open_as(selector, value, op);
  return inst && ir_is_integer(inst_of(selector, inst->b)) ? inst : NULL;
}

// A constant integer as its register holds it: with zeros above its type.
static inline uint64_t unsigned_bits(const IrInst *constant) {
  return zero_extend((uint64_t)constant->bits, mt_bits(constant->type));
}

// The constant count of a shift, within the width of its type.
static inline unsigned shift_count(const Selector *selector, const IrInst *shift) {
  return (unsigned)inst_of(selector, shift->b)->bits & (mt_bits(mt_lane(shift->type)) - 1);
}

// ---- Emitting (emit.c)

McInst *a64_emit(Selector *selector, unsigned opcode, const McOperand *operands, unsigned count,
                 unsigned hidden_room);

// Puts a new register of the type before the operands, and returns it.
McRegister a64_compute(Selector *selector, unsigned opcode, MachineType type,
                       const McOperand *operands, unsigned count);

#define EMIT(selector, opcode, ...) a64_emit(selector, opcode, OPERANDS(__VA_ARGS__), 0)
#define COMPUTE(selector, opcode, type, ...)                                                       \
  a64_compute(selector, opcode, type, OPERANDS(__VA_ARGS__))

// `opcode` on the operands of `inst` as they are.
McRegister a64_apply(Selector *selector, unsigned opcode, const IrInst *inst);
McRegister a64_apply_number(Selector *selector, unsigned opcode, MachineType type, McRegister reg,
                            int64_t number);

// Emits a repeatable instruction that sets a new register from `value`.
McRegister a64_set(Selector *selector, unsigned opcode, MachineType type, McValue value);
McRegister a64_number(Selector *selector, MachineType type, int64_t number);
McRegister a64_add_number(Selector *selector, MachineType type, McRegister reg, int64_t number);
McRegister a64_vector_constant(Selector *selector, MachineType type, const uint8_t *bytes);
McRegister a64_select_constant(Selector *selector, const IrInst *inst);
McRegister a64_change_bank(Selector *selector, McRegister reg, MachineType to);

// Makes the instruction just emitted, whose last operand is a TARGET, a branch to the block.
void a64_aim(Selector *selector, McBlockId target);
void a64_branch(Selector *selector, A64Condition condition, McBlockId target);

// ---- Extensions and bit fields (bits.c)

// How many low bits of the value's 64-bit register may be set.
unsigned a64_bits_in_use(const Selector *selector, IrValue value);

// Whether a load fills its register with the sign.
bool a64_loads_signed(const Selector *selector, IrValue load);

McRegister a64_extended(Selector *selector, IrValue value, MachineType type, bool is_signed);

// A ZEXT or a SEXT, an AND with a constant, or a shift by one; returns 0 for other ANDs.
McRegister a64_select_field(Selector *selector, IrValue value);

// For a field that moves from the middle of a word to another place there: brings it to the bottom,
// and leaves the shift by `*count` to its user. Returns 0 for any other value.
McRegister a64_field_before_shift(Selector *selector, IrValue value, unsigned *count);

// An OR that puts a field into a word, or joins two words' ends; otherwise returns 0.
McRegister a64_select_insertion(Selector *selector, const IrInst *inst);

// ---- Arithmetic (integer.c)

// The last operand of an addition, a comparison or logic: a number, or a register that may be
// shifted or extended on its way.
typedef struct {
  McOperand operands[2];
  unsigned count;
  int64_t number;
} Flexible;

Flexible a64_arithmetic_operand(Selector *selector, IrValue value);
Flexible a64_logical_operand(Selector *selector, IrValue value);
bool a64_folds_into_arithmetic(const Selector *selector, IrValue value);

// Emits `opcode` on the leading operands and then `last`.
void a64_emit_flexible(Selector *selector, unsigned opcode, const McOperand *leading,
                       unsigned count, Flexible last);

// The 8, 16 or 32 bits that an open value only extends, if `*extension` can stand for that; else 0.
IrValue a64_extension_of(const Selector *selector, IrValue value, A64Detail *extension);

McRegister a64_select_integer(Selector *selector, IrValue value);

// ---- Addresses (address.c)

// A base with either a displacement or an index.
typedef struct {
  McValue displacement;
  McRegister base;
  McRegister index;
  uint8_t scale; // 0 for no index
  uint8_t extension;
} Address;

static inline Address a64_slot_address(const Selector *selector, McSlotId slot, int64_t offset) {
  return (Address){{offset, slot, MC_SLOT, 0}, selector->function->frame_register, 0, 0, 0};
}

static inline Address displaced(Address address, int64_t bytes) {
  address.displacement.addend += bytes;
  return address;
}

// For an access of `size` bytes through the value.
Address a64_select_address(Selector *selector, IrValue value, unsigned size);

// For accesses to several places from there on: it has no index and no symbol.
Address a64_block_address(Selector *selector, IrValue value);
McRegister a64_address_register(Selector *selector, Address address);

McRegister a64_select_slot(Selector *selector, IrValue value);
McRegister a64_select_global(Selector *selector, IrValue value);
McRegister a64_select_thread_address(Selector *selector, const IrInst *inst);

// The first is for `prepare`, and the second for when uses have been counted.
void a64_survey_accesses(Selector *selector);
void a64_survey_globals(Selector *selector);
bool a64_share_address(Selector *selector, IrValue value);

// ---- Memory (memory.c, atomic.c)

McRegister a64_load(Selector *selector, MachineType type, Address address, bool is_signed);
void a64_store(Selector *selector, MachineType type, Address address, McRegister reg);
void a64_store_value(Selector *selector, Address address, IrValue value);

// Loads a value of `type`, which may be less than an open load would.
McRegister a64_select_load(Selector *selector, const IrInst *load, MachineType type,
                           bool is_signed);
void a64_copy_bytes(Selector *selector, Address to, Address from, uint32_t size);
void a64_select_memory_effect(Selector *selector, const IrInst *inst);
void a64_select_atomic(Selector *selector, IrValue value);

// ---- Conditions (condition.c, switch.c)

// Sets the flags, so that the result holds if the integer is not zero.
A64Condition a64_select_condition(Selector *selector, IrValue value);

// The open comparison that a value is the bool of, or 0.
IrValue a64_as_bool(const Selector *selector, IrValue value);

// Whether an open AND or OR of comparisons can be worked out in the flags.
bool a64_is_chain(const Selector *selector, IrValue value);

McRegister a64_select_choice(Selector *selector, const IrInst *inst);
void a64_select_branch(Selector *selector, const IrInst *inst);

void a64_test_case(Selector *selector, McRegister reg, MachineType type, CaseTest test,
                   CaseRange range, McBlockId target);
void a64_test_bits(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                   uint64_t mask, McBlockId target, McBlockId otherwise);
void a64_jump_table(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                    IndexVector targets, McBlockId otherwise);

// ---- Floating point and NEON (float.c, vector.c, lanes.c)

McRegister a64_select_float(Selector *selector, const IrInst *inst);
McRegister a64_select_float_mask(Selector *selector, const IrInst *compare);
bool a64_selects_vector(const IrFunction *function, const IrInst *inst);
McRegister a64_select_vector(Selector *selector, const IrInst *inst);
McRegister a64_select_widths(Selector *selector, const IrInst *inst);
McRegister a64_select_lanes(Selector *selector, const IrInst *inst);

// A scalar as the source of dup or ins. A float is the first lane of its register.
McOperand a64_lane_source(Selector *selector, IrValue value);

// An instruction on whole registers, whatever their lanes. `second` may be 0.
McRegister a64_bitwise(Selector *selector, unsigned opcode, MachineType type, McRegister first,
                       McRegister second);

static inline unsigned lane_size_of(MachineType type) { return mt_size(mt_lane(type)); }

// ---- Calls and the stack (call.c, stack.c)

void a64_select_entry(Selector *selector);
void a64_select_call(Selector *selector, IrValue value);
void a64_select_return(Selector *selector, const IrInst *inst);
void a64_set_guard(Selector *selector);
void a64_test_guard(Selector *selector, McBlockId failure);
void a64_emit_guard_failure(Selector *selector);
McRegister a64_select_frame_value(Selector *selector, const IrInst *inst);
void a64_select_stack_effect(Selector *selector, IrValue value);

#endif

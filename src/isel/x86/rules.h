// What the x86 selection rules share: operands, the ways to emit, and each other's entry points.
//
// A rule first asks for its operands, which may emit code, and then emits its own. Whatever sets
// the flags comes last, just before the instruction that reads them.
#ifndef VITRO_ISEL_X86_RULES_H
#define VITRO_ISEL_X86_RULES_H

#include "isel/patterns.h"
#include "isel/x86/x86.h"
#include "target/x86_64.h"

enum {
  X86_LONGEST_INLINE_COPY = 128,
  X87_SIZE = 10,
  USUAL_ADDRESS_COUNT = 8,
  X86_MOST_REGISTER_PARTS = X86_64_INTEGER_ARGUMENTS + X86_64_VECTOR_ARGUMENTS
};

// base + index * scale + displacement. It lasts until the next effect is selected, unless it is
// bound to a value.
typedef struct {
  McValue displacement;
  McRegister base;
  McRegister index;
  uint8_t scale; // 0 for no index
  uint8_t segment;
} Address;

typedef struct {
  McOperand operand;
  union {
    const Address *address;
    int64_t number;
  };
} Operand;

typedef struct {
  Selector selector;
  MachineType word; // of an address, and of the widest general register
  uint8_t word_size;
  McRegister got;         // in 32-bit mode: holds the GOT's address, once that is needed
  IndexVector got_users;  // the IR blocks that asked for it
  McRegister switch_high; // the upper half of the current switch's operand, if it has one
  VECTOR(const Address *) shared_addresses;
  IrValue zero_vector; // an IR constant, so that loops can share it
  uint32_t address_count;
  Address addresses[USUAL_ADDRESS_COUNT]; // used again for each effect
} X86Selector;

// ValueState.reg of a value that is the shared address numbered by its `note`. An f80 is one too:
// it lives in memory, there.
enum { AT_ADDRESS = 1 };

// ValueState.reg of a PAIR, whose halves are what has been selected.
enum { IN_HALVES = 2 };

static inline X86Selector *x86_of(Selector *selector) { return (X86Selector *)selector; }

static inline MachineType word_type(const Selector *selector) {
  return ((const X86Selector *)selector)->word;
}

static inline unsigned word_size(const Selector *selector) {
  return ((const X86Selector *)selector)->word_size;
}

static inline bool is_32_bit(const Selector *selector) { return word_type(selector) == MT_I32; }

// Whether the type takes two general registers.
static inline bool is_pair(const Selector *selector, MachineType type) {
  return type == word_type(selector) + 1;
}

// An i386 reaches its own data through the GOT's address, since it has no rip to count from.
static inline bool counts_from_got(const Selector *selector) {
  return is_32_bit(selector) && selector->ir->options->position != POSITION_FIXED;
}

static inline bool has_feature(const Selector *selector, Features feature) {
  return selector->ir->features & feature;
}

// ---- Operands

static inline Operand reads(McRegister reg, unsigned size) {
  return (Operand){.operand = mc_register(reg, size, MC_USE)};
}

static inline Operand writes(McRegister reg, unsigned size) {
  return (Operand){.operand = mc_register(reg, size, MC_DEF)};
}

static inline Operand changes(McRegister reg, unsigned size) {
  return (Operand){.operand = mc_register(reg, size, MC_USE | MC_DEF)};
}

static inline Operand number(int64_t value) {
  return (Operand){.operand = {.kind = MC_IMMEDIATE}, .number = value};
}

static inline Operand memory(const Address *address, unsigned size) {
  return (Operand){{MC_MEMORY, (uint8_t)size, MC_USE, MC_NO_REGISTER, address->base}, {address}};
}

// Narrow integers are computed in 32 bits, which avoids merging into a register's old contents.
static inline unsigned working_size(MachineType type) { return MAX(mt_size(type), 4); }

static inline bool is_small_constant(const IrInst *inst) {
  return ir_is_integer(inst) && fits_int32(inst->bits);
}

// Where an open load, or a parameter that was left on the stack, can be read. NULL for other
// values.
const Address *open_place(Selector *selector, IrValue value);

// An integer to be read at `size`: in memory if it is an open load of that size, else in a
// register.
Operand integer_operand(Selector *selector, IrValue value, unsigned size);

// The same, or an immediate.
Operand integer_source(Selector *selector, IrValue value, unsigned size);

// A floating or vector value, in memory if it is an open load that is aligned well enough, or a
// constant. With `size` beyond its own, it is in a register.
Operand vector_source(Selector *selector, IrValue value, unsigned size);

// ---- Emitting (emit.c)

McInst *emit0(Selector *selector, unsigned opcode, unsigned hidden_room);
McInst *emit1(Selector *selector, unsigned opcode, Operand only);
McInst *emit2(Selector *selector, unsigned opcode, Operand first, Operand second);
McInst *emit3(Selector *selector, unsigned opcode, Operand first, Operand second, Operand third);
McInst *emit_n(Selector *selector, unsigned opcode, const Operand *operands, unsigned count,
               unsigned hidden_room);

// Emits an instruction that sets a new register from one source, and returns the register.
McRegister emit_to_new(Selector *selector, unsigned opcode, MachineType type, Operand source);
McRegister emit_number(Selector *selector, MachineType type, int64_t value);
void emit_branch(Selector *selector, X86Condition condition, McBlockId target);

// ---- Addresses (address.c)

Address *new_address(Selector *selector, McRegister base, int64_t displacement);
Address *slot_address(Selector *selector, McSlotId slot, int64_t offset);
Address *scratch_address(Selector *selector, unsigned size); // of a new slot
const Address *pool_address(Selector *selector, const void *bytes, unsigned size);
const Address *displaced(Selector *selector, const Address *address, int64_t bytes);

// For a constant or a table of the function, or a global of this module.
Address *nearby_address(Selector *selector, McValue value);
const Address *got_entry(Selector *selector, const IrInst *global);
Address *in_thread_block(Selector *selector, McValue offset);

// Returns 0 unless the instruction is a shift that an index can make.
unsigned scale_of(const Selector *selector, const IrInst *inst);

// For an access through the value.
const Address *select_address(Selector *selector, IrValue value);

// Works out a sum, or a constant address, in a register.
McRegister select_by_lea(Selector *selector, IrValue value);
McRegister address_register(Selector *selector, const Address *address, MachineType type);
McRegister linear_address(Selector *selector, const Address *address); // with its segment added
McRegister select_global_address(Selector *selector, const IrInst *inst);
McRegister select_thread_address(Selector *selector, IrValue value);

void bind_address(Selector *selector, IrValue value, const Address *address);
bool share_address(Selector *selector, IrValue value);

static inline const Address *bound_address(Selector *selector, IrValue value) {
  return x86_of(selector)->shared_addresses.items[selector->values[value].note];
}

// ---- The GOT's address, in 32-bit mode (got.c)

McRegister got_register(Selector *selector);
McOperand got_in_ebx(Selector *selector);     // for a call through the PLT
McRegister find_got_here(Selector *selector); // in a new register
void define_got_register(Selector *selector); // after all else

// ---- Double words (pairs.c)

typedef struct {
  McRegister low;
  McRegister high;
} Pair;

Pair pair_registers(Selector *selector, IrValue pair, bool will_change);
McRegister pair_to_vector(Selector *selector, Pair pair);
Pair vector_to_pair(Selector *selector, McRegister reg);
Pair load_pair(Selector *selector, const Address *address);

// Returns the register that stands for the whole value.
McRegister keep_pair(Selector *selector, IrValue value, Pair pair);

// Sets the carry, sign and overflow flags as `a - b` would. Each has its low half first.
void compare_halves(Selector *selector, const Operand a[2], const Operand b[2]);
X86Condition compare_pairs(Selector *selector, IrCondition ordering, IrValue a, IrValue b);
McRegister select_pair(Selector *selector, IrValue value);
McRegister select_funnel_shift(Selector *selector, const IrInst *inst); // 0 if the OR is not one
void select_atomic_pair(Selector *selector, IrValue value);

// ---- Integers (integer.c)

McRegister select_integer(Selector *selector, IrValue value);
McRegister extended_register(Selector *selector, IrValue value, MachineType type, bool is_signed);

// Puts first the operand of a commuting instruction that is better overwritten.
void order_operands(const Selector *selector, IrValue *first, IrValue *second);

// ---- Conditions (condition.c)

// Floating equality takes two flags: a NaN sets the zero flag too, but also parity.
typedef struct {
  X86Condition code;
  bool heeds_parity; // E: and not parity; NE: or parity
} Condition;

// Sets the flags, so that the result holds if the integer is not zero.
Condition select_condition(Selector *selector, IrValue value);
Condition float_condition(IrCondition condition, bool *swaps);

McRegister emit_set(Selector *selector, Condition condition, MachineType type);
McRegister select_choice(Selector *selector, const IrInst *inst);
void select_branch(Selector *selector, const IrInst *inst);

// ---- Switches (switch.c); see SelectionRules

McRegister select_switch_operand(Selector *selector, IrValue value);
void select_case_test(Selector *selector, McRegister reg, MachineType type, CaseTest test,
                      CaseRange range, McBlockId target);
void select_bit_test(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                     uint64_t mask, McBlockId target, McBlockId otherwise);
void select_jump_table(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                       IndexVector targets, McBlockId otherwise);

// ---- Memory (memory.c)

McRegister emit_load(Selector *selector, MachineType type, const Address *address);
void emit_store(Selector *selector, const Address *address, IrValue value);
void emit_store_register(Selector *selector, const Address *address, McRegister reg,
                         MachineType type);
void emit_copy_bytes(Selector *selector, const Address *to, const Address *from, uint32_t size);
void select_memory_effect(Selector *selector, IrValue value);

// ---- SSE and AVX (sse.c, float.c, vector.c, lanes.c, shuffle.c, widths.c)

enum { NO_IMMEDIATE = -1 };

// `first` is overwritten unless there is AVX, so get it from sse_first or sse_keep.
McRegister sse_binary(Selector *selector, X86Mnemonic opcode, MachineType type, McRegister first,
                      Operand second, int immediate);
McRegister sse_unary(Selector *selector, X86Mnemonic opcode, MachineType type, Operand source,
                     int immediate);
McRegister sse_first(Selector *selector, IrValue value);
McRegister sse_keep(Selector *selector, McRegister reg);
McRegister sse_on_values(Selector *selector, X86Mnemonic opcode, const IrInst *inst);
McRegister sse_zero(Selector *selector, MachineType type);
Operand sse_pattern(Selector *selector, MachineType type, unsigned lane_size, uint64_t lane);
McRegister sse_blend(Selector *selector, MachineType type, McRegister mask, McRegister if_set,
                     Operand if_clear);
bool is_all(const Selector *selector, const IrInst *inst, uint8_t byte); // a constant of them
McRegister select_vector_constant(Selector *selector, const IrInst *inst);
McRegister move_between_banks(Selector *selector, McRegister reg, MachineType to);

// Bitwise instructions take a whole register even for a scalar.
static inline unsigned whole_size(MachineType type) { return MAX(mt_size(type), 16); }

static inline McRegister sse_apply(Selector *selector, X86Mnemonic opcode, MachineType type,
                                   McRegister first, McRegister second) {
  return sse_binary(selector, opcode, type, first, reads(second, mt_size(type)), NO_IMMEDIATE);
}

static inline McRegister sse_apply_number(Selector *selector, X86Mnemonic opcode, MachineType type,
                                          McRegister first, int64_t value) {
  return sse_binary(selector, opcode, type, first, number(value), NO_IMMEDIATE);
}

X86Mnemonic interleaving(unsigned lane_size, bool is_upper);
McRegister upper_half(Selector *selector, McRegister reg);
McRegister join_halves(Selector *selector, MachineType type, McRegister low, McRegister high);
McRegister permute_quarters(Selector *selector, MachineType type, McRegister reg, int order);
McRegister extend_lanes(Selector *selector, MachineType type, Operand source, bool is_signed);

// Keeps the lower or the upper `width` bytes, 1 or 2, of each lane of twice that, from both
// sources.
McRegister pack_halves(Selector *selector, MachineType type, const IrValue *sources, unsigned width,
                       bool takes_upper);

McRegister select_widths(Selector *selector, IrValue value);
McRegister select_float(Selector *selector, IrValue value);
McRegister select_float_mask(Selector *selector, const IrInst *compare);
McRegister select_float_choice(Selector *selector, const IrInst *inst); // 0 if it needs a branch
Condition select_float_condition(Selector *selector, const IrInst *compare);
McRegister select_vector(Selector *selector, IrValue value);
bool selects_vector(const IrFunction *function, const IrInst *inst);
Pair extract_pair(Selector *selector, const IrInst *inst);
McRegister select_lanes(Selector *selector, IrValue value);
McRegister select_shuffle(Selector *selector, const IrInst *inst);

// ---- The x87 (x87.c)

Operand x87_operand(Selector *selector, IrValue value);
void x87_push(Selector *selector, IrValue value); // any floating type
void x87_pop_as(Selector *selector, IrValue value);
void x87_drop(Selector *selector);
McRegister select_x87(Selector *selector, IrValue value);
McRegister select_from_x87(Selector *selector, const IrInst *conversion);
Pair truncate_to_pair(Selector *selector, const IrInst *conversion);
Condition select_x87_condition(Selector *selector, const IrInst *compare);

// ---- Calls and the stack (entry.c, call.c, stack.c), and inline assembly (asm.c)

void select_entry(Selector *selector);
const Address *parameter_address(Selector *selector, const IrInst *parameter);
void select_call(Selector *selector, IrValue value);
void select_return(Selector *selector, const IrInst *inst);
void set_stack_guard(Selector *selector);
void test_stack_guard(Selector *selector, McBlockId failure);
void emit_guard_failure(Selector *selector);
McRegister select_frame_value(Selector *selector, const IrInst *inst);
void select_stack_effect(Selector *selector, IrValue value);
void select_asm(Selector *selector, IrValue value);
void place_asm_pair(AsmStatement *statement, unsigned number);
McRegister keep_asm_pair(Selector *selector, IrValue value, McRegister low, McRegister high);
void asm_address(Selector *selector, IrValue value, McAsmOperand *place);
McRegister asm_flag(Selector *selector, unsigned condition, MachineType type);

#endif

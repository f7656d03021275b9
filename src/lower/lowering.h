// What the files of lowering share: the state for one function, and each other's entry points.
//
// Every C value is one IrValue. A scalar, or a vector that fits a register, is held as itself.
// Anything else (a struct, a union, an array, a complex number, any other vector) is "held in
// memory": its IrValue is the address of its bytes, which the holder must not change.
//
// An integer is always held extended from its type's width to its machine type.
#ifndef VITRO_LOWER_LOWERING_H
#define VITRO_LOWER_LOWERING_H

#include "ir/build.h"
#include "lower/lower.h"

// How one Local is reached.
typedef struct {
  IrValue address;   // its slot; for one of variable size, the slot that holds its address
  IrValue value;     // of an inlined parameter that needs no slot
  uint32_t room;     // of such a parameter: the room_in_member of its argument
  uint32_t variable; // for debug information: its IrVariable, plus one
  IrValue saved_stack;
  uint32_t allocas_before;
} Binding;

typedef struct {
  IrBlockId block;    // made on first need
  uint32_t successor; // of a case label: its number among the successors of its switch
  uint32_t lives;     // of a break or continue label: how many lives go on there
} LabelState;

// Paths that meet, each with a value or each with none. A zeroed Merge is ready.
typedef struct {
  IrBlockId block; // made on first need
  IndexVector values;
} Merge;

typedef struct {
  IrValue value;
  const Type *type;
} Operand;

// The body being lowered: the function itself, or an always_inline one that is expanded in it.
typedef struct Body {
  const Function *function;
  const struct Body *caller;
  uint32_t depth;
  uint32_t scope; // the outermost one in it
  Binding *bindings;
  LabelState *labels;
  IrValue result_address; // where a result held in memory is to be left, if anywhere
  Merge returns;          // of an inlined body
  const Operand *pack;    // the arguments that an inlined body's "..." stands for
  uint32_t pack_count;
  bool has_loop_label; // one that may be jumped back to has been passed
} Body;

// A slot whose scope is open, with the instruction that says so.
typedef struct {
  IrValue address;
  IrValue start;
  IrBlockId first_new_block;
} Life;

// A cleanup in scope that exceptions must run too.
typedef struct Guard {
  struct Guard *outer;
  const Cleanup *cleanup;
  Merge exceptions;
} Guard;

// A step that waits while the left side of a chain is lowered.
typedef struct {
  const Expr *expr;
  IrBlockId block;
  IrBlockId if_true;
  IrBlockId if_false;
  unsigned hint;
} ChainLink;

typedef struct {
  IrBuilder builder;
  IrFunction *function;
  Arena *arena;
  const CodeOptions *options;
  const AbiRules *abi;
  Diagnostics *diag;
  MachineType pointer_type;
  bool optimises;
  bool tells_aliases;
  uint8_t signed_flags; // for arithmetic on signed types
  uint32_t scope;       // the current inline scope, plus one
  Body body;
  AbiPassing result_passing;
  AbiType described_scalar;
  AbiType described_aggregate;
  const Type *last_aggregate; // which that describes
  Merge computed_gotos;
  VECTOR(ChainLink) chain;
  IndexVector temporaries; // at -O0, slots that statements take turns to use
  uint32_t temporaries_in_use;
  uint32_t alloca_count;
  uint32_t cleanup_calls;
  Guard *guard;               // the innermost
  uint32_t nested_expansions; // within the outermost always_inline call
  VECTOR(Life) lives;
  IrBlockId oldest_label; // the lowest block among the labels placed in the open scope
} Lowering;

// Where an lvalue is. For a bit-field, `address` is that of its first byte.
typedef struct {
  IrValue address;
  IrAccess access;
  uint32_t member;    // a number for the innermost struct member that it is in, or 0
  bool may_be_punned; // it is inside a union or the like, so its type says nothing about aliases
  const Type *type;
  const Member *bit_field;
} Place;

// ---- Small things that every file uses

SourceLoc scoped_loc(Lowering *lower, SourceLoc loc);

static inline void set_loc(Lowering *lower, SourceLoc loc) {
  lower->builder.loc = UNLIKELY(lower->scope) ? scoped_loc(lower, loc) : loc;
}

MachineType vector_machine_type(const Lowering *lower, const Type *lane, uint64_t size);

// Void for a type that is held in memory.
static inline MachineType machine_type_of(const Lowering *lower, const Type *type) {
  if (LIKELY(type->kind != TYPE_VECTOR)) return type->machine_type;
  return vector_machine_type(lower, type->base, type->size);
}

static inline MachineType type_of_value(const Lowering *lower, IrValue value) {
  return ir_type(lower->function, value);
}

static inline IrSlot *slot_at(const Lowering *lower, IrValue address) {
  return &lower->function->slots.items[ir_inst(lower->function, address)->index];
}

static inline IrValue constant(Lowering *lower, MachineType type, int64_t bits) {
  return ir_const(lower->function, type, bits);
}

static inline IrValue compare_with(Lowering *lower, IrCondition condition, IrValue value,
                                   int64_t bits) {
  return ir_compare(&lower->builder, condition, value,
                    constant(lower, type_of_value(lower, value), bits));
}

static inline bool has_effects(const Expr *expr) { return expr->flags & EXPR_HAS_EFFECTS; }

// Whether reading an object of the type is one ordinary load.
static inline bool is_plain_scalar(const Type *type) {
  return type->machine_type && type->kind != TYPE_BIT_INT &&
         !(type->qualifiers & (QUALIFIER_ATOMIC | QUALIFIER_VOLATILE));
}

static inline bool is_integer_zero(const Expr *expr) {
  return expr->kind == EXPR_INTEGER && !expr->value &&
         (expr->type->machine_type != MT_I128 || !expr->value_high);
}

// These two promise nothing about alignment or aliases.
static inline IrValue load_at(Lowering *lower, MachineType type, IrValue base, int64_t offset) {
  return ir_load(&lower->builder, type, ir_offset(&lower->builder, base, offset), (IrAccess){0});
}

static inline void store_at(Lowering *lower, IrValue base, int64_t offset, IrValue value) {
  ir_store(&lower->builder, ir_offset(&lower->builder, base, offset), value, (IrAccess){0});
}

// ---- function.c

void begin_body(Lowering *lower, const Function *function);
void lower_return(Lowering *lower, const Stmt *stmt);

// What falling off the end of the current body does.
void end_body(Lowering *lower);

// ---- describe.c

// The first returns what the second needs to come back. `callee` is NULL for a block.
uint32_t enter_inline_scope(Lowering *lower, Global *callee, const Declaration *outline);
void leave_inline_scope(Lowering *lower, uint32_t outer);

// These do nothing without debug information. The first takes the outline of the scope that has
// just been entered, and the last comes at the end of a body.
void describe_locals(Lowering *lower, const Declaration *outline);
uint32_t variable_of(Lowering *lower, const Local *local);
void describe_value(Lowering *lower, const Local *local, IrValue value);
void describe_labels(Lowering *lower);

// ---- inline.c

// For a call whose callee has a body.
bool can_expand_call(const Lowering *lower, const Expr *call);
IrValue expand_call(Lowering *lower, const Expr *call, const Operand *arguments, uint32_t count);

// ---- statement.c

void lower_statements(Lowering *lower, const Stmt *list);
IrBlockId label_block(Lowering *lower, const Label *label);

// Marks the jump or return that ends the block as the user's own, so that a breakpoint can stop at
// it.
void keep_for_debugger(Lowering *lower, IrBlockId block);

// ---- switch.c

void lower_switch_dispatch(Lowering *lower, const Stmt *stmt, IrBlockId exit);

// ---- variable.c

IrValue new_local_slot(Lowering *lower, const Local *local);

// Returns the address of the local's slot, making the slot if it has none yet.
static inline IrValue local_slot(Lowering *lower, const Local *local) {
  Binding *binding = &lower->body.bindings[local->index];
  if (UNLIKELY(!binding->address)) binding->address = new_local_slot(lower, local);
  return binding->address;
}

// The short way to an EXPR_LOCAL whose accesses have nothing to say but their alignment. Returns 0
// for any other.
static inline IrValue plain_slot(const Lowering *lower, const Expr *expr) {
  if (lower->tells_aliases || !is_plain_scalar(expr->type) || expr->local->register_name) return 0;
  return lower->body.bindings[expr->local->index].address;
}

// These last until the end of the current statement.
IrValue new_scratch(Lowering *lower, uint64_t size, unsigned alignment_log2);
IrValue new_temporary(Lowering *lower, const Type *type);

void lower_declaration(Lowering *lower, const Stmt *stmt);

// Runs cleanups, for a jump that leaves their scope or at the end of it (cleanup.c).
void lower_unwind(Lowering *lower, Unwind unwind);
void end_cleanups(Lowering *lower, Unwind unwind);
void begin_guard(Lowering *lower, const Cleanup *cleanup);
// Follows the results of a call that may throw.
void guard_call(Lowering *lower, IrValue call);

// What was so before a scope opened.
typedef struct {
  uint32_t life_count;
  IrBlockId oldest_label;
  uint32_t inline_scope;
} Scope;

// `outline` may be NULL.
Scope open_scope(Lowering *lower, const Declaration *outline);
void close_scope(Lowering *lower, Scope scope);

// Says that all but the first `kept` lives end on the current path.
void end_lives(Lowering *lower, uint32_t kept);

// ---- expression.c

// Returns 0 for a void expression.
IrValue lower_value(Lowering *lower, const Expr *expr);
void lower_effects(Lowering *lower, const Expr *expr);

// Leaves the value at `address`, which is aligned for it and which `expr` does not read.
void lower_into(Lowering *lower, const Expr *expr, IrValue address);

// Whether the expression is small and reads nothing that a call could change.
bool can_wait_for_calls(const Expr *expr);

IrValue real_constant(Lowering *lower, MachineType type, Real real);

// ---- condition.c

// `hint` is IR_LIKELY, IR_UNLIKELY or 0. Afterwards there is no current block.
void lower_branch(Lowering *lower, const Expr *condition, IrBlockId if_true, IrBlockId if_false,
                  unsigned hint);
IrValue lower_logical(Lowering *lower, const Expr *expr);

// With `is_used` false, only the effects.
IrValue lower_conditional(Lowering *lower, const Expr *expr, bool is_used);

// Ends the current path at the merge.
void merge_add(Lowering *lower, Merge *merge, IrValue value);

// Goes on from the merge. With a void `type` the paths have no values.
IrValue merge_finish(Lowering *lower, Merge *merge, MachineType type);

// ---- arithmetic.c

// A stand-in for a C type, where only a machine type is at hand.
const Type *unsigned_type_of(MachineType type);

IrValue convert_value(Lowering *lower, IrValue value, const Type *from, const Type *to);

// Converts a scalar or each lane of a vector. `from` and `to` describe one lane.
IrValue convert_lanes(Lowering *lower, IrValue value, const Type *from, const Type *to,
                      MachineType result);

// An i32 that is 1 unless the scalar is zero.
IrValue truth_value(Lowering *lower, IrValue value, const Type *type);

// On scalars or vectors in registers. `type` is that of one lane of the first operand.
IrValue machine_unary(Lowering *lower, ExprKind operation, const Type *type, IrValue value);
IrValue machine_binary(Lowering *lower, ExprKind operation, const Type *type, IrValue a, IrValue b);

IrValue index_pointer(Lowering *lower, IrValue pointer, IrValue index, int64_t stride);

// On operands of any type: any operation from EXPR_ADD to EXPR_POINTER_DIFFERENCE.
IrValue compute_binary(Lowering *lower, ExprKind operation, Operand left, Operand right);

// ---- place.c

Place lower_place(Lowering *lower, const Expr *expr);
IrValue lower_address(Lowering *lower, const Expr *expr);
Place whole_place(const Lowering *lower, IrValue address, const Type *type);
IrValue load_place(Lowering *lower, const Place *place);
void store_place(Lowering *lower, const Place *place, IrValue value);

// ---- memory.c

void copy_bytes(Lowering *lower, IrValue to, IrValue from, uint64_t size, unsigned flags);
void fill_bytes(Lowering *lower, IrValue to, IrValue byte, uint64_t size);

// These move exactly `size` bytes, which may be fewer than the machine type has.
IrValue load_bytes(Lowering *lower, MachineType type, IrValue address, unsigned size,
                   IrAccess access);
void store_bytes(Lowering *lower, IrValue address, IrValue value, unsigned size, IrAccess access);

// Between a value of any C type and memory that is known only by its address.
IrValue value_at(Lowering *lower, IrValue address, const Type *type);
void put_value(Lowering *lower, IrValue address, IrValue value, const Type *type);
IrValue address_of_value(Lowering *lower, IrValue value, const Type *type);

// Returns a value that later stores cannot change, unless it is a struct of variable size.
IrValue snapshot(Lowering *lower, IrValue value, const Type *type);

// Between a value of any C type and a machine value with the same bytes.
IrValue value_to_bits(Lowering *lower, IrValue value, const Type *type, MachineType bits_type);
IrValue value_from_bits(Lowering *lower, IrValue bits, const Type *type);

// ---- bit_field.c

IrValue load_bit_field(Lowering *lower, const Place *place);
void store_bit_field(Lowering *lower, const Place *place, IrValue value);

// Keeps the low `width` bits of an integer, and extends them again.
IrValue extend_from_width(Lowering *lower, IrValue value, unsigned width, bool is_signed);

// Brings the result of arithmetic on a _BitInt back into its range.
static inline IrValue wrap_to_width(Lowering *lower, IrValue value, const Type *type) {
  if (LIKELY(type->kind != TYPE_BIT_INT)) return value;
  return extend_from_width(lower, value, type->width, !type->is_unsigned);
}

// ---- assign.c

IrValue lower_assignment(Lowering *lower, const Expr *expr, bool is_used);
IrValue lower_update(Lowering *lower, const Expr *expr, bool is_used);
IrValue updated_value(Lowering *lower, const Expr *update, IrValue old, IrValue right);
void lower_initializer(Lowering *lower, IrValue address, const Type *type,
                       const Initializer *initializer);

// ---- passing.c

static inline Convention convention_of(const Type *function) {
  return function->convention | (function->is_variadic ? CONVENTION_ALL_ON_STACK : 0);
}

AbiPassing add_result(Lowering *lower, AbiSignature *signature, const Type *type);
AbiPassing add_parameter(Lowering *lower, AbiSignature *signature, const Type *type, bool is_named);

// The short way for the usual parameter: an int, a long or a pointer, which is its own one part.
static inline bool add_word_parameter(const Lowering *lower, AbiSignature *signature,
                                      const Type *type) {
  MachineType word = type->machine_type;
  return (word == MT_I32 || word == lower->pointer_type) && type->kind != TYPE_BIT_INT &&
         abi_take_integer_register(signature, lower->abi, word);
}

// Turns a value into one machine value a part, and returns how many.
uint32_t split_value(Lowering *lower, Operand operand, AbiPassing passing, const AbiPart *parts,
                     IrValue *values);

// The reverse. A value held in memory is put at `destination`, or with none in a temporary.
IrValue join_value(Lowering *lower, const Type *type, AbiPassing passing, const IrValue *values,
                   IrValue destination);

// ---- call.c

// A result held in memory is put at `destination`, as for lower_into, unless that is 0.
IrValue lower_call(Lowering *lower, const Expr *expr, IrValue destination);

// Calls a function of the runtime or of libatomic. A NULL `result` means void.
IrValue call_support_function(Lowering *lower, const char *name, const Type *result,
                              const Operand *arguments, uint32_t count);

uint32_t attributes_of(uint32_t traits);

// ---- complex.c

IrValue make_complex(Lowering *lower, const Type *type, IrValue real, IrValue imaginary);
IrValue complex_convert(Lowering *lower, IrValue value, const Type *from, const Type *to);
IrValue complex_truth(Lowering *lower, IrValue value, const Type *type);
IrValue complex_unary(Lowering *lower, ExprKind operation, Operand operand);
IrValue complex_binary(Lowering *lower, ExprKind operation, Operand left, Operand right);

// ---- vector.c

IrValue vector_unary(Lowering *lower, ExprKind operation, Operand operand);
IrValue vector_binary(Lowering *lower, ExprKind operation, Operand left, Operand right);
IrValue lower_splat(Lowering *lower, const Expr *expr);
IrValue lower_lane(Lowering *lower, const Expr *expr);
IrValue lower_shuffle(Lowering *lower, const Expr *expr);
IrValue lower_shuffle_vector(Lowering *lower, const Expr *expr);
IrValue lower_convert_vector(Lowering *lower, const Expr *expr);

// Returns 0, having done nothing, unless the initialiser gives the lanes of a vector in a register.
IrValue vector_from_initializer(Lowering *lower, const Type *type, const Initializer *initializer);

// ---- atomic.c

IrValue load_atomic(Lowering *lower, const Place *place);
void store_atomic(Lowering *lower, const Place *place, IrValue value);
IrValue update_atomic(Lowering *lower, const Expr *update, const Place *place, IrValue right);
IrValue lower_atomic_builtin(Lowering *lower, const Expr *expr);

// ---- builtin.c, overflow.c and asm.c

IrValue lower_builtin(Lowering *lower, const Expr *expr);
IrValue lower_overflow_builtin(Lowering *lower, const Expr *expr);
void lower_asm(Lowering *lower, const Stmt *stmt);

// Appends an asm that is no asm goto.
IrValue append_asm(Lowering *lower, const IrAsm *statement, const IrValue *values);

// ---- object_size.c

// The bytes from `pointer` to the end of the struct member that it is in, or 0 if not known.
uint64_t room_in_member(const Body *body, const Expr *pointer);
IrValue lower_object_size(Lowering *lower, const Expr *expr);

// ---- variadic.c and long_jump.c: what depends on the target's stack. A `list` is an address.

void lower_va_start(Lowering *lower, IrValue list);
IrValue lower_va_arg(Lowering *lower, IrValue list, const Type *type);
IrValue lower_setjmp(Lowering *lower, IrValue buffer);
void lower_longjmp(Lowering *lower, IrValue buffer);

#endif

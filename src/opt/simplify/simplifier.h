// What the simplifier's rules share.
//
// A rule is shown an instruction that need not exist yet, and returns a value that equals it, or 0.
// It builds with the functions here, which apply the rules again to what they make, so a rule need
// only take one step. Steps must lead one way: towards constants on the right and outermost, strict
// comparisons, and fewer or narrower instructions.
#ifndef VITRO_OPT_SIMPLIFY_SIMPLIFIER_H
#define VITRO_OPT_SIMPLIFY_SIMPLIFIER_H

#include "opt/analysis/facts.h"

typedef struct {
  uint32_t hash;
  IrValue value;
} Numbered;

typedef struct {
  IrValue values[2];
} FirstUsers;

typedef struct {
  Pass *pass;
  IrFunction *function;
  IrBuilder builder; // in front of the instruction being simplified
  Facts facts;
  IndexVector use_counts; // by value; a guide, and no rule may need it to be right
  // Most values are the newest operand of just one or two instructions, which are then found
  // through it, close in memory to the last one. The others go in an open hash table.
  FirstUsers *first_numbered; // by value
  uint32_t old_value_count;
  Numbered *numbered;
  uint32_t numbered_count;
  uint32_t numbered_mask;
  unsigned depth;
  bool changed;
} Simplifier;

typedef IrValue Rule(Simplifier *simplifier, IrInst inst);

// By file.
Rule simplify_arithmetic, simplify_address;
Rule simplify_logic, simplify_shift;
Rule simplify_comparison, merge_comparisons;
Rule simplify_select;
Rule simplify_conversion;
Rule simplify_float, simplify_vector;
Rule answer_if_known;

// These work on an instruction in place, and return whether they changed anything.
bool simplify_call(Simplifier *simplifier, IrValue call);
bool simplify_output(Simplifier *simplifier, IrValue call);
bool simplify_access(Simplifier *simplifier, IrValue access);
bool simplify_terminator(Simplifier *simplifier, IrValue terminator);

// Whether `call`, a RESULT's operand, compares memory of which only equality matters; if so,
// returns a value that is 0 just when the memory is equal.
IrValue memory_difference(Simplifier *simplifier, IrValue call);

// A value, perhaps `value` itself, that agrees with it in the bits of `wanted`.
IrValue keeping_bits(Simplifier *simplifier, IrValue value, uint64_t wanted);

// A load of part of what `load` reads, made next to it; 0 if the load is needed whole.
IrValue load_part(Simplifier *simplifier, IrValue load, uint32_t offset, MachineType type);

// The floating value as the narrower type that it was widened from, or that holds it if it is a
// constant; otherwise 0.
IrValue exactly_as(Simplifier *simplifier, IrValue value, MachineType type);

IrValue make(Simplifier *simplifier, IrInst inst);

// Replaces an instruction that exists.
void replace_value(Simplifier *simplifier, IrValue value, IrValue replacement);

static inline IrInst inst_of(const Simplifier *simplifier, IrValue value) {
  return *ir_inst(simplifier->function, value);
}

static inline IrOp op_of(const Simplifier *simplifier, IrValue value) {
  return ir_op(simplifier->function, value);
}

static inline MachineType type_of(const Simplifier *simplifier, IrValue value) {
  return ir_type(simplifier->function, value);
}

static inline Bounds bounds_of(const Simplifier *simplifier, IrValue value) {
  return facts_bounds(&simplifier->facts, value);
}

static inline bool is_non_negative(const Simplifier *simplifier, IrValue value) {
  return bounds_of(simplifier, value).low >= 0;
}

static inline bool is_bool(const Simplifier *simplifier, IrValue value) {
  return bounds_within(bounds_of(simplifier, value), 0, 1);
}

static inline bool has_one_use(const Simplifier *simplifier, IrValue value) {
  return value >= simplifier->use_counts.count || simplifier->use_counts.items[value] <= 1;
}

static inline bool is_extension(IrOp op) { return op == IR_SEXT || op == IR_ZEXT; }

// Constants are sign-extended but unsigned, so that arithmetic on them wraps.
static inline bool is_constant(const Simplifier *simplifier, IrValue value, uint64_t *bits) {
  const IrInst *inst = ir_inst(simplifier->function, value);
  *bits = (uint64_t)inst->bits;
  return ir_is_integer(inst);
}

static inline bool is_exactly(const Simplifier *simplifier, IrValue value, int64_t bits) {
  const IrInst *inst = ir_inst(simplifier->function, value);
  return ir_is_integer(inst) && inst->bits == bits;
}

// Whether `inst` is `op` with a constant on its right.
static inline bool has_constant(const Simplifier *simplifier, IrInst inst, IrOp op,
                                uint64_t *bits) {
  return inst.op == op && is_constant(simplifier, inst.b, bits);
}

static inline IrInst commuted(IrInst inst) {
  IrValue a = inst.a;
  inst.a = inst.b;
  inst.b = a;
  return inst;
}

static inline IrValue in_either_order(Simplifier *simplifier, IrInst inst, Rule *rule) {
  IrValue result = rule(simplifier, inst);
  return result ? result : rule(simplifier, commuted(inst));
}

static inline IrValue constant(const Simplifier *simplifier, MachineType type, uint64_t bits) {
  return ir_const(simplifier->function, type, (int64_t)bits);
}

IrValue make_flagged(Simplifier *simplifier, IrOp op, IrValue a, IrValue b, unsigned flags);
IrValue make_binary(Simplifier *simplifier, IrOp op, IrValue a, IrValue b);
IrValue make_with_constant(Simplifier *simplifier, IrOp op, IrValue a, uint64_t b);
IrValue make_unary(Simplifier *simplifier, IrOp op, IrValue a);
IrValue make_conversion(Simplifier *simplifier, IrOp op, MachineType type, IrValue a);
IrValue make_resized(Simplifier *simplifier, IrOp extension, MachineType type, IrValue a);
IrValue make_comparison(Simplifier *simplifier, IrCondition condition, IrValue a, IrValue b);
IrValue make_test(Simplifier *simplifier, IrCondition condition, IrValue a, uint64_t b);
IrValue make_select(Simplifier *simplifier, IrValue test, IrValue if_true, IrValue if_false);

#endif

// Bounds on an integer of at most 64 bits: a signed range, and the bits that may be set.
#ifndef VITRO_OPT_ANALYSIS_BOUNDS_H
#define VITRO_OPT_ANALYSIS_BOUNDS_H

#include "ir/ir.h"

// All three are sign-extended, like constants.
typedef struct {
  int64_t low;
  int64_t high;
  uint64_t bits;
} Bounds;

static inline bool has_bounds(MachineType type) { return type >= MT_I8 && type <= MT_I64; }

static inline int64_t signed_max(MachineType type) { return INT64_MAX >> (64 - mt_bits(type)); }
static inline int64_t signed_min(MachineType type) { return -signed_max(type) - 1; }
static inline uint64_t unsigned_max(MachineType type) { return UINT64_MAX >> (64 - mt_bits(type)); }

static inline Bounds bounds_of_type(MachineType type) {
  if (!has_bounds(type)) type = MT_I64;
  return (Bounds){signed_min(type), signed_max(type), UINT64_MAX};
}

static inline Bounds bounds_exactly(int64_t value) {
  return (Bounds){value, value, (uint64_t)value};
}

static inline Bounds bounds_union(Bounds a, Bounds b) {
  return (Bounds){MIN(a.low, b.low), MAX(a.high, b.high), a.bits | b.bits};
}

static inline bool bounds_within(Bounds bounds, int64_t low, int64_t high) {
  return bounds.low >= low && bounds.high <= high;
}

// Every bit up to the highest that is set.
static inline uint64_t bits_up_to(uint64_t value) {
  return value ? UINT64_MAX >> (63 - floor_log2(value)) : 0;
}

// An odd number has an inverse modulo 2^64. Each step doubles the bits that are right.
static inline uint64_t inverse_of_odd(uint64_t odd) {
  uint64_t inverse = odd;
  while (inverse * odd != 1) inverse *= 2 - inverse * odd;
  return inverse;
}

// The result of an operation on one or two integers; `b` is ignored if it takes one.
Bounds bounds_of_operation(const IrInst *inst, MachineType operand_type, Bounds a, Bounds b);

// Whether an ADD, SUB or MUL of such operands stays within the type's signed range.
bool bounds_rule_out_wrap(IrOp op, MachineType type, Bounds a, Bounds b);

// The ways in which two integers can be ordered: equal, or one way as signed and one as unsigned.
typedef uint8_t Orderings;

enum { ALL_ORDERINGS = 31 };

Orderings orderings_accepted(IrCondition condition);
Orderings orderings_possible(Bounds a, Bounds b);

// What is left of `a` if `a condition b` holds.
Bounds bounds_assuming(Bounds a, IrCondition condition, Bounds b);

#endif

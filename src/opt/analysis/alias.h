// Alias analysis: whether two accesses can touch the same bytes.
//
// Every pointer has a root, the value that it was made from by offsets alone. Pointers with
// different roots are apart if both roots are objects of their own, or if one is an object whose
// address never escaped. Failing that, the types of the accesses may tell.
#ifndef VITRO_OPT_ANALYSIS_ALIAS_H
#define VITRO_OPT_ANALYSIS_ALIAS_H

#include "opt/pass.h"

enum { ROOT_ESCAPES = 1 << 0, ROOT_READ = 1 << 1, ROOT_WRITTEN = 1 << 2 };

typedef struct {
  IrValue *of;   // by value
  uint8_t *uses; // by root
  uint32_t count;
} Roots;

// `blocks` are all that have code, in a forward order.
Roots find_roots(const IrFunction *function, const IrBlockId *blocks, uint32_t block_count,
                 Arena *arena);

// It stays true while code is moved, copied or removed, and no address gains a new kind of use.
typedef struct {
  const Pass *pass;
  const IrFunction *function;
  Roots roots;
} Aliases;

Aliases find_aliases(Pass *pass);

// Returns 0, which may be anything, for a newer value that cannot be traced.
IrValue root_of(const Aliases *aliases, IrValue pointer);

typedef enum __attribute__((packed)) {
  OBJECT_ANY,      // untraced
  OBJECT_UNKNOWN,  // any that escaped
  OBJECT_ARGUMENT, // any that was there before the call
  OBJECT_GLOBAL,
  OBJECT_CONSTANT,
  OBJECT_LOCAL // a slot, new memory from malloc, or the target of a restrict parameter
} ObjectKind;

#define UNKNOWN_SIZE UINT32_MAX

// The bytes that an access touches: `size` of them from `base` plus `offset`.
typedef struct {
  IrValue base;
  IrValue root;
  int64_t offset;
  uint32_t size;
  uint32_t alias_class;
  ObjectKind kind;
  bool escapes;
} Place;

// Splits a constant off an address. The base of a SLOT or GLOBAL is its address with no addend.
IrValue split_address(const IrFunction *function, IrValue address, int64_t *offset);

Place place_at(const Aliases *aliases, IrValue address, uint32_t size, uint32_t alias_class);

// What a LOAD reads; what a STORE, COPY, FILL or lifetime marker writes.
Place place_of(const Aliases *aliases, const IrInst *inst);

static inline bool has_place(IrOp op) {
  return (op >= IR_LOAD && op <= IR_FILL) || ir_is_lifetime_marker(op);
}

static inline bool is_plain_access(const IrInst *inst) {
  return has_place(inst->op) && !(inst->flags & IR_VOLATILE);
}

// Whether an instruction can read or write memory.
static inline bool touches_memory(IrOp op) {
  return ir_op_is(op, IR_READS | IR_EFFECT) && (!ir_op_is(op, IR_ENDS_BLOCK) || op == IR_ASM_GOTO);
}

bool places_may_overlap(const Place *a, const Place *b);

// Whether `outer` surely holds all of `inner`.
static inline bool place_covers(const Place *outer, const Place *inner) {
  return outer->base == inner->base && outer->size != UNKNOWN_SIZE && inner->size <= outer->size &&
         (uint64_t)inner->offset - (uint64_t)outer->offset <= outer->size - inner->size;
}

// A lifetime marker counts as a write.
bool may_write(const Aliases *aliases, const IrInst *inst, const Place *place);
bool may_read(const Aliases *aliases, const IrInst *inst, const Place *place);

// Whether reading there cannot fault anywhere in the function.
bool is_always_readable(const IrFunction *function, IrValue address, uint32_t size);

// Whether control may stop at an instruction, or leave the function from it.
bool may_not_continue(const Pass *pass, const IrInst *inst);

#define ALL_KINDS UINT32_MAX

static inline uint32_t kinds_of_class(uint32_t alias_class) {
  return alias_class ? 1U << (alias_class & ((1 << IR_ALIAS_KIND_BITS) - 1)) : ALL_KINDS;
}

// The class of an access that stands for two.
static inline uint32_t common_class(uint32_t a, uint32_t b) {
  uint32_t kind_mask = (1 << IR_ALIAS_KIND_BITS) - 1;
  return a == b ? a : (a ^ b) & kind_mask ? 0 : a & kind_mask;
}

#endif

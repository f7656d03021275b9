// The IR: one function as a graph of blocks, in SSA form.
//
// A value is the index of the instruction that makes it. Instructions lie in one array in the order
// of their making, and each block links its own. Everything is in the function's arena. Adding an
// instruction or a block can move the array, so hold indices, not pointers.
//
// Variables start out in slots, which loads and stores reach by address. At -O0 they stay there.
#ifndef VITRO_IR_IR_H
#define VITRO_IR_IR_H

#include "global/global.h"
#include "ir/ops.h"
#include "target/abi.h"

typedef uint32_t IrValue;   // 0 is "none"
typedef uint32_t IrBlockId; // 0 is "none"

enum { IR_ENTRY_BLOCK = 1, IR_WIDEST_VALUE = 32 };

// IrInst.flags
enum {
  IR_NO_SIGNED_WRAP = 1 << 0,
  IR_EXACT = 1 << 1,    // a division or right shift that loses no bits
  IR_VOLATILE = 1 << 2, // on accesses; a volatile load is an effect
  IR_LIKELY = 1 << 3,   // on a branch: successor 0 is expected
  IR_UNLIKELY = 1 << 4,
  // On a call whose results are returned, and which needs nothing of the frame.
  IR_TAIL_CALL = 1 << 5,
  IR_NON_NEGATIVE = 1 << 6, // of a PHI, or of the operand of a ZEXT
  IR_WEIGHED = 1 << 7       // on a call that the inliner has decided to keep
};

typedef struct {
  IrOp op;
  MachineType type;
  uint8_t flags;
  union {
    uint8_t detail;
    IrCondition condition;
  };
  union {
    struct {
      IrValue a, b, c;
    };
    IrValue values[3];
    struct __attribute__((packed)) {
      uint32_t index; // `a`, where it is not a value
      int64_t bits;
    };
  };
  IrValue previous;
  IrValue next;
  IrBlockId block;
  SourceLoc loc;
} IrInst;

// An access's alias class says what type of object it touches: the kind of scalar in the low bits,
// and above them a number for the struct member that it is in, or 0 if it is not known to be in
// one. Class 0 may touch anything.
enum { IR_ALIAS_KIND_BITS = 5 };

static inline uint32_t ir_alias_class(uint32_t scalar_kind, uint32_t member) {
  return scalar_kind ? member << IR_ALIAS_KIND_BITS | scalar_kind : 0;
}

// One end of an edge. `index` is where the other end is in `block`'s opposite list, so an edge is
// found, moved or removed in constant time. Two blocks may have several edges between them.
typedef struct {
  IrBlockId block;
  uint32_t index;
  float weight; // of a successor against the others, from a profile; 0 without one
} IrEdge;

typedef VECTOR(IrEdge) IrEdgeVector;

typedef struct {
  IrValue first;
  IrValue last;
  IrEdgeVector predecessors;
  IrEdgeVector successors;
  Global *label;   // if its address is taken; the edges that a GOTO makes to it cannot be split
  float frequency; // runs per call, as the optimiser estimates; 0 without it
  uint8_t alignment_log2;
} IrBlock;

typedef enum __attribute__((packed)) { SLOT_TEMPORARY, SLOT_LOCAL, SLOT_PARAMETER } IrSlotKind;

typedef struct {
  const char *name; // NULL for a temporary
  uint32_t size;    // of a slot that is no longer used: 0
  SourceLoc loc;
  IrSlotKind kind;
  uint8_t alignment_log2;
  bool is_array : 1; // or holds one; these three guide the stack protector
  bool is_character_array : 1;
  bool is_address_taken : 1;
  bool has_lifetime : 1; // set by the optimiser: it has a LIFE_START
  IrValue address;       // set by ir_new_slot

  // For debug information: the variable that it holds, plus one. A piece is `size` bytes of that.
  uint32_t variable;
  uint32_t variable_offset;
  bool is_piece;
  uint32_t host; // the slot whose memory it has been given, plus one

  // Instead of `variable`, once the bytes from `stale_start` up to `stale_end` have lost a store.
  uint32_t stale_variable;
  uint32_t stale_start;
  uint32_t stale_end;
} IrSlot;

// Values from `low` to `high` go to a successor. Both are sign-extended from the operand's type.
typedef struct {
  int64_t low;
  int64_t high;
  uint32_t successor;
} IrCase;

// In rising signed order, with no overlap.
typedef VECTOR(IrCase) IrCaseVector;

// What is promised of a function, or of the callee at one call.
enum {
  IR_NO_RETURN = 1 << 0,
  IR_RETURNS_TWICE = 1 << 1,
  IR_READS_NOTHING = 1 << 2,  // attribute const
  IR_WRITES_NOTHING = 1 << 3, // attribute pure
  IR_ALLOCATES = 1 << 4,      // attribute malloc
  IR_COLD = 1 << 5,
  IR_NO_INLINE = 1 << 6,
  IR_INLINE_HINT = 1 << 7,
  IR_ALWAYS_INLINE = 1 << 8,
  IR_NO_STACK_PROTECTOR = 1 << 9,
  IR_NAKED = 1 << 10,
  IR_REALIGNS_STACK = 1 << 11, // its callers may keep the stack aligned only to a word
  IR_NO_THROW = 1 << 12,
  IR_OPAQUE = 1 << 13,   // attribute noipa: it and its callers learn nothing of each other
  IR_LIBRARY = 1 << 14,  // the C library's function of that name, with its standard meaning
  IR_NEVER_RAN = 1 << 15 // as the profile says
};

typedef struct {
  AbiSignature abi;
  uint32_t attributes;
  const char *complaint; // attribute error or warning: said if the call survives
  bool complaint_is_error;
} IrSignature;

typedef enum __attribute__((packed)) {
  ASM_REGISTER,
  ASM_MEMORY,    // its value is the address, for outputs too
  ASM_IMMEDIATE, // its value must be a CONST or a GLOBAL by code generation
  ASM_FLAG       // an output: 0 or 1, by a condition of the processor's flags
} IrAsmKind;

typedef struct {
  IrAsmKind kind;
  MachineType type; // void for an aggregate in memory
  bool is_output;   // in a register or flag: RESULT number i is operand i
  bool is_input;    // a "+" operand is both
  bool is_early;
  int8_t tied_to;        // for an input that shares an output's register; otherwise -1
  RegisterSet registers; // those it may be in
  uint8_t flag;          // of an ASM_FLAG: the condition, as the processor encodes it
} IrAsmOperand;

// Operands are numbered as in the text. The labels of an asm goto follow them, as successors 1 on.
typedef struct {
  Text text; // with numbers in place of %[names]
  const IrAsmOperand *operands;
  uint32_t operand_count;
  RegisterSet clobbers;
  bool clobbers_memory;
  bool is_volatile;
  bool is_basic; // '%' means nothing in it
} IrAsm;

typedef struct {
  uint8_t bytes[IR_WIDEST_VALUE];
} IrWideConstant;

// A global of the unit, or with a NULL `ref.global` a support function such as memcpy.
typedef struct {
  GlobalRef ref;
  const char *support_name;
  IrValue address;
  RegisterSet spared; // that a call of it is known to leave alone, though the ABI would not
} IrGlobal;

// A location with this bit indexes the function's `inlined_places`.
#define IR_INLINED_LOC 0x80000000U

typedef struct {
  SourceLoc loc;  // in the source
  uint32_t scope; // indexes `inline_scopes`
} IrInlinedPlace;

// One inlined call or, with no callee, a block or label for debug information.
typedef struct {
  Global *callee;
  SourceLoc call;          // may itself be in inlined code
  const void *description; // the callee's
} IrInlineScope;

// A variable of the source, for debug information.
typedef struct {
  const void *declaration;
  uint32_t inline_scope; // plus one; 0 for the function's own
  const char *name;
  SourceLoc loc;
} IrVariable;

// See notes.h. `size` bytes at `offset` in a variable, or with 0 all of it, are now `value`.
typedef struct {
  uint32_t variable; // indexes `variables`
  uint32_t offset;
  uint32_t size;
  IrValue value; // 0 for unknown
  uint32_t next;
} IrNote;

typedef struct {
  uint32_t first;
  uint32_t last;
} IrNoteList;

typedef VECTOR(IrNoteList) IrNoteLists;

// An open hash table of values.
typedef struct {
  IrValue *entries;
  uint32_t count;
  uint32_t mask;
} IrValueTable;

// A block that is waiting to go into `order`.
typedef struct {
  IrBlockId block;
  IrBlockId after;
} IrPlacement;

typedef struct {
  Arena *arena;
  const CodeOptions *options;
  FunctionHome home;
  IrSignature signature;
  Features features;
  SourceLoc loc;
  SourceLoc end_loc;
  float heat; // from a profile: a block is hot if its frequency times this reaches 1; else 0
  bool calls_returns_twice;     // so its variables stay in memory
  uint32_t types_used;          // a bit for each MachineType that any instruction has had
  uint64_t restrict_parameters; // a bit for each of the first parts that is a restrict pointer

  VECTOR(IrInst) insts;
  VECTOR(IrBlock) blocks;
  IndexVector order; // the blocks, as they will be laid out; may hold unreachable ones
  IndexVector lists;
  VECTOR(IrSlot) slots;
  VECTOR(IrGlobal) globals;
  VECTOR(IrWideConstant) wide_constants;
  VECTOR(const IrSignature *) signatures;
  VECTOR(const IrAsm *) asms;
  VECTOR(IrCaseVector) switches;
  VECTOR(IrInlinedPlace) inlined_places;
  VECTOR(IrInlineScope) inline_scopes;
  uint32_t inlined_call_count; // by the optimiser, at any depth
  uint32_t inlining_depth;

  // For debug information; empty without it. The pointers are lowering's, and last for the unit.
  const void *description;
  VECTOR(IrVariable) variables;
  VECTOR(IrNote) notes;
  IrNoteLists notes_after;    // by value
  IrNoteLists notes_at_start; // by block

  // Private to building and editing.
  IrValueTable constants;
  IrValueTable global_addresses; // by Global, each with no addend
  IndexVector support_addresses;
  VECTOR(IrPlacement) placements;
  uint32_t graph_version; // changes whenever an edge does
  bool has_replacements;
} IrFunction;

static inline IrInst *ir_inst(const IrFunction *function, IrValue value) {
  return &function->insts.items[value];
}

static inline IrBlock *ir_block(const IrFunction *function, IrBlockId block) {
  return &function->blocks.items[block];
}

static inline MachineType ir_type(const IrFunction *function, IrValue value) {
  return ir_inst(function, value)->type;
}

// Of a LOAD or a STORE.
static inline MachineType ir_accessed_type(const IrFunction *function, const IrInst *inst) {
  return inst->op == IR_STORE ? ir_type(function, inst->b) : inst->type;
}

static inline IrInst *ir_terminator(const IrFunction *function, IrBlockId block) {
  return ir_inst(function, ir_block(function, block)->last);
}

// Whether an edge out of the block must stay as it is.
static inline bool ir_has_fixed_edges(const IrFunction *function, IrBlockId block) {
  IrOp op = ir_terminator(function, block)->op;
  return op == IR_GOTO || op == IR_ASM_GOTO;
}

static inline IrValue ir_argument(const IrFunction *function, const IrInst *call, uint32_t index) {
  return function->lists.items[call->b + 1 + index];
}

static inline IrBlockId ir_successor(const IrFunction *function, IrBlockId block, uint32_t index) {
  return ir_block(function, block)->successors.items[index].block;
}

static inline IrBlockId ir_predecessor(const IrFunction *function, IrBlockId block,
                                       uint32_t index) {
  return ir_block(function, block)->predecessors.items[index].block;
}

static inline IrOp ir_op(const IrFunction *function, IrValue value) {
  return ir_inst(function, value)->op;
}

// A call with this RESULT is *guarded*: it comes back even if an exception unwinds it. The result
// is then the exception, and all others are arbitrary; after a true return it is null.
enum { IR_EXCEPTION_RESULT = ABI_MOST_RESULTS };

// Returns 0 for a call that is not guarded.
static inline IrValue ir_exception_of(const IrFunction *function, IrValue call) {
  IrValue value = ir_inst(function, call)->next;
  for (; ir_op(function, value) == IR_RESULT; value = ir_inst(function, value)->next)
    if (ir_inst(function, value)->b == IR_EXCEPTION_RESULT) return value;
  return 0;
}

static inline bool ir_may_throw(const IrSignature *signature) {
  return !(signature->attributes & (IR_NO_THROW | IR_READS_NOTHING | IR_WRITES_NOTHING));
}

static inline bool ir_is_lifetime_marker(IrOp op) {
  return op == IR_LIFE_START || op == IR_LIFE_END;
}

static inline bool ir_favours_size(const IrFunction *function) {
  return function->options->level == LEVEL_OS || function->signature.attributes & IR_NEVER_RAN;
}

// Control never leaves such a block, as after a call of exit.
static inline bool ir_is_dead_end(const IrFunction *function, IrBlockId block) {
  return ir_terminator(function, block)->op == IR_UNREACHABLE;
}

// Whether the instruction is a constant integer of at most 64 bits, which `bits` then holds.
static inline bool ir_is_integer(const IrInst *inst) {
  return inst->op == IR_CONST && inst->type <= MT_I64;
}

// The bytes that a load or a store touches: an f80's padding is not among them.
static inline unsigned ir_value_size(MachineType type) {
  return type == MT_F80 ? 10 : mt_size(type);
}

// The bytes of a CONST of any type. They move when a constant is added.
static inline const uint8_t *ir_constant_bytes(const IrFunction *function, const IrInst *inst) {
  if (mt_size(inst->type) > sizeof inst->bits) return function->wide_constants.items[inst->a].bytes;
  return (const uint8_t *)inst + offsetof(IrInst, bits);
}

// Whether a value is the address of a slot, or of a global that is sure to exist.
static inline bool ir_is_never_null(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  if (inst->op != IR_GLOBAL) return inst->op == IR_SLOT;
  return inst->bits >= 0 && !function->globals.items[inst->a].ref.may_be_null &&
         !function->options->keeps_null_checks;
}

// The place in the source that an instruction's location stands for.
static inline SourceLoc ir_source_loc(const IrFunction *function, SourceLoc loc) {
  return loc & IR_INLINED_LOC ? function->inlined_places.items[loc & ~IR_INLINED_LOC].loc : loc;
}

// The innermost inline scope of a location, plus one; 0 for the function's own.
static inline uint32_t ir_scope_at(const IrFunction *function, SourceLoc loc) {
  return loc & IR_INLINED_LOC ? function->inlined_places.items[loc & ~IR_INLINED_LOC].scope + 1 : 0;
}

// The body may remove or replace `value`, and add instructions anywhere.
#define IR_FOR_EACH_INST(value, function, block)                                                   \
  for (IrValue value = ir_block(function, block)->first; value;                                    \
       (value) = ir_inst(function, value)->next)

#define IR_FOR_EACH_PHI(value, function, block)                                                    \
  for (IrValue value = ir_block(function, block)->first; ir_op(function, value) == IR_PHI;         \
       (value) = ir_inst(function, value)->next)

typedef struct {
  IrValue *items;
  uint32_t count;
} IrOperands;

// The values that an instruction uses. An asm's list may hold "none".
static inline IrOperands ir_operands(const IrFunction *function, IrInst *inst) {
  if (ir_op_is(inst->op, IR_LIST)) return (IrOperands){function->lists.items + inst->b, inst->c};
  return (IrOperands){inst->values, ir_op_infos[inst->op].value_count};
}

#endif

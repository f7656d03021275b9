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
  IR_TAIL_CALL =
      1 << 5 // on a call whose results are returned, and which needs nothing of the frame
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

// One end of an edge. `index` is where the other end is in `block`'s opposite list, so an edge is
// found, moved or removed in constant time. Two blocks may have several edges between them.
typedef struct {
  IrBlockId block;
  uint32_t index;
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
  IR_LIBRARY = 1 << 11 // the C library's function of that name, with its standard meaning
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
  const char *flag;      // "z" for "=@ccz"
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
} IrGlobal;

typedef struct {
  Arena *arena;
  const CodeOptions *options;
  FunctionHome home;
  IrSignature signature;
  Features features;
  SourceLoc loc;
  bool calls_returns_twice; // so its variables stay in memory
  uint32_t types_used;      // a bit for each MachineType that any instruction has had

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

static inline IrBlockId ir_successor(const IrFunction *function, IrBlockId block, uint32_t index) {
  return ir_block(function, block)->successors.items[index].block;
}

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

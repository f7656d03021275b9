// Making IR. The builder folds as it goes, so what it returns may be a constant or an older value.
//
// While there is no current block, the code being built is unreachable: instructions are dropped,
// and their values are UNDEF. That is how the calls in `if (0)` vanish at every level.
#ifndef VITRO_IR_BUILD_H
#define VITRO_IR_BUILD_H

#include "ir/ir.h"

typedef struct {
  IrFunction *function;
  IrBlockId block; // 0 after a terminator
  IrValue before;  // the instruction to insert in front of, or 0 to append
  SourceLoc loc;
} IrBuilder;

// The function has its entry block, already in `order`. The caller fills in the other facts.
IrFunction *ir_function_new(Arena *arena, const CodeOptions *options, size_t expected_values);

// Constants. Equal ones are the same value. `bits` is cut or sign-extended to the type, is a
// floating value's encoding, and goes in every lane of a vector.
IrValue ir_const(IrFunction *function, MachineType type, int64_t bits);
IrValue ir_const_bytes(IrFunction *function, MachineType type, const void *bytes);
IrValue ir_undef(IrFunction *function, MachineType type);
IrValue ir_global(IrFunction *function, GlobalRef ref, int64_t addend);
IrValue ir_support_function(IrFunction *function, const char *name);
IrValue ir_new_slot(IrFunction *function, IrSlot slot); // returns its address

// Makes room at once for about so many constants and globals.
void ir_expect_constants(IrFunction *function, uint32_t constant_count, uint32_t global_count);

// The SLOT or GLOBAL `address`, moved by `bytes`.
IrValue ir_displaced(IrFunction *function, IrValue address, int64_t bytes);

// Blocks. ir_start_block puts one next in `order` and makes it current; a block that was still open
// jumps to it. ir_join_block does the same only if something reaches the block, and suits one whose
// predecessors are all known.
IrBlockId ir_new_block(IrFunction *function);
void ir_start_block(IrBuilder *builder, IrBlockId block);
void ir_join_block(IrBuilder *builder, IrBlockId block);

// The general form: links a copy of `inst` as it is.
IrValue ir_append(IrBuilder *builder, IrInst inst);

// The same, unless it folds.
IrValue ir_build(IrBuilder *builder, IrInst inst);

// Folding forms. The result has the operands' type unless one is given.
IrValue ir_unary(IrBuilder *builder, IrOp op, IrValue a);
IrValue ir_binary(IrBuilder *builder, IrOp op, IrValue a, IrValue b);
IrValue ir_binary_flagged(IrBuilder *builder, IrOp op, IrValue a, IrValue b, unsigned flags);
IrValue ir_binary_const(IrBuilder *builder, IrOp op, IrValue a, int64_t b);
IrValue ir_offset(IrBuilder *builder, IrValue pointer, int64_t bytes);
IrValue ir_convert(IrBuilder *builder, IrOp op, MachineType type, IrValue a);
IrValue ir_resize(IrBuilder *builder, MachineType type, IrValue a, bool is_signed); // integers
IrValue ir_compare(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b);
IrValue ir_select(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false);

typedef struct {
  uint32_t alias_class;
  uint8_t alignment_log2;
  uint8_t flags;
} IrAccess;

IrValue ir_load(IrBuilder *builder, MachineType type, IrValue address, IrAccess access);
void ir_store(IrBuilder *builder, IrValue address, IrValue value, IrAccess access);

// Links `inst` with a copy of `values` as its list.
IrValue ir_append_list(IrBuilder *builder, IrInst inst, const IrValue *values, uint32_t count);

// `values` has one entry for each predecessor of the current block, in their order.
IrValue ir_phi(IrBuilder *builder, MachineType type, const IrValue *values);

// `values` is the callee and then the arguments. The signature must outlive the function.
IrValue ir_call(IrBuilder *builder, const IrSignature *signature, const IrValue *values);
IrValue ir_result(IrBuilder *builder, MachineType type, IrValue call, uint32_t index);

// Terminators. A constant operand turns a branch or a switch into a jump.
void ir_jump(IrBuilder *builder, IrBlockId target);
void ir_branch(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false,
               unsigned flags);
// `targets` are the successors, the default first.
void ir_switch(IrBuilder *builder, IrValue value, IrCaseVector cases, const IrBlockId *targets,
               uint32_t target_count);

// For the other terminators: append one, which closes the block, then add its edges in order.
// A `from` of 0 adds nothing. The caller gives any phis of `to` their new operand.
void ir_add_edge(IrFunction *function, IrBlockId from, IrBlockId to);

// Takes an instruction out of its block. It becomes a NONE that still knows its `next`.
void ir_remove(IrFunction *function, IrValue value);

#endif

// Changing IR that already exists. These keep edges and phi operands in step.
//
// Values have no lists of users. A replaced instruction remembers its replacement instead, and one
// sweep, ir_apply_replacements, brings every operand up to date.
#ifndef VITRO_IR_EDIT_H
#define VITRO_IR_EDIT_H

#include "ir/build.h"
#include "ir/graph.h"

// Builders that insert in front of, or behind, an instruction, at its location.
static inline IrBuilder ir_builder_before(IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return (IrBuilder){function, inst->block, value, inst->loc};
}

// In front of the block's terminator.
static inline IrBuilder ir_builder_at_end(IrFunction *function, IrBlockId block) {
  return ir_builder_before(function, ir_block(function, block)->last);
}

// This one also steps past the phis, parameters or results that must follow `value`.
IrBuilder ir_builder_after(IrFunction *function, IrValue value);

// The first instruction of a block that is not a PHI, PARAM or RESULT.
IrValue ir_first_movable(const IrFunction *function, IrBlockId block);

// Removes `value`; its users will use `replacement`.
static inline void ir_replace(IrFunction *function, IrValue value, IrValue replacement) {
  ir_remove(function, value);
  ir_inst(function, value)->a = replacement;
  function->has_replacements = true;
}

IrValue ir_resolve_chain(const IrFunction *function, IrValue value);

// What stands for `value` now.
static inline IrValue ir_resolved(const IrFunction *function, IrValue value) {
  return LIKELY(ir_op(function, value) != IR_NONE) ? value : ir_resolve_chain(function, value);
}

static inline void ir_resolve_operands(const IrFunction *function, IrInst *inst) {
  IrOperands operands = ir_operands(function, inst);
  for (uint32_t i = 0; i < operands.count; i++)
    operands.items[i] = ir_resolved(function, operands.items[i]);
}

void ir_apply_replacements(IrFunction *function);

// Moves an instruction in front of `before`, which may be in another block.
void ir_move_before(IrFunction *function, IrValue value, IrValue before);

// A new phi at the head of a block, with every operand "none".
IrValue ir_new_phi(IrFunction *function, IrBlockId block, MachineType type);

static inline IrValue *ir_phi_operands(const IrFunction *function, IrValue phi) {
  return function->lists.items + ir_inst(function, phi)->b;
}

void ir_push_phi_operand(IrFunction *function, IrValue phi, IrValue operand);

// A new block that ir_settle_order will put right behind `after`, with its frequency.
IrBlockId ir_new_block_after(IrFunction *function, IrBlockId after);
void ir_settle_order(IrFunction *function);

// Moves `value`, all that follows it and the outgoing edges to a new block, which is returned.
// The old block is left open, with no terminator. Takes time for each instruction moved.
IrBlockId ir_split_block(IrFunction *function, IrValue value);

// Appends the instructions and outgoing edges of `from`, which has no phis, to the open `block`.
void ir_absorb_block(IrFunction *function, IrBlockId block, IrBlockId from);

// Puts a new block with only a jump on an outgoing edge. Every index stays as it was.
IrBlockId ir_split_edge(IrFunction *function, IrBlockId from, uint32_t successor);

// Points an outgoing edge at `to`, where it becomes the last predecessor; the caller gives the phis
// there their new operand. In the old target, the last predecessor takes the freed index.
void ir_redirect_edge(IrFunction *function, IrBlockId from, uint32_t successor, IrBlockId to);

// The last successor takes the freed index.
void ir_remove_edge(IrFunction *function, IrBlockId from, uint32_t successor);

void ir_swap_successors(IrFunction *function, IrBlockId block, uint32_t first, uint32_t second);

// Removes the terminator and every outgoing edge, and returns a builder for the open block.
IrBuilder ir_reopen_block(IrFunction *function, IrBlockId block);

// Turns the terminator into a jump along one of its edges.
void ir_keep_successor(IrFunction *function, IrBlockId block, uint32_t successor);

// Empties a block that nothing reaches. One with a label keeps an UNREACHABLE.
void ir_clear_block(IrFunction *function, IrBlockId block);

// Clears the blocks that the entry does not reach, and takes the empty ones out of `order`.
// Returns the others.
IrOrder ir_drop_unreachable_blocks(IrFunction *function, Arena *arena);

#endif

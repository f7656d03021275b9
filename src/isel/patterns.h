// Questions about the IR that the rules of every target ask.
#ifndef VITRO_ISEL_PATTERNS_H
#define VITRO_ISEL_PATTERNS_H

#include "isel/selector.h"

static inline bool is_constant(const Selector *selector, IrValue value, int64_t bits) {
  return ir_is_integer(inst_of(selector, value)) && inst_of(selector, value)->bits == bits;
}

// Only the ordering comparisons raise an exception for a quiet NaN.
static inline bool float_signals(IrCondition condition) {
  return condition >= IR_FLT && condition <= IR_FNOT_GE;
}

// An instruction near `inst` that applies `op` to the same operands, or 0.
IrValue find_twin(const Selector *selector, const IrInst *inst, IrOp op);

// A shift's count without what a processor that heeds only the bits of `mask` does not need.
IrValue bare_count(const Selector *selector, IrValue count, unsigned mask);

// See SelectionRules.share.
bool share_comparison(Selector *selector, IrValue value);

// Whether a COPY, or a FILL with a constant, has a constant size of at most `longest`.
bool is_short_block_move(const IrFunction *function, const IrInst *inst, uint64_t longest);

// Block moves go in the widest pieces that fit. The last piece may overlap the one before it, and
// so moves `*offset` back, unless a single narrower one finishes the job. Returns the piece's size.
uint32_t next_piece(uint32_t size, uint32_t widest, uint32_t *offset);

#endif

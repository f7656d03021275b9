// Copying a function's body into another function: to keep it compactly, or to inline it.
#ifndef VITRO_IR_COPY_H
#define VITRO_IR_COPY_H

#include "ir/graph.h"

typedef struct {
  IrFunction *to;
  const IrFunction *from;
  IrValue *values;   // by value of `from`; an instruction that is mapped beforehand is not copied
  IrBlockId *blocks; // by block of `from`
  Arena *lasting;    // if not NULL, signatures and asm statements are copied to it, not shared

  // For inlining.
  bool is_inlining;
  uint32_t scope;      // that of the call
  uint32_t *scopes;    // by scope of `from`: its copy, or 0
  uint32_t *variables; // likewise, plus one
  SourceLoc last_loc;
  SourceLoc last_copied_loc;
} IrCopier;

IrCopier ir_copier_new(IrFunction *to, const IrFunction *from, Arena *scratch);

// Makes the copied locations say that they were inlined at `call`.
void ir_copier_inline_at(IrCopier *copier, SourceLoc call, Arena *scratch);

// Copies the blocks of `order`, which are all that have edges, to those that `blocks` maps them to.
void ir_copy_blocks(IrCopier *copier, const IrOrder *order);

// A copy in `arena` with no removed instructions, or unused constants. Its blocks are
// numbered and ordered as in `order`.
IrFunction *ir_compact_copy(const IrFunction *function, const IrOrder *order, Arena *arena,
                            Arena *lasting, Arena *scratch);

// Gives `to` its own copy of a switch's cases, and returns their index.
uint32_t ir_copy_cases(IrFunction *to, IrCaseVector cases);

#endif

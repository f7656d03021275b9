// Comparisons with constants, seen as tests of whether a value is in a span of integers.
#ifndef VITRO_OPT_ANALYSIS_SPAN_H
#define VITRO_OPT_ANALYSIS_SPAN_H

#include "ir/ir.h"

// `value` is one of `first` to `first + extent`, which may wrap round. Both are zero-extended.
typedef struct {
  IrValue value;
  uint64_t first;
  uint64_t extent;
} Span;

// Finds the span in which `test` gives `outcome`. Returns false if it is no such comparison.
bool span_of_test(const IrFunction *function, const IrInst *test, bool outcome, Span *span);

#endif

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

// Turns a span that holds most of the integers up to `most` into the span of the others, whose test
// says more. Returns whether it did.
static inline bool prefer_short_span(Span *span, uint64_t most) {
  if (span->extent <= most / 2 || span->extent == most) return false;
  *span = (Span){span->value, span->first + span->extent + 1, most - span->extent - 1};
  return true;
}

#endif

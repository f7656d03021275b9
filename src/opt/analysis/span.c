#include "opt/analysis/span.h"

#include "opt/analysis/bounds.h"

bool span_of_test(const IrFunction *function, const IrInst *test, bool outcome, Span *span) {
  if (test->op != IR_COMPARE || !ir_is_integer(ir_inst(function, test->b))) return false;
  const IrInst *tested = ir_inst(function, test->a);
  IrCondition condition = outcome ? test->condition : ir_inverted(test->condition);
  uint64_t bits = (uint64_t)ir_inst(function, test->b)->bits;
  uint64_t most = unsigned_max(tested->type);
  uint64_t least = condition < IR_ULT ? (uint64_t)signed_min(tested->type) : 0;

  // The span of the even condition runs up to, but not including, `end`.
  uint64_t first = bits;
  uint64_t end = bits + 1;
  if ((condition & ~1) == IR_SLT || (condition & ~1) == IR_ULT) {
    first = least;
    end = bits;
  } else if (condition > IR_NE) {
    first = bits + 1;
    end = least;
  }
  if (!((end - first) & most)) return false;
  *span = condition & 1 ? (Span){test->a, end, first - end - 1}
                        : (Span){test->a, first, end - first - 1};
  if (tested->op == IR_ADD && ir_is_integer(ir_inst(function, tested->b))) {
    span->value = tested->a;
    span->first -= (uint64_t)ir_inst(function, tested->b)->bits;
  }
  span->first &= most;
  span->extent &= most;
  return true;
}

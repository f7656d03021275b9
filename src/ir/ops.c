#include "ir/ops.h"

const IrOpInfo ir_op_infos[IR_OP_COUNT] = {
#define X(name, spelling, values, traits) {values, traits},
    IR_OPS(X)
#undef X
};

const char *ir_op_name(IrOp op) {
  static const char names[][sizeof "registerarguments"] = {
#define X(name, spelling, values, traits) spelling,
      IR_OPS(X)
#undef X
  };
  return names[op];
}

IrCondition ir_swapped(IrCondition condition) {
  // Only the even conditions are listed: swapping and inverting can be done in either order.
  static const IrCondition swapped[IR_CONDITION_COUNT] = {
      [IR_EQ] = IR_EQ,   [IR_SLT] = IR_SGT, [IR_SGT] = IR_SLT,          [IR_ULT] = IR_UGT,
      [IR_UGT] = IR_ULT, [IR_FEQ] = IR_FEQ, [IR_FLT] = IR_FGT,          [IR_FLE] = IR_FGE,
      [IR_FGT] = IR_FLT, [IR_FGE] = IR_FLE, [IR_FORDERED] = IR_FORDERED};
  return swapped[condition & ~1] | (condition & 1);
}

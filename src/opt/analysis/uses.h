// Counting the uses of values.
#ifndef VITRO_OPT_ANALYSIS_USES_H
#define VITRO_OPT_ANALYSIS_USES_H

#include "opt/pass.h"

// By value. Dead code counts too.
static inline uint32_t *count_uses(const Pass *pass) {
  const IrFunction *function = pass->function;
  uint32_t *counts = NEW_BY_VALUE(pass, uint32_t);
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrInst *inst = ir_inst(function, value);
    if (!inst->block) continue;
    IrOperands operands = ir_operands(function, inst);
    for (uint32_t i = 0; i < operands.count; i++) counts[operands.items[i]]++;
  }
  return counts;
}

#endif

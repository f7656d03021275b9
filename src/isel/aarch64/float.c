// Rules for float and double, alone and in vectors. Of binary128 only the sign is worked on here.
#include "isel/aarch64/rules.h"

static McRegister change_wide_sign(Selector *selector, const IrInst *inst) {
  static const uint8_t sign[A64_VECTOR] = {[A64_VECTOR - 1] = 0x80};
  McRegister number = value_register(selector, inst->a);
  return a64_bitwise(selector, inst->op == IR_FNEG ? A64_EOR : A64_BIC, inst->type, number,
                     a64_vector_constant(selector, inst->type, sign));
}

// A product can take its second factor from one lane of a register.
static void select_factors(Selector *selector, const IrInst *product, McOperand factors[2]) {
  bool swaps = open_as(selector, product->a, IR_SPLAT);
  const IrInst *splat = open_as(selector, product->values[!swaps], IR_SPLAT);
  factors[0] = source(selector, product->values[swaps]);
  factors[1] =
      splat ? a64_lane_source(selector, splat->a) : source(selector, product->values[!swaps]);
}

// Returns 0 unless the sum has an open product, and fusing the two is allowed.
static McRegister select_fused(Selector *selector, const IrInst *inst) {
  if (!selector->optimises || !selector->ir->options->contracts_floats) return 0;
  for (unsigned i = 0; i < 2; i++) {
    const IrInst *product = open_as(selector, inst->values[i], IR_FMUL);
    if (!product) continue;
    bool negates_other = inst->op == IR_FSUB && i == 0;
    bool subtracts = inst->op == IR_FSUB && i == 1;
    McOperand factors[2];
    select_factors(selector, product, factors);
    if (!mt_is_vector(inst->type)) {
      McOperand other = source(selector, inst->values[!i]);
      unsigned opcode = negates_other ? A64_FNMSUB : subtracts ? A64_FMSUB : A64_FMADD;
      return COMPUTE(selector, opcode, inst->type, factors[0], factors[1], other);
    }
    McRegister sum = negates_other
                         ? COMPUTE(selector, A64_FNEG, inst->type, source(selector, inst->b))
                         : scratch_register(selector, inst->values[!i]);
    EMIT(selector, subtracts ? A64_FMLS : A64_FMLA, changes(sum, factors[0].size), factors[0],
         factors[1]);
    return sum;
  }
  return 0;
}

static McRegister change_sign(Selector *selector, const IrInst *inst) {
  if (inst->type == MT_F128) return change_wide_sign(selector, inst);
  const IrInst *inner = open_as(selector, inst->a, inst->op == IR_FNEG ? IR_FMUL : IR_FSUB);
  if (inner && inst->op == IR_FABS) return a64_apply(selector, A64_FABD, inner);
  if (inner && !mt_is_vector(inst->type)) return a64_apply(selector, A64_FNMUL, inner);
  return a64_apply(selector, inst->op == IR_FNEG ? A64_FNEG : A64_FABS, inst);
}

McRegister a64_select_float(Selector *selector, const IrInst *inst) {
  static const uint16_t opcodes[] = {
      [IR_FADD] = A64_FADD,           [IR_FSUB] = A64_FSUB,
      [IR_FDIV] = A64_FDIV,           [IR_FSQRT] = A64_FSQRT,
      [IR_FCONVERT] = A64_FCVT,       [IR_SINT_TO_FLOAT] = A64_SCVTF,
      [IR_UINT_TO_FLOAT] = A64_UCVTF, [IR_FLOAT_TO_SINT] = A64_FCVTZS,
      [IR_FLOAT_TO_UINT] = A64_FCVTZU};
  if (inst->op == IR_FNEG || inst->op == IR_FABS) return change_sign(selector, inst);
  if (inst->op == IR_FMUL) {
    McOperand factors[2];
    select_factors(selector, inst, factors);
    return a64_compute(selector, A64_FMUL, inst->type, factors, 2);
  }
  McRegister fused = inst->op <= IR_FSUB ? select_fused(selector, inst) : 0;
  return fused ? fused : a64_apply(selector, opcodes[inst->op], inst);
}

McRegister a64_select_float_mask(Selector *selector, const IrInst *compare) {
  IrCondition positive = compare->condition & ~1;
  bool swaps = positive == IR_FLT || positive == IR_FLE;
  MachineType type = compare->type;
  McOperand first = source(selector, compare->values[swaps]);
  McOperand second = source(selector, compare->values[!swaps]);
  McRegister mask;
  if (positive == IR_FORDERED) {
    mask = COMPUTE(selector, A64_FCMEQ, type, first, first);
    mask = a64_bitwise(selector, A64_AND, type, mask,
                       COMPUTE(selector, A64_FCMEQ, type, second, second));
  } else {
    unsigned order = positive == IR_FLT || positive == IR_FGT ? A64_FCMGT : A64_FCMGE;
    mask = COMPUTE(selector, positive == IR_FEQ ? A64_FCMEQ : order, type, first, second);
  }
  return positive == compare->condition ? mask : a64_bitwise(selector, A64_MVN, type, mask, 0);
}

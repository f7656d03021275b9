// sqrt sets errno for a negative argument, so the library is called for those alone.
#include "opt/simplify/library.h"

static void expand(IrFunction *function, IrValue call) {
  IrInst inst = *ir_inst(function, call);
  IrValue argument = call_argument(function, &inst, 0);
  MachineType type = ir_type(function, argument);
  IrBlockId after = ir_split_block(function, ir_builder_after(function, call).before);
  IrBlockId slow = ir_split_block(function, call);
  IrBuilder builder = {function, inst.block, 0, inst.loc};
  IrValue root = ir_unary(&builder, IR_FSQRT, argument);
  ir_branch(&builder, ir_compare(&builder, IR_FLT, argument, ir_const(function, type, 0)), slow,
            after, IR_UNLIKELY);
  builder.block = slow;
  IrValue result = ir_result(&builder, type, call, 0);
  ir_jump(&builder, after);
  IrValue phi = ir_new_phi(function, after, type);
  ir_phi_operands(function, phi)[0] = root;
  ir_phi_operands(function, phi)[1] = result;
  ir_replace(function, inst.next, phi);
}

// Last first, so that each split moves few instructions.
bool expand_square_roots(Pass *pass) {
  IrFunction *function = pass->function;
  bool changed = false;
  for (IrValue value = function->insts.count; value-- > 1;) {
    const IrInst *inst = ir_inst(function, value);
    LibraryFunction which = inst->op == IR_CALL ? library_function(function, inst) : LIBRARY_NONE;
    if ((which != LIBRARY_SQRT && which != LIBRARY_SQRTF) ||
        ir_op(function, inst->next) != IR_RESULT ||
        ir_op(function, call_argument(function, inst, 0)) == IR_CONST)
      continue;
    expand(function, value);
    changed = true;
  }
  return changed;
}

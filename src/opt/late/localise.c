// Localising: the instruction selector sees one block at a time, so what it can fold into a user
// for nothing, such as a comparison or an address's constant, is repeated next to that user.
// A counter's step also moves down to where it is needed.
#include "opt/analysis/uses.h"

typedef struct {
  IrFunction *function;
  uint32_t *use_counts;
  uint32_t old_count;
  bool changed;
} Localiser;

// Gives `user` a copy of its first operand, right in front of it.
static IrValue repeat_operand(Localiser *localiser, IrValue user) {
  IrFunction *function = localiser->function;
  IrValue operand = ir_inst(function, user)->a;
  IrBuilder builder = ir_builder_before(function, user);
  IrValue copy = ir_append(&builder, *ir_inst(function, operand));
  ir_inst(function, user)->a = copy;
  localiser->changed = true;
  return copy;
}

static bool is_near(const Localiser *localiser, IrValue user) {
  const IrInst *inst = ir_inst(localiser->function, user);
  return ir_inst(localiser->function, inst->a)->block == inst->block &&
         (inst->a >= localiser->old_count || localiser->use_counts[inst->a] == 1);
}

static bool has_constant(const IrFunction *function, const IrInst *inst, IrOp op) {
  return inst->op == op && ir_is_integer(ir_inst(function, inst->b));
}

static void localise_condition(Localiser *localiser, IrValue user) {
  IrFunction *function = localiser->function;
  IrValue test = ir_inst(function, user)->a;
  if (ir_op(function, test) != IR_COMPARE || mt_is_vector(ir_type(function, test))) return;
  if (!is_near(localiser, user)) test = repeat_operand(localiser, user);
  const IrInst *inst = ir_inst(function, test);
  const IrInst *tested = ir_inst(function, inst->a);
  if (inst->condition <= IR_NE && has_constant(function, tested, IR_AND) &&
      tested->block != inst->block && localiser->use_counts[inst->a] == 1 &&
      ir_inst(function, inst->b)->bits == 0)
    repeat_operand(localiser, test);
}

static void localise_address(Localiser *localiser, IrValue access) {
  const IrInst *inst = ir_inst(localiser->function, access);
  const IrInst *address = ir_inst(localiser->function, inst->a);
  if (has_constant(localiser->function, address, IR_OFFSET) && address->block != inst->block)
    repeat_operand(localiser, access);
}

static bool is_step(const IrFunction *function, const IrInst *inst) {
  return (has_constant(function, inst, IR_ADD) || has_constant(function, inst, IR_OFFSET)) &&
         ir_op(function, inst->a) == IR_PHI;
}

// In `*p++`, the step comes before the last use of the old value, so the two cannot share a
// register. This moves a step down to just before its first user.
static void delay_steps(IrFunction *function, IrBlockId block, IrValue *first_users) {
  IrValue end = ir_block(function, block)->last;
  IrValue test = ir_op(function, end) == IR_BRANCH ? ir_inst(function, end)->a : 0;
  if (test && test == ir_inst(function, end)->previous && ir_op(function, test) == IR_COMPARE)
    end = test;
  for (IrValue value = ir_block(function, block)->last, previous = 0; value; value = previous) {
    IrInst *inst = ir_inst(function, value);
    previous = inst->previous;
    if (inst->op == IR_PHI) break;
    // A narrow counter that was widened is cut down again for its test.
    bool holds_up_step = inst->op == IR_TRUNC && is_step(function, ir_inst(function, inst->a)) &&
                         ir_inst(function, first_users[inst->a])->block != block;
    if (holds_up_step || is_step(function, inst)) {
      bool is_used_here = ir_inst(function, first_users[value])->block == block;
      ir_move_before(function, value, is_used_here ? first_users[value] : end);
    }
    IrOperands operands = ir_operands(function, inst);
    FOR_EACH_IN(operand, operands.items, operands.count) { first_users[operand] = value; }
  }
}

bool localise_operands(Pass *pass) {
  IrFunction *function = pass->function;
  Localiser localiser = {function, count_uses(pass), function->insts.count, false};
  for (IrValue value = 1; value < localiser.old_count; value++) {
    IrOp op = ir_op(function, value);
    if (op == IR_BRANCH || op == IR_SELECT) localise_condition(&localiser, value);
    if (op == IR_LOAD || op == IR_STORE) localise_address(&localiser, value);
  }
  IrValue *first_users = NEW_BY_VALUE(pass, IrValue);
  FOR_EACH_BLOCK(block, pass_order(pass)) { delay_steps(function, block, first_users); }
  return localiser.changed;
}

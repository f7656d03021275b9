// Dead code: keeps the effects and all that they depend on, and removes the rest.
#include "opt/unit.h"

static bool is_needed_for_itself(const Pass *pass, const IrInst *inst) {
  switch (inst->op) {
  case IR_CALL: {
    Effects effects = call_effects(pass, inst);
    return effects.kinds_written || !effects.always_returns;
  }
  case IR_ASM: {
    const IrAsm *statement = pass->function->asms.items[inst->a];
    for (uint32_t i = 0; i < statement->operand_count; i++)
      if (statement->operands[i].kind == ASM_MEMORY && statement->operands[i].is_output)
        return true;
    return statement->is_volatile || statement->is_basic || statement->clobbers_memory;
  }
  case IR_STACK_SAVE:
  case IR_LIFE_START:
  case IR_LIFE_END:
    return false;
  default:
    return ir_op_is(inst->op, IR_EFFECT) || inst->flags & IR_VOLATILE;
  }
}

// A lifetime marker stays as long as something else uses its slot.
static bool marks_used_slot(const IrFunction *function, const IrInst *inst, const bool *is_used) {
  return ir_is_lifetime_marker(inst->op) && is_used[ir_inst(function, inst->a)->a];
}

bool remove_dead_code(Pass *pass) {
  IrFunction *function = pass->function;
  pass_order(pass);
  uint32_t count = function->insts.count;
  bool *is_live = NEW_BY_VALUE(pass, bool);
  bool *is_slot_used = ARENA_ARRAY(pass->scratch, bool, function->slots.count);
  IrValue *pending = arena_alloc(pass->scratch, count * sizeof *pending);
  uint32_t pending_count = 0;
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (!ir_op_is(inst->op, IR_EFFECT | IR_READS) || !is_needed_for_itself(pass, inst)) continue;
    is_live[value] = true;
    pending[pending_count++] = value;
  }
  while (pending_count) {
    IrInst *inst = ir_inst(function, pending[--pending_count]);
    if (inst->op == IR_SLOT) is_slot_used[inst->a] = true;
    IrOperands operands = ir_operands(function, inst);
    FOR_EACH_IN(operand, operands.items, operands.count) {
      if (!is_live[operand]) pending[pending_count++] = operand;
      is_live[operand] = true;
    }
  }
  bool changed = false;
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (is_live[value] || !inst->block || marks_used_slot(function, inst, is_slot_used)) continue;
    const Global *callee = inst->op == IR_CALL ? called_global(function, inst) : NULL;
    if (callee)
      REMARK_DONE(pass, inst->loc, "'%.*s' removed: it has no effect, and its result is not used",
                  TEXT_ARGS(callee->name));
    ir_remove(function, value);
    changed = true;
  }
  for (uint32_t i = 0; i < function->slots.count; i++)
    if (!is_slot_used[i]) function->slots.items[i].size = 0;
  return changed;
}

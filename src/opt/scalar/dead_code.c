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

// Operands mostly come before their users, so one sweep backwards finds nearly all. One that the
// sweep has passed is followed at once.
static bool *find_live_values(const Pass *pass, bool *is_slot_used) {
  const IrFunction *function = pass->function;
  bool *is_live = NEW_BY_VALUE(pass, bool);
  IrValue *pending = arena_alloc(pass->scratch, function->insts.count * sizeof *pending);
  for (IrValue value = function->insts.count - 1; value; value--) {
    IrInst *inst = ir_inst(function, value);
    if (!is_live[value] &&
        (!ir_op_is(inst->op, IR_EFFECT | IR_READS) || !is_needed_for_itself(pass, inst)))
      continue;
    is_live[value] = true;
    for (uint32_t pending_count = 0;; inst = ir_inst(function, pending[--pending_count])) {
      if (inst->op == IR_SLOT) is_slot_used[inst->a] = true;
      IrOperands operands = ir_operands(function, inst);
      FOR_EACH_IN(operand, operands.items, operands.count) {
        if (operand > value && !is_live[operand]) pending[pending_count++] = operand;
        is_live[operand] = true;
      }
      if (!pending_count) break;
    }
  }
  return is_live;
}

bool remove_dead_code(Pass *pass) {
  IrFunction *function = pass->function;
  pass_order(pass);
  uint32_t count = function->insts.count;
  bool *is_slot_used = ARENA_ARRAY(pass->scratch, bool, function->slots.count);
  const bool *is_live = find_live_values(pass, is_slot_used);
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

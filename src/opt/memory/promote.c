// Promotion: a slot that is only ever loaded and stored whole, as one type, becomes SSA values.
#include "opt/analysis/ssa.h"

typedef struct {
  IrValue first; // its accesses, chained block by block in the order that they run
  IrValue last;
  MachineType type;
  bool stays;
  bool is_read;
} Variable;

typedef struct {
  IrFunction *function;
  Variable *variables; // by slot
  IrValue *next_access;
} Promoter;

static void note_use(const Promoter *promoter, IrValue user, uint32_t operand, const IrInst *slot) {
  const IrInst *inst = ir_inst(promoter->function, user);
  Variable *variable = &promoter->variables[slot->a];
  if (!ir_is_lifetime_marker(inst->op)) {
    MachineType type = ir_accessed_type(promoter->function, inst);
    bool is_access = (inst->op == IR_LOAD || inst->op == IR_STORE) && operand == 0;
    if (!is_access || slot->bits || inst->flags & IR_VOLATILE ||
        (variable->type != MT_VOID && variable->type != type)) {
      variable->stays = true;
      return;
    }
    variable->type = type;
    variable->is_read |= inst->op == IR_LOAD;
  }
  *(variable->last ? &promoter->next_access[variable->last] : &variable->first) = user;
  variable->last = user;
}

static void find_accesses(const Promoter *promoter, const IrOrder *order) {
  IrFunction *function = promoter->function;
  FOR_EACH_BLOCK(block, order) {
    IR_FOR_EACH_INST (value, function, block) {
      IrOperands operands = ir_operands(function, ir_inst(function, value));
      for (uint32_t i = 0; i < operands.count; i++) {
        const IrInst *operand = ir_inst(function, operands.items[i]);
        if (operand->op == IR_SLOT) note_use(promoter, value, i, operand);
      }
    }
  }
}

static IrNote note_of(const IrFunction *function, const IrSlot *slot, IrValue value) {
  uint32_t size = slot->is_piece ? mt_size(ir_type(function, value)) : 0;
  return (IrNote){slot->variable - 1, slot->variable_offset, size, value, 0};
}

// First each block on its own. That leaves only the loads that come before any store in theirs.
static void promote(const Promoter *promoter, Ssa *ssa, const Variable *variable,
                    const IrSlot *slot) {
  IrFunction *function = promoter->function;
  IrBlockId block = 0;
  IrValue current = 0;
  ssa_begin_variable(ssa, variable->type);
  for (IrValue access = variable->first; access; access = promoter->next_access[access]) {
    const IrInst *inst = ir_inst(function, access);
    if (inst->block != block) current = 0;
    block = inst->block;
    if (inst->op == IR_LOAD) {
      if (current) ir_replace(function, access, current);
      if (!current) current = access;
      continue;
    }
    if (inst->op == IR_STORE) {
      current = inst->b;
      ssa_assign(ssa, block, current);
      if (slot->variable) ir_add_note(function, block, access, note_of(function, slot, current));
    }
    ir_remove(function, access);
  }
  IrValue first_new = function->insts.count;
  for (IrValue access = variable->first; access; access = promoter->next_access[access]) {
    block = ir_inst(function, access)->block;
    if (block) ir_replace(function, access, ssa_value_at_start(ssa, block));
  }
  for (IrValue value = first_new; slot->variable && value < function->insts.count; value++)
    if (ir_op(function, value) == IR_PHI)
      ir_add_first_note(function, ir_inst(function, value)->block, note_of(function, slot, value));
}

static void explain(const Pass *pass, const IrSlot *slot, const Variable *variable) {
  if (!variable->is_read)
    REMARK_DONE(pass, slot->loc, "'%s' removed: never read", slot->name);
  else
    REMARK_DONE(pass, slot->loc, "'%s' taken out of memory: %s", slot->name,
                slot->is_address_taken ? "its address is no longer needed" : "address never taken");
}

bool promote_slots(Pass *pass) {
  IrFunction *function = pass->function;
  if (!function->slots.count) return false;
  Promoter promoter = {function, ARENA_ARRAY(pass->scratch, Variable, function->slots.count),
                       NEW_BY_VALUE(pass, IrValue)};
  find_accesses(&promoter, pass_order(pass));
  Ssa *ssa = NULL;
  for (uint32_t i = 0; i < function->slots.count; i++) {
    const Variable *variable = &promoter.variables[i];
    if (variable->stays) continue;
    IrSlot *slot = &function->slots.items[i];
    if (slot->name && slot->size) explain(pass, slot, variable);
    slot->is_piece |= slot->size > mt_size(variable->type);
    slot->size = 0;
    if (!variable->first) continue;
    if (!ssa) ssa = ssa_new(pass);
    promote(&promoter, ssa, variable, slot);
  }
  return ssa != NULL;
}

#include "mc/physical.h"

#include "mc/machine.h"

RegisterEffects mc_effects(const McFunction *function, const McInst *inst) {
  RegisterEffects effects = {inst->scale ? register_bit(inst->index) : 0, 0};
  if (inst->traits & MC_CALL) effects.written = mc_destroyed_by(function, inst);
  for (unsigned i = 0; i < mc_all_operands(inst); i++) {
    McOperand operand = inst->operands[i];
    if (operand.reg >= MC_MOST_REGISTERS) continue;
    if (operand.role & MC_USE) effects.read |= register_bit(operand.reg);
    if (operand.role & MC_DEF) effects.written |= register_bit(operand.reg);
  }
  return effects;
}

RegisterSet mc_live_on_exit(const McFlowNode *node, const RegisterSet *live_on_entry) {
  RegisterSet live = 0;
  for (uint32_t i = 0; i < node->successors.count; i++)
    live |= live_on_entry[node->successors.items[i]];
  return live;
}

// A block is looked at again only when it gains a register, which can happen once for each.
RegisterSet *mc_find_live_registers(const McFunction *function, const McFlow *flow) {
  RegisterSet *live = ARENA_ARRAY(function->arena, RegisterSet, flow->count);
  RegisterSet *written = ARENA_ARRAY(function->arena, RegisterSet, flow->count);
  IndexVector changed = {0};
  VECTOR_RESERVE_IN(function->arena, &changed, flow->count);
  changed.count = flow->count;
  for (uint32_t i = flow->count; i-- > 0;) {
    MC_FOR_EACH_INST_BACKWARDS (inst, mc_block(function, flow->nodes[i].id)) {
      RegisterEffects effects = mc_effects(function, inst);
      live[i] = live_before(effects, live[i]);
      written[i] |= effects.written;
    }
    changed.items[i] = i;
  }
  while (changed.count) {
    uint32_t node = VECTOR_POP(&changed);
    for (uint32_t i = 0; i < flow->nodes[node].predecessors.count; i++) {
      uint32_t predecessor = flow->nodes[node].predecessors.items[i];
      RegisterSet gained = live[node] & ~written[predecessor] & ~live[predecessor];
      live[predecessor] |= gained;
      if (gained) VECTOR_PUSH_IN(function->arena, &changed, predecessor);
    }
  }
  return live;
}

bool mc_replace_reads(McInst *inst, McRegister from, McRegister to, bool only_ask) {
  if (inst->opcode == MC_ASM) return false;
  for (unsigned i = 0; i < mc_all_operands(inst); i++) {
    McOperand operand = inst->operands[i];
    if (operand.role & MC_USE && operand.reg == from &&
        (operand.role & MC_DEF || operand.fixed != MC_NO_REGISTER))
      return false;
  }
  if (only_ask) return true;
  for (unsigned i = 0; i < mc_all_operands(inst); i++)
    if (inst->operands[i].role & MC_USE && inst->operands[i].reg == from)
      inst->operands[i].reg = to;
  if (inst->scale && inst->index == from) inst->index = to;
  return true;
}

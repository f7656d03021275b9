// Drops a comparison whose answer is still in the flags: selection makes one for each of its users.
//
// This comes last, since all other steps may take the flags to be dead between blocks.
#include "codegen/backend.h"
#include "mc/machine.h"

// Returns the comparison that the flags stand for after `inst`, or NULL.
static const McInst *known_after(const Backend *backend, const McInst *inst, const McInst *known) {
  FlagEffect effect = inst->opcode == MC_UNWIND ? FLAGS_KEPT : backend->flag_effect(inst);
  if (effect != FLAGS_KEPT) return effect == FLAGS_COMPARED ? inst : NULL;
  for (unsigned i = 0; known && i < mc_all_operands(inst); i++) {
    McOperand operand = inst->operands[i];
    if (operand.role == MC_USE) continue;
    for (unsigned j = 0; j < known->operand_count; j++)
      if (known->operands[j].kind == MC_REGISTER && known->operands[j].reg == operand.reg)
        return NULL;
  }
  return known;
}

void drop_repeated_comparisons(McFunction *function, const Backend *backend) {
  McFlow flow = mc_find_flow(function);
  const McInst **at_end = ARENA_ARRAY(function->arena, const McInst *, flow.count);
  for (uint32_t node = 0; node < flow.count; node++) {
    const IndexVector *sources = &flow.nodes[node].predecessors;
    McBlock *block = mc_block(function, flow.nodes[node].id);
    const McInst *known = node && sources->count == 1 ? at_end[sources->items[0]] : NULL;
    MC_FOR_EACH_INST (inst, block) {
      if (known && mc_insts_match(inst, known))
        mc_remove(block, inst);
      else
        known = known_after(backend, inst, known);
    }
    at_end[node] = known;
  }
}

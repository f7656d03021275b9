// Which registers a function leaves alone, so that its callers need not save them.
#include "codegen/codegen.h"
#include "mc/machine.h"

// Code that the frame adds does not say what it does with its operands, so that counts as a change.
static RegisterSet changed_by(const McFunction *function, const McInst *inst) {
  if (inst->opcode == MC_ASM) return UINT64_MAX;
  RegisterSet changed = inst->traits & MC_CALL ? mc_destroyed_by(function, inst) : 0;
  for (unsigned i = 0; i < mc_all_operands(inst); i++) {
    McOperand operand = inst->operands[i];
    if (operand.role == MC_USE || (operand.kind != MC_REGISTER && !operand.role)) continue;
    if (operand.reg < MC_MOST_REGISTERS) changed |= register_bit(operand.reg);
  }
  return changed;
}

// These may have become jumps.
static RegisterSet spared_by_tail_calls(const IrFunction *source) {
  RegisterSet spared = UINT64_MAX;
  for (IrValue value = 1; value < source->insts.count; value++) {
    const IrInst *inst = ir_inst(source, value);
    if (inst->op != IR_CALL || !(inst->flags & IR_TAIL_CALL)) continue;
    const IrInst *callee = ir_inst(source, source->lists.items[inst->b]);
    spared &= callee->op == IR_GLOBAL ? source->globals.items[callee->index].spared : 0;
  }
  return spared;
}

RegisterSet spared_registers(const McFunction *function) {
  const IrFunction *source = function->source;
  if (source->signature.attributes & IR_NAKED || source->calls_returns_twice) return 0;
  RegisterSet spared =
      function->allocatable & ~function->machine->stub_registers & spared_by_tail_calls(source);
  // The instruction that clears the upper halves of wide vectors names none of them.
  if (source->features != source->options->target->baseline_features)
    spared &= ~function->machine->registers[MC_VECTOR];
  MC_FOR_EACH_BLOCK (id, function) {
    if (id < source->blocks.count && ir_is_dead_end(source, id)) continue;
    for (const McInst *inst = mc_block(function, id)->first; inst; inst = inst->next)
      spared &= ~changed_by(function, inst);
  }
  return spared;
}

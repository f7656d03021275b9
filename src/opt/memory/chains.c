#include "opt/memory/chains.h"

void chain_new_blocks(const Pass *pass, Chains *chains) {
  while (chains->of_block.count < pass->function->blocks.count)
    VECTOR_PUSH_IN(pass->scratch, &chains->of_block, (ChainLinks){0});
}

void chain_after(const Pass *pass, Chains *chains, IrValue value, IrValue earlier) {
  while (chains->of_value.count <= value)
    VECTOR_PUSH_IN(pass->scratch, &chains->of_value, (ChainLinks){0});
  ChainLinks *ends = &chains->of_block.items[ir_inst(pass->function, value)->block];
  ChainLinks *before = earlier ? &chains->of_value.items[earlier] : ends;
  IrValue later = before->later;
  chains->of_value.items[value] = (ChainLinks){earlier, later};
  before->later = value;
  (later ? &chains->of_value.items[later] : ends)->earlier = value;
}

Chains find_chains(Pass *pass) {
  const IrFunction *function = pass->function;
  const IrOrder *order = pass_order(pass);
  Chains chains = {
      {NEW_BY_VALUE(pass, ChainLinks), function->insts.count, function->insts.count},
      {NEW_BY_BLOCK(pass, ChainLinks), function->blocks.count, function->blocks.count}};
  FOR_EACH_BLOCK(block, order) {
    IR_FOR_EACH_INST (value, function, block) {
      if (touches_memory(ir_op(function, value)))
        chain_after(pass, &chains, value, chains.of_block.items[block].earlier);
    }
  }
  return chains;
}

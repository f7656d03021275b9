// Edges between blocks, and the phi values that travel along them.
//
// When optimising, a phi has a virtual register, which each edge sets with copies that the
// allocator tries to remove. At -O0 a phi is only ever the value of an expression such as `?:`,
// and travels in a fixed register, because the allocator keeps nothing else from block to block.
//
// An edge that leaves a block with several successors gets a block of its own for these moves.
#include "isel/selector.h"

static IrValue first_phi(const Selector *selector, IrBlockId block) {
  IrValue first = ir_block(selector->ir, block)->first;
  return inst_of(selector, first)->op == IR_PHI ? first : 0;
}

static IrValue incoming(const Selector *selector, IrValue phi, IrEdge edge) {
  return selector->ir->lists.items[inst_of(selector, phi)->b + edge.index];
}

void bind_phis(Selector *selector) {
  for (uint32_t i = 0; i < selector->order.count; i++)
    IR_FOR_EACH_PHI (phi, selector->ir, selector->order.blocks[i])
      bind_register(selector, phi, new_register(selector, inst_of(selector, phi)->type));
}

static unsigned count_phis(const Selector *selector, IrBlockId block) {
  unsigned count = 0;
  IR_FOR_EACH_PHI (phi, selector->ir, block) count++;
  return count;
}

// Takes the next of the fixed registers that a block's phis travel in.
static unsigned take_register(const Selector *selector, RegisterSet *taken, MachineType type) {
  const McMachine *machine = selector->function->machine;
  RegisterSet left = machine->registers[bank_of(type)] & ~machine->callee_saved & ~*taken;
  REQUIRE(left);
  *taken |= register_bit(lowest_bit(left));
  return lowest_bit(left);
}

void receive_phis(Selector *selector) {
  if (selector->optimises) return;
  McInst *mark = append_new(selector, MC_MARK, 0, count_phis(selector, selector->ir_block));
  RegisterSet taken = 0;
  IR_FOR_EACH_PHI (phi, selector->ir, selector->ir_block) {
    MachineType type = inst_of(selector, phi)->type;
    unsigned fixed = take_register(selector, &taken, type);
    bind_register(selector, phi, fixed_result(selector, mark, type, fixed));
  }
}

static void send_in_fixed_registers(Selector *selector, IrEdge edge) {
  McInst *mark =
      mc_new_inst(selector->function, MC_MARK, 0, count_phis(selector, edge.block), selector->loc);
  RegisterSet taken = 0;
  IR_FOR_EACH_PHI (phi, selector->ir, edge.block) {
    MachineType type = inst_of(selector, phi)->type;
    McRegister reg = value_register(selector, incoming(selector, phi, edge));
    mc_add_hidden(mark,
                  mc_fixed(reg, mt_size(type), MC_USE, take_register(selector, &taken, type)));
  }
  append(selector, mark);
}

// Phis are set in the order of their making, and so of their registers. Returns whether `reg`
// belongs to one of those before `current`.
static bool is_already_set(McRegister reg, McRegister first, McRegister current) {
  return reg >= first && reg < current;
}

static void send_by_copies(Selector *selector, IrEdge edge) {
  const ValueState *values = selector->values;
  McRegister *sources =
      ARENA_ARRAY(selector->ir->arena, McRegister, count_phis(selector, edge.block));
  McRegister first = values[first_phi(selector, edge.block)].reg;
  IR_FOR_EACH_PHI (phi, selector->ir, edge.block) {
    IrValue value = incoming(selector, phi, edge);
    if (!values[phi].uses || ir_op_is(inst_of(selector, value)->op, IR_FLOATS)) continue;
    McRegister source = value_register(selector, value);
    if (is_already_set(source, first, values[phi].reg)) source = scratch_register(selector, value);
    sources[values[phi].reg - first] = source;
  }
  IR_FOR_EACH_PHI (phi, selector->ir, edge.block) {
    McRegister source = sources[values[phi].reg - first];
    if (source && source != values[phi].reg) emit_copy(selector, values[phi].reg, source);
  }

  // Constants come last, when the old values are out of the way.
  IR_FOR_EACH_PHI (phi, selector->ir, edge.block) {
    IrValue value = incoming(selector, phi, edge);
    if (selector->tracker) track_phi(selector, phi, value);
    if (!values[phi].uses || sources[values[phi].reg - first]) continue;
    McRegister constant = scratch_register(selector, value);
    if (selector->tracker) track_value(selector, value, constant);
    emit_copy(selector, values[phi].reg, constant);
  }
}

static void follow_edge(Selector *selector, IrEdge edge) {
  if (first_phi(selector, edge.block))
    (selector->optimises ? send_by_copies : send_in_fixed_registers)(selector, edge);
  emit_jump(selector, edge.block);
}

void select_jump(Selector *selector, const IrInst *inst) {
  follow_edge(selector, ir_block(selector->ir, selector->ir_block)->successors.items[0]);
  if (inst->detail && !selector->optimises) selector->block->last->traits |= MC_STATEMENT;
}

// How often an edge to a join is taken. Only blocks have estimates, so this is what is left of the
// source's after the edges that are the one way into their blocks.
static float edge_frequency(const Selector *selector, IrEdge edge) {
  const IrBlock *source = ir_block(selector->ir, selector->ir_block);
  float target = ir_block(selector->ir, edge.block)->frequency;
  if (source->successors.count != 2)
    return MIN(target, source->frequency / (float)source->successors.count);
  bool is_first = source->successors.items[0].block == edge.block;
  const IrBlock *other = ir_block(selector->ir, source->successors.items[is_first].block);
  float rest = source->frequency - other->frequency;
  if (other->predecessors.count > 1 || rest <= 0)
    rest = MAX(rest, source->frequency * target / MAX(target + other->frequency, 1e-9F));
  return MIN(target, rest);
}

// The optimising allocator also wants a place on every edge between a fork and a join.
static bool needs_own_block(const Selector *selector, IrEdge edge) {
  return first_phi(selector, edge.block) ||
         (selector->optimises && ir_block(selector->ir, edge.block)->predecessors.count > 1);
}

McBlockId edge_target(Selector *selector, uint32_t successor) {
  IrEdge edge = ir_block(selector->ir, selector->ir_block)->successors.items[successor];
  if (!needs_own_block(selector, edge)) return edge.block;
  McBlockId source = selector->block_id;
  McBlockId block = new_block(selector, 1);
  start_block(selector, block);
  selector->block->is_edge = true;
  if (selector->optimises) selector->block->frequency = edge_frequency(selector, edge);
  follow_edge(selector, edge);
  selector->block_id = source;
  selector->block = mc_block(selector->function, source);
  return block;
}

void target_all_successors(Selector *selector) {
  uint32_t count = ir_block(selector->ir, selector->ir_block)->successors.count;
  for (uint32_t i = 0; i < count; i++) {
    McBlockId target = edge_target(selector, i);
    VECTOR_PUSH_IN(selector->ir->arena, &selector->block->targets, target);
  }
}

// The function has one computed goto, so each of its edges can take over its target's label.
void finish_goto(Selector *selector) {
  selector->block->last->traits = MC_BRANCH;
  selector->block->is_dispatch = true;
  target_all_successors(selector);
  for (uint32_t i = 0; i < selector->block->targets.count; i++) {
    McBlock *labelled =
        mc_block(selector->function, ir_successor(selector->ir, selector->ir_block, i));
    Global *label = labelled->label;
    labelled->label = NULL;
    mc_block(selector->function, selector->block->targets.items[i])->label = label;
  }
}

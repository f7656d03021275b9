// The walk over a function's blocks and roots.
#include "isel/selector.h"

#include "isel/asm.h"

void bind_register(Selector *selector, IrValue value, McRegister reg) {
  selector->values[value].reg = reg;
  if (!mc_is_virtual(reg)) return;
  mc_virtual(selector->function, reg)->is_shared = true;
  if (UNLIKELY(selector->tracker)) track_value(selector, value, reg);
}

static inline void turn_to(Selector *selector, IrValue value, const IrInst *inst) {
  selector->current = value;
  if (inst->loc) selector->loc = inst->loc;
}

McRegister select_open_value(Selector *selector, IrValue value) {
  const IrInst *inst = inst_of(selector, value);
  if (ir_op_is(inst->op, IR_FLOATS))
    return selector->hoisting
               ? shared_constant(selector, value, CONSTANT_ITSELF, selector->rules->value)
               : selector->rules->value(selector, value);
  SourceLoc user_loc = selector->loc;
  IrValue user = selector->current;
  turn_to(selector, value, inst);
  McRegister reg = selector->rules->value(selector, value);
  selector->loc = user_loc;
  selector->current = user;
  if (selector->values[value].marks & SELECTED_LATE)
    bind_register(selector, value, reg);
  else if (UNLIKELY(selector->tracker))
    track_value(selector, value, reg);
  return reg;
}

void close_value(Selector *selector, IrValue value) {
  if (is_open(selector, value) && !ir_op_is(inst_of(selector, value)->op, IR_FLOATS))
    bind_register(selector, value, select_open_value(selector, value));
}

void emit_copy(Selector *selector, McRegister to, McRegister from) {
  McFunction *function = selector->function;
  McInst *copy = function->machine->make_move(function, in_register(to), in_register(from),
                                              *mc_virtual(function, to));
  copy->loc = selector->loc;
  append(selector, copy);
}

// It is no MC_COPY, as few instructions could read the source in place of the result.
McRegister read_stack_register(Selector *selector, unsigned reg) {
  McRegister copy = new_register(selector, selector->ir->options->target->pointer_type);
  emit_copy(selector, copy, reg);
  selector->block->last->traits = 0;
  return copy;
}

McRegister scratch_register(Selector *selector, IrValue value) {
  if (ir_op_is(inst_of(selector, value)->op, IR_FLOATS))
    return selector->rules->value(selector, value);
  McRegister reg = value_register(selector, value);
  if (!mc_virtual(selector->function, reg)->is_shared) return reg;
  McRegister copy = new_register(selector, inst_of(selector, value)->type);
  emit_copy(selector, copy, reg);
  return copy;
}

McRegister fixed_result(Selector *selector, McInst *inst, MachineType type, unsigned fixed) {
  McRegister reg = new_register(selector, type);
  mc_virtual(selector->function, reg)->hint = (uint8_t)fixed;
  mc_add_hidden(inst, mc_fixed(reg, mt_size(type), MC_DEF, fixed));
  return reg;
}

McBlockId new_block(Selector *selector, float share_of_runs) {
  McBlockId block = mc_new_block(selector->function, selector->block_id,
                                 selector->block->frequency * share_of_runs);
  selector->block = mc_block(selector->function, selector->block_id);
  return block;
}

void start_block(Selector *selector, McBlockId block) {
  selector->block_id = block;
  selector->block = mc_block(selector->function, block);
  VECTOR_PUSH_IN(selector->function->arena, &selector->function->sequence, block);
}

void emit_jump(Selector *selector, McBlockId target) {
  append(selector, mc_new_jump(selector->function, target, selector->loc));
}

void go_on_in_new_block(Selector *selector) {
  McBlockId next = new_block(selector, 1);
  emit_jump(selector, next);
  start_block(selector, next);
}

// Whether this is the step of a loop counter. Made late, it can take the counter's register.
static bool steps_a_counter(const Selector *selector, const IrInst *inst) {
  return (inst->op == IR_ADD || inst->op == IR_OFFSET) &&
         inst_of(selector, inst->a)->op == IR_PHI && inst_of(selector, inst->b)->op == IR_CONST;
}

static void select_root(Selector *selector, IrValue value, const IrInst *inst) {
  ValueState *state = &selector->values[value];
  if (!(state->marks & USED_PLAINLY) && selector->rules->share(selector, value)) return;
  if (selector->optimises && steps_a_counter(selector, inst)) {
    state->marks |= SELECTED_LATE;
    VECTOR_PUSH_IN(selector->ir->arena, &selector->late, value);
    return;
  }
  bind_register(selector, value, selector->rules->value(selector, value));
}

static void select_late_roots(Selector *selector) {
  for (uint32_t i = 0; i < selector->late.count; i++)
    close_value(selector, selector->late.items[i]);
  selector->late.count = 0;
}

static void select_block(Selector *selector, IrBlockId block) {
  selector->ir_block = block;
  start_block(selector, block);
  if (selector->hoisting) enter_stretch(selector);
  IrValue first = ir_block(selector->ir, block)->first;
  if (block == IR_ENTRY_BLOCK) selector->rules->enter(selector);
  if (inst_of(selector, first)->op == IR_PHI) receive_phis(selector);
  if (inst_of(selector, first)->op == IR_RESULT) land_asm_outputs(selector, first);

  const IrInst *inst;
  for (IrValue value = first; value; value = inst->next) {
    inst = inst_of(selector, value);
    const ValueState *state = &selector->values[value];
    if (UNLIKELY(selector->tracker)) track_instruction(selector, value);
    unsigned traits = ir_op_infos[inst->op].traits;
    if (traits & IR_EFFECT || inst->flags & IR_VOLATILE) {
      turn_to(selector, value, inst);
      if (traits & IR_ENDS_BLOCK) select_late_roots(selector);
      selector->rules->effect(selector, value);
    } else if ((state->uses > 1 || state->marks & USED_AFTER_EFFECT) && !state->reg &&
               !(traits & IR_PINNED)) {
      turn_to(selector, value, inst);
      select_root(selector, value, inst);
    }
  }
  if (selector->hoisting) leave_stretch(selector);
}

// Links the reachable blocks in the IR's order. Block 0 stands before the first.
static void lay_out_blocks(Selector *selector) {
  McBlockId last = 0;
  for (uint32_t i = 0; i < selector->ir->order.count; i++) {
    IrBlockId block = selector->ir->order.items[i];
    if (!selector->order.rank[block]) continue;
    mc_block(selector->function, last)->next = block;
    last = block;
  }
}

// Such a function counts on no more than a word's alignment. Its larger slots, and the stack that
// its callees get, are then aligned at run time like any that ask for more than the ABI gives.
static void distrust_stack_alignment(McFunction *function) {
  const IrFunction *source = function->source;
  bool is_asked =
      source->signature.attributes & IR_REALIGNS_STACK || source->options->realigns_stack;
  if (!is_asked || !target_is_x86(source->options->target)) return;
  McMachine *machine = arena_copy(function->arena, function->machine, sizeof *machine);
  machine->stack_alignment = source->options->target->pointer_size;
  function->machine = machine;
}

static void choose_frame_register(Selector *selector) {
  McFunction *function = selector->function;
  const McMachine *machine = function->machine;
  bool has_pointer = selector->needs_frame_pointer || function->moves_stack_pointer ||
                     function->outgoing_alignment > machine->stack_alignment ||
                     (!selector->ir->options->omits_frame_pointer && !machine->link_register);
  function->frame_register = has_pointer ? machine->frame_pointer : machine->stack_pointer;
  function->allocatable = (machine->registers[MC_GENERAL] | machine->registers[MC_VECTOR]) &
                          ~register_bit(function->frame_register);
}

McFunction *select_instructions(IrFunction *function, const SelectionRules *rules,
                                const McMachine *machine, Diagnostics *diag) {
  Selector *selector = arena_zeroed(function->arena, rules->selector_size);
  selector->ir = function;
  selector->function = mc_function_new(function, machine);
  selector->rules = rules;
  selector->diag = diag;
  selector->loc = function->loc;
  selector->optimises = function->options->level != LEVEL_O0;
  selector->order = ir_find_order(function, function->arena);

  distrust_stack_alignment(selector->function);
  rules->prepare(selector);
  count_uses(selector);
  lay_out_blocks(selector);
  choose_frame_register(selector);
  if (selector->optimises) {
    bind_phis(selector);
    plan_hoisting(selector);
    start_tracking(selector);
  }
  for (uint32_t i = 0; i < selector->order.count; i++)
    select_block(selector, selector->order.blocks[i]);
  rules->finish(selector);
  return selector->function;
}

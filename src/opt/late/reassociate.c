// Reassociation: the terms of a long sum, or of a chain of one bitwise operation, are taken in the
// order in which they become ready. The one that comes last then passes through a single step.
//
// In a loop, what the round before has made counts as late, so a total takes one step a round.
#include "opt/analysis/uses.h"

enum { MOST_TERMS = 8, LOAD_TIME = 4, PRODUCT_TIME = 3, CARRIED_TIME = 12 };

typedef struct {
  IrFunction *function;
  const uint32_t *use_counts;
  uint32_t *ready_at; // by value, in cycles from the start of its block
  bool *is_inner;     // by value: a step of a chain, but not its last
} Reassociator;

typedef struct {
  IrValue terms[MOST_TERMS];
  IrValue steps[MOST_TERMS - 1]; // the last one first
  unsigned step_count;
  unsigned term_count;
} Chain;

static bool is_associative(const IrInst *inst) {
  return (inst->op == IR_ADD || (inst->op >= IR_AND && inst->op <= IR_XOR)) &&
         (inst->type == MT_I32 || inst->type == MT_I64);
}

static uint32_t time_in(const Reassociator *state, IrBlockId block, IrValue value) {
  return ir_inst(state->function, value)->block == block ? state->ready_at[value] : 0;
}

static uint32_t finishing_time(const Reassociator *state, IrInst *inst) {
  if (inst->op == IR_PHI) return CARRIED_TIME;
  uint32_t time = 0;
  IrOperands operands = ir_operands(state->function, inst);
  FOR_EACH_IN(operand, operands.items, operands.count) {
    time = MAX(time, time_in(state, inst->block, operand));
  }
  if (inst->op == IR_LOAD) return time + LOAD_TIME;
  return time + (inst->op == IR_MUL ? PRODUCT_TIME : 1);
}

static void collect(const Reassociator *state, Chain *chain, IrValue step) {
  chain->steps[chain->step_count++] = step;
  for (unsigned i = 0; i < 2; i++) {
    IrValue operand = ir_inst(state->function, step)->values[i];
    if (state->is_inner[operand] && chain->step_count < COUNT_OF(chain->steps))
      collect(state, chain, operand);
    else
      chain->terms[chain->term_count++] = operand;
  }
}

// A constant goes second, where an instruction can hold it.
static void sort_terms(const Reassociator *state, IrBlockId block, Chain *chain) {
  IrValue *terms = chain->terms;
  for (unsigned i = 1; i < chain->term_count; i++) {
    IrValue term = terms[i];
    unsigned at = i;
    for (; at && time_in(state, block, terms[at - 1]) > time_in(state, block, term); at--)
      terms[at] = terms[at - 1];
    terms[at] = term;
  }
  if (ir_op(state->function, terms[0]) != IR_CONST) return;
  IrValue constant = terms[0];
  terms[0] = terms[1];
  terms[1] = constant;
}

static bool reorder(const Reassociator *state, IrValue root) {
  IrFunction *function = state->function;
  IrBlockId block = ir_inst(function, root)->block;
  Chain chain = {0};
  collect(state, &chain, root);
  if (chain.step_count < 2) return false;
  sort_terms(state, block, &chain);
  uint32_t time = time_in(state, block, chain.terms[0]);
  for (unsigned i = 1; i < chain.term_count; i++)
    time = MAX(time, time_in(state, block, chain.terms[i])) + 1;
  if (time >= state->ready_at[root] || ir_op(function, chain.terms[0]) == IR_CONST) return false;

  // The inner steps are made anew, since debug notes may speak of the old values.
  IrBuilder builder = ir_builder_before(function, root);
  IrInst step = {.op = ir_op(function, root), .type = ir_type(function, root), .a = chain.terms[0]};
  for (unsigned i = 1; i + 1 < chain.term_count; i++) {
    step.b = chain.terms[i];
    step.a = ir_append(&builder, step);
  }
  IrInst *last = ir_inst(function, root);
  last->a = step.a;
  last->b = chain.terms[chain.term_count - 1];
  last->flags = 0;
  state->ready_at[root] = time;
  return true;
}

static void mark_inner_steps(const Reassociator *state, const IrInst *inst) {
  for (unsigned i = 0; i < 2; i++) {
    const IrInst *operand = ir_inst(state->function, inst->values[i]);
    state->is_inner[inst->values[i]] = operand->op == inst->op && operand->block == inst->block &&
                                       state->use_counts[inst->values[i]] == 1;
  }
}

bool reassociate(Pass *pass) {
  IrFunction *function = pass->function;
  Reassociator state = {function, count_uses(pass), NEW_BY_VALUE(pass, uint32_t),
                        NEW_BY_VALUE(pass, bool)};
  for (IrValue value = 1; value < function->insts.count; value++)
    if (is_associative(ir_inst(function, value)))
      mark_inner_steps(&state, ir_inst(function, value));
  bool changed = false;
  FOR_EACH_BLOCK(block, pass_order(pass)) {
    IR_FOR_EACH_INST (value, function, block) {
      state.ready_at[value] = finishing_time(&state, ir_inst(function, value));
      if (is_associative(ir_inst(function, value)) && !state.is_inner[value])
        changed |= reorder(&state, value);
    }
  }
  return changed;
}

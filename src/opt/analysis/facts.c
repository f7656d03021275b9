#include "opt/analysis/facts.h"

#include "ir/fold.h"

enum {
  MOST_RELATIONS_READ = 12,
  MOST_CYCLE_MEMBERS = 12,
  DEEPEST_LOOK = 3,
  MOST_REFINED_EDGES = 4
};

Facts facts_new(Pass *pass) {
  Facts facts = {.function = pass->function, .arena = pass->scratch, .tree = pass_dominators(pass)};
  VECTOR_PUSH_IN(facts.arena, &facts.relations, (Relation){0});
  return facts;
}

static NOINLINE void cover_new_values(Facts *facts) {
  enum { SPARE = 64 };
  size_t count = (size_t)facts->function->insts.count + SPARE;
  if (count > facts->of.capacity) VECTOR_RESERVE_IN(facts->arena, &facts->of, count + count / 2);
  memset(facts->of.items + facts->of.count, 0, (count - facts->of.count) * sizeof(Fact));
  facts->of.count = (uint32_t)count;
}

static Fact *fact_of(Facts *facts, IrValue value) {
  if (UNLIKELY(value >= facts->of.count)) cover_new_values(facts);
  return &facts->of.items[value];
}

void facts_define(Facts *facts, IrValue value, Bounds bounds) {
  Fact *fact = fact_of(facts, value);
  fact->bounds = bounds;
  fact->is_known = true;
}

void facts_rewind(Facts *facts, uint32_t mark) {
  while (facts->saved.count > mark) {
    const SavedFact *saved = &VECTOR_POP(&facts->saved);
    facts->of.items[saved->value] = saved->fact;
  }
}

void facts_assume_bounds(Facts *facts, IrValue value, Bounds bounds) {
  VECTOR_PUSH_IN(facts->arena, &facts->saved, (SavedFact){value, *fact_of(facts, value)});
  facts_define(facts, value, bounds);
}

// A test for a range looks like `x + c < n`, unsigned, and one for clear bits like `x & c == 0`.
static void assume_for_operand(Facts *facts, const IrInst *inst, Bounds bounds) {
  if ((inst->op != IR_ADD && inst->op != IR_AND) ||
      !ir_is_integer(ir_inst(facts->function, inst->b)))
    return;
  Bounds right = facts_bounds(facts, inst->b);
  IrValue x = ir_resolved(facts->function, inst->a);
  Bounds shown = bounds_of_type(inst->type);
  if (!ir_inst(facts->function, x)->block) return;
  if (inst->op == IR_AND && !bounds.low && !bounds.high)
    shown.bits = ~right.bits;
  else if (inst->op == IR_ADD && bounds_rule_out_wrap(IR_SUB, inst->type, bounds, right))
    shown = (Bounds){bounds.low - right.low, bounds.high - right.low, UINT64_MAX};
  else
    return;
  facts_assume_bounds(facts, x, bounds_assuming(facts_bounds(facts, x), IR_EQ, shown));
}

static void assume_one_side(Facts *facts, IrCondition condition, IrValue a, IrValue b) {
  const IrInst *inst = ir_inst(facts->function, a);
  if (!inst->block) return;
  Bounds bounds = facts_bounds(facts, a);
  if (has_bounds(inst->type)) bounds = bounds_assuming(bounds, condition, facts_bounds(facts, b));
  facts_assume_bounds(facts, a, bounds);
  Fact *fact = &facts->of.items[a];
  VECTOR_PUSH_IN(facts->arena, &facts->relations, (Relation){b, condition, fact->relations});
  fact->relations = facts->relations.count - 1;

  assume_for_operand(facts, inst, bounds);
}

static void assume_truth(Facts *facts, IrValue value, bool is_true, unsigned depth) {
  value = ir_resolved(facts->function, value);
  const IrInst *inst = ir_inst(facts->function, value);
  if (!inst->block || !has_bounds(inst->type)) return;
  Bounds bounds = facts_bounds(facts, value);
  bool is_open_test = bounds.low == 0 && bounds.high == 1;
  facts_assume_bounds(facts, value,
                      is_open_test
                          ? bounds_exactly(is_true)
                          : bounds_assuming(bounds, is_true ? IR_NE : IR_EQ, bounds_exactly(0)));
  if (inst->op == IR_COMPARE && inst->condition < IR_FEQ) {
    IrCondition condition = is_true ? inst->condition : ir_inverted(inst->condition);
    IrValue a = ir_resolved(facts->function, inst->a);
    IrValue b = ir_resolved(facts->function, inst->b);
    assume_one_side(facts, condition, a, b);
    assume_one_side(facts, ir_swapped(condition), b, a);
  } else if (inst->op == (is_true ? IR_AND : IR_OR) && depth < DEEPEST_LOOK) {
    assume_truth(facts, inst->a, is_true, depth + 1);
    assume_truth(facts, inst->b, is_true, depth + 1);
  }
}

static void assume_case(Facts *facts, const IrInst *terminator, uint32_t successor) {
  enum { MOST_CASES_READ = 64 };
  const IrCaseVector *cases = &facts->function->switches.items[terminator->b];
  IrValue value = ir_resolved(facts->function, terminator->a);
  if (!successor || cases->count > MOST_CASES_READ || !ir_inst(facts->function, value)->block)
    return;
  Bounds range = {INT64_MAX, INT64_MIN, UINT64_MAX};
  for (uint32_t i = 0; i < cases->count; i++) {
    if (cases->items[i].successor != successor) continue;
    range.low = MIN(range.low, cases->items[i].low);
    range.high = cases->items[i].high;
  }
  facts_assume_bounds(facts, value, bounds_assuming(facts_bounds(facts, value), IR_EQ, range));
}

void facts_assume_edge(Facts *facts, IrBlockId from, uint32_t successor) {
  const IrInst *terminator = ir_terminator(facts->function, from);
  if (terminator->op == IR_BRANCH) assume_truth(facts, terminator->a, successor == 0, 0);
  if (terminator->op == IR_SWITCH) assume_case(facts, terminator, successor);
}

void facts_enter_block(Facts *facts, IrBlockId block) {
  while (facts->scopes.count &&
         !ir_dominates(facts->tree, VECTOR_LAST(&facts->scopes).block, block))
    facts_rewind(facts, VECTOR_POP(&facts->scopes).mark);
  VECTOR_PUSH_IN(facts->arena, &facts->scopes, (FactScope){block, facts_mark(facts)});
  const IrEdgeVector *predecessors = &ir_block(facts->function, block)->predecessors;
  const IrEdge *entry = NULL;
  for (uint32_t i = 0; i < predecessors->count; i++) {
    if (ir_dominates(facts->tree, block, predecessors->items[i].block)) continue;
    if (entry) return;
    entry = &predecessors->items[i];
  }
  if (entry) facts_assume_edge(facts, entry->block, entry->index);
}

Answer facts_decide(const Facts *facts, IrCondition condition, IrValue a, IrValue b) {
  if (condition >= IR_FEQ) return ANSWER_UNKNOWN;
  Orderings possible = a == b ? orderings_accepted(IR_EQ) : ALL_ORDERINGS;
  if (has_bounds(ir_type(facts->function, a)))
    possible &= orderings_possible(facts_bounds(facts, a), facts_bounds(facts, b));
  if (ir_is_never_null(facts->function, a) && facts_bounds(facts, b).bits == 0)
    possible &= orderings_accepted(IR_NE);
  uint32_t next = a < facts->of.count ? facts->of.items[a].relations : 0;
  for (unsigned i = 0; next && i < MOST_RELATIONS_READ; i++) {
    const Relation *relation = &facts->relations.items[next];
    if (relation->other == b) possible &= orderings_accepted(relation->condition);
    next = relation->earlier;
  }
  Orderings accepted = orderings_accepted(condition);
  return !(possible & accepted) ? ANSWER_NO : possible & ~accepted ? ANSWER_UNKNOWN : ANSWER_YES;
}

static bool is_computed_from_integers(const IrFunction *function, const IrInst *inst) {
  bool is_arithmetic = inst->op >= IR_ADD && inst->op <= IR_POPCOUNT && inst->op != IR_OFFSET;
  bool is_resize = inst->op >= IR_TRUNC && inst->op <= IR_ZEXT;
  return (is_arithmetic || is_resize) && has_bounds(inst->type) &&
         has_bounds(ir_type(function, inst->a));
}

Bounds facts_derive(const Facts *facts, const IrInst *inst) {
  if (!has_bounds(inst->type)) return bounds_of_type(inst->type);
  if (inst->op == IR_COMPARE || inst->op == IR_OVERFLOWS || inst->op == IR_IS_CONSTANT) {
    Answer answer = inst->op == IR_COMPARE ? facts_decide(facts, inst->condition, inst->a, inst->b)
                                           : ANSWER_UNKNOWN;
    return answer == ANSWER_UNKNOWN ? (Bounds){0, 1, 1} : bounds_exactly(answer);
  }
  if (inst->op == IR_SELECT) {
    Bounds test = facts_bounds(facts, inst->a);
    if (test.low == test.high) return facts_bounds(facts, test.low ? inst->b : inst->c);
    return bounds_union(facts_bounds(facts, inst->b), facts_bounds(facts, inst->c));
  }
  if (!is_computed_from_integers(facts->function, inst)) return bounds_of_type(inst->type);
  IrValue b = ir_op_infos[inst->op].value_count > 1 ? inst->b : inst->a;
  Bounds bounds = bounds_of_operation(inst, ir_type(facts->function, inst->a),
                                      facts_bounds(facts, inst->a), facts_bounds(facts, b));
  bool is_distance = inst->op == IR_SUB && inst->flags & IR_NO_SIGNED_WRAP &&
                     facts_decide(facts, IR_SGE, inst->a, inst->b) == ANSWER_YES;
  return is_distance ? bounds_assuming(bounds, IR_SGE, bounds_exactly(0)) : bounds;
}

static bool is_settled(const Facts *facts, IrValue value) {
  return !ir_inst(facts->function, value)->block ||
         (value < facts->of.count && facts->of.items[value].is_known);
}

// For a value that the walk has not reached yet.
static Bounds look_ahead(const Facts *facts, IrValue value, unsigned depth) {
  value = ir_resolved(facts->function, value);
  const IrInst *inst = ir_inst(facts->function, value);
  if (inst->op == IR_COMPARE) return (Bounds){0, 1, 1};
  if (is_settled(facts, value) || depth == DEEPEST_LOOK ||
      !is_computed_from_integers(facts->function, inst))
    return facts_bounds(facts, value);
  Bounds a = look_ahead(facts, inst->a, depth + 1);
  Bounds b = ir_op_infos[inst->op].value_count > 1 ? look_ahead(facts, inst->b, depth + 1) : a;
  return bounds_of_operation(inst, ir_type(facts->function, inst->a), a, b);
}

Bounds facts_glance(IrFunction *function, IrValue value) {
  const Facts none = {.function = function};
  const IrInst *inst = ir_inst(function, value);
  if (inst->op != IR_PHI) return look_ahead(&none, value, 0);
  Bounds bounds = {INT64_MAX, INT64_MIN, 0};
  FOR_EACH_IN(operand, ir_phi_operands(function, value), inst->c) {
    bounds = bounds_union(bounds, look_ahead(&none, operand, 1));
  }
  return bounds;
}

// The values that carry a phi round a loop. If all they do to it is add constants of one sign,
// with no wrapping, the values that enter the cycle bound it on the other side.
typedef struct {
  IrValue members[MOST_CYCLE_MEMBERS];
  uint32_t count;
  Bounds entering;
  uint64_t step_bits;
  bool rises;
  bool falls;
} Cycle;

static void follow_cycle(const Facts *facts, Cycle *cycle, IrValue value) {
  const IrFunction *function = facts->function;
  value = ir_resolved(function, value);
  for (uint32_t i = 0; i < cycle->count; i++)
    if (cycle->members[i] == value) return;
  IrInst *inst = ir_inst(function, value);
  bool is_step = inst->op == IR_ADD && ir_is_integer(ir_inst(function, inst->b));
  bool is_choice = (inst->op == IR_PHI && inst->c <= MOST_CYCLE_MEMBERS) || inst->op == IR_SELECT;
  if (is_settled(facts, value) || cycle->count == MOST_CYCLE_MEMBERS || !(is_step || is_choice)) {
    cycle->entering = bounds_union(cycle->entering, look_ahead(facts, value, 0));
    return;
  }
  cycle->members[cycle->count++] = value;
  if (is_step) {
    int64_t step = ir_inst(function, inst->b)->bits;
    bool may_wrap = !(inst->flags & IR_NO_SIGNED_WRAP);
    cycle->rises |= step > 0 || may_wrap;
    cycle->falls |= step < 0 || may_wrap;
    cycle->step_bits |= (uint64_t)step;
    follow_cycle(facts, cycle, inst->a);
    return;
  }
  IrOperands operands = ir_operands(function, inst);
  for (uint32_t i = inst->op == IR_SELECT; i < operands.count; i++)
    follow_cycle(facts, cycle, operands.items[i]);
}

// Looks through a block that only jumps to the branch before it.
Bounds facts_bounds_on_edge(Facts *facts, IrValue value, IrEdge edge) {
  if (!ir_inst(facts->function, value)->block) return facts_bounds(facts, value);
  const IrBlock *from = ir_block(facts->function, edge.block);
  if (from->first == from->last && from->successors.count == 1 && from->predecessors.count == 1)
    edge = from->predecessors.items[0];
  uint32_t mark = facts_mark(facts);
  facts_assume_edge(facts, edge.block, edge.index);
  Bounds bounds = facts_bounds(facts, value);
  facts_rewind(facts, mark);
  return bounds;
}

static Bounds bounds_by_operands(Facts *facts, IrValue phi) {
  const IrInst *inst = ir_inst(facts->function, phi);
  Bounds any = bounds_of_type(inst->type);
  if (!has_bounds(inst->type)) return any;
  const IrEdgeVector *edges = &ir_block(facts->function, inst->block)->predecessors;
  Cycle cycle = {.members = {phi}, .count = 1, .entering = {INT64_MAX, INT64_MIN, 0}};
  for (uint32_t i = 0; i < inst->c; i++) {
    IrValue operand = ir_resolved(facts->function, ir_phi_operands(facts->function, phi)[i]);
    if (inst->c <= MOST_REFINED_EDGES && is_settled(facts, operand))
      cycle.entering =
          bounds_union(cycle.entering, facts_bounds_on_edge(facts, operand, edges->items[i]));
    else
      follow_cycle(facts, &cycle, operand);
    if (cycle.entering.low == any.low && cycle.entering.high == any.high) return any;
  }
  Bounds bounds = cycle.entering;
  if (bounds.low > bounds.high) return any;
  if (!cycle.step_bits) return bounds;
  uint64_t bits = bounds.bits | cycle.step_bits;
  bounds = (Bounds){cycle.falls ? any.low : bounds.low, cycle.rises ? any.high : bounds.high,
                    bits | -bits};
  return bounds_assuming(bounds, IR_EQ, any);
}

Bounds facts_derive_phi(Facts *facts, IrValue phi) {
  Bounds bounds = bounds_by_operands(facts, phi);
  return ir_inst(facts->function, phi)->flags & IR_NON_NEGATIVE
             ? bounds_assuming(bounds, IR_SGE, bounds_exactly(0))
             : bounds;
}

int64_t facts_forced_successor(const Facts *facts, const IrInst *terminator, Bounds operand) {
  if (terminator->op == IR_JUMP) return 0;
  if (terminator->op != IR_BRANCH && terminator->op != IR_SWITCH) return -1;
  if (terminator->op == IR_BRANCH && (operand.low > 0 || operand.high < 0)) return 0;
  if (operand.low != operand.high) return -1;
  if (terminator->op == IR_BRANCH) return 1;
  return ir_switch_successor(&facts->function->switches.items[terminator->b], operand.low);
}

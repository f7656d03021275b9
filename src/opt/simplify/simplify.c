// The simplifier: one walk down the dominator tree that folds constants, applies the algebraic
// rules, uses what the branches above have shown, and reuses a dominating equal value.
#include "ir/fold.h"
#include "opt/analysis/bytes.h"
#include "opt/analysis/uses.h"
#include "opt/simplify/simplifier.h"
#include "opt/unit.h"

enum { DEEPEST_REWRITE = 12, DEEPEST_RELEASE = 4, LONGEST_NUMBERED_LIST = 16 };

// ---- Use counts

static uint32_t *use_count(Simplifier *simplifier, IrValue value) {
  IndexVector *counts = &simplifier->use_counts;
  while (value >= counts->count) VECTOR_PUSH_IN(simplifier->pass->scratch, counts, 0);
  return &counts->items[value];
}

static void release_operands(Simplifier *simplifier, IrValue value, unsigned depth) {
  const IrInst *inst = ir_inst(simplifier->function, value);
  for (unsigned i = 0; i < ir_op_infos[inst->op].value_count; i++) {
    uint32_t *count = use_count(simplifier, inst->values[i]);
    if (*count && --*count == 0 && depth < DEEPEST_RELEASE)
      release_operands(simplifier, inst->values[i], depth + 1);
  }
}

void replace_value(Simplifier *simplifier, IrValue value, IrValue replacement) {
  uint32_t count = *use_count(simplifier, value);
  *use_count(simplifier, replacement) += count;
  release_operands(simplifier, value, 0);
  ir_replace(simplifier->function, value, replacement);
  simplifier->changed = true;
}

// ---- Value numbering

// The same for either order of `a` and `b`.
static uint32_t hash_inst(const IrFunction *function, const IrInst *inst) {
  uint64_t hash = (uint64_t)inst->op << 40 | (uint64_t)inst->type << 48;
  if (ir_op_is(inst->op, IR_LIST)) {
    if (inst->op == IR_PHI) hash += inst->block;
    for (uint32_t i = 0; i < inst->c; i++)
      hash = hash_mix(hash, function->lists.items[inst->b + i]);
  } else {
    hash = hash_mix(hash + inst->c, (uint64_t)MIN(inst->a, inst->b) << 32 | MAX(inst->a, inst->b));
  }
  return (uint32_t)(hash_mix(0, hash) >> 32);
}

static bool are_equal(const IrFunction *function, const IrInst *one, const IrInst *other) {
  if (one->op != other->op || one->type != other->type || one->c != other->c) return false;
  if (ir_op_is(one->op, IR_LIST)) {
    const IrValue *lists = function->lists.items;
    return (one->op != IR_PHI || one->block == other->block) &&
           memcmp(lists + one->b, lists + other->b, one->c * sizeof *lists) == 0;
  }
  if (one->a == other->a && one->b == other->b && one->detail == other->detail) return true;
  if (one->a != other->b || one->b != other->a) return false;
  return one->op == IR_COMPARE ? one->condition == ir_swapped(other->condition)
                               : ir_op_is(one->op, IR_COMMUTES);
}

static void resize_table(Simplifier *simplifier, uint32_t least_size) {
  const Numbered *old = simplifier->numbered;
  uint32_t old_size = old ? simplifier->numbered_mask + 1 : 0;
  uint32_t mask = simplifier->numbered_mask = (2U << floor_log2(least_size)) - 1;
  Numbered *entries = simplifier->numbered =
      ARENA_ARRAY(simplifier->pass->scratch, Numbered, mask + 1);
  for (uint32_t i = 0; i < old_size; i++) {
    uint32_t at = old[i].hash & mask;
    while (old[i].value && entries[at].value) at = (at + 1) & mask;
    if (old[i].value) entries[at] = old[i];
  }
}

// In normal form, the operands that an instruction lacks are 0.
static IrValue newest_operand(const IrFunction *function, const IrInst *inst) {
  if (!ir_op_is(inst->op, IR_LIST)) return MAX(MAX(inst->a, inst->b), inst->c);
  IrValue newest = 0;
  FOR_EACH_IN(operand, function->lists.items + inst->b, inst->c) { newest = MAX(newest, operand); }
  return newest;
}

// Returns where an equal instruction is recorded, or else an empty place for it.
static IrValue *find_entry(Simplifier *simplifier, const IrInst *inst) {
  const IrFunction *function = simplifier->function;
  IrValue newest = newest_operand(function, inst);
  if (newest < simplifier->old_value_count) {
    FirstUsers *users = &simplifier->first_numbered[newest];
    for (IrValue *entry = users->values; entry < users->values + COUNT_OF(users->values); entry++)
      if (!*entry || are_equal(function, ir_inst(function, *entry), inst)) return entry;
  }
  if (simplifier->numbered_count >= simplifier->numbered_mask / 4 * 3)
    resize_table(simplifier, simplifier->numbered_mask + 1);
  uint32_t hash = hash_inst(function, inst);
  for (uint32_t at = hash;; at++) {
    Numbered *entry = &simplifier->numbered[at & simplifier->numbered_mask];
    if (!entry->value) {
      entry->hash = hash;
      simplifier->numbered_count++;
      return &entry->value;
    }
    if (entry->hash == hash && are_equal(function, ir_inst(function, entry->value), inst))
      return &entry->value;
  }
}

// Returns a dominating value that equals `inst`. Failing that, `value` takes its place in the
// table: the walk never comes back to a subtree that it has left.
static IrValue number(Simplifier *simplifier, const IrInst *inst, IrValue value) {
  // After a second return from setjmp, only memory can be trusted.
  if (simplifier->function->calls_returns_twice) return 0;
  IrValue *entry = find_entry(simplifier, inst);
  IrBlockId home = ir_inst(simplifier->function, *entry)->block;
  if (home && ir_dominates(simplifier->facts.tree, home, simplifier->builder.block)) return *entry;
  *entry = value;
  return 0;
}

// ---- Applying the rules

static IrValue apply_rules(Simplifier *simplifier, IrInst inst) {
  if (inst.op == IR_SELECT) return simplify_select(simplifier, inst);
  if (inst.op >= IR_FADD && inst.op <= IR_FSQRT) return simplify_float(simplifier, inst);
  if (inst.op >= IR_TRUNC && inst.op <= IR_PAIR) return simplify_conversion(simplifier, inst);
  if (mt_is_vector(inst.type) || inst.op == IR_EXTRACT) return simplify_vector(simplifier, inst);
  switch (inst.op) {
  case IR_OFFSET:
    return simplify_address(simplifier, inst);
  case IR_AND ... IR_XOR:
  case IR_NOT:
  case IR_BSWAP:
    return simplify_logic(simplifier, inst);
  case IR_SHL ... IR_ROTR:
    return simplify_shift(simplifier, inst);
  case IR_COMPARE:
  case IR_OVERFLOWS:
    return simplify_comparison(simplifier, inst);
  case IR_OBJECT_SIZE:
  case IR_IS_CONSTANT:
    return answer_if_known(simplifier, inst);
  default:
    return inst.op <= IR_ABS ? simplify_arithmetic(simplifier, inst) : 0;
  }
}

// Arithmetic may take an undefined operand to be anything, and zero folds best.
static void put_in_normal_form(Simplifier *simplifier, IrInst *inst) {
  unsigned count = ir_op_infos[inst->op].value_count;
  for (unsigned i = count; i < COUNT_OF(inst->values); i++) inst->values[i] = 0;
  if (inst->op > IR_PAIR || inst->op == IR_SELECT) return;
  for (unsigned i = 0; i < count; i++)
    if (op_of(simplifier, inst->values[i]) == IR_UNDEF && inst->op != IR_BITCAST)
      inst->values[i] = constant(simplifier, type_of(simplifier, inst->values[i]), 0);
  if (count != 2 || op_of(simplifier, inst->a) != IR_CONST) return;
  if (inst->op == IR_COMPARE) inst->condition = ir_swapped(inst->condition);
  if (inst->op == IR_COMPARE || ir_op_is(inst->op, IR_COMMUTES)) *inst = commuted(*inst);
}

// Returns a better value than `inst`, or else 0 and its bounds.
static IrValue rewrite(Simplifier *simplifier, IrInst *inst, Bounds *bounds) {
  put_in_normal_form(simplifier, inst);
  IrValue result =
      op_of(simplifier, inst->a) == IR_CONST ? ir_fold(simplifier->function, *inst) : 0;
  if (result) return result;
  *bounds = facts_derive(&simplifier->facts, inst);
  if (bounds->low == bounds->high) return constant(simplifier, inst->type, (uint64_t)bounds->low);
  if (simplifier->depth == DEEPEST_REWRITE) return 0;
  simplifier->depth++;
  result = apply_rules(simplifier, *inst);
  simplifier->depth--;
  return result;
}

IrValue make(Simplifier *simplifier, IrInst inst) {
  Bounds bounds;
  IrValue value = rewrite(simplifier, &inst, &bounds);
  if (!value) value = number(simplifier, &inst, simplifier->function->insts.count);
  if (value) return value;
  value = ir_append(&simplifier->builder, inst);
  facts_define(&simplifier->facts, value, bounds);
  for (unsigned i = 0; i < ir_op_infos[inst.op].value_count; i++)
    ++*use_count(simplifier, inst.values[i]);
  return value;
}

IrValue make_flagged(Simplifier *simplifier, IrOp op, IrValue a, IrValue b, unsigned flags) {
  MachineType type = type_of(simplifier, a);
  return make(simplifier,
              (IrInst){.op = op, .type = type, .flags = (uint8_t)flags, .a = a, .b = b});
}

IrValue make_binary(Simplifier *simplifier, IrOp op, IrValue a, IrValue b) {
  return make_flagged(simplifier, op, a, b, 0);
}

IrValue make_with_constant(Simplifier *simplifier, IrOp op, IrValue a, uint64_t b) {
  MachineType type = type_of(simplifier, a);
  if (op >= IR_SHL && op <= IR_ROTR && !has_bounds(type)) type = MT_I32;
  return make_binary(simplifier, op, a, constant(simplifier, type, b));
}

IrValue make_unary(Simplifier *simplifier, IrOp op, IrValue a) {
  return make_binary(simplifier, op, a, 0);
}

IrValue make_conversion(Simplifier *simplifier, IrOp op, MachineType type, IrValue a) {
  if (type_of(simplifier, a) == type) return a;
  return make(simplifier, (IrInst){.op = op, .type = type, .a = a});
}

IrValue make_resized(Simplifier *simplifier, IrOp extension, MachineType type, IrValue a) {
  return make_conversion(simplifier, type < type_of(simplifier, a) ? IR_TRUNC : extension, type, a);
}

IrValue make_comparison(Simplifier *simplifier, IrCondition condition, IrValue a, IrValue b) {
  return make(simplifier,
              (IrInst){.op = IR_COMPARE, .type = MT_I32, .condition = condition, .a = a, .b = b});
}

IrValue make_test(Simplifier *simplifier, IrCondition condition, IrValue a, uint64_t b) {
  return make_comparison(simplifier, condition, a, constant(simplifier, type_of(simplifier, a), b));
}

IrValue make_select(Simplifier *simplifier, IrValue test, IrValue if_true, IrValue if_false) {
  MachineType type = type_of(simplifier, if_true);
  return make(simplifier,
              (IrInst){.op = IR_SELECT, .type = type, .a = test, .b = if_true, .c = if_false});
}

// ---- The walk

static inline bool is_known_exactly(const Facts *facts, IrValue value) {
  if (value >= facts->of.count) return false;
  const Fact *fact = &facts->of.items[value];
  return fact->is_known & (fact->bounds.low == fact->bounds.high);
}

// Making a constant can move the operands.
static void update_operands(Simplifier *simplifier, IrValue value) {
  IrFunction *function = simplifier->function;
  IrOperands operands = ir_operands(function, ir_inst(function, value));
  for (uint32_t i = 0; i < operands.count; i++) {
    IrValue operand = ir_resolved(function, operands.items[i]);
    if (UNLIKELY(is_known_exactly(&simplifier->facts, operand))) {
      operand = constant(simplifier, type_of(simplifier, operand),
                         (uint64_t)facts_bounds(&simplifier->facts, operand).low);
      operands = ir_operands(function, ir_inst(function, value));
      simplifier->changed = true;
    }
    operands.items[i] = operand;
  }
}

// The one value that a phi can have, or 0. An undefined operand may be taken to equal the others,
// if those are there to be had on its path.
static IrValue only_operand(const Simplifier *simplifier, IrValue phi) {
  IrFunction *function = simplifier->function;
  IrInst inst = inst_of(simplifier, phi);
  IrValue only = 0;
  bool has_undefined = false;
  FOR_EACH_IN(operand, ir_phi_operands(function, phi), inst.c) {
    has_undefined |= op_of(simplifier, operand) == IR_UNDEF;
    if (operand == phi || operand == only || op_of(simplifier, operand) == IR_UNDEF) continue;
    if (only) return 0;
    only = operand;
  }
  if (!only) return ir_undef(function, inst.type);
  const IrDominators *tree = simplifier->facts.tree;
  IrBlockId home = ir_inst(function, only)->block;
  if (!home) return only;
  if (tree->nodes[home].start >= tree->nodes[inst.block].start) return 0;
  return !has_undefined || ir_dominates(tree, home, inst.block) ? only : 0;
}

static void visit_phi(Simplifier *simplifier, IrValue phi) {
  IrInst *inst = ir_inst(simplifier->function, phi);
  ir_resolve_operands(simplifier->function, inst);
  bool is_short = inst->c <= LONGEST_NUMBERED_LIST;
  IrValue result = only_operand(simplifier, phi);
  if (!result) {
    Bounds bounds = facts_derive_phi(&simplifier->facts, phi);
    facts_define(&simplifier->facts, phi, bounds);
    if (bounds.low == bounds.high)
      result = constant(simplifier, type_of(simplifier, phi), (uint64_t)bounds.low);
  }
  if (!result && is_short) result = number(simplifier, ir_inst(simplifier->function, phi), phi);
  if (result) replace_value(simplifier, phi, result);
}

static void visit_pure(Simplifier *simplifier, IrValue value) {
  IrInst inst = inst_of(simplifier, value);
  Bounds bounds;
  IrValue result = rewrite(simplifier, &inst, &bounds);
  if (!result) {
    IrInst *kept = ir_inst(simplifier->function, value);
    kept->detail = inst.detail;
    memcpy(kept->values, inst.values, sizeof inst.values);
    result = number(simplifier, kept, value);
  }
  if (!result) {
    facts_define(&simplifier->facts, value, bounds);
    return;
  }
  if (ir_is_integer(ir_inst(simplifier->function, result)) && inst.op != IR_COMPARE)
    REMARK_DONE(simplifier->pass, inst.loc, "value folded to the constant %lld",
                (long long)ir_inst(simplifier->function, result)->bits);
  replace_value(simplifier, value, result);
}

// A call that reads and writes nothing gives what an equal one gave. Returns whether it did.
static bool reuse_call(Simplifier *simplifier, IrValue call) {
  IrFunction *function = simplifier->function;
  const IrInst *inst = ir_inst(function, call);
  IrValue result = inst->next;
  if (ir_op(function, result) != IR_RESULT || inst->c > LONGEST_NUMBERED_LIST ||
      call_signature(function, inst)->abi.result_count != 1)
    return false;
  Effects effects = call_effects(simplifier->pass, inst);
  if (effects.kinds_read || effects.kinds_written) return false;
  IrValue earlier = number(simplifier, inst, call);
  IrValue earlier_result = earlier ? ir_inst(function, earlier)->next : 0;
  if (ir_op(function, earlier_result) != IR_RESULT ||
      ir_type(function, earlier_result) != ir_type(function, result))
    return false;
  replace_value(simplifier, result, earlier_result);
  ir_remove(function, call);
  return true;
}

static void visit(Simplifier *simplifier, IrValue value) {
  IrOp op = op_of(simplifier, value);
  simplifier->builder = ir_builder_before(simplifier->function, value);
  if (op == IR_PHI) {
    visit_phi(simplifier, value);
    return;
  }
  if (op == IR_NONE) return;
  update_operands(simplifier, value);
  if (!ir_op_is(op, IR_READS | IR_EFFECT | IR_PINNED)) {
    visit_pure(simplifier, value);
    return;
  }
  if (op == IR_RESULT)
    facts_define(&simplifier->facts, value,
                 result_bounds(simplifier->pass, ir_inst(simplifier->function, value)));
  else if (type_of(simplifier, value) != MT_VOID)
    facts_define(&simplifier->facts, value, bounds_of_type(type_of(simplifier, value)));
  if (op == IR_CALL)
    simplifier->changed |= simplify_call(simplifier, value) || reuse_call(simplifier, value);
  else if (op >= IR_LOAD && op <= IR_FILL)
    simplifier->changed |= simplify_access(simplifier, value);
  else if (op == IR_BRANCH || op == IR_SWITCH)
    simplifier->changed |= simplify_terminator(simplifier, value);
}

static bool is_still_reached(const Simplifier *simplifier, IrBlockId block) {
  const IrEdgeVector *predecessors = &ir_block(simplifier->function, block)->predecessors;
  for (uint32_t i = 0; i < predecessors->count; i++)
    if (!ir_dominates(simplifier->facts.tree, block, predecessors->items[i].block)) return true;
  return block == IR_ENTRY_BLOCK;
}

// Taking edges away leaves the old dominators true, so the walk can go on with them.
bool simplify(Pass *pass) {
  IrFunction *function = pass->function;
  Simplifier simplifier = {.pass = pass, .function = function, .facts = facts_new(pass)};
  const IrDominators *tree = simplifier.facts.tree;
  uint32_t block_count = pass_order(pass)->count;
  simplifier.use_counts =
      (IndexVector){count_uses(pass), function->insts.count, function->insts.count};
  simplifier.first_numbered = NEW_BY_VALUE(pass, FirstUsers);
  simplifier.old_value_count = function->insts.count;
  resize_table(&simplifier, function->insts.count / 16 + 4);
  for (uint32_t i = 0; i < block_count;) {
    IrBlockId block = tree->preorder[i];
    if (!is_still_reached(&simplifier, block)) {
      while (i < tree->nodes[block].end) ir_clear_block(function, tree->preorder[i++]);
      continue;
    }
    facts_enter_block(&simplifier.facts, block);
    IR_FOR_EACH_INST (value, function, block) {
      visit(&simplifier, value);
    }
    i++;
  }
  return simplifier.changed;
}

// Invariant motion: what is the same in every round is computed once, before the loop. A place that
// the loop keeps storing to, and that nothing else in it can touch, is kept in a variable
// meanwhile.
#include "opt/analysis/alias.h"
#include "opt/analysis/frequency.h"
#include "opt/loop/loop.h"
#include "opt/scalar/speculate.h"
#include "opt/unit.h"

enum { MOST_WRITES = 64, MOST_ACCESSES = 160, MOST_PROMOTED = 8 };

typedef struct {
  Pass *pass;
  IrFunction *function;
  const IrDominators *tree;
  Aliases aliases;
  const Loop *loop;
  IndexVector accesses; // the loop's, or just those that may write
} Hoister;

static void gather_accesses(Hoister *hoister, bool with_loads) {
  hoister->accesses.count = 0;
  FOR_EACH_BLOCK(block, hoister->loop) {
    IR_FOR_EACH_INST (value, hoister->function, block) {
      IrOp op = ir_op(hoister->function, value);
      if (touches_memory(op) && (with_loads || op != IR_LOAD))
        VECTOR_PUSH_IN(hoister->pass->scratch, &hoister->accesses, value);
    }
  }
}

static bool is_written_in_loop(const Hoister *hoister, const Place *place) {
  if (place->kind == OBJECT_CONSTANT) return false;
  if (hoister->accesses.count > MOST_WRITES) return true;
  FOR_EACH_IN(access, hoister->accesses.items, hoister->accesses.count) {
    if (may_write(&hoister->aliases, ir_inst(hoister->function, access), place)) return true;
  }
  return false;
}

static bool has_invariant_operands(const Loop *loop, IrInst *inst) {
  IrOperands operands = ir_operands(loop->function, inst);
  FOR_EACH_IN(operand, operands.items, operands.count) {
    if (!is_invariant(loop, operand)) return false;
  }
  return true;
}

static bool call_is_invariant(const Hoister *hoister, const IrInst *call, bool is_sure) {
  Effects effects = call_effects(hoister->pass, call);
  if (effects.kinds_written || !effects.always_returns) return false;
  if (!effects.kinds_read) return is_sure || call->c == 1;
  FOR_EACH_IN(access, hoister->accesses.items, hoister->accesses.count) {
    const IrInst *inst = ir_inst(hoister->function, access);
    if (inst->op != IR_CALL || hoister->accesses.count > MOST_WRITES ||
        call_effects(hoister->pass, inst).kinds_written)
      return false;
  }
  return is_sure;
}

// `is_sure` says that the instruction runs whenever the loop is entered.
static bool can_hoist(const Hoister *hoister, IrInst *inst, bool is_sure) {
  if (ir_op_is(inst->op, IR_PINNED) || inst->flags & IR_VOLATILE ||
      !has_invariant_operands(hoister->loop, inst))
    return false;
  if (inst->op == IR_CALL) return call_is_invariant(hoister, inst, is_sure);
  if (inst->op != IR_LOAD)
    return is_sure ? !ir_op_is(inst->op, IR_EFFECT) : can_speculate(hoister->function, inst);
  if (!is_sure && !is_always_readable(hoister->function, inst->a, mt_size(inst->type)))
    return false;
  Place place = place_of(&hoister->aliases, inst);
  return !is_written_in_loop(hoister, &place);
}

// Returns the instruction that followed it and its results.
static IrValue hoist(const Hoister *hoister, IrValue value, bool is_sure) {
  IrFunction *function = hoister->function;
  IrValue end = ir_block(function, hoister->loop->preheader)->last;
  do {
    IrValue next = ir_inst(function, value)->next;
    (is_sure ? ir_move_before : speculate_before)(function, value, end);
    // A breakpoint on its line belongs inside the loop. A call keeps its line for backtraces.
    if (ir_op(function, value) != IR_CALL)
      ir_inst(function, value)->loc = ir_inst(function, end)->loc;
    value = next;
  } while (ir_op(function, value) == IR_RESULT);
  return value;
}

// Whether a block runs in the first round unless something before it in the loop's order stops
// that.
static bool is_on_every_round(const Hoister *hoister, IrBlockId block) {
  const Loop *loop = hoister->loop;
  return block == loop->header || (loop->latch && ir_dominates(hoister->tree, block, loop->latch));
}

// What an inner loop could give up is already in its preheader, which is a block of this one.
static bool hoist_from_loop(Hoister *hoister) {
  IrFunction *function = hoister->function;
  const Loop *loop = hoister->loop;
  float entries = ir_block(function, loop->preheader)->frequency;
  bool may_have_stopped = false;
  bool changed = false;
  gather_accesses(hoister, false);
  FOR_EACH_BLOCK(block, loop) {
    bool is_own = loop->forest->loop_of[block] == loop->index;
    bool is_worthwhile = is_own && ir_block(function, block)->frequency >= entries;
    may_have_stopped |= !is_own;
    for (IrValue value = ir_block(function, block)->first; value;) {
      IrInst *inst = ir_inst(function, value);
      bool is_sure = !may_have_stopped && is_on_every_round(hoister, block);
      if (is_worthwhile && can_hoist(hoister, inst, is_sure)) {
        value = hoist(hoister, value, is_sure);
        changed = true;
        continue;
      }
      may_have_stopped = may_have_stopped || may_not_continue(hoister->pass, inst);
      if (may_have_stopped && !is_worthwhile) break;
      value = inst->next;
    }
    may_have_stopped |= leaves_loop(loop, block);
  }
  return changed;
}

bool hoist_invariants(Pass *pass) {
  Loops loops = find_loops(pass);
  if (!loops.count) return false;
  estimate_frequencies(pass);
  Hoister hoister = {pass, pass->function, pass_dominators(pass), .aliases = find_aliases(pass)};
  bool changed = false;
  for (uint32_t i = 0; i < loops.count; i++) {
    hoister.loop = &loops.items[i];
    changed |= hoist_from_loop(&hoister);
  }
  return changed;
}

// A place to keep in a variable, and its loads and stores.
typedef struct {
  const Loop *loop;
  IrInst store;
  IndexVector accesses;
} Promotion;

typedef VECTOR(Promotion) Promotions;

static bool plan_promotion(const Hoister *hoister, Promotion *promotion) {
  const IrFunction *function = hoister->function;
  Place place = place_of(&hoister->aliases, &promotion->store);
  FOR_EACH_IN(access, hoister->accesses.items, hoister->accesses.count) {
    const IrInst *inst = ir_inst(function, access);
    if (inst->op <= IR_STORE && inst->a == promotion->store.a && is_plain_access(inst) &&
        ir_accessed_type(function, inst) == ir_accessed_type(function, &promotion->store)) {
      if (inst->c != promotion->store.c) return false;
      VECTOR_PUSH_IN(hoister->pass->scratch, &promotion->accesses, access);
    } else if (may_read(&hoister->aliases, inst, &place) ||
               may_write(&hoister->aliases, inst, &place)) {
      return false;
    }
  }
  return true;
}

// A store that might not have run must not be invented where another thread could see it.
static bool may_store_early(const Hoister *hoister, const IrInst *store, bool is_sure) {
  Place place = place_of(&hoister->aliases, store);
  return is_sure || (ir_op(hoister->function, store->a) == IR_SLOT && !place.escapes &&
                     is_always_readable(hoister->function, store->a, place.size));
}

static void plan_promotions(Hoister *hoister, bool *is_taken, Promotions *promotions) {
  const IrFunction *function = hoister->function;
  const Loop *loop = hoister->loop;
  uint32_t limit = promotions->count + MOST_PROMOTED;
  gather_accesses(hoister, true);
  if (hoister->accesses.count > MOST_ACCESSES) return;
  uint32_t first_stop = UINT32_MAX; // the position of the first block that may leave
  FOR_EACH_BLOCK(block, loop) {
    if (ir_has_fixed_edges(function, block)) return;
    if (leaves_loop(loop, block)) first_stop = MIN(first_stop, loop->forest->position[block]);
  }
  bool may_have_stopped = first_stop == UINT32_MAX;
  FOR_EACH_IN(access, hoister->accesses.items, hoister->accesses.count) {
    const IrInst *inst = ir_inst(function, access);
    may_have_stopped |=
        may_not_continue(hoister->pass, inst) || loop->forest->position[inst->block] > first_stop;
    if (inst->op != IR_STORE || is_taken[access] || !is_invariant(loop, inst->a) ||
        promotions->count == limit)
      continue;
    Promotion promotion = {loop, *inst, {0}};
    if (!may_store_early(hoister, inst,
                         !may_have_stopped && is_on_every_round(hoister, inst->block)) ||
        !plan_promotion(hoister, &promotion))
      continue;
    FOR_EACH_IN(taken, promotion.accesses.items, promotion.accesses.count) {
      is_taken[taken] = true;
    }
    VECTOR_PUSH_IN(hoister->pass->scratch, promotions, promotion);
  }
}

// The variable is a new slot, which promote_slots then takes care of.
static void promote(const Promotion *promotion) {
  const Loop *loop = promotion->loop;
  IrFunction *function = loop->function;
  IrInst store = promotion->store;
  MachineType type = ir_type(function, store.b);
  IrAccess real = {store.c, store.detail, 0};
  IrValue slot =
      ir_new_slot(function, (IrSlot){.size = mt_size(type),
                                     .alignment_log2 = (uint8_t)floor_log2(mt_size(type))});
  IrBuilder builder = before_loop(loop);
  ir_distrust_slot(function, store.a, 0, mt_size(type));
  ir_store(&builder, slot, ir_load(&builder, type, store.a, real), (IrAccess){0});
  FOR_EACH_IN(access, promotion->accesses.items, promotion->accesses.count) {
    ir_inst(function, access)->a = slot;
  }
  FOR_EACH_BLOCK(block, loop) {
    for (uint32_t i = 0; i < ir_block(function, block)->successors.count; i++) {
      if (loop_has_block(loop, ir_successor(function, block, i))) continue;
      IrBlockId exit = ir_split_edge(function, block, i);
      builder = ir_builder_at_end(function, exit);
      ir_store(&builder, store.a, ir_load(&builder, type, slot, (IrAccess){0}), real);
    }
  }
}

// Outer loops first: they gain more, and splitting their exits adds no block to an inner loop.
bool sink_loop_stores(Pass *pass) {
  Loops loops = find_loops(pass);
  if (!loops.count) return false;
  Hoister hoister = {pass, pass->function, pass_dominators(pass), .aliases = find_aliases(pass)};
  bool *is_taken = NEW_BY_VALUE(pass, bool);
  Promotions promotions = {0};
  for (uint32_t i = loops.count; i-- > 0;) {
    hoister.loop = &loops.items[i];
    plan_promotions(&hoister, is_taken, &promotions);
  }
  for (uint32_t i = 0; i < promotions.count; i++) {
    REMARK_DONE(pass, promotions.items[i].store.loc, "store moved out of the loop");
    promote(&promotions.items[i]);
  }
  return promotions.count;
}

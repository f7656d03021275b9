// Dead stores: those that nothing can read before the place is overwritten or its life ends, and
// those that write what the place already holds.
#include "opt/memory/chains.h"

enum { SEARCH_BUDGET = 100, SHORT_SEARCH_BUDGET = 24 };

typedef enum { FATE_OPEN, FATE_DEAD, FATE_READ } Fate;

typedef struct {
  Pass *pass;
  IrFunction *function;
  Aliases aliases;
  Chains chains;
  uint32_t *searched_for; // by block: the last store whose search came there
  IrValue store;
  Place place;
  int budget;
} Sweeper;

static bool is_in_slot(const Sweeper *sweeper) {
  return ir_op(sweeper->function, sweeper->place.root) == IR_SLOT;
}

static Fate fate_at(const Sweeper *sweeper, const IrInst *inst) {
  const Place *place = &sweeper->place;
  if (may_read(&sweeper->aliases, inst, place)) return FATE_READ;
  // Whoever is reached by longjmp or exit may read it.
  if (!is_in_slot(sweeper) && may_not_continue(sweeper->pass, inst)) return FATE_READ;
  if (!has_place(inst->op) || inst->op == IR_LOAD) return FATE_OPEN;
  Place written = place_of(&sweeper->aliases, inst);
  if (inst->op >= IR_LIFE_START && written.root == place->root) return FATE_DEAD;
  return place_covers(&written, place) ? FATE_DEAD : FATE_OPEN;
}

// Whether the store is dead on every path from `value`, in `block`.
static bool is_dead_from(Sweeper *sweeper, IrBlockId block, IrValue value) {
  const IrFunction *function = sweeper->function;
  for (; value; value = sweeper->chains.of_value.items[value].later) {
    Fate fate = --sweeper->budget < 0 ? FATE_READ : fate_at(sweeper, ir_inst(function, value));
    if (fate != FATE_OPEN) return fate == FATE_DEAD;
  }
  const IrEdgeVector *successors = &ir_block(function, block)->successors;
  if (!successors->count) return is_in_slot(sweeper);
  const uint32_t *rank = pass_order(sweeper->pass)->rank;
  for (uint32_t i = 0; i < successors->count; i++) {
    IrBlockId next = successors->items[i].block;
    // Round a loop, the same base may be another address; and the loop might never end.
    bool is_stable = is_in_slot(sweeper) && sweeper->place.base == sweeper->place.root;
    if (--sweeper->budget < 0 || (rank[next] <= rank[block] && !is_stable)) return false;
    if (sweeper->searched_for[next] == sweeper->store) continue;
    sweeper->searched_for[next] = sweeper->store;
    if (!is_dead_from(sweeper, next, sweeper->chains.of_block.items[next].later)) return false;
  }
  return true;
}

// Whether the stored value was just loaded from the place.
static bool changes_nothing(const Sweeper *sweeper, const IrInst *store) {
  const IrInst *load = ir_inst(sweeper->function, store->b);
  if (store->op != IR_STORE || load->op != IR_LOAD || load->a != store->a ||
      load->block != store->block)
    return false;
  IrValue value = sweeper->store;
  for (int budget = SHORT_SEARCH_BUDGET; budget > 0; budget--) {
    value = sweeper->chains.of_value.items[value].earlier;
    if (value == store->b) return true;
    Place any_type = sweeper->place;
    any_type.alias_class = 0;
    if (may_write(&sweeper->aliases, ir_inst(sweeper->function, value), &any_type)) return false;
  }
  return false;
}

static bool is_never_read(const Sweeper *sweeper) {
  return is_in_slot(sweeper) &&
         !(sweeper->aliases.roots.uses[sweeper->place.root] & (ROOT_READ | ROOT_ESCAPES));
}

bool remove_dead_stores(Pass *pass) {
  IrFunction *function = pass->function;
  const IrOrder *order = pass_order(pass);
  Sweeper sweeper = {pass, function, find_aliases(pass), find_chains(pass),
                     .searched_for = NEW_BY_BLOCK(pass, uint32_t)};
  bool *is_written_later = NEW_BY_VALUE(pass, bool); // by base
  bool changed = false;
  for (uint32_t i = order->count; i-- > 0;) {
    IrBlockId block = order->blocks[i];
    IrValue value = sweeper.chains.of_block.items[block].earlier;
    for (; value; value = sweeper.chains.of_value.items[value].earlier) {
      const IrInst *inst = ir_inst(function, value);
      if (inst->op < IR_STORE || inst->op > IR_FILL || inst->flags & IR_VOLATILE) continue;
      sweeper.store = value;
      sweeper.place = place_of(&sweeper.aliases, inst);
      sweeper.budget = SEARCH_BUDGET;
      bool may_be_dead = is_written_later[sweeper.place.base] || is_in_slot(&sweeper);
      is_written_later[sweeper.place.base] = true;
      if (is_never_read(&sweeper) || changes_nothing(&sweeper, inst) ||
          (may_be_dead &&
           is_dead_from(&sweeper, block, sweeper.chains.of_value.items[value].later))) {
        Place place = sweeper.place;
        ir_distrust_slot(function, place.root, place.offset,
                         place.base == place.root ? place.size : UNKNOWN_SIZE);
        ir_remove(function, value);
        changed = true;
      }
    }
  }
  return changed;
}

// Load forwarding: a load takes its value from an earlier load or store of the same place.
//
// The search goes backwards from each load, within a budget, until every path has met either a
// source or something that may write the place. If all met sources, phis join their values. If all
// the ways into a join but one did, the load moves to that one.
#include "opt/analysis/bytes.h"
#include "opt/memory/chains.h"

enum { SEARCH_BUDGET = 160, MOST_JOINED_WAYS = 12, MOST_MOVES = 3, GRANULE = 4 };

typedef enum __attribute__((packed)) { WAY_OPEN, WAY_CLEAR, WAY_SOURCE, WAY_BLOCKED } Way;

// What the current search has found, looking back from the end of a block.
typedef struct {
  uint32_t search;
  Way way;
  IrValue source;
  IrValue at_end;
  IrValue at_start;
} Visit;

// Which granules near a base are touched, and which more than once.
typedef struct {
  uint32_t once;
  uint32_t twice;
} Touches;

typedef struct {
  Pass *pass;
  IrFunction *function;
  Aliases aliases;
  Chains chains;
  const uint32_t *rank; // by old block
  uint32_t old_block_count;
  VECTOR(Visit) visits; // by block
  IndexVector trail;    // the blocks found clear, on the hope that the open ones are
  bool changed;

  uint32_t search;
  IrInst load;
  Place place;
  int budget;
} Forwarder;

static uint32_t granules_of(const Place *place) {
  if (place->size >= 31 * GRANULE) return UINT32_MAX;
  uint64_t first = (uint64_t)place->offset / GRANULE;
  uint64_t count = ((uint64_t)place->offset % GRANULE + place->size + GRANULE - 1) / GRANULE;
  uint64_t run = ((1ULL << count) - 1) << first % 32;
  return (uint32_t)(run | run >> 32);
}

static uint32_t offset_in(const Forwarder *forwarder, const Place *whole) {
  return (uint32_t)(forwarder->place.offset - whole->offset);
}

static bool can_supply(const Forwarder *forwarder, const IrInst *inst, const Place *place) {
  const IrFunction *function = forwarder->function;
  if (inst->flags & IR_VOLATILE || !place_covers(place, &forwarder->place)) return false;
  switch (inst->op) {
  case IR_LOAD:
    return place->size <= MAX(forwarder->place.size, sizeof(int64_t)) &&
           can_extract_bytes(inst->type, offset_in(forwarder, place), forwarder->load.type);
  case IR_STORE:
    return can_extract_bytes(ir_type(function, inst->b), offset_in(forwarder, place),
                             forwarder->load.type);
  case IR_FILL:
    return ir_op(function, inst->b) == IR_CONST;
  case IR_COPY:
    return ir_op(function, place->root) == IR_SLOT;
  default:
    return true;
  }
}

// Looks back through a block's chain from `value`.
static Way search_block(Forwarder *forwarder, IrBlockId block, IrValue value, IrValue *source) {
  for (; value; value = forwarder->chains.of_value.items[value].earlier) {
    const IrInst *inst = ir_inst(forwarder->function, value);
    if (--forwarder->budget < 0) return WAY_BLOCKED;
    if (!has_place(inst->op)) {
      if (may_write(&forwarder->aliases, inst, &forwarder->place)) return WAY_BLOCKED;
      continue;
    }
    int64_t offset = 0;
    IrValue address = ir_resolved(forwarder->function, inst->a);
    if (inst->op == IR_LOAD &&
        ir_resolved(forwarder->function, split_address(forwarder->function, address, &offset)) !=
            forwarder->place.base)
      continue;
    Place place = place_of(&forwarder->aliases, inst);
    *source = value;
    if (can_supply(forwarder, inst, &place)) return WAY_SOURCE;
    if (inst->op != IR_LOAD && forwarder->place.kind != OBJECT_CONSTANT &&
        places_may_overlap(&place, &forwarder->place))
      return WAY_BLOCKED;
  }
  bool defines_base = ir_inst(forwarder->function, forwarder->place.base)->block == block;
  return defines_base || block == IR_ENTRY_BLOCK ? WAY_BLOCKED : WAY_CLEAR;
}

static Visit *visit_of(Forwarder *forwarder, IrBlockId block) {
  Visit *visit = &forwarder->visits.items[block];
  if (visit->search != forwarder->search) *visit = (Visit){.search = forwarder->search};
  return visit;
}

static bool is_known_at_end(Forwarder *forwarder, IrBlockId block) {
  Visit *visit = visit_of(forwarder, block);
  if (visit->way != WAY_OPEN) return visit->way != WAY_BLOCKED;
  const IrEdgeVector *predecessors = &ir_block(forwarder->function, block)->predecessors;
  forwarder->budget--;
  visit->way = forwarder->budget < 0
                   ? WAY_BLOCKED
                   : search_block(forwarder, block, forwarder->chains.of_block.items[block].earlier,
                                  &visit->source);
  if (visit->way != WAY_CLEAR) return visit->way == WAY_SOURCE;
  uint32_t mark = forwarder->trail.count;
  VECTOR_PUSH_IN(forwarder->pass->scratch, &forwarder->trail, block);
  for (uint32_t i = 0; i < predecessors->count; i++) {
    if (--forwarder->budget >= 0 && is_known_at_end(forwarder, predecessors->items[i].block))
      continue;
    while (forwarder->trail.count > mark)
      forwarder->visits.items[VECTOR_POP(&forwarder->trail)].way = WAY_OPEN;
    visit->way = WAY_BLOCKED;
    return false;
  }
  return true;
}

static IrValue value_from(Forwarder *forwarder, IrValue source) {
  IrFunction *function = forwarder->function;
  IrInst inst = *ir_inst(function, source);
  MachineType type = forwarder->load.type;
  Place place = place_of(&forwarder->aliases, &inst);
  uint32_t offset = offset_in(forwarder, &place);
  IrBuilder builder = ir_builder_after(function, source);
  switch (inst.op) {
  case IR_LOAD:
    return extract_bytes(&builder, source, offset, type);
  case IR_STORE:
    return extract_bytes(&builder, inst.b, offset, type);
  case IR_FILL:
    return repeated_byte(function, type, inst.b);
  case IR_COPY: {
    builder = ir_builder_before(function, source);
    IrValue load = ir_load(&builder, type, ir_offset(&builder, inst.b, offset), (IrAccess){0});
    chain_after(forwarder->pass, &forwarder->chains, load,
                forwarder->chains.of_value.items[source].earlier);
    return load;
  }
  default:
    return ir_undef(function, type);
  }
}

static IrValue value_at_end(Forwarder *forwarder, IrBlockId block);

static IrValue value_at_start(Forwarder *forwarder, IrBlockId block) {
  IrFunction *function = forwarder->function;
  uint32_t count = ir_block(function, block)->predecessors.count;
  Visit *visit = visit_of(forwarder, block);
  if (visit->at_start) return visit->at_start;
  if (count == 1) return value_at_end(forwarder, ir_predecessor(function, block, 0));
  IrValue phi = visit->at_start = ir_new_phi(function, block, forwarder->load.type);
  IrValue only = 0;
  for (uint32_t i = 0; i < count; i++) {
    IrValue operand =
        ir_resolved(function, value_at_end(forwarder, ir_predecessor(function, block, i)));
    ir_phi_operands(function, phi)[i] = operand;
    if (operand != phi) only = !only || only == operand ? operand : phi;
  }
  if (only == phi) return phi;
  ir_replace(function, phi, only);
  return only;
}

static IrValue value_at_end(Forwarder *forwarder, IrBlockId block) {
  Visit *visit = visit_of(forwarder, block);
  if (!visit->at_end)
    visit->at_end = visit->way == WAY_SOURCE ? value_from(forwarder, visit->source)
                                             : value_at_start(forwarder, block);
  return visit->at_end;
}

// Whether the load, which is in `join` or below it with no other join between, may run on entry.
static bool can_run_at_start(Forwarder *forwarder, IrValue load, IrBlockId join) {
  if (join != forwarder->load.block) return false;
  if (is_always_readable(forwarder->function, forwarder->load.a, forwarder->place.size))
    return true;
  for (IrValue value = load; (value = forwarder->chains.of_value.items[value].earlier);)
    if (may_not_continue(forwarder->pass, ir_inst(forwarder->function, value))) return false;
  return true;
}

static bool is_back_edge(const Forwarder *forwarder, IrBlockId from, IrBlockId to) {
  return from < forwarder->old_block_count && to < forwarder->old_block_count &&
         forwarder->rank[from] >= forwarder->rank[to];
}

// Puts a copy of the load on an incoming edge, and returns it.
static IrValue load_on_edge(Forwarder *forwarder, IrEdge edge) {
  IrFunction *function = forwarder->function;
  IrBlockId block = edge.block;
  if (ir_block(function, block)->successors.count > 1) {
    block = ir_split_edge(function, block, edge.index);
    chain_new_blocks(forwarder->pass, &forwarder->chains);
    VECTOR_PUSH_IN(forwarder->pass->scratch, &forwarder->visits, (Visit){0});
  }
  IrBuilder builder = ir_builder_at_end(function, block);
  IrInst copy = forwarder->load;
  builder.loc = copy.loc;
  copy.a = ir_offset(&builder, forwarder->place.base, forwarder->place.offset);
  IrValue load = ir_append(&builder, copy);
  chain_after(forwarder->pass, &forwarder->chains, load,
              forwarder->chains.of_block.items[block].earlier);
  *visit_of(forwarder, block) = (Visit){forwarder->search, WAY_SOURCE, load, load, 0};
  return load;
}

// Returns whether the value can be had at the start of `join`, perhaps by a new load, `*moved`.
static bool make_known_at_start(Forwarder *forwarder, IrValue load, IrBlockId join,
                                IrValue *moved) {
  const IrEdgeVector *predecessors = &ir_block(forwarder->function, join)->predecessors;
  const IrEdge *missing = NULL;
  for (uint32_t i = 0; i < predecessors->count; i++) {
    if (--forwarder->budget >= 0 && is_known_at_end(forwarder, predecessors->items[i].block))
      continue;
    if (missing || !moved || predecessors->count > MOST_JOINED_WAYS) return false;
    missing = &predecessors->items[i];
  }
  if (!missing) return true;
  if (ir_has_fixed_edges(forwarder->function, missing->block) ||
      is_back_edge(forwarder, missing->block, join) || !can_run_at_start(forwarder, load, join))
    return false;
  *moved = load_on_edge(forwarder, *missing);
  return true;
}

// Returns the load that it put on one edge to do away with this one, or 0.
static IrValue forward(Forwarder *forwarder, IrValue load, bool may_move) {
  IrFunction *function = forwarder->function;
  forwarder->load = *ir_inst(function, load);
  forwarder->place = place_of(&forwarder->aliases, &forwarder->load);
  forwarder->budget = SEARCH_BUDGET;
  forwarder->trail.count = 0;
  forwarder->search++;
  IrBlockId block = forwarder->load.block;
  IrValue source = 0;
  Way way = search_block(forwarder, block, forwarder->chains.of_value.items[load].earlier, &source);
  while (way == WAY_CLEAR && ir_block(function, block)->predecessors.count == 1) {
    block = ir_predecessor(function, block, 0);
    if (--forwarder->budget < 0) return 0;
    way = search_block(forwarder, block, forwarder->chains.of_block.items[block].earlier, &source);
  }
  IrValue moved = 0;
  if (way == WAY_BLOCKED ||
      (way == WAY_CLEAR && !make_known_at_start(forwarder, load, block, may_move ? &moved : NULL)))
    return 0;
  ir_replace(function, load,
             way == WAY_SOURCE ? value_from(forwarder, source) : value_at_start(forwarder, block));
  forwarder->changed = true;
  return moved;
}

bool forward_loads(Pass *pass) {
  IrFunction *function = pass->function;
  const IrOrder *order = pass_order(pass);
  Forwarder forwarder = {
      pass,
      function,
      find_aliases(pass),
      find_chains(pass),
      order->rank,
      function->blocks.count,
      .visits = {NEW_BY_BLOCK(pass, Visit), function->blocks.count, function->blocks.count}};
  Touches *touches = NEW_BY_VALUE(pass, Touches);
  VECTOR(Place) places = {0};
  IndexVector loads = {0};
  FOR_EACH_BLOCK(block, order) {
    IrValue value = forwarder.chains.of_block.items[block].later;
    for (; value; value = forwarder.chains.of_value.items[value].later) {
      const IrInst *inst = ir_inst(function, value);
      if (!is_plain_access(inst) || inst->op > IR_FILL) continue;
      Place place = place_of(&forwarder.aliases, inst);
      touches[place.base].twice |= touches[place.base].once & granules_of(&place);
      touches[place.base].once |= granules_of(&place);
      if (inst->op != IR_LOAD) continue;
      VECTOR_PUSH_IN(pass->scratch, &loads, value);
      VECTOR_PUSH_IN(pass->scratch, &places, place);
    }
  }
  uint32_t most_moves = pass->options->level >= LEVEL_O2 ? MOST_MOVES : 0;
  for (uint32_t i = 0; i < loads.count; i++) {
    const Place *place = &places.items[i];
    bool has_new_base = ir_op(function, place->base) == IR_NONE;
    if (!(touches[place->base].twice & granules_of(place)) && !has_new_base) continue;
    IrValue load = loads.items[i];
    for (uint32_t moves = 0; load; moves++) load = forward(&forwarder, load, moves < most_moves);
  }
  return forwarder.changed;
}

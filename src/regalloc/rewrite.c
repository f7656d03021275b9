// The optimising allocator's last step: physical registers go into the code, with the moves between
// the intervals of each value that was split.
//
// Such a value's slot is filled in one of two ways: after each definition, or wherever the value
// leaves its registers. Definitions and the exits that they reach form *webs*, and each web takes
// the way that runs less often. So one that lacks either needs no store.
#include "base/search.h"
#include "regalloc/global.h"
#include "regalloc/moves.h"

enum { SLOTS_SEARCHED = 64 };

// A stretch that a split value spends in one register.
typedef struct {
  McRegister virtual;
  Span span;
  uint8_t reg;
} Piece;

// At an odd position, it goes after the moves of the gap before.
typedef struct {
  Position position;
  Move move;
} PlacedMove;

typedef VECTOR(PlacedMove) MoveVector;

typedef enum { AFTER_DEFINITION, AT_EXIT } StoreWay;

typedef struct {
  Position position;
  uint32_t web;
  uint8_t reg;
  StoreWay way;
} Store;

// The web that flows through a bundle.
typedef struct {
  McRegister virtual; // it is stale unless this is the current one
  uint32_t web;
} BundleWeb;

typedef struct {
  McSlotId slot;
  Position free_from;
} SharedSlot;

typedef struct {
  GlobalAllocator *allocator;
  McFunction *function;
  const Liveness *liveness;
  MoveVector moves;
  VECTOR(Store) stores; // that the current value may need
  IndexVector webs;     // each one's parent; web 0 stands for a slot that is up to date
  BundleWeb *bundle_webs;
  VECTOR(SharedSlot) slots;
  uint32_t *slot_plus_one; // by virtual register
} Rewriter;

static uint64_t value_and_position(const void *item) {
  const Piece *piece = item;
  return sort_pair(piece->virtual, piece->span.from);
}

static uint64_t position_of(const void *move) { return ((const PlacedMove *)move)->position; }

// Values mostly come in the order of their starts, so one that starts after a slot's last user
// ends can share it.
static McSlotId find_slot(Rewriter *rewriter, McRegister virtual) {
  McFunction *function = rewriter->function;
  const SpanVector *spans = &lifetime_of(rewriter->liveness, virtual)->spans;
  uint32_t searched =
      function->source->calls_returns_twice ? 0 : MIN(rewriter->slots.count, SLOTS_SEARCHED);
  for (uint32_t i = 0; i < searched; i++) {
    SharedSlot *shared = &rewriter->slots.items[i];
    if (shared->free_from >= spans->items[0].from ||
        function->slots.items[shared->slot].size != mc_virtual(function, virtual)->size)
      continue;
    shared->free_from = VECTOR_LAST(spans).to;
    return shared->slot;
  }
  McSlotId slot = mc_new_spill_slot(function, virtual);
  VECTOR_PUSH_IN(rewriter->allocator->arena, &rewriter->slots,
                 (SharedSlot){slot, VECTOR_LAST(spans).to});
  return slot;
}

static McPlace slot_of(Rewriter *rewriter, McRegister virtual) {
  uint32_t *slot_plus_one = &rewriter->slot_plus_one[virtual - MC_FIRST_VIRTUAL];
  if (!*slot_plus_one) *slot_plus_one = find_slot(rewriter, virtual) + 1;
  return in_slot(*slot_plus_one - 1);
}

static Move reload(Rewriter *rewriter, McRegister virtual, unsigned reg) {
  const McInst *repeat = virtual_state(rewriter->allocator, virtual)->repeat;
  return (Move){in_register(reg), repeat ? in_slot(0) : slot_of(rewriter, virtual), virtual,
                repeat};
}

static void place_move(Rewriter *rewriter, Position position, Move move) {
  VECTOR_PUSH_IN(rewriter->allocator->arena, &rewriter->moves, (PlacedMove){position, move});
}

// Whether the value is live on both sides of a position that is inside a block.
static bool flows_across(const Rewriter *rewriter, const SpanVector *spans, Position position) {
  uint32_t index = first_span_after(spans, position);
  return index < spans->count && spans->items[index].from < position &&
         block_at(rewriter->liveness, position)->start != position;
}

static uint32_t new_web(Rewriter *rewriter) {
  VECTOR_PUSH_IN(rewriter->allocator->arena, &rewriter->webs, rewriter->webs.count);
  return rewriter->webs.count - 1;
}

// `end` is twice a block, plus one for its exit.
static uint32_t web_at(Rewriter *rewriter, McRegister virtual, uint32_t end) {
  if (!rewriter->bundle_webs)
    rewriter->bundle_webs =
        ARENA_ARRAY(rewriter->allocator->arena, BundleWeb, 2 * rewriter->liveness->flow.count);
  BundleWeb *bundle = &rewriter->bundle_webs[bundles_by_end(rewriter->allocator)[end]];
  if (bundle->virtual != virtual) *bundle = (BundleWeb){virtual, new_web(rewriter)};
  return bundle->web;
}

static void note_store(Rewriter *rewriter, const Piece *piece, Store store) {
  store.reg = piece->reg;
  if (store.web && flows_across(rewriter, &lifetime_of(rewriter->liveness, piece->virtual)->spans,
                                store.position))
    VECTOR_PUSH_IN(rewriter->allocator->arena, &rewriter->stores, store);
}

// Follows the value through a piece that `web` enters, and returns the web at its end.
static uint32_t trace_piece(Rewriter *rewriter, const Piece *piece, uint32_t web,
                            const Use **next) {
  const Liveness *liveness = rewriter->liveness;
  const Lifetime *life = lifetime_of(liveness, piece->virtual);
  Span span = piece->span;
  for (uint32_t block = liveness->block_at[span.from / 2];
       block <= liveness->block_at[(span.to - 1) / 2]; block++) {
    const BlockExtent *extent = &liveness->blocks[block];
    if (span.from <= extent->start) web = web_at(rewriter, piece->virtual, 2 * block);
    for (const Use *use = *next;
         use < life->uses + life->use_count && use_span(*use).from < MIN(span.to, extent->end);
         *next = ++use) {
      if (!(use->role & MC_DEF) || use_span(*use).from < span.from) continue;
      web = new_web(rewriter);
      note_store(rewriter, piece, (Store){use->position + 2, web, .way = AFTER_DEFINITION});
    }
    if (!web || span.to < extent->end) continue;
    uint32_t onward = web_at(rewriter, piece->virtual, 2 * block + 1);
    uint32_t *parents = rewriter->webs.items;
    parents[find_root(parents, web)] = find_root(parents, onward);
  }
  return web;
}

static void keep_cheaper_stores(Rewriter *rewriter, McRegister virtual) {
  ArenaMark mark = arena_mark(rewriter->allocator->arena);
  float(*costs)[2] = arena_zeroed(rewriter->allocator->arena, rewriter->webs.count * sizeof *costs);
  for (uint32_t i = 0; i < rewriter->stores.count; i++) {
    Store *store = &rewriter->stores.items[i];
    store->web = find_root(rewriter->webs.items, store->web);
    costs[store->web][store->way] += block_at(rewriter->liveness, store->position - 1)->frequency;
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; i < rewriter->stores.count; i++) {
    Store store = rewriter->stores.items[i];
    const float *cost = costs[store.web];
    if (store.way == (cost[AT_EXIT] < cost[AFTER_DEFINITION] ? AT_EXIT : AFTER_DEFINITION))
      rewriter->stores.items[kept++] = store;
  }
  arena_rewind(rewriter->allocator->arena, mark);
  for (const Store *store = rewriter->stores.items; kept--; store++)
    place_move(rewriter, store->position,
               (Move){slot_of(rewriter, virtual), in_register(store->reg), virtual, NULL});
}

static void connect_pieces(Rewriter *rewriter, const Piece *pieces, uint32_t count) {
  McRegister virtual = pieces->virtual;
  const Lifetime *life = lifetime_of(rewriter->liveness, virtual);
  const Use *use = life->uses;
  rewriter->stores.count = 0;
  rewriter->webs.count = 0;
  uint32_t web = new_web(rewriter);
  for (uint32_t i = 0; i < count; i++) {
    Span span = pieces[i].span;
    if (!flows_across(rewriter, &life->spans, span.from)) {
      web = 0;
    } else if (!i || pieces[i - 1].span.to != span.from) {
      place_move(rewriter, span.from, reload(rewriter, virtual, pieces[i].reg));
      web = 0;
    } else if (pieces[i - 1].reg != pieces[i].reg) {
      place_move(rewriter, span.from,
                 (Move){in_register(pieces[i].reg), in_register(pieces[i - 1].reg), virtual, NULL});
    }
    if (virtual_state(rewriter->allocator, virtual)->repeat) continue;
    web = trace_piece(rewriter, &pieces[i], web, &use);
    if (i + 1 == count || pieces[i + 1].span.from != span.to)
      note_store(rewriter, &pieces[i], (Store){span.to, web, .way = AT_EXIT});
  }
  keep_cheaper_stores(rewriter, virtual);
}

static void name_register(const Rewriter *rewriter, const Interval *interval) {
  for (uint32_t i = 0; i < interval->life.use_count; i++) {
    McInst *inst = inst_at(rewriter->liveness, interval->life.uses[i].position);
    for (unsigned j = 0; j < mc_all_operands(inst); j++)
      if (inst->operands[j].reg == interval->virtual) inst->operands[j].reg = interval->reg;
    if (inst->scale && inst->index == interval->virtual) inst->index = interval->reg;
  }
}

static void apply_intervals(Rewriter *rewriter) {
  GlobalAllocator *allocator = rewriter->allocator;
  VECTOR(Piece) pieces = {0};
  for (uint32_t i = 0; i < allocator->intervals.count; i++) {
    const Interval *interval = allocator->intervals.items[i];
    if (interval->reg == MC_NO_REGISTER) continue;
    name_register(rewriter, interval);
    for (uint32_t j = 0;
         virtual_state(allocator, interval->virtual)->is_split && j < interval->life.spans.count;
         j++)
      VECTOR_PUSH_IN(allocator->arena, &pieces,
                     (Piece){interval->virtual, interval->life.spans.items[j], interval->reg});
  }
  SORT_BY(&pieces, value_and_position);
  for (uint32_t first = 0, end = 0; first < pieces.count; first = end) {
    while (end < pieces.count && pieces.items[end].virtual == pieces.items[first].virtual) end++;
    connect_pieces(rewriter, pieces.items + first, end - first);
  }
}

static void insert_placed_moves(Rewriter *rewriter) {
  const MoveVector *moves = &rewriter->moves;
  SORT_BY(moves, position_of);
  MoveSet set;
  set.count = 0;
  for (uint32_t i = 0; i < moves->count; i++) {
    Position position = moves->items[i].position;
    set.items[set.count++] = moves->items[i].move;
    if (i + 1 < moves->count && moves->items[i + 1].position == position) continue;
    McInst *inst = inst_at(rewriter->liveness, position);
    insert_moves(rewriter->function, code_at(rewriter->liveness, position), inst, &set, inst->loc);
  }
}

// A copy becomes a load or a store, and a definition that is repeated elsewhere goes away.
static void reach_slot(Rewriter *rewriter, McBlock *block, McInst *inst) {
  unsigned index = 0;
  while (!mc_is_virtual(inst->operands[index].reg)) index++;
  McRegister virtual = inst->operands[index].reg;
  const McInst *repeat = virtual_state(rewriter->allocator, virtual)->repeat;
  if (inst->traits & MC_COPY) {
    unsigned reg = inst->operands[!index].reg;
    MoveSet set;
    set.count = 1;
    set.items[0] = index ? reload(rewriter, virtual, reg)
                         : (Move){slot_of(rewriter, virtual), in_register(reg), virtual, NULL};
    insert_moves(rewriter->function, block, inst, &set, inst->loc);
  } else if (!repeat || !(inst->operands[index].role & MC_DEF)) {
    McSlotId slot = repeat ? repeat->displacement.id : slot_of(rewriter, virtual).id;
    REQUIRE(rewriter->function->machine->use_slot(rewriter->function, inst, index, slot, false));
    return;
  }
  mc_remove(block, inst);
}

void rewrite_code(GlobalAllocator *allocator) {
  McFunction *function = allocator->function;
  Rewriter rewriter = {.allocator = allocator,
                       .function = function,
                       .liveness = &allocator->liveness,
                       .slot_plus_one =
                           ARENA_ARRAY(allocator->arena, uint32_t, function->virtuals.count)};
  apply_intervals(&rewriter);
  insert_placed_moves(&rewriter);
  for (Position position = 0; position < allocator->liveness.end; position += 2) {
    McInst *inst = next_inst_at(&allocator->liveness, position);
    if (allocator->insts[position / 2].uses_slot)
      reach_slot(&rewriter, code_at(rewriter.liveness, position), inst);
    else if (inst && inst->traits & MC_COPY && inst->operands[0].reg == inst->operands[1].reg)
      mc_remove(code_at(rewriter.liveness, position), inst);
  }
  for (RegisterSet rest = allocator->saved; rest; rest &= rest - 1)
    if (first_set(allocator->occupancy[lowest_bit(rest)].taken,
                  (Span){0, allocator->liveness.end}) != NOWHERE)
      function->written |= rest & -rest;
}

// The optimising allocator's last step: physical registers go into the code, with the moves between
// the intervals of each value that was split.
//
// Such a value's slot is filled in one of two ways, whichever runs less often: after each
// definition, or wherever the value leaves its registers.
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

typedef struct {
  McSlotId slot;
  Position free_from;
} SharedSlot;

typedef struct {
  GlobalAllocator *allocator;
  McFunction *function;
  const Liveness *liveness;
  MoveVector moves;
  MoveVector stores[2]; // the two ways, for the current value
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

static void place_move(const Rewriter *rewriter, MoveVector *moves, Position position, Move move) {
  VECTOR_PUSH_IN(rewriter->allocator->arena, moves, (PlacedMove){position, move});
}

// Whether the value is live on both sides of a position that is inside a block.
static bool flows_across(const Rewriter *rewriter, const SpanVector *spans, Position position) {
  uint32_t index = first_span_after(spans, position);
  return index < spans->count && spans->items[index].from < position &&
         block_at(rewriter->liveness, position)->start != position;
}

static float cost_of(const Rewriter *rewriter, const MoveVector *moves) {
  float cost = 0;
  for (uint32_t i = 0; i < moves->count; i++)
    cost += block_at(rewriter->liveness, moves->items[i].position - 1)->frequency;
  return cost;
}

// Notes a store after each definition in the piece, unless the next use in its block overwrites the
// value anyway. Returns whether there was a definition.
static bool note_definitions(Rewriter *rewriter, const Piece *piece, const Use **next,
                             const Use *end) {
  bool defines = false;
  for (; *next < end && use_span(**next).from < piece->span.to; ++*next) {
    const Use *use = *next;
    if (!(use->role & MC_DEF) || use_span(*use).from < piece->span.from) continue;
    defines = true;
    const BlockExtent *block = block_at(rewriter->liveness, use->position);
    bool is_overwritten =
        use + 1 < end && use[1].role & MC_DEF && use[1].position < MIN(piece->span.to, block->end);
    if (!is_overwritten &&
        flows_across(rewriter, &lifetime_of(rewriter->liveness, piece->virtual)->spans,
                     use->position + 2))
      place_move(rewriter, &rewriter->stores[0], use->position + 2,
                 (Move){.from = in_register(piece->reg)});
  }
  return defines;
}

static void keep_cheaper_stores(Rewriter *rewriter, McRegister virtual) {
  if (virtual_state(rewriter->allocator, virtual)->repeat) return;
  const MoveVector *stores = &rewriter->stores[cost_of(rewriter, &rewriter->stores[1]) <
                                               cost_of(rewriter, &rewriter->stores[0])];
  for (uint32_t i = 0; i < stores->count; i++)
    place_move(rewriter, &rewriter->moves, stores->items[i].position,
               (Move){slot_of(rewriter, virtual), stores->items[i].move.from, virtual, NULL});
}

static void connect_pieces(Rewriter *rewriter, const Piece *pieces, uint32_t count) {
  McRegister virtual = pieces->virtual;
  const Lifetime *life = lifetime_of(rewriter->liveness, virtual);
  const Use *use = life->uses;
  rewriter->stores[0].count = 0;
  rewriter->stores[1].count = 0;
  bool slot_is_current = false;
  for (uint32_t i = 0; i < count; i++) {
    Span span = pieces[i].span;
    if (!flows_across(rewriter, &life->spans, span.from)) {
      slot_is_current = false;
    } else if (i && pieces[i - 1].span.to == span.from) {
      if (pieces[i - 1].reg != pieces[i].reg)
        place_move(
            rewriter, &rewriter->moves, span.from,
            (Move){in_register(pieces[i].reg), in_register(pieces[i - 1].reg), virtual, NULL});
    } else {
      place_move(rewriter, &rewriter->moves, span.from, reload(rewriter, virtual, pieces[i].reg));
      slot_is_current = true;
    }
    if (note_definitions(rewriter, &pieces[i], &use, life->uses + life->use_count) ||
        span.to > block_at(rewriter->liveness, span.from)->end)
      slot_is_current = false;
    bool is_continued = i + 1 < count && pieces[i + 1].span.from == span.to;
    if (!is_continued && !slot_is_current && flows_across(rewriter, &life->spans, span.to))
      place_move(rewriter, &rewriter->stores[1], span.to,
                 (Move){.from = in_register(pieces[i].reg)});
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

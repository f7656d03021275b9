// Splitting an interval into a region of blocks where it keeps one register, and the rest.
//
// Edges that share an end form a *bundle*, and a value is in one place throughout a bundle. So
// moves are only ever needed inside blocks, and a region is a set of bundles. For each candidate
// register, every block pulls on the bundles at its two ends, as hard as it is frequent: towards
// the register if it uses the value there, away if something else has the register, and towards
// each other if the value just passes through. Bundles follow the sum of their pulls until none
// changes. Passing blocks join in only when the region reaches them, so the work grows with the
// region alone.
#include <float.h>

#include "regalloc/global.h"

enum { MOST_CHANGES = 6, PATIENCE = 2, WORK_PER_POSITION = 60, LEAST_WORK = 100000 };

typedef struct {
  uint32_t round; // the rest holds only in this one
  float pull;
  int8_t side; // 1 in the register, -1 out of it, 0 undecided
  uint8_t changes;
  bool is_forbidden;
  bool is_queued;
} Bundle;

// How the interval meets one block.
typedef struct {
  uint32_t block;
  uint32_t first_span;
  uint32_t first_use;
  uint32_t use_count;
  bool is_live[2]; // on entry, and on exit
  uint32_t round;  // in which it last joined in; the rest is from then
  Position first_conflict;
  Position last_conflict;
} Visit;

struct Regions {
  uint32_t *bundle_of; // by 2 * block, plus 1 for its exit
  uint32_t *next_end;  // links the ends of one bundle, which starts at its own number
  Bundle *bundles;
  uint32_t *visit_of; // by block; stale unless the visit agrees
  VECTOR(Visit) visits;
  IndexVector using_visits;
  IndexVector joined; // the visits of this round
  IndexVector queue;
  uint32_t round;
  int64_t work_left; // keeps giant functions from taking quadratic time
};

typedef struct {
  GlobalAllocator *allocator;
  Regions *regions;
  const Interval *interval;
  const uint64_t *taken;
} Search;

static Regions *find_bundles(const GlobalAllocator *allocator) {
  const McFlow *flow = &allocator->liveness.flow;
  Arena *arena = allocator->arena;
  uint32_t ends = 2 * flow->count;
  Regions *regions = ARENA_NEW(arena, Regions);
  uint32_t *parents = regions->bundle_of = ARENA_ARRAY(arena, uint32_t, ends);
  regions->next_end = ARENA_ARRAY(arena, uint32_t, ends);
  regions->bundles = ARENA_ARRAY(arena, Bundle, ends);
  regions->visit_of = ARENA_ARRAY(arena, uint32_t, flow->count);
  regions->work_left = LEAST_WORK + (int64_t)WORK_PER_POSITION * allocator->liveness.end;
  for (uint32_t end = 0; end < ends; end++) {
    parents[end] = end;
    regions->next_end[end] = NOWHERE;
  }
  for (uint32_t block = 0; block < flow->count; block++)
    for (uint32_t i = 0; i < flow->nodes[block].successors.count; i++)
      parents[find_root(parents, 2 * flow->nodes[block].successors.items[i])] =
          find_root(parents, 2 * block + 1);
  for (uint32_t end = 0; end < ends; end++) {
    uint32_t root = parents[end] = find_root(parents, end);
    if (root == end) continue;
    regions->next_end[end] = regions->next_end[root];
    regions->next_end[root] = end;
  }
  return regions;
}

const uint32_t *bundles_by_end(GlobalAllocator *allocator) {
  if (!allocator->regions) allocator->regions = find_bundles(allocator);
  return allocator->regions->bundle_of;
}

static const BlockExtent *extent_of(const Search *search, const Visit *visit) {
  return &search->allocator->liveness.blocks[visit->block];
}

static void list_visits(const Search *search) {
  Regions *regions = search->regions;
  const Liveness *liveness = &search->allocator->liveness;
  const Lifetime *life = &search->interval->life;
  regions->visits.count = 0;
  regions->using_visits.count = 0;
  uint32_t use = 0;
  for (uint32_t i = 0; i < life->spans.count; i++) {
    Span span = life->spans.items[i];
    for (uint32_t block = liveness->block_at[span.from / 2];
         block <= liveness->block_at[(span.to - 1) / 2]; block++) {
      const BlockExtent *extent = &liveness->blocks[block];
      if (!regions->visits.count || VECTOR_LAST(&regions->visits).block != block) {
        Visit visit = {.block = block,
                       .first_span = i,
                       .first_use = use,
                       .is_live[0] = span.from <= extent->start};
        for (; use < life->use_count && life->uses[use].position < extent->end; use++)
          visit.use_count++;
        regions->visit_of[block] = regions->visits.count;
        if (visit.use_count)
          VECTOR_PUSH_IN(search->allocator->arena, &regions->using_visits, regions->visits.count);
        VECTOR_PUSH_IN(search->allocator->arena, &regions->visits, visit);
      }
      VECTOR_LAST(&regions->visits).is_live[1] =
          span.to >= extent->end && liveness->flow.nodes[block].successors.count;
    }
  }
  regions->work_left -= regions->visits.count;
}

// Returns NULL if the interval is not live at that end of a block.
static Visit *visit_at(const Regions *regions, uint32_t end) {
  uint32_t index = regions->visit_of[end / 2];
  Visit *visit = regions->visits.items + MIN(index, regions->visits.count - 1);
  return visit->block == end / 2 && visit->is_live[end % 2] ? visit : NULL;
}

static Bundle *bundle_at(const Regions *regions, uint32_t end) {
  Bundle *bundle = &regions->bundles[regions->bundle_of[end]];
  if (bundle->round != regions->round) *bundle = (Bundle){.round = regions->round};
  return bundle;
}

static void pull(const Search *search, uint32_t end, float force) {
  Bundle *bundle = bundle_at(search->regions, end);
  bundle->pull += force;
  if (!bundle->is_queued) VECTOR_PUSH_IN(search->allocator->arena, &search->regions->queue, end);
  bundle->is_queued = true;
}

static void find_conflicts(const Search *search, Visit *visit) {
  const BlockExtent *extent = extent_of(search, visit);
  const SpanVector *spans = &search->interval->life.spans;
  visit->first_conflict = NOWHERE;
  for (uint32_t i = visit->first_span; i < spans->count && spans->items[i].from < extent->end;
       i++) {
    Span span = {MAX(spans->items[i].from, extent->start), MIN(spans->items[i].to, extent->end)};
    Position first = first_set(search->taken, span);
    if (first == NOWHERE) continue;
    visit->first_conflict = MIN(visit->first_conflict, first);
    visit->last_conflict = last_set(search->taken, span);
  }
}

// How many of the block's uses lie between one of its ends and the nearest conflict.
static uint32_t reachable_uses(const Search *search, const Visit *visit, bool from_exit) {
  if (visit->first_conflict == NOWHERE) return visit->use_count;
  const Use *uses = search->interval->life.uses + visit->first_use;
  uint32_t count = 0;
  while (count < visit->use_count &&
         (from_exit ? use_span(uses[visit->use_count - 1 - count]).from > visit->last_conflict
                    : use_span(uses[count]).to <= visit->first_conflict))
    count++;
  return count;
}

static bool links_its_ends(const Visit *visit) {
  return !visit->use_count && visit->first_conflict == NOWHERE && visit->is_live[0] &&
         visit->is_live[1];
}

static void join(const Search *search, Visit *visit) {
  Regions *regions = search->regions;
  const BlockExtent *extent = extent_of(search, visit);
  visit->round = regions->round;
  VECTOR_PUSH_IN(search->allocator->arena, &regions->joined,
                 (uint32_t)(visit - regions->visits.items));
  regions->work_left--;
  find_conflicts(search, visit);
  for (uint32_t exit = 0; exit < 2; exit++) {
    uint32_t end = 2 * visit->block + exit;
    if (!visit->is_live[exit]) continue;
    float direction = reachable_uses(search, visit, exit) ? 1 : -1;
    if (links_its_ends(visit))
      direction = regions->bundle_of[end] == regions->bundle_of[end ^ 1]
                      ? 0
                      : (float)bundle_at(regions, end ^ 1)->side;
    if (visit->first_conflict != NOWHERE && (exit ? visit->last_conflict >= extent->last_gap
                                                  : visit->first_conflict < extent->start + 2))
      bundle_at(regions, end)->is_forbidden = true;
    pull(search, end, direction * extent->frequency);
  }
}

// Lets a bundle follow its pull, and passes any change on through the blocks that link it.
static void update(const Search *search, uint32_t any_end) {
  Regions *regions = search->regions;
  Bundle *bundle = bundle_at(regions, any_end);
  bundle->is_queued = false;
  int side = bundle->is_forbidden || bundle->pull < 0 ? -1 : bundle->pull > 0;
  if (side == bundle->side || (bundle->changes >= MOST_CHANGES && !bundle->is_forbidden)) return;
  float change = (float)(side - bundle->side);
  bundle->side = (int8_t)side;
  bundle->changes++;
  uint32_t root = regions->bundle_of[any_end];
  for (uint32_t end = root; end != NOWHERE; end = regions->next_end[end]) {
    Visit *visit = visit_at(regions, end);
    regions->work_left--;
    if (!visit) continue;
    if (visit->round != regions->round) {
      if (side > 0) join(search, visit);
    } else if (links_its_ends(visit) && regions->bundle_of[end ^ 1] != root) {
      pull(search, end ^ 1, change * extent_of(search, visit)->frequency);
    }
  }
}

static bool is_inside(const Search *search, const Visit *visit, uint32_t exit) {
  return visit->is_live[exit] && bundle_at(search->regions, 2 * visit->block + exit)->side > 0;
}

// The moves that a block needs if the value is otherwise in memory.
static unsigned count_moves(const Search *search, const Visit *visit) {
  bool enters = is_inside(search, visit, 0);
  bool leaves = is_inside(search, visit, 1);
  if (visit->use_count && (visit->first_conflict == NOWHERE || (!enters && !leaves)))
    return (visit->is_live[0] && !enters) + (visit->is_live[1] && !leaves);
  if (visit->first_conflict == NOWHERE) return enters != leaves;
  uint32_t served = (enters ? reachable_uses(search, visit, false) : 0) +
                    (leaves ? reachable_uses(search, visit, true) : 0);
  return enters + leaves + (served < visit->use_count);
}

// Finds the region for one register, and returns its cost, or a negative one if it is empty.
static float find_region(Search *search, unsigned reg) {
  Regions *regions = search->regions;
  search->taken = search->allocator->occupancy[reg].taken;
  regions->round++;
  regions->joined.count = 0;
  regions->queue.count = 0;
  for (uint32_t i = 0; i < regions->using_visits.count; i++)
    join(search, &regions->visits.items[regions->using_visits.items[i]]);
  for (uint32_t i = 0; i < regions->queue.count; i++) update(search, regions->queue.items[i]);

  float cost = 0;
  bool is_empty = true;
  for (uint32_t i = 0; i < regions->joined.count; i++) {
    const Visit *visit = &regions->visits.items[regions->joined.items[i]];
    cost += (float)count_moves(search, visit) * extent_of(search, visit)->frequency;
    is_empty &= !is_inside(search, visit, 0) && !is_inside(search, visit, 1);
  }
  return is_empty ? -1 : cost;
}

// The part of a block that is outside the region. Nothing can move between its branches.
static Span outside_part(const Search *search, const Visit *visit) {
  const BlockExtent *extent = extent_of(search, visit);
  const Use *uses = search->interval->life.uses + visit->first_use;
  bool enters = visit->round == search->regions->round && is_inside(search, visit, 0);
  bool leaves = visit->round == search->regions->round && is_inside(search, visit, 1);
  Span part = {extent->start, extent->end};
  if (enters && leaves && visit->first_conflict == NOWHERE) return (Span){extent->end, extent->end};
  if (enters) {
    uint32_t served = reachable_uses(search, visit, false);
    part.from = served ? use_span(uses[served - 1]).to : extent->start + 2;
    if (part.from % 2 && part.from < visit->first_conflict) part.from++;
    if (visit->is_live[1]) part.from = MIN(part.from, extent->last_gap);
  }
  if (leaves) {
    uint32_t served = reachable_uses(search, visit, true);
    part.to = served ? MIN(use_span(uses[visit->use_count - served]).from, extent->last_gap)
                     : extent->last_gap;
  }
  return part;
}

static void append_overlap(const Search *search, const Visit *visit, Span part, SpanVector *to) {
  const SpanVector *spans = &search->interval->life.spans;
  for (uint32_t i = visit->first_span; i < spans->count && spans->items[i].from < part.to; i++) {
    Span overlap = {MAX(spans->items[i].from, part.from), MIN(spans->items[i].to, part.to)};
    if (overlap.from < overlap.to) append_span(search->allocator->arena, to, overlap);
  }
}

// A register can be left in the middle of an instruction, but only for memory, so the rest starts
// at the next gap.
static void divide(const Search *search, unsigned reg) {
  GlobalAllocator *allocator = search->allocator;
  const Interval *interval = search->interval;
  Lifetime inside = {.uses = ARENA_ARRAY(allocator->arena, Use, interval->life.use_count)};
  Lifetime outside = {.uses = ARENA_ARRAY(allocator->arena, Use, interval->life.use_count)};
  for (uint32_t i = 0; i < search->regions->visits.count; i++) {
    const Visit *visit = &search->regions->visits.items[i];
    const BlockExtent *extent = extent_of(search, visit);
    Span part = outside_part(search, visit);
    append_overlap(search, visit, (Span){extent->start, part.from}, &inside.spans);
    append_overlap(search, visit, (Span){part.from + part.from % 2, part.to}, &outside.spans);
    append_overlap(search, visit, (Span){part.to, extent->end}, &inside.spans);
    for (uint32_t j = 0; j < visit->use_count; j++) {
      Use use = interval->life.uses[visit->first_use + j];
      Lifetime *owner =
          use_span(use).from >= part.from && use_span(use).from < part.to ? &outside : &inside;
      owner->uses[owner->use_count++] = use;
    }
  }
  virtual_state(allocator, interval->virtual)->is_split = true;
  uint8_t splits = interval->region_splits + 1;
  add_assigned_interval(allocator, interval->virtual, inside, STAGE_WAIT, reg)->region_splits =
      splits;
  if (outside.spans.count)
    add_interval(allocator, interval->virtual, outside, STAGE_SPLIT)->region_splits = splits;
}

typedef struct {
  Wishes wishes;
  float budget;
  float cost;
  unsigned reg;
  unsigned patience;
} Candidate;

// Registers of one kind mostly fare alike, and the high ones are the least used. So this tries
// those first, and gives up after a few that are no better.
static void try_registers(Search *search, Candidate *choice, RegisterSet registers) {
  for (unsigned failures = 0; registers && failures < choice->patience;
       registers ^= register_bit(floor_log2(registers))) {
    unsigned reg = floor_log2(registers);
    float cost = find_region(search, reg);
    bool is_empty = cost < 0;
    bool is_possible = !is_empty && cost < choice->budget;
    cost -= wish_gain(&choice->wishes, reg) / 4;
    failures += !is_empty;
    if (!is_possible || cost >= choice->cost) continue;
    choice->cost = cost;
    choice->reg = reg;
    failures = 0;
  }
}

bool split_by_region(GlobalAllocator *allocator, Interval *interval, RegisterSet choices,
                     float budget) {
  if (!allocator->regions) allocator->regions = find_bundles(allocator);
  Regions *regions = allocator->regions;
  if (regions->work_left < 0) return false;
  Search search = {allocator, regions, interval, NULL};
  list_visits(&search);

  float unsplit = 0;
  for (uint32_t i = 0; i < regions->using_visits.count; i++) {
    const Visit *visit = &regions->visits.items[regions->using_visits.items[i]];
    unsplit +=
        (float)(visit->is_live[0] + visit->is_live[1]) * extent_of(&search, visit)->frequency;
  }
  // With a budget, what stands in the way is calls, which are the same for every register.
  Candidate choice = {wishes_of(allocator, interval), MIN(budget, unsplit), FLT_MAX, MC_NO_REGISTER,
                      budget < FLT_MAX ? 1 : PATIENCE};
  RegisterSet wished = choices & choice.wishes.registers;
  RegisterSet lasting = allocator->function->machine->callee_saved;
  try_registers(&search, &choice, wished);
  try_registers(&search, &choice, choices & ~wished & lasting);
  try_registers(&search, &choice, choices & ~wished & ~lasting);
  if (choice.reg == MC_NO_REGISTER) return false;
  find_region(&search, choice.reg);
  divide(&search, choice.reg);
  return true;
}

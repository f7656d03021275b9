// Liveness is found for one register at a time, by walking up from its uses to its definitions.
// That takes time for the blocks where it is live, and none for the rest.
#include "regalloc/liveness.h"

#include "base/search.h"

// Where a profile has nothing to say, every block still counts for something.
#define LEAST_FREQUENCY 1e-5F

static void number_instructions(Liveness *liveness) {
  McFunction *function = liveness->function;
  uint32_t count = liveness->flow.count;
  for (uint32_t i = 0; i < liveness->flow.count; i++)
    for (const McInst *inst = mc_block(function, liveness->flow.nodes[i].id)->first; inst;
         inst = inst->next)
      count++;
  liveness->insts = arena_alloc(function->arena, count * sizeof(McInst *));
  liveness->block_at = arena_alloc(function->arena, count * sizeof(uint32_t));
  liveness->blocks = ARENA_ARRAY(function->arena, BlockExtent, liveness->flow.count);
  bool counts_bytes = ir_favours_size(function->source);
  uint32_t next = 0;
  for (uint32_t i = 0; i < liveness->flow.count; i++) {
    const McBlock *block = mc_block(function, liveness->flow.nodes[i].id);
    BlockExtent *extent = &liveness->blocks[i];
    *extent = (BlockExtent){2 * next, 2 * next + 2, 0,
                            counts_bytes ? 1 : MAX(block->frequency, LEAST_FREQUENCY)};
    liveness->block_at[next] = i;
    liveness->insts[next++] = NULL;
    for (McInst *inst = block->first; inst; inst = inst->next) {
      liveness->block_at[next] = i;
      liveness->insts[next++] = inst;
      if (!(inst->traits & MC_BRANCH)) extent->last_gap = 2 * next;
    }
    extent->end = 2 * next;
  }
  liveness->end = 2 * next;
}

// Before there is room for the uses, this only counts them.
static inline void note_use(const Liveness *liveness, McRegister reg, Position position,
                            unsigned role) {
  if (!role || !mc_is_virtual(reg)) return;
  Lifetime *lifetime = lifetime_of(liveness, reg);
  if (!lifetime->uses) {
    lifetime->use_count++;
  } else if (lifetime->use_count && lifetime->uses[lifetime->use_count - 1].position == position) {
    lifetime->uses[lifetime->use_count - 1].role |= (uint8_t)role;
    lifetime->uses[lifetime->use_count - 1].is_repeated = true;
  } else {
    lifetime->uses[lifetime->use_count++] = (Use){position, (uint8_t)role, false};
  }
}

static void note_uses(const Liveness *liveness) {
  for (Position position = 0; position < liveness->end; position += 2) {
    const McInst *inst = next_inst_at(liveness, position);
    if (!inst) continue;
    for (unsigned i = 0; i < mc_all_operands(inst); i++)
      note_use(liveness, inst->operands[i].reg, position, inst->operands[i].role);
    if (inst->scale) note_use(liveness, inst->index, position, MC_USE);
  }
}

// Each mark is the number of the register that it was last true for, plus one.
typedef struct {
  uint32_t defines;
  uint32_t live_in;
  uint32_t live_out;
} BlockMarks;

typedef struct {
  const Liveness *liveness;
  BlockMarks *marks;
  uint64_t *touched; // a bit for each block where the register is used or live
  uint32_t lowest;
  uint32_t highest;
  uint32_t *stack;
  uint32_t mark;
} Walk;

static void touch(Walk *walk, uint32_t block) {
  walk->touched[block / 64] |= (uint64_t)1 << block % 64;
  walk->lowest = MIN(walk->lowest, block);
  walk->highest = MAX(walk->highest, block);
}

static void mark_blocks(Walk *walk, const Lifetime *lifetime) {
  uint32_t depth = 0;
  for (uint32_t i = 0; i < lifetime->use_count; i++) {
    uint32_t block = walk->liveness->block_at[lifetime->uses[i].position / 2];
    BlockMarks *marks = &walk->marks[block];
    if (lifetime->uses[i].role & MC_USE && marks->defines != walk->mark &&
        marks->live_in != walk->mark) {
      marks->live_in = walk->mark;
      walk->stack[depth++] = block;
    }
    if (lifetime->uses[i].role & MC_DEF) marks->defines = walk->mark;
    touch(walk, block);
  }
  while (depth) {
    const IndexVector *predecessors =
        &walk->liveness->flow.nodes[walk->stack[--depth]].predecessors;
    for (uint32_t i = 0; i < predecessors->count; i++) {
      BlockMarks *marks = &walk->marks[predecessors->items[i]];
      marks->live_out = walk->mark;
      if (marks->defines == walk->mark || marks->live_in == walk->mark) continue;
      marks->live_in = walk->mark;
      walk->stack[depth++] = predecessors->items[i];
      touch(walk, predecessors->items[i]);
    }
  }
}

// Returns the first use beyond the block.
static const Use *add_spans(const Walk *walk, Lifetime *lifetime, uint32_t block, const Use *use) {
  Arena *arena = walk->liveness->function->arena;
  const BlockExtent *extent = &walk->liveness->blocks[block];
  Span span = {extent->start, extent->start};
  for (; use < lifetime->uses + lifetime->use_count && use->position < extent->end; use++) {
    if (!(use->role & MC_USE)) {
      if (span.from < span.to) append_span(arena, &lifetime->spans, span);
      span.from = use_span(*use).from;
    }
    span.to = use_span(*use).to;
  }
  if (walk->marks[block].live_out == walk->mark) span.to = extent->end;
  append_span(arena, &lifetime->spans, span);
  return use;
}

static void find_spans(Walk *walk, Lifetime *lifetime) {
  walk->mark++;
  walk->lowest = UINT32_MAX;
  walk->highest = 0;
  mark_blocks(walk, lifetime);
  const Use *use = lifetime->uses;
  for (uint32_t word = walk->lowest / 64; word <= walk->highest / 64; word++)
    for (uint64_t *bits = &walk->touched[word]; *bits; *bits &= *bits - 1)
      use = add_spans(walk, lifetime, word * 64 + lowest_bit(*bits), use);
}

Liveness find_liveness(McFunction *function, McFlow flow) {
  Arena *arena = function->arena;
  Liveness liveness = {.function = function,
                       .flow = flow,
                       .lifetimes = ARENA_ARRAY(arena, Lifetime, function->virtuals.count)};
  number_instructions(&liveness);
  note_uses(&liveness);
  for (uint32_t i = 0; i < function->virtuals.count; i++) {
    liveness.lifetimes[i].uses = arena_alloc(arena, liveness.lifetimes[i].use_count * sizeof(Use));
    liveness.lifetimes[i].use_count = 0;
  }
  note_uses(&liveness);
  Walk walk = {.liveness = &liveness,
               .marks = ARENA_ARRAY(arena, BlockMarks, flow.count),
               .touched = ARENA_ARRAY(arena, uint64_t, flow.count / 64 + 1),
               .stack = ARENA_ARRAY(arena, uint32_t, flow.count)};
  for (uint32_t i = 0; i < function->virtuals.count; i++)
    if (liveness.lifetimes[i].use_count) find_spans(&walk, &liveness.lifetimes[i]);
  return liveness;
}

uint32_t first_span_after(const SpanVector *spans, Position position) {
  uint32_t index;
  FIND_FIRST(index, spans->count, spans->items[index].to > position);
  return index;
}

// Liveness is found for one register at a time, by walking up from its uses to its definitions.
// That takes time for the blocks where it is live, and none for the rest.
//
// Where hundreds of values are live across most of a giant function, that would take quadratic
// time. So once the walks have used up their steps, a register that needs a long one is taken to be
// live wherever it is not about to be set.
#include "regalloc/liveness.h"

#include "base/search.h"

// Where a profile has nothing to say, every block still counts for something.
#define LEAST_FREQUENCY 1e-5F

enum { LEAST_STEPS = 500000, STEPS_PER_BLOCK = 128, STEPS_PER_USE = 32 };

static inline void count_use(const Liveness *liveness, McRegister reg, unsigned role) {
  if (role && mc_is_virtual(reg)) lifetime_of(liveness, reg)->use_count++;
}

// Puts an instruction, or with NULL the start of a block, at the end of the line.
static inline void add_position(Liveness *liveness, uint32_t block, McInst *inst) {
  BlockExtent *extent = &liveness->blocks[block];
  liveness->block_at[liveness->end / 2] = block;
  liveness->insts[liveness->end / 2] = inst;
  if (!inst) extent->start = liveness->end;
  extent->end = liveness->end += 2;
  if (!inst || !(inst->traits & MC_BRANCH)) extent->last_gap = extent->end;
  if (!inst) return;
  for (unsigned i = 0; i < mc_all_operands(inst); i++)
    count_use(liveness, inst->operands[i].reg, inst->operands[i].role);
  if (inst->scale) count_use(liveness, inst->index, MC_USE);
}

static void number_instructions(Liveness *liveness) {
  const McFunction *function = liveness->function;
  bool counts_bytes = ir_favours_size(function->source);
  for (uint32_t i = 0; i < liveness->flow.count; i++) {
    const McBlock *block = mc_block(function, liveness->flow.nodes[i].id);
    liveness->blocks[i].frequency = counts_bytes ? 1 : MAX(block->frequency, LEAST_FREQUENCY);
    add_position(liveness, i, NULL);
    MC_FOR_EACH_INST (inst, block) add_position(liveness, i, inst);
  }
}

static inline void note_use(const Liveness *liveness, McRegister reg, Use use) {
  if (!use.role || !mc_is_virtual(reg)) return;
  Lifetime *lifetime = lifetime_of(liveness, reg);
  Use *next = lifetime->uses + lifetime->use_count;
  if (lifetime->use_count && next[-1].position == use.position) {
    next[-1].role |= use.role;
    next[-1].is_repeated = true;
  } else {
    *next = use;
    lifetime->use_count++;
  }
}

// The uses have been counted. Renaming adds none, so the first room serves again after it.
static void list_uses(Liveness *liveness) {
  McFunction *function = liveness->function;
  Lifetime *end = liveness->lifetimes + function->virtuals.count;
  if (!liveness->uses) {
    size_t count = 0;
    for (const Lifetime *life = liveness->lifetimes; life < end; life++) count += life->use_count;
    liveness->uses = arena_alloc(liveness->arena, count * sizeof(Use));
  }
  Use *room = liveness->uses;
  for (Lifetime *life = liveness->lifetimes; life < end; life++) {
    life->uses = room;
    room += life->use_count;
    life->use_count = 0;
  }
  for (Position position = 0; position < liveness->end; position += 2) {
    const McInst *inst = next_inst_at(liveness, position);
    if (!inst) continue;
    bool is_copy = inst->traits & MC_COPY;
    for (unsigned i = 0; i < mc_all_operands(inst); i++)
      note_use(liveness, inst->operands[i].reg,
               (Use){position, inst->operands[i].role, false, is_copy});
    if (inst->scale) note_use(liveness, inst->index, (Use){position, MC_USE, false, false});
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
  int64_t steps_left;
  SpanVector spans;
} Walk;

static void touch(Walk *walk, uint32_t block) {
  walk->touched[block / 64] |= (uint64_t)1 << block % 64;
  walk->lowest = MIN(walk->lowest, block);
  walk->highest = MAX(walk->highest, block);
}

// Returns false if it ran out of steps.
static bool mark_blocks(Walk *walk, const Lifetime *lifetime) {
  walk->steps_left += (int64_t)STEPS_PER_USE * lifetime->use_count;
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
  for (; depth && walk->steps_left; walk->steps_left--) {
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
  return !depth;
}

// Returns the first use beyond the block.
static const Use *add_spans(Walk *walk, const Lifetime *lifetime, uint32_t block, const Use *use) {
  Arena *arena = walk->liveness->arena;
  const BlockExtent *extent = &walk->liveness->blocks[block];
  Span span = {extent->start, extent->start};
  for (; use < lifetime->uses + lifetime->use_count && use->position < extent->end; use++) {
    if (!(use->role & MC_USE)) {
      if (span.from < span.to) append_span(arena, &walk->spans, span);
      span.from = use_span(*use).from;
    }
    span.to = use_span(*use).to;
  }
  if (walk->marks[block].live_out == walk->mark) span.to = extent->end;
  append_span(arena, &walk->spans, span);
  return use;
}

static void span_everything(Walk *walk, const Lifetime *lifetime) {
  const Liveness *liveness = walk->liveness;
  Position covered = 0;
  for (const Use *use = lifetime->uses; use < lifetime->uses + lifetime->use_count;) {
    uint32_t block = liveness->block_at[use->position / 2];
    append_span(liveness->arena, &walk->spans, (Span){covered, liveness->blocks[block].start});
    walk->marks[block].live_out = walk->mark;
    use = add_spans(walk, lifetime, block, use);
    covered = liveness->blocks[block].end;
  }
  append_span(liveness->arena, &walk->spans, (Span){covered, liveness->end});
}

static void span_blocks(Walk *walk, const Lifetime *lifetime) {
  walk->lowest = UINT32_MAX;
  walk->highest = 0;
  bool is_exact = mark_blocks(walk, lifetime);
  const Use *use = lifetime->uses;
  for (uint32_t word = walk->lowest / 64; word <= walk->highest / 64; word++) {
    for (uint64_t bits = is_exact ? walk->touched[word] : 0; bits; bits &= bits - 1)
      use = add_spans(walk, lifetime, word * 64 + lowest_bit(bits), use);
    walk->touched[word] = 0;
  }
  if (!is_exact) span_everything(walk, lifetime);
}

// Most registers are set and used within one block, and need no walk.
static bool is_local(const Liveness *liveness, const Lifetime *lifetime) {
  return !(lifetime->uses[0].role & MC_USE) &&
         liveness->block_at[lifetime->uses[0].position / 2] ==
             liveness->block_at[lifetime->uses[lifetime->use_count - 1].position / 2];
}

static void find_spans(Walk *walk, Lifetime *lifetime) {
  walk->mark++;
  walk->spans.count = 0;
  const Use *use = lifetime->uses;
  if (is_local(walk->liveness, lifetime))
    add_spans(walk, lifetime, walk->liveness->block_at[use->position / 2], use);
  else
    span_blocks(walk, lifetime);
  uint32_t count = walk->spans.count;
  Span *spans = arena_alloc(walk->liveness->arena, count * sizeof *spans);
  for (uint32_t i = 0; i < count; i++) spans[i] = walk->spans.items[i];
  lifetime->spans = (SpanVector){spans, count, count};
}

Liveness find_liveness(McFunction *function, McFlow flow, Arena *arena) {
  size_t places = flow.count;
  for (uint32_t i = 0; i < flow.count; i++)
    MC_FOR_EACH_INST (inst, mc_block(function, flow.nodes[i].id)) places++;
  Liveness liveness = {.function = function,
                       .arena = arena,
                       .flow = flow,
                       .blocks = arena_alloc(arena, flow.count * sizeof(BlockExtent)),
                       .insts = arena_alloc(arena, places * sizeof(McInst *)),
                       .block_at = arena_alloc(arena, places * sizeof(uint32_t)),
                       .lifetimes = ARENA_ARRAY(arena, Lifetime, function->virtuals.count)};
  number_instructions(&liveness);
  list_uses(&liveness);
  Walk walk = {.liveness = &liveness,
               .marks = ARENA_ARRAY(arena, BlockMarks, flow.count),
               .touched = ARENA_ARRAY(arena, uint64_t, flow.count / 64 + 1),
               .steps_left = LEAST_STEPS + (int64_t)STEPS_PER_BLOCK * flow.count,
               .stack = arena_alloc(arena, flow.count * sizeof(uint32_t))};
  for (uint32_t i = 0; i < function->virtuals.count; i++)
    if (liveness.lifetimes[i].use_count) find_spans(&walk, &liveness.lifetimes[i]);
  return liveness;
}

static inline void rename_register(McRegister *reg, const McRegister *leaders) {
  if (mc_is_virtual(*reg) && leaders[*reg - MC_FIRST_VIRTUAL])
    *reg = leaders[*reg - MC_FIRST_VIRTUAL];
}

// Returns whether the instruction still does something.
static bool rename_operands(McInst *inst, const McRegister *leaders) {
  for (unsigned i = 0; i < mc_all_operands(inst); i++)
    rename_register(&inst->operands[i].reg, leaders);
  if (inst->scale) rename_register(&inst->index, leaders);
  return !(inst->traits & MC_COPY) || inst->operands[0].reg != inst->operands[1].reg;
}

// `moved` has the new even position for each old one. Both positions of a removed copy fall into
// the gap before the next instruction.
static Position moved_position(const Position *moved, Position position) {
  return MIN(moved[position / 2] + position % 2, moved[(position + 1) / 2]);
}

static void move_spans(SpanVector *spans, const Position *moved) {
  uint32_t count = spans->count;
  spans->count = 0;
  for (uint32_t i = 0; i < count; i++) {
    Span span = spans->items[i];
    append_span(NULL, spans,
                (Span){moved_position(moved, span.from), moved_position(moved, span.to)});
  }
}

void rename_registers(Liveness *liveness, const McRegister *leaders) {
  McFunction *function = liveness->function;
  const Liveness old = *liveness;
  Position *moved = arena_alloc(liveness->arena, (old.end / 2 + 1) * sizeof *moved);
  for (uint32_t i = 0; i < function->virtuals.count; i++) liveness->lifetimes[i].use_count = 0;
  liveness->end = 0;
  for (Position position = 0; position < old.end; position += 2) {
    McInst *inst = next_inst_at(&old, position);
    moved[position / 2] = liveness->end;
    if (!inst || rename_operands(inst, leaders))
      add_position(liveness, old.block_at[position / 2], inst);
    else
      mc_remove(code_at(&old, position), inst);
  }
  moved[old.end / 2] = liveness->end;
  list_uses(liveness);
  for (uint32_t i = 0; i < function->virtuals.count; i++)
    if (liveness->lifetimes[i].use_count) move_spans(&liveness->lifetimes[i].spans, moved);
}

uint32_t first_span_after(const SpanVector *spans, Position position) {
  uint32_t index;
  FIND_FIRST(index, spans->count, spans->items[index].to > position);
  return index;
}

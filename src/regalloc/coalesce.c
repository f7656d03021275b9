// Coalescing: two registers that a copy links, and that are never live together, become one.
//
// The copies that run most often go first. A merged register may be harder to allocate, but
// splitting can part it again at a colder place than the copy's.
#include <stdlib.h>

#include "regalloc/liveness.h"

// Merging moves the spans behind the first new one. This bounds that work.
enum { MOST_SPANS_MOVED = 4096 };

typedef struct {
  float frequency;
  Position position;
} Copy;

static int hottest_first(const void *left, const void *right) {
  const Copy *a = left;
  const Copy *b = right;
  if (a->frequency != b->frequency) return a->frequency > b->frequency ? -1 : 1;
  return a->position < b->position ? -1 : 1;
}

static McRegister leader_of(McRegister *leaders, McRegister reg) {
  if (!mc_is_virtual(reg)) return reg;
  for (McRegister *link; *(link = &leaders[reg - MC_FIRST_VIRTUAL]); reg = *link)
    if (leaders[*link - MC_FIRST_VIRTUAL]) *link = leaders[*link - MC_FIRST_VIRTUAL];
  return reg;
}

static bool overlaps(const SpanVector *large, const SpanVector *small) {
  for (uint32_t i = 0; i < small->count; i++) {
    uint32_t next = first_span_after(large, small->items[i].from);
    if (next < large->count && large->items[next].from < small->items[i].to) return true;
  }
  return false;
}

// Returns false if the two cannot be merged.
static bool merge(Arena *arena, SpanVector *large, const SpanVector *small, SpanVector *tail) {
  uint32_t kept = first_span_after(large, small->items[0].from);
  if (large->count - kept > MOST_SPANS_MOVED || overlaps(large, small)) return false;
  tail->count = 0;
  for (uint32_t i = kept; i < large->count; i++) VECTOR_PUSH_IN(arena, tail, large->items[i]);
  large->count = kept;
  for (uint32_t i = 0, j = 0; i < tail->count || j < small->count;) {
    bool tail_is_next =
        j == small->count || (i < tail->count && tail->items[i].from < small->items[j].from);
    append_span(arena, large, tail_is_next ? tail->items[i++] : small->items[j++]);
  }
  return true;
}

void coalesce(Liveness *liveness) {
  McFunction *function = liveness->function;
  VECTOR(Copy) copies = {0};
  for (Position position = 0; position < liveness->end; position += 2) {
    const McInst *inst = next_inst_at(liveness, position);
    if (inst && inst->traits & MC_COPY && mc_is_virtual(inst->operands[0].reg) &&
        mc_is_virtual(inst->operands[1].reg))
      VECTOR_PUSH_IN(liveness->arena, &copies,
                     (Copy){block_at(liveness, position)->frequency, position});
  }
  if (!copies.count) return;
  qsort(copies.items, copies.count, sizeof(Copy), hottest_first);

  McRegister *leaders = ARENA_ARRAY(liveness->arena, McRegister, function->virtuals.count);
  SpanVector scratch = {0};
  for (uint32_t i = 0; i < copies.count; i++) {
    const McOperand *operands = inst_at(liveness, copies.items[i].position)->operands;
    McRegister pair[] = {leader_of(leaders, operands[0].reg), leader_of(leaders, operands[1].reg)};
    bool is_second_larger =
        lifetime_of(liveness, pair[1])->spans.count > lifetime_of(liveness, pair[0])->spans.count;
    McRegister large = pair[is_second_larger];
    McRegister small = pair[!is_second_larger];
    if (large == small || !merge(liveness->arena, &lifetime_of(liveness, large)->spans,
                                 &lifetime_of(liveness, small)->spans, &scratch))
      continue;
    leaders[small - MC_FIRST_VIRTUAL] = large;
    mc_virtual(function, large)->size =
        MAX(mc_virtual(function, large)->size, mc_virtual(function, small)->size);
  }
  for (uint32_t i = 0; i < function->virtuals.count; i++)
    if (leaders[i]) leaders[i] = leader_of(leaders, leaders[i]);
  rename_registers(liveness, leaders);
}

// Coalescing: two registers that a copy links, and that are never live together, become one.
//
// The copies that run most often go first. A merged register may be harder to allocate, but
// splitting can part it again at a colder place than the copy's.
#include "base/search.h"
#include "regalloc/liveness.h"

// Merging moves the spans behind the first new one. This bounds that work, in step with what is
// gained.
enum { SPANS_ALWAYS_MOVED = 4096, SPANS_MOVED_PER_NEW_ONE = 16 };

typedef struct {
  McRegister registers[2];
} Copy;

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
  size_t most_moved = SPANS_ALWAYS_MOVED + (size_t)SPANS_MOVED_PER_NEW_ONE * small->count;
  if (large->count - kept > most_moved || overlaps(large, small)) return false;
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
  VECTOR(uint64_t) turns = {0};
  for (Position position = 0; position < liveness->end; position += 2) {
    const McInst *inst = next_inst_at(liveness, position);
    if (!inst || !(inst->traits & MC_COPY) || !mc_is_virtual(inst->operands[0].reg) ||
        !mc_is_virtual(inst->operands[1].reg))
      continue;
    // Positive floats are ordered as their bits are.
    uint32_t rarity = ~load32(&block_at(liveness, position)->frequency);
    VECTOR_PUSH_IN(liveness->arena, &turns, sort_pair(rarity, copies.count));
    VECTOR_PUSH_IN(liveness->arena, &copies,
                   (Copy){{inst->operands[0].reg, inst->operands[1].reg}});
  }
  if (!copies.count) return;
  sort_pairs(turns.items, turns.count);

  McRegister *leaders = ARENA_ARRAY(liveness->arena, McRegister, function->virtuals.count);
  // Many copies may link the same two, and one refusal holds for them all.
  McRegister *refusers = ARENA_ARRAY(liveness->arena, McRegister, function->virtuals.count);
  SpanVector scratch = {0};
  for (uint32_t i = 0; i < copies.count; i++) {
    const McRegister *ends = copies.items[(uint32_t)turns.items[i]].registers;
    McRegister pair[] = {leader_of(leaders, ends[0]), leader_of(leaders, ends[1])};
    bool is_second_larger =
        lifetime_of(liveness, pair[1])->spans.count > lifetime_of(liveness, pair[0])->spans.count;
    McRegister large = pair[is_second_larger];
    McRegister small = pair[!is_second_larger];
    if (large == small || refusers[small - MC_FIRST_VIRTUAL] == large) continue;
    if (!merge(liveness->arena, &lifetime_of(liveness, large)->spans,
               &lifetime_of(liveness, small)->spans, &scratch)) {
      refusers[small - MC_FIRST_VIRTUAL] = large;
      continue;
    }
    leaders[small - MC_FIRST_VIRTUAL] = large;
    mc_virtual(function, large)->size =
        MAX(mc_virtual(function, large)->size, mc_virtual(function, small)->size);
  }
  for (uint32_t i = 0; i < function->virtuals.count; i++)
    if (leaders[i]) leaders[i] = leader_of(leaders, leaders[i]);
  rename_registers(liveness, leaders);
}

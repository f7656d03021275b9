// Splitting an interval around its uses. Between them the value is in its slot.
#include "regalloc/global.h"

// Close uses stay together even if that takes an eviction, and distant ones never do.
enum { CLOSE_USES = 8, DISTANT_USES = 4096 };

// Of `choices`, those that are free throughout the span.
static RegisterSet free_during(const GlobalAllocator *allocator, RegisterSet choices, Span span,
                               bool may_evict) {
  for (RegisterSet rest = choices; rest; rest &= rest - 1) {
    const Occupancy *occupancy = &allocator->occupancy[lowest_bit(rest)];
    if (first_set(may_evict ? occupancy->fixed : occupancy->taken, span) != NOWHERE)
      choices ^= rest & -rest;
  }
  return choices;
}

// How many uses, from the first on, one register can serve without a reload.
static uint32_t group_size(const GlobalAllocator *allocator, const Interval *interval,
                           const Use *uses, uint32_t count) {
  RegisterSet choices = candidates_for(allocator, interval) & ~unsaved_registers(allocator);
  const SpanVector *spans = &interval->life.spans;
  Position end = MIN(block_at(&allocator->liveness, uses[0].position)->end,
                     spans->items[first_span_after(spans, use_span(uses[0]).from)].to);
  uint32_t size = 1;
  for (; size < count && uses[size].position < end; size++) {
    Span stretch = {use_span(uses[size - 1]).from, use_span(uses[size]).to};
    if (stretch.to - stretch.from > DISTANT_USES) break;
    RegisterSet left = free_during(allocator, choices, stretch, false);
    if (!left && stretch.to - stretch.from <= CLOSE_USES)
      left = free_during(allocator, choices, stretch, true);
    if (!left) break;
    choices = left;
  }
  return size;
}

// Whether the instruction can do without a register for this use.
static bool can_use_slot(const GlobalAllocator *allocator, McRegister virtual, Use use) {
  McInst *inst = inst_at(&allocator->liveness, use.position);
  bool repeats = virtual_state(allocator, virtual)->repeat;
  if (repeats && use.role & MC_DEF) return true;
  if (allocator->insts[use.position / 2].uses_slot || use.is_repeated) return false;
  if (inst->traits & MC_COPY) return true;
  if (!allocator->function->machine->use_slot ||
      (repeats && !repeats_from_slot(allocator, virtual)))
    return false;
  for (unsigned i = 0; i < inst->operand_count; i++)
    if (inst->operands[i].reg == virtual)
      return allocator->function->machine->use_slot(allocator->function, inst, i, 0, true);
  return false;
}

static void add_piece(GlobalAllocator *allocator, McRegister virtual, Use *uses, uint32_t count) {
  Lifetime life = {.uses = uses, .use_count = count};
  append_span(allocator->arena, &life.spans,
              (Span){use_span(uses[0]).from, use_span(uses[count - 1]).to});
  add_interval(allocator, virtual, life, count > 1 ? STAGE_SPILL : STAGE_CANNOT_SHRINK);
}

void split_around_uses(GlobalAllocator *allocator, const Interval *interval) {
  virtual_state(allocator, interval->virtual)->is_split = true;
  Use *uses = interval->life.uses;
  for (uint32_t left = interval->life.use_count, size; left; uses += size, left -= size) {
    size = interval->stage < STAGE_SPILL ? group_size(allocator, interval, uses, left) : 1;
    if (size == 1 && can_use_slot(allocator, interval->virtual, *uses))
      allocator->insts[uses->position / 2].uses_slot = true;
    else
      add_piece(allocator, interval->virtual, uses, size);
  }
}

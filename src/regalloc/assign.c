// The optimising allocator's main loop: takes intervals from a queue, and finds each a register, by
// eviction if need be, or has it split.
#include <float.h>

#include "regalloc/global.h"

enum {
  SPAN_OVERHEAD = 150, // added to a length, so that weights of short intervals depend on their uses
  MOST_EVICTED = 12,
  MOST_TRIED_PER_POSITION = 400,
  LONGEST_GAP_TRIED = 1024,
  MOST_REGION_SPLITS = 3,
  INDEX_BITS = 29,
  LAST_INDEX = (1 << INDEX_BITS) - 1
};

// Above any real weight, and small enough that adding a length still counts.
#define UNSPILLABLE_WEIGHT 1e30F

// An interval must be this much heavier to evict another, or near equals would take turns.
#define EVICTION_MARGIN 1.05F

// What a push and a pop cost, in moves. It is a little low, since spills take more code.
#define SAVING_COST 1.6F

static Position length_of(const Interval *interval) {
  Position length = 0;
  for (uint32_t i = 0; i < interval->life.spans.count; i++)
    length += interval->life.spans.items[i].to - interval->life.spans.items[i].from;
  return length;
}

static float spill_cost(const GlobalAllocator *allocator, const Interval *interval) {
  const McInst *repeats = virtual_state(allocator, interval->virtual)->repeat;
  float cost = 0;
  for (uint32_t i = 0; i < interval->life.use_count; i++) {
    Use use = interval->life.uses[i];
    unsigned accesses = !!(use.role & MC_USE) + (use.role & MC_DEF && !repeats);
    cost += (float)accesses * block_at(&allocator->liveness, use.position)->frequency;
  }
  if (!repeats) return cost;
  bool is_sequence = repeats->opcode >= MC_FIRST_TARGET_PSEUDO;
  return is_sequence ? cost * 2 : cost / 2;
}

// The other end of a copy: its physical register so far, or MC_NO_REGISTER.
static unsigned copy_partner(const GlobalAllocator *allocator, Use use) {
  if (!use.is_copy) return MC_NO_REGISTER;
  return allocator->insts[use.position / 2].assigned[use.role & MC_DEF ? 1 : 0];
}

// Those that wait come last, the dearest to spill first. Before them: those with a wish, then the
// long ones that cross blocks, then the rest from first to last, the best order for packing them.
static uint64_t priority_of(const GlobalAllocator *allocator, const Interval *interval,
                            bool waits) {
  if (waits) {
    float cost = spill_cost(allocator, interval);
    return load32(&cost); // positive floats are ordered as their bits are
  }
  bool has_wish = false;
  for (uint32_t i = 0; i < interval->life.use_count && !has_wish; i++)
    has_wish = copy_partner(allocator, interval->life.uses[i]) != MC_NO_REGISTER;
  bool is_long = crosses_blocks(allocator, interval);
  uint32_t rank = is_long ? length_of(interval) : UINT32_MAX - interval->life.spans.items[0].from;
  return (uint64_t)(4 + has_wish * 2 + is_long) << 32 | rank;
}

// Among equals, the older interval comes first.
static void enqueue(GlobalAllocator *allocator, uint32_t index, bool waits) {
  Waiting entry = priority_of(allocator, allocator->intervals.items[index], waits) << INDEX_BITS |
                  (LAST_INDEX - index);
  VECTOR_PUSH_IN(allocator->arena, &allocator->queue, entry);
  Waiting *heap = allocator->queue.items;
  uint32_t at = allocator->queue.count - 1;
  for (; at && heap[(at - 1) / 2] < entry; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
  heap[at] = entry;
}

static uint32_t dequeue(GlobalAllocator *allocator) {
  Waiting *heap = allocator->queue.items;
  uint32_t first = LAST_INDEX - (heap[0] & LAST_INDEX);
  Waiting last = VECTOR_POP(&allocator->queue);
  uint32_t at = 0;
  for (uint32_t child; (child = 2 * at + 1) < allocator->queue.count; at = child) {
    child += child + 1 < allocator->queue.count && heap[child + 1] > heap[child];
    if (heap[child] <= last) break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return first;
}

static bool is_used_as_byte(const GlobalAllocator *allocator, const Interval *interval) {
  if (mc_virtual(allocator->function, interval->virtual)->bank != MC_GENERAL) return false;
  for (uint32_t i = 0; i < interval->life.use_count; i++) {
    const McInst *inst = inst_at(&allocator->liveness, interval->life.uses[i].position);
    for (unsigned j = 0; j < inst->operand_count; j++)
      if (inst->operands[j].reg == interval->virtual && mc_is_byte_register(inst->operands[j]))
        return true;
  }
  return false;
}

static uint32_t new_interval(GlobalAllocator *allocator, McRegister virtual, Lifetime life,
                             Stage stage) {
  Interval *interval = arena_alloc(allocator->arena, sizeof *interval);
  *interval = (Interval){.life = life, .virtual = virtual, .reg = MC_NO_REGISTER, .stage = stage};
  interval->needs_byte_register =
      allocator->function->machine->byte_registers && is_used_as_byte(allocator, interval);
  float length = (float)length_of(interval);
  interval->weight = stage == STAGE_CANNOT_SHRINK
                         ? UNSPILLABLE_WEIGHT * length
                         : spill_cost(allocator, interval) / (length + SPAN_OVERHEAD);
  if (allocator->intervals.count > LAST_INDEX) out_of_memory();
  VECTOR_PUSH_IN(allocator->arena, &allocator->intervals, interval);
  return allocator->intervals.count - 1;
}

Interval *add_interval(GlobalAllocator *allocator, McRegister virtual, Lifetime life, Stage stage) {
  uint32_t index = new_interval(allocator, virtual, life, stage);
  enqueue(allocator, index, false);
  return allocator->intervals.items[index];
}

static void set_register(GlobalAllocator *allocator, Interval *interval, unsigned reg) {
  interval->reg = (uint8_t)reg;
  for (uint32_t i = 0; i < interval->life.use_count; i++) {
    Use use = interval->life.uses[i];
    allocator->insts[use.position / 2].assigned[use.role & MC_DEF ? 0 : 1] = (uint8_t)reg;
  }
}

static void assign(GlobalAllocator *allocator, uint32_t index, unsigned reg) {
  Interval *interval = allocator->intervals.items[index];
  occupy(&allocator->occupancy[reg], &interval->life.spans, index);
  set_register(allocator, interval, reg);
  virtual_state(allocator, interval->virtual)->last_reg = (uint8_t)reg;
  allocator->saved |= register_bit(reg) & allocator->function->machine->callee_saved;
}

Interval *add_assigned_interval(GlobalAllocator *allocator, McRegister virtual, Lifetime life,
                                Stage stage, unsigned reg) {
  uint32_t index = new_interval(allocator, virtual, life, stage);
  assign(allocator, index, reg);
  return allocator->intervals.items[index];
}

static void evict(GlobalAllocator *allocator, uint32_t index) {
  Interval *interval = allocator->intervals.items[index];
  vacate(&allocator->occupancy[interval->reg], &interval->life.spans);
  set_register(allocator, interval, MC_NO_REGISTER);
  enqueue(allocator, index, false);
}

Wishes wishes_of(const GlobalAllocator *allocator, const Interval *interval) {
  Wishes wishes;
  wishes.registers = 0;
  for (uint32_t i = 0; i < interval->life.use_count; i++) {
    unsigned reg = copy_partner(allocator, interval->life.uses[i]);
    if (reg == MC_NO_REGISTER) continue;
    wishes.gains[reg] = wish_gain(&wishes, reg) +
                        block_at(&allocator->liveness, interval->life.uses[i].position)->frequency;
    wishes.registers |= register_bit(reg);
  }
  return wishes;
}

static unsigned first_free(const GlobalAllocator *allocator, const Interval *interval,
                           RegisterSet choices) {
  for (; choices; choices &= choices - 1)
    if (!any_set(allocator->occupancy[lowest_bit(choices)].taken, &interval->life.spans))
      return lowest_bit(choices);
  return MC_NO_REGISTER;
}

// Looks only among the registers that need no more saving.
static unsigned best_free(const GlobalAllocator *allocator, const Interval *interval,
                          const Wishes *wishes) {
  RegisterSet choices = candidates_for(allocator, interval) & ~unsaved_registers(allocator);
  unsigned best = MC_NO_REGISTER;
  for (RegisterSet rest = wishes->registers & choices; rest; rest &= rest - 1) {
    unsigned reg = lowest_bit(rest);
    if (best != MC_NO_REGISTER && wishes->gains[reg] <= wishes->gains[best]) continue;
    if (first_free(allocator, interval, register_bit(reg)) == reg) best = reg;
  }
  unsigned last = virtual_state(allocator, interval->virtual)->last_reg;
  if (best == MC_NO_REGISTER && last != MC_NO_REGISTER)
    best =
        first_free(allocator, interval, register_bit(last) & candidates_for(allocator, interval));
  choices &= ~wishes->registers;
  if (best == MC_NO_REGISTER) best = first_free(allocator, interval, choices & ~allocator->saved);
  return best == MC_NO_REGISTER ? first_free(allocator, interval, choices & allocator->saved)
                                : best;
}

typedef struct {
  uint32_t intervals[MOST_EVICTED];
  unsigned count;
  float heaviest;
} Victims;

// Returns false unless all that are in the way weigh less than `limit`.
static bool find_victims(const GlobalAllocator *allocator, const Interval *interval, unsigned reg,
                         float limit, Victims *victims) {
  const Occupancy *occupancy = &allocator->occupancy[reg];
  victims->count = 0;
  victims->heaviest = 0;
  for (uint32_t i = 0; i < interval->life.spans.count; i++) {
    Span span = interval->life.spans.items[i];
    while ((span.from = first_set(occupancy->taken, span)) != NOWHERE) {
      if (is_fixed(occupancy, span.from)) return false;
      uint32_t index = owner_at(occupancy, span.from);
      const Interval *victim = allocator->intervals.items[index];
      span.from = victim->life.spans.items[first_span_after(&victim->life.spans, span.from)].to;
      unsigned known = 0;
      while (known < victims->count && victims->intervals[known] != index) known++;
      if (victim->weight >= limit || known == MOST_EVICTED) return false;
      if (known == victims->count) victims->intervals[victims->count++] = index;
      victims->heaviest = MAX(victims->heaviest, victim->weight);
    }
  }
  return true;
}

// Owners take far more memory than the rest of an occupancy, and only evictions ask for them.
static void start_noting_owners(GlobalAllocator *allocator, RegisterSet registers) {
  registers &= ~allocator->with_owners;
  allocator->with_owners |= registers;
  for (RegisterSet rest = registers; rest; rest &= rest - 1)
    allocator->occupancy[lowest_bit(rest)].owners =
        arena_alloc(allocator->arena, allocator->liveness.end * sizeof(uint32_t));
  for (uint32_t i = 0; registers && i < allocator->intervals.count; i++) {
    const Interval *interval = allocator->intervals.items[i];
    if (interval->reg != MC_NO_REGISTER && registers & register_bit(interval->reg))
      occupy(&allocator->occupancy[interval->reg], &interval->life.spans, i);
  }
}

// Each eviction puts a heavier interval in the place of lighter ones, so they cannot go on for
// ever.
static unsigned make_room(GlobalAllocator *allocator, const Interval *interval,
                          const Wishes *wishes) {
  unsigned best = MC_NO_REGISTER;
  Victims chosen = {.heaviest = interval->weight / EVICTION_MARGIN};
  RegisterSet choices = candidates_for(allocator, interval);
  start_noting_owners(allocator, choices);
  RegisterSet rounds[] = {choices & wishes->registers, choices & ~wishes->registers};
  for (unsigned round = 0; round < COUNT_OF(rounds); round++) {
    for (RegisterSet rest = rounds[round]; rest; rest &= rest - 1) {
      Victims victims;
      if (!find_victims(allocator, interval, lowest_bit(rest), chosen.heaviest, &victims)) continue;
      chosen = victims;
      best = lowest_bit(rest);
    }
  }
  for (unsigned i = 0; i < chosen.count; i++) evict(allocator, chosen.intervals[i]);
  return best;
}

static bool may_split_by_region(const GlobalAllocator *allocator, const Interval *interval) {
  return interval->stage <= STAGE_SPLIT && interval->region_splits < MOST_REGION_SPLITS &&
         interval->life.use_count && crosses_blocks(allocator, interval);
}

// Whether calls, or instructions that name them, take all the registers that need no saving.
static bool needs_saved_register(const GlobalAllocator *allocator, const Interval *interval) {
  RegisterSet rest =
      candidates_for(allocator, interval) & ~allocator->function->machine->callee_saved;
  for (; rest; rest &= rest - 1)
    if (!any_set(allocator->occupancy[lowest_bit(rest)].fixed, &interval->life.spans)) return false;
  return true;
}

// A callee-saved register costs a push and a pop on every call of the function, which a value
// that is spilled only on rare paths can avoid. Where registers are merely scarce, its reloads
// would take that one anyway. Returns whether the interval was dealt with so.
static bool avoids_saving(GlobalAllocator *allocator, Interval *interval) {
  if (interval->stage == STAGE_CANNOT_SHRINK || !needs_saved_register(allocator, interval))
    return false;
  if (allocator->function->source->options->level == LEVEL_OS && interval->life.use_count)
    return false;
  float saving = SAVING_COST * allocator->liveness.blocks[0].frequency;
  if (allocator->function->machine->saves_in_pairs) saving /= 2;
  RegisterSet choices = candidates_for(allocator, interval) & ~unsaved_registers(allocator);
  if (may_split_by_region(allocator, interval) &&
      split_by_region(allocator, interval, choices, saving))
    return true;
  if (spill_cost(allocator, interval) >= saving) return false;
  split_around_uses(allocator, interval);
  return true;
}

// Placing an interval takes time for its length. When far more has been tried than all registers
// could hold, a function has too many long ones, and those with few uses go straight to memory.
static bool is_worth_placing(GlobalAllocator *allocator, const Interval *interval) {
  uint64_t length = length_of(interval);
  allocator->length_tried += length;
  return length <= (uint64_t)LONGEST_GAP_TRIED * (interval->life.use_count + 1) ||
         allocator->length_tried <= (uint64_t)MOST_TRIED_PER_POSITION * allocator->liveness.end;
}

static void place(GlobalAllocator *allocator, uint32_t index) {
  Interval *interval = allocator->intervals.items[index];
  if (!is_worth_placing(allocator, interval)) {
    split_around_uses(allocator, interval);
    return;
  }
  Wishes wishes = wishes_of(allocator, interval);
  unsigned reg = best_free(allocator, interval, &wishes);
  if (reg == MC_NO_REGISTER) {
    reg = first_free(allocator, interval,
                     candidates_for(allocator, interval) & unsaved_registers(allocator));
    if (reg != MC_NO_REGISTER && avoids_saving(allocator, interval)) return;
  }
  if (reg == MC_NO_REGISTER) reg = make_room(allocator, interval, &wishes);
  if (reg != MC_NO_REGISTER) {
    assign(allocator, index, reg);
  } else if (interval->stage == STAGE_WAIT) {
    interval->stage = STAGE_SPLIT;
    enqueue(allocator, index, true);
  } else if (!may_split_by_region(allocator, interval) ||
             !split_by_region(allocator, interval, candidates_for(allocator, interval), FLT_MAX)) {
    REQUIRE(interval->stage != STAGE_CANNOT_SHRINK);
    split_around_uses(allocator, interval);
  }
}

void assign_intervals(GlobalAllocator *allocator) {
  while (allocator->queue.count) place(allocator, dequeue(allocator));
}

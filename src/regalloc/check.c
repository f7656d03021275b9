// The allocation checker: proves that each instruction still reads the values that it did before.
//
// It knows nothing of how the allocator worked. It runs the finished code on symbols, keeping for
// each register and slot the set of virtual registers whose current value is there, and what holds
// at a join is what holds on every way in. The original copies only rename; the moves that are in
// the finished code, whoever made them, only move.
#include <stdlib.h>

#include "mc/machine.h"
#include "regalloc/liveness.h"
#include "regalloc/places.h"
#include "regalloc/regalloc.h"

// After the registers and slots there is a place for each repeatable instruction, which holds
// whatever that instruction has made. Running it, or a clone, is a move from there.
enum { FIRST_REPEAT_PLACE = 1 << 30 };

// Facts are searched one by one, so a function with more virtual registers goes unchecked.
enum { MOST_VIRTUALS = 30000 };

typedef struct {
  McInst *inst;
  const McInst *original;
} Step;

typedef VECTOR(Step) StepVector;

struct AllocationRecord {
  Liveness liveness; // of the code as it was
  StepVector *steps; // by node
};

typedef struct {
  uint32_t place;
  McRegister value;
} Fact;

typedef VECTOR(Fact) Facts;

typedef struct {
  const AllocationRecord *record;
  Facts facts;
  bool is_final; // the facts have settled, so a missing one is a fault
} Run;

// A repeatable instruction has no index, so its clones can carry its number there.
AllocationRecord *record_before_allocation(McFunction *function) {
  if (function->virtuals.count > MOST_VIRTUALS) return NULL;
  Arena *arena = function->arena;
  AllocationRecord *record = ARENA_NEW(arena, AllocationRecord);
  *record = (AllocationRecord){find_liveness(function, mc_find_flow(function), arena),
                               ARENA_ARRAY(arena, StepVector, function->blocks.count)};
  uint32_t repeat_place = FIRST_REPEAT_PLACE;
  for (uint32_t node = 0; node < record->liveness.flow.count; node++) {
    for (McInst *inst = mc_block(function, record->liveness.flow.nodes[node].id)->first; inst;
         inst = inst->next) {
      if (inst->traits & MC_REPEATABLE) inst->index = repeat_place++;
      VECTOR_PUSH_IN(arena, &record->steps[node], (Step){inst, mc_clone(function, inst)});
    }
  }
  return record;
}

static bool holds(const Facts *facts, Fact fact) {
  for (uint32_t i = 0; i < facts->count; i++)
    if (facts->items[i].place == fact.place && facts->items[i].value == fact.value) return true;
  return false;
}

static void forget(Run *run, uint32_t place, McRegister value) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < run->facts.count; i++) {
    Fact fact = run->facts.items[i];
    if (fact.place != place && fact.value != value) run->facts.items[kept++] = fact;
  }
  run->facts.count = kept;
}

static void move(Run *run, uint32_t to, uint32_t from) {
  if (to == from) return;
  forget(run, to, 0);
  for (uint32_t i = run->facts.count; i-- > 0;)
    if (run->facts.items[i].place == from)
      VECTOR_PUSH(&run->facts, (Fact){to, run->facts.items[i].value});
}

static void rename_value(Run *run, McRegister to, McRegister from) {
  forget(run, UINT32_MAX, to);
  for (uint32_t i = run->facts.count; i-- > 0;)
    if (run->facts.items[i].value == from)
      VECTOR_PUSH(&run->facts, (Fact){run->facts.items[i].place, to});
}

// Where the original was in memory already, its value is the base register's.
static uint32_t place_of(const McInst *inst, unsigned operand, McOperandKind original_kind) {
  return original_kind == MC_REGISTER ? operand_place(inst, operand) : inst->operands[operand].reg;
}

static void expect(const Run *run, uint32_t place, McRegister value) {
  if (run->is_final && mc_is_virtual(value) && !holds(&run->facts, (Fact){place, value}))
    INTERNAL_ERROR("in '%.*s', virtual register %u is not in place %u",
                   TEXT_ARGS(run->record->liveness.function->source->home.global->name), value,
                   place);
}

static void read_operands(const Run *run, Step step) {
  RegisterSet early = 0;
  RegisterSet read = step.inst->scale ? register_bit(step.inst->index) : 0;
  for (unsigned i = 0; i < mc_all_operands(step.original); i++) {
    McOperand operand = step.original->operands[i];
    uint32_t place = place_of(step.inst, i, operand.kind);
    if (operand.role && operand.fixed != MC_NO_REGISTER) REQUIRE(place == operand.fixed);
    if (operand.role & MC_USE) expect(run, place, operand.reg);
    if (operand.role == MC_USE && place < MC_MOST_REGISTERS) read |= register_bit(place);
    if (operand.role == (MC_DEF | MC_EARLY)) early |= register_bit(place);
  }
  if (step.original->scale) expect(run, step.inst->index, step.original->index);
  REQUIRE(!(read & early));
}

static void run_original(Run *run, Step step) {
  const McFunction *function = run->record->liveness.function;
  read_operands(run, step);
  if (step.inst->traits & MC_CALL)
    for (RegisterSet rest = mc_destroyed_by(function, step.inst); rest; rest &= rest - 1)
      forget(run, lowest_bit(rest), 0);
  for (unsigned i = 0; i < mc_all_operands(step.original); i++) {
    McOperand operand = step.original->operands[i];
    if (!(operand.role & MC_DEF)) continue;
    uint32_t place = place_of(step.inst, i, operand.kind);
    forget(run, place, mc_is_virtual(operand.reg) ? operand.reg : 0);
    if (mc_is_virtual(operand.reg)) VECTOR_PUSH(&run->facts, (Fact){place, operand.reg});
  }
}

// Runs the copies and repeatable instructions up to the next step that has to be in the code.
static const Step *run_ghosts(Run *run, const Step *step, const Step *end) {
  for (; step < end && step->original->traits & (MC_COPY | MC_REPEATABLE); step++) {
    const McOperand *operands = step->original->operands;
    if (step->original->traits & MC_COPY) {
      rename_value(run, operands[0].reg, operands[1].reg);
    } else {
      forget(run, UINT32_MAX, operands[0].reg);
      VECTOR_PUSH(&run->facts, (Fact){step->original->index, operands[0].reg});
      if (step->original->traits & MC_SPILL_MOVE)
        VECTOR_PUSH(&run->facts, (Fact){operand_place(step->original, 1), operands[0].reg});
    }
  }
  return step;
}

static void run_block(Run *run, uint32_t node) {
  const StepVector *steps = &run->record->steps[node];
  const Step *end = steps->items + steps->count;
  const Step *step = run_ghosts(run, steps->items, end);
  for (const McInst *inst =
           mc_block(run->record->liveness.function, run->record->liveness.flow.nodes[node].id)
               ->first;
       inst; inst = inst->next) {
    if (step < end && inst == step->inst) {
      run_original(run, *step);
      step = run_ghosts(run, step + 1, end);
    } else if (inst->traits & MC_REPEATABLE) {
      move(run, operand_place(inst, 0), inst->index);
    } else {
      unsigned to = mc_move_target(inst);
      move(run, operand_place(inst, to), operand_place(inst, !to));
    }
  }
  REQUIRE(step == end);
}

static int by_place_and_value(const void *left, const void *right) {
  return memcmp(left, right, sizeof(Fact));
}

// Keeps the facts on entry to a block that also hold now, which are sorted. A value that is dead
// there is of no interest. Returns whether they changed.
static bool meet(const Run *run, uint32_t node, Facts *on_entry) {
  const Liveness *liveness = &run->record->liveness;
  if (!on_entry->items) {
    VECTOR_RESERVE_IN(liveness->function->arena, on_entry, 1);
    for (uint32_t i = 0; i < run->facts.count; i++) {
      const SpanVector *spans = &lifetime_of(liveness, run->facts.items[i].value)->spans;
      uint32_t span = first_span_after(spans, liveness->blocks[node].start);
      if (span < spans->count && spans->items[span].from <= liveness->blocks[node].start)
        VECTOR_PUSH_IN(liveness->function->arena, on_entry, run->facts.items[i]);
    }
    return true;
  }
  uint32_t count = on_entry->count;
  on_entry->count = 0;
  for (uint32_t i = 0; i < count; i++)
    if (bsearch(&on_entry->items[i], run->facts.items, run->facts.count, sizeof(Fact),
                by_place_and_value))
      on_entry->items[on_entry->count++] = on_entry->items[i];
  return on_entry->count != count;
}

void check_allocation(const AllocationRecord *record) {
  if (!record) return;
  const McFlow *flow = &record->liveness.flow;
  Arena *arena = record->liveness.function->arena;
  Facts *on_entry = ARENA_ARRAY(arena, Facts, flow->count);
  bool *is_stale = ARENA_ARRAY(arena, bool, flow->count);
  Run run = {.record = record};
  VECTOR_RESERVE(&run.facts, 1);
  is_stale[0] = true;
  for (bool is_settled = false; !run.is_final;) {
    run.is_final = is_settled;
    is_settled = true;
    for (uint32_t node = 0; node < flow->count; node++) {
      // A jump table that covers every value leaves its default with no way in.
      bool is_reached = !node || on_entry[node].items;
      if (!is_stale[node] && !(run.is_final && is_reached)) continue;
      is_stale[node] = false;
      run.facts.count = 0;
      for (uint32_t i = 0; i < on_entry[node].count; i++)
        VECTOR_PUSH(&run.facts, on_entry[node].items[i]);
      run_block(&run, node);
      qsort(run.facts.items, run.facts.count, sizeof(Fact), by_place_and_value);
      for (uint32_t i = 0; i < flow->nodes[node].successors.count; i++) {
        uint32_t next = flow->nodes[node].successors.items[i];
        if (!meet(&run, next, &on_entry[next])) continue;
        is_stale[next] = true;
        is_settled = false;
      }
    }
  }
  VECTOR_FREE(&run.facts);
}

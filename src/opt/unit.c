// Whole-unit analysis, run between stages: what is wanted, what escapes, and who goes first.
#include "opt/unit.h"

#include "opt/analysis/alias.h"

// A function larger than this is inlined only at its one call, so it matters less that it goes
// before its callers.
enum { LARGEST_OFTEN_INLINED = 120 };

static void want(Unit *unit, Global *global) {
  if (!global || unit_facts(unit, global)->is_wanted) return;
  unit_facts(unit, global)->is_wanted = true;
  VECTOR_PUSH(&unit->pending, global);
}

static Global *aliased_by(const Global *global) {
  return global->extras ? global->extras->aliased : NULL;
}

void unit_want_roots(Unit *unit, const GlobalList *globals) {
  for (uint32_t i = 0; i < globals->count; i++) {
    Global *global = globals->items[i];
    unit->facts.items[i].is_wanted = false;
    if (!global->is_discardable && global->definition != DEFINITION_INLINE_ONLY &&
        global->definition != DEFINITION_NONE)
      want(unit, global);
  }
}

Global *unit_spread_wanted(Unit *unit, bool follows_inline_bodies) {
  while (unit->pending.count) {
    Global *global = VECTOR_POP(&unit->pending);
    want(unit, aliased_by(global));
    for (uint32_t i = 0; i < global->image.address_count; i++)
      want(unit, global->image.addresses[i].target);
    if (global->kind != GLOBAL_FUNCTION) continue;
    const UnitFunction *function = unit_function(unit, global);
    if (!function) return global;
    if (global->definition == DEFINITION_INLINE_ONLY && !follows_inline_bodies) continue;
    for (uint32_t i = 0; i < function->body->globals.count; i++)
      want(unit, function->body->globals.items[i].ref.global);
  }
  return NULL;
}

static void note_uses_in(Unit *unit, const IrFunction *function, Arena *scratch) {
  Roots roots = find_roots(function, function->order.items, function->order.count, scratch);
  for (uint32_t i = 0; i < function->globals.count; i++) {
    const IrGlobal *global = &function->globals.items[i];
    if (!global->ref.global) continue;
    GlobalFacts *facts = unit_facts(unit, global->ref.global);
    facts->escapes |= (roots.uses[global->address] & ROOT_ESCAPES) != 0;
    facts->is_written |= (roots.uses[global->address] & ROOT_WRITTEN) != 0;
  }
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    const Global *callee = inst->op == IR_CALL ? called_global(function, inst) : NULL;
    if (callee) unit_facts(unit, callee)->call_count++;
  }
}

void unit_find_uses(Unit *unit, const GlobalList *globals) {
  for (uint32_t i = 0; i < globals->count; i++) {
    const Global *global = globals->items[i];
    GlobalFacts *facts = &unit->facts.items[i];
    facts->call_count = 0;
    facts->is_written = false;
    facts->escapes = global->linkage == LINKAGE_EXTERNAL || !global->is_discardable ||
                     global->definition != DEFINITION_HERE ||
                     (global->extras && global->extras->section);
  }
  Arena scratch = {0};
  for (uint32_t i = 0; i < globals->count; i++) {
    const Global *global = globals->items[i];
    if (!unit->facts.items[i].is_wanted) continue;
    if (aliased_by(global)) unit_facts(unit, aliased_by(global))->escapes = true;
    for (uint32_t j = 0; j < global->image.address_count; j++)
      unit_facts(unit, global->image.addresses[j].target)->escapes = true;
    const UnitFunction *function = unit_function(unit, global);
    if (function) note_uses_in(unit, function->body, &scratch);
    arena_reset(&scratch);
  }
  arena_free(&scratch);
}

static bool may_be_inlined(const Unit *unit, const UnitFunction *function) {
  const GlobalFacts *facts = unit_facts(unit, function->body->home.global);
  if (function->body->signature.attributes & IR_NO_INLINE) return false;
  return function->size <= LARGEST_OFTEN_INLINED || (facts->call_count == 1 && !facts->escapes);
}

// The function that entry `index` of a body's globals is, or NULL.
static UnitFunction *referenced(const Unit *unit, const IrFunction *body, uint32_t index) {
  const Global *global = body->globals.items[index].ref.global;
  return global ? unit_function(unit, global) : NULL;
}

typedef struct {
  uint32_t function;
  uint32_t next_global;
} Visit;

// The functions in post-order from the given starts, along all references or only those to
// functions that may be inlined.
static IndexVector post_order(const Unit *unit, IndexVector starts, bool only_inlined) {
  IndexVector order = {0};
  VECTOR(Visit) stack = {0};
  bool *is_seen = heap_zeroed(unit->functions.count + 1, sizeof *is_seen);
  FOR_EACH_IN(start, starts.items, starts.count) {
    if (!is_seen[start]) VECTOR_PUSH(&stack, (Visit){start, 0});
    is_seen[start] = true;
    while (stack.count) {
      Visit *visit = &VECTOR_LAST(&stack);
      const IrFunction *body = unit->functions.items[visit->function].body;
      if (visit->next_global == body->globals.count) {
        VECTOR_PUSH(&order, VECTOR_POP(&stack).function);
        continue;
      }
      const UnitFunction *next = referenced(unit, body, visit->next_global++);
      if (!next || (only_inlined && !may_be_inlined(unit, next))) continue;
      uint32_t index = (uint32_t)(next - unit->functions.items);
      if (!is_seen[index]) VECTOR_PUSH(&stack, (Visit){index, 0});
      is_seen[index] = true;
    }
  }
  heap_free(is_seen);
  VECTOR_FREE(&stack);
  VECTOR_FREE(&starts);
  return order;
}

// Sorts by the length of the longest chain of earlier callees, so that neighbours seldom wait for
// each other.
static void sort_by_height(const Unit *unit, IndexVector *order) {
  uint32_t *heights = heap_zeroed(unit->functions.count + 1, sizeof *heights);
  uint32_t *starts = heap_zeroed((size_t)order->count + 2, sizeof *starts);
  FOR_EACH_IN(index, order->items, order->count) {
    const IrFunction *body = unit->functions.items[index].body;
    uint32_t height = 0;
    for (uint32_t i = 0; i < body->globals.count; i++) {
      const UnitFunction *callee = referenced(unit, body, i);
      if (!callee) continue;
      height = MAX(height, heights[callee - unit->functions.items]);
      unit->functions.items[index].may_recurse |=
          callee->may_recurse || !heights[callee - unit->functions.items];
    }
    heights[index] = height + 1;
    starts[height + 2]++;
  }
  for (uint32_t height = 1; height <= order->count; height++) starts[height + 1] += starts[height];
  FOR_EACH_IN(index, order->items, order->count) {
    unit->functions.items[index].turn = starts[heights[index]]++;
  }
  for (uint32_t i = 0; i < unit->functions.count; i++)
    if (heights[i]) order->items[unit->functions.items[i].turn] = i;
  heap_free(heights);
  heap_free(starts);
}

// Where calls form a cycle, some caller must go before its callee. The second search picks a callee
// that would not be inlined anyway, if it can.
IndexVector unit_assign_turns(Unit *unit) {
  IndexVector order = {0};
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    UnitFunction *function = &unit->functions.items[i];
    function->turn = UINT32_MAX;
    if (function->body) VECTOR_PUSH(&order, i);
  }
  order = post_order(unit, post_order(unit, order, false), true);
  sort_by_height(unit, &order);
  return order;
}

IrValue new_constant_data(Pass *pass, DataImage image, unsigned alignment) {
  const Global *owner = pass->function->home.global;
  UnitFunction *record = unit_function(pass->unit, owner);
  Global *global = ARENA_NEW(pass->lasting, Global);
  *global = (Global){
      .name = text_of(arena_format(pass->lasting, ".LT%u.%u", owner->id, record->new_data.count)),
      .kind = GLOBAL_VARIABLE,
      .linkage = LINKAGE_PRIVATE,
      .definition = DEFINITION_HERE,
      .alignment_log2 = (uint8_t)floor_log2(alignment),
      .is_read_only = true,
      .is_discardable = true,
      .size = image.length,
      .image = image};
  VECTOR_PUSH_IN(pass->lasting, &record->new_data, global);
  return ir_global(pass->function, global_ref(global, pass->options), 0);
}

void unit_adopt_new_data(Unit *unit, GlobalList *globals) {
  for (const UnitFunction *record = unit->functions.items;
       record < unit->functions.items + unit->functions.count; record++) {
    for (uint32_t i = 0; i < record->new_data.count; i++) {
      record->new_data.items[i]->id = globals->count;
      VECTOR_PUSH(globals, record->new_data.items[i]);
      VECTOR_PUSH(&unit->facts, (GlobalFacts){0});
    }
  }
}

// C promises that every definition of a const object is the same, as gcc assumes.
bool global_is_constant(const Pass *pass, Global *global) {
  if (global->kind == GLOBAL_STRING) return true;
  if (global->kind != GLOBAL_VARIABLE || global->definition != DEFINITION_HERE) return false;
  if (global->is_volatile || global->is_weak) return false;
  const GlobalFacts *facts = unit_facts(pass->unit, global);
  return global->is_read_only ||
         (pass->stage != STAGE_EARLY && !facts->escapes && !facts->is_written);
}

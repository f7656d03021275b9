// The optimiser's stages, and the memory that they use.
//
// Between stages a function is a compact copy in a store. A stage edits that copy where it lies,
// with whatever grows going to a worker's arena, and then copies the result to another store.
#include "opt/opt.h"

#include "ir/copy.h"
#include "ir/verify.h"
#include "opt/profile/profile.h"
#include "opt/simplify/library.h"

enum { INSTRUCTIONS_PER_THREAD = 1000 };

typedef struct {
  Arena stores[STAGE_LATE]; // by the stage whose results they hold
  Arena lasting;
  Arena work;
  Arena scratch;
  Arena graph;
} Worker;

struct Optimiser {
  Unit unit;
  OptReporting reporting;
  GlobalList globals; // the unit's, and then its own
  Arena lowered;
  Arena lasting;
  Arena scratch;
  size_t inst_count;
  Worker *workers;
  Stage stage;
  IndexVector turns;
  const char *profile_path; // that the program is to write, or NULL
};

Optimiser *optimiser_new(OptReporting reporting) {
  heap_keep_large_blocks();
  Optimiser *optimiser = heap_zeroed(1, sizeof *optimiser);
  optimiser->unit = (Unit){.monitor = MONITOR_INITIALIZER};
  optimiser->reporting = reporting;
  optimiser->workers = heap_zeroed(thread_limit(), sizeof(Worker));
  return optimiser;
}

void optimiser_free(Optimiser *optimiser) {
  for (uint32_t i = 0; i < thread_limit(); i++) {
    Worker *worker = &optimiser->workers[i];
    Arena *arenas[] = {&worker->stores[STAGE_EARLY],
                       &worker->stores[STAGE_MAIN],
                       &worker->lasting,
                       &worker->work,
                       &worker->scratch,
                       &worker->graph};
    for (size_t j = 0; j < COUNT_OF(arenas); j++) arena_free(arenas[j]);
  }
  heap_free(optimiser->workers);
  arena_free(&optimiser->lowered);
  arena_free(&optimiser->lasting);
  arena_free(&optimiser->scratch);
  VECTOR_FREE(&optimiser->unit.functions);
  VECTOR_FREE(&optimiser->unit.facts);
  VECTOR_FREE(&optimiser->unit.pending);
  VECTOR_FREE(&optimiser->turns);
  VECTOR_FREE(&optimiser->globals);
  heap_free(optimiser);
}

void optimiser_add(Optimiser *optimiser, IrFunction *function) {
  if (function->options->verifies) ir_verify(function, "lowering");
  IrOrder order = ir_drop_unreachable_blocks(function, &optimiser->scratch);
  IrFunction *body = ir_compact_copy(function, &order, &optimiser->lowered, &optimiser->lasting,
                                     &optimiser->scratch);
  arena_trim(&optimiser->scratch);
  optimiser->inst_count += body->insts.count;
  VECTOR_PUSH(&optimiser->unit.functions, (UnitFunction){.body = body});
  if (!optimiser->unit.facts.count) return;
  unit_facts(&optimiser->unit, body->home.global)->function = optimiser->unit.functions.count;
  VECTOR_PUSH(&optimiser->unit.pending, body->home.global);
}

uint32_t optimiser_function_count(const Optimiser *optimiser) {
  return optimiser->unit.functions.count;
}

IrFunction *optimiser_body(const Optimiser *optimiser, uint32_t index) {
  return optimiser->unit.functions.items[index].body;
}

void optimiser_count_runs(Optimiser *optimiser, const char *path) {
  optimiser->profile_path = path;
}

void optimiser_use_profile(Optimiser *optimiser, Text profile, Diagnostics *diag) {
  profile_apply(&optimiser->unit, profile, diag);
}

static void learn_globals(Unit *unit, const GlobalList *globals) {
  if (unit->facts.count) return;
  for (uint32_t i = 0; i < globals->count; i++) {
    const Global *global = globals->items[i];
    bool is_own =
        global->definition != DEFINITION_NONE && global->definition != DEFINITION_INLINE_ONLY;
    unit->defines_stand_in |= is_own && !global->is_weak && is_stand_in(global->name);
    VECTOR_PUSH(&unit->facts, (GlobalFacts){0});
  }
  for (uint32_t i = 0; i < unit->functions.count; i++)
    unit_facts(unit, unit->functions.items[i].body->home.global)->function = i + 1;
  unit_want_roots(unit, globals);
}

Global *optimiser_next_missing(Optimiser *optimiser, const GlobalList *globals) {
  learn_globals(&optimiser->unit, globals);
  return unit_spread_wanted(&optimiser->unit, true);
}

static void find_wanted(Unit *unit, const GlobalList *globals, bool follows_inline_bodies) {
  unit_want_roots(unit, globals);
  while (unit_spread_wanted(unit, follows_inline_bodies)) continue;
}

// The parse is over, so more may be known of each global than at its use.
static void refresh_globals(IrFunction *function) {
  for (uint32_t i = 0; i < function->globals.count; i++) {
    GlobalRef *ref = &function->globals.items[i].ref;
    if (ref->global) *ref = global_ref(ref->global, function->options);
  }
}

static void run_turn(void *context, size_t turn, uint32_t worker_index) {
  Optimiser *optimiser = context;
  Worker *worker = &optimiser->workers[worker_index];
  UnitFunction *record = &optimiser->unit.functions.items[optimiser->turns.items[turn]];
  IrFunction function = *record->body;
  function.arena = &worker->work;
  Pass pass = {.function = &function,
               .options = function.options,
               .unit = &optimiser->unit,
               .stage = optimiser->stage,
               .scratch = &worker->scratch,
               .lasting = &worker->lasting,
               .graph = {.arena = &worker->graph},
               .reporting = optimiser->reporting,
               .diag = &record->diag,
               .printed = &record->printed};
  if (pass.stage == STAGE_EARLY) refresh_globals(&function);
  run_stage(&pass);
  record->body = ir_compact_copy(&function, pass_order(&pass), &worker->stores[pass.stage], NULL,
                                 pass.scratch);
  if (pass.stage == STAGE_EARLY)
    record->size = function_size(record->body);
  else
    finish_function(&pass, record);
  arena_trim(&worker->scratch);
  arena_trim(&worker->work);
  arena_trim(&worker->graph);
}

static void run_turns(Optimiser *optimiser, Stage stage) {
  optimiser->stage = stage;
  parallel_for(optimiser->turns.count, optimiser->inst_count / INSTRUCTIONS_PER_THREAD + 1,
               run_turn, optimiser);
  VECTOR_FREE(&optimiser->turns);
}

static bool is_wanted_body(const Unit *unit, uint32_t index) {
  const GlobalFacts *facts = unit_facts(unit, unit->functions.items[index].body->home.global);
  return facts->is_wanted && facts->function == index + 1;
}

// A body that nothing wants now is never wanted later, so its memory can be used again.
static void drop_unwanted(Unit *unit) {
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    UnitFunction *record = &unit->functions.items[i];
    if (!record->body || is_wanted_body(unit, i)) continue;
    GlobalFacts *facts = unit_facts(unit, record->body->home.global);
    if (facts->function == i + 1) facts->function = 0;
    record->body = NULL;
  }
}

void optimiser_run(Optimiser *optimiser, const GlobalList *globals, Diagnostics *diag,
                   Buffer *printed) {
  Unit *unit = &optimiser->unit;
  while (optimiser_next_missing(optimiser, globals)) continue;
  drop_unwanted(unit);
  for (uint32_t i = 0; i < globals->count; i++) VECTOR_PUSH(&optimiser->globals, globals->items[i]);
  if (optimiser->profile_path)
    profile_instrument(unit, &optimiser->globals, optimiser->profile_path, &optimiser->lasting);
  for (uint32_t i = 0; i < unit->functions.count; i++)
    if (unit->functions.items[i].body) VECTOR_PUSH(&optimiser->turns, i);
  run_turns(optimiser, STAGE_EARLY);
  unit_adopt_new_data(unit, &optimiser->globals);
  globals = &optimiser->globals;
  arena_free(&optimiser->lowered);

  find_wanted(unit, globals, true);
  drop_unwanted(unit);
  unit_find_uses(unit, globals);
  if (unit_bind_arguments(unit, &optimiser->lasting)) unit_find_uses(unit, globals);
  optimiser->turns = unit_assign_turns(unit);
  run_turns(optimiser, STAGE_MAIN);
  for (uint32_t i = 0; i < thread_limit(); i++)
    arena_free(&optimiser->workers[i].stores[STAGE_EARLY]);

  find_wanted(unit, globals, false);
  unit_find_uses(unit, globals);
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    UnitFunction *record = &unit->functions.items[i];
    diag_take(diag, &record->diag);
    buffer_text(printed, buffer_contents(&record->printed));
    diag_free(&record->diag);
    buffer_free(&record->printed);
  }
}

bool optimiser_is_wanted(const Optimiser *optimiser, uint32_t index) {
  const IrFunction *body = optimiser->unit.functions.items[index].body;
  return body && is_wanted_body(&optimiser->unit, index) &&
         body->home.global->definition != DEFINITION_INLINE_ONLY;
}

bool optimiser_wants(const Optimiser *optimiser, const Global *global) {
  return unit_facts(&optimiser->unit, global)->is_wanted;
}

bool optimiser_is_called(const Optimiser *optimiser, const Global *global) {
  return unit_facts(&optimiser->unit, global)->call_count;
}

const GlobalList *optimiser_globals(const Optimiser *optimiser) { return &optimiser->globals; }

IrFunction *optimiser_finish(Optimiser *optimiser, uint32_t index, Arena *arena, Diagnostics *diag,
                             Buffer *printed) {
  IrFunction *function =
      arena_copy(arena, optimiser->unit.functions.items[index].body, sizeof *function);
  function->arena = arena;
  Arena scratch = {0};
  Arena graph = {0};
  Pass pass = {.function = function,
               .options = function->options,
               .unit = &optimiser->unit,
               .stage = STAGE_LATE,
               .scratch = &scratch,
               .lasting = arena,
               .graph = {.arena = &graph},
               .reporting = optimiser->reporting,
               .diag = diag,
               .printed = printed};
  run_stage(&pass);
  arena_free(&scratch);
  arena_free(&graph);
  return function;
}

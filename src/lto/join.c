// Joining: which of the declarations of a name stands for all of them, by the linker's own rule.
#include "lto/program.h"

void program_add_unit(WholeProgram *program, const GlobalList *declared, Optimiser *bodies) {
  Global **joined = ARENA_ARRAY(&program->arena, Global *, declared->count);
  VECTOR_PUSH_IN(&program->arena, &program->units,
                 (ProgramUnit){.declared = declared, .bodies = bodies, .joined = joined});
}

void program_free(WholeProgram *program) {
  for (uint32_t i = 0; i < program->units.count; i++)
    if (program->units.items[i].bodies) optimiser_free(program->units.items[i].bodies);
  map_free(&program->externals);
  arena_free(&program->arena);
}

void program_rename(WholeProgram *program, Global *global) {
  Text name = global->name;
  if (global->linkage == LINKAGE_PRIVATE) name = text_after(name, 1);
  global->name = text_of(arena_format(&program->arena, "%.*s.lto.%u", TEXT_ARGS(name),
                                      program->places.items[global->id].unit));
}

// The higher wins, and then the earlier.
typedef enum { RANK_INLINE_ONLY, RANK_UNDEFINED, RANK_WEAK, RANK_COMMON, RANK_STRONG } Rank;

static Rank rank_of(const Global *global) {
  if (global->definition == DEFINITION_INLINE_ONLY) return RANK_INLINE_ONLY;
  if (global->definition == DEFINITION_NONE) return RANK_UNDEFINED;
  if (global->definition == DEFINITION_COMMON) return RANK_COMMON;
  return global->is_weak ? RANK_WEAK : RANK_STRONG;
}

static bool is_linked_by_name(const Global *global) {
  return global->linkage == LINKAGE_EXTERNAL && global->definition != DEFINITION_WEAKREF;
}

static void choose_winners(WholeProgram *program, const GlobalList *declared) {
  for (uint32_t i = 0; i < declared->count; i++) {
    Global *global = declared->items[i];
    if (!is_linked_by_name(global)) continue;
    Global **winner = (Global **)map_slot(&program->externals, global->name);
    if (!*winner || rank_of(global) > rank_of(*winner)) *winner = global;
  }
}

// The winner takes on what must hold for every unit's uses.
static void absorb(Global *winner, const Global *other) {
  if (other->visibility && (!winner->visibility || other->visibility < winner->visibility))
    winner->visibility = other->visibility;
  winner->is_volatile |= other->is_volatile;
  winner->is_kept |= other->is_kept;
  if (winner->definition == DEFINITION_NONE) {
    winner->is_weak &= other->is_weak;
    winner->is_read_only &= other->is_read_only;
    winner->size = MIN(winner->size, other->size);
    winner->tls_model = MIN(winner->tls_model, other->tls_model);
  } else if (winner->definition == DEFINITION_COMMON && other->definition == DEFINITION_COMMON) {
    winner->size = MAX(winner->size, other->size);
    winner->alignment_log2 = MAX(winner->alignment_log2, other->alignment_log2);
  }
}

// A body that is only for inlining serves its own unit alone, unless the real one is here.
static Global *meaning_of(const WholeProgram *program, Global *global) {
  if (!is_linked_by_name(global)) return global;
  Global *winner = map_get(&program->externals, global->name);
  if (rank_of(global) == RANK_INLINE_ONLY && rank_of(winner) <= RANK_UNDEFINED) return global;
  if (winner->kind != global->kind) {
    winner->is_kept = true;
    return global;
  }
  absorb(winner, global);
  return winner;
}

static void add_global(WholeProgram *program, uint32_t unit, Global *global) {
  global->id = program->globals.count;
  VECTOR_PUSH_IN(&program->arena, &program->globals, global);
  VECTOR_PUSH_IN(&program->arena, &program->places, (GlobalPlace){.unit = unit});
  VECTOR_PUSH_IN(&program->arena, &program->units.items[unit].own, global);
}

// A weak definition that has lost lives on as a static one, for the aliases that it may have.
static bool stays_for_aliases(const Global *global) { return rank_of(global) == RANK_WEAK; }

// Ids are still the unit's own here.
static void redirect_data(WholeProgram *program, const ProgramUnit *unit, Global *global) {
  DataImage *image = &global->image;
  DataAddress *addresses =
      arena_copy(&program->arena, image->addresses, image->address_count * sizeof *addresses);
  for (uint32_t i = 0; i < image->address_count; i++)
    addresses[i].target = unit->joined[addresses[i].target->id];
  image->addresses = addresses;
  if (global->definition == DEFINITION_WEAKREF)
    global->extras->aliased = unit->joined[global->extras->aliased->id];
}

static void redirect_uses(WholeProgram *program, const ProgramUnit *unit) {
  const Optimiser *bodies = unit->bodies;
  for (uint32_t i = 0; i < unit->declared->count; i++)
    redirect_data(program, unit, unit->declared->items[i]);
  for (uint32_t i = 0; i < optimiser_function_count(bodies); i++) {
    const IrFunction *body = optimiser_body(bodies, i);
    for (uint32_t j = 0; j < body->globals.count; j++) {
      GlobalRef *ref = &body->globals.items[j].ref;
      if (ref->global) ref->global = unit->joined[ref->global->id];
    }
  }
}

static void number_globals(WholeProgram *program, uint32_t index) {
  const ProgramUnit *unit = &program->units.items[index];
  for (uint32_t i = 0; i < unit->declared->count; i++) {
    Global *global = unit->declared->items[i];
    if (unit->joined[i] == global) {
      add_global(program, index, global);
    } else if (stays_for_aliases(global)) {
      add_global(program, index, global);
      program_rename(program, global);
      global->linkage = LINKAGE_INTERNAL;
      global->is_weak = false;
      global->is_discardable = true;
    } else {
      global->definition = DEFINITION_NONE;
    }
  }
}

// Debug information still speaks of the declarations that have been replaced.
static void number_replaced(const ProgramUnit *unit) {
  for (uint32_t i = 0; i < unit->declared->count; i++) {
    Global *global = unit->declared->items[i];
    if (global->definition == DEFINITION_NONE) global->id = unit->joined[i]->id;
  }
}

static bool may_become_internal(const Global *global) {
  bool is_defined =
      global->definition == DEFINITION_HERE || global->definition == DEFINITION_COMMON;
  return is_linked_by_name(global) && is_defined && !global->is_kept && !global->extras;
}

static void make_internal(WholeProgram *program, Global *global) {
  program->places.items[global->id].was_external = true;
  global->linkage = LINKAGE_INTERNAL;
  global->definition = DEFINITION_HERE;
  global->is_weak = false;
  global->is_discardable = true;
}

void program_join(WholeProgram *program, IsNeededOutside is_needed, void *context) {
  const ProgramUnit *units = program->units.items;
  uint32_t count = program->units.count;
  for (uint32_t i = 0; i < count; i++) choose_winners(program, units[i].declared);
  for (uint32_t i = 0; i < count; i++) {
    for (uint32_t j = 0; j < units[i].declared->count; j++)
      units[i].joined[j] = meaning_of(program, units[i].declared->items[j]);
  }
  for (uint32_t i = 0; i < count; i++) redirect_uses(program, &units[i]);
  for (uint32_t i = 0; i < count; i++) number_globals(program, i);
  for (uint32_t i = 0; i < count; i++) number_replaced(&units[i]);
  for (uint32_t i = 0; i < program->globals.count; i++) {
    Global *global = program->globals.items[i];
    if (may_become_internal(global) && !is_needed(context, global->name))
      make_internal(program, global);
  }
}

void program_hand_over(WholeProgram *program, Optimiser *whole) {
  for (ProgramUnit *unit = program->units.items; unit < program->units.items + program->units.count;
       unit++) {
    unit->first_function = optimiser_function_count(whole);
    for (uint32_t i = 0; i < optimiser_function_count(unit->bodies); i++) {
      IrFunction *body = optimiser_body(unit->bodies, i);
      if (body->home.global->definition != DEFINITION_NONE) optimiser_add(whole, body);
    }
    unit->end_function = optimiser_function_count(whole);
    optimiser_free(unit->bodies);
    unit->bodies = NULL;
  }
}

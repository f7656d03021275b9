// Parting: each function and variable goes back to its own unit's object. Inlining has moved uses
// between units, so a static one may now need a symbol that other objects can see.
#include "lto/program.h"

typedef struct {
  WholeProgram *program;
  GlobalList pending; // shared, but what their data points to may not be yet
} Parting;

static void note_data(Parting *parting, uint32_t unit, const Global *global);

// The optimiser's own tables belong to no unit: each object that uses one gets a copy.
static void note_use(Parting *parting, uint32_t unit, Global *global) {
  if (global->id >= parting->program->places.count) {
    note_data(parting, unit, global);
    return;
  }
  GlobalPlace *place = &parting->program->places.items[global->id];
  if (place->unit == unit || place->is_shared || global->kind == GLOBAL_LABEL) return;
  place->is_shared = true;
  VECTOR_PUSH(&parting->pending, global);
}

static void note_data(Parting *parting, uint32_t unit, const Global *global) {
  for (uint32_t i = 0; i < global->image.address_count; i++)
    note_use(parting, unit, global->image.addresses[i].target);
  if (global->definition == DEFINITION_WEAKREF) note_use(parting, unit, global->extras->aliased);
}

static void note_uses_of(Parting *parting, uint32_t index, const Optimiser *whole) {
  const ProgramUnit *unit = &parting->program->units.items[index];
  for (uint32_t i = 0; i < unit->own.count; i++)
    if (optimiser_wants(whole, unit->own.items[i])) note_data(parting, index, unit->own.items[i]);
  for (uint32_t i = unit->first_function; i < unit->end_function; i++) {
    if (!optimiser_is_wanted(whole, i)) continue;
    const IrFunction *body = optimiser_body(whole, i);
    for (uint32_t j = 0; j < body->globals.count; j++)
      if (body->globals.items[j].ref.global)
        note_use(parting, index, body->globals.items[j].ref.global);
  }
}

static void settle_symbol(WholeProgram *program, Global *global) {
  GlobalPlace place = program->places.items[global->id];
  if (global->definition == DEFINITION_WEAKREF) {
    // Each object that uses one declares it for itself.
    program_rename(program, global);
    global->is_discardable = true;
    return;
  }
  if (global->linkage == LINKAGE_EXTERNAL) return;
  // Inlined code may have brought along an external name that a static one would capture.
  if (!place.was_external && (place.is_shared || map_get(&program->externals, global->name)))
    program_rename(program, global);
  if (!place.was_external && !place.is_shared) return;
  global->linkage = LINKAGE_EXTERNAL;
  global->visibility = VISIBILITY_HIDDEN;
  global->is_discardable &= !place.is_shared;
}

void program_part(WholeProgram *program, const Optimiser *whole) {
  Parting parting = {.program = program};
  for (uint32_t i = 0; i < program->units.count; i++) note_uses_of(&parting, i, whole);
  // The last passes may yet replace a load from a shared table by the address that it holds.
  while (parting.pending.count) note_data(&parting, UINT32_MAX, VECTOR_POP(&parting.pending));
  VECTOR_FREE(&parting.pending);
  for (uint32_t i = 0; i < program->globals.count; i++)
    settle_symbol(program, program->globals.items[i]);
}

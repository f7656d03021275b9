// Emitting a unit: its globals' symbols, and which of them are needed at all.
#include "codegen/emitter.h"

#include <elf.h>

Emitter *emitter_new(const CodeOptions *options, const char *source_name, Buffer *text,
                     Diagnostics *diag) {
  Emitter *emitter = heap_zeroed(1, sizeof *emitter);
  emitter->options = options;
  emitter->backend = backend_for(options->target);
  emitter->diag = diag;
  Output *output = &emitter->output;
  output_begin(output, emitter->backend->object_machine, options->syntax, text, diag);
  output_file_name(output, basename(source_name));
  if (emitter->backend->begin_unit) emitter->backend->begin_unit(output, options);
  if (options->describes && !options->has_unwind_tables) output_unwind_for_debugger(output);
  emitter->text_section = obj_section(output->object, TEXT(".text"));
  return emitter;
}

void emitter_free(Emitter *emitter) {
  output_free(&emitter->output);
  arena_free(&emitter->arena);
  VECTOR_FREE(&emitter->states);
  VECTOR_FREE(&emitter->used);
  VECTOR_FREE(&emitter->constants);
  map_free(&emitter->constant_by_bytes);
  buffer_free(&emitter->scratch);
  free_points(&emitter->points);
  heap_free(emitter);
}

GlobalState *state_of(Emitter *emitter, const Global *global) {
  while (UNLIKELY(emitter->states.count <= global->id))
    VECTOR_PUSH(&emitter->states, (GlobalState){0});
  return &emitter->states.items[global->id];
}

ObjSymbolId symbol_of(Emitter *emitter, const Global *global) {
  GlobalState *state = state_of(emitter, global);
  if (!state->symbol) state->symbol = obj_named(emitter->output.object, global->name);
  return state->symbol;
}

ObjSymbolId use_global(Emitter *emitter, Global *global) {
  GlobalState *state = state_of(emitter, global);
  if (!state->is_used) VECTOR_PUSH(&emitter->used, global);
  state->is_used = true;
  return symbol_of(emitter, global);
}

ObjSymbolId declare_definition(Emitter *emitter, const Global *global, unsigned type) {
  ObjSymbolId symbol = symbol_of(emitter, global);
  state_of(emitter, global)->is_emitted = true;
  if (!obj_check_undefined(emitter->output.object, symbol, global->loc)) return 0;
  if (global->linkage == LINKAGE_EXTERNAL) output_binding(&emitter->output, symbol, OBJ_GLOBAL);
  if (global->linkage != LINKAGE_PRIVATE) output_type(&emitter->output, symbol, type);
  return symbol;
}

ObjSection *section_for(Emitter *emitter, const char *usual, const Global *global, bool is_own) {
  if (!is_own) return obj_section(emitter->output.object, text_of(usual));
  emitter->scratch.length = 0;
  buffer_format(&emitter->scratch, "%s.%.*s", usual, TEXT_ARGS(global->name));
  return obj_section(emitter->output.object, buffer_contents(&emitter->scratch));
}

void emit_top_level_asm(Emitter *emitter, Text text, SourceLoc loc) {
  output_section(&emitter->output, emitter->text_section);
  output_asm(&emitter->output, text, loc);
}

static void emit_alias(Emitter *emitter, const Global *global) {
  ObjSymbolId target = use_global(emitter, global->extras->aliased);
  bool is_weakref = global->definition == DEFINITION_WEAKREF;
  unsigned type = global->kind == GLOBAL_THREAD_VARIABLE ? STT_TLS : STT_OBJECT;
  if (global->kind == GLOBAL_FUNCTION)
    type = global->definition == DEFINITION_IFUNC ? STT_GNU_IFUNC : STT_FUNC;
  ObjSymbolId symbol =
      is_weakref ? symbol_of(emitter, global) : declare_definition(emitter, global, type);
  if (symbol) output_alias(&emitter->output, symbol, target, is_weakref, global->loc);
}

// Emits what defines a global, unless that is a function body or nothing.
static void emit_definition(Emitter *emitter, Global *global) {
  if (global->definition >= DEFINITION_ALIAS)
    emit_alias(emitter, global);
  else if (global->kind == GLOBAL_FUNCTION || global->kind == GLOBAL_LABEL)
    return;
  else if (global->definition == DEFINITION_HERE || global->definition == DEFINITION_COMMON)
    emit_data(emitter, global);
}

static void emit_array_entry(Emitter *emitter, const char *array, uint32_t priority,
                             Global *global) {
  emitter->scratch.length = 0;
  buffer_string(&emitter->scratch, array);
  if (priority != GLOBAL_DEFAULT_PRIORITY) buffer_format(&emitter->scratch, ".%05u", priority);
  unsigned size = emitter->options->target->pointer_size;
  output_section(&emitter->output,
                 obj_section(emitter->output.object, buffer_contents(&emitter->scratch)));
  output_align(&emitter->output, lowest_bit(size), 0);
  output_value(&emitter->output, (ObjValue){.symbol = use_global(emitter, global)}, size,
               global->loc);
}

void emit_variables(Emitter *emitter, const GlobalList *globals) {
  prepare_named_sections(emitter, globals);
  for (uint32_t i = 0; i < globals->count; i++) {
    Global *global = globals->items[i];
    if (!global->is_discardable) emit_definition(emitter, global);
    const GlobalExtras *extras = global->extras;
    if (!extras || global->definition != DEFINITION_HERE) continue;
    if (extras->is_constructor)
      emit_array_entry(emitter, ".init_array", extras->constructor_priority, global);
    if (extras->is_destructor)
      emit_array_entry(emitter, ".fini_array", extras->destructor_priority, global);
  }
}

Global *emitter_next_wanted(Emitter *emitter) {
  while (emitter->used_examined < emitter->used.count) {
    Global *global = emitter->used.items[emitter->used_examined++];
    if (!global->is_discardable || state_of(emitter, global)->is_emitted) continue;
    if (global->kind == GLOBAL_FUNCTION && global->definition == DEFINITION_HERE) return global;
    emit_definition(emitter, global);
  }
  return NULL;
}

// These can be said of a global after its definition, so they wait for the end.
static void emit_symbol_facts(Emitter *emitter, const Global *global) {
  GlobalState state = *state_of(emitter, global);
  if (!state.symbol || global->definition == DEFINITION_WEAKREF) return;
  Output *output = &emitter->output;
  if (global->linkage == LINKAGE_EXTERNAL) {
    if (global->is_weak) output_binding(output, state.symbol, OBJ_WEAK);
    output_visibility(output, state.symbol, global->visibility);
  }
  for (uint32_t i = 0; global->extras && i < global->extras->symbol_versions.count; i++)
    output_version(output, state.symbol, global->extras->symbol_versions.items[i], global->loc);
}

Object *emitter_finish(Emitter *emitter, const GlobalList *globals) {
  Output *output = &emitter->output;
  emit_pool(emitter);
  emit_personality_pointer(emitter);
  for (uint32_t i = 0; i < globals->count; i++) emit_symbol_facts(emitter, globals->items[i]);
  emitter->backend->end_unit(output, emitter->options);
  output_section(output, obj_section(output->object, TEXT(".note.GNU-stack")));
  return !emitter->diag->error_count && output_finish(output) && !output->text ? output->object
                                                                               : NULL;
}

// Recording the shape of a function as it is emitted: which code each block and inlined call has.
//
// Each instruction's location names its innermost scope, and each scope's names the one around it.
// Going through the code in order, a stretch ends for every scope that is left and starts for every
// one that is entered.
#include "debug/state.h"

// Scope 0 is the function itself, and scope i + 1 is the IR's inline scope i.
typedef struct {
  uint32_t parent;
  uint32_t depth;     // 0 until it is worked out
  Instance *instance; // made when it first has code
  Stretch *last_stretch;
  Instance *last_child;
} ScopeState;

typedef struct {
  Debug *debug;
  const IrFunction *function;
  ScopeState *scopes;
  IndexVector path;
} Recorder;

static void measure_depth(Recorder *recorder, uint32_t scope) {
  ScopeState *scopes = recorder->scopes;
  for (; !scopes[scope].depth; scope = scopes[scope].parent) {
    scopes[scope].parent =
        ir_scope_at(recorder->function, recorder->function->inline_scopes.items[scope - 1].call);
    VECTOR_PUSH_IN(recorder->function->arena, &recorder->path, scope);
  }
  while (recorder->path.count) {
    ScopeState *inner = &scopes[VECTOR_POP(&recorder->path)];
    inner->depth = scopes[inner->parent].depth + 1;
  }
}

static Variable *add_variable(Debug *debug, Instance *instance, const Declaration *declaration) {
  Variable variable = {.declaration = declaration, .next = instance->variables};
  instance->variables = arena_copy(&debug->arena, &variable, sizeof variable);
  return instance->variables;
}

// A label comes as a scope around its first instructions, but belongs to its whole function.
static void add_label(Recorder *recorder, uint32_t scope, ObjSymbolId address) {
  const ScopeState *owner = &recorder->scopes[scope];
  while (owner->instance->declaration->kind != DECLARED_FUNCTION)
    owner = &recorder->scopes[owner->parent];
  add_variable(recorder->debug, owner->instance, recorder->scopes[scope].instance->declaration)
      ->label = address;
}

static void add_instance(Recorder *recorder, uint32_t scope, ObjSymbolId start) {
  const IrInlineScope *source = &recorder->function->inline_scopes.items[scope - 1];
  ScopeState *parent = &recorder->scopes[recorder->scopes[scope].parent];
  Instance *instance = ARENA_NEW(&recorder->debug->arena, Instance);
  instance->declaration = source->description;
  instance->call = ir_source_loc(recorder->function, source->call);
  recorder->scopes[scope].instance = instance;
  *(parent->last_child ? &parent->last_child->next : &parent->instance->children) = instance;
  parent->last_child = instance;
  if (instance->declaration->kind == DECLARED_LABEL) add_label(recorder, scope, start);
}

static void enter_scope(Recorder *recorder, uint32_t scope, ObjSymbolId label) {
  ScopeState *state = &recorder->scopes[scope];
  if (!state->instance) add_instance(recorder, scope, label);
  Stretch *stretch = ARENA_NEW(&recorder->debug->arena, Stretch);
  stretch->start = label;
  *(state->last_stretch ? &state->last_stretch->next : &state->instance->stretches) = stretch;
  state->last_stretch = stretch;
}

static void change_scope(Recorder *recorder, uint32_t from, uint32_t to, ObjSymbolId label) {
  ScopeState *scopes = recorder->scopes;
  measure_depth(recorder, to);
  while (from != to) {
    if (scopes[from].depth >= scopes[to].depth) {
      scopes[from].last_stretch->end = label;
      from = scopes[from].parent;
    } else {
      VECTOR_PUSH_IN(recorder->function->arena, &recorder->path, to);
      to = scopes[to].parent;
    }
  }
  while (recorder->path.count) enter_scope(recorder, VECTOR_POP(&recorder->path), label);
}

static void record_stretches(Recorder *recorder, const FunctionReport *report) {
  Emitter *emitter = recorder->debug->setup.emitter;
  uint32_t current = 0;
  enter_scope(recorder, 0, point_label(emitter, report->first_point));
  for (CodePoint point = report->first_point; point < report->end_point; point++) {
    uint32_t scope = ir_scope_at(recorder->function, report->locs[point - report->first_point]);
    if (scope != current) change_scope(recorder, current, scope, point_label(emitter, point));
    current = scope;
  }
  ObjSymbolId end = point_label(emitter, report->end_point);
  change_scope(recorder, current, 0, end);
  recorder->scopes[0].last_stretch->end = end;
}

static void record_variables(const Recorder *recorder, const FunctionReport *report) {
  const IrFunction *function = recorder->function;
  Variable **variables = ARENA_ARRAY(function->arena, Variable *, function->variables.count);
  for (uint32_t i = 0; i < function->variables.count; i++) {
    const IrVariable *variable = &function->variables.items[i];
    Instance *instance = recorder->scopes[variable->inline_scope].instance;
    if (instance) variables[i] = add_variable(recorder->debug, instance, variable->declaration);
  }
  locate_all(recorder->debug, report, variables);
}

static bool has_code(const McFunction *function) {
  for (McBlockId id = 0; id < function->blocks.count; id++) {
    for (const McInst *inst = mc_block(function, id)->first; inst; inst = inst->next)
      if (inst->opcode != MC_MARK && inst->opcode != MC_UNWIND) return true;
  }
  return false;
}

void record_function(void *context, const FunctionReport *report) {
  Debug *debug = context;
  const IrFunction *function = report->source;
  Recorder recorder = {.debug = debug, .function = function};
  recorder.scopes = ARENA_ARRAY(function->arena, ScopeState, function->inline_scopes.count + 1);
  Instance *instance = ARENA_NEW(&debug->arena, Instance);
  instance->declaration = function->description;
  recorder.scopes[0] = (ScopeState){.depth = 1, .instance = instance};
  record_stretches(&recorder, report);
  record_variables(&recorder, report);
  VECTOR_PUSH(&debug->functions,
              (EmittedFunction){instance, report->section, has_code(report->code)});
}

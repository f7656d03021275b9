// Noting points as code is emitted, and reporting each function's to the observer.
#include "codegen/emitter.h"
#include "codegen/variables.h"

void emitter_observe(Emitter *emitter, void (*observer)(void *context, const FunctionReport *),
                     void *context) {
  emitter->points.observer = observer;
  emitter->points.context = context;
}

Output *emitter_output(Emitter *emitter) { return &emitter->output; }

ObjSymbolId emitted_symbol(Emitter *emitter, const Global *global) {
  const GlobalState *state = state_of(emitter, global);
  return state->is_emitted ? state->symbol : 0;
}

static void add_point(Emitter *emitter, Point point) {
  const Output *output = &emitter->output;
  if (output->text && output->text->length > UINT32_MAX) out_of_memory();
  if (output->text)
    point.text_offset = (uint32_t)output->text->length;
  else
    point.label = obj_here(output->object);
  VECTOR_PUSH(&emitter->points.points, point);
}

ObjSymbolId point_label(Emitter *emitter, CodePoint point) {
  ObjSymbolId *label = &emitter->points.points.items[point].label;
  if (!*label) *label = obj_new_label(emitter->output.object);
  return *label;
}

static void add_function_point(Emitter *emitter, PointWriter *writer, SourceLoc loc,
                               uint32_t state) {
  const IrFunction *source = writer->function->source;
  bool is_new_row = !writer->locs.count || loc != VECTOR_LAST(&writer->locs);
  bool ends_prologue = !writer->is_past_prologue && loc != source->loc;
  writer->is_past_prologue |= ends_prologue;
  add_point(emitter, (Point){.loc = is_new_row ? ir_source_loc(source, loc) : 0,
                             .starts_function = !writer->locs.count,
                             .ends_prologue = ends_prologue});
  VECTOR_PUSH_IN(source->arena, &writer->locs, loc);
  VECTOR_PUSH_IN(source->arena, &writer->states, state);
}

PointWriter start_points(Emitter *emitter, const McFunction *function) {
  PointWriter writer = {.function = function, .first = emitter->points.points.count};
  const McInst *first = mc_block(function, IR_ENTRY_BLOCK)->first;
  add_function_point(emitter, &writer, function->source->loc, first ? first->debug_state : 0);
  return writer;
}

// An instruction with no location goes with those before it.
void note_point(Emitter *emitter, PointWriter *writer, const McInst *inst) {
  SourceLoc loc = inst->loc ? inst->loc : VECTOR_LAST(&writer->locs);
  if (loc != VECTOR_LAST(&writer->locs) || inst->debug_state != VECTOR_LAST(&writer->states))
    add_function_point(emitter, writer, loc, inst->debug_state);
}

void finish_points(Emitter *emitter, PointWriter *writer, ObjSymbolId symbol,
                   const ObjSymbolId *symbols) {
  const McFunction *function = writer->function;
  add_point(emitter, (Point){0});
  if (!emitter->points.observer) return;
  RangeVector ranges = list_variable_ranges(function, &writer->states, writer->first);
  for (uint32_t i = 0; i < ranges.count; i++) {
    Where *where = &ranges.items[i].where;
    if (where->kind == WHERE_REGISTER)
      where->number = emitter->backend->dwarf_register((McRegister)where->number);
    if (where->kind == WHERE_SYMBOL_ADDRESS) where->symbol = symbols[where->symbol];
  }
  // A symbol that no code refers to may not exist.
  uint32_t kept = 0;
  for (uint32_t i = 0; i < ranges.count; i++)
    if (ranges.items[i].where.kind != WHERE_SYMBOL_ADDRESS || ranges.items[i].where.symbol)
      ranges.items[kept++] = ranges.items[i];
  FunctionReport report = {function->source,
                           function,
                           symbol,
                           emitter->output.object->current,
                           writer->first,
                           writer->first + writer->locs.count,
                           writer->locs.items,
                           ranges.items,
                           kept};
  emitter->points.observer(emitter->points.context, &report);
}

void free_points(Points *points) {
  VECTOR_FREE(&points->points);
  VECTOR_FREE(&points->files.paths);
  map_free(&points->files.numbers);
}

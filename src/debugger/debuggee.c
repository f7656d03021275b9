#include "debugger/debuggee.h"

#include "base/search.h"
#include "debugger/scope.h"
#include "inspect/unwind.h"

enum { LONGEST_INSTRUCTION = 16 };

void debuggee_open(Debuggee *debuggee, Run *run) {
  const Cpu *cpu = recording_cpu(run->recording);
  const Target *target = target_of_machine(cpu->machine);
  *debuggee = (Debuggee){run, run->program, cpu, target, .bias = run->bias};
}

void debuggee_close(Debuggee *debuggee) {
  debuggee_drop_scout(debuggee);
  map_free(&debuggee->scopes);
  map_free(&debuggee->sources);
  map_free(&debuggee->types);
  map_free(&debuggee->globals);
  map_free(&debuggee->constants);
  arena_free(&debuggee->arena);
}

Cursor *debuggee_scout(Debuggee *debuggee) {
  if (!debuggee->scout) debuggee->scout = cursor_new(debuggee->run->recording);
  return debuggee->scout;
}

void debuggee_drop_scout(Debuggee *debuggee) {
  if (debuggee->scout) cursor_free(debuggee->scout);
  debuggee->scout = NULL;
}

// ---- Names

static Time latest_time(const Debuggee *debuggee) {
  return recording_time(debuggee->run->recording);
}

static RunningSymbol symbol_of_item(const Debuggee *debuggee, const Item *item, int module) {
  uint64_t bias = recording_module(debuggee->run->recording, (uint32_t)module)->bias;
  return (RunningSymbol){
      item->name, {item->range.start + bias, item->range.end + bias}, item, module};
}

RunningSymbol debuggee_symbol_at(Debuggee *debuggee, uint64_t address) {
  int module = recording_module_at(debuggee->run->recording, address, latest_time(debuggee));
  const Site *site = run_site(debuggee->run, latest_time(debuggee), address);
  if (site->item) return symbol_of_item(debuggee, site->item, module);
  uint64_t start = address - site->offset;
  return (RunningSymbol){site->name, {start, start + LONGEST_INSTRUCTION}, NULL, module};
}

typedef VECTOR(const Item *) Namesakes;

static void index_globals(Debuggee *debuggee) {
  const Program *program = debuggee->program;
  for (uint32_t i = 0; i < program->items.count; i++) {
    const Item *item = &program->items.items[i];
    void **slot = map_slot(&debuggee->globals, text_of(item->name));
    if (!*slot) *slot = ARENA_NEW(&debuggee->arena, Namesakes);
    VECTOR_PUSH_IN(&debuggee->arena, (Namesakes *)*slot, item);
  }
}

static int closeness(const Item *item, const char *path) {
  if (item->owner) return 0;
  if (path && item->declared.path && strcmp(path, item->declared.path) == 0) return 3;
  return item->symbol->binding == STB_LOCAL ? 1 : 2;
}

// A library may have several versions of one name.
static const Item *library_item_named(const Program *library, Text name) {
  const Item *found = NULL;
  for (uint32_t i = 0; library && i < library->items.count; i++) {
    const Item *item = &library->items.items[i];
    if (text_is(name, item->name) && (!found || item->symbol->is_default_version)) found = item;
  }
  return found;
}

RunningSymbol debuggee_symbol_named(Debuggee *debuggee, Text name, const char *path) {
  if (!debuggee->globals.count) index_globals(debuggee);
  const Namesakes *namesakes = map_get(&debuggee->globals, name);
  const Item *best = NULL;
  for (uint32_t i = 0; namesakes && i < namesakes->count; i++) {
    if (closeness(namesakes->items[i], path) > (best ? closeness(best, path) : 0))
      best = namesakes->items[i];
  }
  if (best) return symbol_of_item(debuggee, best, 0);
  // The loader comes first among the modules, and has a few stand-ins of its own.
  for (uint32_t module = recording_module_count(debuggee->run->recording); --module > 0;) {
    best = library_item_named(run_module_program(debuggee->run, module), name);
    if (best) return symbol_of_item(debuggee, best, (int)module);
  }
  return (RunningSymbol){.module = -1};
}

const char *debuggee_label(Debuggee *debuggee, uint64_t address, Arena *arena) {
  return run_address_name(debuggee->run, latest_time(debuggee), address, arena);
}

const Item *debuggee_function_at(const Debuggee *debuggee, uint64_t address) {
  const Program *program = debuggee->program;
  address -= debuggee->bias;
  const Item *item = program_item_at(program, address);
  if (item) return item->is_function ? item : NULL;
  const BinarySection *section = program_section_at(program, address);
  if (!section || strcmp(section->name, ".text") != 0) return NULL;
  for (uint32_t i = 0; i < program->items.count; i++) {
    if (range_holds(program->items.items[i].cold, address)) return &program->items.items[i];
  }
  return NULL;
}

bool debuggee_has_thread_locals(Debuggee *debuggee, int module) {
  const Program *program = run_module_program(debuggee->run, (uint32_t)module);
  return program && binary_segment_of_type(&program->binary, PT_TLS);
}

// ---- Lines

const char *debuggee_row_path(Debuggee *debuggee, const PlaceRow *row) {
  const Item *function = debuggee_function_at(debuggee, row->address + debuggee->bias);
  if (!function || !row->place.line) return NULL;
  return path_within(function->directory ? function->directory : debuggee->program->directory,
                     row->place.path);
}

static uint32_t first_row_after(const PlaceRows *rows, uint64_t address) {
  uint32_t index;
  FIND_FIRST(index, rows->count, rows->items[index].address > address);
  return index;
}

// gcc numbers the blocks within a line. A new block is not a new start of that line.
static bool continues_line(const PlaceRow *previous, const PlaceRow *row) {
  return row->place.discriminator && row->place.line == previous->place.line &&
         row->place.path == previous->place.path &&
         row->place.is_statement == previous->place.is_statement;
}

// Of the rows at one address, the last that is a statement speaks for it.
CodeLine debuggee_line_at(Debuggee *debuggee, uint64_t address) {
  if (!debuggee->program->lines) return (CodeLine){0};
  const PlaceRows *rows = source_lines_rows(debuggee->program->lines);
  uint32_t next = first_row_after(rows, address - debuggee->bias);
  if (!next || next == rows->count) return (CodeLine){0};
  const PlaceRow *last = &rows->items[next - 1];
  const PlaceRow *row = last;
  while (!row->place.is_statement && row > rows->items && row[-1].address == row->address) row--;
  if (!row->place.is_statement || !last->place.path) row = last;
  while (row > rows->items && continues_line(row - 1, row)) row--;
  while (next + 1 < rows->count && continues_line(row, &rows->items[next])) next++;
  return (CodeLine){debuggee_row_path(debuggee, row),
                    row->place.line,
                    row->place.is_statement,
                    {row->address + debuggee->bias, rows->items[next].address + debuggee->bias}};
}

// Optimised code describes its variables from the first instruction, and may begin its work there.
uint64_t debuggee_body_start(Debuggee *debuggee, const Item *function) {
  uint64_t start = function->range.start + debuggee->bias;
  const Scope *scope = scope_of_function(debuggee, function);
  if (!scope) return start;
  const PlaceRows *rows = source_lines_rows(debuggee->program->lines);
  uint32_t second = first_row_after(rows, function->range.start);
  uint32_t end = first_row_after(rows, function->range.end - 1);
  for (uint32_t i = first_row_after(rows, function->range.start - 1); i < end; i++) {
    if (rows->items[i].place.ends_prologue) return rows->items[i].address + debuggee->bias;
  }
  UnwindRule rule;
  if (scope->has_location_lists || second >= end ||
      !unwind_rule_at(debuggee->program, rows->items[second].address, &rule) ||
      rule.frame_register != debuggee->program->processor->frame_pointer) {
    return start;
  }
  return rows->items[second].address + debuggee->bias;
}

static TextLines *split_lines(Arena *arena, Text text) {
  TextLines *lines = ARENA_NEW(arena, TextLines);
  text = text_without_byte_order_mark(text);
  text.bytes = arena_string(arena, text.bytes, text.length);
  while (text.length) {
    Text line = text_take_line(&text);
    line.length -= text_ends_with(line, "\r");
    VECTOR_PUSH_IN(arena, lines, line);
  }
  return lines;
}

const TextLines *debuggee_source(Debuggee *debuggee, const char *path) {
  TextLines *lines = map_get(&debuggee->sources, text_of(path));
  if (lines) return lines;
  static const Item no_function;
  Site site = {.program = debuggee->program, .item = &no_function, .position.path = path};
  for (uint32_t i = 0; i < debuggee->program->items.count; i++) {
    const Item *item = &debuggee->program->items.items[i];
    if (item->declared.path && strcmp(item->declared.path, path) == 0) site.item = item;
  }
  Text text = run_source(debuggee->run, &site);
  if (!text.bytes) return NULL;
  lines = split_lines(&debuggee->arena, text);
  map_put(&debuggee->sources, text_of(arena_format(&debuggee->arena, "%s", path)), lines);
  return lines;
}

#include "debugger/location.h"

#include <stdlib.h>

#include "debugger/expression.h"

// A location taken apart. It has either a function or a line.
typedef struct {
  const char *path; // or NULL
  const char *function;
  uint32_t line;
} Wanted;

// "cost.c" and "src/cost.c" both name "lib/src/cost.c", and so does a whole path that ends in that.
static bool path_matches(const char *path, const char *typed) {
  const char *longer = strlen(path) > strlen(typed) ? path : typed;
  const char *shorter = longer == path ? typed : path;
  const char *tail = longer + strlen(longer) - strlen(shorter);
  bool may_be_longer = longer == path || *typed == '/' || *typed == '.';
  return strcmp(tail, shorter) == 0 && (tail == longer || (tail[-1] == '/' && may_be_longer));
}

static const char *known_path(Inquiry *inquiry, const char *typed) {
  Program *program = inquiry->debuggee->program;
  const PlaceRows *rows = program->lines ? source_lines_rows(program->lines) : &(PlaceRows){0};
  const char *previous = NULL;
  for (uint32_t i = 0; i < rows->count; i++) {
    const PlaceRow *row = &rows->items[i];
    if (row->place.path == previous) continue;
    const char *path = debuggee_row_path(inquiry->debuggee, row);
    if (path && path_matches(row->place.path, typed)) return path;
    if (path && path_matches(path, typed)) return path;
    previous = path ? row->place.path : NULL;
  }
  inquiry_fail(inquiry, "No source file named %s.", typed);
  return NULL;
}

static Wanted parse(Inquiry *inquiry, const char *text, const char *default_path) {
  Wanted wanted = {0};
  const char *colon = strrchr(text, ':');
  if (colon) {
    size_t quote = colon > text + 1 && strchr("'\"", *text) && colon[-1] == *text;
    wanted.path = known_path(
        inquiry, arena_string(inquiry->arena, text + quote, (size_t)(colon - text) - 2 * quote));
    text = colon + 1;
  }
  CodeLine here = frame_line(inquiry->debuggee, &inquiry->frame);
  bool is_relative = *text == '+' || *text == '-';
  const char *digits = text + is_relative;
  if (!*digits || digits[strspn(digits, "0123456789")]) {
    wanted.function = text;
    return wanted;
  }
  int64_t distance = (int64_t)MIN(strtoull(digits, NULL, 10), INT32_MAX);
  int64_t line = (is_relative ? here.line : 0) + (*text == '-' ? -distance : distance);
  wanted.line = (uint32_t)MAX(line, 1);
  if (!wanted.path) wanted.path = default_path && !is_relative ? default_path : here.path;
  if (!wanted.path) inquiry_fail(inquiry, "No source file is current; give FILE:LINE.");
  return wanted;
}

static void add_address(Inquiry *inquiry, Location *location, uint64_t address) {
  for (uint32_t i = 0; i < location->addresses.count; i++) {
    if (location->addresses.items[i] == address) return;
  }
  VECTOR_PUSH_IN(inquiry->arena, &location->addresses, address);
}

// ---- Functions

static bool is_wanted_function(const Item *item, Wanted wanted) {
  return item->is_function && strcmp(item->name, wanted.function) == 0 &&
         (!wanted.path || (item->declared.path && strcmp(item->declared.path, wanted.path) == 0));
}

static void add_inlined_calls(Inquiry *inquiry, Location *location, const Scope *scope,
                              const char *name) {
  for (uint32_t i = 0; i < scope->children.count; i++) {
    const Scope *child = scope->children.items[i];
    if (child->name && child->ranges.count && strcmp(child->name, name) == 0) {
      add_address(inquiry, location, child->entry_address + inquiry->debuggee->bias);
    }
    add_inlined_calls(inquiry, location, child, name);
  }
}

static void fail_for_function(Inquiry *inquiry, Wanted wanted) {
  const Program *program = inquiry->debuggee->program;
  Suggestion near = {.wanted = text_of(wanted.function)};
  for (uint32_t i = 0; i < program->items.count; i++) {
    if (program->items.items[i].is_function)
      suggestion_offer(&near, text_of(program->items.items[i].name));
  }
  if (wanted.path) {
    inquiry_fail(inquiry, "Function \"%s\" not defined in \"%s\".", wanted.function, wanted.path);
  } else if (near.best.length) {
    inquiry_fail(inquiry, "Function \"%s\" not defined. Did you mean \"%.*s\"?", wanted.function,
                 TEXT_ARGS(near.best));
  } else {
    inquiry_fail(inquiry, "Function \"%s\" not defined.", wanted.function);
  }
}

// The loader picks among several versions of strlen and the like, so the call is caught on its way.
static void add_library_function(Inquiry *inquiry, Location *location, const char *name) {
  Debuggee *debuggee = inquiry->debuggee;
  const Item *item = debuggee_symbol_named(debuggee, text_of(name), NULL).item;
  if (item && item->is_function && item->symbol->type != STT_GNU_IFUNC) {
    add_address(inquiry, location,
                debuggee_symbol_named(debuggee, text_of(name), NULL).range.start);
    return;
  }
  const BinarySymbols *stubs = &debuggee->program->binary.stubs;
  const char *stub_name = strchr(name, '@') ? name : arena_format(inquiry->arena, "%s@plt", name);
  for (uint32_t i = 0; i < stubs->count; i++) {
    if (strcmp(stubs->items[i].name, stub_name) == 0)
      add_address(inquiry, location, stubs->items[i].value + debuggee->bias);
  }
}

static void add_function(Inquiry *inquiry, Location *location, Wanted wanted) {
  Debuggee *debuggee = inquiry->debuggee;
  const Item *items = debuggee->program->items.items;
  uint32_t count = debuggee->program->items.count;
  for (uint32_t i = 0; i < count; i++) {
    if (is_wanted_function(&items[i], wanted))
      add_address(inquiry, location, debuggee_body_start(debuggee, &items[i]));
  }
  for (uint32_t i = 0; i < count; i++) {
    const Scope *scope = scope_of_function(debuggee, &items[i]);
    if (scope) add_inlined_calls(inquiry, location, scope, wanted.function);
  }
  const BinarySymbols *symbols = &debuggee->program->binary.symbols;
  for (uint32_t i = 0; !location->addresses.count && !wanted.path && i < symbols->count; i++) {
    const BinarySymbol *label = &symbols->items[i];
    if (*label->name && label->section && label->section->header.sh_flags & SHF_EXECINSTR &&
        strcmp(label->name, wanted.function) == 0) {
      add_address(inquiry, location, label->value + debuggee->bias);
    }
  }
  if (!location->addresses.count && !wanted.path)
    add_library_function(inquiry, location, wanted.function);
  if (!location->addresses.count) fail_for_function(inquiry, wanted);
}

// ---- Lines

static bool is_statement_in(Debuggee *debuggee, const PlaceRow *row, const char *path) {
  const char *own = row->place.is_statement ? debuggee_row_path(debuggee, row) : NULL;
  return own && strcmp(own, path) == 0;
}

// A line's code may be in many stretches. Only the first in each function or inlined call counts.
static void add_line(Inquiry *inquiry, Location *location, Wanted wanted) {
  Debuggee *debuggee = inquiry->debuggee;
  const PlaceRows *rows = source_lines_rows(debuggee->program->lines);
  uint32_t line = UINT32_MAX;
  for (const PlaceRow *row = rows->items; row < rows->items + rows->count; row++) {
    if (row->place.line >= wanted.line && row->place.line < line &&
        is_statement_in(debuggee, row, wanted.path))
      line = row->place.line;
  }
  VECTOR(const Scope *) seen = {0};
  for (const PlaceRow *row = rows->items; row < rows->items + rows->count; row++) {
    if (row->place.line != line || !is_statement_in(debuggee, row, wanted.path)) continue;
    const Scope *owner = scope_function(scope_at(debuggee, row->address));
    uint32_t index = 0;
    while (index < seen.count && seen.items[index] != owner) index++;
    if (index < seen.count) continue;
    VECTOR_PUSH_IN(inquiry->arena, &seen, owner);
    uint64_t address = row->address + debuggee->bias;
    const Item *function = debuggee_function_at(debuggee, address);
    bool is_opening = row->address == function->range.start &&
                      !(owner && scope_of_function(debuggee, function)->has_location_lists);
    if (!is_opening && !location->addresses.count)
      *location = (Location){.path = wanted.path, .line = line};
    add_address(inquiry, location, is_opening ? debuggee_body_start(debuggee, function) : address);
  }
  if (!location->addresses.count)
    inquiry_fail(inquiry, "No line %u in file \"%s\".", wanted.line, wanted.path);
}

// ---- The whole

Location location_find(Inquiry *inquiry, const char *text, const char *default_path) {
  Location location = {0};
  if (*text == '*') {
    add_address(inquiry, &location, evaluate_integer(inquiry, text + 1));
  } else {
    Wanted wanted = parse(inquiry, text, default_path);
    if (!inquiry->error) (wanted.function ? add_function : add_line)(inquiry, &location, wanted);
  }
  if (inquiry->error) return (Location){0};
  if (!location.path) {
    CodeLine line = debuggee_line_at(inquiry->debuggee, location.addresses.items[0]);
    location.path = line.path;
    location.line = line.line;
  }
  return location;
}

SourcePosition location_position(Inquiry *inquiry, const char *text, const char *default_path) {
  Wanted wanted = *text == '*' ? (Wanted){0} : parse(inquiry, text, default_path);
  if (wanted.line || inquiry->error) return (SourcePosition){wanted.path, wanted.line, 0};
  const Item *item =
      wanted.function
          ? debuggee_symbol_named(inquiry->debuggee, text_of(wanted.function), wanted.path).item
          : NULL;
  if (item && item->declared.path) return item->declared;
  Location location = location_find(inquiry, text, default_path);
  if (!location.path) inquiry_fail(inquiry, "No line number known for %s.", text);
  return (SourcePosition){location.path, location.line, 0};
}

bool location_reach(Inquiry *inquiry, const Location *location) {
  Search search = {.breakpoints = location->addresses.items,
                   .breakpoint_count = location->addresses.count};
  bool is_there = false;
  for (size_t i = 0; i < search.breakpoint_count; i++)
    is_there |= search.breakpoints[i] == cursor_pc(inquiry->cursor);
  if (!is_there)
    is_there = cursor_search(inquiry->cursor, FORWARDS, &search).kind == FOUND_BREAKPOINT;
  inquiry->frame = frame_at_level(inquiry->debuggee, inquiry->cursor, 0);
  return is_there;
}

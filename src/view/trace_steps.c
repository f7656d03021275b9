// The traces that are tables: a row for each instruction, each line, or each change of a value.
#include "debugger/expression.h"
#include "view/table.h"
#include "view/trace.h"

typedef struct {
  uint64_t step;
  uint64_t address;
  const Site *site;
  const char *code; // an instruction, or a line of source
  const char *effect;
} Row;

typedef struct {
  Trace *trace;
  Table table;
  const char *code_key;
} Listing;

static Listing start_listing(Trace *trace, bool is_source) {
  Listing listing = {trace, table_new(trace->request->arena, " ", "rlll"),
                     is_source ? "source" : "instruction"};
  TABLE_ROW(&listing.table, "STEP", "WHERE", is_source ? "SOURCE" : "INSTRUCTION", "EFFECT");
  if (trace->json) json_open_array(trace->json, "steps");
  return listing;
}

static const char *where_text(const Trace *trace, const Row *row) {
  Arena *arena = trace->request->arena;
  const char *position = position_text(arena, row->site->position);
  return position ? position
                  : story_place_text(trace->run, cursor_time(trace->cursor), row->address, arena);
}

static void write_row(const Listing *listing, const Row *row) {
  Json *json = listing->trace->json;
  json_open_object(json, NULL);
  json_unsigned(json, "step", row->step);
  json_unsigned(json, "address", row->address);
  json_string(json, "function", row->site->name);
  json_string(json, "file", row->site->position.path);
  json_if_known(json, "line", row->site->position.line, row->site->position.line);
  json_string(json, listing->code_key, row->code);
  json_string(json, "effect", row->effect ? row->effect : "");
  json_close_object(json);
}

// The row's texts need last only for the call.
static void add_row(Listing *listing, const Row *row) {
  const Trace *trace = listing->trace;
  Arena *arena = trace->request->arena;
  if (trace->json) {
    write_row(listing, row);
    return;
  }
  TABLE_ROW(&listing->table, decimal_text(arena, row->step), where_text(trace, row),
            arena_copy_string(arena, row->code), arena_copy_string(arena, row->effect));
}

static void finish_listing(const Listing *listing) {
  if (listing->trace->json) {
    json_close_array(listing->trace->json);
  } else {
    table_print(&listing->table, listing->trace->request->out);
  }
}

// Starts a row for the step that comes next.
static Row next_row(const Trace *trace) {
  uint64_t pc = cursor_pc(trace->cursor);
  return (Row){trace_next_step(trace), pc, run_site(trace->run, cursor_time(trace->cursor), pc),
               NULL, NULL};
}

static bool is_wanted(const Trace *trace, const Site *site) {
  return !trace->function || (site->name && strcmp(site->name, trace->function) == 0);
}

static bool take_step(Trace *trace, Effects *effects, Story *story) {
  return trace_goes_on(trace) && story_take_step(trace->teller, trace->cursor,
                                                 trace->request->shows_all || !trace->run->program,
                                                 effects, story, &trace->scratch);
}

// ---- By instruction

void trace_instructions(Trace *trace) {
  Listing listing = start_listing(trace, false);
  Effects effects = {0};
  for (;;) {
    Story story;
    Row row = next_row(trace);
    bool is_told = is_wanted(trace, row.site);
    if (!take_step(trace, &effects, is_told ? &story : NULL)) break;
    if (!is_told) continue;
    row.code = story.instruction;
    row.effect = story.terse;
    add_row(&listing, &row);
  }
  effects_free(&effects);
  finish_listing(&listing);
}

// ---- By line

// Without its indentation. NULL if the source is not to be had.
static const char *line_of_source(Trace *trace, const Site *site, Arena *arena) {
  const TextLines *lines =
      site->position.path
          ? debuggee_source(storyteller_debuggee(trace->teller), site->position.path)
          : NULL;
  if (!lines || site->position.line == 0 || site->position.line > lines->count) return NULL;
  Text line = lines->items[site->position.line - 1];
  char *text = arena_string(arena, line.bytes, line.length);
  for (char *blank = text; (blank = strpbrk(blank, "\t\r\n"));) *blank = ' ';
  return text + strspn(text, " ");
}

// Code with no line is taken function by function.
static bool is_same_line(const Site *a, const Site *b) {
  return a->item == b->item && a->module == b->module && a->position.line == b->position.line &&
         (a->position.path == b->position.path ||
          (a->position.path && b->position.path &&
           strcmp(a->position.path, b->position.path) == 0));
}

typedef struct {
  Arena arena;
  Row row; // its site is NULL while there is none
  VECTOR(StoryChange) changes;
  const char *events;
} LineVisit;

// A variable that is written twice on a line shows its first value and its last.
static void add_change(LineVisit *visit, StoryChange change) {
  enum { MOST_CHANGES = 8 };
  for (uint32_t i = 0; i < visit->changes.count; i++) {
    if (strcmp(visit->changes.items[i].name, change.name) != 0) continue;
    visit->changes.items[i].after = arena_copy_string(&visit->arena, change.after);
    return;
  }
  if (visit->changes.count > MOST_CHANGES) return;
  if (visit->changes.count == MOST_CHANGES) change = (StoryChange){"others", NULL, "..."};
  VECTOR_PUSH_IN(&visit->arena, &visit->changes,
                 (StoryChange){arena_copy_string(&visit->arena, change.name),
                               arena_copy_string(&visit->arena, change.before),
                               arena_copy_string(&visit->arena, change.after)});
}

static void end_visit(Listing *listing, LineVisit *visit) {
  if (!visit->row.site) return;
  for (uint32_t i = 0; i < visit->changes.count; i++) {
    visit->row.effect = joined(&visit->arena, visit->row.effect, "; ",
                               change_text(visit->changes.items[i], &visit->arena));
  }
  visit->row.effect = joined(&visit->arena, visit->row.effect, "; ", visit->events);
  visit->row.code = line_of_source(listing->trace, visit->row.site, &visit->arena);
  add_row(listing, &visit->row);
  arena_reset(&visit->arena);
  *visit = (LineVisit){.arena = visit->arena};
}

// A visit to a line also ends where a loop on that line goes round, or a call leaves it.
static bool ends_visit(const Trace *trace, const Effects *effects, const Site *site,
                       uint32_t depth) {
  return cursor_depth(trace->cursor) != depth || !is_same_line(site, next_row(trace).site) ||
         (site->position.line && cursor_pc(trace->cursor) < effects->address);
}

void trace_lines(Trace *trace) {
  Listing listing = start_listing(trace, true);
  Effects effects = {0};
  LineVisit visit = {0};
  for (;;) {
    Story story;
    Row row = next_row(trace);
    uint32_t depth = cursor_depth(trace->cursor);
    bool is_told = is_wanted(trace, row.site);
    if (!take_step(trace, &effects, is_told ? &story : NULL)) break;
    if (!is_told) continue;
    if (!visit.row.site) visit.row = row;
    for (uint32_t i = 0; i < story.changes.count; i++) add_change(&visit, story.changes.items[i]);
    visit.events =
        joined(&visit.arena, visit.events, "; ", arena_copy_string(&visit.arena, story.event));
    if (ends_visit(trace, &effects, row.site, depth)) end_visit(&listing, &visit);
  }
  end_visit(&listing, &visit);
  arena_free(&visit.arena);
  effects_free(&effects);
  finish_listing(&listing);
}

// ---- Watching

typedef struct {
  const char *expression;
  Buffer value;       // empty while it has none
  Time frame;         // that it was worked out in, if it uses locals
  bool has_had_value; // in any step
  const char *error;  // the most telling so far
} Watch;

// A caller's variable can change through a pointer, so the callers are tried too.
static const char *watched_value(Trace *trace, Watch *watch, Time *frame) {
  enum { MOST_FRAMES_TRIED = 32 };
  Debuggee *debuggee = storyteller_debuggee(trace->teller);
  StackFrame tried = frame_at_level(debuggee, trace->cursor, 0);
  for (int i = 0; i < MOST_FRAMES_TRIED; i++) {
    Inquiry inquiry = inquiry_at(debuggee, trace->cursor, &trace->scratch);
    inquiry.frame = tried;
    Value value = value_loaded(&inquiry, evaluate(&inquiry, watch->expression));
    *frame = inquiry.used_locals ? tried.called_at : 0;
    for (uint32_t read = 0; read < inquiry.reads.count; read++) {
      if (story_is_unset(trace->teller, inquiry.reads.items[read])) return "unset";
    }
    if (!inquiry.error) return value_text(&inquiry, value, STYLE_BRIEF, 0);
    if (!watch->error) watch->error = arena_copy_string(trace->request->arena, inquiry.error);
    if (inquiry.used_locals || !frame_go_out(debuggee, trace->cursor, &tried)) break;
  }
  return NULL;
}

// Returns what the step did to it, or NULL. The same name in another call is another variable.
static const char *update_watch(Trace *trace, Watch *watch) {
  Time frame;
  const char *now = watched_value(trace, watch, &frame);
  const char *old = buffer_terminated(&watch->value);
  const char *change = NULL;
  if (now && strcmp(now, old) != 0 && strcmp(now, "unset") != 0 && watch->has_had_value) {
    if (!*old || frame == watch->frame)
      change =
          change_text((StoryChange){watch->expression, *old ? old : NULL, now}, &trace->scratch);
  }
  watch->value.length = 0;
  watch->frame = frame;
  watch->has_had_value |= now != NULL;
  if (now) buffer_string(&watch->value, now);
  return change;
}

ViewStatus trace_watches(Trace *trace, StringVector expressions, bool by_instruction) {
  Listing listing = start_listing(trace, !by_instruction);
  Watch *watches = ARENA_ARRAY(trace->request->arena, Watch, expressions.count);
  for (uint32_t i = 0; i < expressions.count; i++) {
    watches[i].expression = expressions.items[i];
    update_watch(trace, &watches[i]);
  }
  Effects effects = {0};
  for (Row row = next_row(trace); take_step(trace, &effects, NULL); row = next_row(trace)) {
    for (uint32_t i = 0; i < expressions.count; i++)
      row.effect = joined(&trace->scratch, row.effect, "; ", update_watch(trace, &watches[i]));
    if (!row.effect || !is_wanted(trace, row.site)) continue;
    Decoded decoded;
    row.code = by_instruction ? run_instruction_text(trace->run, trace->cursor, row.address,
                                                     SPELT_BRIEFLY, &decoded, &trace->scratch)
                              : line_of_source(trace, row.site, &trace->scratch);
    add_row(&listing, &row);
  }
  effects_free(&effects);
  finish_listing(&listing);
  ViewStatus status = VIEW_DONE;
  for (Watch *watch = watches; watch < watches + expressions.count; watch++) {
    if (!watch->has_had_value)
      status = view_fail(trace->request, VIEW_FAILED, "'%s' never has a value: %s",
                         watch->expression, watch->error);
    buffer_free(&watch->value);
  }
  return status;
}

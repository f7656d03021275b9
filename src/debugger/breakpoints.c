// Breakpoints and watchpoints, and travelling through the recording until one of them is hit.
//
// A watchpoint covers all the memory that its expression read, pointers on the way included, and is
// evaluated again whenever any of that is written.
#include <stdlib.h>

#include "debugger/session.h"

#define FOR_EACH_BREAKPOINT(each, session)                                                         \
  for (Breakpoint *each = (session)->breakpoints.items;                                            \
       each != (session)->breakpoints.items + (session)->breakpoints.count; each++)

enum { SEARCHES_BETWEEN_POLLS = 1 << 12 };

static void watch_free(Watch *watch) {
  VECTOR_FREE(&watch->reads);
  buffer_free(&watch->bytes);
  buffer_free(&watch->text);
}

static void remove_breakpoint(Session *session, Breakpoint *breakpoint) {
  watch_free(&breakpoint->watch);
  size_t following = (size_t)(&VECTOR_LAST(&session->breakpoints) - breakpoint);
  memmove(breakpoint, breakpoint + 1, following * sizeof *breakpoint);
  session->breakpoints.count--;
}

void breakpoints_free(Session *session) {
  FOR_EACH_BREAKPOINT(each, session) watch_free(&each->watch);
  VECTOR_FREE(&session->breakpoints);
}

static const char *title_of(const Breakpoint *breakpoint) {
  if (breakpoint->watch.expression) return "Watchpoint";
  return breakpoint->is_temporary ? "Temporary breakpoint" : "Breakpoint";
}

// ---- Watched values

static bool is_in_scope(const Session *session, const Watch *watch) {
  return cursor_is_in_call(session->cursor, watch->depth, watch->called_at);
}

static Inquiry inquiry_for(Session *session, const Watch *watch) {
  Inquiry inquiry = session_aside(session);
  inquiry.frame = frame_at_level(&session->debuggee, session->cursor,
                                 watch->depth ? cursor_depth(session->cursor) - watch->depth : 0);
  if (watch->expression) inquiry.frame.scope = watch->scope;
  return inquiry;
}

// Returns the old value's text if it has changed, and otherwise NULL.
static const char *look_again(Session *session, Watch *watch) {
  Inquiry inquiry = inquiry_for(session, watch);
  Value value = value_loaded(&inquiry, evaluate(&inquiry, watch->expression));
  watch->reads.count = 0;
  for (uint32_t i = 0; i < inquiry.reads.count; i++)
    VECTOR_PUSH(&watch->reads, inquiry.reads.items[i]);
  Text bytes = {(const char *)value.bytes, inquiry.error ? 0 : value.type->size};
  if (watch->text.length &&
      (value_is_missing(value) || text_equal(bytes, buffer_contents(&watch->bytes))))
    return NULL;
  const char *old = arena_format(&session->arena, "%s", buffer_terminated(&watch->text));
  watch->bytes.length = watch->text.length = 0;
  buffer_text(&watch->bytes, bytes);
  buffer_string(&watch->text,
                inquiry.error ? "<unreadable>" : value_text(&inquiry, value, STYLE_PLAIN, 0));
  return old;
}

void refresh_watches(Session *session) {
  for (uint32_t i = session->breakpoints.count; i-- > 0;) {
    Breakpoint *each = &session->breakpoints.items[i];
    if (!each->watch.expression) continue;
    if (is_in_scope(session, &each->watch)) {
      look_again(session, &each->watch);
    } else {
      PRINT(session,
            "Watchpoint %u deleted because the program has left the block in\nwhich its expression "
            "is valid.\n",
            each->number);
      remove_breakpoint(session, each);
    }
  }
}

// ---- Hits

// A condition that cannot be evaluated stops the program.
static bool counts_as_hit(Session *session, Breakpoint *breakpoint) {
  if (breakpoint->condition) {
    Inquiry inquiry = inquiry_for(session, &breakpoint->watch);
    bool holds = evaluate_truth(&inquiry, breakpoint->condition);
    if (inquiry.error)
      PRINT(session, "Error in testing the condition of breakpoint %u:\n%s\n", breakpoint->number,
            inquiry.error);
    else if (!holds)
      return false;
  }
  breakpoint->hit_count++;
  if (!breakpoint->ignore_count) return true;
  breakpoint->ignore_count--;
  return false;
}

static bool is_at(const uint64_t *addresses, size_t count, uint64_t pc) {
  for (size_t i = 0; i < count; i++) {
    if (addresses[i] == pc) return true;
  }
  return false;
}

static bool starts_silently(StringVector commands) {
  return commands.count && strcmp(commands.items[0], "silent") == 0;
}

bool is_silent_stop(const Session *session) { return starts_silently(session->due_commands); }

bool hits_breakpoint(Session *session) {
  bool is_hit = false;
  for (uint32_t i = 0; i < session->breakpoints.count; i++) {
    Breakpoint *each = &session->breakpoints.items[i];
    const Location *location = &each->location;
    if (each->is_disabled ||
        !is_at(location->addresses.items, location->addresses.count, cursor_pc(session->cursor)) ||
        !counts_as_hit(session, each))
      continue;
    if (!is_hit && !starts_silently(each->commands))
      PRINT(session, "%s %u, ", title_of(each), each->number);
    if (!is_hit) session->due_commands = each->commands;
    is_hit = true;
    if (each->is_temporary) remove_breakpoint(session, &session->breakpoints.items[i--]);
  }
  return is_hit;
}

// What the loader writes before step 0 is of no interest.
static bool hits_watchpoint(Session *session, bool was_written) {
  bool is_hit = false;
  bool has_left = false;
  FOR_EACH_BREAKPOINT(each, session) {
    Watch *watch = &each->watch;
    if (!watch->expression || each->is_disabled) continue;
    has_left |= !is_in_scope(session, watch);
    if (!is_in_scope(session, watch) || !(was_written || watch->is_slow)) continue;
    const char *old = look_again(session, watch);
    if (!old || cursor_time(session->cursor) < session->origin || !counts_as_hit(session, each))
      continue;
    if (!starts_silently(each->commands)) {
      PRINT(session, "Watchpoint %u: %s %s -> %s, ", each->number, watch->label, old,
            buffer_terminated(&watch->text));
    }
    session->due_commands = each->commands;
    is_hit = true;
  }
  if (has_left && !is_hit) refresh_watches(session);
  return is_hit || has_left;
}

// A breakpoint counts its hit even where a watchpoint stops the program too.
static bool hits_anything(Session *session, bool was_written) {
  bool is_watch_hit = hits_watchpoint(session, was_written);
  return hits_breakpoint(session) || is_watch_hit;
}

static Search search_for(Session *session, Goal goal) {
  VECTOR(uint64_t) addresses = {0};
  VECTOR(AddressRange) ranges = {0};
  uint32_t depth_below = goal.depth_below;
  for (size_t i = 0; i < goal.address_count; i++)
    VECTOR_PUSH_IN(&session->arena, &addresses, goal.addresses[i]);
  FOR_EACH_BREAKPOINT(each, session) {
    if (each->is_disabled) continue;
    const Watch *watch = &each->watch;
    for (uint32_t i = 0; i < each->location.addresses.count; i++)
      VECTOR_PUSH_IN(&session->arena, &addresses, each->location.addresses.items[i]);
    for (uint32_t i = 0; i < watch->reads.count; i++)
      VECTOR_PUSH_IN(&session->arena, &ranges, watch->reads.items[i]);
    uint32_t needed = !watch->is_slow ? watch->depth : watch->depth ? watch->depth + 1 : UINT32_MAX;
    depth_below = MAX(depth_below, needed);
  }
  return (Search){addresses.items, addresses.count, ranges.items, ranges.count, depth_below};
}

// Returns whether the journey is over.
static bool travel_once(Session *session, Direction direction, Goal goal, Stop *stop) {
  Cursor *cursor = session->cursor;
  Time floor = cursor_time(cursor) >= session->origin ? session->origin : 0;
  Search search = search_for(session, goal);
  FoundKind found = cursor_search(cursor, direction, &search).kind;
  if (cursor_time(cursor) < floor) {
    cursor_go_to(cursor, floor);
    found = FOUND_NOTHING;
  }
  if (found == FOUND_NOTHING || found == FOUND_INTERRUPTED) {
    *stop = found == FOUND_NOTHING ? STOP_AT_END : STOP_INTERRUPTED;
  } else if (hits_anything(session, found == FOUND_WRITE)) {
    *stop = STOP_AT_BREAKPOINT;
  } else if (++session->search_count % SEARCHES_BETWEEN_POLLS == 0 &&
             session->options->end_progress()) {
    *stop = STOP_INTERRUPTED;
  } else {
    *stop = STOP_AT_GOAL;
    return cursor_depth(cursor) < goal.depth_below ||
           is_at(goal.addresses, goal.address_count, cursor_pc(cursor));
  }
  return true;
}

Stop travel(Session *session, Direction direction, Goal goal) {
  ArenaMark mark = arena_mark(&session->arena);
  Stop stop;
  for (bool is_over = false; !is_over; arena_rewind(&session->arena, mark))
    is_over = travel_once(session, direction, goal, &stop);
  return stop;
}

// ---- Setting them

// Cuts "if CONDITION" off the end, and returns the condition or NULL.
static const char *take_condition(Session *session, const char **text) {
  for (const char *at = *text; (at = strstr(at, "if")); at++) {
    if ((at > *text && !strchr(" \t", at[-1])) || !strchr(" \t(", at[2])) continue;
    size_t length = (size_t)(at - *text);
    while (length && strchr(" \t", (*text)[length - 1])) length--;
    *text = arena_string(&session->arena, *text, length);
    return session_keep(session, at + 2 + strspn(at + 2, " \t"));
  }
  return NULL;
}

static void check_condition(Session *session, const Breakpoint *breakpoint, const char *condition) {
  Inquiry inquiry = session_aside(session);
  const Location *location = &breakpoint->location;
  if (location->addresses.count)
    inquiry.frame = frame_of_code(&session->debuggee, location->addresses.items[0]);
  else
    inquiry.frame.scope = breakpoint->watch.scope;
  inquiry.is_dry = true;
  evaluate_truth(&inquiry, condition);
  if (inquiry.error) FAIL(session, "%s", inquiry.error);
}

// Returns NULL if the command has failed.
static Breakpoint *add_breakpoint(Session *session, Breakpoint breakpoint) {
  if (breakpoint.condition && !session->inquiry.error)
    check_condition(session, &breakpoint, breakpoint.condition);
  if (session->inquiry.error) return NULL;
  breakpoint.number = ++session->last_breakpoint;
  VECTOR_PUSH(&session->breakpoints, breakpoint);
  return &VECTOR_LAST(&session->breakpoints);
}

static Location location_or_here(Session *session, const char *text) {
  if (!*text && !session->is_running) FAIL(session, "No default breakpoint location now selected.");
  if (!*text) text = arena_format(&session->arena, "*%" PRIu64, session->inquiry.frame.pc);
  return location_find(&session->inquiry, text, session->listing.path);
}

static void set_breakpoint(Session *session, const char *text, bool is_temporary) {
  Breakpoint wanted = {.is_temporary = is_temporary, .condition = take_condition(session, &text)};
  Location found = location_or_here(session, text);
  RETURN_IF_FAILED(session);
  wanted.location = (Location){.path = found.path, .line = found.line};
  for (uint32_t i = 0; i < found.addresses.count; i++)
    VECTOR_PUSH_IN(&session->lasting, &wanted.location.addresses, found.addresses.items[i]);
  const Breakpoint *added = add_breakpoint(session, wanted);
  if (!added) return;
  PRINT(session, "%s %u at 0x%" PRIx64, title_of(added), added->number, found.addresses.items[0]);
  if (found.addresses.count > 1)
    PRINT(session, ": %s. (%u locations)", text, found.addresses.count);
  else if (found.path)
    PRINT(session, ": file %s, line %u.", found.path, found.line);
  PRINT(session, "\n");
}

void break_command(Session *session, const char *arguments) {
  set_breakpoint(session, arguments, false);
}
void tbreak_command(Session *session, const char *arguments) {
  set_breakpoint(session, arguments, true);
}

// With -l the place is fixed now. A hidden variable of the debugger's own keeps its typed address.
static const char *fixed_place(Session *session, const char *text) {
  Inquiry inquiry = session_aside(session);
  Value pointer = evaluate(&inquiry, arena_format(&session->arena, "&(%s)", text));
  const char *name = arena_format(&session->lasting, "*$_watch%u", session->last_breakpoint + 1);
  convenience_set(&inquiry, text_of(name + strlen("*$")), pointer);
  if (inquiry.error) FAIL(session, "%s", inquiry.error);
  return name;
}

void watch_command(Session *session, const char *arguments) {
  Breakpoint wanted = {.condition = take_condition(session, &arguments)};
  Watch *watch = &wanted.watch;
  const char *rest = arguments;
  const char *option = take_word(session, &rest);
  bool is_fixed = strcmp(option, "-l") == 0 || strcmp(option, "-location") == 0;
  watch->label = session_keep(session, is_fixed ? rest : arguments);
  DEMAND(session, *watch->label, "Argument required (expression to compute).");
  watch->expression = is_fixed ? fixed_place(session, rest) : watch->label;
  Inquiry inquiry = session_aside(session);
  value_loaded(&inquiry, evaluate(&inquiry, watch->expression));
  bool is_unreadable = inquiry.error && text_starts_with(text_of(inquiry.error), "Cannot access");
  DEMAND(session, !inquiry.error || is_unreadable, "%s", inquiry.error);
  DEMAND(session, is_unreadable || inquiry.reads.count || inquiry.used_registers,
         "Cannot watch constant value `%s'.", watch->label);
  watch->is_slow = inquiry.used_registers;
  watch->scope = inquiry.frame.scope;
  if (inquiry.used_locals) {
    watch->depth = cursor_depth(session->cursor) - inquiry.frame.level;
    watch->called_at = inquiry.frame.called_at;
  }
  const Breakpoint *added = add_breakpoint(session, wanted);
  if (added) PRINT(session, "Watchpoint %u: %s\n", added->number, watch->label);
}

// ---- Changing them

static Breakpoint *breakpoint_numbered(Session *session, const char *word) {
  char *end;
  uint64_t number = strtoull(word, &end, 10);
  FOR_EACH_BREAKPOINT(each, session) {
    if (each->number == number && !*end) return each;
  }
  if (*word)
    FAIL(session, "No breakpoint number %s.", word);
  else
    FAIL(session, "Argument required (breakpoint number).");
  return NULL;
}

// The list has numbers and ranges such as "2-4". An empty one means all.
static void change_listed(Session *session, const char *list,
                          void (*change)(Session *, Breakpoint *)) {
  do {
    const char *word = take_word(session, &list);
    char *end;
    uint64_t first = strtoull(word, &end, 10);
    uint64_t last = !*word ? UINT64_MAX : *end == '-' ? strtoull(end + 1, &end, 10) : first;
    bool is_found = !*word;
    for (uint32_t i = session->breakpoints.count; !*end && i-- > 0;) {
      Breakpoint *each = &session->breakpoints.items[i];
      if (each->number < first || each->number > last) continue;
      change(session, each);
      is_found = true;
    }
    if (!is_found) FAIL(session, "No breakpoint number %s.", word);
  } while (*list);
}

static void enable(Session *session, Breakpoint *breakpoint) {
  (void)session;
  breakpoint->is_disabled = false;
}

static void disable(Session *session, Breakpoint *breakpoint) {
  (void)session;
  breakpoint->is_disabled = true;
}

void enable_command(Session *session, const char *arguments) {
  change_listed(session, arguments, enable);
}
void disable_command(Session *session, const char *arguments) {
  change_listed(session, arguments, disable);
}

void delete_command(Session *session, const char *arguments) {
  bool asks =
      !*arguments && session->breakpoints.count && terminal_is_interactive(session->terminal);
  if (!asks || session_confirm(session, "Delete all breakpoints?"))
    change_listed(session, arguments, remove_breakpoint);
}

void clear_command(Session *session, const char *arguments) {
  Location found = location_or_here(session, arguments);
  uint32_t count = session->breakpoints.count;
  for (uint32_t i = count; i-- > 0;) {
    Breakpoint *each = &session->breakpoints.items[i];
    if (!each->location.addresses.count ||
        !is_at(found.addresses.items, found.addresses.count, each->location.addresses.items[0]))
      continue;
    PRINT(session, "Deleted breakpoint %u\n", each->number);
    remove_breakpoint(session, each);
  }
  DEMAND(session, count != session->breakpoints.count, "No breakpoint at %s.",
         *arguments ? arguments : "this line");
}

void condition_command(Session *session, const char *arguments) {
  Breakpoint *breakpoint = breakpoint_numbered(session, take_word(session, &arguments));
  if (breakpoint && *arguments) check_condition(session, breakpoint, arguments);
  RETURN_IF_FAILED(session);
  breakpoint->condition = *arguments ? session_keep(session, arguments) : NULL;
  if (!*arguments) PRINT(session, "Breakpoint %u now unconditional.\n", breakpoint->number);
}

void ignore_command(Session *session, const char *arguments) {
  Breakpoint *breakpoint = breakpoint_numbered(session, take_word(session, &arguments));
  uint64_t count = count_argument(session, arguments, 0);
  DEMAND(session, *arguments, "Second argument (specified ignore-count) is missing.");
  breakpoint->ignore_count = count;
  PRINT(session, "Will ignore next %" PRIu64 " crossings of breakpoint %u.\n", count,
        breakpoint->number);
}

void commands_command(Session *session, const char *arguments) {
  if (!*arguments) arguments = arena_format(&session->arena, "%u", session->last_breakpoint);
  Breakpoint *breakpoint = breakpoint_numbered(session, arguments);
  RETURN_IF_FAILED(session);
  if (!session->script && terminal_is_interactive(session->terminal))
    PRINT(session, "Type commands, one per line. End with a line saying just \"end\".\n");
  breakpoint->commands = (StringVector){0};
  for (const char *line; (line = session_next_line(session, ">")) && strcmp(line, "end") != 0;) {
    VECTOR_PUSH_IN(&session->lasting, &breakpoint->commands, session_keep(session, line));
  }
}

// ---- Listing them

static void print_place(Session *session, uint64_t address) {
  Debuggee *debuggee = &session->debuggee;
  StackFrame frame = frame_of_code(debuggee, address);
  CodeLine line = frame_line(debuggee, &frame);
  const char *label = debuggee_label(debuggee, address, &session->arena);
  PRINT(session, "0x%0*" PRIx64 "%*s", 2 * (int)debuggee->cpu->address_size, address,
        2 * (int)(sizeof address - debuggee->cpu->address_size), "");
  if (line.path)
    PRINT(session, " in %s at %s:%u", frame_name(debuggee, &frame), line.path, line.line);
  else if (label)
    PRINT(session, " <%s>", label);
  PRINT(session, "\n");
}

void info_breakpoints(Session *session, const char *arguments) {
  (void)arguments;
  PRINT(session, session->breakpoints.count
                     ? "Num     Type           Disp Enb Address            What\n"
                     : "No breakpoints or watchpoints.\n");
  FOR_EACH_BREAKPOINT(each, session) {
    const Location *location = &each->location;
    PRINT(session, "%-7u %-14s %-4s %-3s ", each->number,
          each->watch.label ? "watchpoint" : "breakpoint", each->is_temporary ? "del" : "keep",
          each->is_disabled ? "n" : "y");
    if (each->watch.label) PRINT(session, "%-18s %s\n", "", each->watch.label);
    for (uint32_t i = 0; i < location->addresses.count; i++) {
      if (i) PRINT(session, "%-32s", "");
      print_place(session, location->addresses.items[i]);
    }
    if (each->condition) PRINT(session, "\tstop only if %s\n", each->condition);
    if (each->hit_count)
      PRINT(session, "\tbreakpoint already hit %" PRIu64 " time%s\n", each->hit_count,
            each->hit_count == 1 ? "" : "s");
    if (each->ignore_count) PRINT(session, "\tignore next %" PRIu64 " hits\n", each->ignore_count);
    for (uint32_t i = 0; i < each->commands.count; i++)
      PRINT(session, "        %s\n", each->commands.items[i]);
  }
}

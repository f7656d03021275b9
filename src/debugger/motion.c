// The commands that move through the recording, and what they say when they stop.
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "debugger/session.h"

static void print_step(Session *session) {
  PRINT(session, "   [step %" PRIu64 "]\n", cursor_step(session->cursor));
}

static const Ending *ending_here(const Session *session) {
  const Recording *recording = session->debuggee.run->recording;
  const Ending *ending = recording_ending(recording);
  return ending->kind && cursor_time(session->cursor) == recording_time(recording) ? ending : NULL;
}

// Returns whether there is still a frame to show.
static bool print_ending(Session *session, const Ending *ending) {
  if (ending->kind == ENDING_EXIT) {
    if (ending->status)
      PRINT(session, "Program exited with code %d.", ending->status);
    else
      PRINT(session, "Program exited normally.");
    print_step(session);
  } else if (ending->kind == ENDING_SIGNAL) {
    const char *cause = strchr(ending->text, ':');
    PRINT(session, "Program received signal SIG%s, %s%s.\n", sigabbrev_np(ending->status),
          sigdescr_np(ending->status), cause ? cause : "");
  } else {
    PRINT(session, "The recording ends here: %s.\n", ending->text);
  }
  return ending->kind != ENDING_EXIT;
}

// The frame is named only if it is not `former`, which may be NULL.
static void report(Session *session, Stop stop, const StackFrame *former) {
  if (session->options->end_progress()) session->due_commands = (StringVector){0};
  session->selected = 0;
  session_refocus(session);
  const StackFrame *frame = &session->inquiry.frame;
  if (stop == STOP_AT_BREAKPOINT && is_silent_stop(session)) return;
  const Ending *ending = ending_here(session);
  if (ending && (stop == STOP_AT_END || ending->kind == ENDING_EXIT)) {
    if (!print_ending(session, ending)) return;
  } else if (stop == STOP_AT_END) {
    PRINT(session, "No more reverse-execution history.\n");
  } else if (stop == STOP_INTERRUPTED) {
    PRINT(session, "Program stopped by Ctrl-C.\n");
  }
  CodeLine line = frame_line(&session->debuggee, frame);
  if (stop != STOP_AT_GOAL || !former || !line.path || former->called_at != frame->called_at ||
      scope_function(former->scope) != scope_function(frame->scope)) {
    print_call(session, frame);
    print_step(session);
  } else if (line.range.start != frame->pc && !frame->inlined_callee) {
    PRINT(session, "0x%0*" PRIx64 "\t", (int)session->debuggee.cpu->address_size * 2, frame->pc);
  }
  print_current_line(session, frame);
  show_displays(session);
}

// The program's own output may come at any moment from here on, so ours goes first.
static bool prepare(Session *session, Direction direction) {
  const Ending *ending = ending_here(session);
  if (!session->is_running) {
    FAIL(session, "The program is not being run.");
  } else if (direction == FORWARDS && ending && ending->kind == ENDING_EXIT) {
    FAIL(session, "The program has exited. The reverse commands, \"goto\" and \"run\" go back.");
  }
  if (session->inquiry.error) return false;
  refresh_watches(session);
  session_flush(session);
  return true;
}

static Stop travel_plainly(Session *session, Direction direction, Goal goal) {
  session->hidden_inlines = 0;
  return travel(session, direction, goal);
}

// ---- Starting

// Quotes and backslashes work as in a shell, but nothing is expanded.
static const char *take_argument(Session *session, const char **text) {
  const char *at = *text + strspn(*text, " \t");
  char *word = arena_zeroed(&session->lasting, strlen(at) + 1);
  char quote = 0;
  for (size_t length = 0; *at && (quote || !strchr(" \t<", *at)); at++) {
    if (*at == quote || (!quote && strchr("'\"", *at))) {
      quote = quote ? 0 : *at;
    } else if (!quote && strchr(">|", *at)) {
      FAIL(session, "Only the program's input can be redirected.");
    } else {
      at += *at == '\\' && quote != '\'' && at[1];
      word[length++] = *at;
    }
  }
  if (quote) FAIL(session, "Unmatched quote.");
  *text = at + strspn(at, " \t");
  return word;
}

static void record_afresh(Session *session, const char *arguments) {
  Run *run = session->debuggee.run;
  StringVector words = {0};
  const char *path = *arguments ? NULL : session->input_path;
  for (const char *rest = arguments; *rest;) {
    bool is_input = *rest == '<';
    rest += is_input;
    const char *word = take_argument(session, &rest);
    if (is_input)
      path = word;
    else
      VECTOR_PUSH_IN(&session->lasting, &words, word);
  }
  DEMAND(session, !run->was_loaded, "The arguments of a saved recording cannot be changed.");
  int input = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  DEMAND(session, !path || input >= 0, "%s: %s.", path, strerror(errno));
  debuggee_drop_scout(&session->debuggee);
  cursor_free(session->cursor);
  Diagnostics diag = {0};
  if (!run_restart(run, *arguments ? &words : NULL, input, &diag))
    FAIL(session, "The program could not be started again.");
  if (session->input >= 0) close(session->input);
  session->input = input;
  session->input_path = path;
  diag_print(&diag, NULL);
  diag_free(&diag);
  session->cursor = cursor_new(run->recording);
  cursor_go_to_step(session->cursor, 0);
  session->origin = cursor_time(session->cursor);
  session->was_changed = false;
}

// The same recording serves again, unless the arguments or the program's state have been changed.
static bool rewind_program(Session *session, const char *arguments) {
  if (*arguments || session->was_changed) record_afresh(session, arguments);
  if (session->inquiry.error) return false;
  cursor_go_to(session->cursor, 0);
  session->is_running = true;
  session->selected = session->hidden_inlines = 0;
  for (uint32_t i = 0; i < session->breakpoints.count; i++)
    session->breakpoints.items[i].hit_count = 0;
  session_refocus(session);
  return prepare(session, BACKWARDS);
}

void run_command(Session *session, const char *arguments) {
  if (!rewind_program(session, arguments)) return;
  report(session,
         hits_breakpoint(session) ? STOP_AT_BREAKPOINT : travel(session, FORWARDS, (Goal){0}),
         NULL);
}

void start_command(Session *session, const char *arguments) {
  tbreak_command(session, "main");
  RETURN_IF_FAILED(session);
  run_command(session, arguments);
}

void starti_command(Session *session, const char *arguments) {
  if (rewind_program(session, arguments)) report(session, STOP_AT_GOAL, NULL);
}

void kill_command(Session *session, const char *arguments) {
  (void)arguments;
  DEMAND(session, session->is_running, "The program is not being run.");
  session->is_running = false;
  session->selected = session->hidden_inlines = 0;
  cursor_go_to(session->cursor, session->origin);
}

// ---- Going on

static void resume(Session *session, Direction direction, const char *arguments) {
  uint64_t count = count_argument(session, arguments, 1);
  if (!prepare(session, direction)) return;
  Stop stop = travel_plainly(session, direction, (Goal){0});
  for (; count > 1 && stop == STOP_AT_BREAKPOINT; count--) {
    session->out.length = 0;
    session->due_commands = (StringVector){0};
    stop = travel(session, direction, (Goal){0});
  }
  report(session, stop, NULL);
}

static void repeat_step(Session *session, const char *arguments, Stepper *stepper,
                        Direction direction) {
  uint64_t count = count_argument(session, arguments, 1);
  for (Stop stop = STOP_AT_GOAL; count > 0 && stop == STOP_AT_GOAL && prepare(session, direction);
       count--) {
    ArenaMark mark = arena_mark(&session->arena);
    StackFrame former = innermost_frame(session);
    stop = stepper(session, direction);
    if (stop == STOP_AT_GOAL && session->options->end_progress()) stop = STOP_INTERRUPTED;
    report(session, stop, &former);
    arena_rewind(&session->arena, mark);
  }
}

static void finish(Session *session, Direction direction) {
  StackFrame frame = session->inquiry.frame;
  StackFrame outer = frame;
  if (!prepare(session, direction)) return;
  DEMAND(session, session_go_out(session, &outer),
         "\"finish\" not meaningful in the outermost frame.");
  PRINT(session, direction == FORWARDS ? "Run till exit from " : "Run back to call of ");
  print_numbered_frame(session, session->selected, &frame);
  session_flush(session);
  Stop stop = leave_frame(session, direction);
  report(session, stop, NULL);
  bool has_returned = direction == FORWARDS && !frame_is_inlined(&frame) &&
                      cursor_pc(session->cursor) == outer.pc &&
                      cursor_sp(session->cursor) >= frame.frame_address;
  Value result = has_returned ? returned_value(&session->inquiry, frame.function) : (Value){0};
  if (!result.type) return;
  uint32_t number = convenience_remember(&session->inquiry, result);
  PRINT(session, "Value returned is $%u = %s\n", number,
        value_text(&session->inquiry, result, STYLE_TYPED, 0));
}

#define BOTH_WAYS(name, action)                                                                    \
  void name##_command(Session *session, const char *arguments) {                                   \
    Direction direction = FORWARDS;                                                                \
    action;                                                                                        \
  }                                                                                                \
  void reverse_##name##_command(Session *session, const char *arguments) {                         \
    Direction direction = BACKWARDS;                                                               \
    action;                                                                                        \
  }

BOTH_WAYS(continue, resume(session, direction, arguments))
BOTH_WAYS(step, repeat_step(session, arguments, step_line, direction))
BOTH_WAYS(next, repeat_step(session, arguments, next_line, direction))
BOTH_WAYS(stepi, repeat_step(session, arguments, step_instruction, direction))
BOTH_WAYS(nexti, repeat_step(session, arguments, next_instruction, direction))
BOTH_WAYS(finish,
          *arguments ? FAIL(session, "The command takes no argument.") : finish(session, direction))

// A place in this function counts only in this call of it, whose return also ends the journey.
void until_command(Session *session, const char *arguments) {
  if (!*arguments) {
    repeat_step(session, "", next_line_onwards, FORWARDS);
    return;
  }
  Location location = location_find(&session->inquiry, arguments, session->listing.path);
  if (!prepare(session, FORWARDS)) return;
  const StackFrame *frame = &session->inquiry.frame;
  bool is_local =
      debuggee_function_at(&session->debuggee, location.addresses.items[0]) == frame->function;
  Goal goal = {location.addresses.items, location.addresses.count,
               is_local ? cursor_depth(session->cursor) - frame->level : 0};
  Stop stop;
  do {
    stop = travel_plainly(session, FORWARDS, goal);
  } while (stop == STOP_AT_GOAL && is_local && cursor_depth(session->cursor) > goal.depth_below);
  report(session, stop, NULL);
}

void goto_command(Session *session, const char *arguments) {
  DEMAND(session, *arguments, "Argument required (a step, \"start\" or \"end\").");
  bool is_start = strcmp(arguments, "start") == 0 || strcmp(arguments, "begin") == 0;
  uint64_t step = is_start                        ? 0
                  : strcmp(arguments, "end") == 0 ? INT64_MAX
                                                  : count_argument(session, arguments, 0);
  RETURN_IF_FAILED(session);
  session_flush(session);
  session->is_running = true;
  session->hidden_inlines = 0;
  bool exists = cursor_go_to_step(session->cursor, step);
  report(session,
         ending_here(session) ? STOP_AT_END
         : exists             ? STOP_AT_GOAL
                              : STOP_INTERRUPTED,
         NULL);
}

// ---- The recording

void save_command(Session *session, const char *arguments) {
  Run *run = session->debuggee.run;
  DEMAND(session, *arguments, "Argument required (file name).");
  FileIdentity identity;
  if (file_identify(arguments, &identity)) {
    FileContents old;
    bool is_read = file_read(arguments, &old);
    bool is_recording = is_read && is_saved_recording(old.text);
    if (is_read) file_release(&old);
    DEMAND(session, is_recording, "%s exists and is not a recording.", arguments);
  }
  DEMAND(session, run_save(run, arguments), "Cannot write %s: %s.", arguments, strerror(errno));
  PRINT(session, "Saved %" PRIu64 " steps in %s.\n", recording_steps(run->recording), arguments);
}

void record_command(Session *session, const char *arguments) {
  DEMAND(session, !*arguments || strcmp(arguments, "full") == 0,
         "Recording is always on. See \"goto\" and \"save\".");
}

void info_record(Session *session, const char *arguments) {
  (void)arguments;
  const Recording *recording = session->debuggee.run->recording;
  const Ending *ending = recording_ending(recording);
  PRINT(session,
        "At step %" PRIu64 " of %" PRIu64 " recorded; instruction %" PRIu64 " of %" PRIu64
        ", counting the libraries'.\n",
        cursor_step(session->cursor), recording_steps(recording), cursor_time(session->cursor),
        recording_time(recording));
  if (ending->kind) PRINT(session, "The end: %s.\n", ending->text);
  PRINT(session, "Emulated processor: %s.\n", session->debuggee.cpu->model);
}

void info_output(Session *session, const char *arguments) {
  (void)arguments;
  recording_output(session->debuggee.run->recording, cursor_time(session->cursor), &session->out);
}

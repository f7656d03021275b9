// A session from start to end, and the ways of printing that its commands share.
#include "debugger/session.h"

#include <stdio.h>
#include <unistd.h>

#include "base/process.h"
#include "debugger/types.h"

void session_flush(Session *session) {
  fflush(stdout);
  process_print(buffer_contents(&session->out));
  session->out.length = 0;
}

const char *session_keep(Session *session, const char *text) {
  return arena_format(&session->lasting, "%s", text);
}

const char *take_word(Session *session, const char **text) {
  size_t length = strcspn(*text, " \t");
  const char *word = arena_string(&session->arena, *text, length);
  *text += length + strspn(*text + length, " \t");
  return word;
}

uint64_t count_argument(Session *session, const char *text, uint64_t absent) {
  if (!*text) return absent;
  uint64_t count = evaluate_integer(&session->inquiry, text);
  if ((int64_t)count < 0) FAIL(session, "The number must not be negative.");
  return count;
}

// ---- Frames

StackFrame innermost_frame(Session *session) {
  StackFrame frame = frame_at_level(&session->debuggee, session->cursor, 0);
  for (uint32_t i = 0; i < session->hidden_inlines && frame_is_inlined(&frame); i++) {
    frame_go_out(&session->debuggee, session->cursor, &frame);
  }
  return frame;
}

bool session_go_out(Session *session, StackFrame *frame) {
  StackFrame outer = *frame;
  if (!frame_go_out(&session->debuggee, session->cursor, &outer)) return false;
  bool is_main = frame->function && strcmp(frame->function->name, "main") == 0;
  if (is_main && !(outer.function && outer.function->is_own)) return false;
  *frame = outer;
  return true;
}

static const char *before_change(void *context) {
  Session *session = context;
  if (!session->is_running) return "The program is not being run.";
  if (session->debuggee.run->was_loaded) return "A saved recording cannot be changed.";
  if (cursor_is_in_the_past(session->cursor) &&
      !session_confirm(session,
                       "This changes the past, and drops all that was recorded after it. Go on?")) {
    return "Not confirmed.";
  }
  session->was_changed = true;
  return NULL;
}

void session_refocus(Session *session) {
  Inquiry inquiry = {
      &session->debuggee,     session->cursor,       &session->arena, innermost_frame(session),
      session->inquiry.error, &session->convenience, before_change,   .context = session};
  for (uint32_t i = 0; i < session->selected; i++) session_go_out(session, &inquiry.frame);
  if (!session->is_running) inquiry.frame.scope = NULL;
  session->inquiry = inquiry;
}

Inquiry session_aside(Session *session) {
  return (Inquiry){&session->debuggee, session->cursor, &session->arena, session->inquiry.frame,
                   .convenience = &session->convenience};
}

const Frame *session_layout(Session *session, const Item *function) {
  if (session->layout.function != function) {
    arena_reset(&session->layout_arena);
    session->layout = frame_of(session->debuggee.program, function, &session->layout_arena);
  }
  return &session->layout;
}

static void print_arguments(Session *session, const StackFrame *frame) {
  Inquiry inquiry = session_aside(session);
  inquiry.frame = *frame;
  inquiry.frame.scope = scope_function(frame->scope);
  NamedValues variables = frame_variables(&inquiry);
  const char *separator = "";
  for (const NamedValue *each = variables.items; each < variables.items + variables.count; each++) {
    if (!each->is_parameter) continue;
    PRINT(session, "%s%s=%s", separator, each->name,
          type_has_members(each->value.type) ? "..."
                                             : value_text(&inquiry, each->value, STYLE_BRIEF, 0));
    separator = ", ";
  }
}

void print_call(Session *session, const StackFrame *frame) {
  Debuggee *debuggee = &session->debuggee;
  ArenaMark mark = arena_mark(&session->arena);
  CodeLine line = frame_line(debuggee, frame);
  if (!frame->inlined_callee && (frame->level || !line.path || line.range.start != frame->pc)) {
    PRINT(session, "0x%0*" PRIx64 " in ", (int)debuggee->cpu->address_size * 2, frame->pc);
  }
  PRINT(session, "%s (", frame_name(debuggee, frame));
  print_arguments(session, frame);
  PRINT(session, ")");
  int module = debuggee_symbol_at(debuggee, frame->site).module;
  if (line.path)
    PRINT(session, " at %s:%u", line.path, line.line);
  else if (module > 0)
    PRINT(session, " from %s", recording_module(debuggee->run->recording, (uint32_t)module)->name);
  arena_rewind(&session->arena, mark);
}

void print_numbered_frame(Session *session, uint32_t number, const StackFrame *frame) {
  PRINT(session, "#%-2u ", number);
  print_call(session, frame);
  PRINT(session, "\n");
}

// ---- Source

// Control characters in a file must not reach the terminal.
bool print_source_line(Session *session, const char *path, uint32_t line) {
  const TextLines *lines = debuggee_source(&session->debuggee, path);
  if (!lines || !line || line > lines->count) return false;
  PRINT(session, "%u\t", line);
  Text text = lines->items[line - 1];
  for (size_t i = 0; i < text.length; i++) {
    if (text.bytes[i] == '\t')
      buffer_byte(&session->out, '\t');
    else
      buffer_printable(&session->out, (Text){text.bytes + i, 1});
  }
  PRINT(session, "\n");
  return true;
}

void print_current_line(Session *session, const StackFrame *frame) {
  CodeLine line = frame_line(&session->debuggee, frame);
  if (!line.path) return;
  if (!print_source_line(session, line.path, line.line))
    PRINT(session, "%u\tin %s\n", line.line, line.path);
  session->listing.path = line.path;
  session->listing.first = 0;
  session->listing.next = line.line;
}

// ---- The whole

static void converse(Session *session) {
  Buffer again = {0};
  for (const char *line;
       !session->has_quit && (line = terminal_read(session->terminal, "(vitro) "));) {
    bool is_empty = !line[strspn(line, " \t\r")];
    session_execute(session, is_empty ? buffer_terminated(&again) : line, &again);
  }
  buffer_free(&again);
}

static void close_session(Session *session) {
  terminal_free(session->terminal);
  if (session->input >= 0) close(session->input);
  breakpoints_free(session);
  convenience_free(&session->convenience);
  cursor_free(session->cursor);
  debuggee_close(&session->debuggee);
  buffer_free(&session->out);
  arena_free(&session->layout_arena);
  arena_free(&session->arena);
  arena_free(&session->lasting);
}

bool debugger_main(Run *run, const DebuggerOptions *options) {
  Session session = {options, .cursor = cursor_new(run->recording), .input = -1, .confirms = true,
                     .saves_history = true};
  debuggee_open(&session.debuggee, run);
  session.terminal = terminal_new(&session);
  cursor_go_to_step(session.cursor, 0);
  session.origin = cursor_time(session.cursor);
  bool succeeded = true;
  for (uint32_t i = 0; i < options->first_commands.count && !session.has_quit; i++) {
    succeeded = session_execute(&session, options->first_commands.items[i], NULL);
  }
  if (options->socket) {
    session.inquiry.error = NULL;
    session_refocus(&session);
    serve_gdb(&session, options->socket);
    succeeded = !session_report_failure(&session);
  } else if (!options->is_batch) {
    converse(&session);
    succeeded = true;
  }
  close_session(&session);
  return succeeded;
}

bool session_report_failure(Session *session) {
  session_flush(session);
  if (session->inquiry.error) fprintf(stderr, "%s\n", session->inquiry.error);
  return session->inquiry.error;
}

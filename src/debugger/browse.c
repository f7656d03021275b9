// The commands that look through frames and source.
#include <stdlib.h>

#include "debugger/session.h"

enum { LINES_LISTED = 10 };

// ---- Frames

static uint32_t count_frames(Session *session) {
  uint32_t count = 1;
  for (StackFrame frame = innermost_frame(session); session_go_out(session, &frame);) count++;
  return count;
}

void backtrace_command(Session *session, const char *arguments) {
  DEMAND(session, session->is_running, "No stack.");
  bool is_full =
      text_starts_with(text_of(arguments), "full") || text_starts_with(text_of(arguments), "-full");
  if (is_full) take_word(session, &arguments);
  int64_t limit = *arguments ? (int64_t)evaluate_integer(&session->inquiry, arguments) : INT64_MAX;
  RETURN_IF_FAILED(session);
  int64_t first = limit < 0 ? count_frames(session) + limit : 0;
  StackFrame frame = innermost_frame(session);
  uint32_t number = 0;
  do {
    if (number == limit || session->options->end_progress()) {
      PRINT(session, "(More stack frames follow...)\n");
      return;
    }
    if (number >= first) print_numbered_frame(session, number, &frame);
    if (number >= first && is_full) print_variables(session, &frame, false, "        ");
    number++;
  } while (session_go_out(session, &frame));
}

static void select_frame(Session *session, uint64_t number) {
  RETURN_IF_FAILED(session);
  session->selected = (uint32_t)number;
  session_refocus(session);
  print_numbered_frame(session, session->selected, &session->inquiry.frame);
  print_current_line(session, &session->inquiry.frame);
}

void frame_command(Session *session, const char *arguments) {
  DEMAND(session, session->is_running, "No stack.");
  uint64_t number = count_argument(session, arguments, session->selected);
  DEMAND(session, number < count_frames(session), "No frame at level %s.", arguments);
  select_frame(session, number);
}

void up_command(Session *session, const char *arguments) {
  DEMAND(session, session->is_running, "No stack.");
  uint32_t last = count_frames(session) - 1;
  DEMAND(session, session->selected < last, "Initial frame selected; you can't go up.");
  uint64_t number = session->selected + count_argument(session, arguments, 1);
  select_frame(session, MIN(number, last));
}

void down_command(Session *session, const char *arguments) {
  DEMAND(session, session->is_running, "No stack.");
  DEMAND(session, session->selected, "Bottom (innermost) frame selected; you can't go down.");
  uint64_t count = count_argument(session, arguments, 1);
  select_frame(session, session->selected - MIN(count, session->selected));
}

static void print_saved_registers(Session *session, const StackFrame *frame) {
  Debuggee *debuggee = &session->debuggee;
  const Processor *processor = debuggee->program->processor;
  UnwindRule rule = {0};
  if (frame->function) unwind_rule_at(debuggee->program, frame->site - debuggee->bias, &rule);
  const char *separator = " Saved registers:\n  ";
  for (const SavedRegister *saved = rule.saved; saved < rule.saved + rule.saved_count; saved++) {
    if (saved->place.reg != CFA_REGISTER) continue;
    PRINT(session, "%s%s at 0x%" PRIx64, separator,
          processor->register_name(&session->arena, saved->reg, 0),
          frame->frame_address + (uint64_t)saved->place.number);
    separator = ", ";
  }
  if (processor->pushed_by_call) {
    PRINT(session, "%s%s at 0x%" PRIx64, separator,
          debuggee->cpu->registers[debuggee->cpu->counter].name,
          frame->frame_address - processor->pushed_by_call);
  }
  if (processor->pushed_by_call || *separator == ',') PRINT(session, "\n");
}

void info_frame(Session *session, const char *arguments) {
  (void)arguments;
  DEMAND(session, session->is_running, "No stack.");
  Debuggee *debuggee = &session->debuggee;
  const StackFrame *frame = &session->inquiry.frame;
  const char *counter = debuggee->cpu->registers[debuggee->cpu->counter].name;
  CodeLine line = frame_line(debuggee, frame);
  PRINT(session, "Stack level %u, frame at 0x%" PRIx64 ":\n", session->selected,
        frame->frame_address);
  PRINT(session, " %s = 0x%" PRIx64 " in %s", counter, frame->pc, frame_name(debuggee, frame));
  if (line.path) PRINT(session, " (%s:%u)", line.path, line.line);
  if (frame->called_at == END_OF_TIME) {
    PRINT(session, "\n Outermost frame.\n");
    return;
  }
  PRINT(session, "; saved %s = 0x%" PRIx64 "\n", counter,
        cursor_call(session->cursor, frame->level)->return_address);
  StackFrame outer = *frame;
  if (frame_is_inlined(frame))
    PRINT(session, " inlined into frame %u\n", session->selected + 1);
  else if (session_go_out(session, &outer))
    PRINT(session, " called by frame at 0x%" PRIx64 "\n", outer.frame_address);
  Cursor *scout = debuggee_scout(debuggee);
  cursor_go_to(scout, frame->called_at + 1);
  PRINT(session, " Called at step %" PRIu64 ". Previous frame's sp is 0x%" PRIx64 "\n",
        cursor_step(scout), frame->frame_address);
  print_saved_registers(session, frame);
}

// ---- Source

static void list_lines(Session *session, const char *path, uint32_t first, uint32_t last) {
  RETURN_IF_FAILED(session);
  const TextLines *lines = debuggee_source(&session->debuggee, path);
  DEMAND(session, lines, "The source file %s is not available.", path);
  DEMAND(session, first <= lines->count, "Line number %u out of range; \"%s\" has %u lines.", first,
         path, lines->count);
  uint32_t line = first;
  while (line <= last && print_source_line(session, path, line)) line++;
  session->listing.path = path;
  session->listing.first = first;
  session->listing.next = line;
}

static uint32_t lines_before(uint32_t line, uint32_t count) {
  return line > count ? line - count : 1;
}

static void list_around(Session *session, SourcePosition centre) {
  uint32_t first = lines_before(centre.line, LINES_LISTED / 2);
  list_lines(session, centre.path, first, first + LINES_LISTED - 1);
}

static SourcePosition position_of(Session *session, const char *text, const char *path) {
  return location_position(&session->inquiry, text + strspn(text, " \t"), path);
}

static void list_range(Session *session, const char *start, const char *end) {
  SourcePosition first = *start ? position_of(session, start, session->listing.path)
                                : (SourcePosition){.path = session->listing.path};
  SourcePosition last = *end ? position_of(session, end, first.path)
                             : (SourcePosition){first.path, first.line + LINES_LISTED - 1, 0};
  list_lines(session, last.path, *start ? first.line : lines_before(last.line, LINES_LISTED - 1),
             last.line);
}

void list_command(Session *session, const char *arguments) {
  const char *comma = strchr(arguments, ',');
  const char *path = session->listing.path;
  uint32_t first = session->listing.first;
  uint32_t next = session->listing.next;
  if (comma) {
    list_range(session, arena_string(&session->arena, arguments, (size_t)(comma - arguments)),
               comma + 1);
  } else if (!path || (*arguments && strcmp(arguments, "-") != 0)) {
    list_around(session, position_of(session, *arguments ? arguments : "main", path));
  } else if (!first) {
    list_around(session, (SourcePosition){path, next, 0});
  } else if (*arguments) {
    DEMAND(session, first > 1, "Already at the start of %s.", path);
    list_lines(session, path, lines_before(first, LINES_LISTED), first - 1);
  } else {
    list_lines(session, path, next, next + LINES_LISTED - 1);
  }
}

void info_line(Session *session, const char *arguments) {
  Inquiry *inquiry = &session->inquiry;
  Location location =
      location_find(inquiry, *arguments ? arguments : "*$pc", session->listing.path);
  DEMAND(session, location.path, "No line number information available.");
  CodeLine line = debuggee_line_at(&session->debuggee, location.addresses.items[0]);
  PRINT(session, "Line %u of \"%s\" starts at address ", location.line, location.path);
  print_address(inquiry, line.range.start, 0, &session->out);
  PRINT(session, " and ends at ");
  print_address(inquiry, line.range.end, 0, &session->out);
  PRINT(session, ".\n");
}

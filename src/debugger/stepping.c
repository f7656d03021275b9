// Moving by instructions, lines and calls, in either direction. The stops are gdb's.
#include "debugger/session.h"

// The line that is being stepped over, and the call, real or inlined, that runs it.
typedef struct {
  uint32_t depth;
  const Scope *function;
  const char *path; // NULL in code without lines
  uint32_t line;
  AddressRange row; // of the line table, that the step is passing through
} Footing;

static Footing footing_of(Session *session, const StackFrame *frame) {
  CodeLine line = frame_line(&session->debuggee, frame);
  return (Footing){cursor_depth(session->cursor) - frame->level, scope_function(frame->scope),
                   line.path, line.line, line.range};
}

static Footing footing_now(Session *session) {
  StackFrame frame = innermost_frame(session);
  return footing_of(session, &frame);
}

static bool is_same_line(Footing footing, const char *path, uint32_t line) {
  return footing.line == line && footing.path && path && strcmp(footing.path, path) == 0;
}

static CodeLine line_now(Session *session) {
  return debuggee_line_at(&session->debuggee, cursor_pc(session->cursor));
}

static const Item *function_now(Session *session) {
  return debuggee_function_at(&session->debuggee, cursor_pc(session->cursor));
}

// Whether `inner` was inlined into `outer`, directly or not.
static bool is_inlined_in(const Scope *inner, const Scope *outer) {
  while (inner && (inner = inner->parent) != outer) continue;
  return inner;
}

// At the start of an inlined call, the program is taken to be still at the line that makes it.
static void hide_starting_inlines(Session *session) {
  uint64_t address = cursor_pc(session->cursor) - session->debuggee.bias;
  const Scope *call = scope_function(scope_at(&session->debuggee, address));
  for (; call && call->parent; call = scope_function(call->parent)) {
    if (call->entry_address != address && scope_holds(call, address - 1)) break;
    session->hidden_inlines++;
  }
}

static Stop move(Session *session, Direction direction, uint32_t depth_below) {
  session->hidden_inlines = 0;
  Stop stop = travel(session, direction, (Goal){.depth_below = depth_below});
  if (stop == STOP_AT_GOAL) hide_starting_inlines(session);
  return stop;
}

// ---- Instructions

Stop step_instruction(Session *session, Direction direction) {
  return move(session, direction, UINT32_MAX);
}

Stop next_instruction(Session *session, Direction direction) {
  return move(session, direction, cursor_depth(session->cursor) + 1);
}

// ---- Lines, forwards

typedef enum { INTO_CALLS, OVER_CALLS, OVER_LOOPS } Stride;

static Stop pass_prologue(Session *session) {
  const Item *function = function_now(session);
  uint64_t body = debuggee_body_start(&session->debuggee, function);
  Stop stop = STOP_AT_GOAL;
  while (stop == STOP_AT_GOAL && cursor_pc(session->cursor) < body &&
         function_now(session) == function) {
    stop = next_instruction(session, FORWARDS);
  }
  return stop;
}

// Landing in the middle of a line, as after a return, makes that the line to step over.
static bool ends_step(Session *session, Footing *from, Stride stride) {
  Footing now = footing_now(session);
  uint64_t pc = cursor_pc(session->cursor);
  if (!now.path) {
    return !from->path && now.depth < from->depth &&
           recording_is_own_code(session->debuggee.run->recording, pc);
  }
  bool is_same_call = now.depth == from->depth && now.function == from->function;
  bool is_new_line = !is_same_line(*from, now.path, now.line);
  if (is_same_call && session->hidden_inlines) {
    if (stride == INTO_CALLS && !is_new_line) session->hidden_inlines--;
    return stride == INTO_CALLS || is_new_line;
  }
  if (now.depth == from->depth && is_inlined_in(now.function, from->function))
    return stride == INTO_CALLS;
  if (is_same_call && range_holds(from->row, pc)) return false;
  CodeLine line = line_now(session);
  bool starts_new_line = pc == line.range.start && is_new_line;
  *from =
      starts_new_line ? (Footing){now.depth, now.function, from->path, from->line, now.row} : now;
  return starts_new_line && line.is_statement;
}

// A jump to the start of another function is a tail call. Once the step has returned into a
// library, it goes through that to whatever code of the user's comes next.
static Stop step_forwards(Session *session, Stride stride) {
  if (stride == INTO_CALLS && session->hidden_inlines) {
    session->hidden_inlines--;
    return STOP_AT_GOAL;
  }
  Cursor *cursor = session->cursor;
  Footing from = footing_now(session);
  const Item *first_function = function_now(session);
  uint32_t first_depth = from.depth;
  uint64_t loop_end = stride == OVER_LOOPS ? line_now(session).range.end : 0;
  for (;;) {
    uint32_t depth = cursor_depth(cursor);
    const Item *function = function_now(session);
    bool had_line = line_now(session).path;
    Stop stop = step_instruction(session, FORWARDS);
    if (stop != STOP_AT_GOAL) return stop;
    bool is_call = cursor_depth(cursor) > depth ||
                   (had_line && cursor_depth(cursor) == depth && function_now(session) != function);
    bool is_passing_through = !had_line && depth < from.depth;
    if (is_call && line_now(session).path && (stride == INTO_CALLS || is_passing_through))
      return pass_prologue(session);
    if (is_call && !is_passing_through) stop = move(session, FORWARDS, cursor_depth(cursor));
    if (stop != STOP_AT_GOAL) return stop;
    bool is_looping = cursor_pc(cursor) < loop_end && cursor_depth(cursor) == first_depth &&
                      function_now(session) == first_function;
    if (!is_looping && ends_step(session, &from, stride)) return STOP_AT_GOAL;
  }
}

// ---- Lines, backwards

// Whether the program has just come to this line from another. A call that would be stepped over
// counts as one instruction.
static bool has_entered_line(Session *session, Stride stride) {
  Cursor *cursor = session->cursor;
  CodeLine line = line_now(session);
  uint32_t depth = cursor_depth(cursor);
  if (!line.path || !line.is_statement || line.range.start != cursor_pc(cursor)) return false;
  if (!cursor_backward(cursor)) return true;
  uint32_t before = cursor_depth(cursor);
  bool skips_call = before > depth && !(stride == INTO_CALLS && line_now(session).path);
  uint64_t address = skips_call ? cursor_call(cursor, before - depth - 1)->site : cursor_pc(cursor);
  cursor_forward(cursor);
  CodeLine previous = debuggee_line_at(&session->debuggee, address);
  return (before != depth && !skips_call) ||
         !is_same_line((Footing){.path = line.path, .line = line.line}, previous.path,
                       previous.line);
}

static Stop step_backwards(Session *session, Stride stride) {
  Cursor *cursor = session->cursor;
  Footing from = footing_now(session);
  for (;;) {
    uint32_t depth = cursor_depth(cursor);
    bool had_line = line_now(session).path;
    Stop stop = step_instruction(session, BACKWARDS);
    bool enters = stride == INTO_CALLS && line_now(session).path;
    if (stop == STOP_AT_GOAL && had_line && cursor_depth(cursor) > depth && !enters)
      stop = move(session, BACKWARDS, depth + 1);
    if (stop != STOP_AT_GOAL) return stop;
    Footing now = footing_now(session);
    bool is_within = stride != INTO_CALLS && now.depth == from.depth &&
                     is_inlined_in(now.function, from.function);
    if (!is_within && has_entered_line(session, stride)) return STOP_AT_GOAL;
  }
}

Stop step_line(Session *session, Direction direction) {
  return (direction == FORWARDS ? step_forwards : step_backwards)(session, INTO_CALLS);
}

Stop next_line(Session *session, Direction direction) {
  return (direction == FORWARDS ? step_forwards : step_backwards)(session, OVER_CALLS);
}

Stop next_line_onwards(Session *session, Direction direction) {
  return direction == FORWARDS ? step_forwards(session, OVER_LOOPS)
                               : step_backwards(session, OVER_CALLS);
}

// ---- Calls

Stop leave_frame(Session *session, Direction direction) {
  const StackFrame *frame = &session->inquiry.frame;
  Footing from = footing_of(session, frame);
  if (!frame_is_inlined(frame)) return move(session, direction, from.depth);
  Stop stop;
  do {
    stop = move(session, direction, from.depth + 1);
  } while (stop == STOP_AT_GOAL && cursor_depth(session->cursor) == from.depth &&
           scope_holds(from.function, cursor_pc(session->cursor) - session->debuggee.bias));
  return stop;
}

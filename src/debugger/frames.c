#include "debugger/frames.h"

static StackFrame frame_at_site(Debuggee *debuggee, uint64_t pc, uint64_t site) {
  return (StackFrame){.pc = pc,
                      .site = site,
                      .called_at = END_OF_TIME,
                      .function = debuggee_function_at(debuggee, site),
                      .scope = scope_at(debuggee, site - debuggee->bias)};
}

StackFrame frame_of_code(Debuggee *debuggee, uint64_t address) {
  return frame_at_site(debuggee, address, address);
}

StackFrame frame_at_level(Debuggee *debuggee, const Cursor *cursor, uint32_t level) {
  uint64_t pc = level ? cursor_call(cursor, level - 1)->return_address : cursor_pc(cursor);
  StackFrame frame = frame_at_site(debuggee, pc, level ? pc - 1 : pc);
  frame.level = level;
  if (level < cursor_depth(cursor)) {
    frame.frame_address = cursor_call(cursor, level)->frame_address;
    frame.called_at = cursor_call(cursor, level)->time;
  }
  return frame;
}

bool frame_is_inlined(const StackFrame *frame) {
  return frame->scope && scope_function(frame->scope)->parent;
}

bool frame_go_out(Debuggee *debuggee, const Cursor *cursor, StackFrame *frame) {
  if (frame_is_inlined(frame)) {
    frame->inlined_callee = scope_function(frame->scope);
    frame->scope = frame->inlined_callee->parent;
    return true;
  }
  if (frame->level >= cursor_depth(cursor)) return false;
  *frame = frame_at_level(debuggee, cursor, frame->level + 1);
  return true;
}

const char *frame_name(Debuggee *debuggee, const StackFrame *frame) {
  if (frame->scope) return scope_function(frame->scope)->name;
  const char *name = debuggee_symbol_at(debuggee, frame->site).name;
  return name ? name : "??";
}

CodeLine frame_line(Debuggee *debuggee, const StackFrame *frame) {
  CodeLine line = debuggee_line_at(debuggee, frame->site);
  if (frame->inlined_callee) {
    line.path = frame->inlined_callee->call.path;
    line.line = frame->inlined_callee->call.line;
  }
  return line;
}

const Registers *frame_registers(Debuggee *debuggee, const Cursor *cursor,
                                 const StackFrame *frame) {
  if (!frame->level) return cursor_registers(cursor);
  Cursor *scout = debuggee_scout(debuggee);
  cursor_go_to(scout, cursor_call(cursor, frame->level - 1)->time);
  return cursor_registers(scout);
}

// The instruction before the scout's is not the function's own, or else it is a call.
static bool has_just_entered(Debuggee *debuggee, Cursor *scout, const StackFrame *frame) {
  if (cursor_time(scout) == frame->called_at + 1) return true;
  cursor_backward(scout);
  bool was_outside = debuggee_function_at(debuggee, cursor_pc(scout)) != frame->function;
  cursor_forward(scout);
  return was_outside;
}

// Tail calls may have come between the call and this function, and a loop may lead back to its
// first instruction, so the entry is looked for backwards.
const Registers *frame_entry_registers(Debuggee *debuggee, const Cursor *cursor,
                                       const StackFrame *frame) {
  if (!frame->function || frame->called_at == END_OF_TIME) return NULL;
  uint64_t entry = frame->function->range.start + debuggee->bias;
  uint32_t depth = cursor_depth(cursor) - frame->level;
  Search search = {.breakpoints = &entry, .breakpoint_count = 1, .depth_below = depth};
  Cursor *scout = debuggee_scout(debuggee);
  cursor_go_to(scout,
               frame->level ? cursor_call(cursor, frame->level - 1)->time : cursor_time(cursor));
  for (;;) {
    uint32_t now = cursor_depth(scout);
    if (now < depth) return NULL;
    if (now > depth) cursor_go_to(scout, cursor_call(scout, now - depth - 1)->time);
    if (cursor_pc(scout) == entry && has_just_entered(debuggee, scout, frame))
      return cursor_registers(scout);
    if (cursor_search(scout, BACKWARDS, &search).kind != FOUND_BREAKPOINT) return NULL;
  }
}

// The live calls at a cursor, inlined ones included.
//
// Nothing is unwound. The recording knows each call and when it was made, so an outer frame's
// registers are simply those of that moment, even if the stack has been overwritten since.
#ifndef VITRO_DEBUGGER_FRAMES_H
#define VITRO_DEBUGGER_FRAMES_H

#include "debugger/scope.h"

typedef struct {
  uint32_t level;         // as for cursor_call: zero for the innermost real call
  uint64_t pc;            // in an outer frame, the return address
  uint64_t site;          // the same, but in an outer frame inside the call instruction
  uint64_t frame_address; // the stack pointer before the call
  Time called_at;         // identifies the call; END_OF_TIME for the outermost frame
  const Item *function;   // NULL in a library
  const Scope *scope;     // the innermost block of this frame; NULL without debug information

  const Scope *inlined_callee; // what the frame inside this one runs, if that is inlined here
} StackFrame;

// The innermost frame of a real call. `level` may be the cursor's depth, for the code that nothing
// called.
StackFrame frame_at_level(Debuggee *debuggee, const Cursor *cursor, uint32_t level);

// Moves to the frame's caller. Returns false if there is none.
bool frame_go_out(Debuggee *debuggee, const Cursor *cursor, StackFrame *frame);

// A frame that is good only for looking up names and types as the code at an address would.
StackFrame frame_of_code(Debuggee *debuggee, uint64_t address);

bool frame_is_inlined(const StackFrame *frame);
const char *frame_name(Debuggee *debuggee, const StackFrame *frame); // "??" if it is unknown
CodeLine frame_line(Debuggee *debuggee, const StackFrame *frame);

// Both hold until any cursor moves. The second are those at the function's first instruction, or
// NULL if that is not known; it leaves the scout at that moment.
const Registers *frame_registers(Debuggee *debuggee, const Cursor *cursor, const StackFrame *frame);
const Registers *frame_entry_registers(Debuggee *debuggee, const Cursor *cursor,
                                       const StackFrame *frame);

#endif

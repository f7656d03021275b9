// The state that the debugger's commands share.
//
// A command prints into `out` and fails through `inquiry`, both of which are dealt with when it
// returns. Before `run`, the cursor waits at step 0, where the libraries are already loaded.
#ifndef VITRO_DEBUGGER_SESSION_H
#define VITRO_DEBUGGER_SESSION_H

#include <inttypes.h>

#include "debugger/debugger.h"
#include "debugger/expression.h"
#include "debugger/location.h"

typedef struct {
  const char *expression; // NULL for a breakpoint on code
  const char *label;      // the same as the user gave it

  // If it names local variables: their call, and the block that they were looked up in.
  uint32_t depth;
  Time called_at;
  const Scope *scope;

  bool is_slow; // it depends on registers, so every instruction may change it
  VECTOR(AddressRange) reads;
  Buffer bytes;
  Buffer text;
} Watch;

typedef struct {
  uint32_t number;
  bool is_temporary;
  bool is_disabled;
  const char *condition; // or NULL
  uint64_t hit_count;
  uint64_t ignore_count;
  StringVector commands;
  Location location;
  Watch watch;
} Breakpoint;

// What may follow the slash of `print` and `x`. Each is zero if it was not given.
typedef struct {
  int64_t count;
  char letter;
  unsigned size;
} Format;

typedef struct {
  uint32_t number;
  Format format;
  const char *format_text;
  const char *expression;
  const Scope *scope; // outside which it is not shown; NULL for everywhere
} Display;

typedef struct Terminal Terminal;
typedef struct Script Script;

typedef struct {
  const DebuggerOptions *options;
  Debuggee debuggee;
  Cursor *cursor;
  Time origin; // of step 0
  bool is_running;
  const char *input_path;  // as in `run < FILE`, or NULL
  int input;               // its descriptor, or -1
  bool was_changed;        // so that `run` must record afresh
  uint32_t selected;       // the frame's number
  uint32_t hidden_inlines; // inlined calls that begin here, and have not been stepped into

  Arena lasting;
  Arena arena; // for one command
  Buffer out;
  Inquiry inquiry; // from the selected frame
  Convenience convenience;
  Frame layout; // the latest that was asked for
  Arena layout_arena;

  VECTOR(Breakpoint) breakpoints;
  uint32_t last_breakpoint;
  uint32_t search_count;
  VECTOR(Display) displays;
  uint32_t last_display;
  StringVector due_commands; // of the breakpoint that has just been hit

  struct {
    const char *path;
    uint32_t first; // of the lines last listed; zero if `next` is yet to be centred
    uint32_t next;
  } listing;
  struct {
    Format format;
    uint64_t next;
  } examining;

  Terminal *terminal;
  Script *script; // that commands are being read from, or NULL
  unsigned nesting;
  bool confirms;
  bool saves_history;
  bool has_quit;
} Session;

#define PRINT(session, ...) buffer_format(&(session)->out, __VA_ARGS__)
#define FAIL(session, ...) ((void)inquiry_fail(&(session)->inquiry, __VA_ARGS__))

// Fails, and returns from the command, unless the condition holds.
#define DEMAND(session, condition, ...)                                                            \
  do {                                                                                             \
    if (!(condition)) FAIL(session, __VA_ARGS__);                                                  \
    if ((session)->inquiry.error) return;                                                          \
  } while (0)

#define RETURN_IF_FAILED(session)                                                                  \
  do {                                                                                             \
    if ((session)->inquiry.error) return;                                                          \
  } while (0)

// ---- session.c

void session_flush(Session *session);

// Flushes, prints the failure if there is one, and returns whether there is.
bool session_report_failure(Session *session);

// Brings the inquiry up to date, after the cursor has moved or another frame has been selected.
void session_refocus(Session *session);

// The inquiry of a moment's question, which changes nothing and whose failure is not the command's.
Inquiry session_aside(Session *session);

StackFrame innermost_frame(Session *session);

// As frame_go_out, but like gdb it goes no further than main.
bool session_go_out(Session *session, StackFrame *frame);

// "0x401150 in cost (it=&pen) at cost.c:3", with no newline. The address is left out at the start
// of a line.
void print_call(Session *session, const StackFrame *frame);
void print_numbered_frame(Session *session, uint32_t number, const StackFrame *frame);

// Returns false if there is no such line.
bool print_source_line(Session *session, const char *path, uint32_t line);

// Prints the frame's line of source, and makes `list` go on from there.
void print_current_line(Session *session, const StackFrame *frame);

// The labelled slots of a function's frame. It holds until another is asked for.
const Frame *session_layout(Session *session, const Item *function);

const char *session_keep(Session *session, const char *text);

// Takes the first word off `*text`, and the spaces after it.
const char *take_word(Session *session, const char **text);

// An expression that is not negative, or `absent` for an empty text.
uint64_t count_argument(Session *session, const char *text, uint64_t absent);

// ---- commands.c

typedef void Command(Session *session, const char *arguments);

// Returns whether it succeeded. If `again` is not NULL, it gets what an empty line would repeat.
bool session_execute(Session *session, const char *line, Buffer *again);

// The next line of the script or the terminal, or NULL.
const char *session_next_line(Session *session, const char *prompt);

// The words that the last word of the line could be the start of.
StringVector session_completions(Session *session, const char *line, size_t *word_start);

// ---- terminal.c

Terminal *terminal_new(Session *session);
void terminal_free(Terminal *terminal);
bool terminal_is_interactive(const Terminal *terminal);

// Without its newline; NULL at the end of the input. It holds until the next is read.
const char *terminal_read(Terminal *terminal, const char *prompt);
bool session_confirm(Session *session, const char *question);

// ---- breakpoints.c

typedef struct {
  const uint64_t *addresses;
  size_t address_count;
  uint32_t depth_below;
} Goal;

typedef enum {
  STOP_AT_GOAL,
  STOP_AT_BREAKPOINT, // the start of the message has been printed
  STOP_AT_END,        // of the recording, either way
  STOP_INTERRUPTED
} Stop;

// Moves by at least one instruction, until the goal is met or something stops the program.
Stop travel(Session *session, Direction direction, Goal goal);

// Whether the commands of the breakpoint that has just been hit begin with `silent`.
bool is_silent_stop(const Session *session);

// Returns whether a breakpoint at the cursor stops the program, as `travel` would.
bool hits_breakpoint(Session *session);

// To be called before travelling: the watched values are whatever they are now.
void refresh_watches(Session *session);
void breakpoints_free(Session *session);

Command break_command, tbreak_command, watch_command, delete_command, clear_command;
Command enable_command, disable_command, condition_command, ignore_command, commands_command;
Command info_breakpoints;

// ---- stepping.c

typedef Stop Stepper(Session *session, Direction direction);
Stepper step_instruction, next_instruction, step_line, next_line, next_line_onwards;

// Out of the selected frame.
Stop leave_frame(Session *session, Direction direction);

// ---- The other files of commands

Command run_command, start_command, starti_command, continue_command, step_command, next_command;
Command stepi_command, nexti_command, finish_command, until_command, goto_command, kill_command;
Command reverse_continue_command, reverse_step_command, reverse_next_command;
Command reverse_stepi_command, reverse_nexti_command, reverse_finish_command;
Command record_command, save_command, info_record, info_output;

Command print_command, output_command, printf_command, echo_command, set_command;
Command display_command, undisplay_command, whatis_command, ptype_command;
Command info_locals, info_args, info_registers, info_display;
void show_displays(Session *session);
void print_variables(Session *session, const StackFrame *frame, bool wants_parameters,
                     const char *indent);

// Takes "/FORMAT" off the start of `*text`, if it is there.
Format take_format(Session *session, const char **text);
void examine(Session *session, Inquiry *inquiry, Format format, uint64_t address);
Command examine_command, disassemble_command, info_symbol;

Command backtrace_command, frame_command, up_command, down_command, list_command;
Command info_frame, info_line;

Command why_command, stack_command;

// Returns when gdb has gone.
void serve_gdb(Session *session, const char *socket_path);

#endif

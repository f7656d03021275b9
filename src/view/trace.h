// `vitro trace`: what a program did, by call, by line or by instruction.
#ifndef VITRO_VIEW_TRACE_H
#define VITRO_VIEW_TRACE_H

#include "view/json.h"
#include "view/story.h"
#include "view/view.h"

typedef struct {
  ViewRequest *request;
  Run *run;
  Cursor *cursor; // starts at the first step to tell
  Storyteller *teller;
  Time end;             // of what is to be told
  const char *function; // of -f, or NULL
  Json *json;           // NULL for text
  Arena scratch;        // for one step
} Trace;

// Whether there is more to tell. A Ctrl-C ends the telling where it is.
bool trace_goes_on(Trace *trace);

// The number of the step that comes next. With --all, each instruction is a step.
uint64_t trace_next_step(const Trace *trace);

// Returns the line that closes the outermost call, if that is the last line, in place of printing
// it; or NULL.
const char *trace_calls(Trace *trace);

void trace_instructions(Trace *trace);
void trace_lines(Trace *trace);
ViewStatus trace_watches(Trace *trace, StringVector expressions, bool by_instruction);

// For --asm: assembles the text and starts a blank machine with the --set values.
ViewStatus open_blank_run(ViewRequest *request, const char *text, StringVector settings,
                          uint64_t step_limit, Run *run);

// Adds what the registers and the words that were set hold in the end.
void trace_blank_state(Trace *trace, StringVector settings);

#endif

// The debugger as a whole: gdb's commands on a recorded run, or gdb itself through a socket.
#ifndef VITRO_DEBUGGER_DEBUGGER_H
#define VITRO_DEBUGGER_DEBUGGER_H

#include "inspect/frame.h"
#include "record/run.h"

typedef struct {
  StringVector first_commands;
  bool is_batch;      // no commands are read after the first ones
  const char *socket; // to serve gdb on, in place of reading commands; or NULL

  // Called after long work. Returns whether Ctrl-C has been pressed since the last call.
  bool (*end_progress)(void);
  const char *(*slot_use_name)(SlotUse use);
} DebuggerOptions;

// The run has a program. Returns false if serving failed, or in a batch the last command did.
bool debugger_main(Run *run, const DebuggerOptions *options);

#endif

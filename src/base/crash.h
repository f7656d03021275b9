// Turning a crash into the report of an internal error, or of the true cause where that is known.
#ifndef VITRO_BASE_CRASH_H
#define VITRO_BASE_CRASH_H

#include "base/base.h"

enum { CRASH_STACK_SIZE = 64 << 10 };

// Where a thread's report is made, since its own stack may be full. It is not touched until then.
typedef struct {
  char bytes[CRASH_STACK_SIZE];
} CrashStack;

// Watches the calling thread, which is the first, and catches the signals of a crash.
void crash_watch_process(void);

// Each further thread calls this first. `stack` lasts as long as the thread.
void crash_watch_thread(CrashStack *stack);

// Treats abort() as a crash too. Vitro never calls it, but a library may.
void crash_watch_aborts(void);

#endif

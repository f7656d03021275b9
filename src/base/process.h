// What every program does before and after its own work.
#ifndef VITRO_BASE_PROCESS_H
#define VITRO_BASE_PROCESS_H

#include "base/base.h"

typedef int (*ProgramBody)(int argc, char **argv);

// Runs `body` and returns its exit status. Each @file among the arguments has been replaced by the
// words in that file, the stack is deep enough for the deepest nesting that Vitro accepts, and a
// limit on file size shows as a failed write.
int process_run(ProgramBody body, int argc, char **argv);

// Freeing memory just before the exit is wasted time, except under a leak checker.
#if defined(__SANITIZE_ADDRESS__) || defined(VITRO_CHECK_LEAKS)
enum { PROCESS_FREES_AT_EXIT = true };
#else
enum { PROCESS_FREES_AT_EXIT = false };
#endif

#endif

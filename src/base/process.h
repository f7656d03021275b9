// What every program does before and after its own work.
#ifndef VITRO_BASE_PROCESS_H
#define VITRO_BASE_PROCESS_H

#include "base/text.h"

typedef int (*ProgramBody)(int argc, char **argv);

// Runs `body` and returns its exit status. Each @file among the arguments has been replaced by the
// words in that file, the stack is deep enough for the deepest nesting that Vitro accepts, a
// limit on file size shows as a failed write, and a crash is reported as an internal error.
int process_run(ProgramBody body, HeapStart heap, int argc, char **argv);

// Writes to standard output at once. A failure is reported when the body has ended.
void process_print(Text text);

// Freeing memory just before the exit is wasted time, except under a leak checker.
enum { PROCESS_FREES_AT_EXIT = CHECKS_ADDRESSES };

#endif

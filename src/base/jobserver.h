// A client of GNU make's jobserver, which shares out the N of `make -jN`.
//
// A process owns one job by being started. For each further thread it takes a byte from a pipe
// that make has filled, and it writes the same byte back when the thread is done or the
// process ends abruptly.
#ifndef VITRO_BASE_JOBSERVER_H
#define VITRO_BASE_JOBSERVER_H

#include "base/exit_task.h"
#include "base/thread.h"

typedef struct {
  bool is_announced; // make has been given a count of jobs
  int descriptor;    // negative when make has not passed its pipe on
  char tokens[MOST_THREADS];
  uint32_t token_count;
  ExitTask at_exit;
} Jobserver;

// `make_flags` is the value of MAKEFLAGS, or NULL. `jobserver` lasts as long as the process.
void jobserver_connect(Jobserver *jobserver, const char *make_flags);

// Tries to hold `count` tokens, taking or returning as many as that needs. It never waits.
bool jobserver_hold(Jobserver *jobserver, uint32_t count);

#endif

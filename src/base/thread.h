// Threads: a parallel loop, and the crews and monitors that it is made of.
//
// All work shares one pool of helper threads, which start when first needed. Getting a helper may
// always fail, and the caller then does the work itself: loops nest freely, and results must not
// depend on who did what.
#ifndef VITRO_BASE_THREAD_H
#define VITRO_BASE_THREAD_H

#include <pthread.h>

#include "base/base.h"

enum {
  // Linux leaves 128 MB below the first thread's stack whatever the limit was at the start.
  THREAD_STACK_SIZE = 96 << 20,
  MOST_THREADS = 64
};

// The most threads that may run at once: VITRO_THREADS if set, or else the processors at hand.
uint32_t thread_limit(void);

// `worker` is below thread_limit(), and no two calls of one loop that overlap in time share it.
typedef void (*LoopBody)(void *context, size_t index, uint32_t worker);

// Calls `body` for each index below `count`, handing indices out one at a time in rising order.
// At most `most_threads` take part, the caller among them. A helper costs about 0.1 ms the first
// time, so pass the amount of work divided by what one thread gets through in 0.3 ms or so.
void parallel_for(size_t count, size_t most_threads, LoopBody body, void *context);

typedef void (*ThreadWork)(void *context);

// Calls `work` on a stack as deep as a helper's.
void thread_call_with_deep_stack(ThreadWork work, void *context);

// Helpers that all run the same function. Zero the rest of the fields.
typedef struct Crew {
  ThreadWork work;
  void *context;
  uint32_t awaited; // helpers that have been called and have not yet come
  uint32_t working;
  const char *file; // that the caller is working on
  struct Crew *next;
} Crew;

// Asks one more helper to call `work` once. Returns false if there is none to spare.
bool crew_add(Crew *crew);

// Waits for the helpers that have begun. The others no longer will.
void crew_dismiss(Crew *crew);

// A lock under which a thread can wait for news. Waits are mostly short, and sleeping and waking
// are dear, so a waiter polls for a moment first.
typedef struct {
  pthread_mutex_t mutex;
  pthread_cond_t news;
  uint32_t news_count;
} Monitor;

#define MONITOR_INITIALIZER                                                                        \
  { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 }

void monitor_enter(Monitor *monitor);
void monitor_leave(Monitor *monitor);

// These are called between entering and leaving. A wait may end with no news. A poll waits only
// for a moment, and returns whether any came.
bool monitor_poll(Monitor *monitor);
void monitor_wait(Monitor *monitor);
void monitor_notify(Monitor *monitor);

#endif

// What must be undone if the process ends abruptly: by a crash, for lack of memory, or by a signal.
#ifndef VITRO_BASE_EXIT_TASK_H
#define VITRO_BASE_EXIT_TASK_H

#include "base/base.h"

// `run` may be called in a signal handler, on any thread: it neither allocates nor takes a lock.
typedef struct ExitTask {
  void (*run)(void *context);
  void *context;
  struct ExitTask *next;
} ExitTask;

// Between these two no exit task runs, so what they see is never half changed. An interrupt that
// comes meanwhile takes effect at the second. They do not nest, and neither makes a
// system call unless it has to wait.
void exit_tasks_lock(void);
void exit_tasks_unlock(void);

// These two are called with the lock held.
void exit_task_add(ExitTask *task);
void exit_task_remove(ExitTask *task);

// Makes Ctrl-C, `kill` and the like run the exit tasks before they end the process. Most runs have
// nothing that such an end would leave behind, and never call this.
void exit_tasks_catch_interrupts(void);

// For the thread that ends the process. Any other that comes here or to the lock waits for ever.
void exit_tasks_run(void);

#endif

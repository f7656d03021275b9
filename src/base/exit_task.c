#include "base/exit_task.h"

#include <sched.h>
#include <signal.h>

// Signals and the exit belong to the whole process, so this is global.
static ExitTask *tasks;
static bool is_locked;

// A handler must not wait for a lock that the code beneath it holds.
static _Thread_local volatile sig_atomic_t is_using_lock;
static _Thread_local volatile sig_atomic_t postponed_signal;

void exit_tasks_lock(void) {
  is_using_lock = true;
  while (__atomic_exchange_n(&is_locked, true, __ATOMIC_SEQ_CST)) sched_yield();
}

void exit_tasks_unlock(void) {
  __atomic_store_n(&is_locked, false, __ATOMIC_SEQ_CST);
  is_using_lock = false;
  if (postponed_signal) raise(postponed_signal);
}

void exit_task_add(ExitTask *task) {
  task->next = tasks;
  tasks = task;
}

void exit_task_remove(ExitTask *task) {
  ExitTask **link = &tasks;
  while (*link != task) link = &(*link)->next;
  *link = task->next;
}

void exit_tasks_run(void) {
  if (!is_using_lock) exit_tasks_lock();
  while (tasks) {
    ExitTask *task = tasks;
    tasks = task->next;
    task->run(task->context);
  }
}

// The process dies of the signal itself, which is how make and the shell learn of it.
static void on_interrupt(int number) {
  if (is_using_lock) {
    postponed_signal = number;
    return;
  }
  exit_tasks_run();
  signal(number, SIG_DFL);
  raise(number);
}

// A signal that is ignored, as under nohup, or that has a handler, is left so.
void exit_tasks_catch_interrupts(void) {
  static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
  static bool has_caught;
  if (__atomic_exchange_n(&has_caught, true, __ATOMIC_RELAXED)) return;
  for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
    struct sigaction action;
    if (sigaction(interrupts[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action = (struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(interrupts[i], &action, NULL);
  }
}

// System calls on signals. The only ones that a program gets are those that it brings on itself,
// and no handler is ever run.
#include <errno.h>
#include <signal.h>

#include "record/kernel.h"

enum { HANDLER_DEFAULT, HANDLER_IGNORE };

const char *signal_name(int signal) {
  const char *name = sigabbrev_np(signal);
  return name ? name : "RT";
}

bool kernel_has_handler(const Kernel *kernel, int signal) {
  return *kernel->state.actions[signal].longs > HANDLER_IGNORE;
}

static uint64_t signal_bit(int signal) { return (uint64_t)1 << (signal - 1); }

static bool is_ignored(const Kernel *kernel, int signal) {
  uint64_t handler = *kernel->state.actions[signal].longs;
  bool is_harmless =
      signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
  return handler == HANDLER_IGNORE || (handler == HANDLER_DEFAULT && is_harmless);
}

// Ignoring a signal drops it if it is pending.
static int64_t set_action(Kernel *kernel, const uint64_t *arguments) {
  uint64_t signal = (uint32_t)arguments[0];
  if (signal == 0 || signal >= SIGNAL_COUNT) return -EINVAL;
  if (arguments[1] && (signal == SIGKILL || signal == SIGSTOP)) return -EINVAL;
  uint64_t *longs = kernel->state.actions[signal].longs;
  size_t count = 3 + sizeof(uint64_t) / kernel_word(kernel);
  int64_t wanted[sizeof(SignalAction) / sizeof *longs];
  if (arguments[1] && kernel_load_longs(kernel, arguments[1], wanted, count)) return -EFAULT;
  if (arguments[2] && kernel_store_longs(kernel, arguments[2], (int64_t *)longs, count))
    return -EFAULT;
  for (size_t i = 0; arguments[1] && i < count; i++)
    kernel_set(kernel, &longs[i], (uint64_t)wanted[i]);
  uint64_t *pending = &kernel->state.pending_signals;
  if (arguments[1] && is_ignored(kernel, (int)signal))
    kernel_set(kernel, pending, *pending & ~signal_bit((int)signal));
  return 0;
}

int64_t kernel_raise(Kernel *kernel, int signal, const char *cause) {
  ProcessState *state = &kernel->state;
  if (state->blocked_signals & signal_bit(signal)) {
    kernel_set(kernel, &state->pending_signals, state->pending_signals | signal_bit(signal));
  } else if (!kernel_has_handler(kernel, signal) && !is_ignored(kernel, signal) &&
             signal >= SIGSTOP && signal <= SIGTTOU) {
    return kernel_refuse(kernel, "stopping the process");
  } else if (!is_ignored(kernel, signal)) {
    recorder_end_by_signal(kernel->recorder, signal,
                           signal == SIGABRT ? "the program aborted" : cause);
  }
  return 0;
}

static int64_t change_mask(Kernel *kernel, int way, uint64_t address) {
  ProcessState *state = &kernel->state;
  uint64_t set;
  if (kernel_load(kernel, address, &set, sizeof set)) return -EFAULT;
  if (way != SIG_BLOCK && way != SIG_UNBLOCK && way != SIG_SETMASK) return -EINVAL;
  if (way == SIG_BLOCK) set |= state->blocked_signals;
  if (way == SIG_UNBLOCK) set = state->blocked_signals & ~set;
  kernel_set(kernel, &state->blocked_signals, set & ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP)));
  uint64_t due = state->pending_signals & ~set;
  if (due) kernel_set(kernel, &state->pending_signals, state->pending_signals & set);
  int64_t result = 0;
  for (; due && !kernel->recording->ending.kind; due &= due - 1)
    result = kernel_raise(kernel, (int)lowest_bit(due) + 1, "it came while it was blocked");
  return result;
}

static int64_t block_signals(Kernel *kernel, const uint64_t *arguments) {
  uint64_t old = kernel->state.blocked_signals;
  int64_t failure = arguments[1] ? change_mask(kernel, (int)arguments[0], arguments[1]) : 0;
  return failure || !arguments[2] ? failure : kernel_store(kernel, arguments[2], &old, sizeof old);
}

static int64_t list_pending(Kernel *kernel, const uint64_t *arguments) {
  return kernel_store(kernel, arguments[0], &kernel->state.pending_signals, sizeof(uint64_t));
}

// No handler runs, so the stack for them is only kept to be asked for.
static int64_t set_handler_stack(Kernel *kernel, const uint64_t *arguments) {
  enum { START, FLAGS, SIZE };
  uint64_t *longs = kernel->state.handler_stack;
  int64_t old[] = {(int64_t)longs[START], longs[START] ? (int32_t)longs[FLAGS] : SS_DISABLE,
                   (int64_t)longs[SIZE]};
  int64_t wanted[COUNT_OF(old)];
  if (arguments[0] && kernel_load_longs(kernel, arguments[0], wanted, COUNT_OF(old)))
    return -EFAULT;
  for (size_t i = 0; arguments[0] && i < COUNT_OF(old); i++)
    kernel_set(kernel, &longs[i], wanted[FLAGS] & SS_DISABLE ? 0 : (uint64_t)wanted[i]);
  return arguments[1] ? kernel_store_longs(kernel, arguments[1], old, COUNT_OF(old)) : 0;
}

static int64_t send_signal(Kernel *kernel, const uint64_t *arguments) {
  int signal = (int)arguments[1];
  if ((int)arguments[0] != PROCESS_ID) return kernel_refuse(kernel, "a signal to another process");
  if (signal < 0 || signal >= SIGNAL_COUNT) return -EINVAL;
  return signal ? kernel_raise(kernel, signal, "sent by the program itself") : 0;
}

static int64_t send_signal_to_thread(Kernel *kernel, const uint64_t *arguments) {
  return send_signal(kernel, arguments + 1);
}

const CallRule signal_calls[] = {SERVED(rt_sigaction, set_action),
                                 SERVED(rt_sigprocmask, block_signals),
                                 SERVED(rt_sigpending, list_pending),
                                 SERVED(sigaltstack, set_handler_stack),
                                 SERVED(kill, send_signal),
                                 SERVED(tkill, send_signal),
                                 SERVED(tgkill, send_signal_to_thread),
                                 {0}};

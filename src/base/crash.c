// The ways to give up. Each runs the exit tasks, and then says why in one write.
//
// A crash may come while the C library holds a lock, so a report uses neither stdio's streams nor
// the heap.
#include "base/crash.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/activity.h"
#include "base/exit_task.h"
#include "base/thread.h"

enum {
  EXIT_INTERNAL_ERROR = 4,
  REPORT_SIZE = 8 << 10,
  LONGEST_NAME = 200,
  STACK_MARGIN = 1 << 20 // for what lies above a thread's first frame, and for its last frame
};

typedef struct {
  char bytes[REPORT_SIZE];
  size_t length;
} Report;

_Thread_local Activity current_activity;
static _Thread_local uintptr_t stack_start;

const char *program_name(void) { return program_invocation_short_name; }

// ---- Reports

static void add_list(Report *report, const char *format, va_list arguments) {
  size_t room = sizeof report->bytes - report->length;
  size_t wanted = (size_t)vsnprintf(report->bytes + report->length, room, format, arguments);
  report->length += MIN(wanted, room - 1);
}

static PRINTF_LIKE(2, 3) void add(Report *report, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_list(report, format, arguments);
  va_end(arguments);
}

static void begin_report(Report *report, const char *kind) {
  exit_tasks_run();
  report->length = 0;
  add(report, "%s: %s: ", program_name(), kind);
}

static void print_report(Report *report) {
  add(report, "\n");
  (void)!write(STDERR_FILENO, report->bytes, report->length);
}

static void add_activity(Report *report) {
  Activity activity = current_activity;
  if (activity.file) add(report, "\n  file:     %s", activity.file);
  if (activity.function.length) {
    add(report, "\n  function: %.*s", (int)MIN(activity.function.length, LONGEST_NAME),
        activity.function.bytes);
  }
  if (activity.stage) add(report, "\n  stage:    %s", activity.stage);
  if (activity.pass) add(report, "\n  pass:     %s", activity.pass);
}

static void print_internal_error(Report *report) {
  add_activity(report);
  add(report, "\nThis is a fault in Vitro " VITRO_VERSION ". Please open an issue where you got "
              "Vitro, with this\nmessage, the command and its input. For C, -save-temps puts the "
              "source and its headers in one .i file.");
  print_report(report);
}

static void print_lack_of_memory(void) {
  Report report;
  begin_report(&report, "error");
  add(&report, "out of memory");
  print_report(&report);
}

void internal_error_in(const char *function, const char *format, ...) {
  Report report;
  begin_report(&report, "internal error");
  add(&report, "%s: ", function);
  va_list arguments;
  va_start(arguments, format);
  add_list(&report, format, arguments);
  va_end(arguments);
  print_internal_error(&report);
  exit(EXIT_INTERNAL_ERROR);
}

void out_of_memory(void) {
  print_lack_of_memory();
  exit(EXIT_FAILURE);
}

// ---- Signals

// Reading a mapped file past its end, or from a disk that fails, raises SIGBUS. The kernel's list
// of mappings names the file. The C library reads no input with a lock held, so stdio is safe here.
static bool report_lost_file(uintptr_t address) {
  FILE *mappings = fopen("/proc/self/maps", "re");
  char line[REPORT_SIZE];
  while (mappings && fgets(line, sizeof line, mappings)) {
    char *rest;
    uintptr_t start = strtoull(line, &rest, 16);
    const char *path = strchr(line, '/');
    if (!path || address < start || address >= strtoull(rest + 1, NULL, 16)) continue;
    Report report;
    begin_report(&report, "error");
    add(&report, "%.*s: the file was cut short or lost while it was being read",
        (int)strcspn(path, "\n"), path);
    print_report(&report);
    return true;
  }
  return false;
}

static void on_crash(int number, siginfo_t *details, void *context) {
  (void)context;
  bool is_sent = details->si_code <= 0; // by a process, with no address
  uintptr_t address = is_sent ? 0 : (uintptr_t)details->si_addr;
  uintptr_t depth =
      number == SIGSEGV && address && stack_start ? stack_start - address : UINTPTR_MAX;
  if (number == SIGBUS && report_lost_file(address)) _exit(EXIT_FAILURE);
  if (depth < THREAD_STACK_SIZE - STACK_MARGIN) {
    // A limit has kept the stack from growing to its proper size.
    print_lack_of_memory();
    _exit(EXIT_FAILURE);
  }
  Report report;
  begin_report(&report, "internal error");
  add(&report, "%s",
      depth < THREAD_STACK_SIZE + STACK_MARGIN ? "Stack overflow" : strsignal(number));
  if (!is_sent) add(&report, " at address 0x%" PRIxPTR, address);
  print_internal_error(&report);
  _exit(EXIT_INTERNAL_ERROR);
}

// A sanitizer has handlers of its own, which tell more.
static void catch_signal(int number) {
  struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  if (!CHECKS_ADDRESSES) sigaction(number, &action, NULL);
}

void crash_watch_thread(CrashStack *stack) {
  stack_start = (uintptr_t)__builtin_frame_address(0);
  if (!CHECKS_ADDRESSES) sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof *stack}, NULL);
}

void crash_watch_process(void) {
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
  static CrashStack stack;
  crash_watch_thread(&stack);
  for (size_t i = 0; i < COUNT_OF(crashes); i++) catch_signal(crashes[i]);
}

void crash_watch_aborts(void) { catch_signal(SIGABRT); }

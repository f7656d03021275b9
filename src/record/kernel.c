// Finds the rule for a system call, and serves those about the process and its signals.
#include "record/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

Kernel *kernel_new(Recorder *recorder, const RecordOptions *options) {
  Kernel *kernel = heap_zeroed(1, sizeof *kernel);
  kernel->recorder = recorder;
  kernel->recording = recorder->recording;
  if (options->path)
    kernel->program_path = arena_format(&kernel->recording->arena, "%s", options->path);
  kernel_open_streams(kernel, options->streams);
  return kernel;
}

void kernel_free(Kernel *kernel) {
  if (!kernel) return;
  kernel_rewind_files(kernel, 0);
  VECTOR_FREE(&kernel->changes);
  VECTOR_FREE(&kernel->files);
  buffer_free(&kernel->unread);
  arena_free(&kernel->arena);
  heap_free(kernel);
}

void kernel_set(Kernel *kernel, uint64_t *place, uint64_t value) {
  VECTOR_PUSH(&kernel->changes, (Change){kernel->recording->time, place, *place});
  *place = value;
}

void kernel_rewind(Kernel *kernel, Time time) {
  while (kernel->changes.count && VECTOR_LAST(&kernel->changes).time >= time) {
    Change change = VECTOR_POP(&kernel->changes);
    *change.place = change.old_value;
  }
  kernel_rewind_files(kernel, time);
}

Memory *kernel_memory(const Kernel *kernel) { return &kernel->recorder->machine->memory; }

int64_t kernel_load(Kernel *kernel, uint64_t address, void *bytes, size_t size) {
  if (memory_extent(kernel_memory(kernel), address, size, MAY_READ) < size) return -EFAULT;
  memory_get(kernel_memory(kernel), address, bytes, size);
  return 0;
}

int64_t kernel_store(Kernel *kernel, uint64_t address, const void *bytes, size_t size) {
  return recorder_store(kernel->recorder, address, bytes, size) ? 0 : -EFAULT;
}

int64_t kernel_refuse(Kernel *kernel, const char *what) {
  recording_end(kernel->recording, ENDING_UNSUPPORTED, "unsupported: %s (system call %s)", what,
                kernel->name);
  return NOT_SERVED;
}

int64_t result_or_errno(int64_t result) { return result < 0 ? -errno : result; }

// ---- The process

static int64_t succeed(Kernel *kernel, const uint64_t *arguments) {
  (void)kernel, (void)arguments;
  return 0;
}

// For what the C library can do without.
static int64_t be_absent(Kernel *kernel, const uint64_t *arguments) {
  (void)kernel, (void)arguments;
  return -ENOSYS;
}

static int64_t give_process_id(Kernel *kernel, const uint64_t *arguments) {
  (void)kernel, (void)arguments;
  return PROCESS_ID;
}

static int64_t end_process(Kernel *kernel, const uint64_t *arguments) {
  int status = (uint8_t)arguments[0];
  recording_end(kernel->recording, ENDING_EXIT, "exit status %d", status);
  kernel->recording->ending.status = status;
  return 0;
}

static int64_t refuse_clone(Kernel *kernel, const uint64_t *arguments) {
  return kernel_refuse(kernel,
                       arguments[0] & CLONE_THREAD ? "a second thread" : "a second process");
}

static int64_t refuse_fork(Kernel *kernel, const uint64_t *arguments) {
  (void)arguments;
  return kernel_refuse(kernel, "a second process");
}

static int64_t use_futex(Kernel *kernel, const uint64_t *arguments) {
  if ((arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAKE) return 0;
  return kernel_refuse(kernel, "waiting for another thread");
}

static int64_t set_thread_pointer(Kernel *kernel, const uint64_t *arguments) {
  enum { SET_BASE = 0x1002 };
  const Platform *platform = kernel->recording->platform;
  if (arguments[0] != SET_BASE) return -EINVAL;
  register_set(&platform->cpu, kernel->registers, platform->thread_pointer, arguments[1]);
  return 0;
}

static int64_t get_limit(Kernel *kernel, const uint64_t *arguments) {
  if (arguments[2]) return kernel_refuse(kernel, "changing a resource limit");
  struct rlimit limit;
  if (getrlimit((int)arguments[1], &limit) < 0) return -errno;
  if (arguments[1] == RLIMIT_STACK) limit = (struct rlimit){STACK_SIZE, STACK_SIZE};
  if (arguments[1] == RLIMIT_NOFILE) limit = (struct rlimit){MAX_DESCRIPTORS, MAX_DESCRIPTORS};
  return kernel_store(kernel, arguments[3], &limit, sizeof limit);
}

static int64_t name_system(Kernel *kernel, const uint64_t *arguments) {
  struct utsname names = {0};
  uname(&names);
  strncpy(names.machine, kernel->recording->platform->name, sizeof names.machine - 1);
  return kernel_store(kernel, arguments[0], &names, sizeof names);
}

// malloc asks once for a key, which it writes into freed blocks. A fixed one keeps runs alike.
static int64_t get_random(Kernel *kernel, const uint64_t *arguments) {
  void *bytes = (void *)arguments[0];
  if (arguments[1] != sizeof(uint64_t) || arguments[2] != GRND_NONBLOCK ||
      kernel->state.has_given_allocator_key) {
    return result_or_errno(getrandom(bytes, arguments[1], (unsigned)arguments[2]));
  }
  kernel_set(kernel, &kernel->state.has_given_allocator_key, true);
  store64(bytes, hash_mix(0, PROCESS_ID));
  return sizeof(uint64_t);
}

static int64_t get_time(Kernel *kernel, const uint64_t *arguments) {
  int64_t now = time(NULL);
  return arguments[0] && kernel_store(kernel, arguments[0], &now, sizeof now) ? -EFAULT : now;
}

static int64_t get_processors(Kernel *kernel, const uint64_t *arguments) {
  uint64_t only_the_first = 1;
  if (arguments[1] < sizeof only_the_first) return -EINVAL;
  if (kernel_store(kernel, arguments[2], &only_the_first, sizeof only_the_first)) return -EFAULT;
  return sizeof only_the_first;
}

// ---- Signals

enum { HANDLER_DEFAULT, HANDLER_IGNORE };

const char *signal_name(int signal) {
  const char *name = sigabbrev_np(signal);
  return name ? name : "RT";
}

bool kernel_has_handler(const Kernel *kernel, int signal) {
  return kernel->state.actions[signal].handler > HANDLER_IGNORE;
}

static int64_t set_action(Kernel *kernel, const uint64_t *arguments) {
  uint64_t signal = (uint32_t)arguments[0];
  if (signal == 0 || signal >= SIGNAL_COUNT) return -EINVAL;
  if (arguments[1] && (signal == SIGKILL || signal == SIGSTOP)) return -EINVAL;
  SignalAction *action = &kernel->state.actions[signal];
  SignalAction wanted = *action;
  if (arguments[1] && kernel_load(kernel, arguments[1], &wanted, sizeof wanted)) return -EFAULT;
  if (arguments[2] && kernel_store(kernel, arguments[2], action, sizeof *action)) return -EFAULT;
  kernel_set(kernel, &action->handler, wanted.handler);
  kernel_set(kernel, &action->flags, wanted.flags);
  kernel_set(kernel, &action->restorer, wanted.restorer);
  kernel_set(kernel, &action->mask, wanted.mask);
  return 0;
}

static int64_t block_signals(Kernel *kernel, const uint64_t *arguments) {
  uint64_t old = kernel->state.blocked_signals;
  if (arguments[1]) {
    uint64_t set;
    if (kernel_load(kernel, arguments[1], &set, sizeof set)) return -EFAULT;
    if (arguments[0] == SIG_BLOCK) set |= old;
    if (arguments[0] == SIG_UNBLOCK) set = old & ~set;
    kernel_set(kernel, &kernel->state.blocked_signals, set);
  }
  return arguments[2] ? kernel_store(kernel, arguments[2], &old, sizeof old) : 0;
}

static int64_t send_signal(Kernel *kernel, const uint64_t *arguments) {
  int signal = (int)arguments[1];
  if ((int)arguments[0] != PROCESS_ID) return kernel_refuse(kernel, "a signal to another process");
  if (signal < 0 || signal >= SIGNAL_COUNT) return -EINVAL;
  uint64_t handler = kernel->state.actions[signal].handler;
  bool is_harmless =
      signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
  if (signal == 0 || handler == HANDLER_IGNORE || (handler == HANDLER_DEFAULT && is_harmless))
    return 0;
  if (kernel->state.blocked_signals >> (signal - 1) & 1)
    return kernel_refuse(kernel, "a blocked signal");
  if (handler == HANDLER_DEFAULT && signal >= SIGSTOP && signal <= SIGTTOU) {
    return kernel_refuse(kernel, "stopping the process");
  }
  recorder_end_by_signal(kernel->recorder, signal,
                         signal == SIGABRT ? "the program aborted" : "sent by the program itself");
  return 0;
}

static int64_t send_signal_to_thread(Kernel *kernel, const uint64_t *arguments) {
  return send_signal(kernel, arguments + 1);
}

// ---- Rules

enum { TIME_SIZE = 16, USAGE_SIZE = 144, TIMES_SIZE = 32, SYSTEM_INFO_SIZE = 112 };

static const CallRule process_calls[] = {SERVED(exit, end_process),
                                         SERVED(exit_group, end_process),
                                         SERVED(arch_prctl, set_thread_pointer),
                                         SERVED(set_tid_address, give_process_id),
                                         SERVED(getpid, give_process_id),
                                         SERVED(gettid, give_process_id),
                                         SERVED(set_robust_list, succeed),
                                         SERVED(sched_yield, succeed),
                                         SERVED(sigaltstack, succeed),
                                         SERVED(rseq, be_absent),
                                         SERVED(clone3, be_absent),
                                         SERVED(clone, refuse_clone),
                                         SERVED(fork, refuse_fork),
                                         SERVED(vfork, refuse_fork),
                                         SERVED(futex, use_futex),
                                         SERVED(prlimit64, get_limit),
                                         SERVED(uname, name_system),
                                         SERVED(time, get_time),
                                         SERVED(rt_sigaction, set_action),
                                         SERVED(rt_sigprocmask, block_signals),
                                         SERVED(kill, send_signal),
                                         SERVED(tgkill, send_signal_to_thread),
                                         ADAPTED(getrandom, get_random, "b.."),
                                         PASSED(getppid, "", 0),
                                         PASSED(getuid, "", 0),
                                         PASSED(geteuid, "", 0),
                                         PASSED(getgid, "", 0),
                                         PASSED(getegid, "", 0),
                                         PASSED(clock_gettime, ".o", TIME_SIZE),
                                         PASSED(clock_getres, ".o", TIME_SIZE),
                                         PASSED(gettimeofday, "o0", TIME_SIZE),
                                         PASSED(nanosleep, "i0", TIME_SIZE),
                                         PASSED(clock_nanosleep, "..i0", TIME_SIZE),
                                         PASSED(getrusage, ".o", USAGE_SIZE),
                                         PASSED(times, "o", TIMES_SIZE),
                                         PASSED(sysinfo, "o", SYSTEM_INFO_SIZE),
                                         SERVED(sched_getaffinity, get_processors),
                                         {0}};

static const CallRule *rule_named(const char *name) {
  static const CallRule *const tables[] = {file_calls, memory_calls, process_calls};
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const CallRule *rule = tables[i]; rule->name; rule++) {
      if (strcmp(rule->name, name) == 0) return rule;
    }
  }
  return NULL;
}

// A call's arguments on their way from the program to the host.
typedef struct {
  const CallRule *rule;
  const uint64_t *next;
  uint64_t made[SYSTEM_CALL_ARGUMENTS];
  uint64_t output_address;
  const void *output; // or NULL
} Passage;

static int64_t load_path(Kernel *kernel, uint64_t address, uint64_t *made) {
  size_t size = memory_extent(kernel_memory(kernel), address, PATH_MAX, MAY_READ);
  char *path = arena_alloc(&kernel->arena, size);
  memory_get(kernel_memory(kernel), address, path, size);
  if (!memchr(path, '\0', size)) return size == PATH_MAX ? -ENAMETOOLONG : -EFAULT;
  *made = (uintptr_t)path;
  return 0;
}

static int64_t find_descriptor(Kernel *kernel, uint64_t descriptor, uint64_t *made) {
  *made = (uint64_t)AT_FDCWD;
  if ((int)descriptor == AT_FDCWD && !kernel->state.folder) return 0;
  OpenFile *file;
  int64_t failure = kernel_find_file(kernel, descriptor, &file);
  if (!failure) *made = (uint64_t)file->host;
  return failure;
}

static int64_t find_file(Kernel *kernel, uint64_t descriptor, uint64_t *made) {
  OpenFile *file = NULL;
  int64_t failure = kernel_find_file(kernel, descriptor, &file);
  *made = (uintptr_t)file;
  return failure;
}

static int64_t load_input(Kernel *kernel, uint64_t address, uint64_t size, uint64_t *made) {
  if (memory_extent(kernel_memory(kernel), address, size, MAY_READ) < size) return -EFAULT;
  void *bytes = arena_alloc(&kernel->arena, size);
  memory_get(kernel_memory(kernel), address, bytes, size);
  *made = (uintptr_t)bytes;
  return 0;
}

// The room is not cleared: a large buffer that is hardly filled must cost little.
static int64_t prepare_output(Kernel *kernel, Passage *passage, uint64_t address, uint64_t size,
                              uint64_t *made) {
  if (memory_extent(kernel_memory(kernel), address, size, MAY_WRITE) < size) return -EFAULT;
  passage->output_address = address;
  passage->output = arena_alloc(&kernel->arena, size);
  *made = (uintptr_t)passage->output;
  return 0;
}

static int64_t make_argument(Kernel *kernel, Passage *passage, char letter, uint64_t *made) {
  if (letter == '0') return 0;
  if (letter == 'c') return find_descriptor(kernel, (uint64_t)AT_FDCWD, made);
  uint64_t given = *passage->next++;
  uint16_t size = passage->rule->size;
  switch (letter) {
  case 'd':
    return find_descriptor(kernel, given, made);
  case 'f':
    return find_file(kernel, given, made);
  case 's':
    return load_path(kernel, given, made);
  case 'i':
    return given ? load_input(kernel, given, size, made) : 0;
  case 'w':
    return load_input(kernel, given, *passage->next, made);
  case 'o':
    return given ? prepare_output(kernel, passage, given, size, made) : 0;
  case 'b':
    return prepare_output(kernel, passage, given, *passage->next, made);
  default:
    *made = given;
    return 0;
  }
}

static int64_t follow_rule(Kernel *kernel, const CallRule *rule, const uint64_t *arguments) {
  if (!rule->recipe) return rule->handler(kernel, arguments);
  Passage passage = {.rule = rule, .next = arguments};
  uint64_t *made = passage.made;
  for (size_t i = 0; rule->recipe[i]; i++) {
    int64_t failure = make_argument(kernel, &passage, rule->recipe[i], &made[i]);
    if (failure) return failure;
  }
  int64_t result = rule->handler ? rule->handler(kernel, made)
                                 : result_or_errno(syscall(rule->host_number, made[0], made[1],
                                                           made[2], made[3], made[4], made[5]));
  if (result >= 0 && passage.output) {
    kernel_store(kernel, passage.output_address, passage.output,
                 rule->size ? rule->size : (size_t)result);
  }
  return result;
}

bool kernel_call(Kernel *kernel, Registers *registers) {
  Recording *recording = kernel->recording;
  const Platform *platform = recording->platform;
  const Cpu *cpu = &platform->cpu;
  SystemCall call = {.time = recording->time,
                     .number =
                         (uint32_t)register_value(cpu, registers, platform->system_call_number)};
  for (int i = 0; i < SYSTEM_CALL_ARGUMENTS; i++) {
    call.arguments[i] = register_value(cpu, registers, platform->system_call_arguments[i]);
  }
  kernel->registers = registers;
  kernel->name = recording_system_call_name(recording, call.number);
  const CallRule *rule = kernel->name ? rule_named(kernel->name) : NULL;
  if (!rule) {
    recording_end(recording, ENDING_UNSUPPORTED, "unsupported system call %u (%s)", call.number,
                  kernel->name ? kernel->name : "unknown");
    return false;
  }
  do { // the program has no signals of its own, so one that interrupts it was meant for Vitro
    arena_reset(&kernel->arena);
    call.result = follow_rule(kernel, rule, call.arguments);
  } while (call.result == -EINTR && recording_may_continue(recording, recording->time));
  if (call.result == -EINTR || call.result == NOT_SERVED) return false;
  register_set(cpu, registers, cpu->result, (uint64_t)call.result);
  VECTOR_PUSH(&recording->system_calls, call);
  return true;
}

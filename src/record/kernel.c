// Finds the rule for a system call, and serves those about the process.
#include "record/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

Kernel *kernel_new(Recorder *recorder, const RecordOptions *options) {
  Kernel *kernel = heap_zeroed(1, sizeof *kernel);
  kernel->recorder = recorder;
  kernel->recording = recorder->recording;
  if (options->path)
    kernel->program_path = arena_format(&kernel->recording->arena, "%s", options->path);
  if (options->sysroot)
    kernel->sysroot = arena_format(&kernel->recording->arena, "%s", options->sysroot);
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

unsigned kernel_word(const Kernel *kernel) { return kernel->recording->platform->cpu.address_size; }

int64_t kernel_load_longs(Kernel *kernel, uint64_t address, int64_t *longs, size_t count) {
  unsigned word = kernel_word(kernel);
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = 0;
    if (kernel_load(kernel, address + i * word, &bits, word)) return -EFAULT;
    longs[i] = sign_extend(bits, word * 8);
  }
  return 0;
}

int64_t kernel_store_longs(Kernel *kernel, uint64_t address, const int64_t *longs, size_t count) {
  unsigned word = kernel_word(kernel);
  char *bytes = arena_alloc(&kernel->arena, count * word);
  for (size_t i = 0; i < count; i++) memcpy(bytes + i * word, &longs[i], word);
  return kernel_store(kernel, address, bytes, count * word);
}

const char *kernel_path_in_sysroot(Kernel *kernel, const char *path) {
  if (!kernel->sysroot || *path != '/') return path;
  const char *inner = arena_format(&kernel->arena, "%s%s", kernel->sysroot, path);
  return access(inner, F_OK) == 0 ? inner : path;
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
  if (arguments[0] != SET_BASE || kernel_word(kernel) < sizeof(uint64_t)) return -EINVAL;
  register_set(&platform->cpu, kernel->registers, platform->thread_pointer, arguments[1]);
  return 0;
}

// i386 asks for a segment, and is given the first of those that Linux keeps for the purpose.
static int64_t set_thread_segment(Kernel *kernel, const uint64_t *arguments) {
  enum { FIRST_THREAD_SEGMENT = 12 };
  const Platform *platform = kernel->recording->platform;
  uint32_t number_and_base[2];
  if (kernel_load(kernel, arguments[0], number_and_base, sizeof number_and_base)) return -EFAULT;
  if (register_value(&platform->cpu, kernel->registers, platform->thread_pointer))
    return kernel_refuse(kernel, "a second segment");
  register_set(&platform->cpu, kernel->registers, platform->thread_pointer, number_and_base[1]);
  return kernel_store(kernel, arguments[0], &(uint32_t){FIRST_THREAD_SEGMENT}, sizeof(uint32_t));
}

static int64_t find_limit(uint64_t resource, struct rlimit *limit) {
  if (getrlimit((int)resource, limit) < 0) return -errno;
  if (resource == RLIMIT_STACK) *limit = (struct rlimit){STACK_SIZE, STACK_SIZE};
  if (resource == RLIMIT_NOFILE) *limit = (struct rlimit){MAX_DESCRIPTORS, MAX_DESCRIPTORS};
  return 0;
}

static int64_t get_limit(Kernel *kernel, const uint64_t *arguments) {
  if (arguments[2]) return kernel_refuse(kernel, "changing a resource limit");
  struct rlimit limit;
  int64_t failure = find_limit(arguments[1], &limit);
  return failure ? failure : kernel_store(kernel, arguments[3], &limit, sizeof limit);
}

static int64_t get_narrow_limit(Kernel *kernel, const uint64_t *arguments) {
  struct rlimit limit;
  int64_t failure = find_limit(arguments[0], &limit);
  if (failure) return failure;
  const uint32_t narrow[] = {(uint32_t)MIN(limit.rlim_cur, UINT32_MAX),
                             (uint32_t)MIN(limit.rlim_max, UINT32_MAX)};
  return kernel_store(kernel, arguments[1], narrow, sizeof narrow);
}

// With narrow longs, amounts of memory are counted in pages so that they fit.
static int64_t describe_system(Kernel *kernel, const uint64_t *arguments) {
  struct sysinfo info;
  sysinfo(&info);
  if (kernel_word(kernel) == sizeof(uint64_t))
    return kernel_store(kernel, arguments[0], &info, sizeof info);
  int64_t longs[16] = {info.uptime, [10] = info.procs, [13] = GUEST_PAGE};
  const uint64_t amounts[] = {info.totalram,  info.freeram,   info.sharedram,
                              info.bufferram, info.totalswap, info.freeswap};
  for (size_t i = 0; i < COUNT_OF(info.loads); i++) longs[1 + i] = (int64_t)info.loads[i];
  for (size_t i = 0; i < COUNT_OF(amounts); i++)
    longs[1 + COUNT_OF(info.loads) + i] = (int64_t)(amounts[i] * info.mem_unit / GUEST_PAGE);
  return kernel_store_longs(kernel, arguments[0], longs, COUNT_OF(longs));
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
  if (arguments[1] != kernel_word(kernel) || arguments[2] != GRND_NONBLOCK ||
      kernel->state.has_given_allocator_key) {
    return result_or_errno(getrandom(bytes, arguments[1], (unsigned)arguments[2]));
  }
  kernel_set(kernel, &kernel->state.has_given_allocator_key, true);
  memcpy(bytes, &(uint64_t){hash_mix(0, PROCESS_ID)}, arguments[1]);
  return (int64_t)arguments[1];
}

static int64_t get_time(Kernel *kernel, const uint64_t *arguments) {
  int64_t now = time(NULL);
  return arguments[0] && kernel_store_longs(kernel, arguments[0], &now, 1) ? -EFAULT : now;
}

static int64_t get_processors(Kernel *kernel, const uint64_t *arguments) {
  uint64_t only_the_first = 1;
  if (arguments[1] < sizeof only_the_first) return -EINVAL;
  if (kernel_store(kernel, arguments[2], &only_the_first, sizeof only_the_first)) return -EFAULT;
  return sizeof only_the_first;
}

// ---- Rules

enum { TIME_SIZE = 16, USAGE_SIZE = 144, TIMES_SIZE = 32 };

static const CallRule process_calls[] = {
    SERVED(exit, end_process),
    SERVED(exit_group, end_process),
    SERVED(arch_prctl, set_thread_pointer),
    SERVED(set_thread_area, set_thread_segment),
    SERVED(set_tid_address, give_process_id),
    SERVED(getpid, give_process_id),
    SERVED(gettid, give_process_id),
    SERVED(set_robust_list, succeed),
    SERVED(sched_yield, succeed),
    SERVED(rseq, be_absent),
    SERVED(clone3, be_absent),
    SERVED(clone, refuse_clone),
    SERVED(fork, refuse_fork),
    SERVED(vfork, refuse_fork),
    SERVED(futex, use_futex),
    SERVED(futex_time64, use_futex),
    SERVED(prlimit64, get_limit),
    SERVED(ugetrlimit, get_narrow_limit),
    SERVED(uname, name_system),
    SERVED(time, get_time),
    ADAPTED(getrandom, get_random, "b.."),
    PASSED(getppid, "", 0),
    PASSED(getuid, "", 0),
    PASSED(geteuid, "", 0),
    PASSED(getgid, "", 0),
    PASSED(getegid, "", 0),
    PASSED_AS(getuid32, getuid, "", 0),
    PASSED_AS(geteuid32, geteuid, "", 0),
    PASSED_AS(getgid32, getgid, "", 0),
    PASSED_AS(getegid32, getegid, "", 0),
    PASSED(clock_gettime, ".O", TIME_SIZE),
    PASSED(clock_getres, ".O", TIME_SIZE),
    PASSED(gettimeofday, "O0", TIME_SIZE),
    PASSED(nanosleep, "I0", TIME_SIZE),
    PASSED(clock_nanosleep, "..I0", TIME_SIZE),
    PASSED_AS(clock_gettime64, clock_gettime, ".o", TIME_SIZE),
    PASSED_AS(clock_getres_time64, clock_getres, ".o", TIME_SIZE),
    PASSED(getrusage, ".O", USAGE_SIZE),
    PASSED(times, "O", TIMES_SIZE),
    SERVED(sysinfo, describe_system),
    SERVED(sched_getaffinity, get_processors),
    {0}};

static const CallRule *rule_named(const char *name, unsigned word) {
  static const CallRule *const tables[] = {file_calls, name_calls, memory_calls, signal_calls,
                                           process_calls};
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const CallRule *rule = tables[i]; rule->name; rule++) {
      if (strcmp(rule->name, name) == 0 && (!rule->word || rule->word == word)) return rule;
    }
  }
  return NULL;
}

// A call's arguments on their way from the program to the host.
typedef struct {
  const CallRule *rule;
  uint64_t *next; // in a copy of the program's arguments
  uint64_t made[SYSTEM_CALL_ARGUMENTS];
  uint64_t output_address;
  const void *output; // or NULL
  bool has_longs;     // in the output
} Passage;

static int64_t load_path(Kernel *kernel, uint64_t address, uint64_t *made) {
  size_t size = memory_extent(kernel_memory(kernel), address, PATH_MAX, MAY_READ);
  char *path = arena_alloc(&kernel->arena, size);
  memory_get(kernel_memory(kernel), address, path, size);
  if (!memchr(path, '\0', size)) return size == PATH_MAX ? -ENAMETOOLONG : -EFAULT;
  uint64_t pc = kernel->recorder->machine->current.address;
  *made =
      (uintptr_t)(range_holds(kernel->loader, pc) ? kernel_path_in_sysroot(kernel, path) : path);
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

static int64_t load_longs(Kernel *kernel, uint64_t address, size_t count, uint64_t *made) {
  int64_t *longs = ARENA_ARRAY(&kernel->arena, int64_t, count);
  *made = (uintptr_t)longs;
  return kernel_load_longs(kernel, address, longs, count);
}

// The room is not cleared: a large buffer that is hardly filled must cost little.
static int64_t prepare_output(Kernel *kernel, Passage *passage, uint64_t address, uint64_t size,
                              uint64_t *made) {
  uint64_t needed = passage->has_longs ? size / sizeof(int64_t) * kernel_word(kernel) : size;
  if (memory_extent(kernel_memory(kernel), address, needed, MAY_WRITE) < needed) return -EFAULT;
  passage->output_address = address;
  passage->output = arena_alloc(&kernel->arena, size);
  *made = (uintptr_t)passage->output;
  return 0;
}

// Linux minds a size that reaches past the mapped memory only if it has that much to give.
static int64_t prepare_buffer(Kernel *kernel, Passage *passage, uint64_t address, uint64_t *made) {
  uint64_t room = memory_extent(kernel_memory(kernel), address, *passage->next, MAY_WRITE);
  if (room) *passage->next = room;
  return prepare_output(kernel, passage, address, *passage->next, made);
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
  case 'S':
    return given ? load_path(kernel, given, made) : 0;
  case 'w':
    return load_input(kernel, given, *passage->next, made);
  case 'I':
    return given ? load_longs(kernel, given, size / sizeof(int64_t), made) : 0;
  case '-':
    *made = (uint64_t)sign_extend(given, kernel_word(kernel) * 8);
    return 0;
  case 'q':
    *made = kernel_word(kernel) < sizeof given ? given | *passage->next++ << 32 : given;
    return 0;
  case 'O':
  case 'o':
    passage->has_longs = letter == 'O';
    return given ? prepare_output(kernel, passage, given, size, made) : 0;
  case 'b':
    return prepare_buffer(kernel, passage, given, made);
  default:
    *made = given;
    return 0;
  }
}

static int64_t follow_rule(Kernel *kernel, const CallRule *rule, const uint64_t *arguments) {
  if (!rule->recipe) return rule->handler(kernel, arguments);
  Passage passage = {.rule = rule,
                     .next = arena_copy(&kernel->arena, arguments, sizeof passage.made)};
  uint64_t *made = passage.made;
  for (size_t i = 0; rule->recipe[i]; i++) {
    int64_t failure = make_argument(kernel, &passage, rule->recipe[i], &made[i]);
    if (failure) return failure;
  }
  int64_t result = rule->handler ? rule->handler(kernel, made)
                                 : result_or_errno(syscall(rule->host_number, made[0], made[1],
                                                           made[2], made[3], made[4], made[5]));
  if (result >= 0 && passage.output && passage.has_longs) {
    kernel_store_longs(kernel, passage.output_address, passage.output,
                       rule->size / sizeof(int64_t));
  } else if (result >= 0 && passage.output) {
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
  const CallRule *rule = kernel->name ? rule_named(kernel->name, cpu->address_size) : NULL;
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

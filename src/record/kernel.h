// The part of Linux that a recorded program calls on.
//
// Memory, signals and the process's identity are imitated, so that the program cannot disturb Vitro
// by accident and its addresses are the same in every run. Files and clocks are the host's.
#ifndef VITRO_RECORD_KERNEL_H
#define VITRO_RECORD_KERNEL_H

#include "record/recorder.h"

enum { STACK_SIZE = 8 << 20, MAX_DESCRIPTORS = 1024, SIGNAL_COUNT = 65, PROCESS_ID = 1000 };

enum { NOT_A_STREAM = -1 };

typedef struct {
  int host;   // -1 once it is closed, or if it leads nowhere
  int stream; // 0, 1 or 2, whose host descriptors are only borrowed; or NOT_A_STREAM
  bool closes_on_exec;
  bool is_lost; // it was used in a future that has been dropped
  Time used_at;
  const char *path;
  uint32_t module; // one more than the index, once it has been mapped as one
} OpenFile;

// The handler, the flags, the restorer, and the mask, which may take two longs.
typedef struct {
  uint64_t longs[5];
} SignalAction;

// All of this changes through kernel_set alone, so that it can be taken back.
typedef struct {
  uint64_t heap_end;
  uint64_t folder;                 // as in `files`; zero for Vitro's own working folder
  uint64_t files[MAX_DESCRIPTORS]; // one more than an index in Kernel.files, or zero
  uint64_t blocked_signals;
  uint64_t pending_signals;
  uint64_t handler_stack[3]; // its start, flags and size
  SignalAction actions[SIGNAL_COUNT];
  uint64_t has_given_allocator_key;
  uint64_t has_shared_a_file; // by mapping it
} ProcessState;

typedef struct {
  Time time;
  uint64_t *place;
  uint64_t old_value;
} Change;

struct Kernel {
  Recorder *recorder;
  Recording *recording;
  const char *program_path;
  const char *sysroot; // or NULL
  AddressRange loader;
  uint64_t heap_start;
  uint64_t mapping_top;
  ProcessState state;
  VECTOR(Change) changes;
  VECTOR(OpenFile) files;
  Buffer unread; // input that a dropped future had read

  // For the call in hand.
  Arena arena;
  Registers *registers;
  const char *name;
};

Kernel *kernel_new(Recorder *recorder, const RecordOptions *options);
void kernel_free(Kernel *kernel);

// Serves the system call that `registers` ask for, and puts the result there. Returns false if it
// did not take place: either the recording has ended, or the progress callback said to stop.
bool kernel_call(Kernel *kernel, Registers *registers);

// Goes back to `time`. To be called before the recording is cut.
void kernel_rewind(Kernel *kernel, Time time);

bool kernel_has_handler(const Kernel *kernel, int signal);
const char *signal_name(int signal); // "SEGV"

// ---- Between the kernel's own files

// What a handler returns, in place of a result, when the call does not take place.
#define NOT_SERVED INT64_MIN

typedef int64_t (*CallHandler)(Kernel *kernel, const uint64_t *arguments);

// `recipe` makes the arguments of `handler`, or of the host's call, from those of the program.
// It has a letter for each:
//   .  a number, passed on          0  zero, which takes no argument
//   d  the host's descriptor        c  the same for the working folder; it takes no argument
//   f  the OpenFile                 s  a path;  S  a path or NULL
//   w  bytes to read, as many as the next argument says
//   b  bytes to fill, as many as that and then the result say
//   o  `size` bytes to fill         O  the same, but longs, which the program may have narrower
//   I  `size` bytes of such longs to read
//   -  a signed long                q  64 bits, which may take two arguments
typedef struct {
  const char *name;
  CallHandler handler; // or NULL
  const char *recipe;  // NULL to pass all the numbers on
  long host_number;
  uint16_t size;
  uint8_t word; // if the rule holds only for programs with addresses of that size
} CallRule;

#define SERVED(call, function)                                                                     \
  { .name = #call, .handler = (function) }
#define ADAPTED(call, function, letters)                                                           \
  { .name = #call, .handler = (function), .recipe = (letters) }
#define PASSED_AS(call, host_call, letters, bytes)                                                 \
  { #call, NULL, letters, SYS_##host_call, bytes, 0 }
#define PASSED(call, letters, bytes) PASSED_AS(call, call, letters, bytes)
#define WIDE_ONLY(call, function, letters)                                                         \
  { .name = #call, .handler = (function), .recipe = (letters), .word = 8 }

// Each ends with a zeroed rule.
extern const CallRule file_calls[];
extern const CallRule name_calls[];
extern const CallRule memory_calls[];
extern const CallRule signal_calls[];

void kernel_set(Kernel *kernel, uint64_t *place, uint64_t value);
Memory *kernel_memory(const Kernel *kernel);

// These two return zero or -EFAULT.
int64_t kernel_load(Kernel *kernel, uint64_t address, void *bytes, size_t size);
int64_t kernel_store(Kernel *kernel, uint64_t address, const void *bytes, size_t size);

// The same for the program's longs, which are signed.
int64_t kernel_load_longs(Kernel *kernel, uint64_t address, int64_t *longs, size_t count);
int64_t kernel_store_longs(Kernel *kernel, uint64_t address, const int64_t *longs, size_t count);

// Of the program's addresses and longs.
unsigned kernel_word(const Kernel *kernel);

// The file of that name under the sysroot if there is one, and otherwise `path` itself.
const char *kernel_path_in_sysroot(Kernel *kernel, const char *path);

// Ends the recording, and returns NOT_SERVED.
int64_t kernel_refuse(Kernel *kernel, const char *what);

// Sends the program a signal, which may end the recording. Returns zero or NOT_SERVED.
int64_t kernel_raise(Kernel *kernel, int signal, const char *cause);

// From the result of a call of the host's C library.
int64_t result_or_errno(int64_t result);

static inline OpenFile *file_in(uint64_t argument) { return (OpenFile *)argument; }
static inline bool is_output_stream(const OpenFile *file) { return file->stream > 0; }

// Whether the host would answer for Vitro or for another process, and not for the program.
bool describes_this_process(Kernel *kernel, const char *path);

// Puts the file in `slot`, which is part of the state, in the place of any that is there.
void kernel_place_file(Kernel *kernel, uint64_t *slot, OpenFile file);

// Returns zero, -EBADF or NOT_SERVED.
int64_t kernel_find_file(Kernel *kernel, uint64_t descriptor, OpenFile **file);
void kernel_open_streams(Kernel *kernel, const int *streams);
void kernel_rewind_files(Kernel *kernel, Time time);

// The highest free place below Kernel.mapping_top, or zero.
uint64_t kernel_find_room(const Kernel *kernel, uint64_t size);

#endif

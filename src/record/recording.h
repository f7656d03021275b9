// A recorded run of a program: the real executable, loader and C library, under emulation.
//
// There are two clocks. A Time counts every instruction since the loader's first. A step is one
// instruction of the user's own code together with all the library code that follows it. Either
// number says how many are complete, and so names the state between two of them.
//
// A recording grows on demand, so the program never acts on the world before someone has asked to
// see that far. It is read through a cursor (cursor.h). One thread uses it at a time.
#ifndef VITRO_RECORD_RECORDING_H
#define VITRO_RECORD_RECORDING_H

#include "base/buffer.h"
#include "base/vector.h"
#include "record/cpu.h"

typedef struct Recording Recording;
typedef uint64_t Time;

#define END_OF_TIME UINT64_MAX

typedef struct {
  Text executable;          // the ELF file, which is copied
  const char *path;         // where it is, for $ORIGIN and /proc/self/exe; or NULL
  const char *sysroot;      // where the loader and the libraries are looked for first; or NULL
  StringVector arguments;   // the first is the program's name
  StringVector environment; // "NAME=VALUE"; nothing is inherited

  // Linked addresses, in any order. With none, all code counts as the user's own.
  const AddressRange *own_code;
  size_t own_code_count;

  uint64_t address_seed; // zero for the addresses that Linux gives without randomisation
  uint64_t step_limit;   // zero for none
  Time time_limit;       // zero for none

  // Where the program's standard streams lead. Its output is kept in any case. With -1, the input
  // is empty and the output goes nowhere else.
  int streams[3];
} RecordOptions;

// Loads the program and stops at time zero. Returns NULL and appends the reason to `error` if it
// cannot be run.
Recording *recording_start(const RecordOptions *options, Buffer *error);

// A machine with nothing but `code` at `address`, which runs until it leaves that. Any other page
// reads as zeros once it is touched. There are no system calls.
Recording *recording_start_blank(const Cpu *cpu, Text code, uint64_t address, uint64_t step_limit);

void recording_free(Recording *recording);

// Called now and then during long work, be it recording or searching, and when a signal interrupts
// a system call. Returning false makes that work stop early. Recording can go on later.
typedef bool (*ProgressCallback)(void *context, Time reached);
void recording_set_progress(Recording *recording, ProgressCallback callback, void *context);

// Records up to the end. If the progress callback stops it, that is the end.
void recording_finish(Recording *recording);

// How much has been recorded so far.
Time recording_time(const Recording *recording);
uint64_t recording_steps(const Recording *recording);

const Cpu *recording_cpu(const Recording *recording);
StringVector recording_arguments(const Recording *recording);
bool recording_is_own_code(const Recording *recording, uint64_t address);

typedef enum {
  ENDING_NONE, // it can go on
  ENDING_EXIT,
  ENDING_SIGNAL, // a crash, or abort()
  ENDING_ENDLESS_LOOP,
  ENDING_LIMIT,
  ENDING_INTERRUPTED,
  ENDING_UNSUPPORTED, // an instruction, a system call, a thread or a signal handler
  ENDING_LEFT_CODE    // of a blank machine
} EndingKind;

// An instruction that faults or is unsupported is not recorded: the last state is just before it.
typedef struct {
  EndingKind kind;
  int status;       // the exit status, or the signal's number
  uint64_t address; // that could not be accessed, for SIGSEGV
  char text[160];   // "exit status 0", "killed by SIGSEGV: write to 0x0, which is not mapped"
} Ending;

const Ending *recording_ending(const Recording *recording);

// An ELF file that was mapped. The first is the executable.
typedef struct {
  const char *name; // with no folder: "libc.so.6"
  Text bytes;
  uint64_t bias; // running address less linked address
  AddressRange range;
  Time loaded_at;
} Module;

uint32_t recording_module_count(const Recording *recording);
const Module *recording_module(const Recording *recording, uint32_t index);

// The index of the module that holds the address at that time, or -1.
int recording_module_at(const Recording *recording, uint64_t address, Time time);

enum { SYSTEM_CALL_ARGUMENTS = 6 };

typedef struct {
  Time time; // just before its instruction
  uint32_t number;
  uint64_t arguments[SYSTEM_CALL_ARGUMENTS];
  int64_t result; // minus errno for a failure
} SystemCall;

uint32_t recording_system_call_count(const Recording *recording);
const SystemCall *recording_system_call(const Recording *recording, uint32_t index);
const char *recording_system_call_name(const Recording *recording, uint32_t number); // or NULL

// Bytes that passed through a standard stream, in the order of their passing.
typedef struct {
  Time time;  // just before the system call
  int stream; // 0, 1 or 2
  Text bytes; // holds until the recording grows or is cut
} Transfer;

uint32_t recording_transfer_count(const Recording *recording);
Transfer recording_transfer(const Recording *recording, uint32_t index);

// Appends what had been written to standard output and standard error by then.
void recording_output(const Recording *recording, Time time, Buffer *out);

// Files that travel with a saved recording, such as sources. Both texts are copied. The second
// function returns NULL bytes for a name that is not there.
void recording_attach(Recording *recording, const char *name, Text bytes);
Text recording_attachment(const Recording *recording, const char *name);

// The layout is in docs/recording.md. Saving returns false with the cause in errno. Loading copies
// what it needs, or else returns NULL and appends the reason to `error`. A loaded recording neither
// grows nor changes.
bool recording_save(const Recording *recording, const char *path);
bool is_saved_recording(Text bytes);
Recording *recording_load(Text bytes, Buffer *error);

#endif

// The live end of a recording: the machine that runs the program for the first time.
#ifndef VITRO_RECORD_RECORDER_H
#define VITRO_RECORD_RECORDER_H

#include "record/model.h"

typedef struct Kernel Kernel;

// Looks for a loop that comes back to a state that it has been in.
typedef struct {
  uint64_t address; // zero once the state is known to have changed
  Time time;
  Registers registers;
} LoopProbe;

struct Recorder {
  Recording *recording;
  Machine *machine;
  Kernel *kernel; // NULL on a blank machine
  AddressRange blank_code;
  uint64_t step_limit;
  Time time_limit;

  Filter *filter;
  IndexVector saved_calls; // for each of the machine's outer calls, its index in the recording
  bool needs_checkpoint;
  Verdict verdict; // on the latest instruction that was foreseen
  Outcome outcome;
  bool has_open_patch;
  LoopProbe probe;
  Time loop_length; // of an endless one, once found
};

// The machine has no memory yet. A limit of zero is none.
Recorder *recorder_new(Recording *recording, uint64_t step_limit, Time time_limit);
void recorder_free(Recorder *recorder);

void recorder_checkpoint(Recorder *recorder);

// Records some more: up to a checkpoint, or up to a system call that is not the very next
// instruction. Returns false if there will be no more, or if the progress callback says to stop.
bool recording_grow(Recording *recording);

// Where a recording that has not ended has got to.
uint64_t recording_last_pc(const Recording *recording);

void recorder_end_by_signal(Recorder *recorder, int signal, const char *cause);

// ---- Changes that no emulated instruction makes

// Takes no notice of permissions, and is to be followed by a checkpoint.
void recorder_put(Recorder *recorder, uint64_t address, const void *bytes, size_t size);

// A write by the instruction being performed. False if the program may not write there.
bool recorder_store(Recorder *recorder, uint64_t address, const void *bytes, size_t size);

// Both leave zeros in the range, and return false if there would be too much memory.
bool recorder_map(Recorder *recorder, Mapping mapping);
bool recorder_unmap(Recorder *recorder, AddressRange range);

// On a blank machine, maps the pages of the range that are missing. False on any other.
bool recorder_supply_pages(Recorder *recorder, uint64_t address, size_t size);

// Drops all after `time`, and leaves a new machine at the last checkpoint before it.
void recorder_rewind(Recorder *recorder, Time time, uint64_t steps);

#endif

// What a recording is made of.
//
// Noting every register after every instruction would cost too much time and room. So a recording
// keeps checkpoints, from which a cursor runs the instructions again, and the results of the few
// instructions that could come out differently. The stretch from one checkpoint to the next is a
// segment. Mappings change, and the user edits the state, only between segments.
#ifndef VITRO_RECORD_MODEL_H
#define VITRO_RECORD_MODEL_H

#include "record/history.h"
#include "record/machine.h"

enum {
  CHECKPOINT_INTERVAL = 1 << 14, // there is one at each multiple, which bounds the cost of a jump
  FILTER_BYTES = 4096
};

#define NO_CALL UINT32_MAX

// Checkpoints share the outer calls that they have in common.
typedef struct {
  Call call;
  uint32_t caller; // an earlier one, or NO_CALL
} SavedCall;

typedef struct {
  Time time;
  uint64_t step;
  uint64_t patch_offset;
  uint32_t first_mapping;
  uint32_t mapping_count;
  uint32_t innermost_call;
  uint32_t least_depth; // in the segment that starts here, both ends included
  Registers registers;
} Checkpoint;

// The addresses reached in one interval, a bit for each, by their low bits. A search for a
// breakpoint passes over an interval whose bit is clear.
typedef struct {
  uint8_t bits[FILTER_BYTES];
} Filter;

static inline void filter_add(Filter *filter, uint64_t address) {
  filter->bits[address / 8 % FILTER_BYTES] |= 1 << address % 8;
}

static inline bool filter_may_have(const Filter *filter, uint64_t address) {
  return filter->bits[address / 8 % FILTER_BYTES] >> address % 8 & 1;
}

// Recording.patches has, for each performed or corrected instruction in turn, the low 16 bits of
// its time, a list of these, and PATCH_END. Any other first byte is a register's index, and its new
// value follows.
enum {
  PATCH_MEMORY = 0xfe, // then 8 bytes of address, 4 of size, and the contents
  PATCH_END = 0xff
};

typedef struct {
  Time time;
  uint64_t offset; // in Recording.transferred
  uint32_t size;
  uint32_t stream;
} SavedTransfer;

typedef struct {
  const char *name;
  Text bytes;
} Attachment;

typedef struct Recorder Recorder;

struct Recording {
  Arena arena;
  const Platform *platform;
  StringVector arguments;
  RangeVector own_code; // running addresses, in order
  ModuleVector modules;
  VECTOR(Attachment) attachments;

  Time time;
  uint64_t steps;
  Ending ending;

  VECTOR(Checkpoint) checkpoints; // by time; of two at one time, the later counts
  VECTOR(Filter) filters;         // by interval
  MappingVector mappings;
  VECTOR(SavedCall) calls;
  History history;
  Buffer patches;

  VECTOR(SystemCall) system_calls;
  VECTOR(SavedTransfer) transfers;
  Buffer transferred;

  // None of the rest is saved.
  Recorder *recorder;  // NULL in a loaded recording
  uint32_t generation; // rises when the future is dropped
  Time furthest_seen;
  ProgressCallback progress;
  void *progress_context;
};

Recording *recording_new(const Platform *platform);
Module *recording_add_module(Recording *recording, const char *path, Text bytes);

// The index of the checkpoint that starts the segment with this time in it.
uint32_t recording_segment_at(const Recording *recording, Time time);
Time recording_segment_end(const Recording *recording, uint32_t segment);
size_t recording_patch_end(const Recording *recording, uint32_t segment);

// Puts the machine in the state of a checkpoint. Of its memory, only the code is brought there; any
// other page must be brought before it is used (see history_bring).
void recording_restore(const Recording *recording, uint32_t checkpoint, Machine *machine,
                       HistoryPlace *place);

// Forgets all that came after `time`.
void recording_cut(Recording *recording, Time time, uint64_t steps);

void recording_end(Recording *recording, EndingKind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

// Asks the progress callback whether to go on.
bool recording_may_continue(const Recording *recording, Time reached);

#endif

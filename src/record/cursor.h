// A place in a recording, with the whole state of the machine there. It moves either way.
//
// Moving by one instruction costs some tens of nanoseconds, and a far jump some milliseconds.
// Moving past what has been recorded records more. Pointers that a cursor returns hold until it
// moves. A recording may have several cursors, which are to be freed before it.
#ifndef VITRO_RECORD_CURSOR_H
#define VITRO_RECORD_CURSOR_H

#include "record/recording.h"

typedef struct Cursor Cursor;

// Starts at time zero.
Cursor *cursor_new(Recording *recording);
void cursor_free(Cursor *cursor);

Recording *cursor_recording(const Cursor *cursor);
Time cursor_time(const Cursor *cursor);

// How many of the user's own instructions are complete.
uint64_t cursor_step(const Cursor *cursor);

// These return false if the place does not exist, and then stop at the nearest one that does.
// "Step N" is the state just before the next own instruction, so step 0 is the start of main, and
// the last step leads to the end.
bool cursor_go_to(Cursor *cursor, Time time);
bool cursor_go_to_step(Cursor *cursor, uint64_t step);
bool cursor_forward(Cursor *cursor);
bool cursor_backward(Cursor *cursor);

// ---- The state

const Registers *cursor_registers(const Cursor *cursor);
uint64_t cursor_register(const Cursor *cursor, int index); // the low 8 bytes at most
uint64_t cursor_pc(const Cursor *cursor);
uint64_t cursor_sp(const Cursor *cursor);

// Returns how many bytes could be read before the first that is not mapped.
size_t cursor_read(const Cursor *cursor, uint64_t address, void *bytes, size_t size);

// The bytes before the first that is NUL or is not mapped.
size_t cursor_string_length(const Cursor *cursor, uint64_t address);

// Of the instruction at an address. Where nothing is mapped, it is that of an invalid one.
Effect cursor_effect_at(const Cursor *cursor, uint64_t address);

enum { MAY_READ = 1, MAY_WRITE = 2, MAY_EXECUTE = 4 };

typedef enum __attribute__((packed)) {
  MAPPING_MODULE, // its .bss included
  MAPPING_STACK,
  MAPPING_HEAP,
  MAPPING_ANONYMOUS, // such as a large block from malloc
  MAPPING_FILE
} MappingKind;

typedef struct {
  uint64_t start;
  uint64_t end;
  uint8_t permissions;
  MappingKind kind;
  uint32_t module; // for MAPPING_MODULE
} Mapping;

// By address.
const Mapping *cursor_mappings(const Cursor *cursor, uint32_t *count);
const Mapping *cursor_mapping_at(const Cursor *cursor, uint64_t address); // or NULL

// A call that has not returned, as seen from the instructions that ran: it needs no unwind tables
// and survives a smashed stack. longjmp ends the calls that it skips. A tail call is part of the
// call that made it.
typedef struct {
  Time time;               // just before the call instruction; it identifies the call
  uint64_t site;           // the address of that instruction
  uint64_t target;         // where it went, which may be a PLT entry
  uint64_t return_address; // as it was pushed, or put in the link register
  uint64_t frame_address;  // the stack pointer before the call: DWARF's CFA of the callee
} Call;

// Level 0 is the innermost call, and `level` is less than the depth.
uint32_t cursor_depth(const Cursor *cursor);
const Call *cursor_call(const Cursor *cursor, uint32_t level);

// The innermost call whose frame reaches above the address, or the depth if none does.
uint32_t cursor_level_above(const Cursor *cursor, uint64_t address);

// Whether the call made at `time`, which brought the depth to `depth`, has yet to return. A depth
// of zero stands for no call, and always holds.
bool cursor_is_in_call(const Cursor *cursor, uint32_t depth, Time time);

// ---- Effects

typedef enum __attribute__((packed)) {
  INSTRUCTION_PLAIN,
  INSTRUCTION_CALL,
  INSTRUCTION_RETURN,
  INSTRUCTION_INDIRECT_JUMP,
  INSTRUCTION_SYSTEM_CALL
} InstructionKind;

typedef struct {
  uint64_t address;
  uint32_t size;
  const uint8_t *before;
  const uint8_t *after;
} MemoryWrite;

// What an instruction or a step did. Start with a zeroed one, which can be used again and again.
typedef struct {
  Time start;
  Time end;
  uint64_t address;     // of the first instruction
  uint8_t length;       // of the same
  InstructionKind kind; // of the same
  Registers before;
  Registers after;

  // In order. Adjacent accesses of one instruction are joined. A write may change nothing.
  VECTOR(MemoryWrite) writes; // those of the kernel too
  VECTOR(AddressRange) reads; // of the first instruction only
  uint32_t own_write_count;   // how many of the writes the first instruction made
  Arena arena;
} Effects;

// Move forward by one instruction or one step, and say what happened. False at the end.
//
// Of the library's writes, a step keeps only the net effect on the executable's data, on the heap
// and other anonymous memory, and on the stack above the stack pointer at its start.
bool cursor_take_instruction(Cursor *cursor, Effects *effects);
bool cursor_take_step(Cursor *cursor, Effects *effects);
void effects_free(Effects *effects);

// The second half of cursor_take_step, for those who want to look in between.
void cursor_finish_step(Cursor *cursor, Effects *effects);

// A word-sized integer argument of the function that the step called or jumped to. One on the stack
// is read at the cursor.
uint64_t cursor_argument(const Cursor *cursor, const Effects *step, unsigned position);

// ---- Searching

typedef enum { FORWARDS, BACKWARDS } Direction;

typedef struct {
  const uint64_t *breakpoints;
  size_t breakpoint_count;
  const AddressRange *watches; // any write counts, even of the same value
  size_t watch_count;
  uint32_t depth_below; // also stop where the depth is less than this
} Search;

typedef enum {
  FOUND_BREAKPOINT, // the cursor is before the instruction
  FOUND_WRITE,      // going forwards the cursor is just after the write, and backwards just before
  FOUND_DEPTH,      // just after the return, or just before the call
  FOUND_NOTHING,    // at the end, or at time zero
  FOUND_INTERRUPTED // by the progress callback
} FoundKind;

typedef struct {
  FoundKind kind;
  size_t index; // of the breakpoint or the watch
} Found;

// Moves by at least one instruction, to the first place that matches. A write is reported before a
// breakpoint at the same place. Stretches that cannot match are not replayed.
Found cursor_search(Cursor *cursor, Direction direction, const Search *search);

// ---- Changing the past

// Each drops all that was recorded after the cursor, and the program goes on from the changed
// state. What it has done to files is not undone, but it reads the same input again. Other cursors
// must not be beyond this one. They return what prevents the change, in words, or NULL.
const char *cursor_set_register(Cursor *cursor, int index, const void *bytes);
const char *cursor_set_memory(Cursor *cursor, uint64_t address, Text bytes);

// Whether any cursor has been further than this one is, so that a change would drop something that
// the user has seen.
bool cursor_is_in_the_past(const Cursor *cursor);

#endif

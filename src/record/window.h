// One segment of a recording, run again and noted in full, so that it can be walked either way.
//
// Walking needs no emulation: it changes the machine's memory, calls and clocks, and the window's
// copy of the registers. The engine's own registers stay as they are at the window's end.
#ifndef VITRO_RECORD_WINDOW_H
#define VITRO_RECORD_WINDOW_H

#include "record/model.h"

// Exclusive or does and undoes alike.
typedef struct {
  uint64_t flipped;
  uint32_t offset; // of a word in Registers
} RegisterFlip;

typedef struct {
  uint64_t address;
  size_t offset; // in Window.before and Window.after
  uint32_t size;
} WindowWrite;

// Where the notes on an instruction start. They end where those on the next one start.
typedef struct {
  uint32_t flips;
  uint32_t writes;
  uint32_t reads;
  uint32_t calls; // begun or ended
  uint64_t patches;
  uint8_t length;
  InstructionKind kind;
  bool is_own;
} Notes;

typedef struct {
  Recording *recording;
  Machine *machine;
  HistoryPlace place;
  Registers registers;

  uint32_t segment;
  Time start;
  size_t patch_offset; // at the start
  size_t patches_used;
  size_t patch_end;
  bool is_spare_writable;
  bool has_new_flags;  // from the latest patch
  VECTOR(Notes) notes; // one more than the instructions
  VECTOR(RegisterFlip) flips;
  VECTOR(WindowWrite) writes;
  RangeVector reads;
  CallVector calls;
  Buffer before;
  Buffer after;
  uint32_t depth; // at the end
} Window;

// Opens it on the segment, with nothing replayed yet. The struct must not be moved afterwards.
void window_open(Window *window, Recording *recording, uint32_t segment);
void window_close(Window *window);

// Makes these bytes of the machine's memory ready to be read.
void window_bring(Window *window, uint64_t address, size_t size);

// Goes to the start of any segment.
void window_move(Window *window, uint32_t segment);

static inline Time window_end(const Window *window) {
  return window->start + window->notes.count - 1;
}

// The notes on the instruction that starts at `time`, which is before the end.
static inline const Notes *window_notes(const Window *window, Time time) {
  return &window->notes.items[time - window->start];
}

// Replays the rest of the segment, as far as it has been recorded, and stops at the new end.
// Returns false if the instructions did not do what they did when they were recorded.
bool window_extend(Window *window);

// `time` is from the start to the end.
void window_go_to(Window *window, Time time);

// Where in Recording.patches those for the instructions from the present one on start.
size_t window_patch_offset(const Window *window);

#endif

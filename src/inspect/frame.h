// A function's frame: where each variable is, and what each byte of the stack is for.
//
// Offsets count from the canonical frame address, so x86's return address is at minus one word.
// AArch64's arrives in a register, and is saved like any other.
#ifndef VITRO_INSPECT_FRAME_H
#define VITRO_INSPECT_FRAME_H

#include "inspect/code.h"

typedef enum {
  USE_SAVED,
  USE_CANARY,
  USE_VARIABLE,
  USE_SPILL,
  USE_TEMPORARY,
  USE_ARGUMENTS, // of the calls that the function makes
  USE_UNKNOWN,   // the code uses it, and nothing says what for
  USE_ALIGNMENT, // as many of these bytes as it takes to align the stack pointer
  USE_PADDING,
  // These are the caller's.
  USE_RETURN_ADDRESS,
  USE_INCOMING,
  USE_COUNT
} SlotUse;

typedef struct {
  int64_t offset;
  uint64_t size;
  SlotUse use;
  int reg;              // that is saved
  StringVector names;   // of the variables that are ever here
  int64_t start;        // of the whole object, of which this may be a part
  const DataType *type; // of that object, if it is a whole variable
} FrameSlot;

enum { MOST_ARRIVALS = 4 };

typedef struct {
  const ProgramVariable *source;
  Places places;  // those in the frame count from CFA_REGISTER
  bool stays_put; // it has one place through the whole body, whatever the ranges say
  int arrives_in[MOST_ARRIVALS];
  unsigned arrival_count;
  bool arrives_on_stack;
  int64_t arrives_at;
  const Remark *why; // or NULL
} FrameVariable;

// A call that is in the source, and what the optimiser made of it.
typedef struct {
  SourcePosition position;
  const char *text;
} FrameRemark;

typedef struct {
  Program *program;
  const Item *function;
  Code code;
  VECTOR(FrameVariable) variables;
  VECTOR(FrameSlot) slots; // from the lowest up, with no gaps
  VECTOR(FrameRemark) remarks;
  const char *level; // "-O2", or NULL

  uint64_t size; // without the return address
  uint64_t red_zone_size;
  uint64_t totals[USE_COUNT];
  int usual_base; // the register that the instructions count from
  int result;     // its register, or NO_REGISTER
  bool is_leaf;
} Frame;

// The program has a processor.
Frame frame_of(Program *program, const Item *function, Arena *arena);

// The slot that holds the byte at an offset, or NULL.
const FrameSlot *frame_slot_at(const Frame *frame, int64_t offset);

static inline bool slot_has_return_address(const Frame *frame, const FrameSlot *slot) {
  return slot->use == USE_RETURN_ADDRESS ||
         (slot->use == USE_SAVED && slot->reg == frame->program->processor->return_address);
}

// Turns `*offset` into one from `base`, and returns that. If the distance from `base` is not fixed,
// or there is no such pointer, it uses and returns another.
int frame_rebase(const Frame *frame, int base, int64_t *offset);

// The second half of frame_of.
void frame_lay_out_slots(Frame *frame, Arena *arena);

#endif

// What the compiler says of its own work, and no built file holds: what each slot of a frame is
// for, and the optimiser's reasons.
#ifndef VITRO_INSPECT_NOTES_H
#define VITRO_INSPECT_NOTES_H

#include "base/diag.h"
#include "base/map.h"

typedef enum {
  NOTED_VARIABLE,
  NOTED_TEMPORARY,
  NOTED_SPILL,
  NOTED_CANARY,
  NOTED_ARGUMENTS // for the calls that the function makes
} NotedKind;

typedef struct {
  NotedKind kind;
  const char *name; // of a variable
  int64_t offset;   // from the canonical frame address; for arguments, from the stack pointer
  uint64_t size;
} NotedSlot;

typedef VECTOR(NotedSlot) NotedSlots;

// An instruction's operand, as a variable's start plus a number.
typedef struct {
  const char *function;
  SourceLoc loc;
  uint32_t line;
  bool is_access;     // as against an address that is only taken
  const char *symbol; // NULL for a slot of the frame, which has the next two
  int64_t start;
  uint64_t size;
  int64_t addend;
} NotedAddress;

// "'f' not inlined: it is too large" has the subject "f" and the reason "it is too large".
typedef struct {
  SourcePosition position;
  bool is_done; // as against missed
  const char *text;
  const char *subject; // or NULL
  const char *reason;  // or else the text after the subject
  const char *host;    // the function into which the code had been inlined, or NULL
} Remark;

typedef VECTOR(Remark) Remarks;

// Of one unit. A zeroed CompilerNotes is empty and ready.
typedef struct {
  Arena arena;
  Map frames;          // NotedSlots by the function's symbol
  Map inlined_remarks; // Remarks by their host
  bool wants_addresses;
  VECTOR(NotedAddress) addresses; // by line
  Remarks remarks;                // by line, and then in the order of their making
} CompilerNotes;

// The two halves of a driver's Watcher, whose context is a CompilerNotes.
struct McFunction;
void notes_see_function(void *context, const struct McFunction *function);
void notes_see_diagnostics(void *context, Diagnostics *diag, SourceMap *map);

// The index of the first that is on this line of any file, or on a later one.
uint32_t notes_first_remark(const CompilerNotes *notes, uint32_t line);
uint32_t notes_first_address(const CompilerNotes *notes, uint32_t line);

void notes_free(CompilerNotes *notes);

#endif

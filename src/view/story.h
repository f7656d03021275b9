// What a step did, in words: tersely for a table, or as one plain sentence.
#ifndef VITRO_VIEW_STORY_H
#define VITRO_VIEW_STORY_H

#include "debugger/value.h"
#include "record/run.h"

typedef struct Storyteller Storyteller;

Storyteller *storyteller_new(Run *run);
void storyteller_free(Storyteller *teller);

// NULL on a blank machine.
Debuggee *storyteller_debuggee(Storyteller *teller);

typedef struct {
  const char *name;   // "pen.qty", or "[0x4052a0]" for memory outside the stack that has no name
  const char *before; // "unset" for a local that has not been written; NULL if it is not known
  const char *after;
} StoryChange;

// "sum: unset -> 750", or "sum = 750".
const char *change_text(StoryChange change, Arena *arena);

typedef struct {
  const char *instruction; // "mov %rax,-8(%rbp)"
  const char *terse;       // "sum: unset -> 750"; it may be empty
  const char *sentence;    // "stored 750 from %rax in sum, 8 bytes below %rbp."

  // The same without the machine's part in it.
  VECTOR(StoryChange) changes;
  const char *event; // a call, a return or output; or NULL
} Story;

// Moves the cursor forward by a step, or with `by_instruction` by one instruction, fills `effects`,
// and unless `story` is NULL tells of them in `arena`. Returns false at the end. To know which
// variables are still unset, a storyteller must be taken through every step in turn.
bool story_take_step(Storyteller *teller, Cursor *cursor, bool by_instruction, Effects *effects,
                     Story *story, Arena *arena);

// Whether the range is on the stack, and none of it has been written since its function was called.
bool story_is_unset(const Storyteller *teller, AddressRange range);

const char *brief_value(Inquiry *inquiry, Value value);

// "main+39", "libc.so.6+0x2724a" or a number.
const char *story_place_text(Run *run, Time time, uint64_t address, Arena *arena);

// "&pen", "NULL" or a number.
const char *story_pointer_text(Storyteller *teller, Cursor *cursor, uint64_t address, Arena *arena);

// Between quotes, and followed by "..." if it is longer than `longest`.
const char *quoted_briefly(Text text, size_t longest, Arena *arena);

#endif

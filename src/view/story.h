// What a step did, in words: tersely for a table, or as one plain sentence.
#ifndef VITRO_VIEW_STORY_H
#define VITRO_VIEW_STORY_H

#include "record/run.h"

typedef struct Storyteller Storyteller;

Storyteller *storyteller_new(Run *run);
void storyteller_free(Storyteller *teller);

typedef struct {
  const char *instruction; // "mov %rax,-8(%rbp)"
  const char *terse;       // "sum: unset -> 750"; it may be empty
  const char *sentence;    // "stored 750 from %rax in sum, 8 bytes below %rbp."
} Story;

// Moves the cursor forward by a step, or with `by_instruction` by one instruction, fills `effects`,
// and tells of them in `arena`. Returns false at the end. To know which variables are still unset,
// a storyteller must be taken through every step in turn.
bool story_take_step(Storyteller *teller, Cursor *cursor, bool by_instruction, Effects *effects,
                     Story *story, Arena *arena);

#endif

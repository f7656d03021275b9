// The facts of one step, which story.c and story_registers.c gather, and story_words.c tells.
#ifndef VITRO_VIEW_STORY_FACTS_H
#define VITRO_VIEW_STORY_FACTS_H

#include "view/story.h"

typedef struct {
  int index;
  const char *name; // as the instruction has it: "eax"
  const char *before;
  const char *after;
  const char *variable; // that it now holds, or NULL
} RegisterFact;

typedef struct {
  StoryChange change;
  bool is_variable;
} WriteFact;

typedef struct {
  Arena *arena;
  const Effects *effects;
  const Cpu *cpu;
  const Processor *processor;
  const char *sigil; // in front of a register's name
  const char *instruction;
  Effect effect;

  VECTOR(RegisterFact) registers;
  const RegisterFact *stack_pointer; // among them, or NULL
  const char *flags;                 // those that are set, if the instruction is there to set them
  VECTOR(WriteFact) writes;
  uint32_t untold_write_count;
  const char *source;        // the register that is stored, or NULL
  const char *second_source; // that is stored with it, or NULL
  const char *loaded_from;   // a variable, or NULL
  const char *saved_for;     // the caller whose register is pushed, or NULL

  bool asks_own_address;   // by a call of one of i386's thunks
  const char *function;    // that the instruction is in, or NULL
  const char *destination; // of a call, a return or a jump that is taken
  const char *return_address;
  const char *return_place;
  const char *arguments; // of a call of the library; NULL if this is not one
  const char *result;    // of that, of a return or of a system call; or NULL
  const char *landing;   // where the library went on, if not back to the caller
  const char *system_call;
  const char *input;  // or NULL
  const char *output; // or NULL
} StepFacts;

// A step while its facts are gathered.
typedef struct {
  Storyteller *teller;
  Cursor *cursor;
  Arena *arena;
  const Effects *effects;
  StepFacts facts;
  Story *story;
} Telling;

const char *word_text(const Telling *telling, uint64_t bits, unsigned size);
const char *bytes_text(const Telling *telling, const uint8_t *bytes, uint32_t size);

void find_registers(Telling *telling);

// In optimised code a variable may live in a register.
void find_variables_in_registers(Telling *telling, Inquiry *inquiry);

// Sets all but the changes.
void put_into_words(const StepFacts *facts, Story *story);

#endif

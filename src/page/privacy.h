// Keeps the machine's folders and the values of environment variables out of a page.
//
// A program may hold them itself, as with __FILE__ or getenv. They are then shown as asterisks: in
// text, in memory, and in whatever the program's own instructions make of them.
#ifndef VITRO_PAGE_PRIVACY_H
#define VITRO_PAGE_PRIVACY_H

#include "record/run.h"

enum { HIDDEN_BYTE = '*' };

// A zeroed Privacy is ready.
typedef struct {
  Arena arena;
  VECTOR(Text) secrets;
  Map hidden_bytes;          // by address
  uint64_t hidden_registers; // a set as Effect has them
  uint64_t own_registers;    // those written since the last library call
  bool has_told_library;     // a hidden value was passed to it
} Privacy;

void privacy_free(Privacy *privacy);

// Takes the folder of an absolute path, which may follow an option's name, as a secret.
void privacy_add_folder_of(Privacy *privacy, const char *word);

// Takes the folders that the program was built in, and the folders and values that it was started
// with. What the sources spell out is no secret.
void privacy_add_run(Privacy *privacy, Run *run);

// NULL stays NULL.
const char *privacy_text(const Privacy *privacy, Arena *arena, const char *text);

// Takes note of bytes that are no work of the program's own instructions.
void privacy_see_memory(Privacy *privacy, uint64_t address, Text bytes);
void privacy_see_registers(Privacy *privacy, const Cpu *cpu, const Registers *before,
                           const Registers *after, bool hides_characters);

// Takes note of a step, and returns whether its own instruction used anything hidden.
bool privacy_see_step(Privacy *privacy, Run *run, const Cursor *cursor, const Effects *effects);

// Replaces those of the bytes at an address that are hidden.
void privacy_mask(const Privacy *privacy, uint64_t address, uint8_t *bytes, size_t size);

#endif

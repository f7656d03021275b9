// Watching a link: where each section went, and how each relocation was filled.
//
// The functions are called on the thread that runs the link. What they are given lasts for the
// call.
#ifndef VITRO_LINK_OBSERVER_H
#define VITRO_LINK_OBSERVER_H

#include "base/text.h"

// A value is `plus` + A - `minus`, where A is the addend. The letters are the psABIs', such as "S"
// and "P", and `minus` may be NULL.
typedef struct {
  const char *plus;
  const char *minus;
  bool has_addend;
  bool is_plus_paged; // the sum is rounded down to a multiple of 4,096
  bool is_minus_paged;

  // An instruction of a fixed size holds only these bits of the value. Both are zero otherwise.
  uint8_t first_bit;
  uint8_t end_bit;
} LinkFormula;

// One section of one object. Sections of the same object have the same `object.bytes`.
typedef struct {
  const char *file;
  Text object;
  uint32_t index;
} LinkSection;

typedef enum {
  LINK_FILLED,
  LINK_OPEN,           // its symbol is undefined, so the link fails
  LINK_TO_ADDRESS,     // the instruction was rewritten to need no GOT entry
  LINK_TO_TLS_LOCAL,   // or to use a constant offset from the thread pointer
  LINK_TO_TLS_INITIAL, // or to load that offset from the GOT
  LINK_SWALLOWED       // it belonged to a sequence that the one before it rewrote
} LinkOutcome;

typedef struct {
  LinkSection section;
  uint32_t index; // among the section's relocations
  LinkOutcome outcome;
  const char *home;    // the file that defines the symbol, or NULL
  bool is_preemptible; // the loader chooses the definition

  // The rest are zero for an open one.
  uint64_t address;
  LinkFormula formula; // with no `plus` if no value is left to work out
  int64_t addend;
  uint64_t plus;
  uint64_t minus; // before any rounding
  uint64_t value;
  uint64_t slot;  // the GOT entry that it leads through, or zero
  uint64_t thunk; // which a branch goes to, as "T", since its target is too far; or zero
  uint64_t thunk_target;
  uint32_t rewritten_size; // of what was rewritten, from the place on
} LinkRelocation;

// Only sections that get loaded are reported.
typedef struct {
  void *context;
  void (*see_file)(void *context, const char *path); // each input, in the order of the search
  void (*see_section)(void *context, LinkSection section, uint64_t address);
  void (*see_relocation)(void *context, const LinkRelocation *relocation);
} LinkObserver;

// What a type of relocation means before any link: its formula, and the size of its field in bytes.
// Returns false if the linker does not know the machine or the type.
bool link_describe_type(uint16_t machine, uint32_t type, LinkFormula *formula, unsigned *size);

#endif

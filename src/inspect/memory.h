// What a program will have in memory, as far as its file says.
#ifndef VITRO_INSPECT_MEMORY_H
#define VITRO_INSPECT_MEMORY_H

#include "inspect/references.h"
#include "inspect/subject.h"

typedef enum { HOLDS_FUNCTION, HOLDS_VARIABLE, HOLDS_STRING, HOLDS_CONSTANT } OccupantKind;

typedef struct {
  OccupantKind kind;
  const char *name; // a string is its own name; a constant has none
  uint64_t address; // in an object, from the start of its section
  uint64_t size;
  const Item *item;  // NULL for strings and constants
  const char *value; // of a variable with a known type, unless it is zeroed
} Occupant;

// A loaded section, or an object's common symbols, which the linker has yet to place.
typedef struct {
  const char *name;
  const BinarySection *section; // NULL for the common symbols
  char permissions[4];
  bool becomes_read_only; // once the loader has filled it in
  bool is_per_thread;
  uint64_t file_size;
  uint64_t memory_size;
  VECTOR(Occupant) occupants; // from the lowest up
} Region;

typedef struct {
  Program *program;
  VECTOR(Region) regions; // from the highest down
  StringVector libraries;
  const char *loader; // or NULL
  const char *stack_permissions;
  uint32_t hidden_sections;
  uint32_t hidden_symbols;
} MemoryMap;

// Without `has_all`, it leaves out start-up and library code, and the linker's own tables.
MemoryMap memory_map_of(Program *program, bool has_all, Arena *arena);

// "global", "static", "weak" or "common".
const char *item_linkage(const Item *item);

// ---- The way of one symbol from its object to its address

typedef enum {
  FATE_PLACED,
  FATE_NOT_LINKED,
  FATE_DROPPED, // by the linker
  FATE_IN_LIBRARY,
  FATE_REMOVED // by the compiler
} Fate;

typedef struct {
  const char *name;
  Fate fate;
  SourcePosition declared;
  bool was_inlined;

  const char *object; // or NULL
  const char *object_section;
  uint64_t object_offset;

  const Program *program;
  const Item *item; // in the linked program
  uint64_t address; // of the item, or of a library function's stub, or zero
  ReferenceChain chain;
} SymbolStory;

typedef VECTOR(SymbolStory) SymbolStories;

// One for each thing of that name.
SymbolStories stories_of(Subject *subject, const char *name, Arena *arena);

#endif

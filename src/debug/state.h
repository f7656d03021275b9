// What the files of debug/ share.
#ifndef VITRO_DEBUG_STATE_H
#define VITRO_DEBUG_STATE_H

#include "codegen/debug.h"
#include "debug/debug.h"
#include "debug/stream.h"
#include "dwarf/constants.h"

// ---- What is recorded of each function

typedef struct Stretch {
  ObjSymbolId start;
  ObjSymbolId end;
  struct Stretch *next;
} Stretch;

// One copy of a local variable or a label. With neither a list nor an expression it has no place.
typedef struct Variable {
  const Declaration *declaration;
  ObjSymbolId label; // of its location list, or the address of a label
  const Stream *expression;
  struct Variable *next;
} Variable;

// One copy of a function or a block that has code: a function that was emitted, or a block or an
// inlined call somewhere in that.
typedef struct Instance {
  const Declaration *declaration;
  SourceLoc call;
  Stretch *stretches; // in the order of the code
  Variable *variables;
  struct Instance *children;
  struct Instance *next;
} Instance;

typedef struct {
  const Instance *instance;
  const ObjSection *section;
  bool has_code; // one that is never reached may have none
} EmittedFunction;

// ---- Entries, which DWARF calls DIEs

// Where an entry is in .debug_info, or 0 until it is written. Others can refer to it before that.
typedef struct {
  uint32_t offset;
} Anchor;

enum { MOST_ATTRIBUTES = 14 };

// Its tag, whether it has children, and then the name and the form of each attribute.
typedef struct {
  uint16_t words[2 + 2 * MOST_ATTRIBUTES];
  uint32_t count;
  size_t start; // in .debug_info
  uint32_t first_hole;
  uint32_t first_reference;
} OpenEntry;

typedef struct {
  const Anchor *anchor;
  uint32_t offset;
} Reference;

typedef struct TypeEntry TypeEntry;

struct Debug {
  DebugSetup setup;
  Output *output;
  unsigned address_size;
  Arena arena;
  VECTOR(EmittedFunction) functions;

  Stream info;
  Stream abbreviations;
  Stream strings;
  Stream location_lists;
  Stream range_lists;
  Stream scratch; // for one expression at a time

  OpenEntry entry;
  Map abbreviation_codes;
  Map string_labels;
  VECTOR(Reference) references;
  const char *last_path;
  uint32_t last_file;

  Map type_entries;
  VECTOR(TypeEntry *) wanted_types;
  Map array_counts; // by array type: the Anchor of the latest copy of its count
  uint32_t counts_written;
  Map abstract_functions;              // by Declaration: Anchors for it and then its parameters
  VECTOR(const Declaration *) inlined; // the keys of those, in order
  VECTOR(const Variable *) by_local;   // the variables of the scope that is being written
};

// ---- record.c and location.c

void record_function(void *context, const FunctionReport *report);

// Fills in the places of `variables`, which has one for each of the IR function's, or NULL.
void locate_all(Debug *debug, const FunctionReport *report, Variable *const *variables);

// Starts .debug_loclists or .debug_rnglists if it is empty, and returns a label for a new list.
ObjSymbolId start_list(Debug *debug, Stream *lists);

// Both kinds of list have the same entry for code from `start` up to `end`.
void add_offset_pair(Stream *lists, ObjSymbolId base, ObjSymbolId start, ObjSymbolId end);

// ---- entry.c: an entry is opened, gets its attributes, and is closed before the next one opens

// `anchor` may be NULL.
void entry_open(Debug *debug, DwarfTag tag, Anchor *anchor);
void entry_close(Debug *debug, bool has_children);
static inline void end_children(Debug *debug) { stream_byte(&debug->info, 0); }

void entry_flag(Debug *debug, DwarfAttribute name);
void entry_unsigned(Debug *debug, DwarfAttribute name, uint64_t value);
void entry_signed(Debug *debug, DwarfAttribute name, int64_t value);
void entry_value(Debug *debug, DwarfAttribute name, DwarfForm form, ObjValue value);
void entry_block(Debug *debug, DwarfAttribute name, DwarfForm form, const Stream *block);

// These add nothing for NULL, or for no location.
void entry_string(Debug *debug, DwarfAttribute name, const char *string);
void entry_reference(Debug *debug, DwarfAttribute name, const Anchor *anchor);
void entry_position(Debug *debug, SourceLoc loc, bool is_call);

// A label in .debug_str. The string must last.
ObjSymbolId string_label(Debug *debug, const char *string);

// Once every anchor has its offset.
void resolve_references(Debug *debug);

// For the maps whose keys are addresses.
void **slot_by_address(Debug *debug, Map *map, const void *address);

// ---- type.c

// Returns NULL for void. This may write entries, so none may be open.
const Anchor *type_anchor(Debug *debug, const Type *type);

// Writes the type's own entry here, in the open scope, unless it has one already.
void write_type_here(Debug *debug, const Type *type);
void write_wanted_types(Debug *debug);

// The entry for "..." among parameters.
void write_ellipsis(Debug *debug);

// ---- scope.c and macro.c

void write_function(Debug *debug, const Instance *instance);
void write_abstract_functions(Debug *debug);
void write_static(Debug *debug, const Declaration *declaration);

// `lines` is the start of the line table. Returns that of the macros, or 0 if there are none.
ObjSymbolId write_macros(Debug *debug, ObjSymbolId lines);

#endif

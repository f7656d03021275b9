// A built file as its author thinks of it: functions and variables, with their types and places.
//
// Symbols say what exists, and DWARF, where there is any, says the rest. In an object every section
// starts at zero, so a Program gives each an address of its own; all addresses here are those.
#ifndef VITRO_INSPECT_PROGRAM_H
#define VITRO_INSPECT_PROGRAM_H

#include "inspect/build.h"
#include "inspect/lines.h"
#include "inspect/processor.h"
#include "inspect/types.h"

typedef struct {
  uint64_t start;
  uint64_t end;
} AddressRange;

static inline bool range_holds(AddressRange range, uint64_t address) {
  return address >= range.start && address < range.end;
}

static inline bool ranges_overlap(AddressRange a, AddressRange b) {
  return a.start < b.end && b.start < a.end;
}

typedef enum __attribute__((packed)) {
  PLACE_REGISTER,
  PLACE_MEMORY,   // at the register plus `number`, rounded down to `rounding`
  PLACE_INDIRECT, // at the address that is stored there
  PLACE_ADDRESS,  // nowhere: its value is the register plus `number`; with no register, an address
  PLACE_STATIC,   // at the address `number`
  PLACE_THREAD,   // `number` bytes into each thread's own block
  PLACE_CONSTANT, // nowhere: its bits are `number`
  PLACE_COMPUTED  // nowhere, but a debugger can work it out
} PlaceKind;

// Where a variable, or a piece of one, is while the code in `range` runs.
typedef struct {
  PlaceKind kind;
  bool is_lasting; // wherever it is in scope; `range` does not count
  int16_t reg;
  uint32_t piece_offset;
  uint32_t piece_size; // zero for the whole
  int64_t number;
  uint64_t rounding;
  AddressRange range;
} Place;

typedef VECTOR(Place) Places;

typedef struct {
  const char *name;
  const DataType *type;
  SourcePosition declared;
  const char *owner; // the function of a static local; for others, one that was inlined, or NULL
  bool is_parameter;
  Places places; // none if it was optimised away
} ProgramVariable;

typedef struct {
  const char *callee;
  SourcePosition position;
} InlinedCall;

typedef struct {
  VECTOR(ProgramVariable) variables;
  VECTOR(InlinedCall) inlined_calls;
} FunctionScope;

// A function or a variable that has a symbol.
typedef struct {
  const char *name; // as in the source, if that is known
  const BinarySymbol *symbol;
  AddressRange range; // for a common symbol, this starts at zero
  AddressRange cold;  // a function's unlikely part, if gcc has moved that away
  bool is_function;
  bool is_own;                // as against start-up and library code
  const CompilerNotes *notes; // if it has just been compiled

  // From DWARF, if `type` is set.
  const DataType *type; // for a function, that of its result
  SourcePosition declared;
  const char *owner; // the function of a static local
  const char *directory;
  const char *unit; // the name of its source file
  const char *producer;
  void *entry;
} Item;

// gcc gives a function whose convention it has changed a name such as "f.isra.0".
static inline bool item_keeps_convention(const Item *function) {
  return function && function->type && !strchr(function->symbol->name, '.');
}

// A name that the source defines, and that has no symbol.
typedef struct {
  const char *name;
  SourcePosition declared;
  bool was_inlined;
} RemovedItem;

// Bytes that the linker or the loader will fill with the symbol's address plus the addend.
typedef struct {
  uint64_t address;
  int64_t addend;
  const BinarySymbol *symbol; // or NULL
  uint32_t type;
} Hole;

typedef struct {
  uint64_t address;
  const BinarySection *section;
} PlacedSection;

struct Program {
  const char *name;
  Arena arena;
  Binary binary;
  bool is_object;
  const Processor *processor; // or NULL
  SourceLines *lines;         // NULL without debug information
  const char *fault;          // set when damaged DWARF is met, which may be long after the opening

  uint64_t *section_addresses; // by index
  VECTOR(Item) items;          // by address
  VECTOR(RemovedItem) removed;
  VECTOR(Hole) holes; // by address

  // Private.
  VECTOR(PlacedSection) placed;           // by address
  const char *directory;                  // of the last unit
  VECTOR(SourcePosition) function_starts; // by line
  Map types;                              // by entry
  struct Unwinder *unwinder;
};

// Reports to `diag` and returns false if the file is damaged. The file must outlive the program,
// which must not move, and is to be closed in either case.
bool program_open(Program *program, const BuiltFile *file, Diagnostics *diag);
void program_close(Program *program);

// Reports `program->fault`, if there is one, and returns whether all is well.
bool program_check(const Program *program, Diagnostics *diag);

// Whether it names a function that only tells position-independent i386 code where it is.
// Such a one counts as library code. `name` may be NULL.
bool is_address_thunk(const char *name);

uint64_t program_symbol_address(const Program *program, const BinarySymbol *symbol);

// These return NULL if there is none.
const BinarySection *program_section_at(const Program *program, uint64_t address);
const Item *program_item_at(const Program *program, uint64_t address);
const Hole *program_hole_in(const Program *program, AddressRange range);

// What the file holds from an address to the end of its section. It may be empty.
Text program_bytes_at(const Program *program, uint64_t address);

// Reads the pointer that is stored at an address, as it will be once any hole is filled. One into
// another file has `*outside`, and the addend as its target. Returns false if there are no bytes.
bool program_pointer_at(const Program *program, uint64_t address, uint64_t *target,
                        const BinarySymbol **outside);

// The line that made the code at an address in `function`; its path is NULL if that is unknown.
// Paths are relative to the folder that the compiler ran in, where they can be.
SourcePosition program_position_at(Program *program, const Item *function, uint64_t address);

// `path` without `directory`, if it starts with that.
const char *path_within(const char *directory, const char *path);

// The last line before the next function in the same file is defined.
uint32_t program_last_line_of(const Program *program, SourcePosition function);

// The variables of a function and of all its blocks, in the order of the debug information.
FunctionScope program_read_scope(Program *program, const Item *function);

// Finds a type such as "struct item" or "size_t". `near` is offered all the other names.
typedef VECTOR(const DataType *) DataTypes;
DataTypes program_find_types(Program *program, const char *spelling, Suggestion *near);

#endif

// `vitro links`: the holes in a program's objects, and what fills each.
//
// links_holes.c gathers the facts, from the objects, the linker's observer and the linked file.
// links_text.c, links_versus.c and links_json.c only present them.
#ifndef VITRO_VIEW_LINKS_H
#define VITRO_VIEW_LINKS_H

#include "link/observer.h"
#include "view/json.h"
#include "view/view.h"

enum { LINKS_SYMBOL, LINKS_RUN, LINKS_RUN_OPTIONS }; // the view's own options

// How a hole comes to lead to its symbol.
typedef enum {
  ROUTE_ASSEMBLER, // the target is in the same section, so the object has no relocation
  ROUTE_DIRECT,
  ROUTE_THUNK,  // since the target is beyond a branch's reach
  ROUTE_ABSENT, // to a weak symbol that nothing defines
  ROUTE_PLT,
  ROUTE_INDIRECT, // through the PLT, to whichever function a resolver picks
  ROUTE_GOT,
  ROUTE_COPY,
  ROUTE_TO_ADDRESS,
  ROUTE_TO_TLS_LOCAL,
  ROUTE_TO_TLS_INITIAL,
  ROUTE_SWALLOWED,
  ROUTE_LOAD_ADDRESS, // the loader adds it to what the linker worked out
  ROUTE_LOOKUP,       // the loader finds the symbol by name
  ROUTE_OPEN,
  ROUTE_UNLINKED
} Route;

typedef struct {
  const char *name;   // in JSON and under --vs
  const char *filler; // "assembler", "linker", "loader" or NULL
} RouteFacts;

extern const RouteFacts route_facts[];

// The bytes around a hole: its instruction, all of a rewritten sequence, or just the hole in data.
typedef struct {
  Text bytes; // empty if there is no such form
  uint32_t hole;
  uint32_t hole_size; // zero if it is unknown, or gone
  StringVector instructions;
  IndexVector instruction_ends;

  // Where a jump, a call or a rip-relative operand leads, by the disassembler.
  bool has_destination;
  bool counts_from_start; // of the instruction, as on AArch64, and not from its end
  uint64_t origin;
  uint64_t destination;
} HoleForm;

typedef enum { AT_START, AT_END, MOMENT_COUNT } Moment; // of the program's own code

// What a running program has at the place that the loader fills.
typedef struct {
  bool is_known;
  uint64_t value;
  const char *module; // that it points into, or NULL
  const char *name;   // of what it points at, or NULL
} LoadedWord;

typedef struct {
  const char *file;
  const char *section;
  uint64_t offset;
  const char *source; // or NULL
  uint32_t line;
  const char *owner; // the function or variable that it is in, or NULL

  const char *use;    // "call", "address of" and so on
  const char *target; // as people know it: "cost", "table+0x8" or a string
  const char *symbol; // as the relocation has it; NULL for the assembler's
  const char *type;
  bool is_type_unknown; // to the linker, which has the formulas
  int64_t addend;

  Route route;
  const char *home; // the file that defines the symbol, or NULL
  bool is_preemptible;
  bool has_address;
  uint64_t address;
  LinkFormula formula; // with no `plus` if there is none, or it is unknown
  uint64_t plus;
  uint64_t minus;
  uint64_t value;
  uint64_t slot;  // in the GOT, or zero
  uint64_t thunk; // or zero
  uint64_t thunk_target;
  const char *loader_type; // of the loader's relocation for the hole, its slot or its copy; or NULL
  uint64_t loader_place;
  LoadedWord loaded[MOMENT_COUNT];

  HoleForm before;
  HoleForm after;
} LinkHole;

typedef struct {
  VECTOR(LinkHole) holes;
  bool is_linked;
  bool has_failed;
  bool binds_now;
  unsigned address_size;
  StringVector files;      // that the linker searched, in order
  StringVector messages;   // the linker's, if it failed
  uint64_t hidden_count;   // in start-up and library code, and in unwinding tables
  uint64_t unfilled_count; // in dropped sections, or not reached by a link that failed
  const char *ending;      // of the run, or NULL without --run
  uint64_t load_address;
} HoleReport;

// Builds one side, and lists its holes: those for `symbol` only, unless that is NULL. A link that
// fails still gives a report. All of it lives in the request's arena.
ViewStatus find_holes(ViewRequest *request, bool is_versus, const char *symbol, HoleReport *report);

// Runs the program, and takes over the build.
ViewStatus read_loaded_holes(ViewRequest *request, Build *build, HoleReport *report);

// "S + A - P" or "Page(S + A) - Page(P)", or NULL.
const char *hole_formula(Arena *arena, const LinkHole *hole);

// Why it is filled as it is, as a sentence.
const char *hole_reason(Arena *arena, const HoleReport *report, const LinkHole *hole);

void print_holes(ViewRequest *request, const HoleReport *report);
void print_hole_comparison(ViewRequest *request, const HoleReport *first, const HoleReport *second);

// Adds members to the object that is open.
void write_holes(Json *json, Arena *arena, const HoleReport *report);

#endif

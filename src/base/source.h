// Source locations: one 32-bit number names any byte of a unit's files or macro expansions.
//
// Each inclusion of a file takes a run of numbers, one a byte, from the lower half of the range.
// Each expansion of a macro takes a run from the upper half, one a token of its body. A macro's
// arguments keep the locations that they had. Lines and columns are worked out only when asked
// for, and are cached, so one thread uses a map at a time.
#ifndef VITRO_BASE_SOURCE_H
#define VITRO_BASE_SOURCE_H

#include "base/arena.h"
#include "base/text.h"

// Zero is "nowhere". The top bit is never set: the IR uses it for inlined code.
typedef uint32_t SourceLoc;

enum { SOURCE_FIRST_MACRO_LOC = 1 << 30 };

typedef struct SourceMap SourceMap;

typedef struct {
  const char *path; // as #line has it; NULL for "nowhere"
  uint32_t line;    // from 1; zero in text that is not from a file, such as <command-line>
  uint32_t column;  // in bytes, from 1
} SourcePosition;

SourceMap *source_map_new(void);
void source_map_free(SourceMap *map);

// A map for another thread to ask questions of. Nothing may be added to either until it is freed.
SourceMap *source_map_twin(const SourceMap *map);

// Memory that lasts as long as the map, for paths and texts that have no other owner.
Arena *source_arena(SourceMap *map);

// ---- Files

// Returns the location of the text's first byte; byte i is at that location plus i.
// The path and the text must outlive the map. Returns zero when the map is full, at 1 GB of text.
SourceLoc source_add_file(SourceMap *map, const char *path, Text text, SourceLoc included_from);

// What holds from a place in a file up to the next mark, in place of the truth.
typedef struct {
  SourceLoc loc;
  const char *path;
  uint32_t line;           // of `loc`
  SourceLoc included_from; // for a header that line markers say was entered
  bool is_system;
  bool has_no_lines;
} SourceMark;

// The marks of one file are added in order.
void source_add_mark(SourceMap *map, SourceMark mark);

// Makes the relative paths in the marks of the last file start from `folder`.
void source_root_last_file(SourceMap *map, const char *folder);

// A mark that would change nothing at `loc`, which is in a file. This counts lines.
SourceMark source_mark_at(SourceMap *map, SourceLoc loc);

// The #include that brought in the file that `loc` is in, or zero.
SourceLoc source_includer(SourceMap *map, SourceLoc loc);

// ---- Macros

// Describes the body of the macro defined at `loc`, and returns its number. `spellings` has the
// location of each token. Both pointers must outlive the map.
uint32_t source_add_macro(SourceMap *map, const char *name, SourceLoc loc,
                          const SourceLoc *spellings);

// Returns the location of the first token of an expansion; token i is at that location plus i.
// Returns zero when the map is full.
SourceLoc source_add_expansion(SourceMap *map, uint32_t macro, uint32_t token_count, SourceLoc use);

// Forgetting the expansions that nothing refers to, such as those of an #if, saves their memory.
uint32_t source_expansion_count(const SourceMap *map);
void source_forget_expansions(SourceMap *map, uint32_t kept_count);

static inline bool source_is_in_macro(SourceLoc loc) { return loc >= SOURCE_FIRST_MACRO_LOC; }

// One step of a macro trail.
typedef struct {
  const char *name;
  SourceLoc spelling; // the token in the macro's definition
  SourceLoc use;      // the macro's name where it was used, perhaps in another macro
} SourceExpansion;

// `loc` is in a macro.
SourceExpansion source_expansion(SourceMap *map, SourceLoc loc);

// ---- Questions

// The place in a file where the outermost macro was used.
SourceLoc source_use(SourceMap *map, SourceLoc loc);

// Where the user would look: for a token made by a macro, the place that used the macro.
SourcePosition source_position(SourceMap *map, SourceLoc loc);

// Whether the token is written in a system header, even if in a macro that was used elsewhere.
bool source_is_system(SourceMap *map, SourceLoc loc);

// Whether `a` comes before `b` in the preprocessed unit.
bool source_is_before(SourceMap *map, SourceLoc a, SourceLoc b);

// The whole text of the file in which the token is written, and the token's offset in it.
Text source_text(SourceMap *map, SourceLoc loc, size_t *offset);

#endif

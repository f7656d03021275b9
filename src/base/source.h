// Source locations: one 32-bit number names any byte of a unit's files or macro expansions.
#ifndef VITRO_BASE_SOURCE_H
#define VITRO_BASE_SOURCE_H

#include "base/text.h"

// Zero is "nowhere". The top bit is never set: the IR uses it for inlined code.
typedef uint32_t SourceLoc;

typedef struct SourceMap SourceMap;

typedef struct {
  const char *path;
  uint32_t line; // from 1
  uint32_t column;
} SourcePosition;

SourceMap *source_map_new(void);
void source_map_free(SourceMap *map);

// Returns the location of the text's first byte; byte i is at that location plus i.
// The path and the text must outlive the map.
SourceLoc source_add_file(SourceMap *map, const char *path, Text text, SourceLoc included_from);

// Where the user would look: for a token made by a macro, the place that used the macro.
SourcePosition source_position(SourceMap *map, SourceLoc loc);

#endif

// Places in the code as people name them: FUNCTION, LINE, FILE:LINE, FILE:FUNCTION or *ADDRESS.
#ifndef VITRO_DEBUGGER_LOCATION_H
#define VITRO_DEBUGGER_LOCATION_H

#include "debugger/value.h"

typedef struct {
  VECTOR(uint64_t) addresses; // running ones; several where code was inlined or copied
  const char *path;           // of the first; NULL if it has no line
  uint32_t line;
} Location;

// A function means the start of its body, and a line without code the next that has some. A bare
// line is in `default_path`, or if that is NULL in the file of the inquiry's frame. Libraries are
// known only once they have been loaded, as they have at step 0. A failure is in `inquiry->error`.
Location location_find(Inquiry *inquiry, const char *text, const char *default_path);

// The same, but only the path and the line: as it was typed, or where the function is declared.
SourcePosition location_position(Inquiry *inquiry, const char *text, const char *default_path);

// Moves the inquiry's cursor forward to the location, unless it is there already. Returns false if
// the program never gets there.
bool location_reach(Inquiry *inquiry, const Location *location);

#endif

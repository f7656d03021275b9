// Where in the source the code at an address came from, by a built file's own DWARF.
#ifndef VITRO_INSPECT_LINES_H
#define VITRO_INSPECT_LINES_H

#include "inspect/binary.h"

typedef struct SourceLines SourceLines;

typedef struct {
  const char *path;     // NULL if no row of the line table covers the address
  const char *function; // the innermost, which may be inlined, or NULL
  uint32_t line;
  uint32_t column;
  uint32_t discriminator;
  bool is_statement; // a debugger may stop here
  bool ends_prologue;
} LinePlace;

// Holds from its address up to the next one's. `order` keeps those at one address in order.
typedef struct {
  uint64_t address;
  uint32_t order;
  LinePlace place;
} PlaceRow;

typedef VECTOR(PlaceRow) PlaceRows;

// Returns NULL if the file has no debug information. Nothing but the file itself is read.
SourceLines *source_lines_open(const Binary *binary);
void source_lines_close(SourceLines *lines);

// The strings last until the lines are closed.
LinePlace source_lines_find(SourceLines *lines, const BinarySection *section, uint64_t address);

// The whole line table, by address. Its places have no function.
const PlaceRows *source_lines_rows(SourceLines *lines);

// libdw's handle, a `Dwarf *`, with an object's relocations applied. To keep an object's sections
// apart, its addresses are the Binary's plus source_lines_shift.
void *source_lines_dwarf(const SourceLines *lines);
uint64_t source_lines_shift(const SourceLines *lines, const BinarySection *section);

#endif

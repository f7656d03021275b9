// What the files of dwarf/ share.
#ifndef VITRO_DWARF_STATE_H
#define VITRO_DWARF_STATE_H

#include "dwarf/constants.h"
#include "dwarf/dwarf.h"

// A place in a procedure, and where the CFA instructions that hold from there on start.
typedef struct {
  ObjSymbolId label;
  uint32_t program_offset;
} CfiStep;

// Its steps run from its start to its end, and up to the first step of the next procedure.
typedef struct {
  CfiTraits traits;
  uint32_t first_step;
  SourceLoc loc;
} CfiProcedure;

// A procedure is open in one section, and others may be open in other sections at the same time.
typedef struct {
  CfiProcedure procedure;
  const ObjSection *section;
  VECTOR(CfiStep) steps;
  Buffer program;
  int64_t cfa_offset;
  VECTOR(int64_t) remembered_offsets;
} OpenProcedure;

typedef struct {
  VECTOR(OpenProcedure) open; // those past `open_count` are spare, and keep their memory
  uint32_t open_count;
  VECTOR(CfiProcedure) procedures;
  VECTOR(CfiStep) steps;
  Buffer program;
  bool omits_eh_frame;
  bool has_debug_frame;
} Frames;

typedef struct {
  LineRow row;
  ObjSymbolId label;
} PlacedRow;

typedef struct {
  VECTOR(LineFile) files; // by number; one with a NULL name is not defined
  VECTOR(PlacedRow) rows;
} Lines;

struct Dwarf {
  Object *object;
  Frames frames;
  Lines lines;
  unsigned version;
};

void frames_write(Dwarf *dwarf);
void frames_free(Frames *frames);
void lines_write(Dwarf *dwarf);

// A unit of a DWARF section starts with its length, which the second call fills in.
size_t dwarf_begin_length(Object *object);
void dwarf_end_length(Object *object, size_t start);

#endif

// The emitter's record of points in the code; see debug.h.
#ifndef VITRO_CODEGEN_POINTS_H
#define VITRO_CODEGEN_POINTS_H

#include "codegen/debug.h"

// In an object it has its label from the start. In text, the label and the line's directive are put
// in at the end: lines cannot be looked up while the preprocessor is still running.
typedef struct {
  ObjSymbolId label;
  SourceLoc loc; // in the source; 0 if it starts no row
  uint32_t text_offset;
  bool starts_function : 1;
  bool ends_prologue : 1;
} Point;

typedef struct {
  Map numbers;
  StringVector paths; // from file 1 on
} FileNumbers;

typedef struct {
  VECTOR(Point) points;
  void (*observer)(void *context, const FunctionReport *report);
  void *context;
  LineSource source;
  FileNumbers files;
} Points;

// The work for one function.
typedef struct {
  const McFunction *function;
  CodePoint first;
  VECTOR(SourceLoc) locs;
  IndexVector states; // from each point on
  bool is_past_prologue;
} PointWriter;

PointWriter start_points(Emitter *emitter, const McFunction *function);

// Comes before each instruction is written.
void note_point(Emitter *emitter, PointWriter *writer, const McInst *inst);

// `symbols` has those of the function's globals that the code refers to.
void finish_points(Emitter *emitter, PointWriter *writer, ObjSymbolId symbol,
                   const ObjSymbolId *symbols);

void free_points(Points *points);

#endif

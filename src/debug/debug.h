// Debug information for C: a unit's types, variables, scopes and macros, as DWARF 5.
//
// While functions are emitted, the parser is still running, so only their shapes are recorded.
// Everything is written at the end, when the types are complete and lines can be looked up.
#ifndef VITRO_DEBUG_DEBUG_H
#define VITRO_DEBUG_DEBUG_H

#include "c/parse.h"
#include "codegen/codegen.h"

typedef struct Debug Debug;

typedef struct {
  const CodeOptions *code;
  Standard standard;
  bool lists_unused_types;
  bool omits_columns;
  const StringVector *prefix_maps; // OLD=NEW
  Preprocessor *pp;
  Parser *parser;
  SourceMap *map;
  Emitter *emitter;
  const char *directory; // that relative paths start from; NULL for the working directory
} DebugSetup;

// Comes before the first function is emitted.
Debug *debug_new(const DebugSetup *setup);

// Writes all the sections. It comes after all code and data, and before emitter_finish.
void debug_write(Debug *debug);
void debug_free(Debug *debug);

#endif

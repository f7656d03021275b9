// One C unit's way from tokens to the emitter, spread over threads.
#ifndef VITRO_DRIVER_COMPILE_H
#define VITRO_DRIVER_COMPILE_H

#include "codegen/codegen.h"
#include "driver/options.h"
#include "driver/watcher.h"

typedef struct {
  const Options *options;
  Parser *parser;
  Emitter *emitter;
  Diagnostics *diag;      // the parser's
  Diagnostics *back_diag; // the emitter's; all later stages report here too, in source order
  Buffer *printed;        // for the IR that the user has asked to see
  const Watcher *watcher; // or NULL
} Compilation;

// Parses the whole unit and emits all of it. Only emitter_finish is left to do.
void compile_unit(const Compilation *compilation);

#endif

// One C unit's way from tokens to the emitter, spread over threads.
#ifndef VITRO_DRIVER_COMPILE_H
#define VITRO_DRIVER_COMPILE_H

#include "debug/debug.h"
#include "driver/leaves.h"
#include "driver/options.h"
#include "driver/watcher.h"

typedef struct {
  const Options *options;
  Parser *parser;
  Emitter *emitter;
  Diagnostics *diag;           // the parser's
  Diagnostics *back_diag;      // the emitter's; all later stages report here too, in source order
  Buffer *printed;             // for the IR that the user has asked to see
  const Watcher *watcher;      // or NULL
  Text profile;                // to use, or empty
  const char *missing_profile; // the path of one that was to be used, or NULL
  const char *profile_path;    // for the program to write, or NULL
  const Leaves *leaves;        // or NULL
} Compilation;

// Parses the whole unit and emits all of it. Only emitter_finish is left to do. Returns whether the
// unit has a top-level asm.
bool compile_unit(const Compilation *compilation);

// The two halves of the same, for the units of a whole program. The first needs no emitter, and
// returns the optimiser that holds the lowered functions. The second emits those from `first` up to
// `end` that are wanted, and then `variables`.
Optimiser *lower_unit(const Compilation *compilation);
void emit_optimised(const Compilation *compilation, Optimiser *optimiser, uint32_t first,
                    uint32_t end, const GlobalList *variables);

// Returns NULL without -g. `directory` is as in DebugSetup.
Debug *start_debug_information(const Compilation *compilation, Preprocessor *pp, SourceMap *map,
                               const char *directory);

#endif

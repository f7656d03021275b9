// The optimiser's front door. Above -O0 it stands between lowering and code generation.
//
//   optimiser_add      each function as it is lowered, in source order
//   optimiser_run      once, after the parse: the passes that look across functions
//   optimiser_finish   each function that is wanted, on any thread: the passes that shape its loops
//                      and lay it out
//
// The results do not depend on the number of threads.
#ifndef VITRO_OPT_OPT_H
#define VITRO_OPT_OPT_H

#include "base/buffer.h"
#include "base/diag.h"
#include "ir/ir.h"

typedef struct Optimiser Optimiser;

// What the optimiser is to say about its work. Zeroed, it says nothing.
typedef struct {
  bool remarks_done;        // -fopt-info, -fopt-info-optimized
  bool remarks_missed;      // -fopt-info-missed
  const char *remarks_from; // if not NULL, only the passes whose names start so
  const char *print_after;  // a pass, "all", or NULL
} OptReporting;

// Whether `print_after` may have this value.
bool optimiser_has_pass(const char *name);

// Each function follows its own options, and may come from any unit of a whole program.
Optimiser *optimiser_new(OptReporting reporting);
void optimiser_free(Optimiser *optimiser);

// Keeps a compact copy, so the function's arena may be used again at once. The names of its slots
// must outlive the optimiser. One thread calls this at a time; functions are numbered from 0,
// and of two bodies for one global, the later counts.
void optimiser_add(Optimiser *optimiser, IrFunction *function);

// After the parse: returns a function that added code or the unit's data refers to, and that has no
// body here, each one once, or NULL when there is none for now. So an inline function need not be
// lowered until then.
Global *optimiser_next_missing(Optimiser *optimiser, const GlobalList *globals);

uint32_t optimiser_function_count(const Optimiser *optimiser);
IrFunction *optimiser_body(const Optimiser *optimiser, uint32_t index);

// After the last function, either of these may come. The first makes the program write a profile to
// `path`. The second takes one in which optimiser_profile_fault finds nothing wrong.
void optimiser_count_runs(Optimiser *optimiser, const char *path);
void optimiser_use_profile(Optimiser *optimiser, Text profile, Diagnostics *diag);
const char *optimiser_profile_fault(Text profile);

// Remarks and errors go to `diag`, and IR that was asked for to `printed`. The code may come to
// refer to new discardable data, with ids after those of `globals`, which lasts as long as the
// optimiser.
void optimiser_run(Optimiser *optimiser, const GlobalList *globals, Diagnostics *diag,
                   Buffer *printed);

// False for a discardable function that no code or data of the unit can still refer to, as when
// every call was inlined. The others may be finished at once, with no need to wait for
// emitter_next_wanted.
bool optimiser_is_wanted(const Optimiser *optimiser, uint32_t index);

// Whether the global may still be referred to, and whether by a direct call.
bool optimiser_wants(const Optimiser *optimiser, const Global *global);
bool optimiser_is_called(const Optimiser *optimiser, const Global *global);

// Those given to optimiser_run, and then its own.
const GlobalList *optimiser_globals(const Optimiser *optimiser);

// Returns the function, ready for code generation, using `arena`. Call it once for each.
IrFunction *optimiser_finish(Optimiser *optimiser, uint32_t index, Arena *arena, Diagnostics *diag,
                             Buffer *printed);

#endif

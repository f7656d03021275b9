// From a view's command line to a program that is ready to be recorded, or to a saved recording.
#ifndef VITRO_VIEW_RUN_OPEN_H
#define VITRO_VIEW_RUN_OPEN_H

#include "record/run.h"
#include "view/view.h"

// Every view that runs the program has these three in its table, one after another:
// `[OPTION_RUN] = RUN_OPTIONS`, with RUN_OPTION_COUNT places kept for them.
enum { RUN_OPTION_LIMIT, RUN_OPTION_ASLR, RUN_OPTION_ENVIRONMENT, RUN_OPTION_COUNT };

// clang-format off
#define RUN_OPTIONS                                                                                \
  {"--limit", "N", "stop after so many steps; 0 is no limit"},                                     \
  {"--aslr", "N", "move the stack, the heap, the libraries and a PIE by this seed"},               \
  {"--env", "NAME=VALUE", "put this in the program's environment, which is otherwise empty"}
// clang-format on

typedef struct {
  size_t first_option; // where RUN_OPTIONS are in the view's table
  uint64_t default_limit;
  bool is_versus;     // run the other side of --vs
  bool shows_output;  // the program writes to Vitro's own streams as it runs
  bool shows_prompts; // the same, but all to standard error
  const Text *input;  // what it reads; NULL for Vitro's own input
} RunWishes;

// Builds the inputs and loads the program, or loads a recording. Nothing is executed yet. The run
// is to be closed whatever the status.
//
// From then on, long work shows its progress on a terminal, and Ctrl-C stops that work instead of
// Vitro: see ProgressCallback.
ViewStatus view_open_run(ViewRequest *request, RunWishes wishes, Run *run);

// The same for a run whose `build` is there already.
ViewStatus view_start_run(ViewRequest *request, RunWishes wishes, Run *run);

// The value of --limit, or the default.
ViewStatus view_step_limit(ViewRequest *request, RunWishes wishes, uint64_t *limit);

// Both are for work that the functions above know nothing of. The second shows progress, and
// returns false after a Ctrl-C.
void view_watch_progress(Recording *recording);
bool view_may_continue(Time reached);

// To be called after long work, and before printing: removes the line that shows progress, and
// forgets a Ctrl-C. Returns whether there was one.
bool view_end_progress(void);

#endif

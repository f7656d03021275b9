// A way to see what a job does, for the views. Watching changes nothing that the job makes.
#ifndef VITRO_DRIVER_WATCHER_H
#define VITRO_DRIVER_WATCHER_H

#include "codegen/codegen.h"

// A job calls its watcher from one thread at a time.
typedef struct {
  void *context;

  // Each function just before it is emitted, with its frame laid out.
  void (*see_function)(void *context, const McFunction *function);

  // The unit's records just before they become text. The watcher may take some out.
  void (*see_diagnostics)(void *context, Diagnostics *diag, SourceMap *map);
} Watcher;

#endif

// What each thread is working on, so that the report of an internal error can say so.
//
// Nothing else reads it, and it has no effect on any output. A stage that changes it puts the outer
// one back when it ends, so the names that it points to are always alive.
#ifndef VITRO_BASE_ACTIVITY_H
#define VITRO_BASE_ACTIVITY_H

#include "base/text.h"

// Any field may be empty.
typedef struct {
  const char *stage; // such as "parsing"
  const char *pass;
  Text function;
  const char *file;
} Activity;

extern _Thread_local Activity current_activity;

// Begins a stage within the current file, and returns the activity to go back to.
static inline Activity activity_begin(const char *stage, Text function) {
  Activity outer = current_activity;
  current_activity = (Activity){.stage = stage, .function = function, .file = outer.file};
  return outer;
}

static inline Activity activity_begin_file(const char *stage, const char *file) {
  Activity outer = current_activity;
  current_activity = (Activity){.stage = stage, .file = file};
  return outer;
}

static inline void activity_go_on(const char *stage) { current_activity.stage = stage; }
static inline void activity_end(Activity outer) { current_activity = outer; }

#endif

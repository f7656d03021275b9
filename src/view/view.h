// What every view is given, and what it provides to the `vitro` command.
#ifndef VITRO_VIEW_VIEW_H
#define VITRO_VIEW_VIEW_H

#include "inspect/build.h"
#include "target/target.h"

typedef enum { VIEW_DONE, VIEW_FAILED, VIEW_BAD_USAGE } ViewStatus; // the exit statuses

typedef struct {
  const char *name;
  const char *value_name; // NULL if it takes no value
  const char *help;
} ViewOption;

typedef struct {
  Arena *arena; // lasts until the view's text has been written
  Diagnostics *diag;
  Buffer *out;

  BuildRequest build;        // the inputs and the compiler's options
  const char *versus;        // the text of --vs, or NULL
  StringVector versus_words; // the words of `build`, and then those of --vs
  bool as_json;
  bool shows_all;
  AsmSyntax syntax;
  const char **values;            // for each of the view's own options: its value, "" or NULL
  StringVector *all_values;       // for each: every value given, in order
  IndexVector option_order;       // which of them each of those values was for
  StringVector program_arguments; // the words after "--"
} ViewRequest;

typedef struct {
  const char *name;
  const char *summary;
  const char *examples[3]; // the words after "vitro NAME"; `vitro --help` shows the first
  const ViewOption *options;
  size_t option_count;
  ViewStatus (*show)(ViewRequest *request);
  bool runs_program; // so it takes arguments after "--"
  bool has_no_versus;
} View;

extern const View explain_view;
extern const View debug_view;
extern const View frames_view;
extern const View layout_view;
extern const View links_view;
extern const View trace_view;

// Builds the inputs as `request->build` says, or with `is_versus` the other side of --vs.
// The build is to be freed whatever the status.
ViewStatus view_build(ViewRequest *request, bool is_versus, Build *build);

// The same, and opens the result. The subject is to be freed whatever the status.
struct Subject;
ViewStatus view_open(ViewRequest *request, bool is_versus, struct Subject *subject);

// Reports an error and returns the status.
ViewStatus view_fail(ViewRequest *request, ViewStatus status, const char *format, ...)
    PRINTF_LIKE(3, 4);

// Refuses an output that would replace an input.
ViewStatus view_spare_input(ViewRequest *request, const char *input, const char *output);

// Reads an option's value, and leaves `*number` as it is if there is none.
ViewStatus view_take_number(ViewRequest *request, size_t option, const char *name,
                            uint64_t *number);

// Returns the exit status.
int view_main(int argc, char **argv);

#endif

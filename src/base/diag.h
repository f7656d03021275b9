// Diagnostics: errors, warnings and notes, collected as records and printed when a job ends.
//
// A zeroed list touches neither the source map nor the terminal, so a worker thread can keep a
// list of its own, and lists are joined in an order that does not depend on timing. A unit's list
// is configured, and applies the options and pragmas to each record as it arrives or is joined.
#ifndef VITRO_BASE_DIAG_H
#define VITRO_BASE_DIAG_H

#include <stdarg.h>

#include "base/buffer.h"
#include "base/source.h"
#include "base/vector.h"
#include "base/warning.h"

typedef enum {
  SEVERITY_NOTE,   // about the record before it, and dropped with that
  SEVERITY_REMARK, // a note that stands alone
  SEVERITY_WARNING,
  SEVERITY_PEDANTIC, // a warning that the standard requires: an error under -pedantic-errors
  SEVERITY_ERROR,
  SEVERITY_FATAL // an error after which nothing more is recorded
} Severity;

typedef struct {
  Severity severity;
  Warning warning;
  SourceLoc loc;
  char *message;
} Diagnostic;

typedef enum { COLOR_AUTO, COLOR_NEVER, COLOR_ALWAYS } ColorChoice;

// A zeroed DiagOptions holds the defaults.
typedef struct {
  WarningOptions warnings;
  ColorChoice color;
  bool hides_source; // -fno-diagnostics-show-caret
  bool hides_option; // -fno-diagnostics-show-option
  bool hides_column; // -fno-show-column
} DiagOptions;

typedef struct DiagPragmas DiagPragmas;

// A zeroed Diagnostics is empty and ready.
typedef struct {
  VECTOR(Diagnostic) records;
  uint32_t error_count;
  bool has_stopped; // by a fatal error or by the limit on errors: the job may as well end
  bool dropped_last;
  bool is_unwanted[WARNING_COUNT];
  const DiagOptions *options;
  SourceMap *map;
  DiagPragmas *pragmas;
} Diagnostics;

// Takes one word of the command line: what warning_parse_option takes, -fdiagnostics-... and kin.
WarningOptionResult diag_parse_option(DiagOptions *options, const char *option);

// Both pointers must outlive the list. `map` may be NULL.
void diag_configure(Diagnostics *diag, const DiagOptions *options, SourceMap *map);

// With no location, the message follows the program's name.
void diag_error(Diagnostics *diag, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_fatal(Diagnostics *diag, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_warning(Diagnostics *diag, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_note(Diagnostics *diag, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_remark(Diagnostics *diag, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);

// Named warnings. Like diag_warning, they are silent in system headers and those headers' macros.
void diag_warn(Diagnostics *diag, Warning warning, SourceLoc loc, const char *format, ...)
    PRINTF_LIKE(4, 5);
void diag_pedantic(Diagnostics *diag, Warning warning, SourceLoc loc, const char *format, ...)
    PRINTF_LIKE(4, 5);

void diag_report(Diagnostics *diag, Severity severity, Warning warning, SourceLoc loc,
                 const char *format, va_list arguments) PRINTF_LIKE(5, 0);

// False if the warning is off everywhere so far, so that the work of looking for it can be saved.
static inline bool diag_wants(const Diagnostics *diag, Warning warning) {
  return !diag->is_unwanted[warning];
}

// ---- #pragma GCC diagnostic, on a configured list. Each holds for the places after `loc`.

typedef enum { TREAT_AS_IGNORED, TREAT_AS_WARNING, TREAT_AS_ERROR } Treatment;

void diag_pragma_push(Diagnostics *diag);
void diag_pragma_pop(Diagnostics *diag, SourceLoc loc);

// Returns false if `option`, such as "-Wunused", is not a warning that gcc knows.
bool diag_pragma_treat(Diagnostics *diag, SourceLoc loc, const char *option, Treatment treatment);

// ---- The end of a job

// Moves all records of `from` to the end of `diag`.
void diag_take(Diagnostics *diag, Diagnostics *from);

// Appends the records as text and drops them. `map` may be NULL if none has a location.
void diag_render(Diagnostics *diag, SourceMap *map, Buffer *out);

// The same, to standard error.
void diag_print(Diagnostics *diag, SourceMap *map);
void diag_free(Diagnostics *diag);

#endif

// Diagnostics: errors, warnings and notes, collected as records and printed when a job ends.
//
// Recording touches neither the source map nor the terminal, so a worker thread can keep a list
// of its own, and lists are joined in an order that does not depend on timing.
#ifndef VITRO_BASE_DIAG_H
#define VITRO_BASE_DIAG_H

#include "base/source.h"
#include "base/vector.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
  Severity severity;
  SourceLoc loc;
  char *message;
} Diagnostic;

// A zeroed Diagnostics is empty and ready.
typedef struct {
  VECTOR(Diagnostic) records;
  uint32_t error_count;
} Diagnostics;

// With no location, the message follows the program's name.
void diag_error(Diagnostics *diag, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_warning(Diagnostics *diag, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_note(Diagnostics *diag, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);

// Moves all records of `from` to the end of `diag`.
void diag_take(Diagnostics *diag, Diagnostics *from);

// Prints the records to standard error and drops them. `map` may be NULL if none has a location.
void diag_print(Diagnostics *diag, SourceMap *map);
void diag_free(Diagnostics *diag);

#endif

// Named warnings, and the options that turn them on, off or into errors.
//
// As in gcc, an option that names a warning beats any that names its group, in either order.
#ifndef VITRO_BASE_WARNING_H
#define VITRO_BASE_WARNING_H

#include "base/text.h"
#include "base/warning_list.h"

typedef enum {
  WARN_ALWAYS, // a warning with no name, which only -w silences
#define X(identifier, name, group) WARN_##identifier,
  WARNINGS(X)
#undef X
      WARNING_COUNT,
  // For the last column of the list alone.
  WARN_ON_REQUEST,
  WARN_ALL_OR_PEDANTIC,
  WARN_UNUSED_AND_EXTRA
} Warning;

typedef enum { CHOICE_UNSET, CHOICE_NO, CHOICE_YES } Choice;

// A zeroed WarningOptions holds the defaults.
typedef struct {
  uint8_t enabled[WARNING_COUNT];  // a Choice: -Wname, -Wno-name
  uint8_t is_error[WARNING_COUNT]; // a Choice: -Werror=name, -Wno-error=name
  uint8_t level[WARNING_COUNT];    // from -Wname=N, else zero
  bool is_silent;                  // -w
  bool all_are_errors;             // -Werror
  bool pedantic_are_errors;        // -pedantic-errors
  bool covers_system_headers;      // -Wsystem-headers
  uint32_t max_errors;             // -fmax-errors, -Wfatal-errors; zero means no limit
} WarningOptions;

typedef enum {
  WARNING_OPTION_TAKEN,
  WARNING_OPTION_UNKNOWN, // a -W option that gcc refuses too
  WARNING_OPTION_OTHER    // not about warnings; -Wl, -Wa, and -Wp, are among these
} WarningOptionResult;

// Takes one word of the command line: -W..., -w, -pedantic, -pedantic-errors or -fmax-errors=N.
WarningOptionResult warning_parse_option(WarningOptions *options, const char *option);

// For an unknown option: the nearest name, without its "-W", or an empty text.
Text warning_suggest(const char *option);

// The name after -W; empty for WARN_ALWAYS.
const char *warning_name(Warning warning);

// Returns false unless gcc knows the name, which may have a value. `*warning` is WARNING_COUNT for
// a warning that Vitro never gives.
bool warning_find(Text name, Warning *warning);

// Whether turning `group` on turns `warning` on, directly or through other groups.
bool warning_is_in_group(Warning warning, Warning group);

bool warning_is_enabled(const WarningOptions *options, Warning warning);

// CHOICE_UNSET if no -Werror= or -Wno-error= names the warning or a group of it.
Choice warning_error_choice(const WarningOptions *options, Warning warning);

#endif

// The options of gcc that need no action, and those that Vitro refuses.
#ifndef VITRO_DRIVER_OPTION_LISTS_H
#define VITRO_DRIVER_OPTION_LISTS_H

#include "base/diag.h"
#include "target/target.h"

// Lists for text_is_among. A name that starts with "-f" or "-m" covers its "no-" form too.
typedef struct {
  // These cannot change what a program means, or allow more than Vitro does anyway.
  const char *harmless;
  // Real options that Vitro lacks. Their "no-" form is taken, unless it is listed itself.
  const char *lacking;
} OptionLists;

extern const OptionLists general_options;

// Those that start with "-m".
OptionLists machine_options(const Target *target);

typedef enum { OPTION_UNLISTED, OPTION_HARMLESS, OPTION_LACKING } Listing;

Listing look_up_option(Arena *arena, const OptionLists *lists, const char *word);

// Returns NAME for "-fno-NAME" and "-mno-NAME", and otherwise NULL.
const char *negated_name(const char *word);

void refuse_lacking(Diagnostics *diag, const char *word);
void refuse_unknown(Diagnostics *diag, const char *word);

#endif

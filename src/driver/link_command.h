// Turns gcc's linking options into the linker's own command line.
#ifndef VITRO_DRIVER_LINK_COMMAND_H
#define VITRO_DRIVER_LINK_COMMAND_H

#include "driver/installation.h"

// Starts with the linker's path. `objects` has an entry for each of the options' inputs: the word
// that stands for a source's object, or NULL. A missing C library is reported to `diag`.
StringVector link_command(Options *options, const Installation *installation, const char *output,
                          const char *const *objects, Diagnostics *diag);

#endif

// Where a unit's profile is, and reading it.
#ifndef VITRO_DRIVER_PROFILE_H
#define VITRO_DRIVER_PROFILE_H

#include "base/file.h"
#include "driver/options.h"

// `object` is the path of the unit's own output, or NULL if it has none.
const char *profile_path(Options *options, const char *source, const char *object);

// Returns false, leaving `*profile` empty, if there is no such file.
bool profile_read(const char *path, FileContents *profile, Diagnostics *diag);

#endif

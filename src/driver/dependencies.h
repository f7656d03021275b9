// The make rules of the -M options.
#ifndef VITRO_DRIVER_DEPENDENCIES_H
#define VITRO_DRIVER_DEPENDENCIES_H

#include "driver/options.h"

// Escapes what make would not read as part of a file's name.
const char *quoted_for_make(Arena *arena, const char *path);

// Appends the rule for one unit. `default_target` serves if no -MT or -MQ gave one.
void dependencies_print(const DependencyOptions *options, const char *default_target,
                        const DependencyVector *files, Buffer *out);

#endif

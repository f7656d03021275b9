// The make rules of the -M options.
#ifndef VITRO_DRIVER_DEPENDENCIES_H
#define VITRO_DRIVER_DEPENDENCIES_H

#include "driver/options.h"

// Appends the rule for one unit. `default_target` serves if no -MT or -MQ gave one.
void dependencies_print(const DependencyOptions *options, const char *default_target,
                        const DependencyVector *files, Buffer *out);

#endif

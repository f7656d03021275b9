// gcc's --completion=, through which a shell asks for the options that start with some text.
#ifndef VITRO_DRIVER_COMPLETION_H
#define VITRO_DRIVER_COMPLETION_H

#include "base/arena.h"
#include "base/buffer.h"

// Appends one option a line. It offers those that have an effect, not all that are accepted.
void complete_option(Arena *arena, const char *start, Buffer *out);

#endif

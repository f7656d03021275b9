// Taking apart the words of a command line and of the environment, and making names from them.
#ifndef VITRO_DRIVER_WORDS_H
#define VITRO_DRIVER_WORDS_H

#include "base/vector.h"

// There is a part on each side of every separator, though it may be empty.
StringVector split_list(Arena *arena, const char *list, char separator);

// Replaces the suffix of the path's last part, or adds one.
const char *with_suffix(Arena *arena, const char *path, const char *suffix);

#endif

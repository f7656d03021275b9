// Numbers, positions and lists as the views spell them.
#ifndef VITRO_VIEW_WORDS_H
#define VITRO_VIEW_WORDS_H

#include "base/source.h"
#include "base/vector.h"

// "cost.c:3", or NULL for a position that is not known.
const char *position_text(Arena *arena, SourcePosition position);

const char *decimal_text(Arena *arena, uint64_t number);
const char *address_text(Arena *arena, uint64_t address);

// "1 function", "2 functions".
const char *counted(Arena *arena, uint64_t count, const char *noun);

// Returns `list` with `item` added after the separator. Either may be NULL.
const char *joined(Arena *arena, const char *list, const char *separator, const char *item);

const char *all_joined(Arena *arena, const StringVector *items, const char *separator);

#endif

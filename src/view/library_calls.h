// The arguments and results of calls of the C library, whose types no debug information gives.
#ifndef VITRO_VIEW_LIBRARY_CALLS_H
#define VITRO_VIEW_LIBRARY_CALLS_H

#include "view/story.h"

// "scanf" for "__isoc99_scanf", as which the C library's headers rename it.
const char *plain_library_name(const char *symbol);

// The function that starts at the cursor, which may be a PLT entry: "printf", or else its address.
const char *callee_name(Run *run, const Cursor *cursor, Arena *arena);

// With the cursor at the function's start. For one that is not known, "...".
const char *library_arguments(Storyteller *teller, Cursor *cursor, const char *name, Arena *arena);

// With the cursor just after its return. NULL if it has none, or is not known.
const char *library_result(Storyteller *teller, Cursor *cursor, const char *name, Arena *arena);

#endif

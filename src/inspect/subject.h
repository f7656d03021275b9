// What a view looks at: the linked program if there is one, and otherwise each of the objects.
#ifndef VITRO_INSPECT_SUBJECT_H
#define VITRO_INSPECT_SUBJECT_H

#include "inspect/program.h"

// A zeroed Subject may be freed.
typedef struct Subject {
  Build build;
  Program *programs;
  uint32_t program_count;
} Subject;

// Opens the files of `subject->build`. Returns false after reporting a damaged one.
bool subject_open(Subject *subject, Diagnostics *diag);

// Gives the items of a program, which is one of the build's files, the compiler's notes on them.
void attach_notes(const Build *build, Program *program, const BuiltFile *file);

// Reports any damage that has been met since, and returns whether all is well.
bool subject_check(const Subject *subject, Diagnostics *diag);

void subject_free(Subject *subject);

// Whether the item is what a user means by `name`.
bool item_is_named(const Item *item, const char *name);

// Says why there is no such item: that the compiler removed it, or what is spelt like it.
const char *subject_explain_missing(const Subject *subject, const char *name, Arena *arena);

#endif

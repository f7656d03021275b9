// The linker, as other code calls it. It takes GNU ld's arguments.
#ifndef VITRO_LINK_LINK_H
#define VITRO_LINK_LINK_H

#include "base/diag.h"

// An ELF object that is already in memory. Its bytes are aligned to 8 and are only read.
typedef struct {
  const char *argument; // the very pointer, among the arguments, that stands for this object
  const char *name;     // what messages and the map call it, such as "main.c"
  Text bytes;
} LinkImage;

// A relocation as it was applied.
typedef struct {
  const char *file;
  const char *section;
  uint64_t offset;  // in the input section
  uint64_t address; // in the output
  uint32_t type;    // the psABI's number
  const char *symbol;
  uint64_t symbol_address; // of its PLT entry, if the symbol is in a shared library
  int64_t addend;
  const uint8_t *linked_bytes; // the place after relocation; valid during the call
} LinkRelocation;

typedef struct {
  const char *const *arguments; // with no program name, and with any @file already expanded
  size_t argument_count;
  const LinkImage *images;
  size_t image_count;
  unsigned thread_count; // zero for one a processor; --threads= overrides it
  bool process_exits;    // the caller ends right after, so nothing needs to be given back

  // If set, sees each relocation of a loaded section, in address order, on the calling thread.
  void (*observe)(void *context, const LinkRelocation *relocation);
  void *observer_context;
} LinkRequest;

// Returns false, with the causes in `diag` and no output written, if the link fails.
// --help and --version print to standard output and link nothing.
bool link_run(const LinkRequest *request, Diagnostics *diag);

#endif

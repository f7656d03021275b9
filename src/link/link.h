// The linker, as other code calls it. It takes GNU ld's arguments.
#ifndef VITRO_LINK_LINK_H
#define VITRO_LINK_LINK_H

#include "base/diag.h"
#include "elf/reader.h"
#include "link/observer.h"

// An ELF object that is already in memory. Its bytes are aligned to 8 and are only read.
typedef struct {
  const char *argument; // the very pointer, among the arguments, that stands for this object
  const char *name;     // what messages and the map call it, such as "main.c"
  Text bytes;
} LinkImage;

typedef struct Link Link;

// Whoever can compile objects that were made with -flto again, as one program.
typedef struct {
  void *context;

  // Offers an object, whose file lasts for the link. Returns whether it is taken.
  bool (*take)(void *context, const char *name, const ElfFile *file);

  // Gives the new bytes of each that was taken, in order. Returns false after an error.
  bool (*compile)(void *context, const Link *link, Text *objects);
} LinkRecompiler;

// For `compile`: whether anything but the objects taken can use or define the symbol.
bool link_needs_symbol(const Link *link, Text name);

typedef struct {
  const char *program;          // or NULL; a name such as aarch64-linux-gnu-ld chooses the machine
  const char *const *arguments; // with no program name, and with any @file already expanded
  size_t argument_count;
  const LinkImage *images;
  size_t image_count;
  unsigned thread_count;        // zero for one a processor; --threads= overrides it
  bool process_exits;           // the caller ends right after, so nothing needs to be given back
  const LinkObserver *observer; // or NULL
  const LinkRecompiler *recompiler; // or NULL
} LinkRequest;

// Returns false, with the causes in `diag` and no output written, if the link fails.
// --help and --version print to standard output and link nothing.
bool link_run(const LinkRequest *request, Diagnostics *diag);

#endif

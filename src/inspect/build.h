// From a command line's inputs to ELF files in memory, through the driver's and the linker's code.
//
// The bytes are those that vitro-cc -g would write for the same words. No file is left behind.
#ifndef VITRO_INSPECT_BUILD_H
#define VITRO_INSPECT_BUILD_H

#include "base/file.h"
#include "inspect/notes.h"
#include "link/link.h"

typedef enum {
  LINK_NEVER,
  LINK_IF_WHOLE, // unless there is -c, or nothing defines a place to start
  LINK_ALWAYS
} LinkWish;

typedef struct {
  const char *invoked_as;
  StringVector words; // inputs and compiler options
  LinkWish link;
  bool keeps_lone_object; // an object that is the only input is not linked
  bool wants_remarks;
  bool wants_addresses; // in the notes
  bool wants_texts;     // what -E and -S would write, in each BuiltFile
  bool hides_warnings;  // as when the same sources have been built before
  bool keeps_labels;    // the symbol tables have the ".L" names of -S, and -g is not implied

  // If set, may add observers to the request just before the link.
  void (*prepare_link)(void *context, LinkRequest *request);
  void *context;
} BuildRequest;

typedef struct {
  const char *name; // as on the command line, which is also what the linker calls it
  Text bytes;
  const CompilerNotes *notes; // NULL unless it was compiled just now
  Text preprocessed;          // both are empty unless they were asked for, and it is C
  Text assembly;
} BuiltFile;

typedef enum {
  BUILD_DONE,
  BUILD_BAD_USAGE,
  BUILD_BAD_INPUT,
  BUILD_LINK_FAILED // the objects are there all the same
} BuildResult;

typedef struct {
  Arena arena;
  VECTOR(BuiltFile) objects; // those compiled and those given, in the command line's order
  BuiltFile linked;          // the link's output, or the finished file that was given; or zeroed
  bool was_given_linked;
  bool used_standard_input; // so it cannot be made again

  // Private.
  VECTOR(FileContents) files;
  VECTOR(CompilerNotes *) notes;
} Build;

// The compiler's messages go to standard error, and all others to `diag`. The build is to be freed
// whatever the result.
BuildResult build_run(Build *build, const BuildRequest *request, Diagnostics *diag);
void build_free(Build *build);

#endif

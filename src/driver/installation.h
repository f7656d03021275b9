// Where things are: Vitro's own files, found beside its executable, and the system's.
#ifndef VITRO_DRIVER_INSTALLATION_H
#define VITRO_DRIVER_INSTALLATION_H

#include "driver/options.h"

typedef struct SystemLayout SystemLayout;

typedef struct {
  const char *program_folder;
  const char *support_folder; // holds a folder for each target
  const char *target_folder;  // holds include/ and the next two
  const char *runtime;        // helper routines that compiled code calls
  const char *unwinder;
  const char *emulation;      // the linker's name for the target
  const SystemLayout *layout; // NULL if there is no C library for the target
  const char *libc_advice;    // how to get one
} Installation;

// Strings and vectors that these make live in the options' arena.
Installation installation_find(Options *options, const char *invoked_as);

const char *installation_dynamic_linker(const Installation *installation, Options *options);

// Completes the preprocessor's search path, with the environment's folders and the standard ones.
void installation_add_header_folders(const Installation *installation, Options *options);

// The folders that are searched for libraries and start files, after those of -L.
StringVector installation_library_folders(const Installation *installation, Options *options);

// Returns the folder of the newest gcc that has the library `name`, or NULL.
const char *installation_gcc_folder(Options *options, const char *name);

// Returns the path of `name` in the first of the folders that has it, or NULL.
const char *find_in_folders(Arena *arena, const StringVector *folders, const char *name);

#endif

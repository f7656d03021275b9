#include "elf/demangle.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef char *Demangler(const char *name, char *buffer, size_t *size, int *status);

const char *demangle(Arena *arena, const char *name) {
  if (name[0] != '_' || name[1] != 'Z') return name;
  void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
  Demangler *demangler = library ? (Demangler *)dlsym(library, "__cxa_demangle") : NULL;
  int status;
  char *readable = demangler ? demangler(name, NULL, NULL, &status) : NULL;
  if (readable) name = arena_copy_string(arena, readable);
  free(readable);
  return name;
}

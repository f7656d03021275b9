#include "driver/installation.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  const char *name;
  const char *dynamic_linker;
  const char *emulation;
} Platform;

static const Platform platforms[] = {
    [ARCH_X86_64] = {"x86_64", "/lib64/ld-linux-x86-64.so.2", "elf_x86_64"},
};

// A folder under the system root. Debian keeps a target's files in subfolders named for it.
typedef struct {
  const char *path;
  bool is_by_target;
} StandardFolder;

static const StandardFolder header_folders[] = {
    {"/usr/local/include", false}, {"/usr/include", true}, {"/usr/include", false}};

static const StandardFolder library_folders[] = {{"/usr/lib", true},    {"/lib", true},
                                                 {"/usr/lib64", false}, {"/lib64", false},
                                                 {"/usr/lib", false},   {"/lib", false}};

static const char *parent_of(Arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? arena_string(arena, path, (size_t)(slash - path)) : ".";
}

static const char *find_executable(Arena *arena, const char *invoked_as) {
  char path[PATH_MAX];
  ssize_t length = readlink("/proc/self/exe", path, sizeof path);
  if (length > 0) return arena_string(arena, path, (size_t)length);
  return realpath(invoked_as, path) ? arena_string(arena, path, strlen(path)) : invoked_as;
}

Installation installation_find(Options *options, const char *invoked_as) {
  Arena *arena = &options->arena;
  const Platform *platform = &platforms[options->code.target->architecture];
  const char *programs = parent_of(arena, find_executable(arena, invoked_as));
  const char *support = arena_format(arena, "%s/lib/vitro", parent_of(arena, programs));
  const char *runtime = arena_format(arena, "%s/%s", support, platform->name);
  return (Installation){.program_folder = programs,
                        .support_folder = support,
                        .runtime_folder = runtime,
                        .runtime = arena_format(arena, "%s/libvitro-rt.a", runtime),
                        .unwinder = arena_format(arena, "%s/libvitro-unwind.a", runtime),
                        .dynamic_linker = platform->dynamic_linker,
                        .emulation = platform->emulation};
}

static const char *standard_path(Options *options, const char *root, StandardFolder folder) {
  return arena_format(&options->arena, "%s%s%s%s", root, folder.path,
                      folder.is_by_target ? "/" : "",
                      folder.is_by_target ? options->code.target->triple : "");
}

// An empty entry stands for the current folder.
static void add_from_environment(Arena *arena, StringVector *folders, const char *variable) {
  const char *list = getenv(variable);
  if (!list || !*list) return;
  for (const char *end;; list = end + 1) {
    end = strchrnul(list, ':');
    VECTOR_PUSH_IN(arena, folders,
                   end > list ? arena_string(arena, list, (size_t)(end - list)) : ".");
    if (!*end) return;
  }
}

// A leading "=" or "$SYSROOT" stands for the system root.
static void expand_root(Arena *arena, StringVector *folders, const char *root) {
  static const char variable[] = "$SYSROOT";
  for (uint32_t i = 0; i < folders->count; i++) {
    const char *path = folders->items[i];
    size_t skipped = text_starts_with(text_of(path), variable) ? strlen(variable) : path[0] == '=';
    if (skipped) folders->items[i] = arena_format(arena, "%s%s", root, path + skipped);
  }
}

void installation_add_header_folders(const Installation *installation, Options *options) {
  Arena *arena = &options->arena;
  PpOptions *pp = &options->pp;
  const char *root = options->header_sysroot ? options->header_sysroot : options->sysroot;
  add_from_environment(arena, &pp->user_folders, "CPATH");
  add_from_environment(arena, &pp->system_folders, "C_INCLUDE_PATH");
  if (!pp->omits_stdc_predef) {
    VECTOR_PUSH_IN(arena, &pp->system_folders,
                   arena_format(arena, "%s/include", installation->support_folder));
    for (size_t i = 0; i < COUNT_OF(header_folders); i++) {
      VECTOR_PUSH_IN(arena, &pp->system_folders, standard_path(options, root, header_folders[i]));
    }
  }
  for (uint32_t i = 0; i < options->late_folders.count; i++) {
    VECTOR_PUSH_IN(arena, &pp->system_folders, options->late_folders.items[i]);
  }
  expand_root(arena, &pp->quote_folders, root);
  expand_root(arena, &pp->user_folders, root);
  expand_root(arena, &pp->system_folders, root);
}

StringVector installation_library_folders(const Installation *installation, Options *options) {
  Arena *arena = &options->arena;
  StringVector folders = {0};
  for (uint32_t i = 0; i < options->prefixes.count; i++) {
    VECTOR_PUSH_IN(arena, &folders, options->prefixes.items[i]);
  }
  add_from_environment(arena, &folders, "LIBRARY_PATH");
  for (size_t i = 0; i < COUNT_OF(library_folders); i++) {
    VECTOR_PUSH_IN(arena, &folders, standard_path(options, options->sysroot, library_folders[i]));
  }
  VECTOR_PUSH_IN(arena, &folders, installation->runtime_folder);
  return folders;
}

const char *installation_gcc_folder(Options *options, const char *name) {
  Arena *arena = &options->arena;
  const char *pattern = arena_format(arena, "%s/usr/lib*/gcc/%s-*/*/lib%s.*", options->sysroot,
                                     platforms[options->code.target->architecture].name, name);
  glob_t found;
  if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0) return NULL;
  const char *newest = found.gl_pathv[0];
  for (size_t i = 1; i < found.gl_pathc; i++) {
    if (strverscmp(found.gl_pathv[i], newest) > 0) newest = found.gl_pathv[i];
  }
  const char *folder = parent_of(arena, newest);
  globfree(&found);
  return folder;
}

const char *find_in_folders(Arena *arena, const StringVector *folders, const char *name) {
  for (uint32_t i = 0; i < folders->count; i++) {
    const char *path = arena_format(arena, "%s/%s", folders->items[i], name);
    if (access(path, F_OK) == 0) return path;
  }
  return NULL;
}

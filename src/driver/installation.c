#include "driver/installation.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "driver/words.h"
#include "elf/reader.h"

typedef struct {
  char emulation[14];
  char cross_package[22];
} Platform;

static const Platform platforms[] = {
    [ARCH_X86_64] = {"elf_x86_64", "libc6-dev-amd64-cross"},
    [ARCH_I386] = {"elf_i386", "libc6-dev-i386-cross"},
    [ARCH_AARCH64] = {"aarch64linux", "libc6-dev-arm64-cross"},
};

// One way in which systems keep a C library. Each member lists folders under the system root, in
// which %n, %t and %m stand for the target's name, triple and multiarch name. A layout is in use if
// its first library folder has a start file for the target.
struct SystemLayout {
  char libraries[56];
  char headers[64];
};

static const SystemLayout layouts[] = {
    {"/usr/lib/%m /lib/%m /usr/lib64 /lib64 /usr/lib /lib",
     "/usr/local/include /usr/include/%m /usr/include"},
    {"/usr/lib32 /lib32 /usr/lib/%m /lib/%m",
     "/usr/local/include /usr/include/x86_64-linux-gnu /usr/include"},
    {"/usr/%t/lib /usr/lib/%m /lib/%m", "/usr/%t/include /usr/include/%m /usr/include"},
    {"/usr/lib64 /lib64 /usr/lib /lib", "/usr/local/include /usr/include"},
    {"/usr/lib /lib", "/usr/local/include /usr/include"},
    {"/lib", "/include"},
};

// Where Debian keeps musl beside glibc.
static const SystemLayout musl_layout = {"/usr/lib/%n-linux-musl", "/usr/include/%n-linux-musl"};

static const char *parent_of(Arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? arena_string(arena, path, (size_t)(slash - path)) : ".";
}

static const char *find_executable(Arena *arena, const char *invoked_as) {
  char path[PATH_MAX];
  ssize_t length = readlink("/proc/self/exe", path, sizeof path);
  if (length > 0) return arena_string(arena, path, (size_t)length);
  const char *started = (const char *)getauxval(AT_EXECFN); // unlike argv[0], found along PATH
  return realpath(started, path) ? arena_copy_string(arena, path) : invoked_as;
}

static void add_folders(Options *options, StringVector *folders, const char *root,
                        const char *list) {
  const Target *target = options->code.target;
  while (*list) {
    int length = (int)strcspn(list, " ");
    int before = (int)strcspn(list, "% ");
    int resumed = before < length ? before + 2 : length;
    const char *filling = "";
    if (before < length) {
      char letter = list[before + 1];
      filling = letter == 'n' ? target->name : letter == 't' ? target->triple : target->multiarch;
    }
    VECTOR_PUSH_IN(&options->arena, folders,
                   arena_format(&options->arena, "%s%.*s%s%.*s", root, before, list, filling,
                                length - resumed, list + resumed));
    list += length + (list[length] == ' ');
  }
}

static bool is_in_use(Options *options, const SystemLayout *layout) {
  StringVector folders = {0};
  add_folders(options, &folders, options->sysroot, layout->libraries);
  const char *path = arena_format(&options->arena, "%s/crti.o", folders.items[0]);
  bool names_target = layout->libraries[strcspn(layout->libraries, "% ")] == '%';
  if (names_target) return access(path, F_OK) == 0;
  FileContents start;
  if (!file_read(path, &start)) return false;
  bool fits = elf_machine(start.text) == options->code.target->elf_machine;
  file_release(&start);
  return fits;
}

// The first layout also serves for a system that has only headers.
static const SystemLayout *find_layout(Options *options) {
  if (options->wants_musl && is_in_use(options, &musl_layout)) return &musl_layout;
  for (size_t i = 0; i < COUNT_OF(layouts); i++) {
    if (is_in_use(options, &layouts[i])) return &layouts[i];
  }
  bool has_root = *options->sysroot || options->header_sysroot;
  return has_root || options->code.target == target_host() ? layouts : NULL;
}

// Only musl has this header.
static bool has_musl(Options *options, const SystemLayout *layout) {
  StringVector folders = {0};
  if (layout) add_folders(options, &folders, options->sysroot, layout->headers);
  return find_in_folders(&options->arena, &folders, "bits/alltypes.h");
}

static const char *advice_on_libc(Options *options) {
  const Target *target = options->code.target;
  if (*options->sysroot) {
    return arena_format(&options->arena, "--sysroot=%s should hold the C library for %s",
                        options->sysroot, target->name);
  }
  const char *package = platforms[target->architecture].cross_package;
  if (target == &target_i386 && target_host() == &target_x86_64) package = "libc6-dev-i386";
  if (target == target_host()) package = "libc6-dev";
  return arena_format(&options->arena,
                      "on Debian and Ubuntu the C library for %s is in the package %s; elsewhere, "
                      "name its folder with --sysroot",
                      target->name, options->wants_musl ? "musl-dev" : package);
}

Installation installation_find(Options *options, const char *invoked_as) {
  Arena *arena = &options->arena;
  const Target *target = options->code.target;
  const char *programs = parent_of(arena, find_executable(arena, invoked_as));
  const char *support = arena_format(arena, "%s/lib/vitro", parent_of(arena, programs));
  const char *runtime = arena_format(arena, "%s/%s", support, target->name);
  const SystemLayout *layout = find_layout(options);
  if (options->wants_musl && !has_musl(options, layout)) layout = NULL;
  return (Installation){.program_folder = programs,
                        .support_folder = support,
                        .target_folder = runtime,
                        .runtime = arena_format(arena, "%s/libvitro-rt.a", runtime),
                        .unwinder = arena_format(arena, "%s/libvitro-unwind.a", runtime),
                        .emulation = platforms[target->architecture].emulation,
                        .layout = layout,
                        .libc_advice = advice_on_libc(options)};
}

const char *installation_dynamic_linker(const Installation *installation, Options *options) {
  const Target *target = options->code.target;
  if (!has_musl(options, installation->layout)) return target->dynamic_linker;
  return arena_format(&options->arena, "/lib/ld-musl-%s.so.1", target->name);
}

// An empty entry stands for the current folder.
static void add_from_environment(Arena *arena, StringVector *folders, const char *variable) {
  const char *list = getenv(variable);
  if (!list || !*list) return;
  StringVector entries = split_list(arena, list, ':');
  for (uint32_t i = 0; i < entries.count; i++) {
    VECTOR_PUSH_IN(arena, folders, *entries.items[i] ? entries.items[i] : ".");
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
                   arena_format(arena, "%s/include", installation->target_folder));
    if (installation->layout) {
      add_folders(options, &pp->system_folders, root, installation->layout->headers);
    } else {
      pp->missing_header_advice = installation->libc_advice;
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
  if (installation->layout) {
    add_folders(options, &folders, options->sysroot, installation->layout->libraries);
  }
  VECTOR_PUSH_IN(arena, &folders, installation->target_folder);
  return folders;
}

const char *installation_gcc_folder(Options *options, const char *name) {
  Arena *arena = &options->arena;
  const Target *target = options->code.target;
  bool is_multilib = target == &target_i386 && target_host() == &target_x86_64;
  const char *pattern =
      arena_format(arena, "%s/usr/lib*/gcc*/%s-*/*/%slib%s.*", options->sysroot,
                   is_multilib ? "x86_64" : target->name, is_multilib ? "32/" : "", name);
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

// Finding the libraries that a shared library needs, where the command line does not name them.
//
// They are looked for as GNU ld does, which is much as the loader will. They supply nothing to the
// output's own code: they only tell what it must export, and whether the other libraries are whole.
#include <glob.h>
#include <stdlib.h>

#include "link/context.h"

enum { DEEPEST_INCLUDES = 4 };

typedef struct {
  Link *link;
  const Library *needer;
  const char *name;
  Library *found;
} Hunt;

static void try_path(Hunt *hunt, const char *path) {
  Link *link = hunt->link;
  FileIdentity identity;
  Text bytes;
  if (hunt->found || !file_identify(path, &identity)) return;
  path = read_input_file(link->workers, path, &bytes);
  if (!path || machine_mismatch(link->workers, bytes)) return;
  Library *library = ARENA_NEW(link->arena, Library);
  *library = (Library){.path = path, .needed_name = hunt->name, .needer = hunt->needer};
  if (!elf_shared_open(&library->elf, bytes, link->arena)) hunt->found = library;
}

// `root` goes before an absolute folder. $ORIGIN is the folder of the library that has the need.
static void try_folder(Hunt *hunt, const char *root, Text folder) {
  static const char *const origins[] = {"$ORIGIN", "${ORIGIN}"};
  Arena *arena = hunt->link->arena;
  if (hunt->found || !folder.length) return;
  if (folder.bytes[0] != '/') root = "";
  for (size_t i = 0; i < COUNT_OF(origins); i++) {
    if (!text_starts_with(folder, origins[i])) continue;
    const char *path = hunt->needer->path;
    root = arena_format(arena, "%.*s.", (int)(basename(path) - path), path);
    folder = (Text){folder.bytes + strlen(origins[i]), folder.length - strlen(origins[i])};
  }
  try_path(hunt, arena_format(arena, "%s%.*s/%s", root, TEXT_ARGS(folder), hunt->name));
}

// Colons come between the folders. The list may be NULL.
static void try_list(Hunt *hunt, const char *root, const char *list) {
  while (list && *list) {
    size_t length = strcspn(list, ":");
    try_folder(hunt, root, (Text){list, length});
    list += length + (list[length] != '\0');
  }
}

static void try_lists(Hunt *hunt, const char *root, const StringVector *lists) {
  for (uint32_t i = 0; i < lists->count; i++) try_list(hunt, root, lists->items[i]);
}

// ---- /etc/ld.so.conf: a folder on each line, or "include PATTERN"

static void try_configured(Hunt *hunt, const char *root, const char *pattern, unsigned depth);

static void try_line(Hunt *hunt, const char *root, const char *path, const char *line,
                     unsigned depth) {
  static const char blanks[] = " \t";
  static const char ends[] = " \t\r\n#";
  line += strspn(line, blanks);
  Text word = {line, strcspn(line, ends)};
  if (!text_is(word, "include")) {
    try_folder(hunt, root, word);
    return;
  }
  line += word.length + strspn(line + word.length, blanks);
  Text start = *line == '/' ? text_of(root) : (Text){path, (size_t)(basename(path) - path)};
  try_configured(
      hunt, root,
      arena_format(hunt->link->arena, "%.*s%.*s", TEXT_ARGS(start), (int)strcspn(line, ends), line),
      depth + 1);
}

static void try_configured(Hunt *hunt, const char *root, const char *pattern, unsigned depth) {
  glob_t paths;
  if (hunt->found || depth > DEEPEST_INCLUDES || glob(pattern, 0, NULL, &paths) != 0) return;
  for (size_t i = 0; !hunt->found && i < paths.gl_pathc; i++) {
    FileContents file;
    if (!file_read(paths.gl_pathv[i], &file)) continue;
    for (const char *line = file.text.bytes; *line; line += *line == '\n') {
      try_line(hunt, root, paths.gl_pathv[i], line, depth);
      line = strchrnul(line, '\n');
    }
    file_release(&file);
  }
  globfree(&paths);
}

// ---- The search

Library *open_dependency(Link *link, const Library *needer, const char *name) {
  const LinkOptions *options = &link->options;
  const char *root = options->sysroot ? options->sysroot : "";
  Hunt hunt = {link, needer, name, NULL};
  if (strchr(name, '/')) {
    try_path(&hunt, name);
    return hunt.found;
  }
  try_lists(&hunt, "", &options->dependency_folders);
  try_lists(&hunt, root, &options->run_paths);
  if (!options->dependency_folders.count && !options->run_paths.count)
    try_list(&hunt, "", getenv("LD_RUN_PATH"));
  try_list(&hunt, "", getenv("LD_LIBRARY_PATH"));
  try_list(&hunt, root, needer->elf.run_path);
  if (hunt.found) return hunt.found;
  StringVector folders = library_folders(link);
  for (uint32_t i = 0; i < folders.count; i++) try_folder(&hunt, "", text_of(folders.items[i]));
  try_configured(&hunt, root, arena_format(link->arena, "%s/etc/ld.so.conf", root), 0);
  return hunt.found;
}

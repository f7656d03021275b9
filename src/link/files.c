// Finding and opening the inputs: -l through the library folders, and scripts that name more files.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "link/script.h"

enum { DEEPEST_SCRIPTS = 64, BINARY_PROBE_SIZE = 256 };

typedef enum { NOT_THERE, OTHER_MACHINE, OPENED } Outcome;

const char *read_input_file(Worker *worker, const char *path, Text *bytes) {
  OpenFile file;
  if (!file_read(path, &file.contents)) return NULL;
  file.path = arena_string(&worker->arena, path, strlen(path));
  VECTOR_PUSH_IN(&worker->arena, &worker->files, file);
  *bytes = file.contents.text;
  return file.path;
}

// A path that starts with "=" or "$SYSROOT" is under the system root.
static const char *under_sysroot(Link *link, const char *path) {
  const char *root = link->options.sysroot ? link->options.sysroot : "";
  if (*path == '=') return arena_format(link->arena, "%s%s", root, path + 1);
  if (!text_starts_with(text_of(path), "$SYSROOT")) return path;
  return arena_format(link->arena, "%s%s", root, path + strlen("$SYSROOT"));
}

// Returns NULL past the last folder.
static const char *library_folder(Link *link, uint32_t index) {
  static const struct {
    char path[16];
    bool has_triple;
  } defaults[] = {{"/usr/local/lib", true}, {"/lib", true},        {"/usr/lib", true},
                  {"/lib64", false},        {"/usr/lib64", false}, {"/usr/local/lib", false},
                  {"/lib", false},          {"/usr/lib", false}};
  const LinkOptions *options = &link->options;
  if (index < options->folders.count) return under_sysroot(link, options->folders.items[index]);
  index -= options->folders.count;
  if (options->omits_default_folders || index >= COUNT_OF(defaults)) return NULL;
  bool has_triple = defaults[index].has_triple;
  return arena_format(link->arena, "%s%s%s%s", options->sysroot ? options->sysroot : "",
                      defaults[index].path, has_triple ? "/" : "",
                      has_triple ? link->machine->triple : "");
}

StringVector library_folders(Link *link) {
  StringVector folders = {0};
  for (const char *folder; (folder = library_folder(link, folders.count));) {
    VECTOR_PUSH_IN(link->arena, &folders, folder);
  }
  return folders;
}

// The result lasts until the next call.
static const char *join(Link *link, Text folder, const char *prefix, const char *name,
                        const char *suffix) {
  Buffer *path = &link->workers[0].scratch;
  path->length = 0;
  buffer_text(path, folder);
  if (folder.length && !text_ends_with(folder, "/")) buffer_byte(path, '/');
  buffer_string(path, prefix);
  buffer_string(path, name);
  buffer_string(path, suffix);
  return buffer_terminated(path);
}

// ---- Telling what a file is

static void add_input(Link *link, Input input) {
  VECTOR_PUSH_IN(link->arena, &link->inputs, input);
}

static void add_object(Link *link, const char *name, Text bytes) {
  ObjectFile *object = ARENA_NEW(link->arena, ObjectFile);
  object->name = object->file_name = name;
  object->bytes = bytes;
  add_input(link, (Input){INPUT_OBJECT, .object = object});
}

static void add_archive(Link *link, const char *path, Text bytes, InputMode mode) {
  StaticLibrary *archive = ARENA_NEW(link->arena, StaticLibrary);
  archive->path = path;
  const char *problem = archive_open(&archive->archive, bytes);
  if (problem) {
    link_error(link, "%s: damaged archive: %s", path, problem);
    return;
  }
  InputKind kind = mode.is_whole_archive ? INPUT_WHOLE_ARCHIVE : INPUT_ARCHIVE;
  add_input(link, (Input){kind, .archive = archive});
}

// A library with no soname is needed under the name that it was asked for by.
static void add_library(Link *link, const char *path, bool was_searched, Text bytes,
                        InputMode mode) {
  Library *library = ARENA_NEW(link->arena, Library);
  const char *problem = elf_shared_open(&library->elf, bytes, link->arena);
  if (problem) {
    link_error(link, "%s: damaged shared library: %s", path, problem);
  } else if (library->elf.is_executable) {
    link_error(link, "%s: cannot link with an executable", path);
  } else if (mode.is_static || link->is_relocatable) {
    link_error(link, "%s: a shared library cannot be part of a %s link", path,
               link->is_relocatable ? "relocatable" : "static");
  } else {
    library->path = path;
    library->needed_name = was_searched ? basename(path) : path;
    if (library->elf.soname) library->needed_name = library->elf.soname;
    library->is_needed = !mode.is_as_needed;
    add_input(link, (Input){INPUT_LIBRARY, .library = library});
  }
}

static void add_script(Link *link, const char *path, Text text, InputMode mode) {
  if (link->script_depth == DEEPEST_SCRIPTS) {
    link_error(link, "%s: scripts nest more than %d deep; does one name itself?", path,
               DEEPEST_SCRIPTS);
    return;
  }
  link->script_depth++;
  parse_script(link, path, text, mode);
  link->script_depth--;
}

static bool is_for_other_machine(const Link *link, Text bytes) {
  if (archive_has_magic(bytes)) {
    Archive archive;
    ArchiveMember first;
    if (archive_open(&archive, bytes)) return false;
    if (archive_member_at(&archive, archive.first_member, &first)) return false;
    bytes = first.bytes;
  }
  uint16_t machine = elf_machine(bytes);
  return machine != EM_NONE &&
         (machine != link->machine->number || bytes.bytes[EI_CLASS] != ELFCLASS64);
}

static bool is_shared_library(const Link *link, Text bytes) {
  return elf_machine(bytes) == link->machine->number &&
         load16(bytes.bytes + offsetof(Elf64_Ehdr, e_type)) == ET_DYN;
}

static void add_file(Link *link, const char *path, bool was_searched, Text bytes, InputMode mode) {
  if (mode.is_raw && !was_searched) {
    add_object(link, path, wrap_raw_input(link, path, bytes));
  } else if (archive_has_magic(bytes)) {
    add_archive(link, path, bytes, mode);
  } else if (is_shared_library(link, bytes)) {
    add_library(link, path, was_searched, bytes, mode);
  } else if (elf_has_magic(bytes) || memchr(bytes.bytes, 0, MIN(bytes.length, BINARY_PROBE_SIZE))) {
    add_object(link, path, bytes);
  } else {
    add_script(link, path, bytes, mode);
  }
}

// ---- Searching

// A compiler's driver names some libraries several times, and each is read once.
static Outcome try_file(Link *link, const char *path, bool was_searched, InputMode mode) {
  OpenFile *known = map_get(&link->inputs_by_name, text_of(path));
  if (!known) {
    Text bytes;
    const char *saved_path = read_input_file(link->workers, path, &bytes);
    if (!saved_path) return NOT_THERE;
    known = ARENA_NEW(link->arena, OpenFile);
    *known = (OpenFile){saved_path, {.text = bytes}};
    if (was_searched) map_put(&link->inputs_by_name, text_of(saved_path), known);
  }
  if (was_searched && is_for_other_machine(link, known->contents.text)) return OTHER_MACHINE;
  add_file(link, known->path, was_searched, known->contents.text, mode);
  return OPENED;
}

static Outcome try_folder(Link *link, Text folder, const char *name, InputMode mode) {
  if (*name == ':') return try_file(link, join(link, folder, "", name + 1, ""), true, mode);
  Outcome shared = NOT_THERE;
  if (!mode.is_static && !link->is_relocatable) {
    shared = try_file(link, join(link, folder, "lib", name, ".so"), true, mode);
    if (shared == OPENED) return OPENED;
  }
  Outcome archive = try_file(link, join(link, folder, "lib", name, ".a"), true, mode);
  return MAX(shared, archive);
}

// `name` is what follows -l: "m", or ":libm.so.6" for a whole file name.
static Outcome search_folders(Link *link, const char *name, InputMode mode) {
  Outcome best = NOT_THERE;
  const char *folder;
  for (uint32_t i = 0; best != OPENED && (folder = library_folder(link, i)); i++) {
    Outcome outcome = try_folder(link, text_of(folder), name, mode);
    best = MAX(best, outcome);
  }
  return best;
}

static void open_library(Link *link, const char *name, InputMode mode) {
  Outcome outcome = search_folders(link, name, mode);
  if (outcome == OPENED) return;
  link_error(link, "cannot find -l%s", name);
  if (outcome == OTHER_MACHINE) {
    link_note(link, "the only such library is not for %s", elf_machine_name(link->machine->number));
  } else if (text_starts_with(text_of(name), "lib")) {
    link_note(link, "-l adds the 'lib' itself: did you mean '-l%s'?", name + strlen("lib"));
  } else if (*name != ':') {
    link_note(link, "no library folder holds lib%s%s; name its folder with -L, or install it", name,
              mode.is_static ? ".a" : ".so");
  }
}

bool open_library_if_present(Link *link, const char *name) {
  return search_folders(link, name, link->options.mode) == OPENED;
}

static bool is_inside_sysroot(const Link *link, const char *path) {
  char root[PATH_MAX];
  char real[PATH_MAX];
  return link->options.sysroot && realpath(link->options.sysroot, root) && realpath(path, real) &&
         text_starts_with(text_of(real), root) && real[strlen(root)] == '/';
}

// A script's files are looked for beside it, in the working folder, and as -l would.
static bool open_file_of_script(Link *link, const char *name, InputMode mode, const char *script) {
  name = under_sysroot(link, name);
  if (*name == '/') {
    if (is_inside_sysroot(link, script))
      name = join(link, TEXT(""), link->options.sysroot, name, "");
    return try_file(link, name, false, mode) == OPENED;
  }
  Text folder = {script, (size_t)(basename(script) - script)};
  return try_file(link, join(link, folder, "", name, ""), true, mode) == OPENED ||
         try_file(link, name, false, mode) == OPENED ||
         search_folders(link, arena_format(link->arena, ":%s", name), mode) == OPENED;
}

static void open_file(Link *link, const char *name, InputMode mode, const char *script) {
  if (script) {
    if (open_file_of_script(link, name, mode, script)) return;
    link_error(link, "%s: cannot find '%s'", script, name);
    return;
  }
  if (try_file(link, name, false, mode) == OPENED) return;
  link_error(link, "cannot open '%s': %s", name, strerror(errno));
}

bool read_script_file(Link *link, const char *name, const char **path, Text *text) {
  *path = read_input_file(link->workers, name, text);
  int cause = errno;
  const char *folder;
  for (uint32_t i = 0; !*path && *name != '/' && (folder = library_folder(link, i)); i++) {
    *path = read_input_file(link->workers, join(link, text_of(folder), "", name, ""), text);
  }
  if (!*path) link_error(link, "cannot open '%s': %s", name, strerror(cause));
  return *path;
}

void open_argument(Link *link, InputArgument argument, const char *script_path) {
  const char *path;
  Text text;
  switch (argument.kind) {
  case ARGUMENT_FILE:
    open_file(link, argument.name, argument.mode, script_path);
    break;
  case ARGUMENT_LIBRARY:
    open_library(link, argument.name, argument.mode);
    break;
  case ARGUMENT_SCRIPT:
    if (read_script_file(link, argument.name, &path, &text)) {
      add_script(link, path, text, argument.mode);
    }
    break;
  case ARGUMENT_DEFINITION:
    parse_defsym(link, argument.name);
    break;
  case ARGUMENT_GROUP_START:
    add_input(link, (Input){.kind = INPUT_GROUP_START});
    break;
  case ARGUMENT_GROUP_END:
    add_input(link, (Input){.kind = INPUT_GROUP_END});
    break;
  }
}

// Images usually come in the order of their arguments, so the search starts after the last one.
static const LinkImage *find_image(const LinkRequest *request, const char *argument, size_t *next) {
  for (size_t i = 0; i < request->image_count; i++) {
    size_t index = (*next + i) % request->image_count;
    if (request->images[index].argument != argument) continue;
    *next = index + 1;
    return &request->images[index];
  }
  return NULL;
}

void open_inputs(Link *link) {
  size_t next_image = 0;
  for (uint32_t i = 0; i < link->options.inputs.count; i++) {
    InputArgument argument = link->options.inputs.items[i];
    const LinkImage *image = find_image(link->request, argument.name, &next_image);
    if (image) {
      add_object(link, image->name, image->bytes);
    } else {
      open_argument(link, argument, NULL);
    }
  }
  if (!link->inputs.count && !link->has_failed) link_error(link, "no input files");
}

static void unmap_pages(Worker *worker, void *context, size_t index) {
  (void)worker;
  const FileContents *contents = &((const OpenFile *)context)[index].contents;
  if (contents->mapped_size)
    madvise((void *)contents->text.bytes, contents->mapped_size, MADV_DONTNEED);
}

// The end of the process would do the same, but on one thread.
void unmap_inputs(Link *link) {
  enum { MANY_BYTES = 16 << 20 };
  const Worker *reader = link->workers;
  if (link->loaded_bytes < MANY_BYTES) return;
  link_parallel(link, reader->files.count, link->loaded_bytes, unmap_pages, reader->files.items);
}

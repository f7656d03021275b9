// Finding and opening the inputs: -l through the library folders, and scripts that name more files.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "link/script.h"

enum { DEEPEST_SCRIPTS = 64, BINARY_PROBE_SIZE = 256, SCRIPT_PROBE_SIZE = 1024 };

typedef enum { NOT_THERE, OTHER_MACHINE, OPENED } Outcome;

bool propose_machine(Link *link, const Machine *machine) {
  if (machine && !link->knows_machine) {
    link->machine = machine;
    link->knows_machine = true;
  }
  return machine == link->machine;
}

const char *machine_mismatch(Worker *worker, Text bytes) {
  const Machine *machine = worker->link->machine;
  uint16_t number = elf_machine(bytes);
  if (number == EM_NONE ||
      (number == machine_number(worker->link) && elf_is_narrow(bytes) == machine->is_narrow))
    return NULL;
  const char *class = number != machine_number(worker->link) ? ""
                      : machine->is_narrow                   ? " with 64-bit pointers"
                                                             : " with 32-bit pointers";
  return arena_format(&worker->arena, "it is for %s%s, and this link is for %s",
                      elf_machine_name(number), class,
                      elf_machine_name(machine_number(worker->link)));
}

const char *read_input_file(Worker *worker, const char *path, Text *bytes) {
  OpenFile file;
  if (!file_read(path, &file.contents)) return NULL;
  file.path = arena_copy_string(&worker->arena, path);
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
  typedef enum { PLAIN, WITH_TRIPLE, WITH_BITS, OF_CROSS_LIBRARIES } Form;
  static const struct {
    char path[16];
    Form form;
  } defaults[] = {{"/usr/local/lib", WITH_TRIPLE},
                  {"/lib", WITH_TRIPLE},
                  {"/usr/lib", WITH_TRIPLE},
                  {"/lib", WITH_BITS},
                  {"/usr/lib", WITH_BITS},
                  {"/usr/local/lib", PLAIN},
                  {"/lib", PLAIN},
                  {"/usr/lib", PLAIN},
                  {"/usr", OF_CROSS_LIBRARIES}};
  const LinkOptions *options = &link->options;
  if (index < options->folders.count) return under_sysroot(link, options->folders.items[index]);
  index -= options->folders.count;
  if (options->omits_default_folders || index >= COUNT_OF(defaults)) return NULL;
  Form form = defaults[index].form;
  const char *path = arena_format(link->arena, "%s%s", options->sysroot ? options->sysroot : "",
                                  defaults[index].path);
  if (form == PLAIN) return path;
  if (form == WITH_BITS)
    return arena_format(link->arena, "%s%d", path, link->machine->is_narrow ? 32 : 64);
  return arena_format(link->arena, "%s/%s%s", path, link->machine->target->multiarch,
                      form == WITH_TRIPLE ? "" : "/lib");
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
  const char *mismatch = machine_mismatch(link->workers, bytes);
  const char *problem = mismatch ? NULL : elf_shared_open(&library->elf, bytes, link->arena);
  if (mismatch) {
    link_error(link, "%s: %s", path, mismatch);
  } else if (problem) {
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

// The file itself, or the first member of an archive.
static Text first_object(Text bytes) {
  if (!archive_has_magic(bytes)) return bytes;
  Archive archive;
  ArchiveMember first;
  if (archive_open(&archive, bytes) || archive_member_at(&archive, archive.first_member, &first))
    return TEXT("");
  return first.bytes;
}

static void propose_machine_of(Link *link, Text bytes) {
  if (!link->knows_machine)
    propose_machine(link, machine_of_target(target_of_machine(elf_machine(first_object(bytes)))));
}

// A script that stands for a library, as libc.so does, names its format near its start.
static const Machine *machine_of_script(Text text) {
  static const char keyword[] = "OUTPUT_FORMAT(";
  const char *start =
      memmem(text.bytes, MIN(text.length, SCRIPT_PROBE_SIZE), keyword, strlen(keyword));
  if (!start) return NULL;
  start += strlen(keyword);
  start += *start == '"';
  return machine_with_format((Text){start, strcspn(start, "\"),")});
}

static bool is_for_other_machine(Link *link, Text bytes) {
  propose_machine_of(link, bytes);
  if (elf_has_magic(bytes) || archive_has_magic(bytes))
    return machine_mismatch(link->workers, first_object(bytes));
  const Machine *machine = machine_of_script(bytes);
  return machine && !propose_machine(link, machine);
}

static bool is_shared_library(Text bytes) {
  return elf_machine(bytes) != EM_NONE &&
         load16(bytes.bytes + offsetof(Elf64_Ehdr, e_type)) == ET_DYN;
}

static void add_file(Link *link, const char *path, bool was_searched, Text bytes, InputMode mode) {
  bool is_raw = mode.is_raw && !was_searched;
  if (!is_raw) propose_machine_of(link, bytes);
  if (is_raw) {
    add_object(link, path, wrap_raw_input(link, path, bytes));
  } else if (archive_has_magic(bytes)) {
    add_archive(link, path, bytes, mode);
  } else if (is_shared_library(bytes)) {
    add_library(link, path, was_searched, bytes, mode);
  } else if (elf_has_magic(bytes) || memchr(bytes.bytes, 0, MIN(bytes.length, BINARY_PROBE_SIZE))) {
    add_object(link, path, bytes);
  } else {
    add_script(link, path, bytes, mode);
  }
}

// ---- Searching

// A compiler's driver names some libraries several times, and each is read once. Returns NULL, with
// the cause in errno.
static const OpenFile *read_once(Link *link, const char *path, bool may_come_again) {
  OpenFile *known = map_get(&link->inputs_by_name, text_of(path));
  if (known) return known;
  Text bytes;
  const char *saved_path = read_input_file(link->workers, path, &bytes);
  if (!saved_path) return NULL;
  known = ARENA_NEW(link->arena, OpenFile);
  *known = (OpenFile){saved_path, {.text = bytes}};
  if (may_come_again) map_put(&link->inputs_by_name, text_of(saved_path), known);
  return known;
}

static Outcome try_file(Link *link, const char *path, bool was_searched, InputMode mode) {
  const OpenFile *known = read_once(link, path, was_searched);
  if (!known) return NOT_THERE;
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
    link_note(link, "the only such library is not for %s", elf_machine_name(machine_number(link)));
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

// The libraries that come before the first object are looked for on its behalf.
static void find_first_machine(Link *link) {
  size_t next_image = 0;
  for (uint32_t i = 0; !link->knows_machine && i < link->options.inputs.count; i++) {
    InputArgument argument = link->options.inputs.items[i];
    if (argument.kind != ARGUMENT_FILE || argument.mode.is_raw) continue;
    const LinkImage *image = find_image(link->request, argument.name, &next_image);
    const OpenFile *file = image ? NULL : read_once(link, argument.name, true);
    if (image || file) propose_machine_of(link, image ? image->bytes : file->contents.text);
  }
}

void open_inputs(Link *link) {
  find_first_machine(link);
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

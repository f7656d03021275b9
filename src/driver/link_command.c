#include "driver/link_command.h"

typedef struct {
  Options *options;
  const Installation *installation;
  Diagnostics *diag;
  StringVector standard_folders;
  StringVector words;
  bool is_static;
} Command;

static void add(Command *command, const char *word) {
  VECTOR_PUSH_IN(&command->options->arena, &command->words, word);
}

static void add_pair(Command *command, const char *option, const char *value) {
  add(command, option);
  add(command, value);
}

static void add_joined(Command *command, const char *option, const char *value) {
  add(command, arena_format(&command->options->arena, "%s%s", option, value));
}

static void add_folders(Command *command, const StringVector *folders) {
  for (uint32_t i = 0; i < folders->count; i++) add_joined(command, "-L", folders->items[i]);
}

static const char *find_standard(Command *command, const char *name) {
  return find_in_folders(&command->options->arena, &command->standard_folders, name);
}

static void add_start_file(Command *command, const char *name) {
  const char *path = find_standard(command, name);
  if (!path && !command->diag->error_count) {
    diag_error(command->diag, 0, "cannot find the C library's start file %s", name);
    diag_note(command->diag, 0, "%s", command->installation->libc_advice);
  }
  add(command, path ? path : name);
}

// Returns the file that holds _start, if the output has one.
static const char *add_output_kind(Command *command) {
  const LinkOptions *link = &command->options->link;
  if (link->is_relocatable) {
    add(command, "-r");
    return NULL;
  }
  add(command, "--eh-frame-hdr");
  if (command->is_static) add(command, "-static");
  if (link->is_shared) {
    add(command, "-shared");
    return NULL;
  }
  if (link->is_static_pie) {
    add_pair(command, "-pie", "--no-dynamic-linker");
    return "rcrt1.o";
  }
  if (link->is_static) return "crt1.o";
  add_pair(command, "-dynamic-linker",
           installation_dynamic_linker(command->installation, command->options));
  add(command, link->is_fixed ? "-no-pie" : "-pie");
  return link->is_fixed ? "crt1.o" : "Scrt1.o";
}

// glibc loads libgcc_s to cancel a thread, and two unwinders in one process do not mix. So where
// that library exists, a program that calls the unwinder calls that one.
static void add_unwinder(Command *command) {
  bool may_share = !command->is_static && !command->options->link.has_static_unwinder;
  const char *shared = may_share ? find_standard(command, "libgcc_s.so.1") : NULL;
  if (shared) {
    add_pair(command, "--push-state", "--as-needed");
    add_pair(command, shared, "--pop-state");
  }
  add(command, command->installation->unwinder);
}

static bool user_has_library(Command *command, const char *name) {
  Arena *arena = &command->options->arena;
  const StringVector *folders = &command->options->link.folders;
  return find_in_folders(arena, folders, arena_format(arena, "lib%s.a", name)) ||
         find_in_folders(arena, folders, arena_format(arena, "lib%s.so", name));
}

// Objects from gcc's other languages need libraries that only gcc's own folder holds.
static void add_gcc_folder_for(Command *command, const char *name) {
  if (!text_is_among(text_of(name), "stdc++ stdc++fs supc++ gfortran gomp quadmath objc")) return;
  const char *folder = installation_gcc_folder(command->options, name);
  if (folder) add_joined(command, "-L", folder);
}

// Vitro's runtime stands in for gcc's own libraries, unless -L leads to them.
static void add_library(Command *command, const char *name) {
  bool is_runtime = strcmp(name, "gcc") == 0 || strcmp(name, "atomic") == 0;
  bool is_unwinder = strcmp(name, "gcc_s") == 0 || strcmp(name, "gcc_eh") == 0;
  if (!(is_runtime || is_unwinder) || user_has_library(command, name)) {
    add_gcc_folder_for(command, name);
    add_joined(command, "-l", name);
    return;
  }
  if (is_unwinder) add_unwinder(command);
  add(command, command->installation->runtime);
}

static void add_inputs(Command *command, const char *const *objects) {
  for (uint32_t i = 0; i < command->options->inputs.count; i++) {
    const Input *input = &command->options->inputs.items[i];
    if (input->kind == INPUT_LIBRARY) {
      add_library(command, input->text);
    } else if (!input_is_source(input->kind)) {
      add(command, input->text);
    } else if (objects[i]) {
      add(command, objects[i]);
    }
  }
}

// The C library and the runtime call each other.
static void add_default_libraries(Command *command) {
  add(command, "--start-group");
  add(command, command->installation->runtime);
  add_unwinder(command);
  if (command->options->has_threads) add(command, "-lpthread");
  if (!command->options->link.omits_libc) add(command, "-lc");
  add(command, "--end-group");
}

StringVector link_command(Options *options, const Installation *installation, const char *output,
                          const char *const *objects, Diagnostics *diag) {
  const LinkOptions *link = &options->link;
  Command command = {.options = options,
                     .installation = installation,
                     .diag = diag,
                     .standard_folders = installation_library_folders(installation, options),
                     .is_static = link->is_static || link->is_static_pie};
  bool has_start_files = !link->omits_start_files && !link->is_relocatable;
  add_joined(&command, installation->program_folder, "/vitro-ld");
  if (*options->sysroot) add_joined(&command, "--sysroot=", options->sysroot);
  add_pair(&command, "-m", installation->emulation);
  if (options->code.target == &target_aarch64 && !link->is_relocatable)
    add(&command, "--fix-cortex-a53-843419");
  add(&command, "--as-needed");
  const char *entry_file = add_output_kind(&command);
  add_pair(&command, "-o", output);
  if (has_start_files && entry_file) add_start_file(&command, entry_file);
  if (has_start_files) add_start_file(&command, "crti.o");
  add_folders(&command, &link->folders);
  add_folders(&command, &command.standard_folders);
  add_inputs(&command, objects);
  if (!link->omits_default_libraries && !link->is_relocatable) add_default_libraries(&command);
  if (has_start_files) add_start_file(&command, "crtn.o");
  return command.words;
}

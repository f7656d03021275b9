// Build systems recognise a compiler by words in these texts. Meson looks for the name of the Free
// Software Foundation in --version, and zlib's configure for "gcc" in -v.
#include "driver/probe.h"

#include "driver/completion.h"

#define GCC_MAJOR_VERSION "12"
#define GCC_VERSION GCC_MAJOR_VERSION ".2.0"

static const char version[] = "vitro-cc (Vitro " VITRO_VERSION ") " GCC_VERSION "\n"
                              "Takes the options and the C dialect of gcc " GCC_VERSION ".\n"
                              "Vitro is not a product of the Free Software Foundation.";

static const char help[] =
    "Usage: vitro-cc [options] file...\n"
    "Compiles C, assembles and links. It takes gcc's options; these are the main ones.\n"
    "\n"
    "What to make (by default, a program)\n"
    "  -E                    preprocessed C\n"
    "  -S                    assembly\n"
    "  -c                    an object\n"
    "  -shared               a shared library\n"
    "  -fsyntax-only         nothing: only check the source\n"
    "  -o FILE               put it in FILE\n"
    "  -save-temps           keep the .i, .s and .o files on the way\n"
    "\n"
    "Source\n"
    "  -I FOLDER             look for headers there\n"
    "  -D NAME[=VALUE]       define a macro; -U NAME removes one\n"
    "  -std=c89|c99|c11|c17|c23|gnu89|gnu99|gnu11|gnu17|gnu23\n"
    "                        the standard, without or with GNU extensions (default gnu17)\n"
    "  -x c|cpp-output|assembler|assembler-with-cpp|none\n"
    "                        the language of the files that follow\n"
    "  -MD, -MMD             also write a make rule that lists the headers\n"
    "\n"
    "Messages\n"
    "  -Wall, -Wextra        warn about likely mistakes\n"
    "  -Werror, -w           make warnings errors, or hide them\n"
    "  -v, -###              show the steps; with -###, do not run them\n"
    "\n"
    "Code\n"
    "  --target=x86_64|aarch64|i386, -m32\n"
    "                        the machine to compile for (default: this one)\n"
    "  -march=CPU, -mavx2    which instructions may be used\n"
    "  -fPIC                 code for a shared library\n"
    "  -fstack-protector-strong\n"
    "                        detect overruns of arrays on the stack\n"
    "  -g, -g3               describe the program to debuggers; -g3 adds macros\n"
    "  -ffile-prefix-map=OLD=NEW\n"
    "                        write paths that start with OLD as starting with NEW\n"
    "\n"
    "Optimisation\n"
    "  -O0 -Og -O1 -O2 -O3 -Os\n"
    "                        how hard to optimise (default -O0)\n"
    "  -flto                 optimise across files, when they are linked\n"
    "  -fprofile-generate    make a program that counts its branches and calls\n"
    "  -fprofile-use         optimise by those counts\n"
    "  -fopt-info            say what the optimiser did\n"
    "\n"
    "Linking\n"
    "  -l NAME, -L FOLDER    use libNAME, and look for libraries there\n"
    "  -static, -no-pie      use no shared libraries, or a fixed address\n"
    "  -Wl,OPTION            pass OPTION to the linker; -Wa, and -Wp, are alike\n"
    "  --sysroot=FOLDER      find the system's headers and libraries under FOLDER\n"
    "\n"
    "@FILE reads more options from FILE. VITRO_THREADS=N sets the number of threads.\n"
    "SOURCE_DATE_EPOCH=SECONDS fixes __DATE__, __TIME__ and __TIMESTAMP__.\n"
    "\n"
    "Examples:\n"
    "  vitro-cc hello.c -o hello\n"
    "  vitro-cc -O2 -Wall -c parse.c\n"
    "  vitro-cc -O2 -flto main.c shape.c -o main -lm\n"
    "  vitro-cc --target=aarch64 -static hello.c -o hello\n"
    "  vitro-cc -shared -fPIC shape.c -o libshape.so -lm";

static void print_search_folders(Options *options, const Installation *installation, Buffer *out) {
  buffer_format(out, "install: %s/\nprograms: =%s/\nlibraries: =", installation->support_folder,
                installation->program_folder);
  StringVector folders = installation_library_folders(installation, options);
  for (uint32_t i = 0; i < folders.count; i++) {
    buffer_format(out, "%s%s/", i ? ":" : "", folders.items[i]);
  }
  buffer_byte(out, '\n');
}

// As in gcc, a name that is not found is given back as it is.
static const char *file_path(Options *options, const Installation *installation, const char *name) {
  StringVector folders = installation_library_folders(installation, options);
  if (strcmp(name, "include") == 0) folders = (StringVector){&VECTOR_LAST(&folders), 1, 1};
  const char *path = find_in_folders(&options->arena, &folders, name);
  return path ? path : name;
}

static const char *program_path(Arena *arena, const Installation *installation, const char *name) {
  if (strcmp(name, "ld") != 0 && strcmp(name, "as") != 0) return name;
  return arena_format(arena, "%s/vitro-%s", installation->program_folder, name);
}

static const char *machine_name(Options *options) {
  const Target *target = options->code.target;
  return options->wants_musl ? arena_format(&options->arena, "%s-linux-musl", target->name)
                             : target->triple;
}

// libtool looks for libraries in this, taken from each "lib" folder.
static const char *system_folder_name(Options *options, const Installation *installation) {
  StringVector folders = installation_library_folders(installation, options);
  for (uint32_t i = 0; i < folders.count; i++) {
    if (text_ends_with(text_of(folders.items[i]), "/usr/lib32")) return "../lib32";
  }
  return "../lib";
}

static const char *fixed_answer(Options *options, const Installation *installation) {
  switch (options->probe) {
  case PROBE_HELP:
    return help;
  case PROBE_VERSION:
    return version;
  case PROBE_MACHINE:
    return machine_name(options);
  case PROBE_MULTIARCH:
    return options->wants_musl ? machine_name(options) : options->code.target->multiarch;
  case PROBE_MAJOR_VERSION:
    return GCC_MAJOR_VERSION;
  case PROBE_FULL_VERSION:
    return GCC_VERSION;
  case PROBE_MULTI_FOLDER:
    return ".";
  case PROBE_MULTI_LIBRARY:
    return ".;";
  case PROBE_MULTI_OS_FOLDER:
    return system_folder_name(options, installation);
  case PROBE_RUNTIME:
    return installation->runtime;
  case PROBE_PROGRAM_NAME:
    return program_path(&options->arena, installation, options->probe_subject);
  case PROBE_FILE_NAME:
    return file_path(options, installation, options->probe_subject);
  default:
    return *options->sysroot ? options->sysroot : NULL;
  }
}

void probe_answer(Options *options, const Installation *installation, Buffer *out) {
  if (options->probe == PROBE_SEARCH_FOLDERS) {
    print_search_folders(options, installation, out);
    return;
  }
  if (options->probe == PROBE_COMPLETION) {
    complete_option(&options->arena, options->probe_subject, out);
    return;
  }
  const char *answer = fixed_answer(options, installation);
  if (answer) buffer_format(out, "%s\n", answer);
}

void probe_identity(const Options *options, const Installation *installation, Buffer *out) {
  buffer_format(out,
                "Vitro " VITRO_VERSION ", in %s\nTarget: %s\nThread model: posix\n"
                "Stands in for gcc version " GCC_VERSION "\n",
                installation->program_folder, options->code.target->triple);
}

static void append_shell_word(Buffer *out, const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (*word && !word[strspn(word, plain)]) {
    buffer_string(out, word);
    return;
  }
  buffer_byte(out, '"');
  for (; *word; word++) {
    if (strchr("\"\\$`", *word)) buffer_byte(out, '\\');
    buffer_byte(out, *word);
  }
  buffer_byte(out, '"');
}

void probe_command(const StringVector *words, Buffer *out) {
  for (uint32_t i = 0; i < words->count; i++) {
    buffer_byte(out, ' ');
    append_shell_word(out, words->items[i]);
  }
  buffer_byte(out, '\n');
}

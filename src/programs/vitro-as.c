// vitro-as: the assembler on its own, with GNU as's command line.
#include <errno.h>
#include <stdio.h>

#include "asm/asm.h"
#include "base/activity.h"
#include "base/file.h"
#include "base/process.h"
#include "elf/write.h"

static const char version[] =
    "vitro-as (Vitro) " VITRO_VERSION "\n"
    "It takes the options and the syntax of the GNU assembler, for x86-64, AArch64 and i386.\n";

static const char help[] =
    "Usage: vitro-as [OPTION]... [FILE]...\n"
    "Assembles the files, or standard input, into one ELF object.\n"
    "\n"
    "  -o FILE               write the object to FILE, not to a.out\n"
    "  -I DIRECTORY          look there too for .include and .incbin files\n"
    "  --defsym NAME=VALUE   define a symbol\n"
    "  -g, --gdwarf-5        describe the source's lines to debuggers; 2 to 4 work too\n"
    "  --debug-prefix-map OLD=NEW\n"
    "                        with -g, write paths that start with OLD as starting with NEW\n"
    "  -msyntax=att|intel    the x86 syntax to start in (default att)\n"
    "  --noexecstack         mark the object as needing no executable stack\n"
    "  --execstack           mark it as needing one\n"
    "  -L, --keep-locals     keep the symbols whose names start with .L\n"
    "  -W, --no-warn         print no warnings\n"
    "  --fatal-warnings      treat warnings as errors\n"
    "  --target=x86_64|aarch64|i386\n"
    "                        the machine (default: this one, or the one that starts the\n"
    "                        program's name, as in aarch64-linux-gnu-vitro-as)\n"
    "  --64, --32            the same as --target=x86_64 and --target=i386\n"
    "  @FILE                 read more options from FILE\n"
    "  -v                    print the version, and go on\n"
    "  --version, --help\n"
    "\n"
    "Examples:\n"
    "  vitro-as -g sum.s -o sum.o\n"
    "  vitro-as --target=aarch64 --defsym SIZE=64 start.s -o start.o\n";

typedef struct {
  AsmOptions options;
  const char *output;
  StringVector inputs;
  StringVector files_read;
  VECTOR(FileContents) contents;
  VECTOR(AsmSource) sources;
  Diagnostics diag;
  SourceMap *map;
} Job;

static void choose_target(Job *job, const char *name) {
  job->options.target = target_named(text_of(name));
  if (!job->options.target)
    diag_error(&job->diag, 0, "unknown target '%s'; Vitro has x86_64, aarch64 and i386", name);
}

// Returns false if an option has done all that there is to do.
static bool read_arguments(Job *job, size_t count, const char *const *arguments) {
  for (size_t i = 1, taken; i < count; i += MAX(taken, 1)) {
    const char *word = arguments[i];
    taken = 1;
    if (strcmp(word, "--help") == 0 || strcmp(word, "--version") == 0) {
      process_print(text_of(strcmp(word, "--help") == 0 ? help : version));
      return false;
    }
    if (word[0] != '-' || !word[1] || strcmp(word, "--") == 0) {
      VECTOR_PUSH(&job->inputs, word[0] == '-' ? "-" : word);
    } else if (strcmp(word, "-v") == 0 || strcmp(word, "-V") == 0) {
      fputs(version, stderr);
    } else if (text_starts_with(text_of(word), "--target=")) {
      choose_target(job, word + strlen("--target="));
    } else if (word[1] == 'o') {
      taken = word[2] ? 1 : 2;
      job->output = word[2] ? word + 2 : i + 1 < count ? arguments[i + 1] : NULL;
      if (!job->output) diag_error(&job->diag, 0, "'-o' needs a value");
    } else if (!(taken = asm_take_option(&job->options, arguments + i, count - i, &job->diag))) {
      diag_error(&job->diag, 0, "unrecognized option '%s'", word);
    }
  }
  if (!job->inputs.count) VECTOR_PUSH(&job->inputs, "-");
  return true;
}

static void read_inputs(Job *job) {
  for (uint32_t i = 0; i < job->inputs.count; i++) {
    const char *path = job->inputs.items[i];
    FileContents contents;
    if (!file_read(path, &contents)) {
      diag_error(&job->diag, 0, "%s: %s", path, strerror(errno));
      continue;
    }
    VECTOR_PUSH(&job->contents, contents);
    VECTOR_PUSH(&job->sources, (AsmSource){strcmp(path, "-") ? path : "<stdin>", contents.text});
  }
}

static bool overwrites_input(Job *job) {
  FileIdentity output;
  if (!file_identify(job->output, &output)) return false;
  bool overwrites = false;
  for (uint32_t i = 0; i < job->contents.count; i++)
    overwrites |= file_identity_equal(job->contents.items[i].identity, output);
  for (uint32_t i = 0; i < job->files_read.count; i++) {
    FileIdentity input;
    overwrites |=
        file_identify(job->files_read.items[i], &input) && file_identity_equal(input, output);
  }
  if (overwrites) diag_error(&job->diag, 0, "the output '%s' is also an input", job->output);
  return overwrites;
}

static void assemble(Job *job) {
  Diagnostics *diag = &job->diag;
  activity_go_on("assembling");
  read_inputs(job);
  Object *object = diag->error_count ? NULL
                                     : asm_assemble(&job->options, job->sources.items,
                                                    job->sources.count, job->map, diag);
  if (!overwrites_input(job)) {
    ElfParts file = object ? elf_write_object(object) : (ElfParts){0};
    if (object && !file_write(job->output, file.parts, file.part_count, false))
      diag_error(diag, 0, "cannot write '%s': %s", job->output, strerror(errno));
    if (diag->error_count) file_remove_output(job->output);
  }
  if (PROCESS_FREES_AT_EXIT) obj_free(object);
}

static void free_job(Job *job) {
  for (uint32_t i = 0; i < job->contents.count; i++) file_release(&job->contents.items[i]);
  VECTOR_FREE(&job->contents);
  VECTOR_FREE(&job->sources);
  VECTOR_FREE(&job->inputs);
  VECTOR_FREE(&job->files_read);
  asm_options_free(&job->options);
  diag_free(&job->diag);
  source_map_free(job->map);
}

static int run(int argc, char **argv) {
  Job job = {.output = "a.out", .map = source_map_new()};
  job.options.target = target_of_program(argv[0]);
  job.options.files_read = &job.files_read;
  if (read_arguments(&job, (size_t)argc, (const char *const *)argv) && !job.diag.error_count)
    assemble(&job);
  int status = job.diag.error_count != 0;
  diag_print(&job.diag, job.map);
  if (PROCESS_FREES_AT_EXIT) free_job(&job);
  return status;
}

int main(int argc, char **argv) { return process_run(run, HEAP_STARTS_SMALL, argc, argv); }

#include "inspect/build.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/thread.h"
#include "driver/link_command.h"
#include "driver/plan.h"
#include "elf/write.h"
#include "inspect/binary.h"

typedef struct {
  Build *build;
  const BuildRequest *request;
  Diagnostics *diag;
  Options options;
  Installation installation;
  Plan plan;
  Text *given; // by input: the bytes of an ELF object
} Builder;

// A view writes no file, so the options that name or add outputs have nothing to act on.
static void parse_options(Builder *builder) {
  Arena *arena = &builder->build->arena;
  const BuildRequest *request = builder->request;
  StringVector words = {0};
  VECTOR_PUSH_IN(arena, &words, request->invoked_as);
  VECTOR_PUSH_IN(arena, &words, request->keeps_labels ? "-Wa,-L" : "-g");
  for (uint32_t i = 0; i < request->words.count; i++)
    VECTOR_PUSH_IN(arena, &words, request->words.items[i]);
  Options *options = &builder->options;
  options_parse(options, (int)words.count, (char **)words.items, builder->diag);
  if (options->stage < STAGE_ASSEMBLE || options->probe || options->is_dry_run) {
    diag_error(builder->diag, 0, "a view needs machine code, and these options stop before it");
  } else if (!options->inputs.count && !builder->diag->error_count) {
    diag_error(builder->diag, 0, "no input files");
  }
  options->output = NULL;
  options->assembler.prefix_maps.count = 0; // the sources are found by their paths in DWARF
  options->temporaries = TEMPORARIES_NOWHERE;
  options->dependencies = (DependencyOptions){0};
  options->reporting = (OptReporting){.remarks_done = request->wants_remarks,
                                      .remarks_missed = request->wants_remarks};
}

static bool read_file(Builder *builder, const char *path, Text *bytes) {
  FileContents contents;
  if (!file_read(path, &contents)) {
    diag_error(builder->diag, 0, "%s: %s", path, strerror(errno));
    return false;
  }
  VECTOR_PUSH_IN(&builder->build->arena, &builder->build->files, contents);
  *bytes = contents.text;
  return true;
}

static bool is_elf(Text bytes) { return text_starts_with(bytes, ELFMAG); }

static bool is_elf_object(Text bytes) {
  return is_elf(bytes) && bytes.length >= sizeof(Elf32_Ehdr) &&
         load16(bytes.bytes + offsetof(Elf32_Ehdr, e_type)) == ET_REL;
}

// Among other inputs, a finished file is a library for the linker.
static void read_built_inputs(Builder *builder) {
  Build *build = builder->build;
  const Options *options = &builder->options;
  builder->given = ARENA_ARRAY(&build->arena, Text, options->inputs.count);
  for (uint32_t i = 0; i < options->inputs.count; i++) {
    const Input *input = &options->inputs.items[i];
    build->used_standard_input |= input_is_file(input->kind) && strcmp(input->text, "-") == 0;
    Text bytes;
    if (input->kind != INPUT_LINKER_FILE || !read_file(builder, input->text, &bytes)) continue;
    if (is_elf_object(bytes)) {
      builder->given[i] = bytes;
    } else if (options->inputs.count > 1) {
      continue;
    } else if (is_elf(bytes)) {
      build->linked =
          (BuiltFile){arena_format(&build->arena, "%s", input->text), bytes, .notes = NULL};
      build->was_given_linked = true;
    } else if (text_starts_with(bytes, "!<")) {
      diag_error(builder->diag, 0,
                 "%s: an archive alone cannot be shown; 'ar x' extracts its objects", input->text);
    } else {
      diag_error(builder->diag, 0, "%s: not C, assembly, or an ELF object, library or program",
                 input->text);
    }
  }
}

// A label gets its name only when it is printed, so keeping it means going by way of text.
static void run_job_through_text(Job *job) {
  job->stage = STAGE_COMPILE;
  job_run(job);
  if (job->has_failed) return;
  SourceMap *map = source_map_new();
  Diagnostics diag = {0};
  diag_configure(&diag, &job->options->diag, map);
  buffer_fill(&job->product, 0, FILE_PADDING);
  AsmSource source = {job->input.text, {job->product.bytes, job->product.length - FILE_PADDING}};
  Object *object = asm_assemble(&job->options->assembler, &source, 1, map, &diag);
  job->has_failed = diag.error_count;
  diag_render(&diag, map, &job->messages);
  job->product.length = 0;
  if (!job->has_failed) elf_append_object(&job->product, object);
  if (object) obj_free(object);
  diag_free(&diag);
  source_map_free(map);
}

static void run_job(void *context, size_t index, uint32_t worker) {
  (void)worker;
  const Builder *builder = context;
  Job *job = &builder->plan.jobs.items[index];
  bool is_c = job->input.kind == INPUT_C || job->input.kind == INPUT_PREPROCESSED;
  (is_c && builder->request->keeps_labels ? run_job_through_text : job_run)(job);
}

static bool compile_sources(Builder *builder) {
  Build *build = builder->build;
  Plan *plan = &builder->plan;
  if (plan->jobs.count) installation_add_header_folders(&builder->installation, &builder->options);
  for (uint32_t i = 0; i < plan->jobs.count; i++) {
    CompilerNotes *notes = ARENA_NEW(&build->arena, CompilerNotes);
    notes->wants_addresses = builder->request->wants_addresses;
    VECTOR_PUSH_IN(&build->arena, &build->notes, notes);
    Watcher watcher = {notes, notes_see_function, notes_see_diagnostics};
    plan->jobs.items[i].watcher = arena_copy(&build->arena, &watcher, sizeof watcher);
  }
  parallel_for(plan->jobs.count, plan->jobs.count, run_job, builder);
  bool has_failed = false;
  for (uint32_t i = 0; i < plan->jobs.count; i++) {
    const Job *job = &plan->jobs.items[i];
    bool is_heard = job->messages.length && (job->has_failed || !builder->request->hides_warnings);
    if (is_heard) fwrite(job->messages.bytes, 1, job->messages.length, stderr);
    has_failed |= job->has_failed;
  }
  return !has_failed;
}

static Text text_at_stage(const Job *whole, Stage stage, Arena *arena) {
  Job job = {whole->options, whole->old_outputs, whole->input, .stage = stage};
  job_run(&job);
  Text text = {0};
  if (job.product.length) {
    text = (Text){arena_copy(arena, job.product.bytes, job.product.length), job.product.length};
  }
  job_free(&job);
  return text;
}

static void list_objects(Builder *builder) {
  Build *build = builder->build;
  const Job *job = builder->plan.jobs.items;
  for (uint32_t i = 0; i < builder->options.inputs.count; i++) {
    const Input *input = &builder->options.inputs.items[i];
    BuiltFile file = {arena_format(&build->arena, "%s", input->text), builder->given[i],
                      .notes = NULL};
    if (input_is_source(input->kind)) {
      size_t size = job->product.length;
      if (size) file.bytes = (Text){arena_copy(&build->arena, job->product.bytes, size), size};
      if (builder->request->wants_texts && input->kind == INPUT_C) {
        file.preprocessed = text_at_stage(job, STAGE_PREPROCESS, &build->arena);
        file.assembly = text_at_stage(job, STAGE_COMPILE, &build->arena);
      }
      file.notes = job++->watcher->context;
    }
    if (file.bytes.length) VECTOR_PUSH_IN(&build->arena, &build->objects, file);
  }
}

static bool defines_start(Text bytes) {
  Binary binary;
  bool is_found = false;
  if (!binary_open(&binary, bytes)) {
    for (uint32_t i = 0; i < binary.symbols.count; i++) {
      const BinarySymbol *symbol = &binary.symbols.items[i];
      is_found |= symbol->section &&
                  (strcmp(symbol->name, "main") == 0 || strcmp(symbol->name, "_start") == 0);
    }
  }
  binary_close(&binary);
  return is_found;
}

static bool is_whole_program(const Builder *builder) {
  const LinkOptions *link = &builder->options.link;
  bool is_whole = link->is_shared || link->omits_start_files || !builder->build->objects.count;
  for (uint32_t i = 0; !is_whole && i < builder->build->objects.count; i++) {
    is_whole = defines_start(builder->build->objects.items[i].bytes);
  }
  return is_whole;
}

static bool link_to(Builder *builder, const char *path) {
  const Plan *plan = &builder->plan;
  StringVector command =
      link_command(&builder->options, &builder->installation, path, plan->objects, builder->diag);
  if (builder->diag->error_count) return false;
  if (builder->request->keeps_labels)
    VECTOR_PUSH_IN(&builder->options.arena, &command, "--discard-none");
  LinkImage *images = ARENA_ARRAY(&builder->options.arena, LinkImage, plan->jobs.count);
  LinkRequest request = {
      .arguments = command.items + 1, .argument_count = command.count - 1, .images = images};
  for (const Job *job = plan->jobs.items; job < plan->jobs.items + plan->jobs.count; job++) {
    if (!job->product.length) continue;
    images[request.image_count++] =
        (LinkImage){job->input.text, job->input.text, buffer_contents(&job->product)};
  }
  const BuildRequest *wanted = builder->request;
  if (wanted->prepare_link) wanted->prepare_link(wanted->context, &request);
  return link_run(&request, builder->diag) &&
         read_file(builder, path, &builder->build->linked.bytes);
}

// The linker writes only to files, so it gets one in memory, which not even a kill leaves behind.
static bool link_objects(Builder *builder) {
  int descriptor = memfd_create("a.out", MFD_CLOEXEC);
  if (descriptor < 0) {
    diag_error(builder->diag, 0, "cannot make a file in memory: %s", strerror(errno));
    return false;
  }
  Arena *arena = &builder->build->arena;
  bool is_linked = link_to(builder, arena_format(arena, "/proc/self/fd/%d", descriptor));
  if (is_linked) builder->build->linked.name = "a.out";
  close(descriptor);
  return is_linked;
}

static BuildResult run_steps(Builder *builder) {
  Options *options = &builder->options;
  parse_options(builder);
  if (builder->diag->error_count) return BUILD_BAD_USAGE;
  read_built_inputs(builder);
  if (builder->diag->error_count) return BUILD_BAD_INPUT;
  if (builder->build->was_given_linked) return BUILD_DONE;

  bool is_lone_object = options->inputs.count == 1 && builder->given[0].length;
  bool stops_at_objects =
      options->stage == STAGE_ASSEMBLE || (is_lone_object && builder->request->keeps_lone_object);
  options->stage = STAGE_LINK; // which keeps the objects in memory
  options->output = "-";
  builder->installation = installation_find(options, builder->request->invoked_as);
  plan_make(&builder->plan, options, builder->diag);
  if (builder->diag->error_count || !compile_sources(builder)) return BUILD_BAD_INPUT;
  list_objects(builder);

  LinkWish wish = builder->request->link;
  if (wish == LINK_ALWAYS ||
      (wish == LINK_IF_WHOLE && !stops_at_objects && is_whole_program(builder))) {
    return link_objects(builder) ? BUILD_DONE : BUILD_LINK_FAILED;
  }
  if (builder->build->objects.count) return BUILD_DONE;
  diag_error(builder->diag, 0, "no input holds code or data to look at");
  return BUILD_BAD_INPUT;
}

BuildResult build_run(Build *build, const BuildRequest *request, Diagnostics *diag) {
  *build = (Build){0};
  Builder builder = {.build = build, .request = request, .diag = diag};
  BuildResult result = run_steps(&builder);
  plan_free(&builder.plan);
  options_free(&builder.options);
  return result;
}

void build_free(Build *build) {
  for (uint32_t i = 0; i < build->files.count; i++) file_release(&build->files.items[i]);
  for (uint32_t i = 0; i < build->notes.count; i++) notes_free(build->notes.items[i]);
  arena_free(&build->arena);
}

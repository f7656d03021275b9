#include "driver/job.h"

#include <errno.h>

#include "base/activity.h"
#include "driver/compile.h"
#include "driver/dependencies.h"
#include "driver/profile.h"
#include "driver/whole_program.h"
#include "elf/write.h"
#include "lto/section.h"

// One pass from a file to a result. A job is a single step unless it has to keep temporaries.
typedef struct {
  Job *job;
  const Options *options;
  Input input;
  Stage stage;
  const char *output;

  SourceMap *map;
  Diagnostics diag;
  Diagnostics back_diag;
  FileContents assembly_file;
  FileContents profile;
  Preprocessor *pp;
  Parser *parser;
  Emitter *emitter;
  Debug *debug;
  Buffer text;
  Object *assembled; // the step's own, unlike the emitter's
  bool has_stored_unit;
} Step;

bool report_if_output(const Map *old_outputs, const char *path, FileIdentity identity,
                      Diagnostics *diag) {
  const char *output = map_get(old_outputs, KEY_OF(identity));
  if (output) diag_error(diag, 0, "input file '%s' is the same as output file '%s'", path, output);
  return output;
}

bool write_or_report(const char *path, const Text *parts, size_t part_count, Diagnostics *diag) {
  if (file_write(path, parts, part_count, false)) return true;
  diag_error(diag, 0, "cannot write %s: %s", strcmp(path, "-") == 0 ? "standard output" : path,
             strerror(errno));
  return false;
}

static const char *display_name(const char *path) {
  return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static bool open_preprocessor(Step *step) {
  InputKind kind = step->input.kind;
  PpInput input = kind == INPUT_PREPROCESSED           ? PP_INPUT_PREPROCESSED
                  : kind == INPUT_ASSEMBLY_WITH_MACROS ? PP_INPUT_ASSEMBLY
                                                       : PP_INPUT_C;
  step->pp = pp_new(&step->options->pp, &step->options->code, step->map, &step->diag);
  return pp_open(step->pp, step->input.text, input);
}

static void note_read(Step *step, const char *path, FileIdentity identity) {
  Job *job = step->job;
  job->has_read_an_output |= report_if_output(job->old_outputs, path, identity, &step->diag);
}

static Object *assemble(Step *step, Text text) {
  if (step->diag.error_count) return NULL;
  activity_go_on("assembling");
  AsmSource source = {display_name(step->input.text), text};
  StringVector included = {0};
  AsmOptions options = step->options->assembler;
  options.files_read = &included;
  step->assembled = asm_assemble(&options, &source, 1, step->map, &step->diag);
  FileIdentity identity;
  for (uint32_t i = 0; i < included.count; i++) {
    if (file_identify(included.items[i], &identity)) note_read(step, included.items[i], identity);
  }
  VECTOR_FREE(&included);
  return step->assembled;
}

static Object *assemble_file(Step *step) {
  if (!file_read(step->input.text, &step->assembly_file)) {
    diag_error(&step->diag, 0, "%s: %s", step->input.text, strerror(errno));
  }
  return assemble(step, step->assembly_file.text);
}

static void check_syntax(Step *step) {
  Arena trees = {0};
  ExternalDefinition definition;
  while (parser_next(step->parser, &trees, &definition)) arena_reset(&trees);
  arena_free(&trees);
}

static bool stores_unit(const Options *options) {
  return options->choices.optimises_whole_program == CHOICE_YES && options->code.level > LEVEL_O0 &&
         !options->profile.generates;
}

static Object *compile(Step *step) {
  const Options *options = step->options;
  Job *job = step->job;
  Buffer *text = step->stage == STAGE_COMPILE ? &step->text : NULL;
  bool lacks_profile = options->profile.uses && !options->profile.generates &&
                       !profile_read(job->profile_path, &step->profile, &step->diag);
  step->emitter = emitter_new(&options->code, pp_main_path(step->pp), text, &step->back_diag);
  Compilation compilation = {.options = options,
                             .parser = step->parser,
                             .emitter = step->emitter,
                             .diag = &step->diag,
                             .back_diag = &step->back_diag,
                             .printed = &job->messages,
                             .watcher = job->watcher,
                             .profile = step->profile.text,
                             .missing_profile = lacks_profile ? job->profile_path : NULL,
                             .profile_path = options->profile.generates ? job->profile_path : NULL};
  step->debug = start_debug_information(&compilation, step->pp, step->map, NULL);
  bool has_assembly = compile_unit(&compilation);
  if (step->diag.error_count || step->back_diag.error_count) return NULL;
  activity_go_on("writing debug information");
  if (step->debug) debug_write(step->debug);
  activity_go_on("writing the object");
  Object *object = emitter_finish(step->emitter, parser_globals(step->parser));
  step->has_stored_unit = object && stores_unit(options) && !has_assembly &&
                          store_unit(object, options, step->input, step->profile.text);
  return object;
}

// Returns the object, if the stage makes one. Any other result is left in the step's text.
static Object *translate(Step *step) {
  InputKind kind = step->input.kind;
  if (kind == INPUT_ASSEMBLY) return assemble_file(step);
  if (!open_preprocessor(step)) return NULL;
  if (step->stage == STAGE_PREPROCESS || kind == INPUT_ASSEMBLY_WITH_MACROS) {
    pp_print(step->pp, &step->text);
    return step->stage == STAGE_ASSEMBLE ? assemble(step, buffer_contents(&step->text)) : NULL;
  }
  step->parser = parser_new(step->pp, &step->options->parse, &step->diag);
  if (step->stage != STAGE_CHECK) return compile(step);
  check_syntax(step);
  return NULL;
}

static void check_files_read(Step *step) {
  const DependencyVector *files = pp_dependencies(step->pp);
  for (uint32_t i = 0; i < files->count; i++) {
    note_read(step, files->items[i].path, files->items[i].identity);
  }
}

static void make_rule(Step *step) {
  Job *job = step->job;
  dependencies_print(&step->options->dependencies, job->rule_target, pp_dependencies(step->pp),
                     &job->rule);
  if (!job->rule_path) return;
  Text rule = buffer_contents(&job->rule);
  write_or_report(job->rule_path, &rule, 1, &step->diag);
  job->rule.length = 0;
}

static void deliver(Step *step, Object *object) {
  Buffer *product = &step->job->product;
  if (object && (step->has_stored_unit || !step->output)) {
    elf_append_object(step->output ? &step->text : product, object);
    if (step->has_stored_unit) lto_seal(step->output ? &step->text : product);
    if (!step->output) return;
    object = NULL;
  }
  bool has_text = step->stage != STAGE_CHECK && !step->options->dependencies.replaces_output;
  Text text = has_text ? buffer_contents(&step->text) : TEXT("");
  ElfParts file = object ? elf_write_object(object) : (ElfParts){&text, 1, text.length};
  if (step->output) {
    write_or_report(step->output, file.parts, file.part_count, &step->diag);
  } else {
    buffer_text(product, text);
  }
}

static void free_step(Step *step) {
  if (step->assembled) obj_free(step->assembled);
  if (step->debug) debug_free(step->debug);
  if (step->emitter) emitter_free(step->emitter);
  if (step->parser) parser_free(step->parser);
  if (step->pp) pp_free(step->pp);
  file_release(&step->assembly_file);
  file_release(&step->profile);
  buffer_free(&step->text);
  diag_free(&step->back_diag);
  diag_free(&step->diag);
  source_map_free(step->map);
}

static void run_step(Job *job, Input input, Stage stage, const char *output) {
  Step step = {.job = job,
               .options = job->options,
               .input = input,
               .stage = stage,
               .output = output,
               .map = source_map_new()};
  Activity outer = activity_begin_file("preprocessing", input.text);
  diag_configure(&step.diag, &job->options->diag, step.map);
  Object *object = translate(&step);
  diag_take(&step.diag, &step.back_diag);
  if (step.pp && input.text == job->input.text) {
    check_files_read(&step);
    if (job->rule_target && !step.diag.error_count) make_rule(&step);
  }
  if (!step.diag.error_count) deliver(&step, object);
  job->has_failed = step.diag.error_count;
  if (job->watcher) job->watcher->see_diagnostics(job->watcher->context, &step.diag, step.map);
  diag_render(&step.diag, step.map, &job->messages);
  if (!job->process_exits) free_step(&step);
  activity_end(outer);
}

void job_run(Job *job) {
  Input input = job->input;
  for (Stage stage = STAGE_PREPROCESS; stage < job->stage; stage++) {
    const char *temporary = job->temporaries[stage];
    if (!temporary) continue;
    run_step(job, input, stage, temporary);
    if (job->has_failed) return;
    input = (Input){input_kind_of(temporary), temporary};
  }
  run_step(job, input, job->stage, job->output);
}

void job_free(Job *job) {
  buffer_free(&job->product);
  buffer_free(&job->rule);
  buffer_free(&job->messages);
}

// Names follow gcc's rules: an output is named after its source, in the current folder, and side
// files are named after the output.
#include "driver/plan.h"

#include <errno.h>

#include "driver/profile.h"
#include "driver/words.h"

typedef struct {
  Plan *plan;
  Options *options;
  Arena *arena;
  Diagnostics *diag;
  uint32_t source_count;
  Map outputs; // by name
} Planner;

static const char stage_suffixes[][3] = {
    [STAGE_PREPROCESS] = ".i", [STAGE_COMPILE] = ".s", [STAGE_ASSEMBLE] = ".o"};

static bool is_standard_stream(const char *path) { return strcmp(path, "-") == 0; }

// No side file goes next to one of these.
static bool is_device(const char *path) {
  return is_standard_stream(path) || strcmp(path, "/dev/null") == 0 ||
         strcmp(path, "/dev/stdout") == 0;
}

// Notes that `path` will be written. Returns it, or NULL for standard output.
static const char *claim(Planner *planner, const char *path) {
  if (is_standard_stream(path)) return NULL;
  void **claimed = map_slot(&planner->outputs, text_of(path));
  if (*claimed && !is_device(path)) {
    diag_error(planner->diag, 0, "two outputs would both be written to '%s'", path);
  }
  *claimed = planner;
  FileIdentity *identity = ARENA_NEW(planner->arena, FileIdentity);
  if (file_identify(path, identity)) {
    map_put(&planner->plan->old_outputs, KEY_OF(*identity), (void *)path);
  }
  return path;
}

// Returns false if a source of this kind is already past the stage.
static bool choose_stage(InputKind kind, Stage wanted, Stage *stage) {
  *stage = MIN(wanted, kind == INPUT_HEADER ? STAGE_CHECK : STAGE_ASSEMBLE);
  return kind != INPUT_ASSEMBLY || *stage == STAGE_ASSEMBLE;
}

// Vitro has no use for precompiled headers, but leaves the empty file that a makefile waits for.
static const char *job_output(Planner *planner, const Job *job) {
  const Options *options = planner->options;
  if (options->stage == STAGE_CHECK || options->dependencies.replaces_output) return NULL;
  if (planner->plan->linked_path) return NULL;
  if (options->output) return claim(planner, options->output);
  if (job->stage <= STAGE_CHECK) return NULL;
  if (job->stage == STAGE_COMPILE && job->input.kind == INPUT_ASSEMBLY_WITH_MACROS) return NULL;
  return claim(planner,
               with_suffix(planner->arena, basename(job->input.text), stage_suffixes[job->stage]));
}

static const char *temporary_path(Planner *planner, const Job *job, const char *suffix) {
  const char *linked = planner->plan->linked_path;
  const char *source = basename(job->input.text);
  const char *path = is_standard_stream(source) ? "stdin" : source;
  if (linked) {
    bool is_named = planner->options->output && !is_device(linked);
    path = arena_format(planner->arena, "%s-%s", is_named ? linked : "a", path);
  } else if (job->output && !is_device(job->output)) {
    path = job->output;
  }
  if (planner->options->temporaries == TEMPORARIES_HERE) path = basename(path);
  return claim(planner, with_suffix(planner->arena, path, suffix));
}

static void plan_temporaries(Planner *planner, Job *job) {
  InputKind kind = job->input.kind;
  bool is_assembled = job->stage == STAGE_ASSEMBLE;
  if (kind == INPUT_C && job->stage >= STAGE_COMPILE) {
    job->temporaries[STAGE_PREPROCESS] = temporary_path(planner, job, ".i");
  }
  if (kind != INPUT_ASSEMBLY && is_assembled) {
    job->temporaries[STAGE_COMPILE] = temporary_path(planner, job, ".s");
  }
  if (planner->plan->linked_path && is_assembled) job->output = temporary_path(planner, job, ".o");
}

static void plan_rule(Planner *planner, Job *job) {
  const Options *options = planner->options;
  const char *source = basename(job->input.text);
  bool names_output = options->output && options->stage != STAGE_PREPROCESS;
  job->rule_target = names_output ? options->output : with_suffix(planner->arena, source, ".o");
  const char *path = options->dependencies.path;
  if (!path && options->dependencies.replaces_output)
    path = options->output ? options->output : "-";
  if (!path && options->output && !is_device(options->output))
    path = with_suffix(planner->arena, options->output, ".d");
  if (!path) {
    job->rule_path = claim(planner, with_suffix(planner->arena, source, ".d"));
  } else if (planner->source_count == 1 && !is_standard_stream(path)) {
    job->rule_path = claim(planner, path);
  } else if (!planner->plan->rules_path) {
    claim(planner, path);
    planner->plan->rules_path = path;
  }
}

static void plan_source(Planner *planner, uint32_t index) {
  const Options *options = planner->options;
  Plan *plan = planner->plan;
  Job job = {
      .options = options, .old_outputs = &plan->old_outputs, .input = options->inputs.items[index]};
  if (!choose_stage(job.input.kind, options->stage, &job.stage)) return;
  job.output = job_output(planner, &job);
  if (options->profile.generates || options->profile.uses)
    job.profile_path = profile_path(planner->options, job.input.text, job.output);
  if (options->temporaries) plan_temporaries(planner, &job);
  bool reads_headers = job.input.kind != INPUT_ASSEMBLY && job.input.kind != INPUT_PREPROCESSED;
  if (options->dependencies.scope && reads_headers) plan_rule(planner, &job);
  if (job.stage == STAGE_ASSEMBLE) plan->objects[index] = job.output ? job.output : job.input.text;
  VECTOR_PUSH(&plan->jobs, job);
}

// Counts the sources, and returns whether the linker would have anything to do.
static bool survey_inputs(Planner *planner) {
  Options *options = planner->options;
  bool has_linker_input = false;
  for (uint32_t i = 0; i < options->inputs.count; i++) {
    Input *input = &options->inputs.items[i];
    if (input->kind == INPUT_LINKER_FILE && is_standard_stream(input->text)) {
      input->kind = INPUT_C;
      if (options->stage != STAGE_PREPROCESS) {
        diag_error(planner->diag, 0, "'-E' or '-x' is required when input is from standard input");
      }
    } else if (input->kind == INPUT_FOREIGN) {
      diag_error(planner->diag, 0, "%s: Vitro takes C and assembly, and this is neither",
                 input->text);
    } else if (input->kind == INPUT_LINKER_FILE && options->stage != STAGE_LINK) {
      FileContents contents;
      if (!file_read(input->text, &contents)) {
        diag_error(planner->diag, 0, "%s: %s", input->text, strerror(errno));
        continue;
      }
      file_release(&contents);
      diag_warning(planner->diag, 0, "%s: linker input file unused because linking not done",
                   input->text);
    }
    planner->source_count += input_is_source(input->kind);
    has_linker_input |= input->kind != INPUT_HEADER;
  }
  return has_linker_input;
}

static void protect_inputs(Planner *planner) {
  const Options *options = planner->options;
  const Map *old_outputs = &planner->plan->old_outputs;
  FileIdentity identity;
  for (uint32_t i = 0; old_outputs->count && i < options->inputs.count; i++) {
    const Input *input = &options->inputs.items[i];
    if (input_is_file(input->kind) && file_identify(input->text, &identity)) {
      report_if_output(old_outputs, input->text, identity, planner->diag);
    }
  }
  // As in `vitro-cc -o main.c util.c`, where the program's name has been forgotten.
  bool is_translated = options->stage >= STAGE_COMPILE && options->output;
  if (is_translated && !planner->diag->error_count && names_source_text(options->output) &&
      file_identify(options->output, &identity)) {
    diag_error(planner->diag, 0, "'-o %s' would overwrite a source file", options->output);
  }
}

bool names_source_text(const char *path) {
  InputKind kind = input_kind_of(path);
  return kind == INPUT_C || kind == INPUT_HEADER;
}

void plan_make(Plan *plan, Options *options, Diagnostics *diag) {
  Planner planner = {.plan = plan, .options = options, .arena = &options->arena, .diag = diag};
  *plan = (Plan){.objects = ARENA_ARRAY(planner.arena, const char *, options->inputs.count)};
  if (survey_inputs(&planner) && options->stage == STAGE_LINK) {
    plan->linked_path = options->output ? options->output : "a.out";
    claim(&planner, plan->linked_path);
  } else if (options->output && planner.source_count > 1 && options->stage != STAGE_CHECK) {
    diag_error(diag, 0, "cannot specify '-o' with '-c', '-S' or '-E' with multiple files");
  }
  if (options->pp.allows_missing_headers && !options->dependencies.replaces_output) {
    diag_error(diag, 0, "'-MG' may only be used with '-M' or '-MM'");
  }
  for (uint32_t i = 0; i < options->inputs.count && !diag->error_count; i++) {
    if (input_is_source(options->inputs.items[i].kind)) plan_source(&planner, i);
  }
  protect_inputs(&planner);
  map_free(&planner.outputs);
}

void plan_free(Plan *plan) {
  for (uint32_t i = 0; i < plan->jobs.count; i++) job_free(&plan->jobs.items[i]);
  VECTOR_FREE(&plan->jobs);
  map_free(&plan->old_outputs);
}

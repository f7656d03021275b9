// Reads the options, plans the jobs, runs them side by side, and links what they made.
#include "driver/driver.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/exit_task.h"
#include "base/process.h"
#include "base/thread.h"
#include "driver/link_command.h"
#include "driver/plan.h"
#include "driver/probe.h"
#include "driver/whole_program.h"

typedef struct {
  Options options;
  Installation installation;
  Diagnostics diag;
  Plan plan;
  StringVector link_command;

  Monitor monitor; // guards what follows while jobs run, and `diag`
  uint32_t reported_count;
  bool has_failed;
} Driver;

static void print_to_standard_error(Buffer *buffer) {
  if (buffer->length) fwrite(buffer->bytes, 1, buffer->length, stderr);
  buffer_free(buffer);
}

static void write_buffer(Driver *driver, const char *path, Buffer *buffer) {
  Text text = buffer_contents(buffer);
  write_or_report(path, &text, 1, &driver->diag);
  buffer_free(buffer);
}

// Prints what has been reported, and returns whether all is still well.
static bool checkpoint(Driver *driver) {
  driver->has_failed |= driver->diag.error_count != 0;
  diag_print(&driver->diag, NULL);
  return !driver->has_failed;
}

// ---- Jobs

// An output from an earlier run must not pass for this run's.
static void remove_stale(const char *path) {
  if (path && !names_source_text(path)) file_remove_output(path);
}

// The jobs that have not ended will now make nothing.
static void remove_stale_outputs(void *context) {
  const Plan *plan = context;
  for (uint32_t i = 0; i < plan->jobs.count; i++) {
    if (!plan->jobs.items[i].is_done) remove_stale(plan->jobs.items[i].output);
  }
  remove_stale(plan->linked_path);
}

static void report_job(Driver *driver, Job *job) {
  print_to_standard_error(&job->messages);
  if (job->has_failed) {
    driver->has_failed = true;
    if (job->has_read_an_output) return;
    remove_stale(job->output);
    remove_stale(driver->plan.linked_path);
  } else if (!driver->plan.linked_path && job->product.length) {
    write_buffer(driver, "-", &job->product);
  }
}

// Jobs end in any order, and are reported in the order of the command line.
static void run_job(void *context, size_t index, uint32_t worker) {
  (void)worker;
  Driver *driver = context;
  Job *jobs = driver->plan.jobs.items;
  job_run(&jobs[index]);
  monitor_enter(&driver->monitor);
  jobs[index].is_done = true;
  while (driver->reported_count < driver->plan.jobs.count && jobs[driver->reported_count].is_done) {
    report_job(driver, &jobs[driver->reported_count++]);
  }
  monitor_leave(&driver->monitor);
}

static void run_jobs(Driver *driver) {
  Plan *plan = &driver->plan;
  if (plan->jobs.count == 1 && !plan->linked_path) {
    plan->jobs.items[0].process_exits = !PROCESS_FREES_AT_EXIT;
  }
  // These two are printed as the preprocessor goes, and would be mixed up.
  bool takes_turns = driver->options.is_verbose || driver->options.pp.lists_headers;
  ExitTask at_exit = {.run = remove_stale_outputs, .context = plan};
  exit_tasks_lock();
  exit_task_add(&at_exit);
  exit_tasks_unlock();
  parallel_for(plan->jobs.count, takes_turns ? 1 : plan->jobs.count, run_job, driver);
  exit_tasks_lock();
  exit_task_remove(&at_exit);
  exit_tasks_unlock();
  if (!plan->rules_path || driver->has_failed) return;
  Buffer rules = {0};
  for (uint32_t i = 0; i < plan->jobs.count; i++) {
    buffer_text(&rules, buffer_contents(&plan->jobs.items[i].rule));
  }
  write_buffer(driver, plan->rules_path, &rules);
}

static void run_linker(Driver *driver) {
  const Plan *plan = &driver->plan;
  LinkImage *images = ARENA_ARRAY(&driver->options.arena, LinkImage, plan->jobs.count);
  LinkRequest request = {.arguments = driver->link_command.items + 1,
                         .argument_count = driver->link_command.count - 1,
                         .images = images,
                         .process_exits = !PROCESS_FREES_AT_EXIT};
  for (const Job *job = plan->jobs.items; job < plan->jobs.items + plan->jobs.count; job++) {
    if (!job->product.length) continue;
    images[request.image_count++] =
        (LinkImage){job->input.text, job->input.text, buffer_contents(&job->product)};
  }
  Recompilation *recompilation = recompilation_new(&driver->options, &driver->diag);
  LinkRecompiler recompiler = recompilation_for_linker(recompilation);
  if (driver->options.choices.optimises_whole_program != CHOICE_NO)
    request.recompiler = &recompiler;
  driver->has_failed |= !link_run(&request, &driver->diag);
  if (!request.process_exits) recompilation_free(recompilation);
}

// ---- The whole run

// CMake reads the library folders off the linker's line.
static void show_plan(const Driver *driver) {
  static const char *const verbs[] = {[STAGE_PREPROCESS] = "Preprocess",
                                      [STAGE_CHECK] = "Check",
                                      [STAGE_COMPILE] = "Compile",
                                      [STAGE_ASSEMBLE] = "Translate"};
  Buffer text = {0};
  probe_identity(&driver->options, &driver->installation, &text);
  for (uint32_t i = 0; i < driver->plan.jobs.count; i++) {
    const Job *job = &driver->plan.jobs.items[i];
    buffer_format(&text, "%s %s%s%s\n", verbs[job->stage], job->input.text,
                  job->output ? " to " : "", job->output ? job->output : "");
  }
  if (driver->link_command.count) probe_command(&driver->link_command, &text);
  print_to_standard_error(&text);
}

static void build(Driver *driver) {
  Options *options = &driver->options;
  Plan *plan = &driver->plan;
  bool shows_plan = options->is_verbose || options->is_dry_run;
  if (!options->inputs.count && !shows_plan) diag_fatal(&driver->diag, 0, "no input files");
  plan_make(plan, options, &driver->diag);
  if (plan->jobs.count) installation_add_header_folders(&driver->installation, options);
  if (plan->linked_path) {
    driver->link_command = link_command(options, &driver->installation, plan->linked_path,
                                        plan->objects, &driver->diag);
  }
  if (shows_plan) show_plan(driver);
  if (!checkpoint(driver) || options->is_dry_run) return;
  run_jobs(driver);
  if (checkpoint(driver) && plan->linked_path) run_linker(driver);
}

int driver_main(int argc, char **argv) {
  Driver driver = {.monitor = MONITOR_INITIALIZER};
  Options *options = &driver.options;
  Diagnostics option_faults = {0};
  options_parse(options, argc, argv, &option_faults);
  // As in gcc, -Werror is about the source, and not about the command line or the link.
  DiagOptions own_style = {.color = options->diag.color,
                           .warnings = {.is_silent = options->diag.warnings.is_silent}};
  diag_configure(&driver.diag, &own_style, NULL);
  diag_take(&driver.diag, &option_faults);
  driver.installation = installation_find(options, argv[0]);
  if (checkpoint(&driver) && options->probe) {
    Buffer answer = {0};
    probe_answer(options, &driver.installation, &answer);
    write_buffer(&driver, "-", &answer);
  } else if (!driver.has_failed) {
    build(&driver);
  }
  bool is_well = checkpoint(&driver);
  plan_free(&driver.plan);
  diag_free(&option_faults);
  diag_free(&driver.diag);
  options_free(options);
  return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}

// Opens a run for a view, and keeps the user informed and in control while it is recorded.
#include "view/run_open.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// A step limit alone would not end a loop inside the library.
#define INSTRUCTION_LIMIT ((Time)1000 * 1000 * 1000)

// ---- Progress

// A signal handler can reach only globals, and there is one terminal for the process.
static volatile sig_atomic_t is_interrupted;
static time_t last_shown;
static bool is_progress_shown;

// A second Ctrl-C ends Vitro, in case the work in hand does not ask.
static void on_interrupt(int number) {
  if (is_interrupted) {
    signal(number, SIG_DFL);
    raise(number);
  }
  is_interrupted = true;
}

bool view_may_continue(Time reached) {
  enum { MILLION = 1000 * 1000, LEAST_WORTH_SHOWING = 20 * MILLION };
  if (reached < LEAST_WORTH_SHOWING || time(NULL) == last_shown) return !is_interrupted;
  if (last_shown && isatty(STDERR_FILENO)) {
    fprintf(stderr, "\r%" PRIu64 " million instructions; Ctrl-C stops here\033[K",
            reached / MILLION);
    is_progress_shown = true;
  }
  last_shown = time(NULL);
  return !is_interrupted;
}

static bool show_progress(void *context, Time reached) {
  (void)context;
  return view_may_continue(reached);
}

bool view_end_progress(void) {
  if (is_progress_shown) fputs("\r\033[K", stderr);
  bool was_interrupted = is_interrupted;
  is_progress_shown = false;
  is_interrupted = false;
  last_shown = 0;
  return was_interrupted;
}

// Without SA_RESTART, so that a program that waits for input can be stopped too.
void view_watch_progress(Recording *recording) {
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
  recording_set_progress(recording, show_progress, NULL);
}

// ---- Options

ViewStatus view_step_limit(ViewRequest *request, RunWishes wishes, uint64_t *limit) {
  *limit = wishes.default_limit;
  return view_take_number(request, wishes.first_option + RUN_OPTION_LIMIT, "--limit", limit);
}

// The last one that the compiler was given, or NULL.
static const char *sysroot_among(StringVector words) {
  const char *sysroot = NULL;
  for (uint32_t i = 0; i < words.count; i++) {
    if (text_starts_with(text_of(words.items[i]), "--sysroot="))
      sysroot = strchr(words.items[i], '=') + 1;
    if (i && strcmp(words.items[i - 1], "--sysroot") == 0) sysroot = words.items[i];
  }
  return sysroot;
}

static ViewStatus take_options(ViewRequest *request, RunWishes wishes, RecordOptions *options) {
  options->environment = request->all_values[wishes.first_option + RUN_OPTION_ENVIRONMENT];
  for (uint32_t i = 0; i < options->environment.count; i++) {
    const char *setting = options->environment.items[i];
    if (!strchr(setting, '='))
      return view_fail(request, VIEW_BAD_USAGE, "--env takes NAME=VALUE, not '%s'", setting);
  }
  ViewStatus status = view_step_limit(request, wishes, &options->step_limit);
  options->time_limit = options->step_limit ? MAX(options->step_limit, INSTRUCTION_LIMIT) : 0;
  return status ? status
                : view_take_number(request, wishes.first_option + RUN_OPTION_ASLR, "--aslr",
                                   &options->address_seed);
}

// ---- Opening

// The descriptor stays open until Vitro exits.
static int descriptor_holding(Text bytes) {
  int descriptor = memfd_create("input", MFD_CLOEXEC);
  return pwrite(descriptor, bytes.bytes, bytes.length, 0) < 0 ? -1 : descriptor;
}

ViewStatus view_start_run(ViewRequest *request, RunWishes wishes, Run *run) {
  const char *name = run->build.linked.name;
  RecordOptions options = {
      .streams = {wishes.input ? descriptor_holding(*wishes.input) : STDIN_FILENO, -1, -1}};
  ViewStatus status = take_options(request, wishes, &options);
  if (status) return status;
  if (wishes.shows_output || wishes.shows_prompts) {
    options.streams[STDOUT_FILENO] = wishes.shows_output ? STDOUT_FILENO : STDERR_FILENO;
    options.streams[STDERR_FILENO] = STDERR_FILENO;
  }
  // With no folder in its name, the stack is the same wherever the program is kept.
  VECTOR_PUSH_IN(request->arena, &options.arguments,
                 arena_format(request->arena, "./%s", basename(name)));
  for (uint32_t i = 0; i < request->program_arguments.count; i++) {
    VECTOR_PUSH_IN(request->arena, &options.arguments, request->program_arguments.items[i]);
  }
  char *path = run->build.was_given_linked ? realpath(name, NULL) : NULL;
  options.path = path;
  options.sysroot = sysroot_among(wishes.is_versus ? request->versus_words : request->build.words);
  run->syntax = request->syntax;
  bool has_started = run_start(run, &options, request->diag);
  free(path);
  if (!has_started) return VIEW_FAILED;
  view_watch_progress(run->recording);
  return VIEW_DONE;
}

static ViewStatus open_saved(ViewRequest *request, RunWishes wishes, Text bytes, Run *run) {
  const char *name = request->build.words.items[0];
  const char *const *values = request->values + wishes.first_option;
  if (request->versus || request->program_arguments.count || values[RUN_OPTION_ASLR] ||
      values[RUN_OPTION_ENVIRONMENT]) {
    return view_fail(request, VIEW_BAD_USAGE,
                     "%s is a recording, so how the program runs cannot be changed", name);
  }
  run->syntax = request->syntax;
  if (!run_load(run, name, bytes, request->diag)) return VIEW_FAILED;
  view_watch_progress(run->recording);
  return VIEW_DONE;
}

ViewStatus view_open_run(ViewRequest *request, RunWishes wishes, Run *run) {
  *run = (Run){0};
  const StringVector *words = &request->build.words;
  FileIdentity identity;
  FileContents file;
  if (words->count == 1 && file_identify(words->items[0], &identity) &&
      file_read(words->items[0], &file)) {
    bool is_recording = is_saved_recording(file.text);
    ViewStatus status = is_recording ? open_saved(request, wishes, file.text, run) : VIEW_DONE;
    file_release(&file);
    if (is_recording) return status;
  }
  request->build.link = LINK_ALWAYS;
  ViewStatus status = view_build(request, wishes.is_versus, &run->build);
  return status ? status : view_start_run(request, wishes, run);
}

// --run: what the loader really put in its holes and slots, read from a recorded run. It is read
// twice, since a slot of the PLT is bound only when it is first used.
#include "view/links.h"
#include "view/run_open.h"

enum { DEFAULT_STEP_LIMIT = 10 * 1000 * 1000 };

static LoadedWord read_word(Run *run, const Cursor *cursor, uint64_t address, unsigned size,
                            Arena *arena) {
  LoadedWord word = {0};
  word.is_known = cursor_read(cursor, address, &word.value, size) == size;
  const Module *module =
      word.is_known ? run_site(run, cursor_time(cursor), word.value)->module : NULL;
  if (!module) return word;
  word.module = arena_copy_string(arena, module->name);
  const char *name = run_address_name(run, cursor_time(cursor), word.value, arena);
  if (name) word.name = arena_copy_string(arena, name);
  return word;
}

// A copy is a variable of any size, whose value is the program's own business.
static void read_words(Run *run, const Cursor *cursor, Moment moment, Arena *arena,
                       HoleReport *report) {
  for (uint32_t i = 0; i < report->holes.count; i++) {
    LinkHole *hole = &report->holes.items[i];
    if (!hole->loader_type || hole->route == ROUTE_COPY) continue;
    hole->loaded[moment] =
        read_word(run, cursor, hole->loader_place + run->bias, report->address_size, arena);
  }
}

ViewStatus read_loaded_holes(ViewRequest *request, Build *build, HoleReport *report) {
  if (!report->is_linked) return view_fail(request, VIEW_FAILED, "--run needs a whole program");
  Run run = {.build = *build};
  *build = (Build){0};
  RunWishes wishes = {.first_option = LINKS_RUN_OPTIONS, .default_limit = DEFAULT_STEP_LIMIT};
  ViewStatus status = view_start_run(request, wishes, &run);
  if (status == VIEW_DONE) {
    recording_finish(run.recording);
    Cursor *cursor = cursor_new(run.recording);
    if (cursor_go_to_step(cursor, 0)) read_words(&run, cursor, AT_START, request->arena, report);
    cursor_go_to(cursor, recording_time(run.recording));
    read_words(&run, cursor, AT_END, request->arena, report);
    cursor_free(cursor);
    view_end_progress();
    report->load_address = run.bias;
    report->ending = arena_copy_string(request->arena, recording_ending(run.recording)->text);
  }
  run_close(&run);
  return status;
}

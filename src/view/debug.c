// `vitro debug`: opens the run, and hands it to the debugger.
#include "debugger/debugger.h"
#include "view/frames.h"
#include "view/run_open.h"

enum {
  OPTION_COMMAND,
  OPTION_SCRIPT,
  OPTION_BATCH,
  OPTION_SERVE,
  OPTION_RUN,
  OPTION_COUNT = OPTION_RUN + RUN_OPTION_COUNT
};

// A recording takes memory, so a program that never ends must not be followed for ever.
enum { USUAL_STEP_LIMIT = 1000 * 1000 * 1000 };

static const ViewOption options[OPTION_COUNT] = {
    [OPTION_COMMAND] = {"-ex", "COMMAND", "run this command first; 'help' lists them"},
    [OPTION_SCRIPT] = {"-x", "FILE", "run the commands in this file first"},
    [OPTION_BATCH] = {"-batch", NULL, "leave after those commands"},
    [OPTION_SERVE] = {"--serve", "SOCKET", "wait for gdb's 'target remote SOCKET'"},
    [OPTION_RUN] = RUN_OPTIONS,
};

// -ex and -x count in the order that they were given in.
static StringVector first_commands(ViewRequest *request) {
  const StringVector *commands = &request->all_values[OPTION_COMMAND];
  const StringVector *scripts = &request->all_values[OPTION_SCRIPT];
  StringVector all = {0};
  uint32_t command = 0;
  uint32_t script = 0;
  for (uint32_t i = 0; i < request->option_order.count; i++) {
    uint32_t option = request->option_order.items[i];
    if (option == OPTION_COMMAND) VECTOR_PUSH_IN(request->arena, &all, commands->items[command++]);
    if (option == OPTION_SCRIPT)
      VECTOR_PUSH_IN(request->arena, &all,
                     arena_format(request->arena, "source %s", scripts->items[script++]));
  }
  return all;
}

static ViewStatus show(ViewRequest *request) {
  if (request->as_json)
    return view_fail(request, VIEW_BAD_USAGE, "'vitro debug' does not support '--json'");
  Run run;
  ViewStatus status =
      view_open_run(request, (RunWishes){OPTION_RUN, USUAL_STEP_LIMIT, .shows_output = true}, &run);
  if (!status && !run.program)
    status = view_fail(request, VIEW_FAILED, "the recording has no program to debug");
  DebuggerOptions wanted = {first_commands(request), request->values[OPTION_BATCH],
                            request->values[OPTION_SERVE], view_end_progress, slot_use_name};
  if (!status && !debugger_main(&run, &wanted)) status = VIEW_FAILED;
  run_close(&run);
  return status;
}

const View debug_view = {
    .name = "debug",
    .summary = "the program at any step, forwards and backwards",
    .examples = {"shop.c cost.c", "shop.c cost.c -ex 'break cost' -ex run -ex stack",
                 "shop.c cost.c -batch -ex 'break shop.c:9' -ex run -ex 'why sold'"},
    .options = options,
    .option_count = OPTION_COUNT,
    .show = show,
    .runs_program = true,
    .has_no_versus = true};

// The command `vitro links`.
#include "view/links.h"

#include "view/run_open.h"

static const ViewOption options[LINKS_RUN_OPTIONS + RUN_OPTION_COUNT] = {
    [LINKS_SYMBOL] = {"-s", "SYMBOL", "only the holes that lead to this symbol"},
    [LINKS_RUN] = {"--run", NULL, "run the program, and add what the loader filled in"},
    [LINKS_RUN_OPTIONS] = RUN_OPTIONS,
};

static bool has_run_options(const ViewRequest *request) {
  for (size_t i = LINKS_RUN_OPTIONS; i < COUNT_OF(options); i++) {
    if (request->values[i]) return true;
  }
  return request->program_arguments.count;
}

static void print_json(ViewRequest *request, const HoleReport *first, const HoleReport *second) {
  Json json = json_start(request->out, "links");
  write_holes(&json, request->arena, first);
  if (request->versus) {
    json_open_versus(&json, request->versus);
    write_holes(&json, request->arena, second);
    json_close_object(&json);
  }
  json_finish(&json);
}

static ViewStatus show(ViewRequest *request) {
  if (request->values[LINKS_RUN] ? request->versus != NULL : has_run_options(request)) {
    return view_fail(request, VIEW_BAD_USAGE,
                     request->values[LINKS_RUN] ? "--run and --vs do not go together"
                                                : "the options for running the program need --run");
  }
  const char *symbol = request->values[LINKS_SYMBOL];
  HoleReport first;
  HoleReport second = {0};
  ViewStatus status = find_holes(request, false, symbol, &first);
  if (status == VIEW_DONE && request->versus) status = find_holes(request, true, symbol, &second);
  if (status != VIEW_DONE) return status;
  bool has_failed = first.has_failed || second.has_failed;
  if (symbol && !has_failed && !first.holes.count && !second.holes.count) {
    return view_fail(request, VIEW_FAILED, "no hole%s leads to '%s'",
                     request->shows_all ? "" : " in your own code", symbol);
  }
  if (request->as_json) {
    print_json(request, &first, &second);
  } else if (request->versus && !has_failed) {
    print_hole_comparison(request, &first, &second);
  } else {
    print_holes(request, second.has_failed && !first.has_failed ? &second : &first);
  }
  return has_failed ? VIEW_FAILED : VIEW_DONE;
}

const View links_view = {.name = "links",
                         .summary = "each hole in the objects, before and after the link",
                         .examples = {"shop.c cost.c", "shop.c cost.c -s printf --run",
                                      "shop.c cost.c --vs '-fno-pie -no-pie'"},
                         .options = options,
                         .option_count = COUNT_OF(options),
                         .show = show,
                         .runs_program = true};

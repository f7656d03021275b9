// `vitro layout`: what is where in memory.
#include "view/layout.h"

#include "view/run_open.h"

enum {
  OPTION_SECTIONS,
  OPTION_SYMBOLS,
  OPTION_TYPE,
  OPTION_WHY,
  OPTION_RUN,
  OPTION_AT,
  OPTION_HOW_TO_RUN,
  OPTION_COUNT = OPTION_HOW_TO_RUN + RUN_OPTION_COUNT
};

static const ViewOption options[OPTION_COUNT] = {
    [OPTION_SECTIONS] = {"--sections", NULL, "the full table of sections"},
    [OPTION_SYMBOLS] = {"--symbols", NULL, "the full table of symbols, with the compiler's labels"},
    [OPTION_TYPE] = {"--type", "T", "the members and padding of a type, such as 'struct item'"},
    [OPTION_WHY] = {"--why", "SYMBOL", "how a symbol got its address, and what refers to it"},
    [OPTION_RUN] = {"--run", NULL, "run the program up to main, and show its memory there"},
    [OPTION_AT] = {"--at", "LOCATION", "run up to this function, FILE:LINE or *ADDRESS instead"},
    [OPTION_HOW_TO_RUN] = RUN_OPTIONS,
};

// Keeping the labels takes a build of its own. Its warnings would only repeat the other's.
typedef struct {
  Subject plain;
  Subject labelled;
  RunningLayout running;
} Side;

static bool wants_map(const ViewRequest *request) {
  for (int i = 0; i < OPTION_RUN; i++) {
    if (request->values[i]) return false;
  }
  return true;
}

static ViewStatus open_side(ViewRequest *request, bool is_versus, Side *side) {
  ViewStatus status = view_open(request, is_versus, &side->plain);
  if (status == VIEW_DONE && request->values[OPTION_RUN]) {
    return running_layout_open(request, &side->plain, OPTION_HOW_TO_RUN, request->values[OPTION_AT],
                               &side->running);
  }
  if (status != VIEW_DONE || !request->values[OPTION_SYMBOLS]) return status;
  if (side->plain.build.used_standard_input) {
    return view_fail(request, VIEW_BAD_USAGE, "--symbols cannot take standard input");
  }
  ViewRequest again = *request;
  StringVector *words = is_versus ? &again.versus_words : &again.build.words;
  words->capacity = words->count;
  VECTOR_PUSH_IN(request->arena, words, "-w");
  again.build.keeps_labels = true;
  return view_open(&again, is_versus, &side->labelled);
}

static bool show_side(ViewRequest *request, Side *side, Json *json) {
  const char **values = request->values;
  LayoutPage page = {request, &side->plain, json, values[OPTION_RUN] ? &side->running : NULL};
  if (json && page.running) write_running(json, page.running, request->arena);
  if (wants_map(request)) show_memory(&page);
  if (values[OPTION_SECTIONS]) show_sections(&page);
  if (values[OPTION_SYMBOLS]) show_symbols(&(LayoutPage){request, &side->labelled, json, NULL});
  return (!values[OPTION_TYPE] || show_type(&page, values[OPTION_TYPE])) &&
         (!values[OPTION_WHY] || show_story(&page, values[OPTION_WHY]));
}

static bool write_sides(ViewRequest *request, Side sides[2]) {
  Json json = json_start(request->out, "layout");
  if (!show_side(request, &sides[0], &json)) return false;
  if (request->versus) {
    json_open_versus(&json, request->versus);
    if (!show_side(request, &sides[1], &json)) return false;
    json_close_object(&json);
  }
  json_finish(&json);
  return true;
}

static bool print_sides(ViewRequest *request, Side sides[2]) {
  if (request->versus && wants_map(request)) {
    print_memory_pair(request, (Subject[]){sides[0].plain, sides[1].plain});
    return true;
  }
  if (!show_side(request, &sides[0], NULL)) return false;
  if (!request->versus) return true;
  part_from_last(request->out);
  print_prose(request->out, "with %s:", request->versus);
  return show_side(request, &sides[1], NULL);
}

static const char *misuse_of_run(const ViewRequest *request) {
  const char **values = request->values;
  if (values[OPTION_RUN]) {
    bool is_of_the_file =
        request->versus || values[OPTION_SECTIONS] || values[OPTION_SYMBOLS] || values[OPTION_TYPE];
    return is_of_the_file ? "--run does not go with --vs, --sections, --symbols or --type" : NULL;
  }
  for (int i = OPTION_AT; i < OPTION_COUNT; i++) {
    if (values[i]) return arena_format(request->arena, "%s needs --run", options[i].name);
  }
  return request->program_arguments.count ? "arguments for the program need --run" : NULL;
}

// A type is settled before the link, so a part of a program will do for it.
static ViewStatus show_layout(ViewRequest *request) {
  const char **values = request->values;
  if (misuse_of_run(request))
    return view_fail(request, VIEW_BAD_USAGE, "%s", misuse_of_run(request));
  bool is_type_alone = values[OPTION_TYPE] && !values[OPTION_SECTIONS] && !values[OPTION_SYMBOLS] &&
                       !values[OPTION_WHY];
  request->build.link = is_type_alone ? LINK_NEVER : LINK_IF_WHOLE;
  request->build.keeps_lone_object = true;
  Side sides[2] = {0};
  ViewStatus status = open_side(request, false, &sides[0]);
  if (status == VIEW_DONE && request->versus) status = open_side(request, true, &sides[1]);
  if (status == VIEW_DONE && !((request->as_json ? write_sides : print_sides)(request, sides) &&
                               subject_check(&sides[0].plain, request->diag) &&
                               subject_check(&sides[1].plain, request->diag))) {
    request->out->length = 0;
    status = VIEW_FAILED;
  }
  for (Side *side = sides; side < sides + COUNT_OF(sides); side++) {
    running_layout_close(&side->running);
    subject_free(&side->plain);
    subject_free(&side->labelled);
  }
  return status;
}

const View layout_view = {
    .name = "layout",
    .summary = "what is where in memory: sections, symbols, and the members of types",
    .examples = {"shop.c cost.c", "shop.c --type 'struct item'", "shop.c cost.c --why fee --run"},
    .options = options,
    .option_count = OPTION_COUNT,
    .show = show_layout,
    .runs_program = true};

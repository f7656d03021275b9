// The command `vitro explain`: its options, and the order in which a page's facts are gathered.
#include "debugger/location.h"
#include "driver/job.h"
#include "inspect/subject.h"
#include "page/page.h"
#include "view/run_open.h"
#include "view/table.h"

enum {
  OPTION_OUTPUT,
  OPTION_FROM,
  OPTION_QUIZ,
  OPTION_RUN,
  OPTION_COUNT = OPTION_RUN + RUN_OPTION_COUNT
};
enum { FURTHEST_START = 10 * 1000 * 1000 }; // in steps

static const ViewOption options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"-o", "FILE", "write the page here, in place of explain.html"},
    [OPTION_FROM] = {"--from", "LOCATION", "start at a FUNCTION or FILE:LINE, when first reached"},
    [OPTION_QUIZ] = {"--quiz", NULL, "hide each step's effects until the reader predicts them"},
    [OPTION_RUN] = RUN_OPTIONS};

// The limit counts the page's steps, so with --from the recording has to go further.
static ViewStatus open_run(Page *page, uint64_t limit) {
  ViewRequest *request = page->request;
  Text input = buffer_contents(&page->input);
  RunWishes wishes = {OPTION_RUN,
                      limit && request->values[OPTION_FROM] ? limit + FURTHEST_START : limit,
                      page->is_versus, .input = page->is_versus ? &input : NULL};
  request->build.wants_remarks = true;
  request->build.wants_texts = request->build.wants_addresses = true;
  ViewStatus status = view_open_run(request, wishes, &page->run);
  // The builds that follow would only say the same again.
  request->build.wants_texts = request->build.wants_addresses = false;
  request->build.hides_warnings = true;
  if (status || page->run.program) return status;
  return view_fail(request, VIEW_FAILED,
                   "the recording is of loose instructions, not of a program");
}

static ViewStatus find_first_step(Page *page, uint64_t *first) {
  ViewRequest *request = page->request;
  const char *text = request->values[OPTION_FROM];
  if (!text) return VIEW_DONE;
  Debuggee debuggee;
  debuggee_open(&debuggee, &page->run);
  Cursor *cursor = cursor_new(page->run.recording);
  cursor_go_to_step(cursor, 0);
  Inquiry inquiry = inquiry_at(&debuggee, cursor, page->arena);
  Location location = location_find(&inquiry, text, NULL);
  ViewStatus status = VIEW_DONE;
  if (inquiry.error) {
    status = view_fail(request, VIEW_FAILED, "--from %s: %s", text, inquiry.error);
  } else if (!location_reach(&inquiry, &location)) {
    status = view_fail(request, VIEW_FAILED, "the program did not reach %s: %s", text,
                       recording_ending(page->run.recording)->text);
  }
  *first = cursor_step(cursor);
  cursor_free(cursor);
  debuggee_close(&debuggee);
  return status;
}

static void write_heading(Page *page) {
  const ViewRequest *request = page->request;
  const char *inputs = NULL;
  const char *flags = NULL;
  const StringVector *words = page->is_versus ? &request->versus_words : &request->build.words;
  for (uint32_t i = 0; i < words->count; i++) {
    const char *word = without_folders(page->arena, words->items[i]);
    bool is_value = inputs && *words->items[i - 1] == '-' && !strchr(word, '.');
    const char **list = *word == '-' || is_value ? &flags : &inputs;
    *list = joined(page->arena, *list, " ", word);
  }
  Json *json = &page->json;
  json_string(json, "title", inputs ? inputs : "");
  json_string(json, "options", flags ? flags : "");
  StringVector arguments = recording_arguments(page->run.recording);
  json_open_array(json, "arguments");
  for (uint32_t i = 1; i < arguments.count; i++) page_write_text(page, NULL, arguments.items[i]);
  json_close_array(json);
  json_unsigned(json, "bias", page->run.bias);
}

static ViewStatus check_output(Page *page, const char *path) {
  const StringVector *words = &page->request->build.words;
  for (uint32_t i = 0; i < words->count + page->sources.count; i++) {
    const char *input =
        i < words->count ? words->items[i] : page->sources.items[i - words->count].path;
    if (view_spare_input(page->request, input, path)) return VIEW_FAILED;
  }
  return VIEW_DONE;
}

static void keep_input(Page *page) {
  const Recording *recording = page->run.recording;
  for (uint32_t i = 0; i < recording_transfer_count(recording); i++) {
    Transfer transfer = recording_transfer(recording, i);
    if (!transfer.stream) buffer_text(&page->input, transfer.bytes);
  }
}

// The steps come first, since they decide what is listed of a large program.
static ViewStatus write_build(Page *page, const char *path, uint64_t limit) {
  uint64_t first = 0;
  ViewStatus status = open_run(page, limit);
  if (!status) status = check_output(page, path);
  if (!status) status = find_first_step(page, &first);
  if (status) return status;
  const StringVector *words = &page->request->build.words;
  for (uint32_t i = 0; i < words->count; i++)
    privacy_add_folder_of(&page->privacy, words->items[i]);
  privacy_add_run(&page->privacy, &page->run);
  json_open_object(&page->json, NULL);
  write_heading(page);
  page_write_machine(page);
  page_write_steps(page, first, limit ? limit : UINT64_MAX);
  view_end_progress();
  keep_input(page);
  attach_notes(&page->run.build, page->run.program, &page->run.build.linked);
  page_write_listing(page, "linked", page->run.program);
  status = page_write_stages(page);
  json_close_object(&page->json);
  return program_check(page->run.program, page->request->diag) ? status : VIEW_FAILED;
}

static ViewStatus gather(Page *page, const char *path) {
  ViewRequest *request = page->request;
  Json *json = &page->json;
  uint64_t limit;
  RunWishes wishes = {.first_option = OPTION_RUN, .default_limit = USUAL_STEP_LIMIT};
  ViewStatus status = view_step_limit(request, wishes, &limit);
  request->values[OPTION_RUN + RUN_OPTION_LIMIT] = NULL;
  json_bool(json, "isQuiz", request->values[OPTION_QUIZ]);
  json_string(json, "syntax", request->syntax == SYNTAX_INTEL ? "intel" : "att");
  json_open_array(json, "builds");
  for (int side = 0; !status && side <= (request->versus != NULL); side++) {
    page->is_versus = side;
    status = write_build(page, path, limit);
    run_close(&page->run);
    map_free(&page->run_counts);
    privacy_free(&page->privacy);
    page->run = (Run){0};
    page->run_counts = (Map){0};
    page->privacy = (Privacy){0};
  }
  if (status) return status;
  json_close_array(json);
  page_write_sources(page);
  json_finish(json);
  return check_output(page, path);
}

static ViewStatus save(Page *page, Text facts, const char *path) {
  Buffer document = {0};
  page_assemble(facts, &document);
  Text text = buffer_contents(&document);
  bool is_saved = write_or_report(path, &text, 1, page->request->diag);
  buffer_free(&document);
  if (is_saved && strcmp(path, "-") != 0)
    print_prose(page->request->out, "Wrote %s: %s", path, page->summary);
  return is_saved ? VIEW_DONE : VIEW_FAILED;
}

static ViewStatus explain(ViewRequest *request) {
  if (request->shows_all || request->as_json) {
    return view_fail(request, VIEW_BAD_USAGE, "'vitro explain' does not support '%s'",
                     request->shows_all ? "--all" : "--json");
  }
  const char *path =
      request->values[OPTION_OUTPUT] ? request->values[OPTION_OUTPUT] : "explain.html";
  Buffer facts = {0};
  Page page = {.request = request, .arena = request->arena, .json = json_start(&facts, "explain")};
  ViewStatus status = gather(&page, path);
  if (!status) status = save(&page, buffer_contents(&facts), path);
  buffer_free(&page.input);
  buffer_free(&facts);
  return status;
}

const View explain_view = {
    .name = "explain",
    .summary = "the whole story of a program, as one HTML page",
    .examples = {"shop.c cost.c -o shop.html", "optimise.c --vs -O1", "recursion.c --quiz"},
    .options = options,
    .option_count = OPTION_COUNT,
    .show = explain,
    .runs_program = true};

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
static ViewStatus open_run(Page *page, uint64_t *limit) {
  ViewRequest *request = page->request;
  RunWishes wishes = {.first_option = OPTION_RUN, .default_limit = USUAL_STEP_LIMIT};
  ViewStatus status = view_step_limit(request, wishes, limit);
  if (status) return status;
  wishes.default_limit = *limit && request->values[OPTION_FROM] ? *limit + FURTHEST_START : *limit;
  request->values[OPTION_RUN + RUN_OPTION_LIMIT] = NULL;
  if (!*limit) *limit = UINT64_MAX;
  request->build.wants_remarks = request->build.wants_texts = true;
  status = view_open_run(request, wishes, &page->run);
  // The builds that follow would only say the same again.
  request->build.wants_texts = false;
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

static ViewStatus write_versus(Page *page) {
  ViewRequest *request = page->request;
  if (!request->versus) {
    json_null(&page->json, "versus");
    return VIEW_DONE;
  }
  Build build;
  ViewStatus status = view_build(request, true, &build);
  if (!status) {
    Program program;
    if (program_open(&program, &build.linked, request->diag)) {
      json_open_object(&page->json, "versus");
      json_string(&page->json, "options", without_folders(page->arena, request->versus));
      attach_notes(&build, &program, &build.linked);
      page_write_listing(page, "listing", &program);
      json_close_object(&page->json);
    }
    if (!program_check(&program, request->diag) || request->diag->error_count) status = VIEW_FAILED;
    program_close(&program);
  }
  build_free(&build);
  return status;
}

static void write_heading(Page *page) {
  const ViewRequest *request = page->request;
  const char *inputs = NULL;
  const char *flags = NULL;
  for (uint32_t i = 0; i < request->build.words.count; i++) {
    const char *word = without_folders(page->arena, request->build.words.items[i]);
    const char **list = *word == '-' ? &flags : &inputs;
    *list = joined(page->arena, *list, " ", word);
  }
  Json *json = &page->json;
  json_string(json, "title", inputs ? inputs : "");
  json_string(json, "options", flags ? flags : "");
  StringVector arguments = recording_arguments(page->run.recording);
  json_open_array(json, "arguments");
  for (uint32_t i = 1; i < arguments.count; i++) json_string(json, NULL, arguments.items[i]);
  json_close_array(json);
  json_string(json, "model", recording_cpu(page->run.recording)->model);
  json_unsigned(json, "bias", page->run.bias);
  json_bool(json, "isQuiz", request->values[OPTION_QUIZ]);
  json_string(json, "syntax", request->syntax == SYNTAX_INTEL ? "intel" : "att");
}

static bool is_same_file(const char *a, const char *b) {
  FileIdentity first;
  FileIdentity second;
  return file_identify(a, &first) && file_identify(b, &second) &&
         file_identity_equal(first, second);
}

static ViewStatus check_output(Page *page, const char *path) {
  const StringVector *words = &page->request->build.words;
  for (uint32_t i = 0; i < words->count + page->sources.count; i++) {
    const char *input =
        i < words->count ? words->items[i] : page->sources.items[i - words->count].path;
    if (is_same_file(input, path)) {
      return view_fail(page->request, VIEW_FAILED,
                       "input file '%s' is the same as output file '%s'", input, path);
    }
  }
  return VIEW_DONE;
}

static ViewStatus gather(Page *page, const char *path) {
  uint64_t limit;
  uint64_t first = 0;
  ViewStatus status = open_run(page, &limit);
  if (status) return status;
  write_heading(page);
  attach_notes(&page->run.build, page->run.program, &page->run.build.linked);
  page_write_listing(page, "linked", page->run.program);
  status = page_write_stages(page);
  if (!status) status = write_versus(page);
  if (!status) status = check_output(page, path);
  if (!status) status = find_first_step(page, &first);
  if (status) return status;
  page_write_sources(page);
  page_write_steps(page, first, limit);
  view_end_progress();
  json_finish(&page->json);
  return program_check(page->run.program, page->request->diag) ? VIEW_DONE : VIEW_FAILED;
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
  run_close(&page.run);
  buffer_free(&facts);
  return status;
}

const View explain_view = {"explain", "the whole story of a program, as one HTML page",
                           options,   OPTION_COUNT,
                           explain,   .runs_program = true};

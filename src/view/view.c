// The `vitro` command: picks a view, and parts its options from the compiler's.
#include "view/view.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/activity.h"
#include "base/ascii.h"
#include "base/crash.h"
#include "driver/job.h"
#include "inspect/subject.h"
#include "view/table.h"

static const View *const views[] = {&frames_view, &layout_view, &links_view,
                                    &trace_view,  &debug_view,  &explain_view};

enum { COMMON_VERSUS, COMMON_JSON, COMMON_ALL, COMMON_SYNTAX, COMMON_HELP, COMMON_COUNT };

static const ViewOption common_options[COMMON_COUNT] = {
    [COMMON_VERSUS] = {"--vs", "'OPTIONS'", "compare with a build that has these options as well"},
    [COMMON_JSON] = {"--json", NULL, "print the same facts as JSON"},
    [COMMON_ALL] = {"--all", NULL, "add start-up and library code"},
    [COMMON_SYNTAX] = {"-M", "att|intel", "the syntax of instructions and operands"},
    [COMMON_HELP] = {"--help", NULL, "print this"},
};

typedef struct {
  ViewRequest *request;
  char **next; // the words that are left, up to a NULL
} Words;

ViewStatus view_fail(ViewRequest *request, ViewStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Buffer message = {0};
  buffer_vformat(&message, format, arguments);
  va_end(arguments);
  diag_error(request->diag, 0, "%s", as_ascii(request->arena, buffer_terminated(&message)));
  buffer_free(&message);
  return status;
}

ViewStatus view_spare_input(ViewRequest *request, const char *input, const char *output) {
  FileIdentity first;
  FileIdentity second;
  if (!file_identify(input, &first) || !file_identify(output, &second) ||
      !file_identity_equal(first, second))
    return VIEW_DONE;
  return view_fail(request, VIEW_FAILED, "input file '%s' is the same as output file '%s'", input,
                   output);
}

ViewStatus view_take_number(ViewRequest *request, size_t option, const char *name,
                            uint64_t *number) {
  const char *text = request->values[option];
  if (!text) return VIEW_DONE;
  char *end;
  errno = 0;
  *number = strtoull(text, &end, 10);
  if (is_digit(*text) && !*end && !errno) return VIEW_DONE;
  return view_fail(request, VIEW_BAD_USAGE, "%s takes a whole number, not '%s'", name, text);
}

ViewStatus view_build(ViewRequest *request, bool is_versus, Build *build) {
  BuildRequest wanted = request->build;
  if (is_versus) wanted.words = request->versus_words;
  BuildResult result = build_run(build, &wanted, request->diag);
  if (result == BUILD_LINK_FAILED && wanted.keeps_lone_object) {
    diag_note(request->diag, 0, "-c shows the objects without linking them");
  }
  if (result != BUILD_DONE) return result == BUILD_BAD_USAGE ? VIEW_BAD_USAGE : VIEW_FAILED;
  if (!request->versus || !(build->was_given_linked || build->used_standard_input))
    return VIEW_DONE;
  return view_fail(request, VIEW_BAD_USAGE,
                   "--vs builds the program again, so it needs source files");
}

ViewStatus view_open(ViewRequest *request, bool is_versus, Subject *subject) {
  ViewStatus status = view_build(request, is_versus, &subject->build);
  return status != VIEW_DONE || subject_open(subject, request->diag) ? status : VIEW_FAILED;
}

// ---- Help

static void print_example(ViewRequest *request, const View *view, size_t index) {
  buffer_format(request->out, "  vitro %s %s\n", view->name, view->examples[index]);
}

static void print_commands(ViewRequest *request) {
  buffer_string(request->out, "Usage: vitro COMMAND INPUT... [OPTION...]\n"
                              "Shows how a C program is built, and how it runs.\n\n");
  Table table = table_new(request->arena, "  ", "ll");
  for (size_t i = 0; i < COUNT_OF(views); i++) TABLE_ROW(&table, views[i]->name, views[i]->summary);
  table_print(&table, request->out);
  buffer_string(request->out, "\n'vitro COMMAND --help' lists a command's options.\n\nExamples:\n");
  for (size_t i = 0; i < COUNT_OF(views); i++) print_example(request, views[i], 0);
}

static void add_option_rows(Table *table, const ViewOption *options, size_t count) {
  for (const ViewOption *option = options; option < options + count; option++) {
    const char *value = option->value_name ? option->value_name : "";
    TABLE_ROW(table, arena_format(table->arena, "%s %s", option->name, value), option->help);
  }
}

static void print_options(ViewRequest *request, const View *view) {
  buffer_format(request->out,
                "Usage: vitro %s INPUT... [OPTION...]%s\nShows %s.\n"
                "The inputs are C or assembly sources with vitro-cc's options, or ELF files.\n\n",
                view->name, view->runs_program ? " [-- ARGUMENT...]" : "", view->summary);
  Table table = table_new(request->arena, "  ", "ll");
  add_option_rows(&table, view->options, view->option_count);
  add_option_rows(&table, common_options + view->has_no_versus, COMMON_COUNT - view->has_no_versus);
  table_print(&table, request->out);
  buffer_string(request->out, "\nExamples:\n");
  for (size_t i = 0; i < COUNT_OF(view->examples); i++) print_example(request, view, i);
}

// ---- Options

// Takes the next word, and its value, if it is one of these options. Returns which, or -1.
static int take_option(Words *words, const ViewOption *options, size_t count, const char **values) {
  const char *word = *words->next;
  for (size_t i = 0; i < count; i++) {
    if (!text_starts_with(text_of(word), options[i].name)) continue;
    const char *rest = word + strlen(options[i].name);
    if (*rest && (*rest != '=' || !options[i].value_name)) continue;
    words->next++;
    values[i] = *rest ? rest + 1 : "";
    if (*rest || !options[i].value_name) return (int)i;
    if (*words->next) {
      values[i] = *words->next++;
    } else {
      view_fail(words->request, VIEW_BAD_USAGE, "missing %s after '%s'", options[i].value_name,
                word);
    }
    return (int)i;
  }
  return -1;
}

static void add_versus_words(ViewRequest *request) {
  const StringVector *words = &request->build.words;
  for (uint32_t i = 0; i < words->count; i++) {
    VECTOR_PUSH_IN(request->arena, &request->versus_words, words->items[i]);
  }
  char *rest = arena_copy_string(request->arena, request->versus);
  for (char *word; (word = strtok_r(rest, " \t\n", &rest));) {
    VECTOR_PUSH_IN(request->arena, &request->versus_words, word);
  }
}

static void take_words(Words *words, const View *view, const char **common) {
  ViewRequest *request = words->request;
  while (*words->next) {
    int own = take_option(words, view->options, view->option_count, request->values);
    if (own >= 0) VECTOR_PUSH_IN(request->arena, &request->all_values[own], request->values[own]);
    if (own >= 0) VECTOR_PUSH_IN(request->arena, &request->option_order, (uint32_t)own);
    if (own >= 0 || take_option(words, common_options, COMMON_COUNT, common) >= 0) continue;
    const char *word = *words->next++;
    if (strcmp(word, "-Mintel") == 0 || strcmp(word, "-Matt") == 0) {
      common[COMMON_SYNTAX] = word + strlen("-M");
    } else if (strcmp(word, "--") == 0 && view->runs_program) {
      while (*words->next)
        VECTOR_PUSH_IN(request->arena, &request->program_arguments, *words->next++);
    } else if (strcmp(word, "--run") == 0 || strcmp(word, "--at") == 0) {
      view_fail(request, VIEW_BAD_USAGE, "'vitro %s' does not support '%s'", view->name, word);
    } else {
      VECTOR_PUSH_IN(request->arena, &request->build.words, word);
    }
  }
}

static ViewStatus run_view(ViewRequest *request, const View *view, char **arguments) {
  const char *common[COMMON_COUNT] = {[COMMON_SYNTAX] = "att"};
  request->values = ARENA_ARRAY(request->arena, const char *, view->option_count);
  request->all_values = ARENA_ARRAY(request->arena, StringVector, view->option_count);
  take_words(&(Words){request, arguments}, view, common);
  if (request->diag->error_count) return VIEW_BAD_USAGE;
  if (common[COMMON_HELP]) {
    print_options(request, view);
    return VIEW_DONE;
  }
  const char *syntax = common[COMMON_SYNTAX];
  request->syntax = strcmp(syntax, "intel") == 0 ? SYNTAX_INTEL : SYNTAX_ATT;
  if (request->syntax == SYNTAX_ATT && strcmp(syntax, "att") != 0) {
    return view_fail(request, VIEW_BAD_USAGE, "-M takes 'att' or 'intel', not '%s'", syntax);
  }
  request->as_json = common[COMMON_JSON];
  request->shows_all = common[COMMON_ALL];
  request->versus = common[COMMON_VERSUS];
  if (request->versus && view->has_no_versus) {
    return view_fail(request, VIEW_BAD_USAGE, "'vitro %s' does not support '--vs'", view->name);
  }
  if (request->versus) add_versus_words(request);
  activity_go_on(view->name);
  return view->show(request);
}

static ViewStatus run_command(ViewRequest *request, char **arguments) {
  const char *name = arguments[0];
  if (!name || strcmp(name, "--help") == 0) {
    print_commands(request);
    return name ? VIEW_DONE : VIEW_BAD_USAGE;
  }
  if (strcmp(name, "--version") == 0) {
    buffer_string(request->out, "vitro " VITRO_VERSION "\n");
    return VIEW_DONE;
  }
  Suggestion suggestion = {.wanted = text_of(name)};
  for (size_t i = 0; i < COUNT_OF(views); i++) {
    if (strcmp(name, views[i]->name) == 0) return run_view(request, views[i], arguments + 1);
    suggestion_offer(&suggestion, text_of(views[i]->name));
  }
  if (!suggestion.best.length) {
    return view_fail(request, VIEW_BAD_USAGE, "no command '%s'; 'vitro --help' lists them", name);
  }
  return view_fail(request, VIEW_BAD_USAGE, "no command '%s'; did you mean '%.*s'?", name,
                   TEXT_ARGS(suggestion.best));
}

int view_main(int argc, char **argv) {
  (void)argc;
  crash_watch_aborts();
  Arena arena = {0};
  Buffer out = {0};
  Diagnostics diag = {0};
  ViewRequest request = {.arena = &arena, .diag = &diag, .out = &out, .build.invoked_as = argv[0]};
  ViewStatus status = run_command(&request, argv + 1);
  Text text = buffer_contents(&out);
  if (text.length && !write_or_report("-", &text, 1, &diag)) status = VIEW_FAILED;
  diag_print(&diag, NULL);
  diag_free(&diag);
  buffer_free(&out);
  arena_free(&arena);
  return (int)status;
}

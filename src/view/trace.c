// The command `vitro trace`: records the whole run, tells it, and says how it ended.
#include "view/trace.h"

#include <errno.h>
#include <unistd.h>

#include "inspect/subject.h"
#include "view/library_calls.h"
#include "view/run_open.h"
#include "view/table.h"

// Without --limit, more is recorded than is listed, so that a long run still shows how it ends.
enum {
  DEFAULT_STEP_LIMIT = 100 * 1000 * 1000,
  BLANK_STEP_LIMIT = 1000,
  DEFAULT_LISTED = 1000 * 1000,
  LISTED_AFTER_INTERRUPTION = 1000
};

enum { LONGEST_INLINE_OUTPUT = 40 };

enum {
  OPTION_BY,
  OPTION_FUNCTION,
  OPTION_WATCH,
  OPTION_OUTPUT,
  OPTION_ASM,
  OPTION_SET,
  OPTION_RUN,
  OPTION_COUNT = OPTION_RUN + RUN_OPTION_COUNT
};

static const ViewOption options[OPTION_COUNT] = {
    [OPTION_BY] = {"--by", "call|line|insn", "what each row is; by call unless this is given"},
    [OPTION_FUNCTION] = {"-f", "FUNC", "only this function"},
    [OPTION_WATCH] = {"--watch", "EXPR", "only the steps that change this C expression"},
    [OPTION_OUTPUT] = {"-o", "FILE", "save the recording, in place of listing its steps"},
    [OPTION_ASM] = {"--asm", "'TEXT'", "run these instructions on a blank machine"},
    [OPTION_SET] = {"--set", "PLACE=N", "for --asm: a register, or *ADDRESS, to start with"},
    [OPTION_RUN] = RUN_OPTIONS};

bool trace_goes_on(Trace *trace) {
  arena_reset(&trace->scratch);
  if (!view_may_continue(cursor_time(trace->cursor))) trace->end = cursor_time(trace->cursor);
  return cursor_time(trace->cursor) < trace->end;
}

uint64_t trace_next_step(const Trace *trace) {
  return 1 + (trace->request->shows_all ? cursor_time(trace->cursor) : cursor_step(trace->cursor));
}

// ---- The end

// The innermost of the user's own code that was running.
static const Site *last_own_site(const Trace *trace) {
  const Cursor *cursor = trace->cursor;
  uint64_t address = cursor_pc(cursor);
  for (uint32_t level = 0; !recording_is_own_code(trace->run->recording, address); level++) {
    if (level == cursor_depth(cursor)) return NULL;
    address = cursor_call(cursor, level)->site;
  }
  return run_site(trace->run, cursor_time(cursor), address);
}

// "in cost at cost.c:4, before mov (%rax),%eax"; NULL for a program that has exited.
static const char *ending_place(const Trace *trace) {
  Arena *arena = trace->request->arena;
  Run *run = trace->run;
  EndingKind kind = recording_ending(run->recording)->kind;
  if (kind == ENDING_EXIT || kind == ENDING_LEFT_CODE) return NULL;
  uint64_t pc = cursor_pc(trace->cursor);
  const Site *here = run_site(run, cursor_time(trace->cursor), pc);
  const Site *own = last_own_site(trace);
  const char *text = NULL;
  if (own != here && here->module)
    text = arena_format(arena, "in %s", here->name ? here->name : here->module->name);
  if (own && own->name) {
    text = joined(arena, text, ", ",
                  arena_format(arena, own == here ? "in %s" : "called from %s", own->name));
    text = joined(arena, text, " at ", position_text(arena, own->position));
  }
  Decoded decoded;
  const char *next =
      own == here ? run_instruction_text(run, trace->cursor, pc, SPELT_BRIEFLY, &decoded, arena)
                  : NULL;
  return joined(arena, text, ", ",
                next ? arena_format(arena, "at the instruction %s", next) : NULL);
}

static const char *ending_text(const Trace *trace) {
  const Ending *ending = recording_ending(trace->run->recording);
  if (ending->kind == ENDING_LEFT_CODE) return NULL;
  if (ending->kind != ENDING_LIMIT) return ending->text;
  return arena_format(trace->request->arena,
                      "%s, perhaps in an endless loop (--limit N changes it)", ending->text);
}

static void print_output(Buffer *out, Text output) {
  print_prose(out, "output:");
  while (output.length) {
    Text raw = text_take_line(&output);
    Buffer line = {0};
    for (size_t i = 0; i < raw.length; i++) {
      if (raw.bytes[i] && raw.bytes[i] != '\t') {
        buffer_byte(&line, raw.bytes[i]);
      } else {
        buffer_string(&line, raw.bytes[i] ? "\\t" : "\\0");
      }
    }
    print_prose(out, "  %s", buffer_terminated(&line));
    buffer_free(&line);
  }
}

static void print_ending(const Trace *trace, const char *last_call, Text output) {
  const ViewRequest *request = trace->request;
  const Recording *recording = trace->run->recording;
  Arena *arena = request->arena;
  const char *text = joined(arena, last_call, "; ", ending_text(trace));
  if (output.length > LONGEST_INLINE_OUTPUT) {
    print_output(request->out, output);
  } else if (output.length) {
    text = joined(arena, text, "; wrote ", quoted_briefly(output, output.length, arena));
  }
  if (text) print_prose(request->out, "%s", text);
  const char *place = ending_place(trace);
  if (place) print_prose(request->out, "  %s", place);
  Time hidden = request->shows_all ? 0 : recording_time(recording) - recording_steps(recording);
  const char *note = hidden ? arena_format(arena, "; %s hidden (--all)",
                                           counted(arena, hidden, "library instruction"))
                            : "";
  print_prose(request->out, "%s on %s%s",
              counted(arena, recording_time(recording) - hidden, "step"),
              recording_cpu(recording)->model, note);
}

static void write_ending(const Trace *trace, Text output) {
  static const char *const kinds[] = {[ENDING_EXIT] = "exit",
                                      [ENDING_SIGNAL] = "signal",
                                      [ENDING_ENDLESS_LOOP] = "endless loop",
                                      [ENDING_LIMIT] = "limit",
                                      [ENDING_INTERRUPTED] = "interrupted",
                                      [ENDING_UNSUPPORTED] = "unsupported",
                                      [ENDING_LEFT_CODE] = "left the code"};
  const Recording *recording = trace->run->recording;
  const Ending *ending = recording_ending(recording);
  Json *json = trace->json;
  json_open_object(json, "ending");
  json_string(json, "kind", kinds[ending->kind]);
  json_if_known(json, "status", ending->kind == ENDING_EXIT, ending->status);
  json_if_known(json, "signal", ending->kind == ENDING_SIGNAL, ending->status);
  json_string(json, "text", ending->text);
  json_string(json, "place", ending_place(trace));
  json_close_object(json);
  json_text(json, "output", output);
  json_unsigned(json, "step_count", recording_steps(recording));
  json_unsigned(json, "instruction_count", recording_time(recording));
  json_string(json, "processor", recording_cpu(recording)->model);
  json_finish(json);
}

static void tell_ending(Trace *trace, const char *last_call) {
  Recording *recording = trace->run->recording;
  if (trace->end < recording_time(recording)) {
    uint64_t told = trace_next_step(trace) - 1;
    if (trace->json) {
      json_unsigned(trace->json, "listed_up_to", told);
    } else {
      print_prose(trace->request->out, "the list stops after %s (--limit N lists more)",
                  counted(trace->request->arena, told, "step"));
    }
  }
  cursor_go_to(trace->cursor, recording_time(recording));
  Buffer output = {0};
  recording_output(recording, END_OF_TIME, &output);
  if (trace->json) {
    write_ending(trace, buffer_contents(&output));
  } else {
    print_ending(trace, last_call, buffer_contents(&output));
  }
  buffer_free(&output);
}

// ---- The command

static ViewStatus tell(Trace *trace) {
  ViewRequest *request = trace->request;
  const char *const *values = request->values;
  const char *by = values[OPTION_BY] ? values[OPTION_BY] : trace->run->program ? "call" : "insn";
  const char *last_call = NULL;
  ViewStatus status = VIEW_DONE;
  if (values[OPTION_WATCH]) {
    status = trace_watches(trace, request->all_values[OPTION_WATCH], strcmp(by, "insn") == 0);
  } else if (values[OPTION_OUTPUT] && !values[OPTION_BY] && !values[OPTION_FUNCTION]) {
    trace->end = recording_time(trace->run->recording);
  } else if (strcmp(by, "call") == 0) {
    last_call = trace_calls(trace);
  } else if (strcmp(by, "line") == 0) {
    trace_lines(trace);
  } else {
    trace_instructions(trace);
  }
  view_end_progress();
  if (values[OPTION_ASM]) trace_blank_state(trace, request->all_values[OPTION_SET]);
  if (status == VIEW_DONE) tell_ending(trace, last_call);
  return status;
}

// A saved recording may be longer than the limit, and after a Ctrl-C no one wants it all.
static Time end_of_telling(Trace *trace, uint64_t limit) {
  Recording *recording = trace->run->recording;
  const char *const *values = trace->request->values;
  bool is_selective = values[OPTION_WATCH] || values[OPTION_FUNCTION];
  if (!values[OPTION_RUN + RUN_OPTION_LIMIT] && !is_selective) limit = DEFAULT_LISTED;
  if (recording_ending(recording)->kind == ENDING_INTERRUPTED && !trace->run->was_loaded)
    limit = LISTED_AFTER_INTERRUPTION;
  if (!limit) return recording_time(recording);
  if (trace->request->shows_all) return MIN(limit, recording_time(recording));
  cursor_go_to_step(trace->cursor, limit);
  return cursor_time(trace->cursor);
}

static ViewStatus record_and_tell(ViewRequest *request, Run *run, uint64_t limit) {
  recording_finish(run->recording);
  view_end_progress();
  const char *path = request->values[OPTION_OUTPUT];
  if (path && !run_save(run, path))
    return view_fail(request, VIEW_FAILED, "cannot write '%s': %s", path, strerror(errno));
  Json json = request->as_json ? json_start(request->out, "trace") : (Json){0};
  Trace trace = {.request = request,
                 .run = run,
                 .cursor = cursor_new(run->recording),
                 .teller = storyteller_new(run),
                 .function = request->values[OPTION_FUNCTION],
                 .json = request->as_json ? &json : NULL};
  trace.end = end_of_telling(&trace, limit);
  if (request->shows_all) {
    cursor_go_to(trace.cursor, 0);
  } else {
    cursor_go_to_step(trace.cursor, 0);
  }
  ViewStatus status = tell(&trace);
  if (status != VIEW_DONE) request->out->length = 0;
  storyteller_free(trace.teller);
  cursor_free(trace.cursor);
  arena_free(&trace.scratch);
  return status;
}

static ViewStatus check_function(ViewRequest *request, Run *run) {
  const char *name = request->values[OPTION_FUNCTION];
  const Program *program = run->program;
  if (!name || !program) return VIEW_DONE;
  for (uint32_t i = 0; i < program->items.count; i++) {
    if (program->items.items[i].is_function && item_is_named(&program->items.items[i], name))
      return VIEW_DONE;
  }
  for (uint32_t i = 0; i < program->binary.dynamic_symbols.count; i++) {
    const BinarySymbol *symbol = &program->binary.dynamic_symbols.items[i];
    if (symbol->type == STT_FUNC && strcmp(plain_library_name(symbol->name), name) == 0)
      return VIEW_DONE;
  }
  if (request->shows_all) return VIEW_DONE; // it may be in a library that is not loaded yet
  Subject subject = {.programs = run->program, .program_count = 1};
  return view_fail(request, VIEW_FAILED, "no function '%s': %s", name,
                   subject_explain_missing(&subject, name, request->arena));
}

static const char *misuse(const ViewRequest *request) {
  const char *const *values = request->values;
  const char *by = values[OPTION_BY];
  if (by && strcmp(by, "call") != 0 && strcmp(by, "line") != 0 && strcmp(by, "insn") != 0) {
    return arena_format(request->arena, "--by takes 'call', 'line' or 'insn', not '%s'", by);
  }
  if (values[OPTION_WATCH] && by && strcmp(by, "call") == 0)
    return "--watch lists steps, so it cannot go by call";
  if (values[OPTION_OUTPUT] && strcmp(values[OPTION_OUTPUT], "-") == 0)
    return "-o needs a file's name";
  if (!values[OPTION_ASM]) return values[OPTION_SET] ? "--set is for --asm" : NULL;
  if (request->program_arguments.count) return "--asm takes no arguments";
  bool needs_program = values[OPTION_WATCH] || values[OPTION_FUNCTION] || values[OPTION_OUTPUT] ||
                       values[OPTION_RUN + RUN_OPTION_ASLR] ||
                       values[OPTION_RUN + RUN_OPTION_ENVIRONMENT] ||
                       (by && strcmp(by, "insn") != 0);
  return needs_program ? "--asm goes only with --set, --limit, --target, --json and -M" : NULL;
}

static ViewStatus show(ViewRequest *request) {
  const char *complaint = misuse(request);
  if (complaint) return view_fail(request, VIEW_BAD_USAGE, "%s", complaint);
  const char *output = request->values[OPTION_OUTPUT];
  for (uint32_t i = 0; output && i < request->build.words.count; i++) {
    if (view_spare_input(request, request->build.words.items[i], output)) return VIEW_FAILED;
  }
  const char *text = request->values[OPTION_ASM];
  RunWishes wishes = {.first_option = OPTION_RUN,
                      .default_limit = text ? BLANK_STEP_LIMIT : DEFAULT_STEP_LIMIT,
                      .shows_prompts = isatty(STDIN_FILENO) && isatty(STDERR_FILENO)};
  uint64_t limit;
  Run run = {0};
  ViewStatus status = view_step_limit(request, wishes, &limit);
  if (status == VIEW_DONE) {
    status = text ? open_blank_run(request, text, request->all_values[OPTION_SET], limit, &run)
                  : view_open_run(request, wishes, &run);
  }
  if (status == VIEW_DONE) status = check_function(request, &run);
  if (status == VIEW_DONE) status = record_and_tell(request, &run, limit);
  run_close(&run);
  return status;
}

const View trace_view = {.name = "trace",
                         .summary = "what a run of the program does, by call, line or instruction",
                         .examples = {"shop.c cost.c --by line", "shop.c cost.c --watch sold",
                                      "--asm 'popq %rbx' --set rsp=0x500 --set '*0x500=7'"},
                         .options = options,
                         .option_count = OPTION_COUNT,
                         .show = show,
                         .runs_program = true,
                         .has_no_versus = true};

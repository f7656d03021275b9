// The table of commands: looking them up, running them from lines and scripts, help and completion.
#include <ctype.h>
#include <errno.h>

#include "debugger/session.h"
#include "debugger/types.h"

enum { DEEPEST_SCRIPT = 16 };

// What an empty line does after the command.
typedef enum { ONCE, REPEATS, CONTINUES } Repetition;

typedef struct {
  const char *names; // the whole name, and then the short forms that are not just its start
  Command *run;      // NULL for a heading
  Repetition repetition;
  const char *arguments;
  const char *help;
} CommandRow;

static Command help_command, info_command, quit_command, source_command, complete_command;

#define HEADING(text)                                                                              \
  { "", .help = (text) }

static const CommandRow commands[] = {
    HEADING("Running"),
    {"run r", run_command, ONCE, "[ARGS] [< FILE]", "go from the start"},
    {"start", start_command, ONCE, "[ARGS]", "go from the start to main"},
    {"starti", starti_command, ONCE, "[ARGS]", "go to the loader's first instruction"},
    {"continue c cont fg", continue_command, REPEATS, "[N]", "go on to the Nth stop"},
    {"step s", step_command, REPEATS, "[N]", "go to the next line, into calls"},
    {"next n", next_command, REPEATS, "[N]", "go to the next line, over calls"},
    {"stepi si", stepi_command, REPEATS, "[N]", "run one instruction"},
    {"nexti ni", nexti_command, REPEATS, "[N]", "run one instruction, or a whole call"},
    {"finish fin", finish_command, REPEATS, "", "go on until the selected frame returns"},
    {"until u advance", until_command, REPEATS, "[LOCATION]",
     "go to a place, or to a line past this loop"},
    {"kill k", kill_command, ONCE, "", "stop looking at the run"},
    HEADING("Going back"),
    {"reverse-continue rc", reverse_continue_command, REPEATS, "[N]", "go back to the last stop"},
    {"reverse-step rs", reverse_step_command, REPEATS, "[N]", "go back a line, into calls"},
    {"reverse-next rn", reverse_next_command, REPEATS, "[N]", "go back a line, over calls"},
    {"reverse-stepi rsi", reverse_stepi_command, REPEATS, "[N]", "undo one instruction"},
    {"reverse-nexti rni", reverse_nexti_command, REPEATS, "[N]",
     "undo one instruction, or a whole call"},
    {"reverse-finish", reverse_finish_command, REPEATS, "",
     "go back to the call of the selected frame"},
    {"goto", goto_command, ONCE, "STEP|start|end", "jump to a step, past any breakpoint"},
    {"why", why_command, ONCE, "EXPR", "say what wrote a value, and where that came from"},
    {"save", save_command, ONCE, "FILE", "save what has been recorded"},
    {"record", record_command, ONCE, "", "does nothing: recording is always on"},
    HEADING("Stopping"),
    {"break b br", break_command, ONCE, "[LOCATION] [if EXPR]",
     "stop at FUNCTION, LINE, FILE:LINE or *ADDRESS"},
    {"tbreak", tbreak_command, ONCE, "[LOCATION] [if EXPR]", "the same, once"},
    {"watch", watch_command, ONCE, "[-l] EXPR [if EXPR]",
     "stop when a value changes; -l fixes its address"},
    {"condition", condition_command, ONCE, "N [EXPR]", "set or remove a breakpoint's condition"},
    {"ignore", ignore_command, ONCE, "N COUNT", "pass a breakpoint so many times"},
    {"commands", commands_command, ONCE, "[N]", "run the lines up to \"end\" at each hit"},
    {"delete d", delete_command, ONCE, "[N...]", "remove breakpoints"},
    {"clear", clear_command, ONCE, "[LOCATION]", "remove the breakpoints at a place"},
    {"disable dis", disable_command, ONCE, "[N...]", "turn breakpoints off"},
    {"enable en", enable_command, ONCE, "[N...]", "turn them on again"},
    HEADING("Data"),
    {"print p inspect call", print_command, REPEATS, "[/F] EXPR",
     "show a C expression; F is one of x z d u t o c a f s"},
    {"output", output_command, REPEATS, "[/F] EXPR", "the same, with no number and no newline"},
    {"printf", printf_command, REPEATS, "\"FORMAT\", EXPR...", "as in C"},
    {"echo", echo_command, REPEATS, "TEXT", "print text, with C's escapes"},
    {"x", examine_command, CONTINUES, "[/NFU] ADDRESS",
     "show N units (b h w g) of memory; F may also be i"},
    {"display", display_command, ONCE, "[/F] EXPR", "show it at every stop"},
    {"undisplay", undisplay_command, ONCE, "[N...]", "show it no more"},
    {"set", set_command, ONCE, "[var] X = EXPR", "change a variable, a register or a $name"},
    {"whatis", whatis_command, ONCE, "EXPR|TYPE", "name a type"},
    {"ptype", ptype_command, ONCE, "EXPR|TYPE", "write a type out"},
    HEADING("Frames and code"),
    {"backtrace bt where", backtrace_command, ONCE, "[full] [N|-N]", "list the live calls"},
    {"frame f", frame_command, ONCE, "[N]", "select a frame"},
    {"up", up_command, REPEATS, "[N]", "select the caller"},
    {"down", down_command, REPEATS, "[N]", "select the callee"},
    {"stack", stack_command, ONCE, "[N]", "draw the innermost N frames"},
    {"list l", list_command, CONTINUES, "[LOCATION[,LINE]|-]", "show source"},
    {"disassemble", disassemble_command, ONCE, "[/s|/r] [START[,END]]",
     "show instructions, with source or bytes"},
    HEADING("Other"),
    {"info i", info_command, ONCE, "TOPIC", "see \"help info\""},
    {"source", source_command, ONCE, "FILE", "run the commands in a file"},
    {"complete", complete_command, ONCE, "TEXT", "list what Tab would offer"},
    {"help h", help_command, ONCE, "[COMMAND]", "print this"},
    {"quit q exit", quit_command, ONCE, "", "leave"},
    {0},
};

static const CommandRow topics[] = {
    {"registers r", info_registers, ONCE, "[NAME...|all]", "those of the selected frame"},
    {"locals", info_locals, ONCE, "", "its local variables"},
    {"args", info_args, ONCE, "", "its parameters"},
    {"frame f", info_frame, ONCE, "", "its addresses and saved registers"},
    {"breakpoints watchpoints", info_breakpoints, ONCE, "", "all breakpoints and watchpoints"},
    {"display", info_display, ONCE, "", "what is shown at every stop"},
    {"line", info_line, ONCE, "[LOCATION]", "the addresses of a line"},
    {"symbol", info_symbol, ONCE, "ADDRESS", "what is at an address"},
    {"stack s", backtrace_command, ONCE, "", "the live calls"},
    {"record", info_record, ONCE, "", "the current step, and how much is recorded"},
    {"output", info_output, ONCE, "", "what the program has written up to this step"},
    {0},
};

// ---- Looking up

static Text first_name(const char *names) { return list_take_word(&names); }

static bool has_name(const CommandRow *row, const char *word, bool is_whole) {
  const char *names = row->names;
  for (Text name; (name = list_take_word(&names)).length;)
    if (is_whole ? text_is(name, word) : text_starts_with(name, word)) return true;
  return false;
}

// Any start of a name will do if it fits only one command. `prefix` is "" or "info ".
static const CommandRow *find_command(Session *session, const CommandRow *table, const char *prefix,
                                      const char *word) {
  const CommandRow *found = NULL;
  const char *rivals = NULL;
  Suggestion near = {.wanted = text_of(word)};
  for (const CommandRow *row = table; row->names; row++) {
    if (has_name(row, word, true)) return row;
    if (row->run) suggestion_offer(&near, first_name(row->names));
    if (!*word || !has_name(row, word, false)) continue;
    rivals = arena_format(&session->arena, "%s%s%.*s", rivals ? rivals : "", rivals ? ", " : "",
                          TEXT_ARGS(first_name(row->names)));
    found = row;
  }
  if (rivals && strchr(rivals, ',')) {
    FAIL(session, "Ambiguous %scommand \"%s\": %s.", prefix, word, rivals);
  } else if (!found && near.best.length) {
    FAIL(session, "Undefined %scommand: \"%s\".  Did you mean \"%.*s\"?", prefix, word,
         TEXT_ARGS(near.best));
  } else if (!found) {
    FAIL(session, "Undefined %scommand: \"%s\".  Try \"help%s\".", prefix, word,
         *prefix ? " info" : "");
  }
  return session->inquiry.error ? NULL : found;
}

// A command's name ends at a slash too, as in "x/i".
static const char *take_name(Session *session, const char **line) {
  size_t length = 0;
  while (isalnum((uint8_t)(*line)[length]) || (*line)[length] == '-' || (*line)[length] == '_')
    length++;
  if (!length) return take_word(session, line);
  const char *name = arena_string(&session->arena, *line, length);
  *line += length + strspn(*line + length, " \t");
  return name;
}

// ---- Running

static const char *trimmed(Session *session, Text line) {
  while (line.length && isspace((uint8_t)line.bytes[line.length - 1])) line.length--;
  const char *copy = arena_string(&session->arena, line.bytes, line.length);
  return copy + strspn(copy, " \t");
}

static bool execute_alone(Session *session, const char *line, Buffer *again) {
  ArenaMark mark = arena_mark(&session->arena);
  const char *whole = line = trimmed(session, text_of(line));
  session->inquiry.error = NULL;
  session->options->end_progress();
  session_refocus(session);
  const CommandRow *row =
      *line && *line != '#' ? find_command(session, commands, "", take_name(session, &line)) : NULL;
  if (again) again->length = 0;
  if (again && row && row->repetition != ONCE)
    buffer_text(again, row->repetition == REPEATS ? text_of(whole) : first_name(row->names));
  if (row) row->run(session, line);
  bool has_failed = session_report_failure(session);
  session->inquiry.error = NULL;
  arena_rewind(&session->arena, mark);
  return !has_failed;
}

// A breakpoint's commands end with the first that moves, which may bring on those of another.
bool session_execute(Session *session, const char *line, Buffer *again) {
  bool succeeded = execute_alone(session, line, again);
  while (succeeded && session->due_commands.count && !session->has_quit) {
    StringVector due = session->due_commands;
    Time time = cursor_time(session->cursor);
    session->due_commands = (StringVector){0};
    for (uint32_t i = 0; i < due.count && succeeded && cursor_time(session->cursor) == time; i++) {
      if (session->options->end_progress()) return false;
      if (i || strcmp(due.items[i], "silent") != 0)
        succeeded = execute_alone(session, due.items[i], NULL);
    }
  }
  return succeeded;
}

struct Script {
  Text rest;
  uint32_t line;
};

const char *session_next_line(Session *session, const char *prompt) {
  Script *script = session->script;
  if (!script) {
    const char *line = terminal_read(session->terminal, prompt);
    return line ? trimmed(session, text_of(line)) : NULL;
  }
  if (!script->rest.length) return NULL;
  script->line++;
  return trimmed(session, text_take_line(&script->rest));
}

static void source_command(Session *session, const char *arguments) {
  FileContents file;
  DEMAND(session, session->nesting < DEEPEST_SCRIPT, "Scripts are nested too deeply.");
  DEMAND(session, file_read(arguments, &file), "%s: %s.", arguments, strerror(errno));
  Script script = {.rest = text_without_byte_order_mark(file.text)};
  Script *outer = session->script;
  session->script = &script;
  session->nesting++;
  bool succeeded = true;
  for (const char *line;
       succeeded && !session->has_quit && (line = session_next_line(session, ""));) {
    succeeded = session_execute(session, line, NULL);
  }
  session->nesting--;
  session->script = outer;
  file_release(&file);
  if (!succeeded) FAIL(session, "%s:%u: Error in sourced command file.", arguments, script.line);
}

static void info_command(Session *session, const char *arguments) {
  if (!*arguments) {
    help_command(session, "info");
    return;
  }
  const CommandRow *row = find_command(session, topics, "info ", take_name(session, &arguments));
  if (row) row->run(session, arguments);
}

static void quit_command(Session *session, const char *arguments) {
  (void)arguments;
  session->has_quit = true;
}

// ---- Help

static void print_help(Session *session, const CommandRow *row, const char *prefix) {
  if (!row->run) {
    PRINT(session, "%s:\n", row->help);
    return;
  }
  Text name = first_name(row->names);
  Text other = first_name(name.bytes + name.length + (name.bytes[name.length] == ' '));
  const char *usage = arena_format(&session->arena, "%s%.*s%s%.*s %s", prefix, TEXT_ARGS(name),
                                   other.length ? ", " : "", TEXT_ARGS(other), row->arguments);
  PRINT(session, "  %-34s %s\n", usage, row->help);
}

static void help_command(Session *session, const char *arguments) {
  const CommandRow *wanted =
      *arguments ? find_command(session, commands, "", take_name(session, &arguments)) : NULL;
  RETURN_IF_FAILED(session);
  bool is_info = wanted && wanted->run == info_command;
  for (const CommandRow *row = is_info ? topics : commands; row->names; row++) {
    if (is_info || !wanted || row == wanted) print_help(session, row, is_info ? "info " : "");
  }
}

// ---- Completion

typedef struct {
  Session *session;
  const char *start;
  StringVector words;
  Map seen;
} Completer;

static void offer(Completer *completer, Text word) {
  Arena *arena = &completer->session->arena;
  if (!word.length || !text_starts_with(word, completer->start) || map_get(&completer->seen, word))
    return;
  VECTOR_PUSH_IN(arena, &completer->words, arena_string(arena, word.bytes, word.length));
  map_put(&completer->seen, word, completer);
}

// `end` is where the dot or the arrow is.
static void offer_members(Completer *completer, const char *line, size_t end) {
  Session *session = completer->session;
  size_t start = end;
  while (start && (isalnum((uint8_t)line[start - 1]) || strchr("_$.->[]", line[start - 1])))
    start--;
  Inquiry inquiry = session_aside(session);
  bool is_type_name;
  const DataType *type = evaluate_type(
      &inquiry, arena_string(&session->arena, line + start, end - start), &is_type_name);
  if (type_kind(type) == DATA_POINTER) type = data_type_plain(type)->target;
  if (!type_has_members(type)) return;
  const DataMembers *members =
      data_type_members(session->debuggee.program, type_defined(&session->debuggee, type));
  for (uint32_t i = 0; i < members->count; i++) {
    if (members->items[i].name) offer(completer, text_of(members->items[i].name));
  }
}

static void offer_names(Completer *completer) {
  const Session *session = completer->session;
  for (const Scope *scope = session->inquiry.frame.scope; scope; scope = scope_around(scope)) {
    for (uint32_t i = 0; i < scope->variables.count; i++)
      offer(completer, text_of(scope->variables.items[i].name));
  }
  const Program *program = session->debuggee.program;
  for (uint32_t i = 0; i < program->items.count; i++) {
    if (program->items.items[i].is_own && !program->items.items[i].owner)
      offer(completer, text_of(program->items.items[i].name));
  }
}

StringVector session_completions(Session *session, const char *line, size_t *word_start) {
  session_refocus(session);
  const char *rest = line + strspn(line, " \t");
  const char *name = take_name(session, &rest);
  bool is_name = !*rest && !(*name && text_ends_with(text_of(line), " "));
  size_t start = strlen(line);
  while (start && (isalnum((uint8_t)line[start - 1]) || line[start - 1] == '_' ||
                   (is_name && line[start - 1] == '-')))
    start--;
  Text before = {line, *word_start = start};
  Completer completer = {session, .start = line + start};
  const CommandRow *table = is_name || text_starts_with(TEXT("help"), name) ? commands
                            : text_starts_with(TEXT("info"), name)          ? topics
                                                                            : NULL;
  const Cpu *cpu = session->debuggee.cpu;
  if (table) {
    for (; table->names; table++) offer(&completer, first_name(table->names));
  } else if (text_ends_with(before, ".") || text_ends_with(before, "->")) {
    offer_members(&completer, line, start - (text_ends_with(before, ".") ? 1 : 2));
  } else if (text_ends_with(before, "$")) {
    for (int i = 0; i < cpu->register_count; i++)
      offer(&completer, text_of(cpu->registers[i].name));
  } else {
    offer_names(&completer);
  }
  map_free(&completer.seen);
  return completer.words;
}

static void complete_command(Session *session, const char *arguments) {
  size_t start;
  StringVector words = session_completions(session, arguments, &start);
  for (uint32_t i = 0; i < words.count; i++)
    PRINT(session, "%.*s%s\n", (int)start, arguments, words.items[i]);
}

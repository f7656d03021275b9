// Reading the user's lines: through libedit on a terminal, and plainly from anything else.
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "debugger/session.h"

enum { REMEMBERED_LINES = 1000, MOST_OFFERED = 200 };

struct Terminal {
  Session *session;
  EditLine *editor; // NULL unless someone is typing
  History *history;
  char *history_path; // or NULL
  const char *prompt;
  Buffer line;
  bool has_unread_line;
  bool is_asking; // for a yes or a no, which the history does without
};

static Terminal *terminal_of(EditLine *editor) {
  void *terminal;
  el_get(editor, EL_CLIENTDATA, &terminal);
  return terminal;
}

static const char *current_prompt(EditLine *editor) { return terminal_of(editor)->prompt; }

static size_t common_length(StringVector words) {
  size_t length = strlen(words.items[0]);
  for (uint32_t i = 1; i < words.count; i++) {
    while (strncmp(words.items[0], words.items[i], length) != 0) length--;
  }
  return length;
}

// Adds what all the candidates share, or if that is nothing, lists them.
static unsigned char complete(EditLine *editor, int key) {
  (void)key;
  Session *session = terminal_of(editor)->session;
  const LineInfo *info = el_line(editor);
  const char *line =
      arena_string(&session->arena, info->buffer, (size_t)(info->cursor - info->buffer));
  size_t start;
  StringVector words = session_completions(session, line, &start);
  if (!words.count) return CC_ERROR;
  size_t typed = strlen(line) - start;
  size_t shared = common_length(words);
  if (shared > typed || words.count == 1) {
    bool ends_command = words.count == 1 && !start;
    el_insertstr(editor, arena_format(&session->arena, "%.*s%s", (int)(shared - typed),
                                      words.items[0] + typed, ends_command ? " " : ""));
    return CC_REFRESH;
  }
  for (uint32_t i = 0; i < MIN(words.count, MOST_OFFERED); i++)
    PRINT(session, "%s%s", i ? "  " : "\n", words.items[i]);
  PRINT(session, "%s\n", words.count > MOST_OFFERED ? "  ..." : "");
  session_flush(session);
  return CC_REDISPLAY;
}

// As the XDG Base Directory Specification has it. NULL if there is no home.
static char *history_path(Arena *arena) {
  const char *state = getenv("XDG_STATE_HOME");
  const char *home = getenv("HOME");
  if (state && *state == '/') return arena_format(arena, "%s/vitro/history", state);
  return home && *home == '/' ? arena_format(arena, "%s/.local/state/vitro/history", home) : NULL;
}

// A history that cannot be kept is no reason to trouble the user.
static void save_history(Terminal *terminal) {
  char *path = terminal->history_path;
  if (!path || !terminal->session->saves_history) return;
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, S_IRWXU);
  }
  history(terminal->history, &(HistEvent){0}, H_SAVE, path);
}

Terminal *terminal_new(Session *session) {
  Terminal *terminal = heap_zeroed(1, sizeof *terminal);
  terminal->session = session;
  if (session->options->is_batch || !isatty(STDIN_FILENO)) return terminal;
  setlocale(LC_CTYPE, "");
  EditLine *editor = terminal->editor = el_init("vitro", stdin, stdout, stderr);
  terminal->history = history_init();
  if (!editor || !terminal->history) out_of_memory();
  HistEvent event;
  history(terminal->history, &event, H_SETSIZE, REMEMBERED_LINES);
  history(terminal->history, &event, H_SETUNIQUE, 1);
  terminal->history_path = history_path(&session->lasting);
  if (terminal->history_path) history(terminal->history, &event, H_LOAD, terminal->history_path);
  el_set(editor, EL_CLIENTDATA, terminal);
  el_set(editor, EL_PROMPT, current_prompt);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, history, terminal->history);
  el_wset(editor, EL_ADDFN, L"complete", L"Complete the word", complete); // el_set would leak
  el_set(editor, EL_BIND, "^I", "complete", NULL);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
  el_source(editor, NULL); // the user's own bindings, in ~/.editrc
  return terminal;
}

void terminal_free(Terminal *terminal) {
  save_history(terminal);
  if (terminal->editor) el_end(terminal->editor);
  if (terminal->history) history_end(terminal->history);
  buffer_free(&terminal->line);
  heap_free(terminal);
}

bool terminal_is_interactive(const Terminal *terminal) { return terminal->editor; }

// Ctrl-C drops the line that is being typed.
static bool read_typed_line(Terminal *terminal) {
  int length;
  const char *line;
  while (!(line = el_gets(terminal->editor, &length))) {
    bool was_interrupted = terminal->session->options->end_progress();
    puts(was_interrupted ? "Quit" : "quit");
    if (!was_interrupted) return false;
  }
  buffer_append(&terminal->line, line, strcspn(line, "\n"));
  HistEvent event;
  if (terminal->line.length && !terminal->is_asking)
    history(terminal->history, &event, H_ENTER, buffer_terminated(&terminal->line));
  return true;
}

// One byte at a time, since what follows may be input for the program.
static bool read_plain_line(Terminal *terminal) {
  char byte;
  while (read(STDIN_FILENO, &byte, 1) == 1) {
    if (byte == '\n') return true;
    if (byte != '\r') buffer_byte(&terminal->line, byte);
  }
  return terminal->line.length > 0;
}

const char *terminal_read(Terminal *terminal, const char *prompt) {
  session_flush(terminal->session);
  if (!terminal->has_unread_line) {
    terminal->prompt = prompt;
    terminal->line.length = 0;
    if (!(terminal->editor ? read_typed_line : read_plain_line)(terminal)) return NULL;
  }
  terminal->has_unread_line = false;
  return buffer_terminated(&terminal->line);
}

static bool is_answer(const char *line, const char *word) {
  return *line && strncasecmp(line, word, strlen(line)) == 0;
}

// As with gdb, a script is taken to mean what it says. Piped commands may give the answer.
bool session_confirm(Session *session, const char *question) {
  Terminal *terminal = session->terminal;
  if (!session->confirms) return true;
  const char *prompt = arena_format(&session->arena, "%s (y or n) ", question);
  while (terminal->editor) {
    terminal->is_asking = true;
    const char *line = terminal_read(terminal, prompt);
    terminal->is_asking = false;
    if (!line || is_answer(line, "no")) return false;
    if (is_answer(line, "yes")) return true;
  }
  const char *line =
      session->options->is_batch || session->script ? NULL : terminal_read(terminal, "");
  bool is_refused = line && is_answer(line, "no");
  bool is_answered = is_refused || (line && is_answer(line, "yes"));
  terminal->has_unread_line = line && !is_answered;
  PRINT(session, "%s%s\n", prompt, is_answered ? line : "[answered Y; input not from terminal]");
  return !is_refused;
}

// Directives: telling them apart, and the small ones (#line, #error, #ident).
//
// A handler starts just after the directive's name. Whatever it leaves of the line is passed over.
#include "pp/directive.h"
#include "pp/include.h"
#include "pp/lexer.h"
#include "pp/literal.h"
#include "pp/macro.h"
#include "pp/scan.h"
#include "pp/token_list.h"

// The flags that follow the file's name in a line marker.
enum { MARKER_ENTERS = 1, MARKER_RETURNS = 2, MARKER_IS_SYSTEM = 3, MARKER_LAST = 4 };

void directive_check_end(Preprocessor *pp, TokenSpan rest, const char *directive) {
  if (span_is_empty(rest) || pp->input == PP_INPUT_ASSEMBLY) return;
  bool is_label = strcmp(directive, "else") == 0 || strcmp(directive, "endif") == 0;
  diag_pedantic(pp->diag, is_label ? WARN_ENDIF_LABELS : WARN_ALWAYS, rest.first->loc,
                "extra tokens at end of #%s directive", directive);
}

void directive_finish(Preprocessor *pp, const char *directive) {
  if (*pp->lexer.cursor == '\n') return;
  TokenList *rest = lex_line(pp, &pp->lexer, 0);
  directive_check_end(pp, list_span(rest), directive);
  list_return(pp, rest);
}

SourceLoc directive_next_line(const Preprocessor *pp) {
  const Lexer *lexer = &pp->lexer;
  return lexer_loc(lexer, lexer->cursor + (lexer->cursor < lexer->end));
}

// ---- #line and line markers

static bool take_line_number(Preprocessor *pp, TokenSpan *span, SourceLoc loc, uint32_t *line) {
  Token token = span_is_empty(*span) ? (Token){.loc = loc} : *span->first++;
  if (token.kind == TOKEN_SMALL_INTEGER) {
    *line = token.value;
    return true;
  }
  Text text = pp_spelling(pp, token);
  uint64_t value = 0;
  bool is_valid = token.kind == TOKEN_NUMBER;
  for (size_t i = 0; is_valid && i < text.length; i++) {
    if (text.bytes[i] != '\'') value = value * 10 + digit_value(text.bytes[i]);
    is_valid = (is_digit(text.bytes[i]) || text.bytes[i] == '\'') && value <= UINT32_MAX;
  }
  if (!is_valid) diag_error(pp->diag, token.loc, "\"%.*s\" is not a line number", TEXT_ARGS(text));
  *line = (uint32_t)value;
  return is_valid;
}

static bool take_path(Preprocessor *pp, TokenSpan *span, const char **path) {
  if (span_is_empty(*span)) return true;
  Token token = *span->first++;
  if (token.kind != TOKEN_STRING || literal_encoding(pp, token) != ENCODING_PLAIN) {
    Text text = pp_spelling(pp, token);
    diag_error(pp->diag, token.loc, "\"%.*s\" is not a valid filename", TEXT_ARGS(text));
    return false;
  }
  pp->text.length = 0;
  literal_string(pp, token, ENCODING_PLAIN, &pp->text);
  *path = identifier_intern(&pp->literals, buffer_contents(&pp->text))->name;
  return true;
}

static FileChange apply_marker_flags(Preprocessor *pp, TokenSpan flags, SourceLoc loc,
                                     SourceMark *mark) {
  FileChange change = FILE_CONTINUES;
  mark->is_system = false;
  for (const Token *flag = flags.first; flag < flags.end; flag++) {
    if (flag->kind != TOKEN_SMALL_INTEGER || !flag->value || flag->value > MARKER_LAST) {
      diag_error(pp->diag, flag->loc, "invalid flag in line marker");
    } else if (flag->value == MARKER_ENTERS) {
      change = FILE_ENTERED;
      mark->included_from = loc;
    } else if (flag->value == MARKER_RETURNS && mark->included_from) {
      change = FILE_RESUMED;
      mark->included_from = source_includer(pp->map, mark->included_from);
    } else if (flag->value == MARKER_IS_SYSTEM) {
      mark->is_system = true;
    }
  }
  return change;
}

// The log of a .i file starts with that file. In the source that it stands for, the main file is
// entered only after the definitions and headers of the command line.
static void log_main_file_last(Preprocessor *pp) {
  MacroEventVector *log = &pp->macro_log;
  if (!log->count || log->items[0].text != pp->main_file->path) return;
  memmove(log->items, log->items + 1, --log->count * sizeof *log->items);
  pp_log(pp, MACRO_FILE_ENTERED, 0, pp->main_path);
}

// The markers of a .i file tell how the source was read, which debug information describes.
static void retrace_source(Preprocessor *pp, SourceMark *mark, FileChange change) {
  Text path = text_of(mark->path);
  mark->has_no_lines = !mark->line && text_starts_with(path, "<");
  if (change == FILE_ENTERED) {
    pp_log(pp, MACRO_FILE_ENTERED, mark->included_from, mark->path);
  } else if (change == FILE_RESUMED) {
    pp_log(pp, MACRO_FILE_LEFT, 0, NULL);
  } else if (text_ends_with(path, "//")) {
    pp->directory = arena_string(&pp->arena, path.bytes, path.length - strlen("//"));
  } else if (mark->line && mark->path == pp->main_path) {
    log_main_file_last(pp);
  }
}

// `first` is the word "line", or the number that starts a line marker.
static void set_line(Preprocessor *pp, Token first) {
  bool is_marker = !token_is_word(first);
  bool starts_unit = pp->frames.count == 1 && pp->lexer.hash == pp_frame(pp)->start;
  TokenList *line = lex_line(pp, &pp->lexer, LEX_CHECKS_POISON);
  if (!is_marker) line = expand_line(pp, line);
  TokenSpan rest = list_span(line);
  TokenSpan number = {&first, &first + 1};
  SourceMark mark = source_mark_at(pp->map, directive_next_line(pp));
  bool is_valid = take_line_number(pp, is_marker ? &number : &rest, first.loc, &mark.line);
  if (is_marker)
    pp_report_extension(pp, first.loc, "style of line directive is a GCC extension");
  else if (is_valid && (!mark.line || mark.line > INT32_MAX))
    pp_report_extension(pp, first.loc, "line number out of range");
  bool has_path = !span_is_empty(rest);
  if (is_valid && take_path(pp, &rest, &mark.path)) {
    FileChange change = FILE_CONTINUES;
    if (is_marker && has_path) {
      change = apply_marker_flags(pp, rest, first.loc, &mark);
    } else {
      directive_check_end(pp, rest, "line");
    }
    if (pp->input == PP_INPUT_PREPROCESSED) {
      if (starts_unit) pp->main_path = mark.path;
      retrace_source(pp, &mark, change);
    }
    pp_frame(pp)->is_system = mark.is_system;
    source_add_mark(pp->map, mark);
    print_file_change(pp, mark.loc, change);
  }
  list_return(pp, line);
}

// ---- The others

static void report_message(Preprocessor *pp, Token name) {
  TokenList *line = lex_line(pp, &pp->lexer, 0);
  const char *message = span_spelling(pp, list_span(line));
  const char *space = *message ? " " : "";
  if (pp_role(pp, name) == ROLE_ERROR) {
    diag_error(pp->diag, name.loc, "#error%s%s", space, message);
  } else {
    diag_warn(pp->diag, WARN_CPP, name.loc, "#warning%s%s", space, message);
  }
  list_return(pp, line);
}

// The string is only a remark for the object file, which Vitro leaves out.
static void pass_ident(Preprocessor *pp, Token name) {
  TokenList *line = expand_line(pp, lex_line(pp, &pp->lexer, 0));
  if (line->count == 1 && line->items[0].kind == TOKEN_STRING) {
    print_directive(pp, name.loc, "ident", list_span(line));
  } else {
    diag_error(pp->diag, name.loc, "invalid #%s directive", pp_name(pp, name)->name);
  }
  list_return(pp, line);
}

static void report_unknown(Preprocessor *pp, Token name) {
  Suggestion suggestion = {.wanted = pp_spelling(pp, name)};
  for (Role role = ROLE_NONE + 1; role <= ROLE_LAST_DIRECTIVE; role++)
    suggestion_offer(&suggestion, text_of(role_name(role)));
  bool has_idea = suggestion.best.length;
  diag_error(pp->diag, name.loc, "invalid preprocessing directive #%.*s%s%.*s%s",
             TEXT_ARGS(suggestion.wanted), has_idea ? "; did you mean #" : "",
             (int)suggestion.best.length, has_idea ? suggestion.best.bytes : "",
             has_idea ? "?" : "");
}

// In assembly, '#' also starts a comment. Such a line is ordinary text.
static void keep_as_text(Preprocessor *pp, const char *after_hash) {
  TokenList *hash = list_borrow(pp);
  VECTOR_PUSH(hash, (Token){.loc = lexer_loc(&pp->lexer, pp->lexer.hash), .kind = TOKEN_HASH});
  expand_push(pp, hash);
  pp->lexer.cursor = after_hash;
  pp->lexer.has_space = false;
}

static bool is_obeyed(const Preprocessor *pp, Role role) {
  if (role == ROLE_ELIFDEF || role == ROLE_ELIFNDEF) return conditional_has_elifdef(pp);
  if (pp->input != PP_INPUT_PREPROCESSED) return role && role <= ROLE_LAST_DIRECTIVE;
  return role == ROLE_DEFINE || role == ROLE_UNDEF || (role >= ROLE_LINE && role <= ROLE_SCCS);
}

static void obey(Preprocessor *pp, Token name, Role role) {
  switch (role) {
  case ROLE_DEFINE:
    macro_define(pp);
    break;
  case ROLE_UNDEF:
    macro_undefine(pp);
    break;
  case ROLE_INCLUDE_NEXT:
  case ROLE_IMPORT:
    pp_report_extension(pp, name.loc, "this directive is a GCC extension");
    FALLTHROUGH;
  case ROLE_INCLUDE:
    include_run(pp, name);
    break;
  case ROLE_EMBED:
    embed_run(pp, name);
    break;
  case ROLE_LINE:
    set_line(pp, name);
    break;
  case ROLE_ERROR:
  case ROLE_WARNING:
    report_message(pp, name);
    break;
  case ROLE_PRAGMA:
    pragma_run(pp, lex_line(pp, &pp->lexer, 0), name.loc);
    break;
  case ROLE_IDENT:
  case ROLE_SCCS:
    pp_report_extension(pp, name.loc, "this directive is a GCC extension");
    pass_ident(pp, name);
    break;
  default:
    conditional_run(pp, name);
  }
}

void directive_run(Preprocessor *pp) {
  const char *after_hash = pp->lexer.cursor;
  Token name = lex_one(pp, 0);
  Role role = pp_role(pp, name);
  if (LIKELY(is_obeyed(pp, role))) {
    obey(pp, name, role);
  } else if (name.kind == TOKEN_END) {
    return;
  } else if (pp->input == PP_INPUT_ASSEMBLY) {
    keep_as_text(pp, after_hash);
    return;
  } else if (name.kind == TOKEN_SMALL_INTEGER || name.kind == TOKEN_NUMBER) {
    set_line(pp, name);
  } else {
    report_unknown(pp, name);
  }
  // After an #include, the lexer is at the start of another file.
  if (*pp->lexer.cursor == '\n' || pp->lexer.at_line_start) return;
  bool may_have_hash = false;
  pp->lexer.cursor = skip_line(pp, pp->lexer.cursor, &may_have_hash);
}

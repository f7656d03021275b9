// Names with a meaning of their own: directives, `defined`, and the macros that are computed.
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "pp/include.h"
#include "pp/lexer.h"
#include "pp/macro.h"
#include "pp/token_list.h"

static const char role_names[ROLE_COUNT][20] = {
    [ROLE_IF] = "if",
    [ROLE_IFDEF] = "ifdef",
    [ROLE_IFNDEF] = "ifndef",
    [ROLE_ELIF] = "elif",
    [ROLE_ELIFDEF] = "elifdef",
    [ROLE_ELIFNDEF] = "elifndef",
    [ROLE_ELSE] = "else",
    [ROLE_ENDIF] = "endif",
    [ROLE_DEFINE] = "define",
    [ROLE_UNDEF] = "undef",
    [ROLE_INCLUDE] = "include",
    [ROLE_INCLUDE_NEXT] = "include_next",
    [ROLE_IMPORT] = "import",
    [ROLE_EMBED] = "embed",
    [ROLE_LINE] = "line",
    [ROLE_ERROR] = "error",
    [ROLE_WARNING] = "warning",
    [ROLE_PRAGMA] = "pragma",
    [ROLE_IDENT] = "ident",
    [ROLE_SCCS] = "sccs",
    [ROLE_DEFINED] = "defined",
    [ROLE_VA_ARGS] = "__VA_ARGS__",
    [ROLE_VA_OPT] = "__VA_OPT__",
    [ROLE_FILE] = "__FILE__",
    [ROLE_FILE_NAME] = "__FILE_NAME__",
    [ROLE_BASE_FILE] = "__BASE_FILE__",
    [ROLE_LINE_NUMBER] = "__LINE__",
    [ROLE_COUNTER] = "__COUNTER__",
    [ROLE_INCLUDE_LEVEL] = "__INCLUDE_LEVEL__",
    [ROLE_DATE] = "__DATE__",
    [ROLE_TIME] = "__TIME__",
    [ROLE_TIMESTAMP] = "__TIMESTAMP__",
    [ROLE_PRAGMA_OPERATOR] = "_Pragma",
    [ROLE_HAS_INCLUDE] = "__has_include",
    [ROLE_HAS_INCLUDE_NEXT] = "__has_include_next",
    [ROLE_HAS_EMBED] = "__has_embed",
    [ROLE_HAS_ATTRIBUTE] = "__has_attribute",
    [ROLE_HAS_CPP_ATTRIBUTE] = "__has_cpp_attribute",
    [ROLE_HAS_C_ATTRIBUTE] = "__has_c_attribute",
    [ROLE_HAS_BUILTIN] = "__has_builtin",
};

const char *role_name(Role role) { return role_names[role]; }

void builtin_install_names(Preprocessor *pp) {
  for (Role role = ROLE_NONE + 1; role < ROLE_COUNT; role++) {
    Identifier *name = identifier_intern(&pp->identifiers, text_of(role_names[role]));
    name->role = role;
    if (role >= ROLE_DEFINED && role <= ROLE_VA_OPT) *name_flags(pp, name->token) = NAME_IS_ACTIVE;
    if (role == ROLE_VA_ARGS) pp->variadic_name = name->token;
    if (role >= ROLE_FIRST_BUILTIN) macro_bind(pp, name, &pp->builtin_macro);
  }
}

// ---- Files and times

const char *pp_mapped_path(const Preprocessor *pp, Arena *arena, const char *path) {
  return path_mapped(arena, &pp->options->prefix_maps, path);
}

static Token path_token(Preprocessor *pp, const char *path, SourceLoc loc) {
  ArenaMark mark = arena_mark(&pp->scratch);
  path = pp_mapped_path(pp, &pp->scratch, path);
  Token token = token_from_string(pp, text_of(path), loc);
  arena_rewind(&pp->scratch, mark);
  return token;
}

static Token file_name_token(Preprocessor *pp, SourceLoc loc) {
  return token_from_string(pp, text_of(basename(source_position(pp->map, loc).path)), loc);
}

static time_t parse_epoch(Preprocessor *pp, const char *epoch, SourceLoc loc) {
  const long long end_of_year_9999 = 253402300799;
  char *end;
  long long seconds = strtoll(epoch, &end, 10);
  if (end != epoch && !*end && seconds >= 0 && seconds <= end_of_year_9999) return seconds;
  diag_error(pp->diag, loc, "SOURCE_DATE_EPOCH must be a whole number from 0 to %lld",
             end_of_year_9999);
  return 0;
}

// Vitro never leaves the "C" locale, so the names of months and days are English.
static Token time_token(Preprocessor *pp, Role role, SourceLoc loc) {
  diag_warn(pp->diag, WARN_DATE_TIME, loc, "macro \"%s\" might prevent reproducible builds",
            role_names[role]);
  const char *epoch = getenv("SOURCE_DATE_EPOCH");
  if (!pp->start_time) pp->start_time = epoch ? parse_epoch(pp, epoch, loc) : time(NULL);
  time_t seconds = pp->start_time;
  const File *file = pp_frame(pp)->file;
  struct stat status;
  if (role == ROLE_TIMESTAMP && !epoch && file && stat(file->path, &status) == 0)
    seconds = status.st_mtime;
  struct tm parts;
  (epoch ? gmtime_r : localtime_r)(&seconds, &parts);
  char text[64];
  size_t length = role == ROLE_DATE   ? strftime(text, sizeof text, "%b %e %Y", &parts)
                  : role == ROLE_TIME ? strftime(text, sizeof text, "%T", &parts)
                                      : strftime(text, sizeof text, "%a %b %e %T %Y", &parts);
  return token_from_string(pp, (Text){text, length}, loc);
}

// ---- Operators

static bool read_defined(Preprocessor *pp, Token word) {
  if (source_is_in_macro(word.loc))
    diag_warn(pp->diag, WARN_EXPANSION_TO_DEFINED, word.loc,
              "this use of \"defined\" may not be portable");
  Token name = expand_take_raw(pp);
  bool has_parens = name.kind == TOKEN_LEFT_PAREN;
  if (has_parens) name = expand_take_raw(pp);
  if (!token_is_name(name)) {
    diag_error(pp->diag, word.loc, "operator \"defined\" requires an identifier");
    return false;
  }
  if (has_parens && expand_take_raw(pp).kind != TOKEN_RIGHT_PAREN)
    diag_error(pp->diag, name.loc, "missing ')' after \"defined\"");
  return pp_name(pp, name)->macro;
}

static bool has_include(Preprocessor *pp, TokenSpan operands, Token name) {
  HeaderName header = {.loc = name.loc, .is_next = pp_role(pp, name) == ROLE_HAS_INCLUDE_NEXT};
  if (!include_take_name(pp, &operands, &header)) return false;
  if (!span_is_empty(operands))
    diag_error(pp->diag, operands.first->loc, "missing ')' after the name of the header");
  return search_header(pp, &header).file;
}

static Text take_name(Preprocessor *pp, TokenSpan *span) {
  if (span_is_empty(*span) || !token_is_name(*span->first)) return TEXT("");
  return pp_spelling(pp, *span->first++);
}

bool builtin_take_scoped_name(Preprocessor *pp, TokenSpan *span, Text *scope, Text *name) {
  *scope = TEXT("");
  *name = take_name(pp, span);
  // Strict modes before C23 lex "::" as two tokens.
  TokenKind separator = span_accept(span, TOKEN_COLON) ? TOKEN_COLON : TOKEN_COLON_COLON;
  if (span_accept(span, separator)) {
    *scope = *name;
    *name = take_name(pp, span);
  }
  return name->length;
}

static long ask_parser(Preprocessor *pp, TokenSpan operands, Token word) {
  const PpQueries *queries = &pp->options->queries;
  Text scope;
  Text name;
  if (!builtin_take_scoped_name(pp, &operands, &scope, &name) || !span_is_empty(operands)) {
    diag_error(pp->diag, word.loc, "macro \"%s\" requires an identifier", pp_name(pp, word)->name);
    return 0;
  }
  Role role = pp_role(pp, word);
  if (role == ROLE_HAS_BUILTIN) return queries->has_builtin(pp->code->target, name);
  return (role == ROLE_HAS_C_ATTRIBUTE ? queries->has_c_attribute : queries->has_attribute)(scope,
                                                                                            name);
}

// The operands, expanded, in a borrowed list; NULL after an error. A header's name that is written
// out stays as it is.
static TokenList *read_operands(Preprocessor *pp, Token name) {
  TokenList *raw = expand_take_operands(pp, name);
  if (!raw) return NULL;
  TokenList *operands = list_borrow(pp);
  TokenSpan rest = list_span(raw);
  if (span_accept(&rest, TOKEN_LESS)) {
    while (!span_is_empty(rest) && !span_accept(&rest, TOKEN_GREATER)) rest.first++;
    list_append(operands, (TokenSpan){raw->items, rest.first});
  }
  expand_argument_span(pp, rest, operands);
  list_return(pp, raw);
  return operands;
}

static long answer_query(Preprocessor *pp, Token name) {
  TokenList *operands = read_operands(pp, name);
  if (!operands) return 0;
  Role role = pp_role(pp, name);
  bool seeks_file =
      role == ROLE_HAS_EMBED || role == ROLE_HAS_INCLUDE || role == ROLE_HAS_INCLUDE_NEXT;
  if (seeks_file && !pp->is_in_directive)
    diag_error(pp->diag, name.loc, "\"%s\" used outside of preprocessing directive",
               role_name(role));
  long answer = role == ROLE_HAS_EMBED ? embed_probe(pp, list_span(operands), name.loc)
                : seeks_file           ? has_include(pp, list_span(operands), name)
                                       : ask_parser(pp, list_span(operands), name);
  list_return(pp, operands);
  return answer;
}

static void destringize(Preprocessor *pp, Text string) {
  const char *at = (const char *)memchr(string.bytes, '"', string.length) + 1;
  pp->text.length = 0;
  for (; at < string.bytes + string.length - 1; at++) {
    if (*at == '\\' && (at[1] == '\\' || at[1] == '"')) at++;
    buffer_byte(&pp->text, *at);
  }
}

static void read_pragma_operator(Preprocessor *pp, Token name) {
  TokenList *operands = read_operands(pp, name);
  if (!operands) return;
  if (operands->count == 1 && operands->items[0].kind == TOKEN_STRING) {
    destringize(pp, pp_spelling(pp, operands->items[0]));
    pp->pending_pragma = lex_made_text(pp, name.loc);
    pp->pending_pragma_loc = name.loc;
  } else {
    diag_error(pp->diag, name.loc, "_Pragma takes a parenthesized string literal");
  }
  list_return(pp, operands);
}

static Token value_of(Preprocessor *pp, Token name) {
  Role role = pp_role(pp, name);
  SourceLoc loc = name.loc;
  switch (role) {
  case ROLE_DEFINED:
    if (!pp->is_in_condition || pp->argument_depth) return name;
    return token_from_number(pp, read_defined(pp, name), loc);
  case ROLE_VA_ARGS:
  case ROLE_VA_OPT:
    // In a macro's body it has been reported already.
    if (!source_is_in_macro(loc) && !pp->argument_depth && pp->input == PP_INPUT_C)
      diag_pedantic(pp->diag, WARN_ALWAYS, loc,
                    "%s can only appear in the expansion of a variadic macro", role_name(role));
    return name;
  case ROLE_FILE:
    return path_token(pp, source_position(pp->map, loc).path, loc);
  case ROLE_FILE_NAME:
    return file_name_token(pp, loc);
  case ROLE_BASE_FILE:
    return path_token(pp, pp->main_path, loc);
  case ROLE_LINE_NUMBER:
    return token_from_number(pp, source_position(pp->map, loc).line, loc);
  case ROLE_COUNTER:
    return token_from_number(pp, pp->counter++, loc);
  case ROLE_INCLUDE_LEVEL:
    return token_from_number(pp, pp->frames.count - pp->has_reached_main, loc);
  case ROLE_DATE:
  case ROLE_TIME:
  case ROLE_TIMESTAMP:
    return time_token(pp, role, loc);
  case ROLE_PRAGMA_OPERATOR:
    // It must happen once, and in its place among the tokens of the finished expansion.
    if (pp->argument_depth || pp->is_in_directive) return name;
    read_pragma_operator(pp, name);
    return (Token){.kind = TOKEN_END};
  default:
    return token_from_number(pp, (uint64_t)answer_query(pp, name), loc);
  }
}

bool builtin_expand(Preprocessor *pp, Token *token) {
  Token value = value_of(pp, *token);
  value.has_space = token->has_space;
  *token = value;
  return value.kind != TOKEN_END;
}

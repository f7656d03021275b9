// Reporting what is wrong with the source, and finding a footing again after a syntax error.
#include "c/state.h"

void report(Parser *parser, Severity severity, Warning warning, SourceLoc loc, const char *format,
            va_list arguments) {
  parser->has_errors |= severity >= SEVERITY_ERROR;
  if (parser->panic.is_active) return;
  diag_report(parser->diag, severity, warning, loc, format, arguments);
}

#define REPORT(severity, warning)                                                                  \
  do {                                                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    report(parser, severity, warning, loc, format, arguments);                                     \
    va_end(arguments);                                                                             \
  } while (0)

void report_error(Parser *parser, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_ERROR, WARN_ALWAYS);
}

void report_note(Parser *parser, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_NOTE, WARN_ALWAYS);
}

void report_warning(Parser *parser, Warning warning, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_WARNING, warning);
}

void report_violation(Parser *parser, Warning warning, SourceLoc loc, const char *format, ...) {
  REPORT(SEVERITY_PEDANTIC, warning);
}

void report_implicit(Parser *parser, Warning warning, SourceLoc loc, const char *format, ...) {
  if (parser->dialect.standard >= STANDARD_C99)
    REPORT(SEVERITY_PEDANTIC, warning);
  else if (wants(parser, WARN_IMPLICIT))
    REPORT(SEVERITY_WARNING, warning);
}

const char *suggestion_text(Parser *parser, const Suggestion *suggestion) {
  if (!suggestion->best.length) return "";
  return arena_format(&parser->scratch, "; did you mean '%.*s'?", TEXT_ARGS(suggestion->best));
}

// ---- Panic

// What a panicking parser reads. One token before the current one may be read too.
static const Token end_tokens[TOKEN_LOOKAHEAD + 2];

void refill_tokens(Parser *parser) {
  if (parser->panic.is_active)
    parser->tokens.next = &end_tokens[1];
  else
    pp_refill(&parser->tokens);
}

void panic(Parser *parser) {
  if (parser->panic.is_active) return;
  parser->panic = (Panic){.is_active = true, .real_tokens = parser->tokens};
  parser->tokens.next = &end_tokens[1];
  parser->tokens.limit = &end_tokens[2];
}

void exceed_limit(Parser *parser, SourceLoc loc, const char *what, unsigned limit) {
  if (!parser->panic.is_active)
    diag_fatal(parser->diag, loc, "%s is nested more than %u levels deep", what, limit);
  panic(parser);
}

// Skips to just after the ';' or the block that ends the item, or to the '}' that ends its list.
static void skip_item(Parser *parser, uint32_t open_braces, bool is_in_parentheses) {
  uint32_t new_braces = 0;
  for (;; advance(parser)) {
    switch (peek(parser)) {
    case TOKEN_END:
      return;
    case TOKEN_LEFT_BRACE:
      new_braces++;
      break;
    case TOKEN_RIGHT_BRACE:
      if (!new_braces && !open_braces) return;
      if (!new_braces) {
        open_braces--;
      } else if (!--new_braces && !open_braces && peek_at(parser, 1) != TOKEN_SEMICOLON &&
                 peek_at(parser, 1) != KEYWORD_ELSE) {
        advance(parser);
        return;
      }
      break;
    case TOKEN_SEMICOLON:
      if (new_braces || (is_in_parentheses && !open_braces)) break;
      if (peek_at(parser, 1) == KEYWORD_ELSE) break;
      advance(parser);
      return;
    case TOKEN_RIGHT_PAREN:
      is_in_parentheses = false;
      break;
    default:
      break;
    }
  }
}

bool recover(Parser *parser) {
  Panic *state = &parser->panic;
  if (!state->is_active || parser->diag->has_stopped) return false;
  parser->tokens = state->real_tokens;
  state->is_active = false;
  skip_item(parser, state->open_braces, state->is_in_for_clauses);
  if (peek(parser) != TOKEN_END) return true;
  // Whatever is still open would only repeat the error.
  panic(parser);
  return false;
}

// ---- Syntax errors

static const char *describe_next_token(Parser *parser) {
  Token token = *parser->tokens.next;
  switch (token.kind) {
  case TOKEN_END:
    return "at end of input";
  case TOKEN_SMALL_INTEGER:
  case TOKEN_NUMBER:
    return "before numeric constant";
  case TOKEN_STRING:
    return "before string constant";
  case TOKEN_CHARACTER:
    return "before character constant";
  case TOKEN_PRAGMA:
    return "before '#pragma'";
  case TOKEN_PRAGMA_END:
    return "before end of line";
  default:
    return arena_format(&parser->scratch, "before '%.*s'%s",
                        TEXT_ARGS(pp_spelling(parser->pp, token)),
                        token_is_word(token) ? "" : " token");
  }
}

// A missing token belongs just after the one before it, which may be lines away from the next.
static SourceLoc end_of_previous_token(Parser *parser) {
  Token previous = parser->tokens.next[-1];
  if (!previous.loc) return here(parser);
  if (source_is_in_macro(previous.loc)) return previous.loc;
  return previous.loc + pp_spelling(parser->pp, previous).length;
}

static void report_expected(Parser *parser, SourceLoc loc, const char *what) {
  if (parser->panic.is_active) return;
  if (peek(parser) == TOKEN_END) loc = end_of_previous_token(parser);
  report_error(parser, loc, "expected %s %s", what, describe_next_token(parser));
}

void syntax_error(Parser *parser, const char *what) {
  report_expected(parser, here(parser), what);
  panic(parser);
}

static bool starts_a_line(Parser *parser) {
  SourceMap *map = parser->diag->map;
  return source_position(map, here(parser)).line !=
         source_position(map, parser->tokens.next[-1].loc).line;
}

void missing_semicolon(Parser *parser, const char *what) {
  if (parser->panic.is_active) return;
  report_expected(parser, end_of_previous_token(parser), what);
  bool may_go_on = token_is_word(*parser->tokens.next) && starts_a_line(parser);
  if (!may_go_on && peek(parser) != TOKEN_RIGHT_BRACE) panic(parser);
}

void missing_punctuator(Parser *parser, TokenKind kind) {
  if (kind == TOKEN_SEMICOLON) {
    missing_semicolon(parser, "';'");
    return;
  }
  if (!parser->panic.is_active) {
    const char *what = arena_format(&parser->scratch, "'%s'", punctuator_spelling(kind));
    bool closes = kind == TOKEN_RIGHT_PAREN || kind == TOKEN_RIGHT_BRACKET;
    report_expected(parser, closes ? end_of_previous_token(parser) : here(parser), what);
    panic(parser);
  }
  if (kind == TOKEN_RIGHT_BRACE) parser->panic.open_braces++;
}

Identifier *expect_identifier(Parser *parser) {
  if (peek(parser) == TOKEN_IDENTIFIER) return identifier_of(parser->identifiers, advance(parser));
  syntax_error(parser, "identifier");
  return NULL;
}

void skip_brackets(Parser *parser) {
  unsigned opener = advance(parser).kind;
  unsigned closer = opener + 1;
  for (uint32_t depth = 1; depth; advance(parser)) {
    unsigned kind = peek(parser);
    if (kind == TOKEN_END) {
      missing_punctuator(parser, closer);
      return;
    }
    depth += (kind == opener) - (kind == closer);
  }
}

// #if and its kin, and noticing include guards.
//
// A file is guarded if an #ifndef is its first token and the matching #endif its last. Both are
// found by looking at the text around those two lines, which costs the lexer nothing.
#include "pp/directive.h"
#include "pp/lexer.h"
#include "pp/macro.h"
#include "pp/scan.h"
#include "pp/token_list.h"

bool conditional_has_elifdef(const Preprocessor *pp) {
  return !pp->dialect.is_strict || pp->dialect.standard >= STANDARD_C23;
}

// Returns X if the line is "!defined X" or "!defined(X)".
static Identifier *guard_in(const Preprocessor *pp, TokenSpan line) {
  if (!span_accept(&line, TOKEN_BANG) || span_is_empty(line)) return NULL;
  if (pp_role(pp, *line.first++) != ROLE_DEFINED) return NULL;
  TokenSpan name = line;
  if (span_take_parenthesized(&line, &name) && !span_is_empty(line)) return NULL;
  return name.end - name.first == 1 && token_is_word(*name.first) ? pp_name(pp, *name.first) : NULL;
}

static bool test_expression(Preprocessor *pp, SourceLoc loc, Identifier **guard) {
  TokenList *line = lex_line(pp, &pp->lexer, LEX_CHECKS_POISON);
  *guard = guard_in(pp, list_span(line));
  uint32_t expansion_count = source_expansion_count(pp->map);
  uint32_t record_count = pp->diag->records.count;
  uint32_t error_count = pp->diag->error_count;
  pp->is_in_condition = true;
  line = expand_line(pp, line);
  pp->is_in_condition = false;
  int64_t value = 0;
  bool is_valid =
      pp->diag->error_count == error_count && evaluate_condition(pp, list_span(line), loc, &value);
  list_return(pp, line);
  if (pp->diag->records.count == record_count) source_forget_expansions(pp->map, expansion_count);
  return is_valid && value;
}

// Sets `*guard` if the test is only that some macro is not defined.
static bool test(Preprocessor *pp, Token word, Identifier **guard) {
  Role role = pp_role(pp, word);
  if (role == ROLE_IF || role == ROLE_ELIF) return test_expression(pp, word.loc, guard);
  Identifier *name = macro_read_name(pp, role_name(role));
  if (!name) return false;
  directive_finish(pp, role_name(role));
  if (role == ROLE_IFDEF || role == ROLE_ELIFDEF) return name->macro;
  *guard = name;
  return !name->macro;
}

// Each of these three returns whether the lines that follow count.

static bool begin(Preprocessor *pp, Token word) {
  Frame *frame = pp_frame(pp);
  const char *hash = pp->lexer.hash;
  Identifier *guard = NULL;
  bool is_taken = test(pp, word, &guard);
  if (frame->has_conditional || (guard && skip_blanks(&pp->lexer, frame->start) != hash))
    guard = NULL;
  frame->has_conditional = true;
  *VECTOR_ADD(&pp->conditionals) = (Conditional){word.loc, guard, .was_taken = is_taken};
  return is_taken;
}

static bool end(Preprocessor *pp) {
  Identifier *guard = VECTOR_POP(&pp->conditionals).guard;
  directive_finish(pp, "endif");
  File *file = pp_frame(pp)->file;
  if (guard && file && skip_blanks(&pp->lexer, pp->lexer.cursor) == pp->lexer.end)
    file->guard = guard;
  return true;
}

static bool proceed(Preprocessor *pp, Token word) {
  Role role = pp_role(pp, word);
  if (pp->conditionals.count == pp_frame(pp)->outer_conditionals) {
    diag_error(pp->diag, word.loc, "#%s without #if", role_name(role));
    return true;
  }
  if (role == ROLE_ENDIF) return end(pp);
  Conditional *conditional = &VECTOR_LAST(&pp->conditionals);
  if (conditional->has_else) {
    diag_error(pp->diag, word.loc, "#%s after #else", role_name(role));
    diag_note(pp->diag, conditional->loc, "the conditional began here");
  }
  conditional->guard = NULL;
  if (role == ROLE_ELSE) {
    conditional->has_else = true;
    directive_finish(pp, "else");
  }
  if (conditional->was_taken) return false;
  Identifier *guard;
  conditional->was_taken = role == ROLE_ELSE || test(pp, word, &guard);
  return conditional->was_taken;
}

// Passes a false group, and returns the name of the directive that ends it, or TOKEN_END.
static Token skip_group(Preprocessor *pp) {
  size_t depth = 0;
  while (skip_to_directive(pp)) {
    const char *name = skip_indentation(pp->lexer.cursor);
    if (is_letter(*name) && *name != 'i' && *name != 'e') continue;
    Token word = lex_one(pp, 0);
    Role role = pp_role(pp, word);
    if (role == ROLE_NONE || role > ROLE_ENDIF) continue;
    if ((role == ROLE_ELIFDEF || role == ROLE_ELIFNDEF) && !conditional_has_elifdef(pp)) continue;
    if (role <= ROLE_IFNDEF) {
      depth++;
    } else if (!depth) {
      return word;
    } else if (role == ROLE_ENDIF) {
      depth--;
    }
  }
  return (Token){.kind = TOKEN_END};
}

void conditional_run(Preprocessor *pp, Token word) {
  bool counts = pp_role(pp, word) <= ROLE_IFNDEF ? begin(pp, word) : proceed(pp, word);
  while (!counts) {
    word = skip_group(pp);
    counts = word.kind == TOKEN_END || proceed(pp, word);
  }
}

void conditional_check_closed(Preprocessor *pp) {
  while (pp->conditionals.count > pp_frame(pp)->outer_conditionals)
    diag_error(pp->diag, VECTOR_POP(&pp->conditionals).loc, "unterminated #if");
}

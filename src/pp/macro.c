// Defining macros.
//
// Most macros of a header are never used, so #define only notes where the text is. It becomes
// tokens on first use, but what might be malformed in one of the user's own is read at once.
#include "pp/macro.h"
#include "pp/directive.h"
#include "pp/lexer.h"
#include "pp/token_list.h"

// Those that come later are found by their locations, to leave room for the ones that have none.
enum { MOST_LITERALS_OF_BODIES = LIMIT_MADE_LITERALS / 64 };

// The state of turning one definition into a MacroBody.
typedef struct {
  Preprocessor *pp;
  MacroBody *body;
  TokenList *line;
  TokenSpan rest;
  TokenList *parameters;
  SourceLoc *spellings;
  SourceLoc end_loc;
  Token *open_option; // the __VA_OPT__ that has not been closed
  size_t option_parens;
} Definition;

void macro_bind(const Preprocessor *pp, Identifier *name, Macro *macro) {
  name->macro = macro;
  uint8_t *flags = name_flags(pp, name->token);
  *flags = macro ? *flags | NAME_IS_ACTIVE : *flags & ~NAME_IS_ACTIVE;
}

static Lexer definition_lexer(const Macro *macro) {
  Lexer lexer = lexer_for((Text){macro->text, macro->length}, macro->loc);
  lexer.is_quiet = true; // skip_line has been over it
  return lexer;
}

static TokenList *lex_definition(Preprocessor *pp, const Macro *macro, unsigned mode) {
  Lexer lexer = definition_lexer(macro);
  return lex_line(pp, &lexer, mode);
}

static bool fail(const Definition *definition, SourceLoc loc, const char *message) {
  diag_error(definition->pp->diag, loc, "%s", message);
  return false;
}

static SourceLoc next_loc(const Definition *definition) {
  return span_is_empty(definition->rest) ? definition->end_loc : definition->rest.first->loc;
}

// ---- Parameters

// Until unbind_parameters, the name's own token says which parameter it is.
static bool bind_parameter(Definition *definition, Token token) {
  Identifier *name = pp_name(definition->pp, token);
  if (name->token.kind == TOKEN_PARAMETER) {
    diag_error(definition->pp->diag, token.loc, "duplicate macro parameter \"%s\"", name->name);
    return false;
  }
  VECTOR_PUSH(definition->parameters, name->token);
  name->token = (Token){.kind = TOKEN_PARAMETER, .value = definition->body->parameter_count++};
  return true;
}

static void unbind_parameters(const Definition *definition) {
  const TokenList *parameters = definition->parameters;
  for (uint32_t i = 0; i < parameters->count; i++)
    pp_name(definition->pp, parameters->items[i])->token = parameters->items[i];
}

static bool read_parameter(Definition *definition) {
  Preprocessor *pp = definition->pp;
  TokenSpan *rest = &definition->rest;
  SourceLoc loc = next_loc(definition);
  bool is_named = !span_is_empty(*rest) && token_is_word(*rest->first);
  Token name = is_named ? *rest->first++ : pp->variadic_name;
  definition->body->is_variadic = span_accept(rest, TOKEN_ELLIPSIS);
  if (is_named && pp_role(pp, name) == ROLE_VA_ARGS)
    diag_pedantic(pp->diag, WARN_ALWAYS, loc, "__VA_ARGS__ cannot be the name of a parameter");
  if (!definition->body->is_variadic) {
    if (!is_named) return fail(definition, loc, "expected a parameter name");
  } else if (is_named && diag_wants(pp->diag, WARN_PEDANTIC)) {
    diag_pedantic(pp->diag, WARN_VARIADIC_MACROS, loc,
                  "ISO C does not permit named variadic macros");
  } else if (pp_is_too_new(pp, STANDARD_C99)) {
    diag_pedantic(pp->diag, WARN_VARIADIC_MACROS, loc,
                  "anonymous variadic macros were introduced in C99");
  }
  return bind_parameter(definition, name);
}

static bool read_parameters(Definition *definition) {
  TokenSpan *rest = &definition->rest;
  if (span_is_empty(*rest) || rest->first->has_space || !span_accept(rest, TOKEN_LEFT_PAREN))
    return true;
  definition->body->is_function_like = true;
  if (span_accept(rest, TOKEN_RIGHT_PAREN)) return true;
  do {
    if (!read_parameter(definition)) return false;
  } while (!definition->body->is_variadic && span_accept(rest, TOKEN_COMMA));
  return span_accept(rest, TOKEN_RIGHT_PAREN) ||
         fail(definition, next_loc(definition),
              definition->body->is_variadic ? "expected ')' after \"...\""
                                            : "expected ',' or ')' in macro parameter list");
}

// ---- The body

static inline Token *add_token(Definition *definition, Token token) {
  MacroBody *body = definition->body;
  definition->spellings[body->token_count] = token.loc;
  token.loc = body->token_count;
  body->tokens[body->token_count] = token;
  return &body->tokens[body->token_count++];
}

static TokenKind last_kind(const MacroBody *body) {
  return body->token_count ? body->tokens[body->token_count - 1].kind : TOKEN_END;
}

static bool is_parameter(const Definition *definition, Token token) {
  return token_is_word(token) && pp_name(definition->pp, token)->token.kind == TOKEN_PARAMETER;
}

static bool is_option(const Definition *definition, Token token) {
  return definition->body->is_variadic && pp_role(definition->pp, token) == ROLE_VA_OPT;
}

static void add_parameter(Definition *definition, Token token, Token parameter, TokenKind kind) {
  token.kind = kind;
  token.value = pp_name(definition->pp, parameter)->token.value;
  add_token(definition, token);
  definition->body->needs_substitution = true;
}

// The option's token stands for its '(' too; its value counts the tokens inside.
static bool open_option(Definition *definition, Token token) {
  if (definition->open_option)
    return fail(definition, token.loc, "__VA_OPT__ may not appear in a __VA_OPT__");
  if (!span_accept(&definition->rest, TOKEN_LEFT_PAREN))
    return fail(definition, token.loc, "__VA_OPT__ must be followed by an open parenthesis");
  token.kind = TOKEN_OPTION;
  definition->open_option = add_token(definition, token);
  definition->option_parens = 1;
  definition->body->has_option = true;
  definition->body->needs_substitution = true;
  return true;
}

static bool close_option(Definition *definition, Token paren) {
  Token *option = definition->open_option;
  uint32_t count = definition->body->token_count - option->loc - 1;
  if (count >= TOKEN_VALUE_LIMIT) return fail(definition, paren.loc, "__VA_OPT__ is too long");
  option->value = count;
  definition->open_option = NULL;
  add_token(definition, (Token){.loc = paren.loc, .kind = TOKEN_BODY_END});
  if (!count || (option[1].kind != TOKEN_PASTE && option[count].kind != TOKEN_PASTE)) return true;
  return fail(definition, paren.loc, "'##' cannot appear at either end of __VA_OPT__");
}

static bool add_word(Definition *definition, Token token) {
  if (is_parameter(definition, token)) {
    TokenSpan rest = definition->rest;
    bool is_pasted =
        last_kind(definition->body) == TOKEN_PASTE || span_accept(&rest, TOKEN_HASH_HASH);
    add_parameter(definition, token, token, is_pasted ? TOKEN_RAW_OPERAND : TOKEN_PARAMETER);
    return true;
  }
  if (is_option(definition, token)) return open_option(definition, token);
  Role role = pp_role(definition->pp, token);
  if (role == ROLE_VA_ARGS || role == ROLE_VA_OPT)
    diag_pedantic(definition->pp->diag, WARN_ALWAYS, token.loc,
                  "%s can only appear in the expansion of a variadic macro",
                  pp_name(definition->pp, token)->name);
  add_token(definition, token);
  return true;
}

// A '#' before __VA_OPT__ is marked by a parameter number that is out of range.
static bool add_hash(Definition *definition, Token token) {
  Token next = span_is_empty(definition->rest) ? (Token){0} : *definition->rest.first;
  if (is_parameter(definition, next)) {
    definition->rest.first++;
    add_parameter(definition, token, next, TOKEN_STRINGIZED);
    return true;
  }
  if (is_option(definition, next)) {
    token.kind = TOKEN_STRINGIZED;
    token.value = definition->body->parameter_count;
  } else if (definition->pp->input != PP_INPUT_ASSEMBLY) {
    return fail(definition, token.loc, "'#' is not followed by a macro parameter");
  }
  add_token(definition, token);
  return true;
}

static bool add_paste(Definition *definition, Token token) {
  if (!definition->body->token_count || span_is_empty(definition->rest))
    return fail(definition, token.loc, "'##' cannot appear at either end of a macro expansion");
  token.kind = TOKEN_PASTE;
  if (last_kind(definition->body) != TOKEN_PASTE) add_token(definition, token);
  definition->body->needs_substitution = true;
  return true;
}

static inline bool add_body_token(Definition *definition, Token token) {
  Preprocessor *pp = definition->pp;
  if (token_is_word(token)) return add_word(definition, token);
  if (token.kind == TOKEN_HASH_HASH) return add_paste(definition, token);
  if (token.kind == TOKEN_HASH && definition->body->is_function_like)
    return add_hash(definition, token);
  if (definition->open_option) {
    definition->option_parens += token.kind == TOKEN_LEFT_PAREN;
    if (token.kind == TOKEN_RIGHT_PAREN && !--definition->option_parens)
      return close_option(definition, token);
  }
  // An expansion gives the token a new location, which cannot lead to its text quickly.
  if (token_has_text(token) && pp->literals.all.count < MOST_LITERALS_OF_BODIES)
    token.value = token_from_text(pp, token.kind, pp_spelling(pp, token), token.loc).value;
  add_token(definition, token);
  return true;
}

static bool read_body(Definition *definition) {
  Arena *arena = &definition->pp->arena;
  MacroBody *body = definition->body;
  size_t most = (size_t)(definition->rest.end - definition->rest.first);
  body->tokens = arena_alloc(arena, (most + 1) * sizeof(Token));
  definition->spellings = arena_alloc(arena, most * sizeof(SourceLoc));
  while (!span_is_empty(definition->rest)) {
    if (!add_body_token(definition, *definition->rest.first++)) return false;
  }
  body->tokens[body->token_count] = (Token){.kind = TOKEN_BODY_END};
  body->tokens[0].has_space = false;
  body->is_constant = most == 1 && !body->is_function_like && !token_is_word(body->tokens[0]);
  return !definition->open_option ||
         fail(definition, definition->end_loc, "unterminated __VA_OPT__");
}

// Takes the line over.
static Definition begin_definition(Preprocessor *pp, const Macro *macro, TokenList *line,
                                   MacroBody *body) {
  return (Definition){.pp = pp,
                      .body = body,
                      .line = line,
                      .rest = list_span(line),
                      .parameters = list_borrow(pp),
                      .end_loc = macro->loc + macro->length};
}

static void end_definition(const Definition *definition) {
  unbind_parameters(definition);
  list_return(definition->pp, definition->parameters);
  list_return(definition->pp, definition->line);
}

static bool prepare(Preprocessor *pp, const Identifier *name, Macro *macro, unsigned mode) {
  Definition definition = begin_definition(pp, macro, lex_definition(pp, macro, mode),
                                           ARENA_NEW(&pp->arena, MacroBody));
  bool is_valid = read_parameters(&definition) && read_body(&definition);
  end_definition(&definition);
  if (!is_valid) return false;
  definition.body->source_number =
      source_add_macro(pp->map, name->name, macro->loc, definition.spellings);
  macro->body = definition.body;
  return true;
}

bool macro_prepare(Preprocessor *pp, const Identifier *name, Macro *macro) {
  return prepare(pp, name, macro, 0);
}

// ---- Checking a definition that may never be used

static bool check_parameters(Preprocessor *pp, const Macro *macro) {
  Lexer lexer = definition_lexer(macro);
  lexer.open_parens = 0;
  MacroBody body = {0};
  Definition definition = begin_definition(pp, macro, lex_line(pp, &lexer, 0), &body);
  bool is_valid = read_parameters(&definition);
  end_definition(&definition);
  return is_valid;
}

static bool may_have_variadic_name(const Macro *macro) {
  const char *end = macro->text + macro->length;
  for (const char *at = macro->text; (at = memchr(at, 'V', (size_t)(end - at))); at++) {
    if (at[-1] == '_' && at[1] == 'A' && at[2] == '_') return true;
  }
  return false;
}

// Only '#', "##", __VA_ARGS__, __VA_OPT__ and poisoned names can be wrong in a body.
static bool check_definition(Preprocessor *pp, const Identifier *name, Macro *macro,
                             bool may_have_hash) {
  char first = *macro->text;
  if (first > ' ' && !strchr("(/\\", first) && pp->dialect.standard >= STANDARD_C99 &&
      pp->input == PP_INPUT_C)
    diag_pedantic(pp->diag, WARN_ALWAYS, macro->loc,
                  "ISO C99 requires whitespace after the macro name");
  if (name->role == ROLE_VA_ARGS || name->role == ROLE_VA_OPT)
    diag_pedantic(pp->diag, WARN_ALWAYS, macro->loc, "%s cannot be the name of a macro",
                  name->name);
  if (may_have_hash || pp->has_poison || may_have_variadic_name(macro))
    return prepare(pp, name, macro, LEX_CHECKS_POISON);
  return *macro->text != '(' || check_parameters(pp, macro);
}

// ---- Redefinition

static bool tokens_match(Preprocessor *pp, Token a, Token b) {
  if (a.kind != b.kind) return false;
  return token_has_text(a) ? text_equal(pp_spelling(pp, a), pp_spelling(pp, b))
                           : a.value == b.value;
}

// The index of the first token after any parameters.
static uint32_t macro_body_start(const TokenList *line) {
  TokenSpan span = list_span(line);
  TokenSpan parameters;
  if (line->count && !line->items[0].has_space) span_take_parenthesized(&span, &parameters);
  return (uint32_t)(span.first - line->items);
}

// White space counts only between the tokens of the body.
static bool definitions_match(Preprocessor *pp, const Macro *a, const Macro *b) {
  if (text_equal((Text){a->text, a->length}, (Text){b->text, b->length})) return true;
  TokenList *left = lex_definition(pp, a, 0);
  TokenList *right = lex_definition(pp, b, 0);
  uint32_t body_start = macro_body_start(left);
  bool match = left->count == right->count && body_start == macro_body_start(right);
  for (uint32_t i = 0; match && i < left->count; i++) {
    match = tokens_match(pp, left->items[i], right->items[i]) &&
            (i <= body_start || left->items[i].has_space == right->items[i].has_space);
  }
  list_return(pp, right);
  list_return(pp, left);
  return match;
}

static void check_redefinition(Preprocessor *pp, const Identifier *name, const Macro *macro) {
  const Macro *old = name->macro;
  SourceLoc loc = macro_name_loc(name, macro);
  if (old == &pp->builtin_macro) {
    diag_warn(pp->diag, WARN_BUILTIN_MACRO_REDEFINED, loc, "\"%s\" redefined", name->name);
  } else if (!definitions_match(pp, old, macro)) {
    diag_pedantic(pp->diag, WARN_ALWAYS, loc, "\"%s\" redefined", name->name);
    diag_note(pp->diag, macro_name_loc(name, old),
              "this is the location of the previous definition");
  }
}

// ---- Definitions as text

void macro_append_definition(Preprocessor *pp, Buffer *out, const Macro *macro) {
  TokenList *line = lex_definition(pp, macro, 0);
  uint32_t body_start = macro_body_start(line);
  for (uint32_t i = 0; i < body_start; i++) token_append_spelling(pp, out, line->items[i]);
  buffer_byte(out, ' ');
  span_append_spelling(pp, out, (TokenSpan){line->items + body_start, line->items + line->count});
  list_return(pp, line);
}

static NOINLINE void log_definition(Preprocessor *pp, const Identifier *name, SourceLoc loc) {
  if (!name->macro) {
    pp_log(pp, MACRO_UNDEFINED, loc, name->name);
    return;
  }
  Buffer *text = &pp->text;
  text->length = 0;
  buffer_text(text, identifier_text(name));
  macro_append_definition(pp, text, name->macro);
  pp_log(pp, MACRO_DEFINED, loc, arena_string(&pp->arena, text->bytes, text->length));
}

void macro_announce(Preprocessor *pp, const Identifier *name, SourceLoc loc) {
  if (pp->printer) print_definition(pp, name, loc);
  if (pp->options->logs_macros) log_definition(pp, name, loc);
}

// ---- The directives

Identifier *macro_read_name(Preprocessor *pp, const char *directive) {
  Token token = lex_one(pp, LEX_CHECKS_POISON);
  if (LIKELY(token_is_word(token))) return pp_name(pp, token);
  if (token.kind == TOKEN_END) {
    diag_error(pp->diag, token.loc, "no macro name given in #%s directive", directive);
  } else {
    diag_error(pp->diag, token.loc, "macro names must be identifiers");
  }
  return NULL;
}

static Identifier *read_changeable_name(Preprocessor *pp, const char *directive) {
  Identifier *name = macro_read_name(pp, directive);
  if (!name || name->role != ROLE_DEFINED) return name;
  diag_error(pp->diag, lexer_loc(&pp->lexer, pp->lexer.cursor) - name->length,
             "\"defined\" cannot be used as a macro name");
  return NULL;
}

void macro_define(Preprocessor *pp) {
  Identifier *name = read_changeable_name(pp, "define");
  if (!name) return;
  const char *text = pp->lexer.cursor;
  bool may_have_hash = false;
  pp->lexer.cursor = skip_line(pp, text, &may_have_hash);
  Macro *macro = arena_alloc(&pp->arena, sizeof *macro);
  *macro = (Macro){text, (uint32_t)(pp->lexer.cursor - text), lexer_loc(&pp->lexer, text), NULL};
  if (!pp_frame(pp)->is_trusted && !check_definition(pp, name, macro, may_have_hash)) return;
  if (name->macro) check_redefinition(pp, name, macro);
  macro_bind(pp, name, macro);
  macro_announce(pp, name, macro->loc);
}

void macro_undefine(Preprocessor *pp) {
  Identifier *name = read_changeable_name(pp, "undef");
  if (!name) return;
  SourceLoc loc = lexer_loc(&pp->lexer, pp->lexer.cursor) - name->length;
  if (name->macro == &pp->builtin_macro ||
      (name->macro && text_is(identifier_text(name), "__STDC__")))
    diag_warn(pp->diag, WARN_BUILTIN_MACRO_REDEFINED, loc, "undefining \"%s\"", name->name);
  macro_bind(pp, name, NULL);
  macro_announce(pp, name, loc);
  directive_finish(pp, "undef");
}

// Macro expansion: finding invocations, collecting their arguments, and rescanning.
//
// An expansion is a context on a stack, and its macro is disabled until the context is popped,
// which happens only when a token beyond it is wanted. A name read while its macro is disabled is
// painted, and never expands. Chains of macros only deepen the stack; the one recursion is for
// expanding an argument, and has a limit.
#include "pp/directive.h"
#include "pp/include.h"
#include "pp/lexer.h"
#include "pp/macro.h"
#include "pp/scan.h"
#include "pp/token_list.h"

// Whether the place of a name that may be a macro holds a finished token, or is free again.
typedef enum { TOKEN_IS_FINAL, TOKEN_IS_GONE } Outcome;

static NOINLINE _Noreturn void refuse_long_expansion(Preprocessor *pp) {
  pp_give_up(pp, pp->outermost_use, "macro expansion takes more than the limit of %d steps",
             LIMIT_EXPANSION_STEPS);
}

void expand_count_steps(Preprocessor *pp, size_t steps) {
  pp->steps += steps;
  if (UNLIKELY(pp->steps > LIMIT_EXPANSION_STEPS)) refuse_long_expansion(pp);
}

// ---- The stack

static ALWAYS_INLINE Context *push_context(Preprocessor *pp, const Token *first, const Token *end) {
  Context *context = VECTOR_ADD(&pp->contexts);
  *context = (Context){.next = first, .end = end};
  return context;
}

void expand_push(Preprocessor *pp, TokenList *list) {
  push_context(pp, list->items, list->items + list->count)->owned = list;
}

static inline void pop_context(Preprocessor *pp) {
  const Context *context = &VECTOR_POP(&pp->contexts);
  if (context->macro) context->macro->is_disabled = false;
  if (context->owned) list_return(pp, context->owned);
  pp->carries_space |= context->ends_with_space;
}

// Pops what is used up. Returns the context to read from, or NULL for the file. Only a barrier is
// returned empty.
static inline Context *current_context(Preprocessor *pp) {
  for (;;) {
    if (!pp->contexts.count) {
      if (LIKELY(!pp->embedding.suffix)) return NULL;
      embed_push_more(pp);
    }
    Context *context = &VECTOR_LAST(&pp->contexts);
    if (context->next != context->end || context->is_barrier) return context;
    pop_context(pp);
  }
}

static inline Token take_from(Context *context) {
  Token token = *context->next++;
  token.loc += context->loc_bias;
  return token;
}

Token expand_take_raw(Preprocessor *pp) {
  Context *context = current_context(pp);
  return context->next == context->end ? (Token){.kind = TOKEN_END} : take_from(context);
}

// ---- Arguments

static bool accept_paren_from_file(Preprocessor *pp) {
  Lexer *lexer = &pp->lexer;
  const char *next =
      LIKELY(*lexer->cursor == '(') ? lexer->cursor : skip_blanks(lexer, lexer->cursor);
  if (*next != '(') return false;
  lexer->cursor = next + 1;
  lexer->at_line_start = false;
  lexer->has_space = false;
  return true;
}

static inline bool accept_paren(Preprocessor *pp) {
  Context *context = current_context(pp);
  if (!context) return accept_paren_from_file(pp);
  if (context->next == context->end || context->next->kind != TOKEN_LEFT_PAREN) return false;
  context->next++;
  return true;
}

// Each of these two returns how many parentheses are still open.
static uint32_t gather_from_context(Preprocessor *pp, Context *context, TokenList *list,
                                    uint32_t open_parens) {
  while (open_parens && context->next != context->end) {
    Token token = take_from(context);
    open_parens += (token.kind == TOKEN_LEFT_PAREN) - (token.kind == TOKEN_RIGHT_PAREN);
    // Its macro may be enabled again by the time that the argument is expanded.
    const Macro *macro = token_is_word(token) ? pp_name(pp, token)->macro : NULL;
    if (macro && macro->body && macro->body->is_disabled) pp_paint(pp, &token);
    VECTOR_PUSH(list, token);
  }
  return open_parens;
}

static uint32_t gather_from_file(Preprocessor *pp, TokenList *list, uint32_t open_parens) {
  Lexer *lexer = &pp->lexer;
  Token *out = list_room(list);
  lexer->open_parens = open_parens;
  out = lex_tokens(pp, lexer, out, list->items + list->capacity, LEX_CHECKS_POISON);
  list->count = (uint32_t)(out - list->items);
  open_parens = (uint32_t)lexer->open_parens;
  lexer->open_parens = ENDLESS_PARENS;
  return open_parens;
}

// Copies the tokens up to the matching ')', and that too. Returns NULL after an error.
static TokenList *gather_arguments(Preprocessor *pp, Token name) {
  TokenList *list = list_borrow(pp);
  for (uint32_t open_parens = 1; open_parens;) {
    Context *context = current_context(pp);
    if (context) {
      if (context->next == context->end) goto unterminated;
      open_parens = gather_from_context(pp, context, list, open_parens);
      continue;
    }
    open_parens = gather_from_file(pp, list, open_parens);
    if (pp->lexer.stop == STOP_END) goto unterminated;
    if (pp->lexer.stop == STOP_DIRECTIVE) directive_run(pp);
  }
  return list;

unterminated:
  diag_error(pp->diag, name.loc, "unterminated argument list invoking macro \"%s\"",
             pp_name(pp, name)->name);
  list_return(pp, list);
  return NULL;
}

TokenList *expand_take_operands(Preprocessor *pp, Token name) {
  if (!accept_paren(pp)) {
    diag_error(pp->diag, name.loc, "missing '(' after \"%s\"", pp_name(pp, name)->name);
    return NULL;
  }
  TokenList *list = gather_arguments(pp, name);
  if (list) expand_count_steps(pp, --list->count);
  return list;
}

// Lets one comparison a token find both the commas and the ')' of the outermost level. A level is
// one more than the number of parentheses that are open inside the arguments.
static const struct {
  int8_t change;
  int8_t divides_at;
} levels[TOKEN_KIND_LIMIT] = {
    [TOKEN_LEFT_PAREN] = {1, 0}, [TOKEN_RIGHT_PAREN] = {-1, 0}, [TOKEN_COMMA] = {0, 1}};

// Cuts the span at its commas, up to the ')' that closes it, and counts the pieces. Returns the
// token after that ')', or NULL if the span ends first.
static inline const Token *split_arguments(Invocation *invocation, TokenSpan span, size_t *count) {
  const MacroBody *body = invocation->body;
  size_t found = 0;
  int64_t level = 1;
  const Token *start = span.first;
  for (const Token *token = start; token < span.end; token++) {
    level += levels[token->kind].change;
    if (level > levels[token->kind].divides_at) continue;
    bool closes = !level;
    if (!closes && body->is_variadic && found + 1 == body->parameter_count) continue;
    if (found <= body->parameter_count)
      invocation->arguments[found] = (Argument){.raw = {start, token}};
    found++;
    start = token + 1;
    if (!closes) continue;
    *count = found;
    return start;
  }
  return NULL;
}

static NOINLINE void report_argument_count(Preprocessor *pp, Token token, const MacroBody *body,
                                           size_t count) {
  const Identifier *name = pp_name(pp, token);
  if (count < body->parameter_count) {
    diag_error(pp->diag, token.loc, "macro \"%s\" requires %u arguments, but only %zu given",
               name->name, body->parameter_count - body->is_variadic, count);
  } else {
    diag_error(pp->diag, token.loc, "macro \"%s\" passed %zu arguments, but takes just %u",
               name->name, count, body->parameter_count);
  }
  if (name->macro)
    diag_note(pp->diag, macro_name_loc(name, name->macro), "macro \"%s\" defined here", name->name);
}

static bool check_arguments(Preprocessor *pp, Token name, Invocation *invocation, size_t count) {
  const MacroBody *body = invocation->body;
  bool has_nothing = count == 1 && span_is_empty(invocation->arguments[0].raw);
  if (LIKELY(count == body->parameter_count)) {
    invocation->omits_variadic = has_nothing && !pp->dialect.is_strict;
    return true;
  }
  if (has_nothing && !body->parameter_count) return true;
  if (!body->is_variadic || count + 1 != body->parameter_count) {
    report_argument_count(pp, name, body, count);
    return false;
  }
  if (pp_is_too_new(pp, STANDARD_C23) && pp_name(pp, name)->macro &&
      !source_is_system(pp->map, pp_name(pp, name)->macro->loc))
    diag_pedantic(pp->diag, WARN_PEDANTIC, name.loc,
                  "ISO C99 requires at least one argument for the \"...\" in a variadic macro");
  invocation->arguments[count] = (Argument){0};
  invocation->omits_variadic = true;
  return true;
}

// Arguments that lie within one context are used where they are. Others are copied to `*copy`.
static ALWAYS_INLINE bool read_arguments(Preprocessor *pp, Token name, Invocation *invocation,
                                         TokenList **copy) {
  size_t count = 0;
  Context *context = pp->contexts.count ? &VECTOR_LAST(&pp->contexts) : NULL;
  const Token *after = NULL;
  if (context && !context->loc_bias)
    after = split_arguments(invocation, (TokenSpan){context->next, context->end}, &count);
  if (after) {
    expand_count_steps(pp, (size_t)(after - context->next));
    context->next = after;
  } else {
    *copy = gather_arguments(pp, name);
    if (!*copy) return false;
    split_arguments(invocation, list_span(*copy), &count);
  }
  return check_arguments(pp, name, invocation, count);
}

// ---- Invocations

static inline SourceLoc locate_expansion(Preprocessor *pp, const MacroBody *body, SourceLoc use) {
  SourceLoc loc = source_add_expansion(pp->map, body->source_number, body->token_count, use);
  if (UNLIKELY(!loc))
    pp_give_up(pp, pp->outermost_use, "macros make more than the limit of %d tokens",
               SOURCE_FIRST_MACRO_LOC);
  return loc;
}

// Nothing in a constant needs rescanning, so it needs no context.
static inline Outcome replace_in_place(Preprocessor *pp, Token *name, const MacroBody *body) {
  Token token = body->tokens[0];
  token.loc = locate_expansion(pp, body, name->loc);
  token.has_space = name->has_space;
  *name = token;
  return TOKEN_IS_FINAL;
}

// With no invocation, the body is read where it is.
static ALWAYS_INLINE Outcome begin_expansion(Preprocessor *pp, Token name, MacroBody *body,
                                             Invocation *invocation) {
  if (body->token_count) {
    SourceLoc loc = locate_expansion(pp, body, name.loc);
    Context *context;
    if (invocation) {
      invocation->loc = loc;
      TokenList *list = substitute_arguments(pp, invocation);
      context = push_context(pp, list->items, list->items + list->count);
      context->owned = list;
      context->ends_with_space = invocation->ends_with_space;
    } else {
      context = push_context(pp, body->tokens, body->tokens + body->token_count);
      context->loc_bias = loc;
    }
    context->macro = body;
    body->is_disabled = true;
  }
  expand_count_steps(pp, (size_t)body->token_count + 1);
  pp->carries_space = name.has_space;
  return TOKEN_IS_GONE;
}

static NOINLINE Outcome invoke(Preprocessor *pp, Token name, MacroBody *body) {
  if (!accept_paren(pp)) return TOKEN_IS_FINAL;
  ArenaMark mark = arena_mark(&pp->scratch);
  Invocation invocation = {.body = body};
  invocation.arguments = arena_alloc(&pp->scratch, (body->parameter_count + 1) * sizeof(Argument));
  TokenList *copy = NULL;
  bool is_valid = read_arguments(pp, name, &invocation, &copy);
  if (is_valid) begin_expansion(pp, name, body, body->needs_substitution ? &invocation : NULL);
  if (copy) list_return(pp, copy);
  arena_rewind(&pp->scratch, mark);
  return is_valid ? TOKEN_IS_GONE : TOKEN_IS_FINAL;
}

// A name that is still needed can be expanded again only as part of an argument.
static Outcome keep_painted(const Preprocessor *pp, Token *token) {
  if (pp->argument_depth) pp_paint(pp, token);
  return TOKEN_IS_FINAL;
}

// `*token` is an active name, in its place in the output.
static inline Outcome expand_name(Preprocessor *pp, Token *token) {
  Identifier *name = pp_name(pp, *token);
  Macro *macro = name->macro;
  if (UNLIKELY(!macro || macro == &pp->builtin_macro))
    return builtin_expand(pp, token) ? TOKEN_IS_FINAL : TOKEN_IS_GONE;
  if (UNLIKELY(!macro->body) && !macro_prepare(pp, name, macro)) {
    macro_bind(pp, name, NULL);
    return TOKEN_IS_FINAL;
  }
  MacroBody *body = macro->body;
  if (body->is_constant) return replace_in_place(pp, token, body);
  if (body->is_disabled) return keep_painted(pp, token);
  if (body->is_function_like) return invoke(pp, *token, body);
  if (UNLIKELY(body->needs_substitution))
    return begin_expansion(pp, *token, body, &(Invocation){.body = body});
  return begin_expansion(pp, *token, body, NULL);
}

// ---- Rescanning

// Copies up to and including the first active name, and says whether there was one.
static inline Token *copy_from_context(Preprocessor *pp, Context *context, Token *out,
                                       const Token *limit, bool *found_name) {
  const Token *next = context->next;
  const Token *end = next + MIN(context->end - next, limit - out);
  uint64_t bias = context->loc_bias;
  while (next != end) {
    unsigned flags = *name_flags(pp, *next);
    store64(out++, load64(next++) + bias);
    if (LIKELY(!flags)) continue;
    if (UNLIKELY(!token_is_word(out[-1]))) {
      if (!pp->argument_depth) out[-1].kind = pp_name(pp, out[-1])->token.kind;
    } else if (flags & NAME_IS_ACTIVE) {
      *found_name = true;
      break;
    }
  }
  context->next = next;
  return out;
}

static inline Token *read_from_file(Preprocessor *pp, Token *out, const Token *limit,
                                    bool *found_name) {
  Lexer *lexer = &pp->lexer;
  if (UNLIKELY(pp->needs_line_check)) {
    pp->needs_line_check = false;
    *out++ = (Token){.kind = TOKEN_LINE_START, .value = LINE_MAY_DIFFER};
  }
  lexer->has_space |= pp->carries_space;
  pp->carries_space = false;
  out = lex_tokens(pp, lexer, out, limit, pp->text_mode);
  *found_name = lexer->stop == STOP_MACRO;
  if (*found_name) {
    pp->steps = 0;
    pp->outermost_use = out[-1].loc;
  } else {
    pp->event = lexer->stop;
  }
  return out;
}

// Under -E, an expansion is printed on the line of its name, and what follows on its own line.
static NOINLINE Token *mark_outermost_use(Preprocessor *pp, Token *out) {
  pp->needs_line_check = true;
  *out = (Token){.loc = pp->outermost_use, .kind = TOKEN_LINE_START, .value = LINE_OF_MACRO};
  return out + 1;
}

Token *expand_tokens(Preprocessor *pp, Token *out, const Token *limit) {
  pp->event = STOP_NONE;
  while (out < limit) {
    Context *context = current_context(pp);
    bool found_name = false;
    if (!context) {
      out = read_from_file(pp, out, limit, &found_name);
      if (!found_name) return out;
    } else if (context->next == context->end) {
      pp->event = STOP_END;
      return out;
    } else {
      Token *first = out;
      out = copy_from_context(pp, context, out, limit, &found_name);
      if (pp->carries_space) first->has_space = true;
      pp->carries_space = false;
      if (!found_name) continue;
    }
    if (expand_name(pp, out - 1) == TOKEN_IS_FINAL) continue;
    out--;
    if (UNLIKELY(pp->printer) && !context) out = mark_outermost_use(pp, out);
    if (UNLIKELY(pp->pending_pragma)) {
      pp->event = STOP_PRAGMA;
      return out;
    }
  }
  pp->event = STOP_FULL;
  return out;
}

static void expand_span(Preprocessor *pp, TokenSpan span, TokenList *out) {
  push_context(pp, span.first, span.end)->is_barrier = true;
  pp->carries_space = false;
  do {
    Token *start = list_room(out);
    Token *end = expand_tokens(pp, start, out->items + out->capacity);
    out->count += (uint32_t)(end - start);
    expand_count_steps(pp, (size_t)(end - start));
  } while (pp->event != STOP_END);
  pp->contexts.count--;
  pp->carries_space = false;
}

void expand_argument_span(Preprocessor *pp, TokenSpan span, TokenList *out) {
  if (++pp->argument_depth > LIMIT_ARGUMENT_DEPTH)
    pp_give_up(pp, pp->outermost_use, "macro arguments are nested deeper than the limit of %d",
               LIMIT_ARGUMENT_DEPTH);
  expand_span(pp, span, out);
  pp->argument_depth--;
}

TokenList *expand_line(Preprocessor *pp, TokenList *line) {
  TokenList *expanded = list_borrow(pp);
  if (!pp->contexts.count && line->count) {
    pp->steps = 0;
    pp->outermost_use = line->items[0].loc;
  }
  pp->is_in_directive = true;
  expand_span(pp, list_span(line), expanded);
  pp->is_in_directive = false;
  list_return(pp, line);
  return expanded;
}

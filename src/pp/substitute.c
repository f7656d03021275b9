// Filling a macro's body in: arguments, #, ## and __VA_OPT__.
//
// An argument is expanded on first need, straight into the result, and later uses copy it from
// there. That is safe because ## changes only its operands, which are never expanded arguments,
// except around __VA_OPT__; a macro with one keeps its arguments in a list at the side.
#include "pp/lexer.h"
#include "pp/macro.h"
#include "pp/token_list.h"

// What new text counts for, against the limit on one expansion.
enum { BYTES_A_STEP = 4 };

static void substitute_span(Preprocessor *pp, Invocation *invocation, TokenSpan span,
                            TokenList *out);

// ---- Arguments

// Appends the tokens, unless one may be a macro; returns whether one may.
static inline bool append_unless_active(const Preprocessor *pp, TokenSpan span, TokenList *out) {
  size_t count = (size_t)(span.end - span.first);
  VECTOR_RESERVE(out, out->count + count);
  Token *to = out->items + out->count;
  for (size_t i = 0; i < count; i++) {
    if (*name_flags(pp, span.first[i]) & NAME_IS_ACTIVE) return true;
    to[i] = span.first[i];
  }
  out->count += (uint32_t)count;
  return false;
}

static ALWAYS_INLINE void expand_argument(Preprocessor *pp, Argument *argument, TokenList *into) {
  argument->expanded_in = into;
  argument->expanded_start = into->count;
  if (append_unless_active(pp, argument->raw, into)) expand_argument_span(pp, argument->raw, into);
  argument->expanded_count = into->count - argument->expanded_start;
}

static ALWAYS_INLINE void append_expanded(Preprocessor *pp, const Invocation *invocation,
                                          Argument *argument, TokenList *out) {
  if (!argument->expanded_in) {
    expand_argument(pp, argument, invocation->side_list ? invocation->side_list : out);
    if (!invocation->side_list) return;
  }
  expand_count_steps(pp, argument->expanded_count);
  VECTOR_RESERVE(out, (size_t)out->count + argument->expanded_count);
  const Token *first = argument->expanded_in->items + argument->expanded_start;
  list_append(out, (TokenSpan){first, first + argument->expanded_count});
}

// ---- #

static void append_escaped(Buffer *text, Text spelling) {
  for (size_t i = 0; i < spelling.length; i++) {
    char c = spelling.bytes[i];
    if (c == '"' || c == '\\' || c == '\n') buffer_byte(text, '\\');
    buffer_byte(text, c == '\n' ? 'n' : c);
  }
}

static Token stringize(Preprocessor *pp, TokenSpan span, SourceLoc loc) {
  Buffer *text = &pp->text;
  text->length = 0;
  buffer_byte(text, '"');
  for (const Token *token = span.first; token < span.end; token++) {
    if (token != span.first && token->has_space) buffer_byte(text, ' ');
    if (token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER) {
      append_escaped(text, pp_spelling(pp, *token));
    } else {
      token_append_spelling(pp, text, *token);
    }
    token_check_length(pp, text->length, loc);
  }
  size_t backslashes = 0;
  while (text->bytes[text->length - 1 - backslashes] == '\\') backslashes++;
  if (backslashes % 2) {
    diag_warning(pp->diag, loc, "invalid string literal, ignoring final '\\'");
    text->length--;
  }
  buffer_byte(text, '"');
  expand_count_steps(pp, text->length / BYTES_A_STEP);
  return token_from_text(pp, TOKEN_STRING, buffer_contents(text), loc);
}

// ---- ##

// Returns TOKEN_END if the two do not make one token.
static Token join(Preprocessor *pp, Token left, Token right) {
  Buffer *text = &pp->text;
  text->length = 0;
  token_append_spelling(pp, text, left);
  token_append_spelling(pp, text, right);
  token_check_length(pp, text->length, left.loc);
  expand_count_steps(pp, text->length / BYTES_A_STEP);
  if (token_is_name(left) && (token_is_name(right) || right.kind == TOKEN_SMALL_INTEGER))
    return identifier_intern(&pp->identifiers, buffer_contents(text))->token;
  TokenList *tokens = lex_made_text(pp, left.loc);
  Token joined = tokens->count == 1 ? tokens->items[0] : (Token){.kind = TOKEN_END};
  list_return(pp, tokens);
  return joined;
}

// Joins the token at `index` to the one before it.
static void paste(Preprocessor *pp, TokenList *list, uint32_t index, SourceLoc loc) {
  Token *right = &list->items[index];
  Token *left = right - 1;
  Token joined = join(pp, *left, *right);
  if (joined.kind == TOKEN_END) {
    right->has_space = false;
    if (pp->input == PP_INPUT_ASSEMBLY) return;
    Text first = pp_spelling(pp, *left);
    Text second = pp_spelling(pp, *right);
    diag_error(pp->diag, loc,
               "pasting \"%.*s\" and \"%.*s\" does not give a valid preprocessing token",
               TEXT_ARGS(first), TEXT_ARGS(second));
    return;
  }
  joined.loc = loc;
  joined.has_space = left->has_space;
  *left = joined;
  memmove(right, right + 1, (--list->count - index) * sizeof *right);
}

// GNU's ", ## __VA_ARGS__".
static bool is_optional_comma(const MacroBody *body, Token left, Token right) {
  return body->is_variadic && left.kind == TOKEN_COMMA && right.kind == TOKEN_RAW_OPERAND &&
         right.value == body->parameter_count - 1U;
}

// ---- The body

// Returns the token after the option.
static NOINLINE const Token *append_option(Preprocessor *pp, Invocation *invocation,
                                           const Token *option, TokenList *out) {
  Argument *variadic = &invocation->arguments[invocation->body->parameter_count - 1];
  if (!variadic->expanded_in) expand_argument(pp, variadic, invocation->side_list);
  TokenSpan inside = {option + 1, option + 1 + option->value};
  invocation->ends_with_nothing = false;
  if (variadic->expanded_count) substitute_span(pp, invocation, inside, out);
  return inside.end + 1;
}

static NOINLINE const Token *append_stringized(Preprocessor *pp, Invocation *invocation,
                                               const Token *hash, TokenList *out) {
  const Token *after = hash + 1;
  uint32_t start = out->count;
  TokenSpan span;
  if (hash->value < invocation->body->parameter_count) {
    span = invocation->arguments[hash->value].raw;
  } else {
    after = append_option(pp, invocation, after, out);
    span = (TokenSpan){out->items + start, out->items + out->count};
  }
  Token string = stringize(pp, span, invocation->loc + hash->loc);
  out->count = start;
  VECTOR_PUSH(out, string);
  return after;
}

static inline bool is_plain(const Token *token) {
  return token->kind < TOKEN_PARAMETER || token->kind > TOKEN_BODY_END;
}

// Appends what one element of the body stands for, and returns the next element.
static ALWAYS_INLINE const Token *append_element(Preprocessor *pp, Invocation *invocation,
                                                 const Token *element, TokenList *out) {
  if (LIKELY(element->kind == TOKEN_PARAMETER)) {
    append_expanded(pp, invocation, &invocation->arguments[element->value], out);
    return element + 1;
  }
  switch (element->kind) {
  case TOKEN_RAW_OPERAND: {
    TokenSpan raw = invocation->arguments[element->value].raw;
    if (span_is_empty(raw)) return element + 1;
    expand_count_steps(pp, (size_t)(raw.end - raw.first));
    list_append(out, raw);
    return element + 1;
  }
  case TOKEN_STRINGIZED:
    return append_stringized(pp, invocation, element, out);
  case TOKEN_OPTION:
    return append_option(pp, invocation, element, out);
  default:
    VECTOR_PUSH(out, *element);
    VECTOR_LAST(out).loc += invocation->loc;
    return element + 1;
  }
}

// Applies a run of ## operators to the operand that starts at `start` in the output.
static NOINLINE const Token *append_pasted(Preprocessor *pp, Invocation *invocation,
                                           const Token *left, const Token *next, uint32_t start,
                                           TokenList *out) {
  while (next->kind == TOKEN_PASTE) {
    const Token *sign = next;
    if (left->kind == TOKEN_OPTION && invocation->ends_with_nothing) start = out->count;
    bool is_comma =
        out->count > start && is_optional_comma(invocation->body, VECTOR_LAST(out), sign[1]);
    if (is_comma && invocation->omits_variadic) out->count--;
    uint32_t right = out->count;
    left = sign + 1;
    next = append_element(pp, invocation, left, out);
    if (is_comma || (left->kind == TOKEN_OPTION && invocation->starts_with_nothing)) continue;
    if (right > start && out->count > right) paste(pp, out, right, invocation->loc + sign->loc);
  }
  return next;
}

// Copies the plain tokens that start the span, but for one that is the operand of a ##. The span
// is followed by a TOKEN_BODY_END.
static ALWAYS_INLINE const Token *append_plain(const Invocation *invocation, TokenSpan span,
                                               TokenList *out) {
  VECTOR_RESERVE(out, out->count + (size_t)(span.end - span.first));
  Token *to = out->items + out->count;
  uint64_t loc = invocation->loc;
  size_t count = 0;
  for (; is_plain(span.first + count); count++)
    store64(to + count, load64(span.first + count) + loc);
  count -= span.first[count].kind == TOKEN_PASTE;
  out->count += (uint32_t)count;
  return span.first + count;
}

static void substitute_span(Preprocessor *pp, Invocation *invocation, TokenSpan span,
                            TokenList *out) {
  const Token *first = span.first;
  bool starts_with_nothing = false;
  bool is_nothing = false;
  bool carries_space = false; // from an element that came to nothing
  while (!span_is_empty(span)) {
    uint32_t start = out->count;
    const Token *element = span.first;
    if (is_plain(element) && element[1].kind != TOKEN_PASTE) {
      span.first = append_plain(invocation, span, out);
      if (UNLIKELY(carries_space)) out->items[start].has_space = true;
      carries_space = is_nothing = false;
      continue;
    }
    span.first = append_element(pp, invocation, element, out);
    if (UNLIKELY(span.first->kind == TOKEN_PASTE))
      span.first = append_pasted(pp, invocation, element, span.first, start, out);
    carries_space |= element->has_space;
    is_nothing = out->count == start;
    if (is_nothing) {
      starts_with_nothing |= element == first;
      continue;
    }
    out->items[start].has_space = carries_space;
    carries_space = false;
  }
  invocation->starts_with_nothing = starts_with_nothing;
  invocation->ends_with_nothing = is_nothing;
  invocation->ends_with_space = carries_space;
}

TokenList *substitute_arguments(Preprocessor *pp, Invocation *invocation) {
  const MacroBody *body = invocation->body;
  TokenList *out = list_borrow(pp);
  if (body->has_option) invocation->side_list = list_borrow(pp);
  substitute_span(pp, invocation, (TokenSpan){body->tokens, body->tokens + body->token_count}, out);
  if (body->has_option) list_return(pp, invocation->side_list);
  return out;
}

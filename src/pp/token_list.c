// Spelling tokens, making new ones, and the pool of lists that hold them.
#include "pp/token_list.h"

#include "base/simd.h"

enum { FIRST_LIST_CAPACITY = 64, LONGEST_PUNCTUATOR = 4 };

typedef struct {
  char spelling[LONGEST_PUNCTUATOR + 1];
  uint8_t length;
} Punctuator;

static const Punctuator punctuators[] = {
#define X(name, spelling) [TOKEN_##name] = {spelling, sizeof(spelling) - 1},
    PUNCTUATORS(X)
#undef X
};

static const Punctuator digraphs[] = {
    [TOKEN_LEFT_BRACE] = {"<%", 2},   [TOKEN_RIGHT_BRACE] = {"%>", 2},
    [TOKEN_LEFT_BRACKET] = {"<:", 2}, [TOKEN_RIGHT_BRACKET] = {":>", 2},
    [TOKEN_HASH] = {"%:", 2},         [TOKEN_HASH_HASH] = {"%:%:", 4}};

const char *punctuator_spelling(TokenKind kind) { return punctuators[kind].spelling; }

// Going down, "%:%:" is tried before "%:".
TokenKind digraph_at(const char *text, size_t *length) {
  for (TokenKind kind = TOKEN_HASH_HASH; kind > TOKEN_END; kind--) {
    *length = digraphs[kind].length;
    if (*length && memcmp(text, digraphs[kind].spelling, *length) == 0) return kind;
  }
  return TOKEN_END;
}

// ---- Lists

void list_fill_pool(Preprocessor *pp) {
  TokenList *list = ARENA_NEW(&pp->arena, TokenList);
  VECTOR_RESERVE(list, FIRST_LIST_CAPACITY);
  VECTOR_PUSH(&pp->lists, list);
  list_return(pp, list);
}

void list_append(TokenList *list, TokenSpan span) {
  size_t count = (size_t)(span.end - span.first);
  VECTOR_RESERVE(list, list->count + count);
  for (size_t i = 0; i < count; i++) list->items[list->count + i] = span.first[i];
  list->count += (uint32_t)count;
}

bool span_take_parenthesized(TokenSpan *span, TokenSpan *inside) {
  if (span_is_empty(*span) || span->first->kind != TOKEN_LEFT_PAREN) return false;
  size_t depth = 0;
  for (const Token *token = span->first; token < span->end; token++) {
    depth += token->kind == TOKEN_LEFT_PAREN;
    if (token->kind != TOKEN_RIGHT_PAREN || --depth) continue;
    *inside = (TokenSpan){span->first + 1, token};
    span->first = token + 1;
    return true;
  }
  return false;
}

// ---- New tokens

void token_check_length(Preprocessor *pp, size_t length, SourceLoc loc) {
  if (length > LIMIT_TOKEN_LENGTH)
    pp_give_up(pp, loc, "token is longer than the limit of %d MB", LIMIT_TOKEN_LENGTH >> 20);
}

Token token_from_text(Preprocessor *pp, TokenKind kind, Text text, SourceLoc loc) {
  token_check_length(pp, text.length, loc);
  uint32_t index = identifier_intern(&pp->literals, text)->token.value;
  if (index >= LIMIT_MADE_LITERALS)
    pp_give_up(pp, loc ? loc : pp->outermost_use,
               "the unit has more than the limit of %d distinct literals that are made by macros "
               "or have a prefix",
               LIMIT_MADE_LITERALS);
  return (Token){.loc = loc, .kind = kind, .value = index * 2 + LITERAL_IS_INTERNED};
}

Token token_from_number(Preprocessor *pp, uint64_t value, SourceLoc loc) {
  if (value < TOKEN_VALUE_LIMIT)
    return (Token){.loc = loc, .kind = TOKEN_SMALL_INTEGER, .value = (uint32_t)value};
  pp->text.length = 0;
  buffer_unsigned(&pp->text, value);
  return token_from_text(pp, TOKEN_NUMBER, buffer_contents(&pp->text), loc);
}

void buffer_string_literal(Buffer *out, Text contents) {
  buffer_byte(out, '"');
  for (size_t i = 0; i < contents.length; i++) {
    uint8_t byte = (uint8_t)contents.bytes[i];
    if (byte < ' ') {
      buffer_format(out, "\\%03o", byte);
      continue;
    }
    if (byte == '"' || byte == '\\') buffer_byte(out, '\\');
    buffer_byte(out, byte);
  }
  buffer_byte(out, '"');
}

Token token_from_string(Preprocessor *pp, Text contents, SourceLoc loc) {
  pp->text.length = 0;
  buffer_string_literal(&pp->text, contents);
  return token_from_text(pp, TOKEN_STRING, buffer_contents(&pp->text), loc);
}

// ---- Spellings

static Text literal_text(Preprocessor *pp, Token token) {
  if (token.value & LITERAL_IS_INTERNED)
    return identifier_text(pp->literals.all.items[token.value / 2]);
  size_t offset;
  Text file = source_text(pp->map, token.loc, &offset);
  return (Text){file.bytes + offset, token.value / 2};
}

static NOINLINE Text integer_text(Preprocessor *pp, uint32_t value) {
  Buffer digits = {0};
  buffer_unsigned(&digits, value);
  Text text = identifier_text(identifier_intern(&pp->identifiers, buffer_contents(&digits)));
  buffer_free(&digits);
  return text;
}

static const Punctuator *punctuator_of(Token token) {
  return &(token.value ? digraphs : punctuators)[token.kind];
}

Text pp_spelling(Preprocessor *pp, Token token) {
  if (token_is_name(token)) return identifier_text(pp_name(pp, token));
  if (token_is_punctuator(token)) {
    const Punctuator *punctuator = punctuator_of(token);
    return (Text){punctuator->spelling, punctuator->length};
  }
  if (token_has_text(token)) return literal_text(pp, token);
  if (token.kind == TOKEN_SMALL_INTEGER) return integer_text(pp, token.value);
  return token.kind == TOKEN_PRAGMA ? TEXT("#pragma") : TEXT("");
}

// Names and punctuators are padded, so they are copied in pieces of one size, with no call.
void token_append_spelling(Preprocessor *pp, Buffer *out, Token token) {
  if (token_is_punctuator(token)) {
    const Punctuator *punctuator = punctuator_of(token);
    memcpy(buffer_reserve(out, LONGEST_PUNCTUATOR), punctuator->spelling, LONGEST_PUNCTUATOR);
    out->length += punctuator->length;
  } else if (token_is_name(token)) {
    const Identifier *name = pp_name(pp, token);
    char *to = buffer_reserve(out, name->length + SIMD_WIDTH);
    for (uint32_t i = 0; i < name->length; i += SIMD_WIDTH)
      memcpy(to + i, name->name + i, SIMD_WIDTH);
    out->length += name->length;
  } else if (token.kind == TOKEN_SMALL_INTEGER) {
    buffer_unsigned(out, token.value);
  } else {
    buffer_text(out, pp_spelling(pp, token));
  }
}

void span_append_spelling(Preprocessor *pp, Buffer *out, TokenSpan span) {
  for (const Token *token = span.first; token < span.end; token++) {
    if (token != span.first && token->has_space) buffer_byte(out, ' ');
    token_append_spelling(pp, out, *token);
  }
}

const char *span_spelling(Preprocessor *pp, TokenSpan span) {
  pp->text.length = 0;
  span_append_spelling(pp, &pp->text, span);
  return buffer_terminated(&pp->text);
}

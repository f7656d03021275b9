// Lists and spans of tokens, and making and spelling tokens. Private to src/pp.
#ifndef VITRO_PP_TOKEN_LIST_H
#define VITRO_PP_TOKEN_LIST_H

#include "pp/state.h"

void list_fill_pool(Preprocessor *pp);

static inline TokenList *list_borrow(Preprocessor *pp) {
  if (UNLIKELY(!pp->free_lists)) list_fill_pool(pp);
  TokenList *list = pp->free_lists;
  pp->free_lists = list->next_free;
  list->count = 0;
  return list;
}

static inline void list_return(Preprocessor *pp, TokenList *list) {
  list->next_free = pp->free_lists;
  pp->free_lists = list;
}

static inline TokenSpan list_span(const TokenList *list) {
  return (TokenSpan){list->items, list->items + list->count};
}

// Returns where the next token goes, with room for several.
static inline Token *list_room(TokenList *list) {
  enum { LEAST_ROOM = 8 };
  VECTOR_RESERVE(list, (size_t)list->count + LEAST_ROOM);
  return list->items + list->count;
}

void list_append(TokenList *list, TokenSpan span);

static inline bool span_is_empty(TokenSpan span) { return span.first == span.end; }

// Takes the first token if it is of this kind.
static inline bool span_accept(TokenSpan *span, TokenKind kind) {
  if (span_is_empty(*span) || span->first->kind != kind) return false;
  span->first++;
  return true;
}

// Takes "(", the tokens up to the matching ")", and that. Returns false if they are not there.
bool span_take_parenthesized(TokenSpan *span, TokenSpan *inside);

// Whether it is a word, painted or not.
static inline bool token_is_name(Token token) { return token.kind >= TOKEN_PAINTED; }

// Whether its value says where its text is.
static inline bool token_has_text(Token token) {
  return (token.kind >= TOKEN_NUMBER && token.kind <= TOKEN_STRING) || token.kind == TOKEN_STRAY ||
         token.kind == TOKEN_COMMENT;
}

// The punctuator whose digraph starts the text, or TOKEN_END.
TokenKind digraph_at(const char *text, size_t *length);

void token_check_length(Preprocessor *pp, size_t length, SourceLoc loc);
Token token_from_text(Preprocessor *pp, TokenKind kind, Text text, SourceLoc loc);
Token token_from_number(Preprocessor *pp, uint64_t value, SourceLoc loc);
Token token_from_string(Preprocessor *pp, Text contents, SourceLoc loc);
void token_append_spelling(Preprocessor *pp, Buffer *out, Token token);

// Unlike buffer_quoted, this leaves UTF-8 readable.
void buffer_string_literal(Buffer *out, Text contents);

// Spells the tokens with one space wherever they have any between them.
void span_append_spelling(Preprocessor *pp, Buffer *out, TokenSpan span);

// The same, as a string that lasts until pp->text is next used.
const char *span_spelling(Preprocessor *pp, TokenSpan span);

#endif

// Interned identifiers: each spelling exists once a unit, and all that it means hangs off it.
#ifndef VITRO_PP_IDENTIFIER_H
#define VITRO_PP_IDENTIFIER_H

#include "base/vector.h"
#include "pp/token.h"

typedef struct Macro Macro;
typedef struct Identifier Identifier;

// What the lexer reads is at the end, beside the name.
struct Identifier {
  uint32_t next_in_bucket; // an index in `all`; zero, which is the empty name, for none

  // The parser's: the innermost binding in each name space, and what speeds up its other look-ups.
  // All start as zero.
  void *label;
  void *tag;
  void *binding;
  uint8_t attribute_hint;
  uint8_t member_hint;

  uint8_t flags; // the preprocessor's
  uint8_t role;  // the preprocessor's
  uint32_t length;
  Macro *macro;
  Token token; // how it is lexed; the parser sets the kind of a keyword before the first read
  char name[]; // UTF-8, with a NUL after it
};

typedef struct {
  VECTOR(Identifier *) all; // in order of first sight, after one for the empty name
  uint32_t *buckets;        // likewise indices, since half the size means half the cache misses
  unsigned hash_shift;
  Arena arena;
  Identifier **pages[TOKEN_KIND_LIMIT]; // for each kind of token, where in `all` its values start
} IdentifierTable;

// `capacity` is a power of two: how many names fit before the table grows.
void identifier_table_init(IdentifierTable *table, uint32_t capacity);
void identifier_table_free(IdentifierTable *table);
Identifier *identifier_intern(IdentifierTable *table, Text name);

// `token` is an identifier or a keyword.
static inline Identifier *identifier_of(const IdentifierTable *table, Token token) {
  return table->pages[token.kind][token.value];
}

static inline Text identifier_text(const Identifier *identifier) {
  return (Text){identifier->name, identifier->length};
}

#endif

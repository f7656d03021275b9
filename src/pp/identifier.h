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

  uint8_t role;                // the preprocessor's
  bool has_waiting_definition; // see pp_take_definition
  uint32_t length;
  Macro *macro;
  Token token; // how it is lexed; the parser sets the kind of a keyword before the first read
  char name[]; // UTF-8, with a NUL after it
};

// How the value of a token of some kind gives an index. For a kind that is no name's, that is zero.
typedef struct {
  uint32_t value_mask;
  uint32_t start;
} NamePage;

typedef struct {
  VECTOR(Identifier *) all; // in order of first sight, after one for the empty name
  uint32_t *buckets;        // likewise indices, since half the size means half the cache misses
  uint8_t *flags; // the preprocessor's, by index; it looks at these of far more names than it needs
  unsigned hash_shift;
  Arena arena;
  NamePage pages[TOKEN_KIND_LIMIT];
} IdentifierTable;

// `capacity` is a power of two: how many names fit before the table grows.
void identifier_table_init(IdentifierTable *table, uint32_t capacity);
void identifier_table_free(IdentifierTable *table);
Identifier *identifier_intern(IdentifierTable *table, Text name);

// Names and punctuators alternate at random, so this takes any token, and has no branch.
static inline uint32_t identifier_index(const IdentifierTable *table, Token token) {
  NamePage page = table->pages[token.kind];
  return page.start + (token.value & page.value_mask);
}

// `token` is an identifier or a keyword.
static inline Identifier *identifier_of(const IdentifierTable *table, Token token) {
  return table->all.items[table->pages[token.kind].start + token.value];
}

static inline Text identifier_text(const Identifier *identifier) {
  return (Text){identifier->name, identifier->length};
}

#endif

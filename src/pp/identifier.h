// Interned identifiers: each spelling exists once a unit, and all that it means hangs off it.
#ifndef VITRO_PP_IDENTIFIER_H
#define VITRO_PP_IDENTIFIER_H

#include "base/vector.h"
#include "pp/token.h"

typedef struct Macro Macro;
typedef struct Identifier Identifier;

struct Identifier {
  // The parser's: the innermost binding in each name space, and what speeds up its other look-ups.
  // All start as zero.
  void *binding;
  void *tag;
  void *label;
  uint8_t attribute_hint;
  uint8_t member_hint;

  uint8_t flags; // the preprocessor's
  uint8_t role;  // the preprocessor's
  uint32_t length;
  Token token; // how it is lexed; the parser sets the kind of a keyword before the first read
  Macro *macro;
  Identifier *next_in_bucket;
  char name[]; // UTF-8, with a NUL after it
};

typedef struct {
  VECTOR(Identifier *) all; // in order of first sight, after one for the empty name
  Identifier **buckets;
  unsigned hash_shift;
  Arena arena;
} IdentifierTable;

void identifier_table_init(IdentifierTable *table);
void identifier_table_free(IdentifierTable *table);
Identifier *identifier_intern(IdentifierTable *table, Text name);

// `token` is an identifier or a keyword.
static inline Identifier *identifier_of(const IdentifierTable *table, Token token) {
  return table->all.items[token.value];
}

static inline Text identifier_text(const Identifier *identifier) {
  return (Text){identifier->name, identifier->length};
}

#endif

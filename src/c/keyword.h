// Keywords as token kinds. Alternate spellings, such as __const__, share the kind of the plain one.
#ifndef VITRO_C_KEYWORD_H
#define VITRO_C_KEYWORD_H

#include "pp/identifier.h"
#include "pp/options.h"

enum {
  // Storage classes and function specifiers.
  KEYWORD_TYPEDEF = TOKEN_FIRST_KEYWORD,
  KEYWORD_EXTERN,
  KEYWORD_STATIC,
  KEYWORD_AUTO,
  KEYWORD_REGISTER,
  KEYWORD_THREAD_LOCAL,
  KEYWORD_CONSTEXPR,
  KEYWORD_INLINE,
  KEYWORD_NORETURN,

  // What can start a type name. The qualifiers are in the order of their bits.
  KEYWORD_CONST,
  KEYWORD_VOLATILE,
  KEYWORD_RESTRICT,
  KEYWORD_ATOMIC,
  KEYWORD_VOID,
  KEYWORD_BOOL,
  KEYWORD_CHAR,
  KEYWORD_INT,
  KEYWORD_INT128,
  KEYWORD_FLOAT,
  KEYWORD_DOUBLE,
  KEYWORD_FLOAT32,
  KEYWORD_FLOAT32X,
  KEYWORD_FLOAT64,
  KEYWORD_FLOAT64X,
  KEYWORD_FLOAT128,
  KEYWORD_SHORT,
  KEYWORD_LONG,
  KEYWORD_SIGNED,
  KEYWORD_UNSIGNED,
  KEYWORD_COMPLEX,
  KEYWORD_BIT_INT,
  KEYWORD_REFUSED_TYPE,
  KEYWORD_STRUCT,
  KEYWORD_UNION,
  KEYWORD_ENUM,
  KEYWORD_TYPEOF,
  KEYWORD_TYPEOF_UNQUAL,
  KEYWORD_AUTO_TYPE,
  KEYWORD_ALIGNAS,
  KEYWORD_ATTRIBUTE,

  KEYWORD_STATIC_ASSERT,
  KEYWORD_EXTENSION,
  KEYWORD_LABEL,
  KEYWORD_ASM,
  KEYWORD_IF,
  KEYWORD_ELSE,
  KEYWORD_SWITCH,
  KEYWORD_CASE,
  KEYWORD_DEFAULT,
  KEYWORD_WHILE,
  KEYWORD_DO,
  KEYWORD_FOR,
  KEYWORD_GOTO,
  KEYWORD_CONTINUE,
  KEYWORD_BREAK,
  KEYWORD_RETURN,
  KEYWORD_SIZEOF,
  KEYWORD_ALIGNOF,
  KEYWORD_GNU_ALIGNOF,
  KEYWORD_GENERIC,
  KEYWORD_REAL,
  KEYWORD_IMAG,
  KEYWORD_TRUE,
  KEYWORD_FALSE,
  KEYWORD_NULLPTR
};

static inline bool keyword_starts_type(unsigned kind) {
  return kind >= KEYWORD_CONST && kind <= KEYWORD_ATTRIBUTE;
}

static inline bool keyword_starts_declaration(unsigned kind) {
  return kind >= KEYWORD_TYPEDEF && kind <= KEYWORD_STATIC_ASSERT;
}

static inline bool keyword_is_qualifier(unsigned kind) {
  return kind >= KEYWORD_CONST && kind <= KEYWORD_ATOMIC;
}

static inline unsigned keyword_qualifier(unsigned kind) { return 1U << (kind - KEYWORD_CONST); }

static inline bool is_keyword(unsigned kind) {
  return kind >= TOKEN_FIRST_KEYWORD && kind < TOKEN_IDENTIFIER;
}

// Gives the words that the dialect reserves their kinds.
void keywords_mark(IdentifierTable *identifiers, const Dialect *dialect);

#endif

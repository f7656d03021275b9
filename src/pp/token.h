// Tokens: eight bytes each, passed by value and kept in arrays.
#ifndef VITRO_PP_TOKEN_H
#define VITRO_PP_TOKEN_H

#include "base/source.h"

// clang-format off
#define PUNCTUATORS(X)                                                                             \
  X(LEFT_PAREN, "(")      X(RIGHT_PAREN, ")")     X(COMMA, ",")            X(SEMICOLON, ";")       \
  X(LEFT_BRACE, "{")      X(RIGHT_BRACE, "}")     X(LEFT_BRACKET, "[")     X(RIGHT_BRACKET, "]")   \
  X(DOT, ".")             X(ARROW, "->")          X(PLUS_PLUS, "++")       X(MINUS_MINUS, "--")    \
  X(TILDE, "~")           X(BANG, "!")            X(QUESTION, "?")         X(COLON, ":")           \
  X(STAR, "*")            X(SLASH, "/")           X(PERCENT, "%")          X(PLUS, "+")            \
  X(MINUS, "-")           X(SHIFT_LEFT, "<<")     X(SHIFT_RIGHT, ">>")     X(AMPERSAND, "&")       \
  X(CARET, "^")           X(BAR, "|")             X(LESS, "<")             X(GREATER, ">")         \
  X(LESS_EQUAL, "<=")     X(GREATER_EQUAL, ">=")  X(EQUAL_EQUAL, "==")     X(NOT_EQUAL, "!=")      \
  X(AND_AND, "&&")        X(OR_OR, "||")          X(ASSIGN, "=")           X(STAR_ASSIGN, "*=")    \
  X(SLASH_ASSIGN, "/=")   X(PERCENT_ASSIGN, "%=") X(PLUS_ASSIGN, "+=")     X(MINUS_ASSIGN, "-=")   \
  X(SHIFT_LEFT_ASSIGN, "<<=")                     X(SHIFT_RIGHT_ASSIGN, ">>=")                     \
  X(AMPERSAND_ASSIGN, "&=")                       X(CARET_ASSIGN, "^=")    X(BAR_ASSIGN, "|=")     \
  X(ELLIPSIS, "...")      X(COLON_COLON, "::")    X(HASH, "#")             X(HASH_HASH, "##")
// clang-format on

// A token's value is too narrow to number every name, so names come in pages, each with its own
// kind.
enum { TOKEN_VALUE_BITS = 23, TOKEN_VALUE_LIMIT = 1 << TOKEN_VALUE_BITS, NAME_PAGES = 32 };

typedef enum {
  TOKEN_END, // of the unit; it repeats for ever
#define X(name, spelling) TOKEN_##name,
  PUNCTUATORS(X)
#undef X
      TOKEN_SMALL_INTEGER, // a plain decimal constant of type int, whose value is in the token
  TOKEN_NUMBER,            // any other number, integer or floating
  TOKEN_CHARACTER,
  TOKEN_STRING,
  TOKEN_PRAGMA, // its value is a PragmaKind; its operands follow, then TOKEN_PRAGMA_END
  TOKEN_PRAGMA_END,

  // These never reach the parser.
  TOKEN_STRAY,       // a character that is in no other token, or a literal that is not closed
  TOKEN_COMMENT,     // under -C
  TOKEN_LINE_START,  // under -E
  TOKEN_PARAMETER,   // in a macro's body: an argument, expanded
  TOKEN_RAW_OPERAND, // an argument as written, beside ##
  TOKEN_STRINGIZED,  // # and its parameter
  TOKEN_PASTE,       // the ## operator
  TOKEN_OPTION,      // __VA_OPT__
  TOKEN_BODY_END,    // follows a body, and the inside of a __VA_OPT__
  TOKEN_PAINTED,     // a macro's name inside its own expansion, which never expands again

  TOKEN_KIND_LIMIT = 256,
  TOKEN_FIRST_KEYWORD = TOKEN_PAINTED + NAME_PAGES, // the parser numbers its keywords from here
  TOKEN_IDENTIFIER = TOKEN_KIND_LIMIT - NAME_PAGES
} TokenKind;

// The pragmas that are the parser's to obey. Their operands are what follows the words named here.
typedef enum {
  PRAGMA_PACK,
  PRAGMA_WEAK,
  PRAGMA_REDEFINE_EXTNAME,
  PRAGMA_SCALAR_STORAGE_ORDER,
  PRAGMA_STDC,
  PRAGMA_GCC_VISIBILITY,
  PRAGMA_GCC_TARGET,
  PRAGMA_GCC_OPTIMIZE,
  PRAGMA_GCC_PUSH_OPTIONS,
  PRAGMA_GCC_POP_OPTIONS,
  PRAGMA_GCC_RESET_OPTIONS,
} PragmaKind;

// The value of an identifier or keyword is its index in its page of the IdentifierTable, and that
// of a punctuator is 1 for a digraph. That of a literal says where its text is: see pp_spelling.
typedef struct {
  SourceLoc loc;
  uint32_t kind : 8;
  uint32_t has_space : 1; // white space comes before it
  uint32_t value : TOKEN_VALUE_BITS;
} Token;

// Whether it is an identifier or a keyword.
static inline bool token_is_word(Token token) { return token.kind >= TOKEN_FIRST_KEYWORD; }

// The kind, which is the same for the identifiers of every page.
static inline unsigned token_kind(Token token) { return MIN(token.kind, TOKEN_IDENTIFIER); }

static inline bool token_is_punctuator(Token token) {
  return token.kind > TOKEN_END && token.kind < TOKEN_SMALL_INTEGER;
}

const char *punctuator_spelling(TokenKind kind);

#endif

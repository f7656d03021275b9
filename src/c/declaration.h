// Declarations: specifiers, declarators, type names and function definitions.
#ifndef VITRO_C_DECLARATION_H
#define VITRO_C_DECLARATION_H

#include "c/scope.h"

// In the order of their keywords.
typedef enum __attribute__((packed)) {
  STORAGE_NONE,
  STORAGE_TYPEDEF,
  STORAGE_EXTERN,
  STORAGE_STATIC,
  STORAGE_AUTO,
  STORAGE_REGISTER
} Storage;

typedef struct {
  const Type *type;
  Attributes attributes;
  SourceLoc loc;
  Storage storage;
  bool is_thread_local;
  bool is_constexpr;
  bool is_inline;
  bool is_inferred;     // __auto_type, or the auto of C23
  bool is_implicit_int; // no type was given
  bool has_tag;         // the type is written with struct, union or enum
  bool has_alignas;
  bool is_no_return;  // by the keyword
  bool has_auto_type; // __auto_type
  bool has_rare_word; // one that check_specifiers looks at
} Specifiers;

typedef struct {
  Identifier *name; // NULL for an abstract one
  SourceLoc loc;
  bool has_parameter_list;     // it is not a function merely by a typedef
  bool has_unspecified_length; // [*] among its own parameters
  bool was_array;              // a parameter, before its adjustment
  const Type *type;
  Attributes attributes; // those of the specifiers too

  // For a definition: the symbols of its parameter list, last first, and their `pending_sizes`.
  Symbol *parameters;
  const Expr *parameter_sizes;
} Declarator;

typedef enum { DECLARES_NAME, DECLARES_PARAMETER, DECLARES_TYPE } DeclaratorUse;

// One step from a type to another, as a declarator writes it.
struct Derivation {
  TypeKind kind;
  uint8_t qualifiers;
  bool is_unspecified; // [*], or a parameter list that has one
  bool is_static;      // [static 1]
  SourceLoc loc;
  union {
    const Expr *length; // or NULL
    Type *function;     // with no result yet
  };
  Symbol *parameters;
  const Expr *parameter_sizes;
};

typedef struct {
  const Type *type;
  const Expr *sizes; // to evaluate before the type is used, or NULL
  Storage storage;   // these three are for the compound literals of C23
  bool is_constexpr;
  bool is_thread_local;
} TypeName;

static inline bool starts_type_name(const Parser *parser, int distance) {
  unsigned kind = peek_at(parser, distance);
  if (kind != TOKEN_IDENTIFIER) return keyword_starts_type(kind);
  return is_typedef_name(word_at(parser, distance));
}

static inline bool at_literal_storage(const Parser *parser) {
  unsigned kind = peek(parser);
  return is_c23(parser) && (kind == KEYWORD_STATIC || kind == KEYWORD_CONSTEXPR ||
                            kind == KEYWORD_REGISTER || kind == KEYWORD_THREAD_LOCAL);
}

static inline bool at_type_name(const Parser *parser) { return starts_type_name(parser, 0); }

// Whether an identifier that means nothing stands where only a type could.
static inline bool at_unknown_type(const Parser *parser) {
  unsigned next = peek_at(parser, 1);
  return (next == TOKEN_IDENTIFIER || next == TOKEN_STAR) && peek(parser) == TOKEN_IDENTIFIER &&
         !symbol_of(word_at(parser, 0));
}

void parse_specifiers(Parser *parser, Specifiers *specifiers);

// Also reads the asm label and the attributes that follow.
void parse_declarator(Parser *parser, const Specifiers *specifiers, DeclaratorUse use,
                      Declarator *declarator);
TypeName parse_type_name(Parser *parser);

// Turns an array or a function into the pointer that a parameter of that type is.
const Type *adjusted_parameter_type(Parser *parser, const Type *type);

static inline const Expr *take_pending_sizes(Parser *parser) {
  const Expr *sizes = parser->pending_sizes;
  parser->pending_sizes = NULL;
  return sizes;
}

// Returns what reads the size, whose evaluation it adds to the pending ones.
const Expr *save_size(Parser *parser, const Expr *size);

// At file scope or in a block, up to and with the ';' or the function body.
void parse_declaration(Parser *parser);

// The same, when the attributes that start it have been read.
void parse_attributed_declaration(Parser *parser, Attributes attributes);
void parse_static_assertion(Parser *parser);

void parse_function_definition(Parser *parser, const Specifiers *specifiers,
                               Declarator *declarator);

// Parses the kept tokens of the inline functions that have come into use.
void parse_wanted_bodies(Parser *parser);

void parse_waiting_definition(Parser *parser, Identifier *name);

// Comes before a name is declared, or is found to mean nothing: a header may have a definition of
// it that has not been read yet.
static inline void load_definition(Parser *parser, Identifier *name) {
  if (UNLIKELY(name->has_waiting_definition)) parse_waiting_definition(parser, name);
}

static inline const char *declarator_name(const Declarator *declarator) {
  return declarator->name ? declarator->name->name : "<anonymous>";
}

#endif

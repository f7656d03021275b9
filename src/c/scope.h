// Symbols and scopes.
//
// The innermost meaning of a name hangs off its identifier and links to the one that it shadows, so
// a look-up is one load, and closing a scope costs one step for each name in it.
//
// An "entity" is a function or a variable with static storage. All declarations of one share a
// single symbol, which lives as long as the unit; a declaration in a block only links to it.
#ifndef VITRO_C_SCOPE_H
#define VITRO_C_SCOPE_H

#include "c/attribute.h"

typedef enum __attribute__((packed)) {
  SYMBOL_LOCAL,
  SYMBOL_ENTITY,
  SYMBOL_LINK, // to an entity
  SYMBOL_ENUMERATOR,
  SYMBOL_TYPEDEF,
  SYMBOL_BUILTIN,
  SYMBOL_UNDECLARED, // reported once already
  SYMBOL_TAG,
  SYMBOL_LABEL
} SymbolKind;

typedef struct BuiltinInfo BuiltinInfo;
typedef struct FunctionState FunctionState;

struct Symbol {
  SymbolKind kind;
  Linkage linkage;
  bool is_parameter : 1;
  bool is_register : 1;
  bool was_array : 1; // a parameter, before its adjustment
  bool is_defined : 1;
  bool is_tentative : 1;
  bool is_thread_local : 1;
  bool is_constexpr : 1;
  bool is_implicit : 1;  // a function that only a call has declared
  bool is_evaluated : 1; // used other than in sizeof and its kin
  bool is_inline : 1;
  bool needs_external_definition : 1; // by the rules of C99 for inline
  bool was_inline_without_extern : 1; // which says the same under gnu89's
  bool is_unfinished : 1;             // in the parser's list of those
  bool is_in_function : 1;            // a static local
  uint32_t depth;
  SourceLoc loc;
  uint32_t use_count;
  const Type *type;
  Identifier *name; // NULL for an unnamed parameter
  Symbol *shadowed;
  union {
    Symbol *previous;        // in the same inner scope, or one around it
    FunctionState *function; // of an entity, from its first use or its definition
  };
  union {
    Local *local;   // of a parameter, NULL until it is needed
    Global *global; // likewise
    Symbol *entity;
    Label *label;
    uint64_t value;
    const BuiltinInfo *builtin;
  };
  Attributes attributes;
};

static inline Symbol *symbol_of(const Identifier *name) { return name->binding; }

static inline bool is_typedef_name(const Identifier *name) {
  const Symbol *symbol = symbol_of(name);
  return symbol && symbol->kind == SYMBOL_TYPEDEF;
}

static inline bool is_in_this_scope(const Parser *parser, const Symbol *symbol) {
  return symbol && symbol->depth == parser->scope_depth;
}

// Where to return to when the scope closes.
typedef struct {
  Symbol *declared;
} Scope;

static inline Scope open_scope(Parser *parser) {
  parser->scope_depth++;
  return (Scope){parser->declared};
}

void unbind_symbols(Parser *parser, Scope scope);

static inline void close_scope(Parser *parser, Scope scope) {
  if (parser->declared != scope.declared) unbind_symbols(parser, scope);
  parser->scope_depth--;
}

// Unbinds the symbols of all inner scopes for a while. The second takes what the first returns.
Symbol *hide_inner_symbols(Parser *parser);
void show_inner_symbols(Parser *parser, Symbol *hidden);

// A symbol that no name leads to yet.
Symbol *symbol_new(Arena *arena, SymbolKind kind, Identifier *name, const Type *type,
                   SourceLoc loc);

// Puts the symbol in the current scope.
void bind_symbol(Parser *parser, Symbol *symbol);

// Both of the above.
Symbol *declare_symbol(Parser *parser, SymbolKind kind, Identifier *name, const Type *type,
                       SourceLoc loc);

// Reports a clash with what the same scope already says of the name. Returns false after that.
bool check_new_name(Parser *parser, const Identifier *name, SymbolKind kind, SourceLoc loc);

void note_previous(Parser *parser, const Symbol *symbol);

// "; did you mean ...?" with a visible name, of a type or not, or else nothing.
const char *suggest_name(Parser *parser, const Identifier *name, bool wants_type);

// Adds a note if a standard header declares the name.
void suggest_header(Parser *parser, const Identifier *name, SourceLoc loc);

void report_deprecated(Parser *parser, const Symbol *symbol, SourceLoc loc);

static inline void use_symbol(Parser *parser, Symbol *symbol, SourceLoc loc) {
  symbol->use_count++;
  uint64_t unwelcome = ATTRIBUTE_BIT(DEPRECATED) | ATTRIBUTE_BIT(UNAVAILABLE);
  if (UNLIKELY(symbol->attributes.present & unwelcome)) report_deprecated(parser, symbol, loc);
}

#endif

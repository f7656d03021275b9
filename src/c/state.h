// The parser's state, its view of the tokens, and how it reports what is wrong.
//
// After a semantic error, an expression or a type of the error kind stands in, and all that touches
// it stays quiet. After a syntax error the parser "panics": it sees the end of the input and
// reports nothing, so every rule returns in the ordinary way, up to a list of statements or
// declarations. That calls `recover`, which brings the real tokens back and skips to the next item.
#ifndef VITRO_C_STATE_H
#define VITRO_C_STATE_H

#include "c/keyword.h"
#include "c/parse.h"

enum { DECLARATOR_LIMIT = 1024, FILE_SCOPE = 0 };

// The most that a variable may take, in bytes.
#define OBJECT_SIZE_LIMIT (((uint64_t)1 << 31) - 1)

typedef struct Symbol Symbol;
typedef struct Derivation Derivation;
typedef struct JumpTarget JumpTarget;
typedef struct Switch Switch;
typedef struct Jump Jump;
typedef struct Region Region;
typedef struct Subobject Subobject;
typedef struct Store Store;

typedef struct {
  Type basic[TYPE_KIND_COUNT];
  VECTOR(const Type *) interned; // the complex, vector and bit-precise types made so far
  const Type *size;
  const Type *ptrdiff;
  const Type *wchar;
  const Type *void_pointer;
  const Type *va_list;
  uint32_t tag_count;
} TypeTable;

// What `optimize` attributes and pragmas can change of the meaning of a function.
typedef struct {
  Features features;
  bool wraps_signed;
  bool strict_aliasing;
} FunctionOptions;

typedef struct {
  Identifier *name;
  uint8_t pack_limit;
} PackEntry;

typedef struct {
  Identifier *name;
  Identifier *other; // or NULL
  SourceLoc loc;
} NamePragma;

typedef struct {
  FunctionOptions options;
  uint8_t pack_limit; // in bytes, or 0
  VECTOR(PackEntry) packs;
  StringVector visibilities;
  VECTOR(FunctionOptions) pushed_options;
  Map waiting_weak;    // the NamePragma of each name that is not declared yet
  Map waiting_renames; // likewise
  VECTOR(NamePragma *) weak_aliases;
} Pragmas;

// The function whose body is being parsed.
typedef struct {
  Function *function; // NULL outside one
  Symbol *symbol;
  const Stmt **tail;          // where the next statement goes
  const Stmt **last_list_end; // of the substatement that was parsed last
  const Cleanup *cleanups;
  JumpTarget *break_target;
  JumpTarget *continue_target;
  Switch *current_switch;
  Region *region; // the innermost statement expression
  Symbol *labels;
  Jump *jumps;
  uint16_t deepest;        // the greatest depth of an expression in `region`
  bool may_be_inline_only; // by the rules of C99
  bool has_fallthrough;    // that attribute, since the last case label
  bool in_loop_step;       // which runs after the body that it is written before
} Body;

typedef struct {
  bool is_active;
  TokenStream real_tokens;
  uint32_t open_braces; // those whose rules have returned without seeing them closed
  bool is_in_for_clauses;
} Panic;

// A tag that has been defined, until the end of its scope.
typedef struct {
  const Tag *tag;
  uint32_t depth;
} OutlinedTag;

struct Parser {
  TokenStream tokens;
  IdentifierTable *identifiers;
  Arena *tree; // where nodes go: a function's arena, or else `scratch`
  Diagnostics *diag;
  uint32_t nesting;
  uint32_t scope_depth;
  Symbol *declared;     // the last symbol of a scope that is not the file's
  uint32_t unevaluated; // how many operands that are never evaluated we are inside
  uint32_t extensions;  // likewise for __extension__
  bool has_errors;      // of its own, and not warnings that options have made errors
  bool has_constexpr;
  bool in_parameters;
  bool has_unspecified_length; // [*], in the innermost parameter list
  bool in_static_initializer;
  bool needs_constant; // so folding must go ahead even where it raises a floating exception
  Dialect dialect;

  // Computes the sizes of the variable-size types that were just named.
  const Expr *pending_sizes;
  Body body;

  Preprocessor *pp;
  const ParseOptions *options;
  const CodeOptions *code;
  const Target *target;
  Arena unit;
  Arena scratch; // reset after each external declaration
  Arena *offered_arena;
  Panic panic;
  Pragmas pragmas;

  GlobalList globals;
  VECTOR(Symbol *) global_entities; // the symbol of each global, or NULL
  Map strings;                      // the Global of each string literal, by its bytes
  Map hidden_entities;              // external names that only inner scopes have declared
  Map defined_tags;                 // in C23, the latest definition of each name
  uint32_t private_count;
  uint32_t static_local_count;
  uint32_t suggestion_count;
  VECTOR(Symbol *) unfinished;    // entities to look at again at the end of the unit
  VECTOR(Symbol *) wanted_bodies; // functions in use whose bodies are still tokens
  VECTOR(ExternalDefinition) ready;
  uint32_t ready_taken;
  bool has_declarations;
  bool is_finished;
  VECTOR(Map *) member_maps;
  VECTOR(OutlinedTag) outlined_tags;
  const Declaration *mentioned_types;

  // Stacks that nested constructs share.
  VECTOR(Local *) locals;
  VECTOR(Label *) labels;
  VECTOR(Derivation) derivations;
  VECTOR(Member) members;
  VECTOR(Enumerator) enumerators;
  VECTOR(const Expr *) operands;
  VECTOR(const Expr *) chain; // of the constant that is being evaluated
  VECTOR(Case) cases;
  VECTOR(Subobject) subobjects;
  VECTOR(Store) stores;
  VECTOR(Token) saved_tokens;
  Buffer text;

  TypeTable types;
};

// ---- Tokens

static inline unsigned peek_at(const Parser *parser, int distance) {
  return token_kind(parser->tokens.next[distance]);
}
static inline unsigned peek(const Parser *parser) { return peek_at(parser, 0); }
static inline SourceLoc here(const Parser *parser) { return parser->tokens.next->loc; }

static inline Identifier *word_at(const Parser *parser, int distance) {
  return identifier_of(parser->identifiers, parser->tokens.next[distance]);
}

// The tree holds names as strings, which are those of their identifiers.
static inline Identifier *identifier_named(const char *name) {
  return (Identifier *)(name - offsetof(Identifier, name));
}

void refill_tokens(Parser *parser);

// Returns the token that it has stepped over.
static inline Token advance(Parser *parser) {
  Token token = *parser->tokens.next;
  if (UNLIKELY(++parser->tokens.next == parser->tokens.limit)) refill_tokens(parser);
  return token;
}

// `kind` is a punctuator or a keyword.
static inline bool accept(Parser *parser, unsigned kind) {
  if (parser->tokens.next->kind != kind) return false;
  advance(parser);
  return true;
}

void missing_punctuator(Parser *parser, TokenKind kind);

static inline void expect(Parser *parser, TokenKind kind) {
  if (UNLIKELY(!accept(parser, kind))) missing_punctuator(parser, kind);
}

// Returns NULL after a syntax error.
Identifier *expect_identifier(Parser *parser);

// Steps over an opening bracket and all up to the one that closes it.
void skip_brackets(Parser *parser);

// ---- Syntax errors

// Says "expected WHAT before" the current token, and panics.
void syntax_error(Parser *parser, const char *what);

// The same for a missing ';', but with no panic if the line ends there.
void missing_semicolon(Parser *parser, const char *what);
void panic(Parser *parser);

// Returns false if there is nothing left to parse.
bool recover(Parser *parser);

// For the loop over a list that `closer` ends: whether another item follows.
static inline bool has_next_item(Parser *parser, TokenKind closer) {
  if (UNLIKELY(peek(parser) == TOKEN_END) && !recover(parser)) return false;
  return peek(parser) != closer;
}

// Ends the parse.
void exceed_limit(Parser *parser, SourceLoc loc, const char *what, unsigned limit);

static inline void enter_nesting(Parser *parser) {
  if (UNLIKELY(++parser->nesting > NESTING_LIMIT))
    exceed_limit(parser, here(parser), "code", NESTING_LIMIT);
}

static inline void leave_nesting(Parser *parser) { parser->nesting--; }

// ---- Other reports

#define COLD __attribute__((cold))

COLD void report(Parser *parser, Severity severity, Warning warning, SourceLoc loc,
                 const char *format, va_list arguments) PRINTF_LIKE(5, 0);
COLD void report_error(Parser *parser, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
COLD void report_note(Parser *parser, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
COLD void report_warning(Parser *parser, Warning warning, SourceLoc loc, const char *format, ...)
    PRINTF_LIKE(4, 5);

// A warning that the standard requires.
COLD void report_violation(Parser *parser, Warning warning, SourceLoc loc, const char *format, ...)
    PRINTF_LIKE(4, 5);

// About an implicit int or an implicit declaration, which C99 took out of the language.
COLD void report_implicit(Parser *parser, Warning warning, SourceLoc loc, const char *format, ...)
    PRINTF_LIKE(4, 5);

static inline bool wants(const Parser *parser, Warning warning) {
  return diag_wants(parser->diag, warning);
}

// Under -pedantic, says that the code is not ISO C.
static inline void report_extension(Parser *parser, SourceLoc loc, const char *message) {
  if (UNLIKELY(wants(parser, WARN_PEDANTIC)) && !parser->extensions)
    report_violation(parser, WARN_PEDANTIC, loc, "%s", message);
}

// The same, for what is ISO C only since `standard`.
static inline void report_before(Parser *parser, Standard standard, SourceLoc loc,
                                 const char *message) {
  if (parser->dialect.standard < standard) report_extension(parser, loc, message);
}

static inline bool is_c23(const Parser *parser) { return parser->dialect.standard >= STANDARD_C23; }

static inline bool is_system_code(const Parser *parser, SourceLoc loc) {
  return source_is_system(parser->diag->map, loc);
}

// Each suggestion looks at every name, so they stop when errors come in floods.
static inline bool may_suggest(Parser *parser) { return ++parser->suggestion_count <= 100; }

// "; did you mean 'name'?", or nothing.
const char *suggestion_text(Parser *parser, const Suggestion *suggestion);

// ---- Pragmas

void parse_pragma(Parser *parser);

// Applies the pragmas that have waited for this first declaration.
void apply_waiting_pragmas(Parser *parser, Symbol *entity);
void define_weak_aliases(Parser *parser);
void pragmas_free(Pragmas *pragmas);

FunctionOptions unit_function_options(const Parser *parser);

// The strings of target(...) and optimize(...), from an attribute or a pragma.
void apply_target_option(Parser *parser, FunctionOptions *options, Text names, SourceLoc loc);
void apply_optimize_option(Parser *parser, FunctionOptions *options, Text names, SourceLoc loc);

#endif

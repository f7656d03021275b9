// Entities: the functions and static variables of a unit, from declaration to Global.
//
// A declaration costs one symbol. The Global is made only at the first use or the definition, so
// the thousands of prototypes in system headers never get one.
#ifndef VITRO_C_ENTITY_H
#define VITRO_C_ENTITY_H

#include "c/declaration.h"

// The body of an inline function from a system header, which is parsed only if it is used.
typedef struct {
  const Token *tokens;
  Declarator declarator;
  FunctionOptions options;
  Function *function; // to fill
  bool is_wanted;
} DeferredBody;

struct FunctionState {
  const Identifier *private_name; // see note_private_state
  SourceLoc private_loc;
  const Callee *callee; // NULL after a declaration, until the next call
  const Function *body; // if it is kept
  DeferredBody *deferred;
  const BuiltinInfo *library;
  bool is_defined_inline;
  bool is_defined_extern;
  bool lacks_return; // an inline function, which gets its warning only if it is used
};

// ---- Declaring

// Merges a declaration with the earlier ones of the same function or variable, and binds the name.
// After an error, the result stands alone.
Symbol *declare_entity(Parser *parser, const Specifiers *specifiers, const Declarator *declarator,
                       bool is_definition);
Symbol *declare_static_local(Parser *parser, const Specifiers *specifiers,
                             const Declarator *declarator);

// For a call of a name that means nothing.
Symbol *declare_implicitly(Parser *parser, Identifier *name, SourceLoc loc);

// The entity with linkage that the name already stands for, visible or not, or NULL.
Symbol *find_entity(Parser *parser, const Identifier *name);

// The external entity of that name, which gets `type` if it is new. No name is bound.
Symbol *external_entity(Parser *parser, Identifier *name, const Type *type);

// Has finish_entities look at it.
void revisit_at_end(Parser *parser, Symbol *entity);

// ---- Globals

Global *global_of(Parser *parser, Symbol *entity);

// Brings the Global, if there is one, up to date with the symbol.
void update_global(Parser *parser, Symbol *entity);

// One that nothing outside the unit can name, and that is emitted only if it is used.
Global *private_global(Parser *parser, GlobalKind kind, const Type *type, SourceLoc loc);

const Expr *entity_node(Parser *parser, Symbol *entity, const Type *type, SourceLoc loc);

// The object that an EXPR_STRING stands for. Equal strings share one.
Expr *string_object(Parser *parser, const Expr *string);

// Reports a variable that is too large to exist.
bool check_object_size(Parser *parser, const Type *type, const char *name, SourceLoc loc);

// Settles tentative definitions, aliases, and functions that turned out to be needed.
void finish_entities(Parser *parser);

// ---- Functions

FunctionState *function_state(Parser *parser, Symbol *entity);
uint32_t function_traits(const Symbol *entity);
bool is_inline_only(const Parser *parser, const Symbol *entity);
bool is_discardable(const Parser *parser, const Symbol *entity);

// The function that an expression such as f, (f) or *f names, or NULL.
Symbol *called_entity(Parser *parser, const Expr *function);

// `symbol` is an entity or a builtin.
const Callee *callee_of(Parser *parser, Symbol *symbol);

#endif

// Constraints on declarations that correct code never comes near, so they are checked out of line.
#ifndef VITRO_C_CONSTRAINT_H
#define VITRO_C_CONSTRAINT_H

#include "c/declaration.h"

typedef enum {
  DECLARING_VARIABLE,
  DECLARING_FUNCTION,
  DECLARING_TYPEDEF,
  DECLARING_PARAMETER,
  DECLARING_MEMBER,
  DECLARING_BIT_FIELD,
  DECLARING_TYPE_NAME,
  DECLARING_LITERAL,
  DECLARING_NOTHING
} Declaring;

// `declarator` is NULL for DECLARING_NOTHING.
void check_rare_specifiers(Parser *parser, const Specifiers *specifiers,
                           const Declarator *declarator, Declaring what);

// Checks that the specifiers and the standard attributes suit what is declared.
static inline void check_specifiers(Parser *parser, const Specifiers *specifiers,
                                    const Declarator *declarator, Declaring what) {
  if (UNLIKELY(specifiers->has_rare_word))
    check_rare_specifiers(parser, specifiers, declarator, what);
}

// For what two pointers that meet without a cast point to.
void check_pointees(Parser *parser, const Type *a, const Type *b, SourceLoc loc);
void check_restrict(Parser *parser, const Type *type, SourceLoc loc);
void check_constexpr_type(Parser *parser, const Type *type, SourceLoc loc);

// For the statement that a `fallthrough` attribute is on, which comes next.
void check_fallthrough(Parser *parser);

// For what the first clause of a `for` has declared since `outer`.
void check_loop_declaration(Parser *parser, const Symbol *outer);

// An inline definition may stand in for the function in other units, so it may have no private
// state. Whether a definition is one shows only at the end of the unit.
void note_private_state(Parser *parser, const Symbol *entity, SourceLoc loc);
void check_inline_function(Parser *parser, const Symbol *function);

#endif

// Making the outline as scopes close. Each of these is only for a parser that `describes`.
#ifndef VITRO_C_OUTLINER_H
#define VITRO_C_OUTLINER_H

#include "c/scope.h"

// The current scope, whose symbols are those after `outer`. NULL if there is nothing to tell.
const Declaration *outline_block(Parser *parser, const Symbol *outer);

// Comes at the end of the body, while its scope is open.
const Declaration *outline_function(Parser *parser, const Function *function, Scope scope);

// `count` is what save_value made of the length of `array`.
void outline_count(Parser *parser, const Expr *count, const Type *array);

void outline_tag(Parser *parser, const Tag *tag);

// For a type that a function names in a cast or the like, though no variable may have it.
void outline_mention(Parser *parser, const Type *type);

#endif

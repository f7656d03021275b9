// Initializers and compound literals.
#ifndef VITRO_C_INITIALIZER_H
#define VITRO_C_INITIALIZER_H

#include "c/declaration.h"

typedef struct {
  const Type *type; // an array now has its length
  DataImage image;
  uint64_t size; // with any elements of a flexible array
} StaticValue;

// Both start after the '='. `value` is the initializer if it has been read already, or else NULL.
StaticValue parse_static_initializer(Parser *parser, const Type *type, const Expr *value,
                                     bool is_constexpr);
const Initializer *parse_local_initializer(Parser *parser, const Type **type, const Expr *value);
void skip_initializer(Parser *parser);

// From the '{'.
const Expr *parse_compound_literal(Parser *parser, const TypeName *name, SourceLoc loc);

// A value of an aggregate type that starts with `value`, and is zero after it.
const Expr *literal_holding(Parser *parser, const Type *type, const Expr *value, SourceLoc loc);

#endif

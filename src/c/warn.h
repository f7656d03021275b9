// Warnings about code that is valid but probably wrong.
//
// Where it is unclear whether gcc would warn, these stay silent: a project that is clean under its
// -Werror must be clean here. Each is behind a test of one flag, so it costs nothing while off.
#ifndef VITRO_C_WARN_H
#define VITRO_C_WARN_H

#include "c/declaration.h"

// ---- Expressions

static inline bool wants_test_checks(const Parser *parser) {
  return wants(parser, WARN_PARENTHESES) || wants(parser, WARN_ADDRESS);
}

void warn_test(Parser *parser, const Expr *value);
void warn_precedence(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                     SourceLoc loc);

static inline bool wants_comparison_checks(const Parser *parser) {
  return wants(parser, WARN_SIGN_COMPARE) || wants(parser, WARN_TYPE_LIMITS) ||
         wants(parser, WARN_LOGICAL_NOT_PARENTHESES);
}

// `type` is what both integer operands are converted to.
void warn_comparison(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                     const Type *type, SourceLoc loc);
void warn_conditional_signs(Parser *parser, const Expr *then, const Expr *otherwise,
                            const Type *type);
void warn_pointer_comparison(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc);
void warn_size_division(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc);
void warn_shift_count(Parser *parser, ExprKind kind, const Expr *count, SourceLoc loc);
void warn_constant_conversion(Parser *parser, const Expr *value, const Type *type);
void warn_returned_address(Parser *parser, const Expr *value);
void warn_unused_operand(Parser *parser, const Expr *value, SourceLoc loc);
void warn_unused_value(Parser *parser, const Expr *value);
void warn_unused_result(Parser *parser, const Expr *call);

static inline bool is_no_discard(const Type *type) {
  return (type_is_record(type) || type_is_enum(type)) && type->tag->is_no_discard;
}

// For the value of an expression statement.
static inline void warn_discarded(Parser *parser, const Expr *value) {
  if (value->kind == EXPR_ASSIGN) {
    if (value->left->kind == EXPR_LOCAL) ((Local *)value->left->local)->store_count++;
  } else if (value->kind == EXPR_CALL) {
    if (UNLIKELY(value->callee->result_matters || is_no_discard(value->type)))
      warn_unused_result(parser, value);
  } else if (UNLIKELY(wants(parser, WARN_UNUSED_VALUE))) {
    warn_unused_value(parser, value);
  }
}

static inline bool wants_call_checks(const Parser *parser) {
  return wants(parser, WARN_FORMAT) || wants(parser, WARN_NONNULL) ||
         wants(parser, WARN_SIZEOF_POINTER_MEMACCESS);
}

// `symbol` is the function or the builtin that is called.
void warn_call(Parser *parser, const Expr *call, const Symbol *symbol);

// ---- Statements

static inline bool wants_flow_checks(const Parser *parser) {
  return wants(parser, WARN_RETURN_TYPE) || wants(parser, WARN_UNINITIALIZED) ||
         wants(parser, WARN_IMPLICIT_FALLTHROUGH);
}

void warn_flow(Parser *parser, const Function *function);
void warn_missing_return(Parser *parser, SourceLoc end_loc);

// After the statement at `body`, which has no braces, of the `if` or the loop that `guard` starts.
void warn_indentation(Parser *parser, Token guard, SourceLoc body);

// Whether a comment before the case label that comes next says that falling into it is meant.
bool follows_fallthrough_comment(Parser *parser);
void warn_enum_switch(Parser *parser, const Stmt *stmt, const Type *type);

// ---- Declarations

static inline bool wants_unused_symbols(const Parser *parser) {
  return wants(parser, WARN_UNUSED_VARIABLE) || wants(parser, WARN_UNUSED_PARAMETER) ||
         wants(parser, WARN_UNUSED_BUT_SET_VARIABLE);
}

static inline bool wants_declaration_checks(const Parser *parser) {
  return wants(parser, WARN_MISSING_PROTOTYPES) || wants(parser, WARN_STRICT_PROTOTYPES);
}

// For a scope that is about to close.
void warn_unused_symbols(Parser *parser, Scope scope);
void warn_unused_entities(Parser *parser);
void warn_shadow(Parser *parser, const Symbol *old, SourceLoc loc);

// `old` is the entity that the name meant before, or NULL.
void warn_declaration(Parser *parser, const Symbol *old, const Specifiers *specifiers,
                      const Declarator *declarator, bool is_definition);

#endif

// Warnings about single expressions.
#include "c/entity.h"
#include "c/expression.h"
#include "c/warn.h"

// How deep an operand is searched for a reason to warn.
enum { SEARCH_DEPTH = 8 };

// A macro's argument keeps its own place, so the tokens around it are asked too.
static bool involves_macro(const Parser *parser, SourceLoc loc) {
  return source_is_in_macro(loc) || source_is_in_macro(here(parser)) ||
         source_is_in_macro(parser->tokens.next[-1].loc);
}

// ---- Tests and precedence

static void warn_address_test(Parser *parser, const Expr *address) {
  const Expr *object = address->operand;
  Text name;
  if (object->kind == EXPR_LOCAL && object->local->name)
    name = text_of(object->local->name);
  else if (object->kind == EXPR_GLOBAL && type_is_function(object->type) &&
           !object->ref.may_be_null)
    name = object->ref.global->name;
  else
    return;
  if (!involves_macro(parser, address->loc) && !parser->unevaluated)
    report_warning(parser, WARN_ADDRESS, address->loc,
                   "the address of '%.*s' will always evaluate as 'true'", TEXT_ARGS(name));
}

void warn_test(Parser *parser, const Expr *value) {
  if (value->kind == EXPR_ASSIGN && !(value->flags & EXPR_PARENTHESIZED))
    report_warning(parser, WARN_PARENTHESES, value->left->loc,
                   "suggest parentheses around assignment used as truth value");
  else if (value->kind == EXPR_ADDRESS)
    warn_address_test(parser, value);
}

// What to call an operand that binds more tightly than a reader may think, or NULL.
static const char *surprising_operand(ExprKind outer, const Expr *operand) {
  ExprKind inner = operand->kind;
  if (operand->flags & EXPR_PARENTHESIZED) return NULL;
  bool is_sum = inner == EXPR_ADD || inner == EXPR_SUB;
  switch (outer) {
  case EXPR_LOGICAL_OR:
    return inner == EXPR_LOGICAL_AND ? "'&&' within" : NULL;
  case EXPR_SHIFT_LEFT:
  case EXPR_SHIFT_RIGHT:
    return !is_sum ? NULL : inner == EXPR_ADD ? "'+' inside" : "'-' inside";
  case EXPR_AND:
  case EXPR_XOR:
  case EXPR_OR:
    if (expr_is_comparison(operand)) return "comparison in operand of";
    if (is_sum || (inner != outer && (inner == EXPR_AND || inner == EXPR_XOR)))
      return "arithmetic in operand of";
    return NULL;
  case EXPR_EQUAL ... EXPR_LESS_EQUAL:
    return expr_is_comparison(operand) ? "comparison in operand of" : NULL;
  default:
    return NULL;
  }
}

void warn_precedence(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                     SourceLoc loc) {
  const char *what = surprising_operand(kind, left);
  if (!what) what = surprising_operand(kind, right);
  if (what && kind > EXPR_NOT_EQUAL && kind <= EXPR_LESS_EQUAL)
    report_warning(parser, WARN_PARENTHESES, loc,
                   "comparisons like 'X<=Y<=Z' do not have their mathematical meaning");
  else if (what)
    report_warning(parser, WARN_PARENTHESES, loc, "suggest parentheses around %s '%s'", what,
                   operator_spelling(kind));
}

// ---- Signs

static bool may_be_negative(const Expr *expr, unsigned depth) {
  if (expr->type->is_unsigned || type_is_enum(expr->type) || !depth--) return false;
  switch (expr->kind) {
  case EXPR_INTEGER:
    return integer_is_negative(expr);
  case EXPR_LOCAL:
  case EXPR_GLOBAL:
    // When optimising, gcc knows the value of a const variable.
    return !(expr->type->qualifiers & QUALIFIER_CONST) ||
           (expr->kind == EXPR_LOCAL && expr->local->is_parameter);
  case EXPR_CAST:
    return type_is_integer(expr->operand->type) && may_be_negative(expr->operand, depth);
  case EXPR_AND:
    return may_be_negative(expr->left, depth) && may_be_negative(expr->right, depth);
  case EXPR_ADD:
  case EXPR_SUB:
  case EXPR_DIV:
  case EXPR_OR:
    return may_be_negative(expr->left, depth) || may_be_negative(expr->right, depth);
  case EXPR_REM:
  case EXPR_SHIFT_RIGHT:
  case EXPR_UPDATE:
    return may_be_negative(expr->left, depth);
  case EXPR_MUL:
    return may_be_negative(expr->left, depth) != may_be_negative(expr->right, depth);
  case EXPR_CALL:
    return !(expr->callee->traits & FUNCTION_LIBRARY);
  case EXPR_DEREF:
  case EXPR_MEMBER:
  case EXPR_POINTER_DIFFERENCE:
    return true;
  default:
    return false;
  }
}

static bool is_truly_unsigned(const Expr *expr, const Type *common) {
  const Type *type = expr->type;
  if (!type->is_unsigned || type_is_enum(type) || type->width != common->width) return false;
  return expr->kind != EXPR_CAST || expr->operand->type->size >= type->size;
}

static bool is_known_when_optimising(const Expr *expr) {
  return expr->kind == EXPR_INTEGER ||
         (expr->kind <= EXPR_GLOBAL && (expr->type->qualifiers & QUALIFIER_CONST));
}

static void warn_sign_comparison(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                                 const Type *type, SourceLoc loc) {
  const Expr *signed_side = left->type->is_unsigned ? right : left;
  const Expr *unsigned_side = signed_side == left ? right : left;
  if (parser->unevaluated || !is_truly_unsigned(unsigned_side, type) ||
      !may_be_negative(signed_side, SEARCH_DEPTH))
    return;
  if (is_known_when_optimising(unsigned_side) &&
      (kind <= EXPR_NOT_EQUAL || expr_is_zero(unsigned_side) || signed_side->kind == EXPR_INTEGER ||
       signed_side->type->kind < TYPE_INT || signed_side->kind == EXPR_CAST))
    return;
  report_warning(parser, WARN_SIGN_COMPARE, loc,
                 "comparison of integer expressions of different signedness: %s and %s",
                 quoted_type(parser, unqualified(parser, left->type)),
                 quoted_type(parser, unqualified(parser, right->type)));
}

static bool is_truth_value(const Expr *expr) {
  while (expr->kind == EXPR_CAST) expr = expr->operand;
  return expr->type->kind == TYPE_BOOL || expr->kind == EXPR_NOT || expr_is_comparison(expr) ||
         expr->kind == EXPR_LOGICAL_AND || expr->kind == EXPR_LOGICAL_OR || expr_is_zero(expr);
}

void warn_comparison(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                     const Type *type, SourceLoc loc) {
  warn_sign_comparison(parser, kind, left, right, type, loc);
  if (parser->unevaluated || involves_macro(parser, loc) || source_is_in_macro(left->loc)) return;
  if (left->kind == EXPR_NOT && !(left->flags & EXPR_PARENTHESIZED) &&
      !is_truth_value(left->operand) && !is_truth_value(right))
    report_warning(parser, WARN_LOGICAL_NOT_PARENTHESES, loc,
                   "logical not is only applied to the left hand side of comparison");
  if ((kind == EXPR_LESS || kind == EXPR_GREATER_EQUAL) && expr_is_zero(right) &&
      !(right->flags & EXPR_ENUMERATOR) && is_truly_unsigned(left, type) &&
      !is_known_when_optimising(left))
    report_warning(parser, WARN_TYPE_LIMITS, loc,
                   "comparison of unsigned expression in '%s 0' is always %s",
                   operator_spelling(kind), kind == EXPR_LESS ? "false" : "true");
}

void warn_conditional_signs(Parser *parser, const Expr *then, const Expr *otherwise,
                            const Type *type) {
  if (!type_is_integer(type) || parser->unevaluated) return;
  const Expr *signed_side = then->type->is_unsigned ? otherwise : then;
  const Expr *unsigned_side = signed_side == then ? otherwise : then;
  if (!is_truly_unsigned(unsigned_side, type) || !may_be_negative(signed_side, SEARCH_DEPTH))
    return;
  report_warning(parser, WARN_SIGN_COMPARE, signed_side->loc,
                 "operand of '?:' changes signedness from %s to %s due to unsignedness of other "
                 "operand",
                 quoted_type(parser, promoted_type(parser, signed_side->type)),
                 quoted_type(parser, unqualified(parser, unsigned_side->type)));
}

// ---- Constants and addresses

static bool is_string_literal(const Expr *pointer) {
  return pointer->kind == EXPR_ADDRESS && pointer->operand->kind == EXPR_GLOBAL &&
         pointer->operand->ref.global->kind == GLOBAL_STRING && !pointer->type->base->qualifiers;
}

void warn_pointer_comparison(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc) {
  if (involves_macro(parser, loc) || left->kind == EXPR_INTEGER || right->kind == EXPR_INTEGER)
    return;
  if (is_string_literal(left) || is_string_literal(right))
    report_warning(parser, WARN_ADDRESS, loc,
                   "comparison with string literal results in unspecified behavior");
}

void warn_size_division(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc) {
  const Type *pointer = left->measured_type;
  if (!type_is_pointer(pointer) || source_is_in_macro(loc) ||
      pointer->base->plain != right->measured_type->plain)
    return;
  // A parameter that was written as an array has had its warning.
  if (left->measured && left->measured->kind == EXPR_LOCAL && left->measured->local->was_array)
    return;
  report_warning(
      parser, WARN_SIZEOF_POINTER_DIV, loc,
      "division 'sizeof (%s) / sizeof (%s)' does not compute the number of array elements",
      type_spelling(parser, pointer), type_spelling(parser, right->measured_type));
}

void warn_shift_count(Parser *parser, ExprKind kind, const Expr *count, SourceLoc loc) {
  const char *side = kind == EXPR_SHIFT_LEFT ? "left" : "right";
  if (parser->unevaluated) return;
  if (integer_is_negative(count))
    report_warning(parser, WARN_SHIFT_COUNT_NEGATIVE, loc, "%s shift count is negative", side);
  else
    report_warning(parser, WARN_SHIFT_COUNT_OVERFLOW, loc, "%s shift count >= width of type", side);
}

// A constant that merely changes its sign is not worth a warning.
void warn_constant_conversion(Parser *parser, const Expr *value, const Type *type) {
  if (!type_is_integer(type) || type->kind == TYPE_BOOL || parser->unevaluated) return;
  Type other_sign = {.width = type->width, .is_unsigned = !type->is_unsigned};
  if (integer_fits(value, type) || integer_fits(value, &other_sign)) return;
  // Nor is the complement of a small unsigned one.
  Type signed_source = {.width = value->type->width};
  if (value->type->is_unsigned && (__int128)wrap_to_type(integer_value(value), &signed_source) < 0)
    return;
  report_warning(parser, WARN_OVERFLOW, value->loc,
                 "%sconversion from %s to %s changes value from '%lld' to '%lld'",
                 type->is_unsigned ? "unsigned " : "overflow in ", quoted_type(parser, value->type),
                 quoted_type(parser, unqualified(parser, type)), (long long)value->value,
                 (long long)wrap_to_type(integer_value(value), type));
}

void warn_returned_address(Parser *parser, const Expr *value) {
  if (value->kind != EXPR_ADDRESS || whole_object(value->operand)->kind != EXPR_LOCAL) return;
  report_warning(parser, WARN_RETURN_LOCAL_ADDR, value->loc,
                 "function returns address of local variable");
}

// ---- Unused values

static bool is_pointless(const Parser *parser, const Expr *value) {
  if (value->type->kind >= TYPE_VOID || involves_macro(parser, value->loc)) return false;
  return !expr_has_effects(value) && value->kind != EXPR_COMMA && value->kind != EXPR_BUILTIN &&
         !(value->flags & EXPR_PARENTHESIZED);
}

void warn_unused_operand(Parser *parser, const Expr *value, SourceLoc loc) {
  if (is_pointless(parser, value) && !source_is_in_macro(loc) && !parser->unevaluated)
    report_warning(parser, WARN_UNUSED_VALUE, loc,
                   "left-hand operand of comma expression has no effect");
}

void warn_unused_value(Parser *parser, const Expr *value) {
  if (is_pointless(parser, value))
    report_warning(parser, WARN_UNUSED_VALUE, value->loc, "statement with no effect");
  else if (value->kind >= EXPR_ADD && value->kind <= EXPR_LESS_EQUAL &&
           !(value->flags & EXPR_PARENTHESIZED) && !involves_macro(parser, value->loc))
    report_warning(parser, WARN_UNUSED_VALUE, value->loc, "value computed is not used");
}

void warn_unused_result(Parser *parser, const Expr *call) {
  if (is_no_discard(call->type) && !parser->unevaluated) {
    report_warning(parser, WARN_UNUSED_RESULT, call->loc,
                   "ignoring return value of type %s, declared with attribute 'nodiscard'",
                   quoted_type(parser, call->type));
    return;
  }
  const Symbol *entity = called_entity(parser, call->function);
  if (!entity || type_is_void(call->type) || parser->unevaluated) return;
  bool is_standard = has_attribute(&entity->attributes, ATTRIBUTE_NO_DISCARD);
  // gcc looks for its own attribute only in the functions that it compiles.
  if (!is_standard && parser->body.symbol->is_inline) return;
  report_warning(parser, WARN_UNUSED_RESULT, call->loc,
                 "ignoring return value of '%s' declared with attribute '%s'", entity->name->name,
                 is_standard ? "nodiscard" : "warn_unused_result");
}

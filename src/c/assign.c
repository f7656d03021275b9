// The operators that store: assignment, compound assignment, ++ and --.
#include "c/builtin_call.h"
#include "c/expression.h"

static void report_read_only(Parser *parser, const Expr *lvalue, const char *action,
                             SourceLoc loc) {
  const char *what = "variable";
  Text name = {0};
  if (lvalue->kind == EXPR_LOCAL) {
    if (lvalue->local->is_parameter) what = "parameter";
    name = text_of(lvalue->local->name);
  } else if (lvalue->kind == EXPR_GLOBAL && lvalue->ref.global->linkage != LINKAGE_PRIVATE) {
    // A static local has a number after its name.
    name = lvalue->ref.global->name;
    const char *dot = memchr(name.bytes, '.', name.length);
    if (dot) name.length = dot - name.bytes;
  } else if (lvalue->kind == EXPR_MEMBER) {
    what = "member";
    name = text_of(lvalue->member->name);
  } else {
    report_error(parser, loc, "%s of read-only location", action);
    return;
  }
  if (lvalue->kind == EXPR_MEMBER && (lvalue->operand->type->qualifiers & QUALIFIER_CONST))
    report_error(parser, loc, "%s of member '%.*s' in read-only object", action, TEXT_ARGS(name));
  else
    report_error(parser, loc, "%s of read-only %s '%.*s'", action, what, TEXT_ARGS(name));
}

static bool is_modifiable_type(const Type *type) {
  if (type->qualifiers & QUALIFIER_CONST) return false;
  if (type->kind < TYPE_STRUCT) return true;
  return type_is_record(type) && type->is_complete && !type->tag->has_const_member;
}

static void refuse_store(Parser *parser, const Expr *lvalue, const char *action, SourceLoc loc) {
  const Type *type = lvalue->type;
  bool is_assignment = text_is(text_of(action), "assignment");
  if (type_is_error(type)) return;
  if (is_assignment && type_is_array(type))
    report_error(parser, loc, "assignment to expression with array type");
  else if (!expr_is_lvalue(lvalue) || type_is_array(type) || type_is_function(type))
    report_error(parser, loc,
                 is_assignment ? "lvalue required as left operand of %s"
                               : "lvalue required as %s operand",
                 action);
  else if (type_is_void(type))
    report_error(parser, loc, "invalid use of void expression");
  else if (!type->is_complete)
    report_error(parser, loc, "invalid use of undefined type %s", quoted_type(parser, type));
  else
    report_read_only(parser, lvalue, action, loc);
}

// Checks and records that `lvalue` is stored to by `action`, such as "increment".
static bool check_modifiable(Parser *parser, const Expr *lvalue, const char *action,
                             SourceLoc loc) {
  const Expr *object = whole_object(lvalue);
  if (UNLIKELY(!expr_is_lvalue(object) || !is_modifiable_type(lvalue->type))) {
    refuse_store(parser, lvalue, action, loc);
    return false;
  }
  if (object->kind == EXPR_LOCAL) ((Local *)object->local)->is_modified = true;
  return true;
}

static const Expr *stored_value(Parser *parser, Expr *store) {
  store->flags |= EXPR_HAS_EFFECTS;
  if (LIKELY(!expr_is_bit_field(store->left))) return store;
  return narrow_bit_field(parser, store, store->left->member);
}

static const Expr *copy_variable_size(Parser *parser, const Expr *to, const Expr *from,
                                      SourceLoc loc) {
  const Expr *arguments[] = {address_as(parser, to, void_type(parser), loc),
                             address_as(parser, from, void_type(parser), loc),
                             size_of(parser, to->type, loc)};
  const Expr *call =
      call_builtin_named(parser, "__builtin_memmove", arguments, COUNT_OF(arguments), loc);
  const Expr *place = convert(parser, call, pointer_to(parser, to->type));
  return flagged(make_dereference(parser, place, loc), EXPR_NO_LVALUE);
}

const Expr *make_assignment(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc) {
  if (!check_modifiable(parser, left, "assignment", loc)) return error_node(parser);
  right = convert_for(parser, right, left->type, (Use){.kind = USE_ASSIGNMENT});
  if (expr_is_error(right)) return right;
  if (UNLIKELY(right->kind == EXPR_UPDATE) && left->kind == EXPR_LOCAL &&
      right->left->kind == EXPR_LOCAL && right->left->local == left->local &&
      (right->flags & EXPR_YIELDS_OLD))
    report_warning(parser, WARN_SEQUENCE_POINT, loc, "operation on '%s' may be undefined",
                   left->local->name);
  if (UNLIKELY(left->type->is_variable_size)) return copy_variable_size(parser, left, right, loc);
  const Type *type = unqualified(parser, left->type);
  return stored_value(parser, binary_node(parser, EXPR_ASSIGN, type, left, right, loc));
}

// The plain operator says how the operands convert, so its node is made and then taken apart.
static const Expr *update(Parser *parser, ExprKind operation, const Expr *left, const Expr *right,
                          unsigned flags, SourceLoc loc) {
  const Type *type = unqualified(parser, left->type);
  const Expr *result = binary_operation(parser, operation, left, right, loc);
  if (expr_is_error(result)) return result;
  if (result->type->plain != type->plain) {
    bool is_mixed = type_is_pointer(type) != type_is_pointer(result->type);
    if (is_mixed)
      return invalid(parser, loc, "invalid operands to %s= (have %s and %s)",
                     operator_spelling(operation), quoted_type(parser, type),
                     quoted_type(parser, right->type));
    if (expr_is_error(convert_checked(parser, result, type, (Use){.kind = USE_ASSIGNMENT})))
      return error_node(parser);
  }
  // A pointer to a variable-size type moves as a pointer to bytes.
  if (result->kind == EXPR_CAST) result = result->operand;
  Expr *expr = expr_new(parser, EXPR_UPDATE, type, loc, EXPR_SIZE_THROUGH(operation));
  expr->flags = flags;
  expr->left = left;
  expr->right = result->right;
  expr->operation = result->kind;
  expr->operation_type = result->type;
  adopt(parser, expr, result);
  return stored_value(parser, expr);
}

const Expr *make_update(Parser *parser, ExprKind operation, const Expr *left, const Expr *right,
                        SourceLoc loc) {
  if (!check_modifiable(parser, left, "assignment", loc)) return error_node(parser);
  return update(parser, operation, left, right, 0, loc);
}

const Expr *make_increment(Parser *parser, ExprKind operation, const Expr *operand, bool yields_old,
                           SourceLoc loc) {
  const char *action = operation == EXPR_ADD ? "increment" : "decrement";
  if (!check_modifiable(parser, operand, action, loc)) return error_node(parser);
  if (type_is_record(operand->type))
    return invalid(parser, loc, "wrong type argument to %s", action);
  if (type_is_complex(operand->type))
    report_extension(parser, loc, "ISO C does not support '++' and '--' on complex types");
  return update(parser, operation, operand, int_constant(parser, 1, loc),
                yields_old ? EXPR_YIELDS_OLD : 0, loc);
}

// The builtins that are not calls at all: they take types, or leave their arguments unevaluated.
#include "c/builtin_call.h"
#include "c/declaration.h"
#include "c/expression.h"

const Expr *list_address(Parser *parser, const Expr *list) {
  bool is_decayed = type_is_array(parser->types.va_list) || !expr_is_lvalue(list);
  return is_decayed ? value_of(parser, list) : make_address(parser, list, list->loc);
}

static const Expr *parse_va_arg(Parser *parser, SourceLoc loc) {
  const Expr *list = list_address(parser, parse_assignment(parser));
  expect(parser, TOKEN_COMMA);
  TypeName name = parse_type_name(parser);
  const Type *type = unqualified(parser, name.type);
  if (expr_is_error(list) || type_is_error(type)) return error_node(parser);
  if (!type_is_pointer(list->type) || list->type->base->plain != list_contents(parser))
    return invalid(parser, list->loc, "first argument to 'va_arg' not of type 'va_list'");
  if (!type->is_complete || type_is_array(type))
    return invalid(parser, loc, "second argument to 'va_arg' is of incomplete type %s",
                   quoted_type(parser, type));
  if (type->is_variable_size)
    return invalid(parser, loc, "passing a struct of variable size is not supported");
  const Type *passed = argument_type(parser, type);
  if (passed != type)
    report_warning(parser, WARN_ALWAYS, source_use(parser->diag->map, loc),
                   "%s is promoted to %s when passed through '...'", quoted_type(parser, type),
                   quoted_type(parser, passed));
  const Expr *value = builtin_node(parser, BUILTIN_VA_ARG, passed, &list, 1, loc);
  return sequence(parser, name.sizes, convert(parser, value, type));
}

static const Expr *parse_member_step(Parser *parser, const Expr *record) {
  SourceLoc loc = here(parser);
  Identifier *name = expect_identifier(parser);
  return name ? make_member(parser, record, name, loc) : error_node(parser);
}

// The offset is the address of the member in an object at address zero.
static const Expr *parse_offsetof(Parser *parser, SourceLoc loc) {
  TypeName name = parse_type_name(parser);
  expect(parser, TOKEN_COMMA);
  const Expr *origin = small_integer(parser, pointer_to(parser, name.type), 0, loc);
  const Expr *place = parse_member_step(parser, make_dereference(parser, origin, loc));
  for (;;) {
    if (accept(parser, TOKEN_DOT)) {
      place = parse_member_step(parser, place);
    } else if (accept(parser, TOKEN_LEFT_BRACKET)) {
      place = make_index(parser, place, parse_expression(parser), loc);
      expect(parser, TOKEN_RIGHT_BRACKET);
    } else {
      break;
    }
  }
  const Expr *offset =
      convert_exactly(parser, make_address(parser, place, loc), parser->types.size);
  if (offset->kind == EXPR_INTEGER) return size_constant(parser, offset->value, loc);
  return sequence(parser, name.sizes, offset);
}

static const Expr *parse_types_compatible(Parser *parser, SourceLoc loc) {
  const Type *a = parse_type_name(parser).type;
  expect(parser, TOKEN_COMMA);
  const Type *b = parse_type_name(parser).type;
  return int_constant(parser, types_match_unqualified(a, b), loc);
}

static const Expr *parse_choice(Parser *parser) {
  const Expr *condition =
      parse_integer_constant(parser, "first argument to '__builtin_choose_expr' not a constant");
  const Expr *chosen = NULL;
  for (int truth = 1; truth >= 0; truth--) {
    expect(parser, TOKEN_COMMA);
    if (condition && constant_truth(condition) == truth)
      chosen = parse_assignment(parser);
    else
      parse_unevaluated(parser);
  }
  return chosen ? chosen : error_node(parser);
}

static const Expr *parse_convert_vector(Parser *parser, SourceLoc loc) {
  const Expr *value = parse_assignment(parser);
  expect(parser, TOKEN_COMMA);
  const Type *type = unqualified(parser, parse_type_name(parser).type);
  if (expr_is_error(value) || type_is_error(type)) return error_node(parser);
  if (!type_is_vector(value->type) || !type_is_vector(type) || value->type->length != type->length)
    return invalid(parser, loc, "'__builtin_convertvector' needs two vectors of as many lanes");
  return builtin_node(parser, BUILTIN_CONVERT_VECTOR, type, &value, 1, loc);
}

// Whether two expressions with no effects are plainly the same.
static bool is_same_value(const Expr *a, const Expr *b, unsigned depth) {
  if (a->kind != b->kind || !depth--) return false;
  switch (a->kind) {
  case EXPR_LOCAL:
    return a->local == b->local;
  case EXPR_GLOBAL:
    return a->ref.global == b->ref.global;
  case EXPR_INTEGER:
    return integer_value(a) == integer_value(b);
  case EXPR_MEMBER:
    return a->member == b->member && is_same_value(a->operand, b->operand, depth);
  case EXPR_DEREF:
  case EXPR_ADDRESS:
  case EXPR_CAST:
    return types_match_unqualified(a->type, b->type) &&
           is_same_value(a->operand, b->operand, depth);
  default:
    return expr_is_binary(a) && is_same_value(a->left, b->left, depth) &&
           is_same_value(a->right, b->right, depth);
  }
}

// Macros ask whether `(x) == (x)` is constant, to learn that x has no side effects.
static bool compares_with_itself(const Expr *expr) {
  enum { DEPTH = 16 };
  return expr_is_comparison(expr) && !expr_has_effects(expr) &&
         mt_is_integer(expr->left->type->machine_type) &&
         is_same_value(expr->left, expr->right, DEPTH);
}

static const Expr *parse_constant_test(Parser *parser, SourceLoc loc) {
  const Expr *value = value_of(parser, parse_unevaluated(parser));
  if (expr_is_error(value)) return value;
  Text text;
  bool is_constant =
      expr_is_number(value) || constant_string(value, &text) || compares_with_itself(value);
  if (is_constant || expr_has_effects(value) || !mt_size(value->type->machine_type) ||
      !parser->body.function || parser->code->level == LEVEL_O0)
    return int_constant(parser, is_constant, loc);
  return builtin_node(parser, BUILTIN_CONSTANT_P, int_type(parser), &value, 1, loc);
}

// The numbers are gcc's, which <tgmath.h> relies on.
static const Expr *parse_type_class(Parser *parser, SourceLoc loc) {
  enum { NONE = -1, VOID, INTEGER, POINTER = 5, REAL = 8, COMPLEX, STRUCT = 12, UNION };
  const Type *type = value_of(parser, parse_unevaluated(parser))->type;
  int number = type_is_void(type) ? VOID : NONE;
  if (type_is_integer(type)) number = INTEGER;
  if (type_is_real(type)) number = REAL;
  if (type_is_complex(type)) number = COMPLEX;
  if (type_is_pointer(type)) number = POINTER;
  if (type_is_record(type)) number = type->kind == TYPE_STRUCT ? STRUCT : UNION;
  return integer_node(parser, int_type(parser), (Wide)number, loc);
}

static const Expr *parse_operands(Parser *parser, BuiltinForm form, SourceLoc loc) {
  switch (form) {
  case FORM_VA_ARG:
    return parse_va_arg(parser, loc);
  case FORM_OFFSETOF:
    return parse_offsetof(parser, loc);
  case FORM_TYPES_COMPATIBLE:
    return parse_types_compatible(parser, loc);
  case FORM_CHOOSE:
    return parse_choice(parser);
  case FORM_CONVERT_VECTOR:
    return parse_convert_vector(parser, loc);
  case FORM_CONSTANT_P:
    return parse_constant_test(parser, loc);
  default:
    return parse_type_class(parser, loc);
  }
}

const Expr *parse_special_builtin(Parser *parser, const BuiltinInfo *info, SourceLoc loc) {
  advance(parser);
  enter_nesting(parser);
  const Expr *result = parse_operands(parser, info->form, loc);
  leave_nesting(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  return result;
}

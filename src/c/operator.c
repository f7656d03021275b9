// The arithmetic, comparing, logical and conditional operators.
#include "c/constraint.h"
#include "c/expression.h"
#include "c/warn.h"

const char *operator_spelling(ExprKind kind) {
  static const char spellings[][3] = {"+",  "-", "*",  "/", "%",  "&", "|", "^", "<<", ">>", "==",
                                      "!=", "<", ">=", ">", "<=", "+", "-", "-", "&&", "||", ","};
  return spellings[kind - EXPR_ADD];
}

static bool is_shift(ExprKind kind) { return kind == EXPR_SHIFT_LEFT || kind == EXPR_SHIFT_RIGHT; }
static bool is_equality(ExprKind kind) { return kind == EXPR_EQUAL || kind == EXPR_NOT_EQUAL; }
static bool is_comparison(ExprKind kind) { return kind >= EXPR_EQUAL; }
static bool needs_integers(ExprKind kind) { return kind >= EXPR_REM && kind <= EXPR_SHIFT_RIGHT; }

// ---- Unary operators

static bool suits_unary(ExprKind kind, const Type *type) {
  if (kind == EXPR_NOT) return type_is_scalar(type);
  if (type_is_vector(type)) type = type->base;
  return kind == EXPR_COMPLEMENT ? type_is_integer(type) || type_is_complex(type)
                                 : type_is_arithmetic(type);
}

const Expr *unary_operation(Parser *parser, ExprKind kind, const Expr *operand, SourceLoc loc) {
  const Expr *value = value_of(parser, operand);
  if (UNLIKELY(!suits_unary(kind, value->type))) {
    if (expr_is_error(value)) return value;
    return invalid(parser, loc, "wrong type argument to %s",
                   kind == EXPR_NOT          ? "unary exclamation mark"
                   : kind == EXPR_COMPLEMENT ? "bit-complement"
                   : kind == EXPR_NEGATE     ? "unary minus"
                                             : "unary plus");
  }
  const Type *type = int_type(parser);
  if (kind == EXPR_NOT) {
    value = test_of(parser, value);
  } else {
    type = promoted_type(parser, value->type);
    if (kind == EXPR_COMPLEMENT && type_is_complex(type))
      report_extension(parser, loc, "ISO C does not support '~' for complex conjugation");
    if (kind == EXPR_ADD) return make_cast(parser, value, type, loc);
    value = convert(parser, value, type);
  }
  if (expr_is_number(value)) return fold_unary(parser, kind, value, type, loc);
  return unary_node(parser, kind, type, value, loc);
}

// ---- Binary operators

typedef struct {
  Parser *parser;
  ExprKind kind;
  SourceLoc loc;
  const Expr *left;
  const Expr *right;
} Operation;

static const Expr *refuse_operands(const Operation *operation) {
  Parser *parser = operation->parser;
  const Type *left = operation->left->type;
  const Type *right = operation->right->type;
  if (type_is_error(left) || type_is_error(right)) return error_node(parser);
  if (type_is_void(left) || type_is_void(right))
    return invalid(parser, operation->loc, "void value not ignored as it ought to be");
  return invalid(parser, operation->loc, "invalid operands to binary %s (have %s and %s)",
                 operator_spelling(operation->kind), quoted_type(parser, unqualified(parser, left)),
                 quoted_type(parser, unqualified(parser, right)));
}

// The operands are converted already.
static inline const Expr *combine(Parser *parser, ExprKind kind, const Type *type, const Expr *left,
                                  const Expr *right, SourceLoc loc) {
  if (UNLIKELY(left->kind >= EXPR_INTEGER) && expr_is_number(left) && expr_is_number(right)) {
    const Expr *folded = fold_binary(parser, kind, left, right, type, loc);
    if (folded) return folded;
  }
  return binary_node(parser, kind, type, left, right, loc);
}

static const Expr *integer_operation(Parser *parser, ExprKind kind, const Expr *left,
                                     const Expr *right, SourceLoc loc) {
  if (is_shift(kind)) {
    const Type *type = promoted_type(parser, left->type);
    if (right->kind == EXPR_INTEGER && integer_value(right) >= type->width)
      warn_shift_count(parser, kind, right, loc);
    return combine(parser, kind, type, convert(parser, left, type), promote(parser, right), loc);
  }
  const Type *type = common_type(parser, left->type, right->type);
  if (is_comparison(kind)) {
    if (UNLIKELY(wants_comparison_checks(parser)))
      warn_comparison(parser, kind, left, right, type, loc);
  } else if ((kind == EXPR_DIV || kind == EXPR_REM) && expr_is_zero(right) &&
             !parser->unevaluated) {
    report_warning(parser, WARN_DIV_BY_ZERO, loc, "division by zero");
  } else if (kind == EXPR_DIV && (left->flags & right->flags & EXPR_SIZEOF)) {
    warn_size_division(parser, left, right, loc);
  }
  return combine(parser, kind, is_comparison(kind) ? int_type(parser) : type,
                 convert(parser, left, type), convert(parser, right, type), loc);
}

static const Expr *floating_operation(const Operation *operation) {
  Parser *parser = operation->parser;
  ExprKind kind = operation->kind;
  const Type *type = common_type(parser, operation->left->type, operation->right->type);
  const Type *left_type = type;
  const Type *right_type = type;
  if (needs_integers(kind)) return refuse_operands(operation);
  if (type_is_complex(type) && !is_equality(kind)) {
    if (is_comparison(kind)) return refuse_operands(operation);
    // Making a real operand complex would turn infinities into NaNs, and lose the sign of a zero.
    if (!type_is_complex(operation->left->type) && kind != EXPR_DIV) left_type = type->base;
    if (!type_is_complex(operation->right->type)) right_type = type->base;
  }
  return combine(parser, kind, is_comparison(kind) ? int_type(parser) : type,
                 convert(parser, operation->left, left_type),
                 convert(parser, operation->right, right_type), operation->loc);
}

// ---- Pointers

static void warn_function_and_void(Parser *parser, const Expr *a, const Expr *b, SourceLoc loc) {
  if (type_is_pointer(a->type) && type_is_pointer(b->type) && !is_null_pointer_constant(a) &&
      !is_null_pointer_constant(b))
    check_pointees(parser, a->type->base, b->type->base, loc);
}

static bool check_stride(Parser *parser, const Type *pointee, SourceLoc loc) {
  if (LIKELY(pointee->is_complete)) return true;
  if (type_is_void(pointee) || type_is_function(pointee)) {
    if (!parser->extensions)
      report_violation(parser, WARN_POINTER_ARITH, loc, "pointer %s used in arithmetic",
                       type_is_void(pointee) ? "of type 'void *'" : "to a function");
    return true;
  }
  report_error(parser, loc, "invalid use of undefined type %s", quoted_type(parser, pointee));
  return false;
}

static const Expr *as_bytes(Parser *parser, const Expr *pointer) {
  return convert_exactly(parser, pointer, pointer_to(parser, basic_type(parser, TYPE_CHAR)));
}

static const Expr *signed_size(Parser *parser, const Type *type, SourceLoc loc) {
  return convert(parser, size_of(parser, type, loc), parser->types.ptrdiff);
}

static const Expr *offset_pointer(Parser *parser, ExprKind kind, const Expr *pointer,
                                  const Expr *count, SourceLoc loc) {
  const Type *type = unqualified(parser, pointer->type);
  const Type *pointee = type->base;
  if (!check_stride(parser, pointee, loc)) return error_node(parser);
  count = convert(parser, count, parser->types.ptrdiff);
  if (UNLIKELY(pointee->is_variable_size)) {
    const Expr *bytes =
        binary_operation(parser, EXPR_MUL, count, signed_size(parser, pointee, loc), loc);
    const Expr *sum = offset_pointer(parser, kind, as_bytes(parser, pointer), bytes, loc);
    return convert_exactly(parser, sum, type);
  }
  if (pointer->kind == EXPR_INTEGER && count->kind == EXPR_INTEGER) {
    Wide bytes = integer_value(count) * pointee->size;
    Wide address = integer_value(pointer) + (kind == EXPR_ADD ? bytes : -bytes);
    return flagged(integer_node(parser, type, address, loc), EXPR_NOT_STRICTLY_CONSTANT);
  }
  return binary_node(parser, kind == EXPR_ADD ? EXPR_POINTER_ADD : EXPR_POINTER_SUB, type, pointer,
                     count, loc);
}

static const Expr *subtract_pointers(const Operation *operation) {
  Parser *parser = operation->parser;
  SourceLoc loc = operation->loc;
  const Expr *left = operation->left;
  const Expr *right = operation->right;
  const Type *pointee = left->type->base;
  const Type *other = right->type->base;
  if (!pointees_match(pointee, other)) return refuse_operands(operation);
  if (!check_stride(parser, other->is_complete ? pointee : other, loc)) return error_node(parser);
  if (pointee->is_variable_size) {
    const Expr *bytes =
        binary_operation(parser, EXPR_SUB, as_bytes(parser, left), as_bytes(parser, right), loc);
    return binary_operation(parser, EXPR_DIV, bytes, signed_size(parser, pointee, loc), loc);
  }
  if (!pointee->size) return invalid(parser, loc, "arithmetic on pointer to an empty aggregate");
  const Expr *difference =
      binary_node(parser, EXPR_POINTER_DIFFERENCE, parser->types.ptrdiff, left, right, loc);
  if (left->kind != EXPR_INTEGER || right->kind != EXPR_INTEGER) return difference;
  return flagged(integer_constant(parser, difference), EXPR_NOT_STRICTLY_CONSTANT);
}

static bool is_pointer_like(const Type *type) {
  return type_is_pointer(type) || type->kind == TYPE_NULLPTR;
}

static void warn_unportable_comparison(const Operation *operation) {
  Parser *parser = operation->parser;
  const Type *a = operation->left->type;
  if (is_equality(operation->kind))
    warn_function_and_void(parser, operation->left, operation->right, operation->loc);
  else if (is_null_pointer_constant(operation->left) || is_null_pointer_constant(operation->right))
    report_extension(parser, operation->loc, "ordered comparison of pointer with null pointer");
  else if (type_is_pointer(a) && type_is_function(a->base))
    report_extension(parser, operation->loc,
                     "ISO C forbids ordered comparisons of pointers to functions");
}

static const Expr *compare_pointers(const Operation *operation) {
  Parser *parser = operation->parser;
  SourceLoc loc = operation->loc;
  const Expr *left = operation->left;
  const Expr *right = operation->right;
  const Expr **other = type_is_pointer(left->type) ? &right : &left;
  const Type *type = other == &right ? left->type : right->type;
  if (type_is_pointer(left->type) && type_is_pointer(right->type)) {
    const Type *a = left->type->base;
    const Type *b = right->type->base;
    bool has_void = (type_is_void(a) || type_is_void(b)) && is_equality(operation->kind);
    if (!has_void && !pointees_match(a, b))
      report_violation(parser, WARN_COMPARE_DISTINCT_POINTER_TYPES, loc,
                       "comparison of distinct pointer types lacks a cast");
  } else if (type_is_integer(left->type) || type_is_integer(right->type)) {
    other = type_is_integer(left->type) ? &left : &right;
    type = other == &right ? left->type : right->type;
    if (!is_null_pointer_constant(*other))
      report_violation(parser, WARN_ALWAYS, loc, "comparison between pointer and integer");
    *other = convert(parser, *other, type);
  } else if (is_pointer_like(type) && is_pointer_like((*other)->type) &&
             is_equality(operation->kind)) {
    *other = convert(parser, *other, type);
  } else {
    return refuse_operands(operation);
  }
  if (UNLIKELY(wants(parser, WARN_PEDANTIC))) warn_unportable_comparison(operation);
  if (UNLIKELY(wants(parser, WARN_ADDRESS))) warn_pointer_comparison(parser, left, right, loc);
  return combine(parser, operation->kind, int_type(parser), left, right, loc);
}

static const Expr *pointer_operation(const Operation *operation) {
  ExprKind kind = operation->kind;
  const Expr *left = operation->left;
  const Expr *right = operation->right;
  if (is_comparison(kind)) return compare_pointers(operation);
  if (kind <= EXPR_SUB && type_is_pointer(left->type) && type_is_integer(right->type))
    return offset_pointer(operation->parser, kind, left, right, operation->loc);
  if (kind == EXPR_ADD && type_is_pointer(right->type) && type_is_integer(left->type))
    return offset_pointer(operation->parser, kind, right, left, operation->loc);
  if (kind == EXPR_SUB && type_is_pointer(left->type) && type_is_pointer(right->type))
    return subtract_pointers(operation);
  return refuse_operands(operation);
}

// ---- Vectors

static bool survives_as_lane(Parser *parser, const Expr *scalar, const Type *lane) {
  const Type *type = scalar->type;
  if (type_is_integer(lane) && !type_is_integer(type)) return false;
  if (scalar->kind == EXPR_INTEGER && type_is_integer(lane))
    return integer_fits(scalar,
                        integer_of_size(parser, lane->size, !integer_is_negative(scalar))) ||
           type->size <= lane->size;
  if (!expr_is_number(scalar))
    return type->size < lane->size ||
           (type->size == lane->size && type_is_integer(type) == type_is_integer(lane));
  const Expr *back = fold_cast(parser, fold_cast(parser, scalar, lane), type);
  return constant_truth(
      fold_binary(parser, EXPR_EQUAL, back, scalar, int_type(parser), scalar->loc));
}

static const Expr *splat(Parser *parser, const Expr *scalar, const Type *vector, SourceLoc loc) {
  if (!survives_as_lane(parser, scalar, vector->base))
    return invalid(parser, loc, "conversion of scalar %s to vector %s involves truncation",
                   quoted_type(parser, scalar->type), quoted_type(parser, vector));
  return unary_node(parser, EXPR_SPLAT, vector, convert(parser, scalar, vector->base), loc);
}

static bool have_same_lanes(const Type *a, const Type *b) {
  return a->length == b->length && a->base->machine_type == b->base->machine_type;
}

static const Expr *vector_operation(const Operation *operation) {
  Parser *parser = operation->parser;
  ExprKind kind = operation->kind;
  SourceLoc loc = operation->loc;
  const Expr *left = operation->left;
  const Expr *right = operation->right;
  bool left_leads = type_is_vector(left->type) &&
                    !(left->type->is_lane_mask && type_is_vector(right->type) && !is_shift(kind));
  const Type *type = unqualified(parser, left_leads ? left->type : right->type);
  const Expr **other = left_leads ? &right : &left;
  const Type *other_type = (*other)->type;
  if (needs_integers(kind) && !type_is_integer(type->base)) return refuse_operands(operation);
  if (type_is_vector(other_type)) {
    if (!have_same_lanes(type, other_type)) return refuse_operands(operation);
    // As with scalars, a comparison is unsigned if either side is.
    if (is_comparison(kind) && other_type->base->is_unsigned) {
      type = other_type->plain;
      other = left_leads ? &left : &right;
    }
    if ((*other)->type->plain != type->plain)
      *other = unary_node(parser, EXPR_BITCAST, type, *other, loc);
  } else if (is_shift(kind) && left_leads && type_is_integer(other_type)) {
    right = promote(parser, right);
  } else if (other_type->kind < TYPE_COMPLEX) {
    *other = splat(parser, *other, type, loc);
    if (expr_is_error(*other)) return *other;
  } else {
    return refuse_operands(operation);
  }
  if (is_comparison(kind)) type = lane_mask_of(parser, type);
  return binary_node(parser, kind, type, left, right, loc);
}

const Expr *binary_operation(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                             SourceLoc loc) {
  left = value_of(parser, left);
  right = value_of(parser, right);
  TypeKind highest = MAX(left->type->kind, right->type->kind);
  if (LIKELY(highest <= TYPE_BIT_INT)) return integer_operation(parser, kind, left, right, loc);
  const Operation operation = {parser, kind, loc, left, right};
  if (highest <= TYPE_COMPLEX) return floating_operation(&operation);
  if (highest <= TYPE_NULLPTR) return pointer_operation(&operation);
  return highest == TYPE_VECTOR ? vector_operation(&operation) : refuse_operands(&operation);
}

// ---- Operators that sequence their operands

// The operands are tests already.
const Expr *make_logical(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                         SourceLoc loc) {
  if (expr_is_error(left) || expr_is_error(right)) return error_node(parser);
  int truth = constant_truth(left);
  if (truth == (kind == EXPR_LOGICAL_AND)) truth = constant_truth(right);
  if (truth < 0) return binary_node(parser, kind, int_type(parser), left, right, loc);
  unsigned flags = (left->flags | right->flags) & EXPR_NOT_STRICTLY_CONSTANT;
  return flagged(int_constant(parser, truth, loc),
                 right->kind == EXPR_INTEGER ? flags : EXPR_NOT_STRICTLY_CONSTANT);
}

const Expr *make_comma(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc) {
  if (UNLIKELY(wants(parser, WARN_UNUSED_VALUE))) warn_unused_operand(parser, left, loc);
  right = value_of(parser, right);
  if (expr_is_error(right)) return right;
  return binary_node(parser, EXPR_COMMA, unqualified(parser, right->type), value_of(parser, left),
                     right, loc);
}

static const Type *common_pointer_type(Parser *parser, const Expr *first, const Expr *second,
                                       SourceLoc loc) {
  const Type *a = first->type->base;
  const Type *b = second->type->base;
  const Type *pointee = void_type(parser);
  if (a == b || is_null_pointer_constant(second)) return first->type;
  if (is_null_pointer_constant(first)) return second->type;
  if (pointees_match(a, b))
    pointee = composite_type(parser, a, b);
  else if (!type_is_void(a) && !type_is_void(b))
    report_violation(parser, WARN_ALWAYS, loc, "pointer type mismatch in conditional expression");
  check_pointees(parser, a, b, loc);
  unsigned qualifiers = a->qualifiers | b->qualifiers;
  if (type_is_void(pointee)) qualifiers &= ~QUALIFIER_ATOMIC;
  return pointer_to(parser, qualified(parser, pointee, qualifiers));
}

// Returns NULL if the two have none.
static const Type *conditional_type(Parser *parser, const Expr *first, const Expr *second,
                                    SourceLoc loc) {
  const Type *a = first->type;
  const Type *b = second->type;
  if (type_is_arithmetic(a) && type_is_arithmetic(b)) return common_type(parser, a, b);
  if (type_is_pointer(a) && type_is_pointer(b))
    return common_pointer_type(parser, first, second, loc);
  if (a->plain == b->plain) return a;
  if (type_is_void(a) || type_is_void(b)) {
    report_extension(parser, loc, "ISO C forbids conditional expr with only one void side");
    return void_type(parser);
  }
  if (type_is_vector(a) && type_is_vector(b))
    return vectors_are_interchangeable(parser, a, b) ? (a->is_lane_mask ? b : a) : NULL;
  if (!type_is_pointer(a) && is_pointer_like(b) && (type_is_pointer(b) || type_is_integer(a)))
    return conditional_type(parser, second, first, loc);
  if (!is_pointer_like(a) || (!type_is_integer(b) && b->kind != TYPE_NULLPTR)) return NULL;
  if (type_is_integer(b) && !is_null_pointer_constant(second))
    report_violation(parser, WARN_ALWAYS, loc,
                     "pointer/integer type mismatch in conditional expression");
  return a;
}

static const Expr *convert_arm(Parser *parser, const Expr *arm, const Type *type) {
  if (type_is_vector(type) && arm->type->plain != type->plain)
    return unary_node(parser, EXPR_BITCAST, type, arm, arm->loc);
  return convert(parser, arm, type);
}

// `condition` is a test already, and `then` may be NULL.
const Expr *make_conditional(Parser *parser, const Expr *condition, const Expr *then,
                             const Expr *otherwise, SourceLoc loc) {
  const Expr *first = then ? value_of(parser, then) : condition;
  otherwise = value_of(parser, otherwise);
  if (expr_is_error(condition) || expr_is_error(first) || expr_is_error(otherwise))
    return error_node(parser);
  const Type *type = conditional_type(parser, first, otherwise, loc);
  if (!type) return invalid(parser, loc, "type mismatch in conditional expression");
  type = unqualified(parser, type);
  int truth = constant_truth(condition);
  if (UNLIKELY(wants(parser, WARN_SIGN_COMPARE)) && truth < 0)
    warn_conditional_signs(parser, first, otherwise, type);
  const Expr *chosen = truth ? first : otherwise;
  if (truth < 0 || !expr_is_number(chosen) || !type_is_scalar(type))
    return conditional_node(parser, type, condition, then ? convert_arm(parser, first, type) : NULL,
                            convert_arm(parser, otherwise, type), loc);
  return flagged(fold_cast(parser, chosen, type), condition->flags & EXPR_NOT_STRICTLY_CONSTANT);
}

// Arithmetic on constants, exactly as the target would do it.
#include "c/expression.h"

static bool is_scalar_number(const Expr *expr) {
  return expr->kind == EXPR_INTEGER || expr->kind == EXPR_REAL;
}

bool expr_is_complex_number(const Expr *expr) {
  return expr->builtin == BUILTIN_COMPLEX && is_scalar_number(expr->arguments[0]) &&
         is_scalar_number(expr->arguments[1]);
}

int number_truth(const Expr *expr) {
  if (expr->kind == EXPR_INTEGER) return !expr_is_zero(expr);
  if (expr->kind == EXPR_REAL) return !real_is_zero(expr->real);
  return constant_truth(expr->arguments[0]) || constant_truth(expr->arguments[1]);
}

bool integer_fits(const Expr *integer, const Type *type) {
  Wide value = integer_value(integer);
  bool would_be_negative = !type->is_unsigned && (__int128)value < 0;
  return wrap_to_type(value, type) == value && would_be_negative == integer_is_negative(integer);
}

// ---- Casts

static const Expr *zero_of(Parser *parser, const Type *type, SourceLoc loc) {
  return fold_cast(parser, int_constant(parser, 0, loc), type);
}

static const Expr *number_part(Parser *parser, const Expr *number, bool is_imaginary) {
  if (type_is_complex(number->type)) return number->arguments[is_imaginary];
  return is_imaginary ? zero_of(parser, number->type, number->loc) : number;
}

static Real as_real(const Expr *number, const Type *type, unsigned *exceptions) {
  RealFormat format = real_format_of(type);
  if (number->kind == EXPR_REAL) return real_convert(format, number->real, exceptions);
  return real_from_integer(format, integer_value(number), !number->type->is_unsigned, exceptions);
}

bool rounds_at_run_time(const Parser *parser) {
  return parser->code->rounding_varies && !parser->needs_constant;
}

bool cast_is_inexact(const Expr *number, const Type *type) {
  if (type_is_complex(type)) type = type->base;
  if (type_is_complex(number->type))
    return cast_is_inexact(number->arguments[0], type) ||
           cast_is_inexact(number->arguments[1], type);
  unsigned exceptions = 0;
  if (type_is_real(type)) as_real(number, type, &exceptions);
  return exceptions & REAL_INEXACT;
}

const Expr *fold_cast(Parser *parser, const Expr *number, const Type *type) {
  SourceLoc loc = number->loc;
  if (type->kind == TYPE_BOOL) return small_integer(parser, type, constant_truth(number), loc);
  if (type_is_complex(type))
    return complex_node(parser, fold_cast(parser, number_part(parser, number, false), type->base),
                        fold_cast(parser, number_part(parser, number, true), type->base), loc);
  number = number_part(parser, number, false);
  if (type_is_real(type)) return real_node(parser, type, as_real(number, type, NULL), number->loc);
  if (number->kind == EXPR_REAL)
    return integer_node(parser, type,
                        real_to_integer(number->real, type->width, !type->is_unsigned, NULL), loc);
  Expr *result = integer_node(parser, type, integer_value(number), loc);
  result->flags = number->flags & EXPR_NOT_STRICTLY_CONSTANT;
  if (!type_is_integer(number->type)) result->flags = EXPR_NOT_STRICTLY_CONSTANT;
  return result;
}

// ---- Integers

static void warn_overflow(Parser *parser, const Expr *result) {
  if (parser->unevaluated || parser->code->wraps_signed) return;
  report_warning(parser, WARN_OVERFLOW, result->loc,
                 "integer overflow in expression of type %s results in '%lld'",
                 quoted_type(parser, result->type), (long long)result->value);
}

static bool holds(ExprKind comparison, RealOrder order) {
  switch (comparison) {
  case EXPR_EQUAL:
    return order == REAL_EQUAL;
  case EXPR_NOT_EQUAL:
    return order != REAL_EQUAL;
  case EXPR_LESS:
    return order == REAL_LESS;
  case EXPR_GREATER:
    return order == REAL_GREATER;
  case EXPR_LESS_EQUAL:
    return order == REAL_LESS || order == REAL_EQUAL;
  default:
    return order == REAL_GREATER || order == REAL_EQUAL;
  }
}

static RealOrder integer_order(Wide a, Wide b, bool is_unsigned) {
  if (a == b) return REAL_EQUAL;
  return (is_unsigned ? a < b : (__int128)a < (__int128)b) ? REAL_LESS : REAL_GREATER;
}

// `b` is not zero.
static Wide divide(ExprKind kind, Wide a, Wide b, bool is_unsigned) {
  if (is_unsigned) return kind == EXPR_DIV ? a / b : a % b;
  if (b == (Wide)-1) return kind == EXPR_DIV ? -a : 0;
  return kind == EXPR_DIV ? (__int128)a / (__int128)b : (__int128)a % (__int128)b;
}

// Like gcc, this shifts out every bit for a count that is too large.
static Wide shift(ExprKind kind, Wide a, Wide count, bool is_unsigned) {
  if (kind == EXPR_SHIFT_LEFT) return count < 128 ? a << count : 0;
  if (is_unsigned) return count < 128 ? a >> count : 0;
  return (__int128)a >> MIN(count, 127);
}

static const Expr *fold_integers(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                                 const Type *type, SourceLoc loc) {
  Wide a = integer_value(left);
  Wide b = integer_value(right);
  bool is_unsigned = left->type->is_unsigned;
  Wide value;
  switch (kind) {
  case EXPR_ADD:
    value = a + b;
    break;
  case EXPR_SUB:
    value = a - b;
    break;
  case EXPR_MUL:
    value = a * b;
    break;
  case EXPR_DIV:
  case EXPR_REM:
    if (!b) return NULL;
    value = divide(kind, a, b, is_unsigned);
    break;
  case EXPR_AND:
    value = a & b;
    break;
  case EXPR_OR:
    value = a | b;
    break;
  case EXPR_XOR:
    value = a ^ b;
    break;
  case EXPR_SHIFT_LEFT:
  case EXPR_SHIFT_RIGHT:
    if (integer_is_negative(right)) return NULL;
    value = shift(kind, a, b, is_unsigned);
    break;
  default:
    value = holds(kind, integer_order(a, b, is_unsigned));
  }
  Expr *result = integer_node(parser, type, value, loc);
  result->flags = (left->flags | right->flags) & EXPR_NOT_STRICTLY_CONSTANT;
  if (kind <= EXPR_DIV && !is_unsigned && integer_value(result) != value)
    warn_overflow(parser, result);
  return result;
}

// ---- Reals

static const Expr *fold_reals(Parser *parser, ExprKind kind, Real a, Real b, const Type *type,
                              SourceLoc loc) {
  unsigned exceptions = 0;
  Real value;
  switch (kind) {
  case EXPR_ADD:
    value = real_add(a, b, &exceptions);
    break;
  case EXPR_SUB:
    value = real_subtract(a, b, &exceptions);
    break;
  case EXPR_MUL:
    value = real_multiply(a, b, &exceptions);
    break;
  case EXPR_DIV:
    value = real_divide(a, b, &exceptions);
    break;
  default:
    return flagged(int_constant(parser, holds(kind, real_compare(a, b)), loc),
                   EXPR_NOT_STRICTLY_CONSTANT);
  }
  // A program may compute 1.0 / 0.0 for the sake of the exception that it raises.
  bool raises = exceptions & (REAL_INVALID | REAL_DIVIDED_BY_ZERO | REAL_OVERFLOW);
  if (raises && !parser->needs_constant) return NULL;
  if (rounds_at_run_time(parser) && real_depends_on_rounding(value, kind <= EXPR_SUB, exceptions))
    return NULL;
  return real_node(parser, type, value, loc);
}

// ---- Complex numbers

typedef struct {
  Parser *parser;
  const Type *type;
  SourceLoc loc;
} PartArithmetic;

// A NULL operand gives a NULL result.
static const Expr *combine(const PartArithmetic *parts, const Expr *a, ExprKind kind,
                           const Expr *b) {
  return a && b ? fold_binary(parts->parser, kind, a, b, parts->type, parts->loc) : NULL;
}

// a * b + c * d, or the same with a minus.
static const Expr *cross(const PartArithmetic *parts, const Expr *a, const Expr *b, ExprKind kind,
                         const Expr *c, const Expr *d) {
  return combine(parts, combine(parts, a, EXPR_MUL, b), kind, combine(parts, c, EXPR_MUL, d));
}

// The textbook formulas are right only for finite parts, and lose least in the widest format.
static bool widen_parts(PartArithmetic *parts, const Expr *operands[4]) {
  if (!type_is_real(parts->type)) return true;
  if (rounds_at_run_time(parts->parser)) return false;
  parts->type = basic_type(parts->parser, TYPE_FLOAT128);
  for (unsigned i = 0; i < 4; i++) {
    if (!real_is_finite(operands[i]->real) && !parts->parser->needs_constant) return false;
    operands[i] = fold_cast(parts->parser, operands[i], parts->type);
  }
  return true;
}

static const Expr *fold_complex(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                                const Type *type, SourceLoc loc) {
  const Expr *x[] = {number_part(parser, left, false), number_part(parser, left, true),
                     number_part(parser, right, false), number_part(parser, right, true)};
  PartArithmetic parts = {parser, x[0]->type, loc};
  bool left_is_real = !type_is_complex(left->type);
  bool right_is_real = !type_is_complex(right->type);
  if (kind >= EXPR_EQUAL) {
    parts.type = type;
    bool is_equal = constant_truth(combine(&parts, x[0], EXPR_EQUAL, x[2])) &&
                    constant_truth(combine(&parts, x[1], EXPR_EQUAL, x[3]));
    return int_constant(parser, is_equal == (kind == EXPR_EQUAL), loc);
  }
  const Expr *real = NULL;
  const Expr *imaginary = NULL;
  if (kind <= EXPR_SUB) {
    real = combine(&parts, x[0], kind, x[2]);
    if (left_is_real)
      imaginary = kind == EXPR_ADD ? x[3] : fold_unary(parser, EXPR_NEGATE, x[3], parts.type, loc);
    else
      imaginary = right_is_real ? x[1] : combine(&parts, x[1], kind, x[3]);
  } else if (left_is_real || right_is_real) {
    real = combine(&parts, x[0], kind, x[2]);
    imaginary = combine(&parts, x[right_is_real], kind, x[2 + left_is_real]);
  } else if (!widen_parts(&parts, x)) {
    return NULL;
  } else if (kind == EXPR_MUL) {
    real = cross(&parts, x[0], x[2], EXPR_SUB, x[1], x[3]);
    imaginary = cross(&parts, x[0], x[3], EXPR_ADD, x[1], x[2]);
  } else {
    const Expr *norm = cross(&parts, x[2], x[2], EXPR_ADD, x[3], x[3]);
    real = combine(&parts, cross(&parts, x[0], x[2], EXPR_ADD, x[1], x[3]), EXPR_DIV, norm);
    imaginary = combine(&parts, cross(&parts, x[1], x[2], EXPR_SUB, x[0], x[3]), EXPR_DIV, norm);
  }
  if (!real || !imaginary) return NULL;
  return fold_cast(parser, complex_node(parser, real, imaginary, loc), type);
}

// ---- Any numbers

const Expr *fold_binary(Parser *parser, ExprKind kind, const Expr *left, const Expr *right,
                        const Type *type, SourceLoc loc) {
  if (left->kind == EXPR_INTEGER && right->kind == EXPR_INTEGER)
    return fold_integers(parser, kind, left, right, type, loc);
  if (left->kind == EXPR_REAL && right->kind == EXPR_REAL)
    return fold_reals(parser, kind, left->real, right->real, type, loc);
  return fold_complex(parser, kind, left, right, type, loc);
}

const Expr *fold_unary(Parser *parser, ExprKind kind, const Expr *number, const Type *type,
                       SourceLoc loc) {
  unsigned flags = number->flags & EXPR_NOT_STRICTLY_CONSTANT;
  if (kind == EXPR_NOT) return flagged(int_constant(parser, !constant_truth(number), loc), flags);
  if (number->kind == EXPR_REAL) return real_node(parser, type, real_negate(number->real), loc);
  if (number->kind == EXPR_INTEGER) {
    Wide value = kind == EXPR_NEGATE ? -integer_value(number) : ~integer_value(number);
    Expr *result = integer_node(parser, type, value, loc);
    if (!type->is_unsigned && integer_value(result) != value) warn_overflow(parser, result);
    return flagged(result, flags);
  }
  const Expr *real = number->arguments[0];
  if (kind == EXPR_NEGATE) real = fold_unary(parser, EXPR_NEGATE, real, type->base, loc);
  return complex_node(parser, real,
                      fold_unary(parser, EXPR_NEGATE, number->arguments[1], type->base, loc), loc);
}

// Conversions: of an operand to a value, by a cast, and as if by assignment.
#include "c/constraint.h"
#include "c/expression.h"
#include "c/initializer.h"
#include "c/warn.h"

// ---- Values

const Expr *narrow_bit_field(Parser *parser, const Expr *value, const Member *bit_field) {
  const Type *declared = bit_field->type;
  unsigned width = bit_field->bit_width;
  unsigned int_width = int_type(parser)->width;
  if (declared->kind < TYPE_INT || declared->kind == TYPE_BIT_INT || width == declared->width)
    return value;
  const Type *type = int_type(parser);
  if (width == int_width || width == 2 * int_width)
    type = integer_of_size(parser, width / 8, declared->is_unsigned);
  else if (width > int_width)
    type = bit_field_value_type(parser, width, declared->is_unsigned);
  return type->kind == declared->kind ? value : convert_exactly(parser, value, type);
}

static const Expr *constexpr_value(Parser *parser, const Expr *expr) {
  const Expr *object = whole_object(expr);
  Constant constant;
  if (object->kind != EXPR_GLOBAL || !object->ref.global->is_constexpr) return expr;
  return evaluate_constant(parser, expr, &constant) && !constant.target ? constant.number : expr;
}

const Expr *adjust_value(Parser *parser, const Expr *expr) {
  const Type *type = expr->type;
  if (type_is_array(type)) return address_as(parser, expr, type->base, expr->loc);
  if (type_is_function(type)) return address_as(parser, expr, type, expr->loc);
  if (type_is_record(type) && !type->is_complete)
    return invalid(parser, expr->loc, "invalid use of undefined type %s",
                   quoted_type(parser, type));
  const Expr *value = parser->has_constexpr ? constexpr_value(parser, expr) : expr;
  return expr_is_bit_field(expr) ? narrow_bit_field(parser, value, expr->member) : value;
}

const Expr *convert_exactly(Parser *parser, const Expr *value, const Type *type) {
  if (expr_is_error(value) || type_is_error(type)) return error_node(parser);
  type = unqualified(parser, type);
  // As in gcc, a pointer's top bit fills a wider integer.
  if (UNLIKELY(type_is_pointer(value->type) && type_is_integer(type) &&
               type->size > value->type->size))
    value = convert_exactly(parser, value, parser->types.ptrdiff);
  if (expr_is_number(value) && type_is_scalar(type) &&
      !(rounds_at_run_time(parser) && cast_is_inexact(value, type)))
    return fold_cast(parser, value, type);
  return unary_node(parser, EXPR_CAST, type, value, value->loc);
}

const Expr *convert_bits(Parser *parser, const Expr *value, const Type *type) {
  const Type *from = value->type;
  if (from->kind < TYPE_BIT_INT && type->kind < TYPE_BIT_INT && from->width == type->width &&
      from->is_unsigned == type->is_unsigned)
    return value;
  return convert_exactly(parser, value, type);
}

bool is_null_pointer_constant(const Expr *expr) {
  const Type *type = expr->type;
  if (!expr_is_zero(expr) || (expr->flags & EXPR_NOT_STRICTLY_CONSTANT)) return false;
  return !type_is_pointer(type) || (type_is_void(type->base) && !type->base->qualifiers);
}

static const Expr *void_misuse(Parser *parser, const Expr *value) {
  return invalid(parser, value->loc, "void value not ignored as it ought to be");
}

const Expr *test_of(Parser *parser, const Expr *expr) {
  const Expr *value = value_of(parser, expr);
  const Type *type = value->type;
  if (LIKELY(type_is_scalar(type))) {
    if (UNLIKELY(wants_test_checks(parser))) warn_test(parser, value);
    return value;
  }
  if (type_is_error(type)) return value;
  if (type_is_void(type)) return void_misuse(parser, value);
  return invalid(parser, value->loc, "used %s where scalar is required",
                 type_is_vector(type)        ? "vector type"
                 : type->kind == TYPE_STRUCT ? "struct type value"
                                             : "union type value");
}

// ---- Casts

static const Expr *cast_to_record(Parser *parser, const Expr *value, const Type *type,
                                  SourceLoc loc) {
  if (value->type->plain == type->plain) {
    report_extension(parser, loc, "ISO C forbids casting nonscalar to the same type");
    return flagged(value, EXPR_NO_LVALUE);
  }
  if (type->kind == TYPE_STRUCT || !type->is_complete)
    return invalid(parser, loc, "conversion to non-scalar type requested");
  report_extension(parser, loc, "ISO C forbids casts to union type");
  for (uint32_t i = 0; i < type->tag->count; i++) {
    const Member *member = &type->tag->members[i];
    if (!member->is_bit_field && types_match_unqualified(member->type, value->type))
      return literal_holding(parser, type, value, loc);
  }
  return invalid(parser, loc, "cast to union type from type not present in union");
}

static const Expr *cast_vector(Parser *parser, const Expr *value, const Type *type, SourceLoc loc) {
  const Type *other = type_is_vector(type) ? value->type : type;
  if (!type_is_vector(other) && !type_is_integer(other))
    return invalid(parser, loc, "cannot convert a value of type %s to %s",
                   quoted_type(parser, value->type), quoted_type(parser, type));
  if (value->type->size != type->size)
    return invalid(parser, loc, "cannot convert a value of type %s to %s which has different size",
                   quoted_type(parser, value->type), quoted_type(parser, type));
  return unary_node(parser, EXPR_BITCAST, type, value, loc);
}

static const Expr *cast_scalar(Parser *parser, const Expr *value, const Type *type, SourceLoc loc) {
  const Type *from = value->type;
  if (type_is_record(from)) {
    if (type_is_pointer(type)) return invalid(parser, loc, "cannot convert to a pointer type");
    return invalid(parser, loc, "aggregate value used where %s was expected",
                   type_is_integer(type) ? "an integer" : "a floating-point");
  }
  if (type->kind == TYPE_NULLPTR && from->kind != TYPE_NULLPTR && !is_null_pointer_constant(value))
    return invalid(parser, loc, "conversion from %s to 'nullptr_t'", quoted_type(parser, from));
  if (type_is_pointer(type) && type_is_arithmetic(from)) {
    if (!type_is_integer(from)) return invalid(parser, loc, "cannot convert to a pointer type");
    if (from->size != type->size && value->kind != EXPR_INTEGER && !expr_is_comparison(value))
      report_warning(parser, WARN_INT_TO_POINTER_CAST, loc,
                     "cast to pointer from integer of different size");
  } else if (type_is_arithmetic(type) && !type_is_arithmetic(from) && type->kind != TYPE_BOOL) {
    if (!type_is_integer(type) || from->kind == TYPE_NULLPTR)
      return invalid(parser, loc, "pointer value used where %s was expected",
                     type_is_integer(type) ? "an integer" : "a floating-point");
    if (from->size != type->size && !type->tag)
      report_warning(parser, WARN_POINTER_TO_INT_CAST, loc,
                     "cast from pointer to integer of different size");
  }
  Expr *result = (Expr *)convert_exactly(parser, value, type);
  result->loc = loc;
  if (!type_is_integer(from) && from->kind > TYPE_COMPLEX && result->kind == EXPR_INTEGER)
    result->flags |= EXPR_NOT_STRICTLY_CONSTANT;
  return result;
}

const Expr *make_cast(Parser *parser, const Expr *operand, const Type *type, SourceLoc loc) {
  const Expr *value = value_of(parser, operand);
  if (expr_is_error(value) || type_is_error(type)) return error_node(parser);
  type = unqualified(parser, type);
  if (type_is_void(type)) return unary_node(parser, EXPR_CAST, type, value, loc);
  if (type_is_array(type)) return invalid(parser, loc, "cast specifies array type");
  if (type_is_function(type)) return invalid(parser, loc, "cast specifies function type");
  if (type_is_void(value->type)) return invalid(parser, loc, "invalid use of void expression");
  if (type_is_record(type)) return cast_to_record(parser, value, type, loc);
  if (!type->is_complete) return invalid(parser, loc, "conversion to incomplete type");
  if (type_is_vector(type) || type_is_vector(value->type))
    return cast_vector(parser, value, type, loc);
  return cast_scalar(parser, value, type, loc);
}

// ---- As if by assignment

typedef struct {
  Parser *parser;
  const Expr *value;
  const Type *type;
  Use use;
} Transfer;

// The start of a message about the transfer, such as "assignment to 'int *' from 'long *'".
static const char *describe(const Transfer *transfer, bool names_source, bool names_target) {
  Parser *parser = transfer->parser;
  Arena *arena = &parser->scratch;
  Use use = transfer->use;
  if (use.kind == USE_ARGUMENT)
    return arena_format(arena, "passing argument %u of '%s'", use.argument, use.function);
  static const char nouns[][16] = {"assignment", "initialization", "return"};
  if (!names_target) return nouns[use.kind];
  const char *target = quoted_type(parser, unqualified(parser, transfer->type));
  const char *source = quoted_type(parser, unqualified(parser, transfer->value->type));
  if (use.kind == USE_RETURN)
    return arena_format(arena, "returning %s from a function with return type %s", source, target);
  return arena_format(arena, "%s %s %s%s%s", nouns[use.kind],
                      use.kind == USE_ASSIGNMENT ? "to" : "of", target,
                      names_source ? " from " : "", names_source ? source : "");
}

static void note_expected(const Transfer *transfer) {
  Parser *parser = transfer->parser;
  if (transfer->use.kind != USE_ARGUMENT) return;
  report_note(parser, transfer->value->loc, "expected %s but argument is of type %s",
              quoted_type(parser, transfer->type),
              quoted_type(parser, unqualified(parser, transfer->value->type)));
}

static void complain(const Transfer *transfer, Warning warning, const char *start,
                     const char *rest) {
  Parser *parser = transfer->parser;
  // A value from a system header's macro, such as NULL, is still the user's to get wrong.
  SourceLoc loc = transfer->value->loc;
  if (is_system_code(parser, loc)) loc = source_use(parser->diag->map, loc);
  report_violation(parser, warning, loc, "%s%s", start, rest);
  note_expected(transfer);
}

static void complain_of_pointers(const Transfer *transfer) {
  Parser *parser = transfer->parser;
  const char *source = quoted_type(parser, unqualified(parser, transfer->value->type));
  const char *rest = " from incompatible pointer type";
  const char *start = describe(transfer, false, true);
  if (transfer->use.kind == USE_RETURN) {
    start = arena_format(&parser->scratch, "returning %s from a function with ", source);
    rest = arena_format(&parser->scratch, "incompatible return type %s",
                        quoted_type(parser, transfer->type));
  } else if (transfer->use.kind != USE_ARGUMENT) {
    rest = arena_format(&parser->scratch, "%s %s", rest, source);
  }
  complain(transfer, WARN_INCOMPATIBLE_POINTER_TYPES, start, rest);
}

static bool differ_only_in_sign(const Type *a, const Type *b) {
  if (!type_is_integer(a) || !type_is_integer(b)) return false;
  if (type_is_character(a)) return type_is_character(b);
  return a->kind > TYPE_UNSIGNED_CHAR && a->kind / 2 == b->kind / 2 && a->kind != b->kind;
}

static void check_pointers(const Transfer *transfer) {
  Parser *parser = transfer->parser;
  const Type *to = transfer->type->base;
  const Type *from = transfer->value->type->base;
  bool has_void = type_is_void(to) || type_is_void(from);
  if (has_void && UNLIKELY(wants(parser, WARN_PEDANTIC)) &&
      !is_null_pointer_constant(transfer->value))
    check_pointees(parser, to, from, transfer->value->loc);
  bool is_match = to->plain == from->plain || has_void || types_match_unqualified(to, from);
  if (!is_match && type_is_vector(to) && type_is_vector(from))
    is_match = vectors_are_interchangeable(parser, to, from);
  if (!has_void && ((to->qualifiers ^ from->qualifiers) & QUALIFIER_ATOMIC)) is_match = false;
  unsigned lost = from->qualifiers & ~to->qualifiers & ~QUALIFIER_ATOMIC;
  if (!is_match && !differ_only_in_sign(to, from)) {
    complain_of_pointers(transfer);
  } else if (lost && !type_is_function(from)) {
    const char *name = lost & QUALIFIER_CONST      ? "const"
                       : lost & QUALIFIER_VOLATILE ? "volatile"
                                                   : "restrict";
    complain(
        transfer, type_is_array(from) ? WARN_DISCARDED_ARRAY_QUALIFIERS : WARN_DISCARDED_QUALIFIERS,
        describe(transfer, false, false),
        arena_format(&parser->scratch, " discards '%s' qualifier from pointer target type", name));
  } else if (!is_match && wants(parser, WARN_POINTER_SIGN)) {
    complain(
        transfer, WARN_POINTER_SIGN,
        arena_format(&parser->scratch, "pointer targets in %s", describe(transfer, true, true)),
        " differ in signedness");
  }
}

static const Expr *refuse(const Transfer *transfer) {
  Parser *parser = transfer->parser;
  SourceLoc loc = transfer->value->loc;
  const char *target = quoted_type(parser, unqualified(parser, transfer->type));
  const char *source = quoted_type(parser, unqualified(parser, transfer->value->type));
  switch (transfer->use.kind) {
  case USE_ASSIGNMENT:
    return invalid(parser, loc, "incompatible types when assigning to type %s from type %s", target,
                   source);
  case USE_INITIALIZER:
    if (type_is_record(transfer->type)) return invalid(parser, loc, "invalid initializer");
    return invalid(parser, loc, "incompatible types when initializing type %s using type %s",
                   target, source);
  case USE_RETURN:
    return invalid(parser, loc, "incompatible types when returning type %s but %s was expected",
                   source, target);
  default:
    report_error(parser, loc, "incompatible type for argument %u of '%s'", transfer->use.argument,
                 transfer->use.function);
    note_expected(transfer);
    return error_node(parser);
  }
}

bool vectors_are_interchangeable(const Parser *parser, const Type *a, const Type *b) {
  if (a->size != b->size) return false;
  if (a->base == b->base || a->is_lane_mask || b->is_lane_mask) return true;
  return parser->options->lax_vector_conversions &&
         type_is_integer(a->base) == type_is_integer(b->base);
}

static bool suits_transparent_member(const Expr *value, const Type *member) {
  const Type *from = value->type;
  if (types_match_unqualified(member, from)) return true;
  if (!type_is_pointer(member)) return false;
  if (!type_is_pointer(from)) return is_null_pointer_constant(value);
  return type_is_void(member->base) || type_is_void(from->base) ||
         types_match_unqualified(member->base, from->base);
}

static const Expr *convert_to_record(const Transfer *transfer) {
  const Expr *value = transfer->value;
  const Type *type = transfer->type;
  if (value->type->plain == type->plain) return value;
  if (!type->is_transparent || transfer->use.kind != USE_ARGUMENT) return refuse(transfer);
  for (uint32_t i = 0; i < type->tag->count; i++) {
    const Type *member = type->tag->members[i].type;
    if (!suits_transparent_member(value, member)) continue;
    return literal_holding(transfer->parser, type->plain, convert(transfer->parser, value, member),
                           value->loc);
  }
  return refuse(transfer);
}

const Expr *convert_checked(Parser *parser, const Expr *value, const Type *type, Use use) {
  const Transfer transfer = {parser, value, type, use};
  const Type *from = value->type;
  if (type_is_pointer(type) && type_is_pointer(from)) {
    check_pointers(&transfer);
    return value;
  }
  if (type_is_arithmetic(type) && type_is_arithmetic(from)) {
    if (value->kind == EXPR_INTEGER && type->width < from->width)
      warn_constant_conversion(parser, value, type);
    return convert(parser, value, type);
  }
  if (type_is_error(type) || type_is_error(from)) return error_node(parser);
  if (type_is_void(from)) return void_misuse(parser, value);
  if (type_is_record(type)) return convert_to_record(&transfer);
  if (type_is_vector(type) && type_is_vector(from) &&
      vectors_are_interchangeable(parser, type, from))
    return type->plain == from->plain ? value : cast_vector(parser, value, type->plain, value->loc);
  if (!type_is_scalar(type) || !type_is_scalar(from)) return refuse(&transfer);

  bool is_null = from->kind == TYPE_NULLPTR || is_null_pointer_constant(value);
  if (type->kind == TYPE_BOOL || (is_null && !type_is_arithmetic(type)))
    return convert(parser, value, type);
  if (type_is_pointer(type) && type_is_integer(from))
    complain(&transfer, WARN_INT_CONVERSION, describe(&transfer, true, true),
             " makes pointer from integer without a cast");
  else if (type_is_integer(type) && type_is_pointer(from))
    complain(&transfer, WARN_INT_CONVERSION, describe(&transfer, true, true),
             " makes integer from pointer without a cast");
  else
    return refuse(&transfer);
  return convert(parser, value, type);
}

// The builtins that take arguments of many types: classification, overflow, shuffles and tgmath.
#include "c/builtin_call.h"
#include "c/expression.h"

// ---- Reals

static const Expr *make_classification(const BuiltinCall *call, Builtin builtin,
                                       const Expr *value) {
  return make_builtin(call->parser, builtin, int_type(call->parser), &value, 1, call->loc);
}

static const Expr *make_real_pair(const BuiltinCall *call) {
  Parser *parser = call->parser;
  const Expr **arguments = call->arguments;
  for (uint32_t i = 0; i < 2; i++)
    if (arguments[i]->type->kind >= TYPE_COMPLEX) return refuse_argument(call, i, "a real number");
  const Type *type = common_type(parser, arguments[0]->type, arguments[1]->type);
  if (!type_is_real(type)) return refuse_argument(call, 0, "a floating-point number");
  const Expr *pair[] = {convert(parser, arguments[0], type), convert(parser, arguments[1], type)};
  if (call->info->form == FORM_COMPARE)
    return binary_operation(parser, call->info->operation, pair[0], pair[1], call->loc);
  return make_builtin(parser, call->info->operation, int_type(parser), pair, 2, call->loc);
}

// (nan, infinite, normal, subnormal, zero, value)
static const Expr *make_fpclassify(const BuiltinCall *call) {
  static const Builtin tests[] = {BUILTIN_ISNAN, BUILTIN_ISINF_SIGN, BUILTIN_ISNORMAL};
  enum { SUBNORMAL = 3, ZERO, VALUE };
  Parser *parser = call->parser;
  const Expr **arguments = call->arguments;
  if (!type_is_real(arguments[VALUE]->type))
    return refuse_argument(call, VALUE, "a floating-point number");
  const Expr *setup = NULL;
  const Expr *value = save_value(parser, arguments[VALUE], &setup);
  const Expr *result =
      make_conditional(parser, value, arguments[SUBNORMAL], arguments[ZERO], call->loc);
  for (int i = COUNT_OF(tests) - 1; i >= 0; i--)
    result = make_conditional(parser, make_classification(call, tests[i], value), arguments[i],
                              result, call->loc);
  return sequence(parser, setup, result);
}

static const Expr *make_complex(const BuiltinCall *call) {
  const Expr **parts = call->arguments;
  if (!type_is_real(parts[0]->type)) return refuse_argument(call, 0, "a floating-point number");
  if (parts[1]->type->plain != parts[0]->type->plain)
    return refuse_argument(call, 1, "of the same type as the first");
  return complex_node(call->parser, parts[0], parts[1], call->loc);
}

// ---- Overflow

static bool is_checkable(const Type *type) {
  return type_is_integer(type) && type->kind != TYPE_BOOL && !type->tag;
}

// Both operands have at most 64 bits, so only a product can be too large for the arithmetic here.
static bool overflows(Builtin builtin, const Expr *left, const Expr *right, const Type *type) {
  Wide a = integer_value(left);
  Wide b = integer_value(right);
  Wide result = builtin == BUILTIN_ADD_OVERFLOW   ? a + b
                : builtin == BUILTIN_SUB_OVERFLOW ? a - b
                                                  : a * b;
  Wide magnitude = (integer_is_negative(left) ? -a : a) * (integer_is_negative(right) ? -b : b);
  if (builtin == BUILTIN_MUL_OVERFLOW && magnitude >> 65) return true;
  return wrap_to_type(result, type) != result;
}

static const Expr *make_overflow_test(const BuiltinCall *call) {
  Parser *parser = call->parser;
  const Expr **arguments = call->arguments;
  const Expr *model = arguments[2];
  const Type *type = model->type->plain;
  if (!is_checkable(type)) return refuse_argument(call, 2, "an integer");
  if (expr_is_bit_field(model))
    type = bit_field_value_type(parser, model->member->bit_width, type->is_unsigned);
  const Type *result_type = basic_type(parser, TYPE_BOOL);
  const Expr *result;
  if (arguments[0]->kind == EXPR_INTEGER && arguments[1]->kind == EXPR_INTEGER &&
      (arguments[0]->type->size | arguments[1]->type->size | type->size) < sizeof(Wide)) {
    bool answer = overflows(call->info->operation, arguments[0], arguments[1], type);
    result = small_integer(parser, result_type, answer, call->loc);
  } else {
    const Expr *place = local_node(parser, local_new(parser, NULL, type, call->loc), call->loc);
    arguments[2] = address_as(parser, place, type, call->loc);
    result = builtin_node(parser, call->info->operation, result_type, arguments, 3, call->loc);
  }
  return sequence(parser, expr_has_effects(model) ? model : NULL, result);
}

static const Expr *make_overflow(const BuiltinCall *call) {
  Parser *parser = call->parser;
  for (uint32_t i = 0; i < 2; i++)
    if (!type_is_integer(call->arguments[i]->type)) return refuse_argument(call, i, "an integer");
  if (call->info->form == FORM_OVERFLOW_P) return make_overflow_test(call);
  const Type *pointer = call->arguments[2]->type;
  if (!type_is_pointer(pointer) || !is_checkable(pointer->base) ||
      (pointer->base->qualifiers & QUALIFIER_CONST))
    return refuse_argument(call, 2, "a pointer to a modifiable integer");
  return builtin_node(parser, call->info->operation, basic_type(parser, TYPE_BOOL), call->arguments,
                      3, call->loc);
}

// ---- Shuffles

static const Expr *make_shuffle(const BuiltinCall *call) {
  const Expr **given = call->arguments;
  uint32_t last = call->count - 1;
  if (call->count > 3) return refuse_argument(call, 3, "absent");
  const Type *type = given[0]->type;
  const Type *mask = given[last]->type;
  if (!type_is_vector(type)) return refuse_argument(call, 0, "a vector");
  if (last == 2 && !types_match_unqualified(type, given[1]->type))
    return refuse_argument(call, 1, "of the same type as the first");
  if (!type_is_vector(mask) || !type_is_integer(mask->base) || mask->length != type->length ||
      mask->size != type->size)
    return refuse_argument(call, last, "an integer vector of the same shape as the first");
  const Expr *arguments[] = {given[0], last == 2 ? given[1] : NULL, given[last]};
  return builtin_node(call->parser, BUILTIN_SHUFFLE, unqualified(call->parser, type), arguments, 3,
                      call->loc);
}

static const Expr *make_shuffle_vector(const BuiltinCall *call) {
  Parser *parser = call->parser;
  const Expr **arguments = call->arguments;
  const Type *a = arguments[0]->type;
  const Type *b = arguments[1]->type;
  if (!type_is_vector(a)) return refuse_argument(call, 0, "a vector");
  if (!type_is_vector(b) || b->base != a->base)
    return refuse_argument(call, 1, "a vector with the same type of lane as the first");
  if (!is_power_of_two(call->count - 2))
    return invalid(parser, call->loc, "'%s' must select a power of two of lanes", call->name);
  for (uint32_t i = 2; i < call->count; i++) {
    const Expr *lane = constant_argument(call, i, -1, a->length + b->length - 1);
    if (!lane) return error_node(parser);
    arguments[i] = lane;
  }
  return builtin_node(parser, BUILTIN_SHUFFLE_VECTOR, vector_of(parser, a->base, call->count - 2),
                      arguments, call->count, call->loc);
}

// ---- tgmath: (functions, arguments)

static const Type *function_type_of(const Expr *pointer) {
  const Type *type = pointer->type;
  bool is_function = type_is_pointer(type) && type_is_function(type->base);
  return is_function && type->base->has_prototype ? type->base : NULL;
}

// A parameter is generic if the functions differ in it.
static bool is_generic_parameter(const BuiltinCall *call, uint32_t function_count, uint32_t index) {
  const Type *first = function_type_of(call->arguments[0])->parameters[index];
  for (uint32_t i = 1; i < function_count; i++)
    if (function_type_of(call->arguments[i])->parameters[index]->plain != first->plain) return true;
  return false;
}

// The function for `wanted`, or else the first that can hold it. NULL if there is none.
static const Expr *choose_function(const BuiltinCall *call, uint32_t function_count,
                                   uint32_t generic, const Type *wanted) {
  const Expr *fallback = NULL;
  int fallback_cost = INT32_MAX;
  for (uint32_t i = 0; i < function_count; i++) {
    const Type *type = function_type_of(call->arguments[i])->parameters[generic];
    if (type_is_complex(wanted) && !type_is_complex(type)) continue;
    int excess = part_type(type)->machine_type - part_type(wanted)->machine_type;
    int cost = 4 * excess + 2 * (part_type(type)->kind != part_type(wanted)->kind) +
               (type_is_complex(type) != type_is_complex(wanted));
    if (excess < 0 || cost >= fallback_cost) continue;
    fallback = call->arguments[i];
    fallback_cost = cost;
  }
  return fallback;
}

static const Expr *make_tgmath(const BuiltinCall *call) {
  Parser *parser = call->parser;
  const Type *first = function_type_of(call->arguments[0]);
  if (!first || !first->parameter_count || first->parameter_count + 2 > call->count)
    return refuse_argument(call, 0, "a function that the last arguments are for");
  uint32_t count = first->parameter_count;
  uint32_t function_count = call->count - count;
  for (uint32_t i = 1; i < function_count; i++) {
    const Type *type = function_type_of(call->arguments[i]);
    if (!type || type->parameter_count != count)
      return refuse_argument(call, i, "a function with as many parameters as the first");
  }
  const Expr **arguments = call->arguments + function_count;
  const Type *wanted = NULL;
  uint32_t generic = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (!type_is_arithmetic(first->parameters[i]) || !is_generic_parameter(call, function_count, i))
      continue;
    const Type *type = arguments[i]->type->plain;
    if (!type_is_arithmetic(type)) return refuse_argument(call, function_count + i, "a number");
    if (type_is_integer(part_type(type)))
      type = common_type(parser, type, basic_type(parser, TYPE_DOUBLE));
    wanted = wanted ? common_type(parser, wanted, type) : type;
    generic = i;
  }
  const Expr *function = wanted ? choose_function(call, function_count, generic, wanted) : NULL;
  if (!function) return invalid(parser, call->loc, "no matching function for type-generic call");
  return call_expression(parser, function, arguments, count);
}

const Expr *make_generic_builtin(const BuiltinCall *call) {
  switch (call->info->form) {
  case FORM_CLASSIFY:
    if (!type_is_real(call->arguments[0]->type))
      return refuse_argument(call, 0, "a floating-point number");
    return make_classification(call, call->info->operation, call->arguments[0]);
  case FORM_REAL_PAIR:
  case FORM_COMPARE:
    return make_real_pair(call);
  case FORM_FPCLASSIFY:
    return make_fpclassify(call);
  case FORM_COMPLEX:
    return make_complex(call);
  case FORM_OVERFLOW:
  case FORM_OVERFLOW_P:
    return make_overflow(call);
  case FORM_SHUFFLE:
    return make_shuffle(call);
  case FORM_SHUFFLE_VECTOR:
    return make_shuffle_vector(call);
  default:
    return make_tgmath(call);
  }
}

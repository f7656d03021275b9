// The __atomic and __sync builtins, brought down to a few operations on integers and pointers.
//
// An object of any other size than 1, 2, 4, 8 or 16 bytes is left to the atomic library.
#include "c/builtin_call.h"
#include "c/expression.h"

static const Expr *convert_argument(const BuiltinCall *call, uint32_t index, const Type *type) {
  Use use = {USE_ARGUMENT, index + 1, call->name};
  return convert_for(call->parser, call->arguments[index], type, use);
}

static const Expr *order_argument(const BuiltinCall *call, uint32_t index) {
  return convert_argument(call, index, int_type(call->parser));
}

// Adding to a pointer counts in bytes here, so any integer will do for one.
static const Expr *operand_argument(const BuiltinCall *call, uint32_t index, const Type *type) {
  const Expr *value = call->arguments[index];
  if (!type_is_scalar(value->type)) return refuse_argument(call, index, "an integer or a pointer");
  return convert(call->parser, value, type);
}

static const Expr *atomic_node(const BuiltinCall *call, Builtin builtin, const Type *type,
                               const Expr *const *arguments, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (expr_is_error(arguments[i])) return arguments[i];
  if (builtin == BUILTIN_ATOMIC_STORE) type = void_type(call->parser);
  if (builtin == BUILTIN_ATOMIC_COMPARE_EXCHANGE) type = basic_type(call->parser, TYPE_BOOL);
  BuiltinForm form = call->info->form;
  return flagged(builtin_node(call->parser, builtin, type, arguments, count, call->loc),
                 form == FORM_ATOMIC_FETCH || form == FORM_SYNC_FETCH ? EXPR_YIELDS_OLD : 0);
}

// ---- Operands by value

// One order that is as strong as those for success and for failure. A strong exchange does for a
// weak one, so the argument before them is not needed.
static const Expr *exchange_order(const BuiltinCall *call) {
  const Expr *success = order_argument(call, call->count - 2);
  const Expr *failure = order_argument(call, call->count - 1);
  if (success->kind != EXPR_INTEGER || failure->kind != EXPR_INTEGER) {
    const Expr *strongest = int_constant(call->parser, ORDER_SEQ_CST, call->loc);
    return sequence(call->parser, sequence(call->parser, success, failure), strongest);
  }
  if (success->value == ORDER_RELEASE && failure->value && failure->value < ORDER_RELEASE)
    return int_constant(call->parser, ORDER_ACQ_REL, call->loc);
  return success->value >= failure->value ? success : failure;
}

static const Expr *make_direct(const BuiltinCall *call, const Type *type) {
  Builtin builtin = call->info->operation;
  const Expr *arguments[4] = {call->arguments[0]};
  uint32_t count = 1;
  if (builtin == BUILTIN_ATOMIC_COMPARE_EXCHANGE) {
    if (!type_is_pointer(call->arguments[1]->type)) return refuse_argument(call, 1, "a pointer");
    arguments[count++] = convert(call->parser, call->arguments[1], pointer_to(call->parser, type));
  }
  if (builtin != BUILTIN_ATOMIC_LOAD) {
    arguments[count] = operand_argument(call, count, type);
    count++;
  }
  arguments[count] = builtin == BUILTIN_ATOMIC_COMPARE_EXCHANGE ? exchange_order(call)
                                                                : order_argument(call, count);
  return atomic_node(call, builtin, type, arguments, count + 1);
}

static const Expr *make_sync(const BuiltinCall *call, const Type *type) {
  Parser *parser = call->parser;
  bool is_release = call->info->operation == BUILTIN_ATOMIC_STORE;
  const Expr *arguments[] = {
      call->arguments[0],
      is_release ? small_integer(parser, type, 0, call->loc) : operand_argument(call, 1, type),
      int_constant(parser, is_release ? ORDER_RELEASE : ORDER_FULL_BARRIER, call->loc)};
  return atomic_node(call, call->info->operation, type, arguments, COUNT_OF(arguments));
}

static const Expr *make_sync_compare(const BuiltinCall *call, const Type *type) {
  Parser *parser = call->parser;
  bool gives_bool = call->info->operation;
  const Expr *setup = NULL;
  const Expr *expected = operand_argument(call, 1, type);
  if (gives_bool) expected = save_value(parser, expected, &setup);
  const Expr *arguments[] = {call->arguments[0], expected, operand_argument(call, 2, type),
                             int_constant(parser, ORDER_FULL_BARRIER, call->loc)};
  const Expr *old = atomic_node(call, BUILTIN_ATOMIC_COMPARE_SWAP, type, arguments, 4);
  if (!gives_bool) return old;
  const Expr *is_equal = binary_operation(parser, EXPR_EQUAL, old, expected, call->loc);
  return sequence(parser, setup, convert(parser, is_equal, basic_type(parser, TYPE_BOOL)));
}

static const Expr *make_flag_operation(const BuiltinCall *call) {
  Parser *parser = call->parser;
  const Type *byte = basic_type(parser, TYPE_UNSIGNED_CHAR);
  bool sets = call->info->operation == BUILTIN_ATOMIC_EXCHANGE;
  const Expr *arguments[] = {convert(parser, call->arguments[0], pointer_to(parser, byte)),
                             small_integer(parser, byte, sets, call->loc), order_argument(call, 1)};
  const Expr *result = atomic_node(call, call->info->operation, byte, arguments, 3);
  return sets ? convert(parser, result, basic_type(parser, TYPE_BOOL)) : result;
}

// ---- Operands by address

// The library takes the size first, and has no use for the `weak` of an exchange.
static const Expr *call_atomic_library(const BuiltinCall *call, uint32_t pointer_count,
                                       uint64_t size) {
  Parser *parser = call->parser;
  bool compares = call->info->operation == BUILTIN_ATOMIC_COMPARE_EXCHANGE;
  const Expr *arguments[6] = {size_constant(parser, size, call->loc)};
  uint32_t count = 1;
  for (uint32_t i = 0; i < call->count; i++)
    if (!compares || i != pointer_count)
      arguments[count++] = i < pointer_count ? call->arguments[i] : order_argument(call, i);
  return call_runtime(parser, call->info->name,
                      basic_type(parser, compares ? TYPE_BOOL : TYPE_VOID), arguments, count,
                      call->loc);
}

static const Expr *make_indirect(const BuiltinCall *call, const Type *object) {
  Parser *parser = call->parser;
  Builtin builtin = call->info->operation;
  const Expr **arguments = call->arguments;
  uint32_t pointer_count = builtin >= BUILTIN_ATOMIC_EXCHANGE ? 3 : 2;
  for (uint32_t i = 0; i < pointer_count; i++) {
    const Type *type = arguments[i]->type;
    if (!type_is_pointer(type) || !type->base->is_complete || !object->size ||
        type->base->size != object->size)
      return refuse_argument(call, i, "a pointer to a complete type of the same size as the first");
  }
  const Type *integer = integer_of_size(parser, object->size, true);
  if (!integer) return call_atomic_library(call, pointer_count, object->size);

  // The bytes of the operands move as integers, whatever their types and alignments are.
  Type *bytes = type_copy(parser, integer);
  bytes->may_alias = true;
  bytes->alignment_log2 = 0;
  for (uint32_t i = 0; i < pointer_count; i++)
    arguments[i] = convert(parser, arguments[i], pointer_to(parser, i ? bytes : integer));
  const Expr *result_place = NULL;
  if (builtin == BUILTIN_ATOMIC_LOAD || builtin == BUILTIN_ATOMIC_EXCHANGE) {
    result_place = make_dereference(parser, arguments[--pointer_count], call->loc);
    arguments[pointer_count] = arguments[pointer_count + 1];
  }
  if (builtin != BUILTIN_ATOMIC_LOAD)
    arguments[pointer_count - 1] =
        make_dereference(parser, arguments[pointer_count - 1], call->loc);
  const Expr *result = make_direct(call, bytes);
  if (!result_place) return result;
  return convert(parser, make_assignment(parser, result_place, result, call->loc),
                 void_type(parser));
}

// ---- Questions

static const Expr *make_lock_free_test(const BuiltinCall *call) {
  Parser *parser = call->parser;
  const Type *result = basic_type(parser, TYPE_BOOL);
  const Expr *size = integer_constant(parser, call->arguments[0]);
  if (!size && call->info->operation) return refuse_argument(call, 0, "a constant");
  bool is_free = size && is_power_of_two(size->value) && (uint64_t)size->value <= sizeof(int64_t);
  if (is_free || call->info->operation) return small_integer(parser, result, is_free, call->loc);
  const Expr *arguments[] = {convert_argument(call, 0, parser->types.size),
                             operand_argument(call, 1, parser->types.void_pointer)};
  return call_runtime(parser, call->info->name, result, arguments, 2, call->loc);
}

const Expr *make_atomic_builtin(const BuiltinCall *call) {
  Parser *parser = call->parser;
  BuiltinForm form = call->info->form;
  if (form == FORM_ATOMIC_LOCK_FREE) return make_lock_free_test(call);
  if (form == FORM_SYNC && call->info->operation == BUILTIN_THREAD_FENCE) {
    const Expr *order = int_constant(parser, ORDER_SEQ_CST, call->loc);
    return atomic_node(call, BUILTIN_THREAD_FENCE, void_type(parser), &order, 1);
  }
  if (!type_is_pointer(call->arguments[0]->type)) return refuse_argument(call, 0, "a pointer");
  const Type *type = unqualified(parser, call->arguments[0]->type->base);
  if (form == FORM_ATOMIC_FLAG) return make_flag_operation(call);
  if (form == FORM_ATOMIC_INDIRECT) return make_indirect(call, type);
  if (!type_is_integer(type) && !type_is_pointer(type))
    return refuse_argument(call, 0, "a pointer to an integer or to a pointer");
  if (form == FORM_SYNC_COMPARE) return make_sync_compare(call, type);
  return form >= FORM_SYNC ? make_sync(call, type) : make_direct(call, type);
}

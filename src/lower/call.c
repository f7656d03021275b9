// Calls: evaluating the arguments, then passing them as the target's convention says.
#include "lower/lowering.h"

// A call with its operands computed.
typedef struct {
  IrSignature *signature;
  IrValue callee;
  const Type *result; // NULL or void for none
  IrValue destination;
  const Operand *arguments;
  uint32_t count;
  uint32_t named_count;
} Call;

enum { FEW_ARGUMENTS = 8 };

_Static_assert((int)FUNCTION_NO_RETURN == IR_NO_RETURN && (int)FUNCTION_LIBRARY == IR_LIBRARY,
               "the parser's traits and the IR's attributes are in the same order");

uint32_t attributes_of(uint32_t traits) { return traits & (2 * FUNCTION_LIBRARY - 1); }

// Makes the signature's parts, and a value for each after the callee's.
static void pass_arguments(Lowering *lower, const Call *call, IrValue *values) {
  AbiSignature *abi = &call->signature->abi;
  for (uint32_t i = 0; i < call->count; i++) {
    uint32_t first = abi->parameter_count;
    if (add_word_parameter(lower, abi, call->arguments[i].type)) {
      values[1 + first] = call->arguments[i].value;
      continue;
    }
    AbiPassing passing = add_parameter(lower, abi, call->arguments[i].type, i < call->named_count);
    split_value(lower, call->arguments[i], passing, abi->parameters + first, values + 1 + first);
  }
}

static IrValue emit_call(Lowering *lower, Call *call) {
  AbiSignature *abi = &call->signature->abi;
  AbiPart few_parts[FEW_ARGUMENTS * ABI_MOST_PIECES + 1];
  IrValue few_values[COUNT_OF(few_parts) + 1];
  size_t most = (size_t)call->count * ABI_MOST_PIECES + 2;
  bool is_few = call->count <= FEW_ARGUMENTS;
  abi->parameters = is_few ? few_parts : arena_alloc(lower->arena, most * sizeof(AbiPart));
  IrValue *values = is_few ? few_values : arena_alloc(lower->arena, most * sizeof(IrValue));
  values[0] = call->callee;

  bool has_result = call->result && call->result->kind != TYPE_VOID;
  AbiPassing passing = has_result ? add_result(lower, abi, call->result) : (AbiPassing){0};
  if (passing.way == ABI_BY_REFERENCE) {
    values[1] = call->destination ? call->destination : new_temporary(lower, call->result);
    // Even a const function writes its result.
    call->signature->attributes &= ~(IR_READS_NOTHING | IR_WRITES_NOTHING);
  }
  pass_arguments(lower, call, values);
  if (is_few)
    abi->parameters = arena_copy(lower->arena, few_parts, abi->parameter_count * sizeof(AbiPart));

  IrValue inst = ir_call(&lower->builder, call->signature, values);
  IrValue parts[ABI_MOST_RESULTS] = {0};
  for (uint32_t i = 0; passing.way != ABI_BY_REFERENCE && i < abi->result_count; i++)
    parts[i] = ir_result(&lower->builder, abi->results[i].type, inst, i);
  if (UNLIKELY(lower->guard) && ir_may_throw(call->signature)) guard_call(lower, inst);
  if (call->signature->attributes & IR_NO_RETURN)
    ir_append(&lower->builder, (IrInst){.op = IR_UNREACHABLE});
  if (!has_result) return 0;
  if (passing.way == ABI_BY_REFERENCE) return value_at(lower, values[1], call->result);
  return join_value(lower, call->result, passing, parts, call->destination);
}

IrValue call_support_function(Lowering *lower, const char *name, const Type *result,
                              const Operand *arguments, uint32_t count) {
  Call call = {.signature = ARENA_NEW(lower->arena, IrSignature),
               .callee = ir_support_function(lower->function, name),
               .result = result,
               .arguments = arguments,
               .count = count,
               .named_count = count};
  return emit_call(lower, &call);
}

// Returns `count` if none has any.
static uint32_t first_with_effects(const Expr *const *arguments, uint32_t count) {
  uint32_t index = 0;
  while (index < count && !has_effects(arguments[index])) index++;
  return index;
}

// As with gcc, the callee comes first and the arguments go from right to left. Returns the callee,
// or 0 if it can be left until the call.
static IrValue evaluate_operands(Lowering *lower, const Expr *call, uint32_t count,
                                 Operand *operands) {
  const Expr *const *arguments = call->arguments;
  uint32_t first = first_with_effects(arguments, count);
  bool callee_waits =
      first < count ? can_wait_for_calls(call->function) : !has_effects(call->function);
  IrValue callee = callee_waits ? 0 : lower_value(lower, call->function);
  for (uint32_t i = count; i-- > first;)
    operands[i].value = can_wait_for_calls(arguments[i]) ? 0 : lower_value(lower, arguments[i]);
  for (uint32_t i = count; i-- > 0;) {
    operands[i].type = arguments[i]->type;
    if (i < first || !operands[i].value) operands[i].value = lower_value(lower, arguments[i]);
  }
  return callee;
}

static bool ends_in_pack(const Expr *call) {
  if (!call->argument_count) return false;
  const Expr *last = call->arguments[call->argument_count - 1];
  return last->kind == EXPR_BUILTIN && last->builtin == BUILTIN_VA_ARG_PACK;
}

// Returns 0, having done nothing, unless it is a memcpy or memset of a known size. At -O0 a big one
// stays a call, where a debugger can stop at it.
static IrValue expand_memory_call(Lowering *lower, const Expr *expr, const Operand *arguments) {
  enum { LARGEST_AT_O0 = 64 };
  const Expr *function = expr->function;
  if (expr->argument_count != 3 || function->kind != EXPR_ADDRESS ||
      function->operand->kind != EXPR_GLOBAL || !type_is_pointer(expr->type))
    return 0;
  const IrInst *size = ir_inst(lower->function, arguments[2].value);
  uint64_t bytes = (uint64_t)size->bits;
  if (!ir_is_integer(size) || (!lower->optimises && bytes > LARGEST_AT_O0)) return 0;
  if (!type_is_pointer(arguments[0].type) || size->type != lower->pointer_type) return 0;
  Text name = function->operand->ref.global->name;
  if (text_equal(name, TEXT("memcpy")) && type_is_pointer(arguments[1].type))
    copy_bytes(lower, arguments[0].value, arguments[1].value, bytes, 0);
  else if (text_equal(name, TEXT("memset")) && type_is_integer(arguments[1].type))
    fill_bytes(lower, arguments[0].value,
               ir_resize(&lower->builder, MT_I8, arguments[1].value, false), bytes);
  else
    return 0;
  return arguments[0].value;
}

static IrSignature *new_signature(Lowering *lower, const Callee *callee, const Type *type) {
  IrSignature *signature = ARENA_NEW(lower->arena, IrSignature);
  signature->abi.is_variadic = type->is_variadic || !type->has_prototype;
  abi_set_convention(&signature->abi, convention_of(type));
  signature->attributes = attributes_of(callee->traits);
  signature->complaint = callee->complaint;
  signature->complaint_is_error = callee->complaint_is_error;
  return signature;
}

IrValue lower_call(Lowering *lower, const Expr *expr, IrValue destination) {
  const Callee *callee = expr->callee;
  bool has_pack = lower->body.caller && ends_in_pack(expr);
  uint32_t written = expr->argument_count - has_pack;
  uint32_t count = written + (has_pack ? lower->body.pack_count : 0);
  Operand few[FEW_ARGUMENTS];
  Operand *arguments =
      count <= FEW_ARGUMENTS ? few : arena_alloc(lower->arena, count * sizeof(Operand));
  IrValue address = evaluate_operands(lower, expr, written, arguments);
  for (uint32_t i = written; i < count; i++) arguments[i] = lower->body.pack[i - written];
  set_loc(lower, expr->loc);

  if (callee->body && lower->builder.block && can_expand_call(lower, expr))
    return expand_call(lower, expr, arguments, count);
  if ((callee->traits & FUNCTION_LIBRARY) && !has_pack) {
    IrValue result = expand_memory_call(lower, expr, arguments);
    if (result) return result;
  }
  const Type *type = expr->function->type->base;
  Call call = {.signature = new_signature(lower, callee, type),
               .callee = address ? address : lower_value(lower, expr->function),
               .result = expr->type,
               .destination = destination,
               .arguments = arguments,
               .count = count,
               .named_count = type->is_variadic ? type->parameter_count : count};
  set_loc(lower, expr->loc);
  return emit_call(lower, &call);
}

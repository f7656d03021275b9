// Atomic objects and builtins.
//
// An object of up to 8 bytes is reached by the IR's atomic operations, as an integer of its size.
// Other sizes go through the functions that libatomic defines, so that code from gcc takes the same
// locks. What the IR has no operation for is a loop around compare-and-swap.
#include "lower/lowering.h"

// Void for a size that no integer has.
static MachineType bits_type(const Lowering *lower, const Type *type) {
  bool has_integer =
      is_power_of_two(type->size) && type->size * 8 <= widest_integer(lower->options->target);
  return has_integer ? mt_integer((unsigned)type->size) : MT_VOID;
}

static Operand as_operand(const Lowering *lower, IrValue integer) {
  return (Operand){integer, unsigned_type_of(type_of_value(lower, integer))};
}

// The library takes its operands and then an order, or for a compare-exchange two.
static IrValue call_library(Lowering *lower, const char *name, MachineType result,
                            const IrValue *values, uint32_t count) {
  enum { MOST_ARGUMENTS = 6 };
  Operand arguments[MOST_ARGUMENTS];
  for (uint32_t i = 0; i < count; i++) arguments[i] = as_operand(lower, values[i]);
  return call_support_function(lower, name, result ? unsigned_type_of(result) : NULL, arguments,
                               count);
}

#define CALL_LIBRARY(lower, name, result, ...)                                                     \
  call_library(lower, name, result, (IrValue[]){__VA_ARGS__}, COUNT_OF(((IrValue[]){__VA_ARGS__})))

static IrValue order_constant(Lowering *lower, IrMemoryOrder order) {
  return constant(lower, MT_I32, order);
}

// ---- Operations on integers

static IrValue load_bits(Lowering *lower, MachineType type, IrValue address, IrMemoryOrder order) {
  if (type != MT_I128)
    return ir_append(&lower->builder,
                     (IrInst){.op = IR_ATOMIC_LOAD, .type = type, .detail = order, .a = address});
  IrValue order_value = order_constant(lower, order);
  return CALL_LIBRARY(lower, "__atomic_load_16", type, address, order_value);
}

// `op` is IR_ATOMIC_STORE, IR_ATOMIC_SWAP or IR_ATOMIC_ADD.
static IrValue change_bits(Lowering *lower, IrOp op, IrValue address, IrValue bits,
                           IrMemoryOrder order) {
  MachineType type = type_of_value(lower, bits);
  MachineType result = op == IR_ATOMIC_STORE ? MT_VOID : type;
  if (type != MT_I128)
    return ir_append(&lower->builder,
                     (IrInst){.op = op, .type = result, .detail = order, .a = address, .b = bits});
  const char *name = op == IR_ATOMIC_STORE  ? "__atomic_store_16"
                     : op == IR_ATOMIC_SWAP ? "__atomic_exchange_16"
                                            : "__atomic_fetch_add_16";
  IrValue order_value = order_constant(lower, order);
  return CALL_LIBRARY(lower, name, result, address, bits, order_value);
}

// Returns what was there.
static IrValue compare_and_swap(Lowering *lower, IrValue address, IrValue expected, IrValue desired,
                                IrMemoryOrder order) {
  MachineType type = type_of_value(lower, expected);
  if (type != MT_I128) {
    IrInst swap = {.op = IR_ATOMIC_CAS, .type = type, .a = address, .b = expected, .c = desired};
    swap.detail = order;
    return ir_append(&lower->builder, swap);
  }
  IrValue seen = new_scratch(lower, mt_size(type), lowest_bit(mt_size(type)));
  IrValue strongest = order_constant(lower, IR_SEQ_CST);
  store_at(lower, seen, 0, expected);
  CALL_LIBRARY(lower, "__atomic_compare_exchange_16", MT_I8, address, seen, desired, strongest,
               strongest);
  return load_at(lower, type, seen, 0);
}

static IrBlockId start_retry_loop(Lowering *lower) {
  IrBlockId retry = ir_new_block(lower->function);
  ir_start_block(&lower->builder, retry);
  return retry;
}

static void end_retry_loop(Lowering *lower, IrBlockId retry, IrValue succeeded) {
  IrBlockId done = ir_new_block(lower->function);
  ir_branch(&lower->builder, succeeded, done, retry, IR_LIKELY);
  ir_join_block(&lower->builder, done);
}

static IrValue try_to_replace(Lowering *lower, IrValue address, IrValue old, IrValue new_bits,
                              IrMemoryOrder order) {
  IrValue seen = compare_and_swap(lower, address, old, new_bits, order);
  return ir_compare(&lower->builder, IR_EQ, seen, old);
}

// ---- Objects of _Atomic type

IrValue load_atomic(Lowering *lower, const Place *place) {
  MachineType type = bits_type(lower, place->type);
  if (type)
    return value_from_bits(lower, load_bits(lower, type, place->address, IR_SEQ_CST), place->type);
  IrValue copy = new_temporary(lower, place->type);
  IrValue size = constant(lower, lower->pointer_type, (int64_t)place->type->size);
  IrValue order = order_constant(lower, IR_SEQ_CST);
  CALL_LIBRARY(lower, "__atomic_load", MT_VOID, size, place->address, copy, order);
  return value_at(lower, copy, place->type);
}

void store_atomic(Lowering *lower, const Place *place, IrValue value) {
  MachineType type = bits_type(lower, place->type);
  if (type) {
    IrValue bits = value_to_bits(lower, value, place->type, type);
    change_bits(lower, IR_ATOMIC_STORE, place->address, bits, IR_SEQ_CST);
    return;
  }
  IrValue source = address_of_value(lower, value, place->type);
  IrValue size = constant(lower, lower->pointer_type, (int64_t)place->type->size);
  IrValue order = order_constant(lower, IR_SEQ_CST);
  CALL_LIBRARY(lower, "__atomic_store", MT_VOID, size, place->address, source, order);
}

// Whether the update adds an amount that does not depend on the old value.
static bool is_plain_addition(const Expr *update) {
  TypeKind kind = update->left->type->kind;
  if (update->operation == EXPR_POINTER_ADD || update->operation == EXPR_POINTER_SUB) return true;
  return (update->operation == EXPR_ADD || update->operation == EXPR_SUB) && kind != TYPE_BOOL &&
         kind < TYPE_BIT_INT && type_is_integer(update->operation_type);
}

static IrValue add_atomically(Lowering *lower, const Expr *update, const Place *place,
                              IrValue right) {
  IrBuilder *builder = &lower->builder;
  const Type *type = place->type;
  IrValue amount = ir_resize(builder, type->machine_type, right, !update->right->type->is_unsigned);
  // A pointer to a variable-size type has its amount in bytes already.
  if (type_is_pointer(type))
    amount = ir_binary_const(builder, IR_MUL, amount, (int64_t)update->operation_type->base->size);
  if (update->operation == EXPR_SUB || update->operation == EXPR_POINTER_SUB)
    amount = ir_unary(builder, IR_NEG, amount);
  IrValue old = change_bits(lower, IR_ATOMIC_ADD, place->address, amount, IR_SEQ_CST);
  return update->flags & EXPR_YIELDS_OLD ? old : ir_binary(builder, IR_ADD, old, amount);
}

IrValue update_atomic(Lowering *lower, const Expr *update, const Place *place, IrValue right) {
  if (is_plain_addition(update)) return add_atomically(lower, update, place, right);
  const Type *type = place->type;
  MachineType integer = bits_type(lower, type);
  IrBlockId retry = start_retry_loop(lower);
  IrValue old_bits = integer ? load_bits(lower, integer, place->address, IR_RELAXED) : 0;
  IrValue old = integer ? value_from_bits(lower, old_bits, type) : load_atomic(lower, place);

  // Atomic arithmetic wraps.
  uint8_t signed_flags = lower->signed_flags;
  lower->signed_flags = 0;
  IrValue value = updated_value(lower, update, old, right);
  lower->signed_flags = signed_flags;

  IrValue succeeded = 0;
  if (integer) {
    IrValue bits = value_to_bits(lower, value, type, integer);
    succeeded = try_to_replace(lower, place->address, old_bits, bits, IR_SEQ_CST);
  } else {
    IrValue size = constant(lower, lower->pointer_type, (int64_t)type->size);
    IrValue expected = address_of_value(lower, old, type);
    IrValue desired = address_of_value(lower, value, type);
    IrValue order = order_constant(lower, IR_SEQ_CST);
    succeeded = CALL_LIBRARY(lower, "__atomic_compare_exchange", MT_I8, size, place->address,
                             expected, desired, order, order);
  }
  end_retry_loop(lower, retry, succeeded);
  return update->flags & EXPR_YIELDS_OLD ? old : value;
}

// ---- Builtins

// An order that is not known until run time is served by the strongest.
static IrMemoryOrder lower_order(Lowering *lower, const Expr *expr) {
  IrValue order = lower_value(lower, expr);
  const IrInst *known = ir_inst(lower->function, order);
  return ir_is_integer(known) && (uint64_t)known->bits < IR_SEQ_CST ? known->bits : IR_SEQ_CST;
}

static IrValue combine(Lowering *lower, Builtin builtin, IrValue old, IrValue operand) {
  static const IrOp operations[] = {IR_ADD, IR_SUB, IR_AND, IR_OR, IR_XOR, IR_AND};
  IrValue value =
      ir_binary(&lower->builder, operations[builtin - BUILTIN_ATOMIC_ADD], old, operand);
  return builtin == BUILTIN_ATOMIC_NAND ? ir_unary(&lower->builder, IR_NOT, value) : value;
}

static IrValue fetch_and_combine(Lowering *lower, const Expr *expr, IrValue address,
                                 IrValue operand, IrMemoryOrder order) {
  IrValue old = 0;
  if (expr->builtin <= BUILTIN_ATOMIC_SUB) {
    bool subtracts = expr->builtin == BUILTIN_ATOMIC_SUB;
    IrValue amount = subtracts ? ir_unary(&lower->builder, IR_NEG, operand) : operand;
    old = change_bits(lower, IR_ATOMIC_ADD, address, amount, order);
  } else {
    IrBlockId retry = start_retry_loop(lower);
    old = load_bits(lower, type_of_value(lower, operand), address, IR_RELAXED);
    IrValue value = combine(lower, expr->builtin, old, operand);
    end_retry_loop(lower, retry, try_to_replace(lower, address, old, value, order));
  }
  return expr->flags & EXPR_YIELDS_OLD ? old : combine(lower, expr->builtin, old, operand);
}

// Only a failure may write to what is expected: after a success another thread may own it.
static IrValue compare_exchange(Lowering *lower, IrValue address, IrValue expected_address,
                                IrValue desired, IrMemoryOrder order) {
  IrBuilder *builder = &lower->builder;
  IrValue expected = load_at(lower, type_of_value(lower, desired), expected_address, 0);
  IrValue seen = compare_and_swap(lower, address, expected, desired, order);
  IrValue succeeded = ir_compare(builder, IR_EQ, seen, expected);
  IrBlockId failure = ir_new_block(lower->function);
  IrBlockId end = ir_new_block(lower->function);
  ir_branch(builder, succeeded, end, failure, 0);
  ir_join_block(builder, failure);
  store_at(lower, expected_address, 0, seen);
  ir_join_block(builder, end);
  return succeeded;
}

static IrValue lower_operation(Lowering *lower, const Expr *expr) {
  enum { MOST_OPERANDS = 3 };
  IrValue values[MOST_OPERANDS] = {0};
  uint32_t count = expr->argument_count - 1;
  for (uint32_t i = 0; i < count; i++) values[i] = lower_value(lower, expr->arguments[i]);
  IrMemoryOrder order = lower_order(lower, expr->arguments[count]);
  set_loc(lower, expr->loc);
  switch (expr->builtin) {
  case BUILTIN_ATOMIC_LOAD:
    return load_bits(lower, expr->type->machine_type, values[0], order);
  case BUILTIN_ATOMIC_STORE:
    change_bits(lower, IR_ATOMIC_STORE, values[0], values[1], order);
    return 0;
  case BUILTIN_ATOMIC_EXCHANGE:
    return change_bits(lower, IR_ATOMIC_SWAP, values[0], values[1], order);
  case BUILTIN_ATOMIC_COMPARE_EXCHANGE:
    return ir_resize(&lower->builder, expr->type->machine_type,
                     compare_exchange(lower, values[0], values[1], values[2], order), false);
  case BUILTIN_ATOMIC_COMPARE_SWAP:
    return compare_and_swap(lower, values[0], values[1], values[2], order);
  case BUILTIN_THREAD_FENCE:
  case BUILTIN_SIGNAL_FENCE:
    if (expr->builtin == BUILTIN_SIGNAL_FENCE) order = IR_SIGNAL_ORDER;
    ir_append(&lower->builder, (IrInst){.op = IR_FENCE, .detail = order});
    return 0;
  default:
    return fetch_and_combine(lower, expr, values[0], values[1], order);
  }
}

// A __sync builtin is a full barrier. On x86 any locked instruction is; AArch64 needs a fence more.
IrValue lower_atomic_builtin(Lowering *lower, const Expr *expr) {
  IrValue result = lower_operation(lower, expr);
  const Expr *order = expr->arguments[expr->argument_count - 1];
  if (order->kind == EXPR_INTEGER && order->value == ORDER_FULL_BARRIER &&
      !target_is_x86(lower->options->target))
    ir_append(&lower->builder, (IrInst){.op = IR_FENCE, .detail = IR_SEQ_CST});
  return result;
}

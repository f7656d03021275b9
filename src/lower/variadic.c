// va_start and va_arg, on each target's va_list.
//
// The classifier says how a value would travel as a call's only argument, and as one that comes
// when no register is left. The code made here picks between the two as the program runs.
#include "lower/lowering.h"
#include "target/aarch64.h"
#include "target/x86_64.h"

// What one register takes in a save area.
enum { INTEGER_STEP = 8, VECTOR_STEP = 16 };

typedef struct {
  const Type *type;
  AbiSignature alone;
  AbiPassing passing;
  uint32_t stack_size;
  uint32_t stack_alignment;
} Argument;

static IrValue first_unnamed_on_stack(Lowering *lower) {
  IrInst start = {.op = IR_STACK_ARGUMENTS, .type = lower->pointer_type};
  return ir_offset(&lower->builder, ir_append(&lower->builder, start),
                   lower->function->signature.abi.stack_size);
}

static IrValue save_area(Lowering *lower) {
  return ir_append(&lower->builder, (IrInst){.op = IR_REGISTER_ARGUMENTS, .type = MT_I64});
}

static void go_on_if(Lowering *lower, IrValue condition, IrBlockId otherwise) {
  IrBlockId next = ir_new_block(lower->function);
  ir_branch(&lower->builder, condition, next, otherwise, 0);
  ir_join_block(&lower->builder, next);
}

static IrValue aligned_up(Lowering *lower, IrValue value, int64_t alignment) {
  value = ir_binary_const(&lower->builder, IR_ADD, value, alignment - 1);
  return ir_binary_const(&lower->builder, IR_AND, value, -alignment);
}

// Returns the argument's address, and moves the pointer that is `field` bytes into the list.
static IrValue take_from_stack(Lowering *lower, IrValue list, int field, const Argument *argument) {
  IrValue address = load_at(lower, lower->pointer_type, list, field);
  if (argument->stack_alignment > mt_size(lower->pointer_type))
    address = aligned_up(lower, address, argument->stack_alignment);
  store_at(lower, list, field, ir_offset(&lower->builder, address, argument->stack_size));
  return address;
}

// Returns the address of the whole, given that of each piece.
static IrValue gather(Lowering *lower, const Argument *argument, const IrValue *addresses) {
  const AbiPassing *passing = &argument->passing;
  if (passing->piece_count == 1 && passing->pieces[0].size == argument->type->size)
    return addresses[0];
  IrValue whole = new_temporary(lower, argument->type);
  for (unsigned i = 0; i < passing->piece_count; i++) {
    IrValue to = ir_offset(&lower->builder, whole, passing->pieces[i].offset);
    copy_bytes(lower, to, addresses[i], passing->pieces[i].size, 0);
  }
  return whole;
}

// ---- x86-64
//
// A va_list has two cursors into the register save area, a pointer to the next argument on the
// stack, and a pointer to that area.

enum { INTEGER_CURSOR = 0, VECTOR_CURSOR = 4, STACK_POINTER = 8, SAVE_AREA = 16 };

static void x86_64_va_start(Lowering *lower, IrValue list) {
  const AbiSignature *abi = &lower->function->signature.abi;
  int vector_cursor = X86_64_SAVED_VECTORS_START + abi->vector_registers_used * VECTOR_STEP;
  store_at(lower, list, INTEGER_CURSOR,
           constant(lower, MT_I32, abi->integer_registers_used * INTEGER_STEP));
  store_at(lower, list, VECTOR_CURSOR, constant(lower, MT_I32, vector_cursor));
  store_at(lower, list, STACK_POINTER, first_unnamed_on_stack(lower));
  store_at(lower, list, SAVE_AREA, save_area(lower));
}

// Goes to `otherwise` unless the cursor is at least `needed` bytes short of `end`.
static void require_room(Lowering *lower, IrValue list, int cursor, int needed, int end,
                         IrBlockId otherwise) {
  if (!needed) return;
  IrValue used = load_at(lower, MT_I32, list, cursor);
  go_on_if(lower, compare_with(lower, IR_ULE, used, end - needed), otherwise);
}

// Returns the address of the next saved register that can hold the part.
static IrValue x86_64_take_register(Lowering *lower, IrValue list, const AbiPart *part) {
  IrBuilder *builder = &lower->builder;
  bool is_integer = mt_is_integer(part->type);
  int cursor = is_integer ? INTEGER_CURSOR : VECTOR_CURSOR;
  IrValue offset = load_at(lower, MT_I32, list, cursor);
  store_at(lower, list, cursor,
           ir_binary_const(builder, IR_ADD, offset, is_integer ? INTEGER_STEP : VECTOR_STEP));
  offset = ir_resize(builder, MT_I64, offset, false);
  return ir_binary(builder, IR_OFFSET, load_at(lower, MT_I64, list, SAVE_AREA), offset);
}

static IrValue x86_64_va_arg(Lowering *lower, IrValue list, const Argument *argument) {
  const AbiSignature *alone = &argument->alone;
  IrBlockId on_stack = ir_new_block(lower->function);
  Merge merge = {0};
  require_room(lower, list, INTEGER_CURSOR, alone->integer_registers_used * INTEGER_STEP,
               X86_64_SAVED_VECTORS_START, on_stack);
  require_room(lower, list, VECTOR_CURSOR, alone->vector_registers_used * VECTOR_STEP,
               X86_64_SAVE_AREA_SIZE, on_stack);
  IrValue pieces[ABI_MOST_PIECES] = {0};
  for (unsigned i = 0; i < alone->parameter_count; i++)
    pieces[i] = x86_64_take_register(lower, list, &alone->parameters[i]);
  merge_add(lower, &merge, gather(lower, argument, pieces));
  ir_join_block(&lower->builder, on_stack);
  merge_add(lower, &merge, take_from_stack(lower, list, STACK_POINTER, argument));
  return merge_finish(lower, &merge, MT_I64);
}

// ---- AArch64
//
// A va_list points to the next argument on the stack and to the end of each kind of saved register.
// Its two cursors count up towards those ends, and stay at zero or above once they have passed
// them.

enum { NEXT_ON_STACK = 0, INTEGER_END = 8, VECTOR_END = 16, INTEGERS_LEFT = 24, VECTORS_LEFT = 28 };

static void aarch64_va_start(Lowering *lower, IrValue list) {
  IrBuilder *builder = &lower->builder;
  const AbiSignature *abi = &lower->function->signature.abi;
  int integers = (abi->integer_registers_used - A64_INTEGER_ARGUMENTS) * INTEGER_STEP;
  int vectors = (abi->vector_registers_used - A64_VECTOR_ARGUMENTS) * VECTOR_STEP;
  IrValue area = save_area(lower);
  store_at(lower, list, NEXT_ON_STACK, first_unnamed_on_stack(lower));
  store_at(lower, list, INTEGER_END, ir_offset(builder, area, A64_SAVED_VECTORS_START));
  store_at(lower, list, VECTOR_END, ir_offset(builder, area, A64_SAVE_AREA_SIZE));
  store_at(lower, list, INTEGERS_LEFT, constant(lower, MT_I32, integers));
  store_at(lower, list, VECTORS_LEFT, constant(lower, MT_I32, vectors));
}

// Returns the address of the first of the registers, or goes to `otherwise`.
static IrValue aarch64_take_registers(Lowering *lower, IrValue list, const Argument *argument,
                                      IrBlockId otherwise) {
  IrBuilder *builder = &lower->builder;
  bool is_integer = argument->alone.integer_registers_used;
  int cursor = is_integer ? INTEGERS_LEFT : VECTORS_LEFT;
  int size = (int)argument->alone.parameter_count * (is_integer ? INTEGER_STEP : VECTOR_STEP);
  IrValue offset = load_at(lower, MT_I32, list, cursor);
  go_on_if(lower, compare_with(lower, IR_SLT, offset, 0), otherwise);
  if (is_integer && size == 2 * INTEGER_STEP && argument->stack_alignment == (unsigned)size)
    offset = aligned_up(lower, offset, size);
  IrValue next = ir_binary_const(builder, IR_ADD, offset, size);
  store_at(lower, list, cursor, next);
  if (argument->alone.parameter_count > 1)
    go_on_if(lower, compare_with(lower, IR_SLE, next, 0), otherwise);
  IrValue end = load_at(lower, MT_I64, list, is_integer ? INTEGER_END : VECTOR_END);
  return ir_binary(builder, IR_OFFSET, end, ir_resize(builder, MT_I64, offset, true));
}

static IrValue aarch64_va_arg(Lowering *lower, IrValue list, const Argument *argument) {
  IrBlockId on_stack = ir_new_block(lower->function);
  Merge merge = {0};
  IrValue address = aarch64_take_registers(lower, list, argument, on_stack);
  if (argument->alone.vector_registers_used > 1) {
    IrValue pieces[ABI_MOST_PIECES];
    for (unsigned i = 0; i < argument->passing.piece_count; i++)
      pieces[i] = ir_offset(&lower->builder, address, (int64_t)i * VECTOR_STEP);
    address = gather(lower, argument, pieces);
  }
  merge_add(lower, &merge, address);
  ir_join_block(&lower->builder, on_stack);
  merge_add(lower, &merge, take_from_stack(lower, list, NEXT_ON_STACK, argument));
  address = merge_finish(lower, &merge, MT_I64);
  return argument->passing.way == ABI_BY_REFERENCE ? load_at(lower, MT_I64, address, 0) : address;
}

// ---- Any target. On i386 a va_list is just the pointer to the next argument on the stack.

void lower_va_start(Lowering *lower, IrValue list) {
  Architecture architecture = lower->options->target->architecture;
  if (architecture == ARCH_X86_64)
    x86_64_va_start(lower, list);
  else if (architecture == ARCH_AARCH64)
    aarch64_va_start(lower, list);
  else
    store_at(lower, list, 0, first_unnamed_on_stack(lower));
}

static IrValue next_argument(Lowering *lower, IrValue list, const Argument *argument) {
  Architecture architecture = lower->options->target->architecture;
  if (argument->alone.stack_size)
    return take_from_stack(lower, list, architecture == ARCH_X86_64 ? STACK_POINTER : 0, argument);
  return architecture == ARCH_X86_64 ? x86_64_va_arg(lower, list, argument)
                                     : aarch64_va_arg(lower, list, argument);
}

IrValue lower_va_arg(Lowering *lower, IrValue list, const Type *type) {
  AbiPart parts[ABI_MOST_PIECES];
  Argument argument = {.type = type, .alone = {.parameters = parts}};
  argument.passing = add_parameter(lower, &argument.alone, type, false);
  if (!argument.alone.parameter_count) return new_temporary(lower, type);
  AbiPart late_parts[ABI_MOST_PIECES];
  AbiSignature late = {.parameters = late_parts,
                       .integer_registers_used = lower->abi->integer_register_count,
                       .vector_registers_used = lower->abi->vector_register_count};
  add_parameter(lower, &late, type, false);
  argument.stack_size = late.stack_size;
  argument.stack_alignment = late.stack_alignment;
  return value_at(lower, next_argument(lower, list, &argument), type);
}

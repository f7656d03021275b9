// What lowering must know of x86-64 itself: its va_list, and __builtin_setjmp's buffer.
#include "target/x86_64.h"
#include "lower/lowering.h"
#include "target/inline_asm.h"

// A va_list has two cursors into the register save area, a pointer to the next argument on the
// stack, and a pointer to that area.
enum { INTEGER_CURSOR = 0, VECTOR_CURSOR = 4, STACK_POINTER = 8, SAVE_AREA = 16, LIST_SIZE = 24 };
enum { INTEGER_STEP = 8, VECTOR_STEP = 16 };

void x86_64_va_start(Lowering *lower, IrValue list) {
  IrBuilder *builder = &lower->builder;
  const AbiSignature *abi = &lower->function->signature.abi;
  int vector_cursor = X86_64_SAVED_VECTORS_START + abi->vector_registers_used * VECTOR_STEP;
  store_at(lower, list, INTEGER_CURSOR,
           constant(lower, MT_I32, abi->integer_registers_used * INTEGER_STEP));
  store_at(lower, list, VECTOR_CURSOR, constant(lower, MT_I32, vector_cursor));
  IrValue stack = ir_append(builder, (IrInst){.op = IR_STACK_ARGUMENTS, .type = MT_I64});
  store_at(lower, list, STACK_POINTER, ir_offset(builder, stack, abi->stack_size));
  store_at(lower, list, SAVE_AREA,
           ir_append(builder, (IrInst){.op = IR_REGISTER_ARGUMENTS, .type = MT_I64}));
}

void x86_64_va_copy(Lowering *lower, IrValue to, IrValue from) {
  copy_bytes(lower, to, from, LIST_SIZE, 0);
}

// Goes to `otherwise` unless the cursor is at least `needed` bytes short of `end`.
static void require_room(Lowering *lower, IrValue list, int cursor, int needed, int end,
                         IrBlockId otherwise) {
  if (!needed) return;
  IrBlockId has_room = ir_new_block(lower->function);
  IrValue fits = compare_with(lower, IR_ULE, load_at(lower, MT_I32, list, cursor), end - needed);
  ir_branch(&lower->builder, fits, has_room, otherwise, 0);
  ir_join_block(&lower->builder, has_room);
}

// Returns the address of the next saved register that can hold the part.
static IrValue take_register(Lowering *lower, IrValue list, const AbiPart *part) {
  IrBuilder *builder = &lower->builder;
  bool is_integer = mt_is_integer(part->type);
  int cursor = is_integer ? INTEGER_CURSOR : VECTOR_CURSOR;
  IrValue offset = load_at(lower, MT_I32, list, cursor);
  store_at(lower, list, cursor,
           ir_binary_const(builder, IR_ADD, offset, is_integer ? INTEGER_STEP : VECTOR_STEP));
  offset = ir_resize(builder, MT_I64, offset, false);
  return ir_binary(builder, IR_OFFSET, load_at(lower, MT_I64, list, SAVE_AREA), offset);
}

static IrValue take_from_registers(Lowering *lower, IrValue list, const Type *type,
                                   AbiPassing passing, const AbiPart *parts) {
  if (passing.piece_count == 1 && passing.pieces[0].size == type->size)
    return take_register(lower, list, &parts[0]);
  IrValue whole = new_temporary(lower, type);
  for (unsigned i = 0; i < passing.piece_count; i++) {
    IrValue to = ir_offset(&lower->builder, whole, passing.pieces[i].offset);
    copy_bytes(lower, to, take_register(lower, list, &parts[i]), passing.pieces[i].size, 0);
  }
  return whole;
}

static IrValue take_from_stack(Lowering *lower, IrValue list, const Type *type) {
  IrBuilder *builder = &lower->builder;
  int64_t alignment = (int64_t)type_alignment(type->plain);
  IrValue address = load_at(lower, MT_I64, list, STACK_POINTER);
  if (alignment > INTEGER_STEP) {
    address = ir_binary_const(builder, IR_ADD, address, alignment - 1);
    address = ir_binary_const(builder, IR_AND, address, -alignment);
  }
  store_at(lower, list, STACK_POINTER,
           ir_offset(builder, address, (int64_t)align_up(type->size, INTEGER_STEP)));
  return address;
}

// The classifier says how the value would travel as a call's only argument.
IrValue x86_64_va_arg(Lowering *lower, IrValue list, const Type *type) {
  AbiPart parts[ABI_MOST_PIECES];
  AbiSignature alone = {.parameters = parts};
  AbiPassing passing = add_parameter(lower, &alone, type, false);
  if (!alone.parameter_count) return new_temporary(lower, type);
  if (alone.stack_size) return value_at(lower, take_from_stack(lower, list, type), type);
  IrBlockId on_stack = ir_new_block(lower->function);
  Merge merge = {0};
  require_room(lower, list, INTEGER_CURSOR, alone.integer_registers_used * INTEGER_STEP,
               X86_64_SAVED_VECTORS_START, on_stack);
  require_room(lower, list, VECTOR_CURSOR, alone.vector_registers_used * VECTOR_STEP,
               X86_64_SAVE_AREA_SIZE, on_stack);
  merge_add(lower, &merge, take_from_registers(lower, list, type, passing, parts));
  ir_join_block(&lower->builder, on_stack);
  merge_add(lower, &merge, take_from_stack(lower, list, type));
  return value_at(lower, merge_finish(lower, &merge, MT_I64), type);
}

// ---- __builtin_setjmp and __builtin_longjmp
//
// As with gcc, the buffer holds the frame pointer, where to go on, and the stack pointer. No other
// register is saved: the function that sets the buffer treats them all as lost.

#define ONLY(reg) ((RegisterSet)1 << (reg))

static const IrAsmOperand jump_operands[] = {
    {ASM_REGISTER, MT_I64, .is_output = true, .is_input = true, .tied_to = -1, ONLY(X86_RAX)},
};

static IrValue jump_asm(Lowering *lower, Text text, RegisterSet clobbers, IrValue buffer) {
  IrAsm *statement = ARENA_NEW(lower->arena, IrAsm);
  *statement =
      (IrAsm){text, jump_operands, 1, clobbers, .clobbers_memory = true, .is_volatile = true};
  return ir_result(&lower->builder, MT_I64, append_asm(lower, statement, &buffer), 0);
}

IrValue x86_64_setjmp(Lowering *lower, IrValue buffer) {
  const AsmRules *rules = lower->options->target->inline_asm;
  RegisterSet all = rules->integer_registers | rules->vector_registers;
  Text text = TEXT("mov {%%rbp, (%%rax)|[rax], rbp}\n\t"
                   "lea {.Lresume%=(%%rip), %%rdx|rdx, [rip + .Lresume%=]}\n\t"
                   "mov {%%rdx, 8(%%rax)|[rax + 8], rdx}\n\t"
                   "mov {%%rsp, 16(%%rax)|[rax + 16], rsp}\n\t"
                   "xor {%%eax, %%eax|eax, eax}\n"
                   ".Lresume%=:");
  lower->function->calls_returns_twice = true;
  IrValue result = jump_asm(lower, text, all & ~ONLY(X86_RAX) & ~ONLY(X86_RBP), buffer);
  return ir_resize(&lower->builder, MT_I32, result, false);
}

void x86_64_longjmp(Lowering *lower, IrValue buffer) {
  Text text = TEXT("mov {8(%%rax), %%rdx|rdx, [rax + 8]}\n\t"
                   "mov {(%%rax), %%rbp|rbp, [rax]}\n\t"
                   "mov {16(%%rax), %%rsp|rsp, [rax + 16]}\n\t"
                   "mov {$1, %%eax|eax, 1}\n\t"
                   "jmp {*%%rdx|rdx}");
  jump_asm(lower, text, ONLY(X86_RDX), buffer);
  ir_append(&lower->builder, (IrInst){.op = IR_UNREACHABLE});
}

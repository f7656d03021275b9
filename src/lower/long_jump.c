// __builtin_setjmp and __builtin_longjmp, as asm statements.
//
// As with gcc, the buffer holds the frame pointer, where to go on, and the stack pointer. No other
// register is saved: the function that sets the buffer treats them all as lost. Register 0 of each
// target brings in the buffer's address and takes out the result, and register 2 is scratch.
#include "lower/lowering.h"
#include "target/inline_asm.h"

enum { BUFFER_REGISTER = 0, SCRATCH_REGISTER = 2 };

static const char *setting_text(Architecture architecture) {
  switch (architecture) {
  case ARCH_X86_64:
    return "mov {%%rbp, (%%rax)|[rax], rbp}\n\t"
           "lea {.Lresume%=(%%rip), %%rdx|rdx, [rip + .Lresume%=]}\n\t"
           "mov {%%rdx, 8(%%rax)|[rax + 8], rdx}\n\t"
           "mov {%%rsp, 16(%%rax)|[rax + 16], rsp}\n\t"
           "xor {%%eax, %%eax|eax, eax}\n"
           ".Lresume%=:";
  case ARCH_I386: // Only a call can learn where it is.
    return "mov {%%ebp, (%%eax)|[eax], ebp}\n\t"
           "mov {%%esp, 8(%%eax)|[eax + 8], esp}\n\t"
           "call .Lset%=\n\t"
           "jmp .Lresume%=\n"
           ".Lset%=:\n\t"
           "pop {%%edx|edx}\n\t"
           "mov {%%edx, 4(%%eax)|[eax + 4], edx}\n\t"
           "xor {%%eax, %%eax|eax, eax}\n"
           ".Lresume%=:";
  default:
    return "adr x2, .Lresume%=\n\t"
           "stp x29, x2, [x0]\n\t"
           "mov x2, sp\n\t"
           "str x2, [x0, 16]\n\t"
           "mov x0, 0\n"
           ".Lresume%=:";
  }
}

static const char *jumping_text(Architecture architecture) {
  switch (architecture) {
  case ARCH_X86_64:
    return "mov {8(%%rax), %%rdx|rdx, [rax + 8]}\n\t"
           "mov {(%%rax), %%rbp|rbp, [rax]}\n\t"
           "mov {16(%%rax), %%rsp|rsp, [rax + 16]}\n\t"
           "mov {$1, %%eax|eax, 1}\n\t"
           "jmp {*%%rdx|rdx}";
  case ARCH_I386:
    return "mov {4(%%eax), %%edx|edx, [eax + 4]}\n\t"
           "mov {(%%eax), %%ebp|ebp, [eax]}\n\t"
           "mov {8(%%eax), %%esp|esp, [eax + 8]}\n\t"
           "mov {$1, %%eax|eax, 1}\n\t"
           "jmp {*%%edx|edx}";
  default: // Unlike `br`, a `ret` needs no landing pad.
    return "ldr x2, [x0, 16]\n\t"
           "ldr x29, [x0]\n\t"
           "ldr x0, [x0, 8]\n\t"
           "mov sp, x2\n\t"
           "mov x2, x0\n\t"
           "mov x0, 1\n\t"
           "ret x2";
  }
}

static IrValue jump_asm(Lowering *lower, const char *text, RegisterSet clobbers, IrValue buffer) {
  IrAsmOperand *operand = ARENA_NEW(lower->arena, IrAsmOperand);
  *operand = (IrAsmOperand){ASM_REGISTER,     lower->pointer_type, .is_output = true,
                            .is_input = true, .tied_to = -1,       ONLY_REGISTER(BUFFER_REGISTER)};
  IrAsm *statement = ARENA_NEW(lower->arena, IrAsm);
  *statement =
      (IrAsm){text_of(text), operand, 1, clobbers, .clobbers_memory = true, .is_volatile = true};
  return ir_result(&lower->builder, lower->pointer_type, append_asm(lower, statement, &buffer), 0);
}

IrValue lower_setjmp(Lowering *lower, IrValue buffer) {
  const Target *target = lower->options->target;
  const AsmRules *rules = target->inline_asm;
  RegisterSet lost = (rules->integer_registers | rules->vector_registers) &
                     ~(ONLY_REGISTER(BUFFER_REGISTER) | ONLY_REGISTER(rules->frame_pointer));
  lower->function->calls_returns_twice = true;
  IrValue result = jump_asm(lower, setting_text(target->architecture), lost, buffer);
  return ir_resize(&lower->builder, MT_I32, result, false);
}

void lower_longjmp(Lowering *lower, IrValue buffer) {
  jump_asm(lower, jumping_text(lower->options->target->architecture),
           ONLY_REGISTER(SCRATCH_REGISTER), buffer);
  ir_append(&lower->builder, (IrInst){.op = IR_UNREACHABLE});
}

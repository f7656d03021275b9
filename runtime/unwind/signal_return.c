// A signal handler returns to a few instructions that ask the kernel to load the registers that it
// saved on the stack. No table need describe them, so they are known by their bytes.
#include "frame.h"

enum { SIGINFO_SIZE = 128 };

#if defined __aarch64__

// Above the siginfo_t is a ucontext_t, whose first extra record has the vector registers.
static bool find_saved_registers(Registers *saved, Cursor code, uintptr_t sp) {
  enum { X0 = SIGINFO_SIZE + 184, V8 = SIGINFO_SIZE + 608, VECTOR_SIZE = 16 };
  if (read_fixed(&code, 8, false) != 0xd4000001d2801168) return false; // mov x8, 139; svc 0
  for (size_t i = 0; i <= REGISTER_IP; i++)
    set_register(saved, i, word_at(sp + X0 + i * sizeof(Word)));
  for (size_t i = 0; i < KEPT_VECTORS; i++)
    set_register(saved, REGISTER_IP + 1 + i, word_at(sp + V8 + i * VECTOR_SIZE));
  return true;
}

#elif defined __i386__

// A struct sigcontext has the general registers in the reverse of DWARF's order. It follows the
// signal's number, or with SA_SIGINFO three arguments, a siginfo_t and the start of a ucontext_t.
static bool find_saved_registers(Registers *saved, Cursor code, uintptr_t sp) {
  enum { PLAIN_START = 4, START_WITH_INFO = 12 + SIGINFO_SIZE + 20, EAX = 44, EIP = 56 };
  bool is_plain = !__builtin_memcmp(code, "\x58\xb8\x77\0\0\0\xcd\x80", 8); // pop; sigreturn
  bool has_info = !__builtin_memcmp(code, "\xb8\xad\0\0\0\xcd\x80", 7);     // rt_sigreturn
  if (!is_plain && !has_info) return false;
  uintptr_t context = sp + (is_plain ? PLAIN_START : START_WITH_INFO);
  for (size_t i = 0; i < REGISTER_IP; i++)
    set_register(saved, i, word_at(context + EAX - i * sizeof(Word)));
  set_register(saved, REGISTER_IP, word_at(context + EIP));
  return true;
}

#endif

bool __vitro_describe_signal_return(Frame *frame) {
#ifndef __x86_64__ // where they are the C library's, which has a table for them
  Cursor code = (Cursor)get_register(&frame->registers, REGISTER_IP);
  uintptr_t sp = get_register(&frame->registers, REGISTER_SP);
  frame->function.is_signal_trampoline = code && find_saved_registers(&frame->caller, code, sp);
#endif
  return frame->function.is_signal_trampoline;
}

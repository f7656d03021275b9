// A function with force_align_arg_pointer works however its caller has aligned the stack.
// targets: x86_64 i386
#include "check.h"

typedef int Lanes __attribute__((vector_size(16)));
#define REALIGNED __attribute__((force_align_arg_pointer, used))

static volatile Lanes source = {1, 2, 3, 4};
static int calls;

__attribute__((noinline)) static void need_alignment(void) {
  Lanes local = source;
  unsigned long address = (unsigned long)&local;
  __asm__("" : "+r"(address));
  CHECK_EQUAL(address % sizeof local, 0);
  calls++;
}

REALIGNED static void with_slots(void) {
  Lanes kept = source;
  Lanes stored = source;
  char sized[source[1]];
  __asm__("paddd %1, %0" : "+x"(kept) : "m"(stored), "r"(sized));
  need_alignment();
  kept += source;
  CHECK_EQUAL(kept[3], 12);
}

REALIGNED static void with_last_call(void) { need_alignment(); }

// Calls `function` twice, a word apart.
void call_askew(void (*function)(void));
#ifdef __i386__
__asm__(".text; call_askew: push %ebx; mov 8(%esp), %ebx; call *%ebx; push %eax; call *%ebx;"
        "pop %eax; pop %ebx; ret");
#else
__asm__(".text; call_askew: push %rbx; mov %rdi, %rbx; call *%rbx; push %rax; call *%rbx;"
        "pop %rax; pop %rbx; ret");
#endif

int main(void) {
  call_askew(with_slots);
  call_askew(with_last_call);
  CHECK_EQUAL(calls, 4);
}

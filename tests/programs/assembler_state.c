// The assembler's state lasts from one asm statement to the next, and the compiler shares its
// symbols, sections and unwind records.
// targets: x86_64 i386
#include "check.h"

__asm__(".macro add_twice amount, to\n"
        "  .rept 2\n"
        "  addl $\\amount, \\to\n"
        "  .endr\n"
        ".endm\n"
        ".set answer, 42\n"
        ".pushsection .rodata\n"
        ".p2align 2\n"
        "squares: .irp n, 1, 2, 3\n"
        "  .long \\n * \\n\n"
        ".endr\n"
        ".popsection\n"
        ".pushsection .text\n"
        "calls_back: jmp from_c\n"
        ".popsection");

extern const int squares[3] __attribute__((visibility("hidden")));
extern int calls_back(void) __attribute__((visibility("hidden")));
extern const int __start_marks[], __stop_marks[];

__attribute__((used)) static int from_c(void) { return 7; }

static int uses_macro(int value) {
  __asm__("add_twice 5, %0" : "+r"(value));
  return value;
}

static int counts_down(int count) {
  int steps = 0;
  __asm__("1: incl %0; decl %1; jnz 1b; jmp 1f; ud2; 1:" : "+r"(steps), "+r"(count));
  return steps;
}

static int in_intel_syntax(void) {
  int value;
  __asm__(".intel_syntax noprefix\n mov eax, answer + 1\n .att_syntax" : "=a"(value));
  return value;
}

__attribute__((noinline)) static void leaves_marks(void) {
  __asm__ volatile("1: nop\n"
                   ".cfi_remember_state\n"
                   "2: .cfi_restore_state\n"
                   ".pushsection marks, \"a\"\n"
                   ".p2align 2\n"
                   ".long 2b - 1b\n"
                   ".popsection");
}

static int jumps_to_c(int value) {
  __asm__ goto("testl %0, %0; js %l1" : : "r"(value) : "cc" : negative);
  return 1;
negative:
  return -1;
}

static double reads_constant(void) {
  double value;
  __asm__("movsd %1, %0" : "=x"(value) : "xm"(2.5));
  return value;
}

int main(void) {
  CHECK_EQUAL(jumps_to_c(-5), -1);
  CHECK_EQUAL(jumps_to_c(5), 1);
  CHECK(reads_constant() == 2.5);
  leaves_marks();
  CHECK_EQUAL(uses_macro(1), 11);
  CHECK_EQUAL(counts_down(3), 3);
  CHECK_EQUAL(in_intel_syntax(), 43);
  CHECK_EQUAL(squares[2], 9);
  CHECK_EQUAL(calls_back(), 7);
  CHECK_EQUAL(__stop_marks - __start_marks, 1);
  CHECK_EQUAL(__start_marks[0], 1);
  return 0;
}

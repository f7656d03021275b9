// Inline assembly on AArch64: constraints, modifiers, named registers, flags and labels.
#include "../programs/check.h"

#define KEPT __attribute__((noinline, noipa))

typedef int Lanes __attribute__((vector_size(16)));

static long counter = 40;

KEPT static void widths(long a, int b) {
  long wide;
  int narrow;
  __asm__("add %0, %1, %w2, sxtw" : "=r"(wide) : "r"(a), "r"(b));
  CHECK_EQUAL(wide, (1L << 40) - 2);
  __asm__("add %w0, %w1, %w2" : "=r"(narrow) : "r"(a), "0"(b));
  CHECK_EQUAL(narrow, -2);
  __asm__("mov %0, 1\n\tadd %0, %0, %x1" : "=&r"(wide) : "r"(a));
  CHECK_EQUAL(wide, (1L << 40) + 1);
}

KEPT static void constants(long a) {
  __asm__("add %0, %0, %1; sub %0, %0, %n2; and %0, %0, %3" : "+r"(a) : "I"(4095), "J"(-5), "L"(0xff0L));
  CHECK_EQUAL(a, 0xff0);
  __asm__("str %x1, %0" : "=m"(a) : "rZ"(0L));
  CHECK_EQUAL(a, 0);
  __asm__("adrp %0, %1\n\tadd %0, %0, :lo12:%c1\n\tldr %0, [%0]" : "=r"(a) : "S"(&counter));
  CHECK_EQUAL(a, 40);
}

KEPT static void floats(double d, float f, Lanes v) {
  __asm__("fadd %d0, %d0, %d0" : "+w"(d));
  __asm__("fmul %s0, %s1, %s1" : "=w"(f) : "x"(f));
  __asm__("tbl %0.16b, {%0.16b}, %1.16b" : "+w"(v) : "w"((Lanes){0x0f0e0d0c}));
  CHECK(d == 3 && f == 4 && v[0] == 4);
  long bits;
  __asm__("mov %0, %1" : "=r"(bits) : "r"(d));
  CHECK_EQUAL(bits, 0x4008000000000000);
  __asm__("str %q1, %0" : "=m"(v) : "w"((Lanes){5, 6, 7, 8}));
  CHECK_EQUAL(v[3], 8);
}

KEPT static void memory(int *numbers, int i) {
  int far[3000];
  int status;
  __asm__("ldr %w0, %1" : "=r"(far[2999]) : "m"(numbers[i]));
  __asm__("1: ldxr %w0, %2; add %w0, %w0, 1; stxr %w1, %w0, %2; cbnz %w1, 1b"
          : "=&r"(i), "=&r"(status), "+Q"(far[2999]));
  CHECK_EQUAL(far[2999], 31);
  __asm__("ldr %w0, %a1" : "=r"(i) : "r"(numbers) : "memory");
  CHECK_EQUAL(i, 10);
}

KEPT static long system_call(const char *text) {
  register long number __asm__("x8") = 64;
  register long result __asm__("x0") = -1;
  register const char *bytes __asm__("x1") = text;
  register long size __asm__("x2") = 1;
  __asm__ volatile("svc 0" : "+r"(result) : "r"(number), "r"(bytes), "r"(size) : "memory");
  return result;
}

// The compiler's own spare register, in a function that needs one for a constant and a far slot.
KEPT static double names_the_spare(long a, double d) {
  volatile char far[70000];
  register long sixteen __asm__("x16") = a;
  register long seventeen __asm__("x17") = 2;
  __asm__("madd x16, x16, x17, x17" : "+r"(sixteen) : "r"(seventeen), "w"(d * 1.1));
  long result = sixteen;
  far[69999] = 1;
  return result + d * 0.1 * far[69999];
}

KEPT static long names_the_link_register(long a) {
  register long link __asm__("x30") = a;
  __asm__("add x30, x30, 1" : "+r"(link));
  return link;
}

KEPT static long clobbers(long a) {
  __asm__ volatile("bl 1f; 1: mov x19, 0; movi d8, 0" ::: "x30", "x19", "v8", "x16", "cc");
  return a;
}

KEPT static int flags(long a, long b) {
  int is_less, is_below, is_equal;
  __asm__("cmp %3, %4" : "=@cclt"(is_less), "=@cccc"(is_below), "=@cceq"(is_equal) : "r"(a), "r"(b));
  return is_less * 100 + is_below * 10 + is_equal;
}

KEPT static int jumps(int a) {
  int doubled;
  __asm__ goto("lsl %w0, %w1, 1; tbnz %w0, 31, %l[negative]" : "=r"(doubled) : "r"(a) : : negative);
  return doubled;
negative:
  return doubled - 1;
}

KEPT static int unique_labels(int a) {
  __asm__("cbz %w0, .Lzero%=; mov %w0, 7\n.Lzero%=:" : "+r"(a));
  return a;
}

int main(int count, char **words) {
  widths(1L << 40, -2);
  constants(1);
  floats(1.5, 2, (Lanes){1, 2, 3, 4});
  memory((int[]){10, 20, 30}, 2);
  CHECK_EQUAL(system_call("x"), -9);
  CHECK(names_the_spare(20, 10) == 43);
  CHECK_EQUAL(names_the_link_register(1), 2);
  double kept = count * 0.5;
  long first = clobbers(count);
  CHECK_EQUAL(first + clobbers(2) + (long)(kept * 2) + !words, 2 + 2 * count);
  CHECK_EQUAL(flags(-1, 1), 100);
  CHECK_EQUAL(flags(1, -1), 10);
  CHECK_EQUAL(flags(3, 3), 1);
  CHECK_EQUAL(jumps(4) + jumps(-4), -1);
  CHECK_EQUAL(unique_labels(0) + unique_labels(1), 7);
  return 0;
}

// Each kind of operand of an extended asm.
// targets: x86_64
#include "check.h"

typedef int Ints __attribute__((vector_size(16)));

static int sign_of(int value) {
  int doubled;
  asm goto("lea (%q[value], %q[value]), %0\n\ttest %1, %1\n\tjs %l[negative]\n\tjz %l3"
           : "=&r"(doubled)
           : [value] "r"(value)
           : "cc"
           : negative, zero);
  return doubled;
negative:
  return doubled - 1;
zero:
  return 100;
}

static int count_down(int count) {
  int turns = 0;
again:
  turns++;
  asm goto("dec %0\n\tjnz %l2" : "+r"(count) : : : again);
  return turns;
}

// With so few registers left, outputs that may be in memory must go there.
static void check_crowded_outputs(int *array) {
  int a, b, tied;
  struct {
    int field : 20;
  } bits = {4};
  asm("movl $1, %0; movl $2, %1; movl $3, %2; addl $10, %3; addl $20, %4; addl $30, %5"
      : "=&g"(a), "=g"(b), "=rm"(array[0]), "+g"(array[1]), "+g"(bits.field), "=g"(tied)
      : "5"(7)
      : "0", "3", "ecx", "edx", // gcc has numbers for eax and ebx too
#ifdef __x86_64__
        "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
#endif
        "cc");
  CHECK(a == 1 && b == 2 && tied == 37);
  CHECK(array[0] == 3 && array[1] == 15 && bits.field == 24);
}

int main(void) {
  check_crowded_outputs((int[]){0, 5});
  int sum, cell = 5;
  asm("add %2, %0" : "=r"(sum) : "0"(3), "ri"(4));
  CHECK_EQUAL(sum, 7);
  asm("addl %[step], %[cell]" : [cell] "+m"(cell) : [step] "I"(9));
  CHECK_EQUAL(cell, 14);
  asm("neg %0" : [out] "=a"(sum) : "[out]"(cell));
  CHECK_EQUAL(sum, -14);

  _Bool carried;
  unsigned long word = -1;
  asm("add %2, %0" : "+r"(word), "=@ccc"(carried) : "re"(0x100000000));
  CHECK(carried && word == 0xffffffff);

  register long pinned asm("r10") = 21;
  asm("lea (%%r10, %%r10), %0" : "=r"(word) : "r"(pinned));
  CHECK_EQUAL(word, 42);

  struct {
    unsigned low : 4, high : 4;
  } fields = {1, 2};
  asm("inc %0" : "+r"(fields.high));
  CHECK(fields.low == 1 && fields.high == 3);

  struct {
    short low, high;
  } halves = {1, 2};
  asm("rol $16, %0" : "+r"(halves));
  CHECK(halves.low == 2 && halves.high == 1);

  float real = 1;
  asm("xor $0x80000000, %0" : "+r"(real));
  CHECK(real == -1);
  double root;
  asm("sqrtsd %1, %0" : "=x"(root) : "xm"(6.25));
  CHECK(root == 2.5);
  asm("fchs" : "+t"(root));
  CHECK(root == -2.5);
  Ints lanes = {1, 2, 3, 4};
  asm("pshufd %1, %0, %0" : "+x"(lanes) : "n"(0x1b));
  CHECK_EQUAL(lanes[0], 4);

  CHECK_EQUAL(sign_of(4), 8);
  CHECK_EQUAL(sign_of(-4), -9);
  CHECK_EQUAL(sign_of(0), 100);
  CHECK_EQUAL(count_down(6), 6);
}

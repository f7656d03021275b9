// Inline assembly with double words in pairs of registers, and with nearly every register taken.
#include "../programs/check.h"

static int table[4] = {1, 2, 3, 4};

__attribute__((noinline)) int six_arguments(int *p) {
  int result;
  asm volatile("addl %%ebx, %%eax; addl %%ecx, %%eax; addl %%edx, %%eax; addl %%esi, %%eax\n"
               "addl %%edi, %%eax"
               : "=a"(result)
               : "0"(p[0]), "b"(p[1]), "c"(p[2]), "d"(p[3]), "S"(table[1]), "D"(table[2])
               : "memory");
  return result + table[0];
}

__attribute__((noinline)) int any_six(int a, int b, int c, int d, int e, int f) {
  asm("addl %1, %0; addl %2, %1; addl %3, %2; addl %4, %3; addl %5, %4; incl %5"
      : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  return a + b + c + d + e + f + table[3];
}

// With every register taken, an operand that may be in memory must go there.
__attribute__((noinline)) int seven(int *p, int last) {
  int result;
  asm("addl %7, %%eax; addl %%edi, %%eax; addl %%eax, %1"
      : "=a"(result), "+rm"(last)
      : "0"(p[0]), "b"(p[1]), "c"(p[2]), "d"(p[3]), "S"(p[0]), "g"(p[3] + 1), "D"(p[2]), "g"(p[1]));
  return result + last;
}

__attribute__((noinline)) int through_one_base(void) {
  int a, b, c;
  asm("movl %3, %0; movl %4, %1; movl %5, %2; addl %6, %2"
      : "=&r"(a), "=&r"(b), "=&r"(c)
      : "m"(table[0]), "m"(table[1]), "m"(table[2]), "m"(table[3]));
  return a + b + c;
}

int main(void) {
  volatile unsigned large = 0x80000001;
  unsigned long long product;
  asm("mull %2" : "=A"(product) : "a"(large), "rm"(6));
  CHECK_EQUAL(product, 0x300000006);
  asm("addl $-6, %%eax; adcl $0, %%edx" : "+A"(product));
  CHECK_EQUAL(product, 0x400000000);

  unsigned quotient, remainder;
  asm("divl %3" : "=a"(quotient), "=d"(remainder) : "A"(product + 3), "r"(8));
  CHECK_EQUAL(quotient, 0x80000000);
  CHECK_EQUAL(remainder, 3);

  asm("incl %0" : "+r"(product));
  CHECK_EQUAL(product, 0x400000001);
  asm("paddq %0, %0" : "+x"(product));
  CHECK_EQUAL(product, 0x800000002);
  asm("incl 4+%0" : "+m"(*(char(*)[8]) & product));
  asm("addl %1, %0" : "+r"(quotient) : "i"(5LL));
  CHECK_EQUAL(product + quotient, 0x980000007);

  asm("incl %0" : "=r"(quotient) : "0"(product));
  CHECK_EQUAL(quotient, 3);
  asm("movl $1, %%edx" : "=A"(product) : "0"(remainder));
  CHECK_EQUAL(product, 0x100000003);

  double real;
  asm("xorl %%eax, %%eax; movl $0x40000000, %%edx" : "=A"(real));
  CHECK(real == 2);
  asm goto("movl $7, %%edx; movl %%edx, %%eax; jmp %l[taken]" : "=A"(product)::: taken);
  CHECK(0);
taken:
  CHECK_EQUAL(product, 0x700000007);

  char a = 1, b = 2, c = 3, d;
  asm("addb %2, %1; addb %3, %1; movb %1, %0" : "=q"(d), "+r"(a) : "r"(b), "q"(c));
  CHECK_EQUAL(d, 6);
  CHECK_EQUAL(six_arguments(table), 16);
  CHECK_EQUAL(seven(table, 10), 28);
  CHECK_EQUAL(through_one_base(), 10);
  CHECK_EQUAL(any_six(1, 2, 3, 4, 5, 6), 46);
}

// The x86 instructions that the emulator alone would get wrong, for the lockstep test.
#include <math.h>
#include <stdint.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

typedef uint32_t Vector __attribute__((vector_size(16)));

// Quiet and signalling NaNs, subnormals, and the ends of the range, as floats and as doubles.
static Vector vectors[] = {{0x7fc00001, 0x7ff80000, 0x7f800005, 0x7ff00000},
                           {0xffc00200, 0xfff80001, 0x3f800000, 0x40490fdb},
                           {0x00000001, 0x00000000, 0x7f7fffff, 0x7fefffff},
                           {0x40490fdb, 0x3ff80000, 0x80000000, 0xc3e00000}};
static long double reals[] = {0.3L, -2.5L, 1e30L, 1e-4940L, NAN};
static uint32_t integers[] = {0, 1, 0x30, 0x80000000};

// With the second operand in a register, and then in memory.
#define VECTOR(instruction)                                                                        \
  __asm__ volatile("ldmxcsr %2; movaps %0, %%xmm2; movaps %1, %%xmm5;" instruction " %%xmm5, %%xmm2;" \
                   "ldmxcsr %2; movaps %0, %%xmm2;" instruction " %1, %%xmm2"                      \
                   : : "m"(*a), "m"(*b), "m"(modes) : "xmm2", "xmm5", "cc")
#define FOUR_FORMS(stem) VECTOR(stem "ss"); VECTOR(stem "sd"); VECTOR(stem "ps"); VECTOR(stem "pd")

static void try_vectors(const Vector *a, const Vector *b, uint32_t modes) {
  FOUR_FORMS("add");
  FOUR_FORMS("mul");
  FOUR_FORMS("div");
  FOUR_FORMS("min");
  FOUR_FORMS("sqrt");
  FOUR_FORMS("cmplt");
  VECTOR("rcpps");
  VECTOR("rsqrtss");
  VECTOR("comisd");
  VECTOR("ucomiss");
  VECTOR("cvtsd2ss");
  VECTOR("cvttps2dq");
  VECTOR("haddpd");
  VECTOR("roundsd $1,");
  __asm__ volatile("cvtsd2si %0, %%ecx; cvtsi2ssl %0, %%xmm2" : : "m"(*b) : "ecx", "xmm2");
}

static long double stored;

#define X87(instructions)                                                                          \
  __asm__ volatile("fninit; fldt %2; fldt %1;" instructions "; fnstsw %%ax; fninit"                \
                   : "+m"(stored) : "m"(*a), "m"(*b) : "eax", "cc")

static void try_x87(const long double *a, const long double *b) {
  X87("fsin; fcos; fptan");
  X87("fpatan; fsincos");
  X87("fyl2x; fxtract; fscale");
  X87("fprem; fprem1; fdivp; fsqrt");
  X87("fisttps %0; fisttpll %0");
  X87("fistl %0; fsts %0; fbstp %0");
  X87("fcomi; fucomip; fcompp");
  X87("fstp %%st; fstp %%st; fadd %%st, %%st");
}

static void try_integers(uint32_t a, uint32_t b) {
  unsigned long wide = -1UL << 31 << 1 | b;
  __asm__ volatile("lock negl %0; lock negb %0" : "+m"(a) : : "cc");
  __asm__ volatile("lock cmpxchgl %2, %0" : "+m"(a), "+a"(wide) : "r"(b) : "cc");
  __asm__ volatile("cmpxchgl %k1, %k0" : "+r"(wide) : "r"(b), "a"(a) : "cc");
  __asm__ volatile("shrl %%cl, %0; sarb %%cl, %0; shrdl $1, %1, %0" : "+m"(a) : "c"(b % 8) : "cc");
}

static void repeat(unsigned long count) {
  char first[8] = "abcdefg", second[8] = "abcxefg";
  char *from = first, *to = second;
  unsigned long left = count;
  __asm__ volatile("repe cmpsb" : "+S"(from), "+D"(to), "+c"(left) : : "memory", "cc");
  from = first, to = second, left = count;
  __asm__ volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(left) : : "memory");
}

int main(void) {
  for (int i = 0; i < COUNT(vectors); i++) {
    for (int j = 0; j < COUNT(vectors); j++) {
      try_vectors(&vectors[i], &vectors[j], 0x1f80);
      try_vectors(&vectors[i], &vectors[j], 0x9fc0 | j << 13); // other roundings, and no subnormals
      try_integers(integers[i], -integers[j]);
    }
  }
  for (int i = 0; i < COUNT(reals); i++) {
    for (int j = 0; j < COUNT(reals); j++) try_x87(&reals[i], &reals[j]);
    repeat(i);
  }
  return 0;
}

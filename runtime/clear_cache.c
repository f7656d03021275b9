// Making freshly written code safe to run.
#include "runtime.h"

#ifdef __aarch64__

// The cache type register gives each cache's smallest line, as a power of two of 4-byte words.
HELPER void __clear_cache(void *start, void *end) {
  enum { DATA_LINE_SHIFT = 16, LINE_MASK = 15 };
  Word type;
  __asm__ volatile("mrs %0, ctr_el0" : "=r"(type));
  Word data_line = (Word)4 << (type >> DATA_LINE_SHIFT & LINE_MASK);
  Word code_line = (Word)4 << (type & LINE_MASK);
  for (Word line = (Word)start & -data_line; line < (Word)end; line += data_line)
    __asm__ volatile("dc cvau, %0" : : "r"(line) : "memory");
  __asm__ volatile("dsb ish" : : : "memory");
  for (Word line = (Word)start & -code_line; line < (Word)end; line += code_line)
    __asm__ volatile("ic ivau, %0" : : "r"(line) : "memory");
  __asm__ volatile("dsb ish\n\tisb" : : : "memory");
}

#else

// An x86 keeps its instruction cache coherent by itself.
HELPER void __clear_cache(void *start, void *end) {
  (void)start;
  (void)end;
}

#endif

// Atomic access to an aligned double word, in each processor's way. All is sequentially consistent.
#ifndef VITRO_RUNTIME_DOUBLE_SWAP_H
#define VITRO_RUNTIME_DOUBLE_SWAP_H

#include "runtime.h"

#ifdef __x86_64__

#include <cpuid.h>

// The bits of cpuid's leaf 1 in ecx. Racing threads store the same answer.
static inline unsigned processor_features(void) {
  static unsigned known;
  unsigned features = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (!features) {
    int registers[4];
    __cpuidex(registers, 1, 0);
    features = (unsigned)registers[2] | bit_SSE3; // never zero
    __atomic_store_n(&known, features, __ATOMIC_RELAXED);
  }
  return features;
}

static inline bool can_swap_double(void) { return processor_features() & bit_CMPXCHG16B; }

// Returns what was there.
static inline Double swap_double(Double *object, Double expected, Double desired) {
  Word low = low_half(expected);
  Word high = high_half(expected);
  __asm__ volatile("lock cmpxchg16b %0"
                   : "+m"(*object), "+a"(low), "+d"(high)
                   : "b"(low_half(desired)), "c"(high_half(desired))
                   : "memory", "cc");
  return join_halves(high, low);
}

// A processor with AVX reads 16 aligned bytes at once, which works on read-only memory too.
static inline Double load_double(Double *object) {
  if (!(processor_features() & bit_AVX)) return swap_double(object, 0, 0);
  Double value;
  __asm__ volatile("movdqa %1, %%xmm0\n\tmovdqu %%xmm0, %0"
                   : "=m"(value)
                   : "m"(*object)
                   : "xmm0", "memory");
  return value;
}

#elif defined __aarch64__

static inline bool can_swap_double(void) { return true; }

// Only a store that succeeds shows that the two words were read together, so what differs from the
// expected value is stored back.
static inline Double swap_double(Double *object, Double expected, Double desired) {
  Word low;
  Word high;
  Word new_low;
  Word new_high;
  unsigned failed;
  __asm__ volatile("1:\tldaxp %0, %1, [%5]\n\t"
                   "cmp %0, %6\n\t"
                   "ccmp %1, %7, 0, eq\n\t"
                   "csel %2, %8, %0, eq\n\t"
                   "csel %3, %9, %1, eq\n\t"
                   "stlxp %w4, %2, %3, [%5]\n\t"
                   "cbnz %w4, 1b"
                   : "=&r"(low), "=&r"(high), "=&r"(new_low), "=&r"(new_high), "=&r"(failed)
                   : "r"(object), "r"(low_half(expected)), "r"(high_half(expected)),
                     "r"(low_half(desired)), "r"(high_half(desired))
                   : "memory", "cc");
  return join_halves(high, low);
}

static inline Double load_double(Double *object) { return swap_double(object, 0, 0); }

#else

static inline bool can_swap_double(void) { return true; }

static inline Double swap_double(Double *object, Double expected, Double desired) {
  return __sync_val_compare_and_swap(object, expected, desired);
}

static inline Double load_double(Double *object) {
  return __atomic_load_n(object, __ATOMIC_SEQ_CST);
}

#endif
#endif

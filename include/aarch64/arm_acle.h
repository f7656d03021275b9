/* Arm's C Language Extensions for general registers: bits, checksums, hints and barriers. */
#ifndef _GCC_ARM_ACLE_H
#define _GCC_ARM_ACLE_H

#include <stdint.h>

#define __ACLE_FUNCTION static __inline__ __attribute__((__always_inline__))

#define __ACLE_UNARY(Result, name, Type, template)                                                 \
  __ACLE_FUNCTION Result name(Type __a) {                                                          \
    __asm__(template : "=r"(__a) : "r"(__a));                                                      \
    return (Result)__a;                                                                            \
  }

#define __ACLE_BITS(suffix, Type, operands)                                                        \
  __ACLE_UNARY(unsigned, __clz##suffix, Type, "clz " operands)                                     \
  __ACLE_UNARY(unsigned, __cls##suffix, Type, "cls " operands)                                     \
  __ACLE_UNARY(Type, __rbit##suffix, Type, "rbit " operands)                                       \
  __ACLE_UNARY(Type, __rev##suffix, Type, "rev " operands)                                         \
  __ACLE_UNARY(Type, __rev16##suffix, Type, "rev16 " operands)                                     \
  __ACLE_FUNCTION Type __ror##suffix(Type __a, uint32_t __count) {                                 \
    return __a >> __count % (8 * sizeof __a) | __a << -__count % (8 * sizeof __a);                 \
  }
__ACLE_BITS(, uint32_t, "%w0, %w1")
__ACLE_BITS(l, unsigned long, "%x0, %x1")
__ACLE_BITS(ll, uint64_t, "%x0, %x1")

__ACLE_FUNCTION int16_t __revsh(int16_t __a) { return (int16_t)__builtin_bswap16((uint16_t)__a); }

/* Not every processor has these. */
#define __ACLE_CHECKSUM(name, Type, template)                                                      \
  __ACLE_FUNCTION uint32_t name(uint32_t __sum, Type __a) {                                        \
    __asm__(template : "=r"(__sum) : "r"(__sum), "r"(__a));                                        \
    return __sum;                                                                                  \
  }
#define __ACLE_CHECKSUMS(family, mnemonic)                                                         \
  __ACLE_CHECKSUM(family##b, uint8_t, mnemonic "b %w0, %w1, %w2")                                  \
  __ACLE_CHECKSUM(family##h, uint16_t, mnemonic "h %w0, %w1, %w2")                                 \
  __ACLE_CHECKSUM(family##w, uint32_t, mnemonic "w %w0, %w1, %w2")                                 \
  __ACLE_CHECKSUM(family##d, uint64_t, mnemonic "x %w0, %w1, %x2")
__ACLE_CHECKSUMS(__crc32, "crc32")
__ACLE_CHECKSUMS(__crc32c, "crc32c")

#define __ACLE_HINT(name, mnemonic)                                                                \
  __ACLE_FUNCTION void name(void) { __asm__ __volatile__(mnemonic ::: "memory"); }
__ACLE_HINT(__nop, "nop")
__ACLE_HINT(__yield, "yield")
__ACLE_HINT(__wfe, "wfe")
__ACLE_HINT(__wfi, "wfi")
__ACLE_HINT(__sev, "sev")
__ACLE_HINT(__sevl, "sevl")

#define __ACLE_BARRIER(mnemonic, kind)                                                             \
  (__extension__({ __asm__ __volatile__(mnemonic " %0" : : "i"(kind) : "memory"); }))
#define __dmb(kind) __ACLE_BARRIER("dmb", kind)
#define __dsb(kind) __ACLE_BARRIER("dsb", kind)
#define __isb(kind) __ACLE_BARRIER("isb", kind)

#endif

/* The intrinsics that use only general registers. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED

#include <bmiintrin.h>
#include <popcntintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_BASELINE

/* Bits. */

#define __bsfd(a) __builtin_ctz(a)
#define __bsrd(a) (31 - __builtin_clz(a))
#define __bswapd(a) ((int)__builtin_bswap32(a))
#define __popcntd(a) ((int)__builtin_popcount(a))
#define __bsfq(a) __builtin_ctzll(a)
#define __bsrq(a) (63 - __builtin_clzll(a))
#define __bswapq(a) ((long long)__builtin_bswap64(a))
#define __popcntq(a) ((long long)__builtin_popcountll(a))

#define __MM_ROTATIONS(Type, left, right, most)                                                    \
  __MM_FUNCTION Type left(Type __a, int __count) {                                                 \
    return (Type)(__a << (__count & most) | __a >> (-(unsigned)__count & most));                   \
  }                                                                                                \
  __MM_FUNCTION Type right(Type __a, int __count) {                                                \
    return (Type)(__a >> (__count & most) | __a << (-(unsigned)__count & most));                   \
  }

__MM_ROTATIONS(unsigned char, __rolb, __rorb, 7)
__MM_ROTATIONS(unsigned short, __rolw, __rorw, 15)
__MM_ROTATIONS(unsigned, __rold, __rord, 31)
__MM_ROTATIONS(unsigned long long, __rolq, __rorq, 63)

#define _bit_scan_forward __bsfd
#define _bit_scan_reverse __bsrd
#define _bswap __bswapd
#define _bswap64 __bswapq
#define _popcnt32 __popcntd
#define _popcnt64 __popcntq
#define _rotwl __rolw
#define _rotwr __rorw
#define _rotl __rold
#define _rotr __rord
#ifdef __x86_64__
#define _lrotl __rolq
#define _lrotr __rorq
#else
#define _lrotl __rold
#define _lrotr __rord
#endif
#define __crc32b _mm_crc32_u8
#define __crc32w _mm_crc32_u16
#define __crc32d _mm_crc32_u32
#define __crc32q _mm_crc32_u64

/* Arithmetic on long numbers. Adding 255 moves any carry that is not zero into the flag. */

#define __MM_CARRYING(Type, name, mnemonic)                                                        \
  __MM_FUNCTION unsigned char name(unsigned char __carry, Type __a, Type __b, Type *__result) {    \
    unsigned char __out;                                                                           \
    __asm__("add {$255, %1|%1, 255}\n\t" mnemonic " {%3, %2|%2, %3}"                               \
            : "=@ccc"(__out), "+&q"(__carry), "+r"(__a)                                            \
            : "r"(__b));                                                                           \
    *__result = __a;                                                                               \
    return __out;                                                                                  \
  }

__MM_CARRYING(unsigned, _addcarry_u32, "adc")
__MM_64(__MM_CARRYING(unsigned long long, _addcarry_u64, "adc"))
__MM_CARRYING(unsigned, _subborrow_u32, "sbb")
__MM_64(__MM_CARRYING(unsigned long long, _subborrow_u64, "sbb"))
#define _addcarryx_u32 _addcarry_u32
#define _addcarryx_u64 _addcarry_u64

/* Counters and control registers, which come in two halves. */

#define __MM_READ_PAIR(mnemonic, ...)                                                              \
  (__extension__({                                                                                 \
    unsigned __mm_low, __mm_high;                                                                  \
    __asm__ __volatile__(mnemonic : "=a"(__mm_low), "=d"(__mm_high)__VA_ARGS__);                   \
    (unsigned long long)__mm_high << 32 | __mm_low;                                                \
  }))
#define __MM_WRITE_PAIR(template, pair, operand)                                                   \
  (__extension__({                                                                                 \
    unsigned long long __mm_pair = (pair);                                                         \
    __asm__ __volatile__(template                                                                  \
                         :                                                                         \
                         : operand, "a"((unsigned)__mm_pair), "d"((unsigned)(__mm_pair >> 32))     \
                         : "memory");                                                              \
  }))

__MM_FUNCTION unsigned long long __rdtsc(void) { return __MM_READ_PAIR("rdtsc", ); }
__MM_FUNCTION unsigned long long __rdtscp(unsigned *__processor) {
  return __MM_READ_PAIR("rdtscp", , "=c"(*__processor));
}

#define __rdpmc(counter) __MM_READ_PAIR("rdpmc", : "c"((int)(counter)))
#define _xgetbv(number) ((long long)__MM_READ_PAIR("xgetbv", : "c"((unsigned)(number))))
#define _xsetbv(number, value) __MM_WRITE_PAIR("xsetbv", value, "c"((unsigned)(number)))
#define _rdtsc __rdtsc
#define _rdtscp __rdtscp
#define _rdpmc __rdpmc

#define __MM_STATE(mnemonic, area, mask)                                                           \
  __MM_WRITE_PAIR(mnemonic " {(%0)|[%0]}", mask, "r"((void *)(area)))
#define _xsave(area, mask) __MM_STATE("xsave", area, mask)
#define _xsave64(area, mask) __MM_STATE("xsave64", area, mask)
#define _xrstor(area, mask) __MM_STATE("xrstor", area, mask)
#define _xrstor64(area, mask) __MM_STATE("xrstor64", area, mask)
#define _fxsave(area) __MM_STATE("fxsave", area, 0)
#define _fxsave64(area) __MM_STATE("fxsave64", area, 0)
#define _fxrstor(area) __MM_STATE("fxrstor", area, 0)
#define _fxrstor64(area) __MM_STATE("fxrstor64", area, 0)

/* Pushing must not overwrite the red zone, which i386 does not have. */
#ifdef __x86_64__
#define __MM_BELOW_RED_ZONE(template)                                                              \
  "lea {-128(%%rsp), %%rsp|rsp, [rsp-128]}\n\t" template "\n\tlea {128(%%rsp), %%rsp|rsp, "        \
                                                         "[rsp+128]}"
typedef unsigned long long __mm_flags;
#else
#define __MM_BELOW_RED_ZONE(template) template
typedef unsigned __mm_flags;
#endif

__MM_FUNCTION __mm_flags __readeflags(void) {
  __mm_flags __r;
  __asm__ __volatile__(__MM_BELOW_RED_ZONE("pushf\n\tpop %0") : "=r"(__r));
  return __r;
}

__MM_FUNCTION void __writeeflags(__mm_flags __a) {
  __asm__ __volatile__(__MM_BELOW_RED_ZONE("push %0\n\tpopf") : : "r"(__a) : "memory");
}

__MM_FUNCTION void __pause(void) { __asm__ __volatile__("pause" : : : "memory"); }
#define _m_prefetchw(address) __builtin_prefetch(address, 1)

/* Random numbers. Each returns whether the processor had one. */

#define __MM_RANDOM(Type, name, mnemonic)                                                          \
  __MM_FUNCTION int name(Type *__result) {                                                         \
    int __r;                                                                                       \
    __asm__ __volatile__(mnemonic " %0" : "=r"(*__result), "=@ccc"(__r));                          \
    return __r;                                                                                    \
  }

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("rdrnd")

__MM_RANDOM(unsigned short, _rdrand16_step, "rdrand")
__MM_RANDOM(unsigned, _rdrand32_step, "rdrand")
__MM_64(__MM_RANDOM(unsigned long long, _rdrand64_step, "rdrand"))

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("rdseed")

__MM_RANDOM(unsigned short, _rdseed16_step, "rdseed")
__MM_RANDOM(unsigned, _rdseed32_step, "rdseed")
__MM_64(__MM_RANDOM(unsigned long long, _rdseed64_step, "rdseed"))

#endif

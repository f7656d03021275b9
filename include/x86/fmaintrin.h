/* Fused multiply-add: a * b + c and its variants, rounded once. */
#ifndef _FMAINTRIN_H_INCLUDED
#define _FMAINTRIN_H_INCLUDED

#include <avxintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("fma")

#define __MM_FUSED(Type, prefix, operation, suffix)                                                \
  __MM_FUNCTION Type prefix##operation##_##suffix(Type __a, Type __b, Type __c) {                  \
    __asm__("v" #operation "213" #suffix __MM_2_1_TO_0 : "+x"(__a) : "x"(__b), "x"(__c));          \
    return __a;                                                                                    \
  }

#define __MM_FUSED_PACKED(operation)                                                               \
  __MM_FUSED(__m128, _mm_, operation, ps)                                                          \
  __MM_FUSED(__m128d, _mm_, operation, pd)                                                         \
  __MM_FUSED(__m256, _mm256_, operation, ps)                                                       \
  __MM_FUSED(__m256d, _mm256_, operation, pd)

#define __MM_FUSED_ALL(operation)                                                                  \
  __MM_FUSED_PACKED(operation)                                                                     \
  __MM_FUSED(__m128, _mm_, operation, ss)                                                          \
  __MM_FUSED(__m128d, _mm_, operation, sd)

__MM_FUSED_ALL(fmadd)
__MM_FUSED_ALL(fmsub)
__MM_FUSED_ALL(fnmadd)
__MM_FUSED_ALL(fnmsub)
__MM_FUSED_PACKED(fmaddsub)
__MM_FUSED_PACKED(fmsubadd)

#endif

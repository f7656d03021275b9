/* AES, and multiplication without carries. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED

#include <emmintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("aes")

__MM_BINARY(__m128i, _mm_aesenc_si128, "aesenc")
__MM_BINARY(__m128i, _mm_aesenclast_si128, "aesenclast")
__MM_BINARY(__m128i, _mm_aesdec_si128, "aesdec")
__MM_BINARY(__m128i, _mm_aesdeclast_si128, "aesdeclast")
__MM_UNARY(__m128i, _mm_aesimc_si128, __m128i, "aesimc")
#define _mm_aeskeygenassist_si128(a, control)                                                      \
  __MM_UNARY_WITH(__m128i, "aeskeygenassist", a, control)
#define _mm_clmulepi64_si128(a, b, control) __MM_BINARY_WITH(__m128i, "pclmulqdq", a, b, control)

#endif

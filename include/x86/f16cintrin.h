/* F16C: conversion between floats and 16-bit floats. */
#ifndef _F16CINTRIN_H_INCLUDED
#define _F16CINTRIN_H_INCLUDED

#include <avxintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("f16c")

__MM_UNARY(__m128, _mm_cvtph_ps, __m128i, "cvtph2ps")
__MM_UNARY(__m256, _mm256_cvtph_ps, __m128i, "cvtph2ps")
#define _mm_cvtps_ph(a, rounding) __MM_CONVERT_WITH(__m128i, __m128, "cvtps2ph", a, rounding)
#define _mm256_cvtps_ph(a, rounding) __MM_CONVERT_WITH(__m128i, __m256, "cvtps2ph", a, rounding)
#define _cvtsh_ss(a) _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128((unsigned short)(a))))
#define _cvtss_sh(a, rounding)                                                                     \
  ((unsigned short)_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(a), rounding)))

#endif

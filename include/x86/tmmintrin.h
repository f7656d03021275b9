/* SSSE3: byte shuffles, and horizontal arithmetic on integers. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED

#include <pmmintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("ssse3")

__MM_BINARY(__m128i, _mm_hadd_epi16, "phaddw")
__MM_BINARY(__m128i, _mm_hadd_epi32, "phaddd")
__MM_BINARY(__m128i, _mm_hadds_epi16, "phaddsw")
__MM_BINARY(__m128i, _mm_hsub_epi16, "phsubw")
__MM_BINARY(__m128i, _mm_hsub_epi32, "phsubd")
__MM_BINARY(__m128i, _mm_hsubs_epi16, "phsubsw")
__MM_BINARY(__m128i, _mm_maddubs_epi16, "pmaddubsw")
__MM_BINARY(__m128i, _mm_mulhrs_epi16, "pmulhrsw")
__MM_BINARY(__m128i, _mm_shuffle_epi8, "pshufb")
__MM_BINARY(__m128i, _mm_sign_epi8, "psignb")
__MM_BINARY(__m128i, _mm_sign_epi16, "psignw")
__MM_BINARY(__m128i, _mm_sign_epi32, "psignd")
__MM_UNARY(__m128i, _mm_abs_epi8, __m128i, "pabsb")
__MM_UNARY(__m128i, _mm_abs_epi16, __m128i, "pabsw")
__MM_UNARY(__m128i, _mm_abs_epi32, __m128i, "pabsd")
#define _mm_alignr_epi8(a, b, control) __MM_BINARY_WITH(__m128i, "palignr", a, b, control)

#define _mm_hadd_pi16(a, b) __M64_JOINED(_mm_hadd_epi16, a, b)
#define _mm_hadd_pi32(a, b) __M64_JOINED(_mm_hadd_epi32, a, b)
#define _mm_hadds_pi16(a, b) __M64_JOINED(_mm_hadds_epi16, a, b)
#define _mm_hsub_pi16(a, b) __M64_JOINED(_mm_hsub_epi16, a, b)
#define _mm_hsub_pi32(a, b) __M64_JOINED(_mm_hsub_epi32, a, b)
#define _mm_hsubs_pi16(a, b) __M64_JOINED(_mm_hsubs_epi16, a, b)
#define _mm_maddubs_pi16(a, b) __M64_BY_LANE(_mm_maddubs_epi16, a, b)
#define _mm_mulhrs_pi16(a, b) __M64_BY_LANE(_mm_mulhrs_epi16, a, b)
#define _mm_sign_pi8(a, b) __M64_BY_LANE(_mm_sign_epi8, a, b)
#define _mm_sign_pi16(a, b) __M64_BY_LANE(_mm_sign_epi16, a, b)
#define _mm_sign_pi32(a, b) __M64_BY_LANE(_mm_sign_epi32, a, b)
#define _mm_abs_pi8(a) __M64_NARROW(_mm_abs_epi8(__M64_WIDEN(a)))
#define _mm_abs_pi16(a) __M64_NARROW(_mm_abs_epi16(__M64_WIDEN(a)))
#define _mm_abs_pi32(a) __M64_NARROW(_mm_abs_epi32(__M64_WIDEN(a)))
#define _mm_shuffle_pi8(a, b) __M64_NARROW(_mm_shuffle_epi8(_mm_set1_epi64(a), __M64_WIDEN(b)))
#define _mm_alignr_pi8(a, b, count) __M64_NARROW(_mm_srli_si128(_mm_set_epi64(a, b), count))

#endif

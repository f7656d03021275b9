/* SSE4.1 and SSE4.2. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED

#include <popcntintrin.h>
#include <tmmintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("sse4.1")

__MM_OPERATOR(__m128i, _mm_mullo_epi32, __v4su, *)
__MM_OPERATOR(__m128i, _mm_cmpeq_epi64, __v2di, ==)
__MM_BINARY(__m128i, _mm_min_epi8, "pminsb")
__MM_BINARY(__m128i, _mm_max_epi8, "pmaxsb")
__MM_BINARY(__m128i, _mm_min_epu16, "pminuw")
__MM_BINARY(__m128i, _mm_max_epu16, "pmaxuw")
__MM_BINARY(__m128i, _mm_min_epi32, "pminsd")
__MM_BINARY(__m128i, _mm_max_epi32, "pmaxsd")
__MM_BINARY(__m128i, _mm_min_epu32, "pminud")
__MM_BINARY(__m128i, _mm_max_epu32, "pmaxud")
__MM_BINARY(__m128i, _mm_mul_epi32, "pmuldq")
__MM_BINARY(__m128i, _mm_packus_epi32, "packusdw")
__MM_UNARY(__m128i, _mm_minpos_epu16, __m128i, "phminposuw")
__MM_UNARY(__m128i, _mm_cvtepi8_epi16, __m128i, "pmovsxbw")
__MM_UNARY(__m128i, _mm_cvtepi8_epi32, __m128i, "pmovsxbd")
__MM_UNARY(__m128i, _mm_cvtepi8_epi64, __m128i, "pmovsxbq")
__MM_UNARY(__m128i, _mm_cvtepi16_epi32, __m128i, "pmovsxwd")
__MM_UNARY(__m128i, _mm_cvtepi16_epi64, __m128i, "pmovsxwq")
__MM_UNARY(__m128i, _mm_cvtepi32_epi64, __m128i, "pmovsxdq")
__MM_UNARY(__m128i, _mm_cvtepu8_epi16, __m128i, "pmovzxbw")
__MM_UNARY(__m128i, _mm_cvtepu8_epi32, __m128i, "pmovzxbd")
__MM_UNARY(__m128i, _mm_cvtepu8_epi64, __m128i, "pmovzxbq")
__MM_UNARY(__m128i, _mm_cvtepu16_epi32, __m128i, "pmovzxwd")
__MM_UNARY(__m128i, _mm_cvtepu16_epi64, __m128i, "pmovzxwq")
__MM_UNARY(__m128i, _mm_cvtepu32_epi64, __m128i, "pmovzxdq")
__MM_SPECIAL_LOAD(__m128i, _mm_stream_load_si128, __m128i, "movntdqa")
#define _mm_mpsadbw_epu8(a, b, control) __MM_BINARY_WITH(__m128i, "mpsadbw", a, b, control)
#define _mm_dp_ps(a, b, control) __MM_BINARY_WITH(__m128, "dpps", a, b, control)
#define _mm_dp_pd(a, b, control) __MM_BINARY_WITH(__m128d, "dppd", a, b, control)

__MM_TEST(_mm_testz_si128, __m128i, "ptest", "z")
__MM_TEST(_mm_testc_si128, __m128i, "ptest", "c")
__MM_TEST(_mm_testnzc_si128, __m128i, "ptest", "a")
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
#define _mm_test_all_ones(a) _mm_testc_si128(a, _mm_set1_epi32(-1))

/* Rounding. */

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT _MM_FROUND_TO_NEAREST_INT
#define _MM_FROUND_FLOOR _MM_FROUND_TO_NEG_INF
#define _MM_FROUND_CEIL _MM_FROUND_TO_POS_INF
#define _MM_FROUND_TRUNC _MM_FROUND_TO_ZERO
#define _MM_FROUND_RINT _MM_FROUND_CUR_DIRECTION
#define _MM_FROUND_NEARBYINT (_MM_FROUND_CUR_DIRECTION | _MM_FROUND_NO_EXC)

#define _mm_round_ps(a, control) __MM_UNARY_WITH(__m128, "roundps", a, control)
#define _mm_round_pd(a, control) __MM_UNARY_WITH(__m128d, "roundpd", a, control)
#define _mm_round_ss(a, b, control) __MM_BINARY_WITH(__m128, "roundss", a, b, control)
#define _mm_round_sd(a, b, control) __MM_BINARY_WITH(__m128d, "roundsd", a, b, control)
#define _mm_floor_ps(a) _mm_round_ps(a, _MM_FROUND_FLOOR)
#define _mm_ceil_ps(a) _mm_round_ps(a, _MM_FROUND_CEIL)
#define _mm_floor_pd(a) _mm_round_pd(a, _MM_FROUND_FLOOR)
#define _mm_ceil_pd(a) _mm_round_pd(a, _MM_FROUND_CEIL)
#define _mm_floor_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_CEIL)
#define _mm_floor_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_CEIL)

/* Blending. The mask is in xmm0, which is all that the encoding without AVX allows. */

#define __MM_BLEND(Type, name, mnemonic)                                                           \
  __MM_FUNCTION Type name(Type __a, Type __b, Type __mask) {                                       \
    return __MM_CHANGE(Type, "%v" mnemonic " {%2, %1, %d0|%d0, %1, %2}", __a, "x"(__b),            \
                       "Yz"(__mask));                                                              \
  }

__MM_BLEND(__m128i, _mm_blendv_epi8, "pblendvb")
__MM_BLEND(__m128, _mm_blendv_ps, "blendvps")
__MM_BLEND(__m128d, _mm_blendv_pd, "blendvpd")
#define _mm_blend_epi16(a, b, control) __MM_BINARY_WITH(__m128i, "pblendw", a, b, control)
#define _mm_blend_ps(a, b, control) __MM_BINARY_WITH(__m128, "blendps", a, b, control)
#define _mm_blend_pd(a, b, control) __MM_BINARY_WITH(__m128d, "blendpd", a, b, control)

/* Single lanes. */

#define _mm_insert_epi8(a, b, lane) __MM_MERGE_WITH(__m128i, "pinsrb", a, "r"((int)(b)), lane)
#define _mm_extract_epi8(a, lane) ((int)((__v16qu)(a))[(lane)&15])
#define _mm_insert_epi32(a, b, lane) __MM_MERGE_WITH(__m128i, "pinsrd", a, "r"((int)(b)), lane)
#define _mm_extract_epi32(a, lane) ((int)((__v4su)(a))[(lane)&3])
#ifdef __x86_64__
#define _mm_insert_epi64(a, b, lane)                                                               \
  __MM_MERGE_WITH(__m128i, "pinsrq", a, "r"((long long)(b)), lane)
#endif
#define _mm_extract_epi64(a, lane) ((long long)((__v2du)(a))[(lane)&1])
#define _mm_insert_ps(a, b, control) __MM_BINARY_WITH(__m128, "insertps", a, b, control)
#define _mm_extract_ps _mm_extract_epi32
#define _MM_MK_INSERTPS_NDX(from, to, zeros) ((from) << 6 | (to) << 4 | (zeros))
#define _MM_EXTRACT_FLOAT(result, a, lane) ((result) = ((__m128)(a))[(lane)&3])
#define _MM_PICK_OUT_PS(a, lane) _mm_insert_ps(_mm_setzero_ps(), a, _MM_MK_INSERTPS_NDX(lane, 0, 0))

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("sse4.2")

__MM_OPERATOR(__m128i, _mm_cmpgt_epi64, __v2di, >)

/* Comparing strings: their lengths are implicit (i) or explicit (e). */

#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0c
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40

#define __MM_STRINGS(Result, where, clobbered, mnemonic, a, b, control, ...)                       \
  (__extension__({                                                                                 \
    Result __mm_result;                                                                            \
    __asm__("%v" mnemonic " {%3, %2, %1|%1, %2, %3}"                                               \
            : where(__mm_result)                                                                   \
            : "x"((__m128i)(a)), "x"((__m128i)(b)), __MM_IMMEDIATE(control) __VA_ARGS__            \
            : clobbered);                                                                          \
    __mm_result;                                                                                   \
  }))
#define __MM_IMPLICIT(Result, where, clobbered, kind, a, b, control)                               \
  __MM_STRINGS(Result, where, clobbered, "pcmpistr" kind, a, b, control, )
#define __MM_EXPLICIT(Result, where, clobbered, kind, a, a_length, b, b_length, control)           \
  __MM_STRINGS(Result, where, clobbered, "pcmpestr" kind, a, b, control, , "a"((int)(a_length)),   \
               "d"((int)(b_length)))

#define _mm_cmpistrm(...) __MM_IMPLICIT(__m128i, "=Yz", "cc", "m", __VA_ARGS__)
#define _mm_cmpistri(...) __MM_IMPLICIT(int, "=c", "cc", "i", __VA_ARGS__)
#define _mm_cmpistra(...) __MM_IMPLICIT(int, "=@cca", "ecx", "i", __VA_ARGS__)
#define _mm_cmpistrc(...) __MM_IMPLICIT(int, "=@ccc", "ecx", "i", __VA_ARGS__)
#define _mm_cmpistro(...) __MM_IMPLICIT(int, "=@cco", "ecx", "i", __VA_ARGS__)
#define _mm_cmpistrs(...) __MM_IMPLICIT(int, "=@ccs", "ecx", "i", __VA_ARGS__)
#define _mm_cmpistrz(...) __MM_IMPLICIT(int, "=@ccz", "ecx", "i", __VA_ARGS__)
#define _mm_cmpestrm(...) __MM_EXPLICIT(__m128i, "=Yz", "cc", "m", __VA_ARGS__)
#define _mm_cmpestri(...) __MM_EXPLICIT(int, "=c", "cc", "i", __VA_ARGS__)
#define _mm_cmpestra(...) __MM_EXPLICIT(int, "=@cca", "ecx", "i", __VA_ARGS__)
#define _mm_cmpestrc(...) __MM_EXPLICIT(int, "=@ccc", "ecx", "i", __VA_ARGS__)
#define _mm_cmpestro(...) __MM_EXPLICIT(int, "=@cco", "ecx", "i", __VA_ARGS__)
#define _mm_cmpestrs(...) __MM_EXPLICIT(int, "=@ccs", "ecx", "i", __VA_ARGS__)
#define _mm_cmpestrz(...) __MM_EXPLICIT(int, "=@ccz", "ecx", "i", __VA_ARGS__)

#endif

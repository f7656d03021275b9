/* AVX: eight floats or four doubles. */
#ifndef _AVXINTRIN_H_INCLUDED
#define _AVXINTRIN_H_INCLUDED

#include <smmintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("avx")

__MM_TYPE(float, __m256, 32);
__MM_TYPE(double, __m256d, 32);
__MM_TYPE(long long, __m256i, 32);
__MM_VECTOR(float, __v8sf, 32);
__MM_VECTOR(double, __v4df, 32);
__MM_VECTOR(char, __v32qi, 32);
__MM_VECTOR(signed char, __v32qs, 32);
__MM_VECTOR(unsigned char, __v32qu, 32);
__MM_VECTOR(short, __v16hi, 32);
__MM_VECTOR(unsigned short, __v16hu, 32);
__MM_VECTOR(int, __v8si, 32);
__MM_VECTOR(unsigned int, __v8su, 32);
__MM_VECTOR(long long, __v4di, 32);
__MM_VECTOR(unsigned long long, __v4du, 32);

#define _CMP_EQ_OQ 0
#define _CMP_LT_OS 1
#define _CMP_LE_OS 2
#define _CMP_UNORD_Q 3
#define _CMP_NEQ_UQ 4
#define _CMP_NLT_US 5
#define _CMP_NLE_US 6
#define _CMP_ORD_Q 7
#define _CMP_EQ_UQ 8
#define _CMP_NGE_US 9
#define _CMP_NGT_US 10
#define _CMP_FALSE_OQ 11
#define _CMP_NEQ_OQ 12
#define _CMP_GE_OS 13
#define _CMP_GT_OS 14
#define _CMP_TRUE_UQ 15
#define _CMP_EQ_OS 16
#define _CMP_LT_OQ 17
#define _CMP_LE_OQ 18
#define _CMP_UNORD_S 19
#define _CMP_NEQ_US 20
#define _CMP_NLT_UQ 21
#define _CMP_NLE_UQ 22
#define _CMP_ORD_S 23
#define _CMP_EQ_US 24
#define _CMP_NGE_UQ 25
#define _CMP_NGT_UQ 26
#define _CMP_FALSE_OS 27
#define _CMP_NEQ_OS 28
#define _CMP_GE_OQ 29
#define _CMP_GT_OQ 30
#define _CMP_TRUE_US 31

/* Floats. */

__MM_OPERATOR(__m256, _mm256_add_ps, __m256, +)
__MM_OPERATOR(__m256, _mm256_sub_ps, __m256, -)
__MM_OPERATOR(__m256, _mm256_mul_ps, __m256, *)
__MM_OPERATOR(__m256, _mm256_div_ps, __m256, /)
__MM_OPERATOR(__m256, _mm256_and_ps, __v8si, &)
__MM_OPERATOR(__m256, _mm256_or_ps, __v8si, |)
__MM_OPERATOR(__m256, _mm256_xor_ps, __v8si, ^)
__MM_AVX(__m256, _mm256_addsub_ps, "vaddsubps")
__MM_AVX(__m256, _mm256_hadd_ps, "vhaddps")
__MM_AVX(__m256, _mm256_hsub_ps, "vhsubps")
__MM_AVX(__m256, _mm256_andnot_ps, "vandnps")
__MM_AVX(__m256, _mm256_min_ps, "vminps")
__MM_AVX(__m256, _mm256_max_ps, "vmaxps")
__MM_AVX(__m256, _mm256_unpackhi_ps, "vunpckhps")
__MM_AVX(__m256, _mm256_unpacklo_ps, "vunpcklps")
__MM_AVX_BLEND(__m256, _mm256_blendv_ps, "vblendvps")
__MM_UNARY(__m256, _mm256_sqrt_ps, __m256, "sqrtps")
__MM_UNARY(__m256, _mm256_rcp_ps, __m256, "rcpps")
__MM_UNARY(__m256, _mm256_rsqrt_ps, __m256, "rsqrtps")
__MM_UNARY(__m256, _mm256_movehdup_ps, __m256, "movshdup")
__MM_UNARY(__m256, _mm256_moveldup_ps, __m256, "movsldup")
__MM_SCALAR(int, _mm256_movemask_ps, __m256, "movmskps")
__MM_AVX_MIXED(__m128, _mm_permutevar_ps, __m128i, "vpermilps")
__MM_AVX_MIXED(__m256, _mm256_permutevar_ps, __m256i, "vpermilps")
__MM_TEST(_mm_testz_ps, __m128, "testps", "z")
__MM_TEST(_mm_testc_ps, __m128, "testps", "c")
__MM_TEST(_mm_testnzc_ps, __m128, "testps", "a")
__MM_TEST(_mm256_testz_ps, __m256, "testps", "z")
__MM_TEST(_mm256_testc_ps, __m256, "testps", "c")
__MM_TEST(_mm256_testnzc_ps, __m256, "testps", "a")
#define _mm_cmp_ps(a, b, control) __MM_BINARY_WITH(__m128, "cmpps", a, b, control)
#define _mm_cmp_ss(a, b, control) __MM_BINARY_WITH(__m128, "cmpss", a, b, control)
#define _mm_permute_ps(a, control) __MM_UNARY_WITH(__m128, "permilps", a, control)
#define _mm256_cmp_ps(a, b, control) __MM_AVX_WITH(__m256, __m256, "vcmpps", a, b, control)
#define _mm256_blend_ps(a, b, control) __MM_AVX_WITH(__m256, __m256, "vblendps", a, b, control)
#define _mm256_shuffle_ps(a, b, control) __MM_AVX_WITH(__m256, __m256, "vshufps", a, b, control)
#define _mm256_permute2f128_ps(a, b, control)                                                      \
  __MM_AVX_WITH(__m256, __m256, "vperm2f128", a, b, control)
#define _mm256_dp_ps(a, b, control) __MM_AVX_WITH(__m256, __m256, "vdpps", a, b, control)
#define _mm256_permute_ps(a, control) __MM_UNARY_WITH(__m256, "permilps", a, control)
#define _mm256_round_ps(a, control) __MM_UNARY_WITH(__m256, "roundps", a, control)
#define _mm256_floor_ps(a) _mm256_round_ps(a, _MM_FROUND_FLOOR)
#define _mm256_ceil_ps(a) _mm256_round_ps(a, _MM_FROUND_CEIL)

#define _mm256_setzero_ps() __MM_LANES(__m256, __m256, 0)
#define _mm256_undefined_ps _mm256_setzero_ps
#define _mm256_setr_ps(...) __MM_LANES(__m256, __m256, __VA_ARGS__)
#define _mm256_set_ps(...) _mm256_setr_ps(__MM_REVERSE_8(__VA_ARGS__))
__MM_FUNCTION __m256 _mm256_set1_ps(float __a) {
  return (__m256){__a, __a, __a, __a, __a, __a, __a, __a};
}
__MM_LOAD(__m256, _mm256_load_ps, float, __m256)
__MM_LOAD(__m256, _mm256_loadu_ps, float, __m256_u)
__MM_STORE(__m256, _mm256_store_ps, float, __m256)
__MM_STORE(__m256, _mm256_storeu_ps, float, __m256_u)
__MM_STREAM(__m256, _mm256_stream_ps, float, "movntps")
__MM_MASKED(__m128, _mm_maskload_ps, _mm_maskstore_ps, float, __m128i, "vmaskmovps")
__MM_MASKED(__m256, _mm256_maskload_ps, _mm256_maskstore_ps, float, __m256i, "vmaskmovps")
#define _mm256_broadcast_ss(from)                                                                  \
  __MM_COMPUTE(__m256, "vbroadcastss" __MM_1_TO_0, "m"(__MM_AT(float, from)))
#define _mm256_broadcast_ps(from)                                                                  \
  __MM_COMPUTE(__m256, "vbroadcastf128" __MM_1_TO_0, "m"(*(__m128_u const *)(from)))
#define _mm_broadcast_ss _mm_load1_ps
#define _mm256_cvtss_f32(a) ((float)((__m256)(a))[0])

/* Doubles. */

__MM_OPERATOR(__m256d, _mm256_add_pd, __m256d, +)
__MM_OPERATOR(__m256d, _mm256_sub_pd, __m256d, -)
__MM_OPERATOR(__m256d, _mm256_mul_pd, __m256d, *)
__MM_OPERATOR(__m256d, _mm256_div_pd, __m256d, /)
__MM_OPERATOR(__m256d, _mm256_and_pd, __v8si, &)
__MM_OPERATOR(__m256d, _mm256_or_pd, __v8si, |)
__MM_OPERATOR(__m256d, _mm256_xor_pd, __v8si, ^)
__MM_AVX(__m256d, _mm256_addsub_pd, "vaddsubpd")
__MM_AVX(__m256d, _mm256_hadd_pd, "vhaddpd")
__MM_AVX(__m256d, _mm256_hsub_pd, "vhsubpd")
__MM_AVX(__m256d, _mm256_andnot_pd, "vandnpd")
__MM_AVX(__m256d, _mm256_min_pd, "vminpd")
__MM_AVX(__m256d, _mm256_max_pd, "vmaxpd")
__MM_AVX(__m256d, _mm256_unpackhi_pd, "vunpckhpd")
__MM_AVX(__m256d, _mm256_unpacklo_pd, "vunpcklpd")
__MM_AVX_BLEND(__m256d, _mm256_blendv_pd, "vblendvpd")
__MM_UNARY(__m256d, _mm256_sqrt_pd, __m256d, "sqrtpd")
__MM_UNARY(__m256d, _mm256_movedup_pd, __m256d, "movddup")
__MM_SCALAR(int, _mm256_movemask_pd, __m256d, "movmskpd")
__MM_AVX_MIXED(__m128d, _mm_permutevar_pd, __m128i, "vpermilpd")
__MM_AVX_MIXED(__m256d, _mm256_permutevar_pd, __m256i, "vpermilpd")
__MM_TEST(_mm_testz_pd, __m128d, "testpd", "z")
__MM_TEST(_mm_testc_pd, __m128d, "testpd", "c")
__MM_TEST(_mm_testnzc_pd, __m128d, "testpd", "a")
__MM_TEST(_mm256_testz_pd, __m256d, "testpd", "z")
__MM_TEST(_mm256_testc_pd, __m256d, "testpd", "c")
__MM_TEST(_mm256_testnzc_pd, __m256d, "testpd", "a")
#define _mm_cmp_pd(a, b, control) __MM_BINARY_WITH(__m128d, "cmppd", a, b, control)
#define _mm_cmp_sd(a, b, control) __MM_BINARY_WITH(__m128d, "cmpsd", a, b, control)
#define _mm_permute_pd(a, control) __MM_UNARY_WITH(__m128d, "permilpd", a, control)
#define _mm256_cmp_pd(a, b, control) __MM_AVX_WITH(__m256d, __m256d, "vcmppd", a, b, control)
#define _mm256_blend_pd(a, b, control) __MM_AVX_WITH(__m256d, __m256d, "vblendpd", a, b, control)
#define _mm256_shuffle_pd(a, b, control) __MM_AVX_WITH(__m256d, __m256d, "vshufpd", a, b, control)
#define _mm256_permute2f128_pd(a, b, control)                                                      \
  __MM_AVX_WITH(__m256d, __m256d, "vperm2f128", a, b, control)
#define _mm256_permute_pd(a, control) __MM_UNARY_WITH(__m256d, "permilpd", a, control)
#define _mm256_round_pd(a, control) __MM_UNARY_WITH(__m256d, "roundpd", a, control)
#define _mm256_floor_pd(a) _mm256_round_pd(a, _MM_FROUND_FLOOR)
#define _mm256_ceil_pd(a) _mm256_round_pd(a, _MM_FROUND_CEIL)

#define _mm256_setzero_pd() __MM_LANES(__m256d, __m256d, 0)
#define _mm256_undefined_pd _mm256_setzero_pd
#define _mm256_setr_pd(...) __MM_LANES(__m256d, __m256d, __VA_ARGS__)
#define _mm256_set_pd(...) _mm256_setr_pd(__MM_REVERSE_4(__VA_ARGS__))
__MM_FUNCTION __m256d _mm256_set1_pd(double __a) { return (__m256d){__a, __a, __a, __a}; }
__MM_LOAD(__m256d, _mm256_load_pd, double, __m256d)
__MM_LOAD(__m256d, _mm256_loadu_pd, double, __m256d_u)
__MM_STORE(__m256d, _mm256_store_pd, double, __m256d)
__MM_STORE(__m256d, _mm256_storeu_pd, double, __m256d_u)
__MM_STREAM(__m256d, _mm256_stream_pd, double, "movntpd")
__MM_MASKED(__m128d, _mm_maskload_pd, _mm_maskstore_pd, double, __m128i, "vmaskmovpd")
__MM_MASKED(__m256d, _mm256_maskload_pd, _mm256_maskstore_pd, double, __m256i, "vmaskmovpd")
#define _mm256_broadcast_sd(from)                                                                  \
  __MM_COMPUTE(__m256d, "vbroadcastsd" __MM_1_TO_0, "m"(__MM_AT(double, from)))
#define _mm256_broadcast_pd(from)                                                                  \
  __MM_COMPUTE(__m256d, "vbroadcastf128" __MM_1_TO_0, "m"(*(__m128d_u const *)(from)))
#define _mm256_cvtsd_f64(a) ((double)((__m256d)(a))[0])

/* Integers. */

#define _mm256_setzero_si256() __MM_LANES(__m256i, __m256i, 0)
#define _mm256_undefined_si256 _mm256_setzero_si256
#define _mm256_setr_epi8(...) __MM_LANES(__m256i, __v32qi, __VA_ARGS__)
#define _mm256_set_epi8(...) _mm256_setr_epi8(__MM_REVERSE_32(__VA_ARGS__))
#define _mm256_setr_epi16(...) __MM_LANES(__m256i, __v16hi, __VA_ARGS__)
#define _mm256_set_epi16(...) _mm256_setr_epi16(__MM_REVERSE_16(__VA_ARGS__))
#define _mm256_setr_epi32(...) __MM_LANES(__m256i, __v8si, __VA_ARGS__)
#define _mm256_set_epi32(...) _mm256_setr_epi32(__MM_REVERSE_8(__VA_ARGS__))
#define _mm256_setr_epi64x(...) __MM_LANES(__m256i, __v4di, __VA_ARGS__)
#define _mm256_set_epi64x(...) _mm256_setr_epi64x(__MM_REVERSE_4(__VA_ARGS__))
__MM_FUNCTION __m256i _mm256_set1_epi8(char __a) { return (__m256i)((__v32qi){0} | __a); }
__MM_FUNCTION __m256i _mm256_set1_epi16(short __a) { return (__m256i)((__v16hi){0} | __a); }
__MM_FUNCTION __m256i _mm256_set1_epi32(int __a) { return (__m256i)((__v8si){0} | __a); }
__MM_FUNCTION __m256i _mm256_set1_epi64x(long long __a) { return (__m256i)((__v4di){0} | __a); }
__MM_LOAD(__m256i, _mm256_load_si256, __m256i, __m256i)
__MM_LOAD(__m256i, _mm256_loadu_si256, __m256i_u, __m256i_u)
__MM_STORE(__m256i, _mm256_store_si256, __m256i, __m256i)
__MM_STORE(__m256i, _mm256_storeu_si256, __m256i_u, __m256i_u)
__MM_STREAM(__m256i, _mm256_stream_si256, __m256i, "movntdq")
__MM_SPECIAL_LOAD(__m256i, _mm256_lddqu_si256, __m256i, "lddqu")
__MM_TEST(_mm256_testz_si256, __m256i, "ptest", "z")
__MM_TEST(_mm256_testc_si256, __m256i, "ptest", "c")
__MM_TEST(_mm256_testnzc_si256, __m256i, "ptest", "a")
#define _mm256_permute2f128_si256(a, b, control)                                                   \
  __MM_AVX_WITH(__m256i, __m256i, "vperm2f128", a, b, control)
#define _mm256_cvtsi256_si32(a) _mm256_extract_epi32(a, 0)
#define _mm256_extract_epi8(a, lane) ((int)((__v32qu)(a))[(lane)&31])
#define _mm256_extract_epi16(a, lane) ((int)((__v16hu)(a))[(lane)&15])
#define _mm256_extract_epi32(a, lane) ((int)((__v8su)(a))[(lane)&7])
#define _mm256_extract_epi64(a, lane) ((long long)((__v4du)(a))[(lane)&3])

#define __MM_INSERT(Lanes, count, a, b, lane)                                                      \
  (__extension__({                                                                                 \
    Lanes __mm_lanes = (Lanes)(a);                                                                 \
    __mm_lanes[(lane) & (count - 1)] = (b);                                                        \
    (__m256i) __mm_lanes;                                                                          \
  }))
#define _mm256_insert_epi8(a, b, lane) __MM_INSERT(__v32qi, 32, a, b, lane)
#define _mm256_insert_epi16(a, b, lane) __MM_INSERT(__v16hi, 16, a, b, lane)
#define _mm256_insert_epi32(a, b, lane) __MM_INSERT(__v8si, 8, a, b, lane)
#define _mm256_insert_epi64(a, b, lane) __MM_INSERT(__v4di, 4, a, b, lane)

/* Conversions. */

__MM_CAST(__m256d, _mm256_castps_pd, __m256)
__MM_CAST(__m256i, _mm256_castps_si256, __m256)
__MM_CAST(__m256, _mm256_castpd_ps, __m256d)
__MM_CAST(__m256i, _mm256_castpd_si256, __m256d)
__MM_CAST(__m256, _mm256_castsi256_ps, __m256i)
__MM_CAST(__m256d, _mm256_castsi256_pd, __m256i)
__MM_UNARY(__m256, _mm256_cvtepi32_ps, __m256i, "cvtdq2ps")
__MM_UNARY(__m256d, _mm256_cvtepi32_pd, __m128i, "cvtdq2pd")
__MM_UNARY(__m256i, _mm256_cvtps_epi32, __m256, "cvtps2dq")
__MM_UNARY(__m256i, _mm256_cvttps_epi32, __m256, "cvttps2dq")
__MM_UNARY(__m128i, _mm256_cvtpd_epi32, __m256d, "cvtpd2dq")
__MM_UNARY(__m128i, _mm256_cvttpd_epi32, __m256d, "cvttpd2dq")
__MM_UNARY(__m128, _mm256_cvtpd_ps, __m256d, "cvtpd2ps")
__MM_UNARY(__m256d, _mm256_cvtps_pd, __m128, "cvtps2pd")

/* Halves. Writing an xmm register clears the upper half of its ymm register. */

#define __MM_HALVES(half, Whole, low, extend, extract, insert)                                     \
  __MM_FROM(__##half, low, Whole, "=x", "vmovaps {%x1, %0|%0, %x1}")                               \
  __MM_FROM(Whole, extend, __##half, "=x", "vmovaps {%1, %x0|%x0, %1}")                            \
  __MM_FUNCTION Whole _mm256_set_##half(__##half __high, __##half __low) {                         \
    return insert(extend(__low), __high, 1);                                                       \
  }                                                                                                \
  __MM_FUNCTION Whole _mm256_setr_##half(__##half __low, __##half __high) {                        \
    return _mm256_set_##half(__high, __low);                                                       \
  }                                                                                                \
  __MM_FUNCTION void _mm256_storeu2_##half(void *__high, void *__low, Whole __a) {                 \
    *(__##half##_u *)__low = low(__a);                                                             \
    *(__##half##_u *)__high = extract(__a, 1);                                                     \
  }

#define _mm256_castps128_ps256 _mm256_zextps128_ps256
#define _mm256_extractf128_ps(a, half) __MM_CONVERT_WITH(__m128, __m256, "extractf128", a, half)
#define _mm256_insertf128_ps(a, b, half) __MM_AVX_WITH(__m256, __m128, "vinsertf128", a, b, half)
#define _mm256_loadu2_m128(high, low) _mm256_set_m128(_mm_loadu_ps(high), _mm_loadu_ps(low))
__MM_HALVES(m128, __m256, _mm256_castps256_ps128, _mm256_zextps128_ps256, _mm256_extractf128_ps,
            _mm256_insertf128_ps)

#define _mm256_castpd128_pd256 _mm256_zextpd128_pd256
#define _mm256_extractf128_pd(a, half) __MM_CONVERT_WITH(__m128d, __m256d, "extractf128", a, half)
#define _mm256_insertf128_pd(a, b, half) __MM_AVX_WITH(__m256d, __m128d, "vinsertf128", a, b, half)
#define _mm256_loadu2_m128d(high, low) _mm256_set_m128d(_mm_loadu_pd(high), _mm_loadu_pd(low))
__MM_HALVES(m128d, __m256d, _mm256_castpd256_pd128, _mm256_zextpd128_pd256, _mm256_extractf128_pd,
            _mm256_insertf128_pd)

#define _mm256_castsi128_si256 _mm256_zextsi128_si256
#define _mm256_extractf128_si256(a, half)                                                          \
  __MM_CONVERT_WITH(__m128i, __m256i, "extractf128", a, half)
#define _mm256_insertf128_si256(a, b, half)                                                        \
  __MM_AVX_WITH(__m256i, __m128i, "vinsertf128", a, b, half)
#define _mm256_loadu2_m128i(high, low) _mm256_set_m128i(_mm_loadu_si128(high), _mm_loadu_si128(low))
__MM_HALVES(m128i, __m256i, _mm256_castsi256_si128, _mm256_zextsi128_si256,
            _mm256_extractf128_si256, _mm256_insertf128_si256)

#define __MM_LOW_REGISTERS "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7"
#ifdef __x86_64__
#define __MM_EVERY_REGISTER                                                                        \
  __MM_LOW_REGISTERS, "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"
#else
#define __MM_EVERY_REGISTER __MM_LOW_REGISTERS
#endif

__MM_FUNCTION void _mm256_zeroupper(void) {
  __asm__ __volatile__("vzeroupper" : : : __MM_EVERY_REGISTER);
}

__MM_FUNCTION void _mm256_zeroall(void) {
  __asm__ __volatile__("vzeroall" : : : __MM_EVERY_REGISTER);
}

#endif

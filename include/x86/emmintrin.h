/* SSE2: integers in 16 bytes, and two doubles. */
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

#include <xmmintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_BASELINE

__MM_TYPE(long long, __m128i, 16);
__MM_TYPE(double, __m128d, 16);
__MM_VECTOR(double, __v2df, 16);

/* Integer arithmetic. */

__MM_OPERATOR(__m128i, _mm_add_epi8, __v16qu, +)
__MM_OPERATOR(__m128i, _mm_add_epi16, __v8hu, +)
__MM_OPERATOR(__m128i, _mm_add_epi32, __v4su, +)
__MM_OPERATOR(__m128i, _mm_add_epi64, __v2du, +)
__MM_OPERATOR(__m128i, _mm_sub_epi8, __v16qu, -)
__MM_OPERATOR(__m128i, _mm_sub_epi16, __v8hu, -)
__MM_OPERATOR(__m128i, _mm_sub_epi32, __v4su, -)
__MM_OPERATOR(__m128i, _mm_sub_epi64, __v2du, -)
__MM_OPERATOR(__m128i, _mm_mullo_epi16, __v8hu, *)
__MM_OPERATOR(__m128i, _mm_and_si128, __m128i, &)
__MM_OPERATOR(__m128i, _mm_or_si128, __m128i, |)
__MM_OPERATOR(__m128i, _mm_xor_si128, __m128i, ^)
__MM_OPERATOR(__m128i, _mm_cmpeq_epi8, __v16qs, ==)
__MM_OPERATOR(__m128i, _mm_cmpeq_epi16, __v8hi, ==)
__MM_OPERATOR(__m128i, _mm_cmpeq_epi32, __v4si, ==)
__MM_OPERATOR(__m128i, _mm_cmpgt_epi8, __v16qs, >)
__MM_OPERATOR(__m128i, _mm_cmpgt_epi16, __v8hi, >)
__MM_OPERATOR(__m128i, _mm_cmpgt_epi32, __v4si, >)
__MM_OPERATOR(__m128i, _mm_cmplt_epi8, __v16qs, <)
__MM_OPERATOR(__m128i, _mm_cmplt_epi16, __v8hi, <)
__MM_OPERATOR(__m128i, _mm_cmplt_epi32, __v4si, <)
__MM_BINARY(__m128i, _mm_andnot_si128, "pandn")
__MM_BINARY(__m128i, _mm_adds_epi8, "paddsb")
__MM_BINARY(__m128i, _mm_adds_epi16, "paddsw")
__MM_BINARY(__m128i, _mm_adds_epu8, "paddusb")
__MM_BINARY(__m128i, _mm_adds_epu16, "paddusw")
__MM_BINARY(__m128i, _mm_subs_epi8, "psubsb")
__MM_BINARY(__m128i, _mm_subs_epi16, "psubsw")
__MM_BINARY(__m128i, _mm_subs_epu8, "psubusb")
__MM_BINARY(__m128i, _mm_subs_epu16, "psubusw")
__MM_BINARY(__m128i, _mm_madd_epi16, "pmaddwd")
__MM_BINARY(__m128i, _mm_mulhi_epi16, "pmulhw")
__MM_BINARY(__m128i, _mm_mulhi_epu16, "pmulhuw")
__MM_BINARY(__m128i, _mm_mul_epu32, "pmuludq")
__MM_BINARY(__m128i, _mm_max_epi16, "pmaxsw")
__MM_BINARY(__m128i, _mm_max_epu8, "pmaxub")
__MM_BINARY(__m128i, _mm_min_epi16, "pminsw")
__MM_BINARY(__m128i, _mm_min_epu8, "pminub")
__MM_BINARY(__m128i, _mm_avg_epu8, "pavgb")
__MM_BINARY(__m128i, _mm_avg_epu16, "pavgw")
__MM_BINARY(__m128i, _mm_sad_epu8, "psadbw")
#define _mm_mul_su32(a, b) __M64_BY_LANE(_mm_mul_epu32, a, b)

/* Shifting and rearranging integers. */

__MM_SHIFT(__m128i, _mm_slli_epi16, __v8hu, <<, 15)
__MM_SHIFT(__m128i, _mm_slli_epi32, __v4su, <<, 31)
__MM_SHIFT(__m128i, _mm_slli_epi64, __v2du, <<, 63)
__MM_SHIFT(__m128i, _mm_srli_epi16, __v8hu, >>, 15)
__MM_SHIFT(__m128i, _mm_srli_epi32, __v4su, >>, 31)
__MM_SHIFT(__m128i, _mm_srli_epi64, __v2du, >>, 63)
__MM_SIGNED_SHIFT(__m128i, _mm_srai_epi16, __v8hi, 15)
__MM_SIGNED_SHIFT(__m128i, _mm_srai_epi32, __v4si, 31)
__MM_BINARY(__m128i, _mm_sll_epi16, "psllw")
__MM_BINARY(__m128i, _mm_sll_epi32, "pslld")
__MM_BINARY(__m128i, _mm_sll_epi64, "psllq")
__MM_BINARY(__m128i, _mm_srl_epi16, "psrlw")
__MM_BINARY(__m128i, _mm_srl_epi32, "psrld")
__MM_BINARY(__m128i, _mm_srl_epi64, "psrlq")
__MM_BINARY(__m128i, _mm_sra_epi16, "psraw")
__MM_BINARY(__m128i, _mm_sra_epi32, "psrad")
__MM_BINARY(__m128i, _mm_packs_epi16, "packsswb")
__MM_BINARY(__m128i, _mm_packs_epi32, "packssdw")
__MM_BINARY(__m128i, _mm_packus_epi16, "packuswb")
__MM_BINARY(__m128i, _mm_unpacklo_epi8, "punpcklbw")
__MM_BINARY(__m128i, _mm_unpacklo_epi16, "punpcklwd")
__MM_BINARY(__m128i, _mm_unpacklo_epi32, "punpckldq")
__MM_BINARY(__m128i, _mm_unpacklo_epi64, "punpcklqdq")
__MM_BINARY(__m128i, _mm_unpackhi_epi8, "punpckhbw")
__MM_BINARY(__m128i, _mm_unpackhi_epi16, "punpckhwd")
__MM_BINARY(__m128i, _mm_unpackhi_epi32, "punpckhdq")
__MM_BINARY(__m128i, _mm_unpackhi_epi64, "punpckhqdq")
__MM_SCALAR(int, _mm_movemask_epi8, __m128i, "pmovmskb")
#define _mm_shuffle_epi32(a, control) __MM_UNARY_WITH(__m128i, "pshufd", a, control)
#define _mm_shufflelo_epi16(a, control) __MM_UNARY_WITH(__m128i, "pshuflw", a, control)
#define _mm_shufflehi_epi16(a, control) __MM_UNARY_WITH(__m128i, "pshufhw", a, control)
#define _mm_slli_si128(a, count) __MM_MERGE(__m128i, "pslldq", a, __MM_IMMEDIATE(count))
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_srli_si128(a, count) __MM_MERGE(__m128i, "psrldq", a, __MM_IMMEDIATE(count))
#define _mm_bsrli_si128 _mm_srli_si128
#define _mm_extract_epi16(a, lane) ((int)((__v8hu)(a))[(lane)&7])
#define _mm_insert_epi16(a, b, lane) __MM_MERGE_WITH(__m128i, "pinsrw", a, "r"((int)(b)), lane)

/* Making, loading and storing integers. */

#define _mm_setzero_si128() __MM_LANES(__m128i, __m128i, 0)
#define _mm_undefined_si128 _mm_setzero_si128
#define _mm_setr_epi8(...) __MM_LANES(__m128i, __v16qi, __VA_ARGS__)
#define _mm_set_epi8(...) _mm_setr_epi8(__MM_REVERSE_16(__VA_ARGS__))
#define _mm_setr_epi16(...) __MM_LANES(__m128i, __v8hi, __VA_ARGS__)
#define _mm_set_epi16(...) _mm_setr_epi16(__MM_REVERSE_8(__VA_ARGS__))
#define _mm_setr_epi32(...) __MM_LANES(__m128i, __v4si, __VA_ARGS__)
#define _mm_set_epi32(...) _mm_setr_epi32(__MM_REVERSE_4(__VA_ARGS__))
#define _mm_set_epi64x(...) __MM_LANES(__m128i, __m128i, __MM_REVERSE_2(__VA_ARGS__))
#define _mm_set_epi64(b, a) _mm_set_epi64x(_mm_cvtm64_si64(b), _mm_cvtm64_si64(a))
#define _mm_setr_epi64(a, b) _mm_set_epi64(b, a)
#define _mm_set1_epi64(a) _mm_set1_epi64x(_mm_cvtm64_si64(a))
__MM_FUNCTION __m128i _mm_set1_epi8(char __a) { return (__m128i)((__v16qi){0} | __a); }
__MM_FUNCTION __m128i _mm_set1_epi16(short __a) { return (__m128i)((__v8hi){0} | __a); }
__MM_FUNCTION __m128i _mm_set1_epi32(int __a) { return (__m128i)((__v4si){0} | __a); }
__MM_FUNCTION __m128i _mm_set1_epi64x(long long __a) { return (__m128i)((__v2di){0} | __a); }

__MM_FUNCTION __m128i _mm_cvtsi32_si128(int __a) {
  return __MM_COMPUTE(__m128i, "%vmovd" __MM_1_TO_0, "r"(__a));
}
__MM_FUNCTION int _mm_cvtsi128_si32(__m128i __a) { return ((__v4si)__a)[0]; }

__MM_FUNCTION __m128i _mm_cvtsi64_si128(long long __a) { return (__m128i){__a, 0}; }
__MM_FUNCTION long long _mm_cvtsi128_si64(__m128i __a) { return __a[0]; }

__MM_UNARY(__m128i, _mm_move_epi64, __m128i, "movq")
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64
#define _mm_movpi64_epi64(a) _mm_cvtsi64_si128(_mm_cvtm64_si64(a))
#define _mm_movepi64_pi64(a) _mm_cvtsi64_m64(_mm_cvtsi128_si64(a))

__MM_LOAD(__m128i, _mm_load_si128, __m128i, __m128i)
__MM_LOAD(__m128i, _mm_loadu_si128, __m128i_u, __m128i_u)
__MM_STORE(__m128i, _mm_store_si128, __m128i, __m128i)
__MM_STORE(__m128i, _mm_storeu_si128, __m128i_u, __m128i_u)
__MM_STREAM(__m128i, _mm_stream_si128, __m128i, "movntdq")

__MM_FUNCTION __m128i _mm_loadu_si64(void const *__from) {
  return __MM_COMPUTE(__m128i, "%vmovq" __MM_1_TO_0, "m"(__MM_AT(long long, __from)));
}

__MM_FUNCTION void _mm_storeu_si64(void *__to, __m128i __a) {
  __asm__("%vmovq" __MM_1_TO_0 : "=m"(__MM_AT(long long, __to)) : "x"(__a));
}

#define _mm_loadl_epi64 _mm_loadu_si64
#define _mm_storel_epi64 _mm_storeu_si64
#define _mm_loadu_si32(from) _mm_cvtsi32_si128(__MM_AT(int, from))
#define _mm_loadu_si16(from) _mm_cvtsi32_si128(__MM_AT(unsigned short, from))
#define _mm_storeu_si32(to, a) ((void)(__MM_AT(int, to) = _mm_cvtsi128_si32(a)))
#define _mm_storeu_si16(to, a) ((void)(__MM_AT(short, to) = (short)_mm_cvtsi128_si32(a)))

__MM_FUNCTION void _mm_stream_si32(int *__to, int __a) {
  __asm__("movnti" __MM_1_TO_0 : "=m"(__MM_AT(int, __to)) : "r"(__a));
}

__MM_FUNCTION void _mm_stream_si64(long long *__to, long long __a) {
#ifdef __x86_64__
  __asm__("movnti" __MM_1_TO_0 : "=m"(__MM_AT(long long, __to)) : "r"(__a));
#else
  _mm_storeu_si64(__to, _mm_cvtsi64_si128(__a));
#endif
}

__MM_FUNCTION void _mm_maskmoveu_si128(__m128i __a, __m128i __mask, char *__to) {
  __asm__ __volatile__("%vmaskmovdqu" __MM_1_TO_0 : : "x"(__a), "x"(__mask), "D"(__to) : "memory");
}

/* Arithmetic on doubles, and rearranging them. */

#define _MM_SHUFFLE2(second, first) ((second) << 1 | (first))
#define _mm_sqrt_sd(a, b) __MM_APPLY(__m128d, "sqrtsd", a, b)
__MM_OPERATOR(__m128d, _mm_add_pd, __m128d, +)
__MM_OPERATOR(__m128d, _mm_sub_pd, __m128d, -)
__MM_OPERATOR(__m128d, _mm_mul_pd, __m128d, *)
__MM_OPERATOR(__m128d, _mm_div_pd, __m128d, /)
__MM_OPERATOR(__m128d, _mm_and_pd, __v4si, &)
__MM_OPERATOR(__m128d, _mm_or_pd, __v4si, |)
__MM_OPERATOR(__m128d, _mm_xor_pd, __v4si, ^)
__MM_BINARY(__m128d, _mm_andnot_pd, "andnpd")
__MM_BINARY(__m128d, _mm_min_pd, "minpd")
__MM_BINARY(__m128d, _mm_max_pd, "maxpd")
__MM_BINARY(__m128d, _mm_unpackhi_pd, "unpckhpd")
__MM_BINARY(__m128d, _mm_unpacklo_pd, "unpcklpd")
__MM_UNARY(__m128d, _mm_sqrt_pd, __m128d, "sqrtpd")
__MM_SCALAR(int, _mm_movemask_pd, __m128d, "movmskpd")
#define _mm_shuffle_pd(a, b, control) __MM_BINARY_WITH(__m128d, "shufpd", a, b, control)

__MM_BINARY(__m128d, _mm_add_sd, "addsd")
__MM_BINARY(__m128d, _mm_sub_sd, "subsd")
__MM_BINARY(__m128d, _mm_mul_sd, "mulsd")
__MM_BINARY(__m128d, _mm_div_sd, "divsd")
__MM_BINARY(__m128d, _mm_min_sd, "minsd")
__MM_BINARY(__m128d, _mm_max_sd, "maxsd")
__MM_BINARY(__m128d, _mm_move_sd, "movsd")

/* Comparisons. */

__MM_OPERATOR(__m128d, _mm_cmpeq_pd, __m128d, ==)
__MM_OPERATOR(__m128d, _mm_cmpneq_pd, __m128d, !=)
__MM_OPERATOR(__m128d, _mm_cmplt_pd, __m128d, <)
__MM_OPERATOR(__m128d, _mm_cmple_pd, __m128d, <=)
__MM_OPERATOR(__m128d, _mm_cmpgt_pd, __m128d, >)
__MM_OPERATOR(__m128d, _mm_cmpge_pd, __m128d, >=)
#define _mm_cmpnlt_pd(a, b) __MM_APPLY(__m128d, "cmpnltpd", a, b)
#define _mm_cmpnle_pd(a, b) __MM_APPLY(__m128d, "cmpnlepd", a, b)
#define _mm_cmpord_pd(a, b) __MM_APPLY(__m128d, "cmpordpd", a, b)
#define _mm_cmpunord_pd(a, b) __MM_APPLY(__m128d, "cmpunordpd", a, b)
#define _mm_cmpeq_sd(a, b) __MM_APPLY(__m128d, "cmpeqsd", a, b)
#define _mm_cmpneq_sd(a, b) __MM_APPLY(__m128d, "cmpneqsd", a, b)
#define _mm_cmplt_sd(a, b) __MM_APPLY(__m128d, "cmpltsd", a, b)
#define _mm_cmple_sd(a, b) __MM_APPLY(__m128d, "cmplesd", a, b)
#define _mm_cmpnlt_sd(a, b) __MM_APPLY(__m128d, "cmpnltsd", a, b)
#define _mm_cmpnle_sd(a, b) __MM_APPLY(__m128d, "cmpnlesd", a, b)
#define _mm_cmpord_sd(a, b) __MM_APPLY(__m128d, "cmpordsd", a, b)
#define _mm_cmpunord_sd(a, b) __MM_APPLY(__m128d, "cmpunordsd", a, b)
#define _mm_cmpngt_pd(a, b) _mm_cmpnlt_pd(b, a)
#define _mm_cmpnge_pd(a, b) _mm_cmpnle_pd(b, a)
#define _mm_cmpgt_sd(a, b) __MM_SWAPPED(__m128d, sd, _mm_cmplt_sd, a, b)
#define _mm_cmpge_sd(a, b) __MM_SWAPPED(__m128d, sd, _mm_cmple_sd, a, b)
#define _mm_cmpngt_sd(a, b) __MM_SWAPPED(__m128d, sd, _mm_cmpnlt_sd, a, b)
#define _mm_cmpnge_sd(a, b) __MM_SWAPPED(__m128d, sd, _mm_cmpnle_sd, a, b)

#define _mm_comieq_sd(a, b) (((__m128d)(a))[0] == ((__m128d)(b))[0])
#define _mm_comineq_sd(a, b) (((__m128d)(a))[0] != ((__m128d)(b))[0])
#define _mm_comilt_sd(a, b) (((__m128d)(a))[0] < ((__m128d)(b))[0])
#define _mm_comile_sd(a, b) (((__m128d)(a))[0] <= ((__m128d)(b))[0])
#define _mm_comigt_sd(a, b) (((__m128d)(a))[0] > ((__m128d)(b))[0])
#define _mm_comige_sd(a, b) (((__m128d)(a))[0] >= ((__m128d)(b))[0])
#define _mm_ucomieq_sd _mm_comieq_sd
#define _mm_ucomineq_sd _mm_comineq_sd
#define _mm_ucomilt_sd(a, b) __builtin_isless(((__m128d)(a))[0], ((__m128d)(b))[0])
#define _mm_ucomile_sd(a, b) __builtin_islessequal(((__m128d)(a))[0], ((__m128d)(b))[0])
#define _mm_ucomigt_sd(a, b) __builtin_isgreater(((__m128d)(a))[0], ((__m128d)(b))[0])
#define _mm_ucomige_sd(a, b) __builtin_isgreaterequal(((__m128d)(a))[0], ((__m128d)(b))[0])

/* Making, loading and storing doubles. */

#define _mm_setzero_pd() __MM_LANES(__m128d, __m128d, 0)
#define _mm_undefined_pd _mm_setzero_pd
#define _mm_setr_pd(...) __MM_LANES(__m128d, __m128d, __VA_ARGS__)
#define _mm_set_pd(...) _mm_setr_pd(__MM_REVERSE_2(__VA_ARGS__))
#define _mm_set_sd(a) _mm_setr_pd(a, 0)
__MM_FUNCTION __m128d _mm_set1_pd(double __a) { return (__m128d){__a, __a}; }
__MM_LOAD(__m128d, _mm_load_pd, double, __m128d)
__MM_LOAD(__m128d, _mm_loadu_pd, double, __m128d_u)
__MM_STORE(__m128d, _mm_store_pd, double, __m128d)
__MM_STORE(__m128d, _mm_storeu_pd, double, __m128d_u)
__MM_STREAM(__m128d, _mm_stream_pd, double, "movntpd")
#define _mm_load_sd(from) ((__m128d)_mm_loadu_si64(from))
#define _mm_load1_pd(from) _mm_set1_pd(__MM_AT(double, from))
#define _mm_store1_pd(to, a) _mm_store_pd(to, _mm_set1_pd(_mm_cvtsd_f64(a)))
#define __MM_REVERSED_PD(a) ((__m128d)_mm_shuffle_epi32((__m128i)(a), _MM_SHUFFLE(1, 0, 3, 2)))
#define _mm_loadr_pd(from) __MM_REVERSED_PD(_mm_load_pd(from))
#define _mm_storer_pd(to, a) _mm_store_pd(to, __MM_REVERSED_PD(a))
#define _mm_loadl_pd(a, from) __MM_MERGE(__m128d, "movlpd", a, "m"(__MM_AT(double, from)))
#define _mm_storel_pd(to, a) ((void)(__MM_AT(double, to) = ((__m128d)(a))[0]))
#define _mm_loadh_pd(a, from) __MM_MERGE(__m128d, "movhpd", a, "m"(__MM_AT(double, from)))
#define _mm_storeh_pd(to, a) ((void)(__MM_AT(double, to) = ((__m128d)(a))[1]))
#define _mm_store_sd _mm_storel_pd
#define _mm_set_pd1 _mm_set1_pd
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_pd1 _mm_store1_pd

/* Conversions. */

__MM_CAST(__m128d, _mm_castps_pd, __m128)
__MM_CAST(__m128i, _mm_castps_si128, __m128)
__MM_CAST(__m128, _mm_castpd_ps, __m128d)
__MM_CAST(__m128i, _mm_castpd_si128, __m128d)
__MM_CAST(__m128, _mm_castsi128_ps, __m128i)
__MM_CAST(__m128d, _mm_castsi128_pd, __m128i)
__MM_UNARY(__m128, _mm_cvtepi32_ps, __m128i, "cvtdq2ps")
__MM_UNARY(__m128d, _mm_cvtepi32_pd, __m128i, "cvtdq2pd")
__MM_UNARY(__m128i, _mm_cvtps_epi32, __m128, "cvtps2dq")
__MM_UNARY(__m128i, _mm_cvttps_epi32, __m128, "cvttps2dq")
__MM_UNARY(__m128i, _mm_cvtpd_epi32, __m128d, "cvtpd2dq")
__MM_UNARY(__m128i, _mm_cvttpd_epi32, __m128d, "cvttpd2dq")
__MM_UNARY(__m128, _mm_cvtpd_ps, __m128d, "cvtpd2ps")
__MM_UNARY(__m128d, _mm_cvtps_pd, __m128, "cvtps2pd")
__MM_SCALAR(int, _mm_cvtsd_si32, __m128d, "cvtsd2si")
__MM_64(__MM_SCALAR(long long, _mm_cvtsd_si64, __m128d, "cvtsd2si"))
__MM_SCALAR(int, _mm_cvttsd_si32, __m128d, "cvttsd2si")
__MM_64(__MM_SCALAR(long long, _mm_cvttsd_si64, __m128d, "cvttsd2si"))
#define _mm_cvtsi32_sd(a, b) __MM_MERGE(__m128d, "cvtsi2sd", a, "r"((int)(b)))
#ifdef __x86_64__
#define _mm_cvtsi64_sd(a, b) __MM_MERGE(__m128d, "cvtsi2sd", a, "r"((long long)(b)))
#endif
#define _mm_cvtsd_si64x _mm_cvtsd_si64
#define _mm_cvttsd_si64x _mm_cvttsd_si64
#define _mm_cvtsi64x_sd _mm_cvtsi64_sd
#define _mm_cvtsd_f64(a) ((double)((__m128d)(a))[0])
#define _mm_cvtsd_ss(a, b) __MM_APPLY(__m128, "cvtsd2ss", a, b)
#define _mm_cvtss_sd(a, b) __MM_APPLY(__m128d, "cvtss2sd", a, b)
#define _mm_cvtpd_pi32(a) __M64_NARROW(_mm_cvtpd_epi32(a))
#define _mm_cvttpd_pi32(a) __M64_NARROW(_mm_cvttpd_epi32(a))
#define _mm_cvtpi32_pd(a) _mm_cvtepi32_pd(__M64_WIDEN(a))

/* Caches and ordering. */

__MM_FUNCTION void _mm_lfence(void) { __asm__ __volatile__("lfence" : : : "memory"); }
__MM_FUNCTION void _mm_mfence(void) { __asm__ __volatile__("mfence" : : : "memory"); }

__MM_FUNCTION void _mm_clflush(void const *__line) {
  __asm__ __volatile__("clflush %0" : : "m"(*(char const *)__line) : "memory");
}

#endif

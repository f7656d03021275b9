/* SSE: four floats. As with gcc, this brings in SSE2 as well. */
#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED

#include <mm_malloc.h>
#include <mmintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_BASELINE

__MM_TYPE(float, __m128, 16);
__MM_VECTOR(float, __v4sf, 16);
__MM_VECTOR(char, __v16qi, 16);
__MM_VECTOR(signed char, __v16qs, 16);
__MM_VECTOR(unsigned char, __v16qu, 16);
__MM_VECTOR(short, __v8hi, 16);
__MM_VECTOR(unsigned short, __v8hu, 16);
__MM_VECTOR(int, __v4si, 16);
__MM_VECTOR(unsigned int, __v4su, 16);
__MM_VECTOR(long long, __v2di, 16);
__MM_VECTOR(unsigned long long, __v2du, 16);

#define _MM_SHUFFLE(fourth, third, second, first)                                                  \
  ((fourth) << 6 | (third) << 4 | (second) << 2 | (first))

/* The first lane compares b with a, and the others come from a. */
#define __MM_SWAPPED(Type, suffix, compare, a, b)                                                  \
  (__extension__({                                                                                 \
    Type __mm_first = (a);                                                                         \
    _mm_move_##suffix(__mm_first, compare(b, __mm_first));                                         \
  }))

/* Arithmetic and rearranging. */

__MM_UNARY(__m128, _mm_rcp_ps, __m128, "rcpps")
__MM_UNARY(__m128, _mm_rsqrt_ps, __m128, "rsqrtps")
__MM_BINARY(__m128, _mm_movehl_ps, "movhlps")
__MM_BINARY(__m128, _mm_movelh_ps, "movlhps")
#define _mm_sqrt_ss(a) __MM_CHANGE(__m128, "%vsqrtss {%0, %d0|%d0, %0}", a, )
#define _mm_rcp_ss(a) __MM_CHANGE(__m128, "%vrcpss {%0, %d0|%d0, %0}", a, )
#define _mm_rsqrt_ss(a) __MM_CHANGE(__m128, "%vrsqrtss {%0, %d0|%d0, %0}", a, )
__MM_OPERATOR(__m128, _mm_add_ps, __m128, +)
__MM_OPERATOR(__m128, _mm_sub_ps, __m128, -)
__MM_OPERATOR(__m128, _mm_mul_ps, __m128, *)
__MM_OPERATOR(__m128, _mm_div_ps, __m128, /)
__MM_OPERATOR(__m128, _mm_and_ps, __v4si, &)
__MM_OPERATOR(__m128, _mm_or_ps, __v4si, |)
__MM_OPERATOR(__m128, _mm_xor_ps, __v4si, ^)
__MM_BINARY(__m128, _mm_andnot_ps, "andnps")
__MM_BINARY(__m128, _mm_min_ps, "minps")
__MM_BINARY(__m128, _mm_max_ps, "maxps")
__MM_BINARY(__m128, _mm_unpackhi_ps, "unpckhps")
__MM_BINARY(__m128, _mm_unpacklo_ps, "unpcklps")
__MM_UNARY(__m128, _mm_sqrt_ps, __m128, "sqrtps")
__MM_SCALAR(int, _mm_movemask_ps, __m128, "movmskps")
#define _mm_shuffle_ps(a, b, control) __MM_BINARY_WITH(__m128, "shufps", a, b, control)

__MM_BINARY(__m128, _mm_add_ss, "addss")
__MM_BINARY(__m128, _mm_sub_ss, "subss")
__MM_BINARY(__m128, _mm_mul_ss, "mulss")
__MM_BINARY(__m128, _mm_div_ss, "divss")
__MM_BINARY(__m128, _mm_min_ss, "minss")
__MM_BINARY(__m128, _mm_max_ss, "maxss")
__MM_BINARY(__m128, _mm_move_ss, "movss")

/* Comparisons. */

__MM_OPERATOR(__m128, _mm_cmpeq_ps, __m128, ==)
__MM_OPERATOR(__m128, _mm_cmpneq_ps, __m128, !=)
__MM_OPERATOR(__m128, _mm_cmplt_ps, __m128, <)
__MM_OPERATOR(__m128, _mm_cmple_ps, __m128, <=)
__MM_OPERATOR(__m128, _mm_cmpgt_ps, __m128, >)
__MM_OPERATOR(__m128, _mm_cmpge_ps, __m128, >=)
#define _mm_cmpnlt_ps(a, b) __MM_APPLY(__m128, "cmpnltps", a, b)
#define _mm_cmpnle_ps(a, b) __MM_APPLY(__m128, "cmpnleps", a, b)
#define _mm_cmpord_ps(a, b) __MM_APPLY(__m128, "cmpordps", a, b)
#define _mm_cmpunord_ps(a, b) __MM_APPLY(__m128, "cmpunordps", a, b)
#define _mm_cmpeq_ss(a, b) __MM_APPLY(__m128, "cmpeqss", a, b)
#define _mm_cmpneq_ss(a, b) __MM_APPLY(__m128, "cmpneqss", a, b)
#define _mm_cmplt_ss(a, b) __MM_APPLY(__m128, "cmpltss", a, b)
#define _mm_cmple_ss(a, b) __MM_APPLY(__m128, "cmpless", a, b)
#define _mm_cmpnlt_ss(a, b) __MM_APPLY(__m128, "cmpnltss", a, b)
#define _mm_cmpnle_ss(a, b) __MM_APPLY(__m128, "cmpnless", a, b)
#define _mm_cmpord_ss(a, b) __MM_APPLY(__m128, "cmpordss", a, b)
#define _mm_cmpunord_ss(a, b) __MM_APPLY(__m128, "cmpunordss", a, b)
#define _mm_cmpngt_ps(a, b) _mm_cmpnlt_ps(b, a)
#define _mm_cmpnge_ps(a, b) _mm_cmpnle_ps(b, a)
#define _mm_cmpgt_ss(a, b) __MM_SWAPPED(__m128, ss, _mm_cmplt_ss, a, b)
#define _mm_cmpge_ss(a, b) __MM_SWAPPED(__m128, ss, _mm_cmple_ss, a, b)
#define _mm_cmpngt_ss(a, b) __MM_SWAPPED(__m128, ss, _mm_cmpnlt_ss, a, b)
#define _mm_cmpnge_ss(a, b) __MM_SWAPPED(__m128, ss, _mm_cmpnle_ss, a, b)

#define _mm_comieq_ss(a, b) (((__m128)(a))[0] == ((__m128)(b))[0])
#define _mm_comineq_ss(a, b) (((__m128)(a))[0] != ((__m128)(b))[0])
#define _mm_comilt_ss(a, b) (((__m128)(a))[0] < ((__m128)(b))[0])
#define _mm_comile_ss(a, b) (((__m128)(a))[0] <= ((__m128)(b))[0])
#define _mm_comigt_ss(a, b) (((__m128)(a))[0] > ((__m128)(b))[0])
#define _mm_comige_ss(a, b) (((__m128)(a))[0] >= ((__m128)(b))[0])
#define _mm_ucomieq_ss _mm_comieq_ss
#define _mm_ucomineq_ss _mm_comineq_ss
#define _mm_ucomilt_ss(a, b) __builtin_isless(((__m128)(a))[0], ((__m128)(b))[0])
#define _mm_ucomile_ss(a, b) __builtin_islessequal(((__m128)(a))[0], ((__m128)(b))[0])
#define _mm_ucomigt_ss(a, b) __builtin_isgreater(((__m128)(a))[0], ((__m128)(b))[0])
#define _mm_ucomige_ss(a, b) __builtin_isgreaterequal(((__m128)(a))[0], ((__m128)(b))[0])

#define _MM_TRANSPOSE4_PS(a, b, c, d)                                                              \
  do {                                                                                             \
    __m128 __mm_low_ab = _mm_unpacklo_ps(a, b);                                                    \
    __m128 __mm_low_cd = _mm_unpacklo_ps(c, d);                                                    \
    __m128 __mm_high_ab = _mm_unpackhi_ps(a, b);                                                   \
    __m128 __mm_high_cd = _mm_unpackhi_ps(c, d);                                                   \
    (a) = _mm_movelh_ps(__mm_low_ab, __mm_low_cd);                                                 \
    (b) = _mm_movehl_ps(__mm_low_cd, __mm_low_ab);                                                 \
    (c) = _mm_movelh_ps(__mm_high_ab, __mm_high_cd);                                               \
    (d) = _mm_movehl_ps(__mm_high_cd, __mm_high_ab);                                               \
  } while (0)

/* Making, loading and storing. */

#define _mm_setzero_ps() __MM_LANES(__m128, __m128, 0)
#define _mm_undefined_ps _mm_setzero_ps
#define _mm_setr_ps(...) __MM_LANES(__m128, __m128, __VA_ARGS__)
#define _mm_set_ps(...) _mm_setr_ps(__MM_REVERSE_4(__VA_ARGS__))
#define _mm_set_ss(a) _mm_setr_ps(a, 0, 0, 0)
__MM_FUNCTION __m128 _mm_set1_ps(float __a) { return (__m128){__a, __a, __a, __a}; }
__MM_LOAD(__m128, _mm_load_ps, float, __m128)
__MM_LOAD(__m128, _mm_loadu_ps, float, __m128_u)
__MM_STORE(__m128, _mm_store_ps, float, __m128)
__MM_STORE(__m128, _mm_storeu_ps, float, __m128_u)
__MM_STREAM(__m128, _mm_stream_ps, float, "movntps")

/* A scalar at any address, in memory of any type. */
#define __MM_AT(Type, address)                                                                     \
  (((struct __attribute__((__packed__, __may_alias__)) { Type __value; } *)(address))->__value)

#define _mm_load_ss(from) __MM_COMPUTE(__m128, "%vmovss" __MM_1_TO_0, "m"(__MM_AT(float, from)))
#define _mm_load1_ps(from) _mm_set1_ps(__MM_AT(float, from))
#define _mm_store_ss(to, a) ((void)(__MM_AT(float, to) = _mm_cvtss_f32(a)))
#define _mm_store1_ps(to, a) _mm_store_ps(to, _mm_set1_ps(_mm_cvtss_f32(a)))
#define __MM_REVERSED_PS(a) ((__m128)_mm_shuffle_epi32((__m128i)(a), _MM_SHUFFLE(0, 1, 2, 3)))
#define _mm_loadr_ps(from) __MM_REVERSED_PS(_mm_load_ps(from))
#define _mm_storer_ps(to, a) _mm_store_ps(to, __MM_REVERSED_PS(a))
#define _mm_loadl_pi(a, from) ((__m128)_mm_loadl_pd((__m128d)(a), from))
#define _mm_storel_pi(to, a) _mm_storel_pd(to, (__m128d)(a))
#define _mm_loadh_pi(a, from) ((__m128)_mm_loadh_pd((__m128d)(a), from))
#define _mm_storeh_pi(to, a) _mm_storeh_pd(to, (__m128d)(a))
#define _mm_set_ps1 _mm_set1_ps
#define _mm_load_ps1 _mm_load1_ps
#define _mm_store_ps1 _mm_store1_ps

/* Conversions. */

#define _mm_cvtss_f32(a) ((float)((__m128)(a))[0])
__MM_SCALAR(int, _mm_cvtss_si32, __m128, "cvtss2si")
__MM_64(__MM_SCALAR(long long, _mm_cvtss_si64, __m128, "cvtss2si"))
__MM_SCALAR(int, _mm_cvttss_si32, __m128, "cvttss2si")
__MM_64(__MM_SCALAR(long long, _mm_cvttss_si64, __m128, "cvttss2si"))
#define _mm_cvtsi32_ss(a, b) __MM_MERGE(__m128, "cvtsi2ss", a, "r"((int)(b)))
#ifdef __x86_64__
#define _mm_cvtsi64_ss(a, b) __MM_MERGE(__m128, "cvtsi2ss", a, "r"((long long)(b)))
#endif
#define _mm_cvtss_si64x _mm_cvtss_si64
#define _mm_cvttss_si64x _mm_cvttss_si64
#define _mm_cvtsi64x_ss _mm_cvtsi64_ss
#define _mm_cvtps_pi32(a) __M64_NARROW(_mm_cvtps_epi32(a))
#define _mm_cvttps_pi32(a) __M64_NARROW(_mm_cvttps_epi32(a))
#define _mm_cvtps_pi16(a) __M64_NARROW(_mm_packs_epi32(_mm_cvtps_epi32(a), _mm_setzero_si128()))
#define _mm_cvtps_pi8(a) _mm_packs_pi16(_mm_cvtps_pi16(a), _mm_setzero_si64())
#define _mm_cvtpi32x2_ps(a, b) _mm_cvtepi32_ps(_mm_setr_epi64(a, b))
#define _mm_cvtpi32_ps(a, b)                                                                       \
  _mm_shuffle_ps(_mm_cvtepi32_ps(__M64_WIDEN(b)), a, _MM_SHUFFLE(3, 2, 1, 0))
#define __M64_TOP_OF_LANES(a) _mm_unpacklo_epi16(_mm_setzero_si128(), __M64_WIDEN(a))
#define __M64_TOP_OF_WORDS(a) _mm_unpacklo_pi8(_mm_setzero_si64(), a)
#define _mm_cvtpi16_ps(a) _mm_cvtepi32_ps(_mm_srai_epi32(__M64_TOP_OF_LANES(a), 16))
#define _mm_cvtpu16_ps(a) _mm_cvtepi32_ps(_mm_srli_epi32(__M64_TOP_OF_LANES(a), 16))
#define _mm_cvtpi8_ps(a) _mm_cvtpi16_ps(_mm_srai_pi16(__M64_TOP_OF_WORDS(a), 8))
#define _mm_cvtpu8_ps(a) _mm_cvtpi16_ps(_mm_srli_pi16(__M64_TOP_OF_WORDS(a), 8))
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss
#define _mm_cvt_ps2pi _mm_cvtps_pi32
#define _mm_cvtt_ps2pi _mm_cvttps_pi32
#define _mm_cvt_pi2ps _mm_cvtpi32_ps

/* What SSE added to MMX. */

#define _mm_max_pi16(a, b) __M64_BY_LANE(_mm_max_epi16, a, b)
#define _mm_max_pu8(a, b) __M64_BY_LANE(_mm_max_epu8, a, b)
#define _mm_min_pi16(a, b) __M64_BY_LANE(_mm_min_epi16, a, b)
#define _mm_min_pu8(a, b) __M64_BY_LANE(_mm_min_epu8, a, b)
#define _mm_mulhi_pu16(a, b) __M64_BY_LANE(_mm_mulhi_epu16, a, b)
#define _mm_avg_pu8(a, b) __M64_BY_LANE(_mm_avg_epu8, a, b)
#define _mm_avg_pu16(a, b) __M64_BY_LANE(_mm_avg_epu16, a, b)
#define _mm_sad_pu8(a, b) __M64_BY_LANE(_mm_sad_epu8, a, b)
#define _mm_shuffle_pi16(a, control) __M64_WITH(_mm_shufflelo_epi16, a, control)
#define _mm_extract_pi16(a, lane) _mm_extract_epi16(__M64_WIDEN(a), (lane)&3)
#define _mm_insert_pi16(a, b, lane) __M64_NARROW(_mm_insert_epi16(__M64_WIDEN(a), b, (lane)&3))
#define _mm_movemask_pi8(a) _mm_movemask_epi8(__M64_WIDEN(a))
#define _mm_stream_pi(to, a) _mm_stream_si64((long long *)(to), _mm_cvtm64_si64(a))

/* The 16-byte instruction could fault on the page after. */
__MM_FUNCTION void _mm_maskmove_si64(__m64 __a, __m64 __mask, char *__to) {
  int __i;
  for (__i = 0; __i < 8; __i++) {
    if (((__v8qi)__mask)[__i] & 0x80) __to[__i] = ((__v8qi)__a)[__i];
  }
}

#define _m_pextrw _mm_extract_pi16
#define _m_pinsrw _mm_insert_pi16
#define _m_pmaxsw _mm_max_pi16
#define _m_pmaxub _mm_max_pu8
#define _m_pminsw _mm_min_pi16
#define _m_pminub _mm_min_pu8
#define _m_pmovmskb _mm_movemask_pi8
#define _m_pmulhuw _mm_mulhi_pu16
#define _m_pshufw _mm_shuffle_pi16
#define _m_maskmovq _mm_maskmove_si64
#define _m_pavgb _mm_avg_pu8
#define _m_pavgw _mm_avg_pu16
#define _m_psadbw _mm_sad_pu8

/* Caches and ordering. */

enum _mm_hint {
  _MM_HINT_NTA,
  _MM_HINT_T2,
  _MM_HINT_T1,
  _MM_HINT_T0,
  _MM_HINT_ET1 = 6,
  _MM_HINT_ET0
};

#define _mm_prefetch(address, hint) __builtin_prefetch(address, (hint) >> 2 & 1, (hint)&3)
__MM_FUNCTION void _mm_sfence(void) { __asm__ __volatile__("sfence" : : : "memory"); }
__MM_FUNCTION void _mm_pause(void) { __asm__ __volatile__("pause" : : : "memory"); }

/* The control and status register. */

__MM_FUNCTION unsigned _mm_getcsr(void) {
  unsigned __r;
  __asm__ __volatile__("%vstmxcsr %0" : "=m"(__r) : : "memory");
  return __r;
}

__MM_FUNCTION void _mm_setcsr(unsigned __a) {
  __asm__ __volatile__("%vldmxcsr %0" : : "m"(__a) : "memory");
}

#define _MM_EXCEPT_INVALID 0x0001
#define _MM_EXCEPT_DENORM 0x0002
#define _MM_EXCEPT_DIV_ZERO 0x0004
#define _MM_EXCEPT_OVERFLOW 0x0008
#define _MM_EXCEPT_UNDERFLOW 0x0010
#define _MM_EXCEPT_INEXACT 0x0020
#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_EXCEPT_MASK 0x003f
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000

#define __MM_SET_FIELD(mask, value) _mm_setcsr((_mm_getcsr() & ~(mask)) | (value))
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(value) __MM_SET_FIELD(_MM_EXCEPT_MASK, value)
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(value) __MM_SET_FIELD(_MM_MASK_MASK, value)
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(value) __MM_SET_FIELD(_MM_ROUND_MASK, value)
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(value) __MM_SET_FIELD(_MM_FLUSH_ZERO_MASK, value)

#include <emmintrin.h>

#endif

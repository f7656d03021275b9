/* MMX. Each operation is done by its SSE2 twin, in the low half of an xmm register, so that the x87
 * registers are never disturbed. */
#ifndef _MMINTRIN_H_INCLUDED
#define _MMINTRIN_H_INCLUDED

#include <__mm_define.h>

__MM_TYPE(int, __m64, 8);
__MM_VECTOR(char, __v8qi, 8);
__MM_VECTOR(short, __v4hi, 8);
__MM_VECTOR(int, __v2si, 8);
__MM_VECTOR(long long, __v1di, 8);
__MM_VECTOR(float, __v2sf, 8);

#define __M64_WIDEN _mm_movpi64_epi64
#define __M64_NARROW _mm_movepi64_pi64
#define __M64_BY_LANE(twin, a, b) __M64_NARROW(twin(__M64_WIDEN(a), __M64_WIDEN(b)))
#define __M64_WITH(twin, a, number) __M64_NARROW(twin(__M64_WIDEN(a), number))
#define __M64_JOINED(twin, a, b) __M64_NARROW(twin(_mm_setr_epi64(a, b), _mm_setzero_si128()))
#define __M64_HIGH(twin, a, b) __M64_NARROW(_mm_srli_si128(twin(__M64_WIDEN(a), __M64_WIDEN(b)), 8))

/* A program's own assembly may have used the mm registers. */
#define _mm_empty() __extension__({ __asm__ __volatile__("emms"); })

#define _mm_cvtsi32_si64(a) __MM_LANES(__m64, __v2si, a, 0)
#define _mm_cvtsi64_si32(a) ((int)((__v2si)(a))[0])
#define _mm_cvtsi64_m64(a) ((__m64)(long long)(a))
#define _mm_cvtm64_si64(a) ((long long)(__m64)(a))
#define _mm_setzero_si64() _mm_cvtsi64_m64(0)
#define _mm_setr_pi8(...) __MM_LANES(__m64, __v8qi, __VA_ARGS__)
#define _mm_set_pi8(...) _mm_setr_pi8(__MM_REVERSE_8(__VA_ARGS__))
#define _mm_set1_pi8(a) __M64_NARROW(_mm_set1_epi8(a))
#define _mm_setr_pi16(...) __MM_LANES(__m64, __v4hi, __VA_ARGS__)
#define _mm_set_pi16(...) _mm_setr_pi16(__MM_REVERSE_4(__VA_ARGS__))
#define _mm_set1_pi16(a) __M64_NARROW(_mm_set1_epi16(a))
#define _mm_setr_pi32(...) __MM_LANES(__m64, __v2si, __VA_ARGS__)
#define _mm_set_pi32(...) _mm_setr_pi32(__MM_REVERSE_2(__VA_ARGS__))
#define _mm_set1_pi32(a) __M64_NARROW(_mm_set1_epi32(a))

#define _mm_add_pi8(a, b) __M64_BY_LANE(_mm_add_epi8, a, b)
#define _mm_add_pi16(a, b) __M64_BY_LANE(_mm_add_epi16, a, b)
#define _mm_add_pi32(a, b) __M64_BY_LANE(_mm_add_epi32, a, b)
#define _mm_adds_pi8(a, b) __M64_BY_LANE(_mm_adds_epi8, a, b)
#define _mm_adds_pi16(a, b) __M64_BY_LANE(_mm_adds_epi16, a, b)
#define _mm_adds_pu8(a, b) __M64_BY_LANE(_mm_adds_epu8, a, b)
#define _mm_adds_pu16(a, b) __M64_BY_LANE(_mm_adds_epu16, a, b)
#define _mm_sub_pi8(a, b) __M64_BY_LANE(_mm_sub_epi8, a, b)
#define _mm_sub_pi16(a, b) __M64_BY_LANE(_mm_sub_epi16, a, b)
#define _mm_sub_pi32(a, b) __M64_BY_LANE(_mm_sub_epi32, a, b)
#define _mm_subs_pi8(a, b) __M64_BY_LANE(_mm_subs_epi8, a, b)
#define _mm_subs_pi16(a, b) __M64_BY_LANE(_mm_subs_epi16, a, b)
#define _mm_subs_pu8(a, b) __M64_BY_LANE(_mm_subs_epu8, a, b)
#define _mm_subs_pu16(a, b) __M64_BY_LANE(_mm_subs_epu16, a, b)
#define _mm_madd_pi16(a, b) __M64_BY_LANE(_mm_madd_epi16, a, b)
#define _mm_mulhi_pi16(a, b) __M64_BY_LANE(_mm_mulhi_epi16, a, b)
#define _mm_mullo_pi16(a, b) __M64_BY_LANE(_mm_mullo_epi16, a, b)
#define _mm_cmpeq_pi8(a, b) __M64_BY_LANE(_mm_cmpeq_epi8, a, b)
#define _mm_cmpeq_pi16(a, b) __M64_BY_LANE(_mm_cmpeq_epi16, a, b)
#define _mm_cmpeq_pi32(a, b) __M64_BY_LANE(_mm_cmpeq_epi32, a, b)
#define _mm_cmpgt_pi8(a, b) __M64_BY_LANE(_mm_cmpgt_epi8, a, b)
#define _mm_cmpgt_pi16(a, b) __M64_BY_LANE(_mm_cmpgt_epi16, a, b)
#define _mm_cmpgt_pi32(a, b) __M64_BY_LANE(_mm_cmpgt_epi32, a, b)
#define _mm_sll_pi16(a, b) __M64_BY_LANE(_mm_sll_epi16, a, b)
#define _mm_sll_pi32(a, b) __M64_BY_LANE(_mm_sll_epi32, a, b)
#define _mm_srl_pi16(a, b) __M64_BY_LANE(_mm_srl_epi16, a, b)
#define _mm_srl_pi32(a, b) __M64_BY_LANE(_mm_srl_epi32, a, b)
#define _mm_sra_pi16(a, b) __M64_BY_LANE(_mm_sra_epi16, a, b)
#define _mm_sra_pi32(a, b) __M64_BY_LANE(_mm_sra_epi32, a, b)
#define _mm_unpacklo_pi8(a, b) __M64_BY_LANE(_mm_unpacklo_epi8, a, b)
#define _mm_unpacklo_pi16(a, b) __M64_BY_LANE(_mm_unpacklo_epi16, a, b)
#define _mm_unpacklo_pi32(a, b) __M64_BY_LANE(_mm_unpacklo_epi32, a, b)
#define _mm_add_si64(a, b) __M64_BY_LANE(_mm_add_epi64, a, b)
#define _mm_sub_si64(a, b) __M64_BY_LANE(_mm_sub_epi64, a, b)
#define _mm_sll_si64(a, b) __M64_BY_LANE(_mm_sll_epi64, a, b)
#define _mm_srl_si64(a, b) __M64_BY_LANE(_mm_srl_epi64, a, b)
#define _mm_and_si64(a, b) __M64_BY_LANE(_mm_and_si128, a, b)
#define _mm_andnot_si64(a, b) __M64_BY_LANE(_mm_andnot_si128, a, b)
#define _mm_or_si64(a, b) __M64_BY_LANE(_mm_or_si128, a, b)
#define _mm_xor_si64(a, b) __M64_BY_LANE(_mm_xor_si128, a, b)
#define _mm_slli_pi16(a, b) __M64_WITH(_mm_slli_epi16, a, b)
#define _mm_slli_pi32(a, b) __M64_WITH(_mm_slli_epi32, a, b)
#define _mm_srli_pi16(a, b) __M64_WITH(_mm_srli_epi16, a, b)
#define _mm_srli_pi32(a, b) __M64_WITH(_mm_srli_epi32, a, b)
#define _mm_srai_pi16(a, b) __M64_WITH(_mm_srai_epi16, a, b)
#define _mm_srai_pi32(a, b) __M64_WITH(_mm_srai_epi32, a, b)
#define _mm_slli_si64(a, b) __M64_WITH(_mm_slli_epi64, a, b)
#define _mm_srli_si64(a, b) __M64_WITH(_mm_srli_epi64, a, b)
#define _mm_packs_pi16(a, b) __M64_JOINED(_mm_packs_epi16, a, b)
#define _mm_packs_pi32(a, b) __M64_JOINED(_mm_packs_epi32, a, b)
#define _mm_packs_pu16(a, b) __M64_JOINED(_mm_packus_epi16, a, b)
#define _mm_unpackhi_pi8(a, b) __M64_HIGH(_mm_unpacklo_epi8, a, b)
#define _mm_unpackhi_pi16(a, b) __M64_HIGH(_mm_unpacklo_epi16, a, b)
#define _mm_unpackhi_pi32(a, b) __M64_HIGH(_mm_unpacklo_epi32, a, b)

/* Older names. */
#define _mm_cvtsi64x_si64 _mm_cvtsi64_m64
#define _mm_set_pi64x _mm_cvtsi64_m64
#define _mm_cvtsi64_si64x _mm_cvtm64_si64
#define _m_empty _mm_empty
#define _m_from_int _mm_cvtsi32_si64
#define _m_from_int64 _mm_cvtsi64_m64
#define _m_to_int _mm_cvtsi64_si32
#define _m_to_int64 _mm_cvtm64_si64
#define _m_packsswb _mm_packs_pi16
#define _m_packssdw _mm_packs_pi32
#define _m_packuswb _mm_packs_pu16
#define _m_punpcklbw _mm_unpacklo_pi8
#define _m_punpcklwd _mm_unpacklo_pi16
#define _m_punpckldq _mm_unpacklo_pi32
#define _m_punpckhbw _mm_unpackhi_pi8
#define _m_punpckhwd _mm_unpackhi_pi16
#define _m_punpckhdq _mm_unpackhi_pi32
#define _m_paddb _mm_add_pi8
#define _m_paddw _mm_add_pi16
#define _m_paddd _mm_add_pi32
#define _m_psubb _mm_sub_pi8
#define _m_psubw _mm_sub_pi16
#define _m_psubd _mm_sub_pi32
#define _m_pcmpeqb _mm_cmpeq_pi8
#define _m_pcmpeqw _mm_cmpeq_pi16
#define _m_pcmpeqd _mm_cmpeq_pi32
#define _m_pcmpgtb _mm_cmpgt_pi8
#define _m_pcmpgtw _mm_cmpgt_pi16
#define _m_pcmpgtd _mm_cmpgt_pi32
#define _m_paddsb _mm_adds_pi8
#define _m_paddsw _mm_adds_pi16
#define _m_paddusb _mm_adds_pu8
#define _m_paddusw _mm_adds_pu16
#define _m_psubsb _mm_subs_pi8
#define _m_psubsw _mm_subs_pi16
#define _m_psubusb _mm_subs_pu8
#define _m_psubusw _mm_subs_pu16
#define _m_pmaddwd _mm_madd_pi16
#define _m_pmulhw _mm_mulhi_pi16
#define _m_pmullw _mm_mullo_pi16
#define _m_psllw _mm_sll_pi16
#define _m_psllwi _mm_slli_pi16
#define _m_pslld _mm_sll_pi32
#define _m_pslldi _mm_slli_pi32
#define _m_psllq _mm_sll_si64
#define _m_psllqi _mm_slli_si64
#define _m_psrlw _mm_srl_pi16
#define _m_psrlwi _mm_srli_pi16
#define _m_psrld _mm_srl_pi32
#define _m_psrldi _mm_srli_pi32
#define _m_psrlq _mm_srl_si64
#define _m_psrlqi _mm_srli_si64
#define _m_psraw _mm_sra_pi16
#define _m_psrawi _mm_srai_pi16
#define _m_psrad _mm_sra_pi32
#define _m_psradi _mm_srai_pi32
#define _m_pand _mm_and_si64
#define _m_pandn _mm_andnot_si64
#define _m_por _mm_or_si64
#define _m_pxor _mm_xor_si64

#include <xmmintrin.h>

#endif

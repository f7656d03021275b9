/* SSE3: horizontal arithmetic, and duplicating lanes. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED

#include <emmintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("sse3")

__MM_BINARY(__m128, _mm_addsub_ps, "addsubps")
__MM_BINARY(__m128, _mm_hadd_ps, "haddps")
__MM_BINARY(__m128, _mm_hsub_ps, "hsubps")
__MM_BINARY(__m128d, _mm_addsub_pd, "addsubpd")
__MM_BINARY(__m128d, _mm_hadd_pd, "haddpd")
__MM_BINARY(__m128d, _mm_hsub_pd, "hsubpd")
__MM_UNARY(__m128, _mm_movehdup_ps, __m128, "movshdup")
__MM_UNARY(__m128, _mm_moveldup_ps, __m128, "movsldup")
__MM_UNARY(__m128d, _mm_movedup_pd, __m128d, "movddup")
__MM_SPECIAL_LOAD(__m128i, _mm_lddqu_si128, __m128i, "lddqu")
#define _mm_loaddup_pd _mm_load1_pd

__MM_FUNCTION void _mm_monitor(void const *__address, unsigned __extensions, unsigned __hints) {
  __asm__ __volatile__("monitor" : : "a"(__address), "c"(__extensions), "d"(__hints));
}

__MM_FUNCTION void _mm_mwait(unsigned __extensions, unsigned __hints) {
  __asm__ __volatile__("mwait" : : "c"(__extensions), "a"(__hints) : "memory");
}

#define _MM_DENORMALS_ZERO_OFF 0x0000
#define _MM_DENORMALS_ZERO_ON 0x0040
#define _MM_DENORMALS_ZERO_MASK 0x0040
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(value) __MM_SET_FIELD(_MM_DENORMALS_ZERO_MASK, value)

#endif

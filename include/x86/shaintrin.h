/* SHA-1 and SHA-256. These instructions have no AVX form. */
#ifndef _SHAINTRIN_H_INCLUDED
#define _SHAINTRIN_H_INCLUDED

#include <emmintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("sha")

#define __MM_SHA(mnemonic)                                                                         \
  __MM_FUNCTION __m128i _mm_##mnemonic##_epu32(__m128i __a, __m128i __b) {                         \
    return __MM_CHANGE(__m128i, #mnemonic __MM_1_TO_0, __a, "x"(__b));                             \
  }

__MM_SHA(sha1msg1)
__MM_SHA(sha1msg2)
__MM_SHA(sha1nexte)
__MM_SHA(sha256msg1)
__MM_SHA(sha256msg2)

#define _mm_sha1rnds4_epu32(a, b, control)                                                         \
  __MM_CHANGE(__m128i, "sha1rnds4" __MM_2_1_TO_0, a, "x"((__m128i)(b)), __MM_IMMEDIATE(control))

__MM_FUNCTION __m128i _mm_sha256rnds2_epu32(__m128i __a, __m128i __b, __m128i __keys) {
  return __MM_CHANGE(__m128i, "sha256rnds2" __MM_2_1_TO_0, __a, "x"(__b), "Yz"(__keys));
}

#endif

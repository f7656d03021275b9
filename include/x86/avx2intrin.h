/* AVX2: integers in 32 bytes. */
#ifndef _AVX2INTRIN_H_INCLUDED
#define _AVX2INTRIN_H_INCLUDED

#include <avxintrin.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("avx2")

/* Arithmetic. */

__MM_OPERATOR(__m256i, _mm256_add_epi8, __v32qu, +)
__MM_OPERATOR(__m256i, _mm256_add_epi16, __v16hu, +)
__MM_OPERATOR(__m256i, _mm256_add_epi32, __v8su, +)
__MM_OPERATOR(__m256i, _mm256_add_epi64, __v4du, +)
__MM_OPERATOR(__m256i, _mm256_sub_epi8, __v32qu, -)
__MM_OPERATOR(__m256i, _mm256_sub_epi16, __v16hu, -)
__MM_OPERATOR(__m256i, _mm256_sub_epi32, __v8su, -)
__MM_OPERATOR(__m256i, _mm256_sub_epi64, __v4du, -)
__MM_OPERATOR(__m256i, _mm256_mullo_epi16, __v16hu, *)
__MM_OPERATOR(__m256i, _mm256_mullo_epi32, __v8su, *)
__MM_OPERATOR(__m256i, _mm256_and_si256, __m256i, &)
__MM_OPERATOR(__m256i, _mm256_or_si256, __m256i, |)
__MM_OPERATOR(__m256i, _mm256_xor_si256, __m256i, ^)
__MM_OPERATOR(__m256i, _mm256_cmpeq_epi8, __v32qs, ==)
__MM_OPERATOR(__m256i, _mm256_cmpeq_epi16, __v16hi, ==)
__MM_OPERATOR(__m256i, _mm256_cmpeq_epi32, __v8si, ==)
__MM_OPERATOR(__m256i, _mm256_cmpeq_epi64, __v4di, ==)
__MM_OPERATOR(__m256i, _mm256_cmpgt_epi8, __v32qs, >)
__MM_OPERATOR(__m256i, _mm256_cmpgt_epi16, __v16hi, >)
__MM_OPERATOR(__m256i, _mm256_cmpgt_epi32, __v8si, >)
__MM_OPERATOR(__m256i, _mm256_cmpgt_epi64, __v4di, >)
__MM_AVX(__m256i, _mm256_andnot_si256, "vpandn")
__MM_AVX(__m256i, _mm256_adds_epi8, "vpaddsb")
__MM_AVX(__m256i, _mm256_adds_epi16, "vpaddsw")
__MM_AVX(__m256i, _mm256_adds_epu8, "vpaddusb")
__MM_AVX(__m256i, _mm256_adds_epu16, "vpaddusw")
__MM_AVX(__m256i, _mm256_subs_epi8, "vpsubsb")
__MM_AVX(__m256i, _mm256_subs_epi16, "vpsubsw")
__MM_AVX(__m256i, _mm256_subs_epu8, "vpsubusb")
__MM_AVX(__m256i, _mm256_subs_epu16, "vpsubusw")
__MM_AVX(__m256i, _mm256_madd_epi16, "vpmaddwd")
__MM_AVX(__m256i, _mm256_mulhi_epi16, "vpmulhw")
__MM_AVX(__m256i, _mm256_mulhi_epu16, "vpmulhuw")
__MM_AVX(__m256i, _mm256_mul_epu32, "vpmuludq")
__MM_AVX(__m256i, _mm256_max_epi16, "vpmaxsw")
__MM_AVX(__m256i, _mm256_max_epu8, "vpmaxub")
__MM_AVX(__m256i, _mm256_min_epi16, "vpminsw")
__MM_AVX(__m256i, _mm256_min_epu8, "vpminub")
__MM_AVX(__m256i, _mm256_avg_epu8, "vpavgb")
__MM_AVX(__m256i, _mm256_avg_epu16, "vpavgw")
__MM_AVX(__m256i, _mm256_sad_epu8, "vpsadbw")
__MM_AVX(__m256i, _mm256_hadd_epi16, "vphaddw")
__MM_AVX(__m256i, _mm256_hadd_epi32, "vphaddd")
__MM_AVX(__m256i, _mm256_hadds_epi16, "vphaddsw")
__MM_AVX(__m256i, _mm256_hsub_epi16, "vphsubw")
__MM_AVX(__m256i, _mm256_hsub_epi32, "vphsubd")
__MM_AVX(__m256i, _mm256_hsubs_epi16, "vphsubsw")
__MM_AVX(__m256i, _mm256_maddubs_epi16, "vpmaddubsw")
__MM_AVX(__m256i, _mm256_mulhrs_epi16, "vpmulhrsw")
__MM_AVX(__m256i, _mm256_shuffle_epi8, "vpshufb")
__MM_AVX(__m256i, _mm256_sign_epi8, "vpsignb")
__MM_AVX(__m256i, _mm256_sign_epi16, "vpsignw")
__MM_AVX(__m256i, _mm256_sign_epi32, "vpsignd")
__MM_AVX(__m256i, _mm256_min_epi8, "vpminsb")
__MM_AVX(__m256i, _mm256_max_epi8, "vpmaxsb")
__MM_AVX(__m256i, _mm256_min_epu16, "vpminuw")
__MM_AVX(__m256i, _mm256_max_epu16, "vpmaxuw")
__MM_AVX(__m256i, _mm256_min_epi32, "vpminsd")
__MM_AVX(__m256i, _mm256_max_epi32, "vpmaxsd")
__MM_AVX(__m256i, _mm256_min_epu32, "vpminud")
__MM_AVX(__m256i, _mm256_max_epu32, "vpmaxud")
__MM_AVX(__m256i, _mm256_mul_epi32, "vpmuldq")
__MM_AVX(__m256i, _mm256_packus_epi32, "vpackusdw")
__MM_UNARY(__m256i, _mm256_abs_epi8, __m256i, "pabsb")
__MM_UNARY(__m256i, _mm256_abs_epi16, __m256i, "pabsw")
__MM_UNARY(__m256i, _mm256_abs_epi32, __m256i, "pabsd")
#define _mm256_mpsadbw_epu8(a, b, control)                                                         \
  __MM_AVX_WITH(__m256i, __m256i, "vmpsadbw", a, b, control)

/* Shifts. */

__MM_SHIFT(__m256i, _mm256_slli_epi16, __v16hu, <<, 15)
__MM_SHIFT(__m256i, _mm256_slli_epi32, __v8su, <<, 31)
__MM_SHIFT(__m256i, _mm256_slli_epi64, __v4du, <<, 63)
__MM_SHIFT(__m256i, _mm256_srli_epi16, __v16hu, >>, 15)
__MM_SHIFT(__m256i, _mm256_srli_epi32, __v8su, >>, 31)
__MM_SHIFT(__m256i, _mm256_srli_epi64, __v4du, >>, 63)
__MM_SIGNED_SHIFT(__m256i, _mm256_srai_epi16, __v16hi, 15)
__MM_SIGNED_SHIFT(__m256i, _mm256_srai_epi32, __v8si, 31)
__MM_AVX_MIXED(__m256i, _mm256_sll_epi16, __m128i, "vpsllw")
__MM_AVX_MIXED(__m256i, _mm256_sll_epi32, __m128i, "vpslld")
__MM_AVX_MIXED(__m256i, _mm256_sll_epi64, __m128i, "vpsllq")
__MM_AVX_MIXED(__m256i, _mm256_srl_epi16, __m128i, "vpsrlw")
__MM_AVX_MIXED(__m256i, _mm256_srl_epi32, __m128i, "vpsrld")
__MM_AVX_MIXED(__m256i, _mm256_srl_epi64, __m128i, "vpsrlq")
__MM_AVX_MIXED(__m256i, _mm256_sra_epi16, __m128i, "vpsraw")
__MM_AVX_MIXED(__m256i, _mm256_sra_epi32, __m128i, "vpsrad")
__MM_AVX(__m128i, _mm_sllv_epi32, "vpsllvd")
__MM_AVX(__m128i, _mm_sllv_epi64, "vpsllvq")
__MM_AVX(__m128i, _mm_srlv_epi32, "vpsrlvd")
__MM_AVX(__m128i, _mm_srlv_epi64, "vpsrlvq")
__MM_AVX(__m128i, _mm_srav_epi32, "vpsravd")
__MM_AVX(__m256i, _mm256_sllv_epi32, "vpsllvd")
__MM_AVX(__m256i, _mm256_sllv_epi64, "vpsllvq")
__MM_AVX(__m256i, _mm256_srlv_epi32, "vpsrlvd")
__MM_AVX(__m256i, _mm256_srlv_epi64, "vpsrlvq")
__MM_AVX(__m256i, _mm256_srav_epi32, "vpsravd")
#define _mm256_slli_si256(a, count) __MM_UNARY_WITH(__m256i, "pslldq", a, count)
#define _mm256_bslli_epi128 _mm256_slli_si256
#define _mm256_srli_si256(a, count) __MM_UNARY_WITH(__m256i, "psrldq", a, count)
#define _mm256_bsrli_epi128 _mm256_srli_si256

/* Rearranging. */

__MM_AVX(__m256i, _mm256_packs_epi16, "vpacksswb")
__MM_AVX(__m256i, _mm256_packs_epi32, "vpackssdw")
__MM_AVX(__m256i, _mm256_packus_epi16, "vpackuswb")
__MM_AVX(__m256i, _mm256_unpacklo_epi8, "vpunpcklbw")
__MM_AVX(__m256i, _mm256_unpacklo_epi16, "vpunpcklwd")
__MM_AVX(__m256i, _mm256_unpacklo_epi32, "vpunpckldq")
__MM_AVX(__m256i, _mm256_unpacklo_epi64, "vpunpcklqdq")
__MM_AVX(__m256i, _mm256_unpackhi_epi8, "vpunpckhbw")
__MM_AVX(__m256i, _mm256_unpackhi_epi16, "vpunpckhwd")
__MM_AVX(__m256i, _mm256_unpackhi_epi32, "vpunpckhdq")
__MM_AVX(__m256i, _mm256_unpackhi_epi64, "vpunpckhqdq")
__MM_UNARY(__m256i, _mm256_cvtepi8_epi16, __m128i, "pmovsxbw")
__MM_UNARY(__m256i, _mm256_cvtepi8_epi32, __m128i, "pmovsxbd")
__MM_UNARY(__m256i, _mm256_cvtepi8_epi64, __m128i, "pmovsxbq")
__MM_UNARY(__m256i, _mm256_cvtepi16_epi32, __m128i, "pmovsxwd")
__MM_UNARY(__m256i, _mm256_cvtepi16_epi64, __m128i, "pmovsxwq")
__MM_UNARY(__m256i, _mm256_cvtepi32_epi64, __m128i, "pmovsxdq")
__MM_UNARY(__m256i, _mm256_cvtepu8_epi16, __m128i, "pmovzxbw")
__MM_UNARY(__m256i, _mm256_cvtepu8_epi32, __m128i, "pmovzxbd")
__MM_UNARY(__m256i, _mm256_cvtepu8_epi64, __m128i, "pmovzxbq")
__MM_UNARY(__m256i, _mm256_cvtepu16_epi32, __m128i, "pmovzxwd")
__MM_UNARY(__m256i, _mm256_cvtepu16_epi64, __m128i, "pmovzxwq")
__MM_UNARY(__m256i, _mm256_cvtepu32_epi64, __m128i, "pmovzxdq")
__MM_AVX_BLEND(__m256i, _mm256_blendv_epi8, "vpblendvb")
__MM_SCALAR(int, _mm256_movemask_epi8, __m256i, "pmovmskb")
#define _mm256_shuffle_epi32(a, control) __MM_UNARY_WITH(__m256i, "pshufd", a, control)
#define _mm256_shufflelo_epi16(a, control) __MM_UNARY_WITH(__m256i, "pshuflw", a, control)
#define _mm256_shufflehi_epi16(a, control) __MM_UNARY_WITH(__m256i, "pshufhw", a, control)
#define _mm256_permute4x64_epi64(a, control) __MM_UNARY_WITH(__m256i, "permq", a, control)
#define _mm256_permute4x64_pd(a, control) __MM_UNARY_WITH(__m256d, "permpd", a, control)
#define _mm_blend_epi32(a, b, control) __MM_BINARY_WITH(__m128i, "pblendd", a, b, control)
#define _mm256_alignr_epi8(a, b, control) __MM_AVX_WITH(__m256i, __m256i, "vpalignr", a, b, control)
#define _mm256_blend_epi16(a, b, control) __MM_AVX_WITH(__m256i, __m256i, "vpblendw", a, b, control)
#define _mm256_blend_epi32(a, b, control) __MM_AVX_WITH(__m256i, __m256i, "vpblendd", a, b, control)
#define _mm256_permute2x128_si256(a, b, control)                                                   \
  __MM_AVX_WITH(__m256i, __m256i, "vperm2i128", a, b, control)
#define _mm256_extracti128_si256(a, half)                                                          \
  __MM_CONVERT_WITH(__m128i, __m256i, "extracti128", a, half)
#define _mm256_inserti128_si256(a, b, half)                                                        \
  __MM_AVX_WITH(__m256i, __m128i, "vinserti128", a, b, half)

__MM_FUNCTION __m256i _mm256_permutevar8x32_epi32(__m256i __a, __m256i __lanes) {
  return __MM_COMPUTE(__m256i, "vpermd" __MM_2_1_TO_0, "x"(__lanes), "x"(__a));
}

__MM_FUNCTION __m256 _mm256_permutevar8x32_ps(__m256 __a, __m256i __lanes) {
  return __MM_COMPUTE(__m256, "vpermps" __MM_2_1_TO_0, "x"(__lanes), "x"(__a));
}

__MM_UNARY(__m128i, _mm_broadcastb_epi8, __m128i, "pbroadcastb")
__MM_UNARY(__m128i, _mm_broadcastw_epi16, __m128i, "pbroadcastw")
__MM_UNARY(__m128i, _mm_broadcastd_epi32, __m128i, "pbroadcastd")
__MM_UNARY(__m128i, _mm_broadcastq_epi64, __m128i, "pbroadcastq")
__MM_UNARY(__m256i, _mm256_broadcastb_epi8, __m128i, "pbroadcastb")
__MM_UNARY(__m256i, _mm256_broadcastw_epi16, __m128i, "pbroadcastw")
__MM_UNARY(__m256i, _mm256_broadcastd_epi32, __m128i, "pbroadcastd")
__MM_UNARY(__m256i, _mm256_broadcastq_epi64, __m128i, "pbroadcastq")
__MM_UNARY(__m128, _mm_broadcastss_ps, __m128, "broadcastss")
__MM_UNARY(__m256, _mm256_broadcastss_ps, __m128, "broadcastss")
__MM_UNARY(__m256d, _mm256_broadcastsd_pd, __m128d, "broadcastsd")
__MM_FROM(__m256i, _mm256_broadcastsi128_si256, __m128i, "=x",
          "vinserti128 {$1, %1, %t1, %0|%0, %t1, %1, 1}")
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256
#define _mm_broadcastsd_pd _mm_movedup_pd

/* Memory. */

__MM_SPECIAL_LOAD(__m256i, _mm256_stream_load_si256, __m256i, "movntdqa")
__MM_MASKED(__m128i, _mm_maskload_epi32, _mm_maskstore_epi32, int, __m128i, "vpmaskmovd")
__MM_MASKED(__m128i, _mm_maskload_epi64, _mm_maskstore_epi64, long long, __m128i, "vpmaskmovq")
__MM_MASKED(__m256i, _mm256_maskload_epi32, _mm256_maskstore_epi32, int, __m256i, "vpmaskmovd")
__MM_MASKED(__m256i, _mm256_maskload_epi64, _mm256_maskstore_epi64, long long, __m256i,
            "vpmaskmovq")

/* The instruction clears its mask, and no two of its vector operands may share a register. */
#define __MM_MASKED_GATHER(Type, Index, mnemonic, old, base, index, mask, scale)                   \
  (__extension__({                                                                                 \
    Type __mm_result = (old);                                                                      \
    Type __mm_mask = (Type)(mask);                                                                 \
    __asm__(mnemonic " {%1, (%2,%3,%c4), %0|%0, [%2+%3*%c4], %1}"                                  \
            : "+&x"(__mm_result), "+&x"(__mm_mask)                                                 \
            : "r"((void const *)(base)), "x"((Index)(index)), "i"(scale)                           \
            : "memory");                                                                           \
    __mm_result;                                                                                   \
  }))
#define __MM_GATHER(Type, Index, mnemonic, base, index, scale)                                     \
  __MM_MASKED_GATHER(Type, Index, mnemonic, __MM_LANES(Type, Type, 0), base, index,                \
                     ((Type){0} == (Type){0}), scale)

#define _mm_i32gather_ps(...) __MM_GATHER(__m128, __m128i, "vgatherdps", __VA_ARGS__)
#define _mm_mask_i32gather_ps(...) __MM_MASKED_GATHER(__m128, __m128i, "vgatherdps", __VA_ARGS__)
#define _mm_i32gather_pd(...) __MM_GATHER(__m128d, __m128i, "vgatherdpd", __VA_ARGS__)
#define _mm_mask_i32gather_pd(...) __MM_MASKED_GATHER(__m128d, __m128i, "vgatherdpd", __VA_ARGS__)
#define _mm_i32gather_epi32(...) __MM_GATHER(__m128i, __m128i, "vpgatherdd", __VA_ARGS__)
#define _mm_mask_i32gather_epi32(...)                                                              \
  __MM_MASKED_GATHER(__m128i, __m128i, "vpgatherdd", __VA_ARGS__)
#define _mm_i32gather_epi64(...) __MM_GATHER(__m128i, __m128i, "vpgatherdq", __VA_ARGS__)
#define _mm_mask_i32gather_epi64(...)                                                              \
  __MM_MASKED_GATHER(__m128i, __m128i, "vpgatherdq", __VA_ARGS__)
#define _mm_i64gather_ps(...) __MM_GATHER(__m128, __m128i, "vgatherqps", __VA_ARGS__)
#define _mm_mask_i64gather_ps(...) __MM_MASKED_GATHER(__m128, __m128i, "vgatherqps", __VA_ARGS__)
#define _mm_i64gather_pd(...) __MM_GATHER(__m128d, __m128i, "vgatherqpd", __VA_ARGS__)
#define _mm_mask_i64gather_pd(...) __MM_MASKED_GATHER(__m128d, __m128i, "vgatherqpd", __VA_ARGS__)
#define _mm_i64gather_epi32(...) __MM_GATHER(__m128i, __m128i, "vpgatherqd", __VA_ARGS__)
#define _mm_mask_i64gather_epi32(...)                                                              \
  __MM_MASKED_GATHER(__m128i, __m128i, "vpgatherqd", __VA_ARGS__)
#define _mm_i64gather_epi64(...) __MM_GATHER(__m128i, __m128i, "vpgatherqq", __VA_ARGS__)
#define _mm_mask_i64gather_epi64(...)                                                              \
  __MM_MASKED_GATHER(__m128i, __m128i, "vpgatherqq", __VA_ARGS__)
#define _mm256_i32gather_ps(...) __MM_GATHER(__m256, __m256i, "vgatherdps", __VA_ARGS__)
#define _mm256_mask_i32gather_ps(...) __MM_MASKED_GATHER(__m256, __m256i, "vgatherdps", __VA_ARGS__)
#define _mm256_i32gather_pd(...) __MM_GATHER(__m256d, __m128i, "vgatherdpd", __VA_ARGS__)
#define _mm256_mask_i32gather_pd(...)                                                              \
  __MM_MASKED_GATHER(__m256d, __m128i, "vgatherdpd", __VA_ARGS__)
#define _mm256_i32gather_epi32(...) __MM_GATHER(__m256i, __m256i, "vpgatherdd", __VA_ARGS__)
#define _mm256_mask_i32gather_epi32(...)                                                           \
  __MM_MASKED_GATHER(__m256i, __m256i, "vpgatherdd", __VA_ARGS__)
#define _mm256_i32gather_epi64(...) __MM_GATHER(__m256i, __m128i, "vpgatherdq", __VA_ARGS__)
#define _mm256_mask_i32gather_epi64(...)                                                           \
  __MM_MASKED_GATHER(__m256i, __m128i, "vpgatherdq", __VA_ARGS__)
#define _mm256_i64gather_ps(...) __MM_GATHER(__m128, __m256i, "vgatherqps", __VA_ARGS__)
#define _mm256_mask_i64gather_ps(...) __MM_MASKED_GATHER(__m128, __m256i, "vgatherqps", __VA_ARGS__)
#define _mm256_i64gather_pd(...) __MM_GATHER(__m256d, __m256i, "vgatherqpd", __VA_ARGS__)
#define _mm256_mask_i64gather_pd(...)                                                              \
  __MM_MASKED_GATHER(__m256d, __m256i, "vgatherqpd", __VA_ARGS__)
#define _mm256_i64gather_epi32(...) __MM_GATHER(__m128i, __m256i, "vpgatherqd", __VA_ARGS__)
#define _mm256_mask_i64gather_epi32(...)                                                           \
  __MM_MASKED_GATHER(__m128i, __m256i, "vpgatherqd", __VA_ARGS__)
#define _mm256_i64gather_epi64(...) __MM_GATHER(__m256i, __m256i, "vpgatherqq", __VA_ARGS__)
#define _mm256_mask_i64gather_epi64(...)                                                           \
  __MM_MASKED_GATHER(__m256i, __m256i, "vpgatherqq", __VA_ARGS__)

#endif

/* The NEON intrinsics that compute. */

/* Arithmetic and logic within one size. Signed lanes wrap, so C sees them as unsigned. */

#define __NEON_WRAPPING(k, n, family, symbol, mnemonic)                                            \
  __NEON_OPERATOR(k, n, family, symbol, mnemonic __NEON_0_1_2(n, ), k, u)
#define __NEON_BITWISE(k, n, family, symbol, mnemonic)                                             \
  __NEON_OPERATOR(k, n, family, symbol, mnemonic __NEON_0_1_2(8, ), k, u)
#define __NEON_FLOATING(family, symbol, mnemonic, result)                                          \
  __NEON_OPERATOR(f, 32, family, symbol, mnemonic __NEON_0_1_2(32, ), result, f)                   \
  __NEON_OPERATOR(f, 64, family, symbol, mnemonic __NEON_0_1_2(64, ), result, f)
#define __NEON_KIND_TO_32(F, k, ...)                                                               \
  F(k, 8, __VA_ARGS__) F(k, 16, __VA_ARGS__) F(k, 32, __VA_ARGS__)
__NEON_SIGNS(__NEON_KIND, __NEON_WRAPPING, vadd, +, "add")
__NEON_SIGNS(__NEON_KIND, __NEON_WRAPPING, vsub, -, "sub")
__NEON_SIGNS(__NEON_KIND_TO_32, __NEON_WRAPPING, vmul, *, "mul")
__NEON_SIGNS(__NEON_KIND, __NEON_BITWISE, vand, &, "and")
__NEON_SIGNS(__NEON_KIND, __NEON_BITWISE, vorr, |, "orr")
__NEON_SIGNS(__NEON_KIND, __NEON_BITWISE, veor, ^, "eor")
__NEON_SIGNS(__NEON_KIND, __NEON_BITWISE, vbic, &~, "bic")
__NEON_SIGNS(__NEON_KIND, __NEON_BITWISE, vorn, | ~, "orn")
__NEON_FLOATING(vadd, +, "fadd", f)
__NEON_FLOATING(vsub, -, "fsub", f)
__NEON_FLOATING(vmul, *, "fmul", f)
__NEON_FLOATING(vdiv, /, "fdiv", f)

#define __NEON_INVERTING(q, k, n, ...)                                                             \
  __NEON_OF_1(__neon_##k##n##q, vmvn##q##_##k##n, __neon_##k##n##q, "mvn" __NEON_0_1(8, q))
#define __NEON_SELECTING(q, k, n, ...)                                                             \
  __NEON_FUNCTION __neon_##k##n##q vbsl##q##_##k##n(__neon_u##n##q __r, __neon_##k##n##q __a,      \
                                                    __neon_##k##n##q __b) {                        \
    __asm__("bsl" __NEON_0_1_2(8, q) : "+w"(__r) : "w"(__a), "w"(__b));                            \
    return (__neon_##k##n##q)__r;                                                                  \
  }
#define __NEON_COUNTING(q, k, n, ...)                                                              \
  __NEON_OF_1(__neon_s##n##q, vcls##q##_##k##n, __neon_##k##n##q, "cls" __NEON_0_1(n, q))
__NEON_SMALL(__NEON_INVERTING)
__NEON_BOTH(__NEON_INVERTING, p, 8)
__NEON_ALL(__NEON_SELECTING)
__NEON_SMALL(__NEON_COUNTING)
__NEON_SMALL(__NEON_UNARY, vclz, "clz")
__NEON_BYTES(__NEON_UNARY, vcnt, "cnt")
__NEON_BYTES(__NEON_UNARY, vrbit, "rbit")

#define __NEON_SIGNED_TERNARY(q, k, n, family, mnemonic)                                           \
  __NEON_TERNARY(q, k, n, family, #k mnemonic)
#define __NEON_OTHER_SIGN(q, k, n, family, mnemonic, other)                                        \
  __NEON_ONTO_1(__neon_##k##n##q, family##q##_##k##n, __neon_##other##n##q,                        \
                mnemonic __NEON_0_1(n, q))
#define __NEON_NUMBERS(...) __NEON_SMALL(__VA_ARGS__) __NEON_FLOATS(__VA_ARGS__)
__NEON_INTEGERS(__NEON_SIGNED, vqadd, "qadd")
__NEON_INTEGERS(__NEON_SIGNED, vqsub, "qsub")
__NEON_TO_64(__NEON_OTHER_SIGN, s, vuqadd, "suqadd", u)
__NEON_TO_64(__NEON_OTHER_SIGN, u, vsqadd, "usqadd", s)
__NEON_SMALL(__NEON_SIGNED, vhadd, "hadd")
__NEON_SMALL(__NEON_SIGNED, vrhadd, "rhadd")
__NEON_SMALL(__NEON_SIGNED, vhsub, "hsub")
__NEON_NUMBERS(__NEON_SIGNED, vmax, "max")
__NEON_NUMBERS(__NEON_SIGNED, vmin, "min")
__NEON_NUMBERS(__NEON_SIGNED, vabd, "abd")
__NEON_SMALL(__NEON_SIGNED_TERNARY, vaba, "aba")
__NEON_SMALL(__NEON_TERNARY, vmla, "mla")
__NEON_SMALL(__NEON_TERNARY, vmls, "mls")
__NEON_TO_64(__NEON_UNARY, s, vabs, "abs")
__NEON_TO_64(__NEON_UNARY, s, vneg, "neg")
__NEON_TO_64(__NEON_UNARY, s, vqabs, "sqabs")
__NEON_TO_64(__NEON_UNARY, s, vqneg, "sqneg")
__NEON_16_32(__NEON_BINARY, s, vqdmulh, "sqdmulh")
__NEON_16_32(__NEON_BINARY, s, vqrdmulh, "sqrdmulh")
__NEON_16_32(__NEON_TERNARY, s, vqrdmlah, "sqrdmlah")
__NEON_16_32(__NEON_TERNARY, s, vqrdmlsh, "sqrdmlsh")
__NEON_BOTH(__NEON_BINARY, p, 8, vmul, "pmul")
__NEON_BOTH(__NEON_UNARY, u, 32, vrecpe, "urecpe")
__NEON_BOTH(__NEON_UNARY, u, 32, vrsqrte, "ursqrte")

/* Floats. vmla rounds the product, which is why that is assembly too, and vfma does not. */

#define __NEON_FUSED(family, vector, scalar)                                                       \
  __NEON_BOTH(__NEON_TERNARY, f, 32, family, vector) __NEON_TERNARY(q, f, 64, family, vector)      \
  __NEON_ONTO_2(float64x1_t, family##_f64, float64x1_t, float64x1_t, scalar " %d0,%d1,%d2,%d0")
#define __NEON_UNFUSED(q, k, n, family, sum)                                                       \
  __NEON_IS(__neon_f##n##q, family##q##_f##n,                                                      \
            (__neon_f##n##q __r, __neon_f##n##q __a, __neon_f##n##q __b),                          \
            sum##q##_f##n(__r, __neon_product##q##_f##n(__a, __b)))
__NEON_FUSED(vfma, "fmla", "fmadd")
__NEON_FUSED(vfms, "fmls", "fmsub")
__NEON_FLOATS(__NEON_BINARY, __neon_product, "fmul")
__NEON_FLOATS(__NEON_UNFUSED, vmla, vadd)
__NEON_FLOATS(__NEON_UNFUSED, vmls, vsub)
__NEON_FLOATS(__NEON_BINARY, vmulx, "fmulx")
__NEON_FLOATS(__NEON_BINARY, vmaxnm, "fmaxnm")
__NEON_FLOATS(__NEON_BINARY, vminnm, "fminnm")
__NEON_FLOATS(__NEON_BINARY, vrecps, "frecps")
__NEON_FLOATS(__NEON_BINARY, vrsqrts, "frsqrts")
__NEON_FLOATS(__NEON_UNARY, vabs, "fabs")
__NEON_FLOATS(__NEON_UNARY, vneg, "fneg")
__NEON_FLOATS(__NEON_UNARY, vsqrt, "fsqrt")
__NEON_FLOATS(__NEON_UNARY, vrecpe, "frecpe")
__NEON_FLOATS(__NEON_UNARY, vrsqrte, "frsqrte")
__NEON_FLOATS(__NEON_UNARY, vrnd, "frintz")
__NEON_FLOATS(__NEON_UNARY, vrnda, "frinta")
__NEON_FLOATS(__NEON_UNARY, vrndi, "frinti")
__NEON_FLOATS(__NEON_UNARY, vrndm, "frintm")
__NEON_FLOATS(__NEON_UNARY, vrndn, "frintn")
__NEON_FLOATS(__NEON_UNARY, vrndp, "frintp")
__NEON_FLOATS(__NEON_UNARY, vrndx, "frintx")

/* Comparisons, which give a lane all ones or all zeros. */

#define __NEON_0_2_1(n, q) " " __NEON_AT(0, n, q) "," __NEON_AT(2, n, q) "," __NEON_AT(1, n, q)
#define __NEON_WITH_ZERO(q, k, n, family)                                                          \
  __NEON_IS(__neon_u##n##q, family##z##q##_##k##n, (__neon_##k##n##q __a),                         \
            family##q##_##k##n(__a, vdup##q##_n_##k##n(0)))
#define __NEON_COMPARING(k, n, family, symbol, mnemonic, ORDER)                                    \
  __NEON_OPERATOR(k, n, family, symbol, mnemonic ORDER(n, ), u, k)
#define __NEON_COMPARISON(family, symbol, with_sign, without, ORDER)                               \
  __NEON_KIND(__NEON_COMPARING, s, family, symbol, with_sign, ORDER)                               \
  __NEON_KIND(__NEON_COMPARING, u, family, symbol, without, ORDER)                                 \
  __NEON_COMPARING(f, 32, family, symbol, "f" with_sign, ORDER)                                    \
  __NEON_COMPARING(f, 64, family, symbol, "f" with_sign, ORDER)                                    \
  __NEON_TO_64(__NEON_WITH_ZERO, s, family) __NEON_FLOATS(__NEON_WITH_ZERO, family)
#define __NEON_TESTING(q, k, n, family, mnemonic, ORDER)                                           \
  __NEON_OF_2(__neon_u##n##q, family##q##_##k##n, __neon_##k##n##q, __neon_##k##n##q,              \
              mnemonic ORDER(n, q))
__NEON_COMPARISON(vceq, ==, "cmeq", "cmeq", __NEON_0_1_2)
__NEON_COMPARISON(vcgt, >, "cmgt", "cmhi", __NEON_0_1_2)
__NEON_COMPARISON(vcge, >=, "cmge", "cmhs", __NEON_0_1_2)
__NEON_COMPARISON(vclt, <, "cmgt", "cmhi", __NEON_0_2_1)
__NEON_COMPARISON(vcle, <=, "cmge", "cmhs", __NEON_0_2_1)
__NEON_TO_64(__NEON_WITH_ZERO, u, vceq)
__NEON_COMPARING(p, 8, vceq, ==, "cmeq", __NEON_0_1_2)
__NEON_COMPARING(p, 64, vceq, ==, "cmeq", __NEON_0_1_2)
__NEON_WHOLE(__NEON_TESTING, vtst, "cmtst", __NEON_0_1_2)
__NEON_FLOATS(__NEON_TESTING, vcagt, "facgt", __NEON_0_1_2)
__NEON_FLOATS(__NEON_TESTING, vcage, "facge", __NEON_0_1_2)
__NEON_FLOATS(__NEON_TESTING, vcalt, "facgt", __NEON_0_2_1)
__NEON_FLOATS(__NEON_TESTING, vcale, "facge", __NEON_0_2_1)

/* Neighbours, and all lanes. Two lanes have no instruction across them, and are neighbours. */

#define __NEON_PAIRING(q, k, n, w, family, mnemonic, FUNCTION)                                     \
  FUNCTION(__neon_##k##w##q, family##q##_##k##n, __neon_##k##n##q,                                 \
           #k mnemonic " " __NEON_PAIRS_##w##q "," __NEON_AT(1, n, q))
#define __NEON_PAIRS_16 "%0.4h"
#define __NEON_PAIRS_16q "%0.8h"
#define __NEON_PAIRS_32 "%0.2s"
#define __NEON_PAIRS_32q "%0.4s"
#define __NEON_PAIRS_64 "%0.1d"
#define __NEON_PAIRS_64q "%0.2d"
#define __NEON_LONG_PAIRS(...) __NEON_BOTH(__NEON_PAIRING, __VA_ARGS__)
#define __NEON_FLOAT_PAIRS(family, mnemonic)                                                       \
  __NEON_BOTH(__NEON_BINARY, f, 32, family, mnemonic) __NEON_BINARY(q, f, 64, family, mnemonic)
__NEON_SMALL(__NEON_BINARY, vpadd, "addp")
__NEON_BINARY(q, s, 64, vpadd, "addp")
__NEON_BINARY(q, u, 64, vpadd, "addp")
__NEON_SMALL(__NEON_SIGNED, vpmax, "maxp")
__NEON_SMALL(__NEON_SIGNED, vpmin, "minp")
__NEON_FLOAT_PAIRS(vpadd, "faddp")
__NEON_FLOAT_PAIRS(vpmax, "fmaxp")
__NEON_FLOAT_PAIRS(vpmin, "fminp")
__NEON_FLOAT_PAIRS(vpmaxnm, "fmaxnmp")
__NEON_FLOAT_PAIRS(vpminnm, "fminnmp")
__NEON_ALL_STEPS(__NEON_LONG_PAIRS, vpaddl, "addlp", __NEON_OF_1)
__NEON_ALL_STEPS(__NEON_LONG_PAIRS, vpadal, "adalp", __NEON_ONTO_1)

#define __NEON_ACROSS(q, k, n, w, family, mnemonic)                                                \
  __NEON_FUNCTION __neon_##k##w##_lane family##q##_##k##n(__neon_##k##n##q __a) {                  \
    __neon_##k##w##q __r;                                                                          \
    __asm__(mnemonic " %" __NEON_LETTER_##w "0," __NEON_AT(1, n, q) : "=w"(__r) : "w"(__a));       \
    return __r[0];                                                                                 \
  }
#define __NEON_ACROSS_TWO(q, k, n, family, pairwise)                                               \
  __NEON_IS(__neon_##k##n##_lane, family##q##_##k##n, (__neon_##k##n##q __a),                      \
            vget##q##_lane_##k##n(pairwise##q##_##k##n(__a, __a), 0))
#define __NEON_REDUCTION(k, family, mnemonic, pairwise)                                            \
  __NEON_BOTH(__NEON_ACROSS, k, 8, 8, family, mnemonic)                                            \
  __NEON_BOTH(__NEON_ACROSS, k, 16, 16, family, mnemonic)                                          \
  __NEON_ACROSS(q, k, 32, 32, family, mnemonic) __NEON_ACROSS_TWO(, k, 32, family, pairwise)
#define __NEON_REDUCTIONS(k)                                                                       \
  __NEON_REDUCTION(k, vaddv, "addv", vpadd) __NEON_ACROSS_TWO(q, k, 64, vaddv, vpadd)              \
  __NEON_REDUCTION(k, vmaxv, #k "maxv", vpmax) __NEON_REDUCTION(k, vminv, #k "minv", vpmin)        \
  __NEON_BOTH(__NEON_ACROSS, k, 8, 16, vaddlv, #k "addlv")                                         \
  __NEON_BOTH(__NEON_ACROSS, k, 16, 32, vaddlv, #k "addlv")                                        \
  __NEON_ACROSS(q, k, 32, 64, vaddlv, #k "addlv")                                                  \
  __NEON_IS(__neon_##k##64_lane, vaddlv_##k##32, (__neon_##k##32 __a), vpaddl_##k##32(__a)[0])     \
  __NEON_IS(__neon_##k##64_lane, vpaddd_##k##64, (__neon_##k##64q __a), vaddvq_##k##64(__a))
#define __NEON_ACROSS_TWO_FLOATS(family, pairwise)                                                 \
  __NEON_ACROSS_TWO(, f, 32, family, pairwise) __NEON_ACROSS_TWO(q, f, 64, family, pairwise)
#define __NEON_FLOAT_REDUCTION(family, mnemonic, pairwise)                                         \
  __NEON_ACROSS(q, f, 32, 32, family, mnemonic) __NEON_ACROSS_TWO_FLOATS(family, pairwise)
__NEON_REDUCTIONS(s)
__NEON_REDUCTIONS(u)
__NEON_FLOAT_REDUCTION(vmaxv, "fmaxv", vpmax)
__NEON_FLOAT_REDUCTION(vminv, "fminv", vpmin)
__NEON_FLOAT_REDUCTION(vmaxnmv, "fmaxnmv", vpmaxnm)
__NEON_FLOAT_REDUCTION(vminnmv, "fminnmv", vpminnm)
__NEON_ACROSS_TWO_FLOATS(vaddv, vpadd)
__NEON_IS(float, vaddvq_f32, (float32x4_t __a), vaddv_f32(vget_low_f32(vpaddq_f32(__a, __a))))
__NEON_IS(float, vpadds_f32, (float32x2_t __a), vaddv_f32(__a))
__NEON_IS(double, vpaddd_f64, (float64x2_t __a), vaddvq_f64(__a))

/* Widening. Each has a twin for the upper half of a 128-bit vector. */

#define __NEON_LONG_HALF(q, k, n, w, name, mnemonic, FUNCTION)                                     \
  FUNCTION(__NEON_WIDE(k, w), name, __neon_##k##n##q, __neon_##k##n##q,                            \
           mnemonic " " __NEON_WIDE_AT(0, w) "," __NEON_AT(1, n, q) "," __NEON_AT(2, n, q))
#define __NEON_WIDE(k, w) __neon_##k##w##q
#define __NEON_WIDE_AT(i, w) __NEON_AT(i, w, q)
#define __NEON_LONG(k, n, w, family, mnemonic, FUNCTION)                                           \
  __NEON_LONG_HALF(, k, n, w, family##_##k##n, #k mnemonic, FUNCTION)                              \
  __NEON_LONG_HALF(q, k, n, w, family##_high_##k##n, #k mnemonic "2", FUNCTION)
#define __NEON_ONTO_WIDE(k, n, w, family, mnemonic)                                                \
  __NEON_OF_2(__neon_##k##w##q, family##_##k##n, __neon_##k##w##q, __neon_##k##n,                  \
              #k mnemonic __NEON_0_1(w, q) "," __NEON_AT(2, n, ))                                  \
  __NEON_OF_2(__neon_##k##w##q, family##_high_##k##n, __neon_##k##w##q, __neon_##k##n##q,          \
              #k mnemonic "2" __NEON_0_1(w, q) "," __NEON_AT(2, n, q))
#define __NEON_EXTENDING(k, n, w, low, high, mnemonic)                                             \
  __NEON_OF_1(__neon_##k##w##q, low##_##k##n, __neon_##k##n,                                       \
              #k mnemonic " " __NEON_AT(0, w, q) "," __NEON_AT(1, n, ))                            \
  __NEON_OF_1(__neon_##k##w##q, high##_##k##n, __neon_##k##n##q,                                   \
              #k mnemonic "2 " __NEON_AT(0, w, q) "," __NEON_AT(1, n, q))
__NEON_ALL_STEPS(__NEON_EXTENDING, vmovl, vmovl_high, "xtl")
__NEON_EXTENDING(f, 32, 64, vcvt_f64, vcvt_high_f64, "cvtl")
__NEON_ALL_STEPS(__NEON_LONG, vaddl, "addl", __NEON_OF_2)
__NEON_ALL_STEPS(__NEON_LONG, vsubl, "subl", __NEON_OF_2)
__NEON_ALL_STEPS(__NEON_LONG, vabdl, "abdl", __NEON_OF_2)
__NEON_ALL_STEPS(__NEON_LONG, vmull, "mull", __NEON_OF_2)
__NEON_ALL_STEPS(__NEON_LONG, vabal, "abal", __NEON_ONTO_2)
__NEON_ALL_STEPS(__NEON_LONG, vmlal, "mlal", __NEON_ONTO_2)
__NEON_ALL_STEPS(__NEON_LONG, vmlsl, "mlsl", __NEON_ONTO_2)
__NEON_STEPS_16_32(__NEON_LONG, s, vqdmull, "qdmull", __NEON_OF_2)
__NEON_STEPS_16_32(__NEON_LONG, s, vqdmlal, "qdmlal", __NEON_ONTO_2)
__NEON_STEPS_16_32(__NEON_LONG, s, vqdmlsl, "qdmlsl", __NEON_ONTO_2)
__NEON_LONG(p, 8, 16, vmull, "mull", __NEON_OF_2)
__NEON_ALL_STEPS(__NEON_ONTO_WIDE, vaddw, "addw")
__NEON_ALL_STEPS(__NEON_ONTO_WIDE, vsubw, "subw")

/* Narrowing, to lanes of the kind `to`. Each has a twin that fills the upper half. */

#define __NEON_NARROW_AT(n, w) " " __NEON_AT(0, n, ) "," __NEON_AT(1, w, q)
#define __NEON_NARROWING_TO(to, k, n, w, low, high, mnemonic)                                      \
  __NEON_OF_1(__neon_##to##n, low##_##k##w, __neon_##k##w##q, mnemonic __NEON_NARROW_AT(n, w))     \
  __NEON_IS(__neon_##to##n##q, high##_##k##w, (__neon_##to##n __r, __neon_##k##w##q __a),          \
            vcombine_##to##n(__r, low##_##k##w(__a)))
#define __NEON_NARROWING(k, n, w, ...)                                                             \
  __NEON_NARROWING_TO(k, k, n, w, vmovn, vmovn_high, "xtn")                                        \
  __NEON_NARROWING_TO(k, k, n, w, vqmovn, vqmovn_high, #k "qxtn")
#define __NEON_TO_UNSIGNED(k, n, w, ...)                                                           \
  __NEON_NARROWING_TO(u, k, n, w, vqmovun, vqmovun_high, "sqxtun")
#define __NEON_HIGH_HALVES(k, n, w, family, mnemonic)                                              \
  __NEON_OF_2(__neon_##k##n, family##_##k##w, __neon_##k##w##q, __neon_##k##w##q,                  \
              mnemonic __NEON_NARROW_AT(n, w) "," __NEON_AT(2, w, q))                              \
  __NEON_IS(__neon_##k##n##q, family##_high_##k##w,                                                \
            (__neon_##k##n __r, __neon_##k##w##q __a, __neon_##k##w##q __b),                       \
            vcombine_##k##n(__r, family##_##k##w(__a, __b)))
__NEON_ALL_STEPS(__NEON_NARROWING)
__NEON_STEPS(__NEON_TO_UNSIGNED, s)
__NEON_NARROWING_TO(f, f, 32, 64, vcvt_f32, vcvt_high_f32, "fcvtn")
__NEON_NARROWING_TO(f, f, 32, 64, vcvtx_f32, vcvtx_high_f32, "fcvtxn")
__NEON_ALL_STEPS(__NEON_HIGH_HALVES, vaddhn, "addhn")
__NEON_ALL_STEPS(__NEON_HIGH_HALVES, vsubhn, "subhn")
__NEON_ALL_STEPS(__NEON_HIGH_HALVES, vraddhn, "raddhn")
__NEON_ALL_STEPS(__NEON_HIGH_HALVES, vrsubhn, "rsubhn")

/* Shifts. One by a vector goes left, or right for a negative count. */

#define __NEON_BY_VECTOR(q, k, n, family, mnemonic) __NEON_MIXED(q, k, n, family, #k mnemonic, k, s)
#define __NEON_SHIFTED(q, k, n, family, a, count) family##q##_##k##n(a, vdup##q##_n_s##n(count))
#define __NEON_SHIFTING(q, k, n, family, mnemonic, by_vector, sign)                                \
  __NEON_BY(__neon_##k##n##q, family##q##_n_##k##n, __neon_##k##n##q, mnemonic __NEON_0_1(n, q),   \
            __NEON_SHIFTED(q, k, n, by_vector, __a, sign __n))
#define __NEON_SHIFTING_ONTO(q, k, n, family, mnemonic, shift)                                     \
  __NEON_ONTO_BY(__neon_##k##n##q, family##q##_n_##k##n, #k mnemonic __NEON_0_1(n, q),             \
                 vadd##q##_##k##n(__r, shift##q##_n_##k##n(__a, __n)))
#define __NEON_INSERTING(q, k, n, family, mnemonic, shift)                                         \
  __NEON_ONTO_BY(__neon_##k##n##q, family##q##_n_##k##n, mnemonic __NEON_0_1(n, q),                \
                 vbsl##q##_##k##n(shift##q##_n_u##n(vdup##q##_n_u##n(-1), __n),                    \
                                  (__neon_##k##n##q)shift##q##_n_u##n((__neon_u##n##q)__a, __n),   \
                                  __r))
#define __NEON_SHIFTS(q, k, n, ...)                                                                \
  __NEON_BY_VECTOR(q, k, n, vshl, "shl") __NEON_BY_VECTOR(q, k, n, vrshl, "rshl")                  \
  __NEON_BY_VECTOR(q, k, n, vqshl, "qshl") __NEON_BY_VECTOR(q, k, n, vqrshl, "qrshl")              \
  __NEON_SHIFTING(q, k, n, vshl, "shl", vshl, +)                                                   \
  __NEON_SHIFTING(q, k, n, vqshl, #k "qshl", vqshl, +)                                             \
  __NEON_SHIFTING(q, k, n, vshr, #k "shr", vshl, -)                                                \
  __NEON_SHIFTING(q, k, n, vrshr, #k "rshr", vrshl, -)                                             \
  __NEON_SHIFTING_ONTO(q, k, n, vsra, "sra", vshr)                                                 \
  __NEON_SHIFTING_ONTO(q, k, n, vrsra, "rsra", vrshr)
#define __NEON_SHIFTING_TO_UNSIGNED(q, k, n, ...)                                                  \
  __NEON_BY(__neon_u##n##q, vqshlu##q##_n_s##n, __neon_s##n##q, "sqshlu" __NEON_0_1(n, q),         \
            vqshl##q##_n_u##n(vand##q##_u##n((__neon_u##n##q)__a, vcgez##q##_s##n(__a)), __n))
__NEON_INTEGERS(__NEON_SHIFTS)
__NEON_TO_64(__NEON_SHIFTING_TO_UNSIGNED, s)
__NEON_INTEGERS(__NEON_INSERTING, vsli, "sli", vshl)
__NEON_INTEGERS(__NEON_INSERTING, vsri, "sri", vshr)

/* These instructions cannot shift by the whole width of the narrow lanes. */
#define __NEON_LEFT_LONG_HALF(q, k, n, w, name, two, extend)                                       \
  __NEON_FUNCTION __NEON_WIDE(k, w) name(__neon_##k##n##q __a, const int __n) {                    \
    __NEON_WIDE(k, w) __r;                                                                         \
    if (__builtin_constant_p(__n) && __n < n)                                                      \
      __asm__(#k "shll" two " " __NEON_WIDE_AT(0, w) "," __NEON_AT(1, n, q) ",%2"                  \
              : "=w"(__r)                                                                          \
              : "w"(__a), "i"(__n));                                                               \
    else                                                                                           \
      __r = vshlq_n_##k##w(extend(__a), __n);                                                      \
    return __r;                                                                                    \
  }
#define __NEON_LEFT_LONG(k, n, w, ...)                                                             \
  __NEON_LEFT_LONG_HALF(, k, n, w, vshll_n_##k##n, "", vmovl_##k##n)                               \
  __NEON_LEFT_LONG_HALF(q, k, n, w, vshll_high_n_##k##n, "2", vmovl_high_##k##n)
#define __NEON_RIGHT_NARROW(to, k, n, w, family, mnemonic, narrow, shift)                          \
  __NEON_BY(__neon_##to##n, family##_n_##k##w, __neon_##k##w##q, mnemonic __NEON_NARROW_AT(n, w),  \
            narrow##_##k##w(shift##q_n_##k##w(__a, __n)))                                          \
  __NEON_IS(__neon_##to##n##q, family##_high_n_##k##w,                                             \
            (__neon_##to##n __r, __neon_##k##w##q __a, const int __n),                             \
            vcombine_##to##n(__r, family##_n_##k##w(__a, __n)))
#define __NEON_RIGHT_NARROWS(k, n, w, ...)                                                         \
  __NEON_RIGHT_NARROW(k, k, n, w, vshrn, "shrn", vmovn, vshr)                                      \
  __NEON_RIGHT_NARROW(k, k, n, w, vrshrn, "rshrn", vmovn, vrshr)                                   \
  __NEON_RIGHT_NARROW(k, k, n, w, vqshrn, #k "qshrn", vqmovn, vshr)                                \
  __NEON_RIGHT_NARROW(k, k, n, w, vqrshrn, #k "qrshrn", vqmovn, vrshr)
#define __NEON_RIGHT_TO_UNSIGNED(k, n, w, ...)                                                     \
  __NEON_RIGHT_NARROW(u, k, n, w, vqshrun, "sqshrun", vqmovun, vshr)                               \
  __NEON_RIGHT_NARROW(u, k, n, w, vqrshrun, "sqrshrun", vqmovun, vrshr)
__NEON_ALL_STEPS(__NEON_LEFT_LONG)
__NEON_ALL_STEPS(__NEON_RIGHT_NARROWS)
__NEON_STEPS(__NEON_RIGHT_TO_UNSIGNED, s)

/* Products with one number, or with one lane, in every place. `from` is q if the vector of that
   lane has 128 bits, and `like` if the first factor has. */

#define __NEON_WITH_LANE(Result, stem, t, like, from, FIRST)                                       \
  __NEON_IS(Result, stem##_lane##from##_##t,                                                       \
            (FIRST(Result __r) __neon_##t##like __a, __neon_##t##from __b, const int __n),         \
            stem##_##t(FIRST(__r) __a, vdup##like##_lane##from##_##t(__b, __n)))
#define __NEON_WITH_ONE(Result, stem, t, like, FIRST)                                              \
  __NEON_IS(Result, stem##_n_##t, (FIRST(Result __r) __neon_##t##like __a, __neon_##t##_lane __b), \
            stem##_##t(FIRST(__r) __a, vdup##like##_n_##t(__b)))                                   \
  __NEON_WITH_LANE(Result, stem, t, like, , FIRST) __NEON_WITH_LANE(Result, stem, t, like, q, FIRST)
#define __NEON_ALONE(first)
#define __NEON_ADDED(first) first,
#define __NEON_SCALING(q, k, n, family, FIRST)                                                     \
  __NEON_WITH_ONE(__neon_##k##n##q, family##q, k##n, q, FIRST)
#define __NEON_SCALING_LONG(k, n, w, family, FIRST)                                                \
  __NEON_WITH_ONE(__neon_##k##w##q, family, k##n, , FIRST)                                         \
  __NEON_WITH_ONE(__neon_##k##w##q, family##_high, k##n, q, FIRST)
#define __NEON_FACTORS(...) __NEON_SIGNS(__NEON_16_32, __VA_ARGS__) __NEON_FLOATS(__VA_ARGS__)
__NEON_FACTORS(__NEON_SCALING, vmul, __NEON_ALONE)
__NEON_FACTORS(__NEON_SCALING, vmla, __NEON_ADDED)
__NEON_FACTORS(__NEON_SCALING, vmls, __NEON_ADDED)
__NEON_FLOATS(__NEON_SCALING, vfma, __NEON_ADDED)
__NEON_FLOATS(__NEON_SCALING, vfms, __NEON_ADDED)
__NEON_16_32(__NEON_SCALING, s, vqdmulh, __NEON_ALONE)
__NEON_16_32(__NEON_SCALING, s, vqrdmulh, __NEON_ALONE)
__NEON_SIGNS(__NEON_STEPS_16_32, __NEON_SCALING_LONG, vmull, __NEON_ALONE)
__NEON_SIGNS(__NEON_STEPS_16_32, __NEON_SCALING_LONG, vmlal, __NEON_ADDED)
__NEON_SIGNS(__NEON_STEPS_16_32, __NEON_SCALING_LONG, vmlsl, __NEON_ADDED)
__NEON_STEPS_16_32(__NEON_SCALING_LONG, s, vqdmull, __NEON_ALONE)
__NEON_STEPS_16_32(__NEON_SCALING_LONG, s, vqdmlal, __NEON_ADDED)
__NEON_STEPS_16_32(__NEON_SCALING_LONG, s, vqdmlsl, __NEON_ADDED)

/* Between floats and integers, and fixed point with __n bits of fraction. */

#define __NEON_CONVERTING(q, to, from, n, family, mnemonic)                                        \
  __NEON_OF_1(__neon_##to##n##q, family##q##_##to##n##_##from##n, __neon_##from##n##q,             \
              mnemonic __NEON_0_1(n, q))
#define __NEON_POWER(q, n, exponent) vdup##q##_n_f##n(((float64x1_t)((1023UL + exponent) << 52))[0])
#define __NEON_CONVERSIONS(q, k, n, ...)                                                           \
  __NEON_CONVERTING(q, f, k, n, vcvt, #k "cvtf") __NEON_CONVERTING(q, k, f, n, vcvt, "fcvtz" #k)   \
  __NEON_CONVERTING(q, k, f, n, vcvta, "fcvta" #k)                                                 \
  __NEON_CONVERTING(q, k, f, n, vcvtm, "fcvtm" #k)                                                 \
  __NEON_CONVERTING(q, k, f, n, vcvtn, "fcvtn" #k)                                                 \
  __NEON_CONVERTING(q, k, f, n, vcvtp, "fcvtp" #k)                                                 \
  __NEON_BY(__neon_f##n##q, vcvt##q##_n_f##n##_##k##n, __neon_##k##n##q,                           \
            #k "cvtf" __NEON_0_1(n, q),                                                            \
            vmul##q##_f##n(vcvt##q##_f##n##_##k##n(__a), __NEON_POWER(q, n, -__n)))                \
  __NEON_BY(__neon_##k##n##q, vcvt##q##_n_##k##n##_f##n, __neon_f##n##q,                           \
            "fcvtz" #k __NEON_0_1(n, q),                                                           \
            vcvt##q##_##k##n##_f##n(vmul##q##_f##n(__a, __NEON_POWER(q, n, __n))))
#define __NEON_32_64(F, k, ...) __NEON_BOTH(F, k, 32) __NEON_BOTH(F, k, 64)
__NEON_SIGNS(__NEON_32_64, __NEON_CONVERSIONS)

/* Dot products, matrix products and cryptography, which not every processor has. */

/* `k` is the kind of the sums, and `x` and `y` those of the bytes that are multiplied. */
#define __NEON_DOT(q, k, x, y, family, mnemonic)                                                   \
  __NEON_ONTO_2(__neon_##k##32##q, family##q##_##k##32, __neon_##x##8##q, __neon_##y##8##q,        \
                mnemonic " " __NEON_AT(0, 32, q) "," __NEON_AT(1, 8, q) "," __NEON_AT(2, 8, q))
#define __NEON_DOT_WITH_LANE(q, k, x, y, family, whole, from)                                      \
  __NEON_IS(__neon_##k##32##q, family##q##_lane##from##_##k##32,                                   \
            (__neon_##k##32##q __r, __neon_##x##8##q __a, __neon_##y##8##from __b, const int __n), \
            whole##q##_##k##32(__r, __a, (__neon_##y##8##q)vdup##q##_lane##from##_u32(             \
                                             (__neon_u32##from)__b, __n)))
#define __NEON_DOTS_WITH_LANES(...)                                                                \
  __NEON_BOTH(__NEON_DOT_WITH_LANE, __VA_ARGS__, ) __NEON_BOTH(__NEON_DOT_WITH_LANE, __VA_ARGS__, q)
#define __NEON_SWAPPED_DOT(q, ...)                                                                 \
  __NEON_IS(__neon_s32##q, __neon_sudot##q##_s32,                                                  \
            (__neon_s32##q __r, __neon_s8##q __a, __neon_u8##q __b),                               \
            vusdot##q##_s32(__r, __b, __a))
__NEON_BOTH(__NEON_DOT, s, s, s, vdot, "sdot")
__NEON_BOTH(__NEON_DOT, u, u, u, vdot, "udot")
__NEON_BOTH(__NEON_DOT, s, u, s, vusdot, "usdot")
__NEON_BOTH(__NEON_SWAPPED_DOT, )
__NEON_DOTS_WITH_LANES(s, s, s, vdot, vdot)
__NEON_DOTS_WITH_LANES(u, u, u, vdot, vdot)
__NEON_DOTS_WITH_LANES(s, u, s, vusdot, vusdot)
__NEON_DOTS_WITH_LANES(s, s, u, vsudot, __neon_sudot)
__NEON_DOT(q, s, s, s, vmmla, "smmla")
__NEON_DOT(q, u, u, u, vmmla, "ummla")
__NEON_DOT(q, s, u, s, vusmmla, "usmmla")

__NEON_ONTO_1(uint8x16_t, vaeseq_u8, uint8x16_t, "aese %0.16b,%1.16b")
__NEON_ONTO_1(uint8x16_t, vaesdq_u8, uint8x16_t, "aesd %0.16b,%1.16b")
__NEON_UNARY(q, u, 8, vaesmc, "aesmc")
__NEON_UNARY(q, u, 8, vaesimc, "aesimc")
__NEON_OF_2(uint8x16_t, __neon_pmull, poly64x2_t, poly64x2_t, "pmull %0.1q,%1.1d,%2.1d")
__NEON_OF_2(uint8x16_t, __neon_pmull2, poly64x2_t, poly64x2_t, "pmull2 %0.1q,%1.2d,%2.2d")
__NEON_IS(poly128_t, vmull_p64, (poly64_t __a, poly64_t __b),
          (poly128_t)__neon_pmull(vdupq_n_p64(__a), vdupq_n_p64(__b)))
__NEON_IS(poly128_t, vmull_high_p64, (poly64x2_t __a, poly64x2_t __b),
          (poly128_t)__neon_pmull2(__a, __b))

#define __NEON_SHA1(round)                                                                         \
  __NEON_ONTO_2(uint32x4_t, __neon_sha1##round, uint32x4_t, uint32x4_t,                            \
                "sha1" #round " %q0,%s1,%2.4s")                                                    \
  __NEON_IS(uint32x4_t, vsha1##round##q_u32, (uint32x4_t __r, uint32_t __a, uint32x4_t __b),       \
            __neon_sha1##round(__r, vdupq_n_u32(__a), __b))
__NEON_SHA1(c)
__NEON_SHA1(m)
__NEON_SHA1(p)
__NEON_IS(uint32_t, vsha1h_u32, (uint32_t __a), __a << 30 | __a >> 2)
__NEON_TERNARY(q, u, 32, vsha1su0, "sha1su0")
__NEON_ONTO_1(uint32x4_t, vsha1su1q_u32, uint32x4_t, "sha1su1 %0.4s,%1.4s")
#define __NEON_SHA2(bits, n, Vector)                                                               \
  __NEON_ONTO_2(Vector, vsha##bits##hq_u##n, Vector, Vector,                                       \
                "sha" #bits "h %q0,%q1," __NEON_AT(2, n, q))                                       \
  __NEON_ONTO_2(Vector, vsha##bits##h2q_u##n, Vector, Vector,                                      \
                "sha" #bits "h2 %q0,%q1," __NEON_AT(2, n, q))                                      \
  __NEON_ONTO_1(Vector, vsha##bits##su0q_u##n, Vector, "sha" #bits "su0" __NEON_0_1(n, q))         \
  __NEON_TERNARY(q, u, n, vsha##bits##su1, "sha" #bits "su1")
__NEON_SHA2(256, 32, uint32x4_t)
__NEON_SHA2(512, 64, uint64x2_t)

#define __NEON_OF_3(k, n, family, mnemonic)                                                        \
  __NEON_ONTO_2(__neon_##k##n##q, family##_##k##n, __neon_##k##n##q, __neon_##k##n##q,             \
                mnemonic " %0.16b,%0.16b,%1.16b,%2.16b")
__NEON_SIGNS(__NEON_KIND, __NEON_OF_3, veor3q, "eor3")
__NEON_SIGNS(__NEON_KIND, __NEON_OF_3, vbcaxq, "bcax")
__NEON_BINARY(q, u, 64, vrax1, "rax1")
__NEON_ONTO_BY(uint64x2_t, vxarq_u64, "xar %0.2d,%0.2d,%1.2d",
               (__r ^ __a) >> __n | (__r ^ __a) << (-__n & 63))

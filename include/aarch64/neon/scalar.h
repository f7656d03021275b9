/* The commoner NEON intrinsics on one number, which is the first lane of a vector. */

#define __NEON_SCALAR_1(name, to, from, vector, q)                                                 \
  __NEON_IS(__neon_##to##_lane, name, (__neon_##from##_lane __a),                                  \
            vget_lane_##to(vector(vdup##q##_n_##from(__a)), 0))
#define __NEON_SCALAR_UNARY(letter, t, family)                                                     \
  __NEON_SCALAR_1(family##letter##_##t, t, t, family##_##t, )
#define __NEON_SCALAR_BINARY(letter, t, family)                                                    \
  __NEON_IS(__neon_##t##_lane, family##letter##_##t,                                               \
            (__neon_##t##_lane __a, __neon_##t##_lane __b),                                        \
            vget_lane_##t(family##_##t(vdup_n_##t(__a), vdup_n_##t(__b)), 0))
#define __NEON_SCALAR_LANE(letter, t, ...)                                                         \
  __NEON_IS(__neon_##t##_lane, vdup##letter##_lane_##t, (__neon_##t __a, const int __n),           \
            vget_lane_##t(__a, __n))                                                               \
  __NEON_IS(__neon_##t##_lane, vdup##letter##_laneq_##t, (__neon_##t##q __a, const int __n),       \
            __a[__n])
#define __NEON_SCALAR_ROUNDING(k, family)                                                          \
  __NEON_SCALAR_1(family##s_##k##32_f32, k##32, f32, family##_##k##32_f32, )                       \
  __NEON_SCALAR_1(family##d_##k##64_f64, k##64, f64, family##_##k##64_f64, )
#define __NEON_SCALAR_NARROWING(to, k, family)                                                     \
  __NEON_SCALAR_1(family##h_##k##16, to##8, k##16, family##_##k##16, q)                            \
  __NEON_SCALAR_1(family##s_##k##32, to##16, k##32, family##_##k##32, q)                           \
  __NEON_SCALAR_1(family##d_##k##64, to##32, k##64, family##_##k##64, q)
#define __NEON_SCALARS(F, k, family)                                                               \
  F(b, k##8, family) F(h, k##16, family) F(s, k##32, family) F(d, k##64, family)
#define __NEON_FLOAT_SCALARS(F, family) F(s, f32, family) F(d, f64, family)
#define __NEON_SCALARS_OF(k)                                                                       \
  __NEON_SCALARS(__NEON_SCALAR_BINARY, k, vqadd) __NEON_SCALARS(__NEON_SCALAR_BINARY, k, vqsub)    \
  __NEON_SCALARS(__NEON_SCALAR_LANE, k, ) __NEON_SCALAR_NARROWING(k, k, vqmovn)                    \
  __NEON_SCALAR_BINARY(d, k##64, vadd) __NEON_SCALAR_BINARY(d, k##64, vsub)                        \
  __NEON_SCALAR_ROUNDING(k, vcvt) __NEON_SCALAR_ROUNDING(k, vcvta)                                 \
  __NEON_SCALAR_ROUNDING(k, vcvtm)                                                                 \
  __NEON_SCALAR_ROUNDING(k, vcvtn) __NEON_SCALAR_ROUNDING(k, vcvtp)
__NEON_SCALARS_OF(s)
__NEON_SCALARS_OF(u)
__NEON_SCALAR_NARROWING(u, s, vqmovun)
__NEON_SCALARS(__NEON_SCALAR_UNARY, s, vqabs)
__NEON_SCALARS(__NEON_SCALAR_UNARY, s, vqneg)
__NEON_SCALAR_BINARY(h, s16, vqdmulh)
__NEON_SCALAR_BINARY(s, s32, vqdmulh)
__NEON_SCALAR_BINARY(h, s16, vqrdmulh)
__NEON_SCALAR_BINARY(s, s32, vqrdmulh)
__NEON_SCALAR_UNARY(s, f32, vrndn)
__NEON_FLOAT_SCALARS(__NEON_SCALAR_LANE, )
__NEON_FLOAT_SCALARS(__NEON_SCALAR_UNARY, vrecpe)
__NEON_FLOAT_SCALARS(__NEON_SCALAR_UNARY, vrsqrte)
__NEON_FLOAT_SCALARS(__NEON_SCALAR_BINARY, vrecps)
__NEON_FLOAT_SCALARS(__NEON_SCALAR_BINARY, vrsqrts)
__NEON_FLOAT_SCALARS(__NEON_SCALAR_BINARY, vabd)

/* Shifts, by a number and by a constant. */

#define __NEON_SCALAR_SHIFT(letter, k, n, family)                                                  \
  __NEON_IS(__neon_##k##n##_lane, family##letter##_##k##n,                                         \
            (__neon_##k##n##_lane __a, __neon_s##n##_lane __b),                                    \
            vget_lane_##k##n(family##_##k##n(vdup_n_##k##n(__a), vdup_n_s##n(__b)), 0))
#define __NEON_SCALAR_BY(letter, to, from, family, q)                                              \
  __NEON_IS(__neon_##to##_lane, family##letter##_n_##from,                                         \
            (__neon_##from##_lane __a, const int __n),                                             \
            vget_lane_##to(family##_n_##from(vdup##q##_n_##from(__a), __n), 0))
#define __NEON_SCALAR_ONTO_BY(t, family)                                                           \
  __NEON_IS(__neon_##t##_lane, family##d_n_##t,                                                    \
            (__neon_##t##_lane __r, __neon_##t##_lane __a, const int __n),                         \
            vget_lane_##t(family##_n_##t(vdup_n_##t(__r), vdup_n_##t(__a), __n), 0))
#define __NEON_SCALAR_NARROWING_BY(to, k, family)                                                  \
  __NEON_SCALAR_BY(h, to##8, k##16, family, q) __NEON_SCALAR_BY(s, to##16, k##32, family, q)       \
  __NEON_SCALAR_BY(d, to##32, k##64, family, q)
#define __NEON_SCALAR_SATURATING(letter, n)                                                        \
  __NEON_SCALAR_SHIFT(letter, s, n, vqshl) __NEON_SCALAR_SHIFT(letter, u, n, vqshl)                \
  __NEON_SCALAR_SHIFT(letter, s, n, vqrshl) __NEON_SCALAR_SHIFT(letter, u, n, vqrshl)              \
  __NEON_SCALAR_BY(letter, s##n, s##n, vqshl, ) __NEON_SCALAR_BY(letter, u##n, u##n, vqshl, )      \
  __NEON_SCALAR_BY(letter, u##n, s##n, vqshlu, )
#define __NEON_SCALAR_SHIFTS_OF(k)                                                                 \
  __NEON_SCALAR_SHIFT(d, k, 64, vshl) __NEON_SCALAR_SHIFT(d, k, 64, vrshl)                         \
  __NEON_SCALAR_BY(d, k##64, k##64, vshl, ) __NEON_SCALAR_BY(d, k##64, k##64, vshr, )              \
  __NEON_SCALAR_BY(d, k##64, k##64, vrshr, )                                                       \
  __NEON_SCALAR_ONTO_BY(k##64, vsra) __NEON_SCALAR_ONTO_BY(k##64, vrsra)                           \
  __NEON_SCALAR_ONTO_BY(k##64, vsli) __NEON_SCALAR_ONTO_BY(k##64, vsri)                            \
  __NEON_SCALAR_NARROWING_BY(k, k, vqshrn) __NEON_SCALAR_NARROWING_BY(k, k, vqrshrn)
__NEON_SCALAR_SATURATING(b, 8)
__NEON_SCALAR_SATURATING(h, 16)
__NEON_SCALAR_SATURATING(s, 32)
__NEON_SCALAR_SATURATING(d, 64)
__NEON_SCALAR_SHIFTS_OF(s)
__NEON_SCALAR_SHIFTS_OF(u)
__NEON_SCALAR_NARROWING_BY(u, s, vqshrun)
__NEON_SCALAR_NARROWING_BY(u, s, vqrshrun)

/* The larger or smaller of a vector's two lanes, and products with one lane. */

#define __NEON_SCALAR_PAIR(which)                                                                  \
  __NEON_IS(float32_t, vp##which##s_f32, (float32x2_t __a), v##which##v_f32(__a))                  \
  __NEON_IS(float64_t, vp##which##qd_f64, (float64x2_t __a), v##which##vq_f64(__a))
#define __NEON_SCALAR_FUSED(letter, t, family, q)                                                  \
  __NEON_IS(__neon_##t##_lane, family##letter##_lane##q##_##t,                                     \
            (__neon_##t##_lane __r, __neon_##t##_lane __a, __neon_##t##q __b, const int __n),      \
            vget_lane_##t(family##_lane##q##_##t(vdup_n_##t(__r), vdup_n_##t(__a), __b, __n), 0))
#define __NEON_SCALAR_PRODUCTS(letter, t, q)                                                       \
  __NEON_IS(__neon_##t##_lane, vmul##letter##_lane##q##_##t,                                       \
            (__neon_##t##_lane __a, __neon_##t##q __b, const int __n),                             \
            __a * vdup##letter##_lane##q##_##t(__b, __n))                                          \
  __NEON_SCALAR_FUSED(letter, t, vfma, q) __NEON_SCALAR_FUSED(letter, t, vfms, q)
__NEON_SCALAR_PAIR(max)
__NEON_SCALAR_PAIR(min)
__NEON_SCALAR_PAIR(maxnm)
__NEON_SCALAR_PAIR(minnm)
__NEON_FLOAT_SCALARS(__NEON_SCALAR_PRODUCTS, )
__NEON_FLOAT_SCALARS(__NEON_SCALAR_PRODUCTS, q)

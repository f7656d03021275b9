/* NEON's types, and the intrinsics that only move lanes. */

typedef float float32_t;
typedef double float64_t;
typedef uint8_t poly8_t;
typedef uint16_t poly16_t;
typedef uint64_t poly64_t;
typedef __uint128_t poly128_t;

__NEON_TYPES(int8_t, __neon_s8, int8x8, int8x16)
__NEON_TYPES(int16_t, __neon_s16, int16x4, int16x8)
__NEON_TYPES(int32_t, __neon_s32, int32x2, int32x4)
__NEON_TYPES(int64_t, __neon_s64, int64x1, int64x2)
__NEON_TYPES(uint8_t, __neon_u8, uint8x8, uint8x16)
__NEON_TYPES(uint16_t, __neon_u16, uint16x4, uint16x8)
__NEON_TYPES(uint32_t, __neon_u32, uint32x2, uint32x4)
__NEON_TYPES(uint64_t, __neon_u64, uint64x1, uint64x2)
__NEON_TYPES(float32_t, __neon_f32, float32x2, float32x4)
__NEON_TYPES(float64_t, __neon_f64, float64x1, float64x2)
__NEON_TYPES(poly8_t, __neon_p8, poly8x8, poly8x16)
__NEON_TYPES(poly16_t, __neon_p16, poly16x4, poly16x8)
__NEON_TYPES(poly64_t, __neon_p64, poly64x1, poly64x2)

/* The same bits as another type. The second list is __NEON_EACH_LANE's, which cannot nest. */

#define __NEON_AS(to, from)                                                                        \
  __NEON_IS(__neon_##to, vreinterpret_##to##_##from, (__neon_##from __a), (__neon_##to)__a)        \
  __NEON_IS(__neon_##to##q, vreinterpretq_##to##_##from, (__neon_##from##q __a),                   \
            (__neon_##to##q)__a)
#define __NEON_FROM_EACH(k, n, ...)                                                                \
  __NEON_AS(k##n, s8) __NEON_AS(k##n, s16) __NEON_AS(k##n, s32) __NEON_AS(k##n, s64)               \
  __NEON_AS(k##n, u8) __NEON_AS(k##n, u16) __NEON_AS(k##n, u32) __NEON_AS(k##n, u64)               \
  __NEON_AS(k##n, f32) __NEON_AS(k##n, f64) __NEON_AS(k##n, p8) __NEON_AS(k##n, p16)               \
  __NEON_AS(k##n, p64)                                                                             \
  __NEON_IS(__neon_##k##n##q, vreinterpretq_##k##n##_p128, (poly128_t __a), (__neon_##k##n##q)__a) \
  __NEON_IS(poly128_t, vreinterpretq_p128_##k##n, (__neon_##k##n##q __a), (poly128_t)__a)
__NEON_EACH_LANE(__NEON_FROM_EACH)

/* Halves and single lanes. A 64-bit vector is the low half of a register, so going from one size to
   the other takes no instruction; the upper half is then unknown. */

#define __NEON_RESIZE(Result, name, A)                                                             \
  __NEON_FUNCTION Result name(A __a) {                                                             \
    Result __r;                                                                                    \
    __asm__("" : "=w"(__r) : "0"(__a));                                                            \
    return __r;                                                                                    \
  }
#define __NEON_PARTS_OF(t, Half, Whole, Lane)                                                      \
  __NEON_RESIZE(Half, vget_low_##t, Whole)                                                         \
  __NEON_RESIZE(Whole, __neon_whole_##t, Half)                                                     \
  __NEON_OF_1(Half, vget_high_##t, Whole, "dup %d0,%1.d[1]")                                       \
  __NEON_OF_2(Whole, vcombine_##t, Half, Half, "zip1 %0.2d,%1.2d,%2.2d")                           \
  __NEON_IS(Half, vcreate_##t, (uint64_t __a), (Half)__a)                                          \
  __NEON_IS(Lane, vgetq_lane_##t, (Whole __a, const int __n), __a[__n])                            \
  __NEON_IS(Lane, vget_lane_##t, (Half __a, const int __n), __neon_whole_##t(__a)[__n])            \
  __NEON_IS(Whole, vsetq_lane_##t, (Lane __b, Whole __a, const int __n), __a[__n] = __b, __a)      \
  __NEON_IS(Half, vset_lane_##t, (Lane __b, Half __a, const int __n),                              \
            vget_low_##t(vsetq_lane_##t(__b, __neon_whole_##t(__a), __n)))
#define __NEON_TIMES_64(x) x, x
#define __NEON_TIMES_32(x) x, x, x, x
#define __NEON_TIMES_16(x) x, x, x, x, x, x, x, x
#define __NEON_TIMES_8(x) __NEON_TIMES_16(x), __NEON_TIMES_16(x)
#define __NEON_PARTS(k, n, ...)                                                                    \
  __NEON_PARTS_OF(k##n, __neon_##k##n, __neon_##k##n##q, __neon_##k##n##_lane)                     \
  __NEON_IS(__neon_##k##n##q, vdupq_n_##k##n, (__neon_##k##n##_lane __a),                          \
            (__neon_##k##n##q){__NEON_TIMES_##n(__a)})                                             \
  __NEON_IS(__neon_##k##n, vdup_n_##k##n, (__neon_##k##n##_lane __a),                              \
            vget_low_##k##n(vdupq_n_##k##n(__a)))
__NEON_EACH_LANE(__NEON_PARTS)

#define __NEON_FROM_LANE(q, t, from)                                                               \
  __NEON_IS(__neon_##t##q, vdup##q##_lane##from##_##t, (__neon_##t##from __a, const int __n),      \
            vdup##q##_n_##t(vget##from##_lane_##t(__a, __n)))                                      \
  __NEON_IS(__neon_##t##q, vcopy##q##_lane##from##_##t,                                            \
            (__neon_##t##q __r, const int __m, __neon_##t##from __a, const int __n),               \
            vset##q##_lane_##t(vget##from##_lane_##t(__a, __n), __r, __m))

/* Loads and stores of whole vectors and of single lanes. */

#define __NEON_ACCESSES_OF(q, t, Vector, Lane)                                                     \
  __NEON_IS(Vector, vmov##q##_n_##t, (Lane __a), vdup##q##_n_##t(__a))                             \
  __NEON_IS(Vector, vld1##q##_##t, (const Lane *__p), (Vector) * (const __neon_any##q *)__p)       \
  __NEON_IS(Vector, vld1##q##_dup_##t, (const Lane *__p),                                          \
            vdup##q##_n_##t(((const Lane##_anywhere *)__p)->__lane))                               \
  __NEON_IS(Vector, vld1##q##_lane_##t, (const Lane *__p, Vector __a, const int __n),              \
            vset##q##_lane_##t(((const Lane##_anywhere *)__p)->__lane, __a, __n))                  \
  __NEON_FUNCTION void vst1##q##_##t(Lane *__p, Vector __a) {                                      \
    *(__neon_any##q *)__p = (__neon_any##q)__a;                                                    \
  }                                                                                                \
  __NEON_FUNCTION void vst1##q##_lane_##t(Lane *__p, Vector __a, const int __n) {                  \
    ((Lane##_anywhere *)__p)->__lane = vget##q##_lane_##t(__a, __n);                               \
  }
#define __NEON_ACCESSES(k, n, ...)                                                                 \
  typedef struct __attribute__((__packed__, __may_alias__)) {                                      \
    __neon_##k##n##_lane __lane;                                                                   \
  } __neon_##k##n##_lane_anywhere;                                                                 \
  __NEON_ACCESSES_OF(, k##n, __neon_##k##n, __neon_##k##n##_lane)                                  \
  __NEON_ACCESSES_OF(q, k##n, __neon_##k##n##q, __neon_##k##n##_lane)                              \
  __NEON_FROM_LANE(, k##n, ) __NEON_FROM_LANE(, k##n, q)                                           \
  __NEON_FROM_LANE(q, k##n, ) __NEON_FROM_LANE(q, k##n, q)
__NEON_EACH_LANE(__NEON_ACCESSES)
__NEON_IS(poly128_t, vldrq_p128, (const poly128_t *__p), (poly128_t)vld1q_u8((const uint8_t *)__p))
__NEON_FUNCTION void vstrq_p128(poly128_t *__p, poly128_t __a) {
  vst1q_u8((uint8_t *)__p, (uint8x16_t)__a);
}

/* Groups of two to four vectors. An instruction wants them in neighbouring registers, for which
   there is no constraint, so they pass through v28 and up. */

#define __NEON_EACH_2(F, a) F(0, a), F(1, a)
#define __NEON_EACH_3(F, a) __NEON_EACH_2(F, a), F(2, a)
#define __NEON_EACH_4(F, a) __NEON_EACH_3(F, a), F(3, a)
#define __NEON_HOME_0 "v28"
#define __NEON_HOME_1 "v29"
#define __NEON_HOME_2 "v30"
#define __NEON_HOME_3 "v31"
#define __NEON_HELD(i, unused) __v##i __asm__(__NEON_HOME_##i)
#define __NEON_FILLED(i, group) __v##i __asm__(__NEON_HOME_##i) = group.val[i]
#define __NEON_OPERAND(i, constraint) constraint(__v##i)
#define __NEON_VALUE(i, unused) __v##i
#define __NEON_LIST(count, lanes) " {v28." lanes "-" __NEON_LAST_##count "." lanes "}"
#define __NEON_LAST_2 __NEON_HOME_1
#define __NEON_LAST_3 __NEON_HOME_2
#define __NEON_LAST_4 __NEON_HOME_3

#define __NEON_GROUP_LOAD(Vector, count, name, Lane, mnemonic, lanes, size)                        \
  __NEON_FUNCTION Vector##x##count name(const Lane *__p) {                                         \
    register Vector __NEON_EACH_##count(__NEON_HELD, );                                            \
    __asm__(mnemonic __NEON_LIST(count, lanes) ",%" #count                                         \
            : __NEON_EACH_##count(__NEON_OPERAND, "=w")                                            \
            : "m"(*(const char(*)[count * size])__p));                                             \
    return (Vector##x##count){{__NEON_EACH_##count(__NEON_VALUE, )}};                              \
  }
#define __NEON_GROUP_OF(q, t, count, Vector, Lane, lanes, weave)                                   \
  __NEON_GROUP_LOAD(Vector, count, vld##count##q##_##t, Lane, "ld" weave, lanes, sizeof(Vector))   \
  __NEON_GROUP_LOAD(Vector, count, vld##count##q##_dup_##t, Lane, "ld" #count "r", lanes,          \
                    sizeof(Lane))                                                                  \
  __NEON_FUNCTION void vst##count##q##_##t(Lane *__p, Vector##x##count __a) {                      \
    register Vector __NEON_EACH_##count(__NEON_FILLED, __a);                                       \
    __asm__("st" weave __NEON_LIST(count, lanes) ",%0"                                             \
            : "=m"(*(char(*)[sizeof __a])__p)                                                      \
            : __NEON_EACH_##count(__NEON_OPERAND, "w"));                                           \
  }                                                                                                \
  __NEON_IS(Vector##x##count, vld1##q##_##t##_x##count, (const Lane *__p),                         \
            (Vector##x##count){{__NEON_EACH_##count(__NEON_LOAD_PART, vld1##q##_##t)}})            \
  __NEON_FUNCTION void vst1##q##_##t##_x##count(Lane *__p, Vector##x##count __a) {                 \
    __NEON_EACH_##count(__NEON_STORE_PART, vst1##q##_##t);                                         \
  }                                                                                                \
  __NEON_IS(Vector##x##count, vld##count##q##_lane_##t,                                            \
            (const Lane *__p, Vector##x##count __a, const int __n),                                \
            __NEON_EACH_##count(__NEON_LOAD_LANE, vld1##q##_lane_##t), __a)                        \
  __NEON_FUNCTION void vst##count##q##_lane_##t(Lane *__p, Vector##x##count __a, const int __n) {  \
    __NEON_EACH_##count(__NEON_STORE_LANE, vst1##q##_lane_##t);                                    \
  }
#define __NEON_LOAD_PART(i, load) load(__p + i * sizeof load(__p) / sizeof *__p)
#define __NEON_STORE_PART(i, store) store(__p + i * sizeof __a.val[0] / sizeof *__p, __a.val[i])
#define __NEON_LOAD_LANE(i, load) __a.val[i] = load(__p + i, __a.val[i], __n)
#define __NEON_STORE_LANE(i, store) store(__p + i, __a.val[i], __n)

/* Vectors of one lane have nothing to interleave, and take ld1 and st1. */
#define __NEON_WEAVE_1d(count) "1"
#define __NEON_WEAVE_MORE(count) #count
#define __NEON_GROUPS_OF(q, t, lanes, WEAVE)                                                       \
  __NEON_GROUP_OF(q, t, 2, __neon_##t##q, __neon_##t##_lane, lanes, WEAVE(2))                      \
  __NEON_GROUP_OF(q, t, 3, __neon_##t##q, __neon_##t##_lane, lanes, WEAVE(3))                      \
  __NEON_GROUP_OF(q, t, 4, __neon_##t##q, __neon_##t##_lane, lanes, WEAVE(4))
#define __NEON_GROUPS(t, half, whole, weave)                                                       \
  __NEON_GROUPS_OF(, t, half, __NEON_WEAVE_##weave) __NEON_GROUPS_OF(q, t, whole, __NEON_WEAVE_MORE)
__NEON_GROUPS(s8, "8b", "16b", MORE)
__NEON_GROUPS(u8, "8b", "16b", MORE)
__NEON_GROUPS(s16, "4h", "8h", MORE)
__NEON_GROUPS(u16, "4h", "8h", MORE)
__NEON_GROUPS(s32, "2s", "4s", MORE)
__NEON_GROUPS(u32, "2s", "4s", MORE)
__NEON_GROUPS(f32, "2s", "4s", MORE)
__NEON_GROUPS(s64, "1d", "2d", 1d)
__NEON_GROUPS(u64, "1d", "2d", 1d)
__NEON_GROUPS(f64, "1d", "2d", 1d)

/* Rearranging lanes. */

#define __NEON_WINDOW(q, k, n, ...)                                                                \
  __NEON_FUNCTION __neon_##k##n##q vext##q##_##k##n(__neon_##k##n##q __a, __neon_##k##n##q __b,    \
                                                    const int __n) {                               \
    if (__builtin_constant_p(__n))                                                                 \
      __asm__("ext" __NEON_0_1_2(8, q) ",%3" : "=w"(__a) : "w"(__a), "w"(__b), "i"(__n * n / 8));  \
    else                                                                                           \
      __a = vld1##q##_##k##n((__neon_##k##n##_lane *)(__neon_##k##n##q[]){__a, __b} + __n);        \
    return __a;                                                                                    \
  }
__NEON_ALL(__NEON_WINDOW)

#define __NEON_ONE_PERMUTATION(q, k, n, family, mnemonic)                                          \
  __NEON_BINARY(q, k, n, family##1, mnemonic "1") __NEON_BINARY(q, k, n, family##2, mnemonic "2")
#define __NEON_PERMUTATION(q, k, n, family, mnemonic)                                              \
  __NEON_ONE_PERMUTATION(q, k, n, family, mnemonic)                                                \
  __NEON_IS(__neon_##k##n##q##x2, family##q##_##k##n,                                              \
            (__neon_##k##n##q __a, __neon_##k##n##q __b),                                          \
            (__neon_##k##n##q##x2){{family##1##q##_##k##n(__a, __b),                               \
                                    family##2##q##_##k##n(__a, __b)}})
#define __NEON_PERMUTATIONS(...)                                                                   \
  __NEON_SMALL(__NEON_PERMUTATION, __VA_ARGS__) __NEON_POLYS(__NEON_PERMUTATION, __VA_ARGS__)      \
  __NEON_BOTH(__NEON_PERMUTATION, f, 32, __VA_ARGS__)                                              \
  __NEON_ONE_PERMUTATION(q, s, 64, __VA_ARGS__) __NEON_ONE_PERMUTATION(q, u, 64, __VA_ARGS__)      \
  __NEON_ONE_PERMUTATION(q, f, 64, __VA_ARGS__) __NEON_ONE_PERMUTATION(q, p, 64, __VA_ARGS__)
__NEON_PERMUTATIONS(vzip, "zip")
__NEON_PERMUTATIONS(vuzp, "uzp")
__NEON_PERMUTATIONS(vtrn, "trn")

__NEON_BYTES(__NEON_UNARY, vrev16, "rev16")
__NEON_BYTES(__NEON_UNARY, vrev32, "rev32")
__NEON_BOTH(__NEON_UNARY, s, 16, vrev32, "rev32")
__NEON_BOTH(__NEON_UNARY, u, 16, vrev32, "rev32")
__NEON_BOTH(__NEON_UNARY, p, 16, vrev32, "rev32")
__NEON_SMALL(__NEON_UNARY, vrev64, "rev64")
__NEON_POLYS(__NEON_UNARY, vrev64, "rev64")
__NEON_BOTH(__NEON_UNARY, f, 32, vrev64, "rev64")

/* Looking bytes up in tables. An index past the table gives zero with tbl, and leaves the byte
   with tbx. */

#define __NEON_LOOKUP(q, t, count)                                                                 \
  __NEON_FUNCTION __neon_##t##q vqtbx##count##q##_##t(__neon_##t##q __r,                           \
                                                      __neon_##t##qx##count __a,                   \
                                                      __neon_u8##q __b) {                          \
    register __neon_##t##_row __NEON_EACH_##count(__NEON_FILLED, __a);                             \
    __asm__("tbx " __NEON_AT(0, 8, q) "," __NEON_LIST(count, "16b") "," __NEON_AT(1, 8, q)         \
            : "+w"(__r)                                                                            \
            : "w"(__b), __NEON_EACH_##count(__NEON_OPERAND, "w"));                                 \
    return __r;                                                                                    \
  }                                                                                                \
  __NEON_IS(__neon_##t##q, vqtbl##count##q##_##t, (__neon_##t##qx##count __a, __neon_u8##q __b),   \
            vqtbx##count##q##_##t(vdup##q##_n_##t(0), __a, __b))
#define __NEON_LOOKUPS(q, t)                                                                       \
  __NEON_OF_2(__neon_##t##q, vqtbl1##q##_##t, __neon_##t##_row, __neon_u8##q,                      \
              "tbl " __NEON_AT(0, 8, q) ",{%1.16b}," __NEON_AT(2, 8, q))                           \
  __NEON_ONTO_2(__neon_##t##q, vqtbx1##q##_##t, __neon_##t##_row, __neon_u8##q,                    \
                "tbx " __NEON_AT(0, 8, q) ",{%1.16b}," __NEON_AT(2, 8, q))                         \
  __NEON_LOOKUP(q, t, 2) __NEON_LOOKUP(q, t, 3) __NEON_LOOKUP(q, t, 4)

/* The older lookups, in tables of 64-bit vectors. */
#define __NEON_SHORT_LOOKUP(t, Index, count, Table, rows, table)                                   \
  __NEON_IS(__neon_##t, vtbl##count##_##t, (Table __a, Index __b),                                 \
            vqtbl##rows##_##t(table, (uint8x8_t)__b))                                              \
  __NEON_FUNCTION __neon_##t vtbx##count##_##t(__neon_##t __r, Table __a, Index __b) {             \
    uint8x8_t __inside = vget_low_u8((uint8x16_t)(__neon_whole_u8((uint8x8_t)__b) < 8 * count));   \
    __asm__("bit %0.8b,%1.8b,%2.8b"                                                                \
            : "+w"(__r)                                                                            \
            : "w"(vtbl##count##_##t(__a, __b)), "w"(__inside));                                    \
    return __r;                                                                                    \
  }
#define __NEON_TABLES(t, Index)                                                                    \
  typedef __neon_##t##q __neon_##t##_row;                                                          \
  __NEON_LOOKUPS(, t) __NEON_LOOKUPS(q, t)                                                         \
  __NEON_SHORT_LOOKUP(t, Index, 1, __neon_##t, 1, vcombine_##t(__a, vdup_n_##t(0)))                \
  __NEON_SHORT_LOOKUP(t, Index, 2, __neon_##t##x2, 1, vcombine_##t(__a.val[0], __a.val[1]))        \
  __NEON_SHORT_LOOKUP(t, Index, 3, __neon_##t##x3, 2, __NEON_TWO_ROWS(t, vdup_n_##t(0)))           \
  __NEON_SHORT_LOOKUP(t, Index, 4, __neon_##t##x4, 2, __NEON_TWO_ROWS(t, __a.val[3]))
#define __NEON_TWO_ROWS(t, last)                                                                   \
  ((__neon_##t##qx2){{vcombine_##t(__a.val[0], __a.val[1]), vcombine_##t(__a.val[2], last)}})
__NEON_TABLES(s8, int8x8_t)
__NEON_TABLES(u8, uint8x8_t)
__NEON_TABLES(p8, uint8x8_t)

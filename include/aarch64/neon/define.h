/* How the NEON intrinsics are defined. Each is C's own operator on a 128-bit vector where that says
   the same, and otherwise its one instruction as inline assembly.

   A name is made of a family, a q for 128 bits, a kind of lane (s, u, f or p) and the lane's bits:
   vaddq_u8 is (vadd, q, u, 8). A form defines one function from those, and a set applies a form to
   several types, so __NEON_INTEGERS(__NEON_BINARY, vadd, "add") is sixteen functions. */

#define __NEON_FUNCTION static __inline__ __attribute__((__always_inline__))

/* Types. Each gets a second name that can be put together from its parts: __neon_u8q is
   uint8x16_t, __neon_u8x2 is uint8x8x2_t, and __neon_u8_lane is uint8_t. */

#define __NEON_GROUP_TYPE(name, Vector, count)                                                     \
  typedef struct name##x##count##_t { Vector val[count]; } name##x##count##_t, Vector##x##count;
#define __NEON_VECTOR_TYPE(name, Vector, Lane, size)                                               \
  typedef Lane __attribute__((__vector_size__(size))) name##_t;                                    \
  typedef name##_t Vector;                                                                         \
  __NEON_GROUP_TYPE(name, Vector, 2) __NEON_GROUP_TYPE(name, Vector, 3)                            \
  __NEON_GROUP_TYPE(name, Vector, 4)
#define __NEON_TYPES(Lane, Vector, half, whole)                                                    \
  typedef Lane Vector##_lane;                                                                      \
  __NEON_VECTOR_TYPE(half, Vector, Lane, 8) __NEON_VECTOR_TYPE(whole, Vector##q, Lane, 16)

/* What may lie at any address, and stand for any type. */
typedef char __neon_any __attribute__((__vector_size__(8), __aligned__(1), __may_alias__));
typedef char __neon_anyq __attribute__((__vector_size__(16), __aligned__(1), __may_alias__));

/* Operands in a template: __NEON_AT(1, 16, q) is "%1.8h". */

#define __NEON_AT(i, n, q) __NEON_AT_##n##q(#i)
#define __NEON_AT_8(i) "%" i ".8b"
#define __NEON_AT_8q(i) "%" i ".16b"
#define __NEON_AT_16(i) "%" i ".4h"
#define __NEON_AT_16q(i) "%" i ".8h"
#define __NEON_AT_32(i) "%" i ".2s"
#define __NEON_AT_32q(i) "%" i ".4s"
#define __NEON_AT_64(i) "%d" i
#define __NEON_AT_64q(i) "%" i ".2d"
#define __NEON_0_1(n, q) " " __NEON_AT(0, n, q) "," __NEON_AT(1, n, q)
#define __NEON_0_1_2(n, q) __NEON_0_1(n, q) "," __NEON_AT(2, n, q)
#define __NEON_LETTER_8 "b"
#define __NEON_LETTER_16 "h"
#define __NEON_LETTER_32 "s"
#define __NEON_LETTER_64 "d"

/* Sets. A form takes (q, kind, bits, ...). */

#define __NEON_BOTH(F, ...) F(, __VA_ARGS__) F(q, __VA_ARGS__)
#define __NEON_16_32(F, k, ...)                                                                    \
  __NEON_BOTH(F, k, 16, __VA_ARGS__) __NEON_BOTH(F, k, 32, __VA_ARGS__)
#define __NEON_TO_32(F, k, ...) __NEON_BOTH(F, k, 8, __VA_ARGS__) __NEON_16_32(F, k, __VA_ARGS__)
#define __NEON_TO_64(F, k, ...) __NEON_TO_32(F, k, __VA_ARGS__) __NEON_BOTH(F, k, 64, __VA_ARGS__)
#define __NEON_SIGNS(SET, F, ...) SET(F, s, __VA_ARGS__) SET(F, u, __VA_ARGS__)
#define __NEON_SMALL(...) __NEON_SIGNS(__NEON_TO_32, __VA_ARGS__)
#define __NEON_INTEGERS(...) __NEON_SIGNS(__NEON_TO_64, __VA_ARGS__)
#define __NEON_FLOATS(F, ...) __NEON_BOTH(F, f, 32, __VA_ARGS__) __NEON_BOTH(F, f, 64, __VA_ARGS__)
#define __NEON_POLYS(F, ...) __NEON_BOTH(F, p, 8, __VA_ARGS__) __NEON_BOTH(F, p, 16, __VA_ARGS__)
#define __NEON_WHOLE(F, ...)                                                                       \
  __NEON_INTEGERS(F, __VA_ARGS__) __NEON_POLYS(F, __VA_ARGS__) __NEON_BOTH(F, p, 64, __VA_ARGS__)
#define __NEON_ALL(...) __NEON_WHOLE(__VA_ARGS__) __NEON_FLOATS(__VA_ARGS__)
#define __NEON_BYTES(F, ...)                                                                       \
  __NEON_BOTH(F, s, 8, __VA_ARGS__) __NEON_BOTH(F, u, 8, __VA_ARGS__)                              \
  __NEON_BOTH(F, p, 8, __VA_ARGS__)

/* For these, a form takes (kind, bits, ...), and so comes once for each type of lane. */
#define __NEON_KIND(F, k, ...)                                                                     \
  F(k, 8, __VA_ARGS__) F(k, 16, __VA_ARGS__) F(k, 32, __VA_ARGS__) F(k, 64, __VA_ARGS__)
#define __NEON_EACH_LANE(F, ...)                                                                   \
  __NEON_SIGNS(__NEON_KIND, F, __VA_ARGS__) F(f, 32, __VA_ARGS__) F(f, 64, __VA_ARGS__)            \
  F(p, 8, __VA_ARGS__) F(p, 16, __VA_ARGS__) F(p, 64, __VA_ARGS__)

/* For these, it takes (kind, bits, twice the bits, ...). */
#define __NEON_STEPS_16_32(F, k, ...) F(k, 16, 32, __VA_ARGS__) F(k, 32, 64, __VA_ARGS__)
#define __NEON_STEPS(F, k, ...) F(k, 8, 16, __VA_ARGS__) __NEON_STEPS_16_32(F, k, __VA_ARGS__)
#define __NEON_ALL_STEPS(...) __NEON_SIGNS(__NEON_STEPS, __VA_ARGS__)

/* Functions, by their parameters. One that works "onto" its first changes that in place. */

#define __NEON_IS(Result, name, parameters, ...)                                                   \
  __NEON_FUNCTION Result name parameters { return __VA_ARGS__; }

#define __NEON_OF_1(Result, name, A, template)                                                     \
  __NEON_FUNCTION Result name(A __a) {                                                             \
    Result __r;                                                                                    \
    __asm__(template : "=w"(__r) : "w"(__a));                                                      \
    return __r;                                                                                    \
  }

#define __NEON_OF_2(Result, name, A, B, template)                                                  \
  __NEON_FUNCTION Result name(A __a, B __b) {                                                      \
    Result __r;                                                                                    \
    __asm__(template : "=w"(__r) : "w"(__a), "w"(__b));                                            \
    return __r;                                                                                    \
  }

#define __NEON_ONTO_1(Result, name, A, template)                                                   \
  __NEON_FUNCTION Result name(Result __r, A __a) {                                                 \
    __asm__(template : "+w"(__r) : "w"(__a));                                                      \
    return __r;                                                                                    \
  }

#define __NEON_ONTO_2(Result, name, A, B, template)                                                \
  __NEON_FUNCTION Result name(Result __r, A __a, B __b) {                                          \
    __asm__(template : "+w"(__r) : "w"(__a), "w"(__b));                                            \
    return __r;                                                                                    \
  }

/* An immediate is a constant only once the function is inlined, which it is not at -O0. So these
   also say in other words what the instruction does. */

#define __NEON_BY(Result, name, A, template, otherwise)                                            \
  __NEON_FUNCTION Result name(A __a, const int __n) {                                              \
    Result __r;                                                                                    \
    if (__builtin_constant_p(__n)) __asm__(template ",%2" : "=w"(__r) : "w"(__a), "i"(__n));       \
    else __r = otherwise;                                                                          \
    return __r;                                                                                    \
  }

#define __NEON_ONTO_BY(Result, name, template, otherwise)                                          \
  __NEON_FUNCTION Result name(Result __r, Result __a, const int __n) {                             \
    if (__builtin_constant_p(__n)) __asm__(template ",%2" : "+w"(__r) : "w"(__a), "i"(__n));       \
    else __r = otherwise;                                                                          \
    return __r;                                                                                    \
  }

/* Forms whose operands are all of one size. "SIGNED" puts the kind's letter before the mnemonic. */

#define __NEON_UNARY(q, k, n, family, mnemonic)                                                    \
  __NEON_OF_1(__neon_##k##n##q, family##q##_##k##n, __neon_##k##n##q, mnemonic __NEON_0_1(n, q))
#define __NEON_MIXED(q, k, n, family, mnemonic, result, second)                                    \
  __NEON_OF_2(__neon_##result##n##q, family##q##_##k##n, __neon_##k##n##q, __neon_##second##n##q,  \
              mnemonic __NEON_0_1_2(n, q))
#define __NEON_BINARY(q, k, n, family, mnemonic) __NEON_MIXED(q, k, n, family, mnemonic, k, k)
#define __NEON_SIGNED(q, k, n, family, mnemonic) __NEON_MIXED(q, k, n, family, #k mnemonic, k, k)
#define __NEON_TERNARY(q, k, n, family, mnemonic)                                                  \
  __NEON_ONTO_2(__neon_##k##n##q, family##q##_##k##n, __neon_##k##n##q, __neon_##k##n##q,          \
                mnemonic __NEON_0_1_2(n, q))

/* C's operator for 128 bits, on lanes of the kind `as`, and the instruction for 64. */
#define __NEON_OPERATOR(k, n, family, symbol, template, result, as)                                \
  __NEON_OF_2(__neon_##result##n, family##_##k##n, __neon_##k##n, __neon_##k##n, template)         \
  __NEON_IS(__neon_##result##n##q, family##q_##k##n, (__neon_##k##n##q __a, __neon_##k##n##q __b), \
            (__neon_##result##n##q)((__neon_##as##n##q)__a symbol(__neon_##as##n##q) __b))

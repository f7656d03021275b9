/* How the x86 intrinsics are defined. Each is C's own operator on vectors where that says the same,
   and otherwise its one instruction as inline assembly.

   An intrinsic is a function, unless it takes an immediate, takes a long list of lanes, is another
   one under a new name, or is seldom used: an unused macro costs almost nothing to read.

   In the templates, "%v" puts a v before the mnemonic under AVX, "%d0" then names the operand
   twice, and {...|...} holds the AT&T and Intel forms. No operand may be in memory, since without
   AVX it would have to be aligned. Before its functions, a header defines __MM_FUNCTION. */
#ifndef __VITRO_MM_DEFINE_H
#define __VITRO_MM_DEFINE_H

#define __MM_BASELINE static __inline__ __attribute__((__always_inline__))
#define __MM_NEEDS(feature)                                                                        \
  static __inline__ __attribute__((__always_inline__, __target__(feature)))

#define __MM_VECTOR(Lane, name, size) typedef Lane name __attribute__((__vector_size__(size)))

/* A type that programs see, which may point at anything, and its unaligned twin. */
#define __MM_TYPE(Lane, name, size)                                                                \
  typedef Lane name __attribute__((__vector_size__(size), __may_alias__));                         \
  typedef Lane name##_u __attribute__((__vector_size__(size), __may_alias__, __aligned__(1)))

/* For what needs a register of 64 bits. */
#ifdef __x86_64__
#define __MM_64(definition) definition
#else
#define __MM_64(definition)
#endif

#define __MM_1_TO_0 " {%1, %0|%0, %1}"
#define __MM_2_1_TO_0 " {%2, %1, %0|%0, %1, %2}"

/* Functions. */

#define __MM_OPERATOR(Type, name, Lanes, symbol)                                                   \
  __MM_FUNCTION Type name(Type __a, Type __b) { return (Type)((Lanes)__a symbol(Lanes) __b); }

#define __MM_CAST(Result, name, Type)                                                              \
  __MM_FUNCTION Result name(Type __a) { return (Result)__a; }

#define __MM_LOAD(Type, name, Pointee, Stored)                                                     \
  __MM_FUNCTION Type name(Pointee const *__from) { return *(Stored const *)__from; }

#define __MM_STORE(Type, name, Pointee, Stored)                                                    \
  __MM_FUNCTION void name(Pointee *__to, Type __a) { *(Stored *)__to = __a; }

/* A count past the width of a lane shifts every bit out. */
#define __MM_SHIFT(Type, name, Lanes, symbol, most)                                                \
  __MM_FUNCTION Type name(Type __a, int __count) {                                                 \
    return __count & ~most ? (Type){0} : (Type)((Lanes)__a symbol __count);                        \
  }

#define __MM_SIGNED_SHIFT(Type, name, Lanes, most)                                                 \
  __MM_FUNCTION Type name(Type __a, int __count) {                                                 \
    return (Type)((Lanes)__a >> (__count & ~most ? most : __count));                               \
  }

#define __MM_FROM(Result, name, Type, where, template)                                             \
  __MM_FUNCTION Result name(Type __a) {                                                            \
    Result __r;                                                                                    \
    __asm__(template : where(__r) : "x"(__a));                                                     \
    return __r;                                                                                    \
  }

#define __MM_UNARY(Result, name, Type, mnemonic)                                                   \
  __MM_FROM(Result, name, Type, "=x", "%v" mnemonic __MM_1_TO_0)
#define __MM_SCALAR(Result, name, Type, mnemonic)                                                  \
  __MM_FROM(Result, name, Type, "=r", "%v" mnemonic __MM_1_TO_0)

#define __MM_BINARY(Type, name, mnemonic)                                                          \
  __MM_FUNCTION Type name(Type __a, Type __b) {                                                    \
    __asm__("%v" mnemonic " {%1, %d0|%d0, %1}" : "+x"(__a) : "x"(__b));                            \
    return __a;                                                                                    \
  }

/* An instruction that always has a destination of its own. */
#define __MM_AVX_MIXED(Type, name, Second, mnemonic)                                               \
  __MM_FUNCTION Type name(Type __a, Second __b) {                                                  \
    __asm__(mnemonic __MM_2_1_TO_0 : "=x"(__a) : "x"(__a), "x"(__b));                              \
    return __a;                                                                                    \
  }

#define __MM_AVX(Type, name, mnemonic) __MM_AVX_MIXED(Type, name, Type, mnemonic)

#define __MM_AVX_BLEND(Type, name, mnemonic)                                                       \
  __MM_FUNCTION Type name(Type __a, Type __b, Type __mask) {                                       \
    __asm__(mnemonic " {%3, %2, %1, %0|%0, %1, %2, %3}"                                            \
            : "=x"(__a)                                                                            \
            : "x"(__a), "x"(__b), "x"(__mask));                                                    \
    return __a;                                                                                    \
  }

#define __MM_TEST(name, Type, mnemonic, condition)                                                 \
  __MM_FUNCTION int name(Type __a, Type __b) {                                                     \
    int __r;                                                                                       \
    __asm__("%v" mnemonic " {%2, %1|%1, %2}" : "=@cc" condition(__r) : "x"(__a), "x"(__b));        \
    return __r;                                                                                    \
  }

#define __MM_SPECIAL_LOAD(Type, name, Pointee, mnemonic)                                           \
  __MM_FUNCTION Type name(Pointee const *__from) {                                                 \
    Type __r;                                                                                      \
    __asm__("%v" mnemonic __MM_1_TO_0 : "=x"(__r) : "m"(*(Type##_u const *)__from));               \
    return __r;                                                                                    \
  }

#define __MM_STREAM(Type, name, Pointee, mnemonic)                                                 \
  __MM_FUNCTION void name(Pointee *__to, Type __a) {                                               \
    __asm__("%v" mnemonic __MM_1_TO_0 : "=m"(*(Type *)__to) : "x"(__a));                           \
  }

#define __MM_MASKED(Type, load, store, Lane, Mask, mnemonic)                                       \
  __MM_FUNCTION Type load(Lane const *__from, Mask __mask) {                                       \
    Type __r;                                                                                      \
    __asm__(mnemonic __MM_2_1_TO_0 : "=x"(__r) : "x"(__mask), "m"(*(Type##_u const *)__from));     \
    return __r;                                                                                    \
  }                                                                                                \
  __MM_FUNCTION void store(Lane *__to, Mask __mask, Type __a) {                                    \
    __asm__(mnemonic __MM_2_1_TO_0 : "+m"(*(Type##_u *)__to) : "x"(__mask), "x"(__a));             \
  }

/* Expressions. */

#define __MM_IMMEDIATE(value) "i"((value)&0xff)

#define __MM_COMPUTE(Result, template, ...)                                                        \
  (__extension__({                                                                                 \
    Result __mm_result;                                                                            \
    __asm__(template : "=x"(__mm_result) : __VA_ARGS__);                                           \
    __mm_result;                                                                                   \
  }))

#define __MM_CHANGE(Type, template, a, ...)                                                        \
  (__extension__({                                                                                 \
    Type __mm_result = (a);                                                                        \
    __asm__(template : "+x"(__mm_result) : __VA_ARGS__);                                           \
    __mm_result;                                                                                   \
  }))

#define __MM_MERGE(Type, mnemonic, a, b) __MM_CHANGE(Type, "%v" mnemonic " {%1, %d0|%d0, %1}", a, b)
#define __MM_APPLY(Type, mnemonic, a, b) __MM_MERGE(Type, mnemonic, a, "x"((Type)(b)))

#define __MM_MERGE_WITH(Type, mnemonic, a, b, immediate)                                           \
  __MM_CHANGE(Type, "%v" mnemonic " {%2, %1, %d0|%d0, %1, %2}", a, b, __MM_IMMEDIATE(immediate))

#define __MM_BINARY_WITH(Type, mnemonic, a, b, immediate)                                          \
  __MM_MERGE_WITH(Type, mnemonic, a, "x"((Type)(b)), immediate)

#define __MM_AVX_WITH(Type, Second, mnemonic, a, b, immediate)                                     \
  __MM_COMPUTE(Type, mnemonic " {%3, %2, %1, %0|%0, %1, %2, %3}", "x"((Type)(a)),                  \
               "x"((Second)(b)), __MM_IMMEDIATE(immediate))

#define __MM_CONVERT_WITH(Result, Type, mnemonic, a, immediate)                                    \
  __MM_COMPUTE(Result, "%v" mnemonic __MM_2_1_TO_0, "x"((Type)(a)), __MM_IMMEDIATE(immediate))

#define __MM_UNARY_WITH(Type, mnemonic, a, immediate)                                              \
  __MM_CONVERT_WITH(Type, Type, mnemonic, a, immediate)

/* Each list of lanes goes through a second macro, so that one macro may supply several lanes. */
#define __MM_LANES(Type, Lanes, ...) ((Type) __extension__(Lanes){__VA_ARGS__})
#define __MM_REVERSE_2(a, b) b, a
#define __MM_REVERSE_4(a, b, c, d) d, c, b, a
#define __MM_REVERSE_8(a, b, c, d, e, f, g, h) h, g, f, e, d, c, b, a
#define __MM_REVERSE_16(a, b, c, d, e, f, g, h, ...)                                               \
  __MM_REVERSE_8(__VA_ARGS__), h, g, f, e, d, c, b, a
#define __MM_REVERSE_32(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...)                       \
  __MM_REVERSE_16(__VA_ARGS__), p, o, n, m, l, k, j, i, h, g, f, e, d, c, b, a

#endif

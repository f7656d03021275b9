/* Counting and finding bits. The C library's header is used where it has one. */
#ifndef __VITRO_STDBIT_H
#define __VITRO_STDBIT_H
#if __STDC_HOSTED__ && __has_include_next(<stdbit.h>)
#include_next <stdbit.h>
#else
#include <stdint.h>
#define __need_size_t
#include <stddef.h>

#define __STDC_VERSION_STDBIT_H__ 202311L
#define __STDC_ENDIAN_LITTLE__ __ORDER_LITTLE_ENDIAN__
#define __STDC_ENDIAN_BIG__ __ORDER_BIG_ENDIAN__
#define __STDC_ENDIAN_NATIVE__ __BYTE_ORDER__

/* Each function is written once, for a value __v of type T, in terms of those before it. */
#define __VITRO_BITS(T) (sizeof(T) * __CHAR_BIT__)
#define __VITRO_BIT(R, name, T, S, ...) \
  static __inline__ R stdc_##name##_##S(T __v) { return (R)(__VA_ARGS__); }
#define __VITRO_BIT_FUNCTIONS(T, S) \
  __VITRO_BIT(unsigned, bit_width, T, S, __v ? 64 - __builtin_clzll(__v) : 0) \
  __VITRO_BIT(unsigned, leading_zeros, T, S, __VITRO_BITS(T) - stdc_bit_width_##S(__v)) \
  __VITRO_BIT(unsigned, leading_ones, T, S, stdc_leading_zeros_##S((T)~__v)) \
  __VITRO_BIT(unsigned, trailing_zeros, T, S, \
              __v ? (unsigned)__builtin_ctzll(__v) : __VITRO_BITS(T)) \
  __VITRO_BIT(unsigned, trailing_ones, T, S, stdc_trailing_zeros_##S((T)~__v)) \
  __VITRO_BIT(unsigned, first_leading_one, T, S, __v ? stdc_leading_zeros_##S(__v) + 1 : 0) \
  __VITRO_BIT(unsigned, first_leading_zero, T, S, stdc_first_leading_one_##S((T)~__v)) \
  __VITRO_BIT(unsigned, first_trailing_one, T, S, __v ? stdc_trailing_zeros_##S(__v) + 1 : 0) \
  __VITRO_BIT(unsigned, first_trailing_zero, T, S, stdc_first_trailing_one_##S((T)~__v)) \
  __VITRO_BIT(unsigned, count_ones, T, S, __builtin_popcountll(__v)) \
  __VITRO_BIT(unsigned, count_zeros, T, S, stdc_count_ones_##S((T)~__v)) \
  __VITRO_BIT(_Bool, has_single_bit, T, S, __v && !(__v & (__v - 1))) \
  __VITRO_BIT(T, bit_floor, T, S, __v ? (T)1 << (stdc_bit_width_##S(__v) - 1) : 0) \
  __VITRO_BIT(T, bit_ceil, T, S, __v > 1 ? stdc_bit_floor_##S((T)(__v - 1)) << 1 : 1)

__VITRO_BIT_FUNCTIONS(unsigned char, uc)
__VITRO_BIT_FUNCTIONS(unsigned short, us)
__VITRO_BIT_FUNCTIONS(unsigned, ui)
__VITRO_BIT_FUNCTIONS(unsigned long, ul)
__VITRO_BIT_FUNCTIONS(unsigned long long, ull)

#define __VITRO_BY_TYPE(name, v) \
  (__extension__ _Generic((v), \
      unsigned char: name##_uc, unsigned short: name##_us, unsigned: name##_ui, \
      unsigned long: name##_ul, unsigned long long: name##_ull, \
      unsigned _BitInt(8): name##_uc, unsigned _BitInt(16): name##_us, \
      unsigned _BitInt(32): name##_ui, unsigned _BitInt(64): name##_ull)(v))

#define stdc_leading_zeros(v) __VITRO_BY_TYPE(stdc_leading_zeros, v)
#define stdc_leading_ones(v) __VITRO_BY_TYPE(stdc_leading_ones, v)
#define stdc_trailing_zeros(v) __VITRO_BY_TYPE(stdc_trailing_zeros, v)
#define stdc_trailing_ones(v) __VITRO_BY_TYPE(stdc_trailing_ones, v)
#define stdc_first_leading_zero(v) __VITRO_BY_TYPE(stdc_first_leading_zero, v)
#define stdc_first_leading_one(v) __VITRO_BY_TYPE(stdc_first_leading_one, v)
#define stdc_first_trailing_zero(v) __VITRO_BY_TYPE(stdc_first_trailing_zero, v)
#define stdc_first_trailing_one(v) __VITRO_BY_TYPE(stdc_first_trailing_one, v)
#define stdc_count_zeros(v) __VITRO_BY_TYPE(stdc_count_zeros, v)
#define stdc_count_ones(v) __VITRO_BY_TYPE(stdc_count_ones, v)
#define stdc_has_single_bit(v) __VITRO_BY_TYPE(stdc_has_single_bit, v)
#define stdc_bit_width(v) __VITRO_BY_TYPE(stdc_bit_width, v)
#define stdc_bit_floor(v) ((__typeof__(v))__VITRO_BY_TYPE(stdc_bit_floor, v))
#define stdc_bit_ceil(v) ((__typeof__(v))__VITRO_BY_TYPE(stdc_bit_ceil, v))
#endif
#endif

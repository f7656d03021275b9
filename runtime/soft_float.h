// Between C's floating types and the arithmetic core: their bits, the processor's rounding
// direction, and its exception flags.
#ifndef VITRO_RUNTIME_SOFT_FLOAT_H
#define VITRO_RUNTIME_SOFT_FLOAT_H

#include "base/real_core.h"
#include "runtime.h"

// These are named after the machine modes in the helpers' names. A _Float16 arrives in the low bits
// of a float, and is returned in those of a vector.
typedef float Mode_hf;
typedef float Mode_sf;
typedef double Mode_df;
typedef Quad Mode_tf;
typedef float Result_hf __attribute__((vector_size(16)));
typedef Mode_sf Result_sf;
typedef Mode_df Result_df;
typedef Mode_tf Result_tf;
#define FORMAT_hf REAL_BINARY16
#define FORMAT_sf REAL_BINARY32
#define FORMAT_df REAL_BINARY64
#define FORMAT_xf REAL_X87
#define FORMAT_tf REAL_BINARY128

static inline RealEnvironment current_environment(void) {
#ifdef __aarch64__
  enum { ROUNDING_SHIFT = 22, ROUNDING_MASK = 3 };
  static const uint8_t directions[] = {REAL_TO_NEAREST, REAL_UPWARD, REAL_DOWNWARD,
                                       REAL_TOWARD_ZERO};
  uint64_t control;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  return (RealEnvironment){.rounding = directions[control >> ROUNDING_SHIFT & ROUNDING_MASK],
                           .is_tiny_before_rounding = true};
#else
  enum { ROUNDING_SHIFT = 13, ROUNDING_MASK = 3 };
  uint32_t control;
  __asm__ volatile("stmxcsr %0" : "=m"(control));
  return (RealEnvironment){.rounding = control >> ROUNDING_SHIFT & ROUNDING_MASK,
                           .default_nan_is_negative = true};
#endif
}

// Does an operation that raises each exception, so that one that is unmasked traps.
static inline void raise_exceptions(unsigned flags) {
  if (!flags) return;
  volatile float operand = 0;
  if (flags & REAL_INVALID) operand = operand * __builtin_inff();
  if (flags & REAL_DIVIDED_BY_ZERO) operand = 1 / operand;
  if (flags & (REAL_OVERFLOW | REAL_UNDERFLOW | REAL_INEXACT)) {
    operand = flags & REAL_OVERFLOW ? __FLT_MAX__ : flags & REAL_UNDERFLOW ? __FLT_MIN__ : 0.1F;
    operand = operand * operand;
  }
}

#define DEFINE_PACKING(mode)                                                                       \
  static inline Unpacked unpack_##mode(Mode_##mode value) {                                        \
    Wide bits = wide_of(0);                                                                        \
    __builtin_memcpy(&bits, &value, sizeof value);                                                 \
    return unpack(FORMAT_##mode, bits);                                                            \
  }                                                                                                \
  static inline Result_##mode pack_##mode(Unpacked value, RealEnvironment *environment) {          \
    Wide bits = pack(FORMAT_##mode, value, environment);                                           \
    raise_exceptions(environment->flags);                                                          \
    Result_##mode result;                                                                          \
    __builtin_memcpy(&result, &bits, sizeof result);                                               \
    return result;                                                                                 \
  }

DEFINE_PACKING(hf)
DEFINE_PACKING(sf)
DEFINE_PACKING(df)
DEFINE_PACKING(tf)

#ifdef HAS_X87
typedef long double Mode_xf;
typedef Mode_xf Result_xf;
DEFINE_PACKING(xf)
#endif

static inline Double truncate_to_integer(Unpacked value, unsigned bits, bool is_signed) {
  RealEnvironment environment = {0};
  Wide wide = unpacked_to_integer(value, bits, is_signed, &environment);
  raise_exceptions(environment.flags);
  Double integer;
  __builtin_memcpy(&integer, &wide, sizeof integer);
  return integer;
}

static inline Unpacked unpack_double_word(Double integer, bool is_signed) {
  Wide wide = is_signed && (SignedDouble)integer < 0 ? wide_ones() : wide_of(0);
  __builtin_memcpy(&wide, &integer, sizeof integer);
  return unpack_integer(wide, is_signed);
}

#define IS_SIGNED(Integer) ((Integer)-1 < 1)

#define DEFINE_TO_INTEGER(name, mode, Integer)                                                     \
  HELPER Integer name(Mode_##mode value) {                                                         \
    return (Integer)truncate_to_integer(unpack_##mode(value), sizeof(Integer) * 8,                 \
                                        IS_SIGNED(Integer));                                       \
  }

#define DEFINE_FROM_INTEGER(name, mode, Integer)                                                   \
  HELPER Result_##mode name(Integer integer) {                                                     \
    RealEnvironment environment = current_environment();                                           \
    return pack_##mode(unpack_double_word((Double)integer, IS_SIGNED(Integer)), &environment);     \
  }

#define DEFINE_INTEGER_CONVERSIONS(mode, integer_mode, Signed, Unsigned)                           \
  DEFINE_TO_INTEGER(__fix##mode##integer_mode, mode, Signed)                                       \
  DEFINE_TO_INTEGER(__fixuns##mode##integer_mode, mode, Unsigned)                                  \
  DEFINE_FROM_INTEGER(__float##integer_mode##mode, mode, Signed)                                   \
  DEFINE_FROM_INTEGER(__floatun##integer_mode##mode, mode, Unsigned)

#define DEFINE_CONVERSION(name, from, to)                                                          \
  HELPER Result_##to name(Mode_##from value) {                                                     \
    RealEnvironment environment = current_environment();                                           \
    return pack_##to(quieten(unpack_##from(value), &environment), &environment);                   \
  }

#define DEFINE_CONVERSIONS(narrow, wide)                                                           \
  DEFINE_CONVERSION(__extend##narrow##wide##2, narrow, wide)                                       \
  DEFINE_CONVERSION(__trunc##wide##narrow##2, wide, narrow)

#endif

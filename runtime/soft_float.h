// Between C's floating types and the arithmetic core: their bits, the processor's rounding
// direction, and its exception flags.
#ifndef VITRO_RUNTIME_SOFT_FLOAT_H
#define VITRO_RUNTIME_SOFT_FLOAT_H

#include "base/real_core.h"
#include "runtime.h"

// These are named after the machine modes in the helpers' names. A _Float16 travels in the low
// bits of the register that a float would take.
typedef float Mode_hf;
typedef float Mode_sf;
typedef double Mode_df;
typedef long double Mode_xf;
typedef Quad Mode_tf;
#define FORMAT_hf REAL_BINARY16
#define FORMAT_sf REAL_BINARY32
#define FORMAT_df REAL_BINARY64
#define FORMAT_xf REAL_X87
#define FORMAT_tf REAL_BINARY128

static inline RealEnvironment current_environment(void) {
  enum { ROUNDING_SHIFT = 13, ROUNDING_MASK = 3 };
  uint32_t control;
  __asm__ volatile("stmxcsr %0" : "=m"(control));
  return (RealEnvironment){control >> ROUNDING_SHIFT & ROUNDING_MASK, 0, true};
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
    Wide bits = 0;                                                                                 \
    __builtin_memcpy(&bits, &value, sizeof value);                                                 \
    return unpack(FORMAT_##mode, bits);                                                            \
  }                                                                                                \
  static inline Mode_##mode pack_##mode(Unpacked value, RealEnvironment *environment) {            \
    Wide bits = pack(FORMAT_##mode, value, environment);                                           \
    raise_exceptions(environment->flags);                                                          \
    Mode_##mode result;                                                                            \
    __builtin_memcpy(&result, &bits, sizeof result);                                               \
    return result;                                                                                 \
  }

DEFINE_PACKING(hf)
DEFINE_PACKING(sf)
DEFINE_PACKING(df)
DEFINE_PACKING(xf)
DEFINE_PACKING(tf)

static inline Wide truncate_to_integer(Unpacked value, unsigned bits, bool is_signed) {
  RealEnvironment environment = {0};
  Wide integer = unpacked_to_integer(value, bits, is_signed, &environment);
  raise_exceptions(environment.flags);
  return integer;
}

#define IS_SIGNED(Integer) ((Integer)-1 < 1)

#define DEFINE_TO_INTEGER(name, mode, Integer)                                                     \
  HELPER Integer name(Mode_##mode value) {                                                         \
    return (Integer)truncate_to_integer(unpack_##mode(value), sizeof(Integer) * 8,                 \
                                        IS_SIGNED(Integer));                                       \
  }

#define DEFINE_FROM_INTEGER(name, mode, Integer)                                                   \
  HELPER Mode_##mode name(Integer integer) {                                                       \
    RealEnvironment environment = current_environment();                                           \
    return pack_##mode(unpack_integer((Wide)integer, IS_SIGNED(Integer)), &environment);           \
  }

#define DEFINE_INTEGER_CONVERSIONS(mode, integer_mode, Signed, Unsigned)                           \
  DEFINE_TO_INTEGER(__fix##mode##integer_mode, mode, Signed)                                       \
  DEFINE_TO_INTEGER(__fixuns##mode##integer_mode, mode, Unsigned)                                  \
  DEFINE_FROM_INTEGER(__float##integer_mode##mode, mode, Signed)                                   \
  DEFINE_FROM_INTEGER(__floatun##integer_mode##mode, mode, Unsigned)

#define DEFINE_CONVERSION(name, from, to)                                                          \
  HELPER Mode_##to name(Mode_##from value) {                                                       \
    RealEnvironment environment = current_environment();                                           \
    return pack_##to(quieten(unpack_##from(value), &environment), &environment);                   \
  }

#define DEFINE_CONVERSIONS(narrow, wide)                                                           \
  DEFINE_CONVERSION(__extend##narrow##wide##2, narrow, wide)                                       \
  DEFINE_CONVERSION(__trunc##wide##narrow##2, wide, narrow)

#endif

// The vocabulary of IEEE 754: formats, classes, orders, rounding directions and exceptions.
#ifndef VITRO_BASE_REAL_FORMAT_H
#define VITRO_BASE_REAL_FORMAT_H

// From narrow to wide: each holds every value of those before it.
typedef enum { REAL_BINARY16, REAL_BINARY32, REAL_BINARY64, REAL_X87, REAL_BINARY128 } RealFormat;

typedef enum { REAL_ZERO, REAL_SUBNORMAL, REAL_NORMAL, REAL_INFINITE, REAL_NAN } RealClass;
typedef enum { REAL_LESS = -1, REAL_EQUAL, REAL_GREATER, REAL_UNORDERED } RealOrder;

// The first four are numbered as in x86's control registers.
typedef enum {
  REAL_TO_NEAREST, // ties to even
  REAL_DOWNWARD,
  REAL_UPWARD,
  REAL_TOWARD_ZERO,
  REAL_TO_NEAREST_AWAY, // ties away from zero
} RealRounding;

enum {
  REAL_INVALID = 1 << 0,
  REAL_DIVIDED_BY_ZERO = 1 << 1,
  REAL_OVERFLOW = 1 << 2,
  REAL_UNDERFLOW = 1 << 3, // the result is inexact, and subnormal or zero
  REAL_INEXACT = 1 << 4,
};

#endif

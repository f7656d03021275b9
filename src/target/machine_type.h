// The kinds of value that a machine computes with. Integers have no sign, and pointers are
// integers.
#ifndef VITRO_TARGET_MACHINE_TYPE_H
#define VITRO_TARGET_MACHINE_TYPE_H

#include "base/base.h"

// name, spelling, size in bytes, type of one lane
#define MACHINE_TYPES(X)                                                                           \
  X(VOID, "void", 0, VOID)                                                                         \
  X(I8, "i8", 1, I8)                                                                               \
  X(I16, "i16", 2, I16)                                                                            \
  X(I32, "i32", 4, I32)                                                                            \
  X(I64, "i64", 8, I64)                                                                            \
  X(I128, "i128", 16, I128)                                                                        \
  X(F32, "f32", 4, F32)                                                                            \
  X(F64, "f64", 8, F64)                                                                            \
  X(F80, "f80", 16, F80)                                                                           \
  X(F128, "f128", 16, F128)                                                                        \
  X(I8X16, "i8x16", 16, I8)                                                                        \
  X(I16X8, "i16x8", 16, I16)                                                                       \
  X(I32X4, "i32x4", 16, I32)                                                                       \
  X(I64X2, "i64x2", 16, I64)                                                                       \
  X(F32X4, "f32x4", 16, F32)                                                                       \
  X(F64X2, "f64x2", 16, F64)                                                                       \
  X(I8X32, "i8x32", 32, I8)                                                                        \
  X(I16X16, "i16x16", 32, I16)                                                                     \
  X(I32X8, "i32x8", 32, I32)                                                                       \
  X(I64X4, "i64x4", 32, I64)                                                                       \
  X(F32X8, "f32x8", 32, F32)                                                                       \
  X(F64X4, "f64x4", 32, F64)

typedef enum __attribute__((packed)) {
#define X(name, spelling, size, lane) MT_##name,
  MACHINE_TYPES(X)
#undef X
      MT_COUNT
} MachineType;

typedef struct {
  uint8_t size;
  MachineType lane;
} MachineTypeShape;

extern const MachineTypeShape machine_type_shapes[MT_COUNT];

static inline unsigned mt_size(MachineType type) { return machine_type_shapes[type].size; }
static inline unsigned mt_bits(MachineType type) { return mt_size(type) * 8; }
static inline MachineType mt_lane(MachineType type) { return machine_type_shapes[type].lane; }
static inline unsigned mt_lanes(MachineType type) { return mt_size(type) / mt_size(mt_lane(type)); }

// The first two hold for scalars only.
static inline bool mt_is_integer(MachineType type) { return type >= MT_I8 && type <= MT_I128; }
static inline bool mt_is_float(MachineType type) { return type >= MT_F32 && type <= MT_F128; }
static inline bool mt_is_vector(MachineType type) { return type >= MT_I8X16; }

// `size` is 1, 2, 4, 8 or 16.
static inline MachineType mt_integer(unsigned size) { return MT_I8 + lowest_bit(size); }

// Returns MT_VOID if no vector type has these lanes and this size in bytes.
MachineType mt_vector(MachineType lane, unsigned size);
const char *mt_name(MachineType type);

#endif

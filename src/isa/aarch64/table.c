// The instruction table as constant data. It has no pointers, so loading it costs nothing.
#include "isa/aarch64/table.h"

#include "isa/rows.h"

const char a64_names[A64_MNEMONIC_COUNT][A64_LONGEST_NAME] = {
#define INSTRUCTION(name, rows) #name,
#include "isa/aarch64/instructions.def"
#undef INSTRUCTION
};

// The compiler numbers the rows: each mnemonic's first follows the last of the one before.
#define ROW(...) +1
enum {
#define INSTRUCTION(name, rows) FIRST_OF_##name, LAST_OF_##name = FIRST_OF_##name - 1 rows,
#include "isa/aarch64/instructions.def"
#undef INSTRUCTION
  ROW_COUNT
};
#undef ROW

const uint16_t a64_first_rows[A64_MNEMONIC_COUNT + 1] = {
#define INSTRUCTION(name, rows) FIRST_OF_##name,
#include "isa/aarch64/instructions.def"
#undef INSTRUCTION
    ROW_COUNT};

// The shapes, by the names that rows use.
enum {
  NONE,
  B = 1,
  H = 2,
  S = 4,
  D = 8,
  Q = 16,
  V8B = A64_8B,
  V16B,
  V4H,
  V8H,
  V2S,
  V4S,
  V1D,
  V2D,
  V1Q,
  V2H,
  W = A64_SHAPE_W,
  X,
  FLOAT = A64_SHAPE_FLOAT,
  INDEXED = A64_SHAPE_INDEXED,
  POST_INDEXED = A64_SHAPE_POST_INDEXED,
  LANE_4B = A64_LANE_4B
};

// What follows from a shape: the logarithm of its size, or its lanes'; the bits that say that it is
// 64 bits wide, or 128, or a scalar among vectors; and the shape of lanes twice as large.
#define SIZE(shape) SIZE_##shape
#define KIND(shape) ((uint32_t)KIND_##shape << 28)
#define WIDE(shape) WIDE_##shape
#define FACTS(shape, size, kind, wide) SIZE_##shape = size, KIND_##shape = kind, WIDE_##shape = wide
enum { WIDE_GENERAL = 8, FULL_VECTOR = 4, SCALAR = 5 };
enum {
  FACTS(W, 2, 0, X),
  FACTS(X, 3, WIDE_GENERAL, NONE),
  FACTS(B, 0, SCALAR, H),
  FACTS(H, 1, SCALAR, S),
  FACTS(S, 2, SCALAR, D),
  FACTS(D, 3, SCALAR, Q),
  FACTS(Q, 4, SCALAR, NONE),
  FACTS(V8B, 0, 0, V8H),
  FACTS(V16B, 0, FULL_VECTOR, V8H),
  FACTS(V4H, 1, 0, V4S),
  FACTS(V8H, 1, FULL_VECTOR, V4S),
  FACTS(V2S, 2, 0, V2D),
  FACTS(V4S, 2, FULL_VECTOR, V2D),
  FACTS(V1D, 3, 0, V1Q),
  FACTS(V2D, 3, FULL_VECTOR, V1Q)
};
#define LANE(v) (A64_LANE_B + (A64_LANE_H - A64_LANE_B) * SIZE(v))
#define ELEMENT(v) (1 << SIZE(v))
#define WIDE_ELEMENT(v) (2 << SIZE(v))
#define PAIRS_OF(v) ((v) + V4H - V8B)

// As a row's size, to which OPEN pastes "SIZE_": that of the whole vector.
#define ALL_OF(v) ALL_OF_LANES + (KIND(v) != 0)
enum { SIZE_ALL_OF_LANES = 3 };

// An operand is a shape and a field.
#define RD(shape) shape, RD
#define RN(shape) shape, RN
#define RM(shape) shape, RM
#define RA(shape) shape, RA
#define RD_SP(shape) shape, RD_SP
#define RN_SP(shape) shape, RN_SP
#define IMM(field) A64_SHAPE_NUMBER, field
#define SHIFT(field) A64_SHAPE_SHIFT, field
#define WHEN(field) A64_SHAPE_CONDITION, field
#define AT(field) A64_SHAPE_AT, field
#define FIRST(field) A64_SHAPE_FIRST, field
#define THEN(field) A64_SHAPE_THEN, field

#define ROW(...) (__VA_ARGS__, 0, NONE, 0, NONE, 0, NONE, 0, NONE, 0)
#define OPEN(size, bits, a, in_a, b, in_b, c, in_c, d, in_d, e, in_e, ...)                         \
  {{a, b, c, d, e},                                                                                \
   {A64_FIELD_##in_a, A64_FIELD_##in_b, A64_FIELD_##in_c, A64_FIELD_##in_d, A64_FIELD_##in_e},     \
   SIZE_##size,                                                                                    \
   bits},

const A64Row a64_rows[] = {
#define INSTRUCTION(name, rows) OPEN_ROWS(rows)
#include "isa/aarch64/instructions.def"
#undef INSTRUCTION
};

// The words of the instruction table, and the matcher that picks a row.
//
// A row gives each operand a shape and a field. The shape is what can be seen at a glance, as "an x
// register" can, and all of an instruction's shapes are compared with a row's at once. The field is
// where the operand goes among the row's bits, and may still refuse it: a number can be too large.
#ifndef VITRO_ISA_AARCH64_TABLE_H
#define VITRO_ISA_AARCH64_TABLE_H

#include "isa/aarch64/aarch64.h"

enum {
  A64_MOST_OPERANDS = 5,
  A64_LONGEST_NAME = 12,
  A64_LONGEST_LIST = 4,
  A64_STATE_DAIFSET = 036 // only this and daifclr, which follows, take more than one bit
};

// A vector register's shape is its size, without the index of a lane. These are the others.
enum {
  A64_SHAPE_W = 0x40,
  A64_SHAPE_X,
  A64_SHAPE_NUMBER,
  A64_SHAPE_SHIFT, // or an extension
  A64_SHAPE_CONDITION,
  A64_SHAPE_FLOAT,
  A64_SHAPE_AT, // this and the rest are addresses: plus the bits for a pre-index or a post-index
  A64_SHAPE_FIRST = A64_SHAPE_AT + A64_PRE_INDEX,
  A64_SHAPE_THEN = A64_SHAPE_AT + A64_POST_INDEX,
  A64_SHAPE_INDEXED = A64_SHAPE_AT + 4,
  A64_SHAPE_POST_INDEXED = A64_SHAPE_INDEXED + A64_POST_INDEX
};

static inline bool a64_is_lane(unsigned shape) { return shape >= A64_LANE_B; }

static inline bool a64_is_register_shape(unsigned shape) {
  return shape && (shape <= A64_SHAPE_X || a64_is_lane(shape));
}

typedef enum __attribute__((packed)) {
  A64_FIELD_NONE,

  // Registers, by Arm's names for their places. Number 31 is the zero register, or else sp.
  A64_FIELD_RD,
  A64_FIELD_RN,
  A64_FIELD_RM,
  A64_FIELD_RA,
  A64_FIELD_RN_AND_RM,
  A64_FIELD_RD_SP,
  A64_FIELD_RN_SP,
  A64_FIELD_RM_SP,

  // Registers with more to them.
  A64_FIELD_EVEN_RD,
  A64_FIELD_EVEN_RM,
  A64_FIELD_NEXT, // the one after the operand before
  A64_FIELD_LANE_D,
  A64_FIELD_LANE_N,
  A64_FIELD_LANE_FROM, // the source of a move between lanes
  A64_FIELD_LANE_M,
  A64_FIELD_LANE_PAIR_M, // the index counts complex numbers
  A64_FIELD_WORD_M,
  A64_FIELD_UPPER_D, // only lane 1
  A64_FIELD_UPPER_N,
  A64_FIELD_LIST_1, // in braces, in place of RD
  A64_FIELD_LIST_2,
  A64_FIELD_LIST_3,
  A64_FIELD_LIST_4,
  A64_FIELD_TABLE_1, // in braces, in place of RN
  A64_FIELD_TABLE_2,
  A64_FIELD_TABLE_3,
  A64_FIELD_TABLE_4,
  A64_FIELD_INDEX,
  A64_FIELD_STRIDE,

  // Numbers that are more than a range. From NOTE_CALL to SIXTEEN_BITS, one may be a symbol.
  A64_FIELD_TWELVE,
  A64_FIELD_BYTE_MASK,
  A64_FIELD_QUARTER_TURN,
  A64_FIELD_QUARTER_TURNS,
  A64_FIELD_LANE_QUARTER_TURNS,
  A64_FIELD_NOTE_CALL,
  A64_FIELD_NOTE_ADD,
  A64_FIELD_NOTE_LOAD,
  A64_FIELD_MASK,
  A64_FIELD_INVERTED_MASK,
  A64_FIELD_MOVABLE,
  A64_FIELD_LOW_SUMMAND,
  A64_FIELD_SUMMAND,
#define NUMBER(name, ...) A64_FIELD_##name,
#include "isa/aarch64/fields.def"
#undef NUMBER
  A64_FIELD_COUNT
} A64Field;

static inline bool a64_is_list(A64Field field) {
  return field >= A64_FIELD_LIST_1 && field <= A64_FIELD_TABLE_4;
}

static inline unsigned a64_list_length(A64Field field) {
  return (unsigned)(field - A64_FIELD_LIST_1) % A64_LONGEST_LIST + 1;
}

static inline bool a64_is_note(A64Field field) {
  return field >= A64_FIELD_NOTE_CALL && field <= A64_FIELD_NOTE_LOAD;
}

static inline bool a64_is_distance(A64Field field) {
  return field >= A64_FIELD_JUMP && field <= A64_FIELD_NEAR;
}

static inline bool a64_has_names(A64Field field) { return field >= A64_FIELD_PREFETCH; }

typedef struct {
  uint8_t shapes[A64_MOST_OPERANDS];
  A64Field fields[A64_MOST_OPERANDS];
  uint8_t
      size; // the logarithm of the size that its numbers go by: a register's, lane's or access's
  uint32_t bits;
} A64Row;

extern const A64Row a64_rows[];
extern const uint16_t a64_first_rows[A64_MNEMONIC_COUNT + 1];

// In upper case, and padded with NULs.
extern const char a64_names[A64_MNEMONIC_COUNT][A64_LONGEST_NAME];

static inline const A64Row *a64_first_row(unsigned mnemonic) {
  return &a64_rows[a64_first_rows[mnemonic]];
}

static inline const A64Row *a64_end_row(unsigned mnemonic) { return a64_first_row(mnemonic + 1); }

// An instruction's shapes, a byte each.
uint64_t a64_signature(const McInst *inst);

static inline uint64_t a64_row_signature(const A64Row *row) {
  return zero_extend(load64(row), 8 * A64_MOST_OPERANDS);
}

// An instruction as it is being encoded.
typedef struct {
  uint32_t word;
  uint8_t size;           // the row's
  A64Field waiting_field; // which needs a fixup, if any does
  const McValue *waiting; // what goes there
  int64_t before;         // the number of the last operand that was placed
} A64Encoding;

// For a row with the instruction's signature. Returns how many operands fit, from the first.
unsigned a64_place_operands(const A64Row *row, const McInst *inst, A64Encoding *encoding);

// Returns false if the field cannot hold the number. `detail` counts only for a shift.
bool a64_place_number(A64Encoding *encoding, A64Field field, int64_t value, unsigned detail);

// The first row that fits, or NULL.
const A64Row *a64_find_row(const McInst *inst, A64Encoding *encoding);

// Adds what a row made to the current section.
void a64_add_encoding(Object *object, const A64Encoding *encoding, SourceLoc loc);

// What a field of fields.def holds: the multiples of `step` from `least` to `most`.
typedef struct {
  int64_t least;
  int64_t most;
  int64_t step;
} A64Range;

A64Range a64_range(const A64Encoding *encoding, A64Field field);

// Which shifts and extensions a field takes: a bit for each A64Detail.
unsigned a64_details_of(A64Field field);

// Appends which numbers a field holds, in words.
void a64_describe_numbers(Buffer *out, const A64Encoding *encoding, A64Field field);

// ---- Relocations (machine.c)

// Returns zero if there is none. `size` counts only for a load or a store.
uint16_t a64_relocation(A64Modifier modifier, A64Field field, unsigned size);

// The lowest bit of the address that goes in the field.
unsigned a64_modifier_shift(A64Modifier modifier);

// In upper case.
const char *a64_modifier_name(A64Modifier modifier);

// For the encoding's waiting field, at the end of the current section.
void a64_add_fixup(Object *object, const A64Encoding *encoding, SourceLoc loc);

// ---- Names (names.c)

// "lsl", "uxtb" and so on.
const char *a64_detail_name(A64Detail detail);

// "16b" for an arrangement, and "b" for a lane or a scalar.
const char *a64_shape_name(unsigned shape);

// For a field that has names, which may be in any case. Returns -1 for an unknown one.
int a64_number_named(A64Field field, Text name);

// Returns false if the number has no name.
bool a64_print_name(Buffer *out, A64Field field, unsigned number);

// What the byte of an A64_FLOAT stands for.
double a64_float_value(unsigned byte);

#endif

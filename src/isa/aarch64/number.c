// The numbers that instructions can hold, and their bits.
#include "isa/aarch64/table.h"

enum {
  SUMMAND_BITS = 12,
  SUMMAND_SHIFTED = 1 << 22,
  SUBTRACTS = 1 << 30,
  MOVES_PLAINLY = 1 << 30, // makes movn into movz
  PIECE_BITS = 16,
  QUARTER_TURN = 90
};

// A logical immediate is a run of ones, rotated within an element of 2 to 64 bits, and repeated.
int a64_logical_immediate(uint64_t value, unsigned size) {
  if (size < sizeof value) value = (uint32_t)value * 0x100000001U;
  if (!value || !~value) return -1;
  // Turn the value so that a run starts at the bottom and a gap ends at the top.
  uint64_t above_low_ones = value & (value + 1);
  unsigned rotation = above_low_ones ? lowest_bit(above_low_ones) : 0;
  uint64_t turned = value >> rotation | value << (-rotation & 63);
  unsigned ones = lowest_bit(~turned);
  unsigned period = ones + 63 - floor_log2(turned);
  if ((value >> (period & 63) | value << (-period & 63)) != value) return -1;
  unsigned length_code = (-(2 * period) | (ones - 1)) & 63;
  return (int)((period & 64) << 6 | (-rotation & (period - 1)) << 6 | length_code);
}

// Returns the bits of a movz or a movn that differ from those of "movn 0", or -1.
static int64_t move_bits(uint64_t value, unsigned size) {
  uint64_t all = zero_extend(UINT64_MAX, 8 * size);
  for (int is_plain = 1; is_plain >= 0; is_plain--) {
    uint64_t wanted = (is_plain ? value : ~value) & all;
    unsigned piece = wanted ? lowest_bit(wanted) / PIECE_BITS : 0;
    wanted >>= piece * PIECE_BITS;
    if (wanted <= UINT16_MAX) return is_plain * MOVES_PLAINLY | piece << 21 | (int64_t)wanted << 5;
  }
  return -1;
}

bool a64_is_move_immediate(uint64_t value, unsigned size) {
  return move_bits(value, size) >= 0 || a64_is_logical_immediate(value, size);
}

// The byte is a sign, an exponent from -3 to 4, and four bits of fraction.
int a64_float_immediate(uint64_t bits, unsigned size) {
  unsigned fraction_bits = size == 8 ? 52 : size == 4 ? 23 : 10;
  unsigned exponent_bits = 8 * size - 1 - fraction_bits;
  int bias = (1 << (exponent_bits - 1)) - 1;
  int exponent = (int)zero_extend(bits >> fraction_bits, exponent_bits) - bias;
  if (zero_extend(bits, fraction_bits - 4) || exponent < -3 || exponent > 4) return -1;
  unsigned sign = bits >> (8 * size - 1) & 1;
  return (int)(sign << 7 | ((unsigned)exponent - 1) % 8 << 4 | (bits >> (fraction_bits - 4) & 15));
}

double a64_float_value(unsigned byte) {
  double magnitude = (16 + byte % 16) * (1 << ((byte / 16 + 4) % 8)) / 128.0;
  return byte >> 7 ? -magnitude : magnitude;
}

// A negative one makes an addition a subtraction, and the other way round.
static inline bool place_summand(A64Encoding *encoding, int64_t value, bool may_shift) {
  uint64_t magnitude = (uint64_t)value;
  if (value < 0) {
    magnitude = 0 - magnitude;
    encoding->word ^= SUBTRACTS;
  }
  if (magnitude >> SUMMAND_BITS) {
    if (!may_shift || !a64_is_arithmetic_immediate(value)) return false;
    magnitude >>= SUMMAND_BITS;
    encoding->word |= SUMMAND_SHIFTED;
  }
  encoding->word |= (uint32_t)magnitude << 10;
  return true;
}

// Returns a bit for each byte, or -1 unless each is all zeros or all ones.
static int64_t byte_mask(uint64_t value) {
  int64_t mask = 0;
  for (unsigned i = 0; i < sizeof value; i++, value >>= 8) {
    if ((uint8_t)value && (uint8_t)~value) return -1;
    mask |= (int64_t)(value & 1) << i;
  }
  return mask;
}

// Returns the bits, or a negative number if there are none.
static int64_t irregular_bits(A64Field field, int64_t value, unsigned size) {
  int64_t turns = value % QUARTER_TURN || value >= 4 * QUARTER_TURN ? -1 : value / QUARTER_TURN;
  switch (field) {
  case A64_FIELD_MOVABLE:
    return obj_fits(value, size) ? move_bits((uint64_t)value, size) : -1;
  case A64_FIELD_INVERTED_MASK:
    value = ~value;
    FALLTHROUGH;
  case A64_FIELD_MASK:
    return obj_fits(value, size) ? a64_logical_immediate((uint64_t)value, size) * (1 << 10) : -1;
  case A64_FIELD_TWELVE:
    return value == SUMMAND_BITS ? SUMMAND_SHIFTED : value ? -1 : 0;
  case A64_FIELD_BYTE_MASK:
    value = byte_mask((uint64_t)value);
    return value < 0 ? -1 : (value & 0xe0) << 11 | (value & 31) << 5;
  case A64_FIELD_QUARTER_TURN:
    return turns == 1 || turns == 3 ? turns / 2 << 12 : -1;
  case A64_FIELD_QUARTER_TURNS:
    return turns * (1 << 11);
  case A64_FIELD_LANE_QUARTER_TURNS:
    return turns * (1 << 13);
  default:
    return -1;
  }
}

bool a64_place_number(A64Encoding *encoding, A64Field field, int64_t value, unsigned detail) {
  int64_t size = encoding->size;
  int64_t bits = 8 << size;
  int64_t before = encoding->before;
  int64_t n;
  switch (field) {
#define NUMBER(name, least, most, step, encoded)                                                   \
  case A64_FIELD_##name:                                                                           \
    n = value >> (step);                                                                           \
    if (value < (least) || value > (most) || value & ((1 << (step)) - 1)) return false;            \
    n = encoded;                                                                                   \
    break;
#include "isa/aarch64/fields.def"
#undef NUMBER
  case A64_FIELD_SUMMAND:
  case A64_FIELD_LOW_SUMMAND:
    return place_summand(encoding, value, field == A64_FIELD_SUMMAND);
  default:
    n = irregular_bits(field, value, 1U << size);
    if (n < 0) return false;
  }
  encoding->word |= (uint32_t)n;
  encoding->before = value;
  return true;
}

A64Range a64_range(const A64Encoding *encoding, A64Field field) {
  int64_t size = encoding->size;
  int64_t bits = 8 << size;
  int64_t before = encoding->before;
  const A64Range ranges[A64_FIELD_COUNT] = {
#define NUMBER(name, least, most, step, encoded) [A64_FIELD_##name] = {least, most, 1 << (step)},
#include "isa/aarch64/fields.def"
#undef NUMBER
  };
  return ranges[field];
}

static const char *describe_irregular(A64Field field) {
  switch (field) {
  case A64_FIELD_TWELVE:
    return "0 or 12";
  case A64_FIELD_BYTE_MASK:
    return "made of bytes that are 0 or 0xff";
  case A64_FIELD_QUARTER_TURN:
    return "90 or 270";
  case A64_FIELD_QUARTER_TURNS:
  case A64_FIELD_LANE_QUARTER_TURNS:
    return "0, 90, 180 or 270";
  case A64_FIELD_MASK:
  case A64_FIELD_INVERTED_MASK:
    return "a run of ones, perhaps repeated, as 0xff00ff00 is";
  case A64_FIELD_MOVABLE:
    return "16 bits shifted by a multiple of 16, or their inverse";
  case A64_FIELD_LOW_SUMMAND:
    return "from -4095 to 4095";
  case A64_FIELD_SUMMAND:
    return "from -4095 to 4095, or 4096 times that";
  default:
    return "a symbol";
  }
}

void a64_describe_numbers(Buffer *out, const A64Encoding *encoding, A64Field field) {
  A64Range range = a64_range(encoding, field);
  if (!range.step) {
    buffer_string(out, describe_irregular(field));
  } else if (range.least == range.most) {
    buffer_signed(out, range.least);
  } else {
    if (range.step > 1) buffer_format(out, "a multiple of %d ", (int)range.step);
    buffer_format(out, "from %lld to %lld", (long long)range.least, (long long)range.most);
  }
}

// The names of conditions, shifts and shapes, and of the numbers that assembly spells by name.
#include "base/ascii.h"
#include "isa/aarch64/table.h"

const char *a64_condition_name(A64Condition condition) {
  static const char names[A64_CC_COUNT][3] = {"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc",
                                              "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"};
  return names[condition];
}

const char *a64_detail_name(A64Detail detail) {
  static const char names[A64_CONDITION][5] = {"uxtb", "uxth", "uxtw", "uxtx", "sxtb",
                                               "sxth", "sxtw", "sxtx", "lsl",  "lsr",
                                               "asr",  "ror",  "msl"};
  return names[detail];
}

const char *a64_shape_name(unsigned shape) {
  static const char scalars[][2] = {"b", "h", "s", "d", "q"};
  static const char lanes[][3] = {"b", "h", "s", "d", "4b"};
  static const char arrangements[][4] = {"8b", "16b", "4h", "8h", "2s",
                                         "4s", "1d",  "2d", "1q", "2h"};
  if (a64_is_lane(shape)) return lanes[(shape - A64_LANE_B) / (A64_LANE_H - A64_LANE_B)];
  return shape >= A64_8B ? arrangements[shape - A64_8B] : scalars[lowest_bit(shape)];
}

static const struct {
  char name[sizeof "id_aa64isar0_el1"];
  A64Field field;
  uint16_t number;
} named_numbers[] = {
#define NAMED(field, name, number) {#name, A64_FIELD_##field, number},
#include "isa/aarch64/names.def"
#undef NAMED
};

// The parts of a system register's number, as in "s3_3_c13_c0_2". A control number is just "c13".
static const struct {
  char prefix[3];
  uint8_t bits;
} number_parts[] = {{"s", 2}, {"_", 3}, {"_c", 4}, {"_c", 4}, {"_", 3}};

// Reads the prefix and then a number of that many bits. Returns -1 if they are not there.
static int take_part(Text *rest, const char *prefix, unsigned bits) {
  size_t start = strlen(prefix);
  if (rest->length <= start || !obj_is_word((Text){rest->bytes, start}, prefix)) return -1;
  size_t at = start;
  int number = 0;
  for (; at < rest->length && is_digit(rest->bytes[at]); at++) {
    number = number * 10 + rest->bytes[at] - '0';
    if (number >> bits) return -1;
  }
  *rest = text_after(*rest, at);
  return at > start ? number : -1;
}

static int numbered_system_register(Text name) {
  int number = 0;
  for (size_t i = 0; i < COUNT_OF(number_parts); i++) {
    int part = take_part(&name, number_parts[i].prefix, number_parts[i].bits);
    if (part < 0) return -1;
    number = number << number_parts[i].bits | part;
  }
  return name.length ? -1 : number;
}

static bool is_control(A64Field field) {
  return field == A64_FIELD_CONTROL_N || field == A64_FIELD_CONTROL_M;
}

int a64_number_named(A64Field field, Text name) {
  if (is_control(field)) {
    int number = take_part(&name, "c", 4);
    return name.length ? -1 : number;
  }
  for (size_t i = 0; i < COUNT_OF(named_numbers); i++) {
    if (named_numbers[i].field == field && obj_is_word(name, named_numbers[i].name))
      return named_numbers[i].number;
  }
  return field == A64_FIELD_SYSTEM_REGISTER ? numbered_system_register(name) : -1;
}

bool a64_print_name(Buffer *out, A64Field field, unsigned number) {
  if (is_control(field)) {
    buffer_format(out, "c%u", number);
    return true;
  }
  for (size_t i = 0; i < COUNT_OF(named_numbers); i++) {
    if (named_numbers[i].field != field || named_numbers[i].number != number) continue;
    buffer_string(out, named_numbers[i].name);
    return true;
  }
  if (field != A64_FIELD_SYSTEM_REGISTER) return false;
  for (unsigned i = 0, left = 16; i < COUNT_OF(number_parts); i++) {
    left -= number_parts[i].bits;
    buffer_string(out, number_parts[i].prefix);
    buffer_unsigned(out, zero_extend(number >> left, number_parts[i].bits));
  }
  return true;
}

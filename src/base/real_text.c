// Floating constants from and to text.
//
// A decimal number is digits * 5^exponent * 2^exponent. When the digits and the power of five each
// fit a significand, as nearly all do, one multiplication or division gives the result. The others
// take a long division of big integers. Either way the value is exact until it is rounded, once.
#include "base/ascii.h"
#include "base/real_internal.h"

enum {
  // No value halfway between two binary128 numbers has more significant digits than this, so the
  // later ones count only as zero or not zero.
  MAX_DIGITS = 11600,
  // Past this power of ten, every format overflows or underflows.
  DECIMAL_EXPONENT_LIMIT = 5000,
  // Enough for 10^MAX_DIGITS, and for 5^(MAX_DIGITS + DECIMAL_EXPONENT_LIMIT).
  MAX_LIMBS = 610,
  // The greatest powers of five that fit 64 bits and a significand.
  FIVES_IN_LIMB = 27,
  FIVES_IN_SIGNIFICAND = 48,
  DIGITS_IN_LIMB = 19,
  DIGITS_IN_WIDE = 38,
  HEX_DIGITS_IN_WIDE = 32,
};

// An unsigned integer. The lowest limb comes first, and the last is not zero.
typedef struct {
  uint32_t count;
  uint64_t limbs[MAX_LIMBS];
} Big;

static void big_set(Big *big, Wide value) {
  for (big->count = 0; value; value >>= 64) big->limbs[big->count++] = (uint64_t)value;
}

static void big_multiply_add(Big *big, uint64_t factor, uint64_t addend) {
  for (uint32_t i = 0; i < big->count; i++) {
    Wide product = (Wide)big->limbs[i] * factor + addend;
    big->limbs[i] = (uint64_t)product;
    addend = (uint64_t)(product >> 64);
  }
  if (addend) big->limbs[big->count++] = addend;
}

// `big` is not zero, here and in the next.
static int32_t big_bit_length(const Big *big) {
  return (int32_t)((big->count - 1) * 64 + floor_log2(big->limbs[big->count - 1]) + 1);
}

static void big_shift_left(Big *big, uint32_t bits) {
  uint32_t limbs = bits / 64;
  big_multiply_add(big, (uint64_t)1 << bits % 64, 0);
  memmove(big->limbs + limbs, big->limbs, big->count * sizeof(uint64_t));
  memset(big->limbs, 0, limbs * sizeof(uint64_t));
  big->count += limbs;
}

static bool big_is_less(const Big *a, const Big *b) {
  if (a->count != b->count) return a->count < b->count;
  for (uint32_t i = a->count; i--;) {
    if (a->limbs[i] != b->limbs[i]) return a->limbs[i] < b->limbs[i];
  }
  return false;
}

static void big_subtract(Big *big, const Big *smaller) {
  bool borrow = false;
  for (uint32_t i = 0; i < big->count; i++) {
    Wide difference = (Wide)big->limbs[i] - (i < smaller->count ? smaller->limbs[i] : 0) - borrow;
    big->limbs[i] = (uint64_t)difference;
    borrow = difference >> WIDE_TOP;
  }
  while (big->count && !big->limbs[big->count - 1]) big->count--;
}

static Wide power_of_five(int32_t exponent) {
  Wide power = 1;
  while (exponent--) power *= 5;
  return power;
}

// Returns number * 10^exponent, to 127 bits or more. Uses up `number`, which is not zero.
static Unpacked big_times_power_of_ten(Big *number, int32_t exponent) {
  Big divisor;
  big_set(&divisor, 1);
  for (int32_t fives = MAX(exponent, -exponent); fives > 0; fives -= FIVES_IN_LIMB) {
    uint64_t factor = (uint64_t)power_of_five(MIN(fives, FIVES_IN_LIMB));
    big_multiply_add(exponent < 0 ? &divisor : number, factor, 0);
  }
  int32_t excess = big_bit_length(number) - big_bit_length(&divisor);
  big_shift_left(excess < 0 ? number : &divisor, (uint32_t)MAX(excess, -excess));
  Wide quotient = 0;
  for (int i = 0; i < WIDE_BITS; i++) {
    bool fits = !big_is_less(number, &divisor);
    if (fits) big_subtract(number, &divisor);
    quotient = quotient << 1 | fits;
    big_multiply_add(number, 2, 0);
  }
  return scaled_integer(false, quotient | (number->count != 0), exponent + excess - WIDE_TOP);
}

static Unpacked times_power_of_ten(Wide digits, int32_t exponent) {
  int32_t fives = MAX(exponent, -exponent);
  if (digits >> MAX_PRECISION || fives > FIVES_IN_SIGNIFICAND) {
    Big number;
    big_set(&number, digits);
    return big_times_power_of_ten(&number, exponent);
  }
  RealEnvironment environment = {0};
  Unpacked number = scaled_integer(false, digits, exponent);
  Unpacked power = scaled_integer(false, power_of_five(fives), 0);
  if (exponent < 0) return unpacked_divide(number, power, &environment);
  return unpacked_multiply(number, power, &environment);
}

// Reading.

typedef struct {
  const char *next;
  const char *end;
} Scanner;

// The digits of a number without its leading and trailing zeros.
typedef struct {
  const char *first; // a point and separators may lie among them
  int64_t count;
  int64_t scale; // the power of the base that the last one stands for
} Digits;

// Letters match in either case. `word` is in lower case.
static bool accept(Scanner *scanner, const char *word) {
  const char *next = scanner->next;
  for (; *word; word++, next++) {
    if (next == scanner->end) return false;
    if (lower_case(*next) != *word) return false;
  }
  scanner->next = next;
  return true;
}

// Returns NOT_A_DIGIT, and stays, if none is next. A separator counts only before a digit.
static unsigned accept_digit(Scanner *scanner, unsigned base) {
  const char *next = scanner->next;
  if (next < scanner->end && *next == '\'') next++;
  if (next == scanner->end || digit_value(*next) >= base) return NOT_A_DIGIT;
  scanner->next = next + 1;
  return digit_value(*next);
}

static bool scan_digits(Scanner *scanner, unsigned base, Digits *digits) {
  int64_t seen = 0;
  int64_t before_point = -1;
  int64_t leading_zeros = 0;
  int64_t through_last = 0;
  const char *first = NULL;
  for (;;) {
    unsigned digit = accept_digit(scanner, base);
    if (digit == NOT_A_DIGIT) {
      if (before_point >= 0 || !accept(scanner, ".")) break;
      before_point = seen;
      continue;
    }
    if (digit && !first) {
      first = scanner->next - 1;
      leading_zeros = seen;
    }
    seen++;
    if (digit) through_last = seen;
  }
  if (before_point < 0) before_point = seen;
  *digits = (Digits){first, through_last - leading_zeros, before_point - through_last};
  return seen > 0;
}

static bool scan_exponent(Scanner *scanner, int64_t *exponent) {
  const int64_t more_than_any_text_has_digits = (int64_t)1 << 56;
  bool is_negative = !accept(scanner, "+") && accept(scanner, "-");
  const char *start = scanner->next;
  int64_t magnitude = 0;
  for (unsigned digit; (digit = accept_digit(scanner, 10)) != NOT_A_DIGIT;) {
    magnitude = MIN(magnitude * 10 + digit, more_than_any_text_has_digits);
  }
  *exponent = is_negative ? -magnitude : magnitude;
  return scanner->next != start;
}

// Removes the first `count` digits and returns their value.
static Wide take_digits(Digits *digits, unsigned base, int64_t count) {
  Wide value = 0;
  for (digits->count -= count; count; digits->first++) {
    unsigned digit = digit_value(*digits->first);
    if (digit == NOT_A_DIGIT) continue;
    value = value * base + digit;
    count--;
  }
  return value;
}

static Unpacked hexadecimal_value(Digits digits, int64_t exponent) {
  Wide head = take_digits(&digits, 16, MIN(digits.count, HEX_DIGITS_IN_WIDE));
  exponent += 4 * (digits.scale + digits.count);
  exponent = MAX(-EXPONENT_LIMIT, MIN(exponent, EXPONENT_LIMIT));
  return scaled_integer(false, head | (digits.count != 0), (int32_t)exponent);
}

static Unpacked decimal_value(Digits digits, int64_t exponent) {
  exponent += digits.scale;
  int64_t magnitude = exponent + digits.count;
  if (magnitude > DECIMAL_EXPONENT_LIMIT) return scaled_integer(false, 1, EXPONENT_LIMIT);
  if (magnitude < -DECIMAL_EXPONENT_LIMIT) return scaled_integer(false, 1, -EXPONENT_LIMIT);
  if (digits.count <= DIGITS_IN_WIDE) {
    return times_power_of_ten(take_digits(&digits, 10, digits.count), (int32_t)exponent);
  }
  Big number;
  big_set(&number, 0);
  for (int32_t taken = 0; digits.count && taken < MAX_DIGITS; taken += DIGITS_IN_LIMB) {
    int32_t count = (int32_t)MIN(digits.count, DIGITS_IN_LIMB);
    uint64_t shift = (uint64_t)power_of_five(count) << count;
    big_multiply_add(&number, shift, (uint64_t)take_digits(&digits, 10, count));
  }
  if (digits.count) {
    big_multiply_add(&number, 10, 1);
    exponent += digits.count - 1;
  }
  return big_times_power_of_ten(&number, (int32_t)exponent);
}

size_t real_parse(RealFormat format, Text text, Real *value, unsigned *flags) {
  Scanner scanner = {text.bytes, text.bytes + text.length};
  bool is_hexadecimal = accept(&scanner, "0x");
  Digits digits;
  int64_t exponent = 0;
  if (!scan_digits(&scanner, is_hexadecimal ? 16 : 10, &digits)) return 0;
  if (accept(&scanner, is_hexadecimal ? "p" : "e") && !scan_exponent(&scanner, &exponent)) return 0;
  Unpacked exact = special_value(REAL_ZERO, false);
  if (digits.count) {
    exact = is_hexadecimal ? hexadecimal_value(digits, exponent) : decimal_value(digits, exponent);
  }
  *value = real_pack(format, exact, (RealEnvironment){0}, flags);
  return (size_t)(scanner.next - text.bytes);
}

static Wide scan_payload(Scanner *scanner) {
  Scanner ahead = *scanner;
  Wide payload = 0;
  if (!accept(&ahead, "(0x")) return 0;
  for (unsigned digit; (digit = accept_digit(&ahead, 16)) != NOT_A_DIGIT;) {
    payload = payload << 4 | digit;
  }
  if (!accept(&ahead, ")")) return 0;
  *scanner = ahead;
  return payload;
}

size_t real_read(RealFormat format, Text text, Real *value) {
  Scanner scanner = {text.bytes, text.bytes + text.length};
  bool is_negative = !accept(&scanner, "+") && accept(&scanner, "-");
  bool is_signalling = accept(&scanner, "snan");
  if (is_signalling || accept(&scanner, "nan")) {
    *value = real_nan(format, is_signalling, scan_payload(&scanner));
  } else if (accept(&scanner, "infinity") || accept(&scanner, "inf")) {
    *value = real_infinity(format);
  } else {
    Text rest = {scanner.next, (size_t)(scanner.end - scanner.next)};
    size_t length = real_parse(format, rest, value, NULL);
    if (!length) return 0;
    scanner.next += length;
  }
  *value = real_with_sign(*value, is_negative);
  return (size_t)(scanner.next - text.bytes);
}

// Printing.

// digits * 10^exponent
typedef struct {
  Wide digits;
  int32_t exponent;
} Decimal;

// The first 37 or 38 digits, which is more than any format needs to read back.
static Decimal leading_digits(Unpacked value) {
  const int64_t log10_of_2 = 1292913986; // with 32 bits after the point
  int32_t exponent = (int32_t)(value.exponent * log10_of_2 >> 32) - (DIGITS_IN_WIDE - 2);
  Big number;
  big_set(&number, value.significand);
  Unpacked scaled = big_times_power_of_ten(&number, -exponent);
  return (Decimal){scaled.significand >> (2 * WIDE_TOP - scaled.exponent - value.exponent),
                   exponent};
}

// Rounds to ever more digits until they give `value` again, which is positive.
static Decimal shortest_decimal(Real value) {
  Decimal all = leading_digits(real_unpack(value));
  for (int32_t dropped = DIGITS_IN_WIDE; dropped; dropped--) {
    Wide unit = power_of_five(dropped) << dropped;
    Decimal trial = {(all.digits + unit / 2) / unit, all.exponent + dropped};
    if (!trial.digits) continue;
    Unpacked exact = times_power_of_ten(trial.digits, trial.exponent);
    if (real_identical(real_pack(value.format, exact, (RealEnvironment){0}, NULL), value)) {
      return trial;
    }
  }
  return all;
}

// Writes the digits so that they end just before `end`.
static Text spell(Wide value, unsigned base, char *end) {
  char *start = end;
  for (; value; value /= base) *--start = "0123456789abcdef"[value % base];
  return (Text){start, (size_t)(end - start)};
}

static void print_decimal(Buffer *buffer, Decimal decimal) {
  enum { MAX_LEADING_ZEROS = 3, MAX_WHOLE_DIGITS = 16 };
  for (; decimal.digits % 10 == 0; decimal.digits /= 10) decimal.exponent++;
  char room[DIGITS_IN_WIDE + 1];
  Text digits = spell(decimal.digits, 10, room + sizeof room);
  int32_t point = (int32_t)digits.length + decimal.exponent;
  if (point < -MAX_LEADING_ZEROS || point > MAX_WHOLE_DIGITS) {
    buffer_format(buffer, "%c%s%.*se%d", digits.bytes[0], digits.length > 1 ? "." : "",
                  (int)digits.length - 1, digits.bytes + 1, point - 1);
  } else if (point <= 0) {
    buffer_string(buffer, "0.");
    buffer_fill(buffer, '0', (size_t)-point);
    buffer_text(buffer, digits);
  } else if (decimal.exponent < 0) {
    buffer_format(buffer, "%.*s.%.*s", point, digits.bytes, -decimal.exponent,
                  digits.bytes + point);
  } else {
    buffer_text(buffer, digits);
    buffer_fill(buffer, '0', (size_t)decimal.exponent);
    buffer_string(buffer, ".0");
  }
}

static void print_nan(Buffer *buffer, Unpacked nan, RealFormat format) {
  Wide payload =
      wide_low_bits(nan.significand, QUIET_POSITION) >> (WIDE_BITS - layout_of(format).precision);
  char room[HEX_DIGITS_IN_WIDE];
  Text digits = spell(payload, 16, room + sizeof room);
  buffer_string(buffer, is_signalling_nan(nan) ? "snan" : "nan");
  if (payload) buffer_format(buffer, "(0x%.*s)", TEXT_ARGS(digits));
}

void real_print(Buffer *buffer, Real value) {
  Unpacked unpacked = real_unpack(value);
  if (unpacked.is_negative) buffer_byte(buffer, '-');
  if (unpacked.kind == REAL_NORMAL) {
    print_decimal(buffer, shortest_decimal(real_with_sign(value, false)));
  } else if (unpacked.kind == REAL_NAN) {
    print_nan(buffer, unpacked, value.format);
  } else {
    buffer_string(buffer, unpacked.kind == REAL_ZERO ? "0.0" : "inf");
  }
}

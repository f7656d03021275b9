// Checks src/base/real.h against the processor, libgcc and glibc, on seeded random values.
// Prints each property that fails. The argument is the number of rounds.
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/real.h"
#include "random.h"

typedef unsigned __int128 Wide;

static int failures;

static void check(bool holds, const char *property, Real operand) {
  if (holds || ++failures > 20) return;
  printf("%s: format %d, operand %016lx%016lx\n", property, operand.format, operand.high,
         operand.low);
}

static unsigned host_flags(void) {
  return (fetestexcept(FE_INVALID) ? REAL_INVALID : 0) |
         (fetestexcept(FE_DIVBYZERO) ? REAL_DIVIDED_BY_ZERO : 0) |
         (fetestexcept(FE_OVERFLOW) ? REAL_OVERFLOW : 0) |
         (fetestexcept(FE_UNDERFLOW) ? REAL_UNDERFLOW : 0) |
         (fetestexcept(FE_INEXACT) ? REAL_INEXACT : 0);
}

static Real random_real(RealFormat format) {
  static const unsigned exponent_bits[] = {5, 8, 11, 15, 15};
  static const unsigned stored_bits[] = {10, 23, 52, 64, 112};
  Wide bits = random_encoding(exponent_bits[format], stored_bits[format]);
  return real_decode(format, &bits);
}

// Which NaN comes out depends on the unit that computes it.
static bool same(Real a, Real b) {
  return real_identical(a, b) || (real_is_nan(a) && real_is_nan(b));
}

#define FORMAT_OF(value)                                                                           \
  _Generic(value, _Float16                                                                         \
           : REAL_BINARY16, float                                                                  \
           : REAL_BINARY32, double                                                                 \
           : REAL_BINARY64, long double                                                            \
           : REAL_X87, _Float128                                                                   \
           : REAL_BINARY128)

// `ours` gives the value of `theirs`, and with `has_flags` the same exceptions.
#define COMPARE(ours, theirs, has_flags)                                                           \
  do {                                                                                             \
    unsigned flags = 0;                                                                            \
    feclearexcept(FE_ALL_EXCEPT);                                                                  \
    volatile __auto_type result = theirs;                                                          \
    unsigned expected_flags = host_flags();                                                        \
    check(same(ours, real_decode(FORMAT_OF(result), (void *)&result)), #theirs, a);                \
    check(!(has_flags) || flags == expected_flags, "exceptions of " #theirs, a);                   \
  } while (0)

#define CHECK_TO_INTEGER(Type, is_signed)                                                          \
  do {                                                                                             \
    unsigned flags = 0;                                                                            \
    Wide integer = real_to_integer(a, sizeof(Type) * 8, is_signed, &flags);                        \
    _Float128 limit = ldexpf128(1, (int)sizeof(Type) * 8 - (is_signed));                           \
    _Float128 whole = truncf128(x);                                                                \
    bool fits = whole < limit && whole >= ((is_signed) ? -limit : 0);                              \
    check(fits == !(flags & REAL_INVALID), "range of " #Type, a);                                  \
    check(!fits || integer == (Wide)(Type)whole, "to " #Type, a);                                  \
  } while (0)

#define DEFINE_CHECKS(name, Type, suffix, parse)                                                   \
  static void name(const char *literal) {                                                          \
    volatile Type x = 0;                                                                           \
    volatile Type y = 0;                                                                           \
    RealFormat format = FORMAT_OF(x);                                                              \
    Real a = random_real(format);                                                                  \
    Real b = random_real(format);                                                                  \
    volatile Wide integer = random_integer();                                                      \
    int scale = (int)random_below(600) - 300;                                                      \
    real_encode(a, (void *)&x);                                                                    \
    real_encode(b, (void *)&y);                                                                    \
    COMPARE(real_add(a, b, &flags), x + y, true);                                                  \
    COMPARE(real_subtract(a, b, &flags), x - y, true);                                             \
    COMPARE(real_multiply(a, b, &flags), (x) * (y), true);                                         \
    COMPARE(real_divide(a, b, &flags), x / y, true);                                               \
    COMPARE(real_sqrt(a, &flags), (Type)sqrt##suffix(x), true);                                    \
    COMPARE(real_scale(a, scale, &flags), (Type)ldexp##suffix(x, scale), false);                   \
    COMPARE(real_negate(a), -x, false);                                                            \
    COMPARE(real_round_to_whole(a, REAL_TO_NEAREST), (Type)rint##suffix(x), false);                \
    COMPARE(real_round_to_whole(a, REAL_DOWNWARD), (Type)floor##suffix(x), false);                 \
    COMPARE(real_round_to_whole(a, REAL_UPWARD), (Type)ceil##suffix(x), false);                    \
    COMPARE(real_round_to_whole(a, REAL_TOWARD_ZERO), (Type)trunc##suffix(x), false);              \
    COMPARE(real_round_to_whole(a, REAL_TO_NEAREST_AWAY), (Type)round##suffix(x), false);          \
    COMPARE(real_convert(REAL_BINARY16, a, &flags), (_Float16)x, false);                           \
    COMPARE(real_convert(REAL_BINARY32, a, &flags), (float)x, true);                               \
    COMPARE(real_convert(REAL_BINARY64, a, &flags), (double)x, true);                              \
    COMPARE(real_convert(REAL_X87, a, &flags), (long double)x, true);                              \
    COMPARE(real_convert(REAL_BINARY128, a, &flags), (_Float128)x, true);                          \
    COMPARE(real_from_integer(format, integer, false, &flags), (Type)integer, false);              \
    COMPARE(real_from_integer(format, integer, true, &flags), (Type)(__int128)integer, false);     \
    COMPARE(parsed(format, literal), (Type)parse(literal, NULL), false);                           \
    CHECK_TO_INTEGER(int8_t, true);                                                                \
    CHECK_TO_INTEGER(uint32_t, false);                                                             \
    CHECK_TO_INTEGER(int64_t, true);                                                               \
    CHECK_TO_INTEGER(__int128, true);                                                              \
    CHECK_TO_INTEGER(Wide, false);                                                                 \
    check(real_compare(a, b) == (isunordered(x, y) ? 2 : (x > y) - (x < y)), "order", a);          \
    check((int)real_classify(a) == __builtin_fpclassify(REAL_NAN, REAL_INFINITE, REAL_NORMAL,      \
                                                        REAL_SUBNORMAL, REAL_ZERO, x),             \
          "class", a);                                                                             \
    check_printing(a);                                                                             \
  }

static Real parsed(RealFormat format, const char *literal) {
  Real value = {0};
  check(real_read(format, text_of(literal), &value) == strlen(literal), literal, value);
  return value;
}

static void check_printing(Real value) {
  Buffer text = {0};
  real_print(&text, value);
  check(real_identical(parsed(value.format, buffer_terminated(&text)), value), "printing", value);
  buffer_free(&text);
}

DEFINE_CHECKS(check_binary32, float, f, strtof)
DEFINE_CHECKS(check_binary64, double, , strtod)
DEFINE_CHECKS(check_x87, long double, l, strtold)
DEFINE_CHECKS(check_binary128, _Float128, f128, strtof128)

// Every tie between two narrower values is a binary128, and its exact text is the hard case.
static void random_literal(char *literal, size_t size) {
  static const char *const styles[] = {"%.0e",  "%.5g", "%.16e",  "%.21g", "%.33e", "%.37e",
                                       "%.60g", "%.8f", "%.800e", "%a",    "%.9A"};
  _Float128 value = 0;
  real_encode(random_real(REAL_BINARY128), &value);
  if (isnan(value)) value = 0;
  strfromf128(literal, size, styles[random_below(COUNT_OF(styles))], value);
}

static void expect_text(RealFormat format, const char *literal, const char *expected) {
  Buffer text = {0};
  Real value = parsed(format, literal);
  real_print(&text, value);
  check(text_is(buffer_contents(&text), expected), expected, value);
  buffer_free(&text);
}

// A tie, then a million zeros: only the digit after them says which way to round.
static void check_long_literal(const char *tie, const char *end, const char *expected) {
  Buffer text = {0};
  buffer_string(&text, tie);
  buffer_fill(&text, '0', 1000000);
  buffer_string(&text, end);
  expect_text(REAL_BINARY64, buffer_terminated(&text), expected);
  buffer_free(&text);
}

// The longest integers that parsing meets come with the most digits at either end of the range.
static void check_extreme_literal(const char *exponent) {
  Buffer text = {0};
  buffer_string(&text, "9.");
  buffer_fill(&text, '9', 20000);
  buffer_string(&text, exponent);
  check_binary128(buffer_terminated(&text));
  buffer_free(&text);
}

static void check_examples(void) {
  expect_text(REAL_BINARY64, "0.1", "0.1");
  expect_text(REAL_BINARY64, "1'000.2'5e0'1", "10002.5");
  expect_text(REAL_BINARY64, "-.000125", "-0.000125");
  expect_text(REAL_BINARY64, "0X1.8P1", "3.0");
  expect_text(REAL_BINARY64, "0x1.00000000000008000000000000000000001p0", "1.0000000000000002");
  expect_text(REAL_BINARY64, "1e23", "1e23");
  expect_text(REAL_BINARY64, "2.4703282292062327e-324", "0.0");
  expect_text(REAL_BINARY64, "2.4703282292062328e-324", "5e-324");
  expect_text(REAL_BINARY64, "1e99999999999999999999999", "inf");
  expect_text(REAL_BINARY64, "0e99999999999999999999999", "0.0");
  expect_text(REAL_BINARY32, "0x1p-99999999999999999999", "0.0");
  expect_text(REAL_BINARY32, "snan", "snan(0x200000)");
  expect_text(REAL_BINARY16, "65519", "65500.0");
  expect_text(REAL_X87, "-NaN(0x12)", "-nan(0x12)");
  check_long_literal("9007199254740993.", "", "9007199254740992.0");
  check_long_literal("9007199254740993.", "1", "9007199254740994.0");
  check_long_literal("0.", "15e1000001", "1.5");
  check_extreme_literal("e-5001");
  check_extreme_literal("e-4966");
  check_extreme_literal("e4931");
  check_extreme_literal("e4999");
  Real value = {0};
  check(real_parse(REAL_BINARY32, TEXT("1.5f32"), &value, NULL) == 3, "suffix", value);
  check(real_parse(REAL_BINARY32, TEXT("1e+"), &value, NULL) == 0, "empty exponent", value);
  check(real_parse(REAL_BINARY32, TEXT("0x.p1"), &value, NULL) == 0, "no digits", value);
}

int main(int argc, char **argv) {
  check_examples();
  for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0; rounds > 0; rounds--) {
    char literal[6000];
    random_literal(literal, sizeof literal);
    check_binary32(literal);
    check_binary64(literal);
    check_x87(literal);
    check_binary128(literal);
    check_printing(random_real(REAL_BINARY16));
  }
  return failures != 0;
}

// Operations on floating constants: each unpacks, calls the arithmetic core, and packs.
#include "base/real_internal.h"

typedef Unpacked Operation(Unpacked a, Unpacked b, RealEnvironment *environment);

static Real from_bits(RealFormat format, Wide bits) {
  return (Real){(uint64_t)bits, (uint64_t)(bits >> 64), format};
}

static Wide bits_of(Real value) { return (Wide)value.high << 64 | value.low; }
static size_t encoded_size(RealFormat format) { return (sign_position(layout_of(format)) + 1) / 8; }

Unpacked real_unpack(Real value) { return unpack(value.format, bits_of(value)); }

Real real_pack(RealFormat format, Unpacked value, RealEnvironment environment, unsigned *flags) {
  Wide bits = pack(format, value, &environment);
  if (flags) *flags |= environment.flags;
  return from_bits(format, bits);
}

size_t real_encode(Real value, void *bytes) {
  Wide bits = bits_of(value);
  size_t size = encoded_size(value.format);
  memcpy(bytes, &bits, size);
  return size;
}

Real real_decode(RealFormat format, const void *bytes) {
  Wide bits = 0;
  memcpy(&bits, bytes, encoded_size(format));
  return from_bits(format, bits);
}

Real real_infinity(RealFormat format) {
  return real_pack(format, special_value(REAL_INFINITE, false), (RealEnvironment){0}, NULL);
}

Real real_nan(RealFormat format, bool is_signalling, Wide payload) {
  Wide quiet = wide_bit(layout_of(format).precision - 2);
  payload &= quiet - 1;
  if (!is_signalling) payload |= quiet;
  if (!payload) payload = quiet >> 1;
  return from_bits(format, bits_of(real_infinity(format)) | payload);
}

RealClass real_classify(Real value) {
  Unpacked unpacked = real_unpack(value);
  bool is_tiny = unpacked.exponent <= -exponent_bias(layout_of(value.format));
  return unpacked.kind == REAL_NORMAL && is_tiny ? REAL_SUBNORMAL : unpacked.kind;
}

bool real_sign(Real value) { return bits_of(value) >> sign_position(layout_of(value.format)) & 1; }
RealOrder real_compare(Real a, Real b) { return unpacked_compare(real_unpack(a), real_unpack(b)); }

Real real_with_sign(Real value, bool is_negative) {
  Wide sign = wide_bit(sign_position(layout_of(value.format)));
  return from_bits(value.format, is_negative ? bits_of(value) | sign : bits_of(value) & ~sign);
}

static Real apply(Operation *operation, Real a, Real b, unsigned *flags) {
  REQUIRE(a.format == b.format);
  RealEnvironment environment = {0};
  Unpacked result = operation(real_unpack(a), real_unpack(b), &environment);
  return real_pack(a.format, result, environment, flags);
}

Real real_add(Real a, Real b, unsigned *flags) { return apply(unpacked_add, a, b, flags); }
Real real_divide(Real a, Real b, unsigned *flags) { return apply(unpacked_divide, a, b, flags); }

Real real_subtract(Real a, Real b, unsigned *flags) {
  return apply(unpacked_subtract, a, b, flags);
}

Real real_multiply(Real a, Real b, unsigned *flags) {
  return apply(unpacked_multiply, a, b, flags);
}

// As on paper: each two bits of the radicand give one bit of the root. `value` is positive.
static Unpacked finite_root(Unpacked value) {
  enum { ROOT_BITS = MAX_PRECISION + 3 };
  int32_t odd = value.exponent & 1;
  Wide radicand = odd ? value.significand : value.significand >> 1;
  Wide root = 0;
  Wide remainder = 0;
  for (int i = 0; i < ROOT_BITS; i++) {
    remainder = remainder << 2 | radicand >> (WIDE_BITS - 2);
    radicand <<= 2;
    Wide trial = root << 2 | 1;
    bool fits = remainder >= trial;
    if (fits) remainder -= trial;
    root = root << 1 | fits;
  }
  return scaled_integer(false, root | (remainder != 0), (value.exponent - odd) / 2 + 1 - ROOT_BITS);
}

Real real_sqrt(Real value, unsigned *flags) {
  RealEnvironment environment = {0};
  Unpacked result = quieten(real_unpack(value), &environment);
  if (result.is_negative && result.kind != REAL_ZERO && result.kind != REAL_NAN) {
    result = invalid_operation(&environment);
  } else if (result.kind == REAL_NORMAL) {
    result = finite_root(result);
  }
  return real_pack(value.format, result, environment, flags);
}

Real real_scale(Real value, int exponent, unsigned *flags) {
  RealEnvironment environment = {0};
  Unpacked result = quieten(real_unpack(value), &environment);
  result.exponent += MAX(-EXPONENT_LIMIT, MIN(exponent, EXPONENT_LIMIT));
  return real_pack(value.format, result, environment, flags);
}

Real real_round_to_whole(Real value, RealRounding rounding) {
  RealEnvironment environment = {0};
  Unpacked result = quieten(real_unpack(value), &environment);
  if (result.kind == REAL_NORMAL && result.exponent < WIDE_TOP) {
    bool is_exact = false;
    Wide whole = round_off(result, WIDE_TOP - result.exponent, rounding, &is_exact);
    result = scaled_integer(result.is_negative, whole, 0);
  }
  return real_pack(value.format, result, environment, NULL);
}

Real real_convert(RealFormat format, Real value, unsigned *flags) {
  if (format == value.format) return value;
  RealEnvironment environment = {0};
  Unpacked result = quieten(real_unpack(value), &environment);
  return real_pack(format, result, environment, flags);
}

Real real_from_integer(RealFormat format, Wide integer, bool is_signed, unsigned *flags) {
  return real_pack(format, unpack_integer(integer, is_signed), (RealEnvironment){0}, flags);
}

Wide real_to_integer(Real value, unsigned bits, bool is_signed, unsigned *flags) {
  RealEnvironment environment = {0};
  Unpacked unpacked = real_unpack(value);
  Wide integer = unpacked_to_integer(unpacked, bits, is_signed, &environment);
  if (flags) *flags |= environment.flags;
  return unpacked.kind == REAL_NAN ? 0 : integer;
}

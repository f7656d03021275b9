// The values of numbers, characters and strings, for #if and for the parser.
//
// These report what is wrong with a literal, and then yield a harmless value.
#ifndef VITRO_PP_LITERAL_H
#define VITRO_PP_LITERAL_H

#include "pp/pp.h"

typedef struct {
  bool is_floating;
  bool is_imaginary; // its suffix has an i or a j
  uint8_t radix;

  // For an integer.
  bool is_unsigned;    // u
  bool is_bit_precise; // wb, the only kind for which `high` can be other than zero
  uint8_t long_count;  // l or ll
  uint64_t low;
  uint64_t high;

  // For a floating constant, whose suffix is the parser's to check.
  Text digits; // all before the suffix, with any "0x" and exponent, without digit separators
  Text suffix; // without the i or j
} Number;

// `token` is a TOKEN_NUMBER or a TOKEN_SMALL_INTEGER.
Number literal_number(Preprocessor *pp, Token token);

typedef enum {
  ENCODING_PLAIN,
  ENCODING_UTF8,  // u8
  ENCODING_UTF16, // u
  ENCODING_UTF32, // U
  ENCODING_WIDE   // L
} Encoding;

// From the prefix of a TOKEN_CHARACTER or a TOKEN_STRING.
Encoding literal_encoding(Preprocessor *pp, Token token);

// In bytes.
unsigned literal_unit_size(const Preprocessor *pp, Encoding encoding);
bool literal_unit_is_unsigned(const Preprocessor *pp, Encoding encoding);

// The value that the constant has in its type: int for a plain one, else its encoding's unit.
int64_t literal_character(Preprocessor *pp, Token token);

// Appends the string's little-endian code units, with no NUL after them. `encoding` is that of
// the whole run of adjacent strings.
void literal_string(Preprocessor *pp, Token token, Encoding encoding, Buffer *out);

#endif

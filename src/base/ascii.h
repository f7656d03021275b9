// Classes of ASCII characters. Unlike <ctype.h>, these need no table and heed no locale.
#ifndef VITRO_BASE_ASCII_H
#define VITRO_BASE_ASCII_H

#include "base/base.h"

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
static inline bool is_word_byte(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

static inline char lower_case(char c) { return (char)(c >= 'A' && c <= 'Z' ? c | ' ' : c); }
static inline char upper_case(char c) { return (char)(c >= 'a' && c <= 'z' ? c & ~' ' : c); }

enum { NOT_A_DIGIT = 16 };

// As a digit of a base up to 16.
static inline unsigned digit_value(char c) {
  if (is_digit(c)) return (unsigned)(c - '0');
  unsigned letter = (uint8_t)((c | ' ') - 'a');
  return letter <= 'f' - 'a' ? letter + 10 : NOT_A_DIGIT;
}

#endif

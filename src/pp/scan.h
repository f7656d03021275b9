// Where tokens end, in text that has no line splice in the way.
//
// The lexer's fast path runs these on the file itself. When one stops at a byte that may hide more
// of the token, the slow path runs them again on a copy without splices.
#ifndef VITRO_PP_SCAN_H
#define VITRO_PP_SCAN_H

#include "base/ascii.h"
#include "base/simd.h"
#include "pp/state.h"

// White space within a line.
static inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r' && c != '\n'); }

// Zero if no trigraph is at `at`.
static inline char trigraph_meaning(const char *at) {
  static const char thirds[] = "=(/)'<!>-";
  static const char meanings[] = "#[\\]^{|}~";
  const char *third = at[0] == '?' && at[1] == '?' ? strchr(thirds, at[2]) : NULL;
  return third ? meanings[third - thirds] : 0;
}

// Like gcc, this allows blanks between the backslash and the newline.
static inline const char *skip_splices(const char *at) {
  while (UNLIKELY(*at == '\\')) {
    const char *next = at + 1;
    while (is_blank(*next)) next++;
    if (*next != '\n') break;
    at = next + 1;
  }
  return at;
}

// Over up to sixteen spaces and tabs.
static inline const char *skip_indentation(const char *at) {
  Bytes16 bytes = simd_load(at);
  return at + simd_leading((bytes == ' ') | (bytes == '\t'));
}

// Of the sixteen bytes at `at`, those that are not ASCII letters, digits or underscores.
static inline SimdMask word_ends(const char *at) {
  Bytes16 bytes = simd_load(at);
  Bytes16 in_word = simd_in_range(bytes | ' ', 'a', 'z') | simd_in_range(bytes, '0', '9');
  return simd_mask(in_word | (bytes == '_')) ^ SIMD_ALL_LANES;
}

static inline const char *scan_word(const char *at) {
  SimdMask ends;
  while (!(ends = word_ends(at))) at += SIMD_WIDTH;
  return at + simd_first(ends);
}

// `at` is inside a number, past its first byte.
static inline const char *scan_number(const char *at) {
  for (;; at++) {
    at = scan_word(at);
    bool is_sign = *at == '+' || *at == '-';
    if (*at != '.' && !(is_sign && ((at[-1] | ' ') == 'e' || (at[-1] | ' ') == 'p'))) return at;
  }
}

// Returns whether the digits are the one spelling of a TOKEN_SMALL_INTEGER.
static inline bool is_small_integer(const char *start, const char *end, uint32_t *value) {
  enum { MOST_DIGITS = 7 };
  if (end - start > MOST_DIGITS || (*start == '0' && end - start > 1)) return false;
  for (*value = 0; start < end; start++) {
    if (!is_digit(*start)) return false;
    *value = *value * 10 + (uint32_t)(*start - '0');
  }
  return *value < TOKEN_VALUE_LIMIT;
}

// Stops at the closing quote, or at a newline, a NUL or a splice before it.
static inline const char *scan_quoted(const char *at, char quote) {
  for (;;) {
    Bytes16 bytes = simd_load(at);
    SimdMask stops =
        simd_mask((bytes == (signed char)quote) | (bytes == '\\') | (bytes == '\n') | (bytes == 0));
    if (!stops) {
      at += SIMD_WIDTH;
      continue;
    }
    at += simd_first(stops);
    if (*at != '\\' || skip_splices(at) != at) return at;
    at++;
    if (!*at || skip_splices(at) != at) return at;
    at++;
  }
}

typedef struct {
  uint8_t alone;
  uint8_t doubled;
  uint8_t with_equals;
  uint8_t doubled_with_equals;
} OperatorForms;

// By first byte.
extern const OperatorForms operator_forms[128];

// Any punctuator but a digraph, "::" or "...".
static inline const char *scan_operator(const char *at, TokenKind *kind) {
  const OperatorForms *forms = &operator_forms[(uint8_t)*at];
  if (at[1] == '=' && forms->with_equals) {
    *kind = forms->with_equals;
  } else if (at[1] == at[0] && forms->doubled) {
    bool assigns = at[2] == '=' && forms->doubled_with_equals;
    *kind = assigns ? forms->doubled_with_equals : forms->doubled;
    at += assigns;
  } else if (at[1] == '>' && at[0] == '-') {
    *kind = TOKEN_ARROW;
  } else {
    *kind = forms->alone;
    return at + 1;
  }
  return at + 2;
}

// Lexes the token at `at`, whatever it is, and returns where it ends. Leaves has_space clear.
const char *lex_slowly(Preprocessor *pp, const Lexer *lexer, const char *at, Token *token);

// The first character after a backslash is at `at`. Returns the length of the universal character
// name from there, or zero if there is none.
size_t scan_universal_name(const char *at, uint32_t *code);

// Whether a universal character name may stand for this character.
bool is_nameable_character(uint32_t code);

#endif

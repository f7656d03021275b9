#include "base/lookalike.h"

#include <stdio.h>

#include "base/utf8.h"

enum { FULL_WIDTH_FIRST = 0xff01, FULL_WIDTH_LAST = 0xff5e };

static const struct {
  CodeRange codes;
  char name[24];
  char meant;
} lookalikes[] = {
    {{0xa0, 0xa0}, "no-break space", ' '},
    {{0xad, 0xad}, "soft hyphen", 0},
    {{0xb4, 0xb4}, "acute accent", '\''},
    {{0xd7, 0xd7}, "multiplication sign", '*'},
    {{0xf7, 0xf7}, "division sign", '/'},
    {{0x2000, 0x200a}, "typographic space", ' '},
    {{0x200b, 0x200b}, "zero-width space", 0},
    {{0x2010, 0x2012}, "typographic hyphen", '-'},
    {{0x2013, 0x2013}, "en dash", '-'},
    {{0x2014, 0x2015}, "em dash", '-'},
    {{0x2018, 0x201b}, "curly quote", '\''},
    {{0x201c, 0x201f}, "curly quote", '"'},
    {{0x202f, 0x202f}, "narrow no-break space", ' '},
    {{0x2212, 0x2212}, "typographic minus", '-'},
    {{0x3000, 0x3000}, "ideographic space", ' '},
    {{0xfeff, 0xfeff}, "byte order mark", 0},
};

static Lookalike describe(const char *name, char meant) {
  Lookalike lookalike = {name, meant, "remove it"};
  if (meant == ' ') {
    strcpy(lookalike.advice, "write an ordinary space instead");
  } else if (meant == '"' || meant == '\'') {
    snprintf(lookalike.advice, sizeof lookalike.advice, "write a straight %c instead", meant);
  } else if (meant) {
    snprintf(lookalike.advice, sizeof lookalike.advice, "write '%c' instead", meant);
  }
  return lookalike;
}

Lookalike lookalike_of(uint32_t code) {
  for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
    if (code_is_in(code, &lookalikes[i].codes, 1))
      return describe(lookalikes[i].name, lookalikes[i].meant);
  }
  if (code < FULL_WIDTH_FIRST || code > FULL_WIDTH_LAST) return (Lookalike){0};
  return describe("full-width sign", (char)(code - FULL_WIDTH_FIRST + '!'));
}

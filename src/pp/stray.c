// Explaining characters that are not C, most of which come from word processors and web pages.
#include "base/utf8.h"
#include "pp/lexer.h"
#include "pp/scan.h"
#include "pp/token_list.h"

enum { FULL_WIDTH_FIRST = 0xff01, FULL_WIDTH_LAST = 0xff5e };

static const struct {
  CodeRange codes;
  char name[24];
  char meant; // zero if it should just go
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

static Token report_lookalike(Preprocessor *pp, Token stray, uint32_t code, const char *name,
                              char meant) {
  char advice[] = "write '?' instead";
  *strchr(advice, '?') = meant;
  diag_error(pp->diag, stray.loc, "stray %s (U+%04X) in program; %s", name, code,
             meant == ' '    ? "write an ordinary space instead"
             : meant == '"'  ? "write a straight \" instead"
             : meant == '\'' ? "write a straight ' instead"
             : meant         ? advice
                             : "remove it");
  if (meant == '"') return token_from_string(pp, TEXT(""), stray.loc);
  return (Token){.loc = stray.loc, .kind = operator_forms[(uint8_t)meant].alone};
}

static Token report_character(Preprocessor *pp, Token stray, Text text, uint32_t code) {
  for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
    if (code_is_in(code, &lookalikes[i].codes, 1))
      return report_lookalike(pp, stray, code, lookalikes[i].name, lookalikes[i].meant);
  }
  if (code >= FULL_WIDTH_FIRST && code <= FULL_WIDTH_LAST)
    return report_lookalike(pp, stray, code, "full-width sign",
                            (char)(code - FULL_WIDTH_FIRST + '!'));
  diag_error(pp->diag, stray.loc, "stray '%.*s' (U+%04X) in program", TEXT_ARGS(text), code);
  return (Token){0};
}

char stray_open_quote(Text text) {
  const char *quote = text.bytes;
  while (quote < text.bytes + text.length - 1 && is_word_byte(*quote)) quote++;
  return *quote == '"' || *quote == '\'' ? *quote : 0;
}

Token stray_report(Preprocessor *pp, Token stray) {
  Text text = pp_spelling(pp, stray);
  uint32_t code;
  unsigned length = utf8_decode(text, &code);
  char quote = stray_open_quote(text);
  if (quote) {
    diag_error(pp->diag, stray.loc, "missing terminating %c character", quote);
  } else if (length > 1) {
    return report_character(pp, stray, text, code);
  } else if (!length) {
    diag_error(pp->diag, stray.loc, "stray byte 0x%02x in program; is the file saved as UTF-8?",
               code);
  } else {
    diag_error(pp->diag, stray.loc, "stray '%.*s' in program", TEXT_ARGS(text));
  }
  return (Token){0};
}

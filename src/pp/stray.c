// Explaining characters that are not C, most of which come from word processors and web pages.
#include "base/lookalike.h"
#include "base/utf8.h"
#include "pp/lexer.h"
#include "pp/scan.h"
#include "pp/token_list.h"

static Token report_character(Preprocessor *pp, Token stray, Text text, uint32_t code) {
  Lookalike lookalike = lookalike_of(code);
  if (!lookalike.name) {
    diag_error(pp->diag, stray.loc, "stray '%.*s' (U+%04X) in program", TEXT_ARGS(text), code);
    return (Token){0};
  }
  diag_error(pp->diag, stray.loc, "stray %s (U+%04X) in program; %s", lookalike.name, code,
             lookalike.advice);
  if (lookalike.meant == '"') return token_from_string(pp, TEXT(""), stray.loc);
  return (Token){.loc = stray.loc, .kind = operator_forms[(uint8_t)lookalike.meant].alone};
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

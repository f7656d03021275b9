#include "pp/literal.h"

#include "base/utf8.h"
#include "pp/scan.h"

// ---- Numbers

// The byte after a number is never a letter, a digit or a dot, so scanning needs no bound.
static const char *scan_digits(const char *at, const char *end, unsigned radix) {
  unsigned limit = MAX(radix, 10);
  while (digit_value(*at) < limit ||
         (*at == '\'' && at < end && digit_value(at[-1]) < limit && digit_value(at[1]) < limit))
    at++;
  return at;
}

static bool is_imaginary_mark(char c) { return (c | ' ') == 'i' || (c | ' ') == 'j'; }

static Number refuse(Preprocessor *pp, Token token, const char *message) {
  diag_error(pp->diag, token.loc, "%s", message);
  return (Number){.radix = 10};
}

static Text without_separators(Preprocessor *pp, Text digits) {
  if (!memchr(digits.bytes, '\'', digits.length)) return digits;
  char *copy = arena_alloc(&pp->arena, digits.length + 1);
  size_t length = 0;
  for (size_t i = 0; i < digits.length; i++) {
    if (digits.bytes[i] != '\'') copy[length++] = digits.bytes[i];
  }
  copy[length] = '\0';
  return (Text){copy, length};
}

static char exponent_letter(unsigned radix) { return radix == 16 ? 'p' : 'e'; }

// `at` is just past the digits before any point.
static Number floating_number(Preprocessor *pp, Token token, Text text, const char *at,
                              unsigned radix) {
  const char *end = text.bytes + text.length;
  if (radix == 2) return refuse(pp, token, "invalid prefix \"0b\" for floating constant");
  if (*at == '.') at = scan_digits(at + 1, end, radix);
  if (*at == '.') return refuse(pp, token, "too many decimal points in number");
  if (radix == 16 && at - text.bytes == strlen("0x.") && at[-1] == '.')
    return refuse(pp, token, "no digits in hexadecimal floating constant");
  if ((*at | ' ') == exponent_letter(radix)) {
    at += 1 + (at[1] == '+' || at[1] == '-');
    if (!is_digit(*at)) return refuse(pp, token, "exponent has no digits");
    at = scan_digits(at, end, 10);
  } else if (radix == 16) {
    return refuse(pp, token, "hexadecimal floating constants require an exponent");
  }
  Number number = {.is_floating = true, .radix = radix == 16 ? 16 : 10};
  number.digits = without_separators(pp, (Text){text.bytes, (size_t)(at - text.bytes)});
  number.is_imaginary = at < end && (is_imaginary_mark(*at) || is_imaginary_mark(end[-1]));
  if (number.is_imaginary) at += is_imaginary_mark(*at);
  number.suffix = (Text){at, (size_t)(end - at)};
  if (number.is_imaginary && !is_imaginary_mark(at[-1])) number.suffix.length--;
  return number;
}

// Returns false if the value needs more than 128 bits. Works in 32-bit pieces, so that no product
// overflows.
static NOINLINE bool append_wide_digit(Number *number, unsigned digit) {
  uint64_t carry = digit;
  uint64_t *words[] = {&number->low, &number->high};
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    uint64_t lower = (*words[i] & UINT32_MAX) * number->radix + carry;
    uint64_t upper = (*words[i] >> 32) * number->radix + (lower >> 32);
    *words[i] = upper << 32 | (lower & UINT32_MAX);
    carry = upper >> 32;
  }
  return !carry;
}

static bool read_integer_suffix(Number *number, const char *at, const char *end) {
  for (; at < end; at++) {
    bool is_sized = number->long_count || number->is_bit_precise;
    if ((*at | ' ') == 'u' && !number->is_unsigned) {
      number->is_unsigned = true;
    } else if ((*at | ' ') == 'l' && !is_sized) {
      number->long_count = at[1] == at[0] ? 2 : 1;
      at += number->long_count - 1;
    } else if (((at[0] == 'w' && at[1] == 'b') || (at[0] == 'W' && at[1] == 'B')) && !is_sized) {
      number->is_bit_precise = true;
      at++;
    } else if (is_imaginary_mark(*at) && !number->is_imaginary) {
      number->is_imaginary = true;
    } else {
      return false;
    }
  }
  return true;
}

static Number integer_number(Preprocessor *pp, Token token, Text digits, const char *end,
                             unsigned radix) {
  Number number = {.radix = (uint8_t)radix};
  const char *suffix = digits.bytes + digits.length;
  bool fits = true;
  for (const char *at = digits.bytes; at < suffix; at++) {
    unsigned digit = digit_value(*at);
    if (UNLIKELY(digit >= radix)) {
      if (*at == '\'') continue;
      diag_error(pp->diag, token.loc, "invalid digit \"%c\" in %s constant", *at,
                 radix == 8 ? "octal" : "binary");
      return number;
    }
    if (LIKELY(number.low < UINT64_MAX / 16 && !number.high)) {
      number.low = number.low * radix + digit;
    } else {
      fits &= append_wide_digit(&number, digit);
    }
  }
  if (!read_integer_suffix(&number, suffix, end))
    diag_error(pp->diag, token.loc, "invalid suffix \"%.*s\" on integer constant",
               (int)(end - suffix), suffix);
  if (number.is_bit_precise) {
    if (!fits) diag_error(pp->diag, token.loc, "constants wider than 128 bits are not supported");
  } else if (number.high || !fits) {
    diag_pedantic(pp->diag, WARN_ALWAYS, token.loc, "integer constant is too large for its type");
    number.high = 0;
  }
  return number;
}

static unsigned radix_of(const char *text) {
  if (text[0] != '0') return 10;
  if ((text[1] | ' ') == 'x' && (digit_value(text[2]) < 16 || text[2] == '.')) return 16;
  return (text[1] | ' ') == 'b' && digit_value(text[2]) < 2 ? 2 : 8;
}

Number literal_number(Preprocessor *pp, Token token) {
  if (token.kind == TOKEN_SMALL_INTEGER) return (Number){.radix = 10, .low = token.value};
  Text text = pp_spelling(pp, token);
  const char *end = text.bytes + text.length;
  unsigned radix = radix_of(text.bytes);
  const char *first = text.bytes + (radix == 16 || radix == 2 ? strlen("0x") : 0);
  const char *at = scan_digits(first, end, radix);
  if (*at == '.' || (*at | ' ') == exponent_letter(radix))
    return floating_number(pp, token, text, at, radix);
  if (radix == 2 && pp_is_too_new(pp, STANDARD_C23))
    diag_pedantic(pp->diag, WARN_PEDANTIC, token.loc, "binary constants are a C23 feature");
  return integer_number(pp, token, (Text){first, (size_t)(at - first)}, end, radix);
}

// ---- Encodings

static Encoding encoding_of(const char *text) {
  if (text[0] == 'u') return text[1] == '8' ? ENCODING_UTF8 : ENCODING_UTF16;
  return text[0] == 'U' ? ENCODING_UTF32 : text[0] == 'L' ? ENCODING_WIDE : ENCODING_PLAIN;
}

Encoding literal_encoding(Preprocessor *pp, Token token) {
  return encoding_of(pp_spelling(pp, token).bytes);
}

unsigned literal_unit_size(const Preprocessor *pp, Encoding encoding) {
  if (encoding == ENCODING_WIDE) return pp->dialect.has_short_wchar ? 2 : 4;
  return encoding == ENCODING_UTF32 ? 4 : encoding == ENCODING_UTF16 ? 2 : 1;
}

bool literal_unit_is_unsigned(const Preprocessor *pp, Encoding encoding) {
  if (encoding == ENCODING_PLAIN) return pp->dialect.char_is_unsigned;
  return encoding != ENCODING_WIDE || pp->dialect.has_short_wchar ||
         !pp->code->target->wchar_is_signed;
}

// ---- Characters and strings

typedef struct {
  Preprocessor *pp;
  SourceLoc loc;
  const char *at;
  const char *end;
  unsigned unit_size;
  Buffer *out;
} Decoder;

static void put_unit(Decoder *decoder, uint32_t unit) {
  store32(buffer_reserve(decoder->out, sizeof unit), unit);
  decoder->out->length += decoder->unit_size;
}

static void put_character(Decoder *decoder, uint32_t code) {
  enum { FIRST_ASTRAL = 0x10000, LOW_SURROGATE_FIRST = 0xdc00, SURROGATE_BITS = 10 };
  if (decoder->unit_size == 1) {
    utf8_encode(decoder->out, code);
  } else if (decoder->unit_size == 4 || code < FIRST_ASTRAL) {
    put_unit(decoder, code);
  } else {
    put_unit(decoder, SURROGATE_FIRST + ((code - FIRST_ASTRAL) >> SURROGATE_BITS));
    put_unit(decoder, LOW_SURROGATE_FIRST + (uint32_t)zero_extend(code, SURROGATE_BITS));
  }
}

// Narrow strings keep their bytes, whatever the file's encoding.
static void put_text(Decoder *decoder, const char *end) {
  if (decoder->unit_size == 1) {
    buffer_append(decoder->out, decoder->at, (size_t)(end - decoder->at));
    decoder->at = end;
  }
  while (decoder->at < end) {
    uint32_t code;
    unsigned length = utf8_decode((Text){decoder->at, (size_t)(end - decoder->at)}, &code);
    // A byte that is not UTF-8 is taken as Latin-1, whose codes are Unicode's.
    put_character(decoder, code);
    decoder->at += MAX(length, 1);
  }
}

static void put_numeric_escape(Decoder *decoder, unsigned radix, size_t most_digits) {
  Diagnostics *diag = decoder->pp->diag;
  uint64_t value = 0;
  bool fits = true;
  size_t count = 0;
  for (; count < most_digits && digit_value(*decoder->at) < radix; count++) {
    value = value * radix + digit_value(*decoder->at++);
    fits &= value >> (decoder->unit_size * 8) == 0;
  }
  if (!count) diag_error(diag, decoder->loc, "\\x used with no following hex digits");
  if (!fits)
    diag_pedantic(diag, WARN_ALWAYS, decoder->loc, "%s escape sequence out of range",
                  radix == 8 ? "octal" : "hex");
  put_unit(decoder, (uint32_t)value);
}

static void put_universal_name(Decoder *decoder) {
  Preprocessor *pp = decoder->pp;
  uint32_t code;
  size_t length = scan_universal_name(decoder->at, &code);
  if (!length) {
    diag_error(pp->diag, decoder->loc, "incomplete universal character name");
  } else if (is_nameable_character(code) ||
             (code <= INT8_MAX && pp->dialect.standard >= STANDARD_C23)) {
    put_character(decoder, code);
  } else {
    diag_error(pp->diag, decoder->loc, "\\%.*s is not a valid universal character", (int)length,
               decoder->at);
  }
  decoder->at += length;
}

// The decoder is just past the backslash.
static void put_escape(Decoder *decoder) {
  static const char letters[] = "ntr\\\"'?abfveE(){[%";
  static const char meanings[] = "\n\t\r\\\"'?\a\b\f\v\033\033(){[%";
  char letter = *decoder->at;
  const char *found = letter ? strchr(letters, letter) : NULL;
  if (found) {
    if (found > strchr(letters, 'v'))
      pp_report_extension(decoder->pp, decoder->loc, "non-ISO-standard escape sequence");
    put_unit(decoder, (uint8_t)meanings[found - letters]);
    decoder->at++;
  } else if (digit_value(letter) < 8) {
    put_numeric_escape(decoder, 8, 3);
  } else if (letter == 'x') {
    decoder->at++;
    put_numeric_escape(decoder, 16, SIZE_MAX);
  } else if (letter == 'u' || letter == 'U') {
    put_universal_name(decoder);
  } else {
    diag_pedantic(decoder->pp->diag, WARN_ALWAYS, decoder->loc, "unknown escape sequence '\\%c'",
                  letter);
  }
}

// A raw string has no escapes, and its lines end in one newline however the file was saved.
static void put_raw_text(Decoder *decoder) {
  size_t delimiter_length = strcspn(decoder->at, "(") + 1;
  decoder->at += delimiter_length;
  decoder->end -= delimiter_length;
  while (decoder->at < decoder->end) {
    const char *line_end = memmem(decoder->at, (size_t)(decoder->end - decoder->at), "\r\n", 2);
    put_text(decoder, line_end ? line_end : decoder->end);
    decoder->at++;
  }
}

// The same text would be another string in a strict mode.
static void check_trigraphs(const Decoder *decoder) {
  Preprocessor *pp = decoder->pp;
  if (!diag_wants(pp->diag, WARN_TRIGRAPHS) || decoder->at >= decoder->end) return;
  // Text that was pasted, made by # or preprocessed earlier can hold one by no fault of its author.
  if (source_is_in_macro(decoder->loc) || pp->input == PP_INPUT_PREPROCESSED) return;
  for (const char *at = decoder->at; (at = memchr(at, '?', (size_t)(decoder->end - at))); at++) {
    if (trigraph_meaning(at))
      diag_warn(pp->diag, WARN_TRIGRAPHS, decoder->loc,
                "trigraph %.3s ignored, use -trigraphs to enable", at);
  }
}

void literal_string(Preprocessor *pp, Token token, Encoding encoding, Buffer *out) {
  Text text = pp_spelling(pp, token);
  const char *quote = text.bytes;
  while (is_word_byte(*quote)) quote++;
  Decoder decoder = {
      pp, token.loc, quote + 1, text.bytes + text.length - 1, literal_unit_size(pp, encoding), out};
  if (quote > text.bytes && quote[-1] == 'R') put_raw_text(&decoder);
  check_trigraphs(&decoder);
  while (decoder.at < decoder.end) {
    const char *backslash = memchr(decoder.at, '\\', (size_t)(decoder.end - decoder.at));
    put_text(&decoder, backslash ? backslash : decoder.end);
    if (!backslash) break;
    decoder.at++;
    put_escape(&decoder);
  }
}

// As in gcc, the bytes of 'abcd' make one int, with the first highest.
static int64_t multibyte_character(Preprocessor *pp, Token token, Text bytes) {
  if (bytes.length > sizeof(int32_t)) {
    diag_warning(pp->diag, token.loc, "character constant too long for its type");
  } else {
    diag_warn(pp->diag, WARN_MULTICHAR, token.loc, "multi-character character constant");
  }
  uint32_t value = 0;
  for (size_t i = 0; i < bytes.length; i++) value = value << 8 | (uint8_t)bytes.bytes[i];
  return (int32_t)value;
}

int64_t literal_character(Preprocessor *pp, Token token) {
  Text text = pp_spelling(pp, token);
  bool is_one_byte = text.length == strlen("'c'") && text.bytes[0] == '\'';
  if (is_one_byte && (uint8_t)text.bytes[1] <= INT8_MAX) return text.bytes[1];
  Encoding encoding = encoding_of(text.bytes);
  unsigned size = literal_unit_size(pp, encoding);
  Buffer *units = &pp->text;
  units->length = 0;
  literal_string(pp, token, encoding, units);
  if (!units->length) {
    diag_error(pp->diag, token.loc, "empty character constant");
    return 0;
  }
  if (units->length > size) {
    if (encoding == ENCODING_PLAIN) return multibyte_character(pp, token, buffer_contents(units));
    (encoding == ENCODING_UTF8 ? diag_error : diag_warning)(
        pp->diag, token.loc, "character constant too long for its type");
  }
  uint64_t unit = 0;
  memcpy(&unit, units->bytes + units->length - size, size);
  return literal_unit_is_unsigned(pp, encoding) ? (int64_t)unit : sign_extend(unit, size * 8);
}

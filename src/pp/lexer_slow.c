// The lexer's slow path: line splices inside tokens, names that are not plain ASCII, prefixed
// literals, digraphs and strays.
//
// It copies a window of the line without its splices, finds the token there, and maps its length
// back. A window that may have cut the token short is doubled, so the work stays linear.
#include "base/utf8.h"
#include "pp/scan.h"
#include "pp/token_list.h"

enum {
  FIRST_WINDOW_SIZE = 32,
  LONGEST_LOOKAHEAD = 12, // a universal character name, and a little
  LONGEST_RAW_DELIMITER = 16
};

// What C11 allows in names, less the invisible characters and the full-width punctuation, which
// are far more likely to be accidents.
static const CodeRange name_characters[] = {
    {0xa8, 0xa8},     {0xaa, 0xaa},      {0xaf, 0xaf},     {0xb2, 0xb5},     {0xb7, 0xba},
    {0xbc, 0xbe},     {0xc0, 0xd6},      {0xd8, 0xf6},     {0xf8, 0x167f},   {0x1681, 0x180d},
    {0x180f, 0x1fff}, {0x200c, 0x200d},  {0x203f, 0x2040}, {0x2054, 0x2054}, {0x2070, 0x218f},
    {0x2460, 0x24ff}, {0x2776, 0x2793},  {0x2c00, 0x2dff}, {0x2e80, 0x2fff}, {0x3004, 0x3007},
    {0x3021, 0x302f}, {0x3031, 0xd7ff},  {0xf900, 0xfd3d}, {0xfd40, 0xfdcf}, {0xfdf0, 0xfe44},
    {0xfe47, 0xfefe}, {0xff10, 0xff19},  {0xff21, 0xff3a}, {0xff3f, 0xff3f}, {0xff41, 0xff5a},
    {0xff65, 0xfffd}, {0x10000, 0xefffd}};

typedef struct {
  TokenKind kind;
  const char *end;
  bool is_digraph;
  bool is_raw_string; // it ends at the opening quote, for now
} Lexeme;

size_t scan_universal_name(const char *at, uint32_t *code) {
  if (*at != 'u' && *at != 'U') return 0;
  size_t digit_count = *at == 'u' ? 4 : 8;
  *code = 0;
  for (size_t i = 1; i <= digit_count; i++) {
    if (digit_value(at[i]) == NOT_A_DIGIT) return 0;
    *code = *code << 4 | digit_value(at[i]);
  }
  return digit_count + 1;
}

bool is_nameable_character(uint32_t code) {
  enum { FIRST_AFTER_CONTROLS = 0xa0 };
  if (code < FIRST_AFTER_CONTROLS) return code == '$' || code == '@' || code == '`';
  return code <= UNICODE_LAST && (code < SURROGATE_FIRST || code > SURROGATE_LAST);
}

static size_t decode(const char *at, uint32_t *code) { return utf8_decode((Text){at, 4}, code); }

// The length of a '$', a UTF-8 character or a universal name that may be in a name, else zero.
static size_t extended_length(const Preprocessor *pp, const char *at) {
  if (*at == '$') return !pp->dialect.forbids_dollars;
  uint32_t code = 0;
  size_t length = *at == '\\' ? scan_universal_name(at + 1, &code) + 1 : decode(at, &code);
  return length > 1 && code_is_in(code, name_characters, COUNT_OF(name_characters)) ? length : 0;
}

// A combining mark belongs to the character before it.
static bool starts_name(const Preprocessor *pp, const char *at) {
  static const CodeRange marks[] = {
      {0x300, 0x36f}, {0x1dc0, 0x1dff}, {0x20d0, 0x20ff}, {0xfe20, 0xfe2f}};
  uint32_t code = 0;
  if (*at == '\\')
    scan_universal_name(at + 1, &code);
  else
    decode(at, &code);
  return extended_length(pp, at) && !code_is_in(code, marks, COUNT_OF(marks));
}

static const char *scan_name(const Preprocessor *pp, const char *at) {
  for (size_t length = 1; length; at += length) {
    at = scan_word(at);
    length = extended_length(pp, at);
  }
  return at;
}

static const char *scan_whole_number(const Preprocessor *pp, const char *at) {
  for (size_t length = 1; length; at += length) {
    at = scan_number(at);
    bool is_separator = *at == '\'' && pp->dialect.standard >= STANDARD_C23 && is_word_byte(at[1]);
    length = is_separator ? 1 : extended_length(pp, at);
  }
  return at;
}

// A literal that is not closed is a stray that runs to the end of the line.
static Lexeme scan_literal(const char *at, const char *text_end) {
  char quote = *at;
  do {
    at = scan_quoted(at + 1, quote);
  } while (at < text_end && !*at);
  if (*at != quote) return (Lexeme){.kind = TOKEN_STRAY, .end = at - (at[-1] == '\r')};
  return (Lexeme){.kind = quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER, .end = at + 1};
}

static bool has_gnu_strings(const Preprocessor *pp) {
  return !pp->dialect.is_strict && pp->dialect.standard >= STANDARD_C99 &&
         pp->input != PP_INPUT_ASSEMBLY;
}

static bool is_encoding_prefix(const Preprocessor *pp, Text word, char quote) {
  if (!word.length || text_is(word, "L")) return true;
  if (pp->dialect.standard < STANDARD_C11 && !has_gnu_strings(pp)) return false;
  if (text_is(word, "u8")) return quote == '"' || pp->dialect.standard >= STANDARD_C23;
  return text_is(word, "u") || text_is(word, "U");
}

static Lexeme scan_name_or_literal(const Preprocessor *pp, const char *at, const char *text_end) {
  const char *end = scan_name(pp, at);
  Text word = {at, (size_t)(end - at)};
  if ((*end == '"' || *end == '\'') && is_encoding_prefix(pp, word, *end))
    return scan_literal(end, text_end);
  bool is_raw = *end == '"' && end[-1] == 'R' && has_gnu_strings(pp) &&
                is_encoding_prefix(pp, (Text){at, word.length - 1}, '"');
  return (Lexeme){.kind = TOKEN_IDENTIFIER, .end = end, .is_raw_string = is_raw};
}

static Lexeme scan_punctuator(const Preprocessor *pp, const char *at) {
  const Dialect *dialect = &pp->dialect;
  if (memcmp(at, "...", 3) == 0) return (Lexeme){.kind = TOKEN_ELLIPSIS, .end = at + 3};
  if (memcmp(at, "::", 2) == 0 && (!dialect->is_strict || dialect->standard >= STANDARD_C23))
    return (Lexeme){.kind = TOKEN_COLON_COLON, .end = at + 2};
  bool has_digraphs = !dialect->is_strict || dialect->standard > STANDARD_C89;
  size_t length;
  TokenKind digraph = has_digraphs ? digraph_at(at, &length) : TOKEN_END;
  if (digraph) return (Lexeme){.kind = digraph, .end = at + length, .is_digraph = true};
  Lexeme lexeme = {0};
  lexeme.end = scan_operator(at, &lexeme.kind);
  return lexeme;
}

static Lexeme scan_stray(const char *at) {
  static const char opening[] = "\u201c";
  static const char closing[] = "\u201d";
  // Text between curly quotes is one mistake, not several.
  if (memcmp(at, opening, strlen(opening)) == 0) {
    const char *partner = strstr(at, closing);
    return (Lexeme){.kind = TOKEN_STRAY,
                    .end = partner ? partner + strlen(closing) : at + strlen(at)};
  }
  uint32_t code;
  size_t length = decode(at, &code);
  return (Lexeme){.kind = TOKEN_STRAY, .end = at + MAX(length, 1)};
}

static Lexeme scan_any(const Preprocessor *pp, Text text) {
  const char *at = text.bytes;
  if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1])))
    return (Lexeme){.kind = TOKEN_NUMBER, .end = scan_whole_number(pp, at + 1)};
  if (is_word_byte(*at) || *at == '"' || *at == '\'' || starts_name(pp, at))
    return scan_name_or_literal(pp, at, at + text.length);
  if ((uint8_t)*at < COUNT_OF(operator_forms) && operator_forms[(uint8_t)*at].alone)
    return scan_punctuator(pp, at);
  return scan_stray(at);
}

// Returns whether the window reaches the end of the line.
static bool fill_window(Buffer *window, const Lexer *lexer, const char *at, size_t size) {
  window->length = 0;
  char *bytes = buffer_reserve(window, size + FILE_PADDING);
  size_t length = 0;
  for (; length < size && at < lexer->end && *at != '\n'; at = skip_splices(at + 1))
    bytes[length++] = *at;
  memset(bytes + length, 0, FILE_PADDING);
  window->length = length;
  return length < size;
}

static const char *pass_characters(const char *at, size_t count) {
  while (count--) at = skip_splices(at) + 1;
  return at;
}

// A name is interned in UTF-8, however it is written.
static Token name_token(Preprocessor *pp, Text text) {
  Buffer name = {0};
  for (size_t i = 0; i < text.length; i++) {
    uint32_t code = 0;
    if (text.bytes[i] == '\\') {
      i += scan_universal_name(text.bytes + i + 1, &code);
      utf8_encode(&name, code);
    } else {
      buffer_byte(&name, text.bytes[i]);
    }
  }
  Token token = identifier_intern(&pp->identifiers, buffer_contents(&name))->token;
  buffer_free(&name);
  return token;
}

// GNU C's R"delimiter(...)delimiter". Returns its end, or NULL if it has none.
static const char *scan_raw_string(const Lexer *lexer, const char *quote) {
  size_t delimiter_length = strcspn(quote + 1, "() \\\t\n");
  const char *body = quote + 1 + delimiter_length;
  if (*quote != '"' || delimiter_length > LONGEST_RAW_DELIMITER || *body != '(') return NULL;
  char closer[LONGEST_RAW_DELIMITER + 2] = ")";
  memcpy(closer + 1, quote + 1, delimiter_length);
  closer[delimiter_length + 1] = '"';
  const char *found = memmem(body, (size_t)(lexer->end - body), closer, delimiter_length + 2);
  return found ? found + delimiter_length + 2 : NULL;
}

static Token make_token(Preprocessor *pp, Lexeme lexeme, Text text) {
  uint32_t value;
  if (lexeme.kind == TOKEN_IDENTIFIER) return name_token(pp, text);
  if (lexeme.kind == TOKEN_NUMBER && is_small_integer(text.bytes, lexeme.end, &value))
    return (Token){.kind = TOKEN_SMALL_INTEGER, .value = value};
  if (lexeme.kind == TOKEN_STRAY) pp->has_strays = true;
  Token token = {.kind = lexeme.kind, .value = lexeme.is_digraph};
  return token_has_text(token) ? token_from_text(pp, lexeme.kind, text, 0) : token;
}

const char *lex_slowly(Preprocessor *pp, const Lexer *lexer, const char *at, Token *token) {
  Buffer *window = &pp->window;
  SourceLoc loc = lexer->is_quiet ? pp->outermost_use : lexer_loc(lexer, at);
  Lexeme lexeme;
  Text text;
  for (size_t size = FIRST_WINDOW_SIZE;; size *= 2) {
    bool is_whole = fill_window(window, lexer, at, size);
    lexeme = scan_any(pp, buffer_contents(window));
    text = (Text){window->bytes, (size_t)(lexeme.end - window->bytes)};
    token_check_length(pp, text.length, loc);
    if (is_whole || text.length + LONGEST_LOOKAHEAD < size) break;
  }
  const char *end = pass_characters(at, text.length);
  if (lexeme.is_raw_string) {
    end = scan_raw_string(lexer, end);
    if (!end) pp_give_up(pp, loc, "malformed or unterminated raw string");
    lexeme.kind = TOKEN_STRING;
    text = (Text){at, (size_t)(end - at)};
  }
  token_check_length(pp, text.length, loc);
  *token = make_token(pp, lexeme, text);
  return end;
}

// The lexer's fast path: the hottest loop in Vitro.
//
// It writes tokens straight into its caller's array, and keeps its state in a local record that
// the compiler turns into registers. Whatever is rare goes to lex_slowly.
#include "pp/lexer.h"
#include "pp/name_hash.h"
#include "pp/scan.h"
#include "pp/token_list.h"

typedef enum {
  BYTE_RARE,
  BYTE_WORD,
  BYTE_DIGIT,
  BYTE_SINGLE, // a punctuator that is never the start of a longer one

  BYTE_OPERATOR,
  BYTE_DOT,
  BYTE_SLASH,
  BYTE_HASH,
  BYTE_QUOTE,
  BYTE_BLANK,
  BYTE_NEWLINE,
  BYTE_BACKSLASH,
  BYTE_NUL
} ByteClass;

// clang-format off
static const uint8_t byte_classes[256] = {
    ['a' ... 'z'] = BYTE_WORD, ['A' ... 'Z'] = BYTE_WORD, ['_'] = BYTE_WORD,
    ['0' ... '9'] = BYTE_DIGIT, ['('] = BYTE_SINGLE, [')'] = BYTE_SINGLE,
    [','] = BYTE_SINGLE, [';'] = BYTE_SINGLE, ['{'] = BYTE_SINGLE, ['}'] = BYTE_SINGLE,
    ['['] = BYTE_SINGLE, [']'] = BYTE_SINGLE, ['~'] = BYTE_SINGLE, ['?'] = BYTE_SINGLE,
    ['!'] = BYTE_OPERATOR, ['%'] = BYTE_OPERATOR, ['&'] = BYTE_OPERATOR, ['*'] = BYTE_OPERATOR,
    ['+'] = BYTE_OPERATOR, ['-'] = BYTE_OPERATOR, [':'] = BYTE_OPERATOR, ['<'] = BYTE_OPERATOR,
    ['='] = BYTE_OPERATOR, ['>'] = BYTE_OPERATOR, ['^'] = BYTE_OPERATOR, ['|'] = BYTE_OPERATOR,
    ['.'] = BYTE_DOT, ['/'] = BYTE_SLASH, ['#'] = BYTE_HASH, ['"'] = BYTE_QUOTE,
    ['\''] = BYTE_QUOTE, [' '] = BYTE_BLANK, ['\t'] = BYTE_BLANK, ['\v'] = BYTE_BLANK,
    ['\f'] = BYTE_BLANK, ['\r'] = BYTE_BLANK, ['\n'] = BYTE_NEWLINE, ['\\'] = BYTE_BACKSLASH,
    [0] = BYTE_NUL};

// Which tokens a byte might make longer, in a way that only the slow path knows.
enum { JOINS_WORD = 1, JOINS_OPERATOR = 2 };
static const uint8_t joins[256] = {
    ['\\'] = JOINS_WORD | JOINS_OPERATOR, ['$'] = JOINS_WORD, ['"'] = JOINS_WORD,
    ['\''] = JOINS_WORD, [0x80 ... 0xff] = JOINS_WORD,
    [':'] = JOINS_OPERATOR, ['%'] = JOINS_OPERATOR, ['>'] = JOINS_OPERATOR};

const OperatorForms operator_forms[128] = {
    ['('] = {.alone = TOKEN_LEFT_PAREN},   [')'] = {.alone = TOKEN_RIGHT_PAREN},
    ['{'] = {.alone = TOKEN_LEFT_BRACE},   ['}'] = {.alone = TOKEN_RIGHT_BRACE},
    ['['] = {.alone = TOKEN_LEFT_BRACKET}, [']'] = {.alone = TOKEN_RIGHT_BRACKET},
    [','] = {.alone = TOKEN_COMMA},        [';'] = {.alone = TOKEN_SEMICOLON},
    ['~'] = {.alone = TOKEN_TILDE},        ['?'] = {.alone = TOKEN_QUESTION},
    [':'] = {.alone = TOKEN_COLON},        ['.'] = {.alone = TOKEN_DOT},
    ['#'] = {TOKEN_HASH, TOKEN_HASH_HASH, 0, 0},
    ['!'] = {TOKEN_BANG, 0, TOKEN_NOT_EQUAL, 0},
    ['='] = {TOKEN_ASSIGN, 0, TOKEN_EQUAL_EQUAL, 0},
    ['*'] = {TOKEN_STAR, 0, TOKEN_STAR_ASSIGN, 0},
    ['/'] = {TOKEN_SLASH, 0, TOKEN_SLASH_ASSIGN, 0},
    ['%'] = {TOKEN_PERCENT, 0, TOKEN_PERCENT_ASSIGN, 0},
    ['^'] = {TOKEN_CARET, 0, TOKEN_CARET_ASSIGN, 0},
    ['+'] = {TOKEN_PLUS, TOKEN_PLUS_PLUS, TOKEN_PLUS_ASSIGN, 0},
    ['-'] = {TOKEN_MINUS, TOKEN_MINUS_MINUS, TOKEN_MINUS_ASSIGN, 0},
    ['&'] = {TOKEN_AMPERSAND, TOKEN_AND_AND, TOKEN_AMPERSAND_ASSIGN, 0},
    ['|'] = {TOKEN_BAR, TOKEN_OR_OR, TOKEN_BAR_ASSIGN, 0},
    ['<'] = {TOKEN_LESS, TOKEN_SHIFT_LEFT, TOKEN_LESS_EQUAL, TOKEN_SHIFT_LEFT_ASSIGN},
    ['>'] = {TOKEN_GREATER, TOKEN_SHIFT_RIGHT, TOKEN_GREATER_EQUAL, TOKEN_SHIFT_RIGHT_ASSIGN}};
// clang-format on

// The processor fetches text ahead by itself, but only to the end of a page.
enum { PREFETCH_DISTANCE = 512 };

static const uint64_t space_bit = (uint64_t)1 << SPACE_SHIFT;

typedef struct {
  Preprocessor *pp;
  Lexer *lexer;
  const char *at;
  Token *out;
  const Token *line_first; // equals `out` while no token is on this line
  uint64_t space;          // space_bit, or zero
  unsigned mode;
} Scan;

static ALWAYS_INLINE Stop emit_bits(Scan *scan, uint64_t bits, const char *end) {
  store64(scan->out++, bits | scan->space | lexer_loc(scan->lexer, scan->at));
  scan->space = 0;
  scan->at = end;
  return STOP_NONE;
}

static ALWAYS_INLINE Stop emit(Scan *scan, TokenKind kind, uint64_t value, const char *end) {
  return emit_bits(scan, (uint64_t)kind << KIND_SHIFT | value << VALUE_SHIFT, end);
}

static ALWAYS_INLINE Stop pass_blank(Scan *scan, const char *end) {
  scan->space = space_bit;
  scan->at = end;
  return STOP_NONE;
}

// A token that does not count as the first of its line.
static ALWAYS_INLINE void emit_aside(Scan *scan, Token token) {
  if (scan->line_first == scan->out) scan->line_first++;
  *scan->out++ = token;
}

static NOINLINE void report_poison(Preprocessor *pp, Token token) {
  diag_error(pp->diag, token.loc, "attempt to use poisoned \"%s\"", pp_name(pp, token)->name);
}

static ALWAYS_INLINE Stop emit_name(Scan *scan, uint32_t index, const char *end) {
  const IdentifierTable *table = &scan->pp->identifiers;
  unsigned flags = table->flags[index] & scan->mode;
  emit_bits(scan, load64(&table->all.items[index]->token), end);
  if (LIKELY(!flags)) return STOP_NONE;
  if (UNLIKELY(flags & NAME_IS_POISONED)) report_poison(scan->pp, scan->out[-1]);
  return flags & NAME_IS_ACTIVE ? STOP_MACRO : STOP_NONE;
}

static ALWAYS_INLINE Stop start_directive(Scan *scan, const char *end) {
  scan->lexer->hash = scan->at;
  scan->at = end;
  scan->line_first = NULL;
  return STOP_DIRECTIVE;
}

static ALWAYS_INLINE Stop lex_rare(Scan *scan) {
  Token *token = scan->out;
  const char *end = lex_slowly(scan->pp, scan->lexer, scan->at, token);
  if (token->kind == TOKEN_HASH && scan->line_first == token) return start_directive(scan, end);
  if (token_is_word(*token))
    return emit_name(scan, identifier_index(&scan->pp->identifiers, *token), end);
  return emit_bits(scan, load64(token), end);
}

static ALWAYS_INLINE Stop lex_word(Scan *scan) {
  IdentifierTable *table = &scan->pp->identifiers;
  SimdMask ends = word_ends(scan->at);
  const char *end = LIKELY(ends) ? scan->at + simd_first(ends) : scan_word(scan->at + SIMD_WIDTH);
  Text text = {scan->at, (size_t)(end - scan->at)};
  if (UNLIKELY(joins[(uint8_t)*end] & JOINS_WORD)) return lex_rare(scan);
  if (LIKELY(ends)) return emit_name(scan, identifier_intern_short(table, text), end);
  if (UNLIKELY(text.length > LIMIT_TOKEN_LENGTH)) return lex_rare(scan);
  return emit_name(scan, identifier_intern_padded(table, text), end);
}

static ALWAYS_INLINE Stop emit_literal(Scan *scan, TokenKind kind, const char *end) {
  size_t length = (size_t)(end - scan->at);
  if (UNLIKELY(length > LONGEST_LITERAL_IN_PLACE)) return lex_rare(scan);
  return emit(scan, kind, length * 2, end);
}

static ALWAYS_INLINE Stop lex_number(Scan *scan) {
  const char *end = scan_number(scan->at + 1);
  uint32_t value;
  if (UNLIKELY(joins[(uint8_t)*end] & JOINS_WORD)) return lex_rare(scan);
  if (is_small_integer(scan->at, end, &value)) return emit(scan, TOKEN_SMALL_INTEGER, value, end);
  return emit_literal(scan, TOKEN_NUMBER, end);
}

static ALWAYS_INLINE Stop lex_quoted(Scan *scan) {
  char quote = *scan->at;
  const char *end = scan_quoted(scan->at + 1, quote);
  if (UNLIKELY(*end != quote)) return lex_rare(scan);
  return emit_literal(scan, quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER, end + 1);
}

static ALWAYS_INLINE Stop lex_operator(Scan *scan) {
  TokenKind kind;
  const char *end = scan_operator(scan->at, &kind);
  if (UNLIKELY(joins[(uint8_t)*end] & JOINS_OPERATOR)) return lex_rare(scan);
  return emit(scan, kind, 0, end);
}

static ALWAYS_INLINE Stop lex_dot(Scan *scan) {
  char next = scan->at[1];
  if (UNLIKELY(next == '.' || next == '\\' || is_digit(next))) return lex_rare(scan);
  return emit(scan, TOKEN_DOT, 0, scan->at + 1);
}

static ALWAYS_INLINE Stop lex_hash(Scan *scan) {
  if (scan->line_first != scan->out || scan->at[1] == '#' || scan->at[1] == '\\')
    return lex_operator(scan);
  return start_directive(scan, scan->at + 1);
}

static ALWAYS_INLINE Stop lex_single(Scan *scan, uint8_t byte) {
  static const int8_t paren_changes[128] = {['('] = 1, [')'] = -1};
  emit(scan, operator_forms[byte].alone, 0, scan->at + 1);
  scan->lexer->open_parens += paren_changes[byte];
  return scan->lexer->open_parens ? STOP_NONE : STOP_CLOSED;
}

// C89 has no line comments, but only "//*" can be valid there and mean something else.
static bool starts_line_comment(Preprocessor *pp, const Lexer *lexer, const char *second_slash,
                                unsigned mode) {
  if (LIKELY(pp->dialect.standard >= STANDARD_C99) || pp->input == PP_INPUT_ASSEMBLY) return true;
  if (lexer->is_quiet || pp_frame(pp)->is_system) return true;
  SourceLoc loc = lexer_loc(lexer, second_slash - 1);
  const char *message = "C++ style comments are not allowed in ISO C90";
  if (pp->dialect.is_strict && second_slash[1] == '*') return false;
  if (mode & LEX_ONE_LINE) return true;
  if (pp->dialect.is_strict) {
    diag_error(pp->diag, loc, "%s", message);
  } else {
    diag_pedantic(pp->diag, WARN_PEDANTIC, loc, "%s", message);
  }
  return true;
}

static NOINLINE Token token_for_comment(Preprocessor *pp, Text text, SourceLoc loc, unsigned mode) {
  if (mode & LEX_KEEPS_COMMENTS) return token_from_text(pp, TOKEN_COMMENT, text, loc);
  return (Token){.kind = TOKEN_LINE_START, .value = LINE_MAY_DIFFER};
}

static ALWAYS_INLINE Stop lex_slash(Scan *scan) {
  const char *second = skip_splices(scan->at + 1);
  const char *end;
  if (*second == '*') {
    end = skip_block_comment(scan->pp, scan->lexer, second + 1);
  } else if (*second == '/' && starts_line_comment(scan->pp, scan->lexer, second, scan->mode)) {
    end = skip_line_comment(scan->pp, scan->lexer, second + 1);
  } else {
    return lex_operator(scan);
  }
  if (UNLIKELY(scan->mode & LEX_MARKS_LINES)) {
    Text text = {scan->at, (size_t)(end - scan->at)};
    Token token = token_for_comment(scan->pp, text, lexer_loc(scan->lexer, scan->at), scan->mode);
    token.has_space = scan->space != 0;
    emit_aside(scan, token);
  }
  return pass_blank(scan, end);
}

static ALWAYS_INLINE Stop lex_newline(Scan *scan) {
  if (UNLIKELY(scan->mode & (LEX_ONE_LINE | LEX_MARKS_LINES))) {
    if (scan->mode & LEX_ONE_LINE) return STOP_END;
    *scan->out++ = (Token){.kind = TOKEN_LINE_START, .value = LINE_IS_NEW};
  }
  scan->line_first = scan->out;
  __builtin_prefetch(scan->at + PREFETCH_DISTANCE);
  return pass_blank(scan, skip_indentation(scan->at + 1));
}

static ALWAYS_INLINE Stop lex_backslash(Scan *scan) {
  const char *end = skip_splices(scan->at);
  if (end == scan->at) return lex_rare(scan);
  if (scan->mode & LEX_MARKS_LINES)
    emit_aside(scan, (Token){.kind = TOKEN_LINE_START, .value = LINE_MAY_DIFFER});
  scan->at = end;
  return STOP_NONE;
}

static NOINLINE const char *skip_nuls(Preprocessor *pp, const Lexer *lexer, const char *at) {
  if (!lexer->is_quiet) diag_warning(pp->diag, lexer_loc(lexer, at), "null character ignored");
  while (at < lexer->end && !*at) at++;
  return at;
}

static ALWAYS_INLINE Stop lex_nul(Scan *scan) {
  if (scan->at >= scan->lexer->end) return STOP_END;
  return pass_blank(scan, skip_nuls(scan->pp, scan->lexer, scan->at));
}

// Passes one token or one piece of white space, and writes at most one token.
static ALWAYS_INLINE Stop lex_next(Scan *scan) {
  if (*scan->at == ' ') pass_blank(scan, scan->at + 1);
  uint8_t first = (uint8_t)*scan->at;
  ByteClass class = byte_classes[first];
  if (class == BYTE_SINGLE) return lex_single(scan, first);
  if (class == BYTE_WORD) return lex_word(scan);
  if (class == BYTE_NEWLINE) return lex_newline(scan);
  // clang-format off
  switch (class) {
  case BYTE_OPERATOR:  return lex_operator(scan);
  case BYTE_DIGIT:     return lex_number(scan);
  case BYTE_DOT:       return lex_dot(scan);
  case BYTE_SLASH:     return lex_slash(scan);
  case BYTE_HASH:      return lex_hash(scan);
  case BYTE_QUOTE:     return lex_quoted(scan);
  case BYTE_BLANK:     return pass_blank(scan, skip_indentation(scan->at + 1));
  case BYTE_BACKSLASH: return lex_backslash(scan);
  case BYTE_NUL:       return lex_nul(scan);
  default:             return lex_rare(scan);
  }
  // clang-format on
}

Token *lex_tokens(Preprocessor *pp, Lexer *lexer, Token *out, const Token *limit, unsigned mode) {
  Scan scan = {.pp = pp,
               .lexer = lexer,
               .at = lexer->cursor,
               .out = out,
               .line_first = lexer->at_line_start ? out : NULL,
               .space = lexer->has_space ? space_bit : 0,
               .mode = mode};
  Stop stop = STOP_NONE;
  while (!stop) stop = LIKELY(scan.out < limit) ? lex_next(&scan) : STOP_FULL;
  lexer->stop = stop;
  lexer->cursor = scan.at;
  lexer->at_line_start = scan.line_first == scan.out;
  lexer->has_space = scan.space;
  return scan.out;
}

// What a directive starts with is nearly always a plain word, for which the loop is not needed.
Token lex_one(Preprocessor *pp, unsigned mode) {
  Lexer *lexer = &pp->lexer;
  Token token;
  Scan scan = {pp, lexer, skip_indentation(lexer->cursor), &token, .mode = mode};
  if (LIKELY(byte_classes[(uint8_t)*scan.at] == BYTE_WORD)) {
    lex_word(&scan);
    lexer->cursor = scan.at;
    lexer->has_space = false;
    return token;
  }
  if (lex_tokens(pp, lexer, &token, &token + 1, mode | LEX_ONE_LINE) != &token) return token;
  return (Token){.loc = lexer_loc(lexer, lexer->cursor), .kind = TOKEN_END};
}

bool lex_next_directive(Lexer *lexer) {
  const char *at = lexer->cursor;
  if (*at != '\n') return false;
  while (*at == '\n') at++;
  if (at[0] != '#' || at[1] == '#' || at[1] == '\\') return false;
  lexer->hash = at;
  lexer->cursor = at + 1;
  lexer->at_line_start = false;
  return true;
}

TokenList *lex_line(Preprocessor *pp, Lexer *lexer, unsigned mode) {
  TokenList *list = list_borrow(pp);
  do {
    Token *out = list_room(list);
    out = lex_tokens(pp, lexer, out, list->items + list->capacity, mode | LEX_ONE_LINE);
    list->count = (uint32_t)(out - list->items);
  } while (lexer->stop != STOP_END && lexer->stop != STOP_CLOSED);
  return list;
}

TokenList *lex_made_text(Preprocessor *pp, SourceLoc loc) {
  memset(buffer_reserve(&pp->text, FILE_PADDING), 0, FILE_PADDING);
  Lexer lexer = lexer_for(buffer_contents(&pp->text), 0);
  lexer.is_quiet = true;
  TokenList *list = lex_line(pp, &lexer, 0);
  for (Token *token = list->items; token < list->items + list->count; token++) {
    if (token_has_text(*token) && !(token->value & LITERAL_IS_INTERNED)) {
      Text text = {pp->text.bytes + token->loc, token->value / 2};
      token->value = token_from_text(pp, token->kind, text, loc).value;
    }
    token->loc = loc;
  }
  return list;
}

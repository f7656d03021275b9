// Passing over text without making tokens: comments, the bodies of macros, and false groups.
//
// Each loop looks at sixteen bytes at a time for the few that matter, and looks behind one that it
// finds to see whether a line splice changes its meaning.
#include "pp/lexer.h"
#include "pp/scan.h"

// If the newline belongs to a splice, returns the backslash; else NULL. Looks back to `start`.
static inline const char *splice_before(const char *newline, const char *start) {
  while (newline > start && is_blank(newline[-1])) newline--;
  return newline > start && newline[-1] == '\\' ? newline - 1 : NULL;
}

static bool follows_star(const char *slash, const char *body) {
  while (slash && slash > body && slash[-1] == '\n') slash = splice_before(slash - 1, body);
  return slash && slash > body && slash[-1] == '*';
}

// Returns NULL if the comment is not closed. Sets `*opener` to a "/*" inside it.
static inline const char *block_comment_end(const char *body, const char *end,
                                            const char **opener) {
  for (const char *at = body; at < end; at += SIMD_STRIDE) {
    for (SimdMask slashes = simd_find(at, '/'); slashes; slashes &= slashes - 1) {
      const char *slash = at + simd_first(slashes);
      if (LIKELY(slash[-1] == '*' && slash > body) || follows_star(slash, body)) return slash + 1;
      if (slash[1] == '*' && slash[2] != '/') *opener = slash;
    }
  }
  return NULL;
}

const char *skip_block_comment(Preprocessor *pp, const Lexer *lexer, const char *body) {
  const char *opener = NULL;
  const char *end = block_comment_end(body, lexer->end, &opener);
  if (LIKELY(end && !opener) || lexer->is_quiet) return end ? end : lexer->end;
  if (!end) pp_give_up(pp, lexer_loc(lexer, body - strlen("/*")), "unterminated comment");
  diag_warn(pp->diag, WARN_COMMENT, lexer_loc(lexer, opener), "\"/*\" within comment");
  return end;
}

// Sets `*splice` to a backslash that carries the comment on to another line.
static inline const char *line_comment_end(const Lexer *lexer, const char *body,
                                           const char **splice) {
  for (const char *at = body; at < lexer->end; at += SIMD_WIDTH) {
    for (SimdMask ends = simd_mask(simd_load(at) == '\n'); ends; ends &= ends - 1) {
      const char *newline = at + simd_first(ends);
      const char *backslash = splice_before(newline, body);
      if (!backslash) return newline;
      *splice = backslash;
    }
  }
  return lexer->end;
}

const char *skip_line_comment(Preprocessor *pp, const Lexer *lexer, const char *body) {
  const char *splice = NULL;
  const char *end = line_comment_end(lexer, body, &splice);
  if (UNLIKELY(splice) && !lexer->is_quiet)
    diag_warn(pp->diag, WARN_COMMENT, lexer_loc(lexer, body - strlen("//")), "multi-line comment");
  return end;
}

const char *skip_blanks(const Lexer *lexer, const char *at) {
  for (;;) {
    at = skip_splices(at);
    if (is_blank(*at) || *at == '\n') {
      at++;
      continue;
    }
    if (*at != '/') return at;
    const char *second = skip_splices(at + 1);
    const char *oddity;
    const char *end = *second == '*'   ? block_comment_end(second + 1, lexer->end, &oddity)
                      : *second == '/' ? line_comment_end(lexer, second + 1, &oddity)
                                       : NULL;
    if (!end) return at;
    at = end;
  }
}

// A quote that is not closed hides the rest of its line.
static const char *skip_quoted(const Lexer *lexer, const char *at) {
  char quote = *at;
  bool is_escaped = false;
  for (at = skip_splices(at + 1); at < lexer->end && *at != '\n'; at = skip_splices(at + 1)) {
    if (*at == quote && !is_escaped) return at + 1;
    is_escaped = !is_escaped && *at == '\\';
  }
  return at;
}

static bool is_digit_separator(const Preprocessor *pp, const char *quote, const char *start) {
  if (pp->dialect.standard < STANDARD_C23 || *quote != '\'' || !is_word_byte(quote[1]))
    return false;
  const char *word = quote;
  while (word > start && is_word_byte(word[-1])) word--;
  return is_digit(*word) || (word < quote && word > start && word[-1] == '\'');
}

// `at` is at a slash or a quote. Passes the comment or literal that it starts, if any.
static const char *skip_enclosed(Preprocessor *pp, const char *at, const char *start) {
  const Lexer *lexer = &pp->lexer;
  if (*at != '/') {
    if (is_digit_separator(pp, at, start)) return at + 1;
    const char *end = scan_quoted(at + 1, *at);
    return *end == *at ? end + 1 : skip_quoted(lexer, at);
  }
  const char *second = skip_splices(at + 1);
  if (*second == '*') return skip_block_comment(pp, lexer, second + 1);
  return *second == '/' ? skip_line_comment(pp, lexer, second + 1) : at + 1;
}

// Where a comment, a literal or a directive may start. The range also has '$' and '&'.
static inline Bytes16 openers_in(Bytes16 bytes) {
  return simd_in_range(bytes, '"', '\'') | (bytes == '/');
}

static bool opens_enclosure(char c) { return c == '/' || c == '"' || c == '\''; }

const char *skip_line(Preprocessor *pp, const char *at, bool *may_have_hash) {
  const char *start = at;
  while (at < pp->lexer.end) {
    Bytes16 bytes = simd_load(at);
    SimdMask stops = simd_mask(openers_in(bytes) | (bytes == '\n'));
    if (!stops) {
      at += SIMD_WIDTH;
      continue;
    }
    at += simd_first(stops);
    if (*at == '\n' && !splice_before(at, start)) return at;
    *may_have_hash |= *at == '#' || *at == '%';
    at = opens_enclosure(*at) ? skip_enclosed(pp, at, start) : at + 1;
  }
  return pp->lexer.end;
}

// Whether only white space is between the start of the line and `at`. `blank_end` is the end of a
// comment of which that is true.
static inline bool starts_line(const char *at, const char *start, const char *blank_end) {
  for (;;) {
    while (at > start && at != blank_end && is_blank(at[-1])) at--;
    if (at == blank_end) return true;
    if (at == start || at[-1] != '\n') return false;
    at = splice_before(at - 1, start);
    if (!at) return true;
  }
}

// Returns the end of the '#' or "%:" at `at`, or NULL if neither is there.
static const char *hash_end(const char *at) {
  if (*at == '#') return at[1] == '#' ? NULL : at + 1;
  return *at == '%' && at[1] == ':' ? at + 2 : NULL;
}

bool skip_to_directive(Preprocessor *pp) {
  Lexer *lexer = &pp->lexer;
  const char *start = lexer->cursor;
  const char *blank_end = NULL;
  for (const char *at = start; at < lexer->end;) {
    SimdMask stops = simd_mask(openers_in(simd_load(at)));
    if (!stops) {
      at += SIMD_WIDTH;
      continue;
    }
    at += simd_first(stops);
    if (opens_enclosure(*at)) {
      const char *end = skip_enclosed(pp, at, start);
      if (*at == '/' && end > at + 1 && *end != '\n' && starts_line(at, start, blank_end))
        blank_end = end;
      at = end;
    } else if (hash_end(at) && starts_line(at, start, blank_end)) {
      lexer->hash = at;
      lexer->cursor = hash_end(at);
      return true;
    } else {
      at++;
    }
  }
  lexer->cursor = lexer->end;
  return false;
}

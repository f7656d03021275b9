// Reading the small things: comments, names and strings. And saying what is wrong with them.
#include "asm/assembler.h"
#include "base/lookalike.h"
#include "base/utf8.h"

enum { LONGEST_QUOTED_LINE = 200, LONGEST_QUOTED_WORD = 40 };

// Text with no place in a file is quoted, since the caret cannot show it.
static void quote_statement(Assembler *as) {
  if (as->input->is_mapped) return;
  const char *end = as->statement;
  while (*end != '\n' && end - as->statement < LONGEST_QUOTED_LINE) end++;
  diag_note(as->diag, as->input->loc, "in %s: %.*s", as->input->origin, (int)(end - as->statement),
            as->statement);
}

void asm_fail(Assembler *as, const char *where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_report(as->diag, SEVERITY_ERROR, 0, asm_loc(as, where), format, arguments);
  va_end(arguments);
  quote_statement(as);
  as->error_count++;
  _longjmp(as->input->recovery, 1);
}

void asm_warn(Assembler *as, const char *where, const char *format, ...) {
  bool is_error = as->options->warnings_are_errors;
  if ((as->options->hides_warnings && !is_error) || as->warning_count == ASM_MOST_WARNINGS) return;
  as->warning_count++;
  va_list arguments;
  va_start(arguments, format);
  diag_report(as->diag, is_error ? SEVERITY_ERROR : SEVERITY_WARNING, 0, asm_loc(as, where), format,
              arguments);
  va_end(arguments);
  quote_statement(as);
}

void asm_fail_expecting(Assembler *as, const char *what) {
  Text word = asm_peek_word(as);
  if (asm_at_end(as)) asm_fail(as, as->at, "expected %s at the end of the statement", what);
  if ((uint8_t)*as->at < ' ' || *as->at == '\x7f')
    asm_fail(as, as->at, "expected %s, not the byte 0x%02x", what, *as->at);
  int length = (int)MIN(MAX(word.length, 1), LONGEST_QUOTED_WORD);
  asm_fail(as, as->at, "expected %s, not '%.*s'", what, length, as->at);
}

static void check_lookalikes(Assembler *as, Text text) {
  for (size_t at = 0; at < text.length; at++) {
    uint32_t code;
    if (!utf8_decode(text_after(text, at), &code)) continue;
    Lookalike lookalike = lookalike_of(code);
    if (lookalike.name)
      asm_fail(as, text.bytes + at, "stray %s (U+%04X); %s", lookalike.name, code,
               lookalike.advice);
  }
}

static const char *skip_block_comment(Assembler *as, const char *start) {
  const char *body = start + 2;
  const char *end = as->input->end;
  const char *close = body < end ? memmem(body, (size_t)(end - body), "*/", 2) : NULL;
  if (close) return close + 2;
  as->has_stopped = true;
  asm_fail(as, start, "this comment has no end");
}

void asm_skip_comments(Assembler *as) {
  const char *at = as->at;
  for (;;) {
    if (asm_is_blank(*at) || *at == '\r' || *at == '\f') {
      at++;
    } else if (at[0] == '/' && at[1] == '*') {
      const char *end = skip_block_comment(as, at);
      const char *newline = memchr(at, '\n', (size_t)(end - at));
      if (newline) {
        as->at = as->input->comment_newline = newline;
        as->input->comment_end = end;
        return;
      }
      at = end;
    } else {
      break;
    }
  }
  as->at =
      (*at == '#' && !as->is_aarch64) || (at[0] == '/' && at[1] == '/') ? asm_line_end(at) : at;
}

void asm_expect(Assembler *as, char c) {
  if (!asm_accept(as, c)) asm_fail_expecting(as, (char[]){'\'', c, '\'', '\0'});
}

bool asm_accept_word(Assembler *as, const char *word) {
  if ((*as->at | ' ') != (*word | ' ')) return false;
  Text next = asm_peek_word(as);
  if (!obj_is_word(next, word)) return false;
  asm_move_past(as, next);
  return true;
}

Text asm_peek_foreign_word(Assembler *as) {
  Text word = {as->at, 0};
  while (obj_continues_name(word.bytes[word.length])) word.length++;
  check_lookalikes(as, word);
  return word;
}

Text asm_name(Assembler *as) {
  const char *start = as->at;
  if (*start != '"') {
    if (is_digit(*start)) asm_fail_expecting(as, "a name");
    return asm_word(as, "a name");
  }
  Text name = asm_string(as);
  if (!name.length || strlen(name.bytes) != name.length)
    asm_fail(as, start, "a name cannot be empty or hold a NUL");
  return name;
}

char asm_escape(const char **cursor) {
  static const char letters[] = "bfnrtv";
  const char *at = *cursor;
  unsigned value = 0;
  if (is_digit(*at)) {
    for (int i = 0; i < 3 && is_digit(*at); i++) value = value * 8 + digit_value(*at++);
  } else if ((*at | ' ') == 'x') {
    for (at++; digit_value(*at) < 16; at++) value = value * 16 + digit_value(*at);
  } else if (*at != '\n') {
    const char *letter = memchr(letters, *at, sizeof letters - 1);
    value = (uint8_t)(letter ? "\b\f\n\r\t\v"[letter - letters] : *at);
    at++;
  }
  *cursor = at;
  return (char)value;
}

void asm_string_into(Assembler *as, Buffer *out) {
  if (*as->at != '"') asm_fail_expecting(as, "a string in double quotes");
  const char *at = as->at + 1;
  for (;;) {
    const char *run = at;
    while (*at != '"' && *at != '\\' && *at != '\n') at++;
    buffer_append(out, run, (size_t)(at - run));
    if (*at == '\n') asm_fail(as, as->at, "this string has no closing quote");
    if (*at++ == '"') break;
    buffer_byte(out, asm_escape(&at));
  }
  asm_move_to(as, at);
}

Text asm_string(Assembler *as) {
  as->scratch.length = 0;
  asm_string_into(as, &as->scratch);
  buffer_terminated(&as->scratch);
  return buffer_contents(&as->scratch);
}

const char *asm_skip_quoted(const char *at) {
  char quote = *at++;
  do {
    if (*at == '\n') return at;
    if (*at == '"' && quote == '"') return at + 1;
    at += at[0] == '\\' && at[1] != '\n' ? 2 : 1;
  } while (quote == '"');
  return at + (*at == '\'');
}

void asm_skip_statement(Assembler *as) {
  while (!asm_at_end(as)) {
    bool is_quote = *as->at == '"' || *as->at == '\'';
    asm_move_to(as, is_quote ? asm_skip_quoted(as->at) : as->at + 1);
  }
}

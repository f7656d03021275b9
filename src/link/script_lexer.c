// The words and marks of linker scripts, version scripts and dynamic lists.
#include <ctype.h>
#include <fnmatch.h>

#include "base/lookalike.h"
#include "base/utf8.h"
#include "link/script.h"

enum { LONGEST_QUOTE = 40 };

ScriptLexer script_start(Link *link, const char *path, Text text) {
  text = text_without_byte_order_mark(text);
  return (ScriptLexer){link, path, text.bytes, text.bytes + text.length, .line = 1};
}

void script_stop(ScriptLexer *lexer) {
  lexer->has_failed = true;
  lexer->cursor = lexer->end;
}

void script_error(ScriptLexer *lexer, const char *format, ...) {
  if (lexer->has_failed) return;
  Buffer message = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&message, format, arguments);
  va_end(arguments);
  link_error(lexer->link, "%s:%u: %s", lexer->path, lexer->line, buffer_terminated(&message));
  buffer_free(&message);
  script_stop(lexer);
}

static Text rest(const ScriptLexer *lexer) {
  return (Text){lexer->cursor, (size_t)(lexer->end - lexer->cursor)};
}

static void advance_to(ScriptLexer *lexer, const char *end) {
  for (; lexer->cursor < end; lexer->cursor++) lexer->line += *lexer->cursor == '\n';
}

static void skip_space(ScriptLexer *lexer) {
  while (lexer->cursor < lexer->end) {
    Text text = rest(lexer);
    const char *end = text.bytes + 1;
    if (*text.bytes == '#') {
      end = memchr(text.bytes, '\n', text.length);
      if (!end) end = lexer->end;
    } else if (*text.bytes == '/' && text_starts_with(text, "/*")) {
      end = memmem(text.bytes + 2, text.length - 2, "*/", 2);
      if (!end) script_error(lexer, "the comment has no end");
      end = end ? end + 2 : lexer->end;
    } else if (!isspace((unsigned char)*text.bytes)) {
      return;
    }
    advance_to(lexer, end);
  }
}

bool script_at_end(ScriptLexer *lexer) {
  skip_space(lexer);
  return lexer->cursor == lexer->end;
}

static bool is_word_byte(unsigned char byte, WordKind kind) {
  if (isalnum(byte) || byte == '_' || byte == '.' || byte == '$' || byte >= 0x80) return true;
  if (kind == WORDS_OF_EXPRESSION || !isgraph(byte) || strchr("(){},;\"", byte)) return false;
  return byte != ':' || kind == WORDS_OF_PATHS;
}

// A blank or invisible character would become part of a name without anyone seeing it.
static bool refuses_blank(ScriptLexer *lexer, const char *at) {
  uint32_t code = 0;
  utf8_decode((Text){at, (size_t)(lexer->end - at)}, &code);
  Lookalike lookalike = lookalike_of(code);
  if (!lookalike.name || (lookalike.meant && lookalike.meant != ' ')) return false;
  script_error(lexer, "stray %s; %s", lookalike.name, lookalike.advice);
  return true;
}

static Text next_word(ScriptLexer *lexer, WordKind kind) {
  skip_space(lexer);
  const char *end = lexer->cursor;
  while (end < lexer->end) {
    bool is_scope =
        kind == WORDS_OF_VERSIONS && end + 1 < lexer->end && end[0] == ':' && end[1] == ':';
    if (!is_scope && !is_word_byte((unsigned char)*end, kind)) break;
    if ((unsigned char)*end >= 0x80 && kind != WORDS_OF_PATHS && refuses_blank(lexer, end))
      return rest(lexer);
    end += 1 + is_scope;
  }
  return (Text){lexer->cursor, (size_t)(end - lexer->cursor)};
}

void script_unexpected(ScriptLexer *lexer, const char *wanted) {
  Text found = next_word(lexer, WORDS_OF_SECTIONS);
  if (script_at_end(lexer)) {
    script_error(lexer, "expected %s, but the text ends", wanted);
    return;
  }
  found.length = MAX(MIN(found.length, LONGEST_QUOTE), 1);
  script_error(lexer, "expected %s, not '%.*s'", wanted, TEXT_ARGS(found));
}

bool script_sees(ScriptLexer *lexer, const char *mark) {
  skip_space(lexer);
  return text_starts_with(rest(lexer), mark);
}

bool script_accept(ScriptLexer *lexer, const char *mark) {
  if (!script_sees(lexer, mark)) return false;
  lexer->cursor += strlen(mark);
  return true;
}

void script_expect(ScriptLexer *lexer, const char *mark) {
  if (!script_accept(lexer, mark))
    script_unexpected(lexer, arena_format(lexer->link->arena, "'%s'", mark));
}

bool script_closes(ScriptLexer *lexer, const char *mark) {
  if (!script_at_end(lexer)) return mark && script_accept(lexer, mark);
  if (mark) script_expect(lexer, mark);
  return true;
}

bool script_accept_word(ScriptLexer *lexer, const char *word) {
  if (!script_sees(lexer, word) || !text_is(next_word(lexer, WORDS_OF_EXPRESSION), word))
    return false;
  lexer->cursor += strlen(word);
  return true;
}

bool script_accept_call(ScriptLexer *lexer, const char *word) {
  if (!script_sees(lexer, word)) return false;
  ScriptLexer before = *lexer;
  if (script_accept_word(lexer, word) && script_accept(lexer, "(")) return true;
  if (!lexer->has_failed) *lexer = before;
  return false;
}

bool script_sees_word(ScriptLexer *lexer, WordKind kind) {
  return script_sees(lexer, "\"") || next_word(lexer, kind).length;
}

const char *script_word(ScriptLexer *lexer, WordKind kind) {
  lexer->was_quoted = script_accept(lexer, "\"");
  Text word = lexer->was_quoted ? rest(lexer) : next_word(lexer, kind);
  if (lexer->was_quoted) {
    const char *end = memchr(word.bytes, '"', word.length);
    if (!end) {
      script_error(lexer, "the string has no closing quote");
      return "";
    }
    word.length = (size_t)(end - word.bytes);
  } else if (!word.length) {
    script_unexpected(lexer, "a name");
    return "";
  }
  advance_to(lexer, word.bytes + word.length + lexer->was_quoted);
  return arena_string(lexer->link->arena, word.bytes, word.length);
}

// Most patterns are a name, perhaps with a star at its end, and most names differ from it early.
bool glob_matches(const char *pattern, const char *name) {
  for (; *pattern != '*' && *pattern != '?' && *pattern != '[' && *pattern != '\\';
       pattern++, name++) {
    if (*pattern != *name) return false;
    if (!*name) return true;
  }
  return strcmp(pattern, "*") == 0 || fnmatch(pattern, name, 0) == 0;
}

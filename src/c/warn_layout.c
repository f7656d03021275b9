// Warnings that read the source text itself: its indentation and its comments.
#include "c/warn.h"

// The line that holds `offset` starts here.
static size_t line_start(Text text, size_t offset) {
  const char *newline = memrchr(text.bytes, '\n', offset);
  return newline ? (size_t)(newline + 1 - text.bytes) : 0;
}

static Text indentation_at(Text text, size_t offset) {
  const char *start = text.bytes + line_start(text, offset);
  return (Text){start, strspn(start, " \t")};
}

static bool starts_line(Text text, size_t offset) {
  while (offset && (text.bytes[offset - 1] == ' ' || text.bytes[offset - 1] == '\t')) offset--;
  return !offset || text.bytes[offset - 1] == '\n';
}

void warn_indentation(Parser *parser, Token guard, SourceLoc body) {
  enum { LONGEST_STATEMENT = 1000 };
  SourceLoc next = here(parser);
  SourceLoc last = parser->tokens.next[-1].loc;
  unsigned kind = peek(parser);
  if (!token_is_word(*parser->tokens.next) || kind == KEYWORD_ELSE || kind == KEYWORD_CASE ||
      peek_at(parser, 1) == TOKEN_COLON || peek_at(parser, -1) != TOKEN_SEMICOLON)
    return;
  if (source_is_in_macro(next) || guard.loc > body || body >= last || last > next ||
      next - guard.loc > LONGEST_STATEMENT)
    return;
  size_t offset;
  Text text = source_text(parser->diag->map, next, &offset);
  if (offset < next - guard.loc) return;
  size_t body_offset = offset - (next - body);
  size_t last_offset = offset - (next - last);
  if (!starts_line(text, offset) || !starts_line(text, body_offset)) return;
  // Only the very next line counts, with no directive or blank line between.
  if (line_start(text, line_start(text, offset) - 1) != line_start(text, last_offset)) return;
  Text outer = indentation_at(text, offset - (next - guard.loc));
  Text inner = indentation_at(text, body_offset);
  if (!text_equal(inner, indentation_at(text, offset)) || inner.length <= outer.length ||
      memcmp(inner.bytes, outer.bytes, outer.length) != 0 ||
      !starts_line(text, offset - (next - guard.loc)))
    return;
  const char *keyword = identifier_of(parser->identifiers, guard)->name;
  report_warning(parser, WARN_MISLEADING_INDENTATION, guard.loc,
                 "this '%s' clause does not guard...", keyword);
  report_note(parser, next,
              "...this statement, but the latter is misleadingly indented as if it "
              "were guarded by the '%s'",
              keyword);
}

// gcc accepts a comment such as "fall through" or "no break", and so does any like it here.
bool follows_fallthrough_comment(Parser *parser) {
  enum { LONGEST_GAP = 4000 };
  SourceLoc loc = here(parser);
  if (source_is_in_macro(loc)) return true;
  size_t gap = MIN(loc - parser->tokens.next[-1].loc, LONGEST_GAP);
  size_t offset;
  Text text = source_text(parser->diag->map, loc, &offset);
  for (size_t i = offset - MIN(offset, gap); i + 4 <= offset; i++)
    if (strncasecmp(text.bytes + i, "fall", 4) == 0 || strncasecmp(text.bytes + i, "no b", 4) == 0)
      return true;
  return false;
}

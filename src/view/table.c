#include "view/table.h"

#include "base/utf8.h"

enum {
  GAP = 2,
  MOST_COLUMNS = 12,
  NARROWEST_PROSE = 16,
  LONGEST_KEPT_WORD = 40,
  CONTINUATION_INDENT = 4
};

static bool is_plain(char character) { return character >= ' ' && character <= '~'; }

static void append_ascii(Buffer *out, Text text) {
  while (text.length) {
    uint32_t code;
    unsigned length = utf8_decode(text, &code);
    if (is_plain(*text.bytes)) {
      buffer_byte(out, *text.bytes);
    } else if (length > 1) {
      buffer_format(out, code > UINT16_MAX ? "\\U%08x" : "\\u%04x", code);
    } else {
      buffer_format(out, "\\x%02x", (uint8_t)*text.bytes);
    }
    length = MAX(length, 1);
    text = text_after(text, length);
  }
}

const char *as_ascii(Arena *arena, const char *string) {
  const char *rest = string;
  while (is_plain(*rest)) rest++;
  if (!*rest) return string;
  Buffer ascii = {0};
  append_ascii(&ascii, text_of(string));
  string = arena_string(arena, ascii.bytes, ascii.length);
  buffer_free(&ascii);
  return string;
}

// Takes as much as fits off the front of `*rest`, breaking at a space if there is one.
static Text take_line(const char **rest, size_t width) {
  const char *start = *rest;
  size_t length = strnlen(start, width + 1);
  if (length > width) {
    const char *space = memrchr(start, ' ', length);
    length = space && (size_t)(space - start) > width / 4 ? (size_t)(space - start) : width;
  }
  *rest += length + strspn(start + length, " ");
  return (Text){start, length};
}

static void end_line(Buffer *out) {
  while (out->length && out->bytes[out->length - 1] == ' ') out->length--;
  buffer_byte(out, '\n');
}

void part_from_last(Buffer *out) {
  if (out->length) buffer_byte(out, '\n');
}

void print_prose(Buffer *out, const char *format, ...) {
  Buffer raw = {0};
  Buffer ascii = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&raw, format, arguments);
  va_end(arguments);
  append_ascii(&ascii, buffer_contents(&raw));
  const char *rest = buffer_terminated(&ascii);
  size_t later_indent = MIN(strspn(rest, " "), PAGE_WIDTH / 2) + CONTINUATION_INDENT;
  size_t indent = 0;
  do {
    buffer_fill(out, ' ', indent);
    buffer_text(out, take_line(&rest, PAGE_WIDTH - indent));
    end_line(out);
    indent = later_indent;
  } while (*rest);
  buffer_free(&raw);
  buffer_free(&ascii);
}

Table table_new(Arena *arena, const char *indent, const char *alignments) {
  REQUIRE(strlen(alignments) <= MOST_COLUMNS);
  return (Table){.arena = arena, .indent = indent, .alignments = alignments};
}

void table_add_row(Table *table, const char *const *cells, size_t count) {
  for (size_t i = 0; table->alignments[i]; i++) {
    const char *cell = i < count && cells[i] ? as_ascii(table->arena, cells[i]) : "";
    VECTOR_PUSH_IN(table->arena, &table->cells, cell);
  }
}

// With any indent that comes before it.
static size_t longest_word(const char *cell) {
  size_t longest = 0;
  for (size_t indent = strspn(cell, " "); *cell; indent = 0) {
    size_t length = indent + strcspn(cell + indent, " ");
    longest = MAX(longest, length);
    cell += length + strspn(cell + length, " ");
  }
  return longest;
}

// The widest column gives way until all fit, and words of a usual length are broken last.
static void choose_widths(const Table *table, size_t column_count, size_t *widths) {
  size_t least[MOST_COLUMNS] = {0};
  for (uint32_t i = 0; i < table->cells.count; i++) {
    const char *cell = table->cells.items[i];
    widths[i % column_count] = MAX(widths[i % column_count], strnlen(cell, PAGE_WIDTH));
    least[i % column_count] = MAX(least[i % column_count], longest_word(cell));
  }
  size_t total = strlen(table->indent);
  for (size_t i = 0; i < column_count; i++) total += widths[i] ? widths[i] + GAP : 0;
  for (; total > PAGE_WIDTH + GAP; total--) {
    size_t chosen = 0;
    size_t best = 0;
    for (size_t i = 0; i < column_count; i++) {
      bool has_slack = widths[i] > MIN(MAX(least[i], NARROWEST_PROSE), LONGEST_KEPT_WORD);
      size_t score = widths[i] + (has_slack ? PAGE_WIDTH : 0);
      if (score >= best) chosen = i;
      best = MAX(best, score);
    }
    widths[chosen]--;
  }
}

// Returns whether any cell has more to come.
static bool print_table_line(const Table *table, const size_t *widths, const char **rests,
                             Buffer *out) {
  bool has_more = false;
  buffer_string(out, table->indent);
  for (size_t i = 0; table->alignments[i]; i++) {
    if (!widths[i]) continue;
    Text text = take_line(&rests[i], widths[i]);
    size_t before = table->alignments[i] == 'r' ? widths[i] - text.length : 0;
    buffer_fill(out, ' ', before);
    buffer_text(out, text);
    buffer_fill(out, ' ', widths[i] - text.length - before + GAP);
    has_more |= *rests[i] != '\0';
  }
  end_line(out);
  return has_more;
}

void table_print(const Table *table, Buffer *out) {
  size_t column_count = strlen(table->alignments);
  size_t widths[MOST_COLUMNS] = {0};
  choose_widths(table, column_count, widths);
  for (size_t first = 0; first < table->cells.count; first += column_count) {
    const char *rests[MOST_COLUMNS];
    memcpy(rests, table->cells.items + first, column_count * sizeof *rests);
    while (print_table_line(table, widths, rests, out)) continue;
  }
}

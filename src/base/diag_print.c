// Printing diagnostics in gcc's layout, which editors and build tools parse.
//
// Text from the user's files reaches the terminal only through append_visible, which writes
// control characters and stray bytes as <1b>.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/diag.h"
#include "base/utf8.h"

enum {
  TAB_STOP = 8,
  LONGEST_MESSAGE = 2000,
  BYTES_BEFORE_CARET = 160, // more than these of a line are left out
  BYTES_AFTER_CARET = 160,
  LONGEST_MEASURED_LINE = 1024, // past this, the column counts bytes
  MACRO_TRAIL_ENDS = 4,         // a long trail shows so many steps at each end
};

static const char bold[] = "\033[01m";
static const char plain[] = "\033[m";

static const struct {
  char label[12];
  char color[12];
} severities[] = {
    [SEVERITY_NOTE] = {"note", "\033[01;36m"},
    [SEVERITY_REMARK] = {"note", "\033[01;36m"},
    [SEVERITY_WARNING] = {"warning", "\033[01;35m"},
    [SEVERITY_PEDANTIC] = {"warning", "\033[01;35m"},
    [SEVERITY_ERROR] = {"error", "\033[01;31m"},
    [SEVERITY_FATAL] = {"fatal error", "\033[01;31m"},
};

typedef struct {
  const DiagOptions *options;
  SourceMap *map;
  Buffer *out;
  bool has_color;
  SourceLoc shown_includer; // an include trail is shown only when it changes
} Printer;

static void set_color(Printer *printer, const char *color) {
  if (printer->has_color) buffer_string(printer->out, color);
}

// ---- Making text visible

// Controls, and what is invisible or reorders the line.
static const CodeRange hidden[] = {{0, 0x1f},        {0x7f, 0x9f},     {0x200b, 0x200f},
                                   {0x2028, 0x202e}, {0x2060, 0x206f}, {0xfeff, 0xfeff}};
static const CodeRange combining[] = {
    {0x300, 0x36f}, {0x1ab0, 0x1aff}, {0x1dc0, 0x1dff}, {0x20d0, 0x20ff}, {0xfe00, 0xfe0f}};
static const CodeRange wide[] = {{0x1100, 0x115f},   {0x2e80, 0xa4cf},  {0xac00, 0xd7a3},
                                 {0xf900, 0xfaff},   {0xfe30, 0xfe6f},  {0xff01, 0xff60},
                                 {0x1f300, 0x1faff}, {0x20000, 0x3fffd}};

static size_t width_of(uint32_t code) {
  if (code_is_in(code, combining, COUNT_OF(combining))) return 0;
  return code_is_in(code, wide, COUNT_OF(wide)) ? 2 : 1;
}

// Returns the column after the text, given the one where it starts; both count from zero.
static size_t append_visible(Buffer *out, Text text, size_t column) {
  for (size_t at = 0; at < text.length;) {
    uint32_t code = (uint8_t)text.bytes[at];
    if (code >= ' ' && code <= '~') {
      buffer_byte(out, text.bytes[at++]);
      column++;
      continue;
    }
    size_t length = utf8_decode(text_after(text, at), &code);
    size_t before = out->length;
    if (length && !code_is_in(code, hidden, COUNT_OF(hidden))) {
      buffer_append(out, text.bytes + at, length);
      column += width_of(code);
    } else {
      if (code == '\t') {
        buffer_fill(out, ' ', TAB_STOP - column % TAB_STOP);
      } else {
        buffer_format(out, length > 1 ? "<U+%04X>" : "<%02x>", code);
      }
      column += out->length - before;
    }
    at += MAX(length, 1);
  }
  return column;
}

static bool is_inside_character(const char *byte) { return (*byte & 0xc0) == 0x80; }

static void append_message(Buffer *out, const char *message) {
  size_t length = strnlen(message, LONGEST_MESSAGE);
  while (length && is_inside_character(message + length)) length--;
  append_visible(out, (Text){message, length}, 0);
  if (message[length]) buffer_string(out, "...");
}

// ---- The source line

typedef struct {
  Text before; // from the start of the line to the caret
  Text after;
  bool is_cut_before;
  bool is_cut_after;
} Excerpt;

static Excerpt excerpt_at(SourceMap *map, SourceLoc loc, size_t most_before) {
  size_t offset;
  Text text = source_text(map, loc, &offset);
  const char *caret = text.bytes + offset;
  const char *text_end = text.bytes + text.length;
  size_t before = source_position(map, loc).column - 1;
  Excerpt excerpt = {.is_cut_before = before > most_before};
  const char *start = caret - MIN(before, most_before);
  if (start == text.bytes && offset >= 3 && text_starts_with(text, "\xef\xbb\xbf")) start += 3;
  while (excerpt.is_cut_before && start < caret && is_inside_character(start)) start++;
  const char *end = caret;
  while (end < text_end && *end != '\n' && end - caret < BYTES_AFTER_CARET) end++;
  excerpt.is_cut_after = end < text_end && *end != '\n';
  while (excerpt.is_cut_after && end > caret && is_inside_character(end)) end--;
  if (end > caret && end[-1] == '\r') end--;
  excerpt.before = (Text){start, (size_t)(caret - start)};
  excerpt.after = (Text){caret, (size_t)(end - caret)};
  return excerpt;
}

// The column that an editor shows: tabs reach the next stop, and a character counts once.
static size_t display_column(SourceMap *map, SourceLoc loc, SourcePosition position) {
  if (position.column > LONGEST_MEASURED_LINE) return position.column;
  Text text = excerpt_at(map, loc, LONGEST_MEASURED_LINE).before;
  size_t column = 0;
  for (size_t at = 0; at < text.length;) {
    uint32_t code;
    size_t length = utf8_decode(text_after(text, at), &code);
    column += code == '\t' ? TAB_STOP - column % TAB_STOP : length > 1 ? width_of(code) : 1;
    at += MAX(length, 1);
  }
  return column + 1;
}

static size_t word_length(Text text) {
  size_t length = 0;
  while (length < text.length && is_word_byte(text.bytes[length])) length++;
  return length;
}

static void print_source_line(Printer *printer, SourceLoc loc, uint32_t line, Severity severity) {
  Buffer *out = printer->out;
  Excerpt excerpt = excerpt_at(printer->map, loc, BYTES_BEFORE_CARET);
  size_t line_start = out->length;
  buffer_format(out, "%5u ", line);
  size_t margin = out->length - line_start;
  buffer_string(out, "| ");
  size_t column = append_visible(out, excerpt.is_cut_before ? TEXT("...") : TEXT(""), 0);
  column = append_visible(out, excerpt.before, column);
  append_visible(out, excerpt.after, column);
  buffer_string(out, excerpt.is_cut_after ? "...\n" : "\n");
  buffer_fill(out, ' ', margin);
  buffer_string(out, "| ");
  buffer_fill(out, ' ', column);
  set_color(printer, severities[severity].color);
  buffer_byte(out, '^');
  buffer_fill(out, '~', MAX(word_length(excerpt.after), 1) - 1);
  set_color(printer, plain);
  buffer_byte(out, '\n');
}

// ---- One message

static void print_include_trail(Printer *printer, SourceLoc loc) {
  SourceLoc includer = source_includer(printer->map, loc);
  if (includer == printer->shown_includer) return;
  printer->shown_includer = includer;
  const char *lead = "In file included from ";
  while (includer) {
    SourcePosition position = source_position(printer->map, includer);
    buffer_string(printer->out, lead);
    set_color(printer, bold);
    append_message(printer->out, position.path);
    if (position.line) buffer_format(printer->out, ":%u", position.line);
    set_color(printer, plain);
    includer = source_includer(printer->map, source_use(printer->map, includer));
    buffer_string(printer->out, includer ? ",\n" : ":\n");
    lead = "                 from ";
  }
}

static void print_option(Printer *printer, const Diagnostic *record) {
  if (record->warning == WARN_ALWAYS || printer->options->hides_option) return;
  buffer_string(printer->out, " [");
  set_color(printer, severities[record->severity].color);
  buffer_string(printer->out, record->severity == SEVERITY_ERROR ? "-Werror=" : "-W");
  buffer_string(printer->out, warning_name(record->warning));
  set_color(printer, plain);
  buffer_byte(printer->out, ']');
}

// `loc` is in a file, or nowhere.
static void print_message(Printer *printer, SourceLoc loc, const Diagnostic *record) {
  Buffer *out = printer->out;
  SourcePosition position = loc ? source_position(printer->map, loc) : (SourcePosition){0};
  set_color(printer, bold);
  append_message(out, loc ? position.path : program_name());
  if (position.line) buffer_format(out, ":%u", position.line);
  if (position.line && !printer->options->hides_column)
    buffer_format(out, ":%zu", display_column(printer->map, loc, position));
  buffer_string(out, ": ");
  set_color(printer, severities[record->severity].color);
  buffer_string(out, severities[record->severity].label);
  buffer_string(out, ": ");
  set_color(printer, plain);
  append_message(out, record->message);
  print_option(printer, record);
  buffer_byte(out, '\n');
  if (position.line && !printer->options->hides_source)
    print_source_line(printer, loc, position.line, record->severity);
}

// From the macro that the user wrote, inwards to the one that holds the token.
static void print_macro_trail(Printer *printer, SourceLoc loc) {
  VECTOR(SourceExpansion) steps = {0};
  for (; source_is_in_macro(loc); loc = VECTOR_LAST(&steps).use)
    VECTOR_PUSH(&steps, source_expansion(printer->map, loc));
  Buffer text = {0};
  for (uint32_t i = 0; i < steps.count; i++) {
    SourceExpansion step = steps.items[steps.count - 1 - i];
    text.length = 0;
    buffer_format(&text, "expanded from macro '%s'", step.name);
    if (i == MACRO_TRAIL_ENDS - 1 && steps.count > 2 * MACRO_TRAIL_ENDS) {
      buffer_format(&text, ", then through %u more", steps.count - 2 * MACRO_TRAIL_ENDS);
      i = steps.count - MACRO_TRAIL_ENDS - 1;
    }
    Diagnostic note = {.severity = SEVERITY_NOTE, .message = (char *)buffer_terminated(&text)};
    print_message(printer, step.spelling, &note);
  }
  buffer_free(&text);
  VECTOR_FREE(&steps);
}

static void print_record(Printer *printer, const Diagnostic *record) {
  SourceLoc loc = printer->map ? source_use(printer->map, record->loc) : 0;
  if (loc) print_include_trail(printer, loc);
  print_message(printer, loc, record);
  if (loc && record->severity != SEVERITY_NOTE) print_macro_trail(printer, record->loc);
}

static bool wants_color(ColorChoice choice) {
  if (choice != COLOR_AUTO) return choice == COLOR_ALWAYS;
  const char *terminal = getenv("TERM");
  const char *refusal = getenv("NO_COLOR");
  if (!terminal || strcmp(terminal, "dumb") == 0 || (refusal && *refusal)) return false;
  return isatty(STDERR_FILENO);
}

void diag_render(Diagnostics *diag, SourceMap *map, Buffer *out) {
  static const DiagOptions defaults;
  if (!diag->records.count) return;
  const DiagOptions *options = diag->options ? diag->options : &defaults;
  Printer printer = {options, map, out, wants_color(options->color), 0};
  for (uint32_t i = 0; i < diag->records.count; i++) {
    print_record(&printer, &diag->records.items[i]);
    heap_free(diag->records.items[i].message);
  }
  diag->records.count = 0;
  if (diag->has_stopped) buffer_string(out, "compilation terminated.\n");
}

void diag_print(Diagnostics *diag, SourceMap *map) {
  Buffer text = {0};
  diag_render(diag, map, &text);
  if (text.length) fwrite(text.bytes, 1, text.length, stderr);
  buffer_free(&text);
}

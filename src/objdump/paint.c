// Colour, for a terminal. With the colours taken out, the text is the same as without them.
#include <ctype.h>

#include "objdump/objdump.h"

void dump_write_paint(Dump *dump, Paint paint) {
  static const char codes[][5] = {
      [PAINT_PLAIN] = "0",       [PAINT_FAINT] = "2",    [PAINT_HEADING] = "1;32",
      [PAINT_NAME] = "1",        [PAINT_CONTROL] = "33", [PAINT_INVALID] = "31",
      [PAINT_REGISTER] = "36",   [PAINT_NUMBER] = "35",  [PAINT_SYMBOL] = "32",
      [PAINT_RELOCATION] = "31", [PAINT_SOURCE] = "1;34"};
  buffer_format(&dump->out, "\033[%sm", codes[paint]);
}

// Among operands, a word in lower case is a register or the like, and sizes are in upper case.
void dump_operands(Dump *dump, Text text) {
  if (!dump_wants(dump, DUMP_COLOUR)) {
    buffer_text(&dump->out, text);
    return;
  }
  for (size_t at = 0; at < text.length;) {
    uint8_t first = (uint8_t)text.bytes[at];
    size_t end = at + 1;
    bool is_word = isalnum(first) || first == '%' || first == '$';
    while (is_word && end < text.length && isalnum((uint8_t)text.bytes[end])) end++;
    bool is_painted = is_word && !isupper(first);
    if (is_painted)
      dump_paint(dump, isdigit(first) || first == '$' ? PAINT_NUMBER : PAINT_REGISTER);
    buffer_append(&dump->out, text.bytes + at, end - at);
    if (is_painted) dump_paint(dump, PAINT_PLAIN);
    at = end;
  }
}

#include "base/buffer.h"

#include "base/ascii.h"
#include "base/utf8.h"

#include <stdio.h>

enum { SMALLEST_CAPACITY = 256, LONGEST_DECIMAL = 20 };

void buffer_grow(Buffer *buffer, size_t extra) {
  if (extra > SIZE_MAX / 2 - buffer->length) out_of_memory();
  size_t needed = MAX(buffer->length + extra + 1, SMALLEST_CAPACITY);
  buffer->capacity = MAX(buffer->capacity * 2, needed);
  buffer->bytes = heap_resize(buffer->bytes, buffer->capacity);
}

void buffer_lower_case(Buffer *buffer, Text text) {
  char *to = buffer_extend(buffer, text.length);
  for (size_t i = 0; i < text.length; i++) to[i] = lower_case(text.bytes[i]);
}

void buffer_unsigned(Buffer *buffer, uint64_t value) {
  char digits[LONGEST_DECIMAL];
  size_t start = sizeof digits;
  do {
    digits[--start] = (char)('0' + value % 10);
    value /= 10;
  } while (value);
  buffer_append(buffer, digits + start, sizeof digits - start);
}

void buffer_signed(Buffer *buffer, int64_t value) {
  if (value < 0) buffer_byte(buffer, '-');
  buffer_unsigned(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buffer_vformat(Buffer *buffer, const char *format, va_list arguments) {
  va_list measuring;
  va_copy(measuring, arguments);
  size_t length = (size_t)vsnprintf(NULL, 0, format, measuring);
  va_end(measuring);
  vsnprintf(buffer_reserve(buffer, length + 1), length + 1, format, arguments);
  buffer->length += length;
}

void buffer_format(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(buffer, format, arguments);
  va_end(arguments);
}

static void append_escaped(Buffer *buffer, uint8_t byte) {
  static const char letters[] = {['\t'] = 't', ['\n'] = 'n', ['"'] = '"', ['\\'] = '\\'};
  if (byte < sizeof letters && letters[byte]) {
    buffer_append(buffer, (char[]){'\\', letters[byte]}, 2);
  } else if (byte < ' ' || byte > '~') {
    char octal[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)),
                    (char)('0' + (byte & 7))};
    buffer_append(buffer, octal, sizeof octal);
  } else {
    buffer_byte(buffer, byte);
  }
}

void buffer_quoted(Buffer *buffer, Text text) {
  buffer_byte(buffer, '"');
  for (size_t i = 0; i < text.length; i++) append_escaped(buffer, (uint8_t)text.bytes[i]);
  buffer_byte(buffer, '"');
}

void buffer_free(Buffer *buffer) {
  heap_free(buffer->bytes);
  *buffer = (Buffer){0};
}

// Beyond ASCII, a terminal may act on the C1 controls, whether in UTF-8 or as lone bytes.
void buffer_printable(Buffer *out, Text text) {
  enum { DELETE = 0x7f, FIRST_AFTER_C1 = 0xa0 };
  for (size_t at = 0; at < text.length;) {
    size_t end = at;
    while (end < text.length && (uint8_t)(text.bytes[end] - ' ') < DELETE - ' ') end++;
    buffer_append(out, text.bytes + at, end - at);
    if ((at = end) == text.length) return;
    uint8_t byte = (uint8_t)text.bytes[at];
    uint32_t code;
    unsigned length = utf8_decode(text_after(text, at), &code);
    if (byte <= DELETE) {
      buffer_append(out, (char[]){'^', (char)(byte ^ '@')}, 2);
    } else if (length && code >= FIRST_AFTER_C1) {
      buffer_append(out, text.bytes + at, length);
      at += length - 1;
    } else {
      buffer_format(out, "\\x%02x", byte);
    }
    at++;
  }
}

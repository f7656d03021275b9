// Growable runs of bytes on the heap, for text and for binary output. A zeroed Buffer is ready.
#ifndef VITRO_BASE_BUFFER_H
#define VITRO_BASE_BUFFER_H

#include <stdarg.h>

#include "base/text.h"

typedef struct {
  char *bytes;
  size_t length;
  size_t capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);

// Makes room for `extra` more bytes and returns where they go. The length does not change.
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
  if (UNLIKELY(extra >= buffer->capacity - buffer->length)) buffer_grow(buffer, extra);
  return buffer->bytes + buffer->length;
}

// Adds `size` bytes for the caller to fill.
static inline char *buffer_extend(Buffer *buffer, size_t size) {
  char *start = buffer_reserve(buffer, size);
  buffer->length += size;
  return start;
}

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
  if (size) memcpy(buffer_extend(buffer, size), bytes, size);
}

static inline void buffer_fill(Buffer *buffer, int byte, size_t count) {
  memset(buffer_extend(buffer, count), byte, count);
}

static inline void buffer_byte(Buffer *buffer, int byte) { *buffer_extend(buffer, 1) = (char)byte; }

static inline void buffer_text(Buffer *buffer, Text text) {
  buffer_append(buffer, text.bytes, text.length);
}

static inline void buffer_string(Buffer *buffer, const char *string) {
  buffer_text(buffer, text_of(string));
}

static inline Text buffer_contents(const Buffer *buffer) {
  return (Text){buffer->bytes, buffer->length};
}

// Returns the contents with a NUL after them.
static inline const char *buffer_terminated(Buffer *buffer) {
  *buffer_reserve(buffer, 1) = '\0';
  return buffer->bytes;
}

void buffer_lower_case(Buffer *buffer, Text text);
void buffer_unsigned(Buffer *buffer, uint64_t value);
void buffer_signed(Buffer *buffer, int64_t value);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vformat(Buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Writes `text` between double quotes, escaped so that both C and assembly read it back.
void buffer_quoted(Buffer *buffer, Text text);

// Appends text from a file with each control character as "^A" and the like.
void buffer_printable(Buffer *out, Text text);

static inline unsigned hexadecimal_length(uint64_t value) { return floor_log2(value | 1) / 4 + 1; }

// Appends a number in hexadecimal with no "0x", and with zeros in front up to `width` digits.
static inline void buffer_hexadecimal(Buffer *out, uint64_t value, unsigned width) {
  unsigned count = MAX(hexadecimal_length(value), width);
  char *digits = buffer_extend(out, count);
  for (; count--; value >>= 4) digits[count] = "0123456789abcdef"[value & 15];
}

void buffer_free(Buffer *buffer);

#endif

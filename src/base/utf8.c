#include "base/utf8.h"

enum { LONGEST_SEQUENCE = 4, TAIL_BITS = 6, TAIL_MASK = 0x3f, TAIL_MARK = 0x80 };

// Indexed by the length of a sequence.
static const uint32_t smallest_code[] = {0, 0, 0x80, 0x800, 0x10000};
static const uint8_t head_mark[] = {0, 0, 0xc0, 0xe0, 0xf0, 0xf8};

unsigned utf8_decode(Text text, uint32_t *code) {
  const uint8_t *bytes = (const uint8_t *)text.bytes;
  if (!text.length) return 0;
  *code = bytes[0];
  if (bytes[0] < TAIL_MARK) return 1;
  unsigned length = 1;
  while (length <= LONGEST_SEQUENCE && bytes[0] >= head_mark[length + 1]) length++;
  if (length == 1 || length > LONGEST_SEQUENCE || length > text.length) return 0;
  uint32_t value = bytes[0] - head_mark[length];
  for (unsigned i = 1; i < length; i++) {
    if ((bytes[i] & ~TAIL_MASK) != TAIL_MARK) return 0;
    value = value << TAIL_BITS | (bytes[i] & TAIL_MASK);
  }
  if (value < smallest_code[length] || value > UNICODE_LAST) return 0;
  if (value >= SURROGATE_FIRST && value <= SURROGATE_LAST) return 0;
  *code = value;
  return length;
}

void utf8_encode(Buffer *out, uint32_t code) {
  unsigned length = LONGEST_SEQUENCE;
  while (code < smallest_code[length]) length--;
  char *bytes = buffer_extend(out, length);
  for (unsigned i = length - 1; i > 0; i--) {
    bytes[i] = (char)(TAIL_MARK | (code & TAIL_MASK));
    code >>= TAIL_BITS;
  }
  bytes[0] = (char)(head_mark[length] | code);
}

bool code_is_in(uint32_t code, const CodeRange *ranges, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (code >= ranges[i].first && code <= ranges[i].last) return true;
  }
  return false;
}

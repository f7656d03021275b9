// UTF-8, one character at a time.
#ifndef VITRO_BASE_UTF8_H
#define VITRO_BASE_UTF8_H

#include "base/buffer.h"

enum { UNICODE_LAST = 0x10ffff, SURROGATE_FIRST = 0xd800, SURROGATE_LAST = 0xdfff };

typedef struct {
  uint32_t first;
  uint32_t last;
} CodeRange;

// Returns the length of the character that starts the text, or zero if that is not valid UTF-8.
unsigned utf8_decode(Text text, uint32_t *code);

void utf8_encode(Buffer *out, uint32_t code);

bool code_is_in(uint32_t code, const CodeRange *ranges, size_t count);

#endif

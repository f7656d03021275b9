#include "page/encoder.h"

#include <ctype.h>
#include <stdlib.h>

// A number in a sentence is kept as hexadecimal digits after a 1, so that leading zeros survive and
// decimal ones need no form of their own. It must stay exact in a double.
enum { NUMBER_MARK = 1, MOST_DIGITS = 12, MOST_NUMBERS = 32 };

typedef struct {
  uint32_t index;
  int64_t numbers[];
} Pattern;

void encode_unsigned(Encoder *encoder, uint64_t value) {
  enum { MORE = 0x80, BITS = 7 };
  for (; value >= MORE; value >>= BITS) buffer_byte(&encoder->bytes, (int)(value % MORE | MORE));
  buffer_byte(&encoder->bytes, (int)value);
}

void encode_signed(Encoder *encoder, int64_t value) {
  encode_unsigned(encoder, value < 0 ? ~(uint64_t)value * 2 + 1 : (uint64_t)value * 2);
}

// Makes `encoder->pattern` of the sentence, and returns how many numbers it took out.
static unsigned split_sentence(Encoder *encoder, const char *sentence, int64_t *numbers) {
  unsigned count = 0;
  encoder->pattern.length = 0;
  for (const char *at = sentence; *at;) {
    size_t length = strspn(at, "0123456789abcdef");
    bool is_number =
        length && (strcspn(at, "0123456789") < length || !isalpha((uint8_t)at[length]));
    if (!is_number || count == MOST_NUMBERS || (length < 3 && !isdigit((uint8_t)*at))) {
      buffer_byte(&encoder->pattern, *at == NUMBER_MARK ? '?' : *at);
      at++;
      continue;
    }
    char digits[MOST_DIGITS + 2] = "1";
    length = MIN(length, MOST_DIGITS);
    memcpy(digits + 1, at, length);
    numbers[count++] = strtoll(digits, NULL, 16);
    buffer_byte(&encoder->pattern, NUMBER_MARK);
    at += length;
  }
  return count;
}

void encode_sentence(Encoder *encoder, const char *sentence) {
  int64_t numbers[MOST_NUMBERS];
  unsigned count = split_sentence(encoder, sentence, numbers);
  Text text = text_of(buffer_terminated(&encoder->pattern));
  Pattern *pattern = map_get(&encoder->patterns, text);
  if (!pattern) {
    pattern = arena_zeroed(&encoder->arena, sizeof *pattern + count * sizeof *numbers);
    pattern->index = encoder->pattern_texts.count;
    text.bytes = arena_string(&encoder->arena, text.bytes, text.length);
    VECTOR_PUSH_IN(&encoder->arena, &encoder->pattern_texts, text.bytes);
    map_put(&encoder->patterns, text, pattern);
    encoder->pattern_size += text.length + count * strlen("\\u0001");
  }
  encode_unsigned(encoder, pattern->index);
  for (unsigned i = 0; i < count; i++) {
    encode_signed(encoder, numbers[i] - pattern->numbers[i]);
    pattern->numbers[i] = numbers[i];
  }
}

void encode_event_at(Encoder *encoder, StepEvent event, uint64_t address) {
  encode_unsigned(encoder, event);
  encode_signed(encoder, (int64_t)(address - encoder->last_address));
  encoder->last_address = address;
}

void encode_write(Encoder *encoder, StepEvent event, uint64_t address, const uint8_t *bytes,
                  size_t size) {
  if (!size) return;
  encoder->written_size += size;
  bool is_even = memcmp(bytes, bytes + 1, size - 1) == 0;
  encode_event_at(encoder, event, address);
  encode_unsigned(encoder, size * 2 + is_even);
  buffer_append(&encoder->bytes, bytes, is_even ? 1 : size);
}

void encode_text(Encoder *encoder, Text text) {
  encode_unsigned(encoder, text.length);
  buffer_text(&encoder->bytes, text);
}

void append_base64(Buffer *out, Text bytes) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  enum { DIGIT_BITS = 6, DIGIT_MASK = 63 };
  uint32_t bits = 0;
  unsigned count = 0;
  for (size_t i = 0; i < bytes.length; i++) {
    bits = bits << 8 | (uint8_t)bytes.bytes[i];
    for (count += 8; count >= DIGIT_BITS; count -= DIGIT_BITS) {
      buffer_byte(out, digits[bits >> (count - DIGIT_BITS) & DIGIT_MASK]);
    }
  }
  if (count) buffer_byte(out, digits[bits << (DIGIT_BITS - count) & DIGIT_MASK]);
}

void encoder_finish(Encoder *encoder, Json *json) {
  json_open_array(json, "sentences");
  for (uint32_t i = 0; i < encoder->pattern_texts.count; i++) {
    json_string(json, NULL, encoder->pattern_texts.items[i]);
  }
  json_close_array(json);
  Buffer text = {0};
  append_base64(&text, buffer_contents(&encoder->bytes));
  json_string(json, "steps", buffer_terminated(&text));
  buffer_free(&text);
  buffer_free(&encoder->bytes);
  buffer_free(&encoder->pattern);
  map_free(&encoder->patterns);
  arena_free(&encoder->arena);
}

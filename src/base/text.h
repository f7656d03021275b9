// Slices of text that someone else owns. They need not end in NUL.
#ifndef VITRO_BASE_TEXT_H
#define VITRO_BASE_TEXT_H

#include "base/base.h"

typedef struct {
  const char *bytes;
  size_t length;
} Text;

#define TEXT(literal) ((Text){"" literal, sizeof(literal) - 1})

// The arguments for printf's "%.*s".
#define TEXT_ARGS(text) (int)(text).length, (text).bytes

static inline Text text_of(const char *string) { return (Text){string, strlen(string)}; }

static inline bool text_equal(Text a, Text b) {
  return a.length == b.length && (!a.length || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static inline bool text_is(Text text, const char *string) {
  return text_equal(text, text_of(string));
}

static inline bool text_starts_with(Text text, const char *prefix) {
  size_t length = strlen(prefix);
  return text.length >= length && text_equal((Text){text.bytes, length}, (Text){prefix, length});
}

// `count` is at most the length.
static inline Text text_after(Text text, size_t count) {
  return (Text){text.bytes + count, text.length - count};
}

// Steps over `prefix` if the text starts with it.
static inline bool text_take_prefix(Text *text, const char *prefix) {
  if (!text_starts_with(*text, prefix)) return false;
  *text = text_after(*text, strlen(prefix));
  return true;
}

// Steps over a line, and returns it without its newline.
static inline Text text_take_line(Text *text) {
  const char *newline = memchr(text->bytes, '\n', text->length);
  Text line = {text->bytes, newline ? (size_t)(newline - text->bytes) : text->length};
  *text = text_after(*text, line.length + (newline != NULL));
  return line;
}

static inline Text text_without_byte_order_mark(Text text) {
  text_take_prefix(&text, "\xef\xbb\xbf");
  return text;
}

static inline bool text_ends_with(Text text, const char *suffix) {
  size_t length = strlen(suffix);
  return text.length >= length && memcmp(text.bytes + text.length - length, suffix, length) == 0;
}

// GNU C lets the name of an attribute or of a parameter of #embed be written as __name__.
static inline Text text_without_underscores(Text name) {
  if (name.length > 4 && text_starts_with(name, "__") && text_ends_with(name, "__"))
    return (Text){name.bytes + 2, name.length - 4};
  return name;
}

// ---- Lists of words, which are parted by spaces

// Steps over the next word and returns it. It is empty at the end of the list.
Text list_take_word(const char **list);

// A word of the list that ends in '*' stands for all that start so.
bool text_is_among(Text text, const char *list);

// The list may be NULL.
bool text_starts_with_any(Text text, const char *list);

// ---- Hashes and suggestions

// Spreads the bits of `word` into a running hash. The high half is the better one.
static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
  return ((hash >> 32 | hash << 32) ^ word) * 0x9e3779b97f4a7c15U;
}

uint32_t text_hash(Text text);

// Goes on from `sum`. Unlike the hash above, this is part of stored formats and must not change.
uint64_t text_checksum(uint64_t sum, Text text);

// Finds the candidate that a misspelt name most likely stands for, for "did you mean".
typedef struct {
  Text wanted;
  Text best; // empty while no candidate is close enough
  size_t best_distance;
} Suggestion;

// Of equally close candidates, the first one offered stays.
void suggestion_offer(Suggestion *suggestion, Text candidate);

#endif

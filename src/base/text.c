#include "base/text.h"

enum { LONGEST_SUGGESTION = 128 };

Text list_take_word(const char **list) {
  const char *start = *list;
  while (*start == ' ') start++;
  *list = strchrnul(start, ' ');
  return (Text){start, (size_t)(*list - start)};
}

static bool has_prefix(Text text, Text prefix) {
  return text.length >= prefix.length && text_equal((Text){text.bytes, prefix.length}, prefix);
}

bool text_is_among(Text text, const char *list) {
  for (Text word; (word = list_take_word(&list)).length;) {
    bool is_open = word.bytes[word.length - 1] == '*';
    if (is_open ? has_prefix(text, (Text){word.bytes, word.length - 1}) : text_equal(text, word))
      return true;
  }
  return false;
}

bool text_starts_with_any(Text text, const char *list) {
  for (Text word; list && (word = list_take_word(&list)).length;)
    if (has_prefix(text, word)) return true;
  return false;
}

uint32_t text_hash(Text text) {
  const char *bytes = text.bytes;
  size_t length = text.length;
  uint64_t hash = length;
  if (length >= 8) {
    for (size_t i = 0; i + 8 < length; i += 8) hash = hash_mix(hash, load64(bytes + i));
    hash = hash_mix(hash, load64(bytes + length - 8));
  } else if (length >= 4) {
    hash = hash_mix(hash, (uint64_t)load32(bytes) << 32 | load32(bytes + length - 4));
  } else {
    for (size_t i = 0; i < length; i++) hash = hash << 8 | (uint8_t)bytes[i];
  }
  return (uint32_t)(hash_mix(hash, 0) >> 32);
}

uint64_t text_checksum(uint64_t sum, Text text) {
  for (size_t offset = 0; offset < text.length; offset += sizeof sum) {
    uint64_t word = 0;
    memcpy(&word, text.bytes + offset, MIN(sizeof word, text.length - offset));
    sum = hash_mix(sum, word);
  }
  return sum;
}

// Counts insertions, deletions, replacements and swaps of neighbours.
static size_t edit_distance(Text a, Text b) {
  size_t rows[3][LONGEST_SUGGESTION + 1] = {0};
  for (size_t j = 0; j <= b.length; j++) rows[0][j] = j;
  for (size_t i = 1; i <= a.length; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i + 2) % 3];
    const size_t *two_above = rows[(i + 1) % 3];
    row[0] = i;
    for (size_t j = 1; j <= b.length; j++) {
      size_t replaced = above[j - 1] + (a.bytes[i - 1] != b.bytes[j - 1]);
      row[j] = MIN(replaced, MIN(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && a.bytes[i - 1] == b.bytes[j - 2] && a.bytes[i - 2] == b.bytes[j - 1])
        row[j] = MIN(row[j], two_above[j - 2] + 1);
    }
  }
  return rows[a.length % 3][b.length];
}

void suggestion_offer(Suggestion *suggestion, Text candidate) {
  size_t longer = MAX(suggestion->wanted.length, candidate.length);
  size_t shorter = MIN(suggestion->wanted.length, candidate.length);
  size_t allowed = suggestion->best.length ? suggestion->best_distance - 1 : (longer + 1) / 3;
  if (longer > LONGEST_SUGGESTION || shorter < 2 || longer - shorter > allowed) return;
  size_t distance = edit_distance(suggestion->wanted, candidate);
  if (distance == 0 || distance > allowed) return;
  suggestion->best = candidate;
  suggestion->best_distance = distance;
}

#include "link/digest.h"

#include "base/text.h"

// ---- The fast hash

// The lanes are independent, so the processor overlaps their multiplications. Each also sums its
// history, so that a difference which a later word undoes still shows.
typedef struct {
  uint64_t state;
  uint64_t sum;
} Lane;

static inline Lane absorb(Lane lane, const uint8_t *word) {
  uint64_t state = hash_mix(lane.state, load64(word));
  return (Lane){state, lane.sum + state};
}

void digest_bytes(const void *bytes, size_t size, uint8_t digest[DIGEST_SIZE]) {
  enum { WORD = sizeof(uint64_t), FINAL_ROUNDS = 3 };
  const uint8_t *next = bytes;
  uint8_t tail[DIGEST_SIZE] = {0};
  memcpy(tail, next + size - size % DIGEST_SIZE, size % DIGEST_SIZE);
  Lane a = absorb((Lane){size + 1, 0}, tail);
  Lane b = absorb((Lane){size + 2, 0}, tail + WORD);
  Lane c = absorb((Lane){size + 3, 0}, tail + 2 * WORD);
  Lane d = absorb((Lane){size + 4, 0}, tail + 3 * WORD);
  for (; size >= DIGEST_SIZE; size -= DIGEST_SIZE, next += DIGEST_SIZE) {
    a = absorb(a, next);
    b = absorb(b, next + WORD);
    c = absorb(c, next + 2 * WORD);
    d = absorb(d, next + 3 * WORD);
  }
  uint64_t words[] = {a.state, a.sum, b.state, b.sum, c.state, c.sum, d.state, d.sum};
  for (size_t i = 0; i < FINAL_ROUNDS * COUNT_OF(words); i++) {
    uint64_t *word = &words[(i + 1) % COUNT_OF(words)];
    *word = hash_mix(words[i % COUNT_OF(words)], *word);
  }
  memcpy(digest, words, DIGEST_SIZE);
}

// ---- SHA-1 and MD5, which differ only in their byte order and in what they do to a block

enum { BLOCK_WORDS = HASH_BLOCK_SIZE / sizeof(uint32_t), ROUND_COUNT = 4 };

static uint32_t rotate(uint32_t word, unsigned count) {
  return word << count | word >> (32 - count);
}

static uint32_t choose(uint32_t chooser, uint32_t if_set, uint32_t if_clear) {
  return (chooser & if_set) | (~chooser & if_clear);
}

static void sha1_block(uint32_t *state, const uint8_t *block) {
  enum { STEPS_PER_ROUND = 20 };
  static const uint32_t constants[ROUND_COUNT] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  uint32_t words[ROUND_COUNT * STEPS_PER_ROUND];
  uint32_t a = state[0];
  uint32_t b = state[1];
  uint32_t c = state[2];
  uint32_t d = state[3];
  uint32_t e = state[4];
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    size_t round = i / STEPS_PER_ROUND;
    words[i] = i < BLOCK_WORDS
                   ? __builtin_bswap32(load32(block + i * sizeof(uint32_t)))
                   : rotate(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);
    uint32_t mixed = round == 0 ? choose(b, c, d) : round == 2 ? choose(b ^ c, d, b) : b ^ c ^ d;
    uint32_t next = rotate(a, 5) + mixed + e + constants[round] + words[i];
    e = d;
    d = c;
    c = rotate(b, 30);
    b = a;
    a = next;
  }
  const uint32_t results[] = {a, b, c, d, e};
  for (size_t i = 0; i < COUNT_OF(results); i++) state[i] += results[i];
}

static void md5_block(uint32_t *state, const uint8_t *block) {
  // The fractions of |sin 1|, |sin 2| and so on.
  static const uint32_t sines[ROUND_COUNT * BLOCK_WORDS] = {
      0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
      0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
      0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
      0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
      0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
      0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
      0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
      0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
      0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
      0xeb86d391};
  static const struct {
    uint8_t first_word;
    uint8_t stride;
    uint8_t rotations[4];
  } rounds[ROUND_COUNT] = {{0, 1, {7, 12, 17, 22}},
                           {1, 5, {5, 9, 14, 20}},
                           {5, 3, {4, 11, 16, 23}},
                           {0, 7, {6, 10, 15, 21}}};
  uint32_t a = state[0];
  uint32_t b = state[1];
  uint32_t c = state[2];
  uint32_t d = state[3];
  for (size_t i = 0; i < COUNT_OF(sines); i++) {
    size_t round = i / BLOCK_WORDS;
    const uint32_t mixed[ROUND_COUNT] = {choose(b, c, d), choose(d, b, c), b ^ c ^ d, c ^ (b | ~d)};
    size_t word = (rounds[round].first_word + i * rounds[round].stride) % BLOCK_WORDS;
    uint32_t sum = a + mixed[round] + sines[i] + load32(block + word * sizeof(uint32_t));
    a = d;
    d = c;
    c = b;
    b += rotate(sum, rounds[round].rotations[i % 4]);
  }
  const uint32_t results[] = {a, b, c, d};
  for (size_t i = 0; i < COUNT_OF(results); i++) state[i] += results[i];
}

Hasher hasher_start(IdStyle style) {
  return (Hasher){.style = style,
                  .state = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}};
}

void hasher_add(Hasher *hasher, const uint8_t *bytes, size_t size) {
  while (size) {
    size_t filled = hasher->length % HASH_BLOCK_SIZE;
    size_t taken = MIN(size, HASH_BLOCK_SIZE - filled);
    memcpy(hasher->block + filled, bytes, taken);
    hasher->length += taken;
    bytes += taken;
    size -= taken;
    if (filled + taken < HASH_BLOCK_SIZE) return;
    (hasher->style == ID_SHA1 ? sha1_block : md5_block)(hasher->state, hasher->block);
  }
}

// The message ends in a one, zeros, and its count of bits, which fills the last block.
void hasher_finish(Hasher *hasher, uint8_t digest[DIGEST_SIZE]) {
  static const uint8_t padding[HASH_BLOCK_SIZE] = {0x80};
  bool is_big_endian = hasher->style == ID_SHA1;
  uint8_t bit_count[sizeof(uint64_t)];
  store64(bit_count, is_big_endian ? __builtin_bswap64(hasher->length * 8) : hasher->length * 8);
  hasher_add(hasher, padding,
             HASH_BLOCK_SIZE - (hasher->length + sizeof bit_count) % HASH_BLOCK_SIZE);
  hasher_add(hasher, bit_count, sizeof bit_count);
  for (size_t i = 0; i < COUNT_OF(hasher->state); i++) {
    uint32_t word = hasher->state[i];
    store32(digest + i * sizeof word, is_big_endian ? __builtin_bswap32(word) : word);
  }
}

// Each loop here is vectorised on x86-64, and must do what its twin with a volatile counter does.
// levels: -O2 -O3
#include <stdint.h>
#include <string.h>

#include "check.h"

enum { MOST_ROUNDS = 37, ELEMENTS = 512, PATTERNS = 4 };

#define LOOP(name, Counter, Out, In, ...)                                                          \
  static __attribute__((noipa)) void name(void *to, const void *from, int n) {                     \
    Out *out = to;                                                                                 \
    const In *in = from;                                                                           \
    for (Counter i = 0; i < n; i++) __VA_ARGS__;                                                   \
  }

#define FIELD(count, field) out[count * i + field] += in[count * i + field] * 3
#define MIXED(field) ((in[2 * i + field] >> 3 ^ in[2 * i + field] << 5) + 7)

#define LOOPS(X)                                                                                   \
  X(guarded, int32_t, int32_t, if (in[i] > 0) out[i] = in[i] + 1)                                  \
  X(unless, uint8_t, int8_t, if (in[i] > 0) continue; else out[i] = 7)                             \
  X(guarded_wider, int64_t, int32_t, if (in[i] < 0) out[i] = 3)                                    \
  X(guarded_backwards, int32_t, int32_t, if (in[i] > 0) out[n - i] = in[i])                        \
  X(gathered, uint32_t, uint32_t, out[i] = (in[5 * i] * 2 ^ in[5 * i + 7] >> 3) * 8 + 1 ^ i)       \
  X(flat, uint32_t, uint32_t, FIELD(3, 0), FIELD(3, 1), FIELD(3, 2))                               \
  X(flat_bytes, uint8_t, uint8_t, FIELD(3, 2), FIELD(3, 0), FIELD(3, 1))                           \
  X(flat_wider, uint32_t, uint16_t, FIELD(2, 0), FIELD(2, 1))                                      \
  X(stored_first, uint32_t, uint32_t, out[2 * i] = MIXED(0), out[2 * i + 1] ^= MIXED(1))           \
  X(high, int16_t, int16_t, out[i] = in[i] * in[i + 1] >> 17)                                      \
  X(high_unsigned, uint32_t, uint16_t, out[i] = (uint32_t)in[i] * in[i + 1] >> 16)                 \
  X(high_wrapped, int32_t, uint16_t, out[i] = (int32_t)((uint32_t)in[i] * in[i + 1]) >> 18)        \
  X(high_scaled, int32_t, int16_t, out[i] = in[i] * 77 >> 8)                                       \
  X(high_scaled_unsigned, uint32_t, uint16_t, out[i] = in[i] * 255 >> 8)                           \
  X(divided, uint8_t, uint8_t, out[i] = in[i] / 7)

#define DEFINE(name, Out, In, ...)                                                                 \
  LOOP(name, int, Out, In, __VA_ARGS__)                                                            \
  LOOP(name##_twin, volatile int, Out, In, __VA_ARGS__)
LOOPS(DEFINE)

typedef void Loop(void *to, const void *from, int n);

// Guards fail in every round, hold in every round, or vary.
static void fill(uint64_t *words, int pattern) {
  uint64_t state = pattern;
  for (int i = 0; i < ELEMENTS; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    words[i] = state ^ state >> 32;
    if (pattern == 0) words[i] |= 0x8080808080808080;
    if (pattern == 1) words[i] &= 0x3f3f3f3f3f3f3f3f;
  }
}

static int agree(Loop *loop, Loop *twin) {
  static uint64_t input[ELEMENTS], outputs[2][ELEMENTS];
  for (int pattern = 0; pattern < PATTERNS; pattern++) {
    fill(input, pattern);
    for (int n = 0; n <= MOST_ROUNDS; n++) {
      fill(outputs[0], PATTERNS), fill(outputs[1], PATTERNS);
      loop(outputs[0], input, n), twin(outputs[1], input, n);
      if (memcmp(outputs[0], outputs[1], sizeof input) != 0) return 0;
    }
  }
  return 1;
}

// The output starts a little before or after the input.
static int agree_in_place(Loop *loop, Loop *twin) {
  static uint64_t words[2][ELEMENTS];
  for (int shift = 0; shift < 32; shift++) {
    fill(words[0], PATTERNS), fill(words[1], PATTERNS);
    loop((int32_t *)words[0] + shift, (int32_t *)words[0] + 16, MOST_ROUNDS);
    twin((int32_t *)words[1] + shift, (int32_t *)words[1] + 16, MOST_ROUNDS);
    if (memcmp(words[0], words[1], sizeof words[0]) != 0) return 0;
  }
  return 1;
}

int main(void) {
#define COMPARE(name, ...) CHECK(agree(name, name##_twin));
  LOOPS(COMPARE)
  CHECK(agree_in_place(guarded, guarded_twin));
  CHECK(agree_in_place(gathered, gathered_twin));
  CHECK(agree_in_place(flat, flat_twin));
  CHECK(agree_in_place(flat_bytes, flat_bytes_twin));
  return 0;
}

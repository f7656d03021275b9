// The inputs and the reporting of the programs that test_intrinsics.py and test_neon.py write.
#include <stdio.h>
#include <string.h>

#include "random.h"

enum { ROUNDS = 40, MIDDLE = 256, OPERANDS = 4 };

static _Alignas(32) struct {
  uint64_t whole[OPERANDS][4];
  uint64_t nonzero[OPERANDS][4];
  uint64_t counts[OPERANDS][4];
  int64_t indices64[OPERANDS][4];
  int32_t indices32[OPERANDS][8];
  float floats[OPERANDS][8];
  double doubles[OPERANDS][4];
  int8_t small[OPERANDS][32];
  int has_nan;
} in;

static _Alignas(32) unsigned char memory[2 * MIDDLE];
static uint64_t digest;

static void absorb(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) digest = (digest ^ ((const char *)bytes)[i]) * 0x100000001b3;
}

// Which NaN an operation gives can depend on the order of its operands.
static __attribute__((unused)) void keep(const char *type, const void *result, size_t size) {
  int has_floats = !strcmp(type, "__m128") || !strcmp(type, "__m256");
  int has_doubles = !strcmp(type, "__m128d") || !strcmp(type, "__m256d");
  size_t step = has_floats ? sizeof(float) : has_doubles ? sizeof(double) : size;
  for (const char *lane = result; size; lane += step, size -= step) {
    int is_nan = has_floats ? __builtin_isnan(*(const float *)lane)
                            : has_doubles && __builtin_isnan(*(const double *)lane);
    absorb(lane, is_nan ? 0 : step);
  }
}

#define KEEP(Type, call)                                                                           \
  do {                                                                                             \
    __auto_type result = call;                                                                     \
    _Static_assert(sizeof result == sizeof(Type), #call);                                          \
    Type converted = result;                                                                       \
    keep(#Type, &converted, sizeof converted);                                                     \
  } while (0)

static double random_number(void) {
  static const double special[] = {0, -0.0, 0.5, -2.5, 3e9, -1e19, 1e-40, __builtin_inf()};
  if (in.has_nan && !random_below(6)) return __builtin_nan("");
  if (!random_below(3)) return special[random_below(8)];
  return ((int)random_below(200000) - 100000) / (random_below(2) ? 7.0 : 1024.0);
}

static void start_round(int round) {
  random_state = round + 1;
  in.has_nan = round % 4 == 0;
  for (int i = 0; i < OPERANDS; i++) {
    for (int lane = 0; lane < 8; lane++) {
      in.floats[i][lane] = (float)random_number();
      in.indices32[i][lane] = (int)random_below(16) - 8;
    }
    for (int lane = 0; lane < 32; lane++) in.small[i][lane] = (int8_t)(random_below(80) - 16) / (round % 3 + 1);
    for (int lane = 0; lane < 4; lane++) {
      in.doubles[i][lane] = random_number();
      in.whole[i][lane] = random_below(2) ? random_word() : wide_low(random_pattern());
      in.nonzero[i][lane] = in.whole[i][lane] | 1 << random_below(31);
      in.counts[i][lane] = random_below(8) ? random_below(round % 2 ? 17 : 70) : random_word();
      in.indices64[i][lane] = in.indices32[i][lane];
    }
  }
  for (size_t i = 0; i < sizeof memory; i += 8) memcpy(memory + i, &(uint64_t){random_word()}, 8);
}

static void report(const char *name, void (*try)(void)) {
  digest = 1;
  for (int round = 0; round < ROUNDS; round++) {
    start_round(round);
    try();
#if defined __x86_64__ || defined __i386__
    _mm_empty(); // gcc's code for i386 leaves the x87 unusable after MMX
#endif
    absorb(memory + MIDDLE, MIDDLE / 2);
  }
  printf("%s %016llx\n", name, (unsigned long long)digest);
}

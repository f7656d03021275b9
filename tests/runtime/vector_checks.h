// Defines check_SIZE, which tries every operation on vectors of SIZE bytes of LANE, and prints each
// that differs from the same operation on the lanes.
#include <stdio.h>

#include "random.h"

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define COUNT (int)(SIZE / sizeof(LANE))
#define Vector JOIN(Vector, SIZE)
#define Mask JOIN(Mask, SIZE)
#define SUBTRACT JOIN(subtract_, SIZE)

#define EXPECT(vector, lane)                                                                       \
  do {                                                                                             \
    __auto_type result = vector;                                                                   \
    int wrong = 0;                                                                                 \
    for (int i = 0; i < COUNT; i++) wrong |= result[i] != (__typeof__(result[0]))(lane);           \
    if (wrong) printf("%d bytes: %s\n", SIZE, #vector);                                            \
  } while (0)

#define BINARY(symbol, b)                                                                          \
  EXPECT(a symbol b, a[i] symbol b[i]);                                                            \
  EXPECT(a symbol b[0], a[i] symbol b[0]);                                                         \
  EXPECT(a[0] symbol b, a[0] symbol b[i]);                                                         \
  EXPECT(a symbol 7, a[i] symbol 7);                                                               \
  EXPECT((copy = a, copy symbol## = b), a[i] symbol b[i])

#define COMPARISON(symbol)                                                                         \
  EXPECT(a symbol b, -(a[i] symbol b[i]));                                                         \
  EXPECT(a symbol 0, -(a[i] symbol 0))

#define CONVERSION(source, Type)                                                                   \
  EXPECT(__builtin_convertvector(source, Type __attribute__((vector_size(COUNT * sizeof(Type))))), \
         source[i])

#define SHUFFLE(...)                                                                               \
  EXPECT(__builtin_shufflevector(a, b, __VA_ARGS__), PICK(((const int[]){__VA_ARGS__})[i]))
#define PICK(lane) ((lane)&COUNT ? b : a)[(lane) & (COUNT - 1)]

typedef LANE Vector __attribute__((vector_size(SIZE)));
typedef MASK_LANE Mask __attribute__((vector_size(SIZE)));

static __attribute__((noinline)) Vector SUBTRACT(int before, Vector a, double between, Vector b) {
  return before == between ? a - b : a;
}

static void JOIN(check_, SIZE)(void) {
  Vector a, b, small, divisor, copy;
  Mask picks, reversal;
  for (int i = 0; i < COUNT; i++) {
    a[i] = IS_INTEGER ? (LANE)random_word() : (LANE)(int32_t)random_word() / 64;
    b[i] = random_below(3) ? (LANE)(int64_t)wide_low(random_integer()) : a[i];
    small[i] = (LANE)random_below(8 * sizeof(LANE));
    divisor[i] = b[i] == 0 || b[i] == (LANE)-1 ? 3 : b[i];
    picks[i] = (MASK_LANE)random_word();
    reversal[i] = (MASK_LANE)(COUNT - 1 - i);
  }
  BINARY(+, b);
  BINARY(-, b);
  BINARY(*, b);
  BINARY(/, divisor);
  EXPECT(-a, -a[i]);
  EXPECT(+a, a[i]);
#if IS_INTEGER
  BINARY(%, divisor);
  BINARY(&, b);
  BINARY(|, b);
  BINARY(^, b);
  BINARY(<<, small);
  BINARY(>>, small);
  EXPECT(~a, ~a[i]);
  EXPECT(a / 4 + a % 8 + a * 16, a[i] / 4 + a[i] % 8 + a[i] * 16);
  EXPECT(a >> (Vector){3}, a[i] >> (i ? 0 : 3));
  EXPECT((copy = a, copy++, ++copy), a[i] + 2);
  CONVERSION(a, int8_t);
  CONVERSION(a, uint16_t);
  CONVERSION(a, uint32_t);
#endif
  COMPARISON(==);
  COMPARISON(!=);
  COMPARISON(<);
  COMPARISON(<=);
  COMPARISON(>);
  COMPARISON(>=);
  CONVERSION(small, uint8_t);
  CONVERSION(small, int16_t);
  CONVERSION(small, uint64_t);
  CONVERSION(a, int32_t);
  CONVERSION(a, int64_t);
  CONVERSION(a, float);
  CONVERSION(a, double);
  EXPECT(__builtin_shuffle(a, picks), a[picks[i] & (COUNT - 1)]);
  EXPECT(__builtin_shuffle(a, b, picks), PICK(picks[i]));
  EXPECT(__builtin_shuffle(a, reversal), a[COUNT - 1 - i]);
  EXPECT(__builtin_shuffle(a, (Mask){COUNT - 1}), a[i ? 0 : COUNT - 1]);
  EXPECT(__builtin_shuffle(a, b, (Mask){COUNT}), i ? a[0] : b[0]);
  SHUFFLES
  EXPECT((Vector)(((Mask)a & (a < b)) | ((Mask)b & ~(a < b))), a[i] < b[i] ? a[i] : b[i]);
  EXPECT((copy = a, copy[COUNT - 1] = b[0], copy), i == COUNT - 1 ? b[0] : a[i]);
  EXPECT((Vector){b[COUNT - 1]}, i ? 0 : b[COUNT - 1]);
  EXPECT(picks[0] & 1 ? a : b, picks[0] & 1 ? a[i] : b[i]);
  EXPECT(SUBTRACT(1, a, 1, b), a[i] - b[i]);
}

// Every vector operation agrees, lane by lane, with the scalar one, at every size.
// flags: -Wno-psabi
#include "check.h"

#define VECTOR(lane, size) lane __attribute__((vector_size(size)))
#define EACH_LANE(vector) for (unsigned i = 0; i < sizeof vector / sizeof vector[0]; i++)

#define BINARY(lane, op)                                                                           \
  r = a op b;                                                                                      \
  EACH_LANE(a) CHECK(r[i] == (lane)(a[i] op b[i]));                                                \
  r = a op 3;                                                                                      \
  EACH_LANE(a) CHECK(r[i] == (lane)(a[i] op 3));

#define COMPARISON(op) EACH_LANE(a) CHECK_EQUAL((a op b)[i], -(a[i] op b[i]));

#define ANY_LANE(lane, size)                                                                       \
  VECTOR(lane, size) a, b, r;                                                                      \
  EACH_LANE(a) a[i] = (lane)((int)(i * 5 % 11) - seed), b[i] = (lane)(i % 6 + 1);                  \
  BINARY(lane, +) BINARY(lane, -) BINARY(lane, *) BINARY(lane, /)                                  \
  COMPARISON(==) COMPARISON(!=) COMPARISON(<) COMPARISON(<=) COMPARISON(>) COMPARISON(>=)          \
  r = -a;                                                                                          \
  r += b;                                                                                          \
  EACH_LANE(a) CHECK(r[i] == (lane)(b[i] - a[i]));

#define INTEGERS(name, lane, size)                                                                 \
  static void name(int seed) {                                                                     \
    ANY_LANE(lane, size)                                                                           \
    BINARY(lane, %) BINARY(lane, &) BINARY(lane, |) BINARY(lane, ^) BINARY(lane, >>)               \
    a &= 1;                                                                                        \
    BINARY(lane, <<)                                                                               \
    EACH_LANE(a) CHECK((~a)[i] == (lane)~a[i]);                                                    \
  }

#define REALS(name, lane, size)                                                                    \
  static void name(int seed) { ANY_LANE(lane, size) }

INTEGERS(chars_4, signed char, 4)
INTEGERS(chars_16, signed char, 16)
INTEGERS(bytes_16, unsigned char, 16)
INTEGERS(shorts_8, short, 8)
INTEGERS(shorts_16, unsigned short, 16)
INTEGERS(ints_16, int, 16)
INTEGERS(ints_32, unsigned, 32)
INTEGERS(longs_16, long, 16)
INTEGERS(longs_64, unsigned long, 64)
INTEGERS(wide_32, Widest, 32)
REALS(floats_8, float, 8)
REALS(floats_16, float, 16)
REALS(doubles_16, double, 16)
REALS(doubles_32, double, 32)

typedef VECTOR(int, 16) Ints;
typedef VECTOR(int, 8) TwoInts;
typedef VECTOR(float, 16) Floats;
typedef VECTOR(double, 32) Doubles;
typedef VECTOR(short, 8) Shorts;

#define CHECK_LANES(vector, ...) EACH_LANE(vector) CHECK(vector[i] == (double[]){__VA_ARGS__}[i])

static void rearrangements(int seed) {
  Ints a = {seed, -2, 3}, b = {5, 6, 7, 8}, mask = {seed + 3, 1, 10, 4};
  CHECK_LANES(a, 4, -2, 3, 0);
  CHECK_LANES(__builtin_shuffle(a, (Ints){3, 2, 5, 0}), 0, 3, -2, 4);
  CHECK_LANES(__builtin_shuffle(a, b, (Ints){7, 0, 5, 9}), 8, 4, 6, -2);
  CHECK_LANES(__builtin_shuffle(a, mask), 0, -2, 3, 4);
  CHECK_LANES(__builtin_shuffle(a, b, mask), 8, -2, 3, 5);
  CHECK_LANES(__builtin_shufflevector(a, b, 6, 1), 7, -2);
  CHECK_LANES(__builtin_convertvector(a, Floats), 4, -2, 3, 0);
  CHECK_LANES(__builtin_convertvector(a, Doubles), 4, -2, 3, 0);
  CHECK_LANES(__builtin_convertvector((Floats){1.5, -2.5, seed}, Shorts), 1, -2, 4, 0);
  CHECK_EQUAL(((Ints)(Floats){1, 2})[1], 0x40000000);
  CHECK_EQUAL((long long)((TwoInts){seed, 1}), 0x100000004);
  CHECK_EQUAL(((TwoInts)(0x700000000 + seed))[1], 7);
#ifdef __SIZEOF_INT128__
  CHECK_EQUAL((__int128)b >> 96, 8);
#endif
}

static void (*const tests[])(int) = {chars_4,   chars_16,   bytes_16,   shorts_8,      shorts_16,
                                     ints_16,   ints_32,    longs_16,   longs_64,      wide_32,
                                     floats_8,  floats_16,  doubles_16, doubles_32, rearrangements};

int main(void) {
  for (unsigned i = 0; i < sizeof tests / sizeof tests[0]; i++) tests[i](4);
}

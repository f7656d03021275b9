// Each kind of AArch64 frame, with slots and arguments past the reach of one instruction.
#include <execinfo.h>
#include <setjmp.h>
#include <stdint.h>

#include "../programs/check.h"

#define KEPT __attribute__((noinline, noipa))
#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)

typedef int Lanes __attribute__((vector_size(16)));

KEPT static long same(long a) { return a; }
KEPT static void mark(volatile char *bytes, long size) { bytes[0] = 1, bytes[size - 1] = 2; }

KEPT static long small_leaf(int i) {
  volatile long numbers[] = {1, 2, 3};
  return numbers[i];
}

KEPT static long returns_early(long *p) { return p ? same(*p) + *p : 0; }
KEPT static long jumps_on(long (*next)(long), long a) { return next(same(a) + a); }

// Twenty values live across calls, so some are spilled.
#define TAKE(n) long value##n = same(n);
#define ADD(n) +value##n
#define WITH_ROOM(name, declaration)                                                               \
  KEPT static long name(int size) {                                                                \
    declaration;                                                                                   \
    TEN(TAKE, 1) TEN(TAKE, 2) mark(bytes, size);                                                   \
    return bytes[0] + bytes[size - 1] TEN(ADD, 1) TEN(ADD, 2);                                     \
  }

WITH_ROOM(little, char bytes[200])
WITH_ROOM(past_a_pair, char bytes[600])
WITH_ROOM(past_a_page, char bytes[9000])
WITH_ROOM(past_an_offset, char bytes[40001])
WITH_ROOM(aligned, _Alignas(256) char bytes[300]; CHECK_EQUAL((uintptr_t)same((long)bytes) % 256, 0))
WITH_ROOM(growing, char bytes[size])
WITH_ROOM(growing_and_large, char fixed[70000]; mark(fixed, 70000); char bytes[size])
WITH_ROOM(past_two_additions, char bytes[17000000])

KEPT static long far_arguments(long a, long b, long c, long d, long e, long f, long g, long h,
                               char i, short j, long k) {
  char bytes[50000];
  mark(bytes, sizeof bytes);
  return a + b + c + d + e + f + g + h + i * j * k;
}

// A callee keeps only the low half of v8 to v15.
KEPT static double changes_upper_halves(double a) {
  __asm__ volatile("movi v8.16b, 9; movi v9.16b, 9; movi v15.16b, 9" ::: "v8", "v9", "v15");
  return a;
}

KEPT static int keeps_vectors(Lanes a, long double b, double c) {
  Lanes doubled = a + a;
  double sum = changes_upper_halves(c) + c;
  return (a + doubled)[3] + (int)b + (int)sum;
}

KEPT static void *own_return_address(void) { return __builtin_return_address(0); }
KEPT static void *callers_frame(void) { return *(void **)__builtin_frame_address(0); }

KEPT static int chains_records(void) {
  uintptr_t distance = (uintptr_t)own_return_address() - (uintptr_t)chains_records;
  return distance < 200 && callers_frame() == __builtin_frame_address(0);
}

KEPT static int depth_of_stack(int more) {
  void *frames[32];
  return more ? (int)same(depth_of_stack(more - 1)) : backtrace(frames, 32);
}

KEPT static int dispatches(int a) {
  static void *const labels[] = {&&even, &&odd};
  switch (a) {
  case 0: a = (int)same(3); break;
  case 1: a = (int)same(4) * 2; break;
  case 2: a = (int)same(5) + 2; break;
  case 3: a = (int)same(6) - 1; break;
  case 4: a = (int)same(7) ^ 9; break;
  }
  goto *labels[a & 1];
even:
  return a;
odd:
  return -a;
}

// A debugger steps through this one.
KEPT static void each_frame(void) {
  long five = 5;
  CHECK_EQUAL(small_leaf(2), 3);
  CHECK_EQUAL(returns_early(0) + returns_early(&five), 10);
  CHECK_EQUAL(jumps_on(same, 4), 8);
  CHECK_EQUAL(past_an_offset(40001), 393);
  CHECK_EQUAL(growing(5000), 393);
  CHECK_EQUAL(keeps_vectors((Lanes){1, 2, 3, 4}, 5, 0.5), 18);
  CHECK_EQUAL(dispatches(1) + dispatches(2), 1);
}

static jmp_buf place;

int main(int count, char **words) {
  each_frame();
  CHECK_EQUAL(little(200) + past_a_pair(600) + past_a_page(9000), 3 * 393);
  CHECK_EQUAL(aligned(300) + growing_and_large(77), 2 * 393);
  if (count > 1 && *words) CHECK_EQUAL(past_two_additions(17000000), 393);
  CHECK_EQUAL(far_arguments(1, 1, 1, 1, 1, 1, 1, 1, 2, -3, 4), -16);
  CHECK(chains_records());
  CHECK_EQUAL(depth_of_stack(3), depth_of_stack(0) + 3);
  if (!setjmp(place)) longjmp(place, 1);
  return 0;
}

// Code that an optimiser is tempted to get wrong.
// levels: -O0 -Og -O1 -Os -O2 -O3
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

#define OPAQUE __attribute__((noinline))

static volatile int zero;

typedef struct {
  long words[6];
} Large;

__attribute__((const)) OPAQUE static Large counted(long first) {
  return (Large){{first, first + 1, first + 2}};
}

__attribute__((const)) OPAQUE static long third(Large large) { return large.words[2]; }

static void const_functions_of_structs(void) {
  Large large = counted(zero);
  CHECK_EQUAL(third(large), 2);
  large.words[2] = 7;
  CHECK_EQUAL(third(large), 7);
}

typedef union {
  long double real;
  char bytes[sizeof(long double)];
} Padded;

OPAQUE static void copy_padded(Padded *to, const Padded *from, int is_real) {
  Padded held = *from;
  if (is_real) held.real += 1;
  *to = held;
}

static void padding_of_long_double(void) {
  Padded from, to;
  memset(&from, 'x', sizeof from);
  copy_padded(&to, &from, zero);
  CHECK(memcmp(&to, &from, sizeof to) == 0);
}

static jmp_buf landing;
static int progress;

OPAQUE static void leap(void) { longjmp(landing, 1); }

OPAQUE static void count_until_leap(int limit) {
  for (int i = 0; i < 100; i++) {
    progress = i;
    if (i == limit) leap();
  }
  progress = -1;
}

static void stores_before_longjmp(void) {
  volatile int turns = 0;
  if (setjmp(landing) == 0) {
    turns++;
    count_until_leap(zero + 5);
  }
  CHECK_EQUAL(progress, 5);
  CHECK_EQUAL(turns, 1);
}

OPAQUE static int sum_if(const int *maybe_null, int divisor, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    if (maybe_null) sum += *maybe_null;
    if (divisor) sum += 100 / divisor;
  }
  return sum;
}

static const int limits[2] = {1, 2};

OPAQUE static void clear_if(int *cell, int count, int wanted) {
  for (int i = 0; i < count; i++)
    if (i == wanted) *cell = 0;
}

static void guarded_work_stays_guarded(void) {
  CHECK_EQUAL(sum_if(NULL, zero, zero + 9), 0);
  clear_if((int *)limits, zero + 9, 99);
}

OPAQUE static int counts_through_wrap(uint8_t from, uint8_t to) {
  int count = 0;
  for (uint8_t i = from; i != to; i++) count++;
  return count;
}

OPAQUE static void fill_through_wrap(uint8_t *bytes, unsigned from, unsigned count) {
  for (unsigned i = 0; i < count; i++) bytes[(uint8_t)(from + i)] = 1;
}

OPAQUE static int overflows_only_if_asked(int x, int adds) { return adds ? x + 1 > x : x + 1U > 0; }

static void wrapping(void) {
  uint8_t bytes[512] = {0};
  CHECK_EQUAL(counts_through_wrap(zero + 250, 4), 10);
  fill_through_wrap(bytes, zero + 240, 64);
  CHECK_EQUAL(bytes[47] + 2 * bytes[48] + 4 * bytes[256], 1);
  CHECK_EQUAL(overflows_only_if_asked(INT_MAX, zero), 1);
}

OPAQUE static void smear(char *to, const char *from, int count) {
  for (int i = 0; i < count; i++) to[i] = from[i];
}

static void overlapping_loops(void) {
  char text[200] = "ab";
  smear(text + 2, text, zero + 190);
  CHECK_EQUAL(text[191], 'b');
}

static void exact_floats(void) {
  double negative_zero = -(double)zero;
  double not_a_number = negative_zero / zero;
  CHECK(!signbit(negative_zero + 0.0));
  CHECK(signbit(negative_zero - 0.0));
  CHECK(!(not_a_number == not_a_number));
  CHECK_EQUAL(not_a_number < 1 ? 1 : not_a_number >= 1 ? 2 : 3, 3);
  errno = 0;
  CHECK(isnan(sqrt(zero - 1.0)));
  CHECK_EQUAL(errno, EDOM);
}

OPAQUE static int depth_of(const int *outer, int left) {
  int own = outer ? *outer + 1 : 0;
  return left ? depth_of(&own, left - 1) : own + (outer == &own);
}

static int *kept;

static int lend(int value) {
  int cell[4] = {value};
  kept = cell;
  return kept[zero];
}

static void frames(void) {
  CHECK_EQUAL(depth_of(NULL, zero + 6), 6);
  int outer[4] = {5};
  CHECK_EQUAL(lend(1) + lend(2) + outer[zero], 8);
}

static int apply(int (*function)(int), int scale, int count) {
  return count ? apply(function, scale, count - 1) * 2 + function(scale) : 0;
}

static int negated(int x) { return -x; }

OPAQUE static const char *name_of(int day) {
  switch (day) {
  case -1: return "never";
  case 1: return "one";
  case 2: return "two";
  case 4 ... 5: return "late";
  }
  return "other";
}

static void constants_across_calls(void) {
  CHECK_EQUAL(apply(negated, 3, zero + 2) + apply(negated, 5, zero + 1), -14);
  CHECK_STRING(name_of(zero - 1), "never");
  CHECK_STRING(name_of(zero + 3), "other");
  CHECK_STRING(name_of(zero + 5), "late");
  CHECK_STRING(name_of(zero + INT_MIN), "other");
}

// The first two loads become one, which the sum then needs before the ways meet.
OPAQUE static int loads_on_three_ways(int a, int b, int c, int *p, int *q, int *out) {
  int loaded, sum;
  if (a) {
    if (b) {
      loaded = *p;
      if (c) {
        sum = 1;
        goto done;
      }
    } else {
      loaded = *p;
    }
    sum = loaded + 1;
  } else {
    loaded = *q;
    sum = 0;
  }
done:
  *out = sum;
  return loaded;
}

static void chosen_addresses(void) {
  int values[] = {4, 7}, sum;
  for (int i = zero; i < 8; i++) {
    CHECK_EQUAL(loads_on_three_ways(i & 1, i & 2, i & 4, values, values + 1, &sum), i & 1 ? 4 : 7);
    CHECK_EQUAL(sum, i == 7 ? 1 : i & 1 ? 5 : 0);
  }
}

int main(void) {
  const_functions_of_structs();
  padding_of_long_double();
  stores_before_longjmp();
  guarded_work_stays_guarded();
  wrapping();
  overlapping_loops();
  exact_floats();
  frames();
  constants_across_calls();
  chosen_addresses();
}

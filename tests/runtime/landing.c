// Cleanups run, once each and in order, when a thread's exit unwinds their scopes. Needs
// -fexceptions.
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "../programs/check.h"

#define CLEANED __attribute__((cleanup(note)))
#define APART __attribute__((noinline))

static char trail[64];
static volatile int steps_left;

static void note(int *digit) { trail[strlen(trail)] = (char)('0' + *digit); }

// The thread ends in the step that finds none left.
static inline void inlined_step(void) {
  if (!steps_left--) pthread_exit(0);
}

static APART void step(void) { inlined_step(); }

static void in_order(void) {
  step();
  int a CLEANED = 1;
  step();
  {
    int b CLEANED = 2, c CLEANED = (step(), 3);
    step();
  }
  a = 4;
  step();
}

static void jumps(void) {
  int outer CLEANED = 9;
  for (int i = 0;; i++) {
    int turn CLEANED = i;
    if (i == 0) continue;
    step();
    if (i == 2) goto out;
  }
out:
  outer = ({
    int inner CLEANED = 7;
    step();
    8;
  });
  step();
}

static void note_and_step(int *digit) {
  note(digit);
  step();
}

static void ends_in_a_cleanup(void) {
  int a CLEANED = 1;
  int b __attribute__((cleanup(note_and_step))) = 2;
  if (steps_left < 9) return;
  a = 3;
}

static int with_own_cleanup(int digit) {
  int own CLEANED = digit;
  inlined_step();
  return own + 1;
}

static inline __attribute__((always_inline)) int expanded(int digit) {
  int own CLEANED = digit;
  step();
  return own + 1;
}

static void inlined(void) {
  int a CLEANED = 1;
  inlined_step();
  a = with_own_cleanup(2);
  a = expanded(a + 1);
}

typedef struct {
  long items[5];
} Large;

static APART Large large(void) { return step(), (Large){{2}}; }
static APART long double extended(void) { return step(), 3; }
static APART long double _Complex paired(void) { return step(), 4; }
static APART long long wide(void) { return step(), 5; }
static int by_pointer(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
  return step(), a + b + c + d + e + f + g + h + i;
}
static __typeof__(by_pointer) *volatile pointer = by_pointer;

static void check_flags(int *digit) {
  CHECK(!fetestexcept(FE_INVALID));
  note(digit);
}

// A call that is unwound has no result.
static void results(void) {
  int a __attribute__((cleanup(check_flags))) = 1;
  a = (int)large().items[0];
  a = (int)extended();
  a = (int)paired();
  a = (int)wide();
  a = pointer(1, 1, 1, 1, 1, 1, 0, 0, 0);
}

static volatile int seed = 1;

static inline void note_sum(double (*parts)[10]) {
  int sum = 0;
#pragma GCC unroll 10
  for (int i = 0; i < 10; i++) sum += (int)(*parts)[i];
  note(&(int){sum / 10});
}

static inline void note_words(long (*parts)[8]) {
  long *p = *parts;
  note(&(int){(int)((p[0] + p[1] + p[2] + p[3] + p[4] + p[5] + p[6] + p[7]) / 8)});
}

// It changes few registers on its way back, but all of them on its way out.
static __attribute__((cold)) int small_step(int value) {
  if (!steps_left--) pthread_exit(0);
  return value * seed * seed * seed * seed * seed * seed * seed * seed;
}

static void registers(void) {
  double reals[10] __attribute__((cleanup(note_sum))) = {seed, seed, seed, seed, seed,
                                                         seed, seed, seed, seed, seed};
  long words[8]
      __attribute__((cleanup(note_words))) = {seed, seed, seed, seed, seed, seed, seed, 9 * seed};
  words[0] += small_step(8);
  reals[0] += small_step(10);
  step();
}

static void moved_stack(void) {
  int a CLEANED = 1;
  char text[100 * seed];
  _Alignas(64) int b CLEANED = 2;
  snprintf(text, sizeof text, "%d", a);
  step();
  b = text[0] - '0' + 2;
  pthread_exit(0);
}

static void cancelled_in_output(void) {
  int a CLEANED = 1;
  FILE *file = tmpfile();
  setbuf(file, 0);
  pthread_cancel(pthread_self());
  a = 2;
  fprintf(file, "text");
  a = 3;
}

static void *run(void *function) {
  (*(void (**)(void))function)();
  return 0;
}

static const char *trail_of(void (*function)(void), int steps) {
  pthread_t thread;
  memset(trail, 0, sizeof trail);
  steps_left = steps;
  CHECK_EQUAL(pthread_create(&thread, 0, run, &function), 0);
  pthread_join(thread, 0);
  return trail;
}

// The trails when the thread ends in its first step, its second, and so on.
static const char *trails_of(void (*function)(void), int count) {
  static char all[256];
  *all = 0;
  for (int steps = 0; steps < count; steps++) strcat(strcat(all, trail_of(function, steps)), ",");
  return all;
}

int main(void) {
  CHECK_STRING(trails_of(in_order, 6), ",1,21,321,324,324,");
  CHECK_STRING(trails_of(jumps, 5), "019,0129,01279,01278,01278,");
  CHECK_STRING(trails_of(ends_in_a_cleanup, 2), "21,21,");
  CHECK_STRING(trails_of(inlined, 4), "1,21,243,245,");
  CHECK_STRING(trails_of(results, 6), "1,2,3,4,5,6,");
  CHECK_STRING(trails_of(registers, 3), "21,31,32,");
  CHECK_STRING(trails_of(moved_stack, 2), "21,31,");
  CHECK_STRING(trails_of(cancelled_in_output, 1), "2,");
}

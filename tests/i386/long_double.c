// A long double has 12 bytes here, so its neighbours are closer than its machine type says.
#include "../programs/check.h"

typedef struct {
  long double real;
  int after;
  long double last;
} Mixed;

static const long double table[] = {1.5L, 2.5L, 3.5L};

__attribute__((noinline)) int use(Mixed *mixed) { return mixed->after++; }

__attribute__((noinline)) long double neighbours(long double x, int n) {
  Mixed first = {.after = n}, second;
  first.real = x;
  first.last = x * 2;
  second = first;
  second.after += 1;
  second.real += 1;
  long double pair[2] = {0};
  pair[1] = second.last;
  pair[0] = table[2];
  use(&first);
  first.real = table[n & 1];
  return first.after + second.after + second.real + pair[0] + pair[1] + first.real;
}

__attribute__((noinline)) void fill(long double *to, const long double *from, int count) {
  for (int i = 0; i < count; i++) to[i] = 0;
  for (int i = 0; i < count - 1; i++) to[i] = from[i];
}

__attribute__((noinline)) _Complex long double turned(_Complex long double z, int after) {
  return z * 1.0iL + after;
}

int main(void) {
  CHECK_EQUAL(sizeof(Mixed), 28);
  CHECK(neighbours(1, 5) == 22);
  long double reals[4] = {9, 9, 9, 9};
  fill(reals, table, 3);
  CHECK(reals[1] == 2.5L && reals[2] == 0 && reals[3] == 9);
  CHECK(turned(1 + 2.0iL, 5) == 3 + 1.0iL);
}

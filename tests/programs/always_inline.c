// An always_inline function needs no definition elsewhere, and may forward its "...".
#include "check.h"

int snprintf(char *, unsigned long, const char *, ...);

#define WRAPPER extern inline __attribute__((always_inline, gnu_inline))

WRAPPER int format(char *to, const char *text, ...) {
  return snprintf(to, 64, text, __builtin_va_arg_pack()) * 10 + __builtin_va_arg_pack_len();
}

WRAPPER int format_after_seven(char *to, const char *text, ...) {
  return format(to, text, 7, __builtin_va_arg_pack());
}

struct pair {
  long first, second;
};

WRAPPER struct pair exchanged(struct pair pair) {
  long first = pair.first;
  pair.first = pair.second;
  pair.second = first;
  return pair;
}

WRAPPER int digits(unsigned value) {
  if (!value) return 1;
  int count = 0;
again:
  count++;
  if (value /= 10) goto again;
  switch (count) {
  case 10:
    return -1;
  }
  return count;
}

// The body keeps its own options in its caller.
static inline __attribute__((always_inline, optimize("-fno-strict-aliasing")))
void clear(float *real) {
  *real = 0;
}

__attribute__((noinline)) int cleared(int *whole, float *real) {
  *whole = 1;
  clear(real);
  return *whole;
}

int main(void) {
  int cell;
  CHECK_EQUAL(cleared(&cell, (float *)&cell), 0);
  char text[64];
  CHECK_EQUAL(format(text, "%d %.1f %s", 1, 2.5, "x"), 73);
  CHECK_STRING(text, "1 2.5 x");
  CHECK_EQUAL(format_after_seven(text, "%d%c", 'y'), 22);
  CHECK_STRING(text, "7y");
  struct pair pair = {1, 2};
  CHECK_EQUAL(exchanged(pair).first * 10 + exchanged(exchanged(pair)).first, 21);
  CHECK_EQUAL(pair.first, 1);
  unsigned value = 12345;
  CHECK_EQUAL(digits(value) * 100 + digits(0) * 10 + digits(digits(value) * 2), 512);
  CHECK_EQUAL(value, 12345);
  CHECK_EQUAL(digits(-1), -1);
}

// Conversions and calls whose rules differ between the targets.
// flags: -w
#include "check.h"

#include <stdarg.h>

struct __attribute__((packed)) overlapping {
  int first;
  int bits : 12;
  long long last; // it lies across the two registers that carry the struct
};

struct large {
  long values[5];
};

static void *jump_buffer[5];

static __attribute__((noinline)) int first_of(struct overlapping value) { return value.first; }
static __attribute__((noinline)) void jump(void) { __builtin_longjmp(jump_buffer, 1); }

static __attribute__((noinline)) long spoil(struct large copy, struct large *original) {
  *(volatile long *)&copy.values[0] = 9;
  original->values[1] = 7;
  return copy.values[1];
}

static int sum_of_copy(int count, va_list list) {
  va_list copy;
  va_copy(copy, list);
  int sum = 0;
  while (count--) sum += va_arg(copy, int);
  va_end(copy);
  return sum;
}

static int sum(int count, ...) {
  va_list list;
  va_list *pointer = &list;
  va_start(list, count);
  int first = va_arg(*pointer, int);
  return first + sum_of_copy(count - 1, list);
}

int main(void) {
  struct overlapping packed;
  packed.first = -5;
  packed.bits = 3;
  packed.last = 0x1122334455667788;
  CHECK_EQUAL(first_of(packed), -5);

  struct large large = {{1, 2}};
  CHECK_EQUAL(spoil(large, &large), 2);
  CHECK_EQUAL(large.values[0], 1);
  CHECK_EQUAL(sum(10, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 55);

  char *volatile top = (char *)-8;
  CHECK((Widest)top == -8);
  CHECK((UnsignedWidest)(char *)-8 == (UnsignedWidest)-8);

  if (!__builtin_setjmp(jump_buffer)) {
    jump();
    return 1;
  }
}

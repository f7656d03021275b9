// A struct's value is its own: later stores to where it came from do not change it.
#include "check.h"

typedef struct {
  long a, b, c;
} Triple;

static Triple shared = {1, 2, 3};

static Triple rotated(const Triple *from) { return (Triple){from->b, from->c, from->a}; }
static long digits(Triple triple) { return triple.a * 100 + triple.b * 10 + triple.c; }
static long both(Triple first, Triple second) { return digits(first) * 1000 + digits(second); }

static long spoils_its_copy(Triple triple) {
  *(volatile long *)&triple.a = 9;
  return digits(shared);
}

static Triple of(long a) { return (Triple){a, a + 1, a + 2}; }

struct holder {
  int cells[3];
};
static struct holder filled(int value) { return (struct holder){{value, value + 1}}; }

static int old_style(narrow, real)
char narrow;
float real;
{ return narrow + (int)real; }

static int variable_size(int size, int pick) {
  struct sized {
    char bytes[size];
  } first, second, result;
  first.bytes[size - 1] = 1;
  second.bytes[size - 1] = 2;
  result = ({
    struct sized inner;
    inner = pick ? second : first;
    inner;
  });
  return result.bytes[size - 1];
}

static const Triple *latest;

static __attribute__((noinline)) Triple reversed_latest(void) {
  if (!latest) return of(1);
  return (Triple){latest->c, latest->b, latest->a};
}

// The second time, the result's place must not be the variable that the callee reads.
static int initialised_twice(void) {
again:;
  Triple value = reversed_latest();
  if (latest) return digits(value);
  latest = &value;
  goto again;
}

int main(void) {
  CHECK_EQUAL(initialised_twice(), 321);
  CHECK_EQUAL(variable_size(20, 0) * 10 + variable_size(20, 1), 12);
  Triple local = shared;
  local = rotated(&local);
  CHECK_EQUAL(digits(local), 231);
  local = (Triple){local.c, local.b, local.a};
  CHECK_EQUAL(digits(local), 132);
  CHECK_EQUAL(spoils_its_copy(shared), 123);
  CHECK_EQUAL(both(of(1), of(4)), 123456);
  CHECK_EQUAL(both(({ Triple inner = of(1); inner; }), ({ Triple inner = of(7); inner; })), 123789);
  CHECK_EQUAL(both(local.a ? of(2) : local, local.a ? local : of(2)), 234132);
  Triple other;
  CHECK_EQUAL((other = local = of(5)).c, 7);
  CHECK_EQUAL(digits(other), 567);
  CHECK_EQUAL(filled(1).cells[1] * 10 + filled(5).cells[0], 25);
  for (int i = 0; i < 2; i++) {
    Triple partial = {.b = i};
    CHECK_EQUAL(digits(partial), i * 10);
    partial.a = 7;
  }
  CHECK_EQUAL(old_style(0x101, 2.5), 3);
}

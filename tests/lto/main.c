// With other.c: each kind of name that two units can share, or merely spell alike.
#include <string.h>

#include "../programs/check.h"

struct point {
  int x, y;
};

extern int counter, limit, tentative;
extern const int squares[];
extern __thread int per_thread;
extern int (*const handlers[])(void);
int next_number(void), other_helper(void), chosen(void), by_alias(void), read_y(struct point *);
int calls_abs(int), run_machine(void), started(void), has_absent(void), other_inline(int);
const char *greeting(void), *kept_greeting(void);
void bump(void), *address_of_table(void);
extern char as_variable[] __asm__("spelt_two_ways");

int tentative;
static int number = 100;
static int helper(void) { return ++number; }

// Code from other.c calls the library's function of this name.
static int atoi(const char *text) { return -1; }

int chosen(void) { return 2; }
inline int triple(int x) { return 3 * x; }

static int aliasing(struct point *one, struct point *same) {
  one->y = 1;
  same->y = 2;
  one->y += read_y(same);
  return read_y(one);
}

int main(int count, char **words) {
  CHECK_EQUAL(helper(), 101);
  CHECK_EQUAL(other_helper(), 1);
  CHECK_EQUAL(helper(), 102);
  CHECK_EQUAL(next_number(), 1);
  CHECK_EQUAL(next_number(), 2);
  bump();
  CHECK_EQUAL(counter + tentative + per_thread, 3);
  CHECK_EQUAL(squares[count + 2] + limit, 19);
  CHECK_EQUAL(handlers[1](), 2);
  CHECK_EQUAL(handlers[count - 1](), 2);
  CHECK_EQUAL(chosen(), 2);
  CHECK_EQUAL(by_alias(), 1);
  CHECK_EQUAL(calls_abs(count), 42);
  CHECK_EQUAL(atoi(words[0]), -1);
  CHECK(greeting() == kept_greeting());
  CHECK(memcmp(greeting(), "hi\0there", 8) == 0);
  CHECK_EQUAL(run_machine(), 3);
  CHECK_EQUAL(started(), 1);
  CHECK_EQUAL(has_absent(), 0);
  CHECK_EQUAL(triple(count) + other_inline(count), 6);
  CHECK(address_of_table() == (void *)as_variable);
  struct point point;
  struct point *volatile same = &point;
  CHECK_EQUAL(aliasing(&point, same), 4);
  return 0;
}

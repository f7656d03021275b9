// A struct that a call returns is assigned only once the call is over, whoever looks meanwhile.
#include <assert.h>
#include <setjmp.h>

typedef struct {
  long first, second;
} Small;

typedef struct {
  long items[8];
} Large;

static Small swapped(Small small) { return (Small){small.second, small.first}; }

static Large reversed_from(const long *items) {
  return (Large){{items[7], items[6], items[5], items[4], items[3], items[2], items[1], items[0]}};
}

static Large reversed(Large large) { return reversed_from(large.items); }

static jmp_buf escape;

static long leave(void) { longjmp(escape, 1); }

static Large abandoned(void) { return (Large){{-1, -1, -1, -1, leave()}}; }

static void the_old_value_is_an_argument(void) {
  Small small = {1, 2};
  small = swapped(small);
  assert(small.first == 2 && small.second == 1);
  Large large = {{1, 2, 3, 4, 5, 6, 7, 8}};
  large = reversed(large);
  Large copy = large;
  assert(copy.items[0] == 8 && copy.items[7] == 1);
}

static void the_callee_reads_the_old_value(void) {
  Large large = {{1, 2, 3, 4, 5, 6, 7, 8}};
  large = reversed_from(large.items);
  assert(large.items[0] == 8 && large.items[7] == 1);
}

static void the_call_never_ends(void) {
  Large large = {{1, 2, 3, 4, 5, 6, 7, 8}};
  if (!setjmp(escape)) large = abandoned();
  Large copy = large;
  assert(copy.items[0] == 1);
}

int main(void) {
  the_old_value_is_an_argument();
  the_callee_reads_the_old_value();
  the_call_never_ends();
  return 0;
}

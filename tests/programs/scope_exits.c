// Cleanups run, and variable-length arrays are freed, on every way out of a scope.
#include "check.h"

static char trail[64];
static int length;

static void note(char *mark) { trail[length++] = *mark; }
#define MARK(name, letter) char name __attribute__((cleanup(note))) = letter

static const char *take_trail(void) {
  trail[length] = 0;
  length = 0;
  return trail;
}

static int leave(int way) {
  MARK(outer, 'o');
  for (int i = 0; i < 2; i++) {
    MARK(first, 'a');
    MARK(second, 'b');
    if (way == 0) continue;
    if (way == 1) break;
    if (way == 2) goto out;
    if (way == 3) return length;
  }
  note("-");
out:
  return length;
}

struct big {
  long words[4];
};

static void spoil(struct big *big) { big->words[3] = -1; }

static struct big returned_before_cleanup(void) {
  struct big big __attribute__((cleanup(spoil))) = {{1, 2, 3, 4}};
  return big;
}

static char *volatile seen;

static void arrays(int size) {
  char *first = 0;
  int turns = 0;
again:;
  for (int i = 0; i < 3; i++) {
    char array[size];
    seen = array;
    if (!first) first = seen;
    CHECK(seen == first);
    if (i == 0) continue;
    if (++turns < 5) goto again;
    break;
  }
  _Alignas(256) char aligned[size];
  seen = aligned;
  CHECK_EQUAL((unsigned long)seen % 256, 0);
}

static void alloca_outlives_array(int size) {
  char *blocks[3];
  for (int i = 0; i < 3; i++) {
    char array[size];
    seen = array;
    blocks[i] = __builtin_alloca(size);
    blocks[i][0] = (char)i;
  }
  CHECK_EQUAL(blocks[0][0], 0);
  CHECK_EQUAL(blocks[1][0], 1);
}

static void set(int *to, int value) { *(volatile int *)to = value; }

static int bypassed_declaration(int way) {
  int total = 0;
  for (int i = 0; i < 2; i++) {
    switch (way) {
      int passed_by;
    case 1:
      set(&passed_by, 5);
      {
        int inner;
        set(&inner, 7);
        total += inner;
      }
      total += passed_by;
    }
  }
  return total;
}

int main(void) {
  CHECK_EQUAL(leave(0), 5);
  CHECK_STRING(take_trail(), "baba-o");
  CHECK_EQUAL(leave(1), 3);
  CHECK_STRING(take_trail(), "ba-o");
  CHECK_EQUAL(leave(2), 2);
  CHECK_STRING(take_trail(), "bao");
  CHECK_EQUAL(leave(3), 0);
  CHECK_STRING(take_trail(), "bao");
  CHECK_EQUAL(({ MARK(inner, 'e'); length; }), 0);
  CHECK_STRING(take_trail(), "e");
  CHECK_EQUAL(returned_before_cleanup().words[3], 4);
  arrays(1000);
  alloca_outlives_array(100);
  CHECK_EQUAL(bypassed_declaration(1), 24);
}

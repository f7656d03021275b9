// Bit-fields of every width and position hold their values and touch no neighbour.
#include "check.h"

#include <string.h>
#include <sys/mman.h>

struct mixed {
  char before;
  int small : 3;
  unsigned wide : 20;
  char after;
  long long long_field : 47;
  _Bool flag : 1;
  unsigned whole : 32;
};

struct __attribute__((packed)) straddling {
  unsigned lead : 7;
  long long word : 64;
  Widest huge : 2 * WORD_BITS - 1;
  unsigned tail : 2;
};

struct __attribute__((packed)) three_bytes {
  unsigned value : 23;
};

static void values(void) {
  struct mixed m = {1, -4, 0xfffff, 2, -5, 1, 0xffffffff};
  CHECK_EQUAL(m.small, -4);
  CHECK_EQUAL(m.wide, 0xfffff);
  CHECK_EQUAL(m.long_field, -5);
  CHECK_EQUAL(m.whole, 0xffffffff);
  CHECK_EQUAL(m.small = 5, -3);
  CHECK_EQUAL(m.wide++, 0xfffff);
  CHECK_EQUAL(m.wide, 0);
  CHECK_EQUAL(--m.wide, 0xfffff);
  CHECK_EQUAL(m.long_field = 1LL << 46, -(1LL << 46));
  CHECK_EQUAL(m.flag += 2, 1);
  CHECK_EQUAL(m.flag--, 1);
  CHECK_EQUAL(m.flag, 0);
  CHECK_EQUAL(m.before, 1);
  CHECK_EQUAL(m.after, 2);
}

static void across_words(void) {
  Widest big = -((Widest)0x123456789abcdef << (WORD_BITS - 32)) - 77;
  struct straddling s = {0x55, -0x1122334455667788, big, 2};
  CHECK_EQUAL(s.lead, 0x55);
  CHECK_EQUAL(s.word, -0x1122334455667788);
  CHECK(s.huge == big);
  s.word = 1;
  s.huge = (Widest)((UnsignedWidest)1 << (2 * WORD_BITS - 2));
  CHECK(s.huge < 0);
  CHECK_EQUAL(s.word, 1);
  CHECK_EQUAL(s.lead, 0x55);
  CHECK_EQUAL(s.tail, 2);
}

static struct three_bytes pass(struct three_bytes value) { return value; }

static void at_the_end_of_memory(void) {
  char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK_EQUAL(mprotect(pages + 4096, 4096, PROT_NONE), 0);
  struct three_bytes *last = (struct three_bytes *)(pages + 4096) - 1;
  last->value = 0x7abcde;
  CHECK_EQUAL(last->value, 0x7abcde);
  *last = pass(*last);
  CHECK_EQUAL(pass(*last).value, 0x7abcde);
}

int main(void) {
  values();
  across_words();
  at_the_end_of_memory();
}

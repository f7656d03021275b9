// Where C leaves the order of operands open, it is the one that programs built by gcc rely on.
#include "check.h"

static struct {
  int position;
} reader;
static int count;
static int cells[2] = {5, 6}, others[2] = {7, 8};
static int *cursor;

static int join(int tens, int units) { return tens * 10 + units; }
static int wrong(int tens, int units) { return -tens - units; }
static int (*handler)(int, int);

static int advance(void) {
  reader.position = count = 4;
  cursor = others;
  handler = wrong;
  return 1;
}

#define FRESH(expression) (reader.position = count = 2, cursor = cells, handler = join, expression)

int main(void) {
  CHECK_EQUAL(FRESH(reader.position + advance()), 3);
  CHECK_EQUAL(FRESH(count - advance()), 1);
  CHECK_EQUAL(FRESH(count * 3 + advance()), 7);
  CHECK_EQUAL(FRESH(count + advance()), 5);
  CHECK_EQUAL(FRESH(count += advance()), 5);
  CHECK_EQUAL(FRESH(cursor[advance()]), 6);
  CHECK_EQUAL(FRESH(join(count, advance())), 41);
  CHECK_EQUAL(FRESH(join(advance(), count)), 12);
  CHECK_EQUAL(FRESH(handler(advance(), 3)), 13);
}

// A bad pointer that is made long before it is used.
#include <string.h>

struct box {
  int *contents;
};

static void forget(struct box *box) { memset(box, 0, sizeof *box); }

static int open_box(struct box *box) { return *box->contents; }

int main(void) {
  int gift = 1;
  struct box box = {&gift};
  forget(&box);
  return open_box(&box);
}

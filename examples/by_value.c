// Structs by value: a small one travels in a register, a large one on the stack. Both are copies.
#include <stdio.h>

struct point { int x, y; };
struct box { long width, height, depth; };

long volume(struct box box, struct point margin) {
  box.width += margin.x;
  box.height += margin.y;
  return box.width * box.height * box.depth;
}

int main(void) {
  struct box crate = {2, 3, 4};
  struct point margin = {1, 1};
  long packed = volume(crate, margin);
  printf("%ld, and the width is still %ld\n", packed, crate.width);
  return 0;
}

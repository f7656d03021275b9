// Far more steps than a page holds, with calls, arithmetic and the heap.
#include <stdlib.h>

static unsigned long state = 1;

static unsigned long mix(int depth) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return depth < 2 ? state : mix(depth - 1) ^ mix(depth - 2);
}

int main(void) {
  for (;;) {
    unsigned long *kept = malloc(sizeof *kept);
    *kept = mix(6);
  }
}

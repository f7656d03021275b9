// Dangling pointers, on purpose: one to a frame that has ended, and one to a block that is freed.
#include <stdio.h>
#include <stdlib.h>

void choose(int **chosen) {
  int local = 42;
  *chosen = &local;
}

int main(void) {
  int *stale;
  choose(&stale);
  int *block = malloc(sizeof *block);
  *block = 7;
  free(block);
  *block = 8;
  printf("%s\n", *stale == 42 ? "still there" : "gone");
  return 0;
}

// Overruns by the library, on the heap, and through a pointer in another function.
#include <stdlib.h>
#include <string.h>

static void fill(int *numbers, int count) {
  for (int i = 0; i < count; i++) numbers[i] = i;
}

int main(void) {
  const char *text = "0123456789";
  char name[8];
  long guard = 5;
  strcpy(name, text);
  fill(malloc(2 * sizeof(int)), 3);
  return guard == 5;
}

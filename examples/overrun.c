// A buffer overrun, on purpose: the text is longer than its array, and runs over what lies above.
#include <stdio.h>

void greet(const char *text) {
  int i;
  char name[8];
  long is_admin = 0;
  for (i = 0; text[i]; i++) name[i] = text[i];
  printf("%.8s is %s\n", name, is_admin ? "an admin" : "a guest");
  fflush(stdout);
}

int main(void) {
  greet("Bartholomew the Third of Kent!!!");
  return 0;
}

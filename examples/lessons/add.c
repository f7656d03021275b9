#include <stdio.h>

int add(int a, int b) {
  int sum = a + b;
  return sum;
}

int main(void) {
  printf("%d\n", add(1, 2));
  return 0;
}

// For --vs -O1: variables move to registers, and a call with constant arguments disappears.
#include <stdio.h>

int add(int a, int b) {
  int sum = a + b;
  return sum;
}

int main(void) {
  int total = add(1, 2);
  printf("%d\n", total);
  return 0;
}

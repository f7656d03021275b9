// Recursion: each call has its own n, and its own return address.
#include <stdio.h>

long factorial(int n) {
  if (n <= 1) return 1;
  return n * factorial(n - 1);
}

int main(void) {
  long result = factorial(4);
  printf("4! = %ld\n", result);
  return 0;
}

// Loops, recursion, a callback and a function to inline, for stepping through.
#include <stdio.h>
#include <stdlib.h>

int total;

static int square(int side) {
  int area = side * side;
  return area;
}

__attribute__((noinline)) int factorial(int n) {
  if (n < 2) return 1;
  int rest = factorial(n - 1);
  total += rest;
  return n * rest;
}

static int compare(const void *left, const void *right) {
  return *(const int *)left - *(const int *)right;
}

int main(int argc, char **argv) {
  int numbers[3] = {3, argc, 2};
  for (int i = 0; i < argc + 2; i++) {
    total += square(numbers[i]);
  }
  qsort(numbers, 3, sizeof *numbers, compare);
  int product = factorial(numbers[2]);
  printf("%d %d %s\n", total, product, argv[1] ? argv[1] : "none");
  return 0; // last
}

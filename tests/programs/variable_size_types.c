// Variably modified types: when their sizes are computed, and arithmetic on them.
#include "check.h"

static int corner(int rows, int columns, int matrix[rows][columns]) {
  return matrix[rows - 1][columns - 1] + sizeof *matrix;
}

static int counted(int n, char bytes[n++]) { return n + bytes[0]; }

static void arrays(int n) {
  typedef int Row[n];
  n = 100;
  Row rows[4];
  CHECK_EQUAL(sizeof rows, 4 * 3 * sizeof(int));
  Row *row = rows;
  row += 2;
  CHECK_EQUAL((char *)++row - (char *)rows, 3 * sizeof(Row));
  CHECK_EQUAL(row - rows, 3);
  (*row)[2] = 30;
  CHECK_EQUAL(corner(4, 3, rows), 42);
  CHECK_EQUAL(sizeof(char[n++]), 100);
  CHECK_EQUAL(n, 101);
  CHECK_EQUAL(sizeof *(short(*)[n])rows, 202);
  __typeof__(rows) same;
  CHECK_EQUAL(sizeof same, sizeof rows);
  __auto_type inferred = (char(*)[n++])rows;
  CHECK_EQUAL(sizeof *inferred + n, 203);
  CHECK_EQUAL(counted(1, "\1"), 3);
}

static void members(int n) {
  struct Sized {
    char tag;
    short middle[n];
    _Alignas(8) double last;
    unsigned bits : 4;
  } a, b;
  CHECK_EQUAL(__builtin_offsetof(struct Sized, last), 16);
  CHECK_EQUAL(sizeof a, 32);
  a.middle[4] = 7;
  a.last = 2.5;
  a.bits = 9;
  b = a;
  CHECK(b.middle[4] == 7 && b.last == 2.5 && b.bits == 9);
  union {
    char bytes[n];
    int number;
  } either;
  CHECK_EQUAL(sizeof either, 8);
}

int main(void) {
  arrays(3);
  members(5);
  return 0;
}

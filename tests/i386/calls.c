// Arguments that stay where they arrive, tail calls that overwrite them, and callees that pop.
#include "../programs/check.h"

#define APART __attribute__((noinline))

typedef struct {
  int a, b, c;
} Three;

APART int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
APART int rotated(int a, int b, int c) { return digits(b, c, a); }
APART int kept(int a, int b, int c) { return digits(a, c + b, b); }
APART int through(int (*callee)(int, int, int), int a, int b) { return callee(b, a, 7); }
APART double mixed(double a, int b, double c) { return a - b * c; }
APART double swapped(double a, int b, double c) { return mixed(c, b, a); }
APART long long wide(long long a, int b) { return a * b; }
APART long long shifted(int b, long long a) { return wide(a, b); }

APART Three three(int a) { return (Three){a, a + 1, a + 2}; }
APART Three passed_on(int a) { return three(a + 1); }
APART int changes_its_copy(Three copy, char small, long long large) {
  int *place = &copy.b;
  *place += small++;
  large <<= 32;
  return copy.b + small + (int)(large >> 32);
}

APART __attribute__((stdcall)) int popping(int a, int b) { return a - b; }
APART __attribute__((stdcall)) int popping_too(int a, int b) { return popping(b, a); }
APART int not_popping(int a, int b) { return popping(b, a); }
APART __attribute__((fastcall)) int quick(int a, int b, int c) { return digits(c, b, a); }
APART __attribute__((regparm(3))) int in_registers(int a, int b, int c, int d) {
  volatile char large[40000];
  large[a] = (char)b;
  return large[a] + c * d;
}

// More values than registers live across calls that move the stack pointer.
APART int crowded(int a, int b, int c, int d) {
  int e = three(a).c, f = three(b).c, g = popping(c, 1), h = popping(d, 1), i = three(e).a;
  return a + b + c + d + e * f + g * h + i + three(i).b * e - f + g - h;
}

// Small code shares the ends of these two paths, but each call must still be followed by its own.
APART Three three_more(int a) { return three(a + 3); }
APART int either(int a, int b) {
  Three result;
  if (a) {
    result = three(b);
  } else {
    result = three_more(b);
  }
  return result.a * result.b + result.c;
}

// Nothing reaches the default, which still asks for the GOT's address.
APART int covered(unsigned a) {
  switch (a & 3) {
  case 0: return digits(1, 2, 3);
  case 1: return kept(1, 2, 3) + 1;
  case 2: return not_popping(1, 2) + 2;
  case 3: return rotated(1, 2, 3) + 3;
  default: exit(1);
  }
}

// Each of these values must be in one of the four registers that have a byte.
APART void bytes(unsigned char *to, int a, int b, int c, int count) {
  for (int d = 0, e = 1; count--; a += b, b += c, c += d, d += e, e += a) {
    to[0] += a, to[1] ^= b, to[2] = c, to[3] |= d, to[4] = e;
    to[5] += (signed char)a < (signed char)e;
  }
}

static __thread int own = 3;
__thread long long shared[2] = {4, 5};
__thread int early __attribute__((tls_model("initial-exec"))) = 6;

int main(void) {
  CHECK_EQUAL(rotated(1, 2, 3), 231);
  CHECK_EQUAL(kept(1, 2, 3), 152);
  CHECK_EQUAL(through(digits, 1, 2), 217);
  CHECK(swapped(1, 2, 8) == 6);
  CHECK_EQUAL(shifted(3, 0x100000001), 0x300000003);
  CHECK_EQUAL(passed_on(1).c, 4);
  Three original = {1, 2, 3};
  CHECK_EQUAL(changes_its_copy(original, 4, 5), 16);
  CHECK_EQUAL(original.b, 2);
  CHECK_EQUAL(popping_too(1, 5), 4);
  CHECK_EQUAL(not_popping(1, 5), 4);
  CHECK_EQUAL(quick(1, 2, 3), 321);
  CHECK_EQUAL(in_registers(1, 2, 3, 4), 14);
  CHECK_EQUAL(crowded(1, 2, 3, 4), 38);
  CHECK_EQUAL(either(1, 1) + either(0, 1), 31);
  CHECK_EQUAL(covered(6), 3);
  unsigned char sums[6] = {0};
  bytes(sums, 1, 2, 3, 3);
  CHECK_EQUAL(sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5], 50);
  int *volatile place = &own;
  CHECK_EQUAL(*place + shared[own - 2] + early++, 14);
}

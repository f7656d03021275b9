long seventh(long a, long b, long c, long d, long e, long f, long g) {
  return a + b + c + d + e + f + g;
}

long twice(long n) { return seventh(1, 2, 3, 4, 5, 6, n) + seventh(n, 2, 3, 4, 5, 6, 7); }

int main(void) { return twice(0) != 48; }

int total(void) {
  int a, b, c;
  a = 1;
  b = 2;
  c = a + b;
  return c;
}

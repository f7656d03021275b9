int halve(int n) {
  while (n > 9) n /= 2;
  return n;
}

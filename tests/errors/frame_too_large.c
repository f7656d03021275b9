// A local past the limit on frames is refused at its declaration.
char f(void) {
  char huge[1L << 31]; // error: too large for a frame
  return huge[0];
}

void fill(int *place);
long next(void);

int taken(int kept) {
  int filled;
  fill(&filled);
  return kept + filled;
}

long crowded(void) {
  long a = next(), b = next(), c = next(), d = next(), e = next(), f = next(), g = next();
  return next() ? a * b * c : d * e * f * g;
}

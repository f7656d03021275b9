void tick(void) {}

int main(void) {
  void (*pointer)(void) = tick;
  tick();
  pointer();
  return 0;
}

// A C++ exception passes through destructors and C, is thrown again, and is caught by its type.
#include <cstdio>

extern "C" void through_c(void (*function)(int));

struct Noisy {
  int depth;
  ~Noisy() { std::printf("%d ", depth); }
};

__attribute__((noinline)) static void descend(int depth) {
  Noisy noisy{depth};
  if (!depth) throw 42L;
  try {
    descend(depth - 1);
  } catch (char) {
    std::printf("wrong ");
  } catch (...) {
    throw;
  }
}

int main() {
  try {
    through_c(descend);
  } catch (long value) {
    std::printf("caught %ld\n", value);
  }
}

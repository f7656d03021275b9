// Built twice, with and without SECOND, so that its templates and inline functions come twice.
#include <cstdio>
#include <stdexcept>

inline int &calls() {
  static int count;
  return count;
}

template <typename Error> void fail(const char *why) {
  struct Guard {
    ~Guard() { calls()++; }
  } guard;
  throw Error(why);
}

#ifdef SECOND
void fail_elsewhere() { fail<std::runtime_error>("second"); }
#else
void fail_elsewhere();
static void fail_here() { fail<std::runtime_error>("first"); }

int main() {
  void (*failures[])() = {fail_here, fail_elsewhere};
  for (auto failure : failures) {
    try {
      failure();
    } catch (const std::exception &error) {
      std::printf("%s %d\n", error.what(), calls());
    }
  }
}
#endif

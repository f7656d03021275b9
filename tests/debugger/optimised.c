// At -O2, gcc describes these variables by typed arithmetic, implicit pointers, and what a caller
// says that it would have passed.
struct flags {
  unsigned low : 4, high : 12;
  int count;
};

volatile int sink;

__attribute__((noinline)) static void note(void) { sink++; }

__attribute__((noinline)) static void ignore(int unused, int used) { sink = used; }

static inline void peek(const int *pointer, const char *text) { ignore(41, *pointer + text[1]); }

__attribute__((noinline)) void work(double real, int whole, long long wide) {
  double twice = real * 2.5;
  float narrow = (float)real - 1;
  double ratio = whole / 4.0;
  int cut = (int)real;
  unsigned share = (unsigned)whole / 7;
  long long sum = wide + whole;
  struct flags flags = {3, 77, whole};
  int local = whole + 1;
  note();
  peek(&local, "text");
  ignore(sink, 2);
  note();
}

int main(int argc, char **argv) {
  work(argc + 0.5, argc * -30, 1LL << (39 + argc));
  return 0;
}

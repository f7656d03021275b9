int atoi(const char *);

// These make the struct below this unit's third, and main.c's first.
struct first {
  char c;
};
struct second {
  long l;
};
struct point {
  int x, y;
};

int counter, tentative;
int limit = 10;
const int squares[] = {0, 1, 4, 9};
__thread int per_thread;
static int number, has_started;

static int helper(void) { return ++number; }
static int two(void) { return 2; }
int (*const handlers[])(void) = {helper, two};

int other_helper(void) { return helper(); }
int read_y(struct point *point) { return point->y; }
int calls_abs(int count) { return atoi(count ? "42" : "0"); }
void bump(void) { counter++, tentative++, per_thread++; }

int next_number(void) {
  static int last;
  return ++last;
}

__attribute__((weak)) int chosen(void) { return 1; }
int by_alias(void) __attribute__((alias("chosen")));

const char *greeting(void) { return "hi\0there"; }
__attribute__((noinline)) const char *kept_greeting(void) { return greeting(); }

int run_machine(void) {
  static void *const states[] = {&&count, &&count, &&count, &&end};
  int steps = 0;
count:
  goto *states[++steps];
end:
  return steps;
}

__attribute__((constructor)) static void start(void) { has_started = 1; }
int started(void) { return has_started; }

static void absent(void) __attribute__((weakref("absent_everywhere")));
int has_absent(void) { return absent != 0; }

extern inline int triple(int x) { return 3 * x; }
int other_inline(int x) { return triple(x); }

void spelt_two_ways(void) {}
void *address_of_table(void) { return spelt_two_ways; }

// Declarators, scopes, linkage and old-style C.
// flags: -w
#include "check.h"

#define IS(expression, type) __builtin_types_compatible_p(__typeof__(expression), type)

static int twice(int x) { return 2 * x; }
static int (*chooser(int which))(int) { return which ? twice : 0; }
static int (*(*table[2])(int))(int) = {chooser, chooser};
typedef int Function(int);
static Function thrice;
static int thrice(int x) { return 3 * x; }

int tentative;
int tentative;
int completed[];
int completed[3] = {1, 2, 3};
extern int late;
static int read_late(void) { return late; }
int late = 9;
struct Later *early_pointer;
typedef const struct Later ConstLater;
struct Later {
  long a, b;
};

static old_style(c, f, untyped, p) char c;
float f;
int p[];
{ return c + (int)f + untyped + *p; }

static int prototyped(char, float);
static int prototyped(c, f)
char c;
float f;
{ return c + (int)f; }

typedef int T;
static int shadow_typedef(int T) { return T * 2; }

static int counter(void) {
  static int count = 10;
  return count++;
}

static int hidden_external(void) {
  int late = 1;
  {
    extern int late;
    return late;
  }
}

static void declarators(void) {
  CHECK_EQUAL(table[1](1)(21), 42);
  CHECK_EQUAL(thrice(2), 6);
  CHECK_EQUAL(sizeof(int(*)[7]), sizeof(void *));
  CHECK_EQUAL(sizeof(int *[7]), 7 * sizeof(void *));
  CHECK_EQUAL(sizeof(char[2][3][4]), 24);
  CHECK(IS(&completed, int(*)[3]));
  CHECK(IS((long unsigned int long)0, unsigned long long));
  CHECK(!IS((char)0, signed char));
  CHECK_EQUAL(sizeof(ConstLater), 2 * sizeof(long));
}

static void scopes(void) {
  CHECK_EQUAL(shadow_typedef(4), 8);
  {
    T T = 3;
    CHECK_EQUAL(T, 3);
  }
  T again = 5;
T:
  CHECK_EQUAL(again, 5);
  {
    struct Later;
    struct Later {
      char c;
    };
    CHECK_EQUAL(sizeof(struct Later), 1);
  }
  CHECK_EQUAL(sizeof(struct Later), 2 * sizeof(long));
  enum { A = 1 };
  if (sizeof(enum {A = 2})) CHECK_EQUAL(A, 2);
  CHECK_EQUAL(A, 1);
  CHECK_EQUAL(hidden_external(), 9);
  CHECK_EQUAL(counter(), 10);
  CHECK_EQUAL(counter(), 11);
  CHECK_STRING(__func__, "scopes");
}

enum Small { SMALL = 1 };
enum Signed { NEGATIVE = -1 };
enum Large { LARGE = 1LL << 40, LITTLE = 1 };
enum __attribute__((packed)) Packed { PACKED = 200 };

static void enums(void) {
  CHECK(IS((enum Small)0, unsigned));
  CHECK(IS((enum Signed)0, int));
  CHECK(IS(SMALL, int));
  CHECK_EQUAL(sizeof LARGE, 8);
  CHECK_EQUAL(sizeof LITTLE, 4);
  CHECK_EQUAL(sizeof(enum Packed), 1);
  CHECK(!__builtin_types_compatible_p(enum Small, enum Packed));
}

int main(void) {
  declarators();
  scopes();
  enums();
  CHECK_EQUAL(tentative, 0);
  CHECK_EQUAL(read_late(), 9);
  CHECK_EQUAL(old_style(257, 2.5, 3, completed), 7);
  CHECK_EQUAL(prototyped(1, 2.5), 3);
  CHECK_EQUAL(never_declared(3), 4);
  CHECK_EQUAL(strlen("implicit"), 8);
  return 0;
}

int never_declared(int x) { return x + 1; }

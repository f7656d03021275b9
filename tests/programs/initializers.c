// Each form of initializer, for a static object and for a local one.
// flags: -w
#include "check.h"

#define BOTH(type, suffix, test, ...)                                                              \
  do {                                                                                             \
    {                                                                                              \
      static type x suffix = __VA_ARGS__;                                                          \
      CHECK(test);                                                                                 \
    }                                                                                              \
    {                                                                                              \
      type x suffix = __VA_ARGS__;                                                                 \
      CHECK(test);                                                                                 \
    }                                                                                              \
  } while (0)

typedef struct {
  int x, y;
} Point;

typedef struct {
  Point corners[2];
  char name[4];
  int *link;
} Box;

typedef union {
  char c;
  long l;
  Point p;
  int *link;
} Any;

typedef struct {
  int a : 3, : 5, b : 9;
  union {
    int i;
    struct {
      short low, high;
    };
  };
} Mixed;

static int target[4];

static void lists(void) {
  BOTH(int, [], sizeof x == 12 && x[2] == 3, {1, 2, 3, });
  BOTH(int, , x == 4, {4});
  BOTH(int, [2][2], x[1][0] == 3 && x[1][1] == 0, {1, 2, 3});
  BOTH(Box, , x.corners[1].x == 3 && x.name[1] == 'b' && x.link == target, {1, 2, 3, 4, "ab", target});
  BOTH(Box, , x.corners[0].y == 0 && x.corners[1].y == 3, {{{1}, 2, 3}});
  BOTH(Mixed, , x.a == -1 && x.b == 255 && x.i == 7, {7, 255, 7});
  BOTH(Point, , x.x == 0 && x.y == 0, {});
  BOTH(short, [20], x[13] == 14 && x[14] == 0, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14});
}

static void strings(void) {
  BOTH(char, [], sizeof x == 4 && x[2] == 'c', "abc");
  BOTH(char, [], sizeof x == 4, {"abc"});
  BOTH(char, [3], x[2] == 'c', "abc");
  BOTH(unsigned char, [8], x[1] == 255 && x[7] == 0, "a\xff");
  BOTH(char, [][3], sizeof x == 6 && x[1][0] == 'c', {"ab", "c"});
  BOTH(__WCHAR_TYPE__, [], sizeof x == 12 && x[1] == 0x20ac, L"a\u20ac");
  BOTH(const char *, [], x[1][1] == 'd', {"ab", "cd"});
}

static void designators(void) {
  typedef struct { struct { union { int deep; }; int near; }; int last; } Nested;
  BOTH(Nested, , x.deep == 1 && x.near == 2 && x.last == 3, {{.near = 2, .deep = 1}, 3});
  BOTH(int, [], sizeof x == 28 && x[6] == 2 && x[1] == 3, {[5] = 1, 2, [1] = 3});
  BOTH(Box, , x.corners[1].y == 1 && x.name[0] == 2, {.corners[1].y = 1, 2});
  BOTH(Mixed, , x.high == 2 && x.low == 1 && x.b == 3, {.low = 1, 2, .b = 3});
  BOTH(Point, , x.x == 2 && x.y == 1, {y : 1, x : 2});
  BOTH(int, [3], x[1] == 5, {[1] 5});
  BOTH(int, [2][3], x[0][1] == 7 && x[1][2] == 7 && x[1][0] == 0, {[0 ... 1][1 ... 2] = 7});
  BOTH(Box, [3], x[0].link == target + 1 && x[2].link == target + 1, {[0 ... 2].link = target + 1});
}

static void overrides(void) {
  BOTH(Box, , x.corners[0].x == 0 && x.corners[0].y == 2, {.corners[0].x = 1, .corners[0] = {.y = 2}});
  BOTH(Box, , x.name[0] == 'x' && x.name[2] == 0, {.name = "abc", .name = "x"});
  BOTH(Box, , x.name[0] == 'a' && x.name[1] == 'z', {.name = "abc", .name[1] = 'z'});
  BOTH(Box, , x.link == 0, {.link = target, .link = 0});
  BOTH(int *, [2], x[0] == target + 2 && x[1] == target, {[1] = target, [0] = target, [0] = target + 2});
  BOTH(Any, , x.p.x == 0 && x.p.y == 2, {.link = target, .p.y = 2});
  BOTH(Any, , x.p.x == 1 && x.p.y == 2, {.p.x = 1, .p.y = 2});
  BOTH(Point, [3], x[0].x == 0 && x[0].y == 5 && x[2].y == 5, {[0].x = 1, [0 ... 2] = {.y = 5}});
  BOTH(int, [4], x[1] == 2 && x[3] == 1, {[0 ... 3] = 1, [1] = 2});
}

static struct {
  int count;
  short items[];
} flexible = {3, {1, 2, 3}};

static Point *literal_pointer = &(Point){5, 6};
static Point from_literal = (Point){7, 8};
static int *array_literal = (int[]){1, 2, 3};

static void others(void) {
  CHECK_EQUAL(flexible.items[2], 3);
  CHECK_EQUAL(literal_pointer->y, 6);
  CHECK_EQUAL(from_literal.x, 7);
  CHECK_EQUAL(++array_literal[2], 4);
  int calls = 0;
  int shared[3] = {[0 ... 2] = ++calls};
  CHECK(calls == 1 && shared[0] == 1 && shared[2] == 1);
  Point point = {1, 2};
  Box box = {point, 3, 4};
  CHECK(box.corners[0].y == 2 && box.corners[1].x == 3);
  point = (Point){point.y, point.x};
  CHECK(point.x == 2 && point.y == 1);
  CHECK_EQUAL(((Any)point).p.x, 2);
  static const int jumps[] = {&&second - &&first};
first:
  goto *(&&first + jumps[0]);
  CHECK(0);
second:;
}

int main(void) {
  lists();
  strings();
  designators();
  overrides();
  others();
  return 0;
}

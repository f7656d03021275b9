// The type of each kind of expression, and the values of constant ones.
// flags: -w
#include "check.h"

#define HAS_TYPE(expression, type) CHECK(_Generic(expression, type : 1, default : 0))

static void literals(void) {
  HAS_TYPE(2147483647, int);
  HAS_TYPE(2147483648, __INT64_TYPE__);
  HAS_TYPE(0x80000000, unsigned);
  HAS_TYPE(0x8000000000000000, __UINT64_TYPE__);
  HAS_TYPE(1ull, unsigned long long);
  HAS_TYPE(1.0f, float);
  HAS_TYPE(1.0f64x, _Float64x);
  HAS_TYPE(1.0q, _Float128);
  HAS_TYPE(2.0fi, _Complex float);
  HAS_TYPE('a', int);
  HAS_TYPE(u'a', unsigned short);
  HAS_TYPE(U"a", unsigned *);
  HAS_TYPE("a" L"b", __WCHAR_TYPE__ *);
  CHECK_EQUAL(sizeof("a" L"b"), 12);
}

static void conversions(void) {
  char c = 0;
  unsigned short us = 0;
  const volatile long cvl = 0;
  HAS_TYPE(+c, int);
  HAS_TYPE(us << 1L, int);
  HAS_TYPE(1u + 1LL, long long);
  HAS_TYPE((__UINT64_TYPE__)1 + 1LL, unsigned long long);
  HAS_TYPE(cvl, long);
  HAS_TYPE(c++, char);
  HAS_TYPE((0, c), char);
  HAS_TYPE(c ? c : c, int);
  HAS_TYPE(1.0f + 1L, float);
  HAS_TYPE(1.0f32 + 1.0f, _Float32);
  HAS_TYPE(1.0 + 1.0fi, _Complex double);
  HAS_TYPE(&c - &c, __PTRDIFF_TYPE__);
  CHECK_EQUAL(sizeof(0, "abc"), sizeof(char *));
}

static void conditionals(int flag) {
  int *p = 0;
  const int *cp = 0;
  volatile void *vp = 0;
  HAS_TYPE(flag ? p : cp, const int *);
  HAS_TYPE(flag ? cp : vp, const volatile void *);
  HAS_TYPE(flag ? p : (void *)0, int *);
  HAS_TYPE(flag ? p : (void *)(flag * 0L), void *);
  HAS_TYPE(flag ? 0 : p, int *);
  CHECK_EQUAL(flag ?: 7, 1);
  CHECK_EQUAL((flag - 1) ?: 7, 7);
}

static void bit_fields(void) {
  struct {
    unsigned three : 3;
    unsigned whole : 32;
    unsigned long long forty : 40;
    long small : 5;
  } s = {0};
  HAS_TYPE(+s.three, int);
  HAS_TYPE(+s.whole, unsigned);
  HAS_TYPE(+s.small, int);
  CHECK(s.three - 1 < 0);
  CHECK((s.three = 1) - 2 < 0);
  CHECK_EQUAL(s.forty - 1, (1LL << 40) - 1);
  CHECK_EQUAL(s.forty - 1LL, -1);
}

struct Record {
  char c;
  struct {
    int a[4];
  } inner[3];
};

static const int base = 40;
static int from_const = base + 2;
static char from_string = "hello"[1];
static int numbers[10];
static long distance = &numbers[7] - &numbers[2];
static int *middle = numbers + 5 - 1;
static long as_integer = (long)&numbers[1] + 4;
static _Bool exists = &numbers;
static const char *chosen = sizeof(int) == 4 ? "four" : "other";
static double infinite = 1.0 / 0.0;
static _Complex double product = (1 + 2i) * (3.0 - 1i);
static char old_offsetof[(unsigned long)&((struct Record *)0)->inner[1].a[2]];
static int order = __builtin_memcmp("ab", "ac", 2) + __builtin_strncmp("ab", "ac", 1);
static int length = __builtin_strlen("four");

static void constants(int one) {
  CHECK_EQUAL(from_const, 42);
  CHECK_EQUAL(from_string, 'e');
  CHECK_EQUAL(distance, 5);
  CHECK(middle == &numbers[4]);
  CHECK(as_integer == (long)&numbers[2]);
  CHECK(exists);
  CHECK_STRING(chosen, "four");
  CHECK(infinite > 1e308);
  CHECK(product == 5 + 5i);
  CHECK_EQUAL(sizeof old_offsetof, 28);
  CHECK_EQUAL(__builtin_offsetof(struct Record, inner[one].a[2]), 28);
  CHECK_EQUAL(length, 4);
  CHECK_EQUAL(order, -1);
}

static void questions(int one) {
  CHECK(__builtin_constant_p(3 * 4));
  CHECK(__builtin_constant_p("text"));
  CHECK(__builtin_constant_p(&numbers[one] == &numbers[one]));
  CHECK(!__builtin_constant_p(one++));
  CHECK_EQUAL(one, 1);
  HAS_TYPE(__builtin_choose_expr(0, 1.0, 'c'), int);
  CHECK_EQUAL(__builtin_classify_type(1.0), 8);
  CHECK_EQUAL(__builtin_classify_type(numbers), 5);
  CHECK(__builtin_types_compatible_p(const int, int));
  CHECK(!__builtin_types_compatible_p(const int *, int *));
  CHECK(__builtin_types_compatible_p(int[], int[3]));
  CHECK(__builtin_types_compatible_p(int (*)(), int (*)(long)));
  CHECK(!__builtin_types_compatible_p(int (*)(), int (*)(float)));
  CHECK(__builtin_add_overflow_p(127, 1, (signed char)0));
  CHECK(!__builtin_mul_overflow_p(one, -128, (signed char)0));
  CHECK_EQUAL(__builtin_fpclassify(0, 1, 2, 3, 4, 1e-310 * one), 3);
  CHECK_EQUAL(__builtin_object_size(&numbers[8], 0), 8);
  __auto_type copy = numbers;
  HAS_TYPE(copy, int *);
}

int main(void) {
  literals();
  conversions();
  conditionals(1);
  bit_fields();
  constants(1);
  questions(1);
  return 0;
}

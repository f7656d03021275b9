// The attributes and pragmas that change types and linkage.
#include <stddef.h>

#include "check.h"

typedef int Byte __attribute__((mode(QI)));
typedef unsigned Huge __attribute__((mode(DI)));
typedef long Loose __attribute__((aligned(1)));
typedef float Quad __attribute__((vector_size(16)));
typedef float Octet __attribute__((vector_size(32)));

struct __attribute__((packed)) Packed {
  char c;
  int i;
  long l __attribute__((aligned(2)));
};

#pragma pack(push, outer, 2)
#pragma pack(push, 1)
#pragma pack(pop)
struct Limited {
  char c;
  long l;
};
#pragma pack(pop, outer)

struct Natural {
  char c;
  Loose loose;
  _Alignas(32) char aligned;
};

static void types(void) {
  CHECK_EQUAL(sizeof(Byte), 1);
  CHECK((Huge)-1 > 0 && sizeof(Huge) == 8);
  CHECK_EQUAL(_Alignof(Quad), 16);
  CHECK(_Alignof(Octet) == 16 && __alignof__(Octet) == (__LDBL_MANT_DIG__ == 64 ? 32 : 16));
  CHECK_EQUAL(offsetof(struct Packed, l), 6);
  CHECK_EQUAL(__alignof__(((struct Packed *)0)->i), 1);
  CHECK_EQUAL(sizeof(struct Limited), 2 + sizeof(long));
  CHECK_EQUAL(offsetof(struct Natural, loose), 1);
  CHECK_EQUAL(sizeof(struct Natural), 64);
  CHECK_EQUAL(_Alignof(_Atomic struct { char bytes[8]; }), 8);
  static char wide __attribute__((aligned(128)));
  CHECK(__alignof__(wide) == 128 && (size_t)&wide % 128 == 0);
}

typedef union {
  int *number;
  const char *text;
} Either __attribute__((transparent_union));

static int first_byte(Either either) { return either.text ? *either.text : -1; }

int original(void) { return 5; }
int another_name(void) __attribute__((alias("original")));
int copied(void) __attribute__((alias("original"), copy(original)));
int renamed(void) __asm__("original");
static int weakly(void) __attribute__((weakref("original")));
static int nothing(void) __attribute__((weakref("defined_nowhere")));
#pragma weak also_missing
int also_missing(void);
#pragma weak by_pragma = original
int by_pragma(void);
static void *resolve(void) { return original; }
int resolved(void) __attribute__((ifunc("resolve")));

static int listed __attribute__((section("numbers"), used)) = 7;
extern int __start_numbers[];

inline int made_external(void) { return 8; }
extern int made_external(void);
extern inline __attribute__((gnu_inline)) int replaced(void) { return 9; }
int replaced(void) { return 9; }

inline __attribute__((always_inline)) int defined_late(void);
static int call_early(void) { return defined_late(); }
inline int defined_late(void) { return 10; }

static void linkage(void) {
  CHECK_EQUAL(call_early(), 10);
  CHECK_EQUAL(another_name() + renamed() + weakly() + by_pragma() + resolved() + copied(), 30);
  CHECK(!nothing && !also_missing);
  CHECK_EQUAL(__start_numbers[0], 7);
  int (*volatile pointer)(void) = made_external;
  CHECK_EQUAL(pointer(), 8);
  pointer = replaced;
  CHECK_EQUAL(pointer(), 9);
}

__attribute__((noinline, optimize("wrapv"))) static int grows(int x) { return x + 1 > x; }

int main(void) {
  types();
  linkage();
  CHECK_EQUAL(first_byte("a"), 'a');
  CHECK_EQUAL(first_byte(&(int){3}), 3);
  CHECK_EQUAL(first_byte(NULL), -1);
  CHECK(!grows(__INT_MAX__));
  __builtin_unwind_init();
  CHECK(__builtin_thread_pointer());
#ifndef __aarch64__
  CHECK(*(void **)__builtin_thread_pointer() == __builtin_thread_pointer());
  __builtin_ia32_lfence();
  CHECK(__builtin_ia32_rdtsc() > 0);
  __builtin_cpu_init();
  CHECK(__builtin_cpu_supports("sse2"));
#endif
  return 0;
}

// What C23 adds to the language.
// flags: -std=c23
#include "check.h"

#define HAS_TYPE(expression, type) CHECK(_Generic(expression, type : 1, default : 0))

constexpr int size = 3;
constexpr struct {
  int a;
  double b;
} pair = {4, 1.5};
static int sized[size + pair.a];
static double from_member = pair.b * 2;
static_assert(size == 3);
thread_local alignas(16) int per_thread = 1;

enum Byte : unsigned char { LAST = 255 };
enum Forward : short;
enum Wide { SMALL = 1, LARGE = 0x100000000 };

[[nodiscard]] static int unnamed(int, [[maybe_unused]] int second) { return 1; }
[[gnu::aligned(64)]] static char aligned_by_attribute;
static int no_parameters() { return 2; }

static int only_variadic(...) {
  __builtin_va_list list;
  __builtin_va_start(list, 0);
  int first = __builtin_va_arg(list, int);
  __builtin_va_end(list);
  return first;
}

static void constants(void) {
  constexpr unsigned local = size * 2;
  switch (6) {
  case local:
    break;
  default:
    CHECK(false);
  }
  CHECK_EQUAL(sizeof sized, 7 * sizeof(int));
  CHECK(from_member == 3);
  CHECK_EQUAL(*&size, 3);
  CHECK_EQUAL(0b1010 + 1'000, 1010);
  HAS_TYPE(true, bool);
  HAS_TYPE(u8'a', unsigned char);
  HAS_TYPE(3wb, _BitInt(3));
  HAS_TYPE(255uwb + 1uwb, unsigned _BitInt(8));
}

static void types(void) {
  const int fixed = 1;
  auto inferred = fixed;
  inferred++;
  static auto ratio = 0.5f;
  HAS_TYPE(ratio, float);
  HAS_TYPE(&(typeof(fixed)){0}, const int *);
  HAS_TYPE(&(typeof_unqual(fixed)){0}, int *);
  CHECK_EQUAL(sizeof(enum Byte) + sizeof LAST + sizeof(enum Forward), 4);
  CHECK_EQUAL(sizeof SMALL, 8);
  typeof(nullptr) nothing = nullptr;
  int *pointer = nothing;
  CHECK(pointer == nullptr && !nothing && nothing == 0);
  HAS_TYPE(inferred ? nullptr : pointer, int *);
  HAS_TYPE(&no_parameters, int (*)(void));
}

struct Node {
  struct Node *next;
  int value;
};

static int value_of(struct Node {
  struct Node *next;
  int value;
} node) {
  return node.next->value;
}

static int *counter(void) { return &(static int){5}; }

static void literals_and_tags(void) {
  struct Node last = {.value = 3};
  CHECK_EQUAL(value_of((struct Node){&last}), 3);
  ++*counter();
  CHECK_EQUAL(*counter(), 6);
  static_assert((constexpr int){4} == 4);
}

static void statements(int n) {
  int zeroed[n] = {};
  CHECK_EQUAL(zeroed[n - 1], 0);
  switch (n) {
  case 4:
    n++;
    [[fallthrough]];
  case 5:
    int declared = n;
    CHECK_EQUAL(declared, 5);
    goto end;
  }
  CHECK(false);
end:
}

int main(void) {
  constants();
  types();
  literals_and_tags();
  statements(4);
  CHECK_EQUAL(unnamed(0, 0) + no_parameters() + only_variadic(3) + per_thread, 7);
  CHECK_EQUAL((unsigned long)&aligned_by_attribute % 64, 0);
  return 0;
}

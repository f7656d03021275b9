"""C23, clause by clause: programs that must get a diagnostic, and programs that must get none.

In standard/diagnosed.txt each line is a program, with \\n for a line end, and the start of its
first message follows `//`. In standard/accepted.txt each paragraph is a program. All start with
PRELUDE, and one command checks them all.
"""

import re

import support

FOLDER = support.TESTS / "standard"
PRELUDE = """\
#define F(...) void f(void) { __VA_ARGS__ }
#define T(value, ...) static_assert(_Generic(value, __VA_ARGS__: 1, default: 0));
#if __STDC_VERSION__ > 201710
typedef typeof(nullptr) nullptr_t;
#endif
void f(void);
"""

# What only C17 has, or only C23, with the start of the message under -std=c17.
DIAGNOSED_IN_C17 = [
    ("void g() {} void g(int);", "conflicting types"),
    ("void g(a) static int a; {}", "storage class"),
    ("void g(a) int; int a; {}", "empty declaration"),
    ("void g(int) {}", "ISO C does not support omitting parameter names"),
    ("int a[1] = {};", "ISO C forbids empty initializer"),
    ("_Static_assert(1);", "ISO C does not support omitting the string"),
    ("enum e : int { A };", "ISO C does not support specifying 'enum'"),
    ("_BitInt(8) i;", "ISO C does not support '_BitInt'"),
    ("F(a: int i;)", "a label needs a statement"),
    ("F(switch (1) { default: })", "a label needs a statement"),
    ("F(for (static int i;;);)", "a 'for' loop may declare only"),
    ("F(for (enum { A } e;;);)", "a 'for' loop may declare only"),
]
ACCEPTED_IN_C17 = [
    "void g() {} void (*p)(int) = g; void g(void); void h(); void h(int);",
    "void g(_Atomic int); void g(a) _Atomic int a; {}",
    "typedef int t; F(a: t: __extension__ 1; b: __attribute__((unused)); for (t i, j;;);)",
]

RUNS_RIGHT = r"""
#include <stdbit.h>
#include <threads.h>
#include "check.h"

static int sum(struct pair { int a, b; } pair) { return pair.a + pair.b; }
static int first(struct list { struct list *next; int value; } *list) { return list->value; }
static int *counter(void) { return &(static thread_local int){7}; }
static int count_elsewhere(void *) { return ++*counter(); }

static void check_tags(void) {
  struct pair { int a, b; } pair = {1, 2};
  struct list { struct list *next; int value; } list = {nullptr, 5};
  CHECK_EQUAL(sum(pair) + first(&list), 8);
  {
    struct pair { alignas(32) int a; int b; } wide;
    CHECK_EQUAL(sizeof wide, 32);
  }
}

static void check_atomic_row_pointer(int n) {
  int rows[4][n];
  _Atomic(int (*)[n]) row = rows;
  CHECK(row++ == rows && row == rows + 1);
  CHECK((row += 3) == rows + 4 && --row == rows + 3);
}

#define CHECK_BITS(Type, value)                                                  \
  do {                                                                           \
    Type v = value, floor = 0;                                                   \
    unsigned n = sizeof v * 8, ones = 0, low[2] = {}, high[2] = {};              \
    for (unsigned i = 0; i < n; i++) {                                           \
      unsigned bit = v >> i & 1;                                                 \
      ones += bit;                                                               \
      if (!low[bit]) low[bit] = i + 1;                                           \
      high[bit] = n - i;                                                         \
      if (bit) floor = (Type)1 << i;                                             \
    }                                                                            \
    CHECK_EQUAL(stdc_count_ones(v), ones);                                       \
    CHECK_EQUAL(stdc_count_zeros(v), n - ones);                                  \
    CHECK_EQUAL(stdc_has_single_bit(v), ones == 1);                              \
    CHECK_EQUAL(stdc_first_trailing_zero(v), low[0]);                            \
    CHECK_EQUAL(stdc_first_trailing_one(v), low[1]);                             \
    CHECK_EQUAL(stdc_first_leading_zero(v), high[0]);                            \
    CHECK_EQUAL(stdc_first_leading_one(v), high[1]);                             \
    CHECK_EQUAL(stdc_trailing_zeros(v), low[1] ? low[1] - 1 : n);                \
    CHECK_EQUAL(stdc_trailing_ones(v), low[0] ? low[0] - 1 : n);                 \
    CHECK_EQUAL(stdc_leading_zeros(v), high[1] ? high[1] - 1 : n);               \
    CHECK_EQUAL(stdc_leading_ones(v), high[0] ? high[0] - 1 : n);                \
    CHECK_EQUAL(stdc_bit_width(v), high[1] ? n + 1 - high[1] : 0);               \
    CHECK(stdc_bit_floor(v) == floor);                                           \
    CHECK(stdc_bit_ceil(v) == (Type)(!v ? 1 : ones == 1 ? v : floor << 1));      \
  } while (0)

int main(void) {
  check_tags();
  check_atomic_row_pointer(3);
  thrd_t thread;
  int result;
  ++*counter();
  thrd_create(&thread, count_elsewhere, nullptr);
  thrd_join(thread, &result);
  CHECK(result == 8 && *counter() == 8);
  for (int i = -300; i < 300; i++) {
    CHECK_BITS(unsigned char, i);
    CHECK_BITS(unsigned short, i);
    CHECK_BITS(unsigned, i);
    CHECK_BITS(unsigned long, i);
    CHECK_BITS(unsigned long long, (unsigned long long)i << (i & 63));
    CHECK_BITS(unsigned _BitInt(16), i);
  }
}
"""


class Standard(support.TestCase):
    def first_messages(self, programs, standard="c23"):
        names = [self.write(f"{i}.c", f"{PRELUDE}{text}\n") for i, text in enumerate(programs)]
        result = self.cc(f"-std={standard}", "-pedantic", "-fsyntax-only", *names, status=None)
        self.assertIn(result.returncode, (0, 1), result.stderr[-2000:])
        found = re.findall(r"(?m)^(\d+)\.c:\d+:\d+: (?:fatal )?(?:error|warning): (.*)",
                           result.stderr)
        first = {int(number): message for number, message in reversed(found)}
        return [first.get(i, "") for i in range(len(programs))]

    def test_constraints_are_diagnosed(self):
        lines = (FOLDER / "diagnosed.txt").read_text("utf-8").splitlines()
        cases = [line.split(" // ") for line in lines if line and not line.startswith("//")]
        messages = self.first_messages([text.replace("\\n", "\n") for text, _ in cases])
        self.assertEqual([(text, message) for (text, start), message in zip(cases, messages)
                          if not message.startswith(start)], [])

    def test_valid_programs_are_accepted_in_silence(self):
        programs = (FOLDER / "accepted.txt").read_text("utf-8").split("\n\n")
        self.assertEqual([pair for pair in zip(programs, self.first_messages(programs)) if pair[1]],
                         [])

    def test_what_differs_in_c17(self):
        messages = self.first_messages([text for text, _ in DIAGNOSED_IN_C17], "c17")
        self.assertEqual([(text, message) for (text, start), message
                          in zip(DIAGNOSED_IN_C17, messages) if not message.startswith(start)], [])
        self.assertEqual(set(self.first_messages(ACCEPTED_IN_C17, "c17")), {""})

    def test_an_empty_unit(self):
        self.refused(support.CC, "-pedantic-errors", "-c", self.write("empty.c", ""),
                     mention="empty translation unit")

    def check_programs_run_right(self):
        for level in support.LEVELS:
            self.output_of(RUNS_RIGHT, "-std=c23", "-g", level, "-I", support.TESTS / "programs")

    def check_the_widest_bit_int(self):
        source = "#include <limits.h>\n_BitInt(BITINT_MAXWIDTH + MORE) v;"
        self.cc("-std=c23", "-c", "-DMORE=0", self.write("wide.c", source))
        self.refused(support.CC, *self.target.flags, "-std=c23", "-c", "-DMORE=1", "wide.c",
                     mention="'_BitInt' wider than")


support.add_target_cases(Standard, Standard.check_programs_run_right)
support.add_target_cases(Standard, Standard.check_the_widest_bit_int)

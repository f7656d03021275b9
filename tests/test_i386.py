"""The i386 back end: what differs from x86-64, run natively and compared with gcc -m32."""

import re

import pressure_programs
import random_expressions
import support

PROGRAMS = support.TESTS / "i386"


class I386Case(support.TestCase):
    target = support.I386


class SelfChecking(I386Case):
    def check(self, case):
        name, flags = case
        for level in (*support.LEVELS, "-Os"):
            with self.subTest(level=level):
                self.cc(level, "-fverify-ir", *flags.split(), PROGRAMS / name, "-o", "program")
                self.run_program("./program")


support.add_cases(SelfChecking, SelfChecking.check, {" ".join(case): case for case in (
    ("calls.c", ""), ("calls.c", "-fPIC -fno-plt -masm=intel"),
    ("calls.c", "-fno-pie -no-pie -fno-omit-frame-pointer"),
    ("calls.c", "-fstack-protector-all -fstack-clash-protection -fcf-protection"),
    ("inline_asm.c", ""), ("inline_asm.c", "-fno-pie -no-pie -fno-omit-frame-pointer"),
    ("long_double.c", ""))})


class LongLong(I386Case):
    def test_every_operation_agrees_with_gcc(self):
        self.assert_prints_as_with_gcc(PROGRAMS / "long_long.c", "-lm",
                                       levels=(*support.LEVELS, "-Os"))


def without_int128(source):
    """A generated program with long long for its two widest types."""
    for pattern, replacement in (
            (r"\b(long\b(?! double)|__int128\b)", "long long"), (r"& 127\)", "& 63)"),
            (r"%lx", "%llx"), (r"(popcount|clz|ctz)l\b", r"\1ll"), (r"bits >> 64", "bits >> 32"),
            (r"&real,", "(char *)&real + 7,"),
            (r" : (\d+);", lambda width: f" : {min(int(width[1]), 64)};")):
        source = re.sub(pattern, replacement, source)
    return source


class Generated(I386Case):
    def check(self, case):
        source, *flags = case
        self.assert_prints_as_with_gcc(self.write("random.c", without_int128(source())), "-fwrapv",
                                       "-ffp-contract=off", *flags)


support.add_cases(Generated, Generated.check, {
    "expressions": (lambda: random_expressions.generate(1, 200),),
    "pressure": (lambda: pressure_programs.generate(1, 6), "-fPIC"),
    "pressure_with_frame_pointer": (lambda: pressure_programs.generate(2, 6), "-fno-pie", "-no-pie",
                                    "-fno-omit-frame-pointer")})


class Shapes(I386Case):
    def test_locals_lie_below_the_frame_pointer_and_parameters_above(self):
        code = self.instructions("int f(int p, int q) { int a = 1, b = 2, c = 3; return q; }")
        self.assertEqual(code[3:], ["movl $1, -12(%ebp)", "movl $2, -8(%ebp)", "movl $3, -4(%ebp)",
                                    "movl 12(%ebp), %eax", "leave", "ret"])

    def test_parameters_are_read_where_they_arrive(self):
        self.assertEqual(
            self.instructions("long long f(long long a, long long b) { return a - b; }", "-O2"),
            ["movl 4(%esp), %eax", "movl 8(%esp), %edx", "subl 12(%esp), %eax",
             "sbbl 16(%esp), %edx", "ret"])

    def test_a_tail_call_reuses_the_arguments(self):
        source = "int g(int, int); int f(int a, int b) { return g(a, 7); }"
        self.assertEqual(self.instructions(source, "-O2", "-fno-pie"),
                         ["movl $7, 8(%esp)", "jmp g"])

    def test_only_code_that_needs_the_got_looks_for_it(self):
        source = ("void fail(void) __attribute__((noreturn));\n"
                  "int f(int a) { if (a < 0) fail(); return a; }")
        code = self.instructions(source, "-O2")
        self.assertGreater(code.index("call __x86.get_pc_thunk.bx"), code.index("ret"))

    def test_division_by_one_word_needs_no_call(self):
        source = "unsigned long long f(unsigned long long a, unsigned b) { return a / b + a / 10; }"
        for level in support.LEVELS:
            self.assertNotIn("call", " ".join(self.instructions(source, level)))

    def test_impossible_asm_is_refused(self):
        pairs = ", ".join(f'"r"(p[{i}])' for i in range(4))
        for statement, mention in ((f'asm("" :: {pairs});', "too few registers"),
                                   ('asm("" :: "A"(*p), "d"(1));', "same register"),
                                   ('asm("" ::: "ebp");', "frame pointer")):
            self.write("bad.c", f"void f(long long *p) {{\n{statement}\n}}\n")
            self.refused(support.CC, "-m32", "-c", "bad.c", mention=rf"bad\.c:2:.*{mention}")

"""The optimiser: each pass on IR, random programs at each level, and what it says of its work."""

import re

import loop_programs
import scalar_programs
import support

LEVELS = ["-Og", "-O1", "-Os", "-O2", "-O3"]
PASS_FILES = support.files_in("opt", "*.ir")

ADD = """
int printf(const char *, ...);
int add(int a, int b) { int sum = a + b; return sum; }
int main(void) { printf("%d\\n", add(1, 2)); }
"""

REMARKED = """void use(int *);
static int twice(int x) { return 2 * x; }
int total(const int *values, int count) {
  int sum = twice(21), kept = 0;
  for (int i = 0; i < count; i++) sum += values[i];
  use(&kept);
  return sum;
}
float exact(const float *values, int count) {
  float sum = 0;
  for (int i = 0; i < count; i++) sum += values[i];
  return sum;
}
"""


class Passes(support.TestCase):
    """A file of tests/opt has a line of passes, the IR that goes in, and the IR that comes out."""

    def passes(self, words, text, status=0):
        return self.command(support.unit_program("passes"), *words, input=text, status=status)

    def check(self, path):
        given, expected = path.read_text().split("; becomes\n")
        words = re.match(r"; run: (.*)", given)[1].split()
        self.assertEqual(self.passes(words, given).stdout, expected)
        self.assertEqual(self.passes(["main"], expected).stdout.count("\n"), expected.count("\n"))

    def test_every_pass_has_a_file(self):
        names = re.findall(r'X\(\w+, "(.*?)"\)', (support.ROOT / "src/opt/pass.h").read_text())
        self.assertEqual(sorted(names), sorted(PASS_FILES))

    def test_the_verifier_rejects_broken_functions(self):
        for body, complaint in [
                ("%1 = add.i32 %2, %2\n%2 = load.i32 @g\nreturn", "use before its value"),
                ("%1 = add.i32 i32 1, i64 2\nreturn", "wrong type"),
                ("%1 = load.i32 @g", "no terminator"),
                ("return %7", "missing operand"),
                ("jump -> b1", "edge to the entry"),
                ("branch @g -> b2, b3\nb2:\n%1 = load.i32 @g\njump -> b3\nb3:\nreturn %1",
                 "does not dominate"),
                ("%1 = frobnicate", "line 3: expected an operation")]:
            with self.subTest(body):
                result = self.passes(["main"], f"function @f {{\nb1:\n{body}\n}}\n", status=1)
                self.assertIn(complaint, result.stderr)


support.add_cases(Passes, Passes.check, PASS_FILES)


class RandomPrograms(support.TestCase):
    def check(self, case):
        generator, seed = case
        source = generator.program(seed, 40)
        expected = self.output_of(source, "-w", "-O0")
        self.assertEqual(expected.count("\n"), 40)
        for flags in LEVELS + ["-O2 -fwrapv -fno-strict-aliasing"]:
            with self.subTest(flags):
                output = self.output_of(source, "-w", "-fverify-ir", *flags.split())
                self.assertEqual(output, expected)

    def fuzz(self, compiler, count, **options):
        return self.command(support.ROOT / "tools/fuzz", "--cc", compiler, "--generator", "csmith",
                            "--count", count, "--keep", "kept", "--no-reduce", **options)

    def test_csmith_programs_agree_with_gcc(self):
        self.assertRegex(self.fuzz(support.CC, 6).stdout, r"^[4-6] programs agree")

    def test_the_fuzzer_keeps_a_failure(self):
        self.assertIn("csmith-1.c at -O0", self.fuzz("/bin/false", 1, status=1).stdout)
        self.assertIn("main", self.read("kept/csmith-1.c"))


support.add_cases(RandomPrograms, RandomPrograms.check, {
    f"{generator.__name__}_{seed}": (generator, seed)
    for generator in (scalar_programs, loop_programs) for seed in range(4)})


class Lessons(support.TestCase):
    def functions(self, source, *flags):
        """Each function's instructions, by name."""
        text = self.cc(self.write("t.c", source), "-S", "-o", "-", *flags).stdout
        return {name: [" ".join(line.split()) for line in re.findall(r"(?m)^\t([a-z].*)", body)]
                for name, body in re.findall(r"(?ms)^(\w+):\n(.*?)\.size", text)}

    def test_a_small_function_is_inlined_and_still_emitted(self):
        code = self.functions(ADD, "-O1")
        self.assertEqual([line.split()[0] for line in code["add"]], ["leal", "ret"])
        self.assertIn("movl $3, %esi", code["main"])
        self.assertNotIn("call add", code["main"])

    def test_the_call_stays_without_inlining(self):
        for flags in ["-O1", "-fno-inline"], ["-Og"]:
            main = self.functions(ADD, *flags)["main"]
            for line in "movl $1, %edi", "movl $2, %esi", "call add":
                self.assertIn(line, main)

    def test_variables_live_in_registers_until_an_address_is_taken(self):
        code = self.functions(REMARKED, "-O1")
        self.assertNotRegex("\n".join(code["exact"]), r"\(%r[sb]p\)")
        self.assertRegex("\n".join(code["total"]), r"movl \$0, \d*\(%rsp\)")

    def test_divisibility_needs_one_product(self):
        code = self.functions("int f(unsigned x) { return x % 6 == 0; }", "-O2")["f"]
        self.assertEqual(re.findall(r"mul|div|ror|rol", " ".join(code)), ["mul", "ror"])

    def test_an_argument_that_never_varies_is_not_passed(self):
        code = self.functions("""
            __attribute__((noinline)) static int scale(int x, int by) { return x * by; }
            int f(int x) { return scale(scale(x, 12345), 12345); }""", "-O2")
        self.assertIn("12345", " ".join(code["scale"]))
        self.assertNotIn("12345", " ".join(code["f"]))

    def test_two_files_at_once(self):
        self.write("p1.c", "int triple(int);\nint main(void) { return triple(14); }\n")
        self.write("p2.c", "int triple(int x) { return 3 * x; }\n")
        self.cc("-Og", "p1.c", "p2.c", "-o", "p")
        self.command("./p", status=42)


class Library(support.TestCase):
    PRINTS = r"""
        #include <stdio.h>
        int main(int count, char **words) {
          printf("line\n"), printf("a"), printf(""), printf("%c", count + '0'), printf("100%%\n");
          printf("%s\n", count ? "b" : *words), printf("%s", "c\n"), printf("open");
          fprintf(stdout, "d"), fprintf(stdout, "ef"), fprintf(stdout, "%s", count ? "g" : *words);
          return printf("counted\n") - 8;
        }"""
    PRINTED = "line\na1100%\nb\nc\nopendefgcounted\n"

    def test_plain_output_needs_no_formatting(self):
        self.assertEqual(self.output_of(self.PRINTS, "-O2", "-fverify-ir"), self.PRINTED)
        calls = re.findall(r"call\t(\w+)", self.cc("main.c", "-O2", "-S", "-o", "-").stdout)
        self.assertEqual(calls, "puts putchar putchar printf puts puts printf fputc fputs fputs "
                                "printf".split())

    def test_a_function_of_the_same_name_is_not_called(self):
        own = "int puts(const char *text) { return *text; }"
        self.assertEqual(self.output_of(self.PRINTS + own, "-O2"), self.PRINTED)


class Reports(support.TestCase):
    def said(self, *flags):
        return self.cc(self.write("t.c", REMARKED), "-O2", "-c", *flags).stderr

    def test_what_was_done(self):
        said = self.said("-fopt-info")
        self.assertRegex(said, r"t.c:4:\d+: .*'twice' inlined into 'total'")
        self.assertRegex(said, r"t.c:2:\d+: .*folded to the constant 42")
        self.assertRegex(said, r"t.c:5:\d+: .*loop vectorised")
        self.assertNotIn("missed", said)

    def test_what_was_missed(self):
        said = self.said("-fopt-info-missed")
        self.assertRegex(said, r"t.c:4:\d+: .*'kept' kept in memory: .*address escapes")
        self.assertRegex(said, r"t.c:11:\d+: .*not vectorised: .*floating")
        self.assertRegex(self.said("-fopt-info", "-ffast-math"), r"t.c:11:\d+: .*loop vectorised")

    def test_each_loop_that_is_checked_for_its_vectors_has_them(self):
        path = support.files_in("programs")["vectorised_loops"]
        said = self.cc(path, "-O2", "-c", "-fopt-info-vec").stderr
        self.assertEqual(said.count("loop vectorised"), path.read_text().count("\n  X("))

    def test_one_subject(self):
        said = self.said("-fopt-info-vec-all")
        self.assertEqual(re.findall(r"note: (\w+): (\w+)", said),
                         [("optimized", "loop"), ("missed", "loop")])

    def test_options_turn_passes_off(self):
        self.write("t.c", "int g(int); int f(int *p) { for (int i = 0; i < 3; i++) p[i] = g(i);"
                          "for (int i = 0; i < 4; i++) p[i] *= i; return g(1); }")
        for flags, sign in [(["-fno-optimize-sibling-calls"], r"jmp\tg"),
                            (["-fno-tree-vectorize"], "xmm"),
                            (["-fno-tree-vectorize", "-fno-unroll-loops"], r"12\(%")]:
            self.assertRegex(self.cc("t.c", "-O2", "-S", "-o", "-", *flags[:-1]).stdout, sign)
            self.assertNotRegex(self.cc("t.c", "-O2", "-S", "-o", "-", *flags).stdout, sign)

    def test_reports_do_not_change_the_code(self):
        self.assertEqual(self.said(), "")
        quiet = self.read_bytes("t.o")
        said = self.said("-fopt-info-all", "-fprint-ir-after=all")
        self.assertIn("; after vectorise\nfunction @total", said)
        self.assertEqual(self.read_bytes("t.o"), quiet)

    def test_threads_leave_no_trace(self):
        source = self.write("t.c", scalar_programs.program(9, 60))
        results = [self.cc(source, "-w", "-O2", "-S", "-o", "-", "-fopt-info-all",
                           env={"VITRO_THREADS": count}) for count in ("1", "2", "7")]
        self.assertIn("inlined", results[0].stderr)
        self.assertEqual(len({(result.stdout, result.stderr) for result in results}), 1)

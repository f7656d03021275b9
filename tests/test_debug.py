"""Debug information, as gdb, addr2line, valgrind and llvm-dwarfdump see it."""

import json
import re

import observed_programs
import support

DATA = support.TESTS / "debug"
OPTIMISING = [level for level in support.LEVELS if level != "-O0"]
PROGRAMS = support.files_in("programs")

INLINED = """void observe(void);
static int inner(int depth) {
  observe();
  return depth + 1;
}
static inline __attribute__((always_inline)) int outer(int width) {
  int twice = width * 2;
  return inner(twice) + twice + width;
}
int main(int count, char **words) {
  return outer(count + 2) - 16 + !words;
}
"""


class DebugCase(support.TestCase):
    def observer(self):
        self.cc("-c", self.write("observe.c", "void observe(void) {}"))
        return "observe.o"

    def gdb(self, program, *commands):
        """Returns what each command prints, with addresses and value numbers taken out."""
        script = "".join(f"echo ===\\n\n{command}\n" for command in commands)
        result = self.command("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off",
                              "-ex", "set width 0", "-x", self.write("script", script), program)
        self.assertNotRegex(result.stderr, "(?i)dwarf|corrupt")
        text = re.sub(r"0x[0-9a-f]{4,}( in )?|\$\d+ = |\S*/", "", result.stdout)
        return [answer.strip() for answer in text.split("===\n")[1:]]


class SameAsGcc(DebugCase):
    QUESTIONS = [
        "backtrace", "up", "print *grid", "ptype grid", "info args", "up",
        "print grid", "print shadowed", "print calls", "print aligned", "print local",
        "ptype struct local", "print INNER", "print (int)LONELY", "print last", "ptype/o Node",
        "ptype enum colour", "print bytes", "ptype bytes", "print precise", "print per_thread",
        "print counter", "whatis counter", "print wide", "print point", "print lanes",
        "whatis handler", "ptype old_style", "ptype secret", "print flag", "print linked_name",
        "print *(struct only_in_a_cast *)anything", "print stdout->_fileno", "ptype main",
        "info macro EOF", "print INT8_MAX", "frame 0", "finish", "finish", "until 66",
        "print shadowed"]

    def answers(self, program):
        answers = self.gdb(program, "break stop", "run", *self.QUESTIONS)
        return dict(enumerate(zip(self.QUESTIONS, answers[2:])))

    def test_types_and_scopes(self):
        self.command("gcc", "-g3", DATA / "types.c", "-o", "theirs")
        expected = self.answers("theirs")
        self.assertEqual(expected[6], ("print grid", "{{0, 1, 2}, {10, 11, 12}}"))
        self.cc("-g3", DATA / "types.c", "-o", "ours")
        self.assertEqual(self.answers("ours"), expected)
        self.cc("-g3", "-S", DATA / "types.c")
        for assembler in ("gcc", support.CC):
            with self.subTest(assembler=assembler):
                self.command(assembler, "types.s", "-o", "assembled")
                self.assertEqual(self.answers("assembled"), expected)


class Stepping(DebugCase):
    def lines_of(self, answers):
        return [int(re.search(r"(?m)^(\d+)\t", answer)[1]) for answer in answers]

    def test_step_visits_each_statement(self):
        expected = [25, 27, 28, 30, 32, 27, 28, 29, 27, 28, 30, 32, 27, 28, 30, 31, 34, 35, 34, 35,
                    34, 37, 7, 9, 10, 38, 39, 37, 7, 9, 10, 38, 39, 37, 7, 8, 10, 38, 40, 13, 15,
                    16, 18, 40, 42, 43, 49, 13, 15, 17, 18, 47, 21, 22, 51, 52, 51, 53, 54]
        self.cc("-g", DATA / "steps.c", "-o", "steps")
        answers = self.gdb("steps", "start", *["step"] * (len(expected) - 1))
        self.assertEqual(self.lines_of(answers), expected)

    def test_breakpoints_and_finish(self):
        self.cc("-g", DATA / "steps.c", "-o", "steps")
        answers = self.gdb("steps", "break sum", "break main:again", "run", "finish", "continue")
        self.assertIn("sum (a=-1, b=4, c=0)", answers[2])
        self.assertIn("Value returned is 3", answers[3])
        self.assertEqual(self.lines_of(answers[4:]), [51])

    def test_until_leaves_a_loop(self):
        source = """int main(int count, char **words) {
            for (int i = 0; i < 5 && words; i++)
              count += i;
            while (count < 20 && words)
              count++;
            return 0; }"""
        self.cc("-g", "-S", self.write("loops.c", source))
        for route in (("-g", "loops.c"), ("loops.s",)):
            self.cc(*route)
            answers = self.gdb("a.out", "start", *["until"] * 6)
            self.assertEqual(self.lines_of(answers), [2, 3, 2, 4, 5, 4, 6])

    def test_slots_that_are_shared_or_have_lost_a_store(self):
        source = """void observe(void *);
            int main(int count, char **words) {
              struct { int before, twice, after; } kept;
              kept.before = 1, kept.twice = 2, kept.after = 3;
              kept.twice = count;
              { int first[2] = {4, 5}; observe(first); }
              { int second[2] = {6, 7}; observe(second); }
              observe(&kept);
              return !words; }"""
        self.cc("-g", "-O2", self.write("slots.c", source), self.observer())
        answers = self.gdb("a.out", "break observe", "run", "up", "print first", "continue", "up",
                           "print second", "continue", "up", "print kept")
        self.assertEqual(answers[3::3], ["{4, 5}", "{6, 7}",
                                         "{before = 1, twice = <optimized out>, after = 3}"])

    def test_a_bit_precise_integer_tells_its_width(self):
        self.cc("-g", self.write("bits.c", "_BitInt(5) small = -3; int main(void) { return 0; }"))
        self.assertEqual(self.gdb("a.out", "print small + 0"), ["-3"])
        self.assertRegex(self.command("readelf", "-wi", "a.out").stdout, r"DW_AT_bit_size +: 5")

    def test_arguments_show_from_the_first_byte(self):
        source = """void observe(void);
            __attribute__((noinline)) int sum(int a, int b) { observe(); return a + b; }
            int main(int count, char **words) { return sum(count, count + 4) - 6 + !words; }"""
        for level in OPTIMISING:
            self.cc("-g", level, self.write("sum.c", source), self.observer())
            self.assertIn("sum (a=1, b=5)", self.gdb("a.out", "break *sum", "run")[1])

    def test_inlined_calls_are_frames(self):
        source = self.write("inlined.c", INLINED)
        for level in support.LEVELS:
            for tables in ("-fasynchronous-unwind-tables", "-fno-asynchronous-unwind-tables"):
                with self.subTest(level=level, tables=tables):
                    self.cc("-g", level, tables, source, self.observer(), "-o", "inlined")
                    answers = self.gdb("inlined", "break observe", "run", "backtrace", "frame 2",
                                       "print twice")
                    self.assertEqual(re.findall(r"(\w+) \(.*inlined.c:(\d+)", answers[2]),
                                     [("inner", "3"), ("outer", "8"), ("main", "11")])
                    self.assertEqual(answers[4], "6")


class OptimisedValues(DebugCase):
    def test_a_table_passes_by_the_assignments_of_its_cases(self):
        cases = " ".join(f"case {i}: picked = {i ** 3}; return picked;" for i in range(5))
        self.cc("-g", "-O2", self.write("main.c", f"""int main(int count, char **words) {{
            int picked = 77; switch (count) {{ {cases} }} return picked; }}"""))
        to_return = ("python while 'ret' not in gdb.execute('x/i $pc', to_string=True): "
                     "gdb.execute('stepi')")
        self.assertIn(self.gdb("a.out", "break *main", "run", to_return, "print picked")[3],
                      ["1", "<optimized out>"])

    def stops(self, level):
        self.cc("-g", "-fwrapv", "-fverify-ir", level, "observed.c", self.observer(), "-o", "run")
        self.run_gdb("run", DATA / "observer.py", env={"STOPS": "stops.json"})
        return [frame for stop in json.loads(self.read("stops.json")) for frame in stop]

    def check(self, case):
        self.target, seed = case
        source = observed_programs.generate(seed)
        if self.target == support.I386:
            source = source.replace("__int128", "long long")
        self.write("observed.c", source)
        truth = self.stops("-O0")
        for level in OPTIMISING:
            frames = self.stops(level)
            self.assertEqual([(frame["function"], frame["line"]) for frame in frames],
                             [(frame["function"], frame["line"]) for frame in truth])
            shown = [(name, value, true["values"][name]) for frame, true in zip(frames, truth)
                     for name, value in frame["values"].items() if value is not None]
            self.assertTrue(shown, "every variable is optimised out")
            self.assertEqual([item for item in shown if item[1] != item[2]], [])
        self.command("llvm-dwarfdump", "--verify", "run")


support.add_cases(OptimisedValues, OptimisedValues.check, {
    f"{target.name}_{seed}": (target, seed) for target, seeds in (
        (support.X86_64, (1, 3, 10, 39)), (support.I386, (7,)), (support.AARCH64, (3, 10)))
    for seed in seeds})


class OnI386(DebugCase):
    target = support.I386

    def test_a_constant_that_is_wider_than_an_address(self):
        self.write("main.c", "void observe(void);\n"
                             "int main(void) { long long wide = 5LL << 32 | 1; observe(); }")
        self.cc("-g", "-O2", "main.c", self.observer())
        self.assertEqual(self.gdb("a.out", "break observe", "run", "up", "print wide")[3],
                         "21474836481")

    def test_parameters_on_the_stack_and_a_thread_variable(self):
        self.write("main.c", """
            __thread int own = 4;
            __attribute__((noinline)) int stop(long long b, char c, double d, long double e) {
              return b + c + d + e + own++;
            }
            int main(int count, char **words) { return stop(count + (5LL << 32), 'w' + count,
                                                            count * 1.5, count * 2.5L); }""")
        for level in support.LEVELS:
            self.cc("-g", level, "main.c")
            self.command("llvm-dwarfdump", "--verify", "a.out")
            self.assertEqual(self.gdb("a.out", "break stop", "run", "info args", "print own")[2:],
                             ["b = 21474836481\nc = 120 'x'\nd = 1.5\ne = 2.5", "4"])


class Sections(DebugCase):
    def code_of(self, name):
        return self.command("objdump", "-d", name).stdout.split("\n", 3)[3]

    def check(self, path):
        flags = ["-w", "-c", path, *support.directive(path.read_text(), "flags")]
        for level in support.LEVELS:
            with self.subTest(level=level):
                self.cc(level, *flags, "-o", "plain.o")
                self.cc(level, "-g3", *flags, "-o", "described.o")
                self.assertEqual(self.code_of("described.o"), self.code_of("plain.o"))
                self.command("llvm-dwarfdump", "--verify", "described.o")

    def test_addr2line(self):
        self.cc("-g", "-O2", "-no-pie", self.write("inlined.c", INLINED), self.observer())
        call = re.search(r"(\w+):.*call.*<observe>", self.code_of("a.out"))[1]
        self.assertEqual(self.command("addr2line", "-sfi", "-e", "a.out", call).stdout.split(),
                         ["inner", "inlined.c:3", "outer", "inlined.c:8", "main", "inlined.c:11"])

    def test_a_function_with_no_code_does_not_end_the_address_table(self):
        self.write("main.c", "void never(void) { __builtin_unreachable(); } int main(void) {}")
        self.cc("-g", "-O2", "-ffunction-sections", "-Wl,--gc-sections", "main.c")
        self.assertEqual(self.command("llvm-dwarfdump", "--debug-aranges", "a.out").stderr, "")

    def test_valgrind(self):
        source = "#include <stdlib.h>\nint main(void) {\nchar *p = malloc(1);\np[1] = 0;\n}\n"
        self.cc("-g", self.write("overrun.c", source))
        report = self.command("valgrind", "-q", "./a.out").stderr
        self.assertRegex(report, r"Invalid write of size 1\n.*main \(overrun.c:4\)")
        self.assertNotRegex(report, "(?i)dwarf|debug ?info")

    def test_a_thread_variable_is_described_on_every_target(self):
        self.write("main.c", "_Thread_local int own = 1;")
        for self.target in support.TARGETS:
            self.cc("-g", "-c", "main.c")
            self.assertIn(": own", self.command("readelf", "-wi", "main.o").stdout)

    def test_prefix_map_hides_the_folder(self):
        source = self.dir / self.write("main.c", "int main(void) {}")
        self.cc("-g3", "-c", source, f"-ffile-prefix-map={self.dir}=/elsewhere")
        self.assertNotIn(str(self.dir).encode(), self.read_bytes("main.o"))
        self.assertIn(b"/elsewhere/main.c", self.read_bytes("main.o"))

    def test_packed_struct_tells_its_alignment(self):
        self.cc("-g", "-c", self.write("main.c", "struct __attribute__((packed)) { int a; } v;"))
        self.assertRegex(self.command("readelf", "-wi", "main.o").stdout, r"DW_AT_alignment *: 1\n")

    def test_options(self):
        self.write("main.c", "#define WORD 1\nstruct unused { int member; };\nint used;")
        for flags, present in (([], ""), (["-g3", "-g0"], ""), (["-gdwarf-4"], "used"),
                               (["-ggdb3", "-g"], "used WORD"),
                               (["-g", "-fno-eliminate-unused-debug-types"], "used member")):
            with self.subTest(flags=flags):
                self.cc("-c", "main.c", *flags)
                text = self.command("readelf", "--debug-dump=info,macro", "main.o").stdout
                found = [word for word in ("used", "member", "WORD") if f": {word}" in text]
                self.assertEqual(found, present.split())


support.add_cases(Sections, Sections.check,
                  {"types": DATA / "types.c", "steps": DATA / "steps.c",
                   **{name: PROGRAMS[name] for name in
                      ("always_inline", "scope_exits", "control_flow", "asm_operands",
                       "complex_arithmetic", "bit_field_access", "vla_parameter_bounds")}})

"""`vitro frames`, against gdb on the running program and against gcc's own figures."""

import json
import re

import frame_programs
import support
from support import AARCH64, I386, VITRO, WORKLOADS, X86_64
from view_support import ViewCase, by_name

PUSHED = {"x86_64": 8, "i386": 4, "aarch64": 0}  # by a call


class FramesCase(ViewCase):
    def functions(self, *words):
        return by_name(self.facts("frames", *words)["functions"])

    def function(self, name, *words):
        return self.functions(*words, "-f", name)[name]

    def locations(self, name, *words):
        return {each["name"]: each["location"] for each in self.function(name, *words)["variables"]}


class AgainstGdb(FramesCase):
    def check(self, compiler, source, *flags):
        self.compile(compiler, "-g", "-w", "-no-pie", *flags, source, "-lm", "-o", "program")
        self.write("frames.json", json.dumps(self.facts("frames", "program", "--asm")))
        result = self.run_gdb("program", support.TESTS / "views" / "check_frames.py")
        self.assertEqual(re.findall("WRONG.*", result.stdout), [])
        self.assertIn("CHECKED", result.stdout, result.stderr)
        counts = json.loads(result.stdout.split("CHECKED")[1])
        self.assertGreater(counts["stops"], 10)
        self.assertGreater(counts["memory"] + counts["register"], 10)

    def check_generated(self, case):
        self.target, compiler, *flags = case
        self.write("made.c", frame_programs.program(len(str(flags)), 8))
        self.check(compiler, "made.c", *flags)

    def test_a_workload(self):
        self.check("vitro", WORKLOADS / "jpeg.c", "-O1")


support.add_cases(AgainstGdb, AgainstGdb.check_generated, {
    "vitro_O0": [X86_64, "vitro", "-O0"],
    "vitro_O0_guarded": [X86_64, "vitro", "-fomit-frame-pointer", "-fstack-protector-all"],
    "vitro_O2": [X86_64, "vitro", "-O2"],
    "gcc_O0": [X86_64, "gcc", "-O0"],
    "gcc_O2": [X86_64, "gcc", "-O2", "-fstack-protector-strong"],
    "clang_O1": [X86_64, "clang-19", "-O1"],
    **{f"{target.name}_{compiler}{level}": [target, compiler, level] for target in (I386, AARCH64)
       for compiler, level in (("vitro", "-O0"), ("vitro", "-O2"), ("gcc", "-O2"))},
})


class EveryByte(FramesCase):
    def check(self, words):
        """The slots fill the frame, and each one that the code uses has a purpose."""
        self.write("made.c", frame_programs.program(3, 30))
        for name, function in self.functions(*words, "--asm").items():
            slots = function["slots"][::-1]
            pushed = PUSHED[function["target"]]
            if not slots:
                continue
            self.assertEqual(slots[0]["cfa_offset"], -function["stack"] - pushed, name)
            for lower, upper in zip(slots, slots[1:]):
                self.assertEqual(lower["cfa_offset"] + lower["size"], upper["cfa_offset"], name)
            self.assertNotIn("unknown", [slot["use"] for slot in slots], name)
            for instruction in function["instructions"]:
                base = r"%[er]sp\)|\[sp" if "-O2" in words else r"%[er]bp\)|\[(sp|x29)"
                if re.match(f"(mov|ld|st).*({base})", instruction["text"]) and (
                        instruction["stack_depth"]):
                    self.assertIsNotNone(instruction["names"], (name, instruction))

    def test_sources_and_the_built_file_agree(self):
        self.write("made.c", frame_programs.program(4, 20))
        for level in support.LEVELS:
            self.cc("-g", level, "made.c", "-o", "made")
            views = [self.functions(*words, "--asm") for words in (["made"], ["made.c", level])]
            built, direct = ({name: ([each["location"] for each in function["variables"]
                                      if each["places"] and each["places"][0]["kind"] != "static"],
                                     [each["offset"] for each in function["instructions"]])
                              for name, function in view.items()} for view in views)
            self.assertEqual(built, direct)

    def check_sizes(self):
        """They are those that gcc reports."""
        self.write("made.c", frame_programs.program(5, 40 if self.target is X86_64 else 15))
        own = ["-mno-red-zone"] if self.target is X86_64 else ["-fno-pie"]
        for flags in (["-O0"], ["-O2"], ["-O2", "-fno-asynchronous-unwind-tables"]):
            self.gcc("-c", *own, "-fstack-usage", *flags, "made.c")
            functions = self.functions("made.o")
            for name, size, kind in re.findall(r"(\w+)\t(\d+)\t(.*)", self.read("made.su")):
                function = functions[name]
                if function["run_time_size"] or flags == ["-O0"]:
                    self.assertEqual(function["run_time_size"], kind == "dynamic", name)
                if kind != "dynamic" and "alignment" not in str(function["slots"]):
                    self.assertEqual(function["stack"] + PUSHED[self.target.name], int(size), name)


support.add_cases(EveryByte, EveryByte.check, {
    "generated_O0": ["made.c", "-O0", "-fstack-protector-strong"],
    "generated_O2": ["made.c", "-O2"],
    "workload_O0": [WORKLOADS / "jpeg.c"],
    "workload_O2": [WORKLOADS / "jpeg.c", "-O2"],
    **{f"{target.name}{level}": ["made.c", level, *target.flags]
       for target in (I386, AARCH64) for level in ("-O0", "-O2")},
})
support.add_target_cases(EveryByte, EveryByte.check_sizes)


class Words(FramesCase):
    def test_bases_and_syntaxes(self):
        for words, location in (([], "-8(%rbp)"), (["--base", "sp"], "24(%rsp)"),
                                (["--base=cfa"], "-24(cfa)"), (["-M", "intel"], "[rbp-8]"),
                                (["-Mintel", "--base", "sp"], "[rsp+24]")):
            self.assertEqual(self.locations("main", "shop.c", *words)["due"], location)
        self.assertIn("no frame pointer", self.view("frames", "cost.c", "-O1", "--base", "fp"))

    def test_variables_that_have_no_slot(self):
        places = self.locations("main", "shapes.c", "-O1")
        self.assertRegex(places["three"], "^constant 3")
        self.assertEqual(places["wasted"], "removed: never read")
        self.assertRegex(places["calls"], r"^\.bss\+0x")
        self.assertRegex(self.view("frames", "shapes.c", "-f", "vla"),
                         r"stack at least (.|\n)*v +int\[\*\] +\? .*run-time size")

    def test_types_are_spelt_as_in_c(self):
        types = ["const char *const *", "int (*)(int, ...)", "char[2][3]", "int (*)[4]",
                 "void (*[2])(void)", "volatile unsigned long", "const int[2]", "union u *"]
        lines = [f"typeof({each}) v{i} = {{0}};" for i, each in enumerate(types)]
        self.write("types.c", f"void f(void) {{ {' '.join(lines)} }}")
        self.command("gcc", "-g", "-c", "types.c")
        for name in ("types.c", "types.o"):
            variables = self.function("f", name)["variables"]
            self.assertEqual([each["type"] for each in variables], types)

    def test_the_canary_is_found_with_or_without_the_compiler(self):
        self.command("gcc", "-g", "-c", "-fstack-protector-all", "cost.c")
        for words in (["cost.o"], ["cost.c", "-fstack-protector-all"]):
            self.assertRegex(self.view("frames", *words), r"-8 +\| \(canary\)")

    def test_what_is_not_known_says_so(self):
        self.cc("shop.c", "cost.c", "-o", "shop")
        text = self.view("frames", "shop", "-f", "cost")
        self.assertIn("variables unknown", text)
        self.assertRegex(text, r"-8 +\| \(unknown\)")
        self.command("strip", "shop")
        self.refused(VITRO, "frames", "shop", mention="no symbols")

    def test_start_up_code_is_hidden_and_counted(self):
        self.cc("-g", "-static", "shop.c", "cost.c", "-o", "shop")
        own = self.facts("frames", "shop")
        self.assertEqual(by_name(own["functions"]).keys(), {"main", "cost"})
        self.assertEqual(len(self.facts("frames", "shop", "--all")["functions"]),
                         own["hidden_functions"] + 2)
        self.assertRegex(self.view("frames", "shop"), r"\d+ functions hidden.*\n$")
        self.assertIn("_start", self.functions("shop.c", "cost.c", "--all"))

    def test_two_builds(self):
        text = self.view("frames", "shapes.c", "--vs", "-O2")
        self.assertRegex(text, r"add .*\n.*absent with -O2: every call of it was inlined")
        self.assertRegex(text, r"'add' inlined into 'main': \w")
        self.assertRegex(text, r"text +-\d+\(%rbp\) +\d+\(%rsp\) +in memory")
        other = self.facts("frames", "cost.c", "--vs", "-O1")["versus"]["functions"][0]
        self.assertEqual((other["stack"], other["variables"][0]["location"]), (0, "%rdi"))

    def test_assembly_written_by_hand(self):
        self.write("hand.s", ".globl main\nmain: push %rbx\nagain: call helper\njz again\n"
                             "pop %rbx\nret\nhelper: ret\n")
        functions = self.functions("hand.s")
        self.assertEqual(functions.keys(), {"main", "helper"})
        self.assertEqual(functions["main"]["slots"][1]["label"], "saved %rbx")


PAINTER = r"""
#include <stdio.h>
#define KEEP __attribute__((noinline))
volatile int sink;
KEEP void leaf(void) { volatile char a[72]; for (int i = 0; i < 72; i++) a[i] = 0; }
KEEP void shallow(void) { volatile char b[40]; b[0] = 0; leaf(); sink++; }
KEEP void wide(int a, int b, int c, int d, int e, int f, int g, int h) { leaf(); sink += g + h; }
KEEP void deep(void) { volatile char c[300]; c[0] = 0; wide(1, 2, 3, 4, 5, 6, 7, sink); sink++; }
KEEP void root(void) {
  switch (sink) {
  case 1: sink = 9; break; case 2: sink = 4; break; case 3: sink += 2; break;
  case 4: sink *= 3; break; case 5: sink--; break; case 6: sink ^= 8; break;
  default: shallow(); deep();
  }
}
int main(void) {
  volatile char *top;
  int depth = 4000;
#if __x86_64__
  __asm__ volatile("mov %%rsp, %0" : "=r"(top) : : "memory");
#elif __i386__
  __asm__ volatile("mov %%esp, %0" : "=r"(top) : : "memory");
#else
  __asm__ volatile("mov %0, sp" : "=r"(top) : : "memory");
#endif
  for (int i = 1; i <= depth; i++) top[-i] = 0x5a;
  root();
  while (top[-depth] == 0x5a) depth--;
  printf("%d", depth);
}
"""


class Depth(FramesCase):
    def check_bound(self):
        """It is what a run uses, but for padding at the very bottom, which no run touches."""
        self.write("paint.c", PAINTER)
        for compiler in ("vitro", "gcc"):
            for level in support.LEVELS:
                self.compile(compiler, "-g", level, "paint.c", "-o", "paint")
                depth = self.facts("frames", "paint", "--depth", "-f", "root")["depth"]
                self.assertEqual(depth["not_counted"], [])
                used = int(self.run_program("./paint").stdout)
                spare = depth["bytes"] + PUSHED[self.target.name] - used
                self.assertIn(spare, [0] if self.target is X86_64 else range(16), (compiler, level))
                self.assertEqual([step["function"] for step in depth["chain"]][:4],
                                 ["root", "deep", "wide", "leaf"])

    def test_what_cannot_be_counted_is_named(self):
        text = self.view("frames", "shapes.c", "--depth")
        for pattern in ("at least", "recursion: factorial", "indirect call: main",
                        "run-time size: vla", "library call: main calls printf"):
            self.assertIn(pattern, text)
        self.refused(VITRO, "frames", "shapes.c", "--max-stack", "9999", mention="cannot be proved")

    def test_a_jump_through_a_pointer_is_a_call(self):
        self.write("table.c", "int (*table[4])(void); int f(int i) { return table[i](); }")
        self.write("sum.s", ".globl f\nf: add %esi, %edi\njmp *%rdx\n")
        for words in (["table.c"], ["table.c", "-fno-pie"], ["sum.s"]):
            self.assertIn("indirect call", self.view("frames", *words, "-O2", "--depth"))

    def test_a_limit(self):
        self.write("a.c", "long cost(void *); long f(void) { return cost(0) + 1; }")
        self.assertRegex(self.view("frames", "a.c", "cost.c", "--max-stack", "48"), r"f: 48 bytes")
        self.refused(VITRO, "frames", "a.c", "cost.c", "--max-stack", "47", mention="over the")

    def test_a_long_chain(self):
        self.write("long.c", "void f0(void) {}\n" + "".join(
            f"void f{i + 1}(void) {{ f{i}(); }}\n" for i in range(5000)))
        self.assertIn(f"f5000: {5000 * 16 + 8} bytes", self.view("frames", "long.c", "--depth"))


support.add_target_cases(Depth, Depth.check_bound)


class Lessons(FramesCase):
    def test_a_table_of_variables_with_the_padding_apart(self):
        self.write("abc.c", "int f(void) { int a = 1, b = 2, c = 3; return a + b + c; }")
        self.assertEqual(self.locations("f", "abc.c"),
                         {"a": "-12(%rbp)", "b": "-8(%rbp)", "c": "-4(%rbp)"})
        self.assertIn("stack 32 = 8 saved + 16 variables + 8 padding (24 in the red zone)",
                      self.view("frames", "cost.c"))

    def test_the_same_table_on_i386(self):
        self.assertEqual(self.locations("total", "-m32", "lessons/locals.c"),
                         {"a": "-12(%ebp)", "b": "-8(%ebp)", "c": "-4(%ebp)"})
        self.assertRegex(self.view("frames", "-m32", "lessons/locals.c"),
                         r"= 4 saved \+ 12 variables")

    def test_the_parts_on_the_other_targets(self):
        for target, prologue, epilogue in ((I386, "push mov sub", "leave ret"),
                                           (AARCH64, "stp mov", "ldp ret")):
            main = self.function("main", *target.flags, "-fno-pie", "shop.c", "--asm")
            code = main["instructions"]
            for part, words in (("prologue", prologue), ("epilogue", epilogue)):
                self.assertEqual([each["text"].split()[0] for each in code if each["part"] == part],
                                 words.split())

    def test_two_targets(self):
        self.assertRegex(self.view("frames", "cost.c", "--vs", "-m32"),
                         r"NAME +x86_64 +-m32 +WHY\n +it +-24\(%rbp\) +8\(%ebp\) +takes 4 bytes")

    def test_a_declaration_makes_no_instruction_and_a_use_is_an_offset(self):
        text = self.view("frames", "shapes.c", "-f", "main", "--asm")
        self.assertRegex(text, r"int unused;\n +\(no instruction\)")
        offset = int(self.locations("main", "shapes.c")["three"].split("(")[0])
        self.assertRegex(text, rf"movl +\$0x3,{offset:#x}\(%rbp\) +# three")

    def test_name_prologue_body_and_epilogue(self):
        code = self.function("main", "shop.c", "--asm")["instructions"]
        parts = {part: [each["text"].split()[0] for each in code if each["part"] == part]
                 for part in ("prologue", "epilogue")}
        self.assertEqual(parts, {"prologue": ["push", "mov", "sub"], "epilogue": ["leave", "ret"]})

    def test_parameters_arrive_in_registers_and_the_result_leaves_in_one(self):
        add = self.function("add", "shapes.c", "-M", "intel")
        self.assertEqual([each["arrives_in"] for each in add["variables"]], ["edi", "esi", None])
        self.assertEqual(add["result"], "eax")

    def test_registers_serve_until_they_run_out_or_an_address_is_taken(self):
        self.write("few.c", "int g(int *); int f(int kept, int taken) { return g(&taken) + kept; }")
        places = self.locations("f", "few.c", "-O1")
        self.assertNotIn("(", places["kept"])
        self.assertIn("(%rsp)", places["taken"])
        names = [f"v{i}" for i in range(12)]
        self.write("crowd.c", "long g(long); void f(void) {"
                   + "".join(f"long {name} = g(0);" for name in names)
                   + "".join(f"g({name});" for name in names) + "}")
        self.assertRegex(self.view("frames", "crowd.c", "-O1"), r"v\d+ \(spill\)")

    def test_what_a_frame_holds(self):
        many = self.function("many", "shapes.c")
        self.assertEqual(by_name(many["variables"])["g"]["arrives_in"], "16(%rbp)")
        self.assertGreater(many["red_zone"], 0)
        uses = {slot["use"] for slot in self.function("main", "shapes.c")["slots"]}
        self.assertLess({"return address", "saved register", "variable", "outgoing arguments"},
                        uses)
        self.assertEqual(self.function("cost", "cost.c", "-O1")["stack"], 0)

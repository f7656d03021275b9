"""What `vitro trace` says."""

import re

import support
from support import VITRO
from view_support import ViewCase

SHOP = ["shop.c", "cost.c", "-fno-pie", "-no-pie"]


class TraceCase(ViewCase):
    def text(self, *words, **options):
        return self.view("trace", *words, **options)

    def report(self, *words, **options):
        return self.facts("trace", *words, **options)

    def effects(self, *words, **options):
        """Pairs of an instruction or a line, and what it did."""
        return [(step.get("instruction") or step["source"], step["effect"])
                for step in self.report(*words, **options)["steps"]]

    def calls(self, source, *words, **options):
        text = self.text(self.write("main.c", source), *words, **options)
        return [re.sub(r" +\[", " [", line) for line in text.split("\n")[:-2]]


class Calls(TraceCase):
    def test_the_running_example(self):
        self.assertRegex(self.text(*SHOP), r"""^main\(\)
  cost\(it=&pen\) = 790
  printf\("due %ld\\n", 790\) = 8 +\[library\]
main = 0; exit status 0; wrote "due 790\\n"
\d+ steps on baseline x86-64 \(SSE2\); \d+ library instructions hidden \(--all\)
$""")

    def test_a_program_from_gcc(self):
        self.command("gcc", "-g", *SHOP, "-o", "shop")
        self.assertIn("  cost(it=&pen) = 790\n", self.text("shop"))

    def test_recursion_and_one_function(self):
        source = """int half(int n) { return n / 2; }
            int bits(int n) { return n ? 1 + bits(half(n)) : 0; }
            int main(void) { return bits(half(2)); }"""
        self.assertEqual(self.calls(source, "-f", "bits"), [
            "bits(n=1)", "  half(n=1) = 0", "  bits(n=0) = 0", "bits = 1; exit status 1"])
        self.refused(VITRO, "trace", "main.c", "-f", "bitz", mention="did you mean 'bits'")

    def test_callbacks_and_longjmp(self):
        source = """#include <setjmp.h>
            #include <stdlib.h>
            jmp_buf back;
            int a[2];
            int order(const void *x, const void *y) { longjmp(back, 5); }
            int main(void) { if (!setjmp(back)) qsort(a, 2, 4, order); }"""
        self.assertEqual(self.calls(source)[2:], [
            "  qsort(&a, 2, 4, order) [library]", "    order(x=a, y=&a[1])",
            "      longjmp(&back, 5) does not return [library]", "    order does not return",
            "  qsort does not return", "main = 0; exit status 0"])

    def test_arguments_past_the_registers(self):
        source = r"""#include <stdio.h>
            int main(void) { printf("%d%c%s%g%ld%*u%%", -1, 'a', "b", .5, 1L << 40, 1, 7); }"""
        self.assertIn(f""", -1, 'a', "b", 0.5, {1 << 40}, 1, 7) = 22""", self.calls(source)[1])

    def test_a_union_of_unions_is_not_searched_through(self):
        unions = "".join(f"union u{i + 1} {{ union u{i} a, b; }};\n" for i in range(60))
        source = f"""union u0 {{ int m; }}; {unions} union u60 one;
            int last(union u60 u, int n) {{ return n; }}
            int main(void) {{ return last(one, 7) - 7; }}"""
        self.assertRegex(self.calls(source)[1], r"last\(.*n=7\) = 7")

    def test_a_tail_call(self):
        source = """__attribute__((noinline)) int last(int n) { return n * n; }
            int main(int count, char **words) { return last(count + 2); }"""
        self.assertEqual(self.calls(source, "-O2")[1], "  last(n=3) = 9 [tail call]")

    def test_all_shows_the_library_from_inside(self):
        calls = self.report(*SHOP, "--all")["calls"]
        self.assertLessEqual({"__libc_start_main", "main", "write", "exit"},
                             {call["function"] for call in calls})

    def test_output_stays_text(self):
        source = r'int puts(const char *); int main(void) { puts("\033[2J and so on, at length");'
        text = self.text(self.write("main.c", source + 'puts("caf\\303\\251 \\t and more"); }'))
        self.assertIn("output:\n  \\x1b[2J and so on, at length\n  caf\\u00e9 \\t and more\n", text)


class Steps(TraceCase):
    def test_by_line(self):
        lines = self.effects(*SHOP, "--by", "line")
        self.assertIn(("long sum = it->qty * it->cents;", "sum: unset -> 750"), lines)
        self.assertIn(("sold += due;", "sold: 0 -> 790"), lines)

    def test_a_local_is_unset_in_each_new_call(self):
        source = "int f(int n) {\nint x = n;\nreturn x; }\nint main(void) { f(1); f(2); }"
        effects = [effect for _, effect in self.effects(self.write("main.c", source), "--by=line")]
        self.assertLessEqual({"x: unset -> 1", "x: unset -> 2"}, set(effects))

    def test_a_library_call_is_one_step_with_its_writes(self):
        source = '#include <stdio.h>\nint main(void) { int a, b; scanf("%d %d", &a, &b); }'
        steps = dict(self.effects(self.write("main.c", source), "--by", "insn", input="4 5"))
        self.assertEqual(steps["call __isoc99_scanf@plt"],
                         'scanf("%d %d", &a, &b) = 2; a: unset -> 4; b: unset -> 5; read "4 5"')

    def test_a_percent_sign_in_a_set_of_scanf_takes_no_argument(self):
        source = '#include <stdio.h>\nint main(void) { sscanf("a%", "%*[^]%]%%"); }'
        steps = dict(self.effects(self.write("main.c", source), "--by", "insn"))
        self.assertEqual(steps["call __isoc99_sscanf@plt"], 'sscanf("a%", "%*[^]%]%%") = 0')

    def test_watching_a_variable_of_the_caller(self):
        source = "void bump(int *p) {\n++*p;\n}\nint main(void) {\nint n = 1;\nbump(&n);\n}"
        self.assertEqual(self.effects(self.write("main.c", source), "--watch", "n * 10"),
                         [("int n = 1;", "n * 10: unset -> 10"), ("++*p;", "n * 10: 10 -> 20")])
        self.refused(VITRO, "trace", "main.c", "--watch", "m", mention="'m' never has a value")

    def test_without_debug_information(self):
        self.cc(*SHOP, "-o", "shop")
        self.assertRegex(self.text("shop", "--by", "insn"), r"main\+\d+ .* \[sold\] = 790")

    def test_the_limit(self):
        report = self.report(*SHOP, "--by", "insn", "--limit", "5")
        self.assertEqual([step["step"] for step in report["steps"]], [1, 2, 3, 4, 5])
        self.assertEqual(report["ending"]["kind"], "limit")

    def test_intel_syntax(self):
        self.assertIn("mov QWORD PTR [rbp-8],rax", self.text(*SHOP, "--by=insn", "-M", "intel"))

    def test_bad_usage(self):
        for words in (["--by", "word"], ["--limit", "-1"], ["--set", "rax=1"], ["--env", "A"],
                      ["--asm", "nop"], ["--vs", "-O1"]):
            with self.subTest(words):
                self.command(VITRO, "trace", *SHOP, *words, status=2)


class Targets(TraceCase):
    def check_calls(self):
        source = """#include <math.h>
            #include <setjmp.h>
            #include <stdio.h>
            #include <stdlib.h>
            struct big { long a[5]; };
            struct pair { float x, y; };
            jmp_buf back;
            struct big pass(struct pair p, struct big b) { return b; }
            struct pair halve(float f) { return (struct pair){f / 2, f}; }
            double add(double a, long long b) { return a + b; }
            void leap(void) { longjmp(back, 1); }
            int main(int n, char **words) {
              pass(halve(3), (struct big){{1, 2}});
              double root = sqrt(n + 3);
              if (!setjmp(back)) leap();
              printf("%g %lld %ld", add(root, atoll("5000000000")), -1LL << 40, -2L);
            }"""
        self.assertEqual(self.calls(source, *self.target.flags, "-lm")[1:11], [
            "  halve(f=3) = {1.5, 3}",
            "  pass(p={1.5, 3}, b={{1, 2, 0, 0, 0}}) = {{1, 2, 0, 0, 0}}",
            "  sqrt(4) = 2 [library]",
            "  _setjmp(&back) = 0 [library]",
            "  leap()",
            "    longjmp(&back, 1) does not return [library]",
            "  leap does not return",
            '  atoll("5000000000") = 5000000000 [library]',
            "  add(a=2, b=5000000000) = 5000000002",
            '  printf("%g %lld %ld", 5000000002, -1099511627776, -2) = 23 [library]'])

    def test_a_call_on_aarch64_fills_the_link_register(self):
        effects = dict(self.effects(*SHOP, "--target=aarch64", "--by", "insn"))
        self.assertRegex(effects["bl cost"], r"^x30 = 0x\w+ \(return to main\+\d+\)$")
        self.assertTrue(any("(the caller's x29 and x30)" in text for text in effects.values()))

    def test_asking_for_its_own_address_is_one_step_on_i386(self):
        effects = self.effects(*SHOP[:2], "-m32", "--by", "insn")
        thunks = [text for code, text in effects if "get_pc_thunk" in code]
        self.assertRegex(thunks[0], r"^e\w\w \S+ -> 0x\w+$")

    def test_loose_instructions(self):
        for flag, code, pointer, final in (
                ("-m32", "pop %ebx", "esp", {"ebx": "0x7", "esp": "0x504"}),
                ("--target=aarch64", "ldr x3, [sp], 16", "sp", {"x3": "0x7", "sp": "0x510"})):
            report = self.report("--asm", code, flag, "--set", f"{pointer}=0x500",
                                 "--set", "*0x500=7")
            self.assertEqual(report["final"], final | {"[0x500]": "0x7"})


support.add_target_cases(Targets, Targets.check_calls)


class Blank(TraceCase):
    def test_a_loop_and_memory_anywhere(self):
        code = "1: add %rcx, (%rbx); loop 1b; mov (%rbx), %rax"
        report = self.report("--asm", code, "--set", "rcx=3", "--set", "%rbx=0x12345678000")
        self.assertEqual((report["final"]["rax"], report["step_count"]), ("0x6", 7))

    def test_refusals(self):
        self.refused(VITRO, "trace", "--asm", "popl %eip", mention="ret")
        self.refused(VITRO, "trace", "--asm", "call puts", mention="'puts' needs the linker")
        self.command(VITRO, "trace", "--asm", "nop", "--set", "rxx=1", status=2)
        self.assertIn("no system calls", self.text("--asm", "syscall"))


class Lessons(TraceCase):
    def test_the_three_pointers_through_nested_calls(self):
        steps = self.effects(*SHOP, "--by", "insn")
        start = [code for code, _ in steps].index("call cost")
        call, push, move = (re.findall(r"\.\.(\w{4})", effect) for _, effect in steps[start:][:3])
        top = int(call[0], 16)
        self.assertEqual([int(each, 16) for each in (call[1], push[1], move[1])],
                         [top - 8, top - 16, top - 16])
        self.assertEqual(push[3], move[0])
        self.assertIn("(main's rbp)", steps[start + 1][1])
        back = next(effect for code, effect in steps if code == "ret")
        self.assertRegex(back, rf"rip = main\+\d+; rsp ..{call[1]} -> ..{call[0]}; frame now stale")

    def test_pop_moves_eight_bytes_and_leaves_memory_alone(self):
        report = self.report("--asm", "popq %r8", "--set", "rsp=0x200", "--set", "*0x200=0x20")
        self.assertEqual(report["final"], {"r8": "0x20", "rsp": "0x208", "[0x200]": "0x20"})
        self.assertEqual(self.effects("--asm", "pushq $5", "--set", "rsp=0x200"),
                         [("push $0x5", "rsp 0x200 -> 0x1f8; [0x1f8] = 5")])

    def test_each_call_pushes_the_address_of_the_next_instruction(self):
        source = "void f(void) {}\nint main(void) { void (*p)(void) = f; f(); p(); }"
        steps = self.report(self.write("main.c", source), "--by", "insn")["steps"]
        pushed = [int(re.search(r"= (0x\w+) \(return to main", step["effect"])[1], 16)
                  for step in steps if step["instruction"].startswith("call")]
        landed = [after["address"] for step, after in zip(steps, steps[1:])
                  if step["instruction"] == "ret"]
        self.assertEqual(pushed, landed)
        self.assertEqual(len(set(pushed)), 2)

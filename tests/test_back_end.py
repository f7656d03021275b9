"""The back end: random programs against gcc, and the shape of the code that it makes."""

import re

import pressure_programs
import support


class Pressure(support.TestCase):
    def check(self, case):
        seed, flags = case
        self.write("random.c", pressure_programs.generate(seed, 8))
        self.assert_prints_as_with_gcc("random.c", "-fwrapv", "-ffp-contract=off", own_flags=flags,
                                       levels=(*support.LEVELS, "-Og", "-Os"))


support.add_cases(Pressure, Pressure.check, {
    "default": (1, []), "position_independent": (2, ["-fPIC"]),
    "fixed_addresses": (3, ["-fno-pie", "-no-pie"]),
    "hardened": (4, ["-fstack-protector-all", "-fno-omit-frame-pointer", "-fcf-protection"])})


class Shapes(support.TestCase):
    def test_locals_lie_in_the_order_of_their_declaration(self):
        code = self.instructions("void f(int p) { int a = 1, b = 2, c = 3; }")
        self.assertEqual(code[2:6], ["movl %edi, -20(%rbp)", "movl $1, -12(%rbp)",
                                     "movl $2, -8(%rbp)", "movl $3, -4(%rbp)"])

    def test_temporaries_stay_in_registers(self):
        code = self.instructions("int g(void); int a, b, c;\n"
                                 "int f(void) { a = a ? b * c : a / b; return g() * g() + b; }")
        self.assertEqual([line for line in code if "(%rbp)" in line or "(%rsp)" in line], [])

    def test_small_code_has_one_copy_of_a_tail_and_of_the_epilogue(self):
        code = self.instructions("""int g(int), h(int); int f(int x, int *p) {
            if (x > 9) { g(1); *p = h(x); return 3; }
            if (x < 0) { g(2); *p = h(x); return 3; }
            return g(x) + x; }""", "-Os")
        self.assertEqual((code.count("call h@PLT"), code.count("ret")), (1, 1))

    def test_a_value_stays_in_a_register_that_the_callee_leaves_alone(self):
        source = "ATTRIBUTE int g(int x) { return x + 1; } int f(int x) { return g(x) * x; }"
        for flags, saves in [(["-DATTRIBUTE="], False), (["-DATTRIBUTE=", "-fPIC"], True),
                             (["-DATTRIBUTE=__attribute__((noipa))"], True),
                             (["-DATTRIBUTE=__attribute__((weak))"], True)]:
            code = self.instructions(source, "-O2", "-fno-inline", *flags)
            self.assertEqual("pushq %rbx" in code, saves, flags)

    def test_one_comparison_serves_several_branches(self):
        code = self.instructions("void less(void), more(void); void f(int a, int b) "
                                 "{ if (a < b) less(); else if (a > b) more(); }", "-O2")
        self.assertEqual(sum(line.startswith("cmp") for line in code), 1)

    def test_bit_fields_of_a_word_take_few_instructions(self):
        code = self.instructions("unsigned long f(unsigned long x, unsigned long at, unsigned n) "
                                 "{ return x >> (64 - at) & ((1UL << n) - 1); }", "-O2", "-mbmi2")
        self.assertEqual([line.split()[0] for line in code], ["negl", "shrx", "bzhi", "ret"])

    def test_a_count_that_is_only_tested_changes_in_memory(self):
        code = self.instructions("void g(void); void f(int *n) { if (!--*n) g(); }", "-O2")
        self.assertEqual(code[0], "addl $-1, (%rdi)")

    def test_a_loop_variable_changes_in_place(self):
        code = self.instructions("long f(long x, long *p) "
                                 "{ do *p++ = x; while (x &= x - 1); return 0; }", "-O2")
        self.assertEqual([line for line in code if re.fullmatch(r"movq %\w+, %\w+", line)], [])

    def test_a_value_is_stored_only_on_the_way_to_a_rare_call(self):
        code = self.instructions("""void g(void); long f(long *p) {
            if (p[0] > 9 || p[1] > 9 || p[2] > 9) return 0;
            long x = p[3];
            if (__builtin_expect(x > 99, 0)) g();
            return x * 7; }""", "-O2")
        call = code.index("call g@PLT")
        self.assertEqual([i - call for i, line in enumerate(code) if "(%rsp)" in line], [-1, 1])

    def test_a_rare_loop_uses_saved_registers_before_memory(self):
        steps = "".join(f"v{i} = v{i} * 3 ^ v{(i + 1) % 10};" for i in range(10))
        code = self.instructions(
            "void f(long *p, int n) { if (__builtin_expect(p[20] || p[21], 1)) return;"
            + "".join(f"long v{i} = p[{i}];" for i in range(10)) + f"while (--n) {{ {steps} }}"
            + "".join(f"p[{i}] = v{i};" for i in range(10)) + "}", "-O2", "-fno-tree-vectorize")
        self.assertEqual([line for line in code if "(%rsp)" in line], [])

    def test_an_update_is_one_instruction(self):
        self.assertIn("addl $5, a(%rip)", self.instructions("int a; void f(void) { a += 5; }"))

    def test_a_dense_switch_jumps_through_a_table(self):
        cases = "".join(f"case {i}: return g({i * i}) + 1;" for i in range(20))
        code = self.instructions(f"int g(int); int f(int x) {{ switch (x) {{ {cases} }} }}")
        self.assertEqual(sum(line.startswith("cmp") for line in code), 1)
        self.assertEqual(sum(line.startswith("jmp *") for line in code), 1)

    def test_a_large_frame_is_probed_a_page_at_a_time(self):
        source = "void g(char *); void f(void) { char a[1 << 20]; g(a); }"
        for level in support.LEVELS:
            code = self.instructions(source, level, "-fstack-clash-protection")
            steps = [int(n) for line in code for n in re.findall(r"subq \$(\d+), %rsp", line)]
            self.assertEqual(max(steps), 4096)

    def test_a_spilled_variable_is_named_and_the_code_is_the_same(self):
        names = [f"v{i}" for i in range(9)]
        self.write("spill.c", "long g(void);\nlong f(void) {\n"
                   + "".join(f"long {name} = g();\n" for name in names)
                   + f"return {' * g() + '.join(names)};\n}}\n")
        asked = self.cc("-O1", "-fopt-info-missed", "-S", "spill.c", "-o", "-")
        self.assertRegex(asked.stderr, r"spill\.c:\d+:6: .*'v\d' spilled in 'f'")
        self.assertEqual(asked.stdout, self.cc("-O1", "-S", "spill.c", "-o", "-").stdout)

    def test_a_frame_has_a_limit(self):
        self.write("big.c", "void g(char *, char *);\n"
                            "void f(void) { char a[1 << 30], b[1 << 30]; g(a, b); }\n")
        self.refused(support.CC, "-c", "big.c", mention=r"big\.c:2:.*2 GB")

    def test_impossible_asm_is_refused(self):
        many = ", ".join(f'"r"(p[{i}])' for i in range(20))
        for statement, mention in ((f'asm("" :: {many});', "too few registers"),
                                   ('asm("" :: "a"(p) : "rax");', "same register"),
                                   ('asm("mov %eax, %0" :: "r"(p));', "operand number")):
            self.write("bad.c", f"void f(long *p) {{\n{statement}\n}}\n")
            self.refused(support.CC, "-c", "bad.c", mention=rf"bad\.c:2:.*{mention}")

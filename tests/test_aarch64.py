"""The AArch64 back end: what differs from x86-64, run under qemu and compared with gcc."""

import re

import bit_programs
import loop_programs
import pressure_programs
import random_expressions
import scalar_programs
import support

PROGRAMS = support.TESTS / "aarch64"
HARDENED = "-fstack-protector-all -fstack-clash-protection -mbranch-protection=standard"


class AArch64Case(support.TestCase):
    target = support.AARCH64


class SelfChecking(AArch64Case):
    def check(self, case):
        name, flags = case
        for level in (*support.LEVELS, "-Os"):
            with self.subTest(level=level):
                self.cc(level, "-fverify-ir", *flags.split(), PROGRAMS / name, "-o", "program")
                self.run_program("./program", "huge", env={"QEMU_STACK_SIZE": "32M"})

    def test_the_text_assembles_with_gas(self):
        for name in ("frames.c", "inline_asm.c"):
            self.cc("-O2", "-g", *HARDENED.split(), "-S", PROGRAMS / name, "-o", "program.s")
            self.gcc("program.s", "-o", "program")
            self.run_program("./program")

    def test_each_indirect_branch_lands_on_a_mark(self):
        """qemu enforces the marks in a library, if no object without them is linked into it."""
        for level in support.LEVELS:
            self.cc(level, *HARDENED.split(), "-fPIC", "-shared", "-nostdlib",
                    PROGRAMS / "frames.c", "-o", "marked.so")
            self.assertIn("BTI, PAC", self.command("readelf", "-n", "marked.so").stdout)
            self.cc("./marked.so", "-o", "program")
            self.run_program("./program")

    def test_branches_reach_across_a_huge_function(self):
        for count in (9000, 270000):
            source = f"""int main(int n) {{ int rounds = 0;
                do {{ if (n & 2) asm volatile("{'nop;' * count}"); if (n == 3) rounds += 10; }}
                while (++rounds, ++n < 5);
                return rounds != 14; }}"""
            for level in support.LEVELS:
                self.assertEqual(self.output_of(source, "-w", level), "")


support.add_cases(SelfChecking, SelfChecking.check, {" ".join(case): case for case in (
    ("frames.c", ""), ("frames.c", HARDENED), ("frames.c", "-fPIC -fno-plt -fomit-frame-pointer"),
    ("frames.c", "-fno-pie -no-pie"), ("inline_asm.c", ""),
    ("inline_asm.c", "-fomit-frame-pointer -mbranch-protection=pac-ret"),
    ("../programs/atomic_operations.c", "-march=armv8.1-a"))})


class Unwinding(AArch64Case):
    def check(self, flags):
        self.cc(*flags.split(), "-static", PROGRAMS / "frames.c", "-o", "program")
        said = self.run_gdb("program", PROGRAMS / "step.py")
        self.assertRegex(said.stdout, r"(?m)^\d{3,} steps unwound", said.stderr)


support.add_cases(Unwinding, Unwinding.check, {flags: flags for flags in (
    "-O2", "-O2 -fomit-frame-pointer -fstack-clash-protection -mbranch-protection=standard")})


class Generated(AArch64Case):
    def check(self, case):
        source, *flags = case
        self.assert_prints_as_with_gcc(self.write("random.c", source()), "-fwrapv",
                                       "-fno-strict-aliasing", "-ffp-contract=off", *flags)


support.add_cases(Generated, Generated.check, {
    "bits": (lambda: bit_programs.program(1, 150),),
    "expressions": (lambda: random_expressions.generate(1, 200),),
    "loops": (lambda: loop_programs.program(3, 40),),
    "scalars": (lambda: scalar_programs.program(1, 20),),
    "pressure": (lambda: pressure_programs.generate(1, 6), "-fPIC")})


class Shapes(AArch64Case):
    def check(self, case):
        source, expected = case
        code = self.instructions("typedef unsigned long word;" + source, "-O2")
        self.assertEqual(" ".join(line.split()[0] for line in code), expected, code)

    def test_a_call_is_framed_by_a_record(self):
        self.assertEqual(self.instructions("int g(void); int f(void) { return g() + 1; }", "-O2"), [
            "stp x29, x30, [sp, -16]!", "mov x29, sp", "bl g", "add w0, w0, 1",
            "ldp x29, x30, [sp], 16", "ret"])

    def test_a_copying_loop_steps_in_its_accesses(self):
        code = self.instructions("void f(char *a, char *b) { while ((*a++ = *b++)); }", "-O1")
        self.assertEqual(sum(line.endswith("], 1") for line in code), 2, code)

    def test_the_return_address_lies_above_the_guard(self):
        code = self.instructions("void g(char *); void f(void) { char a[64]; g(a); }", "-O2",
                                 "-fstack-protector")
        self.assertEqual(code[:3], ["stp x29, x30, [sp, -16]!", "mov x29, sp", "sub sp, sp, 80"])

    def test_a_large_frame_is_probed_a_page_at_a_time(self):
        code = self.instructions("void g(char *); void f(void) { char a[1 << 20]; g(a); }",
                                 "-fstack-clash-protection")
        steps = [int(n) for line in code for n in re.findall(r"sub sp, sp, (\d+)$", line)]
        self.assertEqual(max(steps), 4096)

    def test_each_memory_order_has_its_instructions(self):
        for order, load, store, loop, single, fence in (
                ("RELAXED", "ldr", "str", "ldxr stxr", "swp", ""),
                ("ACQUIRE", "ldar", None, "ldaxr stxr", "swpa", "dmb ishld"),
                ("RELEASE", None, "stlr", "ldxr stlxr", "swpl", "dmb ish"),
                ("ACQ_REL", None, None, "ldaxr stlxr", "swpal", "dmb ish"),
                ("SEQ_CST", "ldar", "stlr", "ldaxr stlxr", "swpal", "dmb ish")):
            for call, expected, *flags in (
                    ("return __atomic_load_n(p,", load), ("__atomic_store_n(p, n,", store),
                    ("return __atomic_exchange_n(p, n,", loop),
                    ("return __atomic_exchange_n(p, n,", single, "-march=armv8.1-a"),
                    ("__atomic_thread_fence(", fence)):
                if expected is not None:
                    source = f"int f(int *p, int n) {{ {call} __ATOMIC_{order}); }}"
                    code = self.instructions(source, "-O2", "-w", *flags)
                    found = re.findall(r"(?m)^(?:ld\w+|st\w+|swp\w*|dmb \w+)", "\n".join(code))
                    self.assertEqual(" ".join(found), expected, (order, call))

    def test_a_compare_and_swap_acquires_if_its_failure_does(self):
        code = self.instructions("int f(int *p, int *q) { return __atomic_compare_exchange_n("
                                 "p, q, 1, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE); }", "-O0", "-w")
        self.assertRegex(" ".join(line.split()[0] for line in code), "ldaxr cmp bne stlxr cbnz")

    def test_impossible_asm_is_refused(self):
        many = ", ".join(f'"r"(p[{i}])' for i in range(29))
        for statement, mention in ((f'asm("" :: {many});', "too few registers"),
                                   ('asm("mov %d0, 0" :: "r"(p));', "general register"),
                                   ('char a[*p]; asm("" :: "r"(a) : "x29");', "frame pointer")):
            self.write("bad.c", f"void f(long *p) {{\n{statement}\n}}\n")
            self.refused(support.CC, *self.target.flags, "-c", "bad.c",
                         mention=rf"bad\.c:2:.*{mention}")


support.add_cases(Shapes, Shapes.check, {
    "extended_index": ("long f(int *p, int i) { return p[i]; }", "ldrsw ret"),
    "shifted_operand": ("word f(word a, word b) { return a ^ b >> 7; }", "eor ret"),
    "long_product": ("long f(long a, int b, int c) { return a + (long)b * c; }", "smaddl ret"),
    "division": ("int f(int a, int b) { return a / b ^ a % b; }", "sdiv msub eor ret"),
    "field": ("word f(word a, word b) { return (a & ~0xff0UL) | (b & 255) << 4; }", "bfi ret"),
    "chain": ("int f(int a, int b) { return a > 3 & b < 9; }", "cmp ccmp cset ret"),
    "pair": ("void f(long *p) { long a = p[0]; p[0] = p[1]; p[1] = a; }", "ldp stp ret"),
    "volatile": ("long f(volatile long *p) { return p[0] + p[1]; }", "ldr ldr add ret"),
    "carry": ("__int128 f(__int128 a, __int128 b) { return a + b; }", "adds adc ret"),
    "fused": ("double f(double a, double b, double c) { return a * b + c; }", "fmadd ret"),
    "short_vector": ("typedef short V __attribute__((vector_size(8)));"
                     "V f(V a, V b) { return a - b >> 2; }", "sub sshr ret"),
    "shared_page": ("static int n; int f(void) { return n++; }", "adrp ldr add str ret"),
})
